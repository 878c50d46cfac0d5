//! Keeps the angular momentum of joined bodies. Rapier ends each pass with an impulse along where a joint was when the
//! pass began, which brakes whatever swings about that joint.

use glam::{Mat3, Vec3};
use rapier3d::prelude::{
    ImpulseJoint, ImpulseJointHandle, JointAxesMask, LockedAxes, PhysicsWorld, Pose, RigidBody, RigidBodyHandle,
};

use super::island::touched_by;
use super::refinement::{passes, strides_to_limits};
use super::spin::is_spinning;

/// Metres from the centre of mass within which a joint is an axle, and nothing swings.
const AXLE: f32 = 1e-3;
/// How many times the solver's expected loss is made good. A larger one has some other cause.
const MARGIN: f32 = 4.0;

/// An island on which only known torques act about some point, as it was before a step.
pub(super) struct Orbit {
    bodies: Vec<RigidBodyHandle>,
    /// The one joint that ties it to a body that is not dynamic. Without it, it turns about its centre of mass.
    pivot: Option<ImpulseJointHandle>,
    /// The only axis about which it is free to turn.
    axis: Option<Vec3>,
    before: Totals,
}

/// Sums over an island's bodies, about a point.
#[derive(Default)]
struct Totals {
    point: Vec3,
    /// Of mass times offset.
    moment: Vec3,
    momentum: Vec3,
    /// Of the sizes of the bodies' own momenta, which may cancel in the other sum.
    gross_momentum: f32,
    torque: Vec3,
    inertia: Mat3,
    fastest_spin: f32,
}

/// Radians a second at which the faster of a joint's bodies swings about it, or 0 if that is slow.
pub(super) fn swing_speed(rapier: &PhysicsWorld, joint: &ImpulseJoint) -> f32 {
    let speed = |(body, frame): (RigidBodyHandle, Pose)| {
        let rigid = Some(&rapier.bodies[body]).filter(|rigid| rigid.is_dynamic() && is_spinning(rigid))?;
        let (axis, speed) = rigid.angvel().normalize_and_length();
        ((rigid.position() * frame.translation - rigid.center_of_mass()).cross(axis).length() > AXLE).then_some(speed)
    };
    let ends = [(joint.body1(), joint.data.local_frame1), (joint.body2(), joint.data.local_frame2)];
    ends.into_iter().filter_map(speed).fold(0.0, f32::max)
}

/// Where a joint holds its body that is not dynamic, if it has one.
pub(super) fn fixed_end(rapier: &PhysicsWorld, joint: &ImpulseJoint) -> Option<Pose> {
    let ends = [(joint.body1(), joint.data.local_frame1), (joint.body2(), joint.data.local_frame2)];
    let (body, frame) = ends.into_iter().find(|(body, _)| !rapier.bodies[*body].is_dynamic())?;
    Some(rapier.bodies[body].position() * frame)
}

/// An axis about which a body's locks exert no torque: the normal of the plane that they keep it in.
fn plane_normal(locks: LockedAxes) -> Option<Vec3> {
    let of_plane = |axis: usize| 1 << axis | LockedAxes::ROTATION_LOCKED.bits() & !(8 << axis);
    (0..3).find(|axis| locks.bits() & !of_plane(*axis) == 0).map(|axis| Vec3::AXES[axis])
}

pub(super) fn is_hinge(joint: &ImpulseJoint) -> bool {
    joint.data.locked_axes & JointAxesMask::ANG_AXES == JointAxesMask::ANG_Y | JointAxesMask::ANG_Z
}

impl Orbit {
    /// `None` if something acts on the island whose torque is not known.
    pub(super) fn of(rapier: &PhysicsWorld, bodies: &[RigidBodyHandle]) -> Option<Orbit> {
        let joints = bodies.iter().flat_map(|body| rapier.impulse_joints.attached_joints(*body));
        let mut pivots = joints.filter_map(|(.., handle, joint)| Some((handle, joint, fixed_end(rapier, joint)?)));
        let pivot = pivots.next();
        if pivots.next().is_some() || touches_others(rapier, bodies) {
            return None;
        }
        let mut axes = Vec::new();
        for locks in bodies.iter().map(|body| rapier.bodies[*body].locked_axes()).filter(|locks| !locks.is_empty()) {
            axes.push(plane_normal(locks)?);
        }
        if let Some((_, joint, end)) = pivot {
            let is_free = is_hinge(joint) || !joint.data.locked_axes.intersects(JointAxesMask::ANG_AXES);
            let has_motor = joint.data.motor_axes.intersects(JointAxesMask::ANG_AXES);
            if !is_free || has_motor || strides_to_limits(rapier, joint).next().is_some() {
                return None;
            }
            axes.extend(is_hinge(joint).then(|| end.rotation * Vec3::X));
        }
        let axis = axes.first().copied();
        axes.iter().all(|other| is_along(*other, axes[0])).then(|| Orbit {
            bodies: bodies.to_vec(),
            pivot: pivot.map(|(handle, ..)| handle),
            axis,
            before: Totals::of(rapier, bodies, pivot.map(|(.., end)| end.translation), 0.0),
        })
    }

