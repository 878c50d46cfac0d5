//! A moment of the simulation as a value. Rewinding keeps [`Snapshot`]s; a save is one with its components written
//! out by name, and loading it is a restore followed by a reload.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{LoadedPacks, SavedState, Simulation};
use crate::core::content::Blueprint;
use crate::core::data::{DataError, Entity};
use crate::core::random::Random;
use crate::core::state::{Pause, Phase, Preferences, State, SystemSnapshots, Versions};
use crate::core::world::WorldSnapshot;
use crate::script;

pub struct Snapshot {
    world: WorldSnapshot,
    core: Core,
    systems: SystemSnapshots,
    loaded: Rc<LoadedPacks>,
    /// No save has them.
    pub(crate) preferences: Rc<Preferences>,
    lua: script::Snapshot,
    /// What comes from a file may hold anything.
    is_from_file: bool,
}

/// What the core keeps beside the world.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Core {
    pub tick: u64,
    pub pause: Pause,
    pub random: Random,
    pub baselines: BTreeMap<String, Arc<Blueprint>>,
    pub persistent_members: BTreeMap<String, BTreeMap<String, Entity>>,
    pub next_scene: Option<String>,
    /// The version that each pack's data is from, those that are away included.
    pub versions: Versions,
}

/// Lua counts ticks too, and its numbers must stay whole. This is two thousand years.
const MAX_TICK: u64 = 1 << 42;

impl Snapshot {
    pub fn tick(&self) -> u64 {
        self.core.tick
    }

    pub(crate) fn loaded(&self) -> &Rc<LoadedPacks> {
        &self.loaded
    }

    /// Roughly the memory that it holds, in bytes.
    pub fn size_in_bytes(&self) -> usize {
        let systems: usize = self.systems.values().map(|system| system.exact.len()).sum();
        self.world.size_in_bytes() + self.lua.size_in_bytes() + systems
    }

    pub(crate) fn to_saved(&self) -> std::io::Result<SavedState> {
        let mut saved = SavedState {
            fingerprint: self.loaded.fingerprint(),
            world: self.world.to_saved(),
            core: self.core.clone(),
            lua: self.lua.to_bytes(&self.loaded.code).map_err(std::io::Error::other)?,
            systems: self.systems.clone(),
            seal: String::new(),
        };
        saved.seal = saved.expected_seal();
        Ok(saved)
    }
}

impl Simulation {
    pub fn snapshot(&self) -> Snapshot {
        let lua = self.scripts.snapshot();
        let state = self.state();
        let mut versions = state.versions.clone();
        versions.extend(self.loaded.versions());
        let core = Core {
            tick: state.tick,
            pause: state.pause,
            random: state.random.clone(),
            baselines: state.baselines.clone(),
            persistent_members: state.persistent_members.clone(),
            next_scene: state.next_scene.clone(),
            versions,
        };
        Snapshot {
            world: state.world.snapshot(),
            core,
            systems: state.snapshot_systems(),
            loaded: self.loaded.clone(),
            lua,
            preferences: state.preferences.clone(),
            is_from_file: false,
        }
    }

    /// Goes to a moment of this simulation, and to the code of that moment. After an error the state is unusable.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), DataError> {
        self.restore_snapshot(snapshot).map(drop)
    }

    /// Returns whether some task has yet to be brought in line with the code.
    fn restore_snapshot(&mut self, snapshot: &Snapshot) -> Result<bool, DataError> {
        if !Rc::ptr_eq(&self.loaded, &snapshot.loaded) {
            self.install(&snapshot.loaded);
        }
        let core = &snapshot.core;
        let mut state = State {
            tick: core.tick,
            pause: core.pause,
            dt: self.state().dt,
            random: core.random.clone(),
            world: snapshot.world.restore()?,
            baselines: core.baselines.clone(),
            persistent_members: core.persistent_members.clone(),
            next_scene: core.next_scene.clone(),
            versions: core.versions.clone(),
            preferences: snapshot.preferences.clone(),
            assets: self.loaded.assets.clone(),
            library: self.loaded.library.clone(),
            ..State::new(&self.loaded.registry)
        };
        self.loaded.library.components.values().for_each(|declaration| state.world.declare(declaration));
        state.restore_systems(&snapshot.systems, snapshot.is_from_file)?;
        state.run(Phase::Sync);
        self.state.replace(state);
        self.scripts.restore(&snapshot.lua, None)
    }

    /// Goes to a saved moment under the running content. If that fails, the game stays as it was. Unless `as_is`,
    /// the differences from the content that it was saved with are applied, as by a reload.
    pub(crate) fn resume_saved(
        &mut self,
        saved: SavedState,
        preferences: Rc<Preferences>,
        as_is: bool,
    ) -> Result<(), DataError> {
        let is_sealed = saved.seal == saved.expected_seal();
        let SavedState { fingerprint, world, core, lua, mut systems, .. } = saved;
        if core.tick >= MAX_TICK || core.pause.ticks > core.tick {
            return Err(DataError::new("it is damaged in its count of ticks"));
        }
        if !is_sealed {
            systems.values_mut().for_each(|system| system.exact = Vec::new());
        }
        let loaded = self.loaded.clone();
        let world = WorldSnapshot::from_saved(world, &loaded.registry.components)?;
        let snapshot = Snapshot {
            world,
            core,
            systems,
            loaded,
            preferences,
            lua: script::Snapshot::File(lua),
            is_from_file: true,
        };
        let before = self.snapshot();
        let has_stale_tasks = match self.restore_snapshot(&snapshot) {
            Ok(has_stale_tasks) => has_stale_tasks,
            Err(error) => return self.restore(&before).and(Err(error)),
        };
        if has_stale_tasks || (!as_is && fingerprint != self.loaded.fingerprint()) {
            let scripts: Vec<String> = self.loaded.library.behaviours.keys().cloned().collect();
            let lost = self.scripts.follow_code(&scripts, true);
            self.with(|state| state.follow_library(true));
            self.scripts.settle();
            let packs = self.loaded.versions().into_iter().map(|(pack, _)| pack);
            self.scripts
                .reloaded(Some(&Vec::from_iter(packs.filter(|pack| !snapshot.core.versions.contains_key(pack)))));
            for (pack, version) in self.loaded.versions() {
                if let Some(saved) = snapshot.core.versions.get(&pack) {
                    self.scripts.migrate(&pack, saved, *saved != version, &lost);
                }
            }
            self.finish();
        } else if !as_is {
            self.scripts.retry_failed();
        }
        Ok(())
    }
}

impl LoadedPacks {
    /// In load order.
    pub(crate) fn versions(&self) -> Vec<(String, String)> {
        let manifests = self.stack().packs().iter().map(|pack| &pack.manifest);
        manifests.map(|manifest| (manifest.name.to_lowercase(), manifest.version.to_string())).collect()
    }
}
