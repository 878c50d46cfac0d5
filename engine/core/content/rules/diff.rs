//! Compares what a rule was shown with what it left.

use std::collections::BTreeSet;

use crate::core::data::{Table, Value};
use crate::core::pack::{Change, REMOVE};

/// A table's entries, or a list's items by their places from 1.
pub(super) fn entries(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Table(table) => table.iter().map(|(key, item)| (key.clone(), item)).collect(),
        Value::List(items) => items.iter().zip(1..).map(|(item, place)| (place.to_string(), item)).collect(),
        _ => Vec::new(),
    }
}

fn keys_of<'a>(old: &'a Table, new: &'a Table) -> BTreeSet<&'a String> {
    old.keys().chain(new.keys()).collect()
}

/// Each value that differs, with its keys.
pub(super) fn changes(old: &Value, new: &Value) -> Vec<Change> {
    fn compare(path: &mut Vec<String>, old: &Value, new: &Value, changes: &mut Vec<Change>) {
        let mut within = |key: String, old: &Value, new: &Value| {
            path.push(key);
            compare(path, old, new, changes);
            path.pop();
        };
        let is_row = |item: &Value| item.as_table().is_some();
        match (old, new) {
            _ if old == new => {}
            (Value::Table(before), Value::Table(after)) => {
                let differing = keys_of(before, after).into_iter().filter(|key| old.get(key) != new.get(key));
                differing.for_each(|key| within(key.clone(), old.get(key), new.get(key)));
            }
            (Value::List(before), Value::List(after)) if before.len() <= after.len() && after.iter().all(is_row) => {
                for (index, row) in after.iter().enumerate() {
                    within((index + 1).to_string(), before.get(index).unwrap_or(&Value::Nil), row);
                }
            }
            _ => changes.push(Change { key: path.join("."), old: old.clone(), new: new.clone() }),
        }
    }
    let mut changes = Vec::new();
    compare(&mut Vec::new(), old, new, &mut changes);
    changes
}

/// What must be merged into `written`, which amounts to `old`, for it to amount to `new`.
pub(super) fn patch(old: &Value, written: &Value, new: &Value) -> Option<Value> {
    match (old, written, new) {
        _ if old == new => None,
        (_, Value::Nil, Value::Nil) => None,
        (_, _, Value::Nil) => Some(REMOVE.into()),
        // A default or a short form has no keys to merge into, so it is replaced whole.
        (Value::Table(before), Value::Table(_), Value::Table(after)) => {
            let entry = |key: &String| Some((key.clone(), patch(old.get(key), written.get(key), new.get(key))?));
            let entries = Table::from_iter(keys_of(before, after).into_iter().filter_map(entry));
            (!entries.is_empty()).then_some(Value::Table(entries))
        }
        _ => Some(new.clone()),
    }
}
