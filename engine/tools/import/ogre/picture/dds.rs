//! The largest image of a DDS file: DXT1, DXT3, DXT5, or plain pixels with a mask for each channel.

use image::{Rgba, RgbaImage};

use super::{CUT_SHORT, PictureError, channel, check_size, little_endian};

const HAS_ALPHA: u64 = 0x1;
const COMPRESSED: u64 = 0x4;
const GREY: u64 = 0x2_0000;
const CUBE_OR_VOLUME: u64 = 0x20_0200;

pub(crate) fn decode(bytes: &[u8]) -> Result<RgbaImage, PictureError> {
    let (header, data) = bytes.split_at_checked(128).ok_or(CUT_SHORT)?;
    if !header.starts_with(b"DDS ") {
        return Err("this is not a DDS file".into());
    }
    let word = |offset: usize| little_endian(&header[offset..offset + 4]);
    let (height, width, flags) = (word(12) as u32, word(16) as u32, word(80));
    check_size(width, height)?;
    let size = word(88) as usize / 8;
    match (flags & COMPRESSED != 0, &header[84..88]) {
        _ if word(112) & CUBE_OR_VOLUME != 0 => Err(PictureError::Unsupported("a DDS cube map or volume".to_owned())),
        (true, b"DXT1") => blocks(data, width, height, 8, |block| colors(block, true)),
        (true, b"DXT3") => blocks(data, width, height, 16, |block| with_alpha(block, listed_alpha)),
        (true, b"DXT5") => blocks(data, width, height, 16, |block| with_alpha(block, blended_alpha)),
        (false, _) if (1..=4).contains(&size) => {
            let data = data.get(..(width * height) as usize * size).ok_or(CUT_SHORT)?;
            let [red, green, blue] = if flags & GREY != 0 { [92; 3] } else { [92, 96, 100] }.map(word);
            let masks = [red, green, blue, if flags & HAS_ALPHA != 0 { word(104) } else { 0 }];
            Ok(RgbaImage::from_fn(width, height, |x, y| {
                let pixel = little_endian(&data[(y * width + x) as usize * size..][..size]);
                Rgba(masks.map(|mask| channel(pixel, mask).unwrap_or(255)))
            }))
        }
        (_, code) => Err(PictureError::Unsupported(format!("a DDS file in the format \"{}\"", code.escape_ascii()))),
    }
}

/// The pixels of a square of four by four.
type Block = [[u8; 4]; 16];

fn blocks(
    data: &[u8],
    width: u32,
    height: u32,
    size: usize,
    read: fn(&[u8]) -> Block,
) -> Result<RgbaImage, PictureError> {
    let across = width.div_ceil(4);
    let data = data.get(..(across * height.div_ceil(4)) as usize * size).ok_or(CUT_SHORT)?;
    let blocks: Vec<Block> = data.chunks_exact(size).map(read).collect();
    let pixel = |x: u32, y: u32| Rgba(blocks[(y / 4 * across + x / 4) as usize][(y % 4 * 4 + x % 4) as usize]);
    Ok(RgbaImage::from_fn(width, height, pixel))
}

/// The value `step` of `steps` on the way from `a` to `b`.
fn between(a: u8, b: u8, step: u64, steps: u64) -> u8 {
    ((u64::from(a) * (steps - step) + u64::from(b) * step) / steps) as u8
}

fn colors(block: &[u8], may_have_holes: bool) -> Block {
    let ends = [little_endian(&block[..2]), little_endian(&block[2..4])];
    let [a, b] = ends.map(|end| [0xf800, 0x07e0, 0x001f, 0].map(|mask| channel(end, mask).unwrap_or(255)));
    let mix = |step, steps| std::array::from_fn(|index| between(a[index], b[index], step, steps));
    let palette =
        if may_have_holes && ends[0] <= ends[1] { [a, b, mix(1, 2), [0; 4]] } else { [a, b, mix(1, 3), mix(2, 3)] };
    std::array::from_fn(|pixel| palette[(little_endian(&block[4..8]) >> (2 * pixel) & 3) as usize])
}

fn with_alpha(block: &[u8], alpha: fn(&[u8], usize) -> u8) -> Block {
    let mut pixels = colors(&block[8..], false);
    pixels.iter_mut().enumerate().for_each(|(index, pixel)| pixel[3] = alpha(&block[..8], index));
    pixels
}

fn listed_alpha(block: &[u8], pixel: usize) -> u8 {
    (little_endian(block) >> (4 * pixel) & 15) as u8 * 17
}

fn blended_alpha(block: &[u8], pixel: usize) -> u8 {
    let (a, b) = (block[0], block[1]);
    match little_endian(&block[2..]) >> (3 * pixel) & 7 {
        0 => a,
        1 => b,
        code if a > b => between(a, b, code - 1, 7),
        6 => 0,
        7 => 255,
        code => between(a, b, code - 1, 5),
    }
}
