//! How one pack's TOML goes over another's, and an entity's keys over its prefab's.

use crate::core::data::{Table, Value};

/// What a value is by its place in a file, as far as that decides how it merges.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    /// An entity's keys, or the top of a file.
    Entity,
    Entities,
    Behaviours,
    /// A tile map's legend.
    Legend,
    /// One entry of a legend.
    Symbol,
    Other,
}

impl Level {
    pub(crate) fn within(self, key: &str) -> Level {
        match (self, key) {
            (Level::Entity, "entities") => Level::Entities,
            (Level::Entity, "behaviours") => Level::Behaviours,
            (Level::Entity, "legend") => Level::Legend,
            (Level::Legend, _) => Level::Symbol,
            (Level::Entities, _) | (Level::Symbol, "spawn") => Level::Entity,
            _ => Level::Other,
        }
    }
}

/// The table that a list of behaviours' names stands for. Any other value gives `None`.
pub(crate) fn behaviours_as_table(value: &Value) -> Option<Value> {
    let Value::List(names) = value else { return None };
    let entries = names.iter().map(|name| Some((name.as_text()?.to_owned(), Value::Table(Table::new()))));
    entries.collect::<Option<Table>>().map(Value::Table)
}

/// Merges two files or two entities. Tables merge key by key, a list of behaviours as the table that it stands for,
/// and anything else replaces what was there.
///
/// [`REMOVE`](super::REMOVE) stays in place as a mark, since it may also be meant for a prefab further down.
pub(crate) fn merge_value(below: &mut Value, above: Value) {
    merge_at(Level::Entity, below, above);
}

/// As [`merge_value`], for data in which no key has a meaning to the engine.
pub(crate) fn merge_plain(below: &mut Value, above: Value) {
    merge_at(Level::Other, below, above);
}

fn merge_at(level: Level, below: &mut Value, mut above: Value) {
    if level == Level::Behaviours && matches!(below, Value::List(_) | Value::Table(_)) {
        for side in [&mut *below, &mut above] {
            if let Some(table) = behaviours_as_table(side) {
                *side = table;
            }
        }
    }
    match (below, above) {
        (Value::Table(table), Value::Table(entries)) => {
            for (key, value) in entries {
                merge_at(level.within(&key), table.entry(key).or_default(), value);
            }
        }
        (below, above) => *below = above,
    }
}
