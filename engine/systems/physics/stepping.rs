//! One tick of the solver, and its results carried back to the world.

use std::collections::BTreeSet;

use glam::{Quat, Vec3};
use rapier3d::prelude::{ColliderHandle, Pose, RigidBody, RigidBodyHandle};
use rustc_hash::FxHashSet;

use super::continuous::{self, Starts};
use super::hook::Hook;
use super::link::{self, Owner, parent_pose_of};
use super::recovery::contain;
use super::redundancy::free_redundant_axes;
use super::refinement::Refinement;
use super::spin::Spins;
use super::surface::{self, SLIP_SPEED};
use super::{Body, Physics, Solver, character, contact, force, joint, lift, pushing, report, sync, trigger, winding};
use crate::core::data::{DataError, Entity, Value};
use crate::core::state::{Event, Signal, State};
use crate::core::world::Ancestors;

/// Metres a second at which a body that waits for contact has plainly been pushed, as by a joint.
const RELEASE_SPEED: f32 = 0.1;

/// Runs after the scripts' updates and before signals are delivered.
pub(crate) fn step(state: &mut State) {
    contain(state, advance);
}

fn advance(state: &mut State) {
    sync(state);
    trigger::note_starts(state);
    move_kinematic(state);
    lift::catch_characters(state);
    let removed = state.systems.get_mut::<Physics>().solver.remove_pending();
    joint::bind(state);
    if removed || !state.systems.get::<Physics>().solver.links.is_empty() {
        trigger::note_kinematic_moves(state);
        let approaches = pushing::approaches(state);
        let (moved, at_seams) = solve(state);
        pushing::share_momentum(state, &approaches);
        trigger::note_sweeps(state, &moved);
        write_back(state, &moved, &at_seams);
    }
    character::settle_all(state);
    sync(state);
    trigger::update(state);
    for entity in std::mem::take(&mut state.systems.get_mut::<Physics>().solver.just_left) {
        let signal = Signal { name: "left_world".to_owned(), to: None, from: Some(entity) };
        state.events.push(Event::Signal(signal, Value::Entity(entity)));
    }
}

/// Moves the kinematic bodies that have a velocity, as a script would.
fn move_kinematic(state: &mut State) {
    if !state.systems.get::<Physics>().settings.enabled || state.systems.get::<Physics>().solver.self_moving.is_empty()
    {
        return;
    }
    let (dt, mut ancestors) = (state.dt as f32, Ancestors::default());
    for entity in state.systems.get::<Physics>().solver.self_moving.clone() {
        let Some((velocity, spin)) = state.world.get::<Body>(entity).map(|it| (it.velocity, it.angular_velocity))
        else {
            continue;
        };
        let (pose, frame) = (ancestors.pose(&state.world, entity), ancestors.frame_of(&state.world, entity));
        let turn = Quat::from_scaled_axis(spin.map(f32::to_radians) * dt);
        let rotation = (spin != Vec3::ZERO).then(|| (turn * pose.rotation).normalize());
        state.world.drive_in::<Body>(frame, entity, pose.position + velocity * dt, rotation);
        ancestors.note_move(entity);
        link::place_below(state, entity, &mut ancestors);
    }
    sync(state);
}

