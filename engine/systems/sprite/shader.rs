//! A sprite's own GLSL, which has the form and the uniforms of a material's.

use super::Sprite;
use crate::core::content::Parts;
use crate::core::data::{DataError, Entity, Value};
use crate::core::state::State;
use crate::core::world::Component;
use crate::systems::model::{MaterialShader, check_uniforms};

pub(super) fn check(parts: &mut Parts) -> Vec<(usize, DataError)> {
    let shader_of = |sprite: &Value| parts.asset::<MaterialShader>(sprite.get("shader").as_text()?);
    check_uniforms(parts, Sprite::NAME, shader_of);
    for (index, (_, entity)) in parts.entities.iter().enumerate() {
        if let Some(error) = entity.get(Sprite::NAME).and_then(shader_of).and_then(|it| it.refusal_as_surface()) {
            parts.report(index, error.at(Sprite::NAME));
        }
    }
    Vec::new()
}

pub(super) fn inherited(state: &State, entity: Entity, name: &str) -> Option<Value> {
    let sprite = state.world.get::<Sprite>(entity)?;
    let shader = state.assets.get(sprite.shader.as_ref()?)?;
    sprite.uniforms.for_shader(&shader).read(name, state)
}
