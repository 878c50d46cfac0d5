//! Shelves a scene that keeps its state when play leaves it, and brings it back. Edits go on reaching it meanwhile.

use std::sync::Arc;

use super::scenes::{AddedScene, KeptScene, SceneLists};
use crate::core::content::Scene;
use crate::core::data::{DataError, Entity};
use crate::core::state::State;
use crate::core::world::{Node, Scripted, Transform};

impl State {
    /// The root of the scene for which an entity is held out of play.
    pub(super) fn kept_by(&self, entity: Entity) -> Option<Entity> {
        self.world.shelf(entity)?.kept_by
    }

    /// Whether an entity has scripts or can move by itself, and so must not be in play without its scenery.
    pub(super) fn is_actor(&self, entity: Entity) -> bool {
        self.world.has::<Scripted>(entity)
            || self.world.shelf(entity).is_some_and(|shelf| shelf.is_actor)
            || self.world.moves_by_itself(entity)
    }

    /// Takes one entity out of play until the scene with this root releases it.
    pub(super) fn hold(&mut self, entity: Entity, root: Entity) {
        let is_actor = self.is_actor(entity);
        self.world.with_shelf(entity, |shelf| (shelf.kept_by, shelf.is_actor) = (Some(root), is_actor));
        self.update_each_shelved([entity]);
    }

    /// Parents must come before their children.
    pub(super) fn release(&mut self, entities: &[Entity], root: Entity) {
        for &entity in entities {
            if self.kept_by(entity) == Some(root) {
                self.world.with_shelf(entity, |shelf| (shelf.kept_by, shelf.is_actor) = (None, false));
            }
        }
        self.update_each_shelved(entities.iter().copied());
    }

    /// Keeps or despawns all that is not persistent, before the scene `next` is placed.
    pub(super) fn leave_scene(&mut self, next: &str) -> Result<(), DataError> {
        let keeper = self.world.scene().filter(|root| self.keeps_state(*root) && self.source_of(*root) != next);
        self.leave_added_scenes(keeper, next);
        let mut all = self.world.entities();
        all.extend(self.world.shelved_entities().map(|(entity, _)| entity).filter(|it| self.kept_by(*it).is_none()));
        all.sort_unstable();
        let (staying, going): (Vec<_>, Vec<_>) = all.into_iter().partition(|entity| self.outlives_scenes(*entity));
        for &entity in &staying {
            if self.world.parent(entity).is_some_and(|parent| going.binary_search(&parent).is_ok()) {
                self.reparent_in_place(entity, None)?;
            }
        }
        self.note_persistent_members();
        match keeper {
            Some(root) => {
                going.into_iter().for_each(|entity| self.hold(entity, root));
                self.scenes_mut().kept.push(KeptScene { root, ..KeptScene::default() });
            }
            None => going.into_iter().for_each(|entity| self.despawn(entity)),
        }
        self.drop_despawned_scenes();
        Ok(())
    }

    fn leave_added_scenes(&mut self, keeper: Option<Entity>, next: &str) {
        self.finish_streaming(|state, scene| !state.outlives_scenes(scene.root) || state.source_of(scene.root) == next);
        for root in Vec::from_iter(self.scenes().added.iter().map(|it| it.root)) {
            let keeps = self.keeps_state(root);
            if self.outlives_scenes(root) && self.source_of(root) != next {
                continue;
            }
            self.free_persistent(root);
            self.scenes_mut().added.retain(|it| it.root != root);
            if keeps || keeper.is_some() {
                self.keep_added(KeptScene { root, was_added: true, left_with: keeper, is_dependent: !keeps });
            } else {
                self.despawn(root);
            }
        }
    }

    /// Shelves whatever of an added scene is still in play.
    pub(super) fn keep_added(&mut self, scene: KeptScene) {
        if scene.left_with.is_none() {
            _ = self.reparent_in_place(scene.root, None);
        }
        for entity in self.world.subtree(scene.root) {
            if self.kept_by(entity).is_none() {
                self.hold(entity, scene.root);
            }
        }
        self.scenes_mut().kept.push(scene);
    }

