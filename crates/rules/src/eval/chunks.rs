//! Deals the groups of a job out in chunks, to as many threads as it is worth.
//!
//! A job starts on the calling thread, and is shared only once it has proved to be long.

use crate::settings::{Optimisation, Settings};
use crate::threads;
use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Waking a thread pays for a job that is expected to visit this many more rows.
const LONG: usize = 20_000;
const CHUNKS_A_THREAD: usize = 64;

/// One thread's way to the groups that nobody has taken yet.
pub(super) struct Chunks<'a> {
    next: &'a AtomicUsize,
    groups: usize,
    size: usize,
    /// Before the job is shared, the expected work at which it should be.
    long: Option<usize>,
    /// The first group of the chunk that this thread took last.
    latest: Cell<usize>,
}

impl Chunks<'_> {
    /// More groups for a thread that has `spent` so much work on the earlier ones.
    pub fn take(&self, spent: usize) -> Option<Range<usize>> {
        let done = self.next.load(Ordering::Relaxed).min(self.groups);
        if done > 0 && self.long.is_some_and(|long| spent / done * (self.groups - done) >= long) {
            return None;
        }
        let start = self.next.fetch_add(self.size, Ordering::Relaxed);
        self.latest.set(start);
        (start < self.groups).then(|| start..self.groups.min(start + self.size))
    }
}

/// Runs `work` until every group has been taken or one run fails. The calling thread works on
/// `own`, and each other one on a `spare`. It gives those, and the outcome of every run or the
/// failure of the earliest chunk.
pub(super) fn share<S: Send, T: Send, E: Send>(
    settings: &Settings,
    groups: usize,
    own: &mut S,
    spare: impl Fn(&S) -> S,
    work: impl Fn(&mut S, &Chunks) -> Result<T, E> + Sync,
) -> (Vec<S>, Result<Vec<T>, E>) {
    let (next, threads) = (AtomicUsize::new(0), settings.threads.min(groups));
    let size = groups.div_ceil(threads.clamp(1, 64) * CHUNKS_A_THREAD);
    let work = |state: &mut S, long| {
        let chunks = Chunks { next: &next, groups, size, long, latest: Cell::new(0) };
        // After a failure, the other threads find no more work either.
        let outcome = work(state, &chunks).inspect_err(|_| next.store(groups, Ordering::Relaxed));
        (chunks.latest.get(), outcome)
    };
    let long = if settings.uses(Optimisation::SmallJobsInline) { LONG } else { 0 };
    let (mut outcomes, mut spares) = (vec![work(own, Some(long))], Vec::new());
    if next.load(Ordering::Relaxed) < groups {
        spares.resize_with(threads::available(threads) - 1, || spare(own));
        outcomes.extend(threads::each(own, &mut spares, |state| work(state, None)));
    }
    outcomes.sort_by_key(|&(latest, _)| latest);
    (spares, outcomes.into_iter().map(|(_, outcome)| outcome).collect())
}
