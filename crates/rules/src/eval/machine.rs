//! Runs a plan's ops over frozen relations. Nothing is allocated for a row.
//!
//! An op that holds in one way falls through to the next. One that holds in several loops, and
//! runs the remaining ops for each.

use super::Match;
use super::aggregate::Gathered;
use super::arithmetic::{self, Failure, Operand};
use super::budget::FUEL;
use super::calls::Solver;
use super::closure::Reached;
use super::columns::LONG;
use super::host_call::Memo;
use super::setup::{Access, Flow, Setup, Stop};
use crate::Error;
use crate::plan::{Op, Put, Site};
use crate::rule::{Clause, Comparison, Expr, Reg};
use crate::settings::Optimisation;
use crate::store::{Index, Leaves, Listing, Route, View, Word};
use crate::term::Span;
use rustc_hash::FxHashMap;
use std::ops::ControlFlow;
use std::sync::atomic::Ordering;

/// Making a machine counts as visiting so many rows.
const SETTING_UP: isize = 8;

type Visitor<'a> = &'a mut dyn FnMut(&Match) -> ControlFlow<()>;

/// Where the last op sends its matches.
pub(super) struct Sink<'a> {
    pub out: &'a mut Index,
    pub visit: Option<Visitor<'a>>,
}

/// A read of the plan, resolved.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    index: &'a Index,
    listing: Option<&'a Listing>,
    /// The leaves that it found last.
    pub leaves: Leaves<'a>,
}

/// What a machine holds for one plan. A call sets the caller's aside, and runs its own rules'.
pub(super) struct Frame<'a> {
    setup: &'a Setup<'a>,
    regs: Vec<Word>,
    memos: Vec<Memo>,
    cursors: Vec<Cursor<'a>>,
    pub failed: Vec<usize>,
}

impl<'a> Frame<'a> {
    pub fn new(setup: &'a Setup<'a>, regs: Vec<Word>) -> Self {
        let cursors = setup.plan.reads.iter().map(|read| {
            let table = &setup.tables[read.atom.relation];
            let (index, listing) = match (&read.route, setup.delta) {
                (_, Some(delta)) if read.delta => (delta, None),
                (Route::Leaf(leaf), _) => (table.index(*leaf).expect("it was prepared"), None),
                (Route::Listed(known), _) => (&**table.rows(), table.listing(known)),
            };
            Cursor { index, listing, leaves: Leaves::NONE }
        });
        let mut memos = Vec::new();
        memos.resize_with(setup.plan.memos, Memo::default);
        Self { setup, regs, memos, cursors: cursors.collect(), failed: Vec::new() }
    }
}

pub(super) struct Machine<'a> {
    pub setup: &'a Setup<'a>,
    pub regs: Vec<Word>,
    pub values: Access<'a>,
    pub memos: Vec<Memo>,
    pub gathered: Gathered,
    /// Whether the innermost negation has had a match.
    noted: bool,
    /// Room for a key, or for the parts of a structure.
    pub scratch: Vec<Word>,
    /// The members of the intersections being looped over, the innermost last.
    pub common: Vec<Word>,
    pub cursors: Vec<Cursor<'a>>,
    pub sink: Sink<'a>,
    /// The leaves that the running batch has set aside, or that are new to the key in hand.
    pub staged: Vec<Word>,
    pub reached: Reached,
    /// Where among the head's groups the last key was found.
    pub finger: usize,
    /// The work left before the next look at the limits, and all that has been allowed so far.
    fuel: isize,
    granted: i64,
    /// How much more than the rows visited is to be charged.
    surcharge: i64,
    /// The literals that met arithmetic without a result.
    pub failed: Vec<usize>,
    /// Present if the plan has calls.
    pub solver: Option<Box<Solver<'a>>>,
    /// How many calls were met whose answers are not known yet. A negation or an aggregate that
    /// meets one has no outcome until its rule is tried again.
    pub unsettled: usize,
    /// From how many turns on a loop runs on columns.
    pub long: usize,
    /// The latest failure of each literal that was planned to fail.
    failures: FxHashMap<usize, (Span, Failure)>,
}

