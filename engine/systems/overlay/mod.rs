//! What is drawn over the game: error screens, the console, the pointer.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::core::data::{Color, Entity};
use crate::core::world::Pose;
use crate::systems::camera::Camera;
use crate::systems::image::Image;
use crate::systems::text::Block;

/// A list of things to draw, in order. Places and sizes are in logical pixels from the top left.
#[derive(Default)]
pub struct Overlay {
    pub(crate) shapes: Vec<Shape>,
    pub(crate) lines: Vec<(Vec3, Vec3, Color)>,
    pub(crate) labels: Vec<(Vec3, String, Color)>,
    /// The editor's camera. It takes the place of those that show on the screen, and of what they hold.
    pub(crate) viewpoint: Option<(Camera, Pose)>,
    /// For the editor, whose camera may be much further off than the game's.
    pub(crate) hides_fog: bool,
    /// For the editor: leaves out the game's widgets, and its text and sprites on the screen.
    pub(crate) hides_widgets: bool,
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
    Words(Words),
}

/// A block of text, and how it is drawn.
pub(crate) struct Words {
    pub block: Arc<Block>,
    /// The point of the block, from 0 to 1 across and down, that is put `at`.
    pub anchor: Vec2,
    pub at: Vec2,
    /// The height of the type.
    pub size: f32,
    pub color: Color,
    /// Multiplies all of it, the icons and the colours of its markup too.
    pub opacity: f32,
    pub shadow: bool,
    /// The share of its letters that show.
    pub reveal: f32,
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
        let (part, tint) = ([Vec2::ZERO, Vec2::ONE], Color::WHITE);
        self.shapes.push(Shape::Image { at, size, image, part, tint, pixelated: false });
    }

    /// Three corners each, with their colours.
    pub(crate) fn triangles(&mut self, corners: Vec<(Vec2, Color)>) {
        self.shapes.push(Shape::Triangles(corners));
    }

    /// A line in the world, seen through everything.
    pub fn line(&mut self, a: Vec3, b: Vec3, color: Color) {
        self.lines.push((a, b, color));
    }

    /// A text over a point in the world, seen through everything.
    pub fn label(&mut self, at: Vec3, text: &str, color: Color) {
        self.labels.push((at, text.to_owned(), color));
    }

    /// Its lines and labels alone, which each part of a split screen draws.
    pub(crate) fn in_world(&self) -> Overlay {
        Overlay { lines: self.lines.clone(), labels: self.labels.clone(), ..Overlay::default() }
    }

    /// Its labels as shapes, each above where `place` puts its point.
    pub(crate) fn placed_labels(&self, place: impl Fn(Vec3) -> Option<Vec2>) -> Overlay {
        const SIZE: f32 = 13.0;
        const MARGIN: Vec2 = Vec2::new(4.0, 2.0);
        let (mut backs, mut texts) = (Overlay::default(), Overlay::default());
        for (at, text, color) in self.labels.iter().filter_map(|(at, text, color)| Some((place(*at)?, text, color))) {
            let columns = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
            let size = Overlay::cell(SIZE) * Vec2::new(columns as f32, text.lines().count() as f32);
            let corner = (at - size * Vec2::new(0.5, 1.0) - MARGIN.with_x(0.0)).round();
            backs.rect(corner - MARGIN, size + 2.0 * MARGIN, Color::BLACK.with_alpha(0.65));
            texts.text(corner, text, SIZE, *color);
        }
        backs.shapes.append(&mut texts.shapes);
        backs
    }
}
