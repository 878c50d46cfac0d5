//! Draws text into an image, for words that are part of a tile map.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use image::{Rgba, RgbaImage};

use super::block::Ink;
use super::font::{Font, MONOSPACE, SANS};
use super::glyph::Outline;
use super::markup::{Look, Styled};
use super::shaper::{Setting, Shaper};
use crate::core::data::{Color, DataError};
use crate::systems::image::Image;

/// Texels to a pixel of the box, so that the words stay sharp when the camera moves in.
const OVERSAMPLING: f32 = 2.0;
/// What the strokes of the built-in font gain, which is a light one, to have the usual weight.
const THICKENING: f32 = 0.025;

/// Words in a rectangle, which clips them. Lengths are in pixels.
pub(crate) struct TextBox<'a> {
    pub text: &'a str,
    /// `None` for a built-in font.
    pub font: Option<Arc<Font>>,
    pub monospace: bool,
    /// The height of the type.
    pub size: f32,
    pub area: Vec2,
    pub wrap: bool,
    /// From 0 for the left and the top to 1 for the right and the bottom.
    pub align: Vec2,
    pub color: Color,
    pub bold: bool,
    pub italic: bool,
    pub underline: bool,
    pub strikeout: bool,
}

/// A drawn [`TextBox`], cropped to its letters.
pub(crate) struct TextImage {
    pub image: Image,
    /// Where the image lies in the box.
    pub corner: Vec2,
    pub size: Vec2,
}

impl TextBox<'_> {
    /// `None` if nothing shows. `budget` is how many more texels may be drawn, and is lowered by those of this text.
    pub(crate) fn draw(&self, budget: &mut usize) -> Result<Option<TextImage>, DataError> {
        if self.area.min_element() < 1.0 {
            return Ok(None);
        }
        let font = self.font.as_ref().unwrap_or_else(|| if self.monospace { &MONOSPACE } else { &SANS });
        let &TextBox { bold, italic, underline, strikeout, .. } = self;
        let styled = Styled::plain(self.text, Look { bold, italic, underline, strikeout, ..Look::PLAIN });
        let mut shaper = Shaper::new("");
        let mut set = |(size, breaks_words): (f32, bool)| {
            let setting = Setting { width: self.wrap.then_some(self.area.x / size), breaks_words, cell: None };
            (size, shaper.shape(&styled, font, setting, None))
        };
        // The box was sized for another font, so type that only just overflows is made smaller and loses no word.
        let sizes = |breaks_words| [1.0, 0.95, 0.9, 0.85, 0.8].map(|share| (share * self.size, breaks_words));
        let mut blocks = [false, true].into_iter().flat_map(sizes).map(&mut set);
        let fitting = blocks.find(|(size, block)| (block.size - Vec2::Y * 0.4).cmple(self.area / size).all());
        let (size, block) = fitting.unwrap_or_else(|| set((self.size, true)));
        let scale = OVERSAMPLING.min(Image::MAX_SIDE as f32 / self.area.max_element());
        let em = size * scale;
        let marks =
            block.marks(self.align, 1.0).map(|(at, mark)| (at * em + self.align * self.area * scale, &mark.ink));
        let shows = |at: Vec2| at.min_element() > -2.0 * em && (at - self.area * scale).max_element() < 2.0 * em;
        let marks = Vec::from_iter(marks.filter(|(at, _)| shows(*at)));

        let around = |(at, _): &(Vec2, _)| (at - em * Vec2::new(0.5, 1.25), at + em * Vec2::new(2.0, 0.5));
        let Some((low, high)) = marks.iter().map(around).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
            return Ok(None);
        };
        let corner = (low / OVERSAMPLING).floor().max(Vec2::ZERO) * OVERSAMPLING;
        let texels = (high.min(self.area * scale) - corner).as_uvec2();
        if texels.min_element() == 0 {
            return Ok(None);
        }
        let mut spend = |cost: u64| {
            let left = usize::try_from(cost).ok().and_then(|cost| budget.checked_sub(cost));
            left.map(|left| *budget = left).ok_or_else(|| DataError::new("the map's texts cover too many pixels"))
        };
        let thickening = if self.font.is_none() && !self.monospace { THICKENING } else { 0.0 };
        let outlines = Vec::from_iter(marks.iter().map(|(_, ink)| match ink {
            Ink::Glyph { face, id, .. } => Outline::of(face, *id, em, thickening),
            _ => Outline::default(),
        }));
        let inked = outlines.iter().map(|it| it.size.as_u64vec2().element_product()).fold(0, u64::saturating_add);
        spend(inked.max(texels.element_product().into()))?;

        let [red, green, blue, _] = (self.color.srgb() * 255.0).round().to_array().map(|channel| channel as u8);
        let mut pixels = RgbaImage::from_pixel(texels.x, texels.y, Rgba([red, green, blue, 0]));
        for ((at, ink), outline) in marks.into_iter().zip(outlines) {
            let (size, coverage) = match ink {
                Ink::Bar { size, .. } => ((size * em).ceil().as_uvec2(), None),
                _ => (outline.size, Some(outline.coverage())),
            };
            let start = (at.round() + outline.corner - corner).as_ivec2();
            for index in 0..size.element_product() {
                let at = start.wrapping_add(IVec2::new((index % size.x) as i32, (index / size.x) as i32));
                if let Some(pixel) = pixels.get_pixel_mut_checked(at.x as u32, at.y as u32) {
                    let covered = coverage.as_ref().map_or(255, |texels| texels[index as usize]);
                    pixel[3] = pixel[3].max((f32::from(covered) * self.color.a).round() as u8);
                }
            }
        }
        Ok(Some(TextImage { image: Image::from(pixels), corner: corner / scale, size: texels.as_vec2() / scale }))
    }
}
