//! Keeps each stratum's tables up to date: by the change where that is cheaper, and afresh otherwise.
//!
//! Whenever a table changes, the strata that read it are told how. Each gathers that in a backlog
//! until it is next wanted, or forgets its result once the backlog costs more than deriving it would.
//! Every choice here goes by counts of rows, so it is the same on every machine.

use super::World;
use crate::Result;
use crate::catalog::Role;
use crate::check::{self, Checked};
use crate::eval::{
    Budget, Change, Evaluator, Input, Kept, Plans, Ranks, Recipe, Tallied, reads_tick,
};
use crate::rule::{Callee, Kind, Literal, RelationId};
use crate::settings::Optimisation;
use crate::store::{Delta, Index, Relation, Word};
use crate::vocabulary::Builtin;
use std::sync::{Arc, OnceLock};

/// What an update costs, in the rows that a fresh derivation visits: to start, and for each changed row.
const STARTING: usize = 256;
const PER_ROW: usize = 12;
/// An update gives up after this share of a fresh derivation's work.
const PATIENCE: usize = 4;
/// After giving up again and again, a stratum is derived afresh this many times before it tries again.
const LONGEST_REST: usize = 31;

/// What a world knows of one stratum.
#[derive(Clone, Default)]
pub(super) struct Upkeep {
    /// Whether its tables were right before what is in the backlog.
    known: bool,
    inputs: Vec<Input>,
    edits: Vec<(RelationId, Delta)>,
    /// The rows that its last fresh derivation visited.
    work: Option<usize>,
    /// How many fresh derivations are to come before the next update, and how many the last time.
    rest: usize,
    last_rest: usize,
    /// Whether an update has given up that ranks or totals would have helped.
    needs_summaries: bool,
    kept: Kept,
    pub plans: Arc<Plans>,
}

/// What follows from the rules alone. Worlds share it with their clones.
pub(super) struct Guide {
    /// For each relation, the strata that read it, also through calls.
    readers: Vec<Vec<usize>>,
    /// For each stratum, whether it reads the tick, and whether it reads the seed.
    clocked: Vec<bool>,
    pub random: Vec<bool>,
    recipes: Vec<OnceLock<Option<Recipe>>>,
    tallied: Vec<OnceLock<Option<Box<Tallied>>>>,
}

impl Guide {
    pub fn new(Checked { catalog, strata, .. }: &Checked) -> Self {
        let rolls = |literal: &Literal| {
            matches!(
                literal.kind,
                Kind::Call(Callee::Builtin(Builtin::Random | Builtin::Pick | Builtin::Shuffle), _)
            )
        };
        let (mut readers, mut clocked, mut random) =
            (vec![Vec::new(); catalog.relations.len()], Vec::new(), Vec::new());
        for (at, stratum) in strata.iter().enumerate() {
            let callees = catalog.reached(stratum.reads.iter().chain(&stratum.relations).copied());
            let called = callees
                .iter()
                .flat_map(|id| catalog.called[id].iter())
                .filter(|_| !stratum.rules.is_empty());
            let mut reads: Vec<_> =
                called.clone().flat_map(|rule| rule.reads()).map(|(id, _)| id).collect();
            reads.extend(stratum.reads.iter().filter(|_| !stratum.rules.is_empty()));
            reads.sort_unstable();
            reads.dedup();
            reads
                .into_iter()
                .filter(|&id| stratum.position(id).is_none())
                .for_each(|id| readers[id].push(at));
            let timed = catalog.relations[stratum.relations[0]].is_timed();
            clocked.push(timed && stratum.rules.iter().any(|rule| reads_tick(rule, catalog)));
            random.push(
                stratum
                    .rules
                    .iter()
                    .chain(called)
                    .flat_map(|rule| &rule.body)
                    .flat_map(Literal::flatten)
                    .any(rolls),
            );
        }
        let recipes = strata.iter().map(|_| OnceLock::new()).collect();
        Self {
            readers,
            clocked,
            random,
            recipes,
            tallied: strata.iter().map(|_| OnceLock::new()).collect(),
        }
    }
}

impl Upkeep {
    /// Drops the result, and with it the backlog.
    pub fn forget(&mut self) {
        self.known = false;
        self.kept.forget();
        self.inputs.clear();
        self.edits.clear();
    }

    fn backlog(&self) -> usize {
        let deltas = self
            .inputs
            .iter()
            .map(|input| &input.delta)
            .chain(self.edits.iter().map(|edit| &edit.1));
        deltas.map(Delta::len).sum()
    }

