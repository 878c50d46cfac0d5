//! Shadows, by either method. Both end as layers of one texture, which `shadows.glsl` reads.

mod cascades;
mod maps;
mod stencil;

pub(super) use maps::ShadowMaps;
pub(super) use stencil::{Hull, StencilShadows};

use super::lighting::Lamp;
use super::scene::{Item, Scene};
use crate::systems::light::LightKind;

/// What may come between a light and the things it lights. An entity's mesh never blocks its own light: it is the bulb.
fn casters<'a>(scene: &'a Scene, lamp: &Lamp) -> Vec<&'a Item> {
    let (centre, radius) = lamp.sphere();
    let reached =
        |item: &Item| lamp.kind == LightKind::Directional || item.bounds.distance_squared(centre).sqrt() < radius + 0.1;
    scene.items.iter().filter(|item| item.casts && (item.entity, 0) != lamp.id && reached(item)).collect()
}
