//! Between the edits and the disk: saving, and what other programs change meanwhile.

use super::layers::merge_edits;
use super::{EditError, Files, Key, find, picture, set};
use crate::app::save::write_atomically;
use crate::core::data::Diagnostic;
use crate::core::pack::{Disk, Sources};

/// What becomes of a file that has changed both here and on disk.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ConflictChoice {
    /// The file on disk, with the keys, cells or pixels that were edited here.
    Merge,
    KeepMine,
    TakeTheirs,
}

impl Files {
    /// Takes in what has changed on disk.
    pub(crate) fn follow_disk(&mut self) {
        if let Some((sources, diagnostics)) = self.watch.as_mut().and_then(|watch| watch.poll(&self.saved)) {
            self.merge_saved(sources, diagnostics);
        }
    }

    fn merge_saved(&mut self, saved: Sources, diagnostics: Vec<Diagnostic>) {
        let mut current = saved.clone();
        for key in self.bases.keys() {
            set(&mut current, key, find(&self.current, key).cloned());
        }
        self.bases.retain(|key, _| find(&saved, key) != find(&current, key));
        self.reset_undo_to(current);
        self.revision += u64::from(diagnostics != self.diagnostics);
        (self.saved, self.diagnostics) = (saved, diagnostics);
    }

    /// Undo must not reach back past another program's change, or it would take that away too.
    fn reset_undo_to(&mut self, current: Sources) {
        let differs = |key: &Key| find(&current, key) != find(&self.current, key);
        if self.undo.iter().chain(&self.redo).flat_map(|step| step.keys()).chain(self.open.keys()).any(differs) {
            (self.undo, self.redo, self.open) = Default::default();
        }
        self.revision += u64::from(current != self.current);
        self.current = current;
    }

    fn conflicting(&self) -> Option<&Key> {
        self.bases.iter().find(|(key, base)| find(&self.saved, key) != base.as_ref()).map(|(key, _)| key)
    }

    /// The path of a file with unsaved edits that has changed on disk too.
    pub(crate) fn conflict(&self) -> Option<&str> {
        self.conflicting().map(|(_, path)| path.as_str())
    }

    pub(crate) fn settle(&mut self, choice: ConflictChoice) -> Result<(), EditError> {
        let Some(key) = self.conflicting().cloned() else { return Ok(()) };
        let (mine, theirs) = (find(&self.current, &key).cloned(), find(&self.saved, &key).cloned());
        let outcome = match (choice, &mine, &theirs) {
            (ConflictChoice::Merge, Some(mine), Some(theirs)) if key.1.ends_with(".png") => {
                Some(picture::merge(self.bases[&key].as_ref(), mine, theirs)?)
            }
            (ConflictChoice::Merge, Some(mine), Some(theirs)) => {
                Some(merge_edits(self.bases[&key].as_ref(), mine, theirs)?)
            }
            (ConflictChoice::Merge, ..) => mine.or(theirs.clone()),
            (ConflictChoice::KeepMine, ..) => mine,
            (ConflictChoice::TakeTheirs, ..) => theirs.clone(),
        };
        _ = if outcome == theirs { self.bases.remove(&key) } else { self.bases.insert(key.clone(), theirs) };
        let mut current = self.current.clone();
        set(&mut current, &key, outcome);
        self.reset_undo_to(current);
        Ok(())
    }

    /// Writes each edited file, and returns their paths. It looks at the disk first, and with a conflict writes none.
    pub(crate) fn save(&mut self, mut disk: Disk) -> Result<Vec<String>, EditError> {
        let mut diagnostics = Vec::new();
        let on_disk = disk.read(&mut diagnostics);
        self.merge_saved(on_disk, diagnostics);
        if let Some(path) = self.conflict() {
            return Err(format!("nothing was saved: {path} has changed on disk"));
        }
        let (folders, mut written) = (self.folders(), Vec::new());
        for key in Vec::from_iter(self.bases.keys().cloned()) {
            let folder = folders.get(&key.0).ok_or_else(|| format!("cannot save to {}: it is not a folder", key.0))?;
            let (old, new) = (find(&self.saved, &key), find(&self.current, &key).cloned());
            let Some(name) = old.or(new.as_ref()).map(|file| file.path.clone()) else { continue };
            let path = folder.join(&name);
            if old.is_none() && path.symlink_metadata().is_ok() {
                return Err(format!("cannot save {name}: something that the game could not read is in its place"));
            }
            let done = match &new {
                // Through a link, so that it stays one.
                Some(file) => {
                    file.read().and_then(|bytes| write_atomically(&path.canonicalize().unwrap_or(path), &bytes))
                }
                None => std::fs::remove_file(path),
            };
            done.map_err(|error| format!("cannot save {name}: {error}"))?;
            set(&mut self.saved, &key, new);
            self.bases.remove(&key);
            written.push(name);
        }
        Ok(written)
    }
}
