//! The shapes of the fixed and kinematic bodies in a part of the world, for what is built from a level's geometry.

use std::sync::{Arc, Weak};

use glam::Vec3;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::intersection_test;
use rapier3d::parry::shape::{Cuboid, Shape, Triangle, TypedShape};
use rapier3d::prelude::{Aabb, Pose, SharedShape};

use super::link::{Owner, pose_of};
use super::{Body, Physics, layer};
use crate::core::data::Entity;
use crate::core::state::State;

/// Metres by which the triangles of a round shape may miss its surface.
const ROUNDNESS: f32 = 0.02;

/// A solid body that is not dynamic, or a part of one, at its place in the world.
#[derive(Clone)]
pub(crate) struct StaticShape {
    pub entity: Entity,
    pub is_fixed: bool,
    pub is_one_way: bool,
    shape: SharedShape,
    pose: Pose,
}

/// Equal for as long as a [`StaticShape`] is the same shape in the same place. It does not keep the shape in memory.
pub(crate) struct ShapeId(Weak<dyn Shape>, Pose);

impl PartialEq for ShapeId {
    fn eq(&self, other: &ShapeId) -> bool {
        self.0.ptr_eq(&other.0) && self.1 == other.1
    }
}

impl Physics {
    /// Rises whenever [`static_shapes`] may give another answer.
    pub(crate) fn static_revision(&self) -> u64 {
        self.static_bvh.revision
    }

    /// The box round an entity's body or character.
    pub(crate) fn bounds_of(&self, entity: Entity) -> Option<[Vec3; 2]> {
        let bounds = self.solver.rapier.colliders[self.solver.links.get(&entity)?.collider].compute_aabb();
        Some([bounds.mins, bounds.maxs])
    }
}

/// Those whose bounds reach into a box and that touch the default layer, oldest first, as of the last
/// [`sync`](super::sync). Their places are the world's and not the solver's, whose last bits depend on its history.
pub(crate) fn static_shapes(state: &State, [min, max]: [Vec3; 2]) -> Vec<StaticShape> {
    let (physics, bounds) = (state.systems.get::<Physics>(), Aabb::new(min, max));
    let rapier = &physics.solver.rapier;
    let has_default = |layers: &Vec<String>| layers.iter().any(|name| name.eq_ignore_ascii_case(layer::DEFAULT));
    let lets_through =
        |body: hecs::Ref<Body>| has_default(&body.ignores) || !body.collides_with.as_ref().is_none_or(has_default);
    let loose = bounds.loosened(0.1);
    let found = physics.static_bvh.leaves(&loose).filter_map(|leaf| {
        let (collider, _) = rapier.colliders.get_unknown_gen(leaf)?;
        let Owner { entity, one_way: is_one_way, .. } = Owner::of(collider);
        let pose = pose_of(&state.world, entity).0 * *collider.position_wrt_parent()?;
        let is_fixed = rapier.bodies[collider.parent()?].is_fixed();
        let counts = collider.shape().compute_aabb(&pose).intersects(&bounds)
            && !state.world.get::<Body>(entity).is_some_and(lets_through);
        counts.then(|| StaticShape { entity, is_fixed, is_one_way, shape: collider.shared_shape().clone(), pose })
    });
    let mut found: Vec<_> = found.collect();
    found.sort_unstable_by_key(|shape| shape.entity);
    found
}

impl StaticShape {
    pub(crate) fn id(&self) -> ShapeId {
        ShapeId(Arc::downgrade(&self.shape.0), self.pose)
    }

    pub(crate) fn bounds(&self) -> [Vec3; 2] {
        let bounds = self.shape.compute_aabb(&self.pose);
        [bounds.mins, bounds.maxs]
    }

    /// A box in the shape's own space that holds all of it that is within a box of the world.
    fn local_bounds(&self, [min, max]: [Vec3; 2]) -> Aabb {
        let [low, high] = self.bounds();
        Aabb::new(min.max(low).min(high), max.min(high).max(low)).loosened(0.05).transform_by(&self.pose.inverse())
    }

