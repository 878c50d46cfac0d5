//! Adds scenes beside the main one and removes them, a share of the work in each tick. The share is a count and never
//! a time, so that a scene arrives in the same tick on every machine.
//!
//! Scenery comes first and goes last. What has scripts or can move waits on the shelf until there is ground under it.

use std::collections::BTreeSet;

use glam::Vec3;

use super::scenes::{AddedScene, KeptScene, Progress};
use crate::core::content::Scene;
use crate::core::data::{Data, DataError, Entity};
use crate::core::state::{ScriptCommand, State};
use crate::core::world::{Members, Origin, Scripted, Transform};

/// The work of one tick, in which giving an entity its number counts as 1.
const TICK_BUDGET: usize = 2000;
/// The work of placing, shelving or despawning one entity.
pub(super) const ENTITY_COST: usize = 10;
/// This many entities with scripts or motion come or go in the same tick.
const ACTORS_AT_ONCE: usize = 256;
const MAX_ADDED: usize = 1024;

impl State {
    /// The place in the list of an added scene that has not been told to go for good.
    pub(super) fn find_added(&self, source: &str) -> Option<usize> {
        let is_it = |it: &AddedScene| it.progress != Progress::Unloading && self.source_of(it.root) == source;
        self.scenes().added.iter().position(is_it)
    }

    /// Begins to add a scene, and returns its root.
    pub(crate) fn add_scene(&mut self, name: &str, position: Option<Vec3>) -> Result<Entity, DataError> {
        let (source, blueprint) = self.library.blueprint::<Scene>(&self.assets, name)?;
        let position = position.map(|it| crate::core::world::read_position(&it.to_value())).transpose()?;
        if self.world.scene().is_some_and(|main| self.source_of(main) == source) {
            return Err(DataError::new(format!("\"{name}\" is the main scene, and cannot be added to itself")));
        }
        if self.find_added(&source).is_none() {
            self.read_ahead(&blueprint);
        }
        let root = if let Some(index) = self.find_added(&source) {
            let AddedScene { root, progress, .. } = self.scenes().added[index];
            match progress {
                Progress::Keeping => self.scenes_mut().added[index] = self.entering(root),
                Progress::Loaded => self.broadcast("scene_added", self.name_of_scene(root).into()),
                _ => {}
            }
            root
        } else if self.scenes().added.len() >= MAX_ADDED {
            return Err(DataError::new(format!("at most {MAX_ADDED} scenes can be added at once")));
        } else if let Some(root) = self.take_kept(&source, true) {
            self.release(&[root], root);
            self.hold_scripts(root, true);
            let scene = self.entering(root);
            self.scenes_mut().added.push(scene);
            root
        } else {
            let root = self.world.spawn(Transform::default())?;
            let members = Members::unit(String::new(), root);
            self.remember(root, source, blueprint, Origin { members, ..Origin::default() });
            self.scenes_mut().added.push(AddedScene { root, progress: Progress::Spawning, ..AddedScene::default() });
            root
        };
        if let Some(position) = position {
            self.world.set_transform(root, Transform { position, ..self.world.transform(root) });
            self.world.skip_interpolation(root);
        }
        Ok(root)
    }

    /// Begins to remove an added scene. Returns whether there was one.
    pub(crate) fn remove_scene(&mut self, name: &str) -> Result<bool, DataError> {
        let (source, _) = self.library.blueprint::<Scene>(&self.assets, name)?;
        let Some(index) = self.find_added(&source) else { return Ok(false) };
        let scene = &self.scenes().added[index];
        let (root, is_unplayed) = (scene.root, scene.is_partly_placed());
        if !scene.is_leaving() {
            let progress = if self.keeps_state(root) && !is_unplayed { Progress::Keeping } else { Progress::Unloading };
            if !is_unplayed {
                self.free_persistent(root);
            }
            self.hold_scripts(root, true);
            let (scenery, actors) = self.scenery_and_actors(root);
            self.scenes_mut().added[index] = AddedScene { root, progress, scenery, actors, ..AddedScene::default() };
        }
        Ok(true)
    }

    /// A root stays in play while its scene comes and goes, or it would take all below it along. Only its scripts wait.
    fn hold_scripts(&mut self, root: Entity, is_held: bool) {
        if !is_held || self.world.has::<Scripted>(root) {
            self.script_commands.push(ScriptCommand::Shelve(root, is_held));
        }
    }

