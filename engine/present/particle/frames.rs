//! A particle's cells, and the timing that `particles.glsl` plays them by.

use glam::UVec2;

use super::smoke::BEAT;
use crate::core::data::{Data, DataError};

crate::record! {
    /// The cells of a particle type's image: a row of equal ones, which may go on in the rows below.
    pub struct Frames {
        /// The first cell as [x, y, width, height] in pixels; the whole image unless given.
        cell: Option<[u32; 4]> = None => 0..=65_536,
        /// How many cells there are; all that fit in the row unless given.
        count: Option<u32> = None => 1..=65_536,
        /// Seconds a frame. With 0, each particle picks one frame for good.
        time: f32 = 0.0 => 0.0..=1e5,
        /// Plays the frames once over each particle's life, whatever `time` says.
        over_life: bool = false,
        /// Passes through the frames before the particle ends; each direction is one. Without it they loop.
        repeats: Option<u32> = None => 0..=1_000_000,
        /// Every second pass runs backwards.
        reverse: bool = false,
        /// How many of the last cells are kept for an ending, after the last pass.
        fade_out: u32 = 0 => 0..=65_536,
        /// Seconds a frame of the ending; `time` unless given.
        fade_out_time: Option<f32> = None => 1e-4..=1e5,
    }
}

/// [`Frames`] that fit their image. Times are in seconds.
pub(crate) struct Strip {
    pub corner: UVec2,
    pub cell: UVec2,
    pub columns: u32,
    pub count: u32,
    /// The frames before the ending.
    pub main: u32,
    pub reverse: bool,
    /// 0 where the frames do not play by the clock.
    pub time: f32,
    /// When the ending starts.
    pub main_end: Option<f32>,
    pub ending: u32,
    pub ending_time: f32,
}

impl Frames {
    pub(super) fn fit_to_image(&self, image: UVec2) -> Result<Strip, DataError> {
        let [x, y, width, height] = self.cell.unwrap_or([0, 0, image.x, image.y]);
        let (corner, cell) = (UVec2::new(x, y), UVec2::new(width, height));
        if cell.min_element() == 0 || (corner + cell).cmpgt(image).any() {
            let allowed = format!("a cell of at least a pixel inside the {} by {} image", image.x, image.y);
            return Err(DataError::expected(allowed, &self.cell.to_value()).at("cell"));
        }
        let room = (image - corner) / cell;
        let count = self.count.unwrap_or(room.x);
        if count > room.element_product() {
            let allowed = format!("at most the {} cells that the image has room for", room.element_product());
            return Err(DataError::expected(allowed, &count.to_value()).at("count"));
        }
        let main = count.saturating_sub(self.fade_out).max(1);
        let reverse = self.reverse && main > 1;
        let time = if self.over_life { 0.0 } else { self.time };
        // A pass that turns round shares its first frame with the pass before.
        let shared = f32::from(u8::from(reverse));
        let played = |passes: u32| time * ((main as f32 - shared) * passes as f32 + shared);
        let main_end = self.repeats.filter(|_| time > 0.0).map(played).map(|end| if end > 0.0 { end } else { BEAT });
        let ending_time = self.fade_out_time.unwrap_or(time);
        Ok(Strip {
            corner,
            cell,
            columns: room.x,
            count,
            main,
            reverse,
            time,
            main_end,
            ending: self.fade_out,
            ending_time,
        })
    }
}

impl Strip {
    /// When the last frame is over.
    pub(super) fn length(&self) -> Option<f32> {
        self.main_end.map(|end| end + self.ending as f32 * self.ending_time)
    }
}
