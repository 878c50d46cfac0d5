//! A view: where something is seen from, and through what lens.

use glam::camera::rh::proj::opengl;
use glam::{Affine3A, IVec2, Mat4, UVec2, Vec2, Vec3, Vec3A, Vec4};

use super::Camera;
use crate::core::bounds::Bounds;

/// Pixels, counted from the bottom left corner.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Rect {
    pub min: UVec2,
    pub size: UVec2,
}

impl Rect {
    pub(crate) fn whole(size: UVec2) -> Self {
        Self { min: UVec2::ZERO, size }
    }

    /// The smallest that holds both.
    pub(crate) fn union(self, other: Self) -> Self {
        let min = self.min.min(other.min);
        Self { min, size: (self.min + self.size).max(other.min + other.size) - min }
    }

    pub(crate) fn corners(self) -> (IVec2, IVec2) {
        (self.min.as_ivec2(), (self.min + self.size).as_ivec2())
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Lens {
    /// Half the view's width and height: in metres if orthographic, else at one metre's distance.
    pub half: Vec2,
    pub orthographic: bool,
    pub mirrored: bool,
    pub near: f32,
    pub far: f32,
}

#[derive(Clone)]
pub(crate) struct View {
    pub eye: Vec3,
    pub right: Vec3,
    pub up: Vec3,
    pub forward: Vec3,
    pub view: Mat4,
    pub view_projection: Mat4,
    pub half: Vec2,
    pub orthographic: bool,
    pub mirrored: bool,
    pub near: f32,
    pub far: f32,
    pub area: Rect,
    /// The camera has `pixels_per_metre`.
    pub pixel_exact: bool,
    /// Facing inwards. The near one is last.
    planes: [Vec4; 6],
}

impl View {
    /// `place` must neither scale nor skew.
    pub(crate) fn new(place: Affine3A, lens: Lens, area: Rect) -> View {
        let Lens { half, orthographic, mirrored, near, far } = lens;
        let projection = match orthographic {
            true => opengl::orthographic(-half.x, half.x, -half.y, half.y, near, far),
            false => opengl::perspective(2.0 * half.y.atan(), half.x / half.y, near, far),
        };
        let flip = Mat4::from_scale(Vec3::new(if mirrored { -1.0 } else { 1.0 }, 1.0, 1.0));
        let view = Mat4::from(place.inverse());
        let view_projection = flip * projection * view;
        let (eye, forward) = (Vec3::from(place.translation), -Vec3::from(place.z_axis));
        let [x, y, w] = [0, 1, 3].map(|row| view_projection.row(row));
        let at_eye = forward.dot(eye);
        let planes = [w + x, w - x, w + y, w - y, (-forward).extend(at_eye + far), forward.extend(-at_eye - near)];
        let (right, up) = (place.x_axis.into(), place.y_axis.into());
        View {
            eye,
            right,
            up,
            forward,
            view,
            view_projection,
            half,
            orthographic,
            mirrored,
            near,
            far,
            area,
            pixel_exact: false,
            planes,
        }
    }

    /// What a camera at `place` sees, in its part of a picture of `size` pixels. `None` if that part is empty.
    pub(crate) fn of_camera(camera: &Camera, mut place: Affine3A, size: UVec2, dpi: f32) -> Option<View> {
        let [left, top, width, height] =
            if camera.texture_size.is_some() { [0.0, 0.0, 1.0, 1.0] } else { camera.viewport };
        let pixel = |x: f32, y: f32| (Vec2::new(x, 1.0 - y) * size.as_vec2()).round().as_uvec2().min(size);
        let min = pixel(left, top + height);
        let area = Rect { min, size: pixel(left + width, top) - min };
        let pixels = Some(area.size.as_vec2()).filter(|pixels| pixels.min_element() > 0.0)?;
        let half = match (camera.orthographic, camera.pixels_per_metre) {
            (true, Some(density)) => {
                // The view's edge, not its middle, goes on a whole pixel: the two differ when its size is odd.
                let density = density * dpi.round().max(1.0);
                let edge = (place.matrix3.transpose() * place.translation).truncate() * density - pixels / 2.0;
                place.translation += place.matrix3 * Vec3A::from(((edge.round() - edge) / density).extend(0.0));
                pixels / density / 2.0
            }
            (true, None) => pixels / pixels.y * camera.height / 2.0,
            (false, _) => pixels / pixels.y * camera.half_field(),
        };
        let Camera { orthographic, mirrored, near, far, .. } = *camera;
        let pixel_exact = camera.is_pixel_exact();
        Some(View { pixel_exact, ..View::new(place, Lens { half, orthographic, mirrored, near, far }, area) })
    }

    /// Logical pixels from the top left.
    pub(crate) fn of_screen(size: UVec2, dpi: f32) -> View {
        let half = size.as_vec2() / dpi / 2.0;
        let place = Affine3A::from_cols(Vec3A::X, Vec3A::NEG_Y, Vec3A::NEG_Z, half.extend(0.0).into());
        View::new(place, Lens { half, orthographic: true, mirrored: false, near: -1e4, far: 1e4 }, Rect::whole(size))
    }

    pub(crate) fn place(&self) -> Affine3A {
        Affine3A::from_cols(self.right.into(), self.up.into(), (-self.forward).into(), self.eye.into())
    }

    /// The same view with other clipping planes.
    pub(crate) fn clipped(&self, near: f32, far: f32) -> View {
        let View { half, orthographic, mirrored, area, .. } = *self;
        View::new(self.place(), Lens { half, orthographic, mirrored, near, far }, area)
    }

    /// Distance in front of the camera.
    pub(crate) fn depth_of(&self, point: Vec3) -> f32 {
        (point - self.eye).dot(self.forward)
    }

    /// Half the view's width and height at a depth, in metres.
    pub(crate) fn half_at(&self, depth: f32) -> Vec2 {
        if self.orthographic { self.half } else { self.half * depth }
    }

    pub(crate) fn sees_box(&self, centre: Vec3, half: Vec3) -> bool {
        self.sees(Bounds { centre: centre.into(), half: half.into() })
    }

    pub(crate) fn sees(&self, bounds: Bounds) -> bool {
        self.planes.iter().all(|&plane| reaches(bounds, plane))
    }

    /// As [`View::sees`], counting also what is behind the near plane.
    pub(crate) fn sees_or_precedes(&self, bounds: Bounds) -> bool {
        self.planes[..5].iter().all(|&plane| reaches(bounds, plane))
    }

    pub(crate) fn sees_sphere(&self, centre: Vec3, radius: f32) -> bool {
        self.planes.iter().all(|plane| plane.dot(centre.extend(1.0)) >= -radius * plane.truncate().length())
    }

    /// The pixels that a box may touch, with one to spare. `None` if it is out of view.
    pub(crate) fn pixels_of(&self, bounds: Bounds) -> Option<Rect> {
        if !(bounds.centre + bounds.half).is_finite() {
            return Some(self.area);
        }
        if !self.sees(bounds) {
            return None;
        }
        let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
        for corner in 0..8 {
            let side = Vec3A::from([1, 2, 4].map(|axis| if corner & axis == 0 { -1.0 } else { 1.0 }));
            let clip = self.view_projection * (bounds.centre + bounds.half * side).extend(1.0);
            if clip.w < 1e-4 {
                return Some(self.area);
            }
            let pixel = (Vec2::new(clip.x, clip.y) / clip.w + 1.0) / 2.0 * self.area.size.as_vec2();
            (low, high) = (low.min(pixel), high.max(pixel));
        }
        let [min, max] = [low - 1.0, high + 2.0].map(|pixel| pixel.as_uvec2().min(self.area.size));
        min.cmplt(max).all().then(|| Rect { min: self.area.min + min, size: max - min })
    }

    /// The corners of all that it sees. In a corner's index, bit 0 is right, bit 1 up and bit 2 far.
    pub(crate) fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|corner| {
            let side = |bit: usize| if corner & bit == 0 { -1.0 } else { 1.0 };
            let depth = if corner & 4 == 0 { self.near } else { self.far };
            let half = self.half_at(depth);
            self.eye + self.forward * depth + self.right * half.x * side(1) + self.up * half.y * side(2)
        })
    }

    /// The rectangle of the view, from -1 to 1, that holds a box `radius` either side of `centre` and between two
    /// depths.
    pub(crate) fn cover(&self, centre: Vec3, radius: f32, depths: [f32; 2]) -> (Vec2, Vec2) {
        let side = if self.mirrored { -1.0 } else { 1.0 };
        let middle = Vec2::new((centre - self.eye).dot(self.right) * side, (centre - self.eye).dot(self.up));
        let [near, far] = depths.map(|depth| self.half_at(depth.max(self.near)));
        let (low, high) = (middle - radius, middle + radius);
        ((low / near).min(low / far).max(Vec2::NEG_ONE), (high / near).max(high / far).min(Vec2::ONE))
    }
}

fn reaches(bounds: Bounds, plane: Vec4) -> bool {
    let normal = Vec3A::from_vec4(plane);
    normal.dot(bounds.centre) + normal.abs().dot(bounds.half) + plane.w >= 0.0
}
