//! The editor's own camera.

use egui::{Key, Painter, PointerButton, Pos2, Rect, Response, Stroke};
use glam::{Quat, UVec2, Vec2, Vec3, Vec3Swizzles};

use crate::core::state::State;
use crate::core::world::{Pose, Rotation};
use crate::systems::camera::{Camera, Projection, main_camera};
use crate::systems::terrain::{Ground, Terrain};

const FOV: f32 = 55.0;
const DEGREES_A_PIXEL: f32 = 0.3;

/// Looks at `focus` from `distance` metres away.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct OrbitCamera {
    pub focus: Vec3,
    pub distance: f32,
    /// Degrees of pitch and yaw.
    pub angles: Vec2,
    pub orthographic: bool,
}

impl Default for OrbitCamera {
    fn default() -> OrbitCamera {
        OrbitCamera { focus: Vec3::Y * 0.5, distance: 5.0, angles: Vec2::new(-20.0, 25.0), orthographic: false }
    }
}

fn half_field() -> f32 {
    (FOV.to_radians() / 2.0).tan()
}

/// Metres that a point is below the ground, or 0.
fn depth_in_terrain(state: &State, point: Vec3) -> f32 {
    let depths = state.world.holders::<Terrain>().into_iter().filter_map(|entity| {
        let (terrain, pose) = (state.world.get::<Terrain>(entity)?, state.world.pose(entity));
        let local = pose.to_local(point);
        let height = Ground::new(&terrain, &state.assets)?.height(local.xz())?;
        Some(pose.to_world(local.with_y(height)).y - point.y)
    });
    depths.fold(0.0, f32::max)
}

impl OrbitCamera {
    /// From a step behind the scene's camera, so that the camera is itself in view.
    pub(crate) fn of_camera(state: &State) -> Option<OrbitCamera> {
        let entity = main_camera(state)?;
        let (camera, pose) = (state.world.get::<Camera>(entity)?, state.world.pose(entity));
        let (ahead, angles) = (pose.rotation * Vec3::NEG_Z, Rotation::Quat(pose.rotation).angles().truncate());
        let reach = (-pose.position).dot(ahead).clamp(6.0, 100.0);
        let height = camera.pixels_per_metre.map_or(camera.height, |density| 720.0 / density);
        let (distance, angles) = match camera.orthographic {
            true => (height / 2.0 / half_field(), angles),
            false => (reach * 1.4, Vec2::new(angles.x.min(-18.0), angles.y)),
        };
        let focus = pose.position + ahead * reach;
        let mut orbit_camera = OrbitCamera { focus, distance, angles, orthographic: camera.orthographic };
        // A script may be what puts the camera on the ground, and from below a terrain nothing is seen.
        let depths = [focus, orbit_camera.position() - Vec3::Y].map(|point| depth_in_terrain(state, point));
        orbit_camera.focus.y += depths[0].max(depths[1]);
        Some(orbit_camera)
    }

    fn rotation(&self) -> Quat {
        Rotation::Angles(self.angles.extend(0.0)).quat()
    }

    pub(crate) fn position(&self) -> Vec3 {
        self.focus + self.rotation() * Vec3::Z * self.distance
    }

    /// Looks along -Z with no perspective, as at a 2D game.
    pub(crate) fn face_the_front(&mut self) {
        (self.angles, self.orthographic) = (Vec2::ZERO, true);
    }

    pub(crate) fn frame(&mut self, centre: Vec3, radius: f32) {
        (self.focus, self.distance) = (centre, if radius > 0.0 { (radius * 2.4).clamp(1.0, 1e5) } else { 5.0 });
    }

    /// For a view that fills `area` of the window.
    pub(crate) fn viewpoint(&self, area: Rect, window: Rect) -> (Camera, Pose) {
        let (corner, size) = (area.min.to_vec2() / window.size(), area.size() / window.size());
        let camera = Camera {
            fov: FOV,
            near: (self.distance / 200.0).max(0.02),
            far: (self.distance * 20.0).max(1000.0),
            orthographic: self.orthographic,
            height: self.distance * 2.0 * half_field(),
            viewport: [corner.x, corner.y, size.x, size.y].map(|share| share.clamp(0.0, 1.0)),
            ..Camera::default()
        };
        // Zooming an orthographic view must not cut through what it shows.
        let back = if self.orthographic { self.rotation() * Vec3::Z * 100.0 } else { Vec3::ZERO };
        (camera, Pose { position: self.position() + back, rotation: self.rotation(), ..Pose::IDENTITY })
    }

