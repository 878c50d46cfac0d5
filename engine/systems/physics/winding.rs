//! Counts the turns of hinges and ball joints. Rapier reads an angle from a rotation, and so cannot tell it from one a
//! turn away. It is given only the limits and the target that lie within half a turn of where the joint now is.

use rapier3d::prelude::{GenericJoint, JointAxis, Pose};
use serde::{Deserialize, Serialize};

use super::joint::{MOTOR_GAIN, ends};
use super::{Joint, JointKind, MAX_REACH, Solver};
use crate::core::world::World;

/// Degrees. The window moves in steps of this, since each change of a joint makes rapier sort them all again.
const WINDOW_STEP: f32 = 45.0;
/// Degrees from the window's middle to its ends. With half a step, it is less than half a turn.
const WINDOW_REACH: f32 = 150.0;
/// Degrees that a joint turns between two steps only if a script has put its body somewhere else.
const JUMP: f32 = 20.0;

/// What a turning joint must keep to, in degrees from rest.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Winding {
    limits: Option<[f32; 2]>,
    target: Option<f32>,
    is_ball: bool,
}

/// Degrees from -180 to 180 that a joint's own end is turned against the other.
pub(super) fn twist([other, own]: [Pose; 2]) -> f32 {
    let rotation = other.rotation.inverse() * own.rotation;
    2.0 * (rotation.x * rotation.w.signum()).atan2(rotation.w.abs()).to_degrees()
}

/// The same direction as `angle`, within half a turn of `near`.
pub(super) fn unwrap(angle: f32, near: f32) -> f32 {
    angle + 360.0 * ((near - angle) / 360.0).round()
}

impl Winding {
    /// `None` for a joint to which its turns make no difference.
    pub(crate) fn of(joint: &Joint) -> Option<Winding> {
        let is_ball = joint.kind == JointKind::Ball;
        let counts =
            (is_ball || joint.kind == JointKind::Hinge) && (joint.limits.is_some() || joint.motor_target.is_some());
        counts.then_some(Winding { limits: joint.limits, target: joint.target(), is_ball })
    }

    pub(crate) fn is_sound(&self) -> bool {
        let in_range = self.limits.iter().flatten().chain(&self.target).all(|angle| angle.abs() <= MAX_REACH);
        in_range && self.limits.is_none_or(|[least, most]| least <= most)
    }

    /// Without limits, a target within half a turn is a direction, and is reached the shortest way.
    fn is_direction(&self) -> bool {
        self.limits.is_none() && self.target.is_none_or(|target| target.abs() <= 180.0)
    }

    /// The angle with its turns. `last` is the one before, and `expected` is how far it should have turned since.
    fn count(&self, twist: f32, last: f32, expected: f32) -> f32 {
        match self.limits {
            // One that a further target has wound up still unwinds.
            None if self.is_direction() && last.abs() <= 180.0 => twist,
            // The twist of a ball that leans right over can be anything for a moment.
            Some([least, most]) if self.is_ball && most - least < 2.0 * WINDOW_REACH => {
                unwrap(twist, least.midpoint(most))
            }
            _ => unwrap(twist, last + expected).clamp(-MAX_REACH, MAX_REACH),
        }
    }

    /// After a jump, the way that it took is unknown, so it is taken to be within its limits if it can be.
    fn count_after_jump(&self, twist: f32, last: f32) -> f32 {
        let angle = self.count(twist, last, 0.0);
        let Some([least, most]) = self.limits.filter(|_| (angle - last).abs() > JUMP) else { return angle };
        [angle, angle - 360.0, angle + 360.0].into_iter().find(|it| (least..=most).contains(it)).unwrap_or(angle)
    }

    /// `speed` is its motor's, in degrees a second, and `dt` is the length of a step.
    fn apply(&self, joint: &mut GenericJoint, angle: f32, speed: Option<f32>, dt: f32) {
        let middle = (angle / WINDOW_STEP).round() * WINDOW_STEP;
        let (low, high) = (middle - WINDOW_REACH, middle + WINDOW_REACH);
        if let Some([least, most]) = self.limits {
            // To rapier, more than a whole turn is no limit.
            let is_far = least < low && most > high;
            let ends = if is_far { [-360.0, 360.0] } else { [least, most].map(|end| end.clamp(low, high)) };
            joint.set_limits(JointAxis::AngX, ends.map(f32::to_radians));
        }
        if let Some(target) = self.target {
            let target = if self.is_direction() && angle.abs() <= 180.0 { target } else { target.clamp(low, high) };
            joint.motors[JointAxis::AngX as usize].target_pos = unwrap(target, 0.0).to_radians();
        } else if let (Some([least, most]), Some(speed)) = (self.limits, speed.filter(|speed| *speed != 0.0)) {
            // A limit acts only once it is passed, so within a step of it the motor holds the joint there instead.
            let (end, reach) = (if speed > 0.0 { most } else { least }, speed.abs() * dt);
            if (end - angle) * speed.signum() <= reach {
                let target = unwrap(end.max(angle - reach).min(angle + reach).clamp(low, high), 0.0);
                joint.set_motor_position(JointAxis::AngX, target.to_radians(), MOTOR_GAIN / dt, MOTOR_GAIN);
            } else {
                joint.set_motor(JointAxis::AngX, 0.0, speed * 1f32.to_radians(), 0.0, MOTOR_GAIN);
            }
        }
    }
}

/// Before a step: moves each joint's window to where the joint is.
pub(super) fn aim(solver: &mut Solver, world: &World) {
    for (entity, winding) in Vec::from_iter(solver.joints.windings.iter().map(|(entity, it)| (*entity, *it))) {
        let Some(twist) = ends(solver, entity).map(twist) else { continue };
        let Solver { rapier, joints, .. } = solver;
        let (Some(rest), Some(&handle)) = (joints.rests.get_mut(&entity), joints.handles.get(&entity)) else {
            continue;
        };
        rest.angle = winding.count_after_jump(twist, rest.angle);
        let Some(old) = rapier.impulse_joints.get(handle).map(|joint| joint.data) else { continue };
        let mut new = old;
        let speed = world.get::<Joint>(entity).and_then(|joint| joint.motor_speed);
        winding.apply(&mut new, rest.angle, speed, rapier.integration_parameters.dt);
        if new != old {
            rapier.impulse_joints.get_mut(handle, false).into_iter().for_each(|joint| joint.data = new);
        }
    }
}

/// After a step: adds what each joint has turned.
pub(super) fn count(solver: &mut Solver) {
    for (entity, winding) in Vec::from_iter(solver.joints.windings.iter().map(|(entity, it)| (*entity, *it))) {
        let Some(ends) = ends(solver, entity) else { continue };
        let Solver { rapier, joints, .. } = solver;
        let joint = joints.handles.get(&entity).and_then(|handle| rapier.impulse_joints.get(*handle));
        let (Some(rest), Some(joint)) = (joints.rests.get_mut(&entity), joint) else { continue };
        let spin = rapier.bodies[joint.body2()].angvel() - rapier.bodies[joint.body1()].angvel();
        let expected = spin.dot(ends[0].rotation * glam::Vec3::X).to_degrees() * rapier.integration_parameters.dt;
        rest.angle = winding.count(twist(ends), rest.angle, expected);
    }
}
