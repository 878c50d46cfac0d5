//! Draws a frame for each player of a split window, and puts them side by side.

use glam::{UVec2, Vec2, Vec4};

use super::gl::{Format, Framebuffer};
use super::post::Post;
use super::renderer::drawn_size;
use super::target::Canvas;
use super::{Frame, Renderer};
use crate::core::data::Color;
use crate::systems::camera::{Rect, Split};
use crate::systems::environment::Environment;
use crate::systems::overlay::Overlay;

/// The width of the lines between the parts, in logical pixels.
const DIVIDER: f32 = 2.0;

impl Renderer {
    pub(super) fn draw_split(&mut self, frame: &Frame, settings: &Environment, split: &Split, output: &Framebuffer) {
        let window = drawn_size(frame);
        // All have one size, so that they can share the renderer's targets.
        let size = (window / split.grid).max(UVec2::ONE);
        let kept = self.split_part.take().filter(|canvas| canvas.texture.size() == size);
        let canvas = kept.unwrap_or_else(|| Canvas::new(size, Format::Bytes));
        let in_world = frame.overlay.in_world();
        output.clear_color(Rect::whole(window), Vec4::W);
        for (place, player) in (0..).zip(&split.players) {
            let look = if place == 0 { frame.look } else { Vec2::ZERO };
            let part = Frame { size, look, overlay: &in_world, ..*frame };
            frame.state.as_player(*player, || self.draw_part(&part, settings, &canvas.framebuffer));
            let corner = UVec2::new(place % split.grid.x, place / split.grid.x + 1) * size;
            let area = Rect { min: corner.with_y(window.y.saturating_sub(corner.y)), size };
            Post::stretch(&mut self.view_renderer.gpu, &canvas.texture, output, area);
        }
        self.split_part = Some(canvas);

        let (mut dividers, [part, whole]) = (Overlay::default(), [size, window].map(|it| it.as_vec2() / frame.dpi));
        for column in 1..split.grid.x {
            dividers.rect(Vec2::X * (part.x * column as f32 - DIVIDER / 2.0), whole.with_x(DIVIDER), Color::BLACK);
        }
        for row in 1..split.grid.y {
            dividers.rect(Vec2::Y * (part.y * row as f32 - DIVIDER / 2.0), whole.with_y(DIVIDER), Color::BLACK);
        }
        [&dividers, frame.overlay].into_iter().for_each(|overlay| self.draw_shapes(frame, overlay, output));
    }
}
