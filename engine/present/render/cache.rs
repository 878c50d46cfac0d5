//! GPU objects made from assets, kept for as long as the asset lives and is drawn.

use std::hash::Hash;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

/// Frames after which an unused object goes. Its asset may outlive it by far: in an earlier scene, or in the history.
const MAX_IDLE_FRAMES: u32 = 600;

/// A `V` for each asset `A` and variant `K`.
pub(super) struct Cache<A, K, V> {
    entries: FxHashMap<(*const A, K), Entry<A, V>>,
}

struct Entry<A, V> {
    /// Also keeps the address from being given to another asset.
    asset: Weak<A>,
    value: Rc<V>,
    idle_frames: u32,
}

impl<A, K, V> Default for Cache<A, K, V> {
    fn default() -> Self {
        Self { entries: FxHashMap::default() }
    }
}

impl<A, K: Hash + Eq, V> Cache<A, K, V> {
    pub(crate) fn get(&mut self, asset: &Arc<A>, variant: K, make: impl FnOnce() -> V) -> Rc<V> {
        let new = || Entry { asset: Arc::downgrade(asset), value: Rc::new(make()), idle_frames: 0 };
        let entry = self.entries.entry((Arc::as_ptr(asset), variant)).or_insert_with(new);
        entry.idle_frames = 0;
        entry.value.clone()
    }

    /// Frees what is no longer needed. Call it once a frame.
    pub(crate) fn sweep(&mut self) {
        self.sweep_after(MAX_IDLE_FRAMES);
    }

    /// The same, for objects that may be idle for fewer frames.
    pub(crate) fn sweep_after(&mut self, idle_frames: u32) {
        self.entries.retain(|_, entry| {
            entry.idle_frames += 1;
            entry.asset.strong_count() > 0 && entry.idle_frames < idle_frames
        });
    }
}