    /// Itself, or those of its several parts that are near a box.
    pub(crate) fn parts(&self, bounds: [Vec3; 2]) -> Vec<StaticShape> {
        let Some(whole) = self.shape.as_compound() else { return vec![self.clone()] };
        let mut near = Vec::from_iter(whole.bvh().intersect_aabb(&self.local_bounds(bounds)));
        near.sort_unstable();
        let parts = near.into_iter().map(|index| &whole.shapes()[index as usize]);
        let place =
            |(own, shape): &(Pose, SharedShape)| StaticShape { shape: shape.clone(), pose: self.pose * *own, ..*self };
        parts.flat_map(|part| place(part).parts(bounds)).collect()
    }

    /// Visits at least the triangles that reach into a box, each with the upward share of its outward normal. A mesh
    /// or a height field has no inside, so all of its triangles face up. It must be one of [`StaticShape::parts`].
    pub(crate) fn triangles(&self, bounds: [Vec3; 2], visit: &mut dyn FnMut([Vec3; 3], f32)) {
        let mut emit = |corners: [Vec3; 3], inside: Option<Vec3>| {
            let corners @ [a, b, c] = corners.map(|corner| self.pose * corner);
            let normal = (b - a).cross(c - a).normalize_or_zero();
            let is_reversed = inside.map_or(normal.y < 0.0, |inside| normal.dot(self.pose * inside - a) > 0.0);
            visit(corners, if is_reversed { -normal.y } else { normal.y });
        };
        let mut emit_open = |it: &Triangle| emit([it.a, it.b, it.c], None);
        let steps = |radius: f32| (((radius / ROUNDNESS / 2.0).sqrt() * 3.2) as u32).clamp(8, 64) & !3;
        let (points, faces) = match self.shape.as_typed_shape() {
            TypedShape::Cuboid(cuboid) => cuboid.to_trimesh(),
            TypedShape::Ball(ball) => ball.to_trimesh(steps(ball.radius), steps(ball.radius) / 2),
            TypedShape::Capsule(capsule) => capsule.to_trimesh(steps(capsule.radius), steps(capsule.radius) / 2),
            TypedShape::Cylinder(cylinder) => cylinder.to_trimesh(steps(cylinder.radius)),
            TypedShape::Cone(cone) => cone.to_trimesh(steps(cone.radius)),
            TypedShape::ConvexPolyhedron(hull) => hull.to_trimesh(),
            TypedShape::TriMesh(mesh) => {
                let mut near = Vec::from_iter(mesh.bvh().intersect_aabb(&self.local_bounds(bounds)));
                near.sort_unstable();
                return near.into_iter().for_each(|index| emit_open(&mesh.triangle(index)));
            }
            TypedShape::HeightField(field) => {
                return field.map_elements_in_local_aabb(&self.local_bounds(bounds), &mut |_, it| emit_open(it));
            }
            _ => return,
        };
        let inside = points.iter().sum::<Vec3>() / points.len() as f32;
        faces.into_iter().for_each(|face| emit(face.map(|corner| points[corner as usize]), Some(inside)));
    }

    pub(crate) fn has_inside(&self) -> bool {
        self.shape.is_convex()
    }

    pub(crate) fn contains(&self, point: Vec3) -> bool {
        self.shape.contains_point(&self.pose, point)
    }

    /// Whether it overlaps a cube of one metre that has this pose.
    pub(crate) fn overlaps(&self, cube: &crate::core::world::Pose) -> bool {
        let pose = Pose::from_parts(cube.position, cube.rotation.normalize());
        let cuboid = Cuboid::new(cube.scale.abs() / 2.0);
        intersection_test(&pose, &cuboid, &self.pose, &*self.shape).is_ok_and(|it| it.intersecting)
    }
}
