//! Answers an aggregate from its matches in the order of a key, with running totals.
//!
//! A ladder is built only once asking plainly has cost more than building it would. Whatever is
//! unusual, such as a key without a result, is left to the plain way.

use super::arithmetic::{Operand, order};
use super::interval::value;
use super::machine::Machine;
use super::meaning::{amount, ranking};
use super::setup::{Flow, Stop};
use crate::plan::{Aggregation, Ladder};
use crate::rule::{Expr, Reg};
use crate::settings::Optimisation;
use crate::store::{Keys, Values, Word};
use crate::vocabulary::Function;
use std::cmp::Ordering;
use std::ops::Range;

/// The most rungs that the ladders of one aggregate have together.
const MOST_RUNGS: usize = 1 << 22;

/// One match: its key, what orders it if anything does, and its value.
pub(super) type Rung = (Operand, [Word; 2]);

/// The ladders of one aggregate, by their inputs.
#[derive(Default)]
pub(super) struct Ladders {
    inputs: Keys,
    states: Vec<State>,
    rungs: usize,
}

enum State {
    /// The work that asking plainly has taken.
    Missed(usize),
    Built(Box<Built>),
    Refused,
}

struct Built {
    rungs: Vec<Rung>,
    /// For a sum or a mean of integers, the total before each rung.
    totals: Vec<i128>,
    /// For a `min` or `max`, a binary tree over the rungs in which each node is its best leaf.
    best: Vec<[Word; 2]>,
}

/// What the matches of an aggregate come to, as far as a ladder knows.
pub(super) enum Climbed {
    /// So many matches, of which those that can matter have been gathered.
    Gathered(usize),
    /// So many integers, and their total.
    Total(usize, i128),
    /// There is no ladder yet. The work of asking plainly is to be counted for this one.
    Missed(Option<usize>),
}

impl Ladders {
    pub fn miss(&mut self, ladder: usize, work: usize) {
        if let State::Missed(before) = &mut self.states[ladder] {
            *before += work;
        }
    }
}

impl Built {
    fn new(mut rungs: Vec<Rung>, aggregation: &Aggregation, values: &Values) -> Self {
        rungs.sort_unstable_by(|a, b| order(a.0, b.0, values));
        let (mut totals, mut best) = (Vec::new(), Vec::new());
        match aggregation.function {
            Function::Sum | Function::Mean => {
                let running = rungs.iter().scan(0, |total, (_, [_, word])| {
                    *total += amount(aggregation.function, *word, values)?;
                    Some(*total)
                });
                totals.extend(std::iter::once(0).chain(running));
            }
            Function::Min | Function::Max => {
                best.extend(rungs.iter().chain(&rungs).map(|&(_, item)| item));
                for node in (1..rungs.len()).rev() {
                    let (a, b) = (best[2 * node], best[2 * node + 1]);
                    let first = ranking(aggregation.function, &a, &b, values);
                    best[node] = if first.is_le() { a } else { b };
                }
            }
            Function::Count | Function::List => {}
        }
        Self { rungs, totals, best }
    }

    fn gather(
        &self,
        range: Range<usize>,
        aggregation: &Aggregation,
        out: &mut Vec<Word>,
    ) -> Climbed {
        let mut push = |item: &[Word; 2]| out.extend(&item[usize::from(!aggregation.keyed)..]);
        if range.end < self.totals.len() {
            return Climbed::Total(range.len(), self.totals[range.end] - self.totals[range.start]);
        } else if !self.best.is_empty() {
            let (mut low, mut high) =
                (range.start + self.rungs.len(), range.end + self.rungs.len());
            while low < high {
                self.best[low..low + low % 2].iter().for_each(&mut push);
                self.best[high - high % 2..high].iter().for_each(&mut push);
                (low, high) = (low.div_ceil(2), high / 2);
            }
        } else if aggregation.function != Function::Count {
            self.rungs[range.clone()].iter().for_each(|(_, item)| push(item));
        }
        Climbed::Gathered(range.len())
    }
}

impl<'a> Machine<'a> {
    /// Gathers the matches of an aggregate for the inputs in hand, if a ladder can.
    pub fn climb(&mut self, aggregation: &'a Aggregation, ladder: &'a Ladder) -> Flow<Climbed> {
        match self.run(&ladder.prelude) {
            Err(Stop::Found) => {}
            flow => return flow.map(|()| Climbed::Missed(None)),
        }
        self.scratch.clear();
        self.scratch.extend(ladder.inputs.iter().map(|&reg| self.regs[reg]));
        let ladders = self.memos[aggregation.memo].ladders.get_or_insert_default();
        if ladders.states.is_empty() || ladders.rungs + ladders.states.len() > MOST_RUNGS {
            **ladders = Ladders { inputs: Keys::new(self.scratch.len()), ..Ladders::default() };
        }
        let number = ladders.inputs.find(&self.scratch).unwrap_or_else(|| {
            ladders.inputs.push(&self.scratch, []);
            ladders.states.push(State::Missed(0));
            ladders.states.len() - 1
        });
        let patient = self.setup.budget.settings.uses(Optimisation::SmallJobsInline);
        if matches!(ladders.states[number], State::Missed(work) if !patient || work > 2 * ladder.cost)
        {
            self.build_ladder(aggregation, ladder, number)?;
        }
        let ladders = self.memos[aggregation.memo].ladders.as_ref().expect("it was just made");
        let State::Built(built) = &ladders.states[number] else {
            return Ok(Climbed::Missed(Some(number)));
        };
        let mut range = 0..built.rungs.len();
        for (comparison, given) in &ladder.limits {
            let Some(given) = value(given, &self.regs, &self.values) else {
                return Ok(Climbed::Missed(None));
            };
            let below = comparison.holds(Ordering::Less);
            let holds = |rung: &Rung| comparison.holds(order(rung.0, given, &self.values));
            let edge = built.rungs[range.clone()].partition_point(|rung| holds(rung) == below);
            range =
                if below { range.start..range.start + edge } else { range.start + edge..range.end };
        }
        let before = self.gathered.values.len();
        let climbed = built.gather(range, aggregation, &mut self.gathered.values);
        self.spend(4 + self.gathered.values.len() - before).map(|()| climbed)
    }

    fn build_ladder(
        &mut self,
        aggregation: &Aggregation,
        ladder: &'a Ladder,
        number: usize,
    ) -> Flow {
        let outer = std::mem::take(&mut self.gathered.rungs);
        let flow = self.run(&ladder.ops);
        let rungs = std::mem::replace(&mut self.gathered.rungs, outer);
        let ladders = self.memos[aggregation.memo].ladders.as_mut().expect("it was just made");
        ladders.states[number] = match flow {
            Ok(()) => {
                ladders.rungs += rungs.len();
                State::Built(Built::new(rungs, aggregation, &self.values).into())
            }
            Err(Stop::Found) => State::Refused,
            Err(stop) => return Err(stop),
        };
        Ok(())
    }

    /// Adds the match in hand to the ladder being built, or gives that up.
    pub fn rung(&mut self, key: &Expr, item: Reg, by: Option<Reg>) -> Flow<bool> {
        let room = self.gathered.rungs.len() < MOST_RUNGS / 2;
        let key = value(key, &self.regs, &self.values).filter(|_| room).ok_or(Stop::Found)?;
        self.gathered.rungs.push((key, [self.regs[by.unwrap_or(item)], self.regs[item]]));
        Ok(true)
    }
}
