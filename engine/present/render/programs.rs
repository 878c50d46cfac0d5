//! Compiles shaders on first use, in as many variants as are asked for.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::gl::{self, Dialect, Program};
use super::uniforms::UniformValues;
use super::web_glsl;
use crate::core::asset::Assets;
use crate::core::data::{Diagnostic, Location};
use crate::systems::model::MaterialShader;

/// One file holds both halves of a shader, under `#ifdef VERTEX` and `#ifdef FRAGMENT`. `varying` is the output of
/// the one and the input of the other. `common.glsl` comes first, and `#include "name"` brings in another of the
/// engine's files.
pub struct Shader {
    /// What messages call it.
    pub name: &'static str,
    /// Its GLSL 3.30, with no `#version`.
    pub source: &'static str,
}

macro_rules! shader {
    ($name:literal) => {
        $crate::present::render::programs::Shader {
            name: $name,
            source: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/engine/present/render/shaders/", $name)),
        }
    };
}
pub(super) use shader;

const COMMON: Shader = shader!("common.glsl");
const INCLUDES: &[Shader] = &[
    shader!("decal.glsl"),
    shader!("deform.glsl"),
    shader!("depth.glsl"),
    shader!("depth_surface.glsl"),
    shader!("environment.glsl"),
    shader!("fog.glsl"),
    shader!("grading.glsl"),
    shader!("local_lights.glsl"),
    shader!("lighting.glsl"),
    shader!("screen.glsl"),
    shader!("shadows.glsl"),
    shader!("srgb.glsl"),
    shader!("surface.glsl"),
];

/// A pack's code is numbered from here, which tells its lines from the engine's in any driver's log.
const PACK_LINES: u32 = 100_000;

#[derive(Default)]
pub(super) struct Programs {
    pub dialect: Dialect,
    built_in: FxHashMap<(&'static str, Vec<String>), Rc<Program>>,
    /// Those of render passes, by the address of their text, since a game may pick any name. An error is the driver's
    /// log.
    of_passes: FxHashMap<(usize, Vec<String>), Result<Rc<Program>, String>>,
    /// By the lower-case path of the pack's file.
    custom: FxHashMap<String, Custom>,
}

#[derive(Default)]
struct Custom {
    /// The newest version that compiled, and its variants.
    good: Option<Arc<MaterialShader>>,
    variants: FxHashMap<Variant, Option<Rc<Program>>>,
    bad: Option<(Arc<MaterialShader>, Diagnostic)>,
}

/// The defines, and the names of the uniforms that are set. A program keeps its uniforms between draws, so
/// only draws that set the same ones can share it: the others stay as the shader declares them.
type Variant = (Vec<String>, Vec<String>);

impl Programs {
    pub(crate) fn try_get(&mut self, shader: &Shader, defines: &[&str]) -> Result<Rc<Program>, String> {
        let key = (shader.source.as_ptr().addr(), defines.iter().map(ToString::to_string).collect());
        self.of_passes
            .entry(key)
            .or_insert_with_key(|(_, defines)| build(self.dialect, shader, defines, None).map(Rc::new))
            .clone()
    }

    pub(crate) fn get(&mut self, shader: &Shader, defines: &[impl ToString]) -> Rc<Program> {
        let key = (shader.name, defines.iter().map(ToString::to_string).collect());
        let program = self.built_in.entry(key).or_insert_with_key(|(name, defines)| {
            // Mesa compiles WebGL's dialect too, so the tests try it on every variant that they draw.
            if cfg!(debug_assertions) && gl::is_software() {
                build(Dialect::Web, shader, defines, None).unwrap_or_else(|log| panic!("WebGL refuses {name}: {log}"));
            }
            Rc::new(
                build(self.dialect, shader, defines, None)
                    .unwrap_or_else(|log| panic!("the driver refuses {name}: {log}")),
            )
        });
        program.clone()
    }

