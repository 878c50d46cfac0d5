//! Loads a list of assets on other threads, and keeps them in memory. The game learns nothing of that until it asks
//! for one of them, or [finishes](Batch::finish) the batch.

use std::num::NonZero;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::decoder::{Decoder, Entry, Key};
use super::memory::Pin;
use super::{Assets, Named};
use crate::core::{IS_WEB, lock};

const MAX_WORKERS: usize = 4;
/// As much as the main thread has, since loaders recurse.
const STACK_BYTES: usize = 8 << 20;
/// With no other thread, a batch starts no further asset in a tick once it has had this much of it.
const TIME_A_TICK: Duration = Duration::from_millis(8);

/// Dropping it ends the work, and lets its assets go.
pub(crate) struct Batch(Arc<Work>);

struct Work {
    decoder: Arc<Decoder>,
    list: Vec<Named>,
    /// It ends early once its assets have this many bytes.
    limit: u64,
    taken: AtomicUsize,
    done: AtomicUsize,
    /// `None` once the batch has been dropped.
    tally: Mutex<Option<Tally>>,
}

/// The assets that have loaded, which it keeps in memory.
#[derive(Default)]
struct Tally {
    pins: FxHashMap<Key, Option<Pin>>,
    /// Also has their parts.
    counted: FxHashSet<Key>,
    bytes: u64,
}

impl Tally {
    /// Returns whether it is new.
    fn add(&mut self, entry: &Entry) -> bool {
        self.bytes += entry.further_cost(&mut self.counted);
        self.pins.insert(entry.key.clone(), entry.version.as_ref().map(|version| version.pin())).is_none()
    }
}

impl Batch {
    pub(crate) fn start(assets: &Assets, list: Vec<Named>, limit: u64) -> Batch {
        let (decoder, tally) = (assets.decoder.clone(), Mutex::new(Some(Default::default())));
        let (taken, done) = Default::default();
        let work = Arc::new(Work { decoder, list, limit, taken, done, tally });
        if let Some(workers) = work.workers() {
            for work in std::iter::repeat_n(work.clone(), workers.current_num_threads()) {
                workers.spawn_fifo(move || while work.load_next() {});
            }
        }
        Batch(work)
    }

    /// The share of its list that has loaded, from 0 to 1. Call it once a tick: with no other thread, it does the work.
    pub(crate) fn advance(&self) -> f64 {
        if self.0.workers().is_none() {
            let start = Instant::now();
            while start.elapsed() < TIME_A_TICK && self.0.load_next() {}
        }
        if self.0.list.is_empty() { 1.0 } else { self.0.done.load(Relaxed) as f64 / self.0.list.len() as f64 }
    }

    /// Waits for the rest, and does as if the game had asked for each asset in turn.
    pub(crate) fn finish(&self, assets: &Assets) {
        while self.0.load_next() {}
        let mut tally = Tally::default();
        self.0.visit(self.0.list.clone(), |entry| {
            assets.adopt(entry);
            let is_new = tally.add(entry);
            (tally.bytes <= self.0.limit).then_some(is_new)
        });
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        lock(&self.0.tally).take();
    }
}

/// Counts an asset as done even if its loader panics, which it then does again when the game asks for it.
struct Done<'a>(&'a AtomicUsize);

impl Drop for Done<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, Relaxed);
    }
}

impl Work {
    /// These wait for the disk, so they are not the threads that physics uses.
    fn workers(&self) -> Option<&rayon::ThreadPool> {
        if IS_WEB || self.list.is_empty() {
            return None;
        }
        let build = || {
            let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
            let pool = rayon::ThreadPoolBuilder::new().num_threads((cores - 1).clamp(1, MAX_WORKERS));
            pool.thread_name(|_| "loader".to_owned()).stack_size(STACK_BYTES).panic_handler(drop).build().ok()
        };
        self.decoder.memory.workers.get_or_init(build).as_ref()
    }

    /// Returns whether there was one left.
    fn load_next(&self) -> bool {
        let next = self.taken.fetch_update(Relaxed, Relaxed, |taken| (taken < self.list.len()).then_some(taken + 1));
        let Some(next) = next.ok().filter(|_| lock(&self.tally).is_some()) else { return false };
        let _done = Done(&self.done);
        if lock(&self.tally).as_ref().is_some_and(|tally| tally.bytes <= self.limit) {
            self.visit(vec![self.list[next].clone()], |entry| {
                let (is_new, bytes) = lock(&self.tally).as_mut().map(|tally| (tally.add(entry), tally.bytes))?;
                // It may have loaded long ago, and been dropped.
                entry.version.iter().for_each(|version| _ = version.asset(&self.decoder.memory));
                (bytes <= self.limit).then_some(is_new)
            });
        }
        true
    }

    /// Loads assets and those that they name. `take` says whether to follow an asset's names, or with `None` to stop.
    fn visit(&self, mut list: Vec<Named>, mut take: impl FnMut(&Arc<Entry>) -> Option<bool>) {
        list.reverse();
        while let Some((kind, name)) = list.pop() {
            let finder = &self.decoder.finder;
            let entry = finder.asset_type(kind).ok().and_then(|of| {
                let path = finder.first_file(&of, &name).ok()??;
                self.decoder.entry(&of, &path, u64::MAX).ok()
            });
            let Some(entry) = entry else { continue };
            match take(&entry) {
                None => return,
                Some(true) => list.extend(entry.named.iter().cloned()),
                Some(false) => {}
            }
        }
    }
}
