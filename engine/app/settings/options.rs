//! The options that packs declare in `options.toml`, and what the player has chosen for them.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::{MAX_ENTRIES, MAX_NAME};
use crate::core::asset::{Asset, AssetType, Loader};
use crate::core::data::{Data, DataError, Diagnostic, Kind, Rule, Table, Value};
use crate::core::state::{Registry, State};

crate::record! {
    /// A setting of a game's or mod's own. Its `default` makes it a switch, a slider, a choice or a text.
    struct Declared as "OptionKeys" {
        /// True or false, a number, or a text.
        default: Value = Value::Nil,
        /// What the settings page calls it. Left out, that is made from its name.
        label: String = String::new() => Rule::AtMost(MAX_NAME),
        /// Its tooltip there.
        description: String = String::new() => Rule::AtMost(1000),
        /// The texts that it may be.
        choices: Vec<String> = Vec::new() => Rule::AtMost(MAX_ENTRIES),
        /// The least that a number may be.
        min: f64 = 0.0 => -1e12..=1e12,
        /// The most.
        max: f64 = 1.0 => -1e12..=1e12,
        /// Its slider moves by this much.
        step: f64 = 0.0 => 0.0..=1e12,
    }
    verify = |option| match option.min < option.max {
        true => check_plain(&option.default).and_then(|()| option.fit(&option.default)).map(drop).map_err(|it| it.at("default")),
        false => Err(DataError::new(format!("{} must be above the `min` of {}", option.max, option.min)).at("max")),
    };
}

#[derive(Default)]
struct Options {
    /// In the order that they were first written.
    all: Vec<(String, Declared)>,
    /// The pack that first declared each.
    packs: BTreeMap<String, String>,
}

crate::record! {
    /// The settings that a game or a mod adds to the standard ones.
    struct OptionsFile {
        /// By name, in the order of the settings page.
        options: BTreeMap<String, Declared> = BTreeMap::new(),
    }
}

impl Asset for Options {
    const KIND: &'static str = "list of options";
    const FILE: &'static str = "options.toml";
    const EXTENSIONS: &'static [&'static str] = &["toml"];
    const KEYS: Option<fn() -> Kind> = Some(OptionsFile::kind);

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let document = loader.document()?;
        let options = loader.decode::<OptionsFile>(&document)?.options;
        super::check_names("options", options.keys()).map_err(|error| loader.error(0, error))?;
        let pack_of = |name: &String| Some(document.first_pack_of(&["options".to_owned(), name.clone()])?.to_owned());
        let packs = options.keys().filter_map(|name| Some((name.clone(), pack_of(name)?))).collect();
        Ok(Options { all: document.in_order(&["options"], options), packs })
    }
}

impl Options {
    fn of(state: &State) -> Arc<Options> {
        let is_there = state.assets.has(&AssetType::of::<Options>(), Options::FILE);
        is_there.then(|| state.assets.named(Options::FILE)).flatten().unwrap_or_default()
    }

    fn named(&self, name: &str) -> Result<&Declared, DataError> {
        let found = self.all.iter().find(|(other, _)| other == name).map(|(_, option)| option);
        found.ok_or_else(|| DataError::unknown("option", name, self.all.iter().map(|(name, _)| name)))
    }
}

impl Declared {
    /// The value as the option spells it.
    fn fit(&self, value: &Value) -> Result<Value, DataError> {
        match (&self.default, value) {
            (_, Value::Text(text)) if !self.choices.is_empty() => {
                let alike = || self.choices.iter().find(|choice| choice.to_lowercase() == text.to_lowercase());
                let choice = self.choices.iter().find(|choice| *choice == text).or_else(alike);
                choice.map(Data::to_value).ok_or_else(|| DataError::unknown("choice", text, &self.choices))
            }
            _ if !self.choices.is_empty() => Err(DataError::expected("one of its `choices`", value)),
            (Value::Number(_), _) => {
                f64::from_value(value).and(Rule::Between(self.min, self.max).check(value)).map(|()| value.clone())
            }
            (Value::Bool(_), _) => bool::from_value(value).map(Value::Bool),
            _ => String::from_value(value).map(Value::Text),
        }
    }

    /// A choice that no longer fits is passed over, and kept in case it fits again.
    fn value(&self, name: &str, state: &State) -> Value {
        let chosen = state.preferences.options.get(name).into_iter().chain([&self.default]);
        chosen.flat_map(|value| self.fit(value)).next().unwrap_or_default()
    }
}

pub(super) fn check_plain(value: &Value) -> Result<(), DataError> {
    match value {
        Value::Bool(_) => Ok(()),
        Value::Number(number) if number.abs() <= 1e12 => Ok(()),
        Value::Text(text) if text.len() <= MAX_NAME => Ok(()),
        _ => Err(DataError::expected(format_args!("true, false, a number or a text of up to {MAX_NAME} bytes"), value)),
    }
}

pub(super) fn check_change(state: &State, change: &Table) -> Result<(), DataError> {
    let options = Options::of(state);
    change.iter().try_for_each(|(name, value)| options.named(name)?.fit(value).map(drop).map_err(|it| it.at(name)))
}

/// Takes in the player's choices, and tells scripts of those that are news.
pub(super) fn choose(state: &mut State, chosen: &Table) {
    for (name, value) in chosen {
        let read = |state: &State| Options::of(state).named(name).ok().map(|option| option.value(name, state));
        let before = read(state);
        Rc::make_mut(&mut state.preferences).options.insert(name.clone(), value.clone());
        if let Some(value) = read(state).filter(|value| Some(value) != before.as_ref()) {
            state.broadcast("option_changed", Value::table([("name", name.to_value()), ("value", value)]));
        }
    }
}

pub(super) fn register(registry: &mut Registry) {
    registry.add_asset::<Options>();
    let api = registry.api();
    let doc = "What the player has chosen for an option of `options.toml`, or else its default. A rule may call it.";
    api.function("settings.option", doc, ["name"], |state, (name,): (String,)| {
        Ok(Options::of(state).named(&name)?.value(&name, state))
    });
    let doc = "Every option in order: its keys from `options.toml`, with its `name`, its `value` and the `pack` that declares it.";
    api.function("settings.options", doc, [], |state, ()| {
        let options = Options::of(state);
        let describe = |(name, option): &(String, Declared)| {
            let mut keys = option.to_value().as_table().cloned().unwrap_or_default();
            keys.extend([("name".to_owned(), name.to_value()), ("value".to_owned(), option.value(name, state))]);
            keys.insert("pack".to_owned(), options.packs.get(name).cloned().to_value());
            Value::Table(keys)
        };
        Ok(Vec::from_iter(options.all.iter().map(describe)))
    });
}
