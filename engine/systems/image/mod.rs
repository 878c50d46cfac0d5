//! The image asset.

mod sampling;

use std::io::Cursor;

use glam::UVec2;
use image::{ImageReader, Rgba, RgbaImage};

pub(crate) use sampling::{Filter, Sampling, Texels, Wrap};

use crate::core::asset::{Asset, Loader};
use crate::core::data::Diagnostic;
use crate::core::state::Registry;

/// A picture from a PNG or JPEG file.
pub struct Image {
    /// sRGB, top row first, with opacity not multiplied in.
    pub pixels: RgbaImage,
}

impl Image {
    /// The most pixels along either side.
    pub const MAX_SIDE: u32 = 8192;

    /// Tells the format from the bytes, since files get renamed, and checks the size before decoding.
    pub fn decode(bytes: &[u8]) -> Result<Image, String> {
        let broken = |error: &dyn std::fmt::Display| format!("this is not a whole PNG or JPEG image: {error}");
        let reader = || ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| broken(&error));
        let (width, height) = reader()?.into_dimensions().map_err(|error| broken(&error))?;
        if width.max(height) > Self::MAX_SIDE || width.min(height) == 0 {
            return Err(format!("the image is {width} by {height}; a side may have 1 to {} pixels", Self::MAX_SIDE));
        }
        Ok(Image { pixels: reader()?.decode().map_err(|error| broken(&error))?.into_rgba8() })
    }

    /// What shows in place of an image that is missing or broken: magenta and black checks.
    pub fn placeholder() -> Image {
        let check =
            |x: u32, y: u32| if (x / 16 + y / 16).is_multiple_of(2) { [255, 0, 255, 255] } else { [0, 0, 0, 255] };
        Image { pixels: RgbaImage::from_fn(64, 64, |x, y| Rgba(check(x, y))) }
    }

    /// In pixels.
    pub fn size(&self) -> UVec2 {
        self.pixels.dimensions().into()
    }
}

impl Asset for Image {
    const KIND: &'static str = "image";
    const EXTENSIONS: &'static [&'static str] = &["png", "jpg", "jpeg"];

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        Image::decode(&loader.file().file.bytes).map_err(|message| loader.error(0, message))
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_asset::<Image>();
}
