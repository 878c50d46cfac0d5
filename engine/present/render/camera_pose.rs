//! Where a camera is drawn from, which is ahead of where the last tick left it.

use glam::{Affine3A, Quat, Vec2};

use super::Frame;
use crate::core::data::Entity;
use crate::core::world::Pose;
use crate::systems::camera::{Camera, ViewSpace, main_camera, rigid};

/// Where a camera is drawn from. One in view space goes where the camera that holds it does.
pub(super) fn drawn_place(frame: &Frame, entity: Entity) -> Affine3A {
    let world = &frame.state.world;
    let space = world.lineage(entity).find_map(|above| world.get::<ViewSpace>(above));
    let holder = space.and_then(|space| space.camera.or_else(|| main_camera(frame.state))).filter(|&it| it != entity);
    let own = rigid(looking_pose(frame, entity));
    holder.map_or(own, |holder| rigid(looking_pose(frame, holder)) * own)
}

/// A camera's pose with the mouse's latest turn. One that hangs below a `mouse_look` camera turns with it.
fn looking_pose(frame: &Frame, entity: Entity) -> Pose {
    let world = &frame.state.world;
    let pose = world.drawn_pose(entity, frame.alpha);
    let leader =
        world.lineage(entity).find_map(|above| Some((above, world.get::<Camera>(above).filter(|it| it.mouse_look)?)));
    let Some((leader, camera)) = leader else { return pose };
    let (plain, latest) = (world.drawn_pose(leader, frame.alpha), world.pose(leader));

    let look = frame.look.clamp_length_max(camera.look_limit) - Vec2::X * camera.steady_turn * (1.0 - frame.alpha);
    let ahead = latest.rotation * glam::Vec3::NEG_Z;
    let pitch = ahead.y.clamp(-1.0, 1.0).asin().to_degrees();
    let [lowest, highest] = camera.pitch_range;
    let tilt = (pitch + look.y).clamp(lowest.min(pitch), highest.max(pitch)) - pitch;
    let level = ahead.cross(glam::Vec3::Y).normalize_or(latest.rotation * glam::Vec3::X);
    let turn = Quat::from_rotation_y(look.x.to_radians()) * Quat::from_axis_angle(level, tilt.to_radians());
    let position = camera.pivot.filter(|&pivot| world.contains(pivot)).map_or(plain.position, |pivot| {
        world.drawn_pose(pivot, frame.alpha).position + turn * (latest.position - world.pose(pivot).position)
    });

    let change = turn * latest.rotation * plain.rotation.inverse();
    Pose { position: position + change * (pose.position - plain.position), rotation: change * pose.rotation, ..pose }
}
