//! The `decal_projector` component.

use glam::Vec3;

use super::{Material, Uniforms, uniforms};
use crate::core::asset::Ref;
use crate::core::content::Parts;
use crate::core::data::{Color, DataError, Entity, Value};
use crate::core::state::{Registry, State};
use crate::core::world::Component;
use crate::record;
use crate::systems::image::Image;

record! {
    /// Paints a picture or a material, along the entity's -Z, on the solid surfaces in a box about it.
    pub(crate) struct DecalProjector {
        /// The picture, whose alpha says how much it covers.
        image: Option<Ref<Image>> = None,
        /// In place of `image`, for relief, gloss, glow or a shader.
        material: Option<Ref<Material>> = None,
        /// This entity's own values for the uniforms of its material's shader.
        uniforms: Uniforms = Uniforms::default(),
        /// Its width and height in metres, and the depth of the box.
        size: Vec3 = Vec3::new(1.0, 1.0, 0.5) => 0.001..=1e5,
        /// Multiplies its colour.
        color: Color = Color::WHITE,
        /// Below 1, it fades.
        opacity: f32 = 1.0 => 0.0..=1.0,
        /// Decals are painted from the lowest layer up, and within a layer from the oldest entity on.
        layer: i32 = 0,
    }
    verify = |decal| match decal.image.is_some() && decal.material.is_some() {
        true => Err(DataError::new("a decal has an `image` or a `material`, not both").at("material")),
        false => Ok(()),
    };
}

impl Component for DecalProjector {
    const NAME: &'static str = "decal_projector";
}

fn check(parts: &mut Parts) -> Vec<(usize, DataError)> {
    uniforms::check_with_material(parts, DecalProjector::NAME);
    Vec::new()
}

fn inherited(state: &State, entity: Entity, name: &str) -> Option<Value> {
    let decal = state.world.get::<DecalProjector>(entity)?;
    uniforms::read_with_material(decal.material.as_ref()?, &decal.uniforms, name, state)
}

pub(super) fn register(registry: &mut Registry) {
    registry.add_component::<DecalProjector>();
    registry.add_inherited("decal_projector.uniforms.", inherited);
    registry.add_blueprint_check(check);
}
