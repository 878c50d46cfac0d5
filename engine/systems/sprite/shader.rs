//! A sprite's own GLSL, which has the form and the uniforms of a material's.

use super::Sprite;
use crate::core::content::Parts;
use crate::core::data::{DataError, Entity, Table, Value};
use crate::core::state::State;
use crate::core::world::Component;
use crate::systems::model::{MaterialShader, ShaderUse, check_uniforms};

impl Sprite {
    pub(crate) fn using<'a>(&'a self, shader: &'a MaterialShader) -> ShaderUse<'a> {
        static NO_MATERIAL: Table = Table::new();
        ShaderUse { shader, own: &self.uniforms, of_material: &NO_MATERIAL }
    }
}

pub(super) fn check(parts: &mut Parts) -> Vec<(usize, DataError)> {
    let shader_of = |sprite: &Value| parts.asset::<MaterialShader>(sprite.get("shader").as_text()?);
    check_uniforms(parts, Sprite::NAME, shader_of);
    for (index, (_, entity)) in parts.entities.iter().enumerate() {
        if let Some(shader) = entity.get(Sprite::NAME).and_then(shader_of).filter(|shader| shader.is_effect) {
            let message = format!("{} is for a `screen_effect`, since it defines only `effect`", shader.location.file);
            parts.report(index, DataError::new(message).at("shader").at(Sprite::NAME));
        }
    }
    Vec::new()
}

pub(super) fn inherited(state: &State, entity: Entity, name: &str) -> Option<Value> {
    let sprite = state.world.get::<Sprite>(entity)?;
    let shader = state.assets.get(sprite.shader.as_ref()?)?;
    sprite.using(&shader).read(name, state)
}