    /// The values that it needs.
    pub fn words(&self) -> impl Iterator<Item = Word> {
        let edits = self.edits.iter().map(|(_, delta)| &delta.removed);
        let rows = self.inputs.iter().map(|input| input.old.rows()).chain(edits);
        rows.flat_map(|rows| rows.words()).chain(self.kept.words())
    }
}

impl World {
    /// Whether to update wherever it is possible, as tests do, instead of where it pays.
    fn insists(&self) -> bool {
        !self.settings.uses(Optimisation::SmallJobsInline)
    }

    /// How many more changed rows a stratum would rather follow than be derived afresh.
    pub(super) fn tolerance(&self, at: usize) -> Option<usize> {
        let upkeep = &self.upkeep[at];
        match upkeep.work.filter(|_| upkeep.known)? {
            _ if self.insists() => Some(usize::MAX),
            _ if upkeep.rest > 0 => Some(0),
            work => {
                Some((work.saturating_sub(STARTING) / PER_ROW).saturating_sub(upkeep.backlog()))
            }
        }
    }

    /// Whether a stratum has only a change to follow.
    pub(super) fn is_quick(&self, at: usize) -> bool {
        self.upkeep[at].known
    }

    /// The largest change to a relation that any of its readers would follow.
    pub(super) fn appetite(&self, id: RelationId) -> Option<usize> {
        self.guide.readers[id].iter().filter_map(|&at| self.tolerance(at)).max()
    }

    /// Tells a relation's readers that its table was `old` and has changed, in an unknown way if `None`.
    pub(super) fn publish(&mut self, id: RelationId, change: Option<(&Relation, &Delta)>) {
        if change.is_some_and(|(_, delta)| delta.len() == 0) {
            return;
        }
        for reader in 0..self.guide.readers[id].len() {
            let at = self.guide.readers[id][reader];
            let (most, upkeep) = (self.tolerance(at), &mut self.upkeep[at]);
            match change.filter(|(_, delta)| Some(delta.len()) <= most) {
                None => upkeep.forget(),
                Some((old, delta)) => match upkeep.inputs.iter_mut().find(|input| input.id == id) {
                    Some(input) => input.delta.then(delta),
                    None => {
                        upkeep.inputs.push(Input { id, old: old.clone(), delta: delta.clone() })
                    }
                },
            }
        }
    }

    /// Publishes how a table differs from its `old` version, and gives that if it was worth finding.
    pub(super) fn compare(
        &mut self,
        id: RelationId,
        old: &Relation,
        budget: &Budget,
    ) -> Option<Delta> {
        let delta = self
            .appetite(id)
            .and_then(|most| Delta::between(old.rows(), self.tables[id].rows(), most));
        if !Arc::ptr_eq(old.rows(), self.tables[id].rows()) {
            budget.spend(delta.as_ref().map_or(0, |_| old.rows().groups()));
        }
        self.publish(id, delta.as_ref().map(|delta| (old, delta)));
        delta
    }

    /// Tells a stratum of a change to the given facts of one of its relations.
    pub(super) fn note_edit(&mut self, id: RelationId, size: usize, note: impl FnOnce(&mut Delta)) {
        let at = self.program.0.stratum_of[id];
        let (most, upkeep) = (self.tolerance(at), &mut self.upkeep[at]);
        if Some(size) > most {
            return upkeep.forget();
        }
        let known = upkeep.edits.iter().position(|edit| edit.0 == id).unwrap_or_else(|| {
            upkeep.edits.push((id, Delta::none(&self.given[id])));
            upkeep.edits.len() - 1
        });
        note(&mut upkeep.edits[known].1);
    }

