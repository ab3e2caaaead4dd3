//! Aggregates: runs the inner body for the outer variables in hand, and folds what it gathered.

use super::arithmetic::{Failure, NOT_A_NUMBER, OVERFLOW, Operand};
use super::ladder::{Climbed, Rung};
use super::machine::Machine;
use super::setup::Flow;
use crate::plan::Aggregation;
use crate::rule::Reg;
use crate::store::{Keys, Values, Word};
use crate::vocabulary::Function;
use std::cmp::Ordering;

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
    fn fold_charged_once(
        &mut self,
        aggregation: &'a Aggregation,
    ) -> Flow<Result<Option<Word>, Failure>> {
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

    fn fold(&mut self, aggregation: &'a Aggregation) -> Flow<Result<Option<Word>, Failure>> {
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
        let (items, values) = (&mut all[start..], &*self.values);
        let order = |a: &Word, b: &Word| values.compare(*a, *b);
        let answer = match function {
            _ if aggregation.keyed => {
                let pairs = items.as_chunks_mut().0;
                let ranking = |a: &[Word; 2], b: &[Word; 2]| ranking(function, a, b, values);
                if function == Function::List {
                    pairs.sort_unstable_by(ranking);
                    let items: Vec<_> = pairs.iter().map(|[_, value]| *value).collect();
                    Ok(Some(Operand::Other(self.list(&items, Word::NIL)?)))
                } else {
                    Ok(pairs
                        .iter()
                        .copied()
                        .min_by(ranking)
                        .map(|[_, value]| Operand::Other(value)))
                }
            }
            Function::Count => Ok(Some(Operand::Int(count as i64))),
            Function::Min => Ok(items.iter().copied().min_by(order).map(Operand::Other)),
            Function::Max => Ok(items.iter().copied().max_by(order).map(Operand::Other)),
            Function::Mean if count == 0 => Ok(None),
            Function::Sum | Function::Mean => {
                total(function, items, count, known_total, values).map(Some)
            }
            Function::List => {
                items.sort_unstable_by(order);
                Ok(Some(Operand::Other(self.list(items, Word::NIL)?)))
            }
        };
        all.truncate(start);
        self.gathered.values = all;
        Ok(match answer {
            Ok(answer) => Ok(answer.map(|operand| self.operand(operand)).transpose()?),
            Err(failure) => Err(failure),
        })
    }
}

/// Orders pairs of a key and a value, the wanted one first. A tie goes to the first value,
/// whichever end of the keys is wanted.
pub(super) fn ranking(
    function: Function,
    &[k, x]: &[Word; 2],
    &[l, y]: &[Word; 2],
    values: &Values,
) -> Ordering {
    let keys = if function == Function::Max { values.compare(l, k) } else { values.compare(k, l) };
    keys.then_with(|| values.compare(x, y))
}

/// A sum or a mean of `count` values: the items, unless they are integers of a `known` total.
/// Integers add exactly; once there is a float, all add as floats, in order.
fn total(
    function: Function,
    items: &mut [Word],
    count: usize,
    known: Option<i128>,
    values: &Values,
) -> Result<Operand, Failure> {
    let fail = |operands, reason| Failure::new(function.name(), operands, reason);
    let integer = |&word: &Word| match Operand::of(word, values) {
        Operand::Int(int) => Some(i128::from(int)),
        _ => None,
    };
    let sum = match known.or_else(|| items.iter().map(integer).sum()) {
        Some(sum) if function == Function::Sum => {
            return i64::try_from(sum).map(Operand::Int).map_err(|_| fail(vec![], OVERFLOW));
        }
        Some(sum) => sum as f64,
        None => {
            items.sort_unstable_by(|a, b| values.compare(*a, *b));
            items.iter().try_fold(0.0, |sum, &word| match Operand::of(word, values).float() {
                Some(float) => Ok(sum + float),
                None => Err(fail(vec![values.export(word)], NOT_A_NUMBER)),
            })?
        }
    };
    let divisor = if function == Function::Mean { count as f64 } else { 1.0 };
    Operand::finite(sum / divisor).map_err(|reason| fail(vec![], reason))
}
