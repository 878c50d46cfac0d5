//! Along the bottom: the log or the browser, and the timeline.

use egui::{Label, Rect, RichText, ScrollArea, Sense, Stroke, Ui, lerp, vec2};

use super::Command;
use super::browser::Browser;
use crate::app::game::{Entry, Game};
use crate::tools::editor::theme::{self, ACCENT, AXES, DIM, ERROR, RAISED, ROW_HEIGHT, TEXT, WELL};
use crate::tools::editor::thumbnails::Thumbnails;
use crate::tools::editor::workspace::{Mode, Workspace};

#[derive(Default)]
pub(crate) struct Drawer {
    shows_resources: bool,
    browser: Browser,
}

impl Drawer {
    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        thumbnails: &mut Thumbnails,
        workspace: &mut Workspace,
        game: &mut Game,
        commands: &mut Vec<Command>,
    ) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.shows_resources, false, "Log");
            ui.selectable_value(&mut self.shows_resources, true, "Resources");
            ui.separator();
            timeline(ui, workspace, game);
        });
        if self.shows_resources { self.browser.show(ui, thumbnails, workspace, game, commands) } else { log(ui, game) }
    }
}

fn log(ui: &mut Ui, game: &Game) {
    let entries = game.log.entries();
    egui::Frame::new().fill(WELL).corner_radius(4).inner_margin(5).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        let (area, height) =
            (ScrollArea::vertical().min_scrolled_height(0.0), ui.text_style_height(&egui::TextStyle::Monospace));
        area.auto_shrink(false).stick_to_bottom(true).show_rows(ui, height, entries.len(), |ui, rows| {
            for entry in entries.range(rows) {
                let (text, color) = match entry {
                    Entry::Printed(line) => (line.clone(), TEXT),
                    Entry::Note(note) => (note.clone(), DIM),
                    Entry::Diagnostic(diagnostic) => {
                        (diagnostic.to_string(), if diagnostic.is_error() { ERROR } else { ACCENT })
                    }
                };
                let first = RichText::new(text.lines().next().unwrap_or_default()).monospace().color(color);
                let line = ui.add(Label::new(first).truncate());
                if text.contains('\n') {
                    line.on_hover_text(RichText::new(text).monospace());
                }
            }
        });
    });
}

/// The last minute of play, to drag along. Reloads, and so edits, are marked on it.
fn timeline(ui: &mut Ui, workspace: &mut Workspace, game: &mut Game) {
    let Some((range, reloads)) =
        game.history().filter(|_| workspace.mode != Mode::Stopped).map(|it| (it.range(), it.reloads()))
    else {
        ui.label(theme::dim("Play or run the game, and its last minute is here to rewind."));
        return;
    };
    let (first, last, now) = (*range.start(), *range.end(), game.simulation().state().tick);
    let mut wanted = ui.button("⏴").on_hover_text("A tick back").clicked().then(|| now.saturating_sub(1));
    if ui.button("⏵").on_hover_text("A tick on").clicked() {
        wanted = Some(now + 1);
        if now >= last {
            game.tick(crate::core::input::Input::default());
        }
    }
    let (response, painter) =
        ui.allocate_painter(vec2((ui.available_width() - 160.0).max(40.0), ROW_HEIGHT), Sense::CLICK | Sense::DRAG);
    let (bar, span) = (response.rect.shrink2(vec2(6.0, 6.0)), (last - first).max(1) as f32);
    let x = |tick: u64| lerp(bar.x_range(), tick.saturating_sub(first) as f32 / span);
    painter.rect_filled(bar, 4.0, RAISED);
    painter.rect_filled(Rect::from_x_y_ranges(bar.left()..=x(now), bar.y_range()), 4.0, ui.visuals().selection.bg_fill);
    reloads
        .into_iter()
        .for_each(|tick| _ = painter.vline(x(tick), bar.y_range().expand(2.0), Stroke::new(1.5, AXES[2])));
    painter.circle_filled(egui::pos2(x(now), bar.center().y), 6.0, ACCENT);
    if let Some(at) = response.interact_pointer_pos() {
        wanted = Some(first + (((at.x - bar.left()) / bar.width()).clamp(0.0, 1.0) * span).round() as u64);
    }
    ui.label(format!("tick {now}"));
    ui.label(theme::dim(format!("{:.2} s back", last.saturating_sub(now) as f64 * game.simulation().state().dt)));
    if let Some(tick) = wanted {
        workspace.mode = Mode::Paused;
        if tick != game.simulation().state().tick {
            game.seek(tick);
        }
    }
}
