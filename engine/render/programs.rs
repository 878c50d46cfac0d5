//! Compiles shaders on first use, in as many variants as are asked for.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::gl::Program;
use crate::asset::Assets;
use crate::data::{Location, Problem};
use crate::model::MaterialShader;

/// One file holds both halves of a shader, under `#ifdef VERTEX` and `#ifdef FRAGMENT`. `varying` is the output of
/// the one and the input of the other. `common.glsl` comes first, and `#include "name"` brings in one of [`INCLUDES`].
pub(super) struct Shader {
    pub name: &'static str,
    pub source: &'static str,
}

macro_rules! shader {
    ($name:literal) => {
        $crate::render::programs::Shader {
            name: $name,
            source: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/engine/render/shaders/", $name)),
        }
    };
}
pub(super) use shader;

const COMMON: Shader = shader!("common.glsl");
const INCLUDES: [Shader; 7] = [
    shader!("depth.glsl"),
    shader!("fog.glsl"),
    shader!("lamps.glsl"),
    shader!("lighting.glsl"),
    shader!("screen.glsl"),
    shader!("shadows.glsl"),
    shader!("surface.glsl"),
];

/// A pack's code is numbered from here, which tells its lines from the engine's in any driver's log.
const PACK_LINES: u32 = 100_000;

#[derive(Default)]
pub(super) struct Programs {
    built_in: FxHashMap<(&'static str, Vec<String>), Rc<Program>>,
    /// By the lower-case path of the pack's file.
    custom: FxHashMap<String, Custom>,
}

#[derive(Default)]
struct Custom {
    /// The newest version that compiled, and its variants.
    good: Option<Arc<MaterialShader>>,
    variants: FxHashMap<Vec<String>, Option<Rc<Program>>>,
    bad: Option<(Arc<MaterialShader>, Problem)>,
}

impl Programs {
    pub fn get(&mut self, shader: &Shader, defines: &[impl ToString]) -> Rc<Program> {
        let key = (shader.name, defines.iter().map(ToString::to_string).collect());
        let program = self.built_in.entry(key).or_insert_with_key(|(name, defines)| {
            Rc::new(build(shader, defines, None).unwrap_or_else(|log| panic!("the driver refuses {name}: {log}")))
        });
        program.clone()
    }

    /// `shader` with a pack's code, or with the last version of that code that compiled.
    pub fn custom(
        &mut self,
        shader: &Shader,
        defines: Vec<String>,
        code: &Arc<MaterialShader>,
        assets: &Assets,
    ) -> Option<Rc<Program>> {
        let custom = self.custom.entry(code.location.file.to_lowercase()).or_default();
        let is_code = |other: &Arc<MaterialShader>| Arc::ptr_eq(other, code);
        if !custom.good.iter().chain(custom.bad.iter().map(|(bad, _)| bad)).any(is_code) {
            match build(shader, &defines, Some(code)) {
                Ok(program) => {
                    let variants = [(defines.clone(), Some(Rc::new(program)))].into_iter().collect();
                    *custom = Custom { good: Some(code.clone()), variants, bad: None };
                }
                Err(log) => custom.bad = Some((code.clone(), blame(code, &log))),
            }
        }
        if let Some((_, problem)) = &custom.bad {
            assets.report(problem.clone());
        }
        let good = custom.good.as_ref()?;
        let variant = custom.variants.entry(defines).or_insert_with_key(|defines| {
            build(shader, defines, Some(good))
                .map_err(|log| custom.bad = Some((good.clone(), blame(good, &log))))
                .ok()
                .map(Rc::new)
        });
        variant.clone()
    }
}

fn build(shader: &Shader, defines: &[String], code: Option<&MaterialShader>) -> Result<Program, String> {
    let half = |stage: &str, varying: &str, hook: &str, code: Option<&MaterialShader>| {
        let mut text = format!("#version 330 core\n#define {stage}\n#define varying {varying}\n");
        text.extend(
            defines.iter().map(String::as_str).chain(code.map(|_| hook)).map(|name| format!("#define {name}\n")),
        );
        expand(COMMON.source, &mut text);
        expand(shader.source, &mut text);
        text.extend(code.map(|code| format!("#line {}\n{}\n", PACK_LINES + 1, code.source)));
        text
    };
    Program::new(
        &half("VERTEX", "out", "DISPLACE", code.filter(|code| code.displaces)),
        &half("FRAGMENT", "in", "SURFACE", code.filter(|code| code.shades)),
    )
}

fn expand(source: &str, text: &mut String) {
    for line in source.lines() {
        let name = line.strip_prefix("#include ").map(|name| name.trim_matches('"'));
        match INCLUDES.iter().find(|include| Some(include.name) == name) {
            Some(include) => expand(include.source, text),
            None => text.extend([line, "\n"]),
        }
    }
}

/// The first error in a driver's log, at its line in the pack's file.
fn blame(code: &MaterialShader, log: &str) -> Problem {
    let error = log.lines().find(|line| line.to_lowercase().contains("error")).unwrap_or(log);
    let numbers = error.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<u32>().ok());
    let line = numbers.take(2).find_map(|number| number.checked_sub(PACK_LINES)).unwrap_or(0);
    let source = line.checked_sub(1).and_then(|index| code.source.lines().nth(index as usize)).unwrap_or_default();
    let cause = error.split_once("error").map_or(error, |(_, cause)| cause).trim_start_matches([':', ' ']);
    let location = Location { line, source: source.trim().to_owned(), ..code.location.clone() };
    Problem::error(format!("the shader does not compile: {cause}")).at(location)
}
