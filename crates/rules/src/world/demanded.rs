//! Answers a goal from the part of the program that it leads to, while that is the cheaper way.
//!
//! Nothing can tell in advance whether it is. So the likelier way goes first, and once it has taken
//! long an [`Alternative`] tries the others beside it. Constants and small relations are likely to help,
//! and large relations are not.

use super::World;
use super::alternative::{Alternative, GROWTH, HEAD_START, Outcome};
use crate::check::Goal;
use crate::demand::{self, Breadth, Demand};
use crate::eval::Budget;
use crate::rule::RelationId;
use crate::settings::Optimisation;
use crate::{ErrorKind, Result};

/// The work before the whole is first tried, for each given fact.
const PER_FACT: usize = 4;
/// The work that rewriting and planning a goal is counted as.
const SETTING_UP: usize = 1 << 10;
/// The work that copying a world is counted as, for each of its relations.
const COPYING: usize = 64;

impl World {
    /// Derives the goal's relation from a part of the program, or says that the whole is better.
    pub(super) fn derive_on_demand(
        &mut self,
        goal: &mut Goal,
        budget: &mut Budget,
    ) -> Result<bool> {
        self.derive_part(goal, Breadth::Narrow, budget)
    }

    fn derive_part(
        &mut self,
        goal: &mut Goal,
        breadth: Breadth,
        budget: &mut Budget,
    ) -> Result<bool> {
        let Some(mut demand) = self.demand(goal, breadth) else {
            return self.refresh_or_answer(goal, goal.catalog.read_by(&goal.rules), true, budget);
        };
        let head_start = match self.settings.uses(Optimisation::SmallJobsInline) {
            true => HEAD_START + PER_FACT * self.given.iter().map(|rows| rows.len()).sum::<usize>(),
            false => 0,
        };
        // What is evaluated whole is kept for later goals. So that goes first if it is quick, and
        // again whenever the goals that did without it have cost much more.
        let (before, (demanded, due)) = (budget.done(), self.notes.demanded);
        if !demand.opened.is_empty() && demanded >= due && head_start > 0 {
            let allowed = demanded.max(head_start);
            if self.refresh_within(&demand.opened, allowed, budget)? {
                self.notes.demanded = (0, 0);
                let Some(rest) = self.demand(goal, breadth) else {
                    return self.derive_part(goal, breadth, budget);
                };
                demand = rest;
            } else {
                self.notes.demanded.1 = allowed.saturating_mul(GROWTH);
            }
        }
        let reads = goal.catalog.read_by(&demand.rules);
        if self.refresh_or_answer(goal, reads.clone(), false, budget)? {
            return Ok(true);
        }

        let Demand { rules, given, opened, mut unguarded } = demand;
        unguarded.retain(|clause| !self.notes.warned.contains(clause));
        let notes = (!unguarded.is_empty()).then(|| self.notes.clone());
        let derive =
            |world: &mut Self, budget: &mut _| world.derive_goal(goal, rules, &given, budget);
        let (outcome, spent) = if self.settings.uses(Optimisation::Alternative) {
            let warnings = Some(self.notes.warnings.len());
            let mut alternative = Alternative::new(self.clone(), goal, warnings);
            alternative.try_whole(goal, head_start.max(GROWTH * (budget.done() - before)));
            alternative.try_wide(self.rows_in(&reads), 0, None);
            self.race(alternative, budget, derive).map(|it| (it.0, it.1))?
        } else {
            derive(self, budget).map(|()| (Outcome::Own, 0))?
        };
        let is_doubtful = unguarded.iter().any(|clause| self.notes.warned.contains(clause));
        if let Some(notes) = notes.filter(|_| is_doubtful && outcome == Outcome::Own) {
            self.notes = notes;
            return self.derive_part(goal, Breadth::Guarded, budget);
        }
        if outcome != Outcome::Whole && !opened.is_empty() {
            self.notes.demanded.0 += SETTING_UP + spent;
        }
        Ok(outcome != Outcome::Whole)
    }

