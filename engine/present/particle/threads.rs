//! Sharing chunks out among threads, so that each gets the same ones in every pass. A chunk that moves to a core
//! with another cache costs twice as much as one that stays.

use std::sync::Mutex;

use rayon::prelude::*;

/// Below so many particles, waking other threads costs more than it saves.
pub(super) const MIN_PARALLEL: usize = 16_384;

/// The order in which a thread goes through its share. A pass that turns round meets first what is still in cache.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Traversal {
    Forwards,
    Backwards,
}

/// Does `work` on every item. A thread that has finished its share helps with the others', from their far ends.
pub(super) fn for_each_parallel<T: Send>(
    items: &mut [T],
    traversal: Traversal,
    on_threads: bool,
    work: impl Fn(&mut T) + Sync,
) {
    if !on_threads || items.is_empty() {
        return items.iter_mut().for_each(work);
    }
    let each = items.len().div_ceil(rayon::current_num_threads());
    let shares: Vec<_> = items.chunks_mut(each).map(|share| Mutex::new(share.iter_mut())).collect();
    (0..shares.len()).into_par_iter().for_each(|_| {
        let own = rayon::current_thread_index().unwrap_or(0);
        for step in 0..shares.len() {
            let next = || {
                let mut share = shares[(own + step) % shares.len()].lock().ok()?;
                if (traversal == Traversal::Forwards) == (step == 0) { share.next() } else { share.next_back() }
            };
            std::iter::from_fn(next).for_each(&work);
        }
    });
}
