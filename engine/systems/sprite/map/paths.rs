//! Paths through the cells of a tile map that have nothing solid.

use std::cell::RefCell;

use glam::{IVec2, Vec2, Vec3};
use pathfinding::prelude::astar;
use rustc_hash::FxHashMap;

use super::Tiles;
use super::api::with_map;
use super::grid::Orientation;
use super::live::{LiveLayer, LiveMap};
use super::palette::EMPTY;
use crate::core::data::{DataError, Entity};
use crate::core::state::State;

/// The most cells that one search goes through.
const MAX_CELLS: usize = 300_000;
/// Costs are whole numbers, in this many parts of a cell's side.
const PARTS: f32 = 1000.0;

/// On the oldest map that has both points.
pub(super) fn find(state: &State, from: Vec3, to: Vec3) -> Result<Option<Vec<Vec3>>, DataError> {
    let mut holders = Vec::from_iter(state.world.query::<hecs::With<&Entity, &Tiles>>().iter().copied());
    holders.retain(|holder| with_map(state, *holder, |_| Ok(())).is_ok());
    if holders.is_empty() {
        return Err(DataError::new("paths lead over a `tilemap`, and this scene has none"));
    }
    holders.sort_unstable();
    for holder in holders {
        let pose = state.world.pose(holder);
        let search = |map: LiveMap| {
            let (floor, ends) = (Floor::new(map), [from, to].map(|point| pose.to_local(point)));
            let cells @ [start, goal] = ends.map(|point| map.map.grid.cell_at(floor.pixel(point)));
            if !cells.into_iter().all(|cell| floor.has(cell)) {
                return Ok(None);
            }
            let place = |cell: IVec2| pose.to_world(map.map.middle_of(cell).with_z(ends[0].z));
            Ok(Some(floor.turns(start, goal)?.map(|turns| turns.into_iter().map(place).chain([to]).collect())))
        };
        if let Some(path) = with_map(state, holder, search)? {
            return Ok(path);
        }
    }
    Ok(None)
}

struct Floor<'a> {
    map: LiveMap<'a>,
    /// Those that do not slide past.
    layers: Vec<LiveLayer<'a>>,
    is_free: RefCell<FxHashMap<IVec2, bool>>,
}

impl<'a> Floor<'a> {
    fn new(map: LiveMap<'a>) -> Floor<'a> {
        let layers = map.layers().filter(|layer| layer.layer.parallax == Vec2::ONE).collect();
        Floor { map, layers, is_free: RefCell::default() }
    }

    fn pixel(&self, point: Vec3) -> Vec2 {
        Vec2::new(point.x, -point.y) * self.map.map.pixels_per_metre
    }

    fn middle(&self, cell: IVec2) -> Vec2 {
        self.pixel(self.map.map.middle_of(cell))
    }

    /// Whether a cell is within the file's size, or has a tile or had one set.
    fn has(&self, cell: IVec2) -> bool {
        let point = self.map.map.middle_of(cell);
        let is_filled = |it: &LiveLayer| it.edit(it.cell_at(point)).is_some() || it.tile(it.cell_at(point)) != EMPTY;
        let is_within = cell.min_element() >= 0 && cell.cmplt(self.map.map.cells).all();
        cell.clamp(IVec2::splat(-1 << 27), IVec2::splat(1 << 27)) == cell
            && (is_within || self.layers.iter().any(is_filled))
    }

    fn is_free(&self, cell: IVec2) -> bool {
        let (map, point) = (self.map.map, self.map.map.middle_of(cell));
        let is_solid = |layer: &LiveLayer| {
            let solids = map.palette.get(&layer.tile(layer.cell_at(point))).map(|kind| kind.solids(layer.tiles));
            solids.is_some_and(|(outlines, one_way)| !outlines.is_empty() && !one_way)
        };
        let has_object = || map.loose.reaches(self.middle(cell), 0.45 * map.grid.cell.min_element());
        *self
            .is_free
            .borrow_mut()
            .entry(cell)
            .or_insert_with(|| self.has(cell) && !self.layers.iter().any(is_solid) && !has_object())
    }

    /// Across a side, or across a corner between two free cells.
    fn can_step(&self, from: IVec2, step: IVec2) -> bool {
        let (grid, to) = (self.map.map.grid, from + step);
        let is_clear = match grid.orientation {
            Orientation::Staggered { .. } => {
                let (between, aside) =
                    (self.middle(from).midpoint(self.middle(to)), (self.middle(to) - self.middle(from)).perp() / 16.0);
                [between + aside, between - aside].into_iter().all(|pixel| [from, to].contains(&grid.cell_at(pixel)))
            }
            _ => {
                step.x * step.y == 0
                    || [step.with_x(0), step.with_y(0)].into_iter().all(|side| self.is_free(from + side))
            }
        };
        is_clear && self.is_free(to)
    }

    /// The cells at which the shortest way begins, turns and ends.
    fn turns(&self, start: IVec2, goal: IVec2) -> Result<Option<Vec<IVec2>>, DataError> {
        if start != goal && !self.is_free(goal) {
            return Ok(None);
        }
        let grid = self.map.map.grid;
        let length =
            |from: IVec2, to: IVec2| self.middle(from).distance(self.middle(to)) / grid.cell.min_element() * PARTS;
        // On square cells, the shortest way with nothing in it is known, and far fewer cells are tried.
        let least = |cell: &IVec2| match grid.orientation {
            Orientation::Orthogonal => {
                let apart = (goal - *cell).abs().as_u64vec2();
                let [across, down, both] =
                    [IVec2::X, IVec2::Y, IVec2::ONE].map(|step| length(IVec2::ZERO, step).round() as u64);
                let straight = apart - apart.min_element();
                apart.min_element() * both + straight.x * across + straight.y * down
            }
            _ => (length(*cell, goal) * 0.999) as u64,
        };
        let (mut tried, steps) =
            (0, (0..9).filter(|index| *index != 4).map(|index| IVec2::new(index % 3, index / 3) - 1));
        let onward = |cell: &IVec2| {
            tried += 1;
            let steps = steps.clone().filter(|step| tried <= MAX_CELLS && self.can_step(*cell, *step));
            let origin = if grid.orientation == Orientation::Orthogonal { IVec2::ZERO } else { *cell };
            Vec::from_iter(steps.map(|step| (*cell + step, length(origin, origin + step).round() as u64)))
        };
        let found = astar(&start, onward, least, |cell| *cell == goal);
        if tried > MAX_CELLS {
            return Err(DataError::new(format!(
                "the search went through {MAX_CELLS} cells, and gave up; ask for a nearer goal"
            )));
        }
        Ok(found.map(|(cells, _)| {
            let way = |from: IVec2, to: IVec2| (self.middle(to) - self.middle(from)).round();
            let turns = cells.windows(3).filter(|it| way(it[0], it[1]) != way(it[1], it[2])).map(|it| it[1]);
            // The ends may be anywhere in their cells, so the way to and from them goes by the middles.
            let ends = [start, goal].map(|end| Some(end).filter(|_| cells.len() > 1));
            ends[0].into_iter().chain(turns).chain(ends[1]).collect()
        }))
    }
}
