//! The names of a model's clips and nodes.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::core::asset::Assets;
use crate::core::data::{DataError, Diagnostic};

/// The name as written, or failing that in another letter case.
pub(crate) fn find<'a>(
    what: &str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, DataError> {
    let exact = names.clone().position(|known| known == name);
    let found = exact.or_else(|| names.clone().position(|known| known.eq_ignore_ascii_case(name)));
    found.ok_or_else(|| DataError::unknown(what, name, names))
}

/// Says which model lacks a name.
pub(crate) fn error_in_model(model: &str, error: DataError) -> DataError {
    DataError { message: format!("in \"{model}\", {}", error.message), ..error }
}

/// Reports an error, unless the scene or prefab that it came from has been blamed already, with its line.
pub(crate) fn report(assets: &Assets, subject: &str, error: DataError) {
    if !assets.has_blamed(&error.message) {
        assets.report(Diagnostic::error(format!("{subject}: {error}")));
    }
}

/// Refuses a table with too many names in it.
pub(crate) fn at_most<T>(most: usize, key: &str, table: &BTreeMap<String, T>) -> Result<(), DataError> {
    match table.len() {
        count if count > most => Err(DataError::new(format!("expected at most {most} names, got {count}")).at(key)),
        _ => Ok(()),
    }
}

/// Numbers each name that an earlier one has taken, as Blender does: `go`, `go.001`. Returns the new names.
pub(crate) fn make_unique(names: Vec<&mut String>) -> Vec<String> {
    let written: FxHashSet<String> = names.iter().map(|name| name.to_string()).collect();
    let mut last_numbers: FxHashMap<String, u32> = FxHashMap::default();
    let mut changed = Vec::new();
    for name in names {
        let Some(number) = last_numbers.get_mut(name.as_str()) else {
            last_numbers.insert(name.clone(), 0);
            continue;
        };
        *name = loop {
            *number += 1;
            let numbered = format!("{name}.{number:03}");
            if !written.contains(&numbered) {
                break numbered;
            }
        };
        changed.push(name.clone());
    }
    changed
}
