//! Text with a look for each stretch of it, and the tags from which that is read.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;

use crate::core::data::{Color, Data, DataError, Rule, Value};
use crate::systems::image::Image;
use crate::systems::language::ISOLATES;

/// The tags that stay open until they are closed.
const PAIRED: [&str; 6] = ["b", "i", "u", "s", "color", "size"];
const MAX_TAG: usize = 256;
/// What an icon takes the place of.
const OBJECT: char = '\u{fffc}';

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Look {
    pub color: Option<Color>,
    /// Times the text's own.
    pub size: f32,
    pub bold: bool,
    pub italic: bool,
    pub underline: bool,
    pub strikeout: bool,
    /// It is a key's label, on its cap.
    pub is_key: bool,
}

impl Look {
    pub(super) const PLAIN: Look =
        Look { color: None, size: 1.0, bold: false, italic: false, underline: false, strikeout: false, is_key: false };
}

#[derive(Clone)]
pub(super) struct Span {
    pub bytes: Range<usize>,
    pub look: Look,
    pub icon: Option<Arc<Image>>,
}

impl Span {
    pub(super) fn icon_size(&self) -> Option<Vec2> {
        let pixels = self.icon.as_ref()?.size().as_vec2();
        Some(Vec2::new((pixels.x / pixels.y).min(16.0), 1.0) * 1.1 * self.look.size)
    }
}

/// The spans cover the text, and none is empty.
#[derive(Default)]
pub(super) struct Styled {
    pub text: String,
    pub spans: Vec<Span>,
}

/// What tags name.
pub(super) trait Names {
    fn icon(&self, name: &str) -> Result<Arc<Image>, DataError>;
    fn key(&self, action: &str) -> Result<String, DataError>;
}

/// Makes a text read as itself among tags.
pub(crate) fn escape(text: &str) -> String {
    text.replace('[', "[[")
}

impl Styled {
    pub(super) fn plain(text: &str, look: Look) -> Styled {
        let mut styled = Styled::default();
        styled.push(without_last_break(text), look);
        styled
    }

    /// What is no tag stays as text, and so does a tag that is at fault, which `report` is told of.
    pub(super) fn parse(markup: &str, names: &impl Names, mut report: impl FnMut(DataError)) -> Styled {
        let (mut styled, mut open, mut rest) = (Styled::default(), Vec::new(), without_last_break(markup));
        let look = |open: &[(&str, Look)]| open.last().map_or(Look::PLAIN, |(_, look)| *look);
        while let Some((before, after)) = rest.split_once('[') {
            styled.push(before, look(&open));
            let end = after.bytes().take(MAX_TAG).position(|it| it == b']' || it == b'[');
            let tag = end.filter(|end| after[*end..].starts_with(']')).map(|end| &after[..end]);
            let is_taken = |tag: &&str| {
                let (name, argument) = tag.split_once('=').unwrap_or((tag, ""));
                let argument = argument.replace(ISOLATES, "");
                let argument = argument.trim().trim_matches(['"', '\'']);
                let taken = styled.tag(&name.trim().to_lowercase(), argument, look(&open), &mut open, names);
                taken.map_err(|error| report(DataError::new(format!("[{tag}]: {error}")))).unwrap_or(false)
            };
            rest = match tag.filter(is_taken) {
                Some(tag) => &after[tag.len() + 1..],
                None => {
                    styled.push("[", look(&open));
                    after.strip_prefix('[').unwrap_or(after)
                }
            };
        }
        styled.push(rest, look(&open));
        styled
    }

    /// Returns whether it is one.
    fn tag(
        &mut self,
        name: &str,
        argument: &str,
        mut look: Look,
        open: &mut Vec<(&'static str, Look)>,
        names: &impl Names,
    ) -> Result<bool, DataError> {
        let paired = |name: &str| PAIRED.into_iter().find(|it| *it == name.replace("colour", "color"));
        if let Some(closed) = name.strip_prefix('/').and_then(paired) {
            let at = open.iter().rposition(|(name, _)| *name == closed);
            open.truncate(at.ok_or_else(|| DataError::new(format!("no [{closed}] is open")))?);
            return Ok(true);
        }
        match paired(name).unwrap_or(name) {
            "b" => look.bold = true,
            "i" => look.italic = true,
            "u" => look.underline = true,
            "s" => look.strikeout = true,
            "color" => look.color = Some(Color::from_value(&argument.into())?),
            "size" => {
                let size = argument.parse().map_or(argument.into(), Value::Number);
                look.size = f32::from_value(&size).and_then(|it| Rule::Between(0.25, 4.0).check(&size).map(|()| it))?;
            }
            "icon" => {
                let (icon, start) = (Some(names.icon(argument)?), self.text.len());
                self.text.push(OBJECT);
                self.spans.push(Span { bytes: start..self.text.len(), look, icon });
            }
            "key" => {
                let label = format!("\u{2066}\u{a0}{}\u{a0}\u{2069}", names.key(argument)?.replace(' ', "\u{a0}"));
                self.push(&label, Look { is_key: true, size: look.size * 0.9, ..look });
            }
            _ => return Ok(false),
        }
        open.extend(paired(name).map(|name| (name, look)));
        Ok(true)
    }

    /// A tab is four spaces, and other control characters are left out.
    fn push(&mut self, text: &str, look: Look) {
        let start = self.text.len();
        for letter in text.chars() {
            match letter {
                '\t' => self.text.push_str("    "),
                _ if letter == OBJECT || (letter.is_control() && letter != '\n') => {}
                _ => self.text.push(letter),
            }
        }
        match self.spans.last_mut() {
            _ if start == self.text.len() => {}
            Some(last) if last.look == look && last.icon.is_none() => last.bytes.end = self.text.len(),
            _ => self.spans.push(Span { bytes: start..self.text.len(), look, icon: None }),
        }
    }

    /// Its first bytes, and an ellipsis.
    pub(super) fn cut(&self, end: usize) -> Styled {
        let text = self.text[..end].trim_end().to_owned();
        let spans = self.spans.iter().take_while(|span| span.bytes.start < text.len());
        let spans = spans.map(|span| Span { bytes: span.bytes.start..span.bytes.end.min(text.len()), ..span.clone() });
        let mut cut = Styled { spans: spans.collect(), text };
        cut.push("…", cut.spans.last().map_or(Look::PLAIN, |span| Look { is_key: false, ..span.look }));
        cut
    }
}

fn without_last_break(text: &str) -> &str {
    text.strip_suffix('\n').unwrap_or(text)
}
