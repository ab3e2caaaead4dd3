//! What a user asks of a chart, and the answers.

use super::combination::too_large;
use super::profile::SideView;
use super::region::Region;
use super::search::{Goal, Search, Stop, find};
use super::system::System;
use super::{Bound, Combination, MAX_SIZE, Side};
use crate::facts::{Chart, TypeId};
use crate::lp::{Deadline, TIME_LIMIT};
use crate::{Diagnostic, Error, Result};
use std::ops::{self, RangeBounds};
use std::time::Duration;

/// The standard questions, each with the bound on every entry.
const STANDARD: [(&str, Side, &str); 8] = [
    ("best-defense", Side::Defense, "<=1/2"),
    ("solid-defense", Side::Defense, "<=1"),
    ("neutral-defense", Side::Defense, "=1"),
    ("weak-defense", Side::Defense, ">=1"),
    ("worst-defense", Side::Defense, ">=2"),
    ("best-attack", Side::Attack, ">=2"),
    ("solid-attack", Side::Attack, ">=1"),
    ("worst-attack", Side::Attack, "<=1/2"),
];

/// A search for the smallest combination whose profile meets some bounds.
///
/// Types must be those of the question's own chart.
///
/// ```
/// use ludolog::chart::{Question, Side};
///
/// let chart = ludolog::facts::Chart::gen6();
/// let mut question = Question::new(&chart, Side::Defense);
/// question
///     .every("<=1".parse()?)
///     .bound(chart.find_type("ground")?, "=0".parse()?)
///     .ban(chart.find_type("dragon")?);
/// let wall = question.solve()?.expect("there is such a combination");
/// assert_eq!(wall.display(&chart).to_string(), "water+ground+flying+steel");
/// assert_eq!(question.combinations(wall.size()).count(), 1);
/// # Ok::<(), ludolog::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Question<'a> {
    pub(super) chart: &'a Chart,
    pub(super) side: Side,
    every: Vec<Bound>,
    own: Vec<Vec<Bound>>,
    /// The fewest of each type.
    pub(super) required: Vec<u32>,
    /// The most of each type, where there is a most.
    pub(super) allowed: Vec<Option<u32>>,
    pub(super) least: u32,
    pub(super) most: Option<u32>,
    pub(super) time_limit: Duration,
}

impl<'a> Question<'a> {
    /// A question with no bounds yet.
    pub fn new(chart: &'a Chart, side: Side) -> Self {
        let types = chart.types().len();
        Self {
            chart,
            side,
            every: Vec::new(),
            own: vec![Vec::new(); types],
            required: vec![0; types],
            allowed: vec![None; types],
            least: 1,
            most: None,
            time_limit: TIME_LIMIT,
        }
    }

