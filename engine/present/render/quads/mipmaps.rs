//! Mipmaps for an image that is cut into frames. GL's own would mix neighbouring frames, so each frame is halved alone.
//!
//! At level `n` a frame keeps the texels from its corner `>> n` up to its far corner `>> n`, so frames that lie apart
//! stay apart. The levels from 1 on stand side by side in one texture, with opacity multiplied in. `cell.glsl` reads it.

use glam::UVec2;

use crate::present::render::gl::{Format, Texture};
use crate::systems::camera::View;
use crate::systems::image::{Image, Sampling};
use crate::systems::sprite::Filter;

/// Frames that together cover the image more often than this are halved as one, which bounds the work.
const MAX_OVERLAP: u64 = 8;

/// Pixel art keeps its own colours, at any size, where the camera counts pixels.
pub(super) fn are_wanted(filter: Filter, view: &View) -> bool {
    filter != Filter::Nearest || !view.pixel_exact
}

/// `frames` are corners and sizes within the image. Where two overlap, the later one counts.
pub(super) fn texture(image: &Image, frames: impl Iterator<Item = [UVec2; 2]>) -> Texture {
    let mut seen = rustc_hash::FxHashSet::default();
    let fits = |[corner, size]: &[UVec2; 2]| size.min_element() > 1 && (corner + size).cmple(image.size()).all();
    let mut frames = Vec::from_iter(frames.filter(|frame| fits(frame) && seen.insert(*frame)));
    let area = |size: UVec2| size.as_u64vec2().element_product();
    if frames.iter().map(|frame| area(frame[1])).sum::<u64>() > MAX_OVERLAP * area(image.size()) {
        frames = vec![[UVec2::ZERO, image.size()]];
    }
    let size = UVec2::new(image.size().x, (image.size().y / 2).max(1));
    let mut texels = vec![[0; 4]; area(size) as usize];
    for [corner, whole] in frames {
        let (mut pixels, mut sides) = (premultiplied(image, corner, whole), whole);
        for level in 1..=whole.min_element().ilog2() {
            let smaller = ((corner + whole) >> level) - (corner >> level);
            (pixels, sides) = (shrink(&pixels, sides, smaller), smaller);
            let at = (corner >> level) + UVec2::X * (size.x - (size.x >> (level - 1)));
            for (row, y) in pixels.chunks_exact(sides.x as usize).zip(at.y..) {
                texels[(y * size.x + at.x) as usize..][..row.len()].copy_from_slice(row);
            }
        }
    }
    Texture::new(size, Format::Bytes, Sampling::LINEAR, texels.as_flattened())
}

fn premultiplied(image: &Image, corner: UVec2, size: UVec2) -> Vec<[u8; 4]> {
    let (all, width): (&[[u8; 4]], _) = (bytemuck::cast_slice(image.pixels.as_raw()), image.size().x);
    let mut pixels = Vec::with_capacity(size.element_product() as usize);
    for y in corner.y..corner.y + size.y {
        pixels.extend_from_slice(&all[(y * width + corner.x) as usize..][..size.x as usize]);
    }
    for pixel in pixels.iter_mut().filter(|pixel| pixel[3] < 255) {
        let scaled = |channel: u8| ((u32::from(channel) * u32::from(pixel[3]) + 127) / 255) as u8;
        *pixel = [scaled(pixel[0]), scaled(pixel[1]), scaled(pixel[2]), pixel[3]];
    }
    pixels
}

/// Each new pixel is the mean of those that it covers.
fn shrink(pixels: &[[u8; 4]], from: UVec2, to: UVec2) -> Vec<[u8; 4]> {
    let span = |at: u32, from: u32, to: u32| (at * from / to) as usize..((at + 1) * from / to) as usize;
    let mut smaller = Vec::with_capacity(to.element_product() as usize);
    for rows in (0..to.y).map(|y| span(y, from.y, to.y)) {
        for columns in (0..to.x).map(|x| span(x, from.x, to.x)) {
            let count = (rows.len() * columns.len()) as u32;
            let mut sum = glam::UVec4::splat(count / 2);
            for row in rows.clone() {
                for &[r, g, b, a] in &pixels[row * from.x as usize..][columns.clone()] {
                    sum += glam::UVec4::new(r.into(), g.into(), b.into(), a.into());
                }
            }
            let mean = sum / count;
            smaller.push([mean.x as u8, mean.y as u8, mean.z as u8, mean.w as u8]);
        }
    }
    smaller
}
