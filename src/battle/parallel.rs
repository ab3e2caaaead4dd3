//! The two shapes of parallel work, each with its twin for builds without threads.

#[cfg(feature = "threads")]
use rayon::prelude::*;
#[cfg(feature = "threads")]
use std::sync::atomic::{AtomicU64, Ordering};

/// Maps `items`, keeping their order.
pub(crate) fn map_in_parallel<T: Sync, R: Send>(
    items: &[T],
    map: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    #[cfg(feature = "threads")]
    if items.len() > 1 {
        return items.par_iter().map(&map).collect();
    }
    items.iter().map(map).collect()
}

/// Adds each of `0..steps` to some total, and merges the totals. Order must not matter.
#[cfg_attr(not(feature = "threads"), expect(unused_variables, reason = "one total needs no merge"))]
pub(super) fn total_in_parallel<T: Send>(
    steps: u64,
    empty: impl Fn() -> T + Sync,
    add: impl Fn(T, u64) -> T + Sync,
    merge: impl Fn(T, T) -> T + Sync,
) -> T {
    #[cfg(feature = "threads")]
    if steps > 1 {
        // Steps differ in length, so each thread takes the next one when it is free.
        let next = AtomicU64::new(0);
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&step| step < steps);
        let total = |_| std::iter::from_fn(take).fold(empty(), &add);
        return (0..rayon::current_num_threads()).into_par_iter().map(total).reduce(&empty, &merge);
    }
    (0..steps).fold(empty(), add)
}

/// How many threads share the work.
pub(crate) fn thread_count() -> usize {
    #[cfg(feature = "threads")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "threads"))]
    1
}
