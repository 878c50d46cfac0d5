//! The font asset, and the built-in fonts.

use std::sync::{Arc, LazyLock};

use parley::fontique::Blob;
use skrifa::attribute::Style;
use skrifa::string::StringId;
use skrifa::{FontRef, MetadataProvider, Tag};

use crate::core::asset::{Asset, Loader};
use crate::core::data::Diagnostic;

/// A TrueType or OpenType font; of a collection, the first.
pub(crate) struct Font {
    pub(super) bytes: Blob<u8>,
    /// What its regular, bold and italic files have in common.
    pub(super) family: String,
    pub(super) weight: f32,
    pub(super) is_italic: bool,
    /// A font of coloured pictures has none, and cannot be drawn.
    pub(super) has_outlines: bool,
}

impl Asset for Font {
    const KIND: &'static str = "font";
    const EXTENSIONS: &'static [&'static str] = &["ttf", "otf", "ttc"];
    const IS_DROPPABLE: bool = true;

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        loader.reserve(loader.bytes().len() as u64)?;
        let font = Font::parse(Blob::new(Arc::new(loader.shared_bytes())))
            .map_err(|cause| loader.error(0, format!("the font does not load: {cause}")))?;
        if !font.has_outlines {
            let message = "the font has pictures and no outlines, so it is not used";
            loader.report(Diagnostic::warning(message).at(loader.file().location(0)));
        }
        Ok(font)
    }
}

impl Font {
    pub(super) fn parse(bytes: Blob<u8>) -> Result<Font, &'static str> {
        let font = FontRef::from_index(bytes.data(), 0).map_err(|_| "it is not a TrueType or OpenType file")?;
        let size = font.metrics(skrifa::instance::Size::unscaled(), skrifa::instance::LocationRef::default());
        if !font.charmap().has_map() || size.units_per_em < 16 {
            return Err("it is cut short or damaged");
        }
        let names = [StringId::TYPOGRAPHIC_FAMILY_NAME, StringId::FAMILY_NAME];
        let family = names.into_iter().find_map(|name| font.localized_strings(name).english_or_first());
        let (family, attributes) = (family.map(|name| name.to_string()).unwrap_or_default(), font.attributes());
        let (weight, is_italic) = (attributes.weight.value(), attributes.style != Style::Normal);
        let has_outlines = font.outline_glyphs().format().is_some();
        let bytes = if font.table_data(NAME).is_some() { bytes.clone() } else { with_name_table(&font, bytes.data()) };
        Ok(Font { bytes, family, weight, is_italic, has_outlines })
    }
}

const NAME: Tag = Tag::new(b"name");

/// Parley passes over a font that has no names, as a generated or subsetted one may not. This puts a new directory and an
/// empty table of names in front of the file.
fn with_name_table(font: &FontRef, file: &[u8]) -> Blob<u8> {
    const EMPTY: [u8; 8] = [0, 0, 0, 0, 0, 6, 0, 0];
    let records = font.table_directory().table_records();
    let records = &records[..records.len().min(255)];
    let start = 12 + 16 * (records.len() as u32 + 1);
    let moved =
        records.iter().map(|it| (it.tag(), it.offset().saturating_add(start + EMPTY.len() as u32), it.length()));
    let mut tables = Vec::from_iter(moved.chain([(NAME, start, 6)]));
    tables.sort_unstable();
    let header = [font.table_directory().sfnt_version(), (tables.len() as u32) << 16, 0];
    let words =
        tables.into_iter().flat_map(|(tag, offset, length)| [u32::from_be_bytes(tag.to_be_bytes()), 0, offset, length]);
    let directory = header.into_iter().chain(words).flat_map(u32::to_be_bytes);
    Blob::new(Arc::new(Vec::from_iter(directory.chain(EMPTY).chain(file.iter().copied()))))
}

fn built_in(bytes: &'static [u8]) -> Arc<Font> {
    Arc::new(Font::parse(Blob::new(Arc::new(bytes))).expect("the built-in fonts load"))
}

pub(super) static SANS: LazyLock<Arc<Font>> = LazyLock::new(|| built_in(epaint_default_fonts::UBUNTU_LIGHT));
pub(super) static MONOSPACE: LazyLock<Arc<Font>> = LazyLock::new(|| built_in(epaint_default_fonts::HACK_REGULAR));
pub(super) static EMOJI: LazyLock<Arc<Font>> = LazyLock::new(|| built_in(epaint_default_fonts::NOTO_EMOJI_REGULAR));
pub(super) static ICONS: LazyLock<Arc<Font>> = LazyLock::new(|| built_in(epaint_default_fonts::EMOJI_ICON));