/// Returns the bodies that were awake at any point of the tick, and the colliders that touched a seam.
fn solve(state: &mut State) -> (Vec<RigidBodyHandle>, FxHashSet<ColliderHandle>) {
    let Physics { solver, settings, .. } = state.systems.get_mut::<Physics>();
    let steps = settings.steps_in(state.dt);
    let step_length = state.dt as f32 / steps as f32;
    solver.rapier.gravity = settings.gravity;
    solver.rapier.integration_parameters = settings.parameters(step_length);
    let kinematic_moves = solver.start_kinematic_moves();
    force::load(solver);

    let mut awake: Vec<RigidBodyHandle> = solver.rapier.islands.active_bodies().collect();
    let mut at_seams = FxHashSet::default();
    for done in 1..=steps {
        let Physics { solver, surfaces, static_bvh, .. } = state.systems.get_mut::<Physics>();
        // Until the first step is over, the world still has each dynamic body where it started.
        let moved = awake.iter().filter(|_| done > 1).chain(kinematic_moves.iter().map(|(body, ..)| body));
        let starts: Starts = moved.map(|body| (*body, *solver.rapier.bodies[*body].position())).collect();
        let turning = awake.iter().filter(|_| done > 1);
        let spins: Spins = turning.map(|body| (*body, solver.rapier.bodies[*body].angvel())).collect();
        for (body, from, to) in &kinematic_moves {
            let pose = if done == steps { *to } else { from.lerp(to, done as f32 / steps as f32) };
            solver.rapier.bodies[*body].set_next_kinematic_position(pose);
        }
        winding::aim(solver, &state.world);
        free_redundant_axes(solver, &state.world);
        let refinement = Refinement::begin(&mut solver.rapier);
        let (hook, changes) = (Hook::new(surfaces, static_bvh, step_length), contact::Changes::default());
        solver.rapier.step_with_events(&hook, &changes);
        refinement.restore_momentum(&mut solver.rapier);
        at_seams.extend(hook.finish(&mut solver.rapier.bodies));
        continuous::stop_at_impacts(state.systems.get_mut::<Physics>(), &state.world, &starts, &spins);
        let solver = &mut state.systems.get_mut::<Physics>().solver;
        refinement.end(&mut solver.rapier);
        winding::count(solver);
        if !solver.rapier.islands.active_bodies().eq(awake.iter().copied()) {
            awake.extend(solver.rapier.islands.active_bodies());
            awake.sort_unstable_by_key(|body| body.into_raw_parts());
            awake.dedup();
        }
        recover_failures(state);
        contact::send_contacts(state, changes);
    }
    force::clear_forces(&mut state.systems.get_mut::<Physics>().solver);
    (awake, at_seams)
}

impl Solver {
    /// Returns whether there were any.
    fn remove_pending(&mut self) -> bool {
        let removed = self.to_remove.drain(..).filter_map(|body| self.rapier.remove_body(body));
        let gone: BTreeSet<Entity> = removed.map(|body| Entity(body.user_data as u64)).collect();
        if !gone.is_empty() {
            self.contacts.forget(|entity| gone.contains(entity));
        }
        !gone.is_empty()
    }

    /// Takes each collider that is ahead back to its body, and says where that is to go.
    fn start_kinematic_moves(&mut self) -> Vec<(RigidBodyHandle, Pose, Pose)> {
        let start = |entity: Entity| {
            let link = self.links.get(&entity)?;
            let (rigid, collider) = (&mut self.rapier.bodies[link.body], &mut self.rapier.colliders[link.collider]);
            let (from, offset) = (*rigid.position(), *collider.position_wrt_parent()?);
            let mut to = *collider.position() * offset.inverse();
            to.rotation = to.rotation.normalize();
            if !rigid.is_kinematic() {
                rigid.set_position(to, true);
                return None;
            }
            collider.set_position(from * offset);
            Some((link.body, from, to))
        };
        std::mem::take(&mut self.ahead).into_iter().filter_map(start).collect()
    }
}

/// Rapier sets aside a body whose numbers overflowed. It starts again, at rest, from its last good place.
fn recover_failures(state: &mut State) {
    let rapier = &state.systems.get::<Physics>().solver.rapier;
    let failed = rapier.quarantine().bodies().iter().map(|body| Entity(rapier.bodies[*body].user_data as u64));
    for entity in failed.collect::<Vec<_>>() {
        report(
            state,
            entity,
            &DataError::new("its motion overflowed and was stopped; check its mass, size and joints"),
        );
        state.systems.get_mut::<Physics>().unlink(entity);
        if let Some(body) = state.world.get::<Body>(entity).map(|body| Body::clone(&body)) {
            state.world.insert(entity, Body { velocity: Vec3::ZERO, angular_velocity: Vec3::ZERO, ..body });
        }
    }
}

