//! Which decoded assets stay in memory. One that is dropped is decoded again from the same bytes when it is next asked
//! for, so nothing here can change what a game sees.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use super::decoder::Entry;
use super::finder::Finder;
use super::loader::{Loader, Parts};
use super::{AssetType, Shared};
use crate::core::data::Diagnostic;
use crate::core::lock;

/// So many bytes of unused assets may stay, the latest used, in case they are wanted again.
const SPARE_BYTES: u64 = 32 << 20;
/// They stay for at most so many periods.
const SPARE_PERIODS: u64 = 30;

/// Serves every version of the packs, since they share the assets that did not change.
pub(super) struct Memory {
    droppable: Mutex<Vec<Weak<Version>>>,
    /// Counts the sweeps and the changes of scene, from 1.
    period: AtomicU64,
    scene_began: AtomicU64,
    /// Bytes, since the last trim.
    decoded: AtomicU64,
    /// Nothing is being played, so an asset that was just asked for is no more likely to be wanted than another.
    pub is_checking: AtomicBool,
    /// What a scene names is decoded on other threads as the scene is placed.
    pub reads_ahead: AtomicBool,
    pub workers: OnceLock<Option<rayon::ThreadPool>>,
}

/// One successful load of an asset. It keeps its identity while the asset is dropped and decoded again.
pub(crate) struct Version {
    asset: Mutex<Option<Result<Shared, Diagnostic>>>,
    /// `None` if it is never dropped.
    recipe: Option<Recipe>,
    /// Bytes, without those of its parts and with them.
    own_size: u64,
    size: u64,
    /// The last period in which it was asked for, and in which it was found to be in use.
    asked: AtomicU64,
    used: AtomicU64,
    /// The name in some [`Ref`](super::Ref) by which it was asked for. While that exists, so does a component or an
    /// asset that may want it again, such as a mesh behind the camera.
    holder: Mutex<Option<Weak<str>>>,
    /// Each [`Pin`] is a clone of it.
    pins: Arc<()>,
}

/// All that decoding an asset again needs.
pub(super) struct Recipe {
    pub of: AssetType,
    pub path: String,
    pub finder: Finder,
    pub without: Vec<String>,
    pub parts: Parts,
}

/// Keeps an asset from being dropped.
pub(super) struct Pin {
    _count: Arc<()>,
}

impl Default for Memory {
    fn default() -> Memory {
        let (droppable, scene_began, decoded, is_checking, reads_ahead, workers) = Default::default();
        Memory { droppable, period: 1.into(), scene_began, decoded, is_checking, reads_ahead, workers }
    }
}

impl Version {
    /// It fails only if its files can no longer be read as they were.
    pub(super) fn asset(&self, memory: &Memory) -> Result<Shared, Diagnostic> {
        let decode_again = || {
            let recipe = self.recipe.as_ref().expect("only an asset with a recipe is dropped");
            memory.decoded.fetch_add(self.size, Relaxed);
            Loader::again(recipe, memory).run(&recipe.of)
        };
        lock(&self.asset).get_or_insert_with(decode_again).clone()
    }

    /// As [`Version::asset`], unless that would have to decode it or to wait.
    pub(super) fn asset_at_hand(&self) -> Option<Shared> {
        self.asset.try_lock().ok()?.as_ref()?.as_ref().ok().cloned()
    }

    /// Notes that the game has asked for it, perhaps by a name that it holds on to.
    pub(super) fn touch(&self, memory: &Memory, holder: Option<&Arc<str>>) {
        let now = memory.period.load(Relaxed);
        if self.asked.load(Relaxed) != now {
            self.asked.store(now, Relaxed);
            let mut known = lock(&self.holder);
            *known = known.take().filter(|it| it.strong_count() > 0).or(holder.map(Arc::downgrade));
        }
    }

    pub(super) fn pin(&self) -> Pin {
        Pin { _count: self.pins.clone() }
    }

    fn parts(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.recipe.iter().flat_map(|recipe| recipe.parts.entries.values())
    }

    fn last_use(&self) -> u64 {
        self.asked.load(Relaxed).max(self.used.load(Relaxed))
    }

