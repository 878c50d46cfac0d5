//! The engine's own part of the solver, and its agreement with rapier's part and with the world.

use rapier3d::prelude::RigidBodyType;

use super::containers::distinct;
use super::require;
use crate::core::world::World;
use crate::systems::physics::link::{Owner, Role};
use crate::systems::physics::{Body, Character, PhysicsSettings, Solver};

pub(super) fn check(solver: &Solver, world: &World) -> Option<()> {
    let Solver { rapier, links, to_remove, joints, .. } = solver;
    let all = distinct(links.values().map(|link| link.body).chain(to_remove.iter().copied()).chain(joints.ground))?;
    require(all.len() == rapier.bodies.len() && all.iter().all(|body| rapier.bodies.contains(*body)))?;

    let is_enabled = world.setting::<PhysicsSettings>().enabled;
    for (&entity, link) in links {
        let kind = match world.has::<Character>(entity) {
            true => RigidBodyType::KinematicPositionBased,
            false => world.get::<Body>(entity)?.solver_type(is_enabled),
        };
        let (rigid, collider) = (&rapier.bodies[link.body], rapier.colliders.get(link.collider)?);
        let owner = Owner::of(collider);
        require(rigid.is_enabled() && collider.is_enabled())?;
        require(rigid.body_type() == kind && rigid.colliders() == [link.collider])?;
        require(rigid.user_data == u128::from(entity.0) && owner.entity == entity && owner.role != Role::Gone)?;
    }
    for rigid in to_remove.iter().map(|body| &rapier.bodies[*body]) {
        require(Owner::of(&rapier.colliders[*rigid.colliders().first()?]).role == Role::Gone)?;
    }
    let mut ground = joints.ground.iter().map(|body| &rapier.bodies[*body]);
    require(ground.all(|rigid| rigid.is_fixed() && rigid.is_enabled() && rigid.colliders().is_empty()))?;
    require(solver.ahead.iter().chain(&solver.self_moving).all(|entity| links.contains_key(entity)))?;
    require(joints.windings.values().all(|winding| winding.is_sound()))?;
    require(joints.rests.iter().all(|(entity, rest)| rest.joint == *entity) && solver.layers.is_within_limit())
}
