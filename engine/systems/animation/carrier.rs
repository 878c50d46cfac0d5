//! The entity that an animated model goes about with, and how that moves.

use glam::Vec3;

use super::Animation;
use super::attach::Attach;
use crate::core::data::Entity;
use crate::core::world::{Scripted, World};
use crate::systems::physics::Character;

/// Metres a second. An entity that moves faster has been put somewhere else.
const JUMP_SPEED: f32 = 200.0;
/// Metres a second from its goal at which a smoothed velocity arrives, so that a speed can be exactly 0.
const SETTLED: f32 = 0.005;

/// The entity itself, unless it is the figure of a character: a child with the model, which turns on its own.
pub(super) fn carrier(world: &World, entity: Entity) -> Entity {
    let is_figure = |parent: &Entity| {
        world.has::<Character>(*parent) && !world.has::<Character>(entity) && !world.has::<Attach>(entity)
    };
    world.parent(entity).filter(is_figure).unwrap_or(entity)
}

/// Who gets an entity's events and sets off its transitions, besides itself: its carrier, or else a parent that has the
/// scripts where it has none.
pub(super) fn director(world: &World, entity: Entity) -> Option<Entity> {
    world.parent(entity).filter(|parent| {
        let lends_scripts = world.has::<Scripted>(*parent) && !world.has::<Scripted>(entity);
        *parent == carrier(world, entity) || (lends_scripts && !world.has::<Attach>(entity))
    })
}

/// Brings the built-in parameters up to date.
pub(super) fn measure(world: &World, entity: Entity, animation: &mut Animation, smoothing: f32, dt: f32) {
    let carrier = carrier(world, entity);
    let pose = world.pose(carrier);
    // A character's own velocity leaves out that of a lift under it.
    let (velocity, grounded) = match world.get::<Character>(carrier) {
        Some(character) => (character.velocity, character.grounded),
        None => ((pose.position - world.drawn_pose(carrier, 0.0).position) / dt, true),
    };
    animation.grounded = grounded;
    let own = pose.rotation.inverse() * velocity;
    if own.length() < JUMP_SPEED {
        let smoothed = Vec3::lerp(animation.velocity, own, dt / (smoothing + dt));
        animation.velocity = if smoothed.distance(own) < SETTLED { own } else { smoothed };
    }
}
