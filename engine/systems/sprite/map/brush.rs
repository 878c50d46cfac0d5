//! Turns what a script paints into tiles: a terrain gets the tiles that fit, and its neighbours follow.

use std::collections::{BTreeMap, VecDeque};

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::edits::{FARTHEST, chunk_of};
use super::grid::Orientation;
use super::live::LiveLayer;
use super::palette::EMPTY;
use super::wang::{WangId, WangSet, WangTile, pick};
use super::{MapLayer, TileMap};
use crate::core::data::{DataError, Value};

/// The neighbour beyond each place of a [`WangId`].
const AROUND: [IVec2; 8] = {
    let at = IVec2::new;
    [at(0, -1), at(1, -1), at(1, 0), at(1, 1), at(0, 1), at(-1, 1), at(-1, 0), at(-1, -1)]
};
/// Each corner's place in a [`WangId`], and the cell whose top left corner it is.
const CORNERS: [(usize, IVec2); 4] = [(1, IVec2::X), (3, IVec2::ONE), (5, IVec2::Y), (7, IVec2::ZERO)];
/// How many cells from what is painted the transitions between two terrains may reach.
const MAX_RINGS: u8 = 6;

#[derive(Clone, Copy)]
pub(super) enum Brush {
    /// As the palette numbers it.
    Tile(u32),
    /// A set's place among the map's, and one of its terrains.
    Terrain(u16, u8),
}

impl TileMap {
    /// What a script means by a tile.
    pub(super) fn brush(&self, tile: &Value, layer: &MapLayer) -> Result<Brush, DataError> {
        match tile.as_text().filter(|_| !self.wang_sets.is_empty()) {
            Some(_) if matches!(self.grid.orientation, Orientation::Staggered { .. }) => {
                Err(DataError::new("a staggered or hexagonal map takes the numbers of tiles, and no terrains"))
            }
            Some(name) => self.terrain(name).map(|(set, terrain)| Brush::Terrain(set as u16, terrain)),
            None => self.number_of(tile, layer).map(Brush::Tile),
        }
    }

    /// The tiles to set on a layer.
    pub(super) fn paint(&self, layer: LiveLayer, strokes: &[(IVec2, Brush)]) -> Vec<(IVec2, u32)> {
        let (mut plain, mut by_set) = (Vec::new(), BTreeMap::<usize, Vec<_>>::new());
        for &(cell, brush) in strokes {
            match brush {
                Brush::Terrain(set, terrain) => by_set.entry(set.into()).or_default().push((cell, terrain)),
                Brush::Tile(tile) => plain.push((cell, tile)),
            }
            // A hole gets edges, in a set that has the tiles for them.
            let has_edges = |set: &WangSet| set.has_gaps && set.id_of(layer.tile(cell)).is_some();
            if let (Brush::Tile(EMPTY), Some(set)) = (brush, self.wang_sets.iter().position(has_edges)) {
                by_set.entry(set).or_default().push((cell, 0));
            }
        }
        if by_set.is_empty() {
            return plain;
        }
        let exact = FxHashSet::from_iter(plain.iter().filter(|(_, tile)| *tile != EMPTY).map(|(cell, _)| *cell));
        let mut tiles = FxHashMap::from_iter(plain);
        for (set, painted) in by_set {
            let is_bounded = painted.iter().all(|(cell, _)| layer.tiles.holds(*cell));
            let (set, best) = (&self.wang_sets[set], FxHashMap::default());
            let mut painter = Painter { set, layer, tiles: &mut tiles, exact: &exact, is_bounded, best };
            if set.uses[0] { painter.join_cells(&painted) } else { painter.paint_corners(&painted) }
        }
        let mut tiles = Vec::from_iter(tiles.into_iter().filter(|(cell, _)| cell.abs().max_element() <= FARTHEST));
        tiles.sort_unstable_by_key(|(cell, _)| (chunk_of(*cell), cell.to_array()));
        tiles
    }
}

struct Painter<'a> {
    set: &'a WangSet,
    layer: LiveLayer<'a>,
    /// What this call has set so far.
    tiles: &'a mut FxHashMap<IVec2, u32>,
    /// The cells that it gives a tile's own number, which stays.
    exact: &'a FxHashSet<IVec2>,
    /// All that is painted is within the file's columns and rows, so nothing spills over their end.
    is_bounded: bool,
    best: FxHashMap<Wanted, Vec<&'a WangTile>>,
}

/// All that the choice of a cell's tile depends on.
type Wanted = (WangId, [bool; 8], Option<u8>);

impl<'a> Painter<'a> {
    fn tile(&self, cell: IVec2) -> u32 {
        self.tiles.get(&cell).copied().unwrap_or_else(|| self.layer.tile(cell))
    }

