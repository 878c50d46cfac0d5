//! One-way platforms that rise so fast that they would pass a character's feet between two ticks.

use glam::Vec3;
use rapier3d::prelude::{Collider, ColliderHandle, QueryFilter};

use super::link::{self, Owner, Role};
use super::walker::Walker;
use super::{Character, Physics, sync};
use crate::core::data::Entity;
use crate::core::state::State;

/// The share of a character's radius that a platform may rise in a tick and still be found under its feet.
const SLOW: f32 = 0.2;

/// Before the solver runs, while bodies are where they began the tick and their colliders where they end it: puts
/// each character on top of the platforms that overtook it.
pub(super) fn catch_characters(state: &mut State) {
    let solver = &state.systems.get::<Physics>().solver;
    let is_one_way = |entity: &Entity| {
        solver.links.get(entity).is_some_and(|link| Owner::of(&solver.rapier.colliders[link.collider]).one_way)
    };
    let lifts: Vec<Entity> = solver.ahead.iter().copied().filter(is_one_way).collect();
    if lifts.is_empty() {
        return;
    }
    let characters = state.world.holders::<Character>();
    for entity in characters {
        for &lift in &lifts {
            let Some(feet) = catch(state, entity, lift) else { continue };
            state.world.drive::<Character>(entity, feet, None);
            link::travel(state, entity);
            state.systems.get_mut::<Physics>().solver.links.entry(entity).and_modify(|link| link.ground_pose = None);
        }
    }
    sync(state);
}

/// Where a character's feet end, if the lift came up under them.
fn catch(state: &State, entity: Entity, lift: Entity) -> Option<Vec3> {
    let (world, solver) = (&state.world, &state.systems.get::<Physics>().solver);
    let (rapier, own, other) = (&solver.rapier, solver.links.get(&entity)?, solver.links.get(&lift)?);
    let character = world.get::<Character>(entity)?;
    let platform = &rapier.colliders[other.collider];
    let then = rapier.bodies[other.body].position() * platform.position_wrt_parent()?;
    let (began, feet) = (rapier.bodies[own.body].translation(), world.pose(entity).position);
    // The character's move is made again as the platform sees it, from where that ends.
    let start = platform.position() * then.inverse_transform_point(began);
    let is_rider = character.ground == Some(lift) && own.ground_pose.is_some();
    if is_rider || start.y - began.y <= SLOW * character.radius || world.lineage(entity).any(|above| above == lift) {
        return None;
    }
    let blocks = |_: ColliderHandle, collider: &Collider| {
        let other = Owner::of(collider);
        other.role != Role::Gone && !world.lineage(other.entity).any(|above| above == entity)
    };
    let is_lift = |handle: ColliderHandle, collider: &Collider| handle == other.collider && blocks(handle, collider);
    let filter = QueryFilter::new().groups(rapier.colliders[own.collider].collision_groups());
    let mut falling = Walker::new(rapier.query_pipeline_with_filter(filter.predicate(&is_lift)), &character, start);
    falling.walk((feet - start).with_y(0.0));
    falling.rise((feet.y - falling.feet.y).min(0.0));
    falling.ground.filter(|_| falling.feet.y > feet.y)?;

    // A ceiling still stops it.
    let mut lifted = Walker::new(rapier.query_pipeline_with_filter(filter.predicate(&blocks)), &character, feet);
    lifted.rise(falling.feet.y - feet.y);
    Some(lifted.feet)
}
