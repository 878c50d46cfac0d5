//! A scene or prefab that is ready to spawn. Its parts are packed into chunks, which its versions share.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::core::data::{Data, Entity, Packed, Table, Value};

/// Marks an entity number as an index into [`Chunk::links`].
pub(super) const LINK: u64 = 1 << 63;

/// A scene or prefab, flattened and checked, with every default filled in. Saves hold the ones in use, which is how
/// a load tells an edit of the file from a change made by play.
#[derive(Clone, Debug, Default)]
pub(crate) struct Blueprint {
    /// Each with the number of parts before it.
    chunks: Vec<(Arc<Chunk>, usize)>,
}

/// Some parts that follow one another.
#[derive(Clone, Debug, Default)]
pub(super) struct Chunk {
    entries: Vec<Entry>,
    links: Vec<Link>,
    looks_outside: bool,
}

#[derive(Clone, Debug)]
struct Entry {
    key: Box<str>,
    values: Packed,
    is_persistent: bool,
}

/// One entity of a blueprint.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    chunk: &'a Chunk,
    entry: &'a Entry,
}

/// What the name of an entity stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Link {
    /// The part with this path, in the same copy.
    Inside(String),
    /// Whichever entity has this name when the copy is made.
    Outside(String),
}

impl Link {
    /// The one of `links` that a value stands for.
    pub(super) fn of<'a>(value: &Value, links: &'a [Link]) -> Option<&'a Link> {
        let Value::Entity(Entity(number)) = value else { return None };
        links.get(usize::try_from(number.checked_sub(LINK)?).ok()?)
    }

    /// The value that stands for this among `links`, to which it is added.
    pub(super) fn add_to(self, links: &mut IndexSet<Link>) -> Value {
        Value::Entity(Entity(LINK + links.insert_full(self).0 as u64))
    }
}

impl Entry {
    fn new(key: String, values: &Table) -> Entry {
        let is_persistent = values.get("persistent") == Some(&Value::Bool(true));
        Entry { key: key.into(), values: Packed::of_table(values), is_persistent }
    }
}

impl Chunk {
    pub(super) fn new(parts: Vec<(String, Table)>, links: Vec<Link>) -> Chunk {
        let mut entries = Vec::with_capacity(parts.len());
        entries.extend(parts.into_iter().map(|(key, values)| Entry::new(key, &values)));
        Chunk::of_entries(entries, links)
    }

    fn of_entries(entries: Vec<Entry>, links: Vec<Link>) -> Chunk {
        Chunk { entries, looks_outside: links.iter().any(|link| matches!(link, Link::Outside(_))), links }
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = Part<'_>> + Clone {
        self.entries.iter().map(|entry| Part { chunk: self, entry })
    }

    fn named_keys(&self) -> impl Iterator<Item = &str> {
        self.links.iter().filter_map(|link| if let Link::Inside(key) = link { Some(&**key) } else { None })
    }

    /// The same, with no parent for one of its parts.
    pub(super) fn without_parent(&self, index: usize) -> Chunk {
        let (mut chunk, entry) = (self.clone(), &self.entries[index]);
        let mut values = Part { chunk: self, entry }.values();
        values.insert("parent".to_owned(), Value::Nil);
        chunk.entries[index].values = Packed::of_table(&values);
        chunk
    }
}

impl<'a> Part<'a> {
    /// Its path of names, which is empty for the root.
    pub(crate) fn key(self) -> &'a str {
        &self.entry.key
    }

    pub(crate) fn is_persistent(self) -> bool {
        self.entry.is_persistent
    }

    /// Its keys, in which other entities are yet to be [bound](Part::bind).
    pub(crate) fn values(self) -> Table {
        if let Value::Table(values) = self.entry.values.unpack() { values } else { Table::new() }
    }

    pub(crate) fn name(self) -> String {
        if let Some(Value::Text(name)) = self.values().remove("name") { name } else { String::new() }
    }

    /// Whether it may name an entity that is no part of its blueprint.
    pub(crate) fn may_look_outside(self) -> bool {
        self.chunk.looks_outside
    }

    /// Turns the links in its values into what `find` gives.
    pub(crate) fn bind(self, value: &mut Value, find: &mut dyn FnMut(&Link) -> Value) {
        match value {
            Value::Entity(Entity(number)) if *number >= LINK => {
                *value = Link::of(value, &self.chunk.links).map_or(None::<Entity>.to_value(), find);
            }
            Value::List(items) => {
                items.iter_mut().for_each(|item| self.bind(item, find));
                items.retain(|item| !item.is_nil());
            }
            Value::Table(table) => table.values_mut().for_each(|item| self.bind(item, find)),
            _ => {}
        }
    }

    /// Its values, with its links numbered as in `links`.
    fn relinked(self, links: &mut IndexSet<Link>) -> Value {
        let mut values = self.entry.values.unpack();
        self.bind(&mut values, &mut |link| link.clone().add_to(links));
        values
    }

    /// Whether both say the same, wherever their chunks keep their links.
    pub(super) fn says_the_same(self, other: Part) -> bool {
        if self.entry.values == other.entry.values && self.chunk.links.is_empty() && other.chunk.links.is_empty() {
            return true;
        }
        let mut links = IndexSet::new();
        self.relinked(&mut links) == other.relinked(&mut links)
    }
}

impl Blueprint {
    pub(super) fn new(chunks: impl IntoIterator<Item = Arc<Chunk>>) -> Blueprint {
        let mut count = 0;
        let mut number = |chunk: Arc<Chunk>| {
            count += chunk.entries.len();
            (count - chunk.entries.len(), chunk)
        };
        Blueprint { chunks: chunks.into_iter().map(&mut number).map(|(before, chunk)| (chunk, before)).collect() }
    }

