//! Finds the persistent entities of a scene or a map that are already in play, so that none is made twice.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::core::content::{Blueprint, Prefab, outer};
use crate::core::data::{Entity, Table, Value};
use crate::core::state::State;
use crate::core::world::{Members, Node};

/// The named entities that are persistent and have no parent, by name and oldest first. Each is given out once.
pub(crate) struct PersistentRoots(BTreeMap<String, VecDeque<Entity>>);

impl PersistentRoots {
    pub(crate) fn new(state: &State, taken: &BTreeSet<Entity>) -> PersistentRoots {
        let mut query = state.world.query::<(&Entity, &Node)>();
        let is_root = |node: &Node| node.persistent && node.parent.is_none() && !node.name.is_empty();
        let roots = query.iter().filter(|(entity, node)| is_root(node) && !taken.contains(entity));
        let mut by_name = BTreeMap::<String, VecDeque<Entity>>::new();
        for (entity, name) in BTreeMap::from_iter(roots.map(|(entity, node)| (*entity, node.name.clone()))) {
            by_name.entry(name).or_default().push_back(entity);
        }
        // One that is out of play because its file lost it comes back where a file has it again.
        for (entity, name) in state.world.shelved_entities().filter(|(entity, _)| !taken.contains(entity)) {
            let node = state.node(entity);
            if node.persistent && node.parent.is_none() && !name.is_empty() {
                by_name.entry(name.to_owned()).or_default().push_back(entity);
            }
        }
        PersistentRoots(by_name)
    }

    pub(crate) fn take(&mut self, name: &str) -> Option<Entity> {
        self.0.get_mut(name)?.pop_front()
    }
}

impl State {
    pub(super) fn outlives_scenes(&self, entity: Entity) -> bool {
        self.world.lineage(entity).any(|it| self.node(it).persistent)
    }

    /// Records which entities of the scene that is ending stay, whether its file or a script made them persistent.
    /// What play has destroyed below one of them stays listed, so that it is not made again.
    pub(super) fn note_persistent_members(&mut self) {
        let Some(copy) = self.world.scene().and_then(|scene| self.world.copies.get(&scene)).cloned() else { return };
        let mut staying = Members::new();
        for (key, &entity) in copy.members.iter().filter(|(key, _)| !key.is_empty()) {
            let stays = match self.world.contains(entity) {
                true => self.outlives_scenes(entity),
                false => outer(key).is_some_and(|outer| staying.contains_key(outer)),
            };
            staying.extend(stays.then(|| (key.clone(), entity)));
        }
        self.persistent_members.insert(copy.source.clone(), staying);
    }

    /// The entities in play that stand for parts of a scene which is about to be placed, by their keys.
    pub(super) fn members_in_play(&self, source: &str, blueprint: &Blueprint) -> Members {
        let own = self.persistent_members.get(source);
        let mut roots = PersistentRoots::new(self, &own.into_iter().flat_map(Members::values).copied().collect());
        let (mut members, mut taken) = (Members::new(), BTreeSet::new());
        for part in blueprint.parts().filter(|part| !part.key().is_empty()) {
            let (key, name) = (part.key(), LazyCell::new(|| part.name()));
            let is_free = |entity: &Entity| self.world.contains(*entity) && !taken.contains(entity);
            // Play may have renamed an entity, so its key will do, unless this scene gives it another name.
            let is_same = |entity: &Entity| key.rsplit('/').next() == Some(&name) || self.node(*entity).name == *name;
            let is_own = |entity: &Entity| own.is_some_and(|scene| scene.get(key) == Some(entity));
            let mut scenes = own.into_iter().chain(self.persistent_members.values());
            let found = match outer(key).and_then(|outer| members.get_key_value(outer)) {
                Some((outer, above)) => scenes
                    .find_map(|scene| scene.get(key).filter(|_| scene.get(outer) == Some(above)).copied())
                    .or_else(|| self.world.find_below(*above, &name).filter(is_free)),
                None if part.is_persistent() => scenes
                    .find_map(|scene| scene.get(key).copied().filter(|it| is_free(it) && (is_own(it) || is_same(it))))
                    .or_else(|| std::iter::from_fn(|| roots.take(&name)).find(is_free)),
                None => own.and_then(|scene| scene.get(key)).copied().filter(is_free),
            };
            taken.extend(found);
            members.extend(found.map(|entity| (key.to_owned(), entity)));
        }
        members
    }

    /// The persistent members that a scene's file has lost, with what play destroyed below them. They stay listed
    /// when the scene is placed again, so that they come back as they were.
    pub(super) fn absent_members(&self, source: &str, blueprint: &Blueprint) -> Members {
        let mut absent = Members::new();
        for (key, &entity) in self.persistent_members.get(source).into_iter().flatten() {
            let is_absent = match self.world.contains(entity) {
                true => self.is_absent(entity),
                false => outer(key).is_some_and(|outer| absent.contains_key(outer)),
            };
            absent.extend((is_absent && blueprint.part(key).is_none()).then(|| (key.clone(), entity)));
        }
        absent
    }

    /// The name of the entity that these keys describe, if it is persistent.
    pub(crate) fn persistent_name(&self, keys: &Table) -> Option<String> {
        let prefab = keys.get("prefab").and_then(Value::as_text);
        let prefab = prefab.and_then(|name| self.library.blueprint::<Prefab>(&self.assets, name).ok());
        let root = prefab.and_then(|(_, blueprint)| Some(blueprint.part_at(0)?.values()));
        let value = |key: &str| keys.get(key).or_else(|| root.as_ref()?.get(key));
        value("name")?.as_text().filter(|_| value("persistent") == Some(&Value::Bool(true))).map(str::to_owned)
    }
}
