//! Frees a joint along the axes that its bodies' own locks already hold, as in a flat game. Rapier would take the
//! rounding error that is left of such an axis for a constraint, and jam the joint.

use glam::Vec3;
use rapier3d::prelude::{ImpulseJoint, JointAxesMask, RigidBody, RigidBodySet};

use super::{Joint, Solver};
use crate::core::world::World;

/// An axis is redundant if no more than this is left of it, in metres or radians, after those before it.
const TOLERANCE: f32 = 1e-3;

/// How a constraint changes as each of the two bodies moves and turns.
type Row = [Vec3; 4];

/// Before a step, since what is redundant depends on the bodies' locks and poses.
pub(super) fn free_redundant_axes(Solver { rapier, joints, .. }: &mut Solver, world: &World) {
    for (entity, handle) in &joints.handles {
        let Some(joint) = rapier.impulse_joints.get(*handle) else { continue };
        let ends = [joint.body1(), joint.body2()].map(|body| &rapier.bodies[body]);
        let is_spring = !joint.data.coupled_axes.is_empty();
        if is_spring || ends.iter().all(|rigid| !rigid.is_dynamic() || rigid.is_sleeping()) {
            continue;
        }
        let Some(mut needed) = world.get::<Joint>(*entity).map(|joint| joint.kind.locked_axes()) else { continue };
        if ends.iter().any(|rigid| rigid.is_dynamic() && !rigid.locked_axes().is_empty()) {
            needed = independent(needed, joint, &rapier.bodies);
        }
        if needed != joint.data.locked_axes {
            rapier.impulse_joints.get_mut(*handle, false).into_iter().for_each(|it| it.data.locked_axes = needed);
        }
    }
}

/// Those of the axes that each hold something that the ones before do not, by Gram and Schmidt's method.
fn independent(axes: JointAxesMask, joint: &ImpulseJoint, bodies: &RigidBodySet) -> JointAxesMask {
    let (first, second) = (&bodies[joint.body1()], &bodies[joint.body2()]);
    let frame = first.rotation() * joint.data.local_frame1.rotation;
    let anchor = second.position() * joint.data.local_frame2.translation;
    let dot = |one: &Row, other: &Row| one.iter().zip(other).map(|(one, other)| one.dot(*other)).sum::<f32>();
    let (mut kept, mut rows) = (JointAxesMask::empty(), Vec::<Row>::new());
    // The turning axes come first, so that a hinge stays one.
    for axis in [3, 4, 5, 0, 1, 2] {
        let (bit, direction) = (JointAxesMask::from_bits_truncate(1 << axis), frame * Vec3::AXES[axis % 3]);
        let [[a, b], [c, d]] = [first, second].map(|rigid| {
            let lever = anchor - rigid.center_of_mass();
            unlocked(rigid, if axis < 3 { [direction, lever.cross(direction)] } else { [Vec3::ZERO, direction] })
        });
        let row = rows.iter().fold([a, b, c, d], |row, known| {
            let along = dot(&row, known);
            std::array::from_fn(|at| row[at] - known[at] * along)
        });
        let length = dot(&row, &row).sqrt();
        if axes.contains(bit) && length > TOLERANCE {
            kept |= bit;
            rows.push(row.map(|part| part / length));
        }
    }
    kept
}

/// The parts of a move and of a turn that a body is free to make.
fn unlocked(rigid: &RigidBody, motion: [Vec3; 2]) -> [Vec3; 2] {
    let is_free = |bit: usize| rigid.is_dynamic() && rigid.locked_axes().bits() & 1 << bit == 0;
    [0, 1]
        .map(|kind| Vec3::select(std::array::from_fn(|axis| is_free(3 * kind + axis)).into(), motion[kind], Vec3::ZERO))
}
