//! What Lua can ask of cameras.

use glam::{Vec2, Vec3};

use crate::core::data::{DataError, Entity};
use crate::core::input::Player;
use crate::core::state::{Api, State};
use crate::record;
use crate::systems::camera::{Camera, Projection};

record! {
    /// A line of sight.
    struct Sight {
        /// Where it starts, in the world.
        origin: Vec3 = Vec3::ZERO,
        /// One metre long.
        direction: Vec3 = Vec3::NEG_Z,
    }
}

pub(super) fn bind(api: &mut Api) {
    api.function(
        "render.main_camera",
        "The first camera that shows on the screen of a player, or of player 1.",
        ["player"],
        {
            |state, (player,): (Option<Player>,)| {
                Ok(state.as_player(player.unwrap_or_default(), || super::main_camera(state)))
            }
        },
    );
    api.function(
        "render.resolution",
        "The pixels that the scene is drawn in for a player, or player 1, whose main camera has a `resolution`. Else nil.",
        ["player"],
        |state, (player,): (Option<Player>,)| {
            let pixels = state.as_player(player.unwrap_or_default(), || super::resolution(state));
            Ok(pixels.map(|it| it.as_vec2().extend(0.0)))
        },
    );
    let doc = "The width and height of the window, or of the player's part of a split one, in logical pixels.";
    api.property("input.window_size", doc, |state| super::view_size(state).extend(0.0));
    api.method(
        "to_screen",
        "Where a camera shows a point: x and y in logical pixels, z in metres ahead. Nil for a point behind it.",
        ["point"],
        |state, entity, (point,): (Vec3,)| Ok(projection(state, entity)?.to_screen(point)),
    );
    api.method("screen_ray", "A camera's line of sight through a place such as `input.pointer`.", ["place"], {
        |state, entity, (place,): (Vec2,)| {
            let (origin, direction) = projection(state, entity)?.ray(place);
            Ok(Sight { origin, direction })
        }
    });
}

fn projection(state: &State, entity: Entity) -> Result<Projection, DataError> {
    let error = |lack: &str| DataError::new(format!("{} has {lack}", state.world.describe(entity)));
    let camera = state.world.get::<Camera>(entity).ok_or_else(|| error("no `camera`"))?;
    super::projection(state, &camera, entity).ok_or_else(|| error("an empty viewport"))
}
