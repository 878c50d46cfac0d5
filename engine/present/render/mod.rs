//! Drawing. It reads the world and never writes to it; all that it keeps between frames is caches and fades.
//!
//! A frame gathers the world's meshes and lights once (`scene`), brings the light of the sky and of probes up to date
//! (`reflections`), and draws each camera's view in linear light (`view_renderer`) with its `effects`.
//! It then blooms and tone maps the result (`post`) and puts text and the overlay on top. Anything
//! further is a [`RenderPass`], which is one type and one line in [`register`].

mod ambient_occlusion;
mod budget;
mod cache;
mod camera_pose;
mod check;
mod context;
mod decals;
mod detail;
mod dynamic_resolution;
mod effects;
pub(crate) mod gl;
mod glow;
mod gpu_material;
mod gpu_mesh;
mod item;
mod lighting;
mod meshes;
mod occlusion;
mod pass;
mod pattern;
mod post;
mod programs;
mod quads;
mod reflections;
mod renderer;
mod scene;
mod shadow;
mod sky;
mod split_screen;
mod stand_ins;
mod statistics;
mod target;
mod terrain;
mod text;
mod transparency;
mod uniforms;
mod view_renderer;
mod web_glsl;

use glam::{UVec2, Vec2};

pub(crate) use check::check_shaders;
pub use gl::{Blend, Uniform};
pub use pass::{PassContext, PassPoint, RenderPass};
pub use programs::Shader;
pub use renderer::Renderer;
pub use statistics::{Pass, Statistics};

use crate::core::state::{Registry, State};
use crate::present::particle::Particles;
use crate::systems::overlay::Overlay;

/// One moment to draw.
pub struct Frame<'a> {
    /// The simulation, as the last tick left it.
    pub state: &'a State,
    /// Moved through the same tick.
    pub particles: &'a Particles,
    /// How far it is from the tick before the last, at 0, to the last, at 1.
    pub alpha: f32,
    /// Degrees of yaw (to the left) and pitch (up) that the mouse has moved since the last tick.
    pub look: Vec2,
    /// What is drawn over the game.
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

pub(crate) fn register(registry: &mut Registry) {
    registry.add_render_pass::<sky::SkiesBehind>();
    registry.add_render_pass::<glow::Coronas>();
    registry.add_render_pass::<sky::SkiesOver>();
    registry.add_asset_check(|assets, _| check::check_shaders(assets, gl::Dialect::OWN));
}
