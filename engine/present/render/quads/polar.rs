//! The 2D shadow map of one light: for each direction in the XY plane, how far its light gets.

use std::f32::consts::TAU;

use glam::{Vec2, Vec4};

/// These two are as in `shadows_2d.glsl`.
pub(super) const RAYS: usize = 1024;
const MAX_BLUR: usize = 24;
/// The rays that share what is known of their neighbours.
const BLOCK: usize = 8;
/// The distance of a ray that meets nothing.
const FAR: f32 = 1e9;
/// Shapes that are this many metres apart are one wall.
const SEAM: f32 = 0.005;

pub(super) struct PolarMap {
    directions: Vec<Vec2>,
    /// Where each ray first meets a caster.
    nearest: Vec<f32>,
    /// A ray, and where it enters and leaves a part of a wall.
    crossings: Vec<(usize, f32, f32)>,
    /// The outward normal of each side of the shape at hand, and its distance from the light along that.
    sides: Vec<(Vec2, f32)>,
}

impl Default for PolarMap {
    fn default() -> Self {
        let directions = (0..RAYS).map(|ray| Vec2::from_angle((ray as f32 + 0.5) / RAYS as f32 * TAU)).collect();
        PolarMap { directions, nearest: vec![FAR; RAYS], crossings: Vec::new(), sides: Vec::new() }
    }
}

impl PolarMap {
    /// Adds a convex shape, whose corners count from the light. Light goes `depth` metres into it, as into the face of
    /// a wall. A shape that holds the light hides nothing.
    pub(super) fn add(&mut self, corners: &[Vec2], depth: f32) {
        let ends = || corners.iter().zip(corners.iter().cycle().skip(1));
        let winding = ends().map(|(from, to)| (*from - corners[0]).perp_dot(*to - corners[0])).sum::<f32>();
        self.sides.clear();
        for (from, to) in ends() {
            let outward = (*from - *to).perp() * winding.signum();
            self.sides.push((outward, outward.dot(*from)));
        }
        if !winding.is_normal() || self.sides.iter().all(|(_, distance)| *distance >= 0.0) {
            return;
        }
        let middle = corners.iter().sum::<Vec2>();
        let turns = corners.iter().map(|corner| middle.perp_dot(*corner).atan2(middle.dot(*corner)));
        let [low, high] = turns.fold([0.0f32; 2], |[low, high], turn| [low.min(turn), high.max(turn)]);
        let [first, last] = [low, high].map(|turn| (middle.to_angle() + turn) / TAU * RAYS as f32 - 0.5);
        for ray in (first.ceil() as i32..=last.floor() as i32).map(|ray| ray as usize % RAYS) {
            let (direction, mut enters, mut leaves) = (self.directions[ray], 0.0f32, FAR);
            for &(outward, distance) in &self.sides {
                match outward.dot(direction) {
                    closing if closing < 0.0 => enters = enters.max(distance / closing),
                    closing if closing > 0.0 => leaves = leaves.min(distance / closing),
                    _ => {}
                }
            }
            self.nearest[ray] = self.nearest[ray].min(enters);
            if enters < self.nearest[ray] + depth {
                self.crossings.push((ray, enters, leaves));
            }
        }
    }

    /// Appends a texel for each ray, and starts afresh. A texel has where the ray meets a caster and where its light
    /// ends, then the least and the most of these among all rays that a blur may take in.
    pub(super) fn finish(&mut self, depth: f32, texels: &mut Vec<Vec4>) {
        let mut ends = self.nearest.clone();
        self.crossings.sort_unstable_by_key(|(_, enters, _)| enters.to_bits());
        for (ray, enters, leaves) in self.crossings.drain(..) {
            if enters <= ends[ray] + SEAM {
                ends[ray] = ends[ray].max(leaves.min(self.nearest[ray] + depth));
            }
        }
        let least = Vec::from_iter(self.nearest.chunks(BLOCK).map(|block| block.iter().copied().fold(FAR, f32::min)));
        let most = Vec::from_iter(ends.chunks(BLOCK).map(|block| block.iter().copied().fold(0.0, f32::max)));
        let (blocks, reach) = (RAYS / BLOCK, MAX_BLUR / BLOCK + 1);
        for block in 0..blocks {
            let around = (block + blocks - reach..=block + blocks + reach).map(|other| other % blocks);
            let (least, most) = around.fold((FAR, 0.0f32), |(low, high), at| (low.min(least[at]), high.max(most[at])));
            let rays = block * BLOCK..(block + 1) * BLOCK;
            texels.extend(rays.map(|ray| Vec4::new(self.nearest[ray], ends[ray], least, most)));
        }
        self.nearest.fill(FAR);
    }
}
