//! What rules have made of files. A patch lies over every pack's version of its file, and is in no pack.

use std::sync::Arc;

use super::file::Contents;
use super::{File, Found, Pack, Sources, Stack};
use crate::core::data::{Digest, Table, Value};

/// The paths that a pack's rule may have.
pub(crate) const RULE_FILES: [&str; 2] = ["data.lua", "data.luau"];
/// The player's options, for rules to read. As a file of the standard pack they reach replays and guests as any edit
/// does. No pack on disk has it, since hidden files are not read.
pub(crate) const CHOSEN_OPTIONS: &str = ".options";

/// What one rule did to one file.
#[derive(Debug)]
pub(crate) struct Patch {
    pub pack: String,
    /// The path of the rule in its pack.
    pub rule: String,
    /// The keys to merge in or, for a data file, all that it now holds.
    pub value: Value,
    pub(super) hash: u64,
}

impl File {
    pub(crate) fn of_patch(path: &str, rule: Found, value: Value) -> File {
        let (pack, rule) = (rule.pack.to_owned(), rule.file.path.clone());
        let hash = Digest::default().bytes(pack.as_bytes()).bytes(rule.as_bytes()).value(&value).0;
        File { path: path.to_owned(), contents: Contents::Patch(Arc::new(Patch { pack, rule, value, hash })) }
    }

    /// A file that is a patch has no bytes.
    pub(crate) fn patch(&self) -> Option<&Arc<Patch>> {
        if let Contents::Patch(patch) = &self.contents { Some(patch) } else { None }
    }
}

impl Pack {
    pub(crate) fn rule(&self) -> Option<Found<'_>> {
        RULE_FILES.iter().find_map(|path| self.files.get(*path)).map(|file| self.found(file))
    }
}

impl Sources {
    /// Sets the options that rules read. A game without rules gets no file for them.
    pub(crate) fn choose_options(&mut self, options: &Table) {
        let has_rules = self.0.values().any(|files| RULE_FILES.iter().any(|path| files.contains_key(*path)));
        if has_rules && !options.is_empty() {
            self.put(Sources::STANDARD, File::new(CHOSEN_OPTIONS, postcard::to_stdvec(options).unwrap_or_default()));
        } else if self.has_options() {
            self.remove(Sources::STANDARD, CHOSEN_OPTIONS);
        }
    }

    pub(crate) fn has_options(&self) -> bool {
        self.0.get(Sources::STANDARD).is_some_and(|files| files.contains_key(CHOSEN_OPTIONS))
    }
}

impl Stack {
    /// What [`Sources::choose_options`] was given.
    pub(crate) fn chosen_options(&self) -> Table {
        let bytes = self.versions(CHOSEN_OPTIONS).next().and_then(|found| found.bytes().ok());
        bytes.and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default()
    }
}
