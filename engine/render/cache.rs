//! GPU objects made from assets, kept for as long as the asset lives.

use std::hash::Hash;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

/// A `V` for each asset `A` and variant `K`.
pub(super) struct Cache<A, K, V> {
    entries: FxHashMap<(*const A, K), Entry<A, V>>,
}

/// The `Weak` keeps the address from being given to another asset.
type Entry<A, V> = (Weak<A>, Rc<V>);

impl<A, K, V> Default for Cache<A, K, V> {
    fn default() -> Self {
        Self { entries: FxHashMap::default() }
    }
}

impl<A, K: Hash + Eq, V> Cache<A, K, V> {
    pub fn get(&mut self, asset: &Arc<A>, variant: K, make: impl FnOnce() -> V) -> Rc<V> {
        let entry = self.entries.entry((Arc::as_ptr(asset), variant));
        entry.or_insert_with(|| (Arc::downgrade(asset), Rc::new(make()))).1.clone()
    }

    /// Frees what was made from assets that are gone.
    pub fn sweep(&mut self) {
        self.entries.retain(|_, (asset, _)| asset.strong_count() > 0);
    }
}
