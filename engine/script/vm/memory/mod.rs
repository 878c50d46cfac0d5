//! Luau's whole heap as bytes. It lies in segments that nothing else uses, so an [`Image`] of those, put back at the
//! same addresses, is the heap as it was: the collector's progress and every cache of the runtime's too.
//!
//! An image shares each chunk that has not changed with the image before it. Where the system can list the pages that
//! were written, only those are looked at; elsewhere, every chunk in use is compared.

mod blocks;
mod first;
mod mapping;

use std::ffi::c_void;
use std::ops::Range;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use blocks::{Blocks, Segment};
pub(super) use first::first_blocks;

use crate::core::data::PageMap;

const CHUNK: usize = 16 << 10;
/// A chunk is watched again once so many images in a row have found it unchanged. Until then it is compared, which is
/// cheaper than the faults of writing to it.
const QUIET_IMAGES: u8 = 4;

/// mlua's `MemoryState`, which it takes the data of a VM's allocator to be.
#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Usage {
    used: isize,
    limit: isize,
    pub ignores_limit: bool,
    is_at_limit: bool,
}

#[repr(C)]
pub(super) struct Memory {
    pub usage: Usage,
    blocks: Rc<Blocks>,
    segments_made: u64,
    /// The blocks of [`first_blocks`], which stay to the end. Each is a chunk with its place here as its number.
    first: Vec<Range<usize>>,
    /// The last image that was taken or put back. A chunk that has not been written since is as this has it.
    base: Image,
}

/// It lacks the chunks whose bytes mean nothing, and keeps its segments from being given back.
#[derive(Clone, Default)]
pub(super) struct Image {
    blocks: Rc<Blocks>,
    chunks: PageMap<[u8]>,
    used: isize,
}

impl Image {
    pub(super) fn bytes_beyond(&self, other: Option<&Image>) -> usize {
        self.chunks.beyond(other.map_or(&PageMap::default(), |other| &other.chunks)).map(|(_, chunk)| chunk.len()).sum()
    }
}

/// Stands for the blocks that are in use, until one is taken or given back.
#[derive(Default)]
pub(super) struct Arrangement(Weak<Blocks>);

impl PartialEq for Arrangement {
    fn eq(&self, other: &Arrangement) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

/// The chunks that may have been written since the last image, by segment.
pub(super) struct Written(Vec<(Rc<Segment>, Vec<Range<usize>>)>);

impl Drop for Memory {
    fn drop(&mut self) {
        for block in &self.first {
            // SAFETY: mlua allocated it so, and its VM has been closed.
            unsafe {
                let layout = std::alloc::Layout::from_size_align_unchecked(block.len(), mlua::ffi::SYS_MIN_ALIGN);
                std::alloc::dealloc(std::ptr::with_exposed_provenance_mut(block.start), layout);
            }
        }
    }
}

/// # Safety
/// The addresses must be of the heap, and Luau must not run while the result is held.
unsafe fn bytes_at<'a>(start: usize, length: usize) -> &'a [u8] {
    // SAFETY: the caller's.
    unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(start), length) }
}

impl Memory {
    /// `None` if some block that `usage` counts is missing.
    ///
    /// # Safety
    /// The blocks must be the [`first_blocks`] of a VM that takes the result as its allocator, and is closed before it goes.
    pub(super) unsafe fn taking_over(first: Vec<Range<usize>>, usage: Usage) -> Option<Memory> {
        let is_whole = first.iter().map(Range::len).sum::<usize>() == usage.used as usize;
        is_whole.then(|| Memory { usage, first, blocks: Rc::default(), segments_made: 0, base: Image::default() })
    }

    /// All that may have been written, in order.
    pub(super) fn addresses(&self, written: &Written) -> Vec<Range<usize>> {
        let of_segments = written.0.iter().flat_map(|(segment, runs)| {
            runs.iter().map(|run| segment.address_of(run.start)..segment.address_of(run.end))
        });
        let mut ranges = Vec::from_iter(of_segments.chain(self.first.iter().cloned()));
        ranges.sort_unstable_by_key(|range| range.start);
        ranges
    }

    /// Luau's `lua_Alloc`.
    ///
    /// # Safety
    /// `memory` must be a [`Memory`] that nothing else is using, and `old` null or its block of `old_size`.
    pub(super) unsafe extern "C" fn allocate(
        memory: *mut c_void,
        old: *mut c_void,
        old_size: usize,
        size: usize,
    ) -> *mut c_void {
        // SAFETY: the caller's.
        let Memory { usage, blocks, segments_made, first, .. } = unsafe { &mut *memory.cast::<Memory>() };
        let old_size = if old.is_null() { 0 } else { old_size };
        let Some(used) = usage.used.checked_add_unsigned(size).map(|sum| sum - old_size as isize) else {
            return std::ptr::null_mut();
        };
        usage.is_at_limit = size > old_size && usage.limit > 0 && used > usage.limit && !usage.ignores_limit;
        if usage.is_at_limit || (size, old_size) == (0, 0) {
            return std::ptr::null_mut();
        }
        let (blocks, mut new) = (Rc::make_mut(blocks), std::ptr::null_mut::<c_void>());
        if size > 0 {
            let Some(address) = blocks.take(size, segments_made) else { return new };
            new = std::ptr::with_exposed_provenance_mut(address);
        }
        if old_size > 0 {
            if size > 0 {
                // SAFETY: these are two blocks, of at least that size.
                unsafe { new.cast::<u8>().copy_from_nonoverlapping(old.cast(), old_size.min(size)) };
            }
            if first.binary_search_by_key(&old.addr(), |block| block.start).is_err() {
                blocks.give_back(old.addr(), old_size);
            }
        }
        usage.used = used;
        new
    }

