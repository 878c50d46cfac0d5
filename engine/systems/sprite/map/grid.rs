//! Where a map's cells lie, in each of Tiled's orientations. All lengths are in the map's pixels.

use glam::{Affine2, IVec2, Mat2, Vec2, Vec2Swizzles};

use super::ground::Outline;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Orientation {
    #[default]
    Orthogonal,
    /// Each row is `skew.x` further right than the one above, and each column `skew.y` lower than the one before.
    Oblique { skew: Vec2 },
    /// Diamonds, with X down to the right and Y down to the left. The map has this many `rows`.
    Isometric { rows: f32 },
    /// Every other row or column is shifted by half a cell. The cells are hexagons, or diamonds if `side` is `None`.
    Staggered { columns: bool, even: bool, side: Option<f32> },
}

#[derive(Clone, Copy, Default)]
pub(super) struct Grid {
    /// A cell's width and height.
    pub cell: Vec2,
    pub orientation: Orientation,
}

/// A staggered grid, with its axes swapped if need be so that it is the rows that are shifted.
struct Rows {
    is_swapped: bool,
    even: bool,
    cell: Vec2,
    /// The height of a cell's pointed end, by which it reaches into the next row.
    tip: f32,
    pitch: f32,
}

impl Rows {
    fn swap<T: Vec2Swizzles>(&self, point: T) -> T {
        if self.is_swapped { point.yx() } else { point }
    }

    fn shift(&self, row: i32) -> f32 {
        if (row & 1 == 0) == self.even { self.cell.x / 2.0 } else { 0.0 }
    }
}

impl Grid {
    pub(crate) fn orthogonal(cell: Vec2) -> Grid {
        Grid { cell, orientation: Orientation::Orthogonal }
    }

    pub(crate) fn is_hexagonal(&self) -> bool {
        matches!(self.orientation, Orientation::Staggered { side: Some(_), .. })
    }

    fn rows(&self) -> Option<Rows> {
        let Orientation::Staggered { columns, even, side } = self.orientation else { return None };
        // Tiled rounds the sides down to even numbers, so that half a cell is whole pixels.
        let cell = ((if columns { self.cell.yx() } else { self.cell } / 2.0).floor() * 2.0).max(Vec2::splat(2.0));
        let side = side.unwrap_or(0.0);
        let tip = ((cell.y - side) / 2.0).trunc();
        Some(Rows { is_swapped: columns, even, cell, tip, pitch: tip + side })
    }

    /// From the coordinates in which Tiled stores objects to the map's pixels.
    pub(crate) fn projection(&self) -> Affine2 {
        let Vec2 { x: width, y: height } = self.cell;
        match self.orientation {
            Orientation::Oblique { skew } => {
                Affine2::from_mat2(Mat2::from_cols(Vec2::new(1.0, skew.y / width), Vec2::new(skew.x / height, 1.0)))
            }
            // Along both axes, a cell is as many units long as it is pixels high.
            Orientation::Isometric { rows } => {
                let (across, top) = (width / height / 2.0, Vec2::X * (rows * width / 2.0).floor());
                Affine2::from_cols(Vec2::new(across, 0.5), Vec2::new(-across, 0.5), top)
            }
            _ => Affine2::IDENTITY,
        }
    }

    /// The point on which the bottom left corner of a cell's tile stands.
    pub(crate) fn foot_of(&self, cell: IVec2) -> Vec2 {
        if let Some(rows) = self.rows() {
            let at = rows.swap(cell);
            let corner = at.as_vec2() * Vec2::new(rows.cell.x, rows.pitch) + Vec2::X * rows.shift(at.y);
            return rows.swap(corner) + Vec2::Y * rows.swap(rows.cell).y;
        }
        let below = cell.as_vec2() + Vec2::Y;
        match self.orientation {
            Orientation::Oblique { skew } => below * self.cell + below.yx() * skew,
            // A tile with an odd side would fall between pixels.
            Orientation::Isometric { rows } => {
                (Vec2::new(below.x - below.y + rows, below.x + below.y + 1.0) * self.cell / 2.0 + Vec2::Y / 2.0).floor()
            }
            _ => below * self.cell,
        }
    }

