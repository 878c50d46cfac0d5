//! Drawing.

use glam::{UVec2, Vec2};

use crate::particle::Particles;
use crate::registry::Registry;
use crate::simulation::State;

/// What is drawn over the game.
#[derive(Default)]
pub struct Overlay {}

/// One moment to draw.
pub struct Frame<'a> {
    pub state: &'a State,
    pub particles: &'a Particles,
    pub alpha: f32,
    pub look: Vec2,
    pub overlay: &'a Overlay,
    pub size: UVec2,
    pub dpi: f32,
}

pub(crate) fn declare(_registry: &mut Registry) {}
