//! Dynamic bodies push characters that have a `mass`. To the solver a character cannot be moved, so a body stops dead
//! against it. Afterwards, both get the speed that a collision of their two masses would have left them with.

use glam::Vec3;
use rapier3d::prelude::RigidBodyHandle;

use super::character::with_walker;
use super::contact::TOUCH;
use super::walker::Touch;
use super::{Character, MAX_SPEED, Physics};
use crate::core::data::Entity;
use crate::core::state::State;

/// Metres a second. A body that comes faster is not seen in time, and does not push.
const FASTEST: f32 = 120.0;
/// Metres a second. A body that comes more slowly is resting.
const SLOWEST: f32 = 0.02;
/// The most upward or downward part of a normal along which a body pushes.
const STEEPEST: f32 = 0.8;

/// A body that is about to run into a character.
pub(super) struct Approach {
    character: Entity,
    body: RigidBodyHandle,
    /// Where it will strike, from its centre of mass.
    arm: Vec3,
    /// Level, and towards the character.
    direction: Vec3,
    speed: f32,
}

/// Before the solver's step.
pub(super) fn approaches(state: &State) -> Vec<Approach> {
    let (physics, dt) = (state.systems.get::<Physics>(), state.dt as f32);
    let (rapier, mut found) = (&physics.solver.rapier, Vec::<Approach>::new());
    for (&entity, character) in state.world.query::<(&Entity, &Character)>().iter().filter(|(_, it)| it.mass.is_some())
    {
        let feet = state.world.pose(entity).position;
        let touches = with_walker(state, entity, character, feet, |it| it.moving_bodies(FASTEST * dt));
        let first = found.len();
        for touch in touches.into_iter().flatten().filter(|touch| touch.normal.y.abs() < STEEPEST) {
            let Some(body) = rapier.colliders[touch.collider].parent() else { continue };
            let (rigid, direction) = (&rapier.bodies[body], touch.normal.with_y(0.0).normalize_or_zero());
            let speed = rigid.velocity_at_point(touch.point).dot(direction);
            let strikes = speed > SLOWEST && touch.gap < speed * dt + TOUCH;
            if strikes && found[first..].iter().all(|other| other.body != body) {
                let arm = touch.point - rigid.center_of_mass();
                found.push(Approach { character: entity, body, arm, direction, speed });
            }
        }
    }
    found.sort_by_key(|approach| (approach.character, approach.body.into_raw_parts()));
    found
}

/// After the solver's step.
pub(super) fn share_momentum(state: &mut State, approaches: &[Approach]) {
    let bodies = &mut state.systems.get_mut::<Physics>().solver.rapier.bodies;
    for &Approach { character, body, arm, direction, speed } in approaches {
        let Some((rigid, character)) = bodies.get_mut(body).zip(state.world.get_mut::<Character>(character)) else {
            continue;
        };
        let (point, inertia, lever) = (rigid.center_of_mass() + arm, rigid.mass_properties(), arm.cross(direction));
        // Of the body, as felt at that point and in that direction.
        let inverse_mass = (inertia.effective_inv_mass * direction).dot(direction)
            + (inertia.effective_world_inv_inertia * lever).dot(lever);
        // More than a perfect bounce takes from it was the work of something else.
        let lost = (speed - rigid.velocity_at_point(point).dot(direction)).min(2.0 * speed);
        let gained = lost / (1.0 + character.mass.unwrap_or_default() * inverse_mass);
        if gained > 0.0 && (gained / inverse_mass).is_finite() {
            rigid.apply_impulse_at_point(direction * gained / inverse_mass, point, true);
            character.push_velocity = (character.push_velocity + direction * gained).clamp_length_max(MAX_SPEED / 2.0);
        }
    }
}

/// What is left of a push once it has run into these.
pub(super) fn deflect(velocity: Vec3, obstacles: &[Touch]) -> Vec3 {
    let walls = obstacles.iter().map(|touch| touch.normal.with_y(0.0).normalize_or_zero());
    let left = walls.fold(velocity, |velocity, wall| velocity - wall * velocity.dot(wall).min(0.0));
    left.clamp(Vec3::splat(-MAX_SPEED), Vec3::splat(MAX_SPEED))
}

/// Slows a pushed character for one tick.
pub(super) fn brake(state: &mut State, entity: Entity) {
    if let Some(character) = state.world.get_mut::<Character>(entity).filter(|it| it.grounded || it.may_be_top_down()) {
        let most = character.push_braking * state.dt as f32;
        character.push_velocity = character.push_velocity.move_towards(Vec3::ZERO, most);
    }
}
