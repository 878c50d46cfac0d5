//! The rows of a tree of entities.

use egui::{Align2, FontId, Rect, Response, ScrollArea, Sense, Ui, vec2};

use crate::tools::editor::theme::{ACCENT, DIM, RAISED, ROW_HEIGHT};

const INDENT: f32 = 14.0;

/// How far a list is scrolled, and how much of it shows.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowWindow {
    offset: f32,
    height: f32,
}

impl RowWindow {
    /// Lays out the rows that are in view, after scrolling to `revealed` if that is not.
    pub(crate) fn show(
        self,
        ui: &mut Ui,
        count: usize,
        revealed: Option<usize>,
        mut row: impl FnMut(&mut Ui, usize),
    ) -> RowWindow {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut area = ScrollArea::vertical().auto_shrink(false).drag_to_scroll(false).min_scrolled_height(0.0);
        let is_hidden = |top: &f32| *top < self.offset || top + ROW_HEIGHT > self.offset + self.height;
        if let Some(top) = revealed.map(|index| index as f32 * ROW_HEIGHT).filter(is_hidden) {
            area = area.vertical_scroll_offset((top - self.height / 2.0).max(0.0));
        }
        let output = area.show_rows(ui, ROW_HEIGHT, count, |ui, rows| rows.for_each(|index| row(ui, index)));
        RowWindow { offset: output.state.offset.y, height: output.inner_rect.height() }
    }
}

pub(crate) struct RowLook<'a> {
    pub icon: &'a str,
    pub name: &'a str,
    pub color: egui::Color32,
    pub depth: usize,
    /// `None` if nothing is below it.
    pub is_folded: Option<bool>,
    pub is_selected: bool,
}

impl RowLook<'_> {
    /// Also returns whether its arrow was clicked.
    pub(crate) fn show(&self, ui: &mut Ui, id: egui::Id) -> (Response, bool) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        let response = ui.interact(rect, id, Sense::CLICK | Sense::DRAG);
        let (painter, font) = (ui.painter(), FontId::proportional(13.0));
        if self.is_selected || response.hovered() {
            painter.rect_filled(rect, 4.0, if self.is_selected { ui.visuals().selection.bg_fill } else { RAISED });
        }
        let start = rect.left_center() + vec2(self.depth as f32 * INDENT + 4.0, 0.0);
        let tint = if self.is_selected { ACCENT } else { DIM };
        painter.text(start + vec2(8.0, 0.0), Align2::CENTER_CENTER, self.icon, font.clone(), tint);
        painter.text(start + vec2(21.0, 0.0), Align2::LEFT_CENTER, self.name, font.clone(), self.color);
        let Some(is_folded) = self.is_folded else { return (response, false) };
        let arrow = Rect::from_center_size(start - vec2(7.0, 0.0), vec2(INDENT, ROW_HEIGHT));
        painter.text(arrow.center(), Align2::CENTER_CENTER, if is_folded { "⏵" } else { "⏷" }, font, DIM);
        (response, ui.interact(arrow, id.with("fold"), Sense::CLICK).clicked())
    }
}
