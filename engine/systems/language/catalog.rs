//! One language's file, merged over all packs.

use std::collections::{BTreeMap, BTreeSet};

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use unic_langid::LanguageIdentifier;

use super::syntax::{self, Entry};
use crate::core::asset::{Asset, Loader};
use crate::core::data::{Diagnostic, Location};
use crate::core::pack::{Found, Sources, parse_language};

/// The most digits that `NUMBER` puts after the point.
const MAX_DIGITS: usize = 6;

pub(crate) struct Catalog {
    pub language: LanguageIdentifier,
    /// Only the standard pack has it, so the game is not in this language.
    pub is_standard: bool,
    /// The topmost pack's file.
    pub file: Location,
    /// By key, and by `key.name` for an attribute. A term's key starts with a hyphen.
    pub entries: BTreeMap<String, Entry>,
    bundle: FluentBundle<FluentResource>,
}

impl Asset for Catalog {
    const KIND: &'static str = "language";
    const FOLDER: &'static str = "languages";
    const EXTENSIONS: &'static [&'static str] = &["ftl"];

    /// A message that does not parse costs only itself.
    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let path = &loader.file().file.path;
        let code = path.split_once('/').and_then(|(_, name)| Some(name.rsplit_once('.')?.0)).unwrap_or_default();
        let language = parse_language(code).map_err(|error| loader.error(0, format!("the file's name: {error}")))?;
        let mut bundle = FluentBundle::new_concurrent(vec![language.clone()]);
        _ = bundle.add_function("NUMBER", number);
        let mut entries = BTreeMap::new();
        for found in loader.versions() {
            let (resource, own) = syntax::parse(found, |diagnostic| loader.report(diagnostic))?;
            // A message is replaced with all of its attributes.
            entries.retain(|key: &String, _| {
                let message = key.split('.').next().unwrap_or_default();
                !own.range(message.to_owned()..format!("{message}/"))
                    .any(|(it, _)| it.split('.').next() == Some(message))
            });
            entries.extend(own);
            bundle.add_resource_overriding(resource);
        }
        let is_standard = loader.versions().all(|found| found.pack == Sources::STANDARD);
        Ok(Catalog { language, is_standard, file: loader.file().location(0), entries, bundle })
    }
}

/// Fluent's own takes any number of digits, and does not round.
fn number<'a>(positional: &[FluentValue<'a>], named: &FluentArgs) -> FluentValue<'a> {
    let Some(FluentValue::Number(mut number)) = positional.first().cloned() else { return FluentValue::Error };
    number.options.merge(named);
    let options = &mut number.options;
    options.minimum_fraction_digits = options.minimum_fraction_digits.map(|it| it.min(MAX_DIGITS)).filter(|it| *it > 0);
    if let Some(digits) = options.maximum_fraction_digits {
        let scale = f64::from(10_u32.pow(digits.min(MAX_DIGITS) as u32));
        number.value = (number.value * scale).round() / scale;
    }
    FluentValue::Number(number)
}

impl Catalog {
    /// The keys of the messages and terms in one pack's file.
    pub(crate) fn messages_in(found: Found) -> BTreeSet<String> {
        let entries = syntax::parse(found, drop).map(|(_, entries)| entries).unwrap_or_default();
        entries.keys().filter_map(|key| key.split('.').next()).map(str::to_owned).collect()
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &String> {
        self.entries.keys().filter(|key| !key.starts_with('-'))
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.bundle.has_message(key) || (!key.starts_with('-') && self.entries.contains_key(key))
    }

    pub(super) fn format(&self, key: &str, arguments: &FluentArgs) -> Option<(String, Option<String>)> {
        let pattern = match key.split_once('.') {
            Some((message, attribute)) => self.bundle.get_message(message)?.get_attribute(attribute)?.value(),
            None => self.bundle.get_message(key)?.value()?,
        };
        let mut errors = Vec::new();
        let text = self.bundle.format_pattern(pattern, Some(arguments), &mut errors).into_owned();
        Some((text, errors.first().map(|error| error.to_string().replace("Resolver error: U", "u"))))
    }
}
