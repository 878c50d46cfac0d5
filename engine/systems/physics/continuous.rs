//! Keeps fast bodies from passing through things. After a step, each is taken back to its first impact with its
//! velocity as it was, and the next step's contacts do the rest.
//!
//! Rapier's own pass is off: it stops a sliding body at every seam, knows of no one-way bodies, and lets two
//! `continuous` bodies pass through each other.

use std::cell::RefCell;
use std::f32::consts::FRAC_PI_4;

use glam::{Quat, Vec3};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::prelude::{Collider, ImpulseJoint, JointAxesMask, PhysicsWorld, Pose, RigidBody, RigidBodyHandle};
use rustc_hash::FxHashMap;

use super::Physics;
use super::impact::{Motion, first_impact};
use super::link::{for_solver, pose_of};
use super::piece::Piece;
use super::refinement::passes;
use super::seam::NeighbourSearch;
use super::shape::MIN_SIDE;
use super::spin::{self, Spins};
use crate::core::data::Entity;
use crate::core::world::{Ancestors, World};

/// Where bodies stood when a step began. One that is left out stood where its entity still is.
pub(super) type Starts = FxHashMap<RigidBodyHandle, Pose>;

struct Pass<'a> {
    physics: &'a mut Physics,
    world: &'a World,
    starts: &'a Starts,
    ancestors: RefCell<Ancestors>,
}

pub(super) fn stop_at_impacts(physics: &mut Physics, world: &World, starts: &Starts, spins: &Spins) {
    let rapier = &physics.solver.rapier;
    let (mut fast, mut continuous, mut held) = (Vec::new(), Vec::new(), Vec::new());
    let mut spinning = Vec::new();
    for body in rapier.islands.active_bodies() {
        let rigid = &rapier.bodies[body];
        if rigid.is_dynamic() && rigid.is_enabled() {
            fast.extend(is_fast(rigid, rapier).then_some(body));
            spinning.extend(spin::is_spinning(rigid).then_some(body));
            held.extend((!rigid.is_fast_rotation_allowed()).then_some(body));
            continuous.extend(rigid.is_ccd_enabled().then_some(body));
        }
    }
    held.into_iter().for_each(|body| physics.solver.rapier.bodies[body].set_allow_fast_rotation(true));
    let mut pass = Pass { physics, world, starts, ancestors: RefCell::default() };
    fast.iter().for_each(|body| pass.complete_spin(*body));
    for body in spinning {
        let entity = Entity(pass.physics.solver.rapier.bodies[body].user_data as u64);
        let from = || starts.get(&body).copied().unwrap_or_else(|| pose_of(world, entity).0);
        if let Some(pose) = spin::correct(&mut pass.physics.solver.rapier, (world, spins), body, from) {
            pass.put(body, pose);
        }
    }
    for &body in &fast {
        pass.undo_sinking(body);
        pass.stop_at_fixed(body);
    }
    if continuous.is_empty() {
        return;
    }

    // Rapier's tree has each body where it ended, which for these may be far from where they were met.
    let bodies = &pass.physics.solver.rapier.bodies;
    let mut movers: Vec<_> = starts.keys().copied().filter(|body| bodies[*body].is_kinematic()).collect();
    movers.extend(fast);
    let bounds: Vec<_> = movers.iter().map(|body| pass.motion(*body).bounds(pass.collider(*body))).collect();
    let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds);
    for body in continuous {
        let bounds = pass.motion(body).bounds(pass.collider(body));
        let queries = pass.physics.solver.rapier.query_pipeline();
        let near = queries.intersect_aabb_conservative(bounds).filter_map(|(_, collider)| collider.parent());
        let mut targets: Vec<_> = near.chain(tree.intersect_aabb(&bounds).map(|at| movers[at as usize])).collect();
        targets.sort_unstable_by_key(|target| target.into_raw_parts());
        targets.dedup();
        pass.stop_at_moving(body, &targets);
    }
}

