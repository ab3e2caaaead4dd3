//! Answers an aggregate from its matches in the order of a key, with running totals.
//!
//! They are sorted only once asking plainly has cost more than sorting them would. Whatever is
//! unusual, such as a key without a result, is left to the plain way.

use super::arithmetic::{Operand, order};
use super::interval::value;
use super::meaning::{amount, ranking};
use crate::plan::Aggregation;
use crate::rule::{Comparison, Expr};
use crate::store::{Keys, Values, Word};
use crate::vocabulary::Function;
use std::cmp::Ordering;
use std::ops::Range;

/// The most sorted matches that one aggregate has for all its inputs.
pub(super) const MOST_MATCHES: usize = 1 << 22;

/// One match: its key, what orders it if anything does, and its value.
pub(super) type Keyed = (Operand, [Word; 2]);

/// The sorted matches of one aggregate, by its inputs.
#[derive(Default)]
pub(super) struct SortedByInputs {
    inputs: Keys,
    states: Vec<State>,
    matches: usize,
}

enum State {
    /// The work that asking plainly has taken.
    Missed(usize),
    Sorted(Box<SortedMatches>),
    Refused,
}

pub(super) struct SortedMatches {
    matches: Vec<Keyed>,
    /// For a sum or a mean of integers, the total before each match.
    totals: Vec<i128>,
    /// For a `min` or `max`, a binary tree over the matches in which each node is its best leaf.
    best: Vec<[Word; 2]>,
}

/// What the matches of an aggregate come to, as far as the sorted ones tell.
pub(super) enum Selected {
    /// So many matches, of which those that can matter have been gathered.
    Gathered(usize),
    /// So many integers, and their total.
    Total(usize, i128),
    /// None are sorted. The work of asking plainly is to be counted for the inputs of this number.
    Missed(Option<usize>),
}

impl SortedByInputs {
    /// The number of some inputs. It starts afresh when it has grown too large.
    pub fn number(&mut self, inputs: &[Word]) -> usize {
        if self.states.is_empty() || self.matches + self.states.len() > MOST_MATCHES {
            *self = Self { inputs: Keys::new(inputs.len()), ..Self::default() };
        }
        self.inputs.find(inputs).unwrap_or_else(|| {
            self.inputs.push(inputs, []);
            self.states.push(State::Missed(0));
            self.states.len() - 1
        })
    }

    /// Counts the work of asking plainly.
    pub fn miss(&mut self, number: usize, work: usize) {
        if let State::Missed(before) = &mut self.states[number] {
            *before += work;
        }
    }

    /// That work so far, if sorting has not been tried.
    pub fn missed(&self, number: usize) -> Option<usize> {
        if let State::Missed(work) = self.states[number] { Some(work) } else { None }
    }

    /// Keeps what came of sorting.
    pub fn set(&mut self, number: usize, sorted: Option<SortedMatches>) {
        self.matches += sorted.as_ref().map_or(0, |sorted| sorted.matches.len());
        self.states[number] = sorted.map_or(State::Refused, |sorted| State::Sorted(sorted.into()));
    }

    pub fn get(&self, number: usize) -> Option<&SortedMatches> {
        if let State::Sorted(sorted) = &self.states[number] { Some(sorted) } else { None }
    }
}

impl SortedMatches {
    pub fn new(mut matches: Vec<Keyed>, aggregation: &Aggregation, values: &Values) -> Self {
        matches.sort_unstable_by(|a, b| order(a.0, b.0, values));
        let (mut totals, mut best) = (Vec::new(), Vec::new());
        match aggregation.function {
            Function::Sum | Function::Mean => {
                let running = matches.iter().scan(0, |total, (_, [_, word])| {
                    *total += amount(aggregation.function, *word, values)?;
                    Some(*total)
                });
                totals.extend(std::iter::once(0).chain(running));
            }
            Function::Min | Function::Max => {
                best.extend(matches.iter().chain(&matches).map(|&(_, item)| item));
                for node in (1..matches.len()).rev() {
                    let (a, b) = (best[2 * node], best[2 * node + 1]);
                    let first = ranking(aggregation.function, &a, &b, values);
                    best[node] = if first.is_le() { a } else { b };
                }
            }
            Function::Count | Function::List => {}
        }
        Self { matches, totals, best }
    }

    /// The matches whose keys are within the limits, unless one of those has no result.
    pub fn within(
        &self,
        limits: &[(Comparison, Expr)],
        regs: &[Word],
        values: &Values,
    ) -> Option<Range<usize>> {
        limits.iter().try_fold(0..self.matches.len(), |range, (comparison, given)| {
            let (given, below) = (value(given, regs, values)?, comparison.holds(Ordering::Less));
            let holds = |(key, _): &Keyed| comparison.holds(order(*key, given, values));
            let edge =
                range.start + self.matches[range.clone()].partition_point(|it| holds(it) == below);
            Some(if below { range.start..edge } else { edge..range.end })
        })
    }

    pub fn gather(
        &self,
        range: Range<usize>,
        aggregation: &Aggregation,
        out: &mut Vec<Word>,
    ) -> Selected {
        let mut push = |item: &[Word; 2]| out.extend(&item[usize::from(!aggregation.keyed)..]);
        if range.end < self.totals.len() {
            return Selected::Total(range.len(), self.totals[range.end] - self.totals[range.start]);
        } else if !self.best.is_empty() {
            let (mut low, mut high) =
                (range.start + self.matches.len(), range.end + self.matches.len());
            while low < high {
                self.best[low..low + low % 2].iter().for_each(&mut push);
                self.best[high - high % 2..high].iter().for_each(&mut push);
                (low, high) = (low.div_ceil(2), high / 2);
            }
        } else if aggregation.function != Function::Count {
            self.matches[range.clone()].iter().for_each(|(_, item)| push(item));
        }
        Selected::Gathered(range.len())
    }
}
