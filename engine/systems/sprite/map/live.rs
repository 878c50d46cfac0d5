//! A map as it is in play: its file, under what scripts have set.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Affine2, IVec2, Vec2, Vec3};

use super::edits::{ChunkKey, Chunks, MapEdits, SIDE, cells_of, chunk_of};
use super::ground::Ground;
use super::palette::{EMPTY, NUMBER, TileKind, TileLayer};
use super::runs::Runs;
use super::{MapLayer, TileMap};
use crate::core::asset::Assets;
use crate::core::data::{DataError, Diagnostic, Digest, Value};
use crate::systems::sprite::{Quad, Sheet};

#[derive(Clone, Copy)]
pub(crate) struct LiveMap<'a> {
    pub map: &'a TileMap,
    pub edits: Option<&'a MapEdits>,
}

/// One of its layers of tiles.
#[derive(Clone, Copy)]
pub(crate) struct LiveLayer<'a> {
    map: &'a TileMap,
    pub(super) layer: &'a MapLayer,
    pub(super) tiles: &'a TileLayer,
    chunks: Option<&'a Chunks>,
}

impl<'a> LiveMap<'a> {
    pub(crate) fn layer(self, index: usize) -> Option<LiveLayer<'a>> {
        let layer = &self.map.layers[index];
        let chunks = self.edits.and_then(|edits| edits.layers.get(&layer.key));
        Some(LiveLayer { map: self.map, layer, tiles: layer.tiles.as_ref()?, chunks })
    }

    /// Bottom first.
    pub(super) fn layers(self) -> impl DoubleEndedIterator<Item = LiveLayer<'a>> + Clone {
        (0..self.map.layers.len()).filter_map(move |index| self.layer(index))
    }

    /// Pixels across and down.
    pub(crate) fn size(self) -> Vec2 {
        self.map.size.max(self.edits.map_or(Vec2::ZERO, |edits| self.map.grid.extent(edits.extent.as_vec2())))
    }

    /// The layers that a script may mean by a name, or by none. The topmost is first.
    fn named(self, name: Option<&'a str>) -> Result<impl Iterator<Item = LiveLayer<'a>> + Clone, DataError> {
        let is_meant =
            move |it: &MapLayer| name.is_none_or(|name| name == it.name || name == it.path || name == &it.path[1..]);
        match name.filter(|_| !self.map.layers.iter().any(is_meant)) {
            Some(name) => Err(DataError::unknown("layer", name, self.map.layers.iter().map(|layer| &layer.path[1..]))),
            None => Ok(self.layers().rev().filter(move |it| is_meant(it.layer))),
        }
    }

    /// What is at a point in the space of the map's entity: on one layer, or on the topmost that has something.
    pub(crate) fn tile_at(self, point: Vec3, layer: Option<&'a str>, assets: &Assets) -> Result<Value, DataError> {
        let mut found = self.named(layer)?.filter_map(|it| Some((it.layer, it.shown(it.cell_at(point))?)));
        let Some((top, tile)) = found.next() else { return Ok(Value::Nil) };
        if let Some((hidden, _)) = layer.and_then(|_| found.find(|(it, _)| it.path != top.path)) {
            let (name, top, hidden) = (&top.name, &top.path, &hidden.path);
            let message = format!("tile_at: the layer \"{name}\" may be \"{top}\" or \"{hidden}\"; give one of these");
            assets.report(Diagnostic::warning(message).at(self.map.location.clone()));
        }
        let symbol = char::from_u32(tile).filter(|_| top.symbols);
        Ok(symbol.map_or(Value::Number(tile.into()), |symbol| Value::Text(symbol.into())))
    }

    /// The layer that [`LiveMap::tile_at`] would read, or else the topmost that does not slide past the others.
    pub(super) fn layer_at(self, point: Vec3, name: Option<&'a str>) -> Result<LiveLayer<'a>, DataError> {
        let mut layers = self.named(name)?;
        let filled = layers.clone().find(|it| it.shown(it.cell_at(point)).is_some());
        let chosen =
            filled.or_else(|| layers.clone().find(|it| it.layer.parallax == Vec2::ONE)).or_else(|| layers.next());
        chosen.ok_or_else(|| {
            DataError::new(if name.is_some() { "this is no layer of tiles" } else { "the map has no layer of tiles" })
        })
    }

    /// What is solid in a chunk, and what only from above.
    pub(super) fn ground(self, chunk: ChunkKey) -> Result<[Ground; 2], DataError> {
        let mut grounds = [Ground::default(), Ground::default()];
        for layer in self.layers().filter(|layer| layer.tiles.solid != Some(false) && layer.has(chunk)) {
            for (cell, kind) in layer.tiles_of(chunk) {
                let (outlines, one_way) = kind.solids(layer.tiles);
                grounds[usize::from(one_way)].add(outlines, Affine2::from_translation(layer.foot_of(cell)))?;
            }
        }
        Ok(grounds)
    }
}

impl<'a> LiveLayer<'a> {
    /// Of a point in the space of the map's entity.
    pub(super) fn cell_at(self, point: Vec3) -> IVec2 {
        self.map.grid.cell_at(Vec2::new(point.x, -point.y) * self.map.pixels_per_metre - self.layer.offset)
    }

    pub(super) fn foot_of(self, cell: IVec2) -> Vec2 {
        self.map.grid.foot_of(cell) + self.layer.offset
    }

    pub(super) fn edit(self, cell: IVec2) -> Option<u32> {
        self.chunks?.get(&chunk_of(cell))?.get(cell)
    }

    /// As the palette numbers it.
    pub(super) fn tile(self, cell: IVec2) -> u32 {
        self.edit(cell).unwrap_or_else(|| self.layer.written(cell))
    }

    /// As scripts number it.
    fn shown(self, cell: IVec2) -> Option<u32> {
        let is_shown = |tile: &u32| *tile != EMPTY && !self.map.palette.get(tile).is_some_and(|kind| kind.is_marker);
        self.edit(cell)
            .map_or_else(|| self.layer.cells.get(&cell).copied(), |tile| Some(tile & NUMBER).filter(is_shown))
    }

    /// Of what scripts have set in a chunk; 0 if they have set nothing.
    pub(super) fn hash_of(self, chunk: ChunkKey) -> u64 {
        self.chunks.and_then(|chunks| chunks.get(&chunk)).map_or(0, |chunk| chunk.hash())
    }

    pub(super) fn has(self, chunk: ChunkKey) -> bool {
        self.tiles.chunks.contains(&chunk) || self.chunks.is_some_and(|chunks| chunks.contains_key(&chunk))
    }

    /// Those with any tile, from one column of chunks to another. One may come twice.
    pub(super) fn chunks_between(self, left: i32, right: i32) -> impl Iterator<Item = ChunkKey> {
        let range = [left, i32::MIN]..=[right.max(left), i32::MAX];
        let edited = self.chunks.map(|chunks| chunks.range(range.clone()).map(|(key, _)| key));
        self.tiles.chunks.range(range).chain(edited.into_iter().flatten()).copied()
    }

    /// A tile that the file no longer has is left out, and kept in case it comes back.
    pub(super) fn tiles_of(self, key: ChunkKey) -> impl Iterator<Item = (IVec2, &'a TileKind)> {
        let (chunk, is_written) = (self.chunks.and_then(|chunks| chunks.get(&key)), self.tiles.chunks.contains(&key));
        cells_of(key).filter_map(move |cell| {
            let tile =
                chunk.and_then(|chunk| chunk.get(cell)).or_else(|| is_written.then(|| self.layer.written(cell)))?;
            Some((cell, self.map.palette.get(&tile)?))
        })
    }

    /// A bit for each side of a cell, clockwise from the top, whose neighbour is none of `joins`. The end of the
    /// file's rows closes a side, until a script sets the cell beyond.
    pub(super) fn open_sides(self, cell: IVec2, joins: &[u32]) -> usize {
        let is_end = |at: IVec2| self.tiles.holds(cell) && !self.tiles.holds(at) && self.edit(at).is_none();
        let sides = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X].map(|side| cell + side).into_iter().enumerate();
        sides.map(|(bit, at)| usize::from(!is_end(at) && !joins.contains(&self.tile(at))) << bit).sum()
    }

    /// Whether what was made of it as the file loaded can be drawn, whole.
    pub(crate) fn is_small_and_unchanged(self) -> bool {
        self.chunks.is_none() && self.tiles.is_small()
    }

    /// The chunks that may show between two corners in the map's pixels, and a digest of what is set in and round them.
    pub(crate) fn window(self, [low, high]: [Vec2; 2]) -> (Vec<ChunkKey>, u64) {
        let margin = self.map.reach + self.map.grid.cell.max_element();
        let (low, high) = (low - margin, high + margin);
        let corners = [low, low.with_x(high.x), high, low.with_y(high.y)];
        let corners = corners
            .map(|at| self.map.grid.cell_at((at - self.layer.offset).clamp(Vec2::splat(-1e9), Vec2::splat(1e9))));
        let [first, last] = [IVec2::min, IVec2::max]
            .map(|end| corners.into_iter().fold(corners[0], end).div_euclid(IVec2::splat(SIDE)));
        let within = |first: IVec2, last: IVec2| {
            BTreeSet::from_iter(
                self.chunks_between(first.x, last.x).filter(|[_, row]| (first.y..=last.y).contains(row)),
            )
        };
        let around = within(first - 1, last + 1);
        let hashes = around.iter().filter_map(|key| Some((key, self.chunks?.get(key)?.hash())));
        let digest =
            hashes.fold(Digest::default(), |digest, ([x, y], hash)| digest.word(*x as u64).word(*y as u64).word(hash));
        (within(first, last).into_iter().collect(), digest.0)
    }

    /// The pictures of these chunks, in the order that those of a whole file have.
    pub(crate) fn runs(self, chunks: &[ChunkKey]) -> Vec<(Arc<Sheet>, Vec<Quad>)> {
        let mut tiles = Vec::from_iter(chunks.iter().flat_map(|chunk| self.tiles_of(*chunk)));
        tiles.sort_by_cached_key(|(cell, _)| self.map.grid.draw_order(*cell, self.tiles.direction));
        let mut runs = Runs::new(self.layer.offset, self.map.grid.cell);
        for (cell, kind) in tiles {
            let Some(picture) = &kind.picture else { continue };
            let frame = picture.frame + kind.joins.as_ref().map_or(0, |joins| self.open_sides(cell, joins));
            let place = Affine2::from_translation(self.foot_of(cell)) * kind.place;
            runs.push(&picture.sheet, Quad::of_tile(place, frame, picture.clip, 1.0));
        }
        runs.finish()
    }
}
