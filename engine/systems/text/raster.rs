//! Draws text into an image, for words that are part of a tile map.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use image::{Rgba, RgbaImage};

use super::font::{Font, MONOSPACE, SANS};
use super::layout::{Layout, PlacedGlyph};
use crate::core::data::{Color, DataError};
use crate::systems::image::Image;

/// Texels to a pixel of the box, so that the words stay sharp when the camera moves in.
const OVERSAMPLING: f32 = 2.0;
/// How far an italic letter leans for each unit of its height.
const SLANT: f32 = 0.2;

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
        let layout = |size: f32, breaks_words: bool| Layout {
            font,
            cell: None,
            width: self.wrap.then_some(self.area.x / size),
            breaks_words,
            anchor: self.align,
        };
        // The box was sized for another font, so type that only just overflows is made smaller and loses no word.
        let fits = |&(size, breaks_words): &(f32, bool)| {
            (layout(size, breaks_words).measure(self.text) - Vec2::Y * 0.4).cmple(self.area / size).all()
        };
        let sizes = |breaks_words| [1.0, 0.95, 0.9, 0.85, 0.8].map(|share| (share * self.size, breaks_words));
        let (size, breaks_words) = [false, true].into_iter().flat_map(sizes).find(fits).unwrap_or((self.size, true));
        let scale = OVERSAMPLING.min(Image::MAX_SIDE as f32 / self.area.max_element());
        let em = size * scale;
        let mut letters = layout(size, breaks_words).set(self.text);
        letters.iter_mut().for_each(|it| it.pen = (it.pen * em + self.align * self.area * scale).round());
        letters.retain(|it| it.pen.min_element() > -2.0 * em && (it.pen - self.area * scale).max_element() < 2.0 * em);

        let around = |it: &PlacedGlyph| (it.pen - em * Vec2::new(0.5, 1.25), it.pen + em * Vec2::new(2.0, 0.5));
        let Some((low, high)) = letters.iter().map(around).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
            return Ok(None);
        };
        let corner = (low / OVERSAMPLING).floor().max(Vec2::ZERO) * OVERSAMPLING;
        let texels = (high.min(self.area * scale) - corner).as_uvec2();
        if texels.min_element() == 0 {
            return Ok(None);
        }
        let glyph_texels = |it: &PlacedGlyph| {
            let metrics = it.font.0.metrics(it.character, em);
            metrics.width.saturating_mul(metrics.height)
        };
        let cost =
            letters.iter().map(glyph_texels).fold(0, usize::saturating_add).max(texels.element_product() as usize);
        *budget = budget.checked_sub(cost).ok_or_else(|| DataError::new("the map's texts cover too many pixels"))?;

        let [red, green, blue, _] = (self.color.srgb() * 255.0).round().to_array().map(|channel| channel as u8);
        let mut pixels = RgbaImage::from_pixel(texels.x, texels.y, Rgba([red, green, blue, 0]));
        self.style(&letters, em, |at, coverage| {
            let at = at.wrapping_sub(corner.as_ivec2());
            if let Some(pixel) = pixels.get_pixel_mut_checked(at.x as u32, at.y as u32) {
                pixel[3] = pixel[3].max((coverage * self.color.a * 255.0).round() as u8);
            }
        });
        Ok(Some(TextImage { image: Image { pixels }, corner: corner / scale, size: texels.as_vec2() / scale }))
    }

    /// Gives `plot` each texel of the letters and of the lines through them, and how much of it is covered.
    fn style(&self, letters: &[PlacedGlyph], em: f32, mut plot: impl FnMut(IVec2, f32)) {
        // The built-in font is a light one, which is thickened to the usual weight.
        let is_light = self.font.is_none() && !self.monospace;
        let spread =
            (em * (f32::from(u8::from(self.bold)) * 0.06 + f32::from(u8::from(is_light)) * 0.03)).round() as usize;
        for letter in letters {
            let (metrics, coverage) = letter.font.0.rasterize(letter.character, em);
            let top = -metrics.ymin as f32 - metrics.height as f32;
            for (y, row) in coverage.chunks(metrics.width.max(1)).enumerate() {
                let lean = if self.italic { -(top + y as f32) * SLANT } else { 0.0 };
                let start = (letter.pen + Vec2::new(metrics.xmin as f32 + lean, top + y as f32)).round();
                // A running sum over the last `spread` texels smears the row to the right.
                let (at, mut sum) = (|x: Option<usize>| x.and_then(|x| row.get(x)).map_or(0, |it| u32::from(*it)), 0);
                for x in 0..row.len() + spread {
                    sum = sum + at(Some(x)) - at(x.checked_sub(spread + 1));
                    plot((start + Vec2::X * x as f32).as_ivec2(), sum.min(255) as f32 / 255.0);
                }
            }
        }
        let heights = [(self.underline, 0.1), (self.strikeout, -0.3)].into_iter().filter(|(is_on, _)| *is_on);
        for (_, below_baseline) in heights {
            for line in letters.chunk_by(|a, b| a.pen.y == b.pen.y) {
                let (start, last) = (line[0].pen + Vec2::Y * below_baseline * em, &line[line.len() - 1]);
                let width = last.pen.x + last.font.0.metrics(last.character, em).advance_width - start.x;
                for y in 0..(em / 16.0).ceil() as i32 {
                    (0..width as i32).for_each(|x| plot(start.as_ivec2().wrapping_add(IVec2::new(x, y)), 1.0));
                }
            }
        }
    }
}
