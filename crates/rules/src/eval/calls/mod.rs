//! Called relations and functions: each call is computed once in a step or a question.
//! A finished call never changes, and is forgotten after that step or question.
//!
//! This file holds what is remembered, and gets the called rules ready before a plan runs.
//! The [`Solver`] says which to run, and keeps their answers.

mod solver;

pub(super) use solver::{Answers, CallId, Runner, Solver};

use super::frame::Frame;
use super::setup::Setup;
use super::{Evaluator, Notes, Plans};
use crate::Result;
use crate::catalog::Catalog;
use crate::plan::{Op, Plan};
use crate::rule::{Reg, RelationId, Rule, TICK};
use crate::store::{Keys, View, Word};
use rustc_hash::FxHashMap;
use solver::Recursion;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The calls made so far.
#[derive(Default)]
pub(crate) struct Calls {
    /// By relation.
    tables: Vec<CallTable>,
    plans: Vec<Plans>,
    /// For the relations that a plan calls, all that those lead to.
    reached: FxHashMap<Vec<RelationId>, Arc<[Reached]>>,
    /// The tick at which the answers hold.
    tick: Option<u64>,
    /// For a relation and one of its rules, what has yet to be reviewed.
    failures: BTreeMap<(RelationId, usize), Failures>,
}

/// A called relation, and how each of its rules recurs.
type Reached = (RelationId, Vec<Recursion>);

/// The calls of one relation.
#[derive(Default)]
struct CallTable {
    /// The given arguments of each call, followed by its state in the solver.
    inputs: Keys<2>,
    /// The other arguments of each answer. Those of one call follow each other.
    answers: Vec<Word>,
}

/// The literals of a rule that met arithmetic without a result, and how the rule started then.
#[derive(Default)]
struct Failures {
    literals: Vec<usize>,
    starts: Vec<Vec<(Reg, Word)>>,
}

/// A clone has the plans alone; answers last only for one step or question.
impl Clone for Calls {
    fn clone(&self) -> Self {
        Self { plans: self.plans.clone(), reached: self.reached.clone(), ..Self::default() }
    }
}

impl Calls {
    /// Starts a step or a question of a program that has so many relations.
    pub fn begin(&mut self, relations: usize) {
        self.forget_all();
        self.failures.clear();
        self.plans.truncate(relations);
        self.reached.retain(|first, _| first.iter().all(|id| id.0 < relations));
    }

    /// Drops the answers, as is needed whenever what they were derived from changes.
    pub fn forget_all(&mut self) {
        self.tables.clear();
    }

    pub(super) fn forget(&mut self, relations: &[RelationId]) {
        for id in relations {
            self.tables.get_mut(id.0).map(std::mem::take);
        }
    }

    /// Sets aside the failures, and counts the calls, before an inquiry that may make more.
    pub(super) fn mark(&mut self) -> Mark {
        Mark(self.count(), std::mem::take(&mut self.failures))
    }

    /// Forgets the calls if any were made since the mark, so that what went wrong in those is
    /// reported only if they are made in earnest.
    pub(super) fn unmake(&mut self, Mark(count, failures): Mark) {
        if self.count() != count {
            self.forget_all();
        }
        self.failures = failures;
    }

    fn count(&self) -> usize {
        self.tables.iter().map(|table| table.inputs.len()).sum()
    }
}

pub(super) struct Mark(usize, BTreeMap<(RelationId, usize), Failures>);

/// The called rules that one plan can lead to, ready to run.
#[derive(Default)]
pub(super) struct Callees<'a> {
    /// Sorted by relation.
    rules: Vec<Ready<'a>>,
}

struct Ready<'a> {
    rule: &'a Rule,
    /// Its position among its relation's rules.
    number: usize,
    recursion: Recursion,
    plan: Arc<Plan>,
    regs: Vec<Word>,
}

