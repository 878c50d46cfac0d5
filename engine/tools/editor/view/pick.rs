//! What is under the pointer, and how large things are.

use std::collections::HashMap;

use glam::{Vec2, Vec3};

use crate::core::data::Entity;
use crate::core::state::State;
use crate::systems::model::Mesh;
use crate::systems::sprite::{Placement, Sprite};

/// A box's low and high corners, in an entity's own space.
pub(crate) type Extent = [Vec3; 2];

/// Remembers each model's box, which takes a pass over its vertices to find.
#[derive(Default)]
pub(crate) struct Extents(HashMap<String, Option<Extent>>);

impl Extents {
    pub(crate) fn of(&mut self, state: &State, entity: Entity) -> Option<Extent> {
        let Some(mesh) = state.world.get::<Mesh>(entity) else { return of_sprite(state, entity) };
        let of_triangles = || around(mesh.triangles(&state.assets)?.positions);
        match &mesh.model {
            _ if mesh.geometry.get().is_some() => of_triangles(),
            Some(model) => *self.0.entry(model.name().to_owned()).or_insert_with(of_triangles),
            None => Some([-mesh.size / 2.0, mesh.size / 2.0]),
        }
    }

    /// The middle of some entities, and how far they reach from it.
    pub(crate) fn sphere(&mut self, state: &State, entities: &[Entity]) -> Option<(Vec3, f32)> {
        let points = entities.iter().flat_map(|&entity| {
            let pose = state.world.pose(entity);
            corners(self.of(state, entity).unwrap_or_default()).map(|corner| pose.to_world(corner))
        });
        around(points).map(|[low, high]| (low.midpoint(high), low.distance(high) / 2.0))
    }

    /// The first thing drawn along a ray, and the metres to it.
    pub(crate) fn hit(&mut self, state: &State, (origin, way): (Vec3, Vec3)) -> Option<(Entity, f32)> {
        let hits = state.world.entities().into_iter().filter_map(|entity| {
            let extent = self.of(state, entity)?;
            let inward = state.world.pose(entity).matrix().inverse();
            let ray = (inward.transform_point3(origin), inward.transform_vector3(way));
            let to_box = through_box(ray, extent)?;
            let Some(mesh) = state.world.get::<Mesh>(entity) else { return Some((entity, to_box)) };
            let surface = mesh.triangles(&state.assets).filter(|_| mesh.visible)?;
            let triangles = surface.corners.iter().map(|corners| corners.map(|at| surface.positions[at as usize]));
            Some((entity, triangles.filter_map(|triangle| through_triangle(ray, triangle)).reduce(f32::min)?))
        });
        hits.min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

fn of_sprite(state: &State, entity: Entity) -> Option<Extent> {
    let sprite = state.world.get::<Sprite>(entity).filter(|sprite| sprite.placement != Placement::Screen)?;
    let sheet = state.assets.get(sprite.sheet.as_ref()?)?;
    let cell = sheet.frames.get(sprite.frame.as_ref().and_then(|frame| sheet.frame(frame).ok()).unwrap_or(0))?;
    let size = cell.size.as_vec2() / sheet.pixels_per_metre;
    let low = -size * Vec2::new(cell.pivot.x, 1.0 - cell.pivot.y);
    let depth = if sprite.placement == Placement::World { 0.001 } else { size.x / 2.0 };
    Some([low.extend(-depth), (low + size).extend(depth)])
}

fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Extent> {
    points.into_iter().map(|point| [point; 2]).reduce(|[low, high], [point, _]| [low.min(point), high.max(point)])
}

/// Bit 0 of a corner's place says whether its x is high, bit 1 its y, and bit 2 its z.
pub(crate) fn corners(extent: Extent) -> [Vec3; 8] {
    std::array::from_fn(|bits| Vec3::new(extent[bits & 1].x, extent[bits >> 1 & 1].y, extent[bits >> 2].z))
}

fn through_box((origin, way): (Vec3, Vec3), [low, high]: Extent) -> Option<f32> {
    let (a, b) = ((low - 1e-4 - origin) / way, (high + 1e-4 - origin) / way);
    let (enters, leaves) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
    (enters <= leaves).then_some(enters)
}

fn through_triangle((origin, way): (Vec3, Vec3), [a, b, c]: [Vec3; 3]) -> Option<f32> {
    let normal = (b - a).cross(c - a);
    let far = (a - origin).dot(normal) / way.dot(normal);
    let point = origin + way * far;
    let inside = [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0);
    (far > 0.0 && inside).then_some(far)
}