    /// The names of the standard questions, such as `best-defense`.
    pub fn names() -> impl Iterator<Item = &'static str> {
        STANDARD.iter().map(|question| question.0)
    }

    /// A standard question. Its name may be in any case, with `_` for `-`.
    pub fn named(chart: &'a Chart, name: &str) -> Result<Self> {
        let plain = name.to_lowercase().replace('_', "-");
        let Some((_, side, bound)) = STANDARD.iter().find(|question| question.0 == plain) else {
            let names: Vec<_> = Self::names().collect();
            let error = Diagnostic::error(format!("no question is named `{name}`"));
            let note = format!("the questions are {}", names.join(", "));
            return Err(error.suggest(name, names).note(note).into());
        };
        Ok(Self { every: vec![bound.parse()?], ..Self::new(chart, *side) })
    }

    /// Adds a bound on every entry that has no bound of its own.
    pub fn every(&mut self, bound: Bound) -> &mut Self {
        self.every.push(bound);
        self
    }

    /// Adds a bound on one entry, which then stands outside [`every`](Self::every).
    pub fn bound(&mut self, entry: TypeId, bound: Bound) -> &mut Self {
        self.own[entry.index()].push(bound);
        self
    }

    /// Asks for at least `count` members of a type.
    pub fn require(&mut self, member: TypeId, count: u32) -> &mut Self {
        let required = &mut self.required[member.index()];
        *required = count.max(*required);
        self
    }

    /// Asks for no member of a type.
    pub fn ban(&mut self, member: TypeId) -> &mut Self {
        self.allowed[member.index()] = Some(0);
        self
    }

    /// Asks for no type to repeat.
    pub fn distinct(&mut self) -> &mut Self {
        self.allowed.iter_mut().for_each(|allowed| *allowed = allowed.or(Some(1)));
        self
    }

    /// Keeps the number of members in a range: `3..`, `..=6` or `9..=9`.
    pub fn size(&mut self, range: impl RangeBounds<u32>) -> &mut Self {
        self.least = self.least.max(match range.start_bound() {
            ops::Bound::Included(&least) => least,
            ops::Bound::Excluded(&below) => below.saturating_add(1),
            ops::Bound::Unbounded => 0,
        });
        let most = match range.end_bound() {
            ops::Bound::Included(&most) => Some(most),
            ops::Bound::Excluded(&above) => Some(above.saturating_sub(1)),
            ops::Bound::Unbounded => None,
        };
        self.most = self.most.into_iter().chain(most).min();
        self
    }

    /// Sets how long each search may run. The default is 60 s.
    pub fn time_limit(&mut self, limit: Duration) -> &mut Self {
        self.time_limit = limit;
        self
    }

    /// Finds a smallest combination. `None` is a proof that nothing meets the question, and
    /// [`conflict`](Self::conflict) says why. A search that a limit cuts short is an error.
    pub fn solve(&self) -> Result<Option<Combination>> {
        let deadline = Deadline::after(self.time_limit);
        let found = self.system(deadline).and_then(|system| find(system, Goal::Smallest, deadline));
        found.map_err(|stop| stop.error(deadline))
    }

    /// Every combination of one size that meets the question, each once, as it is found.
    ///
    /// If a limit cuts the list short, its last item is an error. Only time spent searching counts.
    pub fn combinations(&self, size: u32) -> Combinations {
        let deadline = Deadline::after(self.time_limit);
        let system = self.clone().size(size..=size).system(deadline);
        let search = system.map(Search::everywhere).map_err(|stop| stop.error(deadline));
        Combinations { search: Some(search), limit: self.time_limit, left: deadline.left() }
    }

    /// The bounds that hold for one entry.
    pub(super) fn bounds(&self, entry: usize) -> &[Bound] {
        if self.own[entry].is_empty() { &self.every } else { &self.own[entry] }
    }

    pub(super) fn system(&self, deadline: Deadline) -> Result<System, Stop> {
        if self.least > MAX_SIZE || self.required.iter().any(|&count| count > MAX_SIZE) {
            return Err(Stop::Size);
        }
        let table = SideView::new(self.chart, self.side);
        let region = Region::new(&self.required, &self.allowed, self.least, self.most);
        System::new(table, |entry| self.bounds(entry), region, deadline).ok_or(Stop::Time)
    }
}

impl Stop {
    pub(super) fn error(self, deadline: Deadline) -> Error {
        match self {
            Self::Time | Self::Effort => deadline.error(),
            Self::Size => too_large(),
        }
    }
}

/// The stream that [`Question::combinations`] returns.
pub struct Combinations {
    /// `None` once the stream has ended.
    search: Option<Result<Search>>,
    limit: Duration,
    left: Duration,
}

impl Iterator for Combinations {
    type Item = Result<Combination>;

    fn next(&mut self) -> Option<Self::Item> {
        let search = match self.search.as_mut()? {
            Ok(search) => search,
            Err(_) => return self.search.take()?.err().map(Err),
        };
        let deadline = Deadline::after(self.left);
        let found = search.next(deadline);
        self.left = deadline.left();
        if !matches!(found, Ok(Some(_))) {
            self.search = None;
        }
        found.map_err(|stop| stop.error(Deadline::after(self.limit))).transpose()
    }
}

impl std::fmt::Debug for Combinations {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Combinations").finish_non_exhaustive()
    }
}
