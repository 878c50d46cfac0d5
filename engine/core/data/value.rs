//! Dynamically typed values, and entity numbers.

use std::collections::BTreeMap;
use std::fmt;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::DataError;

/// Names an entity. Numbers are handed out in spawn order and never again, so a stale one is safe to hold and
/// sorting entities gives the same order in every run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Entity(pub u64);

/// Values by key, in key order.
pub type Table = BTreeMap<String, Value>;

/// A tree of plain data: what a TOML file, a Lua argument and a saved component have in common.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// No value.
    #[default]
    Nil,
    /// True or false.
    Bool(bool),
    /// Whole numbers are this too.
    Number(f64),
    /// A string.
    Text(String),
    /// Lua's `vector`.
    Vector(Vec3),
    /// A reference to an entity, which may be gone.
    Entity(Entity),
    /// Values in order.
    List(Vec<Value>),
    /// Values by name.
    Table(Table),
}

impl Value {
    /// How deep lists and tables may nest. Readers enforce it, so that code over a value may recurse.
    pub const MAX_DEPTH: usize = 64;

    /// A table of the given entries.
    pub fn table<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
        Value::Table(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    /// The entry of a table; `Nil` if there is none, or this is no table.
    pub fn get(&self, key: &str) -> &Value {
        self.as_table().and_then(|table| table.get(key)).unwrap_or(&Value::Nil)
    }

    /// `None` for any other value.
    pub fn as_table(&self) -> Option<&Table> {
        match self {
            Value::Table(table) => Some(table),
            _ => None,
        }
    }

    /// `None` for any other value.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Whether it is [`Value::Nil`].
    pub fn is_nil(&self) -> bool {
        matches!(self, Value::Nil)
    }

    fn inner(&self) -> impl Iterator<Item = &Value> {
        let items = if let Value::List(items) = self { &items[..] } else { &[] };
        items.iter().chain(self.as_table().into_iter().flat_map(Table::values))
    }

    /// How many values it is made of, itself included.
    pub(crate) fn count(&self) -> usize {
        1 + self.inner().map(Value::count).sum::<usize>()
    }

    /// Refuses a value that would go past [`Value::MAX_DEPTH`] inside so many tables.
    pub(crate) fn check_depth(&self, around: usize) -> Result<(), DataError> {
        let own = usize::from(matches!(self, Value::List(_) | Value::Table(_)));
        match around + own > Value::MAX_DEPTH {
            true => Err(DataError::new(format!("tables nest at most {} deep", Value::MAX_DEPTH))),
            false => self.inner().try_for_each(|inner| inner.check_depth(around + 1)),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::Text(text.to_owned())
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "entity {}", self.0)
    }
}

/// Writes the value as one would in TOML, cut short where it is long: this is for messages.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 6;
        fn some(items: impl ExactSizeIterator<Item = String>) -> String {
            let rest = if items.len() > SHOWN { ", ..." } else { "" };
            items.take(SHOWN).collect::<Vec<_>>().join(", ") + rest
        }
        match self {
            Value::Nil => write!(out, "nothing"),
            Value::Bool(flag) => write!(out, "{flag}"),
            Value::Number(number) if number.abs() >= 1e15 => write!(out, "{number:e}"),
            Value::Number(number) => write!(out, "{number}"),
            Value::Text(text) if text.chars().count() > 80 => write!(out, "\"{text:.77}...\""),
            Value::Text(text) => write!(out, "\"{text}\""),
            Value::Vector(vector) => write!(out, "{vector}"),
            Value::Entity(entity) => write!(out, "{entity}"),
            Value::List(items) => write!(out, "[{}]", some(items.iter().map(Value::to_string))),
            Value::Table(table) if table.is_empty() => write!(out, "{{}}"),
            Value::Table(table) => write!(out, "{{ {} }}", some(table.iter().map(|(k, v)| format!("{k} = {v}")))),
        }
    }
}
