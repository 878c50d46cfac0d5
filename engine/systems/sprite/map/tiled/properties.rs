//! Tiled's custom properties.

use serde::Deserialize;
use serde_json::Value as Json;

use super::format::color;
use crate::core::data::{Data, DataError, Table, Value};

/// The properties that the engine gives a meaning, in any letter case.
pub(super) const RESERVED: [&str; 7] =
    ["pixels_per_metre", "z", "solid", "one_way", "prefab", "cast_shadows", "normal_map"];

/// Custom properties, as plain data. Of two with one name, the later counts.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "Json")]
pub(super) struct Properties(pub Table);

impl From<Json> for Properties {
    fn from(json: Json) -> Properties {
        let mut properties = Properties::default();
        match &json {
            Json::Array(listed) => {
                listed.iter().for_each(|it| properties.set(it["name"].as_str().unwrap_or_default(), typed(it)))
            }
            // Before Tiled 1.2, JSON had them by name.
            Json::Object(named) => named.iter().for_each(|(name, value)| properties.set(name, plain(value, 0))),
            _ => {}
        }
        properties
    }
}

impl Properties {
    fn set(&mut self, name: &str, value: Value) {
        if RESERVED.iter().any(|it| it.eq_ignore_ascii_case(name)) {
            self.0.retain(|key, _| !key.eq_ignore_ascii_case(name));
        }
        self.0.insert(name.to_owned(), value);
    }

    /// These, with those of `own` in the place of any of the same name.
    pub(crate) fn overridden_by(mut self, own: &Properties) -> Properties {
        own.0.iter().for_each(|(name, value)| self.set(name, value.clone()));
        self
    }

    /// One of [`RESERVED`].
    pub(crate) fn get<T: Data>(&self, name: &str) -> Result<Option<T>, DataError> {
        let value = self.0.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
        value.map(T::from_value).transpose().map_err(|error| error.at(name))
    }
}

/// XML has only text, so the property's `type` says what it is.
fn typed(property: &Json) -> Value {
    match (property["type"].as_str().unwrap_or_default(), &property["value"]) {
        ("bool", Json::String(text)) => Value::Bool(text.eq_ignore_ascii_case("true")),
        ("int" | "float" | "object", Json::String(text)) if let Ok(number) = text.trim().parse() => {
            Value::Number(number)
        }
        ("color", Json::String(text)) => color(text).map_or(Value::Nil, |color| color.to_value()),
        ("list", Json::Array(items)) => Value::List(items.iter().map(typed).collect()),
        ("class", members @ Json::Array(_)) => Value::Table(Properties::from(members.clone()).0),
        (_, value) => plain(value, 0),
    }
}

fn plain(json: &Json, depth: usize) -> Value {
    match json {
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) => number.as_f64().map_or(Value::Nil, Value::Number),
        Json::String(text) => Value::Text(text.replace("\r\n", "\n")),
        Json::Array(items) if depth < 16 => Value::List(items.iter().map(|item| plain(item, depth + 1)).collect()),
        Json::Object(members) if depth < 16 => {
            Value::Table(members.iter().map(|(key, item)| (key.clone(), plain(item, depth + 1))).collect())
        }
        _ => Value::Nil,
    }
}
