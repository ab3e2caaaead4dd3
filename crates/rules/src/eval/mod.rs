//! The last stage: runs plans until no new fact appears.
//!
//! While a plan runs, every relation that it reads is frozen and what it derives goes elsewhere,
//! so threads need no locks. Nothing here knows about ticks: to the evaluator `p[n-1]` is just
//! another relation.

mod agenda;
pub(crate) mod arithmetic;
mod budget;
mod calls;
mod capped;
mod change;
#[cfg(feature = "threads")]
mod chunks;
mod closure;
mod failures;
mod fixpoint;
mod frame;
mod interval;
mod lists;
mod machine;
pub(crate) mod meaning;
mod memo;
mod narrow;
mod ordered;
#[cfg(feature = "threads")]
mod parallel;
mod setup;
mod turns;
mod wakes;

pub(super) use budget::Budget;
pub use budget::is_out_of_memory;
pub(crate) use budget::{Spent, out_of_memory};
pub(super) use calls::Calls;
pub(super) use change::{Change, DeltaRules, Input, Kept, Ranks, Tallied, reads_tick};

use super::catalog::Catalog;
use super::plan::{Plan, Task, plan};
use super::rule::{Clause, Literal, Reg, RelationId, TICK};
use super::settings::Settings;
use super::store::{Index, Relation, Values, View, Word};
use crate::{Diagnostic, ErrorKind, Result};
pub(crate) use failures::{beside_failures, widen};
use machine::{Machine, Sink};
use rustc_hash::FxHashMap;
use setup::{Access, Setup};
pub(crate) use setup::{Flow, Stop};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

/// The work that is charged for starting a plan.
const STARTING: u64 = 64;

/// The latest plan for each job of a stratum.
pub(super) type Plans = Vec<Option<Arc<Plan>>>;

/// What evaluation has to tell besides its answers.
#[derive(Clone, Default)]
pub(super) struct Notes {
    pub warnings: Vec<Diagnostic>,
    /// The clauses that have had their one warning.
    pub warned: BTreeSet<usize>,
    /// The subjects of those `warnings` that can come again and again.
    pub waiting: BTreeSet<String>,
    /// For each clause, its time and the rows that it added.
    pub profile: BTreeMap<usize, (Duration, usize)>,
    /// The work of the goals that opened relations, and at how much to try evaluating those whole.
    pub demanded: (usize, usize),
}

impl Notes {
    /// Fails with a broken constraint, key or type, unless the settings say to play on.
    pub fn violation(&mut self, found: Diagnostic, settings: &Settings) -> Result<()> {
        if !settings.lenient {
            return Err(found.kind(ErrorKind::Violation).into());
        }
        let place = found.place().map(|(file, line, column)| format!("{file}:{line}:{column}"));
        self.once(place.unwrap_or_default(), found.tolerated());
        Ok(())
    }

    /// Adds a warning, unless one on the same subject is still waiting to be taken.
    pub fn once(&mut self, subject: String, warning: Diagnostic) {
        if self.waiting.insert(subject) {
            self.warnings.push(warning);
        }
    }
}

/// Everything that one step or one question evaluates with.
pub(super) struct Evaluator<'a> {
    pub catalog: &'a Catalog,
    pub tables: &'a mut Vec<Relation>,
    pub values: &'a mut Values,
    pub budget: &'a mut Budget,
    pub notes: &'a mut Notes,
    pub calls: &'a mut Calls,
    pub tick: Option<u64>,
}

impl Evaluator<'_> {
    /// Builds the indexes that a plan reads, and gives the registers that it starts with.
    fn prepare(&mut self, plan: &Plan, clause: &Clause) -> Result<Vec<Word>> {
        for read in plan.reads.iter().filter(|read| !read.delta) {
            let table = &mut self.tables[read.atom.relation];
            table.prepare(&read.route);
            let Some(narrow) = &read.narrow else { continue };
            narrow.by.solved.iter().for_each(|solved| _ = table.judge_integers(solved.column));
            if let Some(behind) = table.prepare_sorted(&narrow.name) {
                behind.catch_up(&mut narrow::keying(&narrow.by.sort_key, self.values));
            }
        }
        self.budget.charge(STARTING);
        let mut regs = clause.initial.clone();
        regs[TICK] = self.values.intern(View::Int(self.tick.unwrap_or(0) as i64))?;
        Ok(regs)
    }

    /// A plan for the matches of some literals, when the `given` registers have values.
    pub fn plan_matches(
        &mut self,
        clause: &Clause,
        body: Vec<&Literal>,
        given: &[Reg],
        failing: &[usize],
    ) -> Plan {
        let mut bound = clause.bound();
        given.iter().for_each(|&reg| bound[reg] = true);
        let task =
            Task { clause, body, bound, delta: None, head: None, failing, lasting: &|_| true };
        plan(&task, self.tables, &self.budget.settings)
    }

    /// Hands the registers of each match to `visit`, until it breaks.
    pub fn matches(
        &mut self,
        plan: &Plan,
        clause: &Clause,
        given: &[(Reg, Word)],
        mut visit: impl FnMut(&Match) -> ControlFlow<()>,
    ) -> Result<Vec<usize>> {
        let mut regs = self.prepare(plan, clause)?;
        given.iter().for_each(|&(reg, word)| regs[reg] = word);
        let sink = Sink { out: &mut Index::default(), visit: Some(&mut visit) };
        self.drive(plan, clause, regs, None, None, sink)
    }

    /// Runs a prepared plan on this thread, and gives the literals that met arithmetic without a
    /// result. `growing` is the head, if it may have some of the rows already.
    fn drive(
        &mut self,
        plan: &Plan,
        clause: &Clause,
        regs: Vec<Word>,
        delta: Option<&Index>,
        growing: Option<RelationId>,
        sink: Sink,
    ) -> Result<Vec<usize>> {
        let callees = self.prepare_calls(plan)?;
        let setup = Setup::new(plan, clause, self.tables, self.budget, delta, growing);
        let setups = callees.setups(&setup);
        let visit = sink.visit.map(|visit| visit as _);
        let sink = Sink { out: sink.out, visit };
        let mut machine = Machine::new(&setup, regs, Access::Own(self.values), sink);
        if !plan.calls.is_empty() {
            machine.solver = Some(callees.solver(&setups, self.catalog, self.calls, self.notes));
        }
        let flow = machine.spend(0).and_then(|()| machine.run(&plan.ops));
        let failed = machine.finish();
        drop(machine);
        let outcome = Stop::settle(flow).and_then(|()| self.budget.check_charged(clause, 0));
        outcome.inspect_err(|_| self.calls.forget_all()).map(|()| failed)
    }
}

/// One way in which a body holds.
pub(super) struct Match<'a> {
    pub regs: &'a [Word],
    pub values: &'a Values,
    /// Many matches in place of one: the columns of the plan's read registers and of its loose
    /// one, whose numbers were given no words.
    pub many: Option<(&'a [Vec<Word>], &'a [f64])>,
    failures: &'a FxHashMap<usize, (crate::term::Span, arithmetic::Failure)>,
}
