//! The GLSL that a pack may add to a material, or run over a view. Only the driver compiles it; this reads what it declares.

use std::collections::BTreeMap;

use glam::Vec4;

use crate::core::asset::{Asset, Loader};
use crate::core::data::{DataError, Diagnostic, Location};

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
    /// Whether it may change how much a surface reflects.
    pub(crate) sets_gloss: bool,
    /// Whether it defines `effect`, and nothing that a material calls.
    pub(crate) is_effect: bool,
    /// Whether it names the scene's depth, the material's texture, and the time.
    pub(crate) reads_depth: bool,
    pub(crate) reads_texture: bool,
    pub(crate) reads_time: bool,
    pub(crate) uniforms: BTreeMap<String, DeclaredUniform>,
}

pub(crate) struct DeclaredUniform {
    /// Its type.
    pub kind: String,
    /// What it holds until it is set. `None` if that is more than plain numbers, which only the driver can work out.
    pub first_value: Option<Vec4>,
}

impl DeclaredUniform {
    /// How many floats it has, if it is of a type that can be set.
    pub(crate) fn width(&self) -> Option<usize> {
        ["float", "vec2", "vec3", "vec4"].iter().position(|kind| *kind == self.kind).map(|index| index + 1)
    }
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
        let is_effect = !shades && !displaces && defines(["vec3", "effect"]);
        if !shades && !displaces && !is_effect {
            let hooks = "`void surface(inout Surface s)` or `vec3 displace(vec3 position, vec3 normal, vec2 uv)`";
            return Err(loader.error(0, format!("a shader must define {hooks}, or else `vec3 effect(vec2 uv)`")));
        }
        let uniforms = code.split(';').flat_map(declared_uniforms).collect();
        let discards = all.contains(&"discard");
        let sets_gloss = all.contains(&"metal") || all.contains(&"roughness");
        let location = loader.file().location(0);
        let reads_depth = code.contains("_depth") || code.contains("screen_position");
        let (reads_texture, reads_time) = (all.contains(&"u_texture"), all.contains(&"u_time"));
        Ok(MaterialShader {
            source,
            location,
            shades,
            displaces,
            discards,
            sets_gloss,
            is_effect,
            reads_depth,
            reads_texture,
            reads_time,
            uniforms,
        })
    }
}

impl MaterialShader {
    /// A `surface` of the engine's own, whose uniforms the renderer sets.
    pub(crate) fn built_in(name: &str, source: &str) -> MaterialShader {
        let (source, location) = (source.to_owned(), Location { file: name.to_owned(), ..Location::default() });
        let (reads_texture, reads_time) = (source.contains("u_texture"), source.contains("u_time"));
        MaterialShader {
            source,
            location,
            shades: true,
            displaces: false,
            discards: false,
            sets_gloss: false,
            is_effect: false,
            reads_depth: false,
            reads_texture,
            reads_time,
            uniforms: BTreeMap::new(),
        }
    }

    /// Why it cannot be the `shader` of a material or a sprite.
    pub(crate) fn refusal_as_surface(&self) -> Option<DataError> {
        let message = || format!("{} is for a `screen_effect`, since it defines only `effect`", self.location.file);
        self.is_effect.then(|| DataError::new(message()).at("shader"))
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

/// Each uniform of a statement such as `uniform vec2 wind = vec2(1, 0), drift`.
fn declared_uniforms(statement: &str) -> Vec<(String, DeclaredUniform)> {
    let mut depth = 0;
    let mut pieces = statement.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    });
    let opening = pieces.next().unwrap_or_default();
    let first = words(opening).skip_while(|word| *word != "uniform").skip(1);
    let mut first = first.filter(|word| !["lowp", "mediump", "highp"].contains(word));
    let Some(kind) = first.next() else { return Vec::new() };
    let others = pieces.filter_map(|piece| Some((words(piece).next()?, piece)));
    let declared = |(name, piece): (&str, &str)| {
        let first_value = first_value(piece.rsplit_once("uniform ").map_or(piece, |(_, rest)| rest), kind);
        // A shader may declare one of the engine's uniforms for the other stage.
        let first_value = first_value.filter(|_| !name.starts_with("u_"));
        (name.to_owned(), DeclaredUniform { kind: kind.to_owned(), first_value })
    };
    first.take(1).map(|name| (name, opening)).chain(others).map(declared).collect()
}

/// The value in a declaration such as `wind`, `speed = 2.5` or `tint = vec3(1, 0.5, 0)`.
fn first_value(declaration: &str, kind: &str) -> Option<Vec4> {
    let value = Some(declaration).filter(|it| !it.contains('['))?.split_once('=').map_or("0", |(_, it)| it.trim());
    let inner = value.strip_prefix(kind).and_then(|rest| rest.trim().strip_prefix('(')?.strip_suffix(')'));
    let number = |text: &str| text.trim().trim_end_matches(['f', 'F']).parse().ok().filter(|it: &f32| it.is_finite());
    let numbers: Vec<f32> = inner.unwrap_or(value).split(',').map(number).collect::<Option<_>>()?;
    Some(Vec4::from_array(std::array::from_fn(|index| numbers[index.min(numbers.len() - 1)])))
}
