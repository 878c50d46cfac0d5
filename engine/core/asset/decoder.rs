//! Decodes each asset of one version of the packs once, on whichever thread asks for it first.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, ThreadId};

use rustc_hash::{FxHashMap, FxHashSet};

use super::finder::{Finder, stem};
use super::loader::{Loader, Parts};
use super::memory::{Memory, Recipe, Version};
use super::{AssetType, Named};
use crate::core::data::{DataError, Diagnostic};
use crate::core::lock;
use crate::core::pack::{File, path_key};

/// How many assets may be waiting on one another to load.
const MAX_NESTING: usize = 16;

/// An asset's kind and its lower-case path.
pub(super) type Key = (&'static str, String);

/// What came of loading an asset. It stays when the asset itself is dropped from memory.
pub(super) struct Entry {
    pub key: Key,
    /// `None` if it never loaded.
    pub version: Option<Arc<Version>>,
    /// The topmost that had its file.
    pub pack: String,
    /// Each path it was made from, with the files that were there.
    pub inputs: Vec<(String, Vec<File>)>,
    /// The assets that it was made from.
    pub parts: Parts,
    /// The assets that it only names, as a material does its images.
    pub named: Vec<Named>,
    pub diagnostics: Vec<Diagnostic>,
    /// About the bytes that loading it and its parts reads and fills.
    pub cost: u64,
}

impl Entry {
    /// Its cost without the assets that have been `counted`, to which it and its parts are added.
    pub(super) fn further_cost(&self, counted: &mut FxHashSet<Key>) -> u64 {
        if !counted.insert(self.key.clone()) {
            return 0;
        }
        let parts = self.parts.entries.values();
        parts.fold(self.cost, |cost, part| cost.saturating_sub(part.cost) + part.further_cost(counted))
    }
}

/// Why there is no [`Entry`].
pub(super) enum Failure {
    Error(DataError),
    /// It costs more than the caller would spend.
    TooCostly,
}

#[derive(Default)]
pub(super) struct Decoder {
    pub finder: Finder,
    pub memory: Arc<Memory>,
    /// What was in use before the last reload.
    pub inherited: FxHashMap<Key, Arc<Entry>>,
    progress: Mutex<Progress>,
    finished: Condvar,
}

#[derive(Default)]
struct Progress {
    done: FxHashMap<Key, Arc<Entry>>,
    decoding: FxHashMap<Key, ThreadId>,
    waiting: FxHashMap<ThreadId, Key>,
}

impl Progress {
    /// Whether waiting for this asset would come round to waiting for `thread`.
    fn is_held_up_by(&self, key: &Key, thread: ThreadId) -> bool {
        let next = |owner: &&ThreadId| self.decoding.get(self.waiting.get(owner)?);
        std::iter::successors(self.decoding.get(key), next).any(|owner| *owner == thread)
    }
}

/// One thread's claim on an asset, which ends even if its loader panics.
struct Claim<'a>(&'a Decoder, &'a Key);

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        lock(&self.0.progress).decoding.remove(self.1);
        self.0.finished.notify_all();
    }
}

impl Decoder {
    pub(super) fn new(finder: Finder, memory: Arc<Memory>, inherited: FxHashMap<Key, Arc<Entry>>) -> Decoder {
        Decoder { finder, memory, inherited, ..Decoder::default() }
    }

