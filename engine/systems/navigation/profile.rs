//! The size of walker that a mesh is for, and the grid that follows from it.

use glam::{IVec2, Vec2};

/// The cells along a tile's side.
pub(super) const TILE_CELLS: u16 = 72;

/// Rounded to the safe side, so that walkers of much the same size share a mesh.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Profile {
    pub radius: f32,
    pub height: f32,
    step_height: f32,
    /// Degrees.
    max_slope: f32,
}

impl Profile {
    pub(super) fn new(radius: f32, height: f32, step_height: f32, max_slope: f32) -> Profile {
        let up = |metres: f32, parts: f32| (metres * parts - 0.01).ceil().max(1.0) / parts;
        Profile {
            radius: up(radius, 20.0),
            height: up(height, 10.0),
            step_height: (step_height * 20.0 + 0.01).floor() / 20.0,
            max_slope: max_slope.round(),
        }
    }

    /// Metres along a cell's side. For the default size, a doorway of 1 m is then open at every angle.
    pub(super) fn cell(&self) -> f32 {
        (self.radius / 3.4).clamp(0.05, (self.radius / 12.0).max(0.25))
    }

    /// The cells that are kept between the mesh and a wall or an edge. A wall fills each cell that it touches, which
    /// makes up the rest of the radius.
    pub(super) fn erosion(&self) -> u16 {
        (self.radius / self.cell() - 0.5).ceil() as u16
    }

    /// The most metres between the heights of two cells that are joined. Under half the height, a cell has only one
    /// neighbour on each side.
    pub(super) fn climb(&self) -> f32 {
        self.step_height.max(self.cell() * self.max_slope.to_radians().tan()).min(self.height * 0.45)
    }

    /// The least upward share of the normal of a surface that can be stood on.
    pub(super) fn least_up(&self) -> f32 {
        self.max_slope.to_radians().cos() - 1e-3
    }

    /// How many metres to the side of the mesh a point may be, and still stand for the nearest place on it.
    pub(super) fn reach(&self) -> f32 {
        (self.radius * 3.0).max(0.5)
    }

    pub(super) fn tile_size(&self) -> f32 {
        self.cell() * f32::from(TILE_CELLS)
    }

    pub(super) fn tile_at(&self, point: Vec2) -> IVec2 {
        (point / self.tile_size()).floor().as_ivec2()
    }

    /// The corner of a cell that is counted from a tile's first. Two tiles get the same bits for a corner they share.
    pub(super) fn corner(&self, tile: IVec2, cell: IVec2) -> Vec2 {
        (tile * i32::from(TILE_CELLS) + cell).as_vec2() * self.cell()
    }
}
