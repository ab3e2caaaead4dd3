//! Goals. One is evaluated as rules for extra relations, which go again once it is answered.

use super::{Answers, World};
use crate::check::{self, Goal};
use crate::eval::{Budget, Plans};
use crate::rule::{Callee, Kind, RelationId, Rule};
use crate::store::{Index, Keys, Relation};
use crate::strata::stratify;
use crate::term::{Term, read_goal};
use crate::{Error, Result, Source};
use serde::de::DeserializeOwned;
use std::ops::ControlFlow;
use std::sync::Arc;

impl World {
    /// The distinct answers to a goal, which is anything that can be a rule's body.
    ///
    /// The columns are its variables in order of appearance, except those that start with `_`.
    /// Answers are sorted, but a lone host predicate keeps its own order. A timed relation is read
    /// at the latest tick unless the goal says `[n-1]` or `[3]`. A goal with constants derives
    /// only what they lead to, and keeps none of that; see also [`evaluate`](Self::evaluate).
    pub fn query<T: DeserializeOwned>(
        &mut self,
        goal: impl Into<Source>,
    ) -> Result<Answers<'_, T>> {
        let source = goal.into();
        self.query_term((&source, read_goal(&source)?))
    }

    /// As [`Self::query`], for a goal that has been read.
    pub(crate) fn query_term<T>(&mut self, goal: (&Source, Term)) -> Result<Answers<'_, T>> {
        self.with_term(goal, Self::answer).map(|(rows, variables)| match rows {
            Found::InOrder(rows) => Answers::listed(&self.values, rows, variables),
            Found::Set(rows) => {
                Answers::sorted(&self.values, rows, variables.len(), "the goal".into(), variables)
            }
        })
    }

    /// Checks a goal and calls `work` with it, and then drops any tables that `work` added.
    pub(crate) fn with_goal<T>(
        &mut self,
        source: &Source,
        work: impl FnOnce(&mut Self, Goal, &mut Budget) -> Result<T>,
    ) -> Result<T> {
        self.with_term((source, read_goal(source)?), work)
    }

    /// As [`Self::with_goal`], for a goal that has been read.
    pub(crate) fn with_term<T>(
        &mut self,
        goal: (&Source, Term),
        work: impl FnOnce(&mut Self, Goal, &mut Budget) -> Result<T>,
    ) -> Result<T> {
        let (mut budget, now) = (self.begin(), self.tick());
        let mut goal = check::goal(goal, &self.program.0.catalog, &mut self.values, now)?;
        self.notes.warnings.append(&mut goal.warnings);
        let result = self.add_tables(&goal).and_then(|()| work(self, goal, &mut budget));
        self.tables.truncate(self.given.len());
        result
    }

    /// Adds a table for each of the goal's relations that has none.
    pub(super) fn add_tables(&mut self, goal: &Goal) -> Result<()> {
        for relation in &goal.catalog.relations[self.tables.len()..] {
            let table = match relation.earlier {
                Some((id, lag))
                    if lag as u64 >= self.history.played || relation.called().is_some() =>
                {
                    Relation::new(self.given[id].emptied(0))
                }
                Some((id, lag)) => match self.history.of(id).get(lag) {
                    Some(past) => past.table.clone(),
                    None => {
                        let (tick, clause) =
                            (self.history.played - 1 - lag as u64, &goal.rules[0].clause);
                        let gone =
                            Error::input(format!("`{relation}` at tick {tick} is no longer kept"));
                        return Err(gone.at(&clause.source, clause.span));
                    }
                },
                None => Relation::new(relation.empty()),
            };
            self.tables.push(table);
        }
        Ok(())
    }

    fn answer(&mut self, mut goal: Goal, budget: &mut Budget) -> Result<(Found, Vec<String>)> {
        self.refresh([], budget)?;
        if let [rule] = &goal.rules[..]
            && is_one_host_call(rule)
        {
            return Ok((Found::InOrder(self.ask_host(rule, &goal, budget)?), goal.variables));
        }
        if !self.derive_on_demand(&mut goal, budget)? {
            let rules = std::mem::take(&mut goal.rules);
            self.refresh(goal.catalog.read_by(&rules), budget)?;
            self.derive_goal(&goal, rules, &[], budget)?;
        }
        Ok((Found::Set(self.tables[goal.relation].rows().clone()), goal.variables))
    }

    /// Evaluates the goal's own relations. Each of the `copies` starts with another's given facts.
    pub(super) fn derive_goal(
        &mut self,
        goal: &Goal,
        rules: Vec<Rule>,
        copies: &[(RelationId, RelationId)],
        budget: &mut Budget,
    ) -> Result<()> {
        self.add_tables(goal)?;
        let strata = stratify(&goal.catalog, goal.relation.0, rules);
        let copies: Vec<_> =
            copies.iter().map(|&(copy, id)| (copy, self.given[id].clone())).collect();
        let given = |id: RelationId| match copies.iter().find(|(copy, _)| *copy == id) {
            Some((_, rows)) => rows.clone(),
            None => Arc::new(goal.catalog.relations[id].empty()),
        };
        let tick = self.tick();
        let mut evaluator = self.evaluator(&goal.catalog, budget, tick);
        let mut strata = strata.iter();
        let outcome = strata
            .try_for_each(|stratum| evaluator.stratum(stratum, &mut Plans::new(), given, None));
        self.work += budget.take_work();
        outcome
    }

    fn ask_host(&mut self, rule: &Rule, goal: &Goal, budget: &mut Budget) -> Result<Keys> {
        let mut evaluator = self.evaluator(&goal.catalog, budget, None);
        let plan = evaluator.plan_matches(&rule.clause, rule.body.iter().collect(), &[], &[]);
        let (mut rows, mut row) = (Keys::new(rule.head.args.len()), Vec::new());
        let failed = evaluator.matches(&plan, &rule.clause, &[], |found| {
            row.clear();
            row.extend(rule.head.args.iter().map(|&reg| found.regs[reg]));
            rows.insert(&row);
            ControlFlow::Continue(())
        })?;
        evaluator.review(rule, failed).map(|()| rows)
    }
}

enum Found {
    InOrder(Keys),
    Set(Arc<Index>),
}

fn is_one_host_call(rule: &Rule) -> bool {
    let call =
        rule.body.iter().find(|literal| matches!(literal.kind, Kind::Call(Callee::Host(_), _)));
    call.is_some_and(|call| {
        rule.body
            .iter()
            .all(|other| other.span == call.span && other.group().is_none() && !other.calls())
    })
}
