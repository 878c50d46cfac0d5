//! Checks the behaviours and fields that scenes and prefabs give to entities.

use std::collections::{BTreeMap, BTreeSet};

use super::Library;
use crate::core::data::{DataError, Diagnostic, Table, Value, Visit};
use crate::core::pack::path_key;

/// Names that no behaviour may declare. Any other of the engine's gives way to a behaviour's, so that a new
/// component or method in a later engine breaks no game.
pub(super) const RESERVED: [&str; 5] = ["position", "rotation", "scale", "parent", "alive"];

/// What a script declares, as far as scenes and prefabs need to know.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Behaviour {
    /// "[pack] scripts/door.lua".
    pub file: String,
    pub pack: String,
    /// A value of each field's type.
    pub fields: Table,
    /// Its methods and constants, without the callbacks.
    pub members: BTreeSet<String>,
    /// Names that it is content to have in common with another behaviour.
    pub shared: BTreeSet<String>,
    /// Whether it has `on_entity_spawned`.
    pub hears_spawns: bool,
}

impl Behaviour {
    /// Checks the fields that an author set, and gives each its declared type.
    pub(crate) fn conform(&self, given: &mut Value, visit: &mut Visit) -> Result<(), DataError> {
        let Value::Table(fields) = given else { return Err(DataError::expected("a table of fields, or {}", given)) };
        fields.iter_mut().try_for_each(|(key, value)| {
            let example = self.fields.get(key).ok_or_else(|| DataError::unknown("field", key, self.fields.keys()));
            example.and_then(|example| value.conform(example, visit)).map_err(|error| error.at(key))
        })
    }
}

impl Library {
    /// The behaviour's name as the engine keeps it, and what it declares.
    pub(crate) fn behaviour(&self, name: &str) -> Result<(&String, &Behaviour), DataError> {
        let key = path_key(name).replace('\\', "/");
        self.behaviours.get_key_value(&key).ok_or_else(|| match &key {
            key if self.tableless_scripts.contains(key) => {
                DataError::new(format!("the script \"{name}\" must end by returning its table, to be a behaviour"))
            }
            key if self.broken_scripts.contains(key) => DataError::new(format!("the script \"{name}\" did not load")),
            _ => DataError::unknown("script", name, self.behaviours.keys().filter(|name| !name.contains('@'))),
        })
    }

    /// Whether these behaviours can be on one entity. Authors of two packs cannot know each other's names, so one that
    /// both have picked is shared, with a warning.
    pub(crate) fn check_together<'a>(
        &self,
        names: impl IntoIterator<Item = &'a String>,
    ) -> Result<Vec<Diagnostic>, DataError> {
        let (mut declared, mut warnings) = (BTreeMap::<&str, &Behaviour>::new(), Vec::new());
        for behaviour in names.into_iter().filter_map(|name| self.behaviours.get(name)) {
            for name in behaviour.fields.keys().chain(&behaviour.members) {
                let file = &behaviour.file;
                let message = match declared.insert(name, behaviour) {
                    _ if RESERVED.contains(&name.as_str()) => {
                        format!("{file} declares `{name}`, which every entity has")
                    }
                    Some(other) if other.file == *file => format!("{file} declares `{name}` as a field and a method"),
                    Some(other) if other.shared.contains(name) || behaviour.shared.contains(name) => continue,
                    Some(other) if other.pack != behaviour.pack => {
                        let advice = format!("rename one, or write `shared = {{ \"{name}\" }}` in either");
                        let message =
                            format!("{} and {file} both declare `{name}`, so they share it; {advice}", other.file);
                        warnings.push(Diagnostic::warning(message));
                        continue;
                    }
                    Some(other) => format!(
                        "{} and {file} both declare `{name}`; rename one, or write `shared = {{ \"{name}\" }}` in either",
                        other.file
                    ),
                    _ => continue,
                };
                return Err(DataError::new(message));
            }
        }
        Ok(warnings)
    }
}
