//! Where the CPU draws, every hidden pixel and vertex is worth saving. So the depth of what is large and plain is drawn
//! first, and is read back to find the meshes that lie wholly behind it.

use glam::{UVec2, Vec2, Vec3, Vec3A};

use super::scene::Item;
use crate::core::bounds::Bounds;
use crate::systems::camera::View;

/// A batch goes into the depth pass if it may cover so many pixels for each triangle that is then placed twice.
const PIXELS_A_TRIANGLE: f32 = 32.0;
/// The pixels along a side of a tile.
const TILE: u32 = 8;

/// Where a box is in a view: its corners in pixels from the view's bottom left, and its least depth, from 0 to 1.
pub(super) struct Footprint {
    pub min: Vec2,
    pub max: Vec2,
    depth: f32,
}

impl Footprint {
    /// `None` if it reaches the near plane.
    pub(crate) fn of(bounds: Bounds, view: &View) -> Option<Footprint> {
        let (mut low, mut high) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        for bits in 0..8u8 {
            let side = Vec3A::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
            let corner = Some(bounds.centre + bounds.half * side).filter(|&it| view.depth_of(it.into()) > view.near)?;
            let place = view.view_projection.project_point3(corner.into()) / 2.0 + 0.5;
            (low, high) = (low.min(place), high.max(place));
        }
        // With room for the width of points and lines.
        let pixels = view.area.size.as_vec2();
        let pixel = |place: Vec3, margin: f32| (place.truncate() * pixels + margin).clamp(Vec2::ZERO, pixels - 1.0);
        Some(Footprint { min: pixel(low, -2.0), max: pixel(high, 2.0), depth: low.z })
    }
}

/// Splits solid items, which are in batches, into the occluders for the depth pass and the rest.
pub(super) fn split_occluders<'a>(solid: &[&'a Item], view: &View) -> (Vec<&'a Item>, Vec<&'a Item>) {
    let whole = view.area.size.as_vec2().element_product();
    let covered =
        |item: &&Item| Footprint::of(item.bounds, view).map_or(whole, |it| (it.max - it.min).element_product());
    let (walls, details): (Vec<_>, Vec<_>) = solid.chunk_by(|a, b| a.batch() == b.batch()).partition(|batch| {
        let needed = (batch.len() * batch[0].triangles()) as f32 * PIXELS_A_TRIANGLE;
        needed < whole && needed < batch.iter().map(covered).sum()
    });
    (walls.concat(), details.concat())
}

/// The farthest depth in each tile of a view.
pub(super) struct OcclusionBuffer {
    farthest: Vec<f32>,
    columns: u32,
}

impl OcclusionBuffer {
    /// `depths` holds rows from the bottom up.
    pub(crate) fn new(depths: &[f32], size: UVec2) -> OcclusionBuffer {
        let columns = size.x.div_ceil(TILE);
        let mut farthest = vec![0.0; (columns * size.y.div_ceil(TILE)) as usize];
        for (band, tiles) in depths.chunks((size.x * TILE) as usize).zip(farthest.chunks_mut(columns as usize)) {
            for row in band.chunks(size.x as usize) {
                for (run, tile) in row.chunks(TILE as usize).zip(&mut *tiles) {
                    *tile = run.iter().copied().fold(*tile, f32::max);
                }
            }
        }
        OcclusionBuffer { farthest, columns }
    }

    pub(crate) fn hides(&self, item: &Item, view: &View) -> bool {
        // A few steps of the depth buffer, so that what lies flat on a wall still shows.
        const SLACK: f32 = 1e-6;
        Footprint::of(item.bounds, view).is_some_and(|Footprint { min, max, depth }| {
            let (min, max) = (min.as_uvec2() / TILE, max.as_uvec2() / TILE);
            let mut tiles = (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| y * self.columns + x));
            tiles.all(|tile| self.farthest[tile as usize] + SLACK < depth)
        })
    }
}
