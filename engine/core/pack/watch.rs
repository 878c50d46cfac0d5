//! Tells when the packs on disk have changed, and sees through the ways in which editors save.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::{Disk, Sources};
use crate::core::data::Diagnostic;

/// How long a file that went missing or empty is taken to be in the middle of a save.
const GRACE: Duration = Duration::from_secs(2);

pub(crate) struct Watch {
    disk: Disk,
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<notify::Event>>,
    /// Each folder, and whether with all below it.
    watched: BTreeSet<(PathBuf, bool)>,
    /// By place and path, since when a file has been missing or empty.
    absent: BTreeMap<(String, String), Instant>,
    /// Set until the first look, which catches what changed before the watch began.
    stale: bool,
    diagnostics: Vec<Diagnostic>,
}

impl Watch {
    pub(crate) fn new(disk: Disk) -> Result<Watch, Diagnostic> {
        let (sender, events) = channel();
        let watcher = notify::recommended_watcher(sender).map_err(cannot_watch)?;
        let (watched, absent, diagnostics) = Default::default();
        let mut watch = Watch { disk, watcher, events, watched, absent, stale: true, diagnostics };
        watch.follow_roots().map(|()| watch)
    }

    /// A zip is watched through its folder, since saving one replaces it; so is a folder that is not there.
    fn follow_roots(&mut self) -> Result<(), Diagnostic> {
        self.watched.retain(|(path, _)| path.exists());
        let mut roots = self.disk.roots();
        roots.sort();
        for root in roots {
            let whole = root.is_dir();
            let Some(folder) = root.ancestors().find(|folder| folder.is_dir()) else { continue };
            let covers = |(other, all): &(PathBuf, bool)| {
                if *all { folder.starts_with(other) } else { !whole && folder == other }
            };
            if !self.watched.iter().any(covers) {
                let mode = if whole { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
                self.watcher.watch(folder, mode).map_err(cannot_watch)?;
                self.watched.insert((folder.to_owned(), whole));
            }
        }
        Ok(())
    }

    /// Makes the next poll look at the files, though word of a change may not have come yet.
    pub(crate) fn look_again(&mut self) {
        self.stale = true;
    }

    /// The packs as they now are, with the diagnostics from reading them, if either differs from before.
    pub(crate) fn poll(&mut self, current: &Sources) -> Option<(Sources, Vec<Diagnostic>)> {
        for event in self.events.try_iter().flatten() {
            if !matches!(event.kind, EventKind::Access(kind) if kind != AccessKind::Close(AccessMode::Write)) {
                event.paths.iter().for_each(|path| self.disk.forget(path));
                self.stale = true;
            }
        }
        let overdue = self.absent.values().any(|since| since.elapsed() >= GRACE);
        if !std::mem::take(&mut self.stale) && !overdue {
            return None;
        }
        let mut diagnostics = Vec::from_iter(self.follow_roots().err());
        let mut sources = self.disk.read(&mut diagnostics);
        self.keep_files_being_saved(current, &mut sources, &diagnostics);
        let same_diagnostics = std::mem::replace(&mut self.diagnostics, diagnostics.clone()) == diagnostics;
        (sources != *current || !same_diagnostics).then_some((sources, diagnostics))
    }

    /// Keeps the old text of a file that is missing or empty, for a while, and all of a pack that cannot be read.
    /// A mod whose folder is gone goes at once.
    fn keep_files_being_saved(&mut self, current: &Sources, sources: &mut Sources, diagnostics: &[Diagnostic]) {
        let mut earlier = std::mem::take(&mut self.absent);
        for (place, files) in sources.0.clone() {
            let before = current.0.get(&place).cloned().unwrap_or_default();
            let restore = |sources: &mut Sources, path: &str| match before.get(path) {
                Some(file) => sources.put(&place, file.clone()),
                None => sources.remove(&place, path),
            };
            // A replay may be being recorded into the pack, and changes nothing in play.
            for path in files.keys().filter(|path| path.ends_with(".replay")) {
                restore(sources, path);
            }
            let emptied = files.iter().filter(|(path, file)| file.size() == 0 && before.get(*path) != Some(file));
            for path in emptied.map(|(path, _)| path).chain(before.keys().filter(|path| !files.contains_key(*path))) {
                let key = (place.clone(), path.clone());
                let since = earlier.remove(&key).unwrap_or_else(Instant::now);
                if since.elapsed() < GRACE {
                    restore(sources, path);
                    self.absent.insert(key, since);
                }
            }
        }
        for (place, files) in &current.0 {
            if diagnostics.iter().any(|diagnostic| diagnostic.location.as_ref().is_some_and(|at| at.pack == *place)) {
                sources.0.entry(place.clone()).or_insert_with(|| files.clone());
            }
        }
    }
}

fn cannot_watch(error: notify::Error) -> Diagnostic {
    Diagnostic::warning(format!("files cannot be watched, so edits will not reload: {error}"))
}
