//! Does the loading that scripts ask for, and decides when unused assets are dropped. Scripts learn of progress only
//! through a [`Tick`], so a replay or a rewind sees what they saw, however quick its disk is.

use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use crate::core::asset::{Assets, Batch};
use crate::core::data::{Entity, Value};
use crate::core::preload::{self, Preloads};
use crate::core::state::{State, Tick};

const TICKS_A_SWEEP: u64 = 60;
/// A mod's preload ends early once it has this many bytes.
const MOD_BYTES: u64 = 256 << 20;

#[derive(Default)]
pub(super) struct Loading {
    /// By the same keys as [`Preloads`].
    running: BTreeMap<String, Running>,
    /// The scene and the stretch of ticks of the last sweep.
    swept: (Option<Entity>, u64),
}

struct Running {
    names: Vec<String>,
    assets: Weak<Assets>,
    batch: Batch,
    is_finished: bool,
}

impl Loading {
    /// Starts and ends batches to fit the state, which a script, a reload, a load or a rewind may have changed.
    fn follow(&mut self, state: &State) {
        let wanted = &state.systems.get::<Preloads>().0;
        let is_in_play = |pack: &str| pack.is_empty() || state.assets.stack().pack(pack).is_some();
        self.running.retain(|pack, _| wanted.contains_key(pack) && is_in_play(pack));
        for (pack, preload) in wanted.iter().filter(|(pack, _)| is_in_play(pack)) {
            let is_current =
                |it: &Running| it.names == preload.names && it.assets.as_ptr() == Rc::as_ptr(&state.assets);
            if !self.running.get(pack).is_some_and(is_current) {
                let limit = if pack.is_empty() { u64::MAX } else { MOD_BYTES };
                let batch = Batch::start(&state.assets, state.assets_to_preload(&preload.names), limit);
                let (names, assets) = (preload.names.clone(), Rc::downgrade(&state.assets));
                self.running.insert(pack.clone(), Running { names, assets, batch, is_finished: false });
            }
        }
    }

    /// The progress that the next tick is to bring, as entries of its settings.
    pub(super) fn advance(&mut self, state: &State, is_in_background: bool) -> Vec<Value> {
        self.follow(state);
        let known = &state.systems.get::<Preloads>().0;
        let messages = self.running.iter().filter_map(|(pack, running)| {
            let progress = if is_in_background { running.batch.advance() } else { 1.0 };
            (progress > known[pack].progress).then(|| preload::message(pack, progress))
        });
        messages.collect()
    }

    /// Waits for whatever that tick says has loaded, as a replay or a save may say before it has.
    pub(super) fn before_tick(&mut self, state: &State, tick: &Tick) {
        self.follow(state);
        let known = &state.systems.get::<Preloads>().0;
        for (pack, running) in self.running.iter_mut().filter(|(_, running)| !running.is_finished) {
            running.is_finished = known[pack].progress_in(pack, tick) >= 1.0;
            if running.is_finished {
                running.batch.finish(&state.assets);
            }
        }
    }

    pub(super) fn after_step(&mut self, state: &State) {
        let now = (state.world.scene(), state.tick / TICKS_A_SWEEP);
        if std::mem::replace(&mut self.swept, now) != now {
            state.assets.sweep();
        }
    }
}
