//! The two shapes of parallel work, each with its twin for builds without threads.

#[cfg(feature = "threads")]
use rayon::prelude::*;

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
        return (0..steps).into_par_iter().fold(&empty, &add).reduce(&empty, &merge);
    }
    (0..steps).fold(empty(), add)
}

/// How many threads share the work.
#[cfg(feature = "cli")]
pub(crate) fn thread_count() -> usize {
    #[cfg(feature = "threads")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "threads"))]
    1
}
