//! What in a map casts shadows.

use std::collections::BTreeSet;

use glam::{Affine2, Vec2};

use super::edits::ChunkKey;
use super::ground::Ground;
use super::{LiveMap, TileMap};
use crate::core::data::Digest;

/// How many cells from a light a tile may be and still cast a shadow.
const MAX_REACH: f32 = 128.0;

impl TileMap {
    /// The shorter side of a cell, in pixels.
    pub(crate) fn cell_side(&self) -> f32 {
        self.grid.cell.min_element()
    }
}

impl LiveMap<'_> {
    /// The chunks with tiles that may be within `reach` pixels of a point, each with a digest of what is set in it.
    pub(crate) fn chunks_near(self, point: Vec2, reach: Vec2) -> Vec<(ChunkKey, u64)> {
        let reach = reach.min(self.map.grid.cell * MAX_REACH);
        let chunks = self.layers().flat_map(|layer| layer.window([point - reach, point + reach]).0);
        let digest = |chunk| self.layers().fold(Digest::default(), |it, layer| it.word(layer.hash_of(chunk))).0;
        BTreeSet::from_iter(chunks).into_iter().map(|chunk| (chunk, digest(chunk))).collect()
    }

    /// The corners of convex shapes, in the map's pixels: of a chunk's tiles, or with none of what is solid and no tile.
    pub(crate) fn shadow_shapes(self, chunk: Option<ChunkKey>) -> Vec<Vec<Vec2>> {
        let Some(chunk) = chunk else { return self.map.loose.clone().joined(false).into_polygons() };
        let mut ground = Ground::default();
        for layer in self.layers().filter(|layer| layer.layer.parallax == Vec2::ONE && layer.has(chunk)) {
            for (cell, kind) in layer.tiles_of(chunk) {
                if ground.add(kind.shadow(layer.tiles), Affine2::from_translation(layer.foot_of(cell))).is_err() {
                    return Vec::new();
                }
            }
        }
        ground.joined(false).into_polygons()
    }
}