    /// Whether this fails for the `limit` on its cost does not depend on what has been loaded before.
    pub(super) fn entry(&self, of: &AssetType, path: &str, limit: u64) -> Result<Arc<Entry>, Failure> {
        let (key, thread) = ((of.kind, path.to_owned()), thread::current().id());
        let within_limit = |entry: Arc<Entry>| if entry.cost > limit { Err(Failure::TooCostly) } else { Ok(entry) };
        let mut progress = lock(&self.progress);
        while progress.decoding.contains_key(&key) && !progress.is_held_up_by(&key, thread) {
            progress.waiting.insert(thread, key.clone());
            progress = self.finished.wait(progress).unwrap_or_else(PoisonError::into_inner);
            progress.waiting.remove(&thread);
        }
        if let Some(entry) = progress.done.get(&key) {
            return within_limit(entry.clone());
        }
        let depth = progress.decoding.values().filter(|owner| **owner == thread).count();
        if progress.decoding.contains_key(&key) || depth >= MAX_NESTING {
            let message = format!("\"{path}\" is made from itself, or from over {MAX_NESTING} others in a chain");
            return Err(Failure::Error(DataError::new(message)));
        }
        progress.decoding.insert(key.clone(), thread);
        drop(progress);

        let _claim = Claim(self, &key);
        let old = self.inherited.get(&key);
        let entry = match old.filter(|old| self.is_current(old)) {
            Some(unchanged) => unchanged.clone(),
            None => Arc::new(self.decode(of, path, old.and_then(|old| old.version.clone()), limit)?),
        };
        lock(&self.progress).done.insert(key.clone(), entry.clone());
        within_limit(entry)
    }

    fn is_current(&self, entry: &Entry) -> bool {
        entry.inputs.iter().all(|(path, files)| self.finder.files(path).eq(files))
    }

    /// With no last good version to keep, a mod's broken file gives way to the one below it.
    fn decode(
        &self,
        of: &AssetType,
        path: &str,
        last_good: Option<Arc<Version>>,
        limit: u64,
    ) -> Result<Entry, Failure> {
        let mut loader = Loader::first(self, path, limit);
        loader.last_good = last_good.as_ref().and_then(|version| version.asset_at_hand());
        let asset = loop {
            let loaded = loader.run(of);
            if loader.is_over_limit() {
                return Err(Failure::TooCostly);
            }
            let diagnostic = match loaded {
                Ok(asset) => break Some(asset),
                Err(diagnostic) => diagnostic,
            };
            let culprit = loader.culprit(&diagnostic).filter(|_| last_good.is_none());
            loader.report(diagnostic);
            match culprit {
                Some(pack) => loader.without.push(pack),
                None => break None,
            }
        };
        let (mut paths, parts, cost) = (loader.looked_at.take(), loader.parts.take(), loader.cost.get());
        let mut seen = FxHashSet::default();
        paths.retain(|path| seen.insert(path.clone()));
        let recipe = || Recipe {
            of: *of,
            path: path.to_owned(),
            finder: Finder::new(self.finder.stack.only(&paths), self.finder.types.clone()),
            without: loader.without.clone(),
            parts: parts.clone(),
        };
        let version =
            asset.map(|asset| self.memory.add(asset, loader.size.get(), of.is_droppable.then(recipe))).or(last_good);
        let inputs = paths.into_iter().map(|path| (path.clone(), self.finder.files(&path).cloned().collect()));
        Ok(Entry {
            key: (of.kind, path.to_owned()),
            version,
            pack: self.finder.stack.layers(path).next_back().map(|found| found.pack.to_owned()).unwrap_or_default(),
            inputs: inputs.collect(),
            parts,
            named: loader.named.take(),
            diagnostics: loader.diagnostics.take(),
            cost,
        })
    }

    /// Warns of each other file that `name` fits as well, unless the asset is made from that one too, as a sheet is
    /// from its image.
    pub(super) fn ambiguities(&self, of: &AssetType, name: &str, entry: &Entry) -> Vec<Diagnostic> {
        // One that failed may not have got as far as the files that it is made from.
        if entry.version.is_none() || entry.diagnostics.iter().any(Diagnostic::is_error) {
            return Vec::new();
        }
        let path = &entry.key.1;
        let is_input = |other: &str| entry.inputs.iter().any(|(input, _)| path_key(input) == other);
        let candidates = self.finder.candidates(of, name).unwrap_or_default();
        let others = candidates.iter().filter(|other| stem(other) == stem(path) && !is_input(other));
        let hidden = others.filter_map(|other| self.finder.stack.versions(other).next_back());
        let (kind, advice) = (of.kind, "rename one, or give the name with its extension");
        let message = || format!("the {kind} \"{name}\" could be this file or {path}, which is used; {advice}");
        hidden.map(|hidden| Diagnostic::warning(message()).at(hidden.location(0))).collect()
    }
}
