//! The view between the panels: the editor's camera, picking, and the gizmo.

mod gizmo;
mod marks;
mod orbit_camera;
mod pick;

use std::collections::BTreeSet;

use egui::{Key, Pos2, Rect, Response, Sense, Ui};
use glam::Vec3;

pub(crate) use gizmo::Tool;

use super::edit_world::Members;
use super::scene::write_transform;
use super::workspace::{Mode, Workspace};
use crate::app::game::Game;
use crate::core::state::State;
use crate::core::world::{Pose, Transform};
use crate::systems::camera::Camera;
use gizmo::{Gizmo, Handle};
use orbit_camera::{OrbitCamera, ViewProjection};
use pick::Extents;

/// A handle that is held. The file changes once, when it is let go.
struct Drag {
    key: String,
    gizmo: Gizmo,
    handle: Handle,
    from: Pos2,
    now: Transform,
}

pub(crate) struct View {
    pub settings: gizmo::GizmoSettings,
    pub orbit_camera: OrbitCamera,
    /// On at first in a scene with next to nothing in it.
    pub shows_grid: bool,
    /// For an asset that is shown by itself.
    preview_camera: OrbitCamera,
    /// The scene or prefab that `orbit_camera` was set up for.
    source: String,
    area: Rect,
    window: Rect,
    drag: Option<Drag>,
    /// The entities that have a mark, and the camera, area and generation that they were chosen for.
    marks: (Vec<String>, Option<(OrbitCamera, Rect, u64)>),
    extents: Extents,
    time: f64,
}

impl Default for View {
    fn default() -> View {
        let (settings, orbit_camera, preview_camera, source, drag, marks, extents) = Default::default();
        let area = Rect::from_min_size(Pos2::ZERO, [1.0; 2].into());
        View {
            settings,
            orbit_camera,
            shows_grid: false,
            preview_camera,
            source,
            area,
            window: area,
            drag,
            marks,
            extents,
            time: 0.0,
        }
    }
}

/// A click selects a prefab's copy as a whole, and each further click goes one level into it.
fn next_level(picked: &str, selection: &str) -> String {
    let shared = picked.split('/').zip(selection.split('/')).take_while(|(a, b)| a == b).count();
    picked.split('/').take(shared + 1).collect::<Vec<_>>().join("/")
}

impl View {
    pub(crate) fn viewpoint(&self, workspace: &Workspace) -> (Camera, Pose) {
        if workspace.preview.is_some() { self.preview_camera } else { self.orbit_camera }
            .viewpoint(self.area, self.window)
    }

    /// Where a new entity goes: on what is in the middle of the view, or else at the camera's focus.
    pub(crate) fn spot(&mut self, workspace: &Workspace) -> Vec3 {
        let ray = self
            .orbit_camera
            .view_projection(self.area, self.window)
            .map(|view_projection| view_projection.ray(self.area.center()));
        let hit = ray.and_then(|ray| Some(ray.0 + ray.1 * self.extents.hit(&workspace.edit_world.state, ray)?.1));
        let spot = hit.unwrap_or(if self.orbit_camera.orthographic {
            self.orbit_camera.focus.with_z(0.0)
        } else {
            self.orbit_camera.focus
        });
        let step = if self.settings.snaps { self.settings.steps[0] } else { 0.01 };
        (spot / step).round() * step
    }

