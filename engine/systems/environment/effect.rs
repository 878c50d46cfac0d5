//! The `screen_effect` component: a pack's own GLSL, run over a whole view.

use crate::core::asset::Ref;
use crate::core::content::Parts;
use crate::core::data::{DataError, Entity, Value};
use crate::core::state::{Registry, State};
use crate::core::world::Component;
use crate::record;
use crate::systems::model::{MaterialShader, Uniforms, check_uniforms};

record! {
    /// Runs a shader over a camera's whole view, before bloom and tone mapping.
    pub(crate) struct ScreenEffect {
        /// A GLSL file that defines `effect`.
        shader: Option<Ref<MaterialShader>> = None,
        /// Values for the shader's uniforms: numbers, vectors, lists of 2 to 4 numbers, and colours.
        uniforms: Uniforms = Uniforms::default(),
        /// Whether it is drawn.
        active: bool = true,
        /// Effects run from the lowest layer up, and within a layer from the oldest entity on.
        layer: i32 = 0,
        /// Left out, the entity's own camera, or if it has none, every camera that draws on the screen.
        camera: Option<Entity> = None,
    }
}

impl Component for ScreenEffect {
    const NAME: &'static str = "screen_effect";
}

impl ScreenEffect {
    /// Why a shader cannot be an effect's.
    pub(crate) fn refusal(shader: &MaterialShader) -> Option<DataError> {
        let message = || format!("{} does not define `vec3 effect(vec2 uv)` alone", shader.location.file);
        (!shader.is_effect).then(|| DataError::new(message()).at("shader").at(Self::NAME))
    }
}

fn check(parts: &mut Parts) -> Vec<(usize, DataError)> {
    let shader_of = |effect: &Value| parts.asset::<MaterialShader>(effect.get("shader").as_text()?);
    check_uniforms(parts, ScreenEffect::NAME, shader_of);
    for (index, (_, entity)) in parts.entities.iter().enumerate() {
        let shader = entity.get(ScreenEffect::NAME).and_then(shader_of);
        shader.and_then(|it| ScreenEffect::refusal(&it)).into_iter().for_each(|error| parts.report(index, error));
    }
    Vec::new()
}

fn inherited(state: &State, entity: Entity, name: &str) -> Option<Value> {
    let effect = state.world.get::<ScreenEffect>(entity)?;
    let shader = state.assets.get(effect.shader.as_ref()?)?;
    effect.uniforms.for_shader(&shader).read(name, state)
}

pub(super) fn register(registry: &mut Registry) {
    registry.add_component::<ScreenEffect>();
    registry.add_inherited("screen_effect.uniforms.", inherited);
    registry.add_blueprint_check(check);
}
