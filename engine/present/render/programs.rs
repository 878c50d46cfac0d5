//! Compiles shaders on first use, in as many variants as are asked for.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::gl::{self, Compiler, Dialect, Program, Urgency};
use super::stand_ins::StandIns;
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
    /// Without one, every draw waits for its program.
    pub compiler: Option<Rc<Compiler>>,
    stand_ins: StandIns,
    built_in: FxHashMap<(&'static str, Vec<String>), Rc<Program>>,
    /// Those of render passes, by the address of their text, since a game may pick any name.
    of_passes: FxHashMap<(usize, Vec<String>), Rc<Program>>,
    /// By the lower-case path of the pack's file.
    custom: FxHashMap<String, Custom>,
}

#[derive(Default)]
struct Custom {
    /// The newest version that compiled.
    good: Option<Version>,
    /// A later one, which is being compiled or has failed.
    edited: Option<Version>,
}

/// One text of a pack's file.
struct Version {
    code: Arc<MaterialShader>,
    /// For WebGL, each has the text that is being tried.
    variants: FxHashMap<Variant, (Rc<Program>, Option<web_glsl::Source>)>,
    error: Option<Diagnostic>,
}

/// The defines, and the names of the uniforms that are set. A program keeps its uniforms between draws, so
/// only draws that set the same ones can share it: the others stay as the shader declares them.
type Variant = (Vec<String>, Vec<String>);

impl Programs {
    /// The error is the driver's log.
    pub(crate) fn try_get(&mut self, shader: &Shader, defines: &[&str]) -> Result<Rc<Program>, String> {
        let key = (shader.source.as_ptr().addr(), defines.iter().map(ToString::to_string).collect());
        let program = self.of_passes.entry(key).or_insert_with_key(|(_, defines)| {
            Program::unlinked(sources(self.dialect, shader, defines, None), self.compiler.clone())
        });
        program.outcome().cloned().unwrap_or(Ok(())).map(|()| program.clone())
    }

    pub(crate) fn get(&mut self, shader: &Shader, defines: &[impl ToString]) -> Rc<Program> {
        let key = (shader.name, defines.iter().map(ToString::to_string).collect());
        let program = self.built_in.entry(key).or_insert_with_key(|(name, defines)| {
            // Mesa compiles WebGL's dialect too, so the tests try it on every variant that they draw.
            if cfg!(debug_assertions) && gl::is_software() {
                let [vertex, fragment] = &*sources(Dialect::Web, shader, defines, None);
                Program::new(vertex, fragment).unwrap_or_else(|log| panic!("WebGL refuses {name}: {log}"));
            }
            let program = Program::unlinked(sources(self.dialect, shader, defines, None), self.compiler.clone());
            self.stand_ins.add(name, defines, None, &program);
            program
        });
        if let Some(Err(log)) = program.outcome() {
            panic!("the driver refuses {}: {log}", shader.name);
        }
        program.clone()
    }

    /// As [`Programs::get`], for a draw that may not be left out.
    pub(crate) fn vital(&mut self, shader: &Shader, defines: &[impl ToString]) -> Rc<Program> {
        let program = self.get(shader, defines);
        program.make_vital();
        program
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
        let (file, variant) = (code.location.file.to_lowercase(), (defines, values.names()));
        let Custom { good, edited } = self.custom.entry(file.clone()).or_default();
        let mut start = |code: &MaterialShader, text: &str| {
            let sources = sources(self.dialect, shader, &variant.0, Some((code, text)));
            let program = Program::unlinked(sources, self.compiler.clone());
            self.stand_ins.add(shader.name, &variant.0, Some((file.clone(), variant.1.clone())), &program);
            program
        };
        let is_code = |version: &Version| Arc::ptr_eq(&version.code, code);
        if !good.as_ref().is_some_and(is_code) {
            let new = || Version { code: code.clone(), variants: FxHashMap::default(), error: None };
            let version = edited.take().filter(is_code).unwrap_or_else(new);
            let version = edited.insert(version);
            match version.error.is_none().then(|| version.program(&variant, self.dialect, &mut start)).flatten() {
                Some(program) if program.outcome() == Some(&Ok(())) => *good = edited.take(),
                Some(program) => return Some(program),
                None => {}
            }
        }
        let program = good.as_mut().and_then(|good| good.program(&variant, self.dialect, &mut start));
        let errors = good.iter().chain(&*edited).filter(|it| is_code(it)).filter_map(|it| it.error.clone());
        errors.for_each(|error| assets.report(error));
        program
    }

    /// How many of this frame's draws were left out or made with a stand-in, since their programs were not ready.
    pub(crate) fn draws_waiting(&self) -> usize {
        self.compiler.as_ref().map_or(0, |compiler| compiler.draws_waiting())
    }

    /// Whether a draw may be left out in this frame.
    pub(crate) fn may_skip(&self) -> bool {
        self.compiler.as_ref().is_some_and(|compiler| compiler.urgency.get() == Urgency::Request)
    }

    /// Sets what becomes of a draw whose program is not ready, and returns what did before.
    pub(crate) fn set_urgency(&self, urgency: Urgency) -> Urgency {
        self.compiler.as_ref().map_or(Urgency::Wait, |compiler| compiler.urgency.replace(urgency))
    }
}

impl Version {
    /// `None` if this variant does not compile. `start` makes a program of the code's text in this dialect.
    fn program(
        &mut self,
        variant: &Variant,
        dialect: Dialect,
        mut start: impl FnMut(&MaterialShader, &str) -> Rc<Program>,
    ) -> Option<Rc<Program>> {
        let code = &*self.code;
        let (program, for_web) = self.variants.entry(variant.clone()).or_insert_with(|| {
            let for_web = (dialect == Dialect::Web).then(|| web_glsl::Source::new(&code.source, &variant.1));
            (start(code, &for_web.as_ref().map_or_else(|| code.source.clone(), web_glsl::Source::text)), for_web)
        });
        while let Some(Err(log)) = program.outcome().cloned() {
            let lines = log.lines().map(|line| first_error(line).0);
            let Some(converted) = for_web.as_mut().and_then(|it| it.convert_integers(lines).then(|| it.text())) else {
                self.error.get_or_insert_with(|| blame(code, &log));
                return None;
            };
            *program = start(code, &converted);
        }
        Some(program.clone())
    }
}

/// Those of the vertex and the fragment shader. A pack's `code` comes with its text in this dialect.
fn sources(
    dialect: Dialect,
    shader: &Shader,
    defines: &[String],
    code: Option<(&MaterialShader, &str)>,
) -> Arc<[String; 2]> {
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
    Arc::new([
        half("VERTEX", "out", "DISPLACE", code.filter(|(code, _)| code.displaces)),
        half("FRAGMENT", "in", "SURFACE", code.filter(|(code, _)| code.shades || code.is_effect)),
    ])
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
