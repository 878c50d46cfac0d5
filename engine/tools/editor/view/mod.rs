//! The view between the panels: the editor's camera, picking, the gizmo and the brushes.

mod arrange;
pub(crate) mod brush;
mod drag;
mod gizmo;
mod marks;
mod orbit_camera;
mod pick;
mod select;

use std::collections::BTreeSet;

use egui::{Pos2, Rect, Response, Sense, Ui};
use glam::Vec3;

pub(crate) use arrange::{Alignment, lift_of};
use brush::Brushes;
pub(crate) use gizmo::Tool;
pub(crate) use orbit_camera::{OrbitCamera, ViewProjection};
pub(crate) use pick::{Extents, map_of};

use super::edit_world::Members;
use super::workspace::Workspace;
use crate::app::game::Game;
use crate::core::state::State;
use crate::core::world::Pose;
use crate::systems::camera::Camera;

pub(crate) struct View {
    pub settings: gizmo::GizmoSettings,
    pub orbit_camera: OrbitCamera,
    pub brushes: Brushes,
    /// On at first in a scene with next to nothing in it.
    pub shows_grid: bool,
    /// For an asset that is shown by itself.
    pub preview_camera: OrbitCamera,
    /// The scene or prefab that `orbit_camera` was set up for.
    source: String,
    area: Rect,
    window: Rect,
    drag: Option<drag::Drag>,
    /// Where the box that is being dragged began.
    box_corner: Option<Pos2>,
    /// The entities that have a mark, and the camera, area and generation that they were chosen for.
    marks: (Vec<String>, Option<(OrbitCamera, Rect, u64)>),
    extents: Extents,
    time: f64,
}

impl Default for View {
    fn default() -> View {
        let (settings, orbit_camera, brushes, preview_camera, source, drag, marks, extents) = Default::default();
        let area = Rect::from_min_size(Pos2::ZERO, [1.0; 2].into());
        View {
            settings,
            orbit_camera,
            brushes,
            shows_grid: false,
            preview_camera,
            source,
            area,
            window: area,
            drag,
            box_corner: None,
            marks,
            extents,
            time: 0.0,
        }
    }
}

impl View {
    pub(crate) fn viewpoint(&self, workspace: &Workspace) -> (Camera, Pose) {
        if workspace.preview.is_some() { self.preview_camera } else { self.orbit_camera }
            .viewpoint(self.area, self.window)
    }

    pub(crate) fn snapped(&self, point: Vec3) -> Vec3 {
        let step = if self.settings.snaps { self.settings.steps[0] } else { 0.01 };
        (point / step).round() * step
    }

    /// Where a new entity goes: on what is at a place in the view, or else on the grid. With no place, it goes on what
    /// is in the middle, or else at the camera's focus.
    pub(crate) fn spot(&mut self, workspace: &Workspace, at: Option<Pos2>) -> Vec3 {
        let OrbitCamera { focus, orthographic, distance, .. } = self.orbit_camera;
        let Some(view) = self.orbit_camera.view_projection(self.area, self.window) else { return focus };
        let (state, is_flat) = (&workspace.edit_world.state, self.is_flat());
        let ray = view.ray(at.unwrap_or(self.area.center()));
        if let Some((_, far)) = self.extents.hit(state, ray).filter(|_| !is_flat) {
            // Snapping moves it along the ground, which may slope.
            let (point, step) = (ray.0 + ray.1 * far, self.settings.steps[0]);
            let above = self.snapped(point).with_y(point.y + step);
            let ground = self.extents.hit(state, (above, Vec3::NEG_Y)).filter(|(_, far)| *far < 2.0 * step);
            return ground.map_or(self.snapped(point), |(_, far)| above - Vec3::Y * far);
        }
        let on_grid = at.and_then(|at| view.on_plane(at, Vec3::ZERO, if is_flat { Vec3::Z } else { Vec3::Y }));
        let on_grid = on_grid.filter(|point| point.distance(focus) < distance * 10.0);
        let in_the_air = at.and_then(|at| view.on_plane(at, focus, view.forward()));
        self.snapped(on_grid.or(in_the_air).unwrap_or(if orthographic { focus.with_z(0.0) } else { focus }))
    }

