//! The gizmo at work on the selection.

use egui::{Key, Pos2, Response, Ui};
use glam::{Quat, Vec3};

use super::gizmo::{Gizmo, Handle};
use super::orbit_camera::ViewProjection;
use super::{View, marks};
use crate::app::game::Game;
use crate::core::data::Entity;
use crate::core::state::State;
use crate::core::world::{Pose, Rotation, Transform};
use crate::tools::editor::workspace::{Mode, Workspace};

/// More of the selection than this are not outlined.
const MAX_OUTLINES: usize = 500;

/// One entity that a gizmo moves, as it was when the handle was taken hold of.
struct Held {
    key: String,
    entity: Entity,
    frame: Pose,
    own: Transform,
}

/// A handle that is held. The file changes once, when it is let go.
pub(super) struct Drag {
    held: Vec<Held>,
    gizmo: Gizmo,
    handle: Handle,
    from: Pos2,
    /// Where the gizmo is.
    now: Transform,
}

fn pose_of(frame: Pose, own: Transform) -> Pose {
    frame.join(&Pose { position: own.position, rotation: own.rotation.quat(), scale: own.scale })
}

impl Drag {
    /// One entity is where the gizmo is. Several go with it as its children would.
    fn transform(&self, held: &Held) -> Transform {
        let (start, now, own) = (self.gizmo.own, self.now, held.own);
        if self.held.len() == 1 {
            return now;
        } else if start == now {
            return own;
        }
        let (pose, axes) = (pose_of(held.frame, own), start.rotation.quat());
        let position = pose_of(Pose::IDENTITY, now).to_world(axes.inverse() * (pose.position - start.position));
        let turn = held.frame.rotation.inverse() * now.rotation.quat() * axes.inverse() * held.frame.rotation;
        let stretch = Vec3::AXES.map(|axis| (now.scale * (axes.inverse() * pose.rotation * axis)).length());
        Transform {
            position: held.frame.to_local(position),
            rotation: match now.rotation == start.rotation {
                true => own.rotation,
                false => Rotation::Quat((turn * own.rotation.quat()).normalize()),
            },
            scale: if now.scale == start.scale { own.scale } else { own.scale * Vec3::from(stretch) },
        }
    }
}

impl View {
    /// The gizmo of several stands among them. It is on the grid, so that those which are stay so as it snaps.
    fn gizmo_of(&self, held: &[Held]) -> Option<Gizmo> {
        let (settings, last) = (self.settings, held.last()?);
        if held.len() == 1 {
            return Some(Gizmo { settings, frame: last.frame, own: last.own });
        }
        let middle = held.iter().map(|it| it.frame.to_world(it.own.position)).sum::<Vec3>() / held.len() as f32;
        let rotation = if settings.local { pose_of(last.frame, last.own).rotation } else { Quat::IDENTITY };
        let own = Transform { position: self.snapped(middle), rotation: Rotation::Quat(rotation), scale: Vec3::ONE };
        Some(Gizmo { settings, frame: Pose::IDENTITY, own })
    }

    /// Outlines the selection, and draws its gizmo.
    pub(super) fn offer_gizmo(
        &mut self,
        ui: &Ui,
        response: &Response,
        view_projection: &ViewProjection,
        state: &State,
        workspace: &Workspace,
    ) {
        let (world, members) = (&state.world, workspace.members_on_view());
        if let Some(entity) = workspace.selection.spawned {
            let bounds = world.contains(entity).then(|| self.extents.of_group(state, entity));
            return bounds
                .into_iter()
                .for_each(|it| marks::draw_box(ui.painter(), view_projection, Pose::IDENTITY, it, 0.9));
        }
        let mut tops = workspace.selection.tops(world, members);
        let root = members.entity("").filter(|root| workspace.selection.has("") && Some(*root) != world.scene());
        tops.extend(root.filter(|root| world.contains(*root)).map(|root| (String::new(), root)));
        let held = |(key, entity)| Held { key, entity, frame: world.frame_of(entity), own: world.transform(entity) };
        let held = Vec::from_iter(tops.into_iter().map(held));
        for one in self.drag.as_ref().map_or(&held, |drag| &drag.held).iter().take(MAX_OUTLINES) {
            let pose = pose_of(one.frame, self.drag.as_ref().map_or(one.own, |drag| drag.transform(one)));
            let extent = self.extents.own_or_below(state, one.entity);
            marks::draw_selected(ui.painter(), view_projection, world, one.entity, pose, extent);
        }
        let dragged = self.drag.as_ref().map(|drag| Gizmo { own: drag.now, ..drag.gizmo });
        let Some(gizmo) = dragged.or_else(|| self.gizmo_of(&held)) else { return };
        let pointer = ui.input(|input| input.pointer.latest_pos()).filter(|_| response.contains_pointer());
        let hovered = pointer.and_then(|at| gizmo.handle_at(view_projection, at));
        gizmo.draw(ui.painter(), view_projection, self.drag.as_ref().map(|drag| drag.handle).or(hovered));
        let is_pressed = ui.input(|input| input.pointer.primary_pressed() && !input.modifiers.alt);
        if let Some((handle, from)) = hovered.zip(pointer).filter(|_| is_pressed) {
            self.drag = Some(Drag { held, gizmo, handle, from, now: gizmo.own });
        }
    }

    pub(super) fn follow_drag(
        &mut self,
        ui: &Ui,
        view_projection: &ViewProjection,
        workspace: &mut Workspace,
        game: &mut Game,
    ) {
        let Some(mut drag) = self.drag.take() else { return };
        let (pointer, is_held) = ui.input(|input| (input.pointer.latest_pos(), input.pointer.primary_down()));
        let (inverts, cancels) = ui.input(|input| (input.modifiers.command, input.key_pressed(Key::Escape)));
        drag.gizmo.settings.snaps = self.settings.snaps != inverts;
        let to = pointer.filter(|to| *to != drag.from);
        drag.now =
            to.and_then(|to| drag.gizmo.dragged(view_projection, drag.handle, drag.from, to)).unwrap_or(drag.now);
        let goes_on = is_held && !cancels;
        // The editor's world takes an edit only to a value that is still the file's, so it is put back first.
        for held in drag.held.iter().filter(|_| workspace.mode == Mode::Stopped) {
            let transform = if goes_on { drag.transform(held) } else { held.own };
            workspace.edit_world.state.world.set_transform(held.entity, transform);
        }
        if goes_on {
            self.drag = Some(drag);
        } else if !cancels {
            let changes = Vec::from_iter(drag.held.iter().map(|it| (it.key.clone(), it.own, drag.transform(it))));
            workspace.apply(game, |scene| scene.transform(&changes));
        }
    }
}
