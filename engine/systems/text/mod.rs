//! The `text` component, fonts, markup, and the setting of text in lines. It touches no GPU.

mod api;
mod block;
mod check;
mod fallback;
mod font;
mod glyph;
mod lines;
mod markup;
mod raster;
mod shaper;
mod typesetter;

use std::sync::Arc;

use glam::Vec2;

pub(crate) use block::{Block, Face, Ink, LINE};
pub(crate) use font::Font;
pub(crate) use glyph::Outline;
pub(crate) use raster::TextBox;
pub(crate) use typesetter::{Fit, Label, Typeface, Typesetter, Wording};

use crate::core::asset::Ref;
use crate::core::data::{Color, Rule, Table};
use crate::core::state::{Phase, Registry};
use crate::core::world::Component;
use crate::systems::language::check_values;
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
        /// The key of a translated message, which it says while `text` is empty.
        message: String = String::new() => Rule::AtMost(200),
        /// For the message, or for each `{name}` in `text`. They are never read as markup.
        values: Table = Table::new(),
        /// Whether tags such as `[b]` style it.
        markup: bool = false,
        /// The share of its letters that show.
        reveal: f32 = 1.0 => 0.0..=1.0,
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
        /// A TrueType or OpenType file. What it lacks comes from the packs' other fonts and the built-in ones.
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
    verify = |text| check_values(&text.values).map_err(|error| error.at("values"));
}

impl Text {
    pub(crate) fn wording(&self) -> Wording<'_> {
        Wording { message: &self.message, values: &self.values, is_markup: self.markup }
    }

    /// `size` is the height of the type, in the units of `width`.
    pub(crate) fn block(&self, typesetter: &Typesetter, size: f32) -> Arc<Block> {
        let built_in = if self.monospace { Typeface::Monospace } else { Typeface::Sans };
        let fit = self.width.map_or(Fit::Overflow, |width| Fit::Wrap(width / size));
        let label = typesetter.label(&self.text, self.wording(), None);
        typesetter.set(&label, &self.font.clone().map_or(built_in, Typeface::File), fit)
    }
}

impl Component for Text {
    const NAME: &'static str = "text";
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_component::<Text>();
    registry.add_asset::<Font>();
    registry.add_lasting_cache::<typesetter::Cache>(|_| {});
    registry.add_step(Phase::Sync, typesetter::sync);
    registry.add_asset_check(|assets, _| check::check_languages(assets));
    registry.add_world_check(check::check_world);
    api::bind(registry.api());
}
