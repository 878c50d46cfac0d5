//! Selecting in the view, by a click or by a box.

use std::collections::BTreeMap;

use egui::{Pos2, Rect, Response, StrokeKind, Ui};

use super::View;
use super::orbit_camera::ViewProjection;
use super::pick::corners;
use crate::app::game::Game;
use crate::core::data::Entity;
use crate::core::state::State;
use crate::tools::editor::names;
use crate::tools::editor::scene::path_of;
use crate::tools::editor::theme::ACCENT;
use crate::tools::editor::workspace::{Mode, Workspace};

/// A click selects a prefab's copy as a whole, and each further click goes one level into it.
fn next_level(picked: &str, selection: &str) -> String {
    let shared = picked.split('/').zip(selection.split('/')).take_while(|(a, b)| a == b).count();
    picked.split('/').take(shared + 1).collect::<Vec<_>>().join("/")
}

impl View {
    /// `marked` is the key of a mark that is there. With `adds`, what is clicked joins the selection or leaves it.
    pub(super) fn click(
        &mut self,
        ray: (glam::Vec3, glam::Vec3),
        marked: Option<String>,
        adds: bool,
        workspace: &mut Workspace,
        game: &Game,
    ) {
        let (keys, selection) = (workspace.members_on_view().keys(), &workspace.selection);
        let lineage = workspace.on_view(game, |state, _| {
            let hit = marked.is_none().then(|| self.extents.hit(state, ray)).flatten();
            Vec::from_iter(hit.into_iter().flat_map(|(entity, _)| state.world.lineage(entity)))
        });
        // What a map made stands for the nearest entity above it that the file has, until that is in play.
        let spawned = lineage.iter().take_while(|entity| !keys.contains_key(*entity)).last();
        if let Some(&entity) = spawned.filter(|_| workspace.mode != Mode::Stopped && !adds) {
            return workspace.select_spawned(entity);
        }
        let picked = lineage.iter().find_map(|entity| keys.get(entity)).map_or("", String::as_str);
        if !adds {
            return workspace.select(&marked.unwrap_or_else(|| next_level(picked, selection.active())));
        }
        let selected = selection.keys().find(|key| names::moved(picked, key, "").is_some()).cloned();
        let beside = || next_level(picked, names::outer(selection.active()).unwrap_or_default());
        workspace.select_all(selection.toggled(&marked.or(selected).unwrap_or_else(beside)));
    }

    /// Draws the box that is being dragged, and selects what is in it when it is let go.
    pub(super) fn follow_box(
        &mut self,
        ui: &Ui,
        response: &Response,
        view_projection: &ViewProjection,
        workspace: &mut Workspace,
        game: &Game,
    ) {
        let Some((from, to)) = self.box_corner.zip(ui.input(|input| input.pointer.latest_pos())) else { return };
        let area = Rect::from_two_pos(from, to);
        if ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            self.box_corner = None;
        } else if response.dragged() {
            ui.painter().rect(area, 0.0, ACCENT.gamma_multiply(0.12), (1.0, ACCENT), StrokeKind::Inside);
        } else if !ui.input(|input| input.pointer.primary_down()) {
            self.box_corner = None;
            if response.drag_stopped() {
                let inside = workspace.on_view(game, |state, _| self.inside(area, view_projection, state, workspace));
                let kept = workspace.selection.keys().filter(|_| ui.input(|input| input.modifiers.shift));
                workspace.select_all(Vec::from_iter(kept.cloned().chain(inside)));
            }
        }
    }

    /// The keys of what has half or more of itself in a part of the view, which leaves out the ground. Entities that are
    /// written inside one count together, and then apart, unless they are a prefab's.
    fn inside(&mut self, area: Rect, view: &ViewProjection, state: &State, workspace: &Workspace) -> Vec<String> {
        let mut groups = BTreeMap::<&str, Vec<Entity>>::new();
        for (key, entity) in workspace.members_on_view().iter().filter(|(_, entity)| state.world.contains(*entity)) {
            let scopes = std::iter::successors(Some(key), |key| names::outer(key));
            scopes.filter(|key| !key.is_empty()).for_each(|scope| groups.entry(scope).or_default().push(entity));
        }
        let (mut found, mut settled) = (Vec::new(), rustc_hash::FxHashSet::default());
        for (&key, entities) in &groups {
            if names::outer(key).is_some_and(|outer| settled.contains(outer)) {
                settled.insert(key);
                continue;
            }
            let bounds = self.extents.bounds(state, entities).unwrap_or([state.world.pose(entities[0]).position; 2]);
            let places: Option<Vec<Pos2>> = corners(bounds).into_iter().map(|corner| view.place(corner)).collect();
            let covered = places.map(|places| Rect::from_points(&places).expand(0.5));
            let shared = covered.filter(|it| it.intersects(area)).map(|it| it.intersect(area).area() / it.area());
            let is_copy = || {
                let layered = workspace.files.layered(&workspace.file(), &path_of(key));
                layered.is_ok_and(|it| !it.shown.get("prefab").is_nil())
            };
            if shared.is_some_and(|share| share >= 0.5) {
                found.push(key.to_owned());
            } else if entities.len() > 1 && (shared.is_some() || covered.is_none()) && !is_copy() {
                continue;
            }
            settled.insert(key);
        }
        found
    }
}