/// Whether some point of a body has gone further in this step than a quarter of its thinnest side.
fn is_fast(rigid: &RigidBody, rapier: &PhysicsWorld) -> bool {
    let dt = rapier.integration_parameters.dt;
    // Damping comes at the end of a step.
    let speed = rigid.linvel().length() * (1.0 + rigid.linear_damping() * dt);
    let travel = (speed + rigid.angvel().length() * rigid.mass_properties().max_extent()) * dt;
    travel > MIN_SIDE / 4.0 && travel > rapier.colliders[rigid.colliders()[0]].shape().ccd_thickness() / 2.0
}

impl Pass<'_> {
    fn collider(&self, body: RigidBodyHandle) -> &Collider {
        let rapier = &self.physics.solver.rapier;
        &rapier.colliders[rapier.bodies[body].colliders()[0]]
    }

    fn pose_in_world(&self, entity: Entity) -> Pose {
        for_solver(self.world, entity, self.ancestors.borrow_mut().pose(self.world, entity)).0
    }

    fn motion(&self, body: RigidBodyHandle) -> Motion {
        let rigid = &self.physics.solver.rapier.bodies[body];
        let from = self.starts.get(&body).copied().unwrap_or_else(|| match rigid.is_dynamic() {
            true => self.pose_in_world(Entity(rigid.user_data as u64)),
            false => *rigid.position(),
        });
        Motion { from, to: *rigid.position(), centre: rigid.local_center_of_mass() }
    }

    fn first_impact(&self, body: RigidBodyHandle, motion: &Motion, target: &Collider) -> Option<f32> {
        let Physics { solver, static_bvh, .. } = &*self.physics;
        let (rapier, own) = (&solver.rapier, self.collider(body));
        let mut joints = rapier.impulse_joints.joints_between(body, target.parent()?);
        if !own.collision_groups().test(target.collision_groups()) || joints.any(|(_, it)| !it.data.contacts_enabled) {
            return None;
        }
        let search = NeighbourSearch { static_bvh, colliders: &rapier.colliders, bodies: &rapier.bodies };
        first_impact(search, (own, rapier.bodies[body].position()), motion, target)
    }

    fn put(&mut self, body: RigidBodyHandle, pose: Pose) {
        let rigid = &mut self.physics.solver.rapier.bodies[body];
        rigid.set_position(pose, false);
        let collider = rigid.colliders()[0];
        self.physics.show(collider, pose);
    }

    /// Rapier turns a body by the tangent of each solver pass's angle, which falls short in a fast spin.
    fn complete_spin(&mut self, body: RigidBodyHandle) {
        let rapier = &self.physics.solver.rapier;
        let (rigid, parameters) = (&rapier.bodies[body], &rapier.integration_parameters);
        let (axis, angle) = (rigid.angvel() * parameters.dt).normalize_and_length();
        // Only an axle through the centre of mass leaves it free to turn further.
        let is_free = |(first, _, _, joint): (_, _, _, &ImpulseJoint)| {
            let frame = if first == body { joint.data.local_frame1 } else { joint.data.local_frame2 };
            let lever = rigid.position() * frame.translation - rigid.center_of_mass();
            !joint.data.locked_axes.contains(JointAxesMask::ANG_X) && lever.cross(axis).length() < 0.01
        };
        if angle <= FRAC_PI_4 || !rapier.impulse_joints.attached_joints(body).all(is_free) {
            return;
        }
        let passes = passes(rapier, rigid);
        let missing = angle - 2.0 * passes * (angle / passes / 2.0).atan();
        let rotation = (Quat::from_axis_angle(axis, missing) * *rigid.rotation()).normalize();
        self.put(body, Pose::from_parts(rigid.center_of_mass() - rotation * rigid.local_center_of_mass(), rotation));
    }

    /// Rapier measures a contact at a point that turns with the body. In a fast roll that point lifts off within the
    /// step, so the ground seems to fall away, and a ball follows it down.
    fn undo_sinking(&mut self, body: RigidBodyHandle) {
        let (rapier, motion) = (&self.physics.solver.rapier, self.motion(body));
        let (rigid, own) = (&rapier.bodies[body], rapier.bodies[body].colliders()[0]);
        let is_spinning = rigid.angvel().length() * rapier.integration_parameters.dt > FRAC_PI_4 / 2.0;
        let Some(ball) = rapier.colliders[own].shape().as_ball().filter(|_| is_spinning) else { return };
        let (centre, mut lift) = (rapier.colliders[own].translation(), Vec3::ZERO);
        let mut ground_velocity = Vec3::ZERO;
        for pair in rapier.narrow_phase.contact_pairs_with(own) {
            let is_first = pair.collider1 == own;
            let ground = &rapier.colliders[if is_first { pair.collider2 } else { pair.collider1 }];
            let Some(bearer) = ground.parent().filter(|it| !rapier.bodies[*it].is_dynamic()) else { continue };
            let ground_travel = self.motion(bearer).travel();
            for manifold in pair.manifolds().iter().filter(|it| !it.data.solver_contacts.is_empty()) {
                let (part, up) = match is_first {
                    true => (manifold.subshape2, -manifold.data.normal),
                    false => (manifold.subshape1, manifold.data.normal),
                };
                let Some(piece) = Piece::of(ground, part) else { continue };
                let depth = ball.radius + piece.extent_past(centre + lift, up);
                let sunk = depth.min((ground_travel - motion.travel() - lift).dot(up));
                if sunk > 0.0 {
                    lift += up * sunk;
                    ground_velocity = ground_travel / rapier.integration_parameters.dt;
                }
            }
        }
        if let Some(up) = lift.try_normalize() {
            let velocity = rigid.linvel() - up * (rigid.linvel() - ground_velocity).dot(up).min(0.0);
            self.physics.solver.rapier.bodies[body].set_linvel(velocity, false);
            self.put(body, motion.to.append_translation(lift));
        }
    }

    fn stop_at_fixed(&mut self, body: RigidBodyHandle) {
        let (rapier, own, motion) = (&self.physics.solver.rapier, self.collider(body), self.motion(body));
        let near = self.physics.static_bvh.near(&rapier.colliders, &motion.bounds(own), own).into_iter();
        let fixed = near.filter(|target| target.parent().is_some_and(|it| rapier.bodies[it].is_fixed()));
        if let Some(fraction) = fixed.filter_map(|target| self.first_impact(body, &motion, target)).reduce(f32::min) {
            let is_ball = own.shape().as_ball().is_some();
            let is_spinning =
                rapier.bodies[body].angvel().length() * rapier.integration_parameters.dt > FRAC_PI_4 / 2.0;
            self.put(body, motion.at(fraction));
            // The solver resolves a hard impact one corner at a time, and the spin in between would throw the body
            // aside. For the next step, rapier holds it to an eighth of a turn.
            self.physics.solver.rapier.bodies[body].set_allow_fast_rotation(is_ball || is_spinning);
        }
    }

    fn stop_at_moving(&mut self, body: RigidBodyHandle, targets: &[RigidBodyHandle]) {
        let (bodies, own) = (&self.physics.solver.rapier.bodies, self.motion(body));
        let sweep = own.turn().length() * bodies[body].mass_properties().max_extent();
        let thickness = self.collider(body).shape().ccd_thickness();
        let moving = targets.iter().filter(|target| **target != body && !bodies[**target].is_fixed());
        let impacts = moving.filter_map(|&target| {
            // The search is made as the target sees it, from where that ends.
            let travel = self.motion(target).travel();
            let relative = Motion { from: own.from.append_translation(travel), ..own };
            let is_fast = relative.travel().length() + sweep > thickness / 2.0;
            let fraction = is_fast.then(|| self.first_impact(body, &relative, self.collider(target)))??;
            Some((fraction, target, relative.at(fraction), travel))
        });
        let Some((fraction, target, pose, travel)) = impacts.min_by(|a, b| a.0.total_cmp(&b.0)) else { return };

        // A fast dynamic target goes back to the meeting too. Any other keeps its move, and takes the body along.
        let rigid = &bodies[target];
        let back = if rigid.is_dynamic() && is_fast(rigid, &self.physics.solver.rapier) {
            travel * (fraction - 1.0)
        } else {
            Vec3::ZERO
        };
        if back != Vec3::ZERO {
            self.put(target, rigid.position().append_translation(back));
        }
        self.put(body, pose.append_translation(back));
        self.stop_at_fixed(body);
    }
}
