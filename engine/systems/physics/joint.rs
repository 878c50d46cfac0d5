//! Joints. They reach the solver only as a step begins, since rapier does not serialise a joint that is pending.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Quat, Vec3};
use rapier3d::prelude::{
    GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis, MotorModel, Pose, RigidBodyBuilder, RigidBodyHandle,
};
use serde::{Deserialize, Serialize};

use super::winding::{self, Winding};
use super::{Body, Character, MAX_REACH, Physics, Solver, report, sync, within};
use crate::core::data::{Data, DataError, Entity};
use crate::core::state::State;
use crate::core::world::{Component, Rotation, Tracking, World};
use crate::{choice, record};

/// How firmly a motor holds its speed, in 1/s: enough that only `motor_force` holds it back.
pub(super) const MOTOR_GAIN: f32 = 1e4;
/// How quickly a motor closes on its target, in 1/s.
const SERVO_RATE: f32 = 20.0;

choice! {
    pub(crate) enum JointKind { Fixed = "fixed", Hinge = "hinge", Slider = "slider", Ball = "ball", Spring = "spring" }
}

record! {
    /// Ties the entity's body, or that of its nearest ancestor with one, to another. The two are at rest as they
    /// stand when it is made. Amounts are in degrees for a hinge or ball, and in metres for a slider or spring.
    pub(crate) struct Joint {
        /// The way in which the body is left free to move.
        kind: JointKind = JointKind::Fixed,
        /// The other body. Without it, the world. The joint lets go when that entity is despawned.
        to: Option<Entity> = None,
        /// Where it holds this body, in the entity's own space.
        anchor: Vec3 = Vec3::ZERO => -MAX_REACH..=MAX_REACH,
        /// Where it holds the other, in that one's space. Without it, the same spot; for a spring, its origin.
        to_anchor: Option<Vec3> = None => -MAX_REACH..=MAX_REACH,
        /// What it turns about or slides along, in the entity's own space.
        axis: Vec3 = Vec3::Y => -MAX_REACH..=MAX_REACH,
        /// The least and most that it may turn or slide, whole turns included. A spring keeps only to the most, like a
        /// rope.
        limits: Option<[f32; 2]> = None => -MAX_REACH..=MAX_REACH,
        /// Degrees that a ball may lean, about each of the other two axes.
        swing: Option<f32> = None => 0..=180,
        /// Drives it at this much a second. Not for a spring.
        motor_speed: Option<f32> = None => -100_000..=100_000,
        /// Drives it to here, and holds it, in place of `motor_speed`. Without `limits`, a target from -180 to 180 is
        /// reached the shortest way round.
        motor_target: Option<f32> = None => -MAX_REACH..=MAX_REACH,
        /// The most that the motor gives, in newtons or newton metres.
        motor_force: f32 = 10_000.0 => 0.0..=1e12,
        /// A spring's length at rest. Without it, its length when made.
        length: Option<f32> = None => 0.0..=MAX_REACH,
        /// A spring's newtons for each metre.
        stiffness: f32 = 100.0 => 0.0..=1e9,
        /// A spring's newtons for each metre a second.
        damping: f32 = 1.0 => 0.0..=1e9,
        /// Whether the two bodies touch each other. Without it, only for a spring.
        collide: Option<bool> = None,
    }
    verify = Joint::check;
}

impl Component for Joint {
    const NAME: &'static str = "joint";
    const MOVES: Option<fn(&Joint) -> bool> = Some(|_| true);
    const TRACKING: Tracking = Tracking::Changes;
    const FOLLOWS_REWINDS: bool = true;
}

record! {
    /// How a joint's body stood to the other when they were joined.
    #[derive(Copy, Serialize, Deserialize)]
    pub(super) struct Rest {
        joint: Entity = Entity(0),
        body: Entity = Entity(0),
        to: Option<Entity> = None,
        position: Vec3 = Vec3::ZERO => -4.0 * MAX_REACH..=4.0 * MAX_REACH,
        rotation: [f32; 4] = Quat::IDENTITY.to_array(),
        /// The degrees that it has turned since, with whole turns, while it has a [`Winding`].
        angle: f32 = 0.0 => -2.0 * MAX_REACH..=2.0 * MAX_REACH,
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Joints {
    pub handles: BTreeMap<Entity, ImpulseJointHandle>,
    pub rests: BTreeMap<Entity, Rest>,
    pub windings: BTreeMap<Entity, Winding>,
    changed: BTreeSet<Entity>,
    /// Bodies came or went, so a joint may have lost or found one.
    recheck: bool,
    /// The fixed body that stands for the world.
    pub ground: Option<RigidBodyHandle>,
}

impl Joints {
    pub(crate) fn note_changes(&mut self, joints: Vec<Entity>) {
        self.changed.extend(joints);
    }