    /// Brings relations up to date, unless one grows so large that a wide rewriting answers the goal
    /// sooner, and says whether it did. `all` is whether they are all that the goal reads.
    fn refresh_or_answer(
        &mut self,
        goal: &Goal,
        wanted: Vec<RelationId>,
        all: bool,
        budget: &mut Budget,
    ) -> Result<bool> {
        let (program, mut copy, mut copied) = (self.program.clone(), None, 0);
        for at in self.maintenance.due(&program.0, wanted) {
            let stratum = &program.0.strata[at];
            // Small strata share one copy, since making it would cost more than they do.
            copy.take_if(|_| self.work - copied > (COPYING * self.tables.len()) as u64);
            if !self.restricts(Breadth::Wide)
                || self.maintenance.is_quick(at)
                || !demand::grows(stratum)
            {
                self.refresh_stratum(at, budget)?;
                continue;
            }
            let world = copy.take().unwrap_or_else(|| {
                copied = self.work;
                self.clone()
            });
            let mut alternative =
                Alternative::new(world, goal, (!all).then_some(self.notes.warnings.len()));
            // As above, the whole gets more time once the goals that did without it have cost much.
            let (demanded, due) = self.notes.demanded;
            let patience = if demanded >= due { demanded } else { 0 };
            alternative.try_wide(self.rows_in(&stratum.reads), patience, Some(at));
            let (outcome, spent, left) =
                self.race(alternative, budget, |world, budget| world.refresh_stratum(at, budget))?;
            if outcome == Outcome::Wide {
                let due = if demanded >= due { spent.saturating_mul(GROWTH) } else { due };
                self.notes.demanded = (demanded.saturating_add(spent), due);
                return Ok(true);
            }
            copy = left;
        }
        Ok(false)
    }

    fn rows_in(&self, relations: &[RelationId]) -> usize {
        relations.iter().filter_map(|id| self.tables.get(id.0)).map(|table| table.len()).sum()
    }

    pub(super) fn restricts(&self, breadth: Breadth) -> bool {
        // Under `strict` an error must not depend on how much of a relation a goal needs. A wide
        // rewriting leaves out nothing that can fail.
        self.settings.uses(Optimisation::Demand)
            && match breadth {
                Breadth::Narrow | Breadth::Guarded => !self.settings.strict,
                Breadth::Wide => self.settings.uses(Optimisation::WideDemand),
            }
    }

    pub(super) fn demand(&self, goal: &mut Goal, breadth: Breadth) -> Option<Demand> {
        if !self.restricts(breadth) {
            return None;
        }
        let program = &*self.program.0;
        let size = |id: RelationId| match program.catalog.relations.get(id.0)? {
            relation
                if relation.is_timed() || self.maintenance.is_fresh(program.stratum_of[id]) =>
            {
                Some(self.tables[id].len())
            }
            relation => (!relation.derived).then(|| self.given[id].len()),
        };
        demand::restrict(&goal.rules, &mut goal.catalog, program, &size, breadth)
    }

    /// Brings relations up to date if that takes no more than so much work, and says whether it did.
    pub(super) fn refresh_within(
        &mut self,
        wanted: &[RelationId],
        most: usize,
        budget: &mut Budget,
    ) -> Result<bool> {
        let refresh = |budget: &mut Budget| self.refresh(wanted.iter().copied(), budget);
        let outcome = budget.watched(move |work| work > most, refresh);
        match outcome {
            // The part may well fit where the whole does not.
            Err(error) if error.kind() == ErrorKind::Limit => Ok(false),
            outcome => outcome.map(|done| done.is_some()),
        }
    }

    /// Evaluates those of some relations that need only a part of what they read. The rest of that
    /// is never derived, so no fact may be inserted or removed afterwards.
    #[doc(hidden)]
    pub fn evaluate_only<'a>(&mut self, relations: impl Iterator<Item = &'a str>) -> Result<()> {
        let program = self.program.clone();
        let ids = relations.map(|relation| program.0.catalog.listed(relation, None));
        let mut ids = ids.collect::<Result<Vec<_>>>()?;
        ids.sort_by_key(|&id| program.0.stratum_of[id]);
        for id in ids {
            let (relation, at) = (&program.0.catalog.relations[id], program.0.stratum_of[id]);
            if relation.is_timed() || self.maintenance.is_fresh(at) {
                continue;
            }
            let args: Vec<_> = (0..relation.arity).map(|column| format!("V{column}")).collect();
            let args =
                if args.is_empty() { String::new() } else { format!("({})", args.join(", ")) };
            let goal = format!("{}{args}", crate::Value::Symbol(relation.name.clone()));
            self.with_goal(&goal.into(), |world, mut goal, budget| {
                world.refresh([], budget)?;
                if world.maintenance.is_fresh(at) || !world.derive_on_demand(&mut goal, budget)? {
                    return world.refresh([id], budget);
                }
                world.tables[id] = world.tables[goal.relation].clone();
                world.maintenance.make_fresh(at);
                Ok(())
            })?;
        }
        Ok(())
    }
}
