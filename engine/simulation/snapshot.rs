//! A moment of the simulation as a value. Rewinding keeps [`Snapshot`]s; a save is one with its components written
//! out by name, and loading it is a restore followed by a reload.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{LoadedPacks, SavedState, Simulation};
use crate::core::content::Blueprint;
use crate::core::data::DataError;
use crate::core::random::Random;
use crate::core::state::{KeptSystems, Pause, Phase, Preferences, State, Versions};
use crate::core::world::{Members, World, WorldSnapshot};
use crate::script;

/// It means something only to the simulation that it was taken of.
pub struct Snapshot {
    world: WorldSnapshot,
    core: Core,
    systems: KeptSystems,
    loaded: Rc<LoadedPacks>,
    /// No save has them.
    pub(crate) preferences: Rc<Preferences>,
    lua: script::Snapshot,
}

/// What the core keeps beside the world.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Core {
    pub tick: u64,
    pub pause: Pause,
    pub random: Random,
    pub baselines: BTreeMap<String, Arc<Blueprint>>,
    pub persistent_members: BTreeMap<String, Members>,
    pub next_scene: Option<String>,
    /// The version that each pack's data is from, those that are away included.
    pub versions: Versions,
}

impl Core {
    /// Also drops what the state had under way.
    fn put_in(&self, state: &mut State, preferences: &Rc<Preferences>) {
        let Core { tick, pause, random, baselines, persistent_members, next_scene, versions } = self.clone();
        (state.tick, state.pause, state.random, state.baselines) = (tick, pause, random, baselines);
        (state.persistent_members, state.next_scene, state.versions) = (persistent_members, next_scene, versions);
        (state.delivered, state.events, state.script_commands) = Default::default();
        state.preferences = preferences.clone();
    }
}

/// Lua counts ticks too, and its numbers must stay whole. This is two thousand years.
const MAX_TICK: u64 = 1 << 42;

impl Snapshot {
    /// The last that had finished.
    pub fn tick(&self) -> u64 {
        self.core.tick
    }

    pub(crate) fn loaded(&self) -> &Rc<LoadedPacks> {
        &self.loaded
    }

    /// Roughly the memory that it holds and `other`, of the same simulation, does not.
    pub fn bytes_beyond(&self, other: Option<&Snapshot>) -> usize {
        self.world.bytes_beyond(other.map(|other| &other.world))
            + self.lua.bytes_beyond(other.map(|other| &other.lua))
            + self.systems.bytes_beyond(other.map(|other| &other.systems), &self.loaded.registry)
    }

    pub(crate) fn to_saved(&self) -> std::io::Result<SavedState> {
        let mut saved = SavedState {
            fingerprint: self.loaded.fingerprint(),
            world: self.world.to_saved(),
            core: self.core.clone(),
            lua: self.lua.to_bytes(&self.loaded.code).map_err(std::io::Error::other)?,
            systems: self.systems.to_saved(&self.loaded.registry),
            seal: String::new(),
        };
        saved.seal = saved.expected_seal();
        Ok(saved)
    }
}

impl Simulation {
    /// It shares with the last that was taken or restored all that has not changed, and costs only the rest.
    pub fn snapshot(&self) -> Snapshot {
        self.snapshot_with(self.scripts.snapshot(), World::snapshot)
    }

    /// One that is to be saved. The simulation keeps no copy of it to compare the next with.
    pub(crate) fn snapshot_once(&self) -> Snapshot {
        self.snapshot_with(self.scripts.capture(), World::snapshot_once)
    }

    fn snapshot_with(&self, lua: script::Snapshot, of_world: fn(&World) -> WorldSnapshot) -> Snapshot {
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
            world: of_world(&state.world),
            core,
            systems: state.keep_systems(),
            loaded: self.loaded.clone(),
            lua,
            preferences: state.preferences.clone(),
        }
    }

    /// Goes to a moment of this simulation, and to the code of that moment. After an error the state is unusable.
    ///
    /// Under the same files, and with no Lua compiled since, it writes only what differs. Otherwise all is made anew.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), DataError> {
        let Snapshot { world, core, systems, loaded, preferences, lua } = snapshot;
        if !Rc::ptr_eq(&self.loaded, loaded) {
            self.install(loaded);
        } else if let Some(image) = self.scripts.prepare_rewind(lua) {
            self.with(|state| {
                state.world.rewind(world);
                core.put_in(state, preferences);
                state.rewind_systems(systems)
            })?;
            self.scripts.rewind(image);
            self.run(Phase::Sync);
            return Ok(());
        }
        self.rebuild((world, core, preferences), |state| state.rewind_systems(systems), lua).map(drop)
    }

    /// Makes a new state under the running content. Returns whether some task has yet to be brought in line with that.
    fn rebuild(
        &mut self,
        (world, core, preferences): (&WorldSnapshot, &Core, &Rc<Preferences>),
        restore_systems: impl FnOnce(&mut State) -> Result<(), DataError>,
        lua: &script::Snapshot,
    ) -> Result<bool, DataError> {
        let mut state = State {
            dt: self.state().dt,
            viewer: self.state().viewer,
            world: world.restore()?,
            assets: self.loaded.assets.clone(),
            library: self.loaded.library.clone(),
            ..State::new(&self.loaded.registry)
        };
        core.put_in(&mut state, preferences);
        self.loaded.library.components.values().for_each(|declaration| state.world.declare(declaration));
        restore_systems(&mut state)?;
        state.run(Phase::Sync);
        self.state.replace(state);
        self.scripts.restore(lua, None)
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
        let world = WorldSnapshot::from_saved(world, &self.loaded.registry.components)?;
        let (lua, before) = (script::Snapshot::File(lua), self.snapshot_once());
        let restore_systems = |state: &mut State| state.restore_systems(&systems);
        let has_stale_tasks = match self.rebuild((&world, &core, &preferences), restore_systems, &lua) {
            Ok(has_stale_tasks) => has_stale_tasks,
            Err(error) => return self.restore(&before).and(Err(error)),
        };
        if has_stale_tasks || (!as_is && fingerprint != self.loaded.fingerprint()) {
            let scripts: Vec<String> = self.loaded.library.behaviours.keys().cloned().collect();
            let lost = self.scripts.follow_code(Some(&scripts), true);
            self.with(|state| state.follow_library(true));
            let in_play = BTreeSet::from_iter(self.loaded.versions().into_iter().map(|(pack, _)| pack));
            if in_play != core.versions.keys().cloned().collect() {
                self.announce_packs();
            }
            self.scripts.settle();
            let packs = self.loaded.versions().into_iter().map(|(pack, _)| pack);
            self.scripts.reloaded(Some(&Vec::from_iter(packs.filter(|pack| !core.versions.contains_key(pack)))));
            for (pack, version) in self.loaded.versions() {
                if let Some(saved) = core.versions.get(&pack) {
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
