//! Aggregates: runs the inner body for the outer variables in hand, and folds what it gathered.

use super::ladder::{Climbed, Rung};
use super::machine::Machine;
use super::meaning::{Answer, fold};
use super::setup::Flow;
use crate::plan::Aggregation;
use crate::rule::Reg;
use crate::store::{Keys, Word};
use crate::vocabulary::Function;

/// The matches of the aggregates that are running. The innermost one's values come last.
#[derive(Default)]
pub(super) struct Gathered {
    pub values: Vec<Word>,
    /// The matches of the innermost ladder that is being built.
    pub rungs: Vec<Rung>,
    innermost: Tally,
}

#[derive(Default)]
struct Tally {
    function: Function,
    count: usize,
    seen: Option<Keys>,
}

impl Gathered {
    pub fn bytes(&self) -> usize {
        size_of::<Word>() * self.values.capacity()
            + size_of_val(&self.rungs[..])
            + self.innermost.seen.as_ref().map_or(0, Keys::bytes)
    }

    pub fn add(
        &mut self,
        regs: &[Word],
        value: Reg,
        by: Option<Reg>,
        identity: Option<&[Option<Reg>]>,
    ) {
        if let Some(identity) = identity {
            let key: Vec<_> =
                identity.iter().map(|reg| reg.map_or(Word::NONE, |reg| regs[reg])).collect();
            if !self.innermost.seen.get_or_insert_with(|| Keys::new(key.len())).insert(&key) {
                return;
            }
        }
        self.innermost.count += 1;
        if self.innermost.function != Function::Count {
            self.values.extend(by.map(|by| regs[by]));
            self.values.push(regs[value]);
        }
    }
}

/// From so much work on, an aggregate is worth a lock to see whether a thread has repeated it.
const COSTLY: u64 = 256;

impl<'a> Machine<'a> {
    pub fn aggregate(&mut self, aggregation: &'a Aggregation) -> Flow<bool> {
        let Aggregation { inputs, result, site, memo, .. } = aggregation;
        let unsettled = self.unsettled;
        let rows = match self.recall(*memo, inputs.iter().copied()).filter(|_| !site.failing) {
            Some(rows) => rows,
            None => match self.fold_charged_once(aggregation)? {
                _ if self.unsettled > unsettled => return Ok(false),
                Err(failure) if site.failing => return Ok(self.fail(*site, failure)),
                _ if site.failing => return Ok(false),
                outcome => {
                    let answer =
                        outcome.map_err(|failure| self.fail(*site, failure)).ok().flatten();
                    self.memos[*memo].remember(answer.as_slice())
                }
            },
        };
        let answer = self.memos[*memo].words(rows).first().copied();
        Ok(answer.is_some_and(|word| self.put(*result, word)))
    }

    /// Each thread remembers answers for itself, but only the first is charged for a costly one.
    fn fold_charged_once(&mut self, aggregation: &'a Aggregation) -> Flow<Answer> {
        let before = self.owed();
        let outcome = self.fold(aggregation)?;
        let (work, inputs) =
            (self.owed().saturating_sub(before), &self.memos[aggregation.memo].key);
        if work >= COSTLY
            && matches!(self.values, super::setup::Access::Shared(_))
            && self.setup.budget.is_repeated(std::ptr::from_ref(aggregation).addr(), inputs)
        {
            self.surcharge(-(work as i64));
        }
        Ok(outcome)
    }

    /// Runs the inner body, and gives the number of its matches.
    fn gather(&mut self, aggregation: &'a Aggregation) -> Flow<usize> {
        let tally = Tally { function: aggregation.function, count: 0, seen: None };
        let outer = std::mem::replace(&mut self.gathered.innermost, tally);
        aggregation.choices.iter().try_for_each(|ops| self.run(ops))?;
        Ok(std::mem::replace(&mut self.gathered.innermost, outer).count)
    }

    fn fold(&mut self, aggregation: &'a Aggregation) -> Flow<Answer> {
        let (function, start) = (aggregation.function, self.gathered.values.len());
        let climbed = aggregation.ladder.as_ref().map(|ladder| self.climb(aggregation, ladder));
        let (count, known_total) = match climbed.unwrap_or(Ok(Climbed::Missed(None)))? {
            Climbed::Gathered(count) => (count, None),
            Climbed::Total(count, total) => (count, Some(total)),
            Climbed::Missed(ladder) => {
                let (before, count) = (self.spent(), self.gather(aggregation)?);
                let work = self.spent() - before;
                let ladders = self.memos[aggregation.memo].ladders.as_mut();
                ladders.into_iter().zip(ladder).for_each(|(all, ladder)| all.miss(ladder, work));
                (count, None)
            }
        };
        let mut all = std::mem::take(&mut self.gathered.values);
        let answer = fold(self, function, aggregation.keyed, &mut all[start..], count, known_total);
        all.truncate(start);
        self.gathered.values = all;
        answer
    }
}
