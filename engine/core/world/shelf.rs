//! What edits of the files have taken from an entity, kept until the files give it back. It is saved but not hashed.

use std::sync::Arc;

use super::{Access, Entity, Node, World};
use crate::core::data::{Data, Table, Value};

/// How many [`Divergence`]s one entity keeps, so that renaming a field over and over fills no memory.
const MAX_DIVERGENCES: usize = 256;

crate::record! {
    /// One entity's shelf.
    pub(crate) struct Shelf {
        /// Whether the entity itself has left the files.
        is_absent: bool = false,
        /// What its file last said of it, while it is absent.
        written: Value = Value::Nil,
        /// The number of the newest entity when a live edit removed this one. Without it, it is never forgotten.
        removed_at: Option<u64> = None,
        /// Present while it is out of play, because it or an entity above it is absent or held.
        taken: Option<Taken> = None,
        /// The root of the scene that holds it out of play: one that has been left, or is yet to arrive.
        kept_by: Option<Entity> = None,
        /// While it is so held, whether it has scripts or can move by itself.
        is_actor: bool = false,
        /// The components that have left its file.
        components: std::collections::BTreeMap<String, ShelvedComponent> = Default::default(),
        /// The components that play gave it before its file did.
        own_components: Vec<String> = Vec::new(),
        /// The oldest comes first.
        divergences: Vec<Divergence> = Vec::new(),
        /// For the root of a copy or a map: members with higher numbers than this were added by edits.
        placed_up_to: Option<u64> = None,
        /// What has left its tile maps, in the form that `sprite::map` gives it.
        maps: Value = Value::Nil,
    }
}

crate::record! {
    /// All that makes an entity part of the game. It keeps its number, its place and its scripts' fields.
    pub(crate) struct Taken {
        name: String = String::new(),
        tags: Vec<String> = Vec::new(),
        native: Table = Table::new(),
        declared: Table = Table::new(),
    }
}

crate::record! {
    pub(crate) struct ShelvedComponent {
        /// What the file last said of it.
        written: Value = Value::Nil,
        /// It is `Nil` if play had removed the component.
        value: Value = Value::Nil,
    }
}

crate::record! {
    /// A value that play had changed when an edit came. Without this record, a file that says the same as play for a
    /// while would take the value with it when it is put back.
    pub(crate) struct Divergence {
        path: String = String::new(),
        /// What the file said before that edit.
        written: Value = Value::Nil,
        /// What play had made of it.
        played: Value = Value::Nil,
        /// The value after the latest edit. If it is another now, play has changed it again and the record is void.
        left: Value = Value::Nil,
    }
}

impl Shelf {
    /// What `value` becomes when its file goes from `old` to `new`: it follows only while it holds the old one.
    pub(crate) fn follow(&mut self, path: &str, value: &Value, old: &Value, new: &Value) -> Value {
        if old == new {
            return value.clone();
        }
        let followed = if value == old { new } else { value }.clone();
        match self.take(path).filter(|it| it.left == *value) {
            Some(it) if it.written == *new && value == old => return it.played,
            Some(it) if it.written == *new => {}
            Some(it) => self.put(Divergence { left: followed.clone(), ..it }),
            None if value == old => {}
            None => self.put(Divergence {
                path: path.to_owned(),
                written: old.clone(),
                played: value.clone(),
                left: value.clone(),
            }),
        }
        followed
    }

    /// As [`Shelf::follow`], but key by key within tables.
    pub(crate) fn follow_keys(&mut self, path: &str, value: &mut Value, old: &Value, new: &Value) {
        let (Value::Table(own), Value::Table(before), Value::Table(after)) = (&mut *value, old, new) else {
            *value = self.follow(path, value, old, new);
            return;
        };
        let keys = after.keys().chain(before.keys().filter(|key| !after.contains_key(*key)));
        for key in keys.filter(|key| old.get(key) != new.get(key)) {
            let entry = own.entry(key.clone()).or_default();
            self.follow_keys(&format!("{path}.{key}"), entry, old.get(key), new.get(key));
            if entry.is_nil() && !after.contains_key(key) {
                own.remove(key);
            }
        }
    }