    /// Whether it looks straight at a 2D game, where things have no ground to stand on.
    pub(crate) fn is_flat(&self) -> bool {
        self.orbit_camera.orthographic && self.orbit_camera.angles.abs().max_element() < 2.0
    }

    /// Marks where something that is let go at a place would land.
    pub(crate) fn draw_spot(&mut self, painter: &egui::Painter, workspace: &Workspace, at: Pos2) {
        let Some(view) = self.orbit_camera.view_projection(self.area, self.window) else { return };
        let spot = self.spot(workspace, Some(at));
        let axis = if self.is_flat() { Vec3::Z } else { Vec3::Y };
        let ring = orbit_camera::circle(spot, axis, view.metres_a_pixel(spot) * 22.0);
        ring.windows(2).for_each(|ends| view.line(painter, ends[0], ends[1], (2.0, super::theme::ACCENT).into()));
    }

    /// The key of the entity that is drawn at a place.
    pub(crate) fn key_at(&mut self, workspace: &Workspace, at: Pos2) -> Option<String> {
        let ray = self.orbit_camera.view_projection(self.area, self.window)?.ray(at);
        workspace.members.keys().get(&self.extents.hit(&workspace.edit_world.state, ray)?.0).cloned()
    }

    /// Brings the selection, or with none the whole scene, into view.
    pub(crate) fn frame_selection(&mut self, workspace: &Workspace, game: &Game) {
        let sphere = workspace.on_view(game, |state, _| {
            let selected = workspace.selection.tops(&state.world, workspace.members_on_view());
            let tops = selected.into_iter().map(|(_, entity)| entity).chain(workspace.selection.spawned);
            let below = Vec::from_iter(tops.flat_map(|top| state.world.subtree(top)));
            self.extents.sphere(state, &if below.is_empty() { state.world.entities() } else { below })
        });
        sphere.into_iter().for_each(|(centre, radius)| self.orbit_camera.frame(centre, radius));
    }

