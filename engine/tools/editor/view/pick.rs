//! What is under the pointer, and how large things are.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::core::data::Entity;
use crate::core::state::State;
use crate::core::world::Node;
use crate::systems::model::Mesh;
use crate::systems::sprite::{Placement, Sprite, TileMap, Tiles};
use crate::systems::terrain::{Ground, Terrain};

/// A group of more has no outline, which would cost every frame.
const MAX_BELOW: usize = 256;

/// A box's low and high corners, in an entity's own space.
pub(crate) type Extent = [Vec3; 2];

/// Remembers each model's box, which takes a pass over its vertices to find.
#[derive(Default)]
pub(crate) struct Extents(HashMap<String, Option<Extent>>);

impl Extents {
    pub(crate) fn of(&mut self, state: &State, entity: Entity) -> Option<Extent> {
        let Some(mesh) = state.world.get::<Mesh>(entity) else {
            return of_sprite(state, entity).or_else(|| of_terrain(state, entity)).or_else(|| of_map(state, entity));
        };
        let of_triangles = || around(mesh.triangles(&state.assets)?.positions);
        match &mesh.model {
            _ if mesh.geometry.get().is_some() => of_triangles(),
            Some(model) => *self.0.entry(model.name().to_owned()).or_insert_with(of_triangles),
            None => Some([-mesh.size / 2.0, mesh.size / 2.0]),
        }
    }

    /// The box along the world's axes round what is drawn of some entities. `None` if nothing is.
    pub(crate) fn bounds(&mut self, state: &State, entities: &[Entity]) -> Option<Extent> {
        let boxes = entities.iter().filter_map(|&entity| Some((state.world.pose(entity), self.of(state, entity)?)));
        around(boxes.flat_map(|(pose, extent)| corners(extent).map(|corner| pose.to_world(corner))))
    }

    /// As [`Extents::bounds`], for an entity and all below it. With nothing drawn, it is the entity's place.
    pub(crate) fn of_group(&mut self, state: &State, top: Entity) -> Extent {
        self.bounds(state, &state.world.subtree(top)).unwrap_or([state.world.pose(top).position; 2])
    }

    /// An entity's own box or, if it has none, the one round what is below it, in its own space.
    pub(crate) fn own_or_below(&mut self, state: &State, top: Entity) -> Option<Extent> {
        self.of(state, top).or_else(|| {
            let (world, inward) = (&state.world, state.world.pose(top).matrix().inverse());
            let children = world.get::<Node>(top)?.children.len();
            let below = (children <= MAX_BELOW).then(|| world.subtree(top)).filter(|all| all.len() <= MAX_BELOW)?;
            let boxes = below.iter().filter_map(|it| Some((world.pose(*it), self.of(state, *it)?)));
            around(boxes.flat_map(|(pose, it)| corners(it).map(|at| inward.transform_point3(pose.to_world(at)))))
        })
    }

    /// The middle of some entities, and how far they reach from it.
    pub(crate) fn sphere(&mut self, state: &State, entities: &[Entity]) -> Option<(Vec3, f32)> {
        let places = entities.iter().map(|entity| state.world.pose(*entity).position);
        let [low, high] = self.bounds(state, entities).or_else(|| around(places))?;
        Some((low.midpoint(high), low.distance(high) / 2.0))
    }

    /// The first thing drawn along a ray, and the metres to it.
    pub(crate) fn hit(&mut self, state: &State, ray: (Vec3, Vec3)) -> Option<(Entity, f32)> {
        self.hit_among(state, &state.world.entities(), ray)
    }

    pub(crate) fn hit_among(
        &mut self,
        state: &State,
        entities: &[Entity],
        (origin, way): (Vec3, Vec3),
    ) -> Option<(Entity, f32)> {
        let hits = entities.iter().filter_map(|&entity| {
            let extent = self.of(state, entity)?;
            let inward = state.world.pose(entity).matrix().inverse();
            let ray = (inward.transform_point3(origin), inward.transform_vector3(way));
            Some((entity, through_surface(state, entity, ray, through_box(ray, extent)?)?))
        });
        hits.min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// The ray is in the entity's own space, and enters its box at `to_box`.
fn through_surface(state: &State, entity: Entity, ray: (Vec3, Vec3), to_box: f32) -> Option<f32> {
    if let Some(mesh) = state.world.get::<Mesh>(entity) {
        let surface = mesh.triangles(&state.assets).filter(|_| mesh.visible)?;
        let triangles = surface.corners.iter().map(|corners| corners.map(|at| surface.positions[at as usize]));
        triangles.filter_map(|triangle| through_triangle(ray, triangle)).reduce(f32::min)
    } else if let Some(terrain) = state.world.get::<Terrain>(entity) {
        Ground::new(&terrain, &state.assets).filter(|_| terrain.visible)?.hit(ray.0, ray.1)
    } else {
        map_of(state, entity).is_none_or(|map| map.has_tile_at(ray.0 + ray.1 * to_box)).then_some(to_box)
    }
}

pub(crate) fn map_of(state: &State, entity: Entity) -> Option<Arc<TileMap>> {
    state.assets.get(state.world.get::<Tiles>(entity)?.map.as_ref()?)
}

/// It lies just behind its entity, so that a sprite at the same Z is picked before it.
fn of_map(state: &State, entity: Entity) -> Option<Extent> {
    let size = map_of(state, entity).map(|map| map.size / map.pixels_per_metre)?;
    Some([Vec3::new(0.0, -size.y, -0.011), Vec3::new(size.x, 0.0, -0.01)])
}

fn of_terrain(state: &State, entity: Entity) -> Option<Extent> {
    let size = state.world.get::<Terrain>(entity)?.size;
    Some([(-size / 2.0).with_y(0.0), (size / 2.0).with_y(size.y)])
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

pub(crate) fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Extent> {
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
