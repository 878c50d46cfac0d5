//! Where the heap may have been written between two moments, for what remembers things that it has read there.

use std::ops::Range;

/// Past this, all of the heap counts as written, so that the list stays small when nobody asks for it.
const MAX_RANGES: usize = 4096;

/// At first, everything has been written.
#[derive(Default)]
pub(crate) struct Writes {
    ranges: Option<Vec<Range<usize>>>,
    /// What is not watched now, and so will count as written next time too. In order.
    in_use: Vec<Range<usize>>,
    /// The number of the oldest image that has been put back.
    oldest_image: Option<u64>,
    /// How many images there have been.
    pub images: u64,
}

/// `ranges` are in order and apart.
fn overlaps(ranges: &[Range<usize>], other: &Range<usize>) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= other.start)).is_some_and(|range| range.start < other.end)
}

impl Writes {
    pub(super) fn add(&mut self, written: impl IntoIterator<Item = Range<usize>>) {
        self.ranges.take_if(|ranges| {
            ranges.extend(written);
            ranges.len() > MAX_RANGES
        });
    }

    pub(super) fn note_put_back(&mut self, image: u64) {
        self.oldest_image = Some(self.oldest_image.map_or(image, |oldest| oldest.min(image)));
    }

    /// All so far, with what is `in_use`. The list begins anew.
    pub(super) fn take(&mut self, in_use: Vec<Range<usize>>) -> Writes {
        self.add(in_use.iter().cloned());
        let mut ranges = self.ranges.replace(Vec::new());
        if let Some(ranges) = &mut ranges {
            ranges.sort_unstable_by_key(|range| range.start);
            ranges.dedup_by(|next, last| {
                let touches = next.start <= last.end;
                last.end = if touches { last.end.max(next.end) } else { last.end };
                touches
            });
        }
        Writes { ranges, in_use, oldest_image: self.oldest_image.take(), images: self.images }
    }

    /// Whether these addresses, read when there had been so many `images`, hold the same and point to the same. In an
    /// image from before they were read, the same bytes may have pointed to another object.
    pub(crate) fn spare(&self, images: u64, read: &[Range<usize>]) -> bool {
        self.oldest_image.is_none_or(|oldest| oldest > images)
            && self.ranges.as_ref().is_some_and(|ranges| !read.iter().any(|range| overlaps(ranges, range)))
    }

    #[inline]
    pub(crate) fn is_in_use(&self, range: &Range<usize>) -> bool {
        overlaps(&self.in_use, range)
    }
}
