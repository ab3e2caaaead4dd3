//! Brings a stratum up to date with a change in what it reads, at the cost of that change.
//!
//! Relations are persistent, so the state before the change is at hand. Rows that went are joined
//! with the old state to find the facts that may have lost their cause, and those are confirmed by
//! running their rules backwards. Rows that came are joined with the new state. `delta_rules` lists the
//! joins, `direct` finishes a stratum without recursion, and `cyclic` one with it. `ranks` and
//! `tallies` are what a stratum keeps where those alone would do too much.
//!
//! Invariant: the result is what [`Evaluator::stratum`] would give. Where that cannot be had
//! cheaply this gives up, and the caller derives the stratum afresh.

mod clock;
mod cyclic;
mod delta_rules;
mod direct;
mod ranks;
mod tallies;

pub(crate) use clock::reads_tick;
pub(crate) use delta_rules::DeltaRules;
pub(crate) use ranks::Ranks;
pub(crate) use tallies::Tallied;

use super::machine::Sink;
use super::{Evaluator, Match, Plans};
use crate::Result;
use crate::plan::{Plan, Task, plan};
use crate::rule::{Best, Literal, RelationId};
use crate::store::{Delta, Index, Relation, Word};
use crate::strata::Stratum;
use delta_rules::{Origin, Seed};
use std::ops::ControlFlow;
use std::sync::Arc;

/// How a relation that a stratum reads has changed since the stratum was derived.
#[derive(Clone)]
pub(crate) struct Input {
    pub id: RelationId,
    pub old: Relation,
    pub delta: Delta,
}

/// All that is different since a stratum was derived. For a timed one, that was the tick before.
pub(crate) struct Change<'a> {
    pub inputs: &'a mut Vec<Input>,
    /// The changes to its relations' own given facts, and every relation's given facts now.
    pub edits: &'a [(RelationId, Delta)],
    pub given: &'a Vec<Arc<Index>>,
}

/// What a stratum keeps from one change to the next.
#[derive(Clone, Default)]
pub(crate) struct Kept {
    plans: Arc<Plans>,
    ranks: Option<Ranks>,
    /// Empty, or those of each of its [`Tallied`] aggregates.
    totals: Vec<tallies::Totals>,
    /// Whether an update has given up. Lookups by computed keys wait until doing without their
    /// sorted copy has cost more than making it, and an update may never last that long.
    sorts_first: bool,
}

impl Kept {
    pub fn has_totals(&self) -> bool {
        !self.totals.is_empty()
    }

    /// Drops all that holds only for the facts as they are.
    pub fn forget(&mut self) {
        self.ranks = None;
        if self.has_totals() {
            *self = Self { sorts_first: self.sorts_first, ..Self::default() };
        }
    }

    /// The values that it needs.
    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.totals.iter().flat_map(tallies::Totals::words)
    }
}

/// A rule's position in its stratum, and one of its literals.
type Failed = (usize, usize);

/// Which state the tables show.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Old,
    New,
}

/// What a job makes of its matches.
#[derive(Clone, Copy)]
enum Output {
    All,
    /// Only what its head does not have. Under a mark, the best values that beat those it has.
    Novel,
    /// Under a mark, the best values.
    Best,
    Visit,
}

/// One stratum on its way from the old state to the new.
struct Update<'a, 'e> {
    evaluator: &'a mut Evaluator<'e>,
    stratum: &'a Stratum,
    delta_rules: &'a DeltaRules,
    change: Change<'a>,
    kept: &'a mut Kept,
    side: Side,
    /// For each slot of the delta rules, the values for which to look at the old state and the new.
    slots: Vec<Option<Delta>>,
    /// Whether called rules give other answers on the other side.
    calls_differ: bool,
    /// The rules and their literals that met arithmetic without a result in the new state.
    failed: Vec<Failed>,
}

impl<'e> Evaluator<'e> {
    /// Updates a stratum's tables, and gives the change in each, or `None` if it gave up. After
    /// that or an error the tables are spoilt. It gives up once it has visited about `most` rows.
    pub fn update(
        &mut self,
        stratum: &Stratum,
        delta_rules: &DeltaRules,
        change: Change,
        kept: &mut Kept,
        most: usize,
    ) -> Result<Option<Vec<Delta>>> {
        let finish = |update: &mut Update| match update.stratum.is_recursive() {
            true => update.cyclic(),
            false => update.direct().map(|delta| Some(vec![delta])),
        };
        let (deltas, mut failed) =
            self.follow_change(stratum, delta_rules, change, kept, most, finish)?;
        let Some(deltas) = deltas else { return Ok(None) };
        failed.sort_unstable();
        for group in failed.chunk_by(|a, b| a.0 == b.0) {
            self.review(
                &stratum.rules[group[0].0],
                group.iter().map(|failure| failure.1).collect(),
            )?;
        }
        self.review_calls().map(|()| Some(deltas))
    }

