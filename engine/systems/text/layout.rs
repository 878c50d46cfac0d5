//! Sets text in lines.

use glam::Vec2;

use super::font::{Font, font_with};

/// From one baseline to the next, and from the top of a line to its baseline, in heights of the type.
const LINE: f32 = 1.25;
const BASELINE: f32 = 0.95;

/// A character at its pen position. All lengths here are in heights of the type.
pub(crate) struct PlacedGlyph<'a> {
    pub font: &'a Font,
    pub character: char,
    pub pen: Vec2,
}

pub(crate) struct Layout<'a> {
    pub font: &'a Font,
    /// The room for every character, to keep columns exact.
    pub cell: Option<f32>,
    pub width: Option<f32>,
    /// Whether a word that is wider than `width` goes on in the next line. If not, it overflows.
    pub breaks_words: bool,
    /// The point of the block, from 0 to 1 across and down, that is put at the origin.
    pub anchor: Vec2,
}

impl<'a> Layout<'a> {
    /// The letters of each line, and its width.
    fn lines(&self, text: &str) -> Vec<(Vec<PlacedGlyph<'a>>, f32)> {
        let mut lines: Vec<(Vec<PlacedGlyph>, f32)> = Vec::new();
        for paragraph in text.lines() {
            let (mut line, mut pen, mut inked) = (Vec::new(), 0.0, 0.0);
            for word in paragraph.split_inclusive([' ', '\t']) {
                let (letters, advance) = self.word(word.trim_end_matches([' ', '\t']));
                if pen > 0.0 && self.width.is_some_and(|width| pen + advance > width) {
                    lines.push((std::mem::take(&mut line), inked));
                    pen = 0.0;
                }
                let limit = self.width.filter(|width| self.breaks_words && advance > *width);
                for letter in letters {
                    let start = pen + letter.pen.x;
                    if limit.is_some_and(|limit| start + self.advance(letter.font, letter.character) > limit.max(start))
                        && !line.is_empty()
                    {
                        lines.push((std::mem::take(&mut line), start));
                        pen = -letter.pen.x;
                    }
                    line.push(PlacedGlyph { pen: letter.pen + Vec2::X * pen, ..letter });
                }
                inked = pen + advance;
                pen = inked + self.advance(self.font, ' ') * if word.ends_with('\t') { 4.0 } else { 1.0 };
            }
            lines.push((line, inked));
        }
        lines
    }

    pub(crate) fn measure(&self, text: &str) -> Vec2 {
        self.lines(text).iter().fold(Vec2::ZERO, |size, (_, width)| Vec2::new(size.x.max(*width), size.y + LINE))
    }

    pub(crate) fn set(&self, text: &str) -> Vec<PlacedGlyph<'a>> {
        let lines = self.lines(text);
        let top = -self.anchor.y * lines.len() as f32 * LINE;
        let place = |((letters, width), row): ((Vec<PlacedGlyph<'a>>, f32), u16)| {
            let start = Vec2::new(-self.anchor.x * width, top + f32::from(row) * LINE + BASELINE);
            letters.into_iter().map(move |letter| PlacedGlyph { pen: start + letter.pen, ..letter })
        };
        lines.into_iter().zip(0..=u16::MAX).flat_map(place).collect()
    }

    fn word(&self, word: &str) -> (Vec<PlacedGlyph<'a>>, f32) {
        let (mut letters, mut pen) = (Vec::<PlacedGlyph>::new(), 0.0);
        for character in
            word.chars().filter(|character| !character.is_control() && !matches!(character, '\u{fe0f}' | '\u{feff}'))
        {
            let font = font_with(self.font, character);
            let before = letters.last().filter(|_| self.cell.is_none());
            pen += before.and_then(|before| font.0.horizontal_kern(before.character, character, 1.0)).unwrap_or(0.0);
            letters.push(PlacedGlyph { font, character, pen: Vec2::X * pen });
            pen += self.advance(font, character);
        }
        (letters, pen)
    }

    fn advance(&self, font: &Font, character: char) -> f32 {
        self.cell.unwrap_or_else(|| font.0.metrics(character, 1.0).advance_width)
    }
}