impl<'e> Evaluator<'e> {
    pub(super) fn prepare_calls(&mut self, caller: &Plan) -> Result<Callees<'e>> {
        let (catalog, mut callees) = (self.catalog, Callees::default());
        if caller.calls.is_empty() {
            return Ok(callees);
        }
        if !self.calls.reached.contains_key(&caller.calls) {
            let ids = catalog.reached(caller.calls.iter().copied()).into_iter();
            let all = ids.map(|id| (id, catalog.called[&id].iter().map(Recursion::of).collect()));
            self.calls.reached.insert(caller.calls.clone(), all.collect());
        }
        let reached = self.calls.reached[&caller.calls].clone();
        // Timeless rules run without a tick, in between the timed ones.
        if self.tick.is_some() && std::mem::replace(&mut self.calls.tick, self.tick) != self.tick {
            self.calls.forget_all();
        }
        self.calls.tables.resize_with(catalog.relations.len(), CallTable::default);
        self.calls.plans.resize(catalog.relations.len(), Plans::new());
        for &(id, ref recursions) in &*reached {
            let (relation, rules) = (&catalog.relations[id], &catalog.called[&id]);
            let called = relation.called().expect("it has called rules");
            if self.calls.tables[id].inputs.len() == 0 {
                self.calls.tables[id].inputs = Keys::new(called.pick(&called.modes, true).count());
            }
            let lag = relation.earlier.map_or(0, |(_, lag)| lag as u64);
            let tick = self.tick.and_then(|tick| tick.checked_sub(lag));
            self.calls.plans[id].resize(rules.len(), None);
            for (number, rule) in rules.iter().enumerate() {
                let applies = (tick.is_some() || !relation.is_timed())
                    && rule.clause.only_at.is_none_or(|only| tick == Some(only));
                if applies {
                    let known = self.calls.plans[id][number].take();
                    let known = known.filter(|plan| plan.suits(self.tables, 0));
                    let plan = known.unwrap_or_else(|| self.plan_called(rule).into());
                    self.calls.plans[id][number] = Some(plan.clone());
                    let mut regs = self.prepare(&plan, &rule.clause)?;
                    regs[TICK] = self.values.intern(View::Int(tick.unwrap_or(0) as i64))?;
                    callees.rules.push(Ready {
                        rule,
                        number,
                        recursion: recursions[number],
                        plan,
                        regs,
                    });
                }
            }
        }
        Ok(callees)
    }

    /// The plan by which a called rule answers one call.
    pub fn plan_called(&mut self, rule: &Rule) -> Plan {
        let called = self.catalog.relations[rule.head.relation].called().expect("it is called");
        let mut plan = self.plan_matches(&rule.clause, rule.body.iter().collect(), &[], &[]);
        plan.ops.pop();
        plan.ops.push(Op::Answer(called.pick(&rule.head.args, false).collect()));
        plan
    }

    /// Warns about the called rules that met arithmetic without a result.
    pub fn review_calls(&mut self) -> Result<()> {
        let catalog = self.catalog;
        while let Some(((id, number), Failures { literals, starts })) =
            self.calls.failures.pop_first()
        {
            self.review_with(&catalog.called[&id][number], literals, &starts)?;
        }
        Ok(())
    }
}

impl<'e> Callees<'e> {
    /// A setup for each rule, over the same tables as the caller's.
    pub fn setups<'a>(&'a self, caller: &Setup<'a>) -> Vec<Setup<'a>> {
        let setup = |Ready { rule, plan, .. }: &'a Ready| Setup {
            plan,
            clause: &rule.clause,
            delta: None,
            known: None,
            ..*caller
        };
        self.rules.iter().map(setup).collect()
    }

    pub fn solver<'a>(
        &'a self,
        setups: &'a [Setup<'a>],
        catalog: &'a Catalog,
        calls: &'a mut Calls,
        notes: &'a mut Notes,
    ) -> Box<Solver<'a>> {
        let runner =
            |(&Ready { rule, number, recursion, ref regs, .. }, setup): (&'a Ready<'a>, _)| {
                Runner { rule, number, frame: Frame::new(setup, regs.clone()), recursion }
            };
        Solver::new(self.rules.iter().zip(setups).map(runner).collect(), catalog, calls, notes)
            .into()
    }
}
