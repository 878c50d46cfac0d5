//! Drawing. It reads the world and never writes to it; all that it keeps between frames is caches and fades.
//!
//! A frame gathers the world's meshes and lights once (`scene`), draws each camera's view of them in linear light
//! (`painter`), then blooms and tone maps the result (`post`) and puts text and the overlay on top.

mod budget;
mod cache;
mod camera;
mod check;
mod environment;
mod finish;
pub(crate) mod gl;
mod glow;
mod governor;
mod gpu_mesh;
mod image;
mod item;
mod lighting;
mod meshes;
mod occlusion;
mod overlay;
mod painter;
mod post;
mod programs;
mod projection;
mod quads;
mod renderer;
mod scene;
mod shadow;
mod sky;
mod stage;
mod statistics;
mod target;
mod text;
mod transparency;
mod view;

use glam::{UVec2, Vec2};

pub use self::image::Image;
pub use camera::{Camera, ViewSpace, main_camera};
pub(crate) use check::check_shaders;
pub use environment::{Ambient, Background, Fog, FogKind, Hdr, Quality, ShadowMethod, Shadows, ToneMap};
pub(crate) use gl::{Filter, Sampling, Texels, Wrap};
pub use overlay::Overlay;
pub use projection::Projection;
pub use renderer::Renderer;
pub use sky::{Sky, SkyKind};
pub use statistics::{Pass, Statistics};
pub(crate) use text::TextBox;
pub use text::{Anchor, Font, Text, TextPlace};

use crate::particle::Particles;
use crate::registry::Registry;
use crate::simulation::State;

/// One moment to draw.
pub struct Frame<'a> {
    pub state: &'a State,
    pub particles: &'a Particles,
    /// How far it is from the tick before the last, at 0, to the last, at 1.
    pub alpha: f32,
    /// Degrees of yaw (to the left) and pitch (up) that the mouse has moved since the last tick.
    pub look: Vec2,
    pub overlay: &'a Overlay,
    /// Pixels.
    pub size: UVec2,
    /// Pixels to a logical pixel.
    pub dpi: f32,
}

impl Frame<'_> {
    /// Seconds of game time.
    pub fn time(&self) -> f64 {
        (self.state.time() - f64::from(1.0 - self.alpha) * self.state.dt).max(0.0)
    }
}

pub(crate) fn declare(registry: &mut Registry) {
    registry.add_component::<Camera>();
    registry.add_component::<ViewSpace>();
    registry.add_component::<Text>();
    registry.add_component::<Ambient>();
    registry.add_component::<Background>();
    registry.add_component::<Fog>();
    registry.add_component::<Sky>();
    registry.add_component::<Shadows>();
    registry.add_component::<Hdr>();
    registry.add_component::<Quality>();
    registry.add_asset::<Image>();
    registry.add_asset::<Font>();
}
