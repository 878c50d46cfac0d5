//! Tiled's terrain sets, or Wang sets: which terrain each tile has at its edges and corners, and which tile fits best.

use std::sync::OnceLock;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::TileMap;
use super::palette::NUMBER;
use crate::core::data::{DataError, Digest};

/// A terrain for each edge and corner, clockwise from the top edge. They count from 1, and 0 is none.
pub(super) type WangId = [u8; 8];

pub(super) struct WangTile {
    /// As the palette numbers it, so perhaps flipped.
    pub number: u32,
    pub id: WangId,
    pub probability: f64,
}

pub(super) struct WangSet {
    name: String,
    /// The names of those from 1 on.
    terrains: Vec<String>,
    tiles: Vec<WangTile>,
    /// Of the tiles that are not flipped.
    ids: FxHashMap<u32, WangId>,
    /// Which of the edges, and the corners, any tile marks.
    pub uses: [bool; 2],
    /// Some tile borders on no terrain.
    pub has_gaps: bool,
    /// Of each terrain from 0 on. A higher one lies over a lower, so the tiles between the two are its own.
    ranks: Vec<usize>,
    /// How many transitions lead from one terrain to another.
    distances: OnceLock<Vec<Vec<u32>>>,
}

pub(super) const FLIP_X: u32 = 1 << 31;
pub(super) const FLIP_Y: u32 = 1 << 30;
pub(super) const DIAGONAL: u32 = 1 << 29;

/// As it is on a tile with the flips in the top three bits of `number`.
pub(super) fn flipped(mut id: WangId, number: u32) -> WangId {
    for (flip, axis) in [(DIAGONAL, 6), (FLIP_X, 8), (FLIP_Y, 4)] {
        if number & flip != 0 {
            id = std::array::from_fn(|place| id[(8 + axis - place) % 8]);
        }
    }
    id
}

impl WangSet {
    /// No tile may have a terrain beyond `terrains`.
    pub(super) fn new(name: String, terrains: Vec<String>, tiles: Vec<WangTile>) -> WangSet {
        let marks = |parity: usize| tiles.iter().flat_map(move |tile| tile.id.into_iter().skip(parity).step_by(2));
        let uses = [0, 1].map(|parity| marks(parity).any(|terrain| terrain != 0));
        let has_gaps = (0..2).any(|parity| uses[parity] && marks(parity).any(|terrain| terrain == 0));
        // What shows in a corner beside another terrain's edge lies under that.
        let mut beneath = vec![0usize; terrains.len() + 1];
        for id in tiles.iter().map(|tile| tile.id).filter(|_| uses == [true; 2]) {
            for corner in [1, 3, 5, 7].into_iter().filter(|at| id[at - 1] != id[*at] || id[(at + 1) % 8] != id[*at]) {
                beneath[usize::from(id[corner])] += 1;
            }
        }
        let key = |terrain: usize| (terrain > 0, std::cmp::Reverse(beneath[terrain]), terrain);
        let rank = |terrain| (0..beneath.len()).filter(|other| key(*other) < key(terrain)).count();
        let ranks = (0..beneath.len()).map(rank).collect();
        let ids = tiles.iter().filter(|tile| tile.number <= NUMBER).map(|tile| (tile.number, tile.id)).collect();
        WangSet { name, terrains, tiles, ids, uses, has_gaps, ranks, distances: OnceLock::new() }
    }

    pub(super) fn id_of(&self, number: u32) -> Option<WangId> {
        self.ids.get(&(number & NUMBER)).map(|id| flipped(*id, number))
    }

    pub(super) fn rank(&self, terrain: u8) -> usize {
        self.ranks[usize::from(terrain)]
    }

    /// The terrain that a tile belongs to.
    pub(super) fn topmost(&self, id: WangId) -> u8 {
        id.into_iter().max_by_key(|terrain| self.rank(*terrain)).unwrap_or(0)
    }

    /// The tiles that are nearest to `wanted`, among those that `belong` to a terrain if one is given. The places that
    /// are `fixed` matter far more than the others.
    pub(super) fn best(&self, wanted: WangId, fixed: [bool; 8], belong: Option<u8>) -> Vec<&WangTile> {
        let distances = self.distances.get_or_init(|| self.measure());
        let cost = |tile: &WangTile| -> u32 {
            let of_place = |place: usize| {
                let distance = distances[usize::from(wanted[place])][usize::from(tile.id[place])];
                distance * u32::from(self.uses[place % 2]) * if fixed[place] { 4096 } else { 1 }
            };
            (0..8).map(of_place).sum()
        };
        let allowed = || self.tiles.iter().filter(|tile| belong.is_none_or(|it| self.topmost(tile.id) == it));
        let least = allowed().map(cost).min();
        allowed().filter(|tile| Some(cost(tile)) == least).collect()
    }

    fn measure(&self) -> Vec<Vec<u32>> {
        let count = self.ranks.len();
        let mut distances = vec![vec![count as u32; count]; count];
        for id in self.tiles.iter().map(|tile| tile.id) {
            let marks = (0..8).filter(|place| self.uses[place % 2]).map(|place| usize::from(id[place]));
            marks.clone().for_each(|from| marks.clone().for_each(|to| distances[from][to] = 1));
        }
        (0..count).for_each(|terrain| distances[terrain][terrain] = 0);
        for through in 0..count {
            let onward = distances[through].clone();
            for row in &mut distances {
                let first = row[through];
                row.iter_mut().zip(&onward).for_each(|(known, rest)| *known = (*known).min(first + rest));
            }
        }
        distances
    }
}

/// One of some tiles, by their probabilities. A cell always gets the same, and the game's random numbers are not used.
pub(super) fn pick<'a>(tiles: &[&'a WangTile], cell: IVec2) -> Option<&'a WangTile> {
    let bits = Digest::default().bytes([cell.x.to_le_bytes(), cell.y.to_le_bytes()].as_flattened()).0;
    let mut left = (bits >> 11) as f64 / (1u64 << 53) as f64 * tiles.iter().map(|tile| tile.probability).sum::<f64>();
    let mut is_reached = |tile: &WangTile| {
        left -= tile.probability;
        left < 0.0
    };
    tiles.iter().find(|tile| is_reached(tile)).or(tiles.first()).copied()
}

impl TileMap {
    /// The set's place among the map's, and the terrain that has a name, alone or after that of its set and a slash.
    pub(super) fn terrain(&self, name: &str) -> Result<(usize, u8), DataError> {
        let all = self.wang_sets.iter().enumerate().flat_map(|(index, set)| {
            set.terrains.iter().zip(1..=u8::MAX).map(move |(own, terrain)| (&set.name, own, (index, terrain)))
        });
        let is_meant = |set: &str, own: &str| {
            name == own || name.strip_prefix(set).and_then(|rest| rest.strip_prefix('/')) == Some(own)
        };
        let mut found = all.clone().filter(|(set, own, _)| is_meant(set, own));
        let unknown = || DataError::unknown("terrain", name, all.clone().map(|(_, own, _)| own));
        let (set, own, terrain) = found.next().ok_or_else(unknown)?;
        match found.find(|(other, ..)| *other != set) {
            Some((other, ..)) => Err(DataError::new(format!(
                "\"{name}\" may be \"{set}/{own}\" or \"{other}/{own}\"; give one of these"
            ))),
            None => Ok(terrain),
        }
    }
}
