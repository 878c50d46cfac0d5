//! The debug view: colliders, triggers, joints and contacts as lines.

use glam::Vec3;
use rapier3d::parry::shape::{Shape, TypedShape};
use rapier3d::prelude::Pose;

use super::link::{Owner, Role};
use super::{Physics, Trigger, joint};
use crate::core::data::Color;
use crate::core::state::State;
use crate::systems::overlay::Overlay;

const FIXED: Color = Color::hex(0x9aa7b8);
const KINEMATIC: Color = Color::hex(0x4db8ff);
const AWAKE: Color = Color::hex(0x5dff7a);
const ASLEEP: Color = Color::hex(0x2c7a44);
const CHARACTER: Color = Color::hex(0xffffff);
const EMPTY_TRIGGER: Color = Color::hex(0xffd24d);
const OCCUPIED_TRIGGER: Color = Color::hex(0xff8c1a);
const JOINT: Color = Color::hex(0xe070ff);
const CONTACT: Color = Color::hex(0xff4040);
/// Metres, for normals and joint axes.
const MARK: f32 = 0.25;
const SEGMENTS: u32 = 24;

/// Draws colliders, triggers, joints and contacts.
pub(crate) fn draw_debug(state: &State, overlay: &mut Overlay) {
    let solver = &state.systems.get::<Physics>().solver;
    let rapier = &solver.rapier;
    for link in solver.links.values() {
        let (rigid, collider) = (&rapier.bodies[link.body], &rapier.colliders[link.collider]);
        let color = match Owner::of(collider).role {
            Role::Character => CHARACTER,
            _ if rigid.is_fixed() => FIXED,
            _ if rigid.is_kinematic() => KINEMATIC,
            _ if rigid.is_sleeping() => ASLEEP,
            _ => AWAKE,
        };
        outline(overlay, collider.position(), collider.shape(), color);
    }
    for (entity, volume) in &state.systems.get::<Physics>().triggers.volumes {
        let occupied = state.world.get::<Trigger>(*entity).is_some_and(|trigger| !trigger.occupants.is_empty());
        outline(overlay, &volume.pose, &*volume.shape, if occupied { OCCUPIED_TRIGGER } else { EMPTY_TRIGGER });
    }
    for [other, own] in solver.joints.handles.keys().filter_map(|entity| joint::ends(solver, *entity)) {
        overlay.line(other.translation, own.translation, JOINT);
        overlay.line(own * (Vec3::X * -MARK), own * (Vec3::X * MARK), JOINT);
    }
    for pair in rapier.narrow_phase.contact_pairs() {
        let Some(first) = rapier.colliders.get(pair.collider1) else { continue };
        for manifold in pair.solver_manifolds() {
            let pose = manifold.subshape_pos1().map_or(*first.position(), |part| first.position() * part);
            for point in manifold.points.iter().filter(|point| point.data.impulse > 0.0) {
                let (point, mark) = (pose * point.local_p1, manifold.data.normal * MARK / 2.0);
                overlay.line(point - mark, point + mark, CONTACT);
            }
        }
    }
}

fn outline(overlay: &mut Overlay, pose: &Pose, shape: &dyn Shape, color: Color) {
    let sides = |(points, faces): (Vec<Vec3>, Vec<[u32; 3]>)| {
        (points, faces.into_iter().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]).collect())
    };
    let (points, lines): (Vec<Vec3>, Vec<[u32; 2]>) = match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => cuboid.to_outline(),
        TypedShape::Ball(ball) => ball.to_outline(SEGMENTS),
        TypedShape::Capsule(capsule) => capsule.to_outline(SEGMENTS),
        TypedShape::Cylinder(cylinder) => cylinder.to_outline(SEGMENTS),
        TypedShape::Cone(cone) => cone.to_outline(SEGMENTS),
        TypedShape::ConvexPolyhedron(hull) => sides(hull.to_trimesh()),
        TypedShape::TriMesh(mesh) => sides((mesh.vertices().to_vec(), mesh.indices().to_vec())),
        TypedShape::Compound(whole) => {
            return whole.shapes().iter().for_each(|(own, part)| outline(overlay, &(pose * own), &**part, color));
        }
        _ => return,
    };
    for [from, to] in lines {
        overlay.line(pose * points[from as usize], pose * points[to as usize], color);
    }
}
