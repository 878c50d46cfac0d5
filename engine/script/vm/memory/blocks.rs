//! Hands out parts of the segments. Luau asks only for its pages and for blocks of over a kilobyte, and says how large
//! a block is as it frees it. So all that is known of them is a list of the gaps, which an image can keep.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use super::CHUNK;
use super::mapping::Mapping;

/// Blocks are multiples of this. So much of each segment's end is never used, so that no gap spans two.
const UNIT: usize = 64;
/// A new segment is a quarter of all the others, within these bounds, unless one block needs more.
const SMALLEST: usize = 2 << 20;
const LARGEST: usize = 32 << 20;
/// The bits of a chunk's number that give its place in its segment.
const PLACE_BITS: u32 = 24;

pub(super) struct Segment {
    /// From 1. No other segment of its memory has had this.
    id: u64,
    pub mapping: Mapping,
    /// For each chunk, how many images in a row have found it unchanged.
    pub quiet: Box<[Cell<u8>]>,
}

impl Segment {
    pub(super) fn number_of(&self, chunk: usize) -> u64 {
        self.id << PLACE_BITS | chunk as u64
    }

    pub(super) fn address_of(&self, chunk: usize) -> usize {
        self.mapping.start() + chunk * CHUNK
    }

    /// The gap that it is while nothing is in it.
    fn room(&self) -> (usize, usize) {
        (self.mapping.start(), self.quiet.len() * CHUNK - UNIT)
    }
}

#[derive(Clone, Default)]
pub(super) struct Blocks {
    /// Oldest first.
    pub segments: Vec<Rc<Segment>>,
    /// Each gap's length by its start, and each as its length and its start.
    gaps: BTreeMap<usize, usize>,
    by_length: BTreeSet<(usize, usize)>,
}

impl Blocks {
    /// From the smallest gap that fits. `None` if the system has no more.
    pub(super) fn take(&mut self, size: usize, segments_made: &mut u64) -> Option<usize> {
        let size = size.checked_next_multiple_of(UNIT)?;
        let (start, length) = match self.by_length.range((size, 0)..).next() {
            Some(&(length, start)) => (start, length),
            None => self.grow(size, segments_made)?,
        };
        self.remove_gap(start, length);
        if length > size {
            self.add_gap(start + size, length - size);
        }
        Some(start)
    }

    fn grow(&mut self, size: usize, segments_made: &mut u64) -> Option<(usize, usize)> {
        let total: usize = self.segments.iter().map(|segment| segment.room().1).sum();
        let length = size.checked_add(UNIT)?.max((total / 4).min(LARGEST)).checked_next_multiple_of(SMALLEST)?;
        let mapping = Mapping::new(length)?;
        *segments_made += 1;
        let segment = Segment { id: *segments_made, mapping, quiet: vec![Cell::new(0); length / CHUNK].into() };
        Some(self.segments.push_mut(Rc::new(segment)).room())
    }

    pub(super) fn give_back(&mut self, mut start: usize, size: usize) {
        let mut length = size.next_multiple_of(UNIT);
        if let Some(&after) = self.gaps.get(&(start + length)) {
            self.remove_gap(start + length, after);
            length += after;
        }
        if let Some((&at, &before)) = self.gaps.range(..start).next_back().filter(|(at, gap)| *at + *gap == start) {
            self.remove_gap(at, before);
            (start, length) = (at, before + length);
        }
        if length >= SMALLEST - UNIT
            && let Some(place) = self.segments.iter().position(|segment| segment.room() == (start, length))
        {
            // One empty segment stays, for a heap that grows and shrinks about its edge.
            let is_empty = |(start, length)| self.gaps.get(&start) == Some(&length);
            if length > LARGEST || self.segments.iter().any(|segment| is_empty(segment.room())) {
                self.segments.remove(place);
                return;
            }
        }
        self.add_gap(start, length);
    }

    fn add_gap(&mut self, start: usize, length: usize) {
        self.gaps.insert(start, length);
        self.by_length.insert((length, start));
    }

    fn remove_gap(&mut self, start: usize, length: usize) {
        self.gaps.remove(&start);
        self.by_length.remove(&(length, start));
    }

    pub(super) fn is_free(&self, range: Range<usize>) -> bool {
        self.gaps.range(..=range.start).next_back().is_some_and(|(start, length)| start + length >= range.end)
    }

    pub(super) fn has(&self, segment: &Rc<Segment>) -> bool {
        self.segments.iter().any(|other| Rc::ptr_eq(segment, other))
    }

    /// The address of the chunk with this number.
    pub(super) fn find(&self, number: u64) -> Option<usize> {
        let place = self.segments.binary_search_by_key(&(number >> PLACE_BITS), |segment| segment.id).ok()?;
        Some(self.segments[place].address_of((number % (1 << PLACE_BITS)) as usize))
    }
}
