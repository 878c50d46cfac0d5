//! Hints for swarms too large for the cache, whose cost is that of moving their bytes. They change no result.

#[cfg(target_arch = "x86_64")]
mod hints {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch, _mm_sfence, _mm_stream_si64};

    use bytemuck::Pod;

    /// Bytes.
    const AHEAD: usize = 2048;
    const CACHE_LINE: usize = 64;

    /// Asks for what a loop over `T`s will reach soon. The processor's own prefetcher stops at the end of each page.
    #[inline(always)]
    pub fn fetch_ahead<T>(current: &T) {
        for line in 0..size_of::<T>().div_ceil(CACHE_LINE) {
            let address = std::ptr::from_ref(current).cast::<i8>().wrapping_add(AHEAD + line * CACHE_LINE);
            // SAFETY: a prefetch reads nothing, and is sound for any address.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(address) };
        }
    }

    /// Writes without first reading what was there, as an ordinary store to memory outside the cache has to.
    #[inline(always)]
    pub fn store_past_cache<S, T: Pod>(room: &mut [T], sources: &[S], make: impl Fn(&S) -> T) {
        const { assert!(size_of::<T>().is_multiple_of(8)) };
        for (slot, source) in room.iter_mut().zip(sources) {
            for (index, word) in bytemuck::bytes_of(&make(source)).as_chunks().0.iter().enumerate() {
                // SAFETY: the word lies within `slot`, any bytes are a valid `T`, and this store needs no alignment.
                unsafe {
                    _mm_stream_si64(std::ptr::from_mut(slot).cast::<i64>().add(index), i64::from_ne_bytes(*word))
                };
            }
        }
        // SAFETY: every x86-64 processor has it. It must come before anything reads what was streamed.
        unsafe { _mm_sfence() };
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod hints {
    pub fn fetch_ahead<T>(_current: &T) {}

    pub fn store_past_cache<S, T>(room: &mut [T], sources: &[S], make: impl Fn(&S) -> T) {
        room.iter_mut().zip(sources).for_each(|(slot, source)| *slot = make(source));
    }
}

pub(super) use hints::{fetch_ahead, store_past_cache};