    /// Brings a stratum's tables up to date. What it reads is up to date already.
    pub(super) fn run_stratum(
        &mut self,
        at: usize,
        budget: &mut Budget,
        tick: Option<u64>,
    ) -> Result<()> {
        let program = self.program.clone();
        let stratum = &program.0.strata[at];
        for &id in &stratum.relations {
            if !std::mem::replace(&mut self.accounted[id], true) {
                check::undefined(&program.0.catalog, id, &mut self.notes.warnings);
            }
        }
        let first = &program.0.catalog.relations[stratum.relations[0]];
        if self.upkeep[at].known && self.upkeep[at].backlog() == 0 && !self.guide.clocked[at] {
            self.upkeep[at].inputs.clear();
            stratum
                .relations
                .iter()
                .for_each(|&id| self.keep_change(id, Some(Delta::empty(&program.0.given[id]))));
            let lasts = matches!(first.role, Role::Constraint) && tick.is_some();
            return if lasts { self.verify(stratum.relations[0], budget, tick) } else { Ok(()) };
        }
        let tries =
            self.tolerance(at).is_some_and(|most| most > 0 || self.upkeep[at].backlog() > 0);
        // Without a reader that wants the old version, a table is changed in place.
        let wanted = stratum.relations.iter().any(|&id| self.appetite(id).is_some());
        if tries {
            stratum.relations.iter().for_each(|&id| self.tables[id].settle());
        }
        let olds: Vec<_> = stratum
            .relations
            .iter()
            .filter(|_| wanted)
            .map(|&id| self.tables[id].clone())
            .collect();
        let outcome = self.change_or_derive(at, &olds, tries, budget, tick);
        if outcome.is_err() {
            self.upkeep[at].forget();
            stratum.relations.iter().zip(olds).for_each(|(&id, old)| self.tables[id] = old);
        }
        outcome
    }

    fn change_or_derive(
        &mut self,
        at: usize,
        olds: &[Relation],
        tries: bool,
        budget: &mut Budget,
        tick: Option<u64>,
    ) -> Result<()> {
        let (program, guide) = (self.program.clone(), self.guide.clone());
        let (catalog, stratum) = (&program.0.catalog, &program.0.strata[at]);
        let recipe = || {
            guide.recipes[at]
                .get_or_init(|| Recipe::of(stratum, catalog, catalog.relations.len()))
                .as_ref()
        };
        let tallied = || {
            guide.tallied[at].get_or_init(|| Tallied::of(stratum, catalog).map(Box::new)).as_deref()
        };
        // Summaries are made by the last fresh derivation before the next update.
        let mut last = self.upkeep[at].rest == 1;
        if let Some(recipe) = tries.then(recipe).flatten() {
            let (kept, spent) = (&self.upkeep[at].kept, (budget.facts, budget.bytes));
            let rows: usize = stratum.relations.iter().map(|&id| self.tables[id].len()).sum();
            let totals = kept.has_totals().then(tallied).flatten();
            if let Some(deltas) = self.update(at, recipe, totals, budget, tick)? {
                self.upkeep[at].last_rest /= 2;
                for (number, (&id, delta)) in stratum.relations.iter().zip(deltas).enumerate() {
                    self.publish(id, olds.get(number).map(|old| (old, &delta)));
                    self.keep_change(id, Some(delta));
                }
                return Ok(());
            }
            (budget.facts, budget.bytes) = spent;
            stratum.relations.iter().zip(olds).for_each(|(&id, old)| self.tables[id] = old.clone());
            let upkeep = &mut self.upkeep[at];
            // Ranks would cost too much where whole sets of facts are derived at a time.
            let sparse = Some(rows / 2) <= upkeep.work;
            upkeep.needs_summaries =
                if stratum.is_recursive() { sparse } else { tallied().is_some() };
            (upkeep.rest, last) = (upkeep.last_rest + 1, upkeep.last_rest == 0);
            upkeep.last_rest = (2 * upkeep.last_rest + 1).min(LONGEST_REST);
        }
        let summarise = self.insists() || (last && self.upkeep[at].needs_summaries);
        let recipe =
            (summarise && self.settings.uses(Optimisation::Summaries)).then(recipe).flatten();
        self.derive(at, recipe.filter(|_| stratum.is_recursive()), budget, tick)?;
        if let Some(tallied) = recipe.and_then(|_| tallied()) {
            let most = if self.insists() {
                usize::MAX
            } else {
                PATIENCE * self.upkeep[at].work.unwrap_or(0)
            };
            let mut kept = std::mem::take(&mut self.upkeep[at].kept);
            self.evaluator(catalog, budget, tick).keep_totals(tallied, &mut kept, most);
            self.upkeep[at].kept = kept;
        }
        for (number, &id) in stratum.relations.iter().enumerate() {
            let delta = olds.get(number).and_then(|old| self.compare(id, old, budget));
            // The old version has the indexes that its readers will want.
            if let Some(delta) =
                delta.as_ref().filter(|delta| delta.len() * PER_ROW < olds[number].len())
            {
                let rows =
                    std::mem::replace(&mut self.tables[id], olds[number].clone()).rows().clone();
                self.tables[id].follow(rows, delta, &self.values);
            }
            self.keep_change(id, delta);
        }
        Ok(())
    }

