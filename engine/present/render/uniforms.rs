//! The values that one draw gives to the uniforms of a pack's shader.

use glam::{Vec4, Vec4Swizzles};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::gl::Program;
use crate::core::data::{Diagnostic, Digest};
use crate::core::state::State;
use crate::systems::model::{MaterialShader, ShaderUse, Uniforms};

/// Each uniform's name, width and value. All are here but those whose declared value only the driver can work out, so
/// setting one for the first time seldom needs another program.
#[derive(Default)]
pub(super) struct UniformValues(Vec<(String, usize, Vec4)>);

impl UniformValues {
    /// Reports the entity's values that the shader does not take, as those of this `component`.
    pub(crate) fn new(of: &ShaderUse, component: &str, state: &State) -> UniformValues {
        for error in of.own.errors(of.shader).filter(|error| !state.assets.has_blamed(&error.message)) {
            state.assets.report(Diagnostic::warning(error.at("uniforms").at(component)));
        }
        UniformValues::of_each(of.shader, |name| of.value(name, state))
    }

    /// As the shader declares them.
    pub(crate) fn declared(shader: &MaterialShader) -> UniformValues {
        UniformValues::of_each(shader, |name| shader.uniforms[name].first_value)
    }

    fn of_each(shader: &MaterialShader, value: impl Fn(&str) -> Option<Vec4>) -> UniformValues {
        let values = shader.uniforms.iter().filter_map(|(name, it)| Some((name.clone(), it.width()?, value(name)?)));
        UniformValues(values.collect())
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.0.iter().map(|(name, ..)| name.clone()).collect()
    }

    pub(crate) fn fingerprint(&self) -> u64 {
        self.0.iter().fold(0, |seed, (.., value)| xxh3_64_with_seed(bytemuck::bytes_of(value), seed))
    }

    pub(crate) fn bind(&self, program: &Program) {
        for (name, width, value) in &self.0 {
            match width {
                1 => program.set(name, value.x),
                2 => program.set(name, value.xy()),
                3 => program.set(name, value.xyz()),
                _ => program.set(name, *value),
            }
        }
    }
}

/// Entities whose own values have the same key can be drawn together.
pub(super) fn batch_key(own: &Uniforms) -> u64 {
    own.0.iter().fold(Digest(0), |sum, (name, value)| sum.bytes(name.as_bytes()).value(value)).0
}
