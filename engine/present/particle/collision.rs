//! Particles against the physics world. The whole of a tick's travel is tested, so none passes through a thin wall.

use glam::Vec3;

use super::Collision;
use super::columns::{HELD, Particle};
use super::motion::{Motion, ParentMotion};
pub(super) use crate::systems::physics::Solids;

/// How far from a surface a particle halts, in metres, so that rounding cannot start its next move behind it.
const SKIN: f32 = 0.001;

pub(super) struct Contact {
    /// Just off the surface.
    pub point: Vec3,
    pub normal: Vec3,
    /// It flew into the surface, as against resting on it.
    pub is_impact: bool,
}

/// Moves a particle by its velocity for so many seconds, or until it meets a body, to which it then responds.
pub(super) fn travel(
    particle: &mut Particle,
    seconds: f32,
    motion: &Motion,
    parent: ParentMotion,
    solids: &Solids,
) -> Option<Contact> {
    let settings = &motion.kind.settings;
    let was_held = particle.traits & HELD != 0;
    let from = particle.position + parent.position - Vec3::Y * (settings.probe * particle.size() / 2.0);
    let way = particle.velocity * seconds;
    // Only one that was born inside a body can be in it, and it stays held for as long as it is.
    let buried = || (was_held || particle.age <= 1.0) && way != Vec3::ZERO && solids.contains(from + way);
    let met = sweep(from, way, solids).or_else(|| buried().then(|| (Vec3::ZERO, -way.normalize_or(Vec3::NEG_Y))));
    let Some((reached, normal)) = met else {
        particle.position += way;
        particle.traits &= !HELD;
        return None;
    };
    particle.position += reached;
    particle.traits |= HELD;

    let (velocity, pull) = (particle.velocity, motion.gravity * motion.context.dt);
    let inwards = -velocity.dot(normal);
    // Going the last of the way to the surface trades height for speed. Without that, each bounce would be lower.
    let rebound = || {
        let midway = velocity.y - pull.y / 2.0;
        -(midway * midway + 2.0 * motion.gravity.y * reached.y).max(0.0).sqrt().copysign(midway) - pull.y / 2.0
    };
    match settings.collision {
        Collision::Reverse => particle.velocity = (-velocity).with_y(rebound()),
        Collision::BounceY => particle.velocity.y = rebound(),
        Collision::Stop => particle.velocity = Vec3::ZERO,
        Collision::Bounce => {
            let along = (velocity + normal * inwards) * (1.0 - settings.friction);
            particle.velocity = along + normal * inwards * settings.bounciness;
            // The rest of the tick, without which one that lies on a slope could never slide.
            let rest = particle.velocity * seconds * (1.0 - reached.length() / way.length()).max(0.0);
            particle.position += sweep(from + reached, rest, solids).map_or(rest, |(reached, _)| reached);
        }
        Collision::None | Collision::Block | Collision::Die => {}
    }
    let is_impact = !was_held && inwards > 3.0 * pull.length();
    Some(Contact { point: from + reached, normal, is_impact })
}

/// If something is in the `way`: how much of it is free, and the normal of the surface.
pub(super) fn sweep(from: Vec3, way: Vec3, solids: &Solids) -> Option<(Vec3, Vec3)> {
    if way.length_squared() < 1e-14 {
        return None;
    }
    let heading = way.normalize();
    let (point, normal) = solids.cast(from, from + way + heading * SKIN)?;
    // Backing off along the way that it came, unlike along the normal, cannot push it through the next wall.
    let margin = SKIN.max(from.abs().max_element() * 1e-6) / (-heading.dot(normal)).max(0.05);
    Some((heading * (point.distance(from) - margin).max(0.0), normal))
}
