//! Holds one step or one question to the host's limits.
//!
//! Work is counted twice. The planner and updates steer by rows visited. The limit goes by what is
//! *charged*: those rows, weighed where one is much quicker or slower than usual, and without what
//! threads repeat of each other.

use super::lists::Unrolled;
use crate::rule::Clause;
use crate::settings::Settings;
use crate::store::{Values, Word};
use crate::term::Instant;
use crate::{Diagnostic, ErrorKind, Result};
use rustc_hash::FxHashSet;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

/// How many rows are visited between two looks at the limits.
pub(super) const FUEL: isize = 1 << 14;
/// The most answers that are known to have been charged for.
const MOST_PAID: usize = 1 << 18;

/// Whether an error is that of the limit on memory.
#[doc(hidden)]
pub fn is_out_of_memory(error: &crate::Error) -> bool {
    error.kind() == ErrorKind::Limit
        && error.diagnostics().iter().any(|found| found.setting() == Some("Settings::max_memory"))
}

/// The error of that limit, where no one rule is to blame.
pub(crate) fn out_of_memory(most: u64) -> crate::Error {
    let error = Diagnostic::error(format!("a tick reached the limit of {most} bytes of memory"));
    raise(error, "Settings::max_memory")
}

/// What some work has used of the limits on facts, work and time.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spent {
    facts: usize,
    charged: u64,
    time: Duration,
}

pub(crate) struct Budget {
    pub settings: Settings,
    /// The facts and bytes of what has been derived and stored.
    pub facts: usize,
    pub bytes: usize,
    values_before: usize,
    /// What the last plan left, so that many short runs add up to a look at the limits too.
    pub(super) fuel: AtomicIsize,
    /// About how many rows have been visited, and the count at which an update gives up.
    work: AtomicUsize,
    pub(super) ceiling: usize,
    /// Set at the first look, which short work never reaches.
    started: OnceLock<Instant>,
    /// Kept here because words keep their meaning for just as long as a budget lasts.
    pub(super) lists: Unrolled,
    /// Like `work`, but it is never taken, and grows only at each look at the limits.
    done: AtomicUsize,
    /// Is told the work now and then, and says whether to give up for something better.
    watchdog: Option<Box<dyn Fn(usize) -> bool + Send + Sync>>,
    gave_up: AtomicBool,
    /// The work of the plans that have finished, as `max_work` counts it.
    charged: AtomicU64,
    /// While threads share a job, what was charged before it. Their parts add up only at its end.
    before_job: AtomicU64,
    /// The aggregates that some thread has worked out in the job in hand, with their inputs.
    paid: Mutex<FxHashSet<(usize, Box<[Word]>)>>,
}

impl Budget {
    pub fn new(settings: &Settings, values: &Values) -> Self {
        let (settings, values_before) = (settings.clone(), values.bytes());
        Self {
            settings,
            facts: 0,
            bytes: 0,
            values_before,
            fuel: FUEL.into(),
            work: 0.into(),
            ceiling: usize::MAX,
            started: OnceLock::new(),
            lists: Unrolled::default(),
            done: 0.into(),
            watchdog: None,
            gave_up: false.into(),
            charged: 0.into(),
            before_job: u64::MAX.into(),
            paid: Mutex::default(),
        }
    }

    /// One for work that goes on from some other. The time between them does not count.
    pub fn after(spent: Spent, settings: &Settings, values: &Values) -> Self {
        let started = settings.max_time.and_then(|_| Instant::now().checked_sub(spent.time));
        let started = started.map_or_else(OnceLock::new, OnceLock::from);
        Self {
            facts: spent.facts,
            charged: spent.charged.into(),
            started,
            ..Self::new(settings, values)
        }
    }

    pub fn spent(&self) -> Spent {
        let time = self.started.get().map_or(Duration::ZERO, Instant::elapsed);
        Spent { facts: self.facts, charged: self.charged.load(Ordering::Relaxed), time }
    }

    pub(super) fn fuel(&self) -> isize {
        self.fuel.load(Ordering::Relaxed)
    }

    pub fn work(&self) -> usize {
        self.work.load(Ordering::Relaxed)
    }

    pub fn spend(&self, rows: usize) {
        self.work.fetch_add(rows, Ordering::Relaxed);
    }

    pub(super) fn charge(&self, work: u64) {
        self.charged.fetch_add(work, Ordering::Relaxed);
    }

    /// Checks the limit on work, counting some that is not charged yet.
    pub(super) fn check_charged(&self, clause: &Clause, owed: u64) -> Result<()> {
        let most = self.settings.max_work;
        let [all, before] = [&self.charged, &self.before_job].map(|it| it.load(Ordering::Relaxed));
        if all.min(before) + owed > most {
            Err(beyond(clause, format!("{most} units of work"), "Settings::max_work"))
        } else {
            Ok(())
        }
    }

