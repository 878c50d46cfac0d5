//! The scene's entities, each below its parent, and in play those that were spawned. Only the rows in view are laid out.

use std::collections::BTreeSet;

use egui::{Frame, Stroke, StrokeKind, TextEdit, TopBottomPanel, Ui};
use rustc_hash::FxHashSet;

use super::Command;
use super::spawned::Spawned;
use super::tree_row::{RowLook, RowWindow};
use crate::app::game::Game;
use crate::core::data::Entity;
use crate::core::world::{Node, World};
use crate::tools::editor::names;
use crate::tools::editor::theme::{self, ACCENT, DIM, ROW_HEIGHT, TEXT};
use crate::tools::editor::workspace::{Mode, Workspace};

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
    spawned: Spawned,
    /// The selection that has been scrolled to.
    revealed: String,
    window: RowWindow,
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

    /// Unfolds what hides the selection, and returns its row.
    fn reveal(&mut self, workspace: &Workspace) -> Option<usize> {
        let key = workspace.selection.active();
        let (world, entity) = (&workspace.edit_world.state.world, workspace.members.entity(key)?);
        for key in world.lineage(entity).skip(1).filter_map(|above| workspace.members.keys().get(&above)) {
            self.listed.take_if(|_| self.folded.remove(key));
        }
        self.list(workspace);
        self.rows.iter().position(|row| row.entity == Some(entity).filter(|_| !key.is_empty()))
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, workspace: &Workspace, game: &Game, commands: &mut Vec<Command>) {
        if self.source != workspace.source {
            let outers = workspace.members.iter().filter_map(|(key, _)| names::outer(key)).map(str::to_owned);
            let is_large = workspace.members.iter().count() > MAX_UNFOLDED;
            *self = Tree {
                source: workspace.source.clone(),
                folded: outers.filter(|_| is_large).collect(),
                ..Tree::default()
            };
        }
        if ui.add(TextEdit::singleline(&mut self.filter).hint_text("Find").desired_width(f32::INFINITY)).changed() {
            (self.listed, self.spawned) = (None, Spawned::default());
        }
        if self.listed != Some(workspace.changes.generation) {
            self.list(workspace);
        }
        if workspace.mode == Mode::Stopped {
            self.spawned = Spawned::default();
        } else {
            let panel = TopBottomPanel::bottom("spawned").frame(Frame::NONE).resizable(true);
            panel.default_height(ui.available_height() * 0.3).min_height(3.0 * ROW_HEIGHT).show_inside(ui, |ui| {
                self.spawned.show(ui, &self.filter.to_lowercase(), workspace, game, commands);
            });
        }
        let is_new = std::mem::replace(&mut self.revealed, workspace.selection.active().to_owned()) != self.revealed;
        let revealed = (is_new && workspace.selection.spawned.is_none()).then(|| self.reveal(workspace)).flatten();
        let played = &game.state().world;
        self.window = self
            .window
            .show(ui, self.rows.len(), revealed, |ui, index| self.row(ui, index, workspace, played, commands));
    }

    fn key_of(&self, index: usize, workspace: &Workspace) -> String {
        self.rows[index].entity.and_then(|entity| workspace.members.keys().get(&entity).cloned()).unwrap_or_default()
    }

    /// What a click on a row selects: with Shift, all the rows from the active one on; with Ctrl, one more or one less.
    fn selection_after(&self, index: usize, modifiers: egui::Modifiers, workspace: &Workspace) -> Vec<String> {
        let (key, selection) = (self.key_of(index, workspace), &workspace.selection);
        let active = workspace.members.entity(selection.active());
        match self.rows.iter().position(|row| row.entity == active).filter(|_| modifiers.shift) {
            Some(anchor) => {
                let between = (anchor.min(index)..=anchor.max(index)).map(|index| self.key_of(index, workspace));
                let mut keys = Vec::from_iter(selection.keys().cloned().chain(between));
                keys.retain(|other| *other != key);
                [keys, vec![key]].concat()
            }
            None if modifiers.command => selection.toggled(&key),
            None => vec![key],
        }
    }

    fn row(&mut self, ui: &mut Ui, index: usize, workspace: &Workspace, played: &World, commands: &mut Vec<Command>) {
        let (Row { entity, depth, has_children }, key) = (&self.rows[index], self.key_of(index, workspace));
        let is_selected = workspace.selection.has(&key) && workspace.opened.is_none();
        let is_gone = workspace.mode != Mode::Stopped
            && workspace.is_scene()
            && !workspace.played.entity(&key).is_some_and(|entity| played.contains(entity));
        let look = RowLook {
            icon: entity.map_or("🌐", |entity| theme::icon(&workspace.edit_world.state.world, entity)),
            name: names::last(if key.is_empty() { &workspace.source } else { &key }),
            color: if is_gone { DIM } else { TEXT },
            depth: *depth,
            is_folded: has_children.then(|| self.folded.contains(&key)),
            is_selected,
        };
        let (response, folds) = look.show(ui, ui.id().with(&key));
        if folds {
            _ = self.folded.remove(&key) || self.folded.insert(key.clone());
            self.listed = None;
        }
        if !key.is_empty() && response.drag_started() {
            response.dnd_set_drag_payload(if is_selected { workspace.selected_tops() } else { vec![key.clone()] });
        }
        if response.dnd_hover_payload::<Vec<String>>().is_some_and(|dragged| !dragged.contains(&key)) {
            ui.painter().rect_stroke(response.rect, 4.0, Stroke::new(1.0, ACCENT), StrokeKind::Inside);
            let dropped = response.dnd_release_payload::<Vec<String>>();
            commands.extend(dropped.map(|keys| Command::Reparent { keys: keys.to_vec(), parent: key.clone() }));
        } else if response.clicked() || response.secondary_clicked() && !is_selected {
            let modifiers = ui.input(|input| input.modifiers);
            commands.push(Command::Select(self.selection_after(index, modifiers, workspace)));
            commands.extend((response.double_clicked() && modifiers.is_none()).then_some(Command::Frame));
        }
        if !key.is_empty() {
            response.context_menu(|ui| super::toolbar::entity_menu(ui, workspace, commands));
        }
    }
}
