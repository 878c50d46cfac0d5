//! Decides whether sprites are drawn as points. Mesa's software renderer shades the pixels along a quad's diagonal
//! twice, and sets up each instance apart, so there a crowd of square sprites takes a third less time as points.

use glam::{Mat2, Vec2};

use crate::systems::camera::View;
use crate::systems::sprite::{Filter, Quad, Sheet};

/// With fewer sprites in a batch, the saving is not worth another shader.
const MIN_SPRITES: usize = 64;
/// Pixels. The driver allows 255.
const MAX_SIDE: f32 = 200.0;
/// A point is the square round a sprite. The squares may cover so many times what the sprites do.
const MAX_WASTE: f32 = 1.3;

/// What the sprites of a batch that suits points have in common.
#[derive(Clone, Copy)]
pub(super) struct Squares {
    /// Of the largest, in metres.
    side: f32,
    /// The most texels in a square metre, as `cell_level` counts them.
    density: f32,
}

impl Squares {
    /// `None` unless all lie flat in the XY plane, and their frames are whole and of one size.
    pub(super) fn of(quads: &[Quad], sheet: &Sheet) -> Option<Squares> {
        let size = sheet.frames.first().filter(|_| quads.len() >= MIN_SPRITES)?.size;
        if !sheet.frames.iter().all(|cell| (cell.size, cell.stored, cell.rotated) == (size, size, false)) {
            return None;
        }
        let (size, mut squares) = (size.as_vec2(), Squares { side: 0.0, density: 0.0 });
        let (mut covered, mut shaded) = (0.0, 0.0);
        for quad in quads.iter().filter(|quad| !quad.is_blank()) {
            let axes: Mat2 = quad.is_in_plane().then(|| quad.in_plane().matrix2)?;
            let (side, area) = ((axes.abs() * size).max_element(), axes.determinant().abs());
            if area > 0.0 {
                let density = (axes.row(0).length_squared() * axes.row(1).length_squared()).sqrt() / (area * area);
                squares = Squares { side: squares.side.max(side), density: squares.density.max(density) };
                (covered, shaded) = (covered + area * size.element_product(), shaded + side * side);
            }
        }
        (shaded <= covered * MAX_WASTE).then_some(squares)
    }

    /// Whether points show them in this view as quads would. They have no mipmaps.
    pub(super) fn suit(self, view: &View, filter: Filter, has_mipmaps: bool) -> bool {
        let scale: Vec2 = view.area.size.as_vec2() / (view.half * 2.0);
        let sharpest = if filter == Filter::Nearest { 2.0 } else { 1.001 };
        view.orthographic
            && view.right.y == 0.0
            && view.forward.truncate() == Vec2::ZERO
            && self.side * scale.max_element() <= MAX_SIDE
            && (!has_mipmaps || self.density <= sharpest * scale.element_product())
    }
}
