//! Sprites, tile maps and particles, as instanced quads. The renderer calls these in the order they are written.

use super::Frame;
use super::stage::Stage;

#[derive(Default)]
pub(super) struct Quads {}

impl Quads {
    /// Once a frame, before any view.
    pub fn prepare(&mut self, _frame: &Frame) {}

    /// For each view: draws what is solid or cut out, and returns how far in front of the camera each blended batch is.
    /// `others` holds the depths of the blended meshes, in no order.
    pub fn draw_opaque(&mut self, _stage: &mut Stage, _others: &[f32]) -> Vec<f32> {
        Vec::new()
    }

    /// Draws one of those batches. They come from far to near, among the blended meshes.
    pub fn draw_blended(&mut self, _stage: &mut Stage, _batch: usize) {}

    /// Once a frame, on the finished picture and under its text.
    pub fn draw_screen(&mut self, _stage: &mut Stage) {}
}
