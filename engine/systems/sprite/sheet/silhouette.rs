//! The part of a frame that casts a shadow.

use glam::{UVec2, Vec2};

use super::{Cell, Sheet};

/// A larger frame is looked at in so many squares across and down.
const MAX_SQUARES: u32 = 48;

impl Sheet {
    /// Rectangles, in pixels from the frame's pivot, that cover its `shadow_box` or else what is at least half opaque.
    pub(crate) fn silhouette(&self, frame: usize) -> Vec<[Vec2; 4]> {
        let cell = &self.frames[frame];
        let boxes = match self.shadow_box {
            Some([x, y, width, height]) => vec![[Vec2::new(x, y), Vec2::new(x + width, y + height)]],
            None => self.opaque_boxes(cell),
        };
        let pivot = cell.pivot * cell.size.as_vec2();
        let corners = |[low, high]: [Vec2; 2]| [low, low.with_x(high.x), high, low.with_y(high.y)].map(|at| at - pivot);
        boxes.into_iter().map(corners).collect()
    }

    fn opaque_boxes(&self, cell: &Cell) -> Vec<[Vec2; 2]> {
        let squares = cell.stored.min(UVec2::splat(MAX_SQUARES));
        let side = cell.stored.as_vec2() / squares.as_vec2();
        let is_opaque = |x: u32, y: u32| {
            let at = ((UVec2::new(x, y).as_vec2() + 0.5) * side).as_uvec2();
            let at = cell.corner + if cell.rotated { UVec2::new(cell.stored.y - 1 - at.y, at.x) } else { at };
            self.image.pixels.get_pixel_checked(at.x, at.y).is_some_and(|pixel| pixel[3] >= 128)
        };
        let mut boxes: Vec<[UVec2; 2]> = Vec::new();
        for y in 0..squares.y {
            let row = Vec::from_iter((0..squares.x).filter(|x| is_opaque(*x, y)));
            for run in row.chunk_by(|left, right| left + 1 == *right) {
                let (left, right) = (run[0], run[run.len() - 1] + 1);
                match boxes.iter_mut().rfind(|[low, high]| (low.x, high.x, high.y) == (left, right, y)) {
                    Some([_, high]) => high.y += 1,
                    None => boxes.push([UVec2::new(left, y), UVec2::new(right, y + 1)]),
                }
            }
        }
        boxes.into_iter().map(|corners| corners.map(|at| at.as_vec2() * side + cell.offset.as_vec2())).collect()
    }
}
