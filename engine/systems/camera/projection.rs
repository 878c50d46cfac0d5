//! Between the world and the window, for scripts and tools. It needs no GPU.

use glam::{UVec2, Vec2, Vec3};

use super::{Camera, Rect, View, rigid};
use crate::core::world::Pose;

/// What a camera sees in a window, or in its own texture. Places in the window are pixels from its top left.
pub struct Projection {
    view: View,
    /// The middle of the camera's part of the window.
    middle: Vec2,
    /// From there to the side that is to the camera's right, and to its top.
    reach: Vec2,
}

impl Projection {
    /// `None` if the camera's part of the window is empty.
    pub fn new(camera: &Camera, pose: Pose, window: UVec2) -> Option<Projection> {
        let window = camera.texture_size.map_or(window, UVec2::from).min(UVec2::splat(super::MAX_SIDE));
        let view = View::of_camera(camera, Some(rigid(pose)).filter(|place| place.is_finite())?, window, 1.0)?;
        Some(Projection::of_view(view, window))
    }

    pub(crate) fn of_view(view: View, window: UVec2) -> Projection {
        let half = view.area.size.as_vec2() / 2.0;
        let middle = view.area.min.as_vec2() + half;
        let reach = half * Vec2::new(if view.mirrored { -1.0 } else { 1.0 }, -1.0);
        Projection { view, middle: Vec2::new(middle.x, window.y as f32 - middle.y), reach }
    }

    /// In the logical pixels of a window, over an `area` of which the `picture` is stretched.
    pub(crate) fn shown_in(self, picture: UVec2, area: Rect, window: UVec2, dpi: f32) -> Projection {
        let corner = Vec2::new(area.min.x as f32, window.y as f32 - (area.min.y + area.size.y) as f32) / dpi;
        let scale = area.size.as_vec2() / picture.as_vec2() / dpi;
        Projection { middle: corner + self.middle * scale, reach: self.reach * scale, ..self }
    }

    /// The place of a point, with its metres in front of the camera as z. `None` if it is behind.
    pub fn to_screen(&self, point: Vec3) -> Option<Vec3> {
        let depth = Some(self.view.depth_of(point)).filter(|&depth| depth > 0.0)?;
        let side = self.view.view.transform_point3(point).truncate() / self.view.half_at(depth);
        Some((self.middle + side * self.reach).extend(depth))
    }

    /// The origin and direction of the line of sight through a place.
    pub fn ray(&self, place: Vec2) -> (Vec3, Vec3) {
        let View { eye, right, up, forward, half, orthographic, .. } = self.view;
        let side = (place - self.middle) / self.reach * half;
        let side = right * side.x + up * side.y;
        if orthographic { (eye + side, forward) } else { (eye, (forward + side).normalize_or(forward)) }
    }
}
