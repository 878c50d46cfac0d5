//! Chooses among the packs' fonts, for bold and italic text and for letters that a text's own font lacks. Only then
//! are they looked at, and only those that are chosen stay in memory.

use std::cell::OnceCell;
use std::ops::RangeInclusive;
use std::sync::Arc;

use parley::fontique::Blob;
use skrifa::{FontRef, MetadataProvider};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::font::Font;
use super::markup::Look;
use super::shaper::BOLD;
use crate::core::asset::{Asset, AssetType, Assets, Loader};
use crate::core::data::Diagnostic;

/// What there is to choose a font by.
#[derive(Default)]
struct FontSummary {
    family: String,
    weight: f32,
    is_italic: bool,
    /// The code points that it can draw, in order.
    letters: Vec<RangeInclusive<u32>>,
}

impl Asset for FontSummary {
    const KIND: &'static str = "font summary";
    const EXTENSIONS: &'static [&'static str] = Font::EXTENSIONS;

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        // Loading a broken font as itself reports that, and may give its last good version.
        let font = Font::parse(Blob::new(Arc::new(loader.shared_bytes()))).ok().filter(|font| font.has_outlines);
        let font = font.map(Arc::new).or_else(|| loader.asset(&loader.file().file.path).ok());
        let Some(font) = font.filter(|font| font.has_outlines) else { return Ok(FontSummary::default()) };
        let charmap = FontRef::from_index(font.bytes.data(), 0).map(|font| font.charmap());
        let mapped = charmap.iter().flat_map(|charmap| charmap.mappings()).take(char::MAX as usize);
        let mut letters = Vec::from_iter(mapped.filter(|(_, glyph)| glyph.to_u32() != 0).map(|(letter, _)| letter));
        // A symbol font draws its first letters from the private use area.
        if charmap.is_ok_and(|charmap| charmap.is_symbol()) {
            letters.extend(letters.clone().iter().filter(|it| (0xf000..=0xf0ff).contains(*it)).map(|it| it - 0xf000));
        }
        letters.sort_unstable();
        let letters = letters.chunk_by(|a, b| b - a <= 1).map(|run| run[0]..=run[run.len() - 1]).collect();
        Ok(FontSummary { family: font.family.clone(), weight: font.weight, is_italic: font.is_italic, letters })
    }
}

impl FontSummary {
    fn has(&self, letter: char) -> bool {
        let after = self.letters.partition_point(|run| *run.end() < letter.into());
        self.letters.get(after).is_some_and(|run| run.contains(&letter.into()))
    }
}

type Listed = (String, Arc<FontSummary>);

pub(super) struct Fallbacks {
    language: String,
    /// In the order that they are tried.
    listed: OnceCell<Vec<Listed>>,
}

impl Fallbacks {
    pub(super) fn new(language: &str) -> Fallbacks {
        Fallbacks { language: language.to_lowercase(), listed: OnceCell::new() }
    }

    /// The fonts in a folder that has the language's name come first, and within each family the regular one.
    fn listed(&self, assets: &Assets) -> &[Listed] {
        self.listed.get_or_init(|| {
            let folders = [&self.language, self.language.split('-').next().unwrap_or_default()];
            let names = assets.names(&AssetType::of::<Font>()).into_iter();
            let mut fonts: Vec<Listed> = names.filter_map(|name| Some((name.clone(), assets.named(&name)?))).collect();
            fonts.sort_by_key(|(name, font)| {
                let folder = name.rsplit('/').nth(1).unwrap_or_default().replace('_', "-");
                let place = folders.iter().position(|it| *it == folder).unwrap_or(2);
                (place, font.is_italic, (font.weight - 400.0).abs() as u32)
            });
            fonts
        })
    }

    /// The file of a font's family that is nearest to a look, unless that is the font itself.
    pub(super) fn in_style(&self, assets: &Assets, font: &Font, look: &Look) -> Option<Arc<Font>> {
        assets.named(&self.nearest(assets, &font.family, (font.weight, font.is_italic), look)?.0)
    }

    fn nearest(&self, assets: &Assets, family: &str, own: (f32, bool), look: &Look) -> Option<&Listed> {
        if !(look.bold || look.italic) || family.is_empty() {
            return None;
        }
        let wanted = (if look.bold { BOLD.max(own.0) } else { own.0 }, look.italic || own.1);
        let distance = |(weight, is_italic): (f32, bool)| (is_italic != wanted.1, (weight - wanted.0).abs() as u32);
        let of_listed = |(_, font): &&Listed| distance((font.weight, font.is_italic));
        let family = self.listed(assets).iter().filter(|(_, other)| other.family == family);
        family.min_by_key(of_listed).filter(|best| of_listed(best) < distance(own))
    }

    /// The fonts that have what `tried` lack of a text, in order.
    pub(super) fn for_text(&self, assets: &Assets, text: &str, look: &Look, tried: &[Arc<Font>]) -> Vec<Arc<Font>> {
        let parsed = tried.iter().filter_map(|font| FontRef::from_index(font.bytes.data(), 0).ok());
        let charmaps = Vec::from_iter(parsed.map(|font| font.charmap()));
        let is_drawn = |cluster: &&str| {
            charmaps.iter().any(|map| visible(cluster.chars()).all(|it| map.map(it).is_some_and(|it| it.to_u32() != 0)))
        };
        let lacking = std::collections::BTreeSet::from_iter(text.graphemes(true).filter(|it| !is_drawn(it)));
        if lacking.is_empty() {
            return Vec::new();
        }
        let styled = Vec::from_iter(self.listed(assets).iter().map(|listed @ (_, font)| {
            self.nearest(assets, &font.family, (font.weight, font.is_italic), look).unwrap_or(listed)
        }));
        let first_with = |letters: &[char]| styled.iter().position(|(_, font)| letters.iter().all(|it| font.has(*it)));
        let mut chosen = std::collections::BTreeSet::new();
        // The shaper takes the first font that has all of a cluster in some form, or else one that has a part of it.
        for cluster in lacking {
            let forms: [Vec<char>; 3] = [
                visible(cluster.chars()).collect(),
                visible(cluster.nfc()).collect(),
                visible(cluster.nfd()).collect(),
            ];
            let whole = Vec::from_iter(forms.iter().filter_map(|form| first_with(form)));
            match whole.is_empty() {
                true => chosen.extend(forms.concat().iter().filter_map(|letter| first_with(&[*letter]))),
                false => chosen.extend(whole),
            }
        }
        chosen.into_iter().filter_map(|index| assets.named(&styled[index].0)).collect()
    }
}

/// Without the controls, joiners, direction marks and variation selectors, which need no glyph.
fn visible(letters: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    let formats = [0x200b..=0x200f, 0x2028..=0x202e, 0x2060..=0x2069, 0xfe00..=0xfe0f];
    letters.filter(move |letter| !letter.is_control() && !formats.iter().any(|it| it.contains(&u32::from(*letter))))
}
