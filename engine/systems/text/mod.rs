//! The `text` component, fonts, and the layout of lines. It measures text, and draws nothing.

mod font;
mod layout;
mod raster;

use std::sync::Arc;

use glam::Vec2;

pub(crate) use font::{Font, MONOSPACE, SANS};
pub(crate) use layout::{Layout, PlacedGlyph};
pub(crate) use raster::TextBox;

use crate::core::asset::{Assets, Ref};
use crate::core::data::{Color, Rule};
use crate::core::state::Registry;
use crate::core::world::Component;
use crate::{choice, record};

choice! {
    pub(crate) enum TextPlace {
        Screen = "screen",
        /// Flat at the entity, read from its +Z side.
        World = "world",
        /// At the entity, turned to the camera.
        Billboard = "billboard",
    }
}

choice! {
    pub(crate) enum Anchor {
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
    pub(crate) fn share(self) -> Vec2 {
        Vec2::new(f32::from(self as u8 % 3), f32::from(self as u8 / 3)) / 2.0
    }
}

record! {
    /// Words on the screen or in the world. They are not lit.
    pub(crate) struct Text {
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
        layout::Layout {
            font: font.unwrap_or_else(|| &font::SANS),
            cell: None,
            width,
            breaks_words: false,
            anchor: Vec2::ZERO,
        }
        .measure(text)
    }

    pub(crate) fn font(&self, assets: &Assets) -> Arc<Font> {
        let own = self.font.as_ref().and_then(|name| assets.get(name));
        own.unwrap_or_else(|| Arc::clone(if self.monospace { &MONOSPACE } else { &SANS }))
    }
}

impl Component for Text {
    const NAME: &'static str = "text";
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_component::<Text>();
    registry.add_asset::<Font>();
}
