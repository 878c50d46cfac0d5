//! Remembers what runs of large tables add to the hash, for as long as none of the memory that they were read from is
//! written. So a crowd that stands idle costs the hash nothing.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::script::vm::Writes;

/// Tells a run from all others: its address, and its first slot in its table.
pub(super) type RunId = (usize, usize);

struct Sum {
    value: u64,
    read: Vec<Range<usize>>,
    /// How many images of the heap there had been.
    images: u64,
    /// Whether the running hash has asked for it.
    is_used: bool,
}

#[derive(Default)]
pub(crate) struct Sums {
    known: FxHashMap<RunId, Sum>,
    writes: Writes,
}

/// The memory that a run has been read from so far, unless some of that is still being written.
pub(super) struct Reading {
    read: Option<Vec<Range<usize>>>,
}

/// Ranges that are no further apart than this are noted as one.
const NEAR: usize = 2048;

impl Sums {
    /// Begins a hash. `writes` are those since the last.
    pub(crate) fn begin(&mut self, writes: Writes) {
        self.known.retain(|_, sum| std::mem::take(&mut sum.is_used) && writes.spare(sum.images, &sum.read));
        self.writes = writes;
    }

    pub(super) fn get(&mut self, run: RunId) -> Option<u64> {
        let sum = self.known.get_mut(&run)?;
        sum.is_used = true;
        Some(sum.value)
    }

    pub(super) fn put(&mut self, run: RunId, value: u64, reading: Reading) {
        self.known
            .extend(reading.read.map(|read| (run, Sum { value, read, images: self.writes.images, is_used: true })));
    }

    pub(super) fn reading(&self, first: Range<usize>) -> Reading {
        let mut reading = Reading { read: Some(Vec::new()) };
        self.note(&mut reading, [first]);
        reading
    }

    #[inline]
    pub(super) fn note<const N: usize>(&self, reading: &mut Reading, ranges: [Range<usize>; N]) {
        for range in ranges.into_iter().filter(|range| !range.is_empty()) {
            let Some(read) = &mut reading.read else { return };
            if self.writes.is_in_use(&range) {
                reading.read = None;
                return;
            }
            match read.iter_mut().rev().take(4).find(|it| range.start <= it.end + NEAR && it.start <= range.end + NEAR)
            {
                Some(near) => *near = near.start.min(range.start)..near.end.max(range.end),
                None => read.push(range),
            }
        }
    }
}

impl Reading {
    #[inline]
    pub(super) fn is_worth_it(&self) -> bool {
        self.read.is_some()
    }
}
