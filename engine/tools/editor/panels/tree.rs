//! The scene's entities, each below its parent. Only the rows in view are laid out.

use std::collections::BTreeSet;

use egui::{Align2, FontId, Rect, ScrollArea, Sense, Stroke, StrokeKind, TextEdit, Ui, vec2};
use rustc_hash::FxHashSet;

use super::Command;
use crate::core::data::Entity;
use crate::core::world::Node;
use crate::tools::editor::names;
use crate::tools::editor::theme::{self, ACCENT, DIM, RAISED, ROW_HEIGHT, TEXT};
use crate::tools::editor::workspace::Workspace;

const INDENT: f32 = 14.0;
/// In a scene of more entities, those that have others written inside them begin folded.
const MAX_UNFOLDED: usize = 40;

struct Row {
    /// `None` for the scene, or the root of the prefab.
    entity: Option<Entity>,
    depth: usize,
    has_children: bool,
}

#[derive(Default)]
pub(crate) struct Tree {
    /// The scene or prefab that is listed.
    source: String,
    filter: String,
    folded: BTreeSet<String>,
    rows: Vec<Row>,
    /// The generation that `rows` are of.
    listed: Option<u64>,
    /// The selection that has been scrolled to.
    revealed: String,
    /// How far the list is scrolled, and how much of it shows.
    window: (f32, f32),
}

impl Tree {
    /// Adds the rows of an entity and of what shows below it, if it is one at the top.
    fn add_rows(&self, workspace: &Workspace, top: Entity, rows: &mut Vec<Row>) {
        let (world, keys) = (&workspace.edit_world.state.world, workspace.members.keys());
        let is_listed = |entity: Entity| keys.get(&entity).is_some_and(|key| !key.is_empty());
        let mut waiting =
            Vec::from_iter((is_listed(top) && !world.parent(top).is_some_and(is_listed)).then_some((top, 1)));
        let filter = self.filter.to_lowercase();
        while let Some((entity, depth)) = waiting.pop() {
            let (key, node) = (&keys[&entity], world.get::<Node>(entity));
            let children: Vec<_> =
                node.iter().flat_map(|node| &node.children).filter(|it| keys.contains_key(*it)).collect();
            if filter.is_empty() {
                rows.push(Row { entity: Some(entity), depth, has_children: !children.is_empty() });
            } else if names::last(key).to_lowercase().contains(&filter) {
                rows.push(Row { entity: Some(entity), depth: 1, has_children: false });
            }
            if !filter.is_empty() || !self.folded.contains(key) {
                waiting.extend(children.into_iter().rev().map(|child| (*child, depth + 1)));
            }
        }
    }

    fn list(&mut self, workspace: &Workspace) {
        let changes = self.listed.and_then(|listed| workspace.changes.since(listed));
        let moved = changes.map(|changes| {
            let of_tree = changes.filter(|change| change.is_of_tree);
            FxHashSet::from_iter(of_tree.flat_map(|it| it.parents.into_iter().flatten().chain([it.entity])))
        });
        match moved {
            Some(moved) if moved.is_empty() => {}
            Some(moved) if self.filter.is_empty() => self.list_again(workspace, &moved),
            _ => {
                let mut rows = vec![Row { entity: None, depth: 0, has_children: false }];
                workspace.members.keys().keys().for_each(|entity| self.add_rows(workspace, *entity, &mut rows));
                self.rows = rows;
            }
        }
        self.listed = Some(workspace.changes.generation);
    }

    /// Makes new rows for each entity at the top that had one of these below it, or has now.
    fn list_again(&mut self, workspace: &Workspace, moved: &FxHashSet<Entity>) {
        let world = &workspace.edit_world.state.world;
        let (mut tops, mut top) = (BTreeSet::from_iter(moved.iter().flat_map(|it| world.lineage(*it))), None);
        for row in &self.rows {
            top = if row.depth == 1 { row.entity } else { top };
            if row.entity.is_some_and(|entity| moved.contains(&entity)) {
                tops.extend(top);
            }
        }
        for top in tops {
            let start = self.rows.iter().position(|row| row.depth == 1 && row.entity >= Some(top));
            let (start, mut rows) = (start.unwrap_or(self.rows.len()), Vec::new());
            let old = self.rows[start..].iter().take_while(|row| row.depth > 1 || row.entity == Some(top)).count();
            self.add_rows(workspace, top, &mut rows);
            self.rows.splice(start..start + old, rows);
        }
    }