    fn is_past_the_end(&self, cell: IVec2) -> bool {
        self.is_bounded && !self.layer.tiles.holds(cell) && self.layer.edit(cell).is_none()
    }

    /// Returns the terrains of the tile that it lays.
    fn lay(&mut self, cell: IVec2, wanted: WangId, fixed: [bool; 8], belong: Option<u8>) -> Option<WangId> {
        let best = self.best.entry((wanted, fixed, belong)).or_insert_with(|| self.set.best(wanted, fixed, belong));
        let tile = pick(best, cell)?;
        self.tiles.insert(cell, tile.number);
        Some(tile.id)
    }

    /// In a set with edges, each cell has one terrain, and its tile shows which neighbours have that too.
    fn join_cells(&mut self, painted: &[(IVec2, u8)]) {
        let (set, mut terrains) = (self.set, FxHashMap::from_iter(painted.iter().map(|it| (it.0, Some(it.1)))));
        let (mut cells, mut seen) = (Vec::new(), FxHashSet::from_iter(painted.iter().map(|(cell, _)| *cell)));
        for (cell, _) in painted {
            cells.push((*cell, true));
            cells.extend(AROUND.iter().map(|step| (cell + step, false)).filter(|(cell, _)| seen.insert(*cell)));
        }
        for (cell, is_painted) in cells {
            let mut terrain_at =
                |at: IVec2| *terrains.entry(at).or_insert_with(|| set.id_of(self.tile(at)).map(|id| set.topmost(id)));
            let Some(own) = terrain_at(cell).filter(|own| *own != 0 && !self.exact.contains(&cell)) else { continue };
            let around = AROUND.map(|step| match terrain_at(cell + step) {
                Some(terrain) => terrain,
                None if set.has_gaps && !self.is_past_the_end(cell + step) => 0,
                None => own,
            });
            let wanted: WangId = std::array::from_fn(|place| {
                let beside = [place, place + place % 2, place - place % 2].map(|at| around[at % 8]);
                let lowest = beside.into_iter().fold(own, |a, b| if set.rank(b) < set.rank(a) { b } else { a });
                if set.uses[place % 2] { lowest } else { 0 }
            });
            if is_painted || set.id_of(self.tile(cell)) != Some(wanted) {
                self.lay(cell, wanted, std::array::from_fn(|place| place % 2 == 0), Some(own));
            }
        }
    }

    /// In a set of corners, a cell gets the terrain at all four, and the cells around it become the transition. Where
    /// no tile has both terrains, that spreads through those between them.
    fn paint_corners(&mut self, painted: &[(IVec2, u8)]) {
        let (set, mut corners) = (self.set, FxHashMap::<IVec2, u8>::default());
        for &(cell, terrain) in painted {
            for (_, step) in CORNERS {
                let known = corners.entry(cell + step).or_insert(terrain);
                *known = if set.rank(terrain) > set.rank(*known) { terrain } else { *known };
            }
        }
        let mut seen = FxHashSet::from_iter(painted.iter().map(|(cell, _)| *cell));
        let mut queue = VecDeque::from_iter(painted.iter().map(|(cell, _)| (*cell, 0)));
        for (cell, _) in painted {
            queue.extend(AROUND.iter().map(|step| (cell + step, 1)).filter(|(cell, _)| seen.insert(*cell)));
        }
        while let Some((cell, ring)) = queue.pop_front() {
            let (tile, mut fixed) = (self.tile(cell), [false; 8]);
            let is_open = ring == 0 || tile == EMPTY && set.has_gaps && !self.is_past_the_end(cell);
            let Some(old) = set.id_of(tile).or(is_open.then_some([0; 8])) else { continue };
            let mut wanted = old;
            for (place, step) in CORNERS {
                fixed[place] = corners.get(&(cell + step)).inspect(|terrain| wanted[place] = **terrain).is_some();
            }
            if ring > 0 && wanted == old || self.exact.contains(&cell) {
                continue;
            }
            if wanted == [0; 8] {
                self.tiles.insert(cell, EMPTY);
                continue;
            }
            let Some(laid) = self.lay(cell, wanted, fixed, None) else { continue };
            for (place, step) in CORNERS.into_iter().filter(|(place, _)| !fixed[*place]) {
                corners.insert(cell + step, laid[place]);
                if laid[place] != old[place] && ring < MAX_RINGS {
                    let sharing = CORNERS.iter().map(|(_, back)| (cell + step - back, ring + 1));
                    queue.extend(sharing.filter(|(cell, _)| seen.insert(*cell)));
                }
            }
        }
    }
}
