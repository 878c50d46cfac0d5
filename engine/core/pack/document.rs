//! Parsed TOML that keeps each key's file and line, for error messages.

use std::collections::BTreeMap;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Found;
use super::merge::{Level, behaviours_as_table, merge_value};
use crate::core::data::{DataError, Diagnostic, Location, Value};

/// The value that takes a key away from the file below, or from a prefab.
pub(crate) const REMOVE: &str = "!remove";

/// A TOML file, or several at one path merged, that remembers where each key was written.
#[derive(Clone, Debug)]
pub struct Document {
    pub value: Value,
    /// Bottom first.
    layers: Vec<Arc<Layer>>,
}

#[derive(Debug)]
struct Layer {
    file: Location,
    text: String,
    value: Value,
    places: Places,
}

/// The byte offset of each key of a table or item of a list, and the places within it.
#[derive(Debug, Default)]
struct Places(BTreeMap<String, (usize, Places)>);

/// One key that a pack changed in the file below it.
#[derive(Debug)]
pub(crate) struct Change {
    pub key: String,
    pub old: Value,
    pub new: Value,
}

impl Document {
    pub fn parse(found: Found) -> Result<Document, Diagnostic> {
        let text = found.text()?;
        let mut layer =
            Layer { file: found.location(0), text: text.clone(), value: Value::Nil, places: Places::default() };
        let table = DeTable::parse(&text).map_err(|error| {
            let location = layer.location(error.span().map(|span| span.start));
            let hint = if location.source.contains('\\') { "; write a path with /, or in 'single quotes'" } else { "" };
            Diagnostic::error(format!("{}{hint}", error.message().trim())).at(location)
        })?;
        let root = Spanned::new(0..0, DeValue::Table(table.into_inner()));
        (layer.value, layer.places) = layer.read(&root, 0)?;
        Ok(Document { value: layer.value.clone(), layers: vec![Arc::new(layer)] })
    }

    /// Merges a later pack's file into this one, key by key.
    pub fn merge(&mut self, above: Document) {
        merge_value(&mut self.value, above.value);
        self.layers.extend(above.layers);
    }

    /// This document without what some packs merged into it. The bottom file always stays.
    pub(crate) fn without(&self, packs: &[String]) -> Document {
        let mut document = Document { value: self.layers[0].value.clone(), layers: vec![self.layers[0].clone()] };
        for layer in self.layers[1..].iter().filter(|layer| !packs.contains(&layer.file.pack)) {
            document.merge(Document { value: layer.value.clone(), layers: vec![layer.clone()] });
        }
        document
    }

    /// What merging `above` would change.
    pub(crate) fn changes(&self, above: &Document) -> Vec<Change> {
        fn compare(key: String, level: Level, old: &Value, new: &Value, changes: &mut Vec<Change>) {
            let as_table = |value| behaviours_as_table(value).filter(|_| level == Level::Behaviours);
            let (old_table, new_table) = (as_table(old), as_table(new));
            let (old, new) = (old_table.as_ref().unwrap_or(old), new_table.as_ref().unwrap_or(new));
            if let (Value::Table(_), Value::Table(entries)) = (old, new) {
                for (name, value) in entries {
                    let key = if key.is_empty() { name.clone() } else { format!("{key}.{name}") };
                    compare(key, level.within(name), old.get(name), value, changes);
                }
            } else if old != new {
                let new = if new.as_text() == Some(REMOVE) { Value::Nil } else { new.clone() };
                changes.push(Change { key, old: old.clone(), new });
            }
        }
        let mut changes = Vec::new();
        compare(String::new(), Level::Entity, &self.value, &above.value, &mut changes);
        changes
    }

    /// Where the key at `path` was last written or, if it never was, the nearest key around it.
    pub fn locate(&self, path: &[String]) -> Location {
        let written = (1..=path.len()).rev().find_map(|length| {
            self.layers.iter().rev().find_map(|layer| Some(layer.location(Some(layer.offset(&path[..length])?))))
        });
        written.unwrap_or_else(|| self.layers[self.layers.len() - 1].location(None))
    }

    /// Whether the key at `path` is written in this file.
    pub fn has(&self, path: &[String]) -> bool {
        self.layers.iter().any(|layer| layer.offset(path).is_some())
    }

