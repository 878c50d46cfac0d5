//! Draws terrain as ordinary items: chunks of ground under a material whose `surface` is the engine's own, and the
//! copies that are scattered over it. So it is lit, shadowed, fogged and culled as any mesh is.

mod chunk;
mod quadtree;
mod scatter;
mod surface;

use std::rc::Rc;

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

pub(super) use surface::TerrainSurface;

use super::cache::Cache;
use super::gpu_mesh::GpuMesh;
use super::scene::{DrawTransforms, Gatherer, Source};
use crate::core::data::Entity;
use crate::systems::model::Mesh;
use crate::systems::terrain::{Ground, HeightMap, Terrain};
use quadtree::{Chunk, Quadtree};

/// What lasts from one frame's terrains to the next.
#[derive(Default)]
pub(super) struct TerrainCache {
    trees: Cache<HeightMap, (), Quadtree>,
    chunks: Cache<HeightMap, Chunk, GpuMesh>,
    textures: surface::Textures,
    scattered: FxHashMap<Entity, scatter::Cells>,
}

impl Gatherer<'_> {
    pub(super) fn add_terrains(&mut self, transforms: &DrawTransforms) {
        let state = self.frame.state;
        let cache = &mut self.scene_cache.terrain;
        cache.trees.sweep();
        cache.chunks.sweep();
        cache.textures.sweep();
        let mut scattered = std::mem::take(&mut cache.scattered);
        let mut query = state.world.query::<(&Entity, &Terrain)>();
        let mut terrains = Vec::from_iter(query.iter().filter(|(_, terrain)| terrain.visible));
        terrains.sort_unstable_by_key(|(entity, _)| **entity);
        for (&entity, terrain) in terrains {
            let place = transforms.of(entity).filter(|(place, _)| place.inverse().is_finite());
            let (Some((place, view_layer)), Some(ground)) = (place, Ground::new(terrain, &state.assets)) else {
                continue;
            };
            let mesh = Mesh { cast_shadows: terrain.cast_shadows, ..Mesh::default() };
            let source = Source { entity, mesh: &mesh, place, view_layer, glow: Vec3::ZERO };
            self.add_ground(&source, &ground);
            let cells = self.add_scattered(&source, &ground, scattered.remove(&entity).unwrap_or_default());
            self.scene_cache.terrain.scattered.insert(entity, cells);
        }
    }

    fn add_ground(&mut self, source: &Source, ground: &Ground) {
        let (map, size) = (&ground.map, Affine3A::from_scale(ground.terrain.size));
        let gpu_material = self.terrain_material(ground, source.place);
        let tree: Rc<Quadtree> = self.scene_cache.terrain.trees.get(map, (), || Quadtree::new(map));
        for chunk in tree.select(&(source.place * size), self.viewpoints, ground.terrain.detail) {
            let mesh =
                self.scene_cache.terrain.chunks.get(map, chunk, || GpuMesh::new(chunk::geometry(map, chunk), None));
            self.add_item(source, mesh, gpu_material, size, None);
        }
    }
}
