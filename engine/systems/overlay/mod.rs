//! What is drawn over the game: error screens, the console, the pointer.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::core::data::{Color, Entity};
use crate::core::world::Pose;
use crate::systems::camera::Camera;
use crate::systems::image::Image;
use crate::systems::text::Text;

/// A list of things to draw, in order. Places and sizes are in logical pixels from the top left.
#[derive(Default)]
pub struct Overlay {
    pub(crate) shapes: Vec<Shape>,
    pub(crate) lines: Vec<(Vec3, Vec3, Color)>,
    /// The editor's camera. It takes the place of those that show on the screen, and of what they hold.
    pub(crate) viewpoint: Option<(Camera, Pose)>,
}

pub(crate) enum Shape {
    Rect {
        min: Vec2,
        size: Vec2,
        color: Color,
    },
    Text {
        at: Vec2,
        text: String,
        size: f32,
        color: Color,
    },
    /// `part` is two corners of the image, from 0 to 1.
    Image {
        at: Vec2,
        size: Vec2,
        image: Arc<Image>,
        part: [Vec2; 2],
        tint: Color,
        pixelated: bool,
    },
    /// The picture of a camera that has a texture.
    View {
        at: Vec2,
        size: Vec2,
        camera: Entity,
        tint: Color,
        pixelated: bool,
    },
    /// The shapes that follow show only between two corners.
    Clip(Option<[Vec2; 2]>),
    Triangles(Vec<(Vec2, Color)>),
    Words(Text),
}

impl Overlay {
    /// The room that one character takes in text of this size.
    pub fn cell(size: f32) -> Vec2 {
        Vec2::new(0.6, 1.25) * size
    }

    /// A filled rectangle, with its top left corner at `min`.
    pub fn rect(&mut self, min: Vec2, size: Vec2, color: Color) {
        self.shapes.push(Shape::Rect { min, size, color });
    }

    /// Monospaced text, one [`Overlay::cell`] a character, with its top left corner `at`. It may have many lines.
    pub fn text(&mut self, at: Vec2, text: &str, size: f32, color: Color) {
        self.shapes.push(Shape::Text { at, text: text.to_owned(), size, color });
    }

    /// An image that is stretched to `size`, with its top left corner `at`.
    pub fn image(&mut self, at: Vec2, size: Vec2, image: Arc<Image>) {
        self.tinted_image(at, size, image, Color::WHITE, false);
    }

    pub(crate) fn tinted_image(&mut self, at: Vec2, size: Vec2, image: Arc<Image>, tint: Color, pixelated: bool) {
        self.shapes.push(Shape::Image { at, size, image, part: [Vec2::ZERO, Vec2::ONE], tint, pixelated });
    }

    /// Three corners each, with their colours.
    pub(crate) fn triangles(&mut self, corners: Vec<(Vec2, Color)>) {
        self.shapes.push(Shape::Triangles(corners));
    }

    /// Text in any font, with its anchor at its `offset`.
    pub(crate) fn words(&mut self, text: Text) {
        self.shapes.push(Shape::Words(text));
    }

    /// A line in the world, seen through everything.
    pub fn line(&mut self, a: Vec3, b: Vec3, color: Color) {
        self.lines.push((a, b, color));
    }
}
