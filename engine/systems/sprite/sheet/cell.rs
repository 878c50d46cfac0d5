//! Where a frame lies in its image.

use glam::{UVec2, Vec2};

use super::MAX_FRAMES;
use crate::core::data::{Data, DataError};

/// One frame, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// The top left corner of its pixels in the image.
    pub corner: UVec2,
    /// Of those pixels, when upright.
    pub stored: UVec2,
    /// They are stored turned a quarter clockwise.
    pub rotated: bool,
    /// Where they lie in the whole frame, whose empty border was trimmed away.
    pub offset: UVec2,
    /// Of the whole frame.
    pub size: UVec2,
    /// The point that is at the entity's position: (0, 0) is the top left, and (1, 1) the bottom right.
    pub pivot: Vec2,
}

impl Cell {
    pub(in crate::systems::sprite) fn at(corner: UVec2, size: UVec2) -> Cell {
        Cell { corner, stored: size, rotated: false, offset: UVec2::ZERO, size, pivot: Vec2::splat(0.5) }
    }

    /// The size of its pixels as they lie in the image.
    pub(crate) fn covered(&self) -> UVec2 {
        if self.rotated { UVec2::new(self.stored.y, self.stored.x) } else { self.stored }
    }

    /// How many pixels it goes from its pivot, at most.
    pub(crate) fn reach(&self) -> Vec2 {
        self.pivot.abs().max((1.0 - self.pivot).abs()) * self.size.as_vec2()
    }

    pub(super) fn check(&self, image: UVec2) -> Result<(), DataError> {
        let covered = self.covered();
        let ([x, y], [width, height]) = (self.corner.to_array(), covered.to_array());
        if self.corner.saturating_add(covered).cmpgt(image).any() {
            let frame = format!("the frame at {x}, {y} of {width} by {height} pixels");
            return Err(DataError::new(format!("{frame} reaches outside the {} by {} image", image.x, image.y)));
        }
        if self.size.min_element() == 0 || self.size.max_element() > 65_536 {
            return Err(DataError::expected(
                "a frame with sides of 1 to 65536 pixels",
                &self.size.to_array().to_value(),
            ));
        }
        Ok(())
    }
}

crate::record! {
    /// Equal cells, numbered from 0 along each row in turn.
    pub(crate) struct Grid {
        /// A cell's width and height in pixels.
        size: [u32; 2] = [16, 16] => 1..=65_536,
        /// Pixels before the first column and row.
        margin: u32 = 0 => 0..=65_536,
        /// Pixels between cells.
        spacing: u32 = 0 => 0..=65_536,
    }
}

impl Grid {
    /// The columns and rows that fit.
    pub(in crate::systems::sprite) fn fit(&self, image: UVec2) -> Result<UVec2, DataError> {
        let room = (image + self.spacing).saturating_sub(UVec2::splat(self.margin)) / self.pitch();
        let allowed = match room.element_product() as usize {
            0 => format!("a cell that fits in the {} by {} image", image.x, image.y),
            count if count > MAX_FRAMES => format!("a cell of which the image holds at most {MAX_FRAMES}"),
            _ => return Ok(room),
        };
        Err(DataError::expected(allowed, &self.size.to_value()).at("size"))
    }

    pub(in crate::systems::sprite) fn cells(&self, room: UVec2) -> impl Iterator<Item = Cell> {
        let corner = move |index: u32| UVec2::new(index % room.x, index / room.x) * self.pitch() + self.margin;
        (0..room.element_product()).map(move |index| Cell::at(corner(index), self.size.into()))
    }

    fn pitch(&self) -> UVec2 {
        UVec2::from(self.size) + self.spacing
    }
}
