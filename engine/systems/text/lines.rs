//! Turns parley's lines into marks. Their heights go by the size of the type and not by each font's own figures, so a
//! letter from another font never moves a line.

use std::hash::BuildHasher;
use std::sync::Arc;

use glam::Vec2;
use parley::{PositionedLayoutItem, Run};
use rustc_hash::FxBuildHasher;
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};

use super::block::{BASELINE, Block, Face, Ink, LINE, Line, Mark};
use super::markup::{Span, Styled};
use super::shaper::EM;

/// Between lines of the scripts from Arabic to Balinese, whose letters reach further up and down.
const TALL_LEADING: f32 = 0.35;
/// What a bold letter's strokes gain where no font has that weight.
const THICKENING: f32 = 0.05;
/// The height of the middle of an icon or a key's cap above the baseline.
const MIDDLE: f32 = 0.33;

pub(super) fn place(layout: parley::Layout<usize>, styled: &Styled, cell: Option<f32>) -> Block {
    let is_tall = styled.text.contains(|letter| ('\u{600}'..'\u{1c00}').contains(&letter));
    let mut writer = Writer { block: Block::default(), styled, cell, pen: Vec2::ZERO };
    for line in layout.lines() {
        let bytes = line.text_range();
        let first = styled.spans.partition_point(|span| span.bytes.end <= bytes.start);
        let spans = styled.spans[first..].iter().take_while(|span| span.bytes.start < bytes.end);
        let size = spans.map(|span| span.look.size).reduce(f32::max).unwrap_or(1.0);
        let top = writer.block.size.y + if is_tall && !writer.block.lines.is_empty() { TALL_LEADING } else { 0.0 };
        let (start, metrics, mut last_run) = (writer.block.marks.len(), line.metrics(), None);
        writer.pen = Vec2::new(0.0, top + BASELINE * size);
        for item in line.items() {
            match item {
                // A run comes once for each of its colours.
                PositionedLayoutItem::GlyphRun(part) if last_run != Some(part.run().index()) => {
                    last_run = Some(part.run().index());
                    writer.pen.x = if cell.is_some() { writer.pen.x } else { part.offset() / EM };
                    writer.run(part.run());
                }
                PositionedLayoutItem::GlyphRun(_) => {}
                PositionedLayoutItem::InlineBox(icon) => writer.icon(&styled.spans[icon.id as usize], icon.x / EM),
            }
        }
        let mut width = (metrics.advance - metrics.hanging_advance) / EM;
        if bytes.end < styled.text.len() && styled.text[..bytes.end].ends_with('\u{ad}') && !layout.is_rtl() {
            width += writer.hyphen(start, width, bytes.end - 1);
        }
        let block = &mut writer.block;
        block.lines.push(Line { marks: start..block.marks.len(), width });
        block.size = Vec2::new(block.size.x.max(width), top + LINE * size);
    }
    writer.block.letters.sort_unstable();
    Block { layout, ..writer.block }
}

struct Writer<'a> {
    block: Block,
    styled: &'a Styled,
    cell: Option<f32>,
    pen: Vec2,
}

impl Writer<'_> {
    fn run(&mut self, run: &Run<usize>) {
        let face = Arc::new(face_of(run));
        for cluster in run.visual_clusters() {
            let (span, bytes, start) = (&self.styled.spans[cluster.style().brush], cluster.text_range(), self.pen);
            self.block.letters.push(bytes.start);
            if cluster.is_hard_line_break() {
                continue;
            }
            let mark = |ink, at| Mark { ink, at, color: span.look.color, byte: bytes.start };
            let (size, first) = (span.look.size, self.block.marks.len());
            for glyph in cluster.glyphs() {
                let at = self.pen + Vec2::new(glyph.x, glyph.y) / EM;
                self.block.marks.push(mark(Ink::Glyph { face: face.clone(), id: glyph.id, size }, at));
                self.pen.x += glyph.advance / EM;
            }
            if let Some(cell) = self.cell {
                self.pen.x = start.x + cell * self.styled.text[bytes.clone()].chars().count() as f32;
            }
            // How far each bar's top is below the baseline, its height and its opacity.
            let bars = [
                (span.look.is_key, -MIDDLE - 0.56, 1.12, 0.2),
                (span.look.is_key, -MIDDLE + 0.48, 0.08, 0.45),
                (span.look.underline, 0.1, 0.06, 1.0),
                (span.look.strikeout, -0.3, 0.06, 1.0),
            ];
            let bars = bars.into_iter().filter(|(is_on, ..)| *is_on).map(|(_, top, height, opacity)| {
                let ink = Ink::Bar { size: Vec2::new(self.pen.x - start.x, height * size), opacity };
                mark(ink, start + Vec2::Y * top * size)
            });
            self.block.marks.splice(first..first, bars);
        }
    }

    fn icon(&mut self, span: &Span, x: f32) {
        if let Some((image, size)) = span.icon.clone().zip(span.icon_size()) {
            let at = Vec2::new(x, self.pen.y - MIDDLE * span.look.size - size.y / 2.0);
            self.block.letters.push(span.bytes.start);
            self.block.marks.push(Mark { ink: Ink::Icon { image, size }, at, color: None, byte: span.bytes.start });
        }
    }

    /// Shows the soft hyphen at which a line broke, as the line's last glyph looks. Returns its width.
    fn hyphen(&mut self, first_mark: usize, x: f32, byte: usize) -> f32 {
        let hyphen = self.block.marks[first_mark..].iter().rev().find_map(|last| {
            let Ink::Glyph { face, size, .. } = &last.ink else { return None };
            let font = FontRef::from_index(face.font.data.data(), face.font.index).ok()?;
            let id = font.charmap().map('-')?;
            let width = font.glyph_metrics(Size::new(EM), LocationRef::default()).advance_width(id)? / EM * size;
            let ink = Ink::Glyph { face: face.clone(), id: id.to_u32(), size: *size };
            Some((Mark { ink, at: self.pen.with_x(x), color: last.color, byte: byte - 1 }, width))
        });
        let (mark, width) = hyphen.unzip();
        self.block.marks.extend(mark);
        width.unwrap_or(0.0)
    }
}

fn face_of(run: &Run<usize>) -> Face {
    let (font, synthesis) = (run.font().clone(), run.synthesis());
    let coordinates = Vec::from_iter(run.normalized_coords().iter().map(|it| it.to_bits()));
    // A thin font at the usual weight counts as too light for parley, and is meant as it is.
    let is_thickened = synthesis.embolden() && run.font_attrs().weight.value() > 500.0;
    let id =
        FxBuildHasher.hash_one((font.data.id(), font.index, &coordinates, is_thickened, synthesis.skew().is_some()));
    let (thickening, slant) = (if is_thickened { THICKENING } else { 0.0 }, synthesis.skew().map_or(0.0, |_| 0.2));
    Face { font, coordinates, thickening, slant, id }
}
