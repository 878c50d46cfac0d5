//! Text that is shaped and broken into lines. All lengths are in heights of the type, right and down.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;
use parley::{Affinity, Cursor, FontData, Selection};

use super::shaper::EM;
use crate::core::data::Color;
use crate::systems::image::Image;

/// The height of a line, and from its top to its baseline.
pub(crate) const LINE: f32 = 1.25;
pub(super) const BASELINE: f32 = 0.95;

/// A font in one weight and slant.
pub(crate) struct Face {
    pub(super) font: FontData,
    /// Of a variable font's axes.
    pub(super) coordinates: Vec<i16>,
    /// How much thicker its strokes are drawn, and how far it leans for each unit of height, where no file has the look.
    pub(super) thickening: f32,
    pub(super) slant: f32,
    /// The same for faces that look the same.
    pub id: u64,
}

pub(crate) enum Ink {
    Glyph {
        face: Arc<Face>,
        id: u32,
        size: f32,
    },
    Icon {
        image: Arc<Image>,
        size: Vec2,
    },
    /// A line under or through letters, or a key's cap.
    Bar {
        size: Vec2,
        opacity: f32,
    },
}

/// One thing to draw.
pub(crate) struct Mark {
    pub ink: Ink,
    /// A glyph's pen, or the top left corner of anything else.
    pub at: Vec2,
    /// In place of the text's own.
    pub color: Option<Color>,
    /// The byte of the text at which its letter starts.
    pub(super) byte: usize,
}

pub(super) struct Line {
    pub marks: Range<usize>,
    pub width: f32,
}

#[derive(Default)]
pub(crate) struct Block {
    pub size: Vec2,
    pub(super) marks: Vec<Mark>,
    pub(super) lines: Vec<Line>,
    /// The byte at which each letter starts, in the order of reading.
    pub(super) letters: Vec<usize>,
    pub(super) layout: parley::Layout<usize>,
}

impl Block {
    pub(crate) fn is_right_to_left(&self) -> bool {
        self.layout.is_rtl()
    }

    pub(crate) fn letter_count(&self) -> usize {
        self.letters.len()
    }

    /// The marks of the first share `reveal` of the letters, each with its place when the point `anchor` of the block
    /// is at the origin. Lines are aligned to match, but for the left, where they start on the side that they are read
    /// from.
    pub(crate) fn marks(&self, anchor: Vec2, reveal: f32) -> impl Iterator<Item = (Vec2, &Mark)> {
        let end = self.letters.get((reveal * self.letters.len() as f32 + 1e-3) as usize).copied().unwrap_or(usize::MAX);
        let align = if anchor.x == 0.0 && self.is_right_to_left() { 1.0 } else { anchor.x };
        self.lines.iter().flat_map(move |line| {
            let start = Vec2::X * (self.size.x - line.width) * align - anchor * self.size;
            self.marks[line.marks.clone()].iter().filter(move |it| it.byte < end).map(move |it| (start + it.at, it))
        })
    }

    /// Whether some letter is in no font.
    pub(super) fn lacks_glyph(&self) -> bool {
        self.marks.iter().any(|mark| matches!(mark.ink, Ink::Glyph { id: 0, .. }))
    }

    /// From left to right of the first line, with the spaces at its end.
    pub(crate) fn extent(&self) -> Range<f32> {
        let metrics = self.layout.get(0).map(|line| *line.metrics()).unwrap_or_default();
        metrics.offset / EM..(metrics.offset + metrics.advance) / EM
    }

    fn cursor(&self, byte: usize) -> Cursor {
        Cursor::from_byte_index(&self.layout, byte, Affinity::Upstream)
    }

    /// Where a caret is that follows so many bytes.
    pub(crate) fn caret(&self, byte: usize) -> f32 {
        self.cursor(byte).geometry(&self.layout, 0.0).x0 as f32 / EM
    }

    /// The caret that is nearest to a place along the first line.
    pub(crate) fn byte_at(&self, x: f32) -> usize {
        Cursor::from_point(&self.layout, x * EM, 0.0).index()
    }

    /// What some bytes cover. Where directions mix, that is in several pieces.
    pub(crate) fn pieces(&self, bytes: Range<usize>) -> Vec<Range<f32>> {
        let boxes = Selection::new(self.cursor(bytes.start), self.cursor(bytes.end)).geometry(&self.layout);
        boxes.into_iter().map(|(it, _)| it.x0 as f32 / EM..it.x1 as f32 / EM).collect()
    }
}
