//! The inspector's rows for what play has changed, each with a button that keeps it in the file.

use std::cell::RefCell;

use egui::{Align, Button, CollapsingHeader, Label, Layout, RichText, Ui, vec2};

use super::widgets::{self, LABEL_WIDTH};
use crate::core::data::Value;
use crate::tools::editor::files::{Path, put, spelling};
use crate::tools::editor::live::{self, LiveValue, LiveValues};
use crate::tools::editor::scene::set;
use crate::tools::editor::theme::{self, LIVE, ROW_HEIGHT};

/// More than this are counted and not listed.
const MAX_OTHERS: usize = 200;

/// Each value is shown once in a pass: below its key's row or, with none, among the others.
pub(crate) struct LiveRows {
    unshown: RefCell<LiveValues>,
    kept: RefCell<Vec<(Path, Value)>>,
    /// The value whose last writer was asked for.
    traced: RefCell<Option<Path>>,
}

impl LiveRows {
    pub(crate) fn new(values: LiveValues) -> LiveRows {
        LiveRows { unshown: RefCell::new(values), kept: RefCell::default(), traced: RefCell::default() }
    }

    /// Must come before any row.
    pub(crate) fn summary(&self, ui: &mut Ui) {
        let values = self.unshown.borrow();
        let keepable = || values.iter().filter(|(_, live)| live.can_be_kept);
        ui.horizontal(|ui| {
            let text = match keepable().count() {
                0 => "Play has changed none of the file's values.".to_owned(),
                1 => "Play has changed 1 value.".to_owned(),
                count => format!("Play has changed {count} values."),
            };
            ui.label(RichText::new(text).color(LIVE));
            if keepable().next().is_some() && ui.button("Keep all").clicked() {
                self.kept.borrow_mut().extend(keepable().map(|(path, live)| (path.clone(), live.value.clone())));
            }
        });
    }

    /// Goes below the row of a key.
    pub(crate) fn below(&self, ui: &mut Ui, path: &[String]) {
        let Some(live) = self.unshown.borrow_mut().remove(path) else { return };
        ui.horizontal(|ui| {
            ui.allocate_ui_with_layout(vec2(LABEL_WIDTH, ROW_HEIGHT), Layout::right_to_left(Align::Center), |ui| {
                ui.set_min_width(LABEL_WIDTH);
                self.buttons(ui, path, &live);
            });
            value(ui, &live);
        });
    }

    /// A row of its own, for a key that has none.
    pub(crate) fn alone(&self, ui: &mut Ui, path: &[String]) {
        let Some(live) = self.unshown.borrow_mut().remove(path) else { return };
        let name = live::name_of(path);
        ui.push_id(path, |ui| {
            widgets::row(ui, &name, |ui| {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    self.buttons(ui, path, &live);
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| value(ui, &live));
                })
            })
        });
    }

    /// All that has not been shown yet.
    pub(crate) fn others(&self, ui: &mut Ui) {
        let paths = Vec::from_iter(self.unshown.borrow().keys().cloned());
        if paths.is_empty() {
            return;
        }
        CollapsingHeader::new(RichText::new("In play").color(LIVE)).default_open(true).show_unindented(ui, |ui| {
            paths.iter().take(MAX_OTHERS).for_each(|path| self.alone(ui, path));
            if paths.len() > MAX_OTHERS {
                ui.label(theme::dim(format!("and {} more", paths.len() - MAX_OTHERS)));
            }
        });
    }

    /// For the menu of a key's label.
    pub(crate) fn menu(&self, ui: &mut Ui, path: &[String]) {
        if ui.button("Who changed this?").clicked() {
            self.traced.replace(Some(path.to_vec()));
            ui.close_menu();
        }
    }

    /// From right to left.
    fn buttons(&self, ui: &mut Ui, path: &[String], live: &LiveValue) {
        ui.spacing_mut().button_padding.x = 4.0;
        let who = ui.add(Button::new(theme::dim("Who?")).small());
        if who.on_hover_text("Who changed this? Goes back to the tick that last did").clicked() {
            self.traced.replace(Some(path.to_vec()));
        }
        if live.can_be_kept {
            let keep = ui.add(Button::new(RichText::new("Keep").color(LIVE)).small());
            if keep.on_hover_text("Write this value to the file").clicked() {
                self.kept.borrow_mut().push((path.to_vec(), live.value.clone()));
            }
        }
    }

    /// Writes what was kept in this pass to an entity's table, and returns the value whose writer was asked for.
    pub(crate) fn finish(self, entity: &mut Value) -> Option<Path> {
        for (path, value) in self.kept.into_inner() {
            if path == ["rotation"] {
                set(entity, "look_at", Value::Nil);
            }
            put(entity, &path, value);
        }
        self.traced.into_inner()
    }
}

fn value(ui: &mut Ui, live: &LiveValue) {
    let text = if live.value.is_nil() { "none".to_owned() } else { spelling::inline(&live.value) };
    ui.add(Label::new(RichText::new(text).color(LIVE)).truncate());
}
