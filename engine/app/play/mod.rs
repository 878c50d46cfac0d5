//! Plays a [`Game`] in a window: the frame loop, and the console, errors and timeline that are drawn over the picture.
//! It changes the simulation only through the game.

mod clock;
mod console;
mod driver;
mod editor;
mod errors;
mod player;
mod profile;
mod seating;
mod style;
mod timeline;

use glam::{UVec2, Vec2};

pub(crate) use clock::Clock;
pub(crate) use driver::Driver;
pub(crate) use editor::NewEditor;
pub use editor::WindowEditor;
pub(crate) use player::{in_editor, in_window};

use crate::app::game::Game;
use crate::present::render::{Frame, Renderer};
use crate::systems::overlay::Overlay;
use crate::systems::physics::Physics;
use crate::systems::{debug_draw, navigation, physics};

/// The game's last tick as a picture, with the unfixed errors, as a window would show it.
pub fn capture(game: &Game, renderer: &mut Renderer, size: UVec2) -> image::RgbaImage {
    let mut overlay = Overlay::default();
    errors::draw(&game.log, &mut overlay, size.as_vec2());
    let (state, particles) = (&game.simulation().state(), &game.particles);
    draw_debug_views(game, &mut overlay, false);
    renderer.capture(&Frame { state, particles, alpha: 1.0, look: Vec2::ZERO, overlay: &overlay, size, dpi: 1.0 })
}

/// Those that the scene asks for and scripts have drawn, and with `shows_physics` those of F10.
fn draw_debug_views(game: &Game, overlay: &mut Overlay, shows_physics: bool) {
    let state = &game.state();
    if shows_physics || state.systems.get::<Physics>().shows_debug() {
        physics::draw_debug(state, overlay);
    }
    navigation::draw_debug(state, overlay, shows_physics);
    game.has_developer_keys().then(|| debug_draw::draw(state, overlay));
}
