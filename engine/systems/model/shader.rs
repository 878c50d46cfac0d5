//! The GLSL that a pack may add to a material. Only the driver compiles it; this reads what it declares.

use std::collections::BTreeMap;

use crate::core::asset::{Asset, Loader};
use crate::core::data::{Diagnostic, Location};

const MAX_BYTES: usize = 64 << 10;

/// A pack's own GLSL.
pub struct MaterialShader {
    pub(crate) source: String,
    pub(crate) location: Location,
    /// Whether it defines `surface`.
    pub(crate) shades: bool,
    /// Whether it defines `displace`.
    pub(crate) displaces: bool,
    /// Whether it cuts holes by itself.
    pub(crate) discards: bool,
    /// The type of each uniform that it declares.
    pub(super) uniforms: BTreeMap<String, String>,
}

impl Asset for MaterialShader {
    const KIND: &'static str = "shader";
    const EXTENSIONS: &'static [&'static str] = &["glsl"];

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let source = loader.file().text()?;
        if source.len() > MAX_BYTES {
            return Err(
                loader.error(0, format!("a shader may have {} kB; this has {}", MAX_BYTES >> 10, source.len() >> 10))
            );
        }
        let code = without_comments(&source);
        let all: Vec<&str> = words(&code).collect();
        let defines = |signature: [&str; 2]| all.windows(2).any(|pair| pair == signature);
        let (shades, displaces) = (defines(["void", "surface"]), defines(["vec3", "displace"]));
        if !shades && !displaces {
            let hooks = "`void surface(inout Surface s)` or `vec3 displace(vec3 position, vec3 normal, vec2 uv)`";
            return Err(loader.error(0, format!("a shader must define {hooks}")));
        }
        let uniforms = code.split(';').flat_map(declared_uniforms).collect();
        let discards = all.contains(&"discard");
        Ok(MaterialShader { source, location: loader.file().location(0), shades, displaces, discards, uniforms })
    }
}

/// Every line keeps its number.
pub(crate) fn without_comments(source: &str) -> String {
    let (mut code, mut rest) = (String::new(), source);
    while let Some((before, after)) = rest.split_once('/') {
        let past = |end: &str| after[1..].split_once(end).map_or("", |(_, rest)| rest);
        let kept;
        (kept, rest) = match after.as_bytes().first() {
            Some(b'/') => (" ", past("\n")),
            Some(b'*') => (" ", past("*/")),
            _ => ("/", after),
        };
        code.extend([before, kept].into_iter().chain(after[..after.len() - rest.len()].matches('\n')));
    }
    code + rest
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Each name and its type, in a statement such as `uniform vec2 wind = vec2(1, 0), drift`.
fn declared_uniforms(statement: &str) -> Vec<(String, String)> {
    let mut depth = 0;
    let mut pieces = statement.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    });
    let first = words(pieces.next().unwrap_or_default()).skip_while(|word| *word != "uniform").skip(1);
    let mut first = first.filter(|word| !["lowp", "mediump", "highp"].contains(word));
    let Some(kind) = first.next() else { return Vec::new() };
    let names = first.take(1).chain(pieces.filter_map(|piece| words(piece).next()));
    names.map(|name| (name.to_owned(), kind.to_owned())).collect()
}
