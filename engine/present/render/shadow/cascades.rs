//! Fits a sun's shadow maps to a view.

use glam::{Quat, Vec2, Vec3, Vec4};

use crate::systems::camera::View;
use crate::systems::environment::Shadows;

/// A cascade moves in steps of this share of its width. They are whole texels, so edges keep still as the camera
/// moves, and long, so that the map can be reused in between.
const STEP: f32 = 1.0 / 32.0;
/// Room for those steps, and for the border in which one cascade gives way to the next.
const MARGIN: f32 = 1.15;

/// The centre, in the sun's `axes`, and the half width of each of `count` cascades, nearest first.
pub(crate) fn fit(view: &View, axes: Quat, count: usize, settings: &Shadows) -> Vec<Vec4> {
    let (mut near, mut far) = (view.near, settings.distance.min(view.far).max(view.near * 2.0));
    let plane = settings.plane.map(Vec4::from);
    let seen = plane.map_or(Vec::new(), |plane| crossings(view, near, far, plane));
    if !seen.is_empty() {
        let depths = || seen.iter().map(|&point| view.depth_of(point));
        near = coarse(depths().fold(far, f32::min), f32::floor);
        far = coarse(depths().fold(near, f32::max), f32::ceil);
    }
    // Between even shares, which waste the near maps, and even ratios, which starve the far ones.
    let split = |index: usize| {
        let share = index as f32 / count as f32;
        let (even, ratio) = (near + (far - near) * share, near * (far / near).powf(share));
        if view.orthographic { even } else { 0.3 * even + 0.7 * ratio }
    };
    let cascade = |index: usize| {
        let (near, far) = (split(index), split(index + 1));
        let on_plane = plane.map(|plane| crossings(view, near, far, plane)).filter(|points| !points.is_empty());
        let (centre, radius) = on_plane.map_or_else(|| around_slice(view, near, far), |points| around(&points));
        let half = radius * MARGIN;
        let texel = 2.0 * half / settings.resolution as f32;
        let step = texel * (settings.resolution as f32 * STEP).floor();
        ((axes * centre / step).round() * step).extend(half)
    };
    (0..count).map(cascade).collect()
}

/// Rounds to a power of 1.1, so that a size holds while the camera moves a little.
fn coarse(length: f32, round: fn(f32) -> f32) -> f32 {
    1.1f32.powf(round(length.max(1e-3).log(1.1)))
}

/// The least sphere round a slice of the view. Its radius does not depend on where the camera is or points.
fn around_slice(view: &View, near: f32, far: f32) -> (Vec3, f32) {
    let (front, back) = (view.half_at(near).length_squared(), view.half_at(far).length_squared());
    let depth = ((near + far) / 2.0 + (back - front) / (2.0 * (far - near).max(1e-6))).min(far);
    (view.eye + view.forward * depth, ((far - depth).powi(2) + back).sqrt())
}

fn around(points: &[Vec3]) -> (Vec3, f32) {
    let centre = Vec3::from(crate::core::bounds::Bounds::around(points.iter().map(|&point| point.into())).centre);
    (centre, coarse(points.iter().map(|point| point.distance(centre)).fold(0.0, f32::max), f32::ceil))
}

/// Where the edges of a slice of the view cross a plane.
fn crossings(view: &View, near: f32, far: f32, plane: Vec4) -> Vec<Vec3> {
    let corner = |bits: u8| {
        let depth = if bits & 4 == 0 { near } else { far };
        let side = (Vec2::new(f32::from(bits & 1), f32::from(bits >> 1 & 1)) * 2.0 - 1.0) * view.half_at(depth);
        view.eye + view.forward * depth + view.right * side.x + view.up * side.y
    };
    let edges = (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, from | bit))).filter(|(from, to)| from != to);
    let crossing = |(from, to)| {
        let (from, to): (Vec3, Vec3) = (corner(from), corner(to));
        let (start, end) = (plane.dot(from.extend(1.0)), plane.dot(to.extend(1.0)));
        (start * end < 0.0).then(|| from.lerp(to, start / (start - end)))
    };
    edges.filter_map(crossing).collect()
}
