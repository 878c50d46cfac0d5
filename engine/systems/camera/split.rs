//! How the players at one machine share its window.

use glam::{UVec2, Vec2};

use super::main_camera;
use crate::core::input::Player;
use crate::core::state::State;
use crate::systems::input::Controls;

/// Equal parts of the window, row by row from the top left.
pub(crate) struct Split {
    pub players: Vec<Player>,
    /// Columns and rows.
    pub grid: UVec2,
}

impl Split {
    /// That of the acting player's machine. `None` while all its players look through the same camera.
    pub(crate) fn of(state: &State) -> Option<Split> {
        state.roster().seated().nth(1)?;
        let players = state.players_at_machine();
        let camera_of = |player: &Player| state.as_player(*player, || main_camera(state));
        let grid = match players.len() as u32 {
            2 => UVec2::new(2, 1),
            count => UVec2::new(count.div_ceil(2), 2),
        };
        players[1..].iter().any(|it| camera_of(it) != camera_of(&players[0])).then_some(Split { players, grid })
    }
}

/// The acting player's part of the window, in logical pixels. Whoever has the mouse has the top left part, so the
/// pointer needs no offset.
pub(crate) fn view_size(state: &State) -> Vec2 {
    let window = state.own::<Controls>().window_size;
    Split::of(state).map_or(window, |split| (window / split.grid.as_vec2()).max(Vec2::ONE))
}
