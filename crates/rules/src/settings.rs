//! What a host can adjust about evaluation.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// How a [`World`](super::World) evaluates. Each limit applies afresh to every step or question.
///
/// ```
/// use ludolog_rules::{ErrorKind, Program, World};
///
/// let mut world = World::new(&Program::compile("up(0). up(X + 1) :- up(X).")?);
/// world.settings_mut().max_rounds = 1_000;
/// assert_eq!(world.evaluate().unwrap_err().kind(), ErrorKind::Limit);
/// # Ok::<(), ludolog_rules::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The most facts that may be derived. 200,000,000 by default.
    pub max_facts: u64,
    /// The most rounds that one group of recursive rules may take. 10,000,000 by default.
    pub max_rounds: u64,
    /// The most calls that may wait for each other in one chain. 10,000,000 by default.
    pub max_depth: u64,
    /// The most bytes that new facts and values may take, on all threads together. 2 GiB by default.
    pub max_memory: u64,
    /// The most work, counted in about as many rows visited. 3,000,000,000 by default.
    pub max_work: u64,
    /// The longest that evaluation may take. None by default, since it depends on the machine.
    pub max_time: Option<Duration>,
    /// Stops evaluation from another thread.
    pub cancel: Option<Cancel>,
    /// What `random/3` depends on besides its key.
    pub seed: u64,
    /// Makes arithmetic without a result an error instead of a warning.
    pub strict: bool,
    /// Makes a broken `never`, key or type a warning instead of an error, and plays on. Of facts
    /// that clash the first in the total order stands, and one of the wrong type is dropped.
    /// A playtest then also plays on after arithmetic without a result.
    pub lenient: bool,
    /// How many threads a large rule may use, with the feature `threads`. 1 by default.
    pub threads: usize,
    /// How many ticks before the latest one [`why`](super::World::why) can explain. 0 by default.
    pub history: usize,
    /// Times each rule, for [`profile`](super::World::profile). A simulation of a game then plays by
    /// its rules, without machine code, and says what each has cost.
    pub profile: bool,
    /// Makes arithmetic without a result count as a broken declaration.
    pub(super) playtest: bool,
    #[doc(hidden)]
    pub disabled: Vec<Optimisation>,
    /// The part of `max_memory` that is not this world's to use: other threads' shares, and what
    /// its caller keeps.
    #[doc(hidden)]
    pub reserved: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_facts: 200_000_000,
            max_rounds: 10_000_000,
            max_depth: 10_000_000,
            max_memory: 2 << 30,
            max_work: 3_000_000_000,
            max_time: None,
            cancel: None,
            seed: 0,
            strict: false,
            lenient: false,
            threads: 1,
            history: 0,
            profile: false,
            playtest: false,
            disabled: Vec::new(),
            reserved: 0,
        }
    }
}

impl Settings {
    /// The bytes that this world may use.
    #[doc(hidden)]
    #[inline]
    pub fn room(&self) -> u64 {
        self.max_memory.saturating_sub(self.reserved)
    }

    /// Keeps one of so many equal shares of those.
    #[doc(hidden)]
    pub fn share_memory(&mut self, among: usize) {
        self.reserved += self.room() - self.room() / among as u64;
    }

    pub(super) fn uses(&self, optimisation: Optimisation) -> bool {
        !self.disabled.contains(&optimisation)
    }
}

/// A shortcut that tests switch off to show that it changes no answer. Not part of the API.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Optimisation {
    /// Joining only the facts that are new in each round.
    SemiNaive,
    /// Choosing the join order from the sizes of the relations.
    JoinOrder,
    /// Intersecting and copying whole sets.
    WholeSets,
    /// Stopping at the first match once the head is known.
    FirstMatch,
    /// Remembering what aggregates and host predicates answered.
    Memo,
    /// Deriving only what a goal can use.
    Demand,
    /// Passing on the best `#min` or `#max` values first.
    BestFirst,
    /// Following a change instead of deriving its readers afresh.
    Updates,
    /// Keeping the ranks of a cycle's facts and the totals of aggregates, for later updates.
    Summaries,
    /// Sparing small jobs the threads and the sorting that pay only for large ones.
    SmallJobsInline,
    /// Looking rows up by computed keys, parts of compounds and ranges.
    Narrowing,
    /// Solving a sum for a column, where all are integers.
    Solving,
    /// Answering an aggregate under a comparison from its matches in order.
    OrderedAggregates,
    /// Making a plan again when it has done far more work than was expected.
    Replanning,
    /// Running only the rules whose constants a new fact has.
    WakeByConstants,
    /// Passing on `#min` or `#max` values that keep improving in the order of their dependencies.
    DependencyOrder,
    /// Finding the items of a long list without walking it.
    UnrolledLists,
    /// Evaluating everything beside a goal that takes long, in case that is quicker.
    Alternative,
    /// Running ops over many matches at once, a column at a time.
    Columns,
    /// Closing a cycle at a hub from whichever side has fewer rows.
    Forks,
    /// Closing a recursion for one key at a time, where it hands the key on.
    KeyByKey,
    /// Running such a recursion's rules once for all keys, where they make no use of the key.
    SharedSteps,
    /// Restricting a relation that grows large by any finished relation that it is joined with.
    WideDemand,
    /// Playing a game by compiled ticks, and not by handing each stratum to the bulk engine.
    CompiledTicks,
    /// Making machine code of those.
    MachineCode,
}

impl Optimisation {
    /// Every one of them.
    pub const ALL: [Self; 25] = [
        Self::SemiNaive,
        Self::JoinOrder,
        Self::WholeSets,
        Self::FirstMatch,
        Self::Memo,
        Self::Demand,
        Self::BestFirst,
        Self::Updates,
        Self::Summaries,
        Self::SmallJobsInline,
        Self::Narrowing,
        Self::Solving,
        Self::OrderedAggregates,
        Self::Replanning,
        Self::WakeByConstants,
        Self::DependencyOrder,
        Self::UnrolledLists,
        Self::Alternative,
        Self::Columns,
        Self::Forks,
        Self::KeyByKey,
        Self::SharedSteps,
        Self::WideDemand,
        Self::CompiledTicks,
        Self::MachineCode,
    ];
}

/// A switch that stops evaluation. Its clones are the same switch.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>, Option<fn() -> bool>);

impl Cancel {
    /// A switch that is also thrown when `asked` says so. Work calls that often, on each of its
    /// threads, so a host that has no thread to spare can look there for an interruption.
    pub fn polling(asked: fn() -> bool) -> Self {
        Self(Arc::default(), Some(asked))
    }

    /// Makes evaluation fail soon with [`Cancelled`](crate::ErrorKind::Cancelled), until reset.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Lets evaluation run again.
    pub fn reset(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    /// Whether the switch is on.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        if self.1.is_some_and(|asked| asked()) {
            self.cancel();
        }
        self.0.load(Ordering::Relaxed)
    }
}
