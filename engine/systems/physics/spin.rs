//! Keeps the momentum and energy of bodies that spin freely. Rapier's gyroscopic term is an explicit step, under which
//! a wobble grows until the body tumbles.

use glam::{Quat, Vec3};
use rapier3d::prelude::{LockedAxes, PhysicsWorld, Pose, RigidBody, RigidBodyHandle};
use rustc_hash::FxHashMap;

use super::Body;
use super::island::touched_by;
use crate::core::data::Entity;
use crate::core::world::World;

/// Radians a second below which rapier's error is too small to matter.
const MIN_SPIN: f32 = 1.0;
/// Radians that a body turns about one of its own axes in one part of a step.
const MAX_TURN: f32 = 0.05;
const MAX_PARTS: f32 = 64.0;

/// How fast bodies turned when a step began. One that is left out turned as its component still says.
pub(super) type Spins = FxHashMap<RigidBodyHandle, Vec3>;

pub(super) fn is_spinning(rigid: &RigidBody) -> bool {
    rigid.angvel().length_squared() > MIN_SPIN * MIN_SPIN
}

/// After a step that a body began at `from`: corrects its velocity, and returns its true pose if that is another.
pub(super) fn correct(
    rapier: &mut PhysicsWorld,
    (world, spins): (&World, &Spins),
    body: RigidBodyHandle,
    from: impl FnOnce() -> Pose,
) -> Option<Pose> {
    let rigid = &rapier.bodies[body];
    let spin = || {
        let own = || Some(world.get::<Body>(Entity(rigid.user_data as u64))?.angular_velocity.map(f32::to_radians));
        spins.get(&body).copied().or_else(own)
    };
    let mass = &rigid.mass_properties().local_mprops;
    let inverse = mass.inv_principal_inertia;
    // A cube or a ball has no gyroscopic term.
    if inverse.max_element() <= inverse.min_element() * 1.001
        || inverse.min_element() <= 0.0
        || rigid.locked_axes().intersects(LockedAxes::ROTATION_LOCKED)
        || rapier.impulse_joints.attached_joints(body).next().is_some()
        || touched_by(rapier, body).next().is_some()
    {
        return None;
    }
    let dt = rapier.integration_parameters.dt;
    let axes = (from().rotation * mass.principal_inertia_local_frame).normalize();
    let momentum = axes * (axes.inverse() * spin()? / inverse) + rigid.user_torque() * dt;
    // Over the step, a torque has given half of its impulse on average.
    let axes = turn_freely(axes, inverse, momentum - rigid.user_torque() * dt / 2.0, dt);
    let spin = axes * (axes.inverse() * momentum * inverse) / (1.0 + rigid.angular_damping() * dt);
    let rotation = (axes * mass.principal_inertia_local_frame.inverse()).normalize();
    let pose = Pose::from_parts(rigid.center_of_mass() - rotation * rigid.local_center_of_mass(), rotation);
    (spin.is_finite() && rotation.is_finite()).then(|| {
        rapier.bodies[body].set_angvel(spin, false);
        pose
    })
}

/// Where a free body's principal axes are after `dt`. Its motion is split into turns about its momentum and about
/// two of its axes, each of which is exact, so its energy does not drift.
fn turn_freely(mut axes: Quat, inverse_inertia: Vec3, momentum: Vec3, dt: f32) -> Quat {
    let mut order = [0, 1, 2];
    order.sort_by(|a, b| inverse_inertia[*a].total_cmp(&inverse_inertia[*b]));
    let [least, middle, most] = order;
    let rates = inverse_inertia - inverse_inertia[middle];
    let parts = ((axes.inverse() * momentum * rates).length() * dt / MAX_TURN).ceil().clamp(1.0, MAX_PARTS);
    for _ in 0..parts as u32 {
        for (axis, share) in [(least, 0.5), (most, 1.0), (least, 0.5)] {
            let angle = (axes.inverse() * momentum)[axis] * rates[axis] * share * dt / parts;
            axes = (axes * Quat::from_axis_angle(Vec3::AXES[axis], angle)).normalize();
        }
    }
    (Quat::from_scaled_axis(momentum * inverse_inertia[middle] * dt) * axes).normalize()
}
