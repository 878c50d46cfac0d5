//! Halves pictures where the CPU draws anyway. Its driver would first compile a shader for that, which takes longer.

use std::sync::LazyLock;

use glam::UVec2;

use crate::core::data::Color;

/// The steps of linear light that [`encode`] tells apart.
const STEPS: usize = 1 << 14;

static DECODED: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|byte| Color::hex(byte as u32).linear().z));

static ENCODED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let halfway = Vec::from_iter(
        (0..255u8).map(|byte| Color { r: (f32::from(byte) + 0.5) / 255.0, ..Color::BLACK }.linear().x * STEPS as f32),
    );
    (0..=STEPS).map(|step| halfway.partition_point(|edge| *edge < step as f32) as u8).collect()
});

/// The sRGB byte of some linear light.
pub(crate) fn encode(light: f32) -> u8 {
    ENCODED[((light * STEPS as f32 + 0.5) as usize).min(STEPS)]
}

/// The next level of a picture, filtered as GL would. With `is_srgb`, colours are mixed as light.
pub(super) fn halved(texels: &[[u8; 4]], size: UVec2, is_srgb: bool) -> Vec<[u8; 4]> {
    let (width, columns, rows) = (size.x as usize, taps(size.x), taps(size.y));
    let plain: [f32; 256] = std::array::from_fn(|byte| byte as f32);
    let values = if is_srgb { &*DECODED } else { &plain };
    let mut smaller = Vec::with_capacity(columns.len() * rows.len());
    for &(top, bottom, down) in &rows {
        let (top, bottom) = (&texels[top * width..][..width], &texels[bottom * width..][..width]);
        for &(left, right, across) in &columns {
            let (a, b, c, d) = (top[left], top[right], bottom[left], bottom[right]);
            let mixed = |values: &[f32; 256], at: usize| {
                let (a, b) = (values[a[at] as usize], values[b[at] as usize]);
                let (c, d) = (values[c[at] as usize], values[d[at] as usize]);
                (a + (b - a) * across) * (1.0 - down) + (c + (d - c) * across) * down
            };
            let color = |at| if is_srgb { encode(mixed(values, at)) } else { (mixed(values, at) + 0.5) as u8 };
            smaller.push([color(0), color(1), color(2), (mixed(&plain, 3) + 0.5) as u8]);
        }
    }
    smaller
}

/// For each texel along a halved side: the two that its middle lies between, and the share of the second.
fn taps(side: u32) -> Vec<(usize, usize, f32)> {
    let half = (side / 2).max(1);
    let tap = |texel: u32| {
        let at = (texel as f32 + 0.5) * (side as f32 / half as f32) - 0.5;
        (at as usize, (at as usize + 1).min(side as usize - 1), at.fract())
    };
    (0..half).map(tap).collect()
}
