//! Hints for crowds and particle pools too large for the cache, whose cost is that of moving their bytes. They change
//! no result.

#[cfg(target_arch = "x86_64")]
mod hints {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch, _mm_sfence, _mm_stream_ps};

    use wide::f32x4;

    /// Bytes.
    const AHEAD: usize = 2048;
    const CACHE_LINE: usize = 64;

    /// Asks for what will be read soon.
    #[inline(always)]
    pub(crate) fn fetch<T>(address: *const T) {
        // SAFETY: a prefetch reads nothing, and is sound for any address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) };
    }

    /// Asks for what a loop over `T`s will reach soon. The processor's own prefetcher stops at the end of each page.
    #[inline(always)]
    pub(crate) fn prefetch_ahead<T>(current: &T) {
        for line in 0..size_of::<T>().div_ceil(CACHE_LINE) {
            fetch(std::ptr::from_ref(current).wrapping_byte_add(AHEAD + line * CACHE_LINE));
        }
    }

    /// Writes without first reading what was there, as an ordinary store to memory outside the cache has to.
    /// Sixteen bytes at a time: eight at a time are no quicker than ordinary stores.
    #[inline(always)]
    pub(crate) fn store_past_cache<S, const N: usize>(
        room: &mut [[f32x4; N]],
        sources: &[S],
        make: impl Fn(&S) -> [f32x4; N],
    ) {
        for (slots, source) in room.iter_mut().zip(sources) {
            for (slot, words) in slots.iter_mut().zip(make(source)) {
                // SAFETY: `slot` is sixteen bytes, aligned to as many.
                unsafe { _mm_stream_ps(std::ptr::from_mut(slot).cast(), bytemuck::cast(words)) };
            }
        }
        // SAFETY: every x86-64 processor has it. It must come before anything reads what was streamed.
        unsafe { _mm_sfence() };
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod hints {
    pub(crate) fn fetch<T>(_address: *const T) {}

    pub(crate) fn prefetch_ahead<T>(_current: &T) {}

    pub(crate) fn store_past_cache<S, T>(room: &mut [T], sources: &[S], make: impl Fn(&S) -> T) {
        room.iter_mut().zip(sources).for_each(|(slot, source)| *slot = make(source));
    }
}

pub(crate) use hints::{fetch, prefetch_ahead, store_past_cache};
