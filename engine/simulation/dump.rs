//! The state as named values, to find where two simulations differ.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Simulation;
use crate::core::data::{Data, Digest, Entity, Table, Value};

#[derive(Serialize, Deserialize)]
pub(crate) struct Dump {
    /// Each entity's transform, components and behaviours' fields.
    entities: BTreeMap<Entity, Value>,
    /// The random generator, and each system's state.
    rest: Value,
}

pub(crate) struct Difference {
    /// An entity, or "the game".
    whose: String,
    /// Empty where only one side has the entity.
    field: String,
    values: [Value; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Difference { whose, field, values: [own, other] } = self;
        match (field.is_empty(), own.is_nil()) {
            (true, true) => write!(out, "{whose} is missing"),
            (true, false) => write!(out, "{whose} should not be there"),
            (false, _) => write!(out, "`{field}` of {whose} is {own}, and should be {other}"),
        }
    }
}

impl Simulation {
    pub(crate) fn dump(&self) -> Dump {
        let state = self.state();
        let mut entities = self.scripts.fields();
        for (entity, values) in state.world.snapshot_once().to_saved().into_values() {
            entities.entry(entity).or_default().extend(values);
        }
        let mut rest = Table::from_iter(state.saved_values().into_iter().map(|(name, value)| (name.to_owned(), value)));
        rest.insert("random".to_owned(), format!("{:016x}", state.random.clone().bits()).to_value());
        let entities = entities.into_iter().map(|(entity, values)| (entity, Value::Table(values)));
        Dump { entities: entities.collect(), rest: Value::Table(rest) }
    }
}

impl Dump {
    /// Where this differs from the one that is right: the oldest entity first, and at most `limit` places.
    pub(crate) fn differences(&self, right: &Dump, limit: usize) -> Vec<Difference> {
        let mut found = Vec::new();
        for entity in BTreeSet::from_iter(self.entities.keys().chain(right.entities.keys())) {
            let values = [self, right].map(|dump| dump.entities.get(entity).unwrap_or(&Value::Nil));
            let name = values.iter().find_map(|it| it.get("name").as_text().filter(|name| !name.is_empty()));
            let whose = name.map_or(entity.to_string(), |name| format!("{entity} {}", Value::from(name)));
            compare(&whose, String::new(), values, (&mut found, limit));
        }
        compare("the game", String::new(), [&self.rest, &right.rest], (&mut found, limit));
        found
    }
}

fn compare(whose: &str, field: String, values: [&Value; 2], (found, limit): (&mut Vec<Difference>, usize)) {
    // By their bits, as the hash has them.
    let [own, other] = values.map(|value| Digest::default().value(value).0);
    if own == other || found.len() >= limit {
        return;
    }
    let [Some(own), Some(other)] = values.map(Value::as_table) else {
        return found.push(Difference { whose: whose.to_owned(), field, values: values.map(Value::clone) });
    };
    for key in BTreeSet::from_iter(own.keys().chain(other.keys())) {
        let field = if field.is_empty() { key.clone() } else { format!("{field}.{key}") };
        compare(whose, field, values.map(|value| value.get(key)), (found, limit));
    }
}