/// Evaluates an expression with the values of some registers as a slice. Each common length gets
/// its own copy of the expression, in which hashing and comparing are unrolled.
macro_rules! with_key {
    ($machine:ident, $regs:expr, |$key:ident| $use_key:expr) => {{
        let regs = &$machine.regs;
        match $regs[..] {
            [] => {
                let $key: &[Word] = &[];
                $use_key
            }
            [a] => {
                let $key = &[regs[a]];
                $use_key
            }
            [a, b] => {
                let $key = &[regs[a], regs[b]];
                $use_key
            }
            _ => {
                $machine.scratch.clear();
                $machine.scratch.extend($regs.iter().map(|&reg| regs[reg]));
                let $key = &$machine.scratch[..];
                $use_key
            }
        }
    }};
}

pub(super) use with_key;

impl<'a> Machine<'a> {
    #[inline]
    pub fn new(setup: &'a Setup<'a>, regs: Vec<Word>, values: Access<'a>, sink: Sink<'a>) -> Self {
        let Frame { setup, regs, memos, cursors, failed } = Frame::new(setup, regs);
        Self {
            setup,
            regs,
            values,
            memos,
            gathered: Gathered::default(),
            noted: false,
            scratch: Vec::new(),
            common: Vec::new(),
            cursors,
            sink,
            staged: Vec::new(),
            reached: Reached::NONE,
            finger: 0,
            fuel: setup.budget.fuel() - SETTING_UP,
            granted: setup.budget.fuel() as i64,
            // A job is charged for that once, however many threads run it.
            surcharge: -SETTING_UP as i64,
            failed,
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

    /// Exchanges the running plan for another.
    #[inline]
    pub fn swap(&mut self, frame: &mut Frame<'a>) {
        std::mem::swap(&mut self.setup, &mut frame.setup);
        std::mem::swap(&mut self.regs, &mut frame.regs);
        std::mem::swap(&mut self.memos, &mut frame.memos);
        std::mem::swap(&mut self.cursors, &mut frame.cursors);
        std::mem::swap(&mut self.failed, &mut frame.failed);
    }

    /// The literals that met arithmetic without a result.
    pub fn finish(&mut self) -> Vec<usize> {
        self.setup.budget.fuel.store(self.fuel, Ordering::Relaxed);
        self.setup.budget.spend(self.spent());
        self.setup.budget.charge(self.owed());
        self.setup.plan.took(self.spent());
        std::mem::take(&mut self.failed)
    }

    /// About how many rows have been visited.
    pub fn spent(&self) -> usize {
        (self.granted - self.fuel as i64).max(0).try_into().unwrap_or(usize::MAX)
    }

    /// The work that is to be charged when it finishes.
    pub fn owed(&self) -> u64 {
        (self.granted - self.fuel as i64 + self.surcharge).max(0) as u64
    }

    /// Charges for work that visits no row, or with less than 0 gives some back.
    #[inline(always)]
    pub fn surcharge(&mut self, work: i64) {
        self.surcharge += work;
    }

    /// Counts the work of adding a whole set.
    #[inline(always)]
    pub fn spend_on_set(&mut self, leaves: Leaves) -> Flow {
        let rows = leaves.len() / 16;
        self.surcharge(leaves.effort() as i64 - rows as i64);
        self.spend(rows)
    }

    /// Counts work, and looks at the limits now and then.
    #[inline(always)]
    pub fn spend(&mut self, work: usize) -> Flow {
        self.fuel -= work as isize;
        if self.fuel < 0 { self.check_limits() } else { Ok(()) }
    }

    #[cold]
    fn check_limits(&mut self) -> Flow {
        let work = FUEL - std::mem::replace(&mut self.fuel, FUEL);
        self.granted += work as i64;
        let Setup { budget, clause, weight, threads, .. } = self.setup;
        let (calls, remembered) = self.solver.as_ref().map_or((0, 0), |solver| solver.size());
        let own = weight * self.sink.out.bytes() + self.gathered.bytes() + remembered;
        let reached = self.reached.size();
        budget.check_size(
            clause,
            &self.values,
            self.sink.out.len() + calls + reached.0,
            threads * own + reached.1 + size_of_val(&self.staged[..]),
        )?;
        budget.check_charged(clause, self.owed())?;
        budget.check_work(self.spent())?;
        budget.check_referee(work as usize)?;
        Ok(budget.check_time(clause)?)
    }

    #[inline(always)]
    pub fn put(&mut self, put: Put, word: Word) -> bool {
        let reg = &mut self.regs[put.reg];
        if !put.test {
            *reg = word;
        }
        *reg == word
    }

    pub fn intern(&mut self, view: View) -> Flow<Word> {
        match &mut self.values {
            Access::Own(values) => {
                Ok(values.intern(view).map_err(|e| blame(self.setup.clause, e))?)
            }
            Access::Shared(values) => values.find(view).ok_or(Stop::NeedsValues),
        }
    }

    pub fn operand(&mut self, operand: Operand) -> Flow<Word> {
        super::meaning::word_of(self, operand)
    }

    /// Notes a failure, and says whether the op holds because of it.
    pub fn fail(&mut self, site: Site, failure: Failure) -> bool {
        if site.failing {
            self.failures.insert(site.literal, (site.span, failure));
        } else if !self.failed.contains(&site.literal) {
            self.failed.push(site.literal);
        }
        site.failing
    }

    pub fn run(&mut self, mut ops: &'a [Op]) -> Flow {
        while let [op, rest @ ..] = ops {
            let holds = match op {
                Op::Scan(scan) => {
                    return self.scan(scan, 0..self.cursors[scan.read].index.groups(), rest);
                }
                Op::Lookup { read, key, open } => {
                    let rows = self.listed(*read, key);
                    if rows.len() != open.len() {
                        return self.each_row(open, rows, rest);
                    }
                    self.put_all(open, rows)
                }
                Op::Narrow(narrow) => return self.narrow(narrow, rest),
                Op::Fork { ways, first } => {
                    let [one, other] = ways.each_ref().map(|(read, key)| self.count(*read, key));
                    ops = &rest[if other < one { *first } else { 0 }..];
                    continue;
                }
                Op::Skip(count) => {
                    ops = &rest[*count..];
                    continue;
                }
                Op::Find { read, key } => {
                    let Some(leaves) = self.find(*read, key) else { break };
                    self.cursors[*read].leaves = leaves;
                    true
                }
                Op::Each { reads, reg } if reads.len() > 1 => {
                    return self.intersect(*reg, reads, rest);
                }
                Op::Each { reg, reads } => {
                    let leaves = self.cursors[reads[0]].leaves;
                    let Some(leaf) = leaves.only() else {
                        return self.each(*reg, leaves.set(), rest);
                    };
                    self.regs[*reg] = leaf;
                    true
                }
                Op::Has { read, leaf } => self.cursors[*read].leaves.contains(self.regs[*leaf]),
                Op::Probe { read, key, leaf, wanted } => {
                    let leaves = self.find(*read, key);
                    leaves.is_some_and(|leaves| leaves.contains(self.regs[*leaf])) == *wanted
                }
                Op::Copy { from, to } => self.put(*to, self.regs[*from]),
                Op::Compute { result, expr, site } => {
                    match arithmetic::integer(expr, &self.regs).and_then(Word::small) {
                        Some(word) => !site.failing && self.put(*result, word),
                        None => self.compute(*result, expr, *site)?,
                    }
                }
                Op::Compare { comparison, left, right, site } => {
                    self.compare(*comparison, left, right, site)
                }
                Op::Batch { key, ops } => return self.batch(key, ops),
                Op::Add { key, leaf } => self.add(key, *leaf),
                Op::AddAll { key, read } => return self.add_all(key, self.cursors[*read].leaves),
                Op::Stage { key, leaf } => return self.stage(key, Leaves::one(self.regs[*leaf])),
                Op::Reach(leaf) => return self.reach(Leaves::one(self.regs[*leaf])),
                Op::ReachAll(read) => return self.reach(self.cursors[*read].leaves),
                Op::StageAll { key, read } => return self.stage(key, self.cursors[*read].leaves),
                Op::Improve { key, leaf, best } => self.improve(key, *leaf, *best),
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

    #[inline(always)]
    pub fn index(&self, read: usize) -> &'a Index {
        self.cursors[read].index
    }

    #[inline(always)]
    pub fn listing(&self, read: usize) -> &'a Listing {
        self.cursors[read].listing.expect("it was prepared")
    }

    /// The leaves that a read found last.
    #[inline(always)]
    pub fn leaves(&self, read: usize) -> Leaves<'a> {
        self.cursors[read].leaves
    }

    #[inline(always)]
    pub fn set_leaves(&mut self, read: usize, leaves: Leaves<'a>) {
        self.cursors[read].leaves = leaves;
    }

    // A debug build gives each inlined copy its own stack, which a long body cannot afford.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn find(&mut self, read: usize, key: &[Reg]) -> Option<Leaves<'a>> {
        let index = self.cursors[read].index;
        with_key!(self, key, |key| index.find(key))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn listed(&mut self, read: usize, key: &[Reg]) -> &'a [Word] {
        let listing = self.listing(read);
        with_key!(self, key, |key| listing.find(key))
    }

    /// The number of rows that a read has for a key.
    #[inline(never)]
    fn count(&mut self, read: usize, key: &[Reg]) -> usize {
        match self.cursors[read].listing {
            Some(_) => self.listed(read, key).len() / (self.index(read).width() - key.len()),
            None => self.find(read, key).map_or(0, Leaves::len),
        }
    }

    /// Ops that cost much more than a call, kept apart so that `run` has a small frame.
    #[inline(never)]
    fn rare(&mut self, op: &'a Op) -> Flow<bool> {
        match op {
            Op::Split { whole, shape, parts } => Ok(self.split(*whole, *shape, parts)),
            Op::Build { whole, shape, parts, site } => self.build(*whole, *shape, parts, *site),
            Op::Template { result, pieces } => self.template(*result, pieces),
            Op::Aggregate(aggregation) => self.aggregate(aggregation),
            Op::Rung { key, value, by } => self.rung(key, *value, *by),
            Op::Answer(regs) => Ok(self.answer(regs)),
            Op::Gather { value, by, identity } => {
                self.gathered.add(&self.regs, *value, *by, identity.as_deref());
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
                    regs: &self.regs,
                    values: &self.values,
                    many: None,
                    failures: &self.failures,
                };
                let visit = self.sink.visit.as_mut().expect("a plan without a head has a visitor");
                if visit(&found).is_break() { Err(Stop::Found) } else { Ok(true) }
            }
            _ => unreachable!("`run` handles the other ops"),
        }
    }

