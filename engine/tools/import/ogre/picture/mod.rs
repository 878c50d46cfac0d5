//! Textures. PNG and JPEG files are copied as they are; DDS and TGA, which the engine does not read, become PNG.

mod dds;

use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::codecs::tga::TgaDecoder;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, RgbaImage};

use super::output::OutputPath;
use super::{Import, folders};
use crate::systems::image::Image;

const CUT_SHORT: &str = "the picture is cut short";

#[derive(Clone)]
pub(crate) struct Picture {
    /// In the pack.
    pub path: String,
    /// Whether any pixel is less than solid.
    pub has_transparency: bool,
    /// Whether any pixel is neither solid nor clear.
    pub has_partial_alpha: bool,
}

/// `None` for one that cannot be used.
#[derive(Default)]
pub(crate) struct Pictures(HashMap<PathBuf, Option<Picture>>);

enum PictureError {
    Broken(String),
    /// A whole file, of a kind that is not read.
    Unsupported(String),
}

impl From<&str> for PictureError {
    fn from(message: &str) -> PictureError {
        PictureError::Broken(message.to_owned())
    }
}

impl Import {
    /// The picture that a line of `from` names.
    pub(super) fn picture(&mut self, name: &str, from: &Path, line: u32) -> Option<Picture> {
        let Some(path) = self.folders.find(name, from) else {
            self.notes.left_out(from, line, format!("the texture \"{name}\", which is not in the folders imported"));
            return None;
        };
        if !self.pictures.0.contains_key(&path) {
            let picture = self.convert_picture(&path).map_err(|picture_error| match picture_error {
                PictureError::Broken(message) => self.notes.error(&path, message),
                PictureError::Unsupported(kind) => self.notes.left_out(&path, 0, format!("{kind}; save it as PNG")),
            });
            self.pictures.0.insert(path.clone(), picture.ok());
        }
        self.pictures.0[&path].clone()
    }

    fn convert_picture(&mut self, path: &Path) -> Result<Picture, PictureError> {
        let bytes = self.folders.read(path).map_err(PictureError::Broken)?;
        let named = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let (pixels, copied_as) = match (image::guess_format(&bytes), named.as_str()) {
            (Ok(ImageFormat::Png | ImageFormat::Jpeg), _) | (Err(_), "png" | "jpg" | "jpeg") => {
                let extension = if bytes.starts_with(b"\x89PNG") { "png" } else { "jpg" };
                (Image::decode(&bytes).map_err(PictureError::Broken)?.pixels, Some(extension))
            }
            (Ok(ImageFormat::Dds), _) | (_, "dds") => (dds::decode(&bytes)?, None),
            (_, "tga") => (tga(&bytes)?, None),
            _ => return Err(PictureError::Unsupported("a picture that is not PNG, JPEG, DDS or TGA".to_owned())),
        };
        let alphas = || pixels.as_raw().iter().skip(3).step_by(4);
        let is_jpeg = copied_as == Some("jpg");
        let has_transparency = !is_jpeg && alphas().any(|&alpha| alpha < 255);
        let has_partial_alpha = has_transparency && alphas().any(|alpha| (1..255).contains(alpha));

        let (bytes, extension) = copied_as.map_or_else(|| (png(&pixels), "png"), |extension| (bytes, extension));
        let output_path = OutputPath { folder: "textures", name: &folders::stem(path), extension };
        let summary = format!("{} by {}", pixels.width(), pixels.height());
        let name = self.output.add(output_path, bytes, path, summary, &mut self.notes);
        Ok(Picture { path: format!("textures/{name}.{extension}"), has_transparency, has_partial_alpha })
    }
}

fn tga(bytes: &[u8]) -> Result<RgbaImage, PictureError> {
    let picture_error = |error| match error {
        ImageError::Unsupported(kind) => {
            PictureError::Unsupported(format!("a TGA file of a kind that is not read ({kind})"))
        }
        ImageError::IoError(_) => CUT_SHORT.into(),
        error => PictureError::Broken(format!("this is not a whole TGA file: {error}")),
    };
    let decoder = TgaDecoder::new(bytes).map_err(picture_error)?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    Ok(DynamicImage::from_decoder(decoder).map_err(picture_error)?.into_rgba8())
}

pub(crate) fn png(pixels: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    pixels.write_to(&mut bytes, ImageFormat::Png).expect("any picture that has pixels can be encoded into memory");
    bytes.into_inner()
}

fn check_size(width: u32, height: u32) -> Result<(), PictureError> {
    if width.min(height) == 0 || width.max(height) > Image::MAX_SIDE {
        let limit = Image::MAX_SIDE;
        return Err(PictureError::Broken(format!(
            "the picture is {width} by {height}; a side may have 1 to {limit} pixels"
        )));
    }
    Ok(())
}

/// Up to eight bytes as a number, the lowest first.
fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// The bits of `pixel` under `mask`, stretched to run from 0 to 255. `None` if there is no such channel.
fn channel(pixel: u64, mask: u64) -> Option<u8> {
    ((pixel & mask) * 255 + mask / 2).checked_div(mask).map(|value| value as u8)
}