    /// After the step, turns the island as a whole by what it has lost.
    pub(super) fn restore(&self, rapier: &mut PhysicsWorld) {
        let Some((point, spin)) = self.missing_spin(rapier) else { return };
        for body in &self.bodies {
            let rigid = &mut rapier.bodies[*body];
            rigid.set_linvel(rigid.linvel() + spin.cross(rigid.center_of_mass() - point), false);
            rigid.set_angvel(rigid.angvel() + spin, false);
        }
    }

    fn missing_spin(&self, rapier: &PhysicsWorld) -> Option<(Vec3, Vec3)> {
        let pivot = self.pivot.and_then(|joint| rapier.impulse_joints.get(joint));
        let end = pivot.and_then(|joint| fixed_end(rapier, joint));
        let has_tilted = pivot.is_some_and(is_hinge) && !is_along(end?.rotation * Vec3::X, self.axis?);
        if has_tilted || touches_others(rapier, &self.bodies) {
            return None;
        }
        let (dt, passes) = (rapier.integration_parameters.dt, passes(rapier, &rapier.bodies[self.bodies[0]]));
        let (before, after) = (&self.before, Totals::of(rapier, &self.bodies, end.map(|end| end.translation), dt));
        // Each pass applies the forces where it begins.
        let given = before.torque.lerp(after.torque, (passes - 1.0) / (2.0 * passes)) * dt;
        // Seen from the point, which may be moving.
        let carried = (after.moment - before.moment).cross((after.point - before.point) / dt);
        let lost = before.momentum + given + carried - after.momentum;
        let (lost, spin) = match self.axis {
            Some(axis) => (axis * lost.dot(axis), axis * lost.dot(axis) / axis.dot(after.inertia * axis)),
            None => (lost, after.inertia.inverse() * lost),
        };
        let turn = before.fastest_spin.max(after.fastest_spin) * dt / passes;
        let expected = before.gross_momentum.max(after.gross_momentum) * passes * turn * turn / 2.0;
        let spin = spin * (MARGIN * expected / lost.length()).min(1.0);
        spin.is_finite().then_some((after.point, spin))
    }
}

impl Totals {
    /// About `point`, or else the centre of mass. The velocities are those from before the last `damped` seconds of
    /// damping, which rapier applies at the end of a step.
    fn of(rapier: &PhysicsWorld, bodies: &[RigidBodyHandle], point: Option<Vec3>, damped: f32) -> Totals {
        let all = || bodies.iter().map(|body| &rapier.bodies[*body]);
        let point = point.unwrap_or_else(|| {
            // From one of them, to keep the digits far from the origin.
            let near = rapier.bodies[bodies[0]].center_of_mass();
            let moment: Vec3 = all().map(|rigid| (rigid.center_of_mass() - near) * rigid.mass()).sum();
            near + moment / all().map(RigidBody::mass).sum::<f32>()
        });
        let mut sums = Totals { point, inertia: Mat3::ZERO, ..Totals::default() };
        for rigid in all() {
            let (offset, mass, own) = (rigid.center_of_mass() - point, rigid.mass(), inertia_of(rigid));
            let velocity = rigid.linvel() * (1.0 + rigid.linear_damping() * damped);
            let spin = rigid.angvel() * (1.0 + rigid.angular_damping() * damped);
            let (orbital, turning) = (offset.cross(velocity) * mass, own * spin);
            let force = rapier.gravity * rigid.gravity_scale() * mass + rigid.user_force();
            let outer = Mat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z);
            sums.moment += offset * mass;
            sums.momentum += orbital + turning;
            sums.gross_momentum += orbital.length() + turning.length();
            sums.torque += offset.cross(force) + rigid.user_torque();
            sums.inertia += own + (Mat3::IDENTITY * offset.length_squared() - outer) * mass;
            sums.fastest_spin = sums.fastest_spin.max(spin.length());
        }
        sums
    }
}

/// About its centre of mass, on the world's axes.
fn inertia_of(rigid: &RigidBody) -> Mat3 {
    let mass = &rigid.mass_properties().local_mprops;
    let axes = Mat3::from_quat(*rigid.rotation() * mass.principal_inertia_local_frame);
    axes * Mat3::from_diagonal(mass.principal_inertia()) * axes.transpose()
}

fn is_along(one: Vec3, other: Vec3) -> bool {
    one.cross(other).length() < 1e-3
}

fn touches_others(rapier: &PhysicsWorld, bodies: &[RigidBodyHandle]) -> bool {
    bodies.iter().flat_map(|body| touched_by(rapier, *body)).any(|other| !bodies.contains(&other))
}