    /// Follows a stratum's backlog, and gives the change in each relation, unless it gave up.
    fn update(
        &mut self,
        at: usize,
        recipe: &Recipe,
        tallied: Option<&Tallied>,
        budget: &mut Budget,
        tick: Option<u64>,
    ) -> Result<Option<Vec<Delta>>> {
        let program = self.program.clone();
        let (catalog, stratum) = (&program.0.catalog, &program.0.strata[at]);
        let most =
            if self.insists() { usize::MAX } else { self.upkeep[at].work.unwrap_or(0) / PATIENCE };
        let Self { tables, values, notes, calls, given, upkeep, .. } = self;
        let Upkeep { inputs, edits, kept, .. } = &mut upkeep[at];
        let deltas = match &edits[..] {
            [(id, delta)] if stratum.rules.is_empty() && catalog.relations[*id].mark.is_none() => {
                budget.spend(delta.len());
                tables[*id].follow(given[*id].clone(), delta, values);
                Some(vec![delta.clone()])
            }
            _ => {
                let mut evaluator =
                    Evaluator { catalog, tables, values, budget, notes, calls, tick };
                let change = Change { inputs, edits, given };
                match tallied {
                    Some(tallied) => evaluator.update_tallied(tallied, change, kept, most)?,
                    None => evaluator.update(stratum, recipe, change, kept, most)?,
                }
            }
        };
        inputs.clear();
        edits.clear();
        let Some(deltas) = deltas else { return Ok(None) };
        for (&id, delta) in stratum.relations.iter().zip(&deltas) {
            if matches!(catalog.relations[id].role, Role::Constraint) {
                self.verify(id, budget, tick)?;
            } else if !self.admits(id, &delta.added) {
                return Ok(None);
            }
        }
        Ok(Some(deltas))
    }

    /// Derives a stratum afresh, and with a recipe also ranks its facts.
    fn derive(
        &mut self,
        at: usize,
        ranking: Option<&Recipe>,
        budget: &mut Budget,
        tick: Option<u64>,
    ) -> Result<()> {
        let program = self.program.clone();
        let (catalog, stratum) = (&program.0.catalog, &program.0.strata[at]);
        let Self { tables, values, notes, calls, given, upkeep, .. } = self;
        let (upkeep, before) = (&mut upkeep[at], budget.work());
        upkeep.forget();
        // Many lookups are quicker in one piece than through layers.
        for &id in &stratum.reads {
            if upkeep.work.is_none_or(|work| work > tables[id].len() / PER_ROW) {
                tables[id].flatten();
            }
        }
        let widths = stratum.relations.iter().map(|&id| given[id].width());
        let (mut ranks, mut round) = (ranking.map(|_| Ranks::new(widths)), 0);
        let witness = &mut |id, rows: &Index| {
            round += 1;
            ranks.iter_mut().for_each(|ranks| {
                ranks.witness(stratum.position(id).expect("it is its own"), rows, round)
            });
        };
        let mut evaluator = Evaluator { catalog, tables, values, budget, notes, calls, tick };
        let plans = if stratum.rules.is_empty() {
            &mut Plans::new()
        } else {
            Arc::make_mut(&mut upkeep.plans)
        };
        evaluator.stratum(stratum, plans, |id| given[id].clone(), ranking.map(|_| witness as _))?;
        let sizes = |tables: &Vec<Relation>| {
            stratum.relations.iter().map(|&id| tables[id].len()).sum::<usize>()
        };
        let (rows, groups) = (
            sizes(evaluator.tables),
            stratum.relations.iter().map(|&id| evaluator.tables[id].rows().groups()).sum(),
        );
        evaluator.budget.spend(if stratum.rules.is_empty() { 0 } else { groups });
        // A table of given facts costs nothing to derive, but its indexes and its readers do.
        let work = evaluator.budget.work() - before
            + if stratum.rules.is_empty() { rows } else { rows / 16 };
        (upkeep.work, upkeep.rest) = (Some(work), upkeep.rest.saturating_sub(1));
        if let Some((recipe, ranks)) = ranking.zip(ranks) {
            evaluator.keep_ranks(stratum, recipe, given, &mut upkeep.kept, ranks);
        }
        for &id in
            stratum.relations.iter().filter(|&&id| catalog.relations[id].declared_at.is_some())
        {
            self.verify(id, budget, tick)?;
        }
        // A row that was dropped would have to come back when its rival goes.
        self.upkeep[at].known =
            sizes(&self.tables) == rows && self.settings.uses(Optimisation::Updates);
        Ok(())
    }
}