    /// Fills the slots of the delta rules and lets `finish` go on from there. Also gives what [`Update::failed`] holds.
    fn follow_change<'a, T>(
        &'a mut self,
        stratum: &'a Stratum,
        delta_rules: &'a DeltaRules,
        change: Change<'a>,
        kept: &'a mut Kept,
        most: usize,
        finish: impl FnOnce(&mut Update<'a, 'e>) -> Result<Option<T>>,
    ) -> Result<(Option<T>, Vec<Failed>)> {
        // A goal's tables make way for the slots, whose numbers are in the plans.
        let goal = self.tables.split_off(delta_rules.first_slot);
        self.tables.extend_from_slice(&delta_rules.slots);
        self.budget.ceiling = self.budget.work().saturating_add(most);
        let mut update = Update::new(self, stratum, delta_rules, change, kept);
        let outcome = update.fill_slots().and_then(|()| finish(&mut update));
        update.show(Side::New);
        let Update { evaluator, change, failed, kept, .. } = update;
        kept.sorts_first |= !matches!(outcome, Ok(Some(_)));
        // Today's new state is the old one of the next change, which will want the same indexes.
        for Input { id, old, delta } in &*change.inputs {
            evaluator.tables[*id].imitate(old, evaluator.values);
            evaluator.tables[*id].inherit_sorted(old, delta);
        }
        evaluator.budget.ceiling = usize::MAX;
        evaluator.tables.truncate(delta_rules.first_slot);
        evaluator.tables.extend(goal);
        match outcome {
            Err(error) if error.kind() == crate::ErrorKind::Cancelled => Err(error),
            // If it is a true error, deriving afresh finds it too, and in the same words.
            outcome => Ok((outcome.ok().flatten(), failed)),
        }
    }
}

impl<'a, 'e> Update<'a, 'e> {
    fn new(
        evaluator: &'a mut Evaluator<'e>,
        stratum: &'a Stratum,
        delta_rules: &'a DeltaRules,
        change: Change<'a>,
        kept: &'a mut Kept,
    ) -> Self {
        let (slots, side, failed) = (vec![None; delta_rules.slots.len()], Side::New, Vec::new());
        Self {
            evaluator,
            stratum,
            delta_rules,
            change,
            kept,
            side,
            slots,
            calls_differ: false,
            failed,
        }
    }

    fn fill_slots(&mut self) -> Result<()> {
        self.wind_clocks();
        let mut picked = Vec::new();
        for link in &self.delta_rules.links {
            let Some(from) = self.delta(link.from) else { continue };
            let like = self.delta_rules.slots[link.to].rows();
            let mut to = match self.slots[link.to].take() {
                Some(Delta { added, removed }) => [added, removed].map(Arc::unwrap_or_clone),
                None => [0, 1].map(|_| Index::new(like.width(), like.leaf())),
            };
            // A match that is lost inside a negation can only gain one outside, and the reverse.
            for (side, rows, into) in [(Side::Old, &from.removed, 0), (Side::New, &from.added, 1)] {
                let into = &mut to[if link.opposite { into } else { 0 }];
                match &link.columns {
                    Some(columns) => rows.for_each_row(|row| {
                        picked.clear();
                        picked.extend(columns.iter().map(|&column| row[column]));
                        into.insert(&picked);
                    }),
                    None => self.derive(link.job, side, rows, Output::All, into)?,
                }
            }
            let [added, removed] = to;
            let added = Arc::new(added);
            let removed = if link.opposite { removed.into() } else { added.clone() };
            self.slots[link.to] = Some(Delta { added, removed });
        }
        Ok(())
    }

    fn delta(&self, origin: Origin) -> Option<Delta> {
        match origin {
            Origin::Slot(slot) => self.slots[slot].clone(),
            Origin::Input(id) => self
                .change
                .inputs
                .iter()
                .find(|input| input.id == id)
                .map(|input| input.delta.clone()),
        }
    }

