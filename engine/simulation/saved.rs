//! A snapshot as it is written into a save or a replay. Postcard writes no field names, so any change to a type in
//! here needs a new format, and the old types are kept to migrate from.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::snapshot::Core;
use crate::core::content::Blueprint;
use crate::core::data::{Digest, Value};
use crate::core::random::Random;
use crate::core::state::{Pause, SystemSnapshot, SystemSnapshots, Versions};
use crate::core::world::{Members, SavedWorld};

const BUILD: &str = env!("TALLOW_BUILD");

/// The body of a save.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedState {
    pub(super) fingerprint: u64,
    pub(super) world: SavedWorld,
    pub(super) core: Core,
    pub(super) lua: Vec<u8>,
    pub(super) systems: SystemSnapshots,
    /// The systems' exact bytes are used only if this is the [`SavedState::expected_seal`].
    pub(super) seal: String,
}

impl SavedState {
    pub(crate) fn tick(&self) -> u64 {
        self.core.tick
    }

    pub(crate) fn versions(&self) -> &Versions {
        &self.core.versions
    }

    /// Names this build, the systems' state and the world that goes with it. A solver checks nothing of what it reads,
    /// so it gets only what was written together. If a save was edited, its bodies are made afresh.
    pub(super) fn expected_seal(&self) -> String {
        let bytes = postcard::to_stdvec(&(&self.world, &self.systems)).unwrap_or_default();
        format!("{BUILD} {:016x}", Digest::default().bytes(&bytes).0)
    }
}

/// The body of a save of format 1 or 2, which has a field for each system.
#[derive(Deserialize)]
pub(crate) struct SavedStateV2 {
    fingerprint: u64,
    world: SavedWorld,
    tick: u64,
    pause: Pause,
    random: Random,
    input: Value,
    baselines: BTreeMap<String, Arc<Blueprint>>,
    persistent_members: BTreeMap<String, Members>,
    next_scene: Option<String>,
    versions: Versions,
    lua: Vec<u8>,
    physics: Value,
    /// Only the build that wrote it could read it.
    _solver: (String, Vec<u8>),
}

impl From<SavedStateV2> for SavedState {
    fn from(old: SavedStateV2) -> SavedState {
        let SavedStateV2 { tick, pause, random, baselines, persistent_members, next_scene, versions, .. } = old;
        let systems = [("input", old.input), ("physics", old.physics)];
        SavedState {
            fingerprint: old.fingerprint,
            world: old.world,
            core: Core { tick, pause, random, baselines, persistent_members, next_scene, versions },
            lua: old.lua,
            systems: systems.map(|(name, data)| (name.to_owned(), SystemSnapshot { data, exact: Vec::new() })).into(),
            seal: String::new(),
        }
    }
}