    /// Runs a job on several threads. If it gives nothing, one thread will do it, so it is free.
    #[cfg(feature = "threads")]
    pub(super) fn on_threads<T>(&self, job: impl FnOnce() -> Option<T>) -> Option<T> {
        let before = self.charged.load(Ordering::Relaxed);
        self.before_job.store(before, Ordering::Relaxed);
        let outcome = job();
        self.before_job.store(u64::MAX, Ordering::Relaxed);
        *self.paid.lock().unwrap_or_else(PoisonError::into_inner) = FxHashSet::default();
        if outcome.is_none() {
            self.charged.store(before, Ordering::Relaxed);
        }
        outcome
    }

    /// Whether another thread has worked out an aggregate for these inputs too.
    pub(super) fn is_repeated(&self, aggregate: usize, inputs: &[Word]) -> bool {
        let mut paid = self.paid.lock().unwrap_or_else(PoisonError::into_inner);
        if paid.len() == MOST_PAID {
            paid.clear();
        }
        !paid.insert((aggregate, inputs.into()))
    }

    /// The work since the last call.
    pub fn take_work(&self) -> u64 {
        self.work.swap(0, Ordering::Relaxed) as u64
    }

    /// Checks the ceiling, counting `rows` that are not spent yet. Its error reaches no user.
    pub(super) fn check_work(&self, rows: usize) -> Result<()> {
        if self.work().saturating_add(rows) > self.ceiling {
            Err(crate::Error::limit("an update gave up"))
        } else {
            Ok(())
        }
    }

    /// The work so far, as of the last look at the limits.
    pub fn done(&self) -> usize {
        self.done.load(Ordering::Relaxed)
    }

    /// Does some work, unless `watchdog` stops it. That is told now and then how much has been done.
    pub fn watched<T>(
        &mut self,
        watchdog: impl Fn(usize) -> bool + Send + Sync + 'static,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let (before, sizes) = (self.done(), (self.facts, self.bytes));
        self.watchdog = Some(Box::new(move |work| watchdog(work.wrapping_sub(before))));
        let outcome = work(self);
        self.watchdog = None;
        if outcome.is_err() {
            (self.facts, self.bytes) = sizes;
        }
        if std::mem::take(self.gave_up.get_mut()) { Ok(None) } else { outcome.map(Some) }
    }

    pub(super) fn check_watchdog(&self, more: usize) -> Result<()> {
        let work = self.done.fetch_add(more, Ordering::Relaxed).wrapping_add(more);
        if self.watchdog.as_ref().is_some_and(|watchdog| watchdog(work)) {
            self.gave_up.store(true, Ordering::Relaxed);
            return Err(Diagnostic::error("evaluation gave way").kind(ErrorKind::Cancelled).into());
        }
        Ok(())
    }

    /// Checks the limits on size, counting `facts` and `bytes` that are not stored yet.
    pub fn check_size(
        &self,
        clause: &Clause,
        values: &Values,
        facts: usize,
        bytes: usize,
    ) -> Result<()> {
        let Settings { max_facts, max_memory, cancel, .. } = &self.settings;
        if cancel.as_ref().is_some_and(|cancel| cancel.is_cancelled()) {
            return Err(Diagnostic::error("evaluation was cancelled")
                .kind(ErrorKind::Cancelled)
                .into());
        }
        let stored = self.bytes + values.bytes().saturating_sub(self.values_before);
        if (self.facts + facts) as u64 > *max_facts {
            Err(beyond(clause, format!("{max_facts} facts"), "Settings::max_facts"))
        } else if stored.saturating_add(bytes) as u64 > self.settings.room() {
            Err(beyond(clause, format!("{max_memory} bytes of memory"), "Settings::max_memory"))
        } else {
            Ok(())
        }
    }

    pub fn check_time(&self, clause: &Clause) -> Result<()> {
        match self.settings.max_time {
            Some(most) if self.started.get_or_init(Instant::now).elapsed() > most => {
                Err(beyond(clause, format!("{} seconds", most.as_secs_f64()), "Settings::max_time"))
            }
            _ => Ok(()),
        }
    }

    pub fn check_depth(&self, clause: &Clause, depth: usize) -> Result<()> {
        let most = self.settings.max_depth;
        if depth as u64 > most {
            Err(beyond(clause, format!("{most} calls in one chain"), "Settings::max_depth"))
        } else {
            Ok(())
        }
    }

    pub fn check_rounds(&self, clause: &Clause, rounds: u64) -> Result<()> {
        let most = self.settings.max_rounds;
        if rounds > most {
            Err(beyond(clause, format!("{most} rounds"), "Settings::max_rounds"))
        } else {
            Ok(())
        }
    }
}

fn beyond(clause: &Clause, limit: String, setting: &'static str) -> crate::Error {
    let error =
        clause.source.error(clause.span, format!("{} reached the limit of {limit}", clause.label));
    raise(error, setting)
}

fn raise(error: Diagnostic, setting: &'static str) -> crate::Error {
    error.limited_by(setting).help_host(format!("bound what grows, or raise `{setting}`")).into()
}
