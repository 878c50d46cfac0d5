//! Terrain's height fields.

use std::sync::Arc;

use glam::Vec3;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::shape::{HeightField, Triangle};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{Aabb, Collider, Pose, Ray, SharedShape};

use super::shape::checked;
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
