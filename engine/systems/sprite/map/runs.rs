//! Groups a layer's pictures into few draw calls, while those that overlap keep their order.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::systems::sprite::{Quad, Sheet};

/// The side of the table of squares. The map wraps around it, which at worst costs a draw call too many.
const SIDE: i32 = 512;
/// A picture over more squares than this is taken to cover them all.
const MAX_SQUARES: f32 = 64.0;

#[derive(Default)]
pub(super) struct Runs {
    runs: Vec<(Arc<Sheet>, Vec<Quad>)>,
    /// The runs of each sheet, in order.
    by_sheet: FxHashMap<*const Sheet, Vec<usize>>,
    /// For each square of the layer, the first run in which a picture on it may go. Empty until it is needed.
    earliest: Vec<u32>,
    /// The same for the whole layer.
    floor: usize,
    origin: Vec2,
    square: Vec2,
    /// Pictures that overlap may not share a run, since each must see the one before in its backdrop.
    pub keep_apart: bool,
}

impl Runs {
    /// Overlaps are looked for in squares of this size, with a corner at `origin`.
    pub(crate) fn new(origin: Vec2, square: Vec2) -> Runs {
        Runs { origin, square, ..Runs::default() }
    }

    pub(crate) fn push(&mut self, sheet: &Arc<Sheet>, quad: Quad) {
        let [low, high] = quad.tile_bounds().map(|corner| (corner - self.origin) / self.square);
        let (low, count) = (low.floor(), (high.ceil() - low.floor()).max(Vec2::ONE));
        let is_small = count.element_product() <= MAX_SQUARES;
        let (low, count) = (low.as_ivec2(), if is_small { count.as_ivec2() } else { IVec2::ZERO });
        let squares = (0..count.element_product()).map(|index| {
            let square = low.wrapping_add(IVec2::new(index % count.x, index / count.x)) & (SIDE - 1);
            (square.y * SIDE + square.x) as usize
        });
        let apart = usize::from(self.keep_apart);
        let first = match is_small {
            true => squares.clone().filter_map(|it| self.earliest.get(it)).fold(self.floor, |a, b| a.max(*b as usize)),
            false => (self.runs.len() + apart).saturating_sub(1),
        };
        let own = self.by_sheet.entry(Arc::as_ptr(sheet)).or_default();
        let run = own.get(own.partition_point(|run| *run < first)).copied().unwrap_or_else(|| {
            own.push(self.runs.len());
            self.runs.push((sheet.clone(), Vec::new()));
            self.runs.len() - 1
        });
        self.runs[run].1.push(quad);
        if !is_small {
            self.floor = run + apart;
        } else if run + apart > 0 {
            if self.earliest.is_empty() {
                self.earliest = vec![0; (SIDE * SIDE) as usize];
            }
            squares.for_each(|square| self.earliest[square] = (run + apart) as u32);
        }
    }

    pub(crate) fn finish(self) -> Vec<(Arc<Sheet>, Vec<Quad>)> {
        self.runs
    }
}
