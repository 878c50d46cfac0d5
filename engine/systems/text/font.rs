//! The font asset, and the built-in fonts.

use std::sync::{Arc, LazyLock};

use crate::core::asset::{Asset, Loader};
use crate::core::data::Diagnostic;

/// A TrueType or OpenType font.
pub(crate) struct Font(pub(crate) fontdue::Font);

impl Asset for Font {
    const KIND: &'static str = "font";
    const EXTENSIONS: &'static [&'static str] = &["ttf", "otf"];

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        Font::parse(&loader.file().file.bytes)
            .map_err(|cause| loader.error(0, format!("the font does not load: {cause}")))
    }
}

impl Font {
    fn parse(bytes: &[u8]) -> Result<Font, &'static str> {
        fontdue::Font::from_bytes(bytes, fontdue::FontSettings::default()).map(Font)
    }
}

fn built_in(bytes: &[u8]) -> Arc<Font> {
    Arc::new(Font::parse(bytes).expect("the built-in fonts load"))
}

pub(crate) static SANS: LazyLock<Arc<Font>> = LazyLock::new(|| built_in(epaint_default_fonts::UBUNTU_LIGHT));
pub(crate) static MONOSPACE: LazyLock<Arc<Font>> = LazyLock::new(|| built_in(epaint_default_fonts::HACK_REGULAR));
static EMOJI: LazyLock<Arc<Font>> = LazyLock::new(|| built_in(epaint_default_fonts::NOTO_EMOJI_REGULAR));
static ICONS: LazyLock<Arc<Font>> = LazyLock::new(|| built_in(epaint_default_fonts::EMOJI_ICON));

/// The first font that has a character, or else `wanted`, which draws its box.
pub(super) fn font_with(wanted: &Font, character: char) -> &Font {
    let fallbacks = [&SANS, &MONOSPACE, &EMOJI, &ICONS].into_iter().map(|font| &***font);
    [wanted].into_iter().chain(fallbacks).find(|font| font.0.has_glyph(character)).unwrap_or(wanted)
}