    /// Moves the persistent entities out from below the root of a scene that is going.
    pub(super) fn free_persistent(&mut self, root: Entity) {
        for entity in self.world.subtree(root).into_iter().skip(1) {
            let is_persistent = self.world.get::<Node>(entity).is_some_and(|node| node.persistent);
            if is_persistent && self.world.lineage(entity).any(|above| above == root) {
                let all = self.world.subtree(entity);
                _ = self.reparent_in_place(entity, None);
                self.release(&all, root);
            }
        }
    }

    /// Takes a scene off the list of those that are kept, with its tree rearranged for its new role.
    pub(super) fn take_kept(&mut self, source: &str, as_added: bool) -> Option<Entity> {
        let index = self.scenes().kept.iter().position(|it| !it.is_dependent && self.source_of(it.root) == source)?;
        let KeptScene { root, was_added, .. } = self.scenes_mut().kept.remove(index);
        if was_added != as_added {
            let (old, new) = if as_added { (None, Some(root)) } else { (Some(root), None) };
            _ = self.world.set_parent(root, None);
            self.world.set_transform(root, Transform::default());
            self.world.get_mut::<Node>(root).into_iter().for_each(|node| node.persistent = false);
            for entity in self.held_for(root).into_iter().filter(|entity| *entity != root) {
                if self.world.parent(entity) == old {
                    _ = self.world.set_parent(entity, new);
                }
            }
        }
        Some(root)
    }

    fn held_for(&self, root: Entity) -> Vec<Entity> {
        let shelved = self.world.shelved_entities().map(|(entity, _)| entity);
        shelved.filter(|entity| self.kept_by(*entity) == Some(root)).collect()
    }

    /// Makes a kept scene the main one again, with the scenes that were added to it. Returns whether there was one.
    pub(super) fn resume_scene(&mut self, source: &str) -> bool {
        let Some(root) = self.take_kept(source, false) else { return false };
        self.world.scene = Some(root);
        // Edits may have added to its persistent entities, which were in play meanwhile.
        let persistent = self.persistent_members.get(source).cloned().unwrap_or_default();
        self.world
            .copies
            .get_mut(&root)
            .into_iter()
            .for_each(|it| Arc::make_mut(it).members.extend(persistent.clone()));
        self.release_all(root);
        for scene in self.scenes().kept.clone().into_iter().filter(|it| it.left_with == Some(root)) {
            if self.find_added(self.source_of(scene.root)).is_none() && self.source_of(scene.root) != source {
                self.scenes_mut().kept.retain(|it| it.root != scene.root);
                self.scenes_mut().added.push(AddedScene { root: scene.root, ..AddedScene::default() });
                self.release_all(scene.root);
            } else if scene.is_dependent {
                self.despawn(scene.root);
            }
        }
        true
    }

    fn release_all(&mut self, root: Entity) {
        let mut held = self.held_for(root);
        held.sort_by_cached_key(|entity| self.world.lineage(*entity).count());
        self.release(&held, root);
    }

    /// Discards the kept state of one scene, or of all.
    pub(crate) fn reset_scenes(&mut self, name: Option<&str>) -> Result<(), DataError> {
        let source = name.map(|name| self.library.blueprint::<Scene>(&self.assets, name)).transpose()?.map(|it| it.0);
        let is_meant = |root: Entity| source.as_ref().is_none_or(|source| source == self.source_of(root));
        let roots = Vec::from_iter(self.scenes().kept.iter().map(|it| it.root).filter(|root| is_meant(*root)));
        roots.into_iter().for_each(|root| self.forget(root));
        self.drop_despawned_scenes();
        Ok(())
    }

    /// Forgets the scenes whose roots have been despawned, and despawns what was kept for them.
    pub(super) fn drop_despawned_scenes(&mut self) {
        let is_gone = |state: &State, it: &KeptScene| {
            !state.world.contains(it.root)
                || it.is_dependent && it.left_with.is_none_or(|main| !state.world.contains(main))
        };
        while let Some(index) = self.scenes().kept.iter().position(|it| is_gone(self, it)) {
            let root = self.scenes_mut().kept.remove(index).root;
            self.held_for(root).into_iter().for_each(|entity| self.despawn(entity));
        }
        let State { systems, world, .. } = self;
        systems.get_mut::<SceneLists>().added.retain(|it| world.contains(it.root));
    }
}
