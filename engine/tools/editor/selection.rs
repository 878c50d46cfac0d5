//! What is selected.

use indexmap::IndexSet;

use super::edit_world::Members;
use crate::core::data::Entity;
use crate::core::world::World;

/// Entities of the open file, or else one that play has spawned. With none, it is the scene, or a prefab's root.
#[derive(Clone, Default)]
pub(crate) struct Selection {
    /// In the order in which they were selected.
    keys: IndexSet<String>,
    pub spawned: Option<Entity>,
    /// Counts its changes, for whatever is worked out from it and kept.
    pub revision: u64,
}

impl Selection {
    /// The key that was selected last, whose values the inspector shows. "" is the scene, or a prefab's root.
    pub(crate) fn active(&self) -> &str {
        self.keys.last().map_or("", String::as_str)
    }

    pub(crate) fn keys(&self) -> impl ExactSizeIterator<Item = &String> + Clone {
        self.keys.iter()
    }

    pub(crate) fn count(&self) -> usize {
        self.keys.len()
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.keys.contains(key) || key.is_empty() && self.keys.is_empty() && self.spawned.is_none()
    }

    pub(crate) fn set(&mut self, keys: impl IntoIterator<Item = String>) {
        let keys = keys.into_iter().filter(|key| !key.is_empty()).collect();
        *self = Selection { keys, spawned: None, revision: self.revision + 1 };
    }

    /// These keys with one more, or without it if it is among them.
    pub(crate) fn toggled(&self, key: &str) -> Vec<String> {
        let others = self.keys().filter(|other| *other != key).cloned();
        others.chain((!self.keys.contains(key)).then(|| key.to_owned())).collect()
    }

    /// Drops the keys that the file no longer has.
    pub(crate) fn prune(&mut self, members: &Members) {
        self.keys.retain(|key| members.has(key));
        self.revision += 1;
    }

    /// Those that are not below another of them, and so would not move with it.
    pub(crate) fn tops(&self, world: &World, members: &Members) -> Vec<(String, Entity)> {
        let all = Vec::from_iter(self.keys().filter_map(|key| Some((key.clone(), members.entity(key)?))));
        let entities = rustc_hash::FxHashSet::from_iter(all.iter().map(|(_, entity)| *entity));
        let is_top = |entity| world.contains(entity) && !world.lineage(entity).skip(1).any(|it| entities.contains(&it));
        all.into_iter().filter(|(_, entity)| is_top(*entity)).collect()
    }
}
