//! Draws the unfixed errors at the top of the picture, and the log's notice at the bottom.

use glam::Vec2;

use super::style::{self, CODE, DIM, ERROR, PADDING, PANEL, PLAIN};
use crate::app::game::{Game, Log, Notice};
use crate::core::data::Diagnostic;
use crate::systems::overlay::Overlay;

/// The most of the screen's height that errors cover: the game goes on behind them.
const SHARE: f32 = 0.55;

pub(crate) fn draw(log: &Log, overlay: &mut Overlay, screen: Vec2) {
    if !log.is_for_players {
        draw_errors(log.standing(), overlay, screen);
    }
    if let Some(notice) = log.notice() {
        draw_notice(notice, overlay, screen);
    }
}

/// What the engine asks before it fetches a host's files, in the middle.
pub(crate) fn draw_question(game: &Game, overlay: &mut Overlay, screen: Vec2) {
    let Some(question) = game.question_of_packs() else { return };
    let width = screen.x.min(720.0);
    let paragraphs = [
        (&*format!("{question:.1000}"), PLAIN),
        ("", DIM),
        ("They are used for this game only, and reach nothing else on this machine.", DIM),
        ("", DIM),
        ("Y: fetch them and join      N: stay out", PLAIN),
    ];
    let lines = paragraphs.map(|(text, color)| match text {
        "" => vec![(String::new(), color)],
        _ => style::wrap(text, color, style::columns(width - 4.0 * PADDING)),
    });
    let lines = lines.concat();
    let size = Vec2::new(width, lines.len() as f32 * style::cell().y + 6.0 * PADDING);
    overlay.rect(Vec2::ZERO, screen, crate::core::data::Color::BLACK.with_alpha(0.6));
    overlay.rect((screen - size) / 2.0, size, PANEL.with_alpha(1.0));
    style::write_lines(overlay, (screen - size) / 2.0 + 3.0 * PADDING, &lines);
}

fn draw_notice(notice: &Notice, overlay: &mut Overlay, screen: Vec2) {
    let lines = style::wrap(&format!("{:.400}", notice.text), PLAIN, style::columns(screen.x - 4.0));
    let height = lines.len() as f32 * style::cell().y + 2.0 * PADDING;
    let corner = Vec2::new(0.0, screen.y - height);
    overlay.rect(corner, Vec2::new(screen.x, height), PANEL);
    overlay.rect(corner, Vec2::new(4.0, height), if notice.is_failure { ERROR } else { DIM });
    style::write_lines(overlay, corner + Vec2::new(4.0 + PADDING, PADDING), &lines);
}

fn draw_errors(diagnostics: &[Diagnostic], overlay: &mut Overlay, screen: Vec2) {
    let errors: Vec<&Diagnostic> = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).collect();
    let (columns, rows) = (style::columns(screen.x - 4.0), ((screen.y * SHARE / style::cell().y) as usize).max(4));
    let mut lines = Vec::new();
    for (index, error) in errors.iter().enumerate() {
        let place = error.location.as_ref().map_or("error".to_owned(), ToString::to_string);
        let mut block = [style::wrap(&place, ERROR, columns), style::wrap(&error.message, PLAIN, columns)].concat();
        if let Some(location) = error.location.as_ref().filter(|location| !location.source.is_empty()) {
            block.extend(style::wrap(&format!("{:>5} | {:.200}", location.line, location.source), CODE, columns));
        }
        block.extend(error.stack.iter().flat_map(|call| style::wrap(&format!("      at {call}"), DIM, columns)));
        if index > 0 && lines.len() + block.len() >= rows {
            lines.push((format!("and {} more in the log", errors.len() - index), DIM));
            break;
        }
        lines.extend((index > 0).then(|| (String::new(), DIM)).into_iter().chain(block.into_iter().take(rows)));
    }
    if !lines.is_empty() {
        let height = lines.len() as f32 * style::cell().y + 2.0 * PADDING;
        overlay.rect(Vec2::ZERO, Vec2::new(screen.x, height), PANEL);
        overlay.rect(Vec2::ZERO, Vec2::new(4.0, height), ERROR);
        style::write_lines(overlay, Vec2::new(4.0 + PADDING, PADDING), &lines);
    }
}