    /// Unfolds what hides the selection, and returns how far to scroll to it.
    fn reveal(&mut self, workspace: &Workspace, pitch: f32) -> Option<f32> {
        self.revealed.clone_from(&workspace.selection);
        let (world, entity) = (&workspace.edit_world.state.world, workspace.members.entity(&workspace.selection)?);
        let above: Vec<_> = world.lineage(entity).skip(1).collect();
        for key in above.iter().filter_map(|above| workspace.members.keys().get(above)) {
            self.listed.take_if(|_| self.folded.remove(key));
        }
        self.list(workspace);
        let wanted = Some(entity).filter(|_| !workspace.selection.is_empty());
        let top = self.rows.iter().position(|row| row.entity == wanted)? as f32 * pitch;
        let (offset, height) = self.window;
        (top < offset || top + pitch > offset + height).then(|| (top - height / 2.0).max(0.0))
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, workspace: &Workspace, commands: &mut Vec<Command>) {
        if self.source != workspace.source {
            let outers = workspace.members.iter().filter_map(|(key, _)| names::outer(key)).map(str::to_owned);
            let is_large = workspace.members.iter().count() > MAX_UNFOLDED;
            *self = Tree {
                source: workspace.source.clone(),
                folded: outers.filter(|_| is_large).collect(),
                ..Tree::default()
            };
        }
        let filter = ui.add(TextEdit::singleline(&mut self.filter).hint_text("Find").desired_width(f32::INFINITY));
        self.listed.take_if(|_| filter.changed());
        if self.listed != Some(workspace.changes.generation) {
            self.list(workspace);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut area = ScrollArea::vertical().auto_shrink(false).drag_to_scroll(false);
        if let Some(offset) =
            (self.revealed != workspace.selection).then(|| self.reveal(workspace, ROW_HEIGHT)).flatten()
        {
            area = area.vertical_scroll_offset(offset);
        }
        let output = area.show_rows(ui, ROW_HEIGHT, self.rows.len(), |ui, rows| {
            rows.for_each(|index| self.row(ui, index, workspace, commands));
        });
        self.window = (output.state.offset.y, output.inner_rect.height());
    }

    fn row(&mut self, ui: &mut Ui, index: usize, workspace: &Workspace, commands: &mut Vec<Command>) {
        let Row { entity, depth, has_children } = &self.rows[index];
        let key = &entity.and_then(|entity| workspace.members.keys().get(&entity).cloned()).unwrap_or_default();
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        let response = ui.interact(rect, ui.id().with(key), Sense::CLICK | Sense::DRAG);
        let (painter, is_selected) = (ui.painter(), *key == workspace.selection && workspace.opened.is_none());
        if is_selected || response.hovered() {
            painter.rect_filled(rect, 4.0, if is_selected { ui.visuals().selection.bg_fill } else { RAISED });
        }
        let start = rect.left_center() + vec2(*depth as f32 * INDENT + 4.0, 0.0);
        let (icon, name) = match workspace.members.entity(key).filter(|_| !key.is_empty()) {
            Some(entity) => (theme::icon(&workspace.edit_world.state.world, entity), names::last(key)),
            None => ("🌐", names::last(&workspace.source)),
        };
        let font = FontId::proportional(13.0);
        painter.text(
            start + vec2(8.0, 0.0),
            Align2::CENTER_CENTER,
            icon,
            font.clone(),
            if is_selected { ACCENT } else { DIM },
        );
        painter.text(start + vec2(21.0, 0.0), Align2::LEFT_CENTER, name, font.clone(), TEXT);
        if *has_children {
            let arrow = Rect::from_center_size(start - vec2(7.0, 0.0), vec2(INDENT, ROW_HEIGHT));
            painter.text(
                arrow.center(),
                Align2::CENTER_CENTER,
                if self.folded.contains(key) { "⏵" } else { "⏷" },
                font,
                DIM,
            );
            if ui.interact(arrow, response.id.with("fold"), Sense::CLICK).clicked() {
                _ = self.folded.remove(key) || self.folded.insert(key.clone());
                self.listed = None;
            }
        }
        if !key.is_empty() {
            response.dnd_set_drag_payload(key.clone());
        }
        if response.dnd_hover_payload::<String>().is_some_and(|dragged| *dragged != *key) {
            painter.rect_stroke(rect, 4.0, Stroke::new(1.0, ACCENT), StrokeKind::Inside);
        }
        if let Some(dragged) = response.dnd_release_payload::<String>().filter(|dragged| **dragged != *key) {
            commands.push(Command::Reparent { key: String::clone(&dragged), parent: key.clone() });
        } else if response.clicked() || response.secondary_clicked() {
            commands.push(Command::Select(key.clone()));
            commands.extend(response.double_clicked().then_some(Command::Frame));
        }
        if !key.is_empty() {
            response.context_menu(|ui| super::toolbar::entity_menu(ui, commands));
        }
    }
}
