//! Forces and impulses from scripts.

use glam::Vec3;
use rapier3d::prelude::RigidBody;
use serde::{Deserialize, Serialize};

use super::body::{spin_of, velocity_of};
use super::recovery::contain;
use super::{Body, BodyKind, MAX_REACH, Physics, Solver, sync, within};
use crate::core::data::{DataError, Entity};
use crate::core::state::State;
use crate::record;

/// In newtons, or whichever unit the push has.
const MAX_PUSH: f32 = 1e12;

/// On the world's axes. A force or impulse with no point acts on the centre of mass.
#[derive(Clone, Copy, Debug)]
pub enum Push {
    /// Newtons, throughout the next step.
    Force(Vec3, Option<Vec3>),
    /// Newton metres, throughout the next step.
    Torque(Vec3),
    /// Newton seconds, at once.
    Impulse(Vec3, Option<Vec3>),
    /// Newton metre seconds, at once.
    AngularImpulse(Vec3),
}

record! {
    /// What will act on a body throughout the next step.
    #[derive(Copy, Serialize, Deserialize)]
    pub(super) struct Load {
        force: Vec3 = Vec3::ZERO => -MAX_PUSH..=MAX_PUSH,
        torque: Vec3 = Vec3::ZERO => -MAX_PUSH..=MAX_PUSH,
    }
}

/// Pushes an entity's body. Only a dynamic one is moved by it.
pub fn push(state: &mut State, entity: Entity, push: Push) -> Result<(), DataError> {
    let (name, amount, point) = match push {
        Push::Force(force, point) => ("force", force, point),
        Push::Torque(torque) => ("torque", torque, None),
        Push::Impulse(impulse, point) => ("impulse", impulse, point),
        Push::AngularImpulse(impulse) => ("impulse", impulse, None),
    };
    within(MAX_PUSH, name, amount)?;
    within(MAX_REACH, "point", point.unwrap_or_default())?;
    let kind = state.world.get::<Body>(entity).map(|body| body.kind);
    let kind = kind.ok_or_else(|| DataError::new(format!("{} has no body to push", state.world.describe(entity))))?;
    if kind == BodyKind::Dynamic && amount != Vec3::ZERO {
        sync(state);
        contain(state, |state| apply(state, entity, push));
    }
    Ok(())
}

/// As [`push`], for amounts known to be sound and a solver known to be in step with the world.
pub(super) fn apply(state: &mut State, entity: Entity, push: Push) {
    let Solver { rapier, links, forces, .. } = &mut state.systems.get_mut::<Physics>().solver;
    let (Some(link), Some(body)) = (links.get(&entity), state.world.get_mut::<Body>(entity)) else { return };
    let rigid = &mut rapier.bodies[link.body];
    if !rigid.is_dynamic() {
        return;
    }
    let centre = rigid.center_of_mass();
    let mut add = |force: Vec3, torque: Vec3| {
        let load = forces.entry(entity).or_default();
        load.force = (load.force + force).clamp(Vec3::splat(-MAX_PUSH), Vec3::splat(MAX_PUSH));
        load.torque = (load.torque + torque).clamp(Vec3::splat(-MAX_PUSH), Vec3::splat(MAX_PUSH));
    };
    match push {
        Push::Force(force, point) => add(force, (point.unwrap_or(centre) - centre).cross(force)),
        Push::Torque(torque) => add(Vec3::ZERO, torque),
        Push::Impulse(impulse, point) => rigid.apply_impulse_at_point(impulse, point.unwrap_or(centre), true),
        Push::AngularImpulse(impulse) => rigid.apply_torque_impulse(impulse, true),
    }
    rigid.wake_up(true);
    // Through the component and back, which holds the result to its limits.
    (body.velocity, body.angular_velocity) = (velocity_of(rigid), spin_of(rigid));
    if rigid.angvel().map(f32::to_degrees) != body.angular_velocity {
        rigid.set_angvel(Vec3::ZERO, false);
    }
    (body.wait_for_contact, body.sleeping) = (false, false);
    body.configure(rigid);
    super::surface::hook(&mut rapier.colliders[link.collider], true);
}

/// The metres a second that a point of a body gains for each newton second applied there, along `direction`.
pub(super) fn inverse_mass_at(body: &RigidBody, point: Vec3, direction: Vec3) -> f32 {
    let (mass, lever) = (body.mass_properties(), (point - body.center_of_mass()).cross(direction));
    direction.dot(mass.effective_inv_mass * direction) + lever.dot(mass.effective_world_inv_inertia * lever)
}

pub(super) fn load(solver: &mut Solver) {
    for (link, load) in solver.forces.iter().filter_map(|(entity, load)| Some((solver.links.get(entity)?, load))) {
        let rigid = &mut solver.rapier.bodies[link.body];
        rigid.add_force(load.force, true);
        rigid.add_torque(load.torque, true);
    }
}

/// Rapier keeps a force until told otherwise.
pub(super) fn clear_forces(solver: &mut Solver) {
    for link in std::mem::take(&mut solver.forces).keys().filter_map(|entity| solver.links.get(entity)) {
        let rigid = &mut solver.rapier.bodies[link.body];
        rigid.reset_forces(false);
        rigid.reset_torques(false);
    }
}