    /// The pack that last wrote the key at `path`.
    pub(crate) fn pack_of(&self, path: &[String]) -> Option<&str> {
        self.layers.iter().rev().find(|layer| layer.offset(path).is_some()).map(|layer| layer.file.pack.as_str())
    }

    /// Sorts keys into the order in which they were first written.
    pub(crate) fn rank(&self, path: &[String]) -> Option<(usize, usize)> {
        self.layers.iter().enumerate().find_map(|(index, layer)| Some((index, layer.offset(path)?)))
    }

    /// The entries of the table at `path`, in the order of the file. Those that mods add come last.
    pub(crate) fn in_order<K: AsRef<str>, T>(
        &self,
        path: &[&str],
        entries: impl IntoIterator<Item = (K, T)>,
    ) -> Vec<(K, T)> {
        let mut entries = Vec::from_iter(entries);
        entries.sort_by_cached_key(|(name, _)| {
            self.rank(&Vec::from_iter(path.iter().copied().chain([name.as_ref()]).map(str::to_owned)))
        });
        entries
    }

    /// Gives an error in this document's value its file and line.
    pub fn blame(&self, error: &DataError) -> Diagnostic {
        Diagnostic::error(error).at(self.locate(&error.path))
    }
}

impl Value {
    /// Drops the keys that are marked for removal, once all merging is done.
    pub(crate) fn drop_removed(&mut self) {
        if let Value::Table(table) = self {
            table.retain(|_, value| value.as_text() != Some(REMOVE));
            table.values_mut().for_each(Value::drop_removed);
        }
    }
}

impl Layer {
    fn location(&self, offset: Option<usize>) -> Location {
        let Some(offset) = offset else { return self.file.clone() };
        let line = self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
        let source = self.text.lines().nth(line).unwrap_or_default().trim().to_owned();
        Location { line: line as u32 + 1, source, ..self.file.clone() }
    }

    fn offset(&self, path: &[String]) -> Option<usize> {
        let (last, outer) = path.split_last()?;
        let places = outer.iter().try_fold(&self.places, |places, key| Some(&places.0.get(key)?.1))?;
        Some(places.0.get(last)?.0)
    }

    fn read(&self, item: &Spanned<DeValue>, depth: usize) -> Result<(Value, Places), Diagnostic> {
        let refuse = |why: &str| Diagnostic::error(why).at(self.location(Some(item.span().start)));
        if depth > Value::MAX_DEPTH {
            return Err(refuse(&format!("tables and lists nest at most {} deep", Value::MAX_DEPTH)));
        }
        let mut places = Places::default();
        let mut entry = |key: String, offset: usize, item: &Spanned<DeValue>| {
            let (value, mut within) = self.read(item, depth + 1)?;
            // An error in a listed behaviour goes by its name, as one in a table does.
            if let (DeValue::Array(items), "behaviours") = (item.get_ref(), key.as_str()) {
                let named = |item: &Spanned<DeValue>| {
                    Some((item.get_ref().as_str()?.to_owned(), (item.span().start, Places::default())))
                };
                within.0.extend(items.iter().filter_map(named));
            }
            places.0.insert(key, (offset, within));
            Ok(value)
        };
        let number = |number: Option<f64>| number.ok_or_else(|| refuse("this number does not fit in 64 bits"));
        let value = match item.get_ref() {
            DeValue::String(text) => Value::Text(text.replace("\r\n", "\n")),
            DeValue::Boolean(flag) => Value::Bool(*flag),
            DeValue::Datetime(date) => Value::Text(date.to_string()),
            DeValue::Array(items) => {
                let items = items.iter().zip(1..).map(|(item, n)| entry(n.to_string(), item.span().start, item));
                Value::List(items.collect::<Result<_, Diagnostic>>()?)
            }
            DeValue::Table(table) => {
                let entries = table.iter().map(|(key, item)| {
                    Ok((key.get_ref().to_string(), entry(key.get_ref().to_string(), key.span().start, item)?))
                });
                Value::Table(entries.collect::<Result<_, Diagnostic>>()?)
            }
            DeValue::Integer(whole) => {
                Value::Number(number(i64::from_str_radix(whole.as_str(), whole.radix()).ok().map(|n| n as f64))?)
            }
            DeValue::Float(float) => Value::Number(number(float.as_str().parse().ok())?),
        };
        Ok((value, places))
    }
}