    /// `None` if it is not in memory.
    fn is_in_use(&self, memory: &Memory) -> Option<bool> {
        let is_shared = Arc::strong_count(self.asset.try_lock().ok()?.as_ref()?.as_ref().ok()?) > 1;
        let asked = self.asked.load(Relaxed);
        // Snapshots hold names too, so those of earlier scenes do not count.
        let is_named = || {
            asked >= memory.scene_began.load(Relaxed)
                && lock(&self.holder).as_ref().is_some_and(|it| it.strong_count() > 0)
        };
        let is_wanted = !memory.is_checking.load(Relaxed) && (asked == memory.period.load(Relaxed) || is_named());
        Some(is_shared || is_wanted || Arc::strong_count(&self.pins) > 1)
    }

    fn drop_asset(&self) -> bool {
        let is_unshared = |asset: &mut Result<Shared, _>| asset.as_ref().is_ok_and(|it| Arc::strong_count(it) == 1);
        self.asset
            .try_lock()
            .is_ok_and(|mut slot| Arc::strong_count(&self.pins) == 1 && slot.take_if(is_unshared).is_some())
    }
}

impl Memory {
    pub(super) fn add(&self, asset: Shared, own_size: u64, recipe: Option<Recipe>) -> Arc<Version> {
        let parts = recipe.iter().flat_map(|recipe| recipe.parts.entries.values().flat_map(|part| &part.version));
        let size = parts.fold(own_size, |size, part| size.saturating_add(part.size));
        let (asked, holder, pins) = Default::default();
        let (asset, used) = (Mutex::new(Some(Ok(asset))), self.period.load(Relaxed).into());
        let version = Arc::new(Version { asset, recipe, own_size, size, asked, used, holder, pins });
        if version.recipe.is_some() {
            self.decoded.fetch_add(size, Relaxed);
            lock(&self.droppable).push(Arc::downgrade(&version));
        }
        version
    }

    /// About the bytes of the droppable assets that are in memory.
    pub(super) fn bytes(&self) -> u64 {
        let versions = Vec::from_iter(lock(&self.droppable).iter().filter_map(Weak::upgrade));
        versions.iter().filter(|version| version.asset_at_hand().is_some()).map(|version| version.own_size).sum()
    }

    pub(super) fn begin_scene(&self) {
        self.scene_began.store(self.period.fetch_add(1, Relaxed) + 1, Relaxed);
    }

    /// Drops what is unused, and begins the next period.
    pub(super) fn sweep(&self) {
        self.trim();
        self.period.fetch_add(1, Relaxed);
    }

    /// Keeps memory bounded through a long run of loads.
    pub(super) fn trim_if_due(&self) {
        if self.decoded.load(Relaxed) > SPARE_BYTES {
            self.trim();
        }
    }

    fn trim(&self) {
        self.decoded.store(0, Relaxed);
        let mut droppable = lock(&self.droppable);
        droppable.retain(|version| version.strong_count() > 0);
        let mut versions = Vec::from_iter(droppable.iter().rev().filter_map(Weak::upgrade));
        drop(droppable);
        versions.retain(|version| version.is_in_use(self).is_some());
        versions.sort_by_cached_key(|version| std::cmp::Reverse(version.last_use()));
        let now = self.period.load(Relaxed);
        // Dropping a map frees its sheets, and dropping those their images.
        loop {
            let (before, mut room) = (versions.len(), SPARE_BYTES);
            versions.retain(|version| {
                if version.is_in_use(self) != Some(false) {
                    return true;
                }
                let is_spared = version.size <= room && now < version.last_use() + SPARE_PERIODS;
                room -= if is_spared { version.size } else { 0 };
                let is_dropped = !is_spared && version.drop_asset();
                // Its parts have gone unused for as long, unless something else holds them.
                for part in version.parts().filter(|_| is_dropped).filter_map(|part| part.version.as_ref()) {
                    part.used.fetch_min(version.last_use(), Relaxed);
                }
                !is_dropped
            });
            if versions.len() == before {
                break;
            }
        }
        versions.iter().filter(|it| it.is_in_use(self) == Some(true)).for_each(|it| it.used.store(now, Relaxed));
    }
}
