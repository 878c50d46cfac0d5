//! Draws a block of text: its shadow, its bars, its glyphs and its icons.

use glam::{Affine3A, Vec2};

use super::atlas::Atlas;
use super::flat::{TextRenderer, WHOLE};
use crate::core::data::Color;
use crate::present::render::Pass;
use crate::present::render::context::DrawContext;
use crate::present::render::gl::{Format, Primitive};
use crate::systems::image::{Filter, Sampling};
use crate::systems::overlay::Words;
use crate::systems::text::{Face, Ink};

/// The height in pixels at which letters are drawn for the world.
const WORLD_PIXELS: f32 = 72.0;
/// Larger type on the screen is stretched from this.
const MAX_PIXELS: f32 = 256.0;
/// An icon with no more rows than this is taken for pixel art.
const PIXEL_ART: u32 = 16;

impl TextRenderer {
    /// `place` is from the block's own right and down, in logical pixels or metres. Glyphs stay in the batch.
    pub(super) fn add_words(&mut self, context: &mut DrawContext, words: &Words, place: Affine3A) {
        let (on_screen, dpi, size) = (context.pass == Pass::Screen, context.frame.dpi, words.size);
        // On a whole pixel, a glyph is as sharp as it was drawn.
        let snap = |at: Vec2| if on_screen { (at * dpi).round() / dpi } else { at };
        let marks = || words.block.marks(words.anchor, words.reveal).map(|(at, mark)| (words.at + at * size, mark));
        let faded = |color: Color, by: f32| color.with_alpha(color.a * words.opacity * by);

        if marks().any(|(_, mark)| !matches!(mark.ink, Ink::Glyph { .. })) {
            self.flush_letters(context);
            for (at, mark) in marks() {
                if let Ink::Bar { size: bar, opacity } = mark.ink {
                    let least = if on_screen { Vec2::Y / dpi } else { Vec2::ZERO };
                    let area = [snap(at), (snap(at + bar * size) - snap(at)).max(least)];
                    self.batch.quad(place, area, WHOLE, faded(mark.color.unwrap_or(words.color), opacity).srgb());
                }
            }
            self.batch.flush(context, Primitive::Triangles, None);
            for (at, mark) in marks() {
                if let Ink::Icon { image, size: icon } = &mark.ink {
                    let texture = context.gpu.texture(Some(image), Format::Bytes, Sampling::NEAREST);
                    let define = if image.size().y <= PIXEL_ART { "PIXELS" } else { "PICTURE" };
                    self.batch.quad(place, [snap(at), snap(icon * size)], WHOLE, faded(Color::WHITE, 1.0).srgb());
                    self.batch.flush(context, Primitive::Triangles, Some((define, &texture)));
                }
            }
        }
        let drop = if on_screen { (size / 24.0).round().max(1.0) } else { size / 30.0 };
        for shift in words.shadow.then_some(drop).into_iter().chain([0.0]) {
            for (at, mark) in marks() {
                if let Ink::Glyph { face, id, size: own } = &mark.ink {
                    let color = mark.color.unwrap_or(words.color);
                    let color = if shift > 0.0 { Color::BLACK.with_alpha(0.7 * color.a) } else { color };
                    self.add_glyph(context, (face, *id), size * own, (place, snap(at + shift)), faded(color, 1.0));
                }
            }
        }
    }

    fn add_glyph(
        &mut self,
        context: &mut DrawContext,
        (face, id): (&Face, u32),
        size: f32,
        (place, pen): (Affine3A, Vec2),
        color: Color,
    ) {
        let on_screen = context.pass == Pass::Screen;
        let pixels = if on_screen { (size * context.frame.dpi).clamp(1.0, MAX_PIXELS) } else { WORLD_PIXELS };
        let sampling = Sampling { filter: if on_screen { Filter::Linear } else { Filter::Mipmap }, ..Sampling::LINEAR };
        let find =
            |atlas: &mut Option<Atlas>| atlas.get_or_insert_with(|| Atlas::new(sampling)).glyph(face, id, pixels);
        let glyph = find(&mut self.atlases[usize::from(on_screen)]).or_else(|| {
            // The atlas is full: draw what needs it, and start another.
            self.flush_letters(context);
            self.atlases[usize::from(on_screen)] = None;
            find(&mut self.atlases[usize::from(on_screen)])
        });
        if let Some(glyph) = glyph.filter(|glyph| glyph.size != Vec2::ZERO) {
            let uv = [glyph.in_atlas, glyph.size].map(|texels| texels / Atlas::SIDE as f32);
            self.batch.quad(place, [pen + glyph.offset * size / pixels, glyph.size * size / pixels], uv, color.srgb());
        }
    }

    pub(super) fn flush_letters(&mut self, context: &mut DrawContext) {
        let Some(atlas) = &mut self.atlases[usize::from(context.pass == Pass::Screen)] else { return };
        if std::mem::take(&mut atlas.changed) {
            atlas.texture.update_mipmaps();
        }
        self.batch.flush(context, Primitive::Triangles, Some(("GLYPHS", &atlas.texture)));
    }
}
