//! Images with light brighter than white, from Radiance's `.hdr` files.

use glam::Vec3;
use image::{Rgb32FImage, RgbaImage};

use super::Image;

/// The most that nine bits and an exponent of five can hold.
const MAX_LIGHT: f32 = 65408.0;
/// The steps from black to white in the table that encodes sRGB.
const STEPS: usize = 4096;

impl Image {
    pub(super) fn of_light(light: &Rgb32FImage) -> Image {
        let encode = |c: f32| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
        let table = Vec::from_iter((0..=STEPS).map(|step| (encode(step as f32 / STEPS as f32) * 255.0).round() as u8));
        let srgb = |c: f32| table[((c * STEPS as f32 + 0.5) as usize).min(STEPS)];
        let (mut bytes, mut radiance) = (Vec::with_capacity(light.len() / 3 * 4), Vec::with_capacity(light.len() / 3));
        for &[red, green, blue] in light.as_chunks().0 {
            bytes.extend_from_slice(&[srgb(red), srgb(green), srgb(blue), 255]);
            radiance.push(shared_exponent(Vec3::new(red, green, blue)));
        }
        let pixels = RgbaImage::from_raw(light.width(), light.height(), bytes).expect("every pixel has four bytes");
        Image { pixels, radiance: Some(radiance) }
    }
}

/// As GL's `RGB9_E5`. The file's channels have eight bits and share an exponent too, so none are lost.
fn shared_exponent(light: Vec3) -> u32 {
    let light = light.clamp(Vec3::ZERO, Vec3::splat(MAX_LIGHT));
    let exponent = (light.max_element().to_bits() >> 23).saturating_sub(127 - 16);
    let steps = (light * f32::from_bits((127 + 24 - exponent) << 23)).as_uvec3();
    steps.x | steps.y << 9 | steps.z << 18 | exponent << 27
}