fn write_back(state: &mut State, awake: &[RigidBodyHandle], at_seams: &FxHashSet<ColliderHandle>) {
    let State { systems, world, .. } = state;
    let Physics { solver: Solver { rapier, .. }, settings, surfaces, triggers, .. } = systems.get_mut::<Physics>();
    let mut update_hook = |rigid: &RigidBody, was_sliding: bool| {
        let (handle, sliding) = (rigid.colliders()[0], was_sliding || may_slide(rigid.linvel(), rigid.angvel()));
        triggers.mark_dirty(handle);
        let collider = &rapier.colliders[handle];
        let hooked = sliding || surfaces.needs_hook(Owner::of(collider)) || at_seams.contains(&handle);
        if hooked == collider.active_hooks().is_empty() {
            surface::hook(&mut rapier.colliders[handle], hooked);
        }
    };
    let (mut waiting, mut strays, mut others) = (Vec::new(), Vec::new(), Vec::new());
    let enabled = awake.iter().map(|handle| &rapier.bodies[*handle]).filter(|rigid| rigid.is_enabled());
    let places = enabled.filter_map(|rigid| {
        if !rigid.is_dynamic() {
            others.push(rigid);
            return None;
        }
        Some((Entity(rigid.user_data as u64), rigid.translation(), *rigid.rotation(), rigid))
    });
    let children = world.drive_roots(places, |entity, body: &mut Body, rigid| {
        // The hook stays for one step at rest, in which it sets the static friction again.
        update_hook(rigid, may_slide(body.velocity, body.angular_velocity.map(f32::to_radians)));
        body.follow(rigid);
        if body.wait_for_contact {
            waiting.push(entity);
        }
        if !settings.holds(rigid.translation()) {
            strays.push(entity);
        }
    });
    others.into_iter().for_each(|rigid| update_hook(rigid, false));
    carry_children(state, children);
    waiting.into_iter().for_each(|entity| release_if_struck(state, entity));
    strays.into_iter().for_each(|entity| state.systems.get_mut::<Physics>().leave_world(entity));
}

fn may_slide(velocity: Vec3, radians_a_second: Vec3) -> bool {
    velocity.length_squared().max(radians_a_second.length_squared()) > SLIP_SPEED * SLIP_SPEED / 4.0
}

/// Under a parent that the solver moved, a dynamic body keeps its own place in the world and any other goes along.
fn carry_children(state: &mut State, mut bodies: Vec<Entity>) {
    bodies.extend(link::take_moved(&mut state.world));
    bodies.extend(state.world.all_below(&bodies));
    bodies.sort_unstable();
    bodies.dedup();
    let mut ancestors = Ancestors::default();
    ancestors.parents_first(&state.world, &mut bodies);
    for entity in bodies {
        let solver = &state.systems.get::<Physics>().solver;
        match solver.links.get(&entity).map(|link| solver.rapier.bodies[link.body].is_dynamic()) {
            Some(true) => drive(state, entity, &mut ancestors),
            Some(false) => link::place_below(state, entity, &mut ancestors),
            None => {}
        }
    }
    link::take_moved(&mut state.world);
}

/// Puts an entity where its body is.
pub(super) fn drive(state: &mut State, entity: Entity, ancestors: &mut Ancestors) {
    let solver = &mut state.systems.get_mut::<Physics>().solver;
    let Some(link) = solver.links.get_mut(&entity) else { return };
    let rigid = &solver.rapier.bodies[link.body];
    let frame = ancestors.frame_of(&state.world, entity);
    state.world.drive_in::<Body>(frame, entity, rigid.translation(), Some(*rigid.rotation()));
    link.parent_pose = parent_pose_of(&state.world, entity);
}

/// A waiting body is dynamic but weightless, so whatever strikes it meets its true mass.
fn release_if_struck(state: &mut State, entity: Entity) {
    let Solver { rapier, links, .. } = &mut state.systems.get_mut::<Physics>().solver;
    let Some(link) = links.get(&entity) else { return };
    let pressing =
        rapier.narrow_phase.contact_pairs_with(link.collider).filter(|pair| pair.total_impulse_magnitude() > 0.0);
    let mut others = pressing.map(|pair| if pair.collider1 == link.collider { pair.collider2 } else { pair.collider1 });
    let struck = others.any(|other| {
        let other = &rapier.colliders[other];
        let waits = state.world.get::<Body>(Owner::of(other).entity).is_some_and(|body| body.wait_for_contact);
        !waits && other.parent().is_some_and(|body| rapier.bodies[body].is_dynamic() || rapier.bodies[body].is_moving())
    });
    let Some(body) = state.world.get_mut::<Body>(entity) else { return };
    if struck || body.velocity.length() > RELEASE_SPEED {
        body.wait_for_contact = false;
    } else if rapier.bodies[link.body].is_moving() {
        (body.velocity, body.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
    } else {
        return;
    }
    body.configure(&mut rapier.bodies[link.body]);
}