    /// What the mouse does at present.
    pub(crate) fn hint(&self, workspace: &Workspace) -> &'static str {
        match self.settings.tool {
            _ if workspace.preview.is_some() => "Drag: orbit  ·  Wheel: zoom  ·  Esc: back to the scene",
            _ if self.brushes.is_in_hand() => self.brushes.hint(),
            Tool::Select => "Drag: select a box  ·  Shift: add  ·  Alt+drag: orbit  ·  Middle drag: pan",
            _ if self.orbit_camera.orthographic => "Drag: pan  ·  Ctrl+drag: select a box  ·  Shift+click: add",
            _ => "Drag: orbit  ·  Shift+drag: pan  ·  Ctrl+drag: select a box  ·  Shift+click: add",
        }
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace, game: &mut Game) -> Response {
        let response = ui.allocate_rect(ui.max_rect(), Sense::CLICK | Sense::DRAG);
        (self.area, self.window) = (response.rect, ui.ctx().screen_rect());
        let now = ui.input(|input| input.time);
        let seconds = (now - std::mem::replace(&mut self.time, now)).min(0.1) as f32;
        if self.source != workspace.source {
            self.source.clone_from(&workspace.source);
            let of_camera = workspace.on_view(game, |state, _| OrbitCamera::of_camera(state));
            self.orbit_camera = of_camera.unwrap_or_default();
            self.shows_grid = workspace.members.iter().count() <= 2;
            if of_camera.is_none() {
                self.frame_selection(workspace, game);
            }
        }
        if workspace.preview.is_some() {
            self.preview_camera.steer(&response, true, seconds);
        } else {
            let is_left_free = self.drag.is_none() && self.box_corner.is_none() && !self.brushes.is_in_hand();
            self.orbit_camera.steer(&response, is_left_free && self.settings.tool != Tool::Select, seconds);
            if let Some(view_projection) = self.orbit_camera.view_projection(self.area, self.window) {
                self.work(ui, &response, &view_projection, workspace, game);
            }
        }
        response
    }

    fn work(
        &mut self,
        ui: &Ui,
        response: &Response,
        view: &ViewProjection,
        workspace: &mut Workspace,
        game: &mut Game,
    ) {
        if self.shows_grid {
            marks::draw_grid(ui.painter(), view, self.orbit_camera.focus);
        }
        if self.brushes.is_in_hand() {
            return self.brushes.work(ui, response, view, workspace, game);
        }
        let was_dragging = self.drag.is_some();
        self.follow_drag(ui, view, workspace, game);
        let marks = workspace.on_view(game, |state, _| {
            let marks = self.draw_marks(ui, view, state, workspace.members_on_view(), workspace);
            self.offer_gizmo(ui, response, view, state, workspace);
            marks
        });
        let (modifiers, is_pressed) = ui.input(|input| (input.modifiers, input.pointer.primary_pressed()));
        let draws_box = !modifiers.alt && (modifiers.command || self.settings.tool == Tool::Select);
        if is_pressed && draws_box && response.is_pointer_button_down_on() && self.drag.is_none() {
            self.box_corner = response.interact_pointer_pos();
        }
        self.follow_box(ui, response, view, workspace, game);
        if let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked() && !was_dragging) {
            let marked = marks.into_iter().rfind(|(_, mark)| mark.distance(at) < marks::RADIUS).map(|(key, _)| key);
            self.click(view.ray(at), marked, modifiers.shift || modifiers.command, workspace, game);
        }
    }

    /// If only edits have come since the marks were chosen: the keys of those, and of all that the edits concern.
    fn marks_near_edits(&self, workspace: &Workspace) -> Option<BTreeSet<String>> {
        let (.., generation) =
            self.marks.1.filter(|(camera, area, _)| (*camera, *area) == (self.orbit_camera, self.area))?;
        let (world, keys) = (&workspace.edit_world.state.world, workspace.members.keys());
        let changes = Vec::from_iter(workspace.changes.since(generation)?);
        let edited = Vec::from_iter(changes.iter().map(|change| change.entity));
        let parents = changes.iter().flat_map(|change| change.parents).flatten();
        let near = world.all_below(&edited).into_iter().chain(edited.iter().copied()).chain(parents);
        Some(near.filter_map(|entity| keys.get(&entity)).chain(&self.marks.0).cloned().collect())
    }

    fn draw_marks(
        &mut self,
        ui: &Ui,
        view_projection: &ViewProjection,
        state: &State,
        members: &Members,
        workspace: &Workspace,
    ) -> Vec<(String, Pos2)> {
        let generation = workspace.changes.generation;
        let (world, seen) = (&state.world, (self.orbit_camera, self.area, generation));
        if self.marks.1.is_none_or(|(.., earlier)| earlier != generation) {
            self.extents = Extents::default();
        }
        // Choosing looks at every entity, so it waits until the camera is let go.
        if self.marks.1 != Some(seen) && !ui.input(|input| input.pointer.any_down()) {
            let near = self.marks_near_edits(workspace).map(|keys| {
                let entities = keys.iter().filter_map(|key| Some((key.as_str(), members.entity(key)?)));
                marks::choose(world, entities, view_projection, self.area)
            });
            // Where many have gone, those that were too far to be marked may take their place.
            let near = near.filter(|near| near.len() > marks::MAX_MARKS / 2 || near.len() >= self.marks.0.len());
            let all = || marks::choose(world, members.iter(), view_projection, self.area);
            self.marks = (near.unwrap_or_else(all), Some(seen));
        }
        let mark = |key: &String| {
            let entity = members.entity(key).filter(|entity| world.contains(*entity))?;
            let at = view_projection.place(world.pose(entity).position)?;
            marks::draw_mark(ui.painter(), world, entity, at);
            Some((key.clone(), at))
        };
        self.marks.0.iter().filter_map(mark).collect()
    }
}