    /// `shader` with a pack's code, or with the last version of that code that compiled.
    pub(crate) fn custom(
        &mut self,
        shader: &Shader,
        defines: Vec<String>,
        values: &UniformValues,
        code: &Arc<MaterialShader>,
        assets: &Assets,
    ) -> Option<Rc<Program>> {
        let custom = self.custom.entry(code.location.file.to_lowercase()).or_default();
        let variant: Variant = (defines, values.names());
        let is_code = |other: &Arc<MaterialShader>| Arc::ptr_eq(other, code);
        if !custom.good.iter().chain(custom.bad.iter().map(|(bad, _)| bad)).any(is_code) {
            match build_custom(self.dialect, shader, &variant, code) {
                Ok(program) => {
                    let variants = [(variant.clone(), Some(Rc::new(program)))].into_iter().collect();
                    *custom = Custom { good: Some(code.clone()), variants, bad: None };
                }
                Err(log) => custom.bad = Some((code.clone(), blame(code, &log))),
            }
        }
        let program = custom.good.as_ref().and_then(|good| {
            let make = |variant: &Variant| {
                let built = build_custom(self.dialect, shader, variant, good);
                built.map_err(|log| custom.bad = Some((good.clone(), blame(good, &log)))).ok().map(Rc::new)
            };
            custom.variants.entry(variant).or_insert_with_key(make).clone()
        });
        if let Some((_, diagnostic)) = custom.bad.as_ref().filter(|(bad, _)| is_code(bad)) {
            assets.report(diagnostic.clone());
        }
        program
    }
}

fn build_custom(
    dialect: Dialect,
    shader: &Shader,
    variant: &Variant,
    code: &MaterialShader,
) -> Result<Program, String> {
    let attempt = |source: &str| build(dialect, shader, &variant.0, Some((code, source)));
    if dialect == Dialect::Desktop {
        return attempt(&code.source);
    }
    let mut source = web_glsl::Source::new(&code.source, &variant.1);
    loop {
        match attempt(&source.text()) {
            Err(log) if source.convert_integers(log.lines().map(|line| first_error(line).0)) => {}
            result => return result,
        }
    }
}

/// A pack's `code` comes with its text in this dialect.
fn build(
    dialect: Dialect,
    shader: &Shader,
    defines: &[String],
    code: Option<(&MaterialShader, &str)>,
) -> Result<Program, String> {
    let half = |stage: &str, varying: &str, hook: &str, code: Option<(&MaterialShader, &str)>| {
        let mut text = format!("{}#define {stage}\n#define varying {varying}\n", dialect.header());
        let more = code.map(|_| hook).into_iter().chain((!gl::has_depth_clamp()).then_some("NO_DEPTH_CLAMP"));
        text.extend(defines.iter().map(String::as_str).chain(more).map(|name| format!("#define {name}\n")));
        expand(COMMON.source, &mut text);
        expand(shader.source, &mut text);
        text.extend(code.map(|(_, source)| format!("#line {}\n{source}\n", PACK_LINES + 1)));
        // Some drivers refuse any other character, even in a comment.
        text.replace(|c: char| !c.is_ascii(), "?")
    };
    Program::new(
        &half("VERTEX", "out", "DISPLACE", code.filter(|(code, _)| code.displaces)),
        &half("FRAGMENT", "in", "SURFACE", code.filter(|(code, _)| code.shades || code.is_effect)),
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
fn blame(code: &MaterialShader, log: &str) -> Diagnostic {
    let (line, cause) = first_error(log);
    let source = line.checked_sub(1).and_then(|index| code.source.lines().nth(index as usize)).unwrap_or_default();
    let location = Location { line, source: source.trim().to_owned(), ..code.location.clone() };
    Diagnostic::error(format!("the shader does not compile: {cause}")).at(location)
}

/// The line of the pack's code, or 0, and the cause. Drivers agree only that the second number is the line.
fn first_error(log: &str) -> (u32, &str) {
    let error = log.lines().find(|line| line.to_lowercase().contains("error")).unwrap_or(log);
    let numbers = error.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<u32>().ok());
    let line = numbers.take(2).find_map(|number| number.checked_sub(PACK_LINES)).unwrap_or(0);
    let after_line = error.split_once(&(PACK_LINES + line).to_string()).map_or(error, |(_, rest)| rest);
    let cause = after_line.trim_start_matches(|c: char| c.is_ascii_digit() || "(): ".contains(c));
    (line, cause.trim_start_matches("error").trim_start_matches([':', ' ']))
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_makers_log_gives_its_line_and_cause() {
        for (log, expected) in [
            ("0:100004(23): error: `shear' undeclared\n", (4, "`shear' undeclared")),
            ("0(100004) : error C1008: undefined variable\n", (4, "C1008: undefined variable")),
            ("WARNING: 0:9: unused\nERROR: 0:100012: 'shear' : undeclared\n", (12, "'shear' : undeclared")),
            ("error: unresolved reference to function `wave'\n", (0, "unresolved reference to function `wave'")),
        ] {
            assert_eq!(super::first_error(log), expected);
        }
    }
}
