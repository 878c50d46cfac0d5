//! Loads assets before their use, only to find what is wrong with them. That is done as far as it costs little, so a
//! small game shows all its errors at once, and a large one opens as quickly.

use std::sync::atomic::Ordering::Relaxed;

use super::decoder::Failure;
use super::{AssetType, Assets};
use crate::core::pack::{File, Stack};

/// The bytes that one version of the packs may read and decode for this.
const ALLOWANCE: u64 = 8 << 20;
/// An asset whose file came with the pack may cost so many bytes even after that.
const ALWAYS_ALLOWED: u64 = 64 << 10;

impl Assets {
    /// Lifts the allowance, for these assets and those of every reload. Each is dropped soon after it has loaded.
    pub(crate) fn check_everything(&self) {
        self.decoder.memory.is_checking.store(true, Relaxed);
    }

    /// Whether the allowance has room for an asset, which is then charged to it. The answer follows from the files
    /// and the earlier calls, and never from what is in memory.
    pub(crate) fn is_affordable(&self, of: &AssetType, name: &str) -> bool {
        if !of.is_droppable || self.decoder.memory.is_checking.load(Relaxed) {
            return true;
        }
        let Ok(Some(path)) = self.decoder.finder.first_file(of, name) else { return true };
        let (spent, answers) = &mut *self.checked.borrow_mut();
        *answers.entry((of.kind, path)).or_insert_with_key(|(_, path)| {
            let is_at_hand = self.decoder.finder.files(path).all(File::is_read_at_once);
            let limit = ALLOWANCE.saturating_sub(*spent).max(if is_at_hand { ALWAYS_ALLOWED } else { 0 });
            let entry = self.decoder.entry(of, path, limit);
            // Finding that it costs too much may have taken all that was left.
            *spent += entry.as_ref().map_or(limit, |entry| entry.cost);
            !matches!(entry, Err(Failure::TooCostly))
        })
    }

    /// Checks the assets that have a folder or a file of their own: all that have loaded before or were just edited,
    /// and of the new ones those that are cheap.
    pub(crate) fn check_folders(&self, previous: &Assets) {
        for of in self.types().iter().filter(|of| of.has_own_place()) {
            for name in self.names(of) {
                let Ok(Some(path)) = self.decoder.finder.first_file(of, &name) else { continue };
                let [old, new] = [previous, self].map(|assets| Vec::from_iter(assets.decoder.finder.files(&path)));
                let is_due = self.decoder.inherited.contains_key(&(of.kind, path.clone()))
                    || if old.len() == new.len() { old != new } else { self.is_affordable(of, &name) };
                if is_due {
                    self.version(of, &name);
                }
            }
        }
    }

    /// Loads each asset whose file came with the pack and is another in `next`, so that it has a last good version.
    pub(super) fn keep_versions_edited_in(&self, next: &Stack) {
        let types = Vec::from_iter(self.types().iter().filter(|of| of.is_droppable && of.has_own_place()));
        for (pack, after) in self.stack().packs().iter().filter_map(|it| Some((it, next.pack(&it.manifest.name)?))) {
            for (path, file) in pack.files.iter() {
                let Some(of) = types.iter().find(|of| of.name_of(path).is_some()) else { continue };
                let is_named = || of.name_of(path).is_some_and(|name| self.find(of, name).is_ok_and(|it| it == *path));
                if file.is_read_at_once() && after.files.get(path) != Some(file) && is_named() {
                    _ = self.entry(of, path);
                }
            }
        }
    }
}
