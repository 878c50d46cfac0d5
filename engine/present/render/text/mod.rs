//! The `text` component, and the drawing of text and the overlay.

mod flat;
mod font;
mod layout;

use glam::{Affine3A, Vec2, Vec3};

pub(super) use flat::TextRenderer;
pub use font::Font;

use super::Frame;
use super::scene::{DrawTransforms, ViewSpaceLayer};
use crate::core::asset::Ref;
use crate::core::data::{Color, Entity, Rule};
use crate::core::world::Component;
use crate::systems::camera::View;
use crate::{choice, record};

choice! {
    pub enum TextPlace {
        Screen = "screen",
        /// Flat at the entity, read from its +Z side.
        World = "world",
        /// At the entity, turned to the camera.
        Billboard = "billboard",
    }
}

choice! {
    pub enum Anchor {
        TopLeft = "top_left",
        Top = "top",
        TopRight = "top_right",
        Left = "left",
        Center = "center",
        Right = "right",
        BottomLeft = "bottom_left",
        Bottom = "bottom",
        BottomRight = "bottom_right",
    }
}

impl Anchor {
    /// How far across and down a box it is, from 0 to 1.
    pub fn share(self) -> Vec2 {
        Vec2::new(f32::from(self as u8 % 3), f32::from(self as u8 / 3)) / 2.0
    }
}

record! {
    /// Words on the screen or in the world. They are not lit.
    pub struct Text {
        /// What it says.
        text: String = String::new() => Rule::AtMost(16_384),
        /// Where it is drawn.
        place: TextPlace = TextPlace::Screen,
        /// The part of the text that is put at the same part of the screen, or at the entity; lines are aligned to
        /// match. Left out, it is the top left on the screen and the center in the world.
        anchor: Option<Anchor> = None,
        /// Right and down from there, in logical pixels or metres.
        offset: Vec2 = Vec2::ZERO,
        /// The height of the type. Left out, it is 24 logical pixels or 0.3 metres.
        size: Option<f32> = None => Rule::Positive => 0.0..=1e4,
        /// Lines longer than this many logical pixels or metres are broken between words. Left out, lines on the
        /// screen break at its edge.
        width: Option<f32> = None => Rule::Positive,
        /// Of the letters.
        color: Color = Color::WHITE,
        /// A TrueType or OpenType file. What it lacks comes from the built-in fonts.
        font: Option<Ref<Font>> = None,
        /// Uses the built-in font of fixed width.
        monospace: bool = false,
        /// A dark edge below, to stand out from any background.
        shadow: bool = true,
        /// On the screen, higher layers are in front.
        layer: i32 = 0,
        /// Whether it is drawn.
        visible: bool = true,
    }
}

impl Text {
    /// The room that a text takes. Like `width`, it is in heights of the type.
    pub(crate) fn measure(text: &str, font: Option<&Font>, width: Option<f32>) -> Vec2 {
        layout::Layout { font: font.unwrap_or_else(|| &font::SANS), cell: None, width, anchor: Vec2::ZERO }
            .measure(text)
    }
}

impl Component for Text {
    const NAME: &'static str = "text";
}

/// A text in the world.
pub(super) struct WorldText {
    text: Text,
    pub place: Affine3A,
    pub view_layer: Option<ViewSpaceLayer>,
}

impl WorldText {
    /// Takes the text's right and down to the world.
    fn axes(&self, view: &View) -> Affine3A {
        let upright = match self.text.place {
            TextPlace::Billboard => {
                let scale = Affine3A::from_scale(Vec3::splat(self.place.y_axis.length()));
                Affine3A { translation: self.place.translation, ..view.place() } * scale
            }
            _ => self.place,
        };
        upright * Affine3A::from_scale(Vec3::new(1.0, -1.0, 1.0))
    }
}

/// The visible texts that are, or are not, on the screen, in the order of drawing.
fn texts(frame: &Frame, on_screen: bool) -> Vec<(Entity, Text)> {
    let mut query = frame.state.world.query::<(&Entity, &Text)>();
    let shown = query.iter().filter(|(_, text)| text.visible && (text.place == TextPlace::Screen) == on_screen);
    let mut texts: Vec<_> = shown.map(|(entity, text)| (*entity, text.clone())).collect();
    texts.sort_by_key(|(entity, text)| (text.layer, *entity));
    texts
}

pub(super) fn world_texts(frame: &Frame, places: &DrawTransforms) -> Vec<WorldText> {
    let world_text =
        |(entity, text)| places.of(entity).map(|(place, view_layer)| WorldText { text, place, view_layer });
    texts(frame, false).into_iter().filter_map(world_text).collect()
}
