//! Finds the rules whose bodies never hold.
//!
//! Evaluation records nothing for this. Each rule that has not fired yet is asked again, so the
//! cost falls away as they do.

use super::stepper::Stepper;
use crate::Result;
use crate::catalog::Role;
use crate::eval::Budget;
use crate::parse::is_bundled;
use crate::plan::Plan;
use crate::rule::Rule;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::Arc;

/// The rules that have not fired so far.
#[derive(Clone, Default)]
pub struct Unfired(Vec<Watched>);

#[derive(Clone)]
struct Watched {
    stratum: usize,
    rule: usize,
    plan: Option<Arc<Plan>>,
}

impl Stepper {
    /// The user's own rules that do not fire at the start. Constraints are left out, and so are
    /// called rules and functions, which have no meaning without their calls.
    pub fn watch(&mut self) -> Result<Unfired> {
        let (layout, mut watched) = (self.layout.clone(), Vec::new());
        for (stratum, rules) in layout.program.0.strata.iter().map(|s| &s.rules).enumerate() {
            for (at, Rule { clause, head, .. }) in rules.iter().enumerate() {
                let role = &layout.catalog.relations[head.relation].role;
                let written = clause.span.start < clause.span.end && !is_bundled(&clause.source);
                if written && matches!(role, Role::Plain | Role::Part(_)) {
                    watched.push(Watched { stratum, rule: at, plan: None });
                }
            }
        }
        // A timeless relation that no tick reads may be meant for goals alone, and have no end.
        let mut read = vec![false; layout.follows.len()];
        for at in (0..read.len()).rev() {
            read[at] |= layout.is_timed(at);
            if read[at] {
                layout.stratum(at).reads.iter().for_each(|&id| read[layout.stratum_of[id]] = true);
            }
        }
        watched.retain(|watched| read[watched.stratum]);
        let mut unfired = Unfired(watched);
        self.ask_each(&mut unfired, |_| true).map(|()| unfired)
    }

    /// Strikes off the rules that fire in this tick. If the moment is not `new`, only those are
    /// asked that depend on the way into it.
    pub fn notice(&mut self, unfired: &mut Unfired, new: bool) -> Result<()> {
        if unfired.0.is_empty() {
            return Ok(());
        }
        let layout = self.layout.clone();
        self.ask_each(unfired, |at| layout.is_timed(at) && (new || !layout.follows[at]))
    }

    fn ask_each(&mut self, unfired: &mut Unfired, due: impl Fn(usize) -> bool) -> Result<()> {
        let (layout, mut budget, mut fired) = (self.layout.clone(), self.budget(), Vec::new());
        let rule = |watched: &Watched| &layout.stratum(watched.stratum).rules[watched.rule];
        for watched in unfired.0.iter_mut().filter(|watched| due(watched.stratum)) {
            let rule = rule(watched);
            if rule.clause.only_at.is_none_or(|tick| tick == self.tick)
                && self.derives(&layout, watched.stratum, &mut budget)?
                && self.fires(rule, &mut watched.plan, &mut budget)?
            {
                fired.push(rule.clause.number);
            }
        }
        self.strike(unfired, fired);
        Ok(())
    }

    /// The numbers of the clauses that have not fired, in order.
    pub fn clauses(&self, unfired: &Unfired) -> Vec<usize> {
        let number = |w: &Watched| self.layout.stratum(w.stratum).rules[w.rule].clause.number;
        unfired.0.iter().filter_map(number).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Strikes off clauses by their numbers.
    pub fn strike(&self, unfired: &mut Unfired, mut fired: Vec<Option<usize>>) {
        let rule = |watched: &Watched| &self.layout.stratum(watched.stratum).rules[watched.rule];
        // A clause with choices is several rules, and one of them is enough.
        if !fired.is_empty() {
            fired.sort_unstable();
            unfired.0.retain(|watched| fired.binary_search(&rule(watched).clause.number).is_err());
        }
    }

    fn fires(
        &mut self,
        rule: &Rule,
        plan: &mut Option<Arc<Plan>>,
        budget: &mut Budget,
    ) -> Result<bool> {
        let mut atoms = rule.body.iter().filter_map(|literal| literal.atom());
        if atoms.any(|atom| self.world.tables[atom.relation].len() == 0) {
            return Ok(false);
        }
        plan.take_if(|plan| !plan.suits(&self.world.tables, 0));
        let mut evaluator = self.world.evaluator(&self.layout.catalog, budget, Some(self.tick));
        let plan = plan.get_or_insert_with(|| {
            evaluator.plan_matches(&rule.clause, rule.body.iter().collect(), &[], &[]).into()
        });
        let mut fired = false;
        evaluator.matches(plan, &rule.clause, &[], |_| {
            fired = true;
            ControlFlow::Break(())
        })?;
        Ok(fired)
    }

    /// `FILE:LINE` of each rule that has not fired, in reading order.
    pub fn places(&self, unfired: &Unfired) -> Vec<String> {
        let clauses =
            unfired.0.iter().map(|w| &self.layout.stratum(w.stratum).rules[w.rule].clause);
        let by_number: BTreeMap<_, _> = clauses.map(|c| (c.number, c.place())).collect();
        let mut places: Vec<_> = by_number.into_values().collect();
        places.dedup();
        places
    }
}
