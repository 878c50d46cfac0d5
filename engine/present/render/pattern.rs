//! Procedural textures and their normal maps. Every pattern tiles.

use std::rc::Rc;

use glam::{UVec2, Vec3};

use super::gl::{self, Format, Texture};
use crate::systems::image::Sampling;
use crate::systems::model::{Pattern, PatternKind};

/// A pattern's colours, and its normal map if that was asked for.
pub(super) fn textures(pattern: &Pattern, has_relief: bool, sampling: Sampling) -> [Option<Rc<Texture>>; 2] {
    let side = pattern.resolution as usize;
    let [first, second] = pattern.colors.map(|color| color.linear().truncate());
    let (mut colors, mut heights) = (Vec::with_capacity(side * side), Vec::with_capacity(side * side));
    each_texel(pattern, |share, brightness, height| {
        let color = (first + (second - first) * share) * brightness;
        colors.push([gl::encode(color.x), gl::encode(color.y), gl::encode(color.z), 255]);
        heights.push(height);
    });
    let texture = |format, texels: &[[u8; 4]]| {
        Rc::new(Texture::new(UVec2::splat(pattern.resolution), format, sampling, texels.as_flattened()))
    };
    [Some(texture(Format::Color, &colors)), has_relief.then(|| texture(Format::Bytes, &normals(&heights, side)))]
}

fn normals(heights: &[f32], side: usize) -> Vec<[u8; 4]> {
    let mut texels = Vec::with_capacity(heights.len());
    for (row, next) in heights.chunks(side).zip(heights.chunks(side).cycle().skip(1)) {
        for x in 0..side {
            let beside = row[if x + 1 == side { 0 } else { x + 1 }];
            let normal = Vec3::new(row[x] - beside, next[x] - row[x], 150.0 / side as f32).normalize() * 127.5 + 128.0;
            texels.push([normal.x as u8, normal.y as u8, normal.z as u8, 255]);
        }
    }
    texels
}

/// Gives, row by row, the share of the second colour, a factor of brightness, and the height.
fn each_texel(pattern: &Pattern, mut take: impl FnMut(f32, f32, f32)) {
    let &Pattern { kind, gap, grain: roughness, seed, .. } = pattern;
    let (side, count) = (pattern.resolution as usize, UVec2::from(pattern.count));
    let mut mottling = (roughness > 0.0).then(|| Noise::new(UVec2::splat(16), side, seed));
    let mut blobs = (kind == PatternKind::Noise).then(|| Noise::new(count, side, seed));
    let (mut grains, mut values) = (vec![0.0; side], vec![0.0; side]);
    for y in 0..side {
        mottling.iter_mut().for_each(|noise| noise.fill_row(y, &mut grains));
        blobs.iter_mut().for_each(|noise| noise.fill_row(y, &mut values));
        let (row, down) = split(centre(y, side) * count.y as f32);
        let stagger = if kind == PatternKind::Bricks { 0.5 * (row % 2) as f32 } else { 0.0 };
        for x in 0..side {
            let grain = grains[x] * roughness;
            let (column, across) = split(centre(x, side) * count.x as f32 + stagger);
            match kind {
                PatternKind::Checker => take(((column + row) % 2) as f32, 1.0 + grain, grain),
                PatternKind::Gradient => take(centre(y, side), 1.0 + grain, grain),
                PatternKind::Noise => {
                    let value = (values[x] * 2.2 + 0.5).clamp(0.0, 1.0);
                    take(value, 1.0 + grain, value + grain);
                }
                PatternKind::Bricks | PatternKind::Tiles => {
                    // In rows' heights, so that upright and level joints are as wide as each other.
                    let inset = (0.5 - (across - 0.5).abs()) * count.y as f32 / count.x as f32;
                    let edge = inset.min(0.5 - (down - 0.5).abs()) + grain * 0.06;
                    let block = smoothstep(gap * 0.35, gap * 0.65 + 1e-4, edge);
                    let shade = (random(column, row, count, seed) - 0.5) * roughness * block;
                    let height = smoothstep(gap * 0.2, gap * 1.2 + 1e-4, edge) + grain * 1.5;
                    take(1.0 - block, 1.0 + grain * 1.5 + shade, height);
                }
            }
        }
    }
}

/// Five octaves of value noise, from -0.5 to 0.5.
struct Noise {
    octaves: Vec<Octave>,
    seed: u16,
}

struct Octave {
    cells: UVec2,
    weight: f32,
    shift: f32,
    /// The row of cells that was last read, and the values along its two edges.
    row: Option<u32>,
    edges: [Vec<f32>; 2],
}

impl Noise {
    fn new(cells: UVec2, side: usize, seed: u16) -> Noise {
        let octave = |index: u32| Octave {
            cells: cells << index,
            weight: 0.5 / (1 << index) as f32,
            shift: 0.37 * index as f32,
            row: None,
            edges: [vec![0.0; side], vec![0.0; side]],
        };
        Noise { octaves: (0..5).map(octave).collect(), seed }
    }

    fn fill_row(&mut self, y: usize, sums: &mut [f32]) {
        let (side, seed) = (sums.len(), self.seed);
        sums.fill(0.0);
        for Octave { cells, weight, shift, row: last, edges } in &mut self.octaves {
            let (row, down) = split((centre(y, side) + *shift) * cells.y as f32);
            let fill = |edge: &mut [f32], row: u32| {
                for (x, value) in edge.iter_mut().enumerate() {
                    let (column, across) = split((centre(x, side) + *shift) * cells.x as f32);
                    let (left, right) = (random(column, row, *cells, seed), random(column + 1, row, *cells, seed));
                    *value = left + (right - left) * smoothstep(0.0, 1.0, across);
                }
            };
            let before = last.replace(row);
            if before != Some(row) {
                if before.is_some_and(|it| it + 1 == row) {
                    edges.swap(0, 1)
                } else {
                    fill(&mut edges[0], row)
                }
                fill(&mut edges[1], row + 1);
            }
            let share = smoothstep(0.0, 1.0, down);
            for ((sum, low), high) in sums.iter_mut().zip(&edges[0]).zip(&edges[1]) {
                *sum += *weight * (low + (high - low) * share - 0.5);
            }
        }
    }
}

fn centre(texel: usize, side: usize) -> f32 {
    (texel as f32 + 0.5) / side as f32
}

/// The whole part and the rest of a positive number.
fn split(number: f32) -> (u32, f32) {
    (number as u32, number - number as u32 as f32)
}

fn smoothstep(low: f32, high: f32, value: f32) -> f32 {
    let share = ((value - low) / (high - low)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// From 0 up to 1. It repeats after `cells`.
fn random(column: u32, row: u32, cells: UVec2, seed: u16) -> f32 {
    let bits =
        (column % cells.x + 4096).wrapping_mul(1_597_334_673) ^ (row % cells.y + 4096).wrapping_mul(3_812_015_801);
    let mixed = bits.wrapping_add(u32::from(seed).wrapping_mul(2_654_435_769));
    let mixed = (mixed ^ (mixed >> 16)).wrapping_mul(2_246_822_519);
    let mixed = (mixed ^ (mixed >> 13)).wrapping_mul(3_266_489_917);
    (mixed >> 8) as f32 / 16_777_216.0
}
