//! Runs a plan's ops over frozen relations. Nothing is allocated for a row.
//!
//! An op that holds in one way falls through to the next. One that holds in several loops, and
//! runs the remaining ops for each.
//!
//! The machine only steers. Its state is in parts that run no op: the [`Frame`] has the registers and
//! the reads, the [`Meter`] the work, the [`Output`] the new rows, [`Gathered`] the matches of
//! aggregates, and the [`Solver`] the calls.

mod aggregate;
mod builtin;
mod calls;
mod columns;
mod gathered;
mod host;
mod lists;
mod loops;
mod meter;
mod output;
mod structures;

pub(super) use output::Sink;

use super::Match;
use super::arithmetic::{self, Failure, Operand};
use super::calls::Solver;
use super::frame::Frame;
use super::setup::{Access, Flow, Setup, Stop};
use crate::Error;
use crate::plan::{Op, Put, Site};
use crate::rule::{Clause, Comparison, Expr, Reg};
use crate::settings::Optimisation;
use crate::store::{Leaves, View, Word};
use crate::term::Span;
use columns::LONG;
use gathered::Gathered;
use meter::Meter;
use output::Output;
use rustc_hash::FxHashMap;

pub(super) struct Machine<'a> {
    pub frame: Frame<'a>,
    pub values: Access<'a>,
    pub meter: Meter,
    pub output: Output<'a>,
    gathered: Gathered,
    /// Whether the innermost negation has had a match.
    noted: bool,
    /// The members of the intersections being looped over, the innermost last.
    common: Vec<Word>,
    /// Present if the plan has calls.
    pub solver: Option<Box<Solver<'a>>>,
    /// How many calls were met whose answers are not known yet. A negation or an aggregate that
    /// meets one has no outcome until its rule is tried again.
    unsettled: usize,
    /// From how many turns on a loop runs on columns.
    long: usize,
    /// The latest failure of each literal that was planned to fail.
    failures: FxHashMap<usize, (Span, Failure)>,
}

impl<'a> Machine<'a> {
    #[inline]
    pub fn new(setup: &'a Setup<'a>, regs: Vec<Word>, values: Access<'a>, sink: Sink<'a>) -> Self {
        Self {
            frame: Frame::new(setup, regs),
            values,
            meter: Meter::new(setup.budget),
            output: Output::new(sink),
            gathered: Gathered::default(),
            noted: false,
            common: Vec::new(),
            solver: None,
            unsettled: 0,
            long: match &setup.budget.settings {
                settings if !settings.uses(Optimisation::Columns) => usize::MAX,
                settings if settings.uses(Optimisation::SmallJobsInline) => LONG,
                _ => 2,
            },
            failures: FxHashMap::default(),
        }
    }

    /// The literals that met arithmetic without a result.
    pub fn finish(&mut self) -> Vec<usize> {
        self.meter.settle(self.frame.setup.budget);
        self.frame.setup.plan.took(self.meter.spent());
        std::mem::take(&mut self.frame.failed)
    }

    /// Counts the work of adding a whole set.
    #[inline(always)]
    fn spend_on_set(&mut self, leaves: Leaves) -> Flow {
        let rows = leaves.len() / 16;
        self.meter.surcharge(leaves.effort() as i64 - rows as i64);
        self.spend(rows)
    }

    /// Counts work, and looks at the limits now and then.
    #[inline(always)]
    pub fn spend(&mut self, work: usize) -> Flow {
        if self.meter.spend(work) { self.check_limits() } else { Ok(()) }
    }

    #[cold]
    fn check_limits(&mut self) -> Flow {
        let work = self.meter.refill();
        let Setup { budget, clause, weight, threads, .. } = self.frame.setup;
        let (calls, remembered) = self.solver.as_ref().map_or((0, 0), |solver| solver.size());
        let (facts, bytes) = self.output.size(threads * weight);
        let others = threads * (self.gathered.bytes() + remembered);
        budget.check_size(clause, &self.values, facts + calls, bytes + others)?;
        budget.check_charged(clause, self.meter.owed())?;
        budget.check_work(self.meter.spent())?;
        budget.check_watchdog(work)?;
        Ok(budget.check_time(clause)?)
    }

