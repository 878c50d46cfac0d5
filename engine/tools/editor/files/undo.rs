//! A step to undo, which keeps of each file only the bytes that the step changed.

use std::collections::BTreeMap;

use super::{Key, Versions, find};
use crate::core::pack::{Bytes, File, Sources, common_end, common_start};

/// A file as what it has between the start and the end that it shares with another.
struct Difference {
    path: String,
    start: usize,
    middle: Box<[u8]>,
    end: usize,
}

/// Leads from the files as they are to those before a step. `None` stands for a file that was not there.
pub(super) struct Step(BTreeMap<Key, Option<Difference>>);

fn bytes(file: Option<&File>) -> Bytes {
    file.and_then(|file| file.read().ok()).unwrap_or_default()
}

impl Step {
    pub(super) fn new(before: Versions, now: &Sources) -> Step {
        let difference = |file: File, now: &[u8]| {
            let was = bytes(Some(&file));
            let start = common_start(&was, now);
            let end = common_end(&was[start..], &now[start..]);
            Difference { path: file.path, start, middle: was[start..was.len() - end].into(), end }
        };
        let entry = |(key, file): (Key, Option<File>)| {
            let difference = file.map(|file| difference(file, &bytes(find(now, &key))));
            (key, difference)
        };
        Step(before.into_iter().map(entry).collect())
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.values().flatten().map(|difference| difference.middle.len()).sum()
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &Key> {
        self.0.keys()
    }

    /// `now` must have the step's files as they were when it was made.
    pub(super) fn before(self, now: &Sources) -> Versions {
        let entry = |(key, difference): (Key, Option<Difference>)| {
            let now = bytes(find(now, &key));
            let file = |it: Difference| {
                let end = now.get(now.len().checked_sub(it.end)?..)?;
                Some(File::new(it.path, [now.get(..it.start)?, &it.middle, end].concat()))
            };
            (key, difference.and_then(file))
        };
        self.0.into_iter().map(entry).collect()
    }
}