    pub(crate) fn recheck(&mut self) {
        self.recheck = true;
    }
}

impl JointKind {
    pub(super) fn locked_axes(self) -> JointAxesMask {
        match self {
            JointKind::Fixed => JointAxesMask::LOCKED_FIXED_AXES,
            JointKind::Hinge => JointAxesMask::LOCKED_REVOLUTE_AXES,
            JointKind::Slider => JointAxesMask::LOCKED_PRISMATIC_AXES,
            JointKind::Ball => JointAxesMask::LOCKED_SPHERICAL_AXES,
            JointKind::Spring => JointAxesMask::empty(),
        }
    }
}

impl Joint {
    fn check(&self) -> Result<(), DataError> {
        let (key, allowed, given) = match self.limits {
            _ if self.axis.length() < 1e-6 => ("axis", "a direction", self.axis.to_value()),
            Some([least, most]) if least > most => ("limits", "[least, most]", self.limits.to_value()),
            _ => return Ok(()),
        };
        Err(DataError::expected(allowed, &given).at(key))
    }

    /// The entities whose bodies it ties, when it is on `entity`: its own, and the other if that is not the world.
    pub(super) fn bodies(&self, world: &World, entity: Entity) -> Result<(Entity, Option<Entity>), DataError> {
        let body = carrier(world, entity)?;
        let to = self.to.map(|to| carrier(world, to)).transpose().map_err(|error| error.at("to"))?;
        if to == Some(body) {
            return Err(DataError::new("a body cannot be joined to itself").at("to"));
        }
        Ok((body, to))
    }

    /// Where its motor holds it. One that drove on against a limit would shake there, and stay past it.
    pub(super) fn target(&self) -> Option<f32> {
        self.motor_target.map(|target| self.limits.map_or(target, |[least, most]| target.max(least).min(most)))
    }

    /// The one way in which limits and motors act, and the solver's units for each of the author's.
    fn free_axis(&self) -> (JointAxis, f32) {
        match self.kind {
            JointKind::Hinge | JointKind::Ball => (JointAxis::AngX, 1f32.to_radians()),
            JointKind::Fixed | JointKind::Slider | JointKind::Spring => (JointAxis::LinX, 1.0),
        }
    }