    #[inline(always)]
    pub fn put_all(&mut self, puts: &[Put], words: &[Word]) -> bool {
        puts.iter().zip(words).all(|(&put, &word)| self.put(put, word))
    }

    #[inline(never)]
    fn compute(&mut self, result: Put, expr: &Expr, site: Site) -> Flow<bool> {
        match arithmetic::evaluate(expr, &self.regs, &self.values) {
            Err(failure) => Ok(self.fail(site, failure)),
            Ok(_) if site.failing => Ok(false),
            Ok(operand) => self.operand(operand).map(|word| self.put(result, word)),
        }
    }

    #[inline(always)]
    fn compare(&mut self, comparison: Comparison, left: &Expr, right: &Expr, site: &Site) -> bool {
        let holds =
            match (arithmetic::integer(left, &self.regs), arithmetic::integer(right, &self.regs)) {
                (Some(a), Some(b)) => comparison.holds(a.cmp(&b)),
                _ => match arithmetic::compare(comparison, [left, right], &self.regs, &self.values)
                {
                    Ok(holds) => holds,
                    Err(failure) => return self.fail(*site, failure),
                },
            };
        holds && !site.failing
    }
}

/// Puts an error at a clause, and names the clause.
pub(super) fn blame(clause: &Clause, error: Error) -> Error {
    error.at(&clause.source, clause.span).note(&format!("{} made it", clause.label))
}
