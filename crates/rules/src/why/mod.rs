//! Explains why a goal holds, or why it does not.
//!
//! Evaluation records nothing for this. An explanation runs the rules backwards over the finished
//! tables: `proof` searches for a shortest derivation, and `absence` finds where each rule stops.

mod absence;
mod expectations;
mod explanation;
mod lines;
mod numbering;
mod proof;
mod sides;
mod state;
mod totals;

pub use expectations::Unmet;
pub use explanation::{Explanation, Reason, Step};

use super::World;
use super::check::Goal;
use super::eval::Budget;
use super::plan::Plan;
use super::rule::{Literal, Reg, RelationId, Rule};
use super::store::{Index, Relation, Word};
use crate::term::{Term, read_goal};
use crate::{Result, Source};
use lines::Line;
use rustc_hash::FxHashMap;
use std::ops::ControlFlow;

impl World {
    /// A shortest proof of a goal's first answer, or where it fails if it has none.
    ///
    /// A proof follows timed facts back as far as [`Settings::history`] keeps them.
    ///
    /// [`Settings::history`]: super::Settings::history
    ///
    /// ```
    /// use ludolog_rules::{Program, World};
    ///
    /// let mut world = World::new(&Program::compile("key(red). opens(C) :- key(C).")?);
    /// assert!(world.why("opens(red)")?.holds());
    /// assert!(world.why("opens(blue)")?.to_string().contains("stops at key(blue)"));
    /// # Ok::<(), ludolog_rules::Error>(())
    /// ```
    pub fn why(&mut self, goal: impl Into<Source>) -> Result<Explanation> {
        let source = goal.into();
        self.why_term((&source, read_goal(&source)?))
    }

    /// As [`Self::why`], for a goal that has been read.
    pub(super) fn why_term(&mut self, goal: (&Source, Term)) -> Result<Explanation> {
        let explained = self.with_term(goal, |world, goal, budget| {
            let mut wanted = goal.catalog.read_by(&goal.rules);
            let timed =
                world.catalog().ids().filter(|&id| world.catalog().relations[id].is_timed());
            wanted.extend(
                timed.flat_map(|id| &world.program.0.strata[world.program.0.stratum_of[id]].reads),
            );
            world.refresh(wanted, budget)?;
            let mut inquiry = Inquiry {
                world,
                goal: &goal,
                budget,
                plans: FxHashMap::default(),
                beaten: FxHashMap::default(),
                steps: Vec::new(),
            };
            let holds = inquiry.prove_goal()?;
            if !holds {
                inquiry.refute_goal()?;
            }
            Ok(Explanation::new(holds, inquiry.steps))
        });
        self.show_latest();
        explained
    }
}

/// A relation at a tick, or a timeless one.
type When = (RelationId, Option<u64>);

/// One question in progress.
struct Inquiry<'a> {
    world: &'a mut World,
    goal: &'a Goal,
    budget: &'a mut Budget,
    /// By the rule's address, for its whole body with its head known.
    plans: FxHashMap<*const Rule, Plan>,
    /// For marked relations, every value that was the best at some point in their cycle.
    beaten: FxHashMap<When, Relation>,
    steps: Vec<Step>,
}

