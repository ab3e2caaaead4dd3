//! Other ways to a goal's answers, tried on a copy of the world while the likeliest one runs.
//!
//! An alternative has turns, which go by counts of work. In one kind it evaluates everything that the goal
//! reads, with as much work as the goal has had. In the other it evaluates a wide rewriting, with a
//! share of that work which halves each time. It keeps the strata that it finishes.

use super::World;
use crate::check::{self, Goal};
use crate::demand::Breadth;
use crate::eval::Budget;
use crate::rule::RelationId;
use crate::settings::Optimisation;
use crate::store::Relation;
use crate::term::Term;
use crate::{ErrorKind, Result, Source};
use std::sync::{Arc, Mutex};

/// The least work that is allowed in a turn.
pub(super) const HEAD_START: usize = 1 << 16;
/// Each turn is allowed this many times the work of the one before.
pub(super) const GROWTH: usize = 4;
/// What the first wide turn is allowed for each row that is read.
const PER_ROW: usize = 8;
const NEVER: usize = usize::MAX;

/// Which way finished first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Own,
    /// All that the goal reads is up to date.
    Whole,
    /// The goal's relation is derived.
    Wide,
}

pub(super) struct Alternative {
    /// `None` once it has no more turns, so that the original need not share its storage.
    world: Option<World>,
    goal: (Source, Term, RelationId),
    /// The most warnings with which it may win. What is wrong in a part that the goal does not
    /// need is not the goal's to report.
    warnings: usize,
    /// The work at which the whole has its next turn, and what that is.
    whole: (usize, Vec<RelationId>),
    /// The work at which the wide rewriting has its next turn, and how much it is allowed then.
    wide: (usize, usize),
    /// The stratum that the wide rewriting must restrict to be of use.
    large: Option<usize>,
    won: Option<Outcome>,
    work: u64,
}

impl Alternative {
    /// An alternative without turns. It may have any number of `warnings` if the goal needs all that it reads.
    pub fn new(world: World, goal: &Goal, warnings: Option<usize>) -> Self {
        Self {
            goal: (goal.rules[0].clause.source.clone(), goal.body.clone(), goal.relation),
            warnings: warnings.unwrap_or(usize::MAX),
            world: Some(world),
            whole: (NEVER, Vec::new()),
            wide: (NEVER, 0),
            large: None,
            won: None,
            work: 0,
        }
    }

    pub fn try_whole(&mut self, goal: &Goal, after: usize) {
        self.whole = (after, goal.catalog.read_by(&goal.rules));
    }

    /// `rows` is how many are read by the work that it races.
    pub fn try_wide(&mut self, rows: usize, after: usize, large: Option<usize>) {
        let Some(world) = self.world.as_ref().filter(|it| it.restricts(Breadth::Wide)) else {
            return;
        };
        let allowed = HEAD_START + PER_ROW * rows;
        let eager = large.is_some() && !world.settings.uses(Optimisation::SmallJobsInline);
        (self.wide, self.large) = ((after.max(GROWTH * allowed), allowed), large);
        if eager {
            self.turn(self.wide.0);
        }
    }

    /// Takes the turns that are due, and says whether it has finished.
    fn turn(&mut self, work: usize) -> bool {
        let Some(world) = self.world.as_mut().filter(|_| self.won.is_none()) else {
            return self.won.is_some();
        };
        let (before, mut won) = (world.work, None);
        if work >= self.whole.0 {
            let mut budget = Budget::new(&world.settings, &world.values);
            let outcome = world.refresh_within(&self.whole.1, work, &mut budget).ok();
            self.whole.0 = outcome.map_or(NEVER, |_| work.saturating_mul(GROWTH));
            won = outcome.filter(|&won| won).map(|_| Outcome::Whole);
        }
        if work >= self.wide.0 && won.is_none() {
            let (allowed, (source, body, relation)) = (self.wide.1, &self.goal);
            let goal = world.tables.split_off(world.given.len());
            let outcome = Budget::new(&world.settings, &world.values).watched(
                move |work| work > allowed,
                |budget| world.answer_widely((source, body), self.large, budget),
            );
            world.tables.splice(world.given.len().., goal);
            self.wide = match outcome {
                Ok(None) => {
                    (self.wide.0.saturating_mul(2 * GROWTH), allowed.saturating_mul(GROWTH))
                }
                _ => (NEVER, 0),
            };
            if let Ok(Some(Some(answers))) = outcome {
                (world.tables[*relation], won) = (answers, Some(Outcome::Wide));
            }
        }
        self.work += world.work - before;
        let is_over = won.is_none() && self.whole.0.min(self.wide.0) == NEVER;
        if is_over || world.notes.warnings.len() > self.warnings {
            (self.world, won) = (None, None);
        }
        self.won = won;
        won.is_some()
    }

    /// Takes every kind of turn that it still has, with at least so much work.
    fn last_turn(&mut self, work: usize) {
        if self.wide.0 < NEVER {
            self.wide = (0, self.wide.1.max(work));
        }
        self.turn(if self.whole.0 < NEVER { self.whole.0.max(work) } else { work });
    }
}

impl World {
    /// Does some work, unless an alternative finishes first. Then this becomes the alternative's world. It also
    /// gives the work that was done beside the alternative, and the alternative's world if that is left over.
    pub(super) fn race(
        &mut self,
        alternative: Alternative,
        budget: &mut Budget,
        work: impl FnOnce(&mut Self, &mut Budget) -> Result<()>,
    ) -> Result<(Outcome, usize, Option<Self>)> {
        let (has_won, started) = (alternative.won.is_some(), budget.done());
        let alternative = Arc::new(Mutex::new(alternative));
        let shared = alternative.clone();
        // While one thread runs the alternative, the others go on.
        let watchdog =
            move |work| shared.try_lock().is_ok_and(|mut alternative| alternative.turn(work));
        let done = if has_won { Ok(None) } else { budget.watched(watchdog, |it| work(self, it)) };
        let (mut alternative, spent) =
            (alternative.lock().expect("no turn panics"), budget.done() - started);
        // Another way may well fit where this one does not.
        if done.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit) {
            alternative.last_turn(spent);
        }
        self.work += alternative.work;
        match (alternative.won, alternative.world.take()) {
            (Some(outcome), Some(world)) if !matches!(done, Ok(Some(()))) => {
                *self = Self { work: self.work, ..world };
                *budget = Budget::new(&self.settings, &self.values);
                Ok((outcome, spent, None))
            }
            (_, world) => done.map(|_| (Outcome::Own, spent, world)),
        }
    }

    /// A goal's answers by its wide rewriting, unless that needs all of the `large` stratum.
    fn answer_widely(
        &mut self,
        (source, body): (&Source, &Term),
        large: Option<usize>,
        budget: &mut Budget,
    ) -> Result<Option<Relation>> {
        // It is rewritten again once what it reads is finished, since sizes guide the rewriting.
        loop {
            let now = self.tick();
            let mut goal = check::goal(
                (source, body.clone()),
                &self.program.0.catalog,
                &mut self.values,
                now,
            )?;
            let Some(demand) = self.demand(&mut goal, Breadth::Wide) else { return Ok(None) };
            let due = self.maintenance.due(&self.program.0, goal.catalog.read_by(&demand.rules));
            if large.is_some_and(|at| due.contains(&at)) {
                return Ok(None);
            } else if due.is_empty() {
                self.derive_goal(&goal, demand.rules, &demand.given, budget)?;
                return Ok(Some(self.tables[goal.relation].clone()));
            }
            due.into_iter().try_for_each(|at| self.refresh_stratum(at, budget))?;
        }
    }
}
