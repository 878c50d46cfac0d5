//! TGA files in grey or true colour, plain or run-length coded.

use image::{Rgba, RgbaImage};

use super::{CUT_SHORT, PictureError, check_size, little};

const FROM_RIGHT: u8 = 0x10;
const FROM_TOP: u8 = 0x20;

pub fn decode(bytes: &[u8]) -> Result<RgbaImage, PictureError> {
    let (header, rest) = bytes.split_at_checked(18).ok_or(CUT_SHORT)?;
    let (kind, bits, order) = (header[2], header[16], header[17]);
    if header[1] != 0 || !matches!((kind, bits), (2 | 10, 24 | 32) | (3 | 11, 8)) {
        return Err(PictureError::Unsupported(
            "a TGA file that is not 8-bit grey or 24-bit or 32-bit colour".to_owned(),
        ));
    }
    let (width, height) = (little(&header[12..14]) as u32, little(&header[14..16]) as u32);
    check_size(width, height)?;
    let (size, data) = (usize::from(bits / 8), rest.get(usize::from(header[0])..).ok_or(CUT_SHORT)?);
    let length = (width * height) as usize * size;
    let data = if kind > 8 { expand(data, size, length) } else { data.get(..length).map(<[u8]>::to_vec) };
    let data = data.ok_or(CUT_SHORT)?;
    Ok(RgbaImage::from_fn(width, height, |x, y| {
        let column = if order & FROM_RIGHT == 0 { x } else { width - 1 - x };
        let row = if order & FROM_TOP == 0 { height - 1 - y } else { y };
        let pixel = &data[(row * width + column) as usize * size..][..size];
        Rgba(match *pixel {
            [blue, green, red, alpha] => [red, green, blue, alpha],
            [blue, green, red] => [red, green, blue, 255],
            _ => [pixel[0], pixel[0], pixel[0], 255],
        })
    }))
}

fn expand(mut runs: &[u8], size: usize, length: usize) -> Option<Vec<u8>> {
    let mut data = Vec::new();
    while data.len() < length {
        let code = *runs.split_off_first()?;
        let count = usize::from(code & 0x7f) + 1;
        match code & 0x80 {
            0 => data.extend(runs.split_off(..count * size)?),
            _ => data.extend(runs.split_off(..size)?.repeat(count)),
        }
    }
    Some(data)
}
