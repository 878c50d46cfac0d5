//! The look of the engine's own panels.

use glam::Vec2;

use crate::core::data::Color;
use crate::systems::overlay::Overlay;

pub(crate) const TEXT_SIZE: f32 = 14.0;
pub(crate) const PADDING: f32 = 10.0;
pub(crate) const PANEL: Color = Color::hex(0x11131a).with_alpha(0.92);
pub(crate) const PLAIN: Color = Color::hex(0xe8e6e1);
pub(crate) const DIM: Color = Color::hex(0x9096a3);
pub(crate) const ACCENT: Color = Color::hex(0xffc46b);
pub(crate) const ERROR: Color = Color::hex(0xff6b5e);
pub(crate) const CODE: Color = Color::hex(0x9fd4ff);

pub(crate) type Line = (String, Color);

pub(crate) fn cell() -> Vec2 {
    Overlay::cell(TEXT_SIZE)
}

/// How many characters fit across a panel of this width.
pub(crate) fn columns(width: f32) -> usize {
    (((width - 2.0 * PADDING) / cell().x) as usize).max(8)
}

/// Breaks text into lines of at most `columns` characters, at spaces where there are any.
pub(crate) fn wrap(text: &str, color: Color, columns: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    for line in text.replace('\t', "    ").lines() {
        let mut rest: &[char] = &line.chars().collect::<Vec<_>>();
        while rest.len() > columns {
            let end = rest[..columns]
                .iter()
                .rposition(|c| *c == ' ')
                .filter(|at| *at > columns / 2)
                .map_or(columns, |at| at + 1);
            lines.push((rest[..end].iter().collect(), color));
            rest = &rest[end..];
        }
        lines.push((rest.iter().collect(), color));
    }
    lines
}

pub(crate) fn write_lines(overlay: &mut Overlay, at: Vec2, lines: &[Line]) {
    for (row, (text, color)) in lines.iter().enumerate() {
        overlay.text(at + Vec2::Y * cell().y * row as f32, text, TEXT_SIZE, *color);
    }
}