    fn intern(&mut self, view: View) -> Flow<Word> {
        match &mut self.values {
            Access::Own(values) => {
                Ok(values.intern(view).map_err(|e| blame(self.frame.setup.clause, e))?)
            }
            Access::Shared(values) => values.find(view).ok_or(Stop::NeedsValues),
        }
    }

    fn operand(&mut self, operand: Operand) -> Flow<Word> {
        super::meaning::word_of(self, operand)
    }

    /// Notes a failure, and says whether the op holds because of it.
    fn fail(&mut self, site: Site, failure: Failure) -> bool {
        if site.failing {
            self.failures.insert(site.literal, (site.span, failure));
        } else if !self.frame.failed.contains(&site.literal) {
            self.frame.failed.push(site.literal);
        }
        site.failing
    }

    pub fn run(&mut self, mut ops: &'a [Op]) -> Flow {
        while let [op, rest @ ..] = ops {
            let holds = match op {
                Op::Scan(scan) => {
                    return self.scan(scan, 0..self.frame.index(scan.read).groups(), rest);
                }
                Op::Lookup { read, key, open } => {
                    let rows = self.frame.listed(*read, key);
                    if rows.len() != open.len() {
                        return self.each_row(open, rows, rest);
                    }
                    self.frame.put_all(open, rows)
                }
                Op::Narrow(narrow) => return self.narrow(narrow, rest),
                Op::Fork { ways, first } => {
                    let [one, other] =
                        ways.each_ref().map(|(read, key)| self.frame.count(*read, key));
                    ops = &rest[if other < one { *first } else { 0 }..];
                    continue;
                }
                Op::Skip(count) => {
                    ops = &rest[*count..];
                    continue;
                }
                Op::Find { read, key } => {
                    let Some(leaves) = self.frame.find(*read, key) else { break };
                    self.frame.set_leaves(*read, leaves);
                    true
                }
                Op::Each { reads, reg } if reads.len() > 1 => {
                    return self.intersect(*reg, reads, rest);
                }
                Op::Each { reg, reads } => {
                    let leaves = self.frame.leaves(reads[0]);
                    let Some(leaf) = leaves.only() else {
                        return self.each(*reg, leaves.set(), rest);
                    };
                    self.frame.regs[*reg] = leaf;
                    true
                }
                Op::Has { read, leaf } => self.frame.leaves(*read).contains(self.frame.regs[*leaf]),
                Op::Probe { read, key, leaf, wanted } => {
                    let leaves = self.frame.find(*read, key);
                    leaves.is_some_and(|leaves| leaves.contains(self.frame.regs[*leaf])) == *wanted
                }
                Op::Copy { from, to } => self.frame.put(*to, self.frame.regs[*from]),
                Op::Compute { result, expr, site } => {
                    match arithmetic::integer(expr, &self.frame.regs).and_then(Word::small) {
                        Some(word) => !site.failing && self.frame.put(*result, word),
                        None => self.compute(*result, expr, *site)?,
                    }
                }
                Op::Compare { comparison, left, right, site } => {
                    self.compare(*comparison, left, right, site)
                }
                Op::Add { key, leaf } => self.output.add(&mut self.frame, key, *leaf),
                Op::AddAll { key, read } => return self.add_all(key, self.frame.leaves(*read)),
                Op::Reach(leaf) => return self.reach(Leaves::one(self.frame.regs[*leaf])),
                Op::ReachAll(read) => return self.reach(self.frame.leaves(*read)),
                Op::Improve { key, leaf, best } => {
                    self.output.improve(&mut self.frame, key, *leaf, *best, &self.values)
                }
                Op::Found => return Err(Stop::Found),
                Op::Builtin(builtin, call) => return self.builtin(*builtin, call, rest),
                Op::Host { predicate, call, span, memo } => {
                    return self.host(predicate, call, *span, *memo, rest);
                }
                Op::Call { called, inputs, outputs, site, whole } => {
                    return self.call(called, inputs, outputs, *site, *whole, rest);
                }
                _ => self.rare(op)?,
            };
            if !holds {
                break;
            }
            ops = rest;
        }
        Ok(())
    }

