//! What `tallow check` says of texts: unknown messages, tags at fault, and letters that no font has.

use std::collections::{BTreeMap, BTreeSet};

use super::Text;
use super::font::SANS;
use super::markup::{Look, Styled};
use super::shaper::{Setting, Shaper};
use super::typesetter::{Fit, Label, Typeface, Typesetter, Wording};
use crate::core::asset::Assets;
use crate::core::data::{DataError, Diagnostic, Entity, Severity};
use crate::core::state::State;
use crate::systems::language::Translations;

/// How many missing letters a warning shows.
const SHOWN: usize = 20;

fn missing(letters: impl Iterator<Item = char>) -> DataError {
    let letters = Vec::from_iter(letters);
    let shown = letters.iter().take(SHOWN).map(|letter| format!("{letter} (U+{:04X})", u32::from(*letter)));
    let more = letters.len().checked_sub(SHOWN).filter(|it| *it > 0).map(|more| format!(" and {more} more"));
    let (shown, more) = (Vec::from_iter(shown).join(", "), more.unwrap_or_default());
    DataError::new(format!("no font has {shown}{more}; put one that does in the pack's fonts folder"))
}

fn is_missing(shaper: &mut Shaper, assets: &Assets, letter: char) -> bool {
    shaper
        .shape(&Styled::plain(&letter.to_string(), Look::PLAIN), &SANS, Setting::default(), Some(assets))
        .lacks_glyph()
}

/// One warning for each file, at its first message with such a letter.
pub(super) fn check_languages(assets: &Assets) {
    let mut shaper = Shaper::new("");
    for catalog in Translations::new(assets, "").catalogs.iter().filter(|catalog| !catalog.is_standard) {
        let mut letters = BTreeMap::new();
        for entry in catalog.entries.values() {
            for letter in entry.words.chars() {
                let first = letters.entry(letter).or_insert(&entry.location);
                *first = std::cmp::min_by_key(*first, &entry.location, |location| location.line);
            }
        }
        letters.retain(|letter, _| is_missing(&mut shaper, assets, *letter));
        if let Some(first) = letters.values().min_by_key(|location| location.line) {
            assets.report(Diagnostic::warning(missing(letters.keys().copied())).at((*first).clone()));
        }
    }
}

impl Typesetter {
    /// What is wrong with a component's message and with its own texts, which come with their keys.
    pub(crate) fn check(&self, wording: Wording, texts: &[(&str, &str)]) -> Vec<DataError> {
        let unknown =
            Some(wording.message).filter(|it| !it.is_empty()).and_then(|it| self.translations.check_key(it).err());
        let mut errors = Vec::from_iter(unknown.map(|error| error.at("message")));
        for (key, text) in texts.iter().filter(|(_, text)| !text.is_empty()) {
            let styled = self.styled(&self.label(text, wording, None), |error| errors.push(error.at(key)));
            let is_missing = |letter: &char| {
                self.set(&Label::plain(&letter.to_string()), &Typeface::Sans, Fit::Overflow).lacks_glyph()
            };
            let letters = BTreeSet::from_iter(styled.text.chars().filter(|it| !it.is_ascii()).filter(is_missing));
            errors.extend((!letters.is_empty()).then(|| missing(letters.into_iter()).at(key)));
        }
        errors
    }
}

pub(super) fn check_world(state: &State) -> Vec<(Entity, Severity, DataError)> {
    let mut errors = Vec::new();
    for (entity, text) in state.world.query::<(&Entity, &Text)>().iter() {
        let own = Typesetter::of(state).check(text.wording(), &[("text", &text.text)]);
        errors.extend(own.into_iter().map(|error| (*entity, Severity::Warning, error.at("text"))));
    }
    errors
}
