//! Translations: a Fluent file for each language, and the messages in the one that the player reads. Widgets and texts
//! hold only a message's key, so the language is in no save and no hash.

mod catalog;
mod check;
mod syntax;

use std::sync::Arc;

use fluent_bundle::{FluentArgs, FluentValue};
use fluent_langneg::{NegotiationStrategy, negotiate_languages};
use unic_langid::{CharacterDirection, LanguageIdentifier};

pub(crate) use catalog::Catalog;

use crate::core::asset::{AssetType, Assets};
use crate::core::data::{DataError, Table, Value};
use crate::core::pack::parse_language;
use crate::core::state::Registry;

/// The most bytes in a text that a message is given, and in what the message then says.
const MAX_VALUE: usize = 4096;
const MAX_MESSAGE: usize = 16 << 10;
const MAX_VALUES: usize = 64;
/// These keep the direction of a value from disturbing the sentence around it.
pub(crate) const ISOLATES: [char; 2] = ['\u{2068}', '\u{2069}'];

/// The languages of the packs, as one player reads them.
pub(crate) struct Translations {
    /// Those that the player can choose, the game's own first.
    pub offered: Vec<LanguageIdentifier>,
    pub current: LanguageIdentifier,
    /// In the order that a message is looked for.
    pub catalogs: Vec<Arc<Catalog>>,
}

impl Translations {
    /// `wanted` is the player's choice or the system's language, which the packs may not have.
    pub(crate) fn new(assets: &Assets, wanted: &str) -> Translations {
        let names = assets.names(&AssetType::of::<Catalog>());
        let mut catalogs: Vec<Arc<Catalog>> = names.iter().filter_map(|name| assets.named(name)).collect();
        let own =
            assets.stack().game().and_then(|game| parse_language(&game.manifest.language).ok()).unwrap_or_else(english);
        let mut offered = vec![own.clone()];
        for catalog in catalogs.iter().filter(|catalog| !catalog.is_standard) {
            offered.extend((!offered.contains(&catalog.language)).then(|| catalog.language.clone()));
        }
        let wanted = Vec::from_iter(parse_language(wanted));
        let current = negotiate_languages(&wanted, &offered, Some(&own), NegotiationStrategy::Lookup)[0].clone();

        let all = Vec::from_iter(catalogs.iter().map(|catalog| catalog.language.clone()));
        let wanted = [current.clone(), own, english()];
        let order = negotiate_languages(&wanted, &all, None, NegotiationStrategy::Filtering);
        catalogs.sort_by_key(|it| order.iter().position(|other| **other == it.language).unwrap_or(order.len()));
        Translations { offered, current, catalogs }
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.catalogs.iter().any(|catalog| catalog.has(key))
    }

    pub(crate) fn check_key(&self, key: &str) -> Result<(), DataError> {
        let known = || self.catalogs.iter().flat_map(|catalog| catalog.keys());
        if self.has(key) { Ok(()) } else { Err(DataError::unknown("message", key, known())) }
    }

    /// A message, or with `"key.name"` one of its attributes. `quote` is applied to each value that is a text. The
    /// second result says what was wrong, in which case the first shows the placeholder as it was written.
    pub(crate) fn format(
        &self,
        key: &str,
        values: &Table,
        quote: fn(&str) -> String,
    ) -> Option<(String, Option<DataError>)> {
        let arguments = FluentArgs::from_iter(values.iter().map(|(name, value)| match value {
            Value::Number(number) => (name.as_str(), FluentValue::from(rounded(*number))),
            other => (name.as_str(), FluentValue::from(quote(&words_of(other)))),
        }));
        let (mut text, error) = self.catalogs.iter().find_map(|catalog| catalog.format(key, &arguments))?;
        text.truncate(text.floor_char_boundary(MAX_MESSAGE));
        Some((text, error.map(|error| DataError::new(format!("the message \"{key}\": {error}")))))
    }

    /// As [`Translations::format`], for a script. Only a language that needs them keeps the invisible marks.
    pub(crate) fn text(&self, key: &str, values: &Table) -> Result<String, DataError> {
        self.check_key(key).map_err(|error| error.at("key"))?;
        check_values(values).map_err(|error| error.at("values"))?;
        match self.format(key, values, str::to_owned).unwrap_or_default() {
            (_, Some(error)) => Err(error),
            (text, _) if self.current.character_direction() == CharacterDirection::RTL => Ok(text),
            (text, _) => Ok(text.replace(ISOLATES, "")),
        }
    }

    /// What a language calls itself.
    pub(crate) fn name_of(&self, language: &LanguageIdentifier) -> String {
        let own = self.catalogs.iter().filter(|catalog| catalog.language == *language);
        let name = { own }.find_map(|catalog| catalog.format("language-name", &FluentArgs::new()));
        name.map_or_else(|| language.to_string(), |(name, _)| name)
    }
}

fn english() -> LanguageIdentifier {
    "en".parse().unwrap_or_default()
}

/// So that a sum of tenths shows as one.
fn rounded(number: f64) -> f64 {
    if number.abs() < 1e9 { (number * 1e6).round() / 1e6 + 0.0 } else { number }
}

/// How a value reads in a sentence. It cannot end the isolation that it is put in.
pub(crate) fn words_of(value: &Value) -> String {
    match value {
        Value::Text(text) => text.replace(['\u{2066}', '\u{2067}', '\u{2068}', '\u{2069}'], ""),
        Value::Number(number) => rounded(*number).to_string(),
        other => other.to_string(),
    }
}

pub(crate) fn check_values(values: &Table) -> Result<(), DataError> {
    if values.len() > MAX_VALUES {
        return Err(DataError::new(format!("there may be {MAX_VALUES} values; these are {}", values.len())));
    }
    values.iter().try_for_each(|(name, value)| match value {
        Value::Bool(_) => Ok(()),
        Value::Number(number) if number.abs() <= 1e15 => Ok(()),
        Value::Text(text) if text.len() <= MAX_VALUE => Ok(()),
        _ => {
            let allowed = format_args!("a number up to 1e15, true, false or a text of up to {MAX_VALUE} bytes");
            Err(DataError::expected(allowed, value).at(name))
        }
    })
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_asset::<Catalog>();
    registry.add_asset_check(|assets, _| check::check(assets));
}