    /// For each of the stratum's relations, the rows that the change may have taken the cause of,
    /// or on the new side those that it has given one.
    fn affected(&mut self, side: Side, output: Output) -> Result<Vec<Index>> {
        let mut found = self.empties();
        let half = |delta: &Delta| {
            if side == Side::Old { delta.removed.clone() } else { delta.added.clone() }
        };
        for (id, delta) in self.change.edits {
            let at = self.stratum.position(*id).expect("it is one of its own");
            half(delta).for_each_row(|row| self.offer(at, row, output, &mut found[at]));
        }
        for &(origin, job) in &self.delta_rules.finals {
            if let Some(rows) = self.delta(origin).as_ref().map(half) {
                self.derive(job, side, &rows, output, &mut found[self.delta_rules.jobs[job].head])?;
            }
        }
        Ok(found)
    }

    /// Adds a row as a job with this output would.
    fn offer(&self, at: usize, row: &[Word], output: Output, out: &mut Index) {
        let (table, values) = (self.table(at), &*self.evaluator.values);
        match (output, self.mark(at)) {
            (Output::Novel, None) if table.contains(row) => {}
            (Output::All, _) | (_, None) => _ = out.insert(row),
            (_, Some((column, best))) => {
                let (key, value) = ([&row[..column], &row[column + 1..]].concat(), row[column]);
                let beats = |old| best.beats(values, value, old);
                let known = table.find(&key).and_then(|old| old.only());
                if matches!(output, Output::Best) || known.is_none_or(beats) {
                    out.improve(&key, value, beats);
                }
            }
        }
    }

    /// Adds what the given facts and the rules now have in place of `rows`: those very rows, or under
    /// a mark the best that have their keys.
    fn rederive(&mut self, at: usize, rows: &Index, output: Output, out: &mut Index) -> Result<()> {
        let given = &self.change.given[self.stratum.relations[at]];
        let Some((column, _)) = self.mark(at) else {
            rows.for_each_row(|row| {
                _ = given.contains(row).then(|| self.offer(at, row, output, out))
            });
            return self.delta_rules.confirms[at]
                .iter()
                .try_for_each(|&job| self.derive(job, Side::New, rows, output, out));
        };
        let mut keys = Index::new((rows.width() - 1).max(1), rows.width().max(2) - 2);
        for (key, _) in rows.each_group() {
            keys.insert(if key.is_empty() { &[Word::ZERO] } else { key });
            for value in given.find(key).into_iter().flat_map(|values| values.iter()) {
                self.offer(at, &[&key[..column], &[value], &key[column..]].concat(), output, out);
            }
        }
        self.delta_rules.regroups[at]
            .iter()
            .try_for_each(|&job| self.derive(job, Side::New, &keys, output, out))
    }

    fn table(&self, at: usize) -> &Arc<Index> {
        self.evaluator.tables[self.stratum.relations[at]].rows()
    }

    fn mark(&self, at: usize) -> Option<(usize, Best)> {
        self.evaluator.catalog.relations.get(self.stratum.relations[at].0)?.mark
    }

    fn empty(&self, at: usize) -> Index {
        Index::new(self.table(at).width(), self.table(at).leaf())
    }

    fn empties(&self) -> Vec<Index> {
        (0..self.stratum.relations.len()).map(|at| self.empty(at)).collect()
    }

    fn show(&mut self, side: Side) {
        if std::mem::replace(&mut self.side, side) == side {
            return;
        }
        for input in &mut *self.change.inputs {
            std::mem::swap(&mut self.evaluator.tables[input.id], &mut input.old);
        }
        self.evaluator
            .tick
            .iter_mut()
            .for_each(|tick| *tick = if side == Side::Old { *tick - 1 } else { *tick + 1 });
        if self.calls_differ {
            self.evaluator.calls.forget_all();
        }
    }

    /// Runs a job for these seeds, into `out`.
    fn derive(
        &mut self,
        job: usize,
        side: Side,
        seeds: &Index,
        output: Output,
        out: &mut Index,
    ) -> Result<()> {
        self.launch(job, side, seeds, output, Sink { out, visit: None })
    }

    /// Runs a job for these seeds in the new state, and shows each match to `visit`.
    fn visit(&mut self, job: usize, seeds: &Index, mut visit: impl FnMut(&Match)) -> Result<()> {
        let visit = &mut |found: &Match| {
            visit(found);
            ControlFlow::Continue(())
        };
        self.launch(
            job,
            Side::New,
            seeds,
            Output::Visit,
            Sink { out: &mut Index::default(), visit: Some(visit) },
        )
    }

