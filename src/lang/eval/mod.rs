//! The last stage: runs plans until no new fact appears.
//!
//! While a plan runs, every relation that it reads is frozen and what it derives goes elsewhere,
//! so threads need no locks. Nothing here knows about ticks: to the evaluator `p[n-1]` is just
//! another relation.

mod agenda;
mod aggregate;
mod arithmetic;
mod budget;
mod builtin;
mod capped;
mod failures;
mod fixpoint;
mod heads;
mod host_call;
mod machine;
#[cfg(feature = "threads")]
mod parallel;
mod structures;

pub(super) use budget::Budget;

use super::catalog::Catalog;
use super::plan::{Plan, Task, plan};
use super::rule::{Clause, Literal, Reg, TICK};
use super::store::{Index, Relation, Values, View, Word};
use crate::{Diagnostic, Result};
use machine::{Access, Job, Machine, Sink, Stop};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

/// The latest plan for each job of a stratum.
pub(super) type Plans = Vec<Option<Arc<Plan>>>;

/// What evaluation has to tell besides its answers.
#[derive(Clone, Default)]
pub(super) struct Notes {
    pub warnings: Vec<Diagnostic>,
    /// The clauses that have had their one warning.
    pub warned: BTreeSet<usize>,
    /// For each clause, its time and the rows that it added.
    pub profile: BTreeMap<usize, (Duration, usize)>,
}

/// Everything that one step or one question evaluates with.
pub(super) struct Evaluator<'a> {
    pub catalog: &'a Catalog,
    pub tables: &'a mut Vec<Relation>,
    pub values: &'a mut Values,
    pub budget: &'a mut Budget,
    pub notes: &'a mut Notes,
    pub tick: Option<u64>,
}

impl Evaluator<'_> {
    /// Builds the indexes that a plan reads, and gives the registers that it starts with.
    fn prepare(&mut self, plan: &Plan, clause: &Clause) -> Result<Vec<Word>> {
        for read in plan.reads.iter().filter(|read| !read.delta) {
            self.tables[read.atom.relation].prepare(&read.route);
        }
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
        let task = Task { body, bound, delta: None, head: None, failing, lasting: &|_| true };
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
        let (tables, budget) = (&*self.tables, &*self.budget);
        let job = Job { plan, clause, tables, delta: None, known: None, budget, weight: 1 };
        let sink = Sink { out: &mut Index::default(), visit: Some(&mut visit) };
        let mut machine = Machine::new(&job, regs, Access::Own(self.values), sink);
        let flow = machine.run(&plan.steps);
        let failed = machine.finish();
        Stop::settle(flow).map(|()| failed)
    }
}

/// One way in which a body holds.
pub(super) struct Match<'a> {
    pub regs: &'a [Word],
    pub values: &'a Values,
    failures: &'a BTreeMap<usize, (crate::term::Span, arithmetic::Failure)>,
}