    /// In the order written. The root comes first.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        self.chunks.iter().flat_map(|(chunk, _)| chunk.parts())
    }

    pub(crate) fn part(&self, key: &str) -> Option<Part<'_>> {
        self.parts().find(|part| part.key() == key)
    }

    /// The part at a place among [`Blueprint::parts`].
    pub(crate) fn part_at(&self, index: usize) -> Option<Part<'_>> {
        let (chunk, before) = self.chunks[..self.chunks.partition_point(|(_, before)| *before <= index)].last()?;
        Some(Part { chunk, entry: chunk.entries.get(index - before)? })
    }

    /// Its parts in batches, none of which names an entity of a later one.
    pub(crate) fn batches(&self) -> impl Iterator<Item = Vec<Part<'_>>> {
        let mut awaited = FxHashSet::from_iter(self.chunks.iter().flat_map(|(chunk, _)| chunk.named_keys()));
        let mut chunks = self.chunks.iter().map(|(chunk, _)| &**chunk);
        std::iter::from_fn(move || {
            let (mut batch, mut named, mut looks_outside) = (Vec::new(), Vec::new(), false);
            for chunk in chunks.by_ref() {
                batch.extend(chunk.parts().inspect(|part| _ = awaited.remove(part.key())));
                named.extend(chunk.named_keys());
                looks_outside |= chunk.looks_outside;
                while named.pop_if(|key| !awaited.contains(*key)).is_some() {}
                if named.is_empty() && !looks_outside && !batch.is_empty() {
                    break;
                }
            }
            (!batch.is_empty()).then_some(batch)
        })
    }

    /// The parts of each version that the other lacks, or that may come to something else in a copy of the other.
    pub(crate) fn differences<'a>(&'a self, new: &'a Blueprint) -> (Vec<Part<'a>>, Vec<Part<'a>>) {
        let addresses = |of: &Blueprint| FxHashSet::from_iter(of.chunks.iter().map(|(chunk, _)| Arc::as_ptr(chunk)));
        let (in_old, in_new) = (addresses(self), addresses(new));
        let compare = |with_outside: bool| {
            let unshared = |of: &'a Blueprint, other: &FxHashSet<*const Chunk>| {
                let is_shared =
                    |it: &Arc<Chunk>| other.contains(&Arc::as_ptr(it)) && !(with_outside && it.looks_outside);
                Vec::from_iter(of.chunks.iter().filter(|(it, _)| !is_shared(it)).flat_map(|(it, _)| it.parts()))
            };
            let (mut before, mut after) = (unshared(self, &in_new), unshared(new, &in_old));
            let mut left = FxHashMap::from_iter(before.iter().map(|part| (part.key(), *part)));
            after.retain(|part| {
                let is_same = !(with_outside && part.may_look_outside())
                    && left.get(part.key()).is_some_and(|was| was.says_the_same(*part));
                !is_same || left.remove(part.key()).is_none()
            });
            before.retain(|part| left.contains_key(part.key()));
            (before, after, left)
        };
        let (before, after, left) = compare(false);
        // An entity that gets a name may be the one that another part has been looking for.
        let gets_name = |part: &Part| left.get(part.key()).is_none_or(|was| was.name() != part.name());
        if new.chunks.iter().any(|(chunk, _)| chunk.looks_outside) && after.iter().any(gets_name) {
            let (before, after, _) = compare(true);
            return (before, after);
        }
        (before, after)
    }
}

impl PartialEq for Blueprint {
    fn eq(&self, other: &Blueprint) -> bool {
        let (mut own, mut theirs) = (&self.chunks[..], &other.chunks[..]);
        loop {
            (own, theirs) = match (own, theirs) {
                ([a, own @ ..], [b, theirs @ ..]) if Arc::ptr_eq(&a.0, &b.0) => (own, theirs),
                ([own @ .., a], [theirs @ .., b]) if Arc::ptr_eq(&a.0, &b.0) => (own, theirs),
                _ => break,
            };
        }
        let [own, theirs] = [own, theirs].map(|chunks| chunks.iter().flat_map(|(chunk, _)| chunk.parts()));
        own.clone().count() == theirs.clone().count()
            && own.zip(theirs).all(|(own, theirs)| own.key() == theirs.key() && own.says_the_same(theirs))
    }
}

/// A blueprint in a save, where all the parts have one list of links.
#[derive(Serialize, Deserialize)]
struct Saved {
    parts: Vec<(String, SavedPart)>,
    links: Vec<Link>,
}

/// It is written as a [`Table`], and is one only for that moment.
struct SavedPart(Entry);

impl Serialize for SavedPart {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Part { chunk: &Chunk::default(), entry: &self.0 }.values().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for SavedPart {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<SavedPart, D::Error> {
        Table::deserialize(deserializer).map(|values| SavedPart(Entry::new(String::new(), &values)))
    }
}

impl Serialize for Blueprint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut links = IndexSet::new();
        let parts = self.parts().map(|part| {
            let values = match part.chunk.links.is_empty() {
                true => part.entry.values.clone(),
                false => Packed::of(&part.relinked(&mut links)),
            };
            (part.key().to_owned(), SavedPart(Entry { key: Box::default(), values, ..*part.entry }))
        });
        Saved { parts: parts.collect(), links: links.into_iter().collect() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Blueprint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Blueprint, D::Error> {
        let Saved { parts, links } = Saved::deserialize(deserializer)?;
        let entries = parts.into_iter().map(|(key, SavedPart(entry))| Entry { key: key.into(), ..entry });
        Ok(Blueprint::new([Arc::new(Chunk::of_entries(entries.collect(), links))]))
    }
}