    fn launch(
        &mut self,
        number: usize,
        side: Side,
        seeds: &Index,
        output: Output,
        sink: Sink,
    ) -> Result<()> {
        if seeds.is_empty() {
            return Ok(());
        }
        self.show(side);
        let job = &self.delta_rules.jobs[number];
        let rule = job.inner.as_ref().unwrap_or(&self.stratum.rules[job.rule]);
        let (evaluator, clause) = (&*self.evaluator, &*rule.clause);
        let seed = if let Seed::At(position) = job.seed { Some(position) } else { None };
        let mut others = rule
            .body
            .iter()
            .enumerate()
            .filter(|&(at, _)| Some(at) != seed)
            .filter_map(|(_, l)| l.atom());
        if clause.only_at.is_some_and(|only| evaluator.tick != Some(only))
            || others.any(|atom| evaluator.tables[atom.relation].len() == 0)
        {
            return Ok(());
        }
        let started = evaluator.budget.settings.profile.then(crate::term::Instant::now);
        let plan = self.plan(number, output, seeds.len());
        let evaluator = &mut *self.evaluator;
        let regs = evaluator.prepare(&plan, clause)?;
        if self.kept.sorts_first {
            // Like any index, these serve later updates too, so they do not count against this one.
            let rows = evaluator.sort_for(&plan);
            evaluator.budget.spend(rows);
            evaluator.budget.ceiling = evaluator.budget.ceiling.saturating_add(rows);
        }
        let growing = matches!(output, Output::Novel).then_some(rule.head.relation);
        // What goes wrong in the old state has been dealt with.
        let mark = (side == Side::Old && !plan.calls.is_empty()).then(|| evaluator.calls.mark());
        let (before, Sink { out, visit }) = (sink.out.len(), sink);
        let visit = visit.map(|visit| visit as _);
        let failed =
            evaluator.drive(&plan, clause, regs, Some(seeds), growing, Sink { out, visit });
        mark.into_iter().for_each(|mark| evaluator.calls.unmake(mark));
        let failed = failed?.into_iter().filter(|_| side == Side::New);
        self.failed.extend(failed.map(|literal| (job.rule, literal)));
        if let (Some(started), Some(number)) = (started, clause.number) {
            let (time, rows) = evaluator.notes.profile.entry(number).or_default();
            *time += started.elapsed();
            *rows += if growing.is_some() { out.len() - before } else { 0 };
        }
        evaluator.budget.check_work(0)
    }

    fn plan(&mut self, number: usize, output: Output, seeds: usize) -> Arc<Plan> {
        let job = &self.delta_rules.jobs[number];
        let best = self
            .mark(job.head)
            .filter(|_| matches!(output, Output::Novel | Output::Best))
            .map(|(_, best)| best);
        let place = 3 * number
            + if matches!(output, Output::Visit) { 2 } else { usize::from(best.is_some()) };
        let Evaluator { tables, budget, .. } = self.evaluator;
        if let Some(Some(plan)) = self.kept.plans.get(place)
            && plan.suits(tables, seeds)
        {
            return plan.clone();
        }
        let rule = job.inner.as_ref().unwrap_or(&self.stratum.rules[job.rule]);
        let mut body: Vec<&Literal> = rule.body.iter().collect();
        let position = match &job.seed {
            Seed::At(position) => Some(*position),
            Seed::Extra(literal) => {
                body.insert(0, literal);
                Some(0)
            }
            Seed::Whole => None,
        };
        let task = Task {
            clause: &rule.clause,
            body,
            bound: rule.clause.bound(),
            delta: position.map(|position| (position, seeds)),
            head: (!matches!(output, Output::Visit)).then_some((&rule.head, best)),
            failing: &[],
            lasting: &|_| true,
        };
        let plans = Arc::make_mut(&mut self.kept.plans);
        plans.resize(3 * self.delta_rules.jobs.len(), None);
        plans[place].insert(plan(&task, tables, &budget.settings).into()).clone()
    }
}

/// The rows for which `keep` holds.
fn filtered(rows: &Index, mut keep: impl FnMut(&[Word]) -> bool) -> Index {
    let mut kept = Index::new(rows.width(), rows.leaf());
    rows.for_each_row(|row| _ = keep(row) && kept.insert(row));
    kept
}