impl Inquiry<'_> {
    /// The relation and tick that an atom reads in a rule at `tick`, unless that is before tick 0.
    fn resolve(&self, id: RelationId, tick: Option<u64>) -> Option<When> {
        let relation = &self.goal.catalog.relations[id];
        let (original, lag) = relation.earlier.unwrap_or((id, 0));
        if relation.is_timed() {
            Some((original, Some(tick?.checked_sub(lag as u64)?)))
        } else {
            Some((id, None))
        }
    }

    fn age(&self, tick: u64) -> usize {
        (self.world.tick().unwrap_or(0) - tick) as usize
    }

    /// Whether all that a rule reads at `tick` is still kept.
    fn is_kept(&self, rule: &Rule, tick: Option<u64>) -> bool {
        self.goal.catalog.read_by([rule]).into_iter().all(|id| match self.resolve(id, tick) {
            _ if self.goal.catalog.relations[id].called().is_some() => true,
            Some((id, Some(tick))) => self.age(tick) < self.world.history.of(id).len(),
            _ => true,
        })
    }

    /// The place where a table is kept, if it is not among the current ones.
    fn shelf(&mut self, when: When, cycle: bool) -> Option<&mut Relation> {
        let age = when.1.map(|tick| self.age(tick));
        match self.beaten.get_mut(&when).filter(|_| cycle) {
            Some(table) => Some(table),
            None => self.world.history.table_mut(when.0, age?),
        }
    }

    /// Calls `work` with the tables that `rules` read set to `tick`. Indexes that it builds stay.
    fn at<T>(&mut self, rules: &[Rule], tick: Option<u64>, work: impl FnOnce(&mut Self) -> T) -> T {
        let program = self.world.program.clone();
        let stratum_of = |id: RelationId| program.0.stratum_of.get(id.0);
        let (reads, head) = (self.goal.catalog.read_by(rules), rules[0].head.relation);
        let mut set_aside = Vec::new();
        for id in reads {
            let (when, cycle) = (self.resolve(id, tick), stratum_of(id) == stratum_of(head));
            let table = match when.and_then(|when| self.shelf(when, cycle)) {
                Some(table) => table.clone(),
                None if when == Some((id, None)) => continue,
                None => Relation::new(self.goal.catalog.relations[id].empty()),
            };
            set_aside.push((id, when, cycle, std::mem::replace(&mut self.world.tables[id], table)));
        }
        let result = work(self);
        for (id, when, cycle, current) in set_aside.into_iter().rev() {
            let used = std::mem::replace(&mut self.world.tables[id], current);
            if let Some(shelf) = when.and_then(|when| self.shelf(when, cycle))
                && std::sync::Arc::ptr_eq(shelf.rows(), used.rows())
                && used.copies() > shelf.copies()
            {
                *shelf = used;
            }
        }
        result
    }

    /// The match of some of a rule's literals that comes first, with `key` deciding before the
    /// other registers do.
    fn least_match(
        &mut self,
        rule: &Rule,
        literals: &[&Literal],
        given: &[(Reg, Word)],
        tick: Option<u64>,
        key: &[Reg],
    ) -> Result<Option<Vec<Word>>> {
        let given_regs: Vec<_> = given.iter().map(|&(reg, _)| reg).collect();
        let shown = visible(rule, literals, &given_regs);
        let order: Vec<_> = key.iter().chain(&shown).copied().collect();
        let mut least: Option<Vec<Word>> = None;
        self.at(std::slice::from_ref(rule), tick, |me| {
            let mut evaluator = me.world.evaluator(&me.goal.catalog, me.budget, tick);
            let plan = evaluator.plan_matches(&rule.clause, literals.to_vec(), &given_regs, &[]);
            evaluator.matches(&plan, &rule.clause, given, |found| {
                let before = |least: &Vec<Word>| {
                    let differing = order.iter().find(|&&reg| found.regs[reg] != least[reg]);
                    differing.is_some_and(|&reg| {
                        found.values.compare(found.regs[reg], least[reg]).is_lt()
                    })
                };
                if least.as_ref().is_none_or(before) {
                    least = Some(snapshot(found.regs, &shown));
                }
                ControlFlow::Continue(())
            })?;
            // Only a goal makes calls in earnest. The rules' own were reviewed when they ran.
            if rule.clause.number.is_none() { evaluator.review_calls() } else { Ok(()) }
        })?;
        Ok(least)
    }

    /// The rules for a relation that apply at a tick, each with the registers that the known
    /// columns of its head give values to.
    fn rules_for<'p>(
        program: &'p super::Program,
        (id, tick): When,
        row: &[Word],
    ) -> Vec<(&'p Rule, Vec<(Reg, Word)>)> {
        let rules = program.0.strata[program.0.stratum_of[id]].all_rules();
        let rules = rules.filter(|rule| rule.head.relation == id && !rule.looks_up_facts());
        rules.filter_map(|rule| Some((rule, rule.unify(row, tick)?))).collect()
    }

    /// The facts of a relation that were not derived.
    fn given(&self, (id, tick): When) -> Option<&std::sync::Arc<Index>> {
        match tick {
            Some(tick) => self.world.history.of(id).get(self.age(tick)).map(|past| &past.given),
            None => Some(&self.world.given[id]),
        }
    }

    /// A step for each of these literals, which hold with these registers.
    fn conditions(
        &mut self,
        rule: &Rule,
        literals: Vec<&Literal>,
        regs: &[Word],
        tick: Option<u64>,
    ) -> Vec<usize> {
        let show = |line: Line| {
            let text = match line.literal().read().filter(|_| line.is_value(&rule.clause)) {
                Some((id, args)) if let Some((id, tick)) = self.resolve(id, tick) => {
                    let row: Vec<_> = args.iter().map(|&reg| regs[reg]).collect();
                    self.goal.catalog.relations[id].show(&row, tick, &self.world.values)
                }
                _ => lines::quote(&rule.clause, line.literal(), regs, tick, &self.world.values),
            };
            self.add(Step::new(text, Reason::Condition))
        };
        lines::lines(&rule.clause, literals).into_iter().map(show).collect()
    }

    /// A step for a fact. An unknown column shows as `_`.
    fn fact(&self, (id, tick): When, row: &[Word], reason: Reason) -> Step {
        let relation = &self.goal.catalog.relations[id];
        let args = row[..relation.shown_arity()]
            .iter()
            .map(|&word| (word != Word::NONE).then(|| self.world.values.export(word)));
        let text = relation.show(row, tick, &self.world.values);
        let (relation, args) = (Some(relation.name().to_owned()), args.collect());
        Step { relation, args, tick, ..Step::new(text, reason) }
    }

    fn add(&mut self, step: Step) -> usize {
        self.steps.push(step);
        self.steps.len() - 1
    }
}

/// The registers that have values once `literals` hold.
fn visible(rule: &Rule, literals: &[&Literal], given: &[Reg]) -> Vec<Reg> {
    let mut bound = rule.clause.bound();
    literals
        .iter()
        .flat_map(|literal| &literal.regs)
        .chain(given)
        .for_each(|&reg| bound[reg] = true);
    (0..bound.len()).filter(|&reg| bound[reg]).collect()
}

/// The `shown` registers alone; the others may hold leftovers from inside an aggregate.
fn snapshot(regs: &[Word], shown: &[Reg]) -> Vec<Word> {
    let mut kept = vec![Word::NONE; regs.len()];
    shown.iter().for_each(|&reg| kept[reg] = regs[reg]);
    kept
}
