//! Tells a move from a jump, which pushes, carries and passes over nothing on its way.

use glam::{Quat, Vec3};

use super::{Body, BodyKind};
use crate::core::data::Entity;
use crate::core::world::World;

/// Metres a second. What is put further in one tick has jumped, unless a body's velocity took it there.
pub(super) const JUMP_SPEED: f32 = 120.0;

/// Whether a point went further than `reach` in a tick, and the velocities of `carriers` do not account for it.
pub(super) fn is_jump(
    world: &World,
    carriers: impl Iterator<Item = Entity>,
    [from, to]: [Vec3; 2],
    reach: f32,
    dt: f32,
) -> bool {
    let undo = |point: Vec3, carrier: Entity| {
        let Some(body) = world.get::<Body>(carrier).filter(|body| body.kind != BodyKind::Fixed) else { return point };
        let centre = world.pose(carrier).position;
        let back = Quat::from_scaled_axis(body.angular_velocity.map(f32::to_radians) * -dt);
        centre + back * (point - centre) - body.velocity * dt
    };
    from.distance(to) > reach && from.distance(carriers.fold(to, undo)) > reach
}