    /// Brings the selection, or with none the whole scene, into view.
    pub(crate) fn frame_selection(&mut self, workspace: &Workspace, game: &Game) {
        let sphere = workspace.on_view(game, |state, _| {
            let selected = Members::of(&state.world, &workspace.source).entity(&workspace.selection);
            let top = selected.filter(|_| !workspace.selection.is_empty());
            self.extents.sphere(state, &top.map_or_else(|| state.world.entities(), |top| state.world.subtree(top)))
        });
        let orbit_camera = if workspace.preview.is_some() { &mut self.preview_camera } else { &mut self.orbit_camera };
        sphere.into_iter().for_each(|(centre, radius)| orbit_camera.frame(centre, radius));
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace, game: &mut Game) {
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
            return self.preview_camera.steer(&response, true, seconds);
        }
        self.orbit_camera.steer(&response, self.drag.is_none(), seconds);
        let Some(view_projection) = self.orbit_camera.view_projection(self.area, self.window) else { return };
        if self.shows_grid {
            marks::draw_grid(ui.painter(), &view_projection, self.orbit_camera.focus);
        }
        let was_dragging = self.drag.is_some();
        self.follow_drag(ui, &view_projection, workspace, game);
        let clicked = response.interact_pointer_pos().filter(|_| response.clicked() && !was_dragging);
        let picked = workspace.on_view(game, |state, _| {
            let members = Members::of(&state.world, &workspace.source);
            let marks = self.draw_marks(ui, &view_projection, state, &members, workspace);
            let marked = clicked.and_then(|at| marks.into_iter().rfind(|(_, mark)| mark.distance(at) < marks::RADIUS));
            self.offer_gizmo(ui, &response, &view_projection, state, &members, &workspace.selection);
            marked.map(|(key, _)| key).or_else(|| {
                Some(next_level(&self.pick(state, &members, view_projection.ray(clicked?)), &workspace.selection))
            })
        });
        picked.into_iter().for_each(|key| workspace.select(&key));
    }

    /// Something that a script or a map made stands for the nearest entity above it that the file has.
    fn pick(&mut self, state: &State, members: &Members, ray: (Vec3, Vec3)) -> String {
        let (keys, hit) = (members.keys(), self.extents.hit(state, ray));
        let key = hit.and_then(|(entity, _)| state.world.lineage(entity).find_map(|above| keys.get(&above)));
        key.map_or(String::new(), String::clone)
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

    fn offer_gizmo(
        &mut self,
        ui: &Ui,
        response: &Response,
        view_projection: &ViewProjection,
        state: &State,
        members: &Members,
        key: &str,
    ) {
        let world = &state.world;
        let Some(entity) = members.entity(key).filter(|it| world.contains(*it) && Some(*it) != world.scene()) else {
            return;
        };
        let own = self.drag.as_ref().map_or(world.transform(entity), |drag| drag.now);
        let gizmo = Gizmo { settings: self.settings, frame: world.frame_of(entity), own };
        let pose = gizmo.frame.join(&Pose { position: own.position, rotation: own.rotation.quat(), scale: own.scale });
        marks::draw_selected(ui.painter(), view_projection, world, entity, pose, self.extents.of(state, entity));
        let pointer = ui.input(|input| input.pointer.latest_pos()).filter(|_| response.contains_pointer());
        let hovered = pointer.and_then(|at| gizmo.handle_at(view_projection, at));
        gizmo.draw(ui.painter(), view_projection, self.drag.as_ref().map(|drag| drag.handle).or(hovered));
        if let Some((handle, from)) = hovered.zip(pointer).filter(|_| ui.input(|input| input.pointer.primary_pressed()))
        {
            self.drag = Some(Drag { key: key.to_owned(), gizmo, handle, from, now: own });
        }
    }

    fn follow_drag(&mut self, ui: &Ui, view_projection: &ViewProjection, workspace: &mut Workspace, game: &mut Game) {
        let Some(mut drag) = self.drag.take() else { return };
        let (pointer, is_held, inverts, cancels) = ui.input(|input| {
            (
                input.pointer.latest_pos(),
                input.pointer.primary_down(),
                input.modifiers.command,
                input.key_pressed(Key::Escape),
            )
        });
        drag.gizmo.settings.snaps = self.settings.snaps != inverts;
        let to = pointer.filter(|to| *to != drag.from);
        drag.now =
            to.and_then(|to| drag.gizmo.dragged(view_projection, drag.handle, drag.from, to)).unwrap_or(drag.now);
        let goes_on = is_held && !cancels;
        // The editor's world takes an edit only to a value that is still the file's, so it is put back first.
        if let Some(entity) = workspace.members.entity(&drag.key).filter(|_| workspace.mode == Mode::Stopped) {
            workspace.edit_world.state.world.set_transform(entity, if goes_on { drag.now } else { drag.gizmo.own });
        }
        if goes_on {
            self.drag = Some(drag);
        } else if !cancels {
            workspace.apply(game, |scene| {
                scene.check(&drag.key)?;
                scene.edit(&drag.key, |entity| write_transform(entity, drag.gizmo.own, drag.now))
            });
        }
    }
}
