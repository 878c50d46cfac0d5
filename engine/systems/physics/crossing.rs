//! Whether a trigger and a body met on their ways through a tick, although they are apart at its start and its end.

use glam::{Quat, Vec3};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::{ShapeCastOptions, cast_shapes};
use rapier3d::parry::shape::Shape;
use rapier3d::prelude::{Aabb, Collider, Pose};

use super::impact::shortest;

/// A turning volume is followed in at most this many straight segments.
const MAX_SEGMENTS: f32 = 64.0;
/// Radians in a tick. A turn that is further is an about-face, which could have gone either way round.
const MAX_TURN: f32 = 3.0;

/// The way that a trigger's volume went.
pub(super) struct Path<'a> {
    shape: &'a dyn Shape,
    /// At even times, from the start to the end.
    poses: Vec<Pose>,
    pub bounds: Aabb,
    /// Whether it went far enough to pass over something that stood still.
    pub is_long: bool,
}

impl<'a> Path<'a> {
    /// `from` and `to` are the entity's poses, and `offset` is the shape's on it. An entity that `is_carried` may be
    /// swung round by an ancestor, so it goes along an arc as it turns. Any other goes straight.
    pub(crate) fn new(shape: &'a dyn Shape, offset: Pose, [from, to]: [Pose; 2], is_carried: bool) -> Path<'a> {
        let (axis, angle) = shortest(to.rotation * from.rotation.inverse()).to_axis_angle();
        let (from, angle) = if angle > MAX_TURN { (to, 0.0) } else { (from, angle) };
        let (way, local) = (to.translation - from.translation, shape.compute_aabb(&offset));
        let swing = angle * local.mins.abs().max(local.maxs.abs()).length();
        let is_arc = is_carried && angle > 1e-3;
        let bend = if is_arc { angle * way.length() } else { 0.0 };
        let segments = ((swing + bend) / shape.ccd_thickness()).ceil().clamp(1.0, MAX_SEGMENTS);

        let pose_at = |share: f32| {
            let mut moved = way * share;
            if is_arc {
                let along = way.project_onto_normalized(axis);
                let chord = Quat::from_axis_angle(axis, (share - 1.0) * angle / 2.0) * (way - along);
                moved = along * share + chord * ((share * angle / 2.0).sin() / (angle / 2.0).sin());
            }
            let rotation = Quat::from_axis_angle(axis, share * angle) * from.rotation;
            Pose::from_parts(from.translation + moved, rotation) * offset
        };
        let poses: Vec<Pose> = (0..=segments as u32).map(|segment| pose_at(segment as f32 / segments)).collect();
        let bounds = poses.iter().fold(Aabb::new_invalid(), |all, pose| all.merged(&shape.compute_aabb(pose)));
        Path { shape, poses, bounds, is_long: way.length() + swing > shape.ccd_thickness() }
    }

    /// Whether a collider ran into the volume, or was run into, on the `way` that brought it to where it is.
    pub(crate) fn meets(&self, collider: &Collider, way: Vec3) -> bool {
        let start = collider.position().append_translation(-way);
        if !collider.shape().compute_swept_aabb(&start, collider.position()).intersects(&self.bounds) {
            return false;
        }
        let stride = way / (self.poses.len() - 1) as f32;
        let first = self.poses.windows(2).enumerate().find_map(|(segment, ends)| {
            let (at, own_way) =
                (start.append_translation(stride * segment as f32), ends[1].translation - ends[0].translation);
            let options = ShapeCastOptions::with_max_time_of_impact(1.0);
            // Parry finds no hit between two shapes that are at rest, even where they overlap.
            let relative = Some(stride - own_way).filter(|it| it.length() > 1e-4).unwrap_or(Vec3::X * 1e-4);
            let hit =
                cast_shapes(&at, relative, collider.shape(), &ends[0], Vec3::ZERO, self.shape, options).ok()??;
            Some(segment as f32 + hit.time_of_impact)
        });
        first.is_some_and(|time| time > 0.0)
    }
}
