//! Counts this test program's heap, which on Linux is without Lua's. It becomes the allocator of whichever includes it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Past this an allocation fails, which ends the tests before it can end anything else on the machine.
const MOST_BYTES: usize = 3 << 30;

static BYTES: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static HEAP: Counted = Counted;

struct Counted;

#[allow(dead_code, reason = "the limit alone is of use too")]
pub fn bytes() -> usize {
    BYTES.load(Relaxed)
}

/// The most bytes since [`reset_peak`].
#[allow(dead_code, reason = "as above")]
pub fn peak() -> usize {
    PEAK.load(Relaxed)
}

/// Returns the bytes that there are now.
#[allow(dead_code, reason = "as above")]
pub fn reset_peak() -> usize {
    PEAK.store(bytes(), Relaxed);
    bytes()
}

fn count(freed: usize, taken: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let block = if BYTES.load(Relaxed) - freed + taken > MOST_BYTES { std::ptr::null_mut() } else { allocate() };
    if !block.is_null() {
        BYTES.fetch_add(taken.wrapping_sub(freed), Relaxed);
        PEAK.fetch_max(bytes(), Relaxed);
    }
    block
}

// SAFETY: each call goes on to the system's allocator as it came, or fails as any allocation may.
unsafe impl GlobalAlloc for Counted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract as the system's allocator has.
        count(0, layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract as the system's allocator has.
        count(layout.size(), size, || unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller keeps the same contract as the system's allocator has.
        unsafe { System.dealloc(block, layout) }
    }
}
