//! Paths through the free cells of a tile map.

use glam::{IVec2, Vec3};
use pathfinding::prelude::astar;

use super::Floor;
use super::floor::MAX_STRAIGHT;
use super::grid::Orientation;
use crate::core::data::DataError;

/// The most cells that one search goes through.
const MAX_CELLS: usize = 300_000;
/// Costs are whole numbers, in this many parts of a cell's side.
const PARTS: f32 = 1000.0;

impl Floor<'_> {
    /// By the middles of cells, and then to `to`. It adds the number of cells that it went through to `work`.
    pub(crate) fn path(&self, from: Vec3, to: Vec3, work: &mut usize) -> Result<Option<Vec<Vec3>>, DataError> {
        if !self.has(from) || !self.has(to) {
            return Ok(None);
        }
        let turns = self.turns(self.cell_at(from), self.cell_at(to), work)?;
        Ok(turns.map(|turns| turns.into_iter().map(|cell| self.place(cell, from)).chain([to]).collect()))
    }

    /// A path from `from` without the corners that a walker can cut, and all at that point's depth.
    pub(crate) fn straighten(&self, mut from: Vec3, path: &[Vec3], radius: f32) -> Vec<Vec3> {
        let depth = self.pose.to_local(from).z;
        let end = path.last().map(|end| self.pose.to_world(self.pose.to_local(*end).with_z(depth)));
        let mut corners = Vec::new();
        for pair in path.windows(2) {
            let cells = (self.cell_at(pair[1]) - self.cell_at(from)).as_vec2().length();
            if cells > MAX_STRAIGHT / 4.0 || !self.is_clear(from, pair[1], radius) {
                from = *corners.push_mut(pair[0]);
            }
        }
        corners.extend(end.map(|end| self.standing_point(end, radius)));
        corners
    }

    /// Across a side, or across a corner between two free cells.
    fn can_step(&self, from: IVec2, step: IVec2) -> bool {
        let (grid, to) = (self.map.grid, from + step);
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
    fn turns(&self, start: IVec2, goal: IVec2, work: &mut usize) -> Result<Option<Vec<IVec2>>, DataError> {
        if start != goal && !self.is_free(goal) {
            return Ok(None);
        }
        let grid = self.map.grid;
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
        *work += tried;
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
