//! The image asset.

mod radiance;
mod sampling;

use std::io::Cursor;

use glam::UVec2;
use image::{DynamicImage, ImageReader, Rgba, RgbaImage};

pub(crate) use sampling::{Filter, Sampling, Texels, Wrap};

use crate::core::asset::{Asset, Loader};
use crate::core::data::Diagnostic;
use crate::core::state::Registry;

const RADIANCE: &[u8] = b"#?RADIANCE";

/// A picture from a PNG, JPEG or Radiance HDR file.
pub struct Image {
    /// sRGB, top row first, with opacity not multiplied in.
    pub pixels: RgbaImage,
    /// For an HDR file, the same pixels in linear light and not cut off at white, as GL's `RGB9_E5`.
    pub(crate) radiance: Option<Vec<u32>>,
}

impl From<RgbaImage> for Image {
    fn from(pixels: RgbaImage) -> Image {
        Image { pixels, radiance: None }
    }
}

impl Image {
    /// The most pixels along either side.
    pub const MAX_SIDE: u32 = 8192;

    /// Tells the format from the bytes, since files get renamed, and checks the size before decoding.
    pub fn decode(bytes: &[u8]) -> Result<Image, String> {
        Image::decode_if(bytes, |_| Ok(()))
    }

    /// The same, as a part of the asset that is loading.
    pub(crate) fn decode_for(loader: &Loader, bytes: &[u8]) -> Result<Image, String> {
        Image::decode_if(bytes, |size| Image::reserve(loader, size).map_err(|refusal| refusal.message))
    }

    /// Tells the loader of an image of this size that its asset is about to make.
    pub(crate) fn reserve(loader: &Loader, size: UVec2) -> Result<(), Diagnostic> {
        loader.reserve(4 * size.as_u64vec2().element_product())
    }

    fn decode_if(bytes: &[u8], allow: impl FnOnce(UVec2) -> Result<(), String>) -> Result<Image, String> {
        let format = if bytes.starts_with(b"#?") { "Radiance HDR" } else { "PNG or JPEG" };
        let broken = |error: &dyn std::fmt::Display| format!("this is not a whole {format} image: {error}");
        // Some programs open a Radiance file with their own name, such as `#?RGBE`, which the decoder does not know.
        let signature = bytes.iter().position(|byte| *byte == b'\n').filter(|_| bytes.starts_with(b"#?"));
        let renamed = signature.filter(|end| &bytes[..*end] != RADIANCE).map(|end| [RADIANCE, &bytes[end..]].concat());
        let bytes = renamed.as_deref().unwrap_or(bytes);
        let reader = || ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| broken(&error));
        let (width, height) = reader()?.into_dimensions().map_err(|error| broken(&error))?;
        if width.max(height) > Self::MAX_SIDE || width.min(height) == 0 {
            return Err(format!("the image is {width} by {height}; a side may have 1 to {} pixels", Self::MAX_SIDE));
        }
        allow(UVec2::new(width, height))?;
        Ok(match reader()?.decode().map_err(|error| broken(&error))? {
            DynamicImage::ImageRgb32F(light) => Image::of_light(&light),
            other => other.into_rgba8().into(),
        })
    }

    /// What shows in place of an image that is missing or broken: magenta and black checks.
    pub fn placeholder() -> Image {
        let check =
            |x: u32, y: u32| if (x / 16 + y / 16).is_multiple_of(2) { [255, 0, 255, 255] } else { [0, 0, 0, 255] };
        RgbaImage::from_fn(64, 64, |x, y| Rgba(check(x, y))).into()
    }

    /// In pixels.
    pub fn size(&self) -> UVec2 {
        self.pixels.dimensions().into()
    }
}

impl Asset for Image {
    const KIND: &'static str = "image";
    const EXTENSIONS: &'static [&'static str] = &["png", "jpg", "jpeg", "hdr"];
    const IS_DROPPABLE: bool = true;

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        Image::decode_for(loader, loader.bytes()).map_err(|message| loader.error(0, message))
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_asset::<Image>();
}