    pub(crate) fn view_projection(&self, area: Rect, window: Rect) -> Option<ViewProjection> {
        let (camera, pose) = self.viewpoint(area, window);
        let projection = Projection::new(&camera, pose, UVec2::new(window.width() as u32, window.height() as u32))?;
        Some(ViewProjection { projection, pose, orbit_camera: *self, height: area.height() })
    }

    /// Orbits, pans, zooms, looks about and flies. `seconds` have passed since the last call.
    pub(crate) fn steer(&mut self, response: &Response, may_orbit: bool, seconds: f32) {
        let (drag, rotation) = (response.drag_delta(), self.rotation());
        let turned = self.angles - Vec2::new(drag.y, drag.x) * DEGREES_A_PIXEL;
        let turned = Vec2::new(turned.x.clamp(-90.0, 90.0), turned.y);
        let input = response.ctx.input(Clone::clone);
        let drags_left = (may_orbit || input.modifiers.alt) && response.dragged_by(PointerButton::Primary);
        if response.dragged_by(PointerButton::Middle) || drags_left && (input.modifiers.shift || self.orthographic) {
            let metres = self.distance * 2.0 * half_field() / response.rect.height();
            self.focus += rotation * Vec3::new(-drag.x, drag.y, 0.0) * metres;
        } else if drags_left {
            self.angles = turned;
        } else if response.is_pointer_button_down_on() && input.pointer.secondary_down() {
            let axis = |more, less| f32::from(input.key_down(more)) - f32::from(input.key_down(less));
            let way =
                rotation * Vec3::new(axis(Key::D, Key::A), 0.0, axis(Key::S, Key::W)) + Vec3::Y * axis(Key::E, Key::Q);
            let speed = self.distance.max(4.0) * if input.modifiers.shift { 3.0 } else { 1.0 };
            let position = self.position() + way * speed * seconds;
            self.angles = turned;
            self.focus += position - self.position();
        }
        if response.contains_pointer() {
            self.distance = (self.distance * (-input.raw_scroll_delta.y * 0.003).exp()).clamp(0.1, 1e5);
        }
    }
}

/// Between the world and the view's logical pixels.
pub(crate) struct ViewProjection {
    projection: Projection,
    pub pose: Pose,
    orbit_camera: OrbitCamera,
    height: f32,
}

impl ViewProjection {
    pub(crate) fn place(&self, point: Vec3) -> Option<Pos2> {
        self.projection.to_screen(point).map(|at| Pos2::new(at.x, at.y)).filter(|at| at.is_finite())
    }

    pub(crate) fn ray(&self, at: Pos2) -> (Vec3, Vec3) {
        self.projection.ray(Vec2::new(at.x, at.y))
    }

    pub(crate) fn forward(&self) -> Vec3 {
        self.pose.rotation * Vec3::NEG_Z
    }

    fn depth(&self, point: Vec3) -> f32 {
        (point - self.pose.position).dot(self.forward())
    }

    pub(crate) fn metres_a_pixel(&self, point: Vec3) -> f32 {
        let depth = if self.orbit_camera.orthographic { self.orbit_camera.distance } else { self.depth(point) };
        depth * 2.0 * half_field() / self.height
    }

    /// Where a ray through a place meets a plane.
    pub(crate) fn on_plane(&self, at: Pos2, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let (origin, way) = self.ray(at);
        let far = (point - origin).dot(normal) / way.dot(normal);
        (far > 0.0 && far.is_finite()).then(|| origin + way * far)
    }

    /// Whether it looks along Z, as at a 2D game.
    pub(crate) fn is_from_the_front(&self) -> bool {
        self.forward().z.abs() > 0.999
    }

    /// Draws the part of a line that is in front of the camera.
    pub(crate) fn line(&self, painter: &Painter, a: Vec3, b: Vec3, stroke: Stroke) {
        const NEAR: f32 = 0.05;
        let cut = |end: Vec3, other: Vec3| match self.depth(end) < NEAR {
            true => end.lerp(other, (NEAR - self.depth(end)) / (self.depth(other) - self.depth(end))),
            false => end,
        };
        if self.depth(a).max(self.depth(b)) > NEAR
            && let Some((a, b)) = self.place(cut(a, b)).zip(self.place(cut(b, a)))
        {
            painter.line_segment([a, b], stroke);
        }
    }
}

/// The corners of a circle about `axis`, the first of them twice.
pub(crate) fn circle(centre: Vec3, axis: Vec3, radius: f32) -> Vec<Vec3> {
    const SIDES: u8 = 48;
    let (u, v) = axis.normalize_or(Vec3::Y).any_orthonormal_pair();
    let angles = (0..=SIDES).map(|side| f32::from(side) / f32::from(SIDES) * std::f32::consts::TAU);
    angles.map(|angle| centre + (u * angle.cos() + v * angle.sin()) * radius).collect()
}
