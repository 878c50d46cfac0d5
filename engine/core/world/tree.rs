//! The entity hierarchy, names and tags.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::Tracking;
use super::{Entity, World};
use crate::core::data::DataError;

/// How many ancestors an entity may have.
pub(crate) const MAX_DEPTH: usize = 256;

/// An entity's place in the tree, and what it can be found by.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// Empty for none. Names need not be unique.
    pub name: String,
    /// Words that queries pick it by.
    pub tags: Vec<String>,
    /// The entity that it moves with.
    pub parent: Option<Entity>,
    /// Those that move with it.
    pub children: BTreeSet<Entity>,
    /// Stays, with all below it, when the scene changes.
    pub persistent: bool,
}

impl Node {
    /// A copy that costs the same however many children it has.
    pub(crate) fn without_children(&self) -> Node {
        Node { name: self.name.clone(), tags: self.tags.clone(), children: BTreeSet::new(), ..*self }
    }
}

impl World {
    /// `None` for a root, or an entity that is gone.
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.get::<Node>(entity)?.parent
    }

    /// The entity, its parent, and so on to the root.
    pub fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(entity), |entity| self.parent(*entity))
    }

    /// The entity and all below it, parents before their children. Empty if it is gone.
    pub fn subtree(&self, entity: Entity) -> Vec<Entity> {
        let mut found = Vec::from_iter(self.contains(entity).then_some(entity));
        let mut next = 0;
        while let Some(node) = found.get(next).and_then(|entity| self.get::<Node>(*entity)) {
            let parent = found[next];
            found.extend(&node.children);
            found.extend(self.shelved_children.range((parent, Entity(0))..=(parent, Entity(u64::MAX))).map(|it| it.1));
            next += 1;
        }
        found
    }

    /// All that is below any of these entities, each once, in no order that means anything.
    pub(crate) fn all_below(&self, tops: &[Entity]) -> Vec<Entity> {
        let (mut found, mut opened, mut next) = (Vec::new(), FxHashSet::default(), 0);
        while let Some(&parent) = tops.get(next).or_else(|| found.get(next - tops.len())) {
            next += 1;
            let Some(node) = self.get::<Node>(parent) else { continue };
            let mut shelved = self.shelved_children.range((parent, Entity(0))..=(parent, Entity(u64::MAX))).peekable();
            if (!node.children.is_empty() || shelved.peek().is_some()) && opened.insert(parent) {
                found.extend(node.children.iter().copied().chain(shelved.map(|it| it.1)));
            }
        }
        found
    }

    /// Moves an entity in the tree. Its own transform stays as it is, and is now relative to the new parent.
    pub fn set_parent(&mut self, entity: Entity, parent: Option<Entity>) -> Result<(), DataError> {
        if let Some(parent) = parent {
            if !self.contains(parent) {
                return Err(DataError::new(format!("{parent} was despawned, and cannot be a parent")));
            }
            if self.lineage(parent).any(|above| above == entity) {
                return Err(DataError::new(format!("{} cannot be its own ancestor", self.describe(entity))));
            }
            let deepest = self.subtree(entity).pop().unwrap_or(entity);
            if self.lineage(deepest).take_while(|it| *it != entity).count() + self.lineage(parent).count() > MAX_DEPTH {
                return Err(DataError::new(format!("the tree is at most {MAX_DEPTH} entities deep")));
            }
        }
        let is_tracked = self.types.iter().any(|it| it.tracking == Tracking::Changes && it.has(self, entity));
        self.tree_revision += u64::from(is_tracked);
        self.detach(entity);
        let Some(node) = self.get_mut::<Node>(entity) else { return Ok(()) };
        node.parent = parent;
        self.attach(entity, parent);
        self.reparented(entity);
        Ok(())
    }

    /// Lists an entity among the children of its parent.
    pub(super) fn attach(&mut self, entity: Entity, parent: Option<Entity>) {
        if self.is_shelved(entity) {
            self.shelved_children.extend(parent.map(|parent| (parent, entity)));
        } else if let Some(node) = parent.and_then(|parent| self.get_mut::<Node>(parent)) {
            node.children.insert(entity);
        }
    }

    pub(super) fn detach(&mut self, entity: Entity) {
        let Some(parent) = self.parent(entity) else { return };
        if self.shelved_children.contains(&(parent, entity)) {
            self.shelved_children.remove(&(parent, entity));
        }
        if let Some(node) = self.get_mut::<Node>(parent) {
            node.children.remove(&entity);
        }
    }

    /// The oldest entity of that name. `"lamp/bulb"` is the nearest `bulb` below `lamp`.
    pub fn find(&self, path: &str) -> Option<Entity> {
        self.named(path).next().or_else(|| {
            let (first, rest) = path.split_once('/')?;
            self.named(first).find_map(|top| self.find_below(top, rest))
        })
    }

    /// Oldest first.
    fn named(&self, name: &str) -> impl Iterator<Item = Entity> {
        let hash = xxh3_64(name.as_bytes());
        let alike = self.names.range((hash, Entity(0))..=(hash, Entity(u64::MAX))).map(|(_, entity)| *entity);
        alike.filter(move |entity| self.has_name(*entity, name))
    }

    fn has_name(&self, entity: Entity, name: &str) -> bool {
        self.get::<Node>(entity).is_some_and(|node| node.name == name)
    }

    /// The nearest entity of that name, or path of names, below `top`.
    pub fn find_below(&self, top: Entity, path: &str) -> Option<Entity> {
        path.split('/').try_fold(top, |top, name| {
            let mut named = self.named(name);
            match (named.next()?, named.next()) {
                // Going up from the only one of a name spares a look at all that is below `top`.
                (only, None) => self.lineage(only).skip(1).any(|above| above == top).then_some(only),
                _ => self.subtree(top).into_iter().skip(1).find(|entity| self.has_name(*entity, name)),
            }
        })
    }

    /// The entities with a tag, oldest first.
    pub fn tagged(&self, tag: &str) -> impl Iterator<Item = Entity> + use<'_> {
        self.tags.get(tag).into_iter().flatten().copied()
    }

    /// False for an entity that is gone.
    pub fn has_tag(&self, entity: Entity, tag: &str) -> bool {
        self.tags.get(tag).is_some_and(|tagged| tagged.contains(&entity))
    }

    /// Names need not be unique.
    pub fn set_name(&mut self, entity: Entity, name: String) {
        self.relabel(entity, |node| node.name = name);
    }

    /// Replaces all of its tags.
    pub fn set_tags(&mut self, entity: Entity, mut tags: Vec<String>) {
        tags.sort();
        tags.dedup();
        self.relabel(entity, |node| node.tags = tags);
    }

    pub(super) fn relabel(&mut self, entity: Entity, change: impl FnOnce(&mut Node)) {
        self.forget_names(entity);
        let Some(node) = self.slots.get(&entity).and_then(|slot| self.ecs.query_one_mut::<&mut Node>(*slot).ok())
        else {
            return;
        };
        self.changes.note::<Node>(entity);
        change(node);
        if !node.name.is_empty() {
            self.names.insert((xxh3_64(node.name.as_bytes()), entity));
        }
        for tag in &node.tags {
            self.tags.entry(tag.clone()).or_default().insert(entity);
        }
    }

    pub(super) fn forget_names(&mut self, entity: Entity) {
        let Some(node) = self.slots.get(&entity).and_then(|slot| self.ecs.get::<&Node>(*slot).ok()) else { return };
        self.names.remove(&(xxh3_64(node.name.as_bytes()), entity));
        for tag in &node.tags {
            if self.tags.get_mut(tag).is_some_and(|entities| entities.remove(&entity) && entities.is_empty()) {
                self.tags.remove(tag);
            }
        }
    }

    /// How messages refer to an entity.
    pub fn describe(&self, entity: Entity) -> String {
        match self.get::<Node>(entity).filter(|node| !node.name.is_empty()) {
            Some(node) => format!("\"{}\" ({entity})", node.name),
            None => entity.to_string(),
        }
    }
}
