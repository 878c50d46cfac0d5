//! Terrain's height fields. One can be 80 MB, so a snapshot or a save holds a tiny stand-in for it, and a restore puts
//! the real one back without the solver noticing.

use std::sync::Arc;

use glam::Vec3;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::shape::{HeightField, Triangle};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{Aabb, Collider, ColliderSet, PhysicsWorld, Pose, Ray, SharedShape};
use serde::{Serialize, Serializer};

use super::shape::{ShapeDescription, checked};
use super::{Body, Physics, link};
use crate::core::data::{DataError, Entity};
use crate::core::state::State;
use crate::systems::terrain::{HeightMap, Terrain};

/// The heights of an entity's terrain, and its size.
pub(super) fn describe(state: &State, entity: Entity) -> Result<(Arc<HeightMap>, Vec3), DataError> {
    let missing = || DataError::new("the shape \"terrain\" needs a `terrain_mesh` on the entity");
    let terrain = state.world.get::<Terrain>(entity).ok_or_else(missing)?;
    let map = terrain.heights(&state.assets).ok_or_else(|| DataError::new("its height map did not load"))?;
    Ok((map, terrain.size))
}

pub(super) fn height_field(map: &HeightMap, size: Vec3) -> Result<SharedShape, DataError> {
    let size = checked(size)?;
    let heights = || Array2::from_fn(map.size.y as usize, map.size.x as usize, |z, x| map.at(x as u32, z as u32));
    Ok(SharedShape(map.collider(size, || HeightField::new(heights(), size))))
}

pub(super) fn is_terrain(collider: &Collider) -> bool {
    collider.shape().as_heightfield().is_some()
}

pub(super) fn stand_in() -> HeightField {
    HeightField::new(Array2::repeat(2, 2, 0.0), Vec3::ONE)
}

/// `set_shape` would make rapier drop the collider's contacts and wake what rests on it.
pub(super) fn swap_shape(collider: &mut Collider, shape: SharedShape) {
    let offset = std::ptr::from_ref(collider.shared_shape()).addr() - std::ptr::from_ref(collider).addr();
    assert!(offset + size_of::<SharedShape>() <= size_of::<Collider>(), "a collider holds its shape in a field");
    // SAFETY: the assertion shows that the shape lies within the collider, to which this has the only reference.
    unsafe { *std::ptr::from_mut(collider).byte_add(offset).cast::<SharedShape>() = shape };
}

/// Runs after each step. Rapier lists a collider that is borrowed for writing, as a swap must borrow it. With every
/// terrain on that list already, a solver that was restored does its work in the order of one that was not.
pub(super) fn list_as_modified(state: &mut State) {
    let terrains = state.world.holders::<Terrain>();
    let solver = &mut state.systems.get_mut::<Physics>().solver;
    for link in terrains.iter().filter_map(|entity| solver.links.get(entity)) {
        solver.rapier.colliders.get_mut(link.collider);
    }
}

/// Writes what rapier itself would, with a stand-in for each height field.
pub(super) fn serialize_without_heights<S: Serializer>(rapier: &PhysicsWorld, to: S) -> Result<S::Ok, S::Error> {
    match rapier.colliders.iter().any(|(_, collider)| is_terrain(collider)) {
        true => without_heights(rapier, rapier.colliders.clone()).serialize(to),
        false => rapier.serialize(to),
    }
}

/// The same, with a copy of its colliders in place of its own.
pub(super) fn without_heights(rapier: &PhysicsWorld, mut colliders: ColliderSet) -> impl Serialize {
    let terrains = Vec::from_iter(colliders.iter().filter(|it| is_terrain(it.1)).map(|(handle, _)| handle));
    terrains.into_iter().for_each(|handle| swap_shape(&mut colliders[handle], SharedShape::new(stand_in())));
    let PhysicsWorld { gravity, integration_parameters, islands, broad_phase, narrow_phase, bodies, .. } = rapier;
    let before = (gravity, integration_parameters, islands, broad_phase, narrow_phase, bodies);
    (before, colliders, &rapier.impulse_joints, &rapier.multibody_joints, &rapier.soft_bodies)
}

/// Replaces the stand-ins of a solver that has just been restored.
pub(super) fn put_back(state: &mut State) {
    let solver = &state.systems.get::<Physics>().solver;
    let terrains = solver.links.iter().filter(|(_, link)| is_terrain(&solver.rapier.colliders[link.collider]));
    for (entity, link) in Vec::from_iter(terrains.map(|(entity, link)| (*entity, *link))) {
        let shape = state.world.get::<Body>(entity).and_then(|body| {
            let description = ShapeDescription::new(state, entity, &body, link.scale).ok()?;
            let is_same = description.fingerprint() == link.fingerprint;
            is_same.then(|| description.build(&mut Default::default()).ok())?
        });
        let physics = state.systems.get_mut::<Physics>();
        match shape.filter(|(_, shape)| shape.as_heightfield().is_some()) {
            Some((_, shape)) => {
                swap_shape(&mut physics.solver.rapier.colliders[link.collider], shape);
                physics.static_bvh.update(&physics.solver.rapier, link.collider);
            }
            None => {
                physics.unlink(entity);
                link::refresh(state, entity, true);
            }
        }
    }
}

/// The distance and normal at which a ray meets a terrain. Parry's own cast can slip through the line between two cells,
/// which is where a ray from whole numbers comes down.
pub(super) fn cast_ray(ground: &HeightField, pose: &Pose, ray: &Ray, length: f32) -> Option<(f32, Vec3)> {
    let (ray, margin) = (ray.inverse_transform_by(pose), ground.scale().max_element() * 4.0 * f32::EPSILON);
    let (start, end) = ground.local_aabb().loosened(margin).clip_ray_parameters(&ray)?;
    let span = Some(end.min(length) - start).filter(|span| *span >= 0.0)?;
    let cells = (ray.dir.x.abs() / ground.cell_width()).max(ray.dir.z.abs() / ground.cell_height()) * span;
    let steps = (cells.ceil() as usize).clamp(1, ground.nrows().max(ground.ncols()));
    (0..steps).find_map(|step| {
        let [from, to] = [step, step + 1].map(|step| start + span * step as f32 / steps as f32);
        let bounds = Aabb::from_points([ray.point_at(from), ray.point_at(to)]).loosened(margin);
        let mut nearest: Option<(f32, Vec3)> = None;
        ground.map_elements_in_local_aabb(&bounds, &mut |_, &Triangle { a, b, c }| {
            let normal = (b - a).cross(c - a);
            let (distance, facing) =
                ((a - ray.origin).dot(normal) / ray.dir.dot(normal), -ray.dir.dot(normal).signum());
            let point = ray.point_at(distance);
            let is_inside = |(from, to): (Vec3, Vec3)| (to - from).cross(point - from).y >= -margin * from.distance(to);
            if distance > 0.0
                && distance <= nearest.map_or((to + margin).min(length), |it| it.0)
                && [(a, b), (b, c), (c, a)].into_iter().all(is_inside)
            {
                nearest = Some((distance, pose.rotation * normal.normalize_or(Vec3::Y) * facing));
            }
        });
        nearest
    })
}
