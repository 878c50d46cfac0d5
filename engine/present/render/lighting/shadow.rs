//! What lighting needs to know of a light's shadows, which `render/shadow` draws.

use std::rc::Rc;

use glam::{Quat, Vec4};

use super::FrameLight;
use crate::present::render::gl::Texture;
use crate::systems::environment::{ShadowMethod, Shadows};
use crate::systems::light::LightKind;

/// How to find a point in one light's shadows.
pub(crate) struct Shadow {
    /// From the world's axes to those of the maps.
    pub axes: Quat,
    /// For a point or spot light: 1 / tan of half the field, near, far, and 1 if it has six faces.
    pub lens: Vec4,
    /// For a sun: each map's centre in `axes`, and half its width.
    pub cascades: [Vec4; 4],
    /// The layer of each face or cascade, or -1 where nothing casts a shadow.
    pub layers: [f32; 8],
    /// The layer of its stencil mask.
    pub mask: f32,
}

impl Default for Shadow {
    fn default() -> Self {
        Shadow { axes: Quat::IDENTITY, lens: Vec4::ONE, cascades: [Vec4::ZERO; 4], layers: [-1.0; 8], mask: 0.0 }
    }
}

#[derive(Default)]
pub(crate) struct ShadowTextures {
    pub masks: Option<Rc<Texture>>,
    pub maps: Option<Rc<Texture>>,
}

/// How many textures a light's shadows take.
pub(crate) fn shadow_cost(light: &FrameLight, settings: &Shadows) -> usize {
    if settings.method == ShadowMethod::Stencil { 1 } else { map_count(light, settings) }
}

/// How many shadow maps a light takes.
pub(crate) fn map_count(light: &FrameLight, settings: &Shadows) -> usize {
    match light.kind {
        LightKind::Directional => settings.cascades.min(settings.textures),
        // One map stretched wider than this has too few pixels left for its middle.
        LightKind::Spot if light.outer < 65f32.to_radians() => 1,
        _ => 6,
    }
}
