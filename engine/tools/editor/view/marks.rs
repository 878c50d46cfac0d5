//! What the view draws for things that have no look of their own, and round the selection.

use egui::{Align2, Color32, FontId, Painter, Pos2, Stroke};
use glam::Vec3;

use super::orbit_camera::{ViewProjection, circle};
use super::pick::{Extent, corners};
use crate::core::data::Entity;
use crate::core::world::{Node, Pose, World};
use crate::systems::camera::Camera;
use crate::systems::light::{Light, LightKind};
use crate::systems::model::Mesh;
use crate::systems::sprite::Sprite;
use crate::systems::terrain::Terrain;
use crate::systems::text::Text;
use crate::tools::editor::theme::{self, ACCENT};

/// Only the nearest are marked, so that a large scene costs no more than a small one and stays legible.
pub(crate) const MAX_MARKS: usize = 48;
pub(crate) const RADIUS: f32 = 11.0;

/// Not if it can be seen, or is only a group of other things.
fn needs_mark(world: &World, entity: Entity) -> bool {
    let is_seen = world.has::<Mesh>(entity) || world.has::<Sprite>(entity) || world.has::<Text>(entity);
    let is_seen = is_seen || world.has::<Terrain>(entity);
    let is_group = world.get::<Node>(entity).is_some_and(|node| !node.children.is_empty());
    let acts = world.has::<Light>(entity) || world.has::<Camera>(entity);
    Some(entity) != world.scene() && !is_seen && (acts || !is_group)
}

/// The keys of those of these entities that are in view and need a mark, the farthest first.
pub(crate) fn choose<'a>(
    world: &World,
    entities: impl Iterator<Item = (&'a str, Entity)>,
    view_projection: &ViewProjection,
    area: egui::Rect,
) -> Vec<String> {
    let unseen = entities.filter(|(_, entity)| needs_mark(world, *entity));
    let placed = unseen.map(|(key, entity)| (key, world.pose(entity).position));
    let in_view = placed.filter(|(_, position)| view_projection.place(*position).is_some_and(|at| area.contains(at)));
    let mut marks: Vec<_> =
        in_view.map(|(key, position)| (position.distance(view_projection.pose.position), key)).collect();
    marks.sort_by(|a, b| a.0.total_cmp(&b.0));
    marks.into_iter().take(MAX_MARKS).rev().map(|(_, key)| key.to_owned()).collect()
}

/// Lines a metre apart about a point, on the ground or, for a view from the front, on the XY plane.
pub(crate) fn draw_grid(painter: &Painter, view_projection: &ViewProjection, about: Vec3) {
    const REACH: i8 = 10;
    let [u, v] = if view_projection.is_from_the_front() { [Vec3::X, Vec3::Y] } else { [Vec3::X, Vec3::Z] };
    let (middle, reach) = (about.round() * (u + v), f32::from(REACH));
    for step in (-REACH..=REACH).map(f32::from) {
        for (across, along) in [(u, v), (v, u)] {
            let centre = middle + across * step;
            let opacity = if centre.dot(across) == 0.0 { 0.4 } else { 0.14 * (1.2 - step.abs() / reach) };
            let stroke = Stroke::new(1.0, theme::TEXT.gamma_multiply(opacity));
            view_projection.line(painter, centre - along * reach, centre + along * reach, stroke);
        }
    }
}

pub(crate) fn draw_mark(painter: &Painter, world: &World, entity: Entity, at: Pos2) {
    let color = world.get::<Light>(entity).map_or(theme::TEXT, |light| theme::color(light.color.with_alpha(1.0)));
    painter.circle_filled(at, RADIUS, Color32::from_black_alpha(150));
    painter.text(at, Align2::CENTER_CENTER, theme::icon(world, entity), FontId::proportional(13.0), color);
}

pub(crate) fn draw_box(painter: &Painter, view_projection: &ViewProjection, pose: Pose, extent: Extent, opacity: f32) {
    let (points, stroke) =
        (corners(extent).map(|it| pose.to_world(it)), Stroke::new(1.0, ACCENT.gamma_multiply(opacity)));
    let edges = (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, from | bit))).filter(|(from, to)| from != to);
    edges.for_each(|(from, to)| view_projection.line(painter, points[from], points[to], stroke));
}

/// An entity's box, a light's reach and a camera's field, as they would be at `pose`.
pub(crate) fn draw_selected(
    painter: &Painter,
    view_projection: &ViewProjection,
    world: &World,
    entity: Entity,
    pose: Pose,
    extent: Option<Extent>,
) {
    let line = |a: Vec3, b: Vec3, opacity| {
        view_projection.line(painter, a, b, Stroke::new(1.0, ACCENT.gamma_multiply(opacity)))
    };
    let ring = |points: &[Vec3]| points.windows(2).for_each(|ends| line(ends[0], ends[1], 0.35));
    extent.into_iter().for_each(|extent| draw_box(painter, view_projection, pose, extent, 0.9));
    let (apex, ahead) = (pose.position, pose.rotation * Vec3::NEG_Z);
    if let Some(light) = world.get::<Light>(entity) {
        match light.kind {
            LightKind::Point => ring(&circle(apex, Vec3::Y, light.range)),
            LightKind::Spot => {
                let (across, along) = (light.outer_angle.to_radians() / 2.0).sin_cos();
                let rim = circle(apex + ahead * light.range * along, ahead, light.range * across);
                rim.iter().skip(1).step_by(12).for_each(|point| line(apex, *point, 0.5));
                ring(&rim);
            }
            LightKind::Directional => {
                circle(apex, ahead, 0.3)
                    .iter()
                    .skip(1)
                    .step_by(6)
                    .for_each(|from| line(*from, from + ahead * 2.0, 0.6));
            }
        }
    }
    if let Some(camera) = world.get::<Camera>(entity) {
        let half = if camera.orthographic { camera.height / 2.0 } else { camera.half_field() };
        let rim = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)]
            .map(|(x, y)| apex + pose.rotation * Vec3::new(x * half * 16.0 / 9.0, y * half, -1.0));
        for ends in rim.windows(2) {
            line(apex, ends[0], 0.5);
            line(ends[0], ends[1], 0.9);
        }
    }
}
