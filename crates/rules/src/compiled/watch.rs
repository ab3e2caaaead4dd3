//! Finds the rules whose bodies never hold.
//!
//! A watched rule sets a slot when it fires. Where the bulk engine derives a stratum, it is asked about
//! each rule that has not. A stratum whose rules have all fired is derived only for the game's sake.

use super::schedule::Demands;
use super::services::{Core, Setup};
use super::shelf::Shelf;
use super::ticker::Ticker;
use crate::catalog::Role;
use crate::drive::Layout;
use crate::eval::Budget;
use crate::parse::is_bundled;
use crate::rule::{Clause, Rule};
use crate::{ErrorKind, Result, World};
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

/// The clauses that have not fired so far, by their numbers, each with its stratum.
#[derive(Clone, Default)]
pub struct Unfired(BTreeMap<usize, (usize, Arc<Clause>)>);

impl Unfired {
    /// The user's own rules. Constraints are left out, and so are called rules and functions, which
    /// have no meaning without their calls.
    fn of(layout: &Layout) -> Self {
        // A timeless relation that no tick reads may be meant for goals alone, and have no end.
        let mut read = vec![false; layout.follows.len()];
        for at in (0..read.len()).rev() {
            read[at] |= layout.is_timed(at);
            if read[at] {
                layout.stratum(at).reads.iter().for_each(|&id| read[layout.stratum_of[id]] = true);
            }
        }
        let mut all = BTreeMap::new();
        for (at, stratum) in layout.program.0.strata.iter().enumerate().filter(|it| read[it.0]) {
            for Rule { clause, head, .. } in &stratum.rules {
                let role = &layout.catalog.relations[head.relation].role;
                let written = clause.span.start < clause.span.end && !is_bundled(&clause.source);
                let is_own = written && matches!(role, Role::Plain | Role::Part(_));
                all.extend(
                    clause.number.filter(|_| is_own).map(|number| (number, (at, clause.clone()))),
                );
            }
        }
        Self(all)
    }

    /// Their numbers, in order.
    pub fn clauses(&self) -> Vec<usize> {
        self.0.keys().copied().collect()
    }

    /// Strikes off clauses by their numbers.
    pub fn strike(&mut self, fired: impl IntoIterator<Item = usize>) {
        fired.into_iter().for_each(|number| _ = self.0.remove(&number));
    }

    /// `FILE:LINE` of each, in reading order.
    pub fn places(&self) -> Vec<String> {
        let mut places = Vec::from_iter(self.0.values().map(|(_, clause)| clause.place()));
        places.dedup();
        places
    }
}

/// Whether a rule's body holds over a world's tables.
fn fires(world: &mut World, layout: &Layout, rule: &Rule, tick: u64) -> Result<bool> {
    let mut atoms = rule.body.iter().filter_map(|literal| literal.atom());
    if rule.clause.only_at.is_some_and(|only| only != tick)
        || atoms.any(|it| world.tables[it.relation].len() == 0)
    {
        return Ok(false);
    }
    let (mut budget, mut fired) = (Budget::new(&world.settings, &world.values), false);
    let mut evaluator = world.evaluator(&layout.catalog, &mut budget, Some(tick));
    let plan = evaluator.plan_matches(&rule.clause, rule.body.iter().collect(), &[], &[]);
    evaluator.matches(&plan, &rule.clause, &[], |_| {
        fired = true;
        ControlFlow::Break(())
    })?;
    Ok(fired)
}

impl Core {
    /// Asks about the watched rules of a stratum that the bulk engine has just derived.
    pub(super) fn ask_unfired(&mut self, setup: Setup, at: usize) -> Result<()> {
        for rule in setup.layout.stratum(at).rules.iter().filter(|_| !setup.code.fired.is_empty()) {
            let slot = rule.clause.number.and_then(|number| setup.code.fired.get(&number));
            if let Some(&slot) = slot.filter(|&&slot| self.memory[slot] == 0) {
                self.memory[slot] = fires(&mut self.world, setup.layout, rule, self.tick)?.into();
            }
        }
        Ok(())
    }
}

impl Ticker {
    /// At the start, begins to look out for rules that never fire, and gives those that do not there.
    /// All words and frames become void.
    pub fn watch(&mut self) -> Result<Unfired> {
        let (layout, seed) = (self.layout.clone(), self.next_seed);
        let mut unfired = Unfired::of(&layout);
        let mut strata = Vec::from_iter(unfired.0.values().map(|it| it.0));
        strata.sort_unstable();
        strata.dedup();
        let watched = strata.iter().copied().filter(|&at| layout.is_timed(at)).collect();
        self.shelf = Shelf::of(&layout, Demands { watched, ..self.shelf.schedule.demands.clone() });
        self.forget();
        self.start(seed)?;
        // What the world has derived, only it can be asked about.
        strata.retain(|&at| !layout.is_timed(at) || self.origin.tick().is_some());
        for rule in strata.into_iter().flat_map(|at| &layout.stratum(at).rules) {
            let number = rule.clause.number.filter(|number| unfired.0.contains_key(number));
            if number.is_some() && fires(&mut self.core.world, &layout, rule, self.core.tick)? {
                unfired.strike(number);
            }
        }
        self.core.describe(&self.code);
        self.notice(&mut unfired, true).map(|()| unfired)
    }

    /// Strikes off the rules that fire in this tick. If the moment is not `new`, only those are
    /// asked that depend on the way into it.
    pub fn notice(&mut self, unfired: &mut Unfired, new: bool) -> Result<()> {
        let mut fired = Vec::new();
        for (&number, &(at, _)) in &unfired.0 {
            let Some(&slot) = self.code.fired.get(&number) else { continue };
            if self.core.memory[slot] == 0 && (new || !self.layout.follows[at]) {
                match self.derive_stratum(at) {
                    // The game may never read it, and a violation is for a reader to meet.
                    Err(error) if error.kind() == ErrorKind::Violation => {}
                    other => other?,
                }
            }
            fired.extend((self.core.memory[slot] != 0).then_some(number));
        }
        unfired.strike(fired);
        Ok(())
    }

    /// Brings any timed stratum up to date, with all that it needs.
    fn derive_stratum(&mut self, at: usize) -> Result<()> {
        let is_dirty = self.shelf.schedule.dirty[at].is_some_and(|flag| self.core.is_raised(flag));
        let mut place = 0;
        while is_dirty && let Some(&need) = self.shelf.schedule.closure(at).get(place) {
            if self.shelf.schedule.dirty[need].is_some_and(|flag| self.core.lower(flag)) {
                self.run(self.code.routine_of[need].expect("each has one while any is watched"))?;
            }
            place += 1;
        }
        Ok(())
    }

    /// The watched clauses that have fired.
    pub(super) fn fired(&self) -> Vec<usize> {
        let fired = self.code.fired.iter().filter(|(_, slot)| self.core.memory[**slot] != 0);
        fired.map(|(number, _)| *number).collect()
    }

    /// Notes those again, in a memory that has been laid out afresh.
    pub(super) fn keep_fired(&mut self, fired: &[usize]) {
        fired
            .iter()
            .filter_map(|it| self.code.fired.get(it))
            .for_each(|&slot| self.core.memory[slot] = 1);
    }
}
