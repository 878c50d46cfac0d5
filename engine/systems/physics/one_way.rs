//! What a `one_way` body is to dynamic bodies: they pass through it from below and from the sides, and rest on top.

use glam::Vec3;
use rapier3d::parry::query::RayCast;
use rapier3d::prelude::{Aabb, Collider, ModifiableManifold, Ray};

/// Metres of overlap from which a body is still lifted on top.
const LIP: f32 = 0.02;
/// A manifold's user data while the body is on top, where it stays however deep an impact presses it in.
const ON_TOP: u32 = 1;

/// The least upward part of the normal of a surface that bears a body: it slopes by 60 degrees at most.
pub(super) const MIN_NORMAL_Y: f32 = 0.5;

/// Whether a surface with this outward normal bears anything.
pub(super) fn is_top(normal: Vec3) -> bool {
    normal.y >= MIN_NORMAL_Y
}

/// False for the triangles that are a mesh's sides and underside, which could be met from above only from within.
pub(super) fn may_bear(collider: &Collider, piece: u32, min_normal_y: f32) -> bool {
    let Some(mesh) = collider.shape().as_trimesh().filter(|mesh| (piece as usize) < mesh.num_triangles()) else {
        return true;
    };
    let up = collider.position().rotation.inverse() * Vec3::Y;
    let facing = |index: u32| mesh.triangle(index).normal().map_or(0.0, |normal| normal.dot(up));
    if facing(piece).abs() < min_normal_y {
        return false;
    }
    // A mesh may be mirrored or an open sheet, so a triangle's winding alone says nothing. It is an underside if most
    // of those above it face the other way. The uneven weights keep the ray off the edges of a regular mesh.
    let own = mesh.triangle(piece);
    let ray = Ray::new(own.a * 0.2871 + own.b * 0.3323 + own.c * 0.3806, up);
    let length = mesh.local_aabb().extents().length();
    let column = Aabb::from_points([ray.origin, ray.point_at(length)]);
    let is_above = |index: &u32| *index != piece && mesh.triangle(*index).intersects_local_ray(&ray, length);
    let above: f32 = mesh.bvh().intersect_aabb(&column).filter(is_above).map(|index| facing(index).signum()).sum();
    above * facing(piece) >= 0.0
}

/// Drops the contacts unless the body came from above. `is_first` says which of the pair `ledge` is, and `travel` is
/// how many metres the two close in a step.
pub(super) fn filter(manifold: &mut ModifiableManifold, ledge: &Collider, is_first: bool, travel: f32) {
    let (normal, piece) = match is_first {
        true => (*manifold.normal, manifold.manifold.subshape1),
        false => (-*manifold.normal, manifold.manifold.subshape2),
    };
    let contacts = &mut *manifold.solver_contacts;
    let was_clear = || contacts.iter().all(|contact| contact.dist >= -LIP - travel.max(0.0));
    let bears = !contacts.is_empty()
        && is_top(normal)
        && (*manifold.user_data == ON_TOP || was_clear())
        && may_bear(ledge, piece, MIN_NORMAL_Y);
    *manifold.user_data = if bears { ON_TOP } else { 0 };
    if !bears {
        contacts.clear();
    }
}
