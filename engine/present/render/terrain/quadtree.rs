//! Chooses the chunks that a terrain is drawn with. Every chunk has as many triangles, so a larger one is coarser, and
//! one is split for as long as its error would show. The terrain is taken as a unit cube that stands on its origin.

use glam::{Affine3A, UVec2, Vec2, Vec3A};

use crate::core::bounds::Bounds;
use crate::present::render::detail::Viewpoints;
use crate::systems::terrain::HeightMap;

/// The squares along each side of a chunk.
pub(super) const SQUARES: u32 = 32;
/// Pixels by which a chunk may stand off the true ground. Its shading does not depend on its triangles.
const MAX_ERROR: f32 = 2.0;
/// A chunk is not split into squares of fewer pixels across than this, however rough it is.
const MIN_SQUARE: f32 = 4.0;
/// How many times the whole is split when there is no camera to go by.
const OVERVIEW_SPLITS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Chunk {
    /// At 0 it has every sample, and each level above has half as many along a side.
    pub level: usize,
    /// Among the chunks of its level.
    pub place: UVec2,
}

impl Chunk {
    /// Samples from one of its vertices to the next.
    pub(super) fn stride(self) -> u32 {
        1 << self.level
    }

    /// Its first and last samples, in a map of so many cells.
    pub(super) fn span(self, cells: UVec2) -> (UVec2, UVec2) {
        let side = SQUARES * self.stride();
        (self.place * side, ((self.place + 1) * side).min(cells))
    }

    fn children(self, cells: UVec2) -> impl Iterator<Item = Chunk> {
        let child = move |corner| Chunk { level: self.level - 1, place: self.place * 2 + corner };
        [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]
            .map(child)
            .into_iter()
            .filter(move |it| it.span(cells).0.cmplt(cells).all())
    }
}

/// The places from `first` to `last` in steps, and `last` itself.
pub(super) fn steps(first: u32, last: u32, step: u32) -> impl Iterator<Item = u32> + Clone {
    (first..last).step_by(step as usize).chain([last])
}

/// The heights of a chunk.
#[derive(Clone, Copy)]
struct Extent {
    low: f32,
    high: f32,
    /// The most by which its triangles can differ from the finest.
    error: f32,
}

pub(super) struct Quadtree {
    cells: UVec2,
    /// By level, and then row by row. The last has one chunk.
    levels: Vec<Vec<Extent>>,
}

impl Quadtree {
    pub(super) fn new(map: &HeightMap) -> Quadtree {
        let mut tree = Quadtree { cells: map.cells(), levels: Vec::new() };
        while tree.levels.last().is_none_or(|chunks| chunks.len() > 1) {
            let (level, count) = (tree.levels.len(), tree.count(tree.levels.len()));
            let places = (0..count.y).flat_map(|z| (0..count.x).map(move |x| UVec2::new(x, z)));
            let extents = places.map(|place| tree.measure(map, Chunk { level, place })).collect();
            tree.levels.push(extents);
        }
        tree
    }

    fn count(&self, level: usize) -> UVec2 {
        self.cells.map(|cells| cells.div_ceil(SQUARES << level))
    }

    fn extent(&self, chunk: Chunk) -> Extent {
        self.levels[chunk.level][(chunk.place.y * self.count(chunk.level).x + chunk.place.x) as usize]
    }

    fn measure(&self, map: &HeightMap, chunk: Chunk) -> Extent {
        let ((first, last), stride) = (chunk.span(self.cells), chunk.stride());
        let mut extent = Extent { low: 1.0, high: 0.0, error: 0.0 };
        if chunk.level == 0 {
            for height in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| map.at(x, z))) {
                (extent.low, extent.high) = (extent.low.min(height), extent.high.max(height));
            }
            return extent;
        }
        for Extent { low, high, error } in chunk.children(self.cells).map(|child| self.extent(child)) {
            extent = Extent { low: extent.low.min(low), high: extent.high.max(high), error: extent.error.max(error) };
        }
        let finer =
            steps(first.y, last.y, stride / 2).flat_map(|z| steps(first.x, last.x, stride / 2).map(move |x| (x, z)));
        let errors = finer.map(|(x, z)| (map.at(x, z) - map.surface(Vec2::new(x as f32, z as f32), stride)).abs());
        Extent { error: extent.error + errors.fold(0.0, f32::max), ..extent }
    }

    /// Chunks that cover the terrain once. `transform` takes the unit cube to the world.
    pub(super) fn select(&self, transform: &Affine3A, viewpoints: Viewpoints, detail: f32) -> Vec<Chunk> {
        let (axes, cells, top) = (transform.matrix3, self.cells.as_vec2(), self.levels.len() - 1);
        let cell_size = (axes.x_axis.length() / cells.x).max(axes.z_axis.length() / cells.y);
        let is_too_coarse = |chunk: Chunk| {
            let (Extent { low, high, error }, (first, last)) = (self.extent(chunk), chunk.span(self.cells));
            let corner = |sample: UVec2, height: f32| {
                let share = sample.as_vec2() / cells - 0.5;
                Vec3A::new(share.x, height, share.y)
            };
            let bounds = Bounds::around([corner(first, low), corner(last, high)]).transformed(transform);
            viewpoints.pixels_per_metre(bounds).map_or(chunk.level + OVERVIEW_SPLITS > top, |scale| {
                let (pixels, square) = (scale * detail, cell_size * chunk.stride() as f32 / 2.0);
                error * axes.y_axis.length() * pixels > MAX_ERROR && square * pixels > MIN_SQUARE
            })
        };
        let (mut chosen, mut open) = (Vec::new(), vec![Chunk { level: top, place: UVec2::ZERO }]);
        while let Some(chunk) = open.pop() {
            match chunk.level > 0 && is_too_coarse(chunk) {
                true => open.extend(chunk.children(self.cells)),
                false => chosen.push(chunk),
            }
        }
        chosen
    }
}
