//! Fonts, and the textures that hold the letters drawn so far.

use std::sync::{Arc, LazyLock};

use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::core::asset::{Asset, Loader};
use crate::core::data::Diagnostic;
use crate::present::render::gl::{Format, Texture};
use crate::systems::image::Sampling;

/// A TrueType or OpenType font.
pub struct Font(pub(super) fontdue::Font);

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

pub(super) static SANS: LazyLock<Arc<Font>> = LazyLock::new(|| built_in(epaint_default_fonts::UBUNTU_LIGHT));
pub(super) static MONOSPACE: LazyLock<Arc<Font>> = LazyLock::new(|| built_in(epaint_default_fonts::HACK_REGULAR));
static EMOJI: LazyLock<Arc<Font>> = LazyLock::new(|| built_in(epaint_default_fonts::NOTO_EMOJI_REGULAR));
static ICONS: LazyLock<Arc<Font>> = LazyLock::new(|| built_in(epaint_default_fonts::EMOJI_ICON));

/// The first font that has a character, or else `wanted`, which draws its box.
pub(super) fn font_with(wanted: &Font, character: char) -> &Font {
    let fallbacks = [&SANS, &MONOSPACE, &EMOJI, &ICONS].into_iter().map(|font| &***font);
    [wanted].into_iter().chain(fallbacks).find(|font| font.0.has_glyph(character)).unwrap_or(wanted)
}

/// A drawn letter, in pixels.
#[derive(Clone, Copy, Default)]
pub(super) struct Glyph {
    /// Right and down from the pen, which is on the baseline.
    pub offset: Vec2,
    pub size: Vec2,
    pub in_atlas: Vec2,
}

pub(super) struct Atlas {
    pub texture: Texture,
    /// By the font's hash, the character, and the size in quarters of a pixel.
    glyphs: FxHashMap<(usize, char, u32), Glyph>,
    /// Where the next glyph goes, and the bottom of the row that it is in.
    pen: UVec2,
    bottom: u32,
    /// Whether glyphs were added since the mipmaps were made.
    pub changed: bool,
}

impl Atlas {
    pub const SIDE: u32 = 1024;
    /// Empty pixels round each glyph, so that smaller mipmaps do not mix neighbours.
    pub const PADDING: u32 = 4;

    pub fn new(sampling: Sampling) -> Atlas {
        let empty = vec![0; (Self::SIDE * Self::SIDE) as usize];
        let texture = Texture::new(UVec2::splat(Self::SIDE), Format::Byte, sampling, &empty);
        Atlas { texture, glyphs: FxHashMap::default(), pen: UVec2::ZERO, bottom: 0, changed: false }
    }

    /// `None` if there is no room left for it.
    pub fn glyph(&mut self, font: &Font, character: char, pixels: f32) -> Option<Glyph> {
        let key = (font.0.file_hash(), character, (pixels * 4.0).round() as u32);
        if let Some(&glyph) = self.glyphs.get(&key) {
            return Some(glyph);
        }
        let metrics = font.0.metrics(character, pixels);
        let size = UVec2::new(metrics.width as u32, metrics.height as u32);
        if size.min_element() == 0 || size.max_element() > Self::SIDE / 2 {
            return Some(Glyph::default());
        }
        let room = size + 2 * Self::PADDING;
        if self.pen.x + room.x > Self::SIDE {
            self.pen = UVec2::new(0, self.bottom);
        }
        if self.pen.y + room.y > Self::SIDE {
            return None;
        }
        self.texture.write(self.pen + Self::PADDING, size, &font.0.rasterize(character, pixels).1);
        let offset = Vec2::new(metrics.xmin as f32, -(metrics.ymin as f32) - size.y as f32) - Self::PADDING as f32;
        let glyph = Glyph { offset, size: room.as_vec2(), in_atlas: self.pen.as_vec2() };
        self.bottom = self.bottom.max(self.pen.y + room.y);
        self.pen.x += room.x;
        self.changed = true;
        Some(*self.glyphs.entry(key).or_insert(glyph))
    }
}
