//! The `text` component, and the drawing of text and the overlay.

mod flat;
mod font;
mod layout;
mod raster;

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};

pub(super) use flat::Flat;
pub use font::Font;
pub(crate) use raster::TextBox;

use super::scene::{Hand, Places};
use super::{Frame, view::View};
use crate::asset::Ref;
use crate::data::{Color, Entity, Rule};
use crate::model::geometry::Bounds;
use crate::world::Component;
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

    fn font(&self, frame: &Frame) -> Arc<Font> {
        let own = self.font.as_ref().and_then(|name| frame.state.assets.get(name));
        own.unwrap_or_else(|| Arc::clone(if self.monospace { &font::MONOSPACE } else { &font::SANS }))
    }
}

impl Component for Text {
    const NAME: &'static str = "text";
}

/// A text in the world.
pub(super) struct Sign {
    text: Text,
    pub place: Affine3A,
    pub hand: Option<Hand>,
}

impl Sign {
    /// The height of the type in metres, unless the text gives one.
    const SIZE: f32 = 0.3;

    /// Holds its letters. The margin is for their shadow, and for strokes that reach out of their line.
    pub fn bounds(&self, frame: &Frame, view: &View) -> Bounds {
        let (text, size) = (&self.text, self.text.size.unwrap_or(Sign::SIZE));
        let block = Text::measure(&text.text, Some(&text.font(frame)), text.width.map(|width| width / size)) * size;
        let centre = text.offset + (0.5 - text.anchor.unwrap_or(Anchor::Center).share()) * block;
        let (axes, half) = (self.axes(view), block / 2.0 + size);
        let half = axes.x_axis.abs() * half.x + axes.y_axis.abs() * half.y;
        Bounds { centre: axes.transform_point3a(centre.extend(0.0).into()), half }
    }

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

pub(super) fn signs(frame: &Frame, places: &Places) -> Vec<Sign> {
    let sign = |(entity, text)| places.of(entity).map(|(place, hand)| Sign { text, place, hand });
    texts(frame, false).into_iter().filter_map(sign).collect()
}
