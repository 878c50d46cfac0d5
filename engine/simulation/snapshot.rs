//! A moment of the simulation as a value. Rewinding keeps [`Snapshot`]s; a save is one with its components written
//! out by name, and loading it is a restore followed by a reload.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{LoadedPacks, Simulation, sync_systems};
use crate::core::content::Blueprint;
use crate::core::data::{Data, DataError, Digest, Entity, Value};
use crate::core::random::Random;
use crate::core::state::{Pause, State};
use crate::core::world::{SavedWorld, WorldSnapshot};
use crate::script;
use crate::systems::input::Controls;
use crate::systems::physics;

/// Each pack's version, by lower-case name.
pub(crate) type Versions = BTreeMap<String, String>;

pub struct Snapshot {
    world: WorldSnapshot,
    rest: Rest,
    loaded: Rc<LoadedPacks>,
    lua: script::Snapshot,
    /// So it may hold anything.
    is_from_file: bool,
}

/// All of a snapshot but the world and the content.
#[derive(Clone, Serialize, Deserialize)]
struct Rest {
    tick: u64,
    pause: Pause,
    random: Random,
    controls: Value,
    baselines: BTreeMap<String, Arc<Blueprint>>,
    persistent_members: BTreeMap<String, BTreeMap<String, Entity>>,
    next_scene: Option<String>,
    /// The version that each pack's data is from, those that are away included.
    versions: Versions,
    /// Empty outside a save.
    lua: Vec<u8>,
    physics: Value,
    /// The solver's own state, after its [`SavedState::seal`]. Outside a save, that is empty where it did not hold.
    solver: (String, Vec<u8>),
}

/// The body of a save.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedState {
    fingerprint: u64,
    world: SavedWorld,
    rest: Rest,
}

const BUILD: &str = env!("TALLOW_BUILD");
/// Lua counts ticks too, and its numbers must stay whole. This is two thousand years.
const MAX_TICK: u64 = 1 << 42;

impl Snapshot {
    pub fn tick(&self) -> u64 {
        self.rest.tick
    }

    pub(crate) fn loaded(&self) -> &Rc<LoadedPacks> {
        &self.loaded
    }

    /// Roughly the memory that it holds, in bytes.
    pub fn weight(&self) -> usize {
        self.world.weight() + self.lua.weight() + self.rest.solver.1.len()
    }

    pub(crate) fn to_saved(&self) -> std::io::Result<SavedState> {
        let mut saved = SavedState {
            fingerprint: self.loaded.fingerprint(),
            world: self.world.to_saved(),
            rest: Rest {
                lua: self.lua.to_bytes(&self.loaded.code).map_err(std::io::Error::other)?,
                ..self.rest.clone()
            },
        };
        saved.rest.solver.0 = saved.seal();
        Ok(saved)
    }
}

impl SavedState {
    pub fn versions(&self) -> &Versions {
        &self.rest.versions
    }

    /// Names this build, the solver's state and the world that goes with it. Rapier checks nothing of what it reads,
    /// so it gets only what was written together. If a save was edited, its bodies are made afresh.
    fn seal(&self) -> String {
        let world = postcard::to_stdvec(&(&self.world, &self.rest.physics)).unwrap_or_default();
        format!("{BUILD} {:016x}", Digest::default().bytes(&world).bytes(&self.rest.solver.1).0)
    }
}

impl Simulation {
    pub fn snapshot(&self) -> Snapshot {
        let lua = self.scripts.snapshot();
        let state = self.state();
        let mut versions = state.versions.clone();
        versions.extend(self.loaded.versions());
        let rest = Rest {
            tick: state.tick,
            pause: state.pause,
            random: state.random.clone(),
            controls: state.controls.to_value(),
            baselines: state.baselines.clone(),
            persistent_members: state.persistent_members.clone(),
            next_scene: state.next_scene.clone(),
            versions,
            lua: Vec::new(),
            physics: physics::describe(&state),
            solver: (BUILD.to_owned(), physics::exact(&state)),
        };
        Snapshot { world: state.world.snapshot(), rest, loaded: self.loaded.clone(), lua, is_from_file: false }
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
        let rest = &snapshot.rest;
        let mut state = State {
            tick: rest.tick,
            pause: rest.pause,
            dt: self.state().dt,
            random: rest.random.clone(),
            world: snapshot.world.restore()?,
            controls: Controls::from_value(&rest.controls)?,
            baselines: rest.baselines.clone(),
            persistent_members: rest.persistent_members.clone(),
            next_scene: rest.next_scene.clone(),
            versions: rest.versions.clone(),
            assets: self.loaded.assets.clone(),
            library: self.loaded.library.clone(),
            ..State::default()
        };
        self.loaded.library.components.values().for_each(|declaration| state.world.declare(declaration));
        physics::restore(
            &mut state,
            &rest.physics,
            (!rest.solver.0.is_empty()).then_some(&rest.solver.1[..]),
            snapshot.is_from_file,
        )?;
        sync_systems(&mut state);
        self.state.replace(state);
        self.scripts.restore(&snapshot.lua, None)
    }

    /// Goes to a saved moment under the running content. If that fails, the game stays as it was. Unless `as_is`,
    /// the differences from the content that it was saved with are applied, as by a reload.
    pub(crate) fn resume_saved(&mut self, saved: SavedState, as_is: bool) -> Result<(), DataError> {
        let seal = saved.seal();
        let SavedState { fingerprint, world, mut rest } = saved;
        if rest.tick >= MAX_TICK || rest.pause.ticks > rest.tick {
            return Err(DataError::new("it is damaged in its count of ticks"));
        }
        if rest.solver.0 != seal {
            rest.solver = Default::default();
        }
        let (world, loaded) = (WorldSnapshot::from_saved(world)?, self.loaded.clone());
        let lua = script::Snapshot::File(std::mem::take(&mut rest.lua));
        let snapshot = Snapshot { world, rest, loaded, lua, is_from_file: true };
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
                .reloaded(Some(&Vec::from_iter(packs.filter(|pack| !snapshot.rest.versions.contains_key(pack)))));
            for (pack, version) in self.loaded.versions() {
                if let Some(saved) = snapshot.rest.versions.get(&pack) {
                    self.scripts.migrate(&pack, saved, *saved != version, &lost);
                }
            }
            self.finish();
        } else if !as_is {
            self.scripts.revive();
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
