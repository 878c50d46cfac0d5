//! The PNG files that brushes paint.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageFormat};

use super::EditError;
use crate::core::pack::File;

pub(crate) fn decode(file: &File) -> Result<DynamicImage, EditError> {
    let bytes = file.read().map_err(|error| format!("cannot read {}: {error}", file.path))?;
    image::load_from_memory_with_format(&bytes, ImageFormat::Png)
        .map_err(|error| format!("cannot paint {}: it is not a whole PNG image ({error})", file.path))
}

/// A draft is made quickly, and is larger.
pub(crate) fn encode(path: &str, picture: &DynamicImage, is_draft: bool) -> Result<File, EditError> {
    let (mut bytes, effort) = (Vec::new(), if is_draft { CompressionType::Fast } else { CompressionType::Level(4) });
    let encoder = PngEncoder::new_with_quality(&mut bytes, effort, FilterType::Paeth);
    picture.write_with_encoder(encoder).map_err(|error| format!("cannot make {path}: {error}"))?;
    Ok(File::new(path, bytes))
}

/// `theirs`, with the pixels that changed from `base` to `mine` as they are in `mine`.
pub(super) fn merge(base: Option<&File>, mine: &File, theirs: &File) -> Result<File, EditError> {
    let cannot = |why: &str| format!("the two versions of {} cannot be merged, since {why}; keep one", mine.path);
    let base = decode(base.ok_or_else(|| cannot("each was made anew"))?)?.into_rgba16();
    let (own, other) = (decode(mine)?, decode(theirs)?);
    let (is_grey, has_alpha) =
        (!own.color().has_color() && !other.color().has_color(), own.color().has_alpha() || other.color().has_alpha());
    let (own, mut merged) = (own.into_rgba16(), other.into_rgba16());
    if [own.dimensions(), merged.dimensions()] != [base.dimensions(); 2] {
        return Err(cannot("their sizes differ"));
    }
    for ((merged, own), base) in merged.pixels_mut().zip(own.pixels()).zip(base.pixels()) {
        if own != base {
            *merged = *own;
        }
    }
    let merged = DynamicImage::from(merged);
    let is_deep = merged.as_bytes().chunks(2).any(|halves| halves[0] != halves[1]);
    let merged = match (is_grey, has_alpha, is_deep) {
        (true, false, _) => merged.into_luma16().into(),
        (.., true) => merged,
        (_, true, _) => merged.into_rgba8().into(),
        _ => merged.into_rgb8().into(),
    };
    encode(&theirs.path, &merged, false)
}
