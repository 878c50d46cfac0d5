//! Parsed TOML that keeps each key's file and line, for error messages.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Found;
use super::merge::{Level, behaviours_as_table, merge_value};
use super::patch::Patch;
use crate::core::data::{DataError, Diagnostic, Location, Table, Value};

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
    /// If `text` is pieces of the file: where each begins, and how many of the file's lines come before it.
    pieces: Vec<(usize, u32)>,
    /// Most files have no error, and never need these.
    places: OnceLock<Places>,
    /// It has this in place of a text, and so no lines.
    patch: Option<Arc<Patch>>,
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
        let Some(patch) = found.file.patch() else {
            return Document::of_excerpt(found.location(0), found.text()?, Vec::new());
        };
        let (text, pieces, places) = Default::default();
        let layer = Layer { file: found.location(0), text, pieces, places, patch: Some(patch.clone()) };
        Ok(Document { value: patch.value.clone(), layers: vec![Arc::new(layer)] })
    }

    /// Merges the versions of a file, bottom first. `None` if there are none.
    pub(crate) fn of_versions<'a>(versions: impl Iterator<Item = Found<'a>>) -> Option<Result<Document, Diagnostic>> {
        versions.map(Document::parse).reduce(|below, above| {
            let mut merged = below?;
            merged.merge(above?);
            Ok(merged)
        })
    }

    /// Parses pieces of a file. Each is given by where it begins in `text`, and by how many lines come before it.
    pub(super) fn of_excerpt(file: Location, text: String, pieces: Vec<(usize, u32)>) -> Result<Document, Diagnostic> {
        let layer = Layer { file, text, pieces, places: OnceLock::new(), patch: None };
        Ok(Document { value: layer.value()?, layers: vec![Arc::new(layer)] })
    }

    /// Merges a later pack's file into this one, key by key.
    pub fn merge(&mut self, above: Document) {
        merge_value(&mut self.value, above.value);
        self.layers.extend(above.layers);
    }

    /// This document without what some packs merged into it. The bottom file always stays.
    pub(crate) fn without(&self, packs: &[String]) -> Document {
        let alone =
            |layer: &Arc<Layer>| Document { value: layer.value().unwrap_or_default(), layers: vec![layer.clone()] };
        let mut document = alone(&self.layers[0]);
        for layer in self.layers[1..].iter().filter(|layer| !packs.contains(&layer.file.pack)) {
            document.merge(alone(layer));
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

    /// The pack that first wrote the key at `path`.
    pub(crate) fn first_pack_of(&self, path: &[String]) -> Option<&str> {
        self.rank(path).map(|(layer, _)| self.layers[layer].file.pack.as_str())
    }

    /// Whether this pack wrote any of it.
    pub(crate) fn is_partly_of(&self, pack: &str) -> bool {
        self.layers.iter().any(|layer| layer.file.pack == pack)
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
    /// What one key of an error's path leads to: a table's entry, or a list's item by its place from 1.
    pub(crate) fn entry(&self, key: &str) -> Option<&Value> {
        match self {
            Value::List(items) => items.get(key.parse::<usize>().ok()?.checked_sub(1)?),
            other => other.as_table()?.get(key),
        }
    }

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
        let Some(offset) = offset.filter(|_| self.patch.is_none()) else { return self.file.clone() };
        let piece = self.pieces[..self.pieces.partition_point(|(start, _)| *start <= offset)].last();
        let (start, before) = piece.copied().unwrap_or_default();
        let line = self.text.bytes().take(offset).skip(start).filter(|byte| *byte == b'\n').count();
        let source = self.text[start..].lines().nth(line).unwrap_or_default().trim().to_owned();
        Location { line: before + line as u32 + 1, source, ..self.file.clone() }
    }

    fn offset(&self, path: &[String]) -> Option<usize> {
        let (last, outer) = path.split_last()?;
        if let Some(patch) = &self.patch {
            return path.iter().try_fold(&patch.value, |value, key| value.entry(key)).map(|_| 0);
        }
        let all = self.places.get_or_init(|| self.parse().map(|root| Places::of(&root)).unwrap_or_default());
        let places = outer.iter().try_fold(all, |places, key| Some(&places.0.get(key)?.1))?;
        Some(places.0.get(last)?.0)
    }

    fn parse(&self) -> Result<Spanned<DeValue<'_>>, Diagnostic> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            let location = self.location(error.span().map(|span| span.start));
            let hint = if location.source.contains('\\') { "; write a path with /, or in 'single quotes'" } else { "" };
            Diagnostic::error(format!("{}{hint}", error.message().trim())).at(location)
        })?;
        Ok(Spanned::new(0..0, DeValue::Table(table.into_inner())))
    }

    fn value(&self) -> Result<Value, Diagnostic> {
        self.patch.as_ref().map_or_else(|| self.read(&self.parse()?, 0), |patch| Ok(patch.value.clone()))
    }

    fn read(&self, item: &Spanned<DeValue>, depth: usize) -> Result<Value, Diagnostic> {
        let refuse = |why: &str| Diagnostic::error(why).at(self.location(Some(item.span().start)));
        if depth > Value::MAX_DEPTH {
            return Err(refuse(&format!("tables and lists nest at most {} deep", Value::MAX_DEPTH)));
        }
        let number = |number: Option<f64>| number.ok_or_else(|| refuse("this number does not fit in 64 bits"));
        Ok(match item.get_ref() {
            DeValue::String(text) => Value::Text(text.replace("\r\n", "\n")),
            DeValue::Boolean(flag) => Value::Bool(*flag),
            DeValue::Datetime(date) => Value::Text(date.to_string()),
            DeValue::Array(items) => {
                Value::List(items.iter().map(|item| self.read(item, depth + 1)).collect::<Result<_, _>>()?)
            }
            DeValue::Table(entries) => {
                let mut table = Table::new();
                for (key, item) in entries {
                    table.insert(str::to_owned(key.get_ref()), self.read(item, depth + 1)?);
                }
                Value::Table(table)
            }
            DeValue::Integer(whole) => {
                Value::Number(number(i64::from_str_radix(whole.as_str(), whole.radix()).ok().map(|n| n as f64))?)
            }
            DeValue::Float(float) => Value::Number(number(float.as_str().parse().ok())?),
        })
    }
}

impl Places {
    fn of(item: &Spanned<DeValue>) -> Places {
        let entry = |key: String, offset: usize, item: &Spanned<DeValue>| {
            let mut within = Places::of(item);
            // An error in a listed behaviour goes by its name, as one in a table does.
            if let (DeValue::Array(items), "behaviours") = (item.get_ref(), key.as_str()) {
                let named = |item: &Spanned<DeValue>| {
                    Some((item.get_ref().as_str()?.to_owned(), (item.span().start, Places::default())))
                };
                within.0.extend(items.iter().filter_map(named));
            }
            (key, (offset, within))
        };
        Places(match item.get_ref() {
            DeValue::Array(items) => {
                items.iter().zip(1..).map(|(item, n)| entry(n.to_string(), item.span().start, item)).collect()
            }
            DeValue::Table(table) => {
                table.iter().map(|(key, item)| entry(key.get_ref().to_string(), key.span().start, item)).collect()
            }
            _ => BTreeMap::new(),
        })
    }
}