    pub(super) fn arrangement(&self) -> Arrangement {
        Arrangement(Rc::downgrade(&self.blocks))
    }

    /// Whether the system lists the pages that are written.
    pub(super) fn can_watch(&self) -> bool {
        self.blocks.segments.first().is_some_and(|segment| segment.mapping.can_watch())
    }

    pub(super) fn written(&self) -> Written {
        Written(self.blocks.segments.iter().map(|segment| (segment.clone(), segment.mapping.written(CHUNK))).collect())
    }

    /// # Safety
    /// Luau must not have run since [`Memory::written`].
    pub(super) unsafe fn image(&mut self, written: Written) -> Image {
        let chunks = &mut self.base.chunks;
        for (block, number) in self.first.iter().zip(0..) {
            // SAFETY: the caller's.
            let now = unsafe { bytes_at(block.start, block.len()) };
            if chunks.get(number) != Some(now) {
                chunks.set(number, Some(Arc::from(now)));
            }
        }
        for gone in self.base.blocks.segments.iter().filter(|it| !self.blocks.has(it)) {
            (0..gone.quiet.len()).for_each(|index| chunks.set(gone.number_of(index), None));
        }
        for (segment, runs) in written.0 {
            let mut settled: Vec<Range<usize>> = Vec::new();
            for index in runs.into_iter().flatten() {
                let (number, address, quiet) =
                    (segment.number_of(index), segment.address_of(index), &segment.quiet[index]);
                // SAFETY: the chunk lies in the segment.
                let now = unsafe { bytes_at(address, CHUNK) };
                if self.blocks.is_free(address..address + CHUNK) {
                    chunks.set(number, None);
                    quiet.set(QUIET_IMAGES);
                } else if chunks.get(number) == Some(now) {
                    quiet.set(quiet.get().saturating_add(1));
                } else {
                    // Most of what is new will never be written again.
                    quiet.set(if chunks.get(number).is_none() { QUIET_IMAGES } else { 0 });
                    chunks.set(number, Some(Arc::from(now)));
                }
                match settled.last_mut() {
                    _ if quiet.get() < QUIET_IMAGES => {}
                    Some(run) if run.end == index => run.end += 1,
                    _ => settled.push(index..index + 1),
                }
            }
            settled.into_iter().for_each(|run| segment.mapping.watch(run.start * CHUNK..run.end * CHUNK));
        }
        (self.base.blocks, self.base.used) = (self.blocks.clone(), self.usage.used);
        self.base.clone()
    }

    /// Returns the addresses that it wrote.
    ///
    /// # Safety
    /// The image must be of this memory, and Luau must not have run since [`Memory::written`]. All that points into the
    /// heap or out of it is the caller's to put right.
    pub(super) unsafe fn put_back(&mut self, image: &Image, written: Written) -> Vec<Range<usize>> {
        let mut stale = Vec::from_iter(image.chunks.beyond(&self.base.chunks).map(|(number, _)| number));
        for segment in &image.blocks.segments {
            let known = written.0.iter().find(|(other, _)| Rc::ptr_eq(segment, other));
            let runs = known.map_or_else(|| segment.mapping.written(CHUNK), |(_, runs)| runs.clone());
            stale.extend(runs.into_iter().flatten().map(|index| segment.number_of(index)));
        }
        stale.sort_unstable();
        stale.dedup();
        let mut copied: Vec<Range<usize>> = Vec::new();
        let in_segments = stale.into_iter().filter_map(|number| Some((number, image.blocks.find(number)?)));
        for (number, address) in (0..).zip(self.first.iter().map(|block| block.start)).chain(in_segments) {
            let Some(bytes) = image.chunks.get(number) else { continue };
            let place = std::ptr::with_exposed_provenance_mut::<u8>(address);
            // SAFETY: that is where the chunk was copied from, and the image keeps its segment.
            unsafe { place.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
            match copied.last_mut().filter(|last| last.end == address) {
                Some(last) => last.end += bytes.len(),
                None => copied.push(address..address + bytes.len()),
            }
        }
        (self.blocks, self.usage.used, self.base) = (image.blocks.clone(), image.used, image.clone());
        copied
    }
}