    /// Sorts cells as they are drawn. `direction` is the way in which rows, and the tiles of a row, follow each other.
    pub(crate) fn draw_order(&self, cell: IVec2, direction: IVec2) -> [i32; 2] {
        match self.orientation {
            Orientation::Orthogonal | Orientation::Oblique { .. } => (cell * direction).yx().to_array(),
            // Tiled draws these from the top of the screen down, whatever the map's render order.
            _ => self.foot_of(cell).as_ivec2().yx().to_array(),
        }
    }

    /// From a cell's foot to its middle.
    pub(crate) fn middle(&self) -> Vec2 {
        match (self.outline(), self.cell * Vec2::new(0.5, -0.5)) {
            (Some(Outline::Convex(corners)), _) => corners.iter().sum::<Vec2>() / corners.len() as f32,
            (_, of_rectangle) => of_rectangle,
        }
    }

    /// The cell whose own shape holds a point.
    pub(crate) fn cell_at(&self, pixel: Vec2) -> IVec2 {
        if let Some(rows) = self.rows() {
            let point = rows.swap(pixel);
            let column = |row: i32| (point.x - rows.shift(row)) / rows.cell.x;
            let row = (point.y / rows.pitch).floor() as i32;
            // Beside a cell's pointed top lie the bottoms of the row before.
            let edge = rows.tip * (2.0 * column(row).rem_euclid(1.0) - 1.0).abs();
            let row = row.saturating_sub((point.y - row as f32 * rows.pitch < edge).into());
            return rows.swap(IVec2::new(column(row).floor() as i32, row));
        }
        let side = if matches!(self.orientation, Orientation::Isometric { .. }) { self.cell.yy() } else { self.cell };
        (self.projection().inverse().transform_point2(pixel) / side).floor().as_ivec2()
    }

    /// A cell's own shape, about its foot. `None` for a rectangle.
    pub(crate) fn outline(&self) -> Option<Outline> {
        let Vec2 { x: width, y: height } = self.cell;
        let mut corners = match (self.rows(), self.orientation) {
            (Some(rows), _) => {
                let (Vec2 { x: width, y: height }, tip) = (rows.cell, rows.tip);
                let right = [(0.5, 0.0), (1.0, tip), (1.0, height - tip)];
                let left = [(0.5, height), (0.0, height - tip), (0.0, tip)];
                let foot = Vec2::Y * rows.swap(rows.cell).y;
                right.into_iter().chain(left).map(|(x, y)| rows.swap(Vec2::new(x * width, y)) - foot).collect()
            }
            (_, Orientation::Oblique { skew }) => {
                let (along, up) = (Vec2::new(width, skew.y), Vec2::new(-skew.x, -height));
                vec![Vec2::ZERO, up, along + up, along]
            }
            (_, Orientation::Isometric { .. }) => {
                [(0.5, -1.0), (1.0, -0.5), (0.5, 0.0), (0.0, -0.5)].map(|corner| Vec2::from(corner) * self.cell).into()
            }
            _ => return None,
        };
        corners.dedup();
        Some(Outline::Convex(corners))
    }

    /// How far a map of so many columns and rows reaches to the right and down.
    pub(crate) fn extent(&self, cells: Vec2) -> Vec2 {
        if let Some(rows) = self.rows() {
            let cells = rows.swap(cells);
            let shifted = if cells.y > 1.0 { 0.5 } else { 0.0 };
            return rows.swap(Vec2::new((cells.x + shifted) * rows.cell.x, cells.y * rows.pitch + rows.tip));
        }
        match self.orientation {
            Orientation::Oblique { skew } => cells * self.cell + (cells.yx() * skew).max(Vec2::ZERO),
            Orientation::Isometric { .. } => (cells.element_sum() * self.cell / 2.0).floor(),
            _ => cells * self.cell,
        }
    }
}
