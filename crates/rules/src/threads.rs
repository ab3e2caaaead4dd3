//! The one way in which ludolog uses threads: the caller works, and helpers from Rayon's pool work
//! beside it.
//!
//! Without the feature `threads`, in WebAssembly, and where the system gives no threads, the caller
//! does it all. Nothing here decides who takes which piece, so callers merge in a way that no order changes.

use std::sync::atomic::{AtomicU64, Ordering};

type Job<'a> = Box<dyn FnOnce() + Send + 'a>;

#[cfg(feature = "threads")]
mod pool {
    use super::Job;
    use rayon_core::ThreadPoolBuilder;
    use std::error::Error;
    use std::sync::LazyLock;

    pub fn size() -> Option<usize> {
        // An error without a cause only says that the pool is running already.
        static OWNER: LazyLock<Option<u32>> = LazyLock::new(|| {
            let is_running = !cfg!(target_family = "wasm")
                && !ThreadPoolBuilder::new().build_global().is_err_and(|it| it.source().is_some());
            is_running.then(std::process::id)
        });
        // A process that was forked has the pool, but none of its threads.
        let is_there = rayon_core::current_thread_index().is_some()
            || OWNER.is_some_and(|owner| owner == std::process::id());
        is_there.then(rayon_core::current_num_threads)
    }

    pub fn join(helpers: Vec<Job>, own: &mut dyn FnMut()) {
        rayon_core::in_place_scope(|scope| {
            helpers.into_iter().for_each(|job| scope.spawn(|_| job()));
            own();
        });
    }
}

#[cfg(not(feature = "threads"))]
mod pool {
    pub fn size() -> Option<usize> {
        None
    }

    pub fn join(helpers: Vec<super::Job>, own: &mut dyn FnMut()) {
        own();
        helpers.into_iter().for_each(|job| job());
    }
}

/// Starts the pool with so many threads. Otherwise it starts when it is wanted, with one for each core.
#[cfg(feature = "threads")]
pub fn start(count: usize) -> crate::Result<()> {
    let started = rayon_core::ThreadPoolBuilder::new().num_threads(count).build_global();
    started.map_err(|error| crate::Error::limit(format!("cannot start threads: {error}")))
}

/// How many threads share work that has no setting of its own.
pub fn count() -> usize {
    pool::size().unwrap_or(1)
}

/// How many of the `wanted` threads there are, with the caller's.
pub fn available(wanted: usize) -> usize {
    if wanted < 2 { 1 } else { pool::size().map_or(1, |size| wanted.min(size.max(2))) }
}

/// Runs `work` on `own` here, and on each of `others` in a thread of its own. The caller's result is the first.
pub fn each<S: Send, T: Send>(
    own: &mut S,
    others: &mut [S],
    work: impl Fn(&mut S) -> T + Sync,
) -> Vec<T> {
    if others.is_empty() {
        return vec![work(own)];
    }
    let (mut first, mut rest, work) = (None, Vec::from_iter(others.iter().map(|_| None)), &work);
    let jobs = others.iter_mut().zip(&mut rest);
    let jobs = jobs.map(|(state, result)| Box::new(move || *result = Some(work(state))) as Job);
    pool::join(jobs.collect(), &mut || first = Some(work(own)));
    first.into_iter().chain(rest.into_iter().flatten()).collect()
}

/// Runs `work` once on each thread, of `most` at most.
pub fn run<T: Send>(most: usize, work: impl Fn() -> T + Sync) -> Vec<T> {
    each(&mut (), &mut vec![(); available(most) - 1], |()| work())
}

/// Adds each of `0..steps` to the total of some thread, and gives the totals, which are at least one.
pub fn totals<T: Send>(
    steps: u64,
    empty: impl Fn() -> T + Sync,
    add: impl Fn(T, u64) -> T + Sync,
) -> Vec<T> {
    // Steps differ in length, so each thread takes the next one when it is free.
    let next = AtomicU64::new(0);
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&step| step < steps);
    let most = if steps > 1 { steps.min(count() as u64) as usize } else { 1 };
    run(most, || std::iter::from_fn(take).fold(empty(), &add))
}

/// Maps `items`, keeping their order.
pub fn map<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let parts = totals(items.len() as u64, Vec::new, |mut part, at| {
        part.push((at as usize, map(&items[at as usize])));
        part
    });
    let mut results = Vec::from_iter(items.iter().map(|_| None));
    parts.into_iter().flatten().for_each(|(at, result)| results[at] = Some(result));
    results.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_map_keeps_its_order_also_inside_another() {
        for len in [0, 1, 2, 100] {
            let items = Vec::from_iter(0..len);
            let sums =
                map(&items, |&end| map(&items[..end], |item| 2 * item).into_iter().sum::<usize>());
            assert_eq!(sums, Vec::from_iter(items.iter().map(|end| end * end - end)));
        }
    }

    #[cfg(feature = "threads")]
    #[test]
    fn helpers_work_beside_the_caller() {
        let (barrier, here) = (std::sync::Barrier::new(2), std::thread::current().id());
        let ids = run(2, || (barrier.wait(), std::thread::current().id()).1);
        assert!(ids.len() == 2 && ids[0] == here && ids[1] != here);
    }
}
