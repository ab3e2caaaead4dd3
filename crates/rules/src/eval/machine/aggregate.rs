//! Aggregates: runs the inner body for the outer variables in hand, and folds what it gathered.

use super::Machine;
use crate::eval::interval::value;
use crate::eval::meaning::{Answer, fold};
use crate::eval::ordered::{MOST_MATCHES, Selected, SortedMatches};
use crate::eval::setup::{Access, Flow, Stop};
use crate::plan::{Aggregation, Ordered};
use crate::rule::{Expr, Reg};
use crate::settings::Optimisation;

/// From so much work on, an aggregate is worth a lock to see whether a thread has repeated it.
const COSTLY: u64 = 256;

impl<'a> Machine<'a> {
    pub fn aggregate(&mut self, aggregation: &'a Aggregation) -> Flow<bool> {
        let Aggregation { inputs, result, site, memo, .. } = aggregation;
        let unsettled = self.unsettled;
        let rows = match self.frame.recall(*memo, inputs.iter().copied()).filter(|_| !site.failing)
        {
            Some(rows) => rows,
            None => match self.fold_charged_once(aggregation)? {
                _ if self.unsettled > unsettled => return Ok(false),
                Err(failure) if site.failing => return Ok(self.fail(*site, failure)),
                _ if site.failing => return Ok(false),
                outcome => {
                    let answer =
                        outcome.map_err(|failure| self.fail(*site, failure)).ok().flatten();
                    self.frame.memos[*memo].remember(answer.as_slice())
                }
            },
        };
        let answer = self.frame.memos[*memo].words()[rows].first().copied();
        Ok(answer.is_some_and(|word| self.frame.put(*result, word)))
    }

    /// Each thread remembers answers for itself, but only the first is charged for a costly one.
    fn fold_charged_once(&mut self, aggregation: &'a Aggregation) -> Flow<Answer> {
        let before = self.meter.owed();
        let outcome = self.fold(aggregation)?;
        let (work, inputs) =
            (self.meter.owed().saturating_sub(before), &self.frame.memos[aggregation.memo].key);
        if work >= COSTLY
            && matches!(self.values, Access::Shared(_))
            && self.frame.setup.budget.is_repeated(std::ptr::from_ref(aggregation).addr(), inputs)
        {
            self.meter.surcharge(-(work as i64));
        }
        Ok(outcome)
    }

    /// Runs the inner body, and gives the number of its matches.
    fn gather(&mut self, aggregation: &'a Aggregation) -> Flow<usize> {
        let outer = self.gathered.open(aggregation.function);
        aggregation.choices.iter().try_for_each(|ops| self.run(ops))?;
        Ok(self.gathered.close(outer))
    }

    fn fold(&mut self, aggregation: &'a Aggregation) -> Flow<Answer> {
        let (function, start) = (aggregation.function, self.gathered.values.len());
        let selected = aggregation.ordered.as_ref().map(|plan| self.select(aggregation, plan));
        let (count, known_total) = match selected.unwrap_or(Ok(Selected::Missed(None)))? {
            Selected::Gathered(count) => (count, None),
            Selected::Total(count, total) => (count, Some(total)),
            Selected::Missed(number) => {
                let (before, count) = (self.meter.spent(), self.gather(aggregation)?);
                let work = self.meter.spent() - before;
                let sorted = self.frame.memos[aggregation.memo].sorted.as_mut();
                sorted.into_iter().zip(number).for_each(|(all, number)| all.miss(number, work));
                (count, None)
            }
        };
        let mut all = std::mem::take(&mut self.gathered.values);
        let answer = fold(self, function, aggregation.keyed, &mut all[start..], count, known_total);
        all.truncate(start);
        self.gathered.values = all;
        answer
    }

    /// Gathers the matches of an aggregate for the inputs in hand from those in order, if it can.
    fn select(&mut self, aggregation: &'a Aggregation, plan: &'a Ordered) -> Flow<Selected> {
        match self.run(&plan.prelude) {
            Err(Stop::Found) => {}
            flow => return flow.map(|()| Selected::Missed(None)),
        }
        self.frame.scratch.clear();
        self.frame.scratch.extend(plan.inputs.iter().map(|&reg| self.frame.regs[reg]));
        let all = self.frame.memos[aggregation.memo].sorted.get_or_insert_default();
        let number = all.number(&self.frame.scratch);
        let patient = self.frame.setup.budget.settings.uses(Optimisation::SmallJobsInline);
        if all.missed(number).is_some_and(|work| !patient || work > 2 * plan.cost) {
            let sorted = self.sort_matches(aggregation, plan)?;
            self.frame.memos[aggregation.memo].sorted.get_or_insert_default().set(number, sorted);
        }
        let all = self.frame.memos[aggregation.memo].sorted.as_ref().expect("it was just made");
        let Some(sorted) = all.get(number) else { return Ok(Selected::Missed(Some(number))) };
        let Some(range) = sorted.within(&plan.limits, &self.frame.regs, &self.values) else {
            return Ok(Selected::Missed(None));
        };
        let before = self.gathered.values.len();
        let selected = sorted.gather(range, aggregation, &mut self.gathered.values);
        self.spend(4 + self.gathered.values.len() - before).map(|()| selected)
    }

    /// All the matches for the inputs in hand, unless one has no key or they are too many.
    fn sort_matches(
        &mut self,
        aggregation: &Aggregation,
        plan: &'a Ordered,
    ) -> Flow<Option<SortedMatches>> {
        let outer = std::mem::take(&mut self.gathered.keyed);
        let flow = self.run(&plan.ops);
        let matches = std::mem::replace(&mut self.gathered.keyed, outer);
        match flow {
            Ok(()) => Ok(Some(SortedMatches::new(matches, aggregation, &self.values))),
            Err(Stop::Found) => Ok(None),
            Err(stop) => Err(stop),
        }
    }

    /// Adds the match in hand to those that are to be sorted, or gives that up.
    pub fn gather_keyed(&mut self, key: &Expr, item: Reg, by: Option<Reg>) -> Flow<bool> {
        let room = self.gathered.keyed.len() < MOST_MATCHES / 2;
        let key = value(key, &self.frame.regs, &self.values).filter(|_| room).ok_or(Stop::Found)?;
        self.gathered
            .keyed
            .push((key, [self.frame.regs[by.unwrap_or(item)], self.frame.regs[item]]));
        Ok(true)
    }
}