    /// `span` is the distance between the two anchors at rest.
    fn build(&self, span: f32) -> GenericJoint {
        let mut joint = GenericJoint::new(self.kind.locked_axes());
        joint.contacts_enabled = self.collide.unwrap_or(self.kind == JointKind::Spring);
        let (axis, unit) = self.free_axis();
        if let Some(limits) = self.limits {
            joint.set_limits(axis, limits.map(|end| end * unit));
        }
        if let Some(swing) = self.swing.map(f32::to_radians).filter(|_| self.kind == JointKind::Ball) {
            joint.set_limits(JointAxis::AngY, [-swing, swing]).set_limits(JointAxis::AngZ, [-swing, swing]);
        }
        if self.kind == JointKind::Spring {
            joint.coupled_axes = JointAxesMask::LIN_AXES;
            // To rapier, a motor with neither is rigid.
            if self.stiffness + self.damping > 0.0 {
                joint.set_motor_position(axis, self.length.unwrap_or(span), self.stiffness, self.damping);
                joint.set_motor_model(axis, MotorModel::ForceBased);
            }
            return joint;
        }
        match (self.target(), self.motor_speed) {
            (Some(target), _) => joint.set_motor_position(axis, target * unit, MOTOR_GAIN * SERVO_RATE, MOTOR_GAIN),
            (None, Some(speed)) => joint.set_motor_velocity(axis, speed * unit, MOTOR_GAIN),
            (None, None) => return joint,
        };
        *joint.set_motor_max_force(axis, self.motor_force)
    }
}

/// Makes the solver's joints agree with the components.
pub(super) fn bind(state: &mut State) {
    let Solver { rapier, joints, .. } = &mut state.systems.get_mut::<Physics>().solver;
    let mut due = std::mem::take(&mut joints.changed);
    if std::mem::take(&mut joints.recheck) {
        let bound = |entity: &Entity| joints.handles.get(entity).is_some_and(|it| rapier.impulse_joints.contains(*it));
        due.extend(state.world.query::<hecs::With<&Entity, &Joint>>().iter().filter(|entity| !bound(entity)));
    }
    for entity in due {
        let wanted = plan(state, entity).unwrap_or_else(|error| {
            report(state, entity, &error.at("joint"));
            None
        });
        let Solver { rapier, joints, .. } = &mut state.systems.get_mut::<Physics>().solver;
        if let Some(old) = joints.handles.remove(&entity) {
            rapier.remove_impulse_joint(old);
        }
        let winding = wanted.as_ref().and(state.world.get::<Joint>(entity)).and_then(|joint| Winding::of(&joint));
        if let Some(winding) = winding {
            joints.windings.insert(entity, winding);
        } else if joints.windings.remove(&entity).is_some() && wanted.is_some() {
            joints.rests.entry(entity).and_modify(|rest| rest.angle = 0.0);
        }
        if let Some((other, own, joint)) = wanted {
            joints.handles.insert(entity, rapier.insert_impulse_joint(other, own, joint));
            // Contacts at rest are reused without asking whether a joint now forbids them.
            for collider in rapier.bodies[own].colliders() {
                super::link::forget_contacts(&mut rapier.colliders[*collider]);
            }
        }
    }
}

/// The nearest of an entity and its ancestors that has a body.
fn carrier(world: &World, entity: Entity) -> Result<Entity, DataError> {
    let found = world.lineage(entity).find(|it| world.has::<Body>(*it) || world.has::<Character>(*it));
    found.ok_or_else(|| DataError::new(format!("neither {} nor an ancestor of it has a body", world.describe(entity))))
}

/// The other body, this one and the joint between them; `None` while either is missing.
fn plan(
    state: &mut State,
    entity: Entity,
) -> Result<Option<(RigidBodyHandle, RigidBodyHandle, GenericJoint)>, DataError> {
    let (world, Solver { rapier, links, joints, .. }) = (&state.world, &mut state.systems.get_mut::<Physics>().solver);
    let Some(joint) = world.get::<Joint>(entity).filter(|joint| joint.to.is_none_or(|to| world.contains(to))) else {
        // A joint that the files have taken away comes back with the rest that it had.
        if !world.is_shelved(entity) && !world.shelf(entity).is_some_and(|it| it.components.contains_key("joint")) {
            joints.rests.remove(&entity);
        }
        return Ok(None);
    };
    if joint.to.is_some_and(|to| world.is_shelved(to)) {
        return Ok(None);
    }
    let (body, to) = joint.bodies(world, entity)?;
    let other = match to {
        Some(to) => links.get(&to).map(|link| link.body),
        None => Some(*joints.ground.get_or_insert_with(|| rapier.bodies.insert(RigidBodyBuilder::fixed()))),
    };
    let (Some(own), Some(other)) = (links.get(&body).map(|link| link.body), other) else { return Ok(None) };

    let frame = |entity: Option<Entity>| entity.map_or(Pose::IDENTITY, |entity| super::link::pose_of(world, entity).0);
    let (own_frame, other_frame) = (frame(Some(body)), frame(to));
    let known = joints.rests.get(&entity).copied().filter(|rest| (rest.body, rest.to) == (body, to));
    let rest = known.unwrap_or_else(|| {
        let Pose { translation: position, rotation, .. } = other_frame.inv_mul(&own_frame);
        Rest { joint: entity, body, to, position, rotation: rotation.normalize().to_array(), angle: 0.0 }
    });
    joints.rests.insert(entity, rest);

    let holder = world.pose(entity);
    let anchor = within(MAX_REACH, "anchor", own_frame.inverse_transform_point(holder.to_world(joint.anchor)))?;
    let axis = (own_frame.rotation.inverse() * holder.rotation * joint.axis).normalize_or(Vec3::X);
    let on_own = Pose::from_parts(anchor, Quat::from_rotation_arc(Vec3::X, axis));
    let mut on_other =
        Pose::from_parts(rest.position, Rotation::from_value(&rest.rotation.to_value())?.quat()) * on_own;
    let at_rest = on_other.translation;
    if let Some(point) = joint.to_anchor.or(joint.to.filter(|_| joint.kind == JointKind::Spring).map(|_| Vec3::ZERO)) {
        let point = joint.to.map_or(point, |to| world.pose(to).to_world(point));
        on_other.translation = within(MAX_REACH, "to_anchor", other_frame.inverse_transform_point(point))?;
    }
    let mut built = joint.build(at_rest.distance(on_other.translation));
    built.set_local_frame1(on_other).set_local_frame2(on_own);
    Ok(Some((other, own, built)))
}

/// A joint's two ends in the world: the other body's, then its own.
pub(super) fn ends(solver: &Solver, entity: Entity) -> Option<[Pose; 2]> {
    let joint = solver.rapier.impulse_joints.get(*solver.joints.handles.get(&entity)?)?;
    let at = |body: RigidBodyHandle, frame: Pose| solver.rapier.bodies[body].position() * frame;
    Some([at(joint.body1(), joint.data.local_frame1), at(joint.body2(), joint.data.local_frame2)])
}

/// How far an entity's joint has turned or slid from rest, or the length of a spring. `None` while it holds nothing.
pub(crate) fn joint_position(state: &mut State, entity: Entity) -> Result<Option<f32>, DataError> {
    sync(state);
    let kind = state.world.get::<Joint>(entity).map(|joint| joint.kind);
    let kind = kind.ok_or_else(|| DataError::new(format!("{} has no joint", state.world.describe(entity))))?;
    let solver = &state.systems.get::<Physics>().solver;
    Ok(ends(solver, entity).map(|[other, own]| {
        let translation = other.inv_mul(&own).translation;
        match kind {
            JointKind::Fixed => 0.0,
            JointKind::Slider => translation.x,
            JointKind::Spring => translation.length(),
            JointKind::Hinge | JointKind::Ball => {
                let counted = solver.joints.rests.get(&entity).map_or(0.0, |rest| rest.angle);
                winding::unwrap(winding::twist([other, own]), counted)
            }
        }
    }))
}