    pub(crate) fn take(&mut self, path: &str) -> Option<Divergence> {
        self.divergences.iter().position(|it| it.path == path).map(|index| self.divergences.remove(index))
    }

    pub(crate) fn put(&mut self, divergence: Divergence) {
        self.take(&divergence.path);
        self.divergences.drain(..(self.divergences.len() + 1).saturating_sub(MAX_DIVERGENCES));
        self.divergences.push(divergence);
    }

    /// The shelf of an entity that an earlier release put away, with its name, tags and components in one table.
    pub(super) fn of_format_1(written: Value, taken: &Value, is_declared: impl Fn(&str) -> bool) -> Shelf {
        let mut components = taken.as_table().cloned().unwrap_or_default();
        let name = components.remove("name").and_then(|name| String::from_value(&name).ok()).unwrap_or_default();
        let tags = components.remove("tags").and_then(|tags| Vec::from_value(&tags).ok()).unwrap_or_default();
        let (declared, native) = components.into_iter().partition(|(name, _)| is_declared(name));
        Shelf { is_absent: true, written, taken: Some(Taken { name, tags, native, declared }), ..Shelf::default() }
    }
}

impl World {
    pub(crate) fn shelf(&self, entity: Entity) -> Option<&Shelf> {
        self.shelves.get(&entity).map(|shelf| &**shelf)
    }

    /// Only a living entity's shelf is kept, and only while something is on it.
    pub(crate) fn with_shelf<R>(&mut self, entity: Entity, work: impl FnOnce(&mut Shelf) -> R) -> R {
        let mut shelf = self.shelves.remove(&entity).map(Arc::unwrap_or_clone).unwrap_or_default();
        let result = work(&mut shelf);
        if self.has_shelf && shelf != Shelf::default() && self.contains(entity) {
            self.shelves.insert(entity, Arc::new(shelf));
        }
        result
    }

    /// Whether an entity is out of play. Nothing finds, counts or lists it then.
    pub(crate) fn is_shelved(&self, entity: Entity) -> bool {
        self.shelved.contains(&entity)
    }

    /// The entities that are out of play, oldest first, with the names that they had.
    pub(crate) fn shelved_entities(&self) -> impl Iterator<Item = (Entity, &str)> {
        self.shelved.iter().filter_map(|entity| Some((*entity, self.shelf(*entity)?.taken.as_ref()?.name.as_str())))
    }

    /// Takes one entity out of play.
    pub(crate) fn shelve(&mut self, entity: Entity) {
        let Some(Node { name, tags, parent, .. }) = self.get::<Node>(entity).map(|node| node.without_children()) else {
            return;
        };
        let mut taken = Taken { name, tags, ..Taken::default() };
        for component in self.types.clone().iter() {
            taken.native.extend(component.read(self, entity).map(|value| (component.name.to_owned(), value)));
            component.remove(self, entity);
        }
        for (name, rows) in &mut self.declared {
            taken.declared.extend(rows.read(entity).map(|value| (name.clone(), value)));
            rows.remove(entity);
        }
        self.relabel(entity, |node| (node.name, node.tags) = Default::default());
        self.with_shelf(entity, |shelf| shelf.taken = Some(taken));
        self.detach(entity);
        self.shelved.insert(entity);
        self.attach(entity, parent);
    }

    /// Puts one entity back in play.
    pub(crate) fn unshelve(&mut self, entity: Entity) {
        let Some(taken) = self.with_shelf(entity, |shelf| shelf.taken.take()) else { return };
        self.detach(entity);
        self.shelved.remove(&entity);
        self.attach(entity, self.parent(entity));
        self.set_name(entity, taken.name);
        self.set_tags(entity, taken.tags);
        // These values were read from the components, so only a damaged save can have one that is refused.
        for (name, value) in &taken.native {
            _ = self.types.clone().named(name).map(|component| component.write(self, entity, value));
        }
        for (name, value) in &taken.declared {
            let declaration = self.declared.get(name).map(|rows| rows.declaration.clone());
            _ = declaration.map(|declaration| declaration.write(self, entity, value));
        }
    }
}
