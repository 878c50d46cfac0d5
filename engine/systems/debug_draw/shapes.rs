//! Shapes as lines through points.

use std::f32::consts::TAU;

use glam::Vec3;

const SEGMENTS: u8 = 32;
/// Of an arrow's length.
const HEAD: f32 = 0.15;

/// Its sides are 1 long.
pub(super) fn cube() -> Vec<Vec<Vec3>> {
    let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5)];
    let faces = [-0.5, 0.5].map(|z| Vec::from(corners.map(|(x, y)| Vec3::new(x, y, z))));
    let edges = corners[1..].iter().map(|&(x, y)| vec![Vec3::new(x, y, -0.5), Vec3::new(x, y, 0.5)]);
    faces.into_iter().chain(edges).collect()
}

pub(super) fn circle(across: Vec3, up: Vec3) -> Vec<Vec3> {
    let angles = (0..=SEGMENTS).map(|step| TAU * f32::from(step) / f32::from(SEGMENTS));
    angles.map(|angle| across * angle.cos() + up * angle.sin()).collect()
}

pub(super) fn sphere() -> Vec<Vec<Vec3>> {
    vec![circle(Vec3::X, Vec3::Y), circle(Vec3::Y, Vec3::Z), circle(Vec3::Z, Vec3::X)]
}

pub(super) fn arrow(from: Vec3, to: Vec3) -> Vec<Vec<Vec3>> {
    let back = (from - to) * HEAD;
    // The first pair of barbs lies in the plane of a 2D game.
    let side = back.cross(Vec3::Z).normalize_or(Vec3::X) * back.length() / 2.0;
    let barbs = [side, side.cross(back.normalize_or_zero())].map(|side| vec![to + back + side, to, to + back - side]);
    [vec![from, to]].into_iter().chain(barbs).collect()
}
