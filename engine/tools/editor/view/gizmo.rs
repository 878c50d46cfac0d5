//! The handles that move, turn and scale an entity.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke};
use glam::{Quat, Vec3};

use super::orbit_camera::{ViewProjection, circle};
use crate::core::world::{Pose, Rotation, Transform};
use crate::tools::editor::theme::{ACCENT, AXES};

/// Logical pixels.
const LENGTH: f32 = 84.0;
const GRAB_RADIUS: f32 = 9.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Tool {
    #[default]
    Move,
    Turn,
    Scale,
    /// It has no handles, and a drag draws a box.
    Select,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Handle {
    Axis(usize),
    /// Across this axis.
    Plane(usize),
    Centre,
}

#[derive(Clone, Copy)]
pub(crate) struct GizmoSettings {
    pub tool: Tool,
    /// Along the entity's own axes, as scaling always is.
    pub local: bool,
    pub snaps: bool,
    /// Metres, degrees and times, by tool.
    pub steps: [f32; 3],
}

impl Default for GizmoSettings {
    fn default() -> GizmoSettings {
        GizmoSettings { tool: Tool::Move, local: false, snaps: true, steps: [0.25, 15.0, 0.1] }
    }
}

/// The handles of an entity that has the transform `own` within `frame`.
#[derive(Clone, Copy)]
pub(crate) struct Gizmo {
    pub settings: GizmoSettings,
    pub frame: Pose,
    pub own: Transform,
}

impl Gizmo {
    fn centre(&self) -> Vec3 {
        self.frame.to_world(self.own.position)
    }

    fn axis(&self, index: usize) -> Vec3 {
        let is_local = self.settings.local || self.settings.tool == Tool::Scale;
        let rotation = if is_local { self.frame.rotation * self.own.rotation.quat() } else { Quat::IDENTITY };
        rotation * Vec3::AXES[index % 3]
    }

    /// Each handle's line on the screen. One that is seen end on cannot be dragged, and is left out.
    fn outlines(&self, view_projection: &ViewProjection) -> Vec<(Handle, Vec<Pos2>)> {
        let (centre, tool) = (self.centre(), self.settings.tool);
        let Some(middle) = view_projection.place(centre).filter(|_| tool != Tool::Select) else { return Vec::new() };
        let (length, (_, looking)) = (view_projection.metres_a_pixel(centre) * LENGTH, view_projection.ray(middle));
        let mut outlines = Vec::from_iter((tool != Tool::Turn).then(|| (Handle::Centre, vec![centre; 2])));
        for index in 0..3 {
            let [axis, u, v] = [0, 1, 2].map(|turn| self.axis(index + turn) * length);
            let end_on = self.axis(index).dot(looking).abs();
            if tool == Tool::Turn {
                outlines.push((Handle::Axis(index), circle(centre, axis, length)));
            } else if end_on < 0.985 {
                outlines.push((Handle::Axis(index), vec![centre + axis * 0.16, centre + axis]));
            }
            if tool == Tool::Move && end_on > 0.25 {
                let corners = [(0.25, 0.25), (0.45, 0.25), (0.45, 0.45), (0.25, 0.45), (0.25, 0.25)];
                outlines.push((Handle::Plane(index), corners.map(|(a, b)| centre + u * a + v * b).into()));
            }
        }
        let placed =
            |points: Vec<Vec3>| points.into_iter().map(|point| view_projection.place(point)).collect::<Option<_>>();
        outlines.into_iter().filter_map(|(handle, points)| Some((handle, placed(points)?))).collect()
    }

    pub(crate) fn handle_at(&self, view_projection: &ViewProjection, pointer: Pos2) -> Option<Handle> {
        let to_segment = |ends: &[Pos2]| {
            let along = ends[1] - ends[0];
            let share = ((pointer - ends[0]).dot(along) / along.length_sq().max(1e-6)).clamp(0.0, 1.0);
            pointer.distance(ends[0] + along * share)
        };
        let distances = self
            .outlines(view_projection)
            .into_iter()
            .map(|(handle, points)| (handle, points.windows(2).map(to_segment).fold(f32::INFINITY, f32::min)));
        let near = distances.filter(|(_, distance)| *distance < GRAB_RADIUS);
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(handle, _)| handle)
    }

    pub(crate) fn draw(&self, painter: &Painter, view_projection: &ViewProjection, lit: Option<Handle>) {
        for (handle, mut points) in self.outlines(view_projection) {
            let color = match handle {
                _ if lit == Some(handle) => ACCENT,
                Handle::Axis(index) | Handle::Plane(index) => AXES[index],
                Handle::Centre => Color32::WHITE,
            };
            let (stroke, tip) = (Stroke::new(2.5, color), points[points.len() - 1]);
            match (handle, self.settings.tool) {
                (Handle::Centre, _) => _ = painter.circle_stroke(tip, 7.0, Stroke::new(1.5, color)),
                (Handle::Plane(_), _) => {
                    points.pop();
                    painter.add(Shape::convex_polygon(points, color.gamma_multiply(0.35), Stroke::new(1.0, color)));
                }
                (Handle::Axis(_), Tool::Turn) => _ = painter.add(Shape::line(points, stroke)),
                (Handle::Axis(index), tool) => {
                    painter.line_segment([points[0], tip], stroke);
                    let rounding = if tool == Tool::Move { 8.0 } else { 2.0 };
                    painter.rect_filled(Rect::from_center_size(tip, [16.0; 2].into()), rounding, color);
                    let letter = ["X", "Y", "Z"][index];
                    painter.text(tip, Align2::CENTER_CENTER, letter, FontId::monospace(11.0), Color32::BLACK);
                }
            }
        }
    }

    /// The entity's transform once a handle has been dragged between two places.
    pub(crate) fn dragged(
        &self,
        view_projection: &ViewProjection,
        handle: Handle,
        from: Pos2,
        to: Pos2,
    ) -> Option<Transform> {
        let GizmoSettings { tool, snaps, steps, local } = self.settings;
        let step = *steps.get(tool as usize)?;
        let snap = |amount: f32| if snaps { (amount / step).round() * step } else { amount };
        let (centre, own) = (self.centre(), self.own);
        let middle = view_projection.place(centre)?;
        let transform = match (tool, handle) {
            (Tool::Move, _) => {
                let (normal, free) = match handle {
                    Handle::Axis(index) => (view_projection.ray(middle).1.reject_from(self.axis(index)), vec![index]),
                    Handle::Plane(index) => (self.axis(index), vec![index + 1, index + 2]),
                    Handle::Centre => (view_projection.forward(), vec![0, 1, 2]),
                };
                let on_plane = |at: Pos2| view_projection.on_plane(at, centre, normal);
                let shift = on_plane(to)? - on_plane(from)?;
                // On the world's axes it is the place that snaps, so that things line up with one another.
                let along = |axis: Vec3| {
                    let start = if local { 0.0 } else { centre.dot(axis) };
                    axis * (snap(start + shift.dot(axis)) - start)
                };
                let moved: Vec3 = free.into_iter().map(|index| along(self.axis(index))).sum();
                Transform { position: self.frame.to_local(centre + moved), ..own }
            }
            (Tool::Turn, Handle::Axis(index)) => {
                let axis = self.axis(index);
                let clockwise = ((to - middle).angle() - (from - middle).angle()).to_degrees();
                let turn = snap(clockwise * axis.dot(view_projection.ray(middle).1).signum()).to_radians();
                let turn = Quat::from_axis_angle(self.frame.rotation.inverse() * axis, turn);
                Transform { rotation: Rotation::Quat((turn * own.rotation.quat()).normalize()), ..own }
            }
            (_, Handle::Axis(index)) => {
                let (mut scale, arm) = (own.scale, from - middle);
                let side = scale[index].abs() * (to - middle).dot(arm) / arm.length_sq();
                scale[index] = snap(side).max(if snaps { step } else { 0.001 }).copysign(scale[index]);
                Transform { scale, ..own }
            }
            _ => {
                Transform { scale: own.scale * snap(((to.x - from.x + from.y - to.y) / 120.0).exp()).max(0.01), ..own }
            }
        };
        Some(transform).filter(|it| it.position.length() < 1e7 && it.scale.is_finite())
    }
}