    /// What is below a root, parents first. An actor stands for all below it.
    fn scenery_and_actors(&self, root: Entity) -> (Vec<Entity>, Vec<Entity>) {
        let (mut scenery, mut actors, mut with_actors) = (Vec::new(), Vec::new(), BTreeSet::new());
        for entity in self.world.subtree(root).into_iter().skip(1) {
            if self.world.parent(entity).is_some_and(|parent| with_actors.contains(&parent)) {
                with_actors.insert(entity);
            } else if self.is_actor(entity) {
                with_actors.insert(entity);
                actors.push(entity);
            } else {
                scenery.push(entity);
            }
        }
        (scenery, actors)
    }

    fn entering(&self, root: Entity) -> AddedScene {
        let (mut scenery, mut actors) = self.scenery_and_actors(root);
        scenery.reverse();
        actors.reverse();
        AddedScene { root, progress: Progress::Entering, scenery, actors, ..AddedScene::default() }
    }

    /// Does one tick's share of the work, for the oldest scenes first.
    pub(crate) fn stream_scenes(&mut self) {
        self.drop_despawned_scenes();
        self.stream(TICK_BUDGET, |_, _| true);
    }

    /// Does all the work that is left for some of the scenes.
    pub(super) fn finish_streaming(&mut self, is_meant: impl Fn(&State, &AddedScene) -> bool) {
        self.drop_despawned_scenes();
        self.stream(usize::MAX, is_meant);
    }

    fn stream(&mut self, mut budget: usize, is_meant: impl Fn(&State, &AddedScene) -> bool) {
        let mut index = 0;
        while budget > 0 && index < self.scenes().added.len() {
            let scene = &self.scenes().added[index];
            if scene.progress == Progress::Loaded || !is_meant(self, scene) {
                index += 1;
                continue;
            }
            // Its root stays listed meanwhile, since placing asks whether a scene is an added one.
            let listed = AddedScene { root: scene.root, ..AddedScene::default() };
            let mut scene = std::mem::replace(&mut self.scenes_mut().added[index], listed);
            let mut is_gone = false;
            while budget > 0 && scene.progress != Progress::Loaded && !is_gone {
                let cost = match scene.progress {
                    Progress::Spawning | Progress::Placing => self.place_next(&mut scene),
                    Progress::Entering => self.enter_next(&mut scene),
                    _ => self.remove_next(&mut scene).unwrap_or_else(|| {
                        is_gone = true;
                        ENTITY_COST
                    }),
                };
                budget = budget.saturating_sub(cost);
            }
            match is_gone {
                true => _ = self.scenes_mut().added.remove(index),
                false => self.scenes_mut().added[index] = scene,
            }
        }
    }

    /// The next actors that come or go together, each followed by all below it.
    fn take_actors(&self, scene: &mut AddedScene) -> Vec<Entity> {
        let mut batch = Vec::new();
        while let Some(actor) = scene.actors.pop_if(|_| batch.len() < ACTORS_AT_ONCE) {
            batch.extend(self.world.subtree(actor));
        }
        batch
    }

    /// Returns the cost.
    fn enter_next(&mut self, scene: &mut AddedScene) -> usize {
        if let Some(entity) = scene.scenery.pop() {
            self.release(&[entity], scene.root);
            return ENTITY_COST;
        }
        let batch = self.take_actors(scene);
        self.release(&batch, scene.root);
        if scene.actors.is_empty() {
            // Edits may have added to it since the lists were made.
            self.release(&self.world.subtree(scene.root), scene.root);
            self.hold_scripts(scene.root, false);
            self.broadcast("scene_added", self.name_of_scene(scene.root).into());
            *scene = AddedScene { root: scene.root, ..AddedScene::default() };
        }
        ENTITY_COST * batch.len()
    }

    /// Returns the cost, or `None` once the scene has gone.
    fn remove_next(&mut self, scene: &mut AddedScene) -> Option<usize> {
        let (root, keeps) = (scene.root, scene.progress == Progress::Keeping);
        let batch = if scene.actors.is_empty() { Vec::from_iter(scene.scenery.pop()) } else { self.take_actors(scene) };
        if batch.is_empty() && scene.scenery.is_empty() {
            self.broadcast("scene_removed", self.name_of_scene(root).into());
            match keeps {
                true => self.keep_added(KeptScene { root, was_added: true, ..KeptScene::default() }),
                false => self.despawn(root),
            }
            return None;
        }
        for &entity in &batch {
            // A script may have taken it out of the scene since the lists were made.
            let is_inside = self.world.lineage(entity).skip(1).any(|above| above == root);
            match (is_inside, keeps) {
                (true, true) => self.hold(entity, root),
                (true, false) => self.despawn(entity),
                (false, _) => {}
            }
        }
        Some(ENTITY_COST * batch.len())
    }
}