    #[inline(never)]
    fn add_all(&mut self, key: &[Reg], leaves: Leaves) -> Flow {
        self.output.add_all(&mut self.frame, key, leaves);
        self.spend_on_set(leaves)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reach(&mut self, leaves: Leaves) -> Flow {
        if let Some(leaf) = leaves.only() {
            self.output.reach(leaf);
            return Ok(());
        }
        self.output.reach_set(leaves.set());
        self.spend_on_set(leaves)
    }

    /// Ops that cost much more than a call, kept apart so that `run` has a small frame.
    #[inline(never)]
    fn rare(&mut self, op: &'a Op) -> Flow<bool> {
        match op {
            Op::Split { whole, shape, parts } => {
                Ok(self.frame.split(*whole, *shape, parts, &self.values))
            }
            Op::Build { whole, shape, parts, site } => self.build(*whole, *shape, parts, *site),
            Op::Template { result, pieces } => self.template(*result, pieces),
            Op::Aggregate(aggregation) => self.aggregate(aggregation),
            Op::GatherKeyed { key, value, by } => self.gather_keyed(key, *value, *by),
            Op::Answer(regs) => Ok(self.answer(regs)),
            Op::Gather { value, by, identity } => {
                self.gathered.add(&self.frame.regs, *value, *by, identity.as_deref());
                Ok(true)
            }
            Op::Exists { wanted, choices } => {
                let (outer, unsettled) = (std::mem::take(&mut self.noted), self.unsettled);
                let flow = choices.iter().try_for_each(|ops| self.run(ops));
                let noted = std::mem::replace(&mut self.noted, outer);
                match flow {
                    Err(Stop::Found) => Ok(*wanted),
                    flow => flow.map(|()| noted == *wanted && self.unsettled == unsettled),
                }
            }
            Op::Note => {
                self.noted = true;
                Ok(true)
            }
            Op::Yield => {
                let found = Match {
                    regs: &self.frame.regs,
                    values: &self.values,
                    many: None,
                    failures: &self.failures,
                };
                if self.output.visit(&found) { Err(Stop::Found) } else { Ok(true) }
            }
            _ => unreachable!("`run` handles the other ops"),
        }
    }

    #[inline(never)]
    fn compute(&mut self, result: Put, expr: &Expr, site: Site) -> Flow<bool> {
        match arithmetic::evaluate(expr, &self.frame.regs, &self.values) {
            Err(failure) => Ok(self.fail(site, failure)),
            Ok(_) if site.failing => Ok(false),
            Ok(operand) => self.operand(operand).map(|word| self.frame.put(result, word)),
        }
    }

    #[inline(always)]
    fn compare(&mut self, comparison: Comparison, left: &Expr, right: &Expr, site: &Site) -> bool {
        let holds = match (
            arithmetic::integer(left, &self.frame.regs),
            arithmetic::integer(right, &self.frame.regs),
        ) {
            (Some(a), Some(b)) => comparison.holds(a.cmp(&b)),
            _ => {
                match arithmetic::compare(comparison, [left, right], &self.frame.regs, &self.values)
                {
                    Ok(holds) => holds,
                    Err(failure) => return self.fail(*site, failure),
                }
            }
        };
        holds && !site.failing
    }
}

/// Puts an error at a clause, and names the clause.
fn blame(clause: &Clause, error: Error) -> Error {
    error.at(&clause.source, clause.span).note(&format!("{} made it", clause.label))
}
