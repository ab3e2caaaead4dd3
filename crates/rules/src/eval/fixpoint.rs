//! Runs one stratum until it yields nothing new.
//!
//! Invariant: a row is in its relation before it is in a delta, and it is in one delta: the next,
//! unless an [`Agenda`] holds it back. Join order is the planner's business, and a recursion that
//! hands its key on is [`super::closure`]'s.

use super::agenda::Agenda;
use super::machine::Sink;
use super::wakes::Wakes;
use super::{Evaluator, Plans};
use crate::Result;
use crate::plan::{Plan, Task, plan, plan_by_key};
use crate::rule::{Clause, Literal, RelationId, Rule};
use crate::settings::Optimisation;
use crate::store::{Index, Relation, Word};
use crate::strata::Stratum;
use crate::term::Instant;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::time::Duration;

/// The jobs of a relation are looked up by their constants if it has more than this many.
pub(super) const FEW_JOBS: usize = 16;

/// Sees each delta of a stratum.
pub(crate) type Witness<'a> = &'a mut dyn FnMut(RelationId, &Index);

/// A stratum on its way to its fixpoint.
struct Progress<'a> {
    stratum: &'a Stratum,
    plans: &'a mut Plans,
    /// What this round has derived for each relation, and which of those are not empty.
    news: Vec<Index>,
    changed: Vec<usize>,
    /// For each rule, the literals that met arithmetic without a result.
    failed: FxHashMap<usize, Vec<usize>>,
    /// The clause that derived something last, which is the one to name at a limit.
    culprit: Option<&'a Clause>,
    /// The phase whose rules run, if the stratum has phases.
    phase: Option<usize>,
    /// For the relations that have many jobs.
    wakes: FxHashMap<usize, Wakes>,
}

impl Evaluator<'_> {
    /// Replaces the tables of a stratum by their fixpoint over the `given` facts. `witness` sees
    /// every delta, beaten values included.
    pub fn stratum(
        &mut self,
        stratum: &Stratum,
        plans: &mut Plans,
        given: impl Fn(RelationId) -> Arc<Index>,
        mut witness: Option<Witness>,
    ) -> Result<()> {
        let marked = |id: &RelationId| self.catalog.relations[*id].mark.is_some();
        if stratum.rules.is_empty() && !stratum.relations.iter().any(marked) {
            stratum.relations.iter().for_each(|&id| self.tables[id] = Relation::new(given(id)));
            return Ok(());
        }
        plans.resize(stratum.jobs.len(), None);
        let news: Vec<_> =
            stratum.relations.iter().map(|&id| self.start(id, &given(id), stratum)).collect();
        let changed = (0..news.len()).filter(|&at| !news[at].is_empty()).collect();
        let (failed, wakes) = Default::default();
        let mut progress =
            Progress { stratum, plans, news, changed, failed, culprit: None, phase: None, wakes };
        if !stratum.phases.is_empty() {
            // The given facts are stored before any rule can deny them.
            self.iterate(&mut progress, &mut witness)?;
            let mut jobs: Vec<_> = (0..stratum.rules.len()).collect();
            jobs.sort_by_key(|&job| stratum.phases[job]);
            for jobs in jobs.chunk_by(|&a, &b| stratum.phases[a] == stratum.phases[b]) {
                progress.phase = Some(stratum.phases[jobs[0]]);
                jobs.iter().try_for_each(|&job| self.derive(&mut progress, job, None))?;
                self.iterate(&mut progress, &mut witness)?;
            }
        } else {
            stratum.starts.iter().try_for_each(|&job| self.derive(&mut progress, job, None))?;
            if !stratum.is_recursive() {
                for (&id, rows) in stratum.relations.iter().zip(progress.news.drain(..)) {
                    self.budget.facts += rows.len();
                    self.budget.bytes += rows.bytes();
                    self.tables[id].reset(rows);
                }
                self.check_stored(&progress)?;
            } else if witness.is_none() && self.closes_by_key(stratum) {
                let started = self.budget.settings.profile.then(Instant::now);
                let efforts =
                    self.close_by_key(stratum, progress.plans, progress.news.remove(0))?;
                let time = started.map_or(Duration::ZERO, |started| started.elapsed());
                let work = efforts.iter().map(|(_, effort)| effort.work).sum::<usize>().max(1);
                for (rule, effort) in efforts {
                    let time = time.mul_f64(effort.work as f64 / work as f64);
                    self.record(&mut progress, rule, effort.failed, time, effort.rows);
                }
                self.check_stored(&progress)?;
            } else {
                self.iterate(&mut progress, &mut witness)?;
            }
        }
        let mut failed = Vec::from_iter(progress.failed);
        failed.sort_unstable();
        failed.into_iter().try_for_each(|(rule, it)| self.review(&stratum.rules[rule], it))?;
        self.review_calls()
    }

    /// The first rows of a relation.
    fn start(&mut self, id: RelationId, given: &Index, stratum: &Stratum) -> Index {
        // From one tick or frame to the next a relation seldom changes much in size.
        let room = if stratum.is_recursive() { 0 } else { self.tables[id].rows().groups() };
        let mut rows = given.emptied(room);
        if !given.is_empty() {
            self.merge(id, &mut rows, given);
        }
        if stratum.is_recursive() {
            self.tables[id] = Relation::new(given.emptied(0));
        }
        rows
    }

    pub(super) fn merge(&self, id: RelationId, rows: &mut Index, more: &Index) {
        match self.catalog.relations[id].mark {
            Some((_, best)) => rows.absorb_best(more, |new, old| best.beats(self.values, new, old)),
            None => rows.absorb(more),
        }
    }

    fn iterate(&mut self, progress: &mut Progress, witness: &mut Option<Witness>) -> Result<()> {
        let stratum = progress.stratum;
        let mut deltas: Vec<_> = progress.news.iter().map(|news| news.emptied(0)).collect();
        let (mut woken, mut rounds) = (Vec::new(), 0);
        let mut agenda = Agenda::of(stratum, self.catalog, &self.budget.settings);
        while !progress.changed.is_empty() {
            woken.clear();
            woken.append(&mut progress.changed);
            for &at in &woken {
                std::mem::swap(&mut deltas[at], &mut progress.news[at]);
                witness.iter_mut().for_each(|witness| witness(stratum.relations[at], &deltas[at]));
                self.store(stratum.relations[at], &deltas[at]);
            }
            if !stratum.called.is_empty() {
                self.calls.forget(&stratum.relations);
            }
            if let Some(agenda) = &mut agenda {
                agenda.exchange(self, stratum, &mut deltas[0])?;
            }
            rounds += 1;
            self.check_stored(progress)?;
            if let Some(clause) = progress.culprit {
                self.budget.check_rounds(clause, rounds)?;
            }
            if self.budget.settings.uses(Optimisation::SemiNaive) {
                woken.iter().try_for_each(|&at| self.wake(progress, at, &deltas[at]))?;
                stratum.repeats.iter().try_for_each(|&job| self.derive(progress, job, None))?;
            } else {
                (0..stratum.rules.len()).try_for_each(|job| self.derive(progress, job, None))?;
            }
            woken.iter().for_each(|&at| deltas[at].clear());
            if progress.changed.is_empty() && agenda.as_ref().is_some_and(Agenda::has_waiting) {
                progress.changed.push(0);
            }
        }
        // Only the primary index has forgotten the values that were beaten.
        for &id in stratum.relations.iter().filter(|&&id| self.catalog.relations[id].mark.is_some())
        {
            self.tables[id] = Relation::new(self.tables[id].rows().clone());
        }
        Ok(())
    }

    /// Runs the jobs that the delta of a relation sets off.
    fn wake(&mut self, progress: &mut Progress, at: usize, delta: &Index) -> Result<()> {
        let (stratum, settings) = (progress.stratum, &self.budget.settings);
        let jobs = &stratum.wakes[at];
        if (jobs.len() <= FEW_JOBS && settings.uses(Optimisation::SmallJobsInline))
            || !settings.uses(Optimisation::WakeByConstants)
        {
            return jobs.iter().try_for_each(|&job| self.derive(progress, job, Some(delta)));
        }
        let wakes = progress.wakes.entry(at).or_insert_with(|| Wakes::new(stratum, at));
        let mut due = wakes.jobs(delta).into_iter();
        due.try_for_each(|(job, rows)| self.derive(progress, job, rows.as_deref().or(Some(delta))))
    }

    fn store(&mut self, id: RelationId, delta: &Index) {
        let table = &mut self.tables[id];
        let (facts, bytes) = (table.len(), table.bytes());
        table.absorb(delta, self.catalog.relations[id].mark.is_some());
        self.budget.facts += table.len() - facts;
        self.budget.bytes += table.bytes().saturating_sub(bytes);
    }

    fn check_stored(&self, progress: &Progress) -> Result<()> {
        progress.culprit.map_or(Ok(()), |clause| self.budget.check_size(clause, self.values, 0, 0))
    }

    /// The plan for one of a stratum's jobs, for a delta of the given size.
    pub fn plan_job(&mut self, stratum: &Stratum, job: usize, delta: usize, by_key: bool) -> Plan {
        let job = &stratum.jobs[job];
        let (rule, relations) = (&stratum.rules[job.rule], &self.catalog.relations);
        let head = &relations[rule.head.relation];
        let task = Task {
            clause: &rule.clause,
            body: rule.body.iter().collect(),
            bound: rule.clause.bound(),
            delta: job.delta.map(|position| (position, delta)),
            head: Some((&rule.head, head.mark.map(|(_, best)| best))),
            failing: &[],
            lasting: &|id| job.delta.is_some() || (head.is_timed() && !relations[id].is_timed()),
        };
        (if by_key { plan_by_key } else { plan })(&task, self.tables, &self.budget.settings)
    }

    /// Runs one job, and adds what is new to the round's news.
    fn derive<'s>(
        &mut self,
        progress: &mut Progress<'s>,
        job: usize,
        delta: Option<&Index>,
    ) -> Result<()> {
        let stratum = progress.stratum;
        let (number, head) = (stratum.jobs[job].rule, stratum.jobs[job].head);
        let rule = &stratum.rules[number];
        let mut atoms = rule.body.iter().filter_map(Literal::atom);
        if rule.clause.only_at.is_some_and(|tick| self.tick != Some(tick))
            || stratum.phases.get(number).copied() != progress.phase
            || atoms.any(|atom| self.tables[atom.relation].len() == 0)
        {
            return Ok(());
        }
        let started = self.budget.settings.profile.then(Instant::now);
        let size = delta.map_or(0, Index::len);
        progress.plans[job].take_if(|plan| plan.is_by_key() || !plan.suits(self.tables, size));
        let plan = progress.plans[job]
            .get_or_insert_with(|| self.plan_job(stratum, job, size, false).into());
        let regs = self.prepare(plan, &rule.clause)?;

        let out = &mut progress.news[head];
        let before = out.len();
        let failed = self.execute(plan, rule, stratum.is_recursive(), regs, delta, out)?;
        let rows = out.len() - before;
        progress.changed.extend((before == 0 && rows > 0).then_some(head));
        let time = started.map_or(Duration::ZERO, |started| started.elapsed());
        self.record(progress, number, failed, time, rows);
        Ok(())
    }

    /// Takes note of what a rule did: the literals that failed, its time and the rows that it added.
    fn record(
        &mut self,
        progress: &mut Progress,
        rule: usize,
        failed: impl IntoIterator<Item = usize>,
        time: Duration,
        rows: usize,
    ) {
        let clause = &progress.stratum.rules[rule].clause;
        if rows > 0 {
            progress.culprit = Some(clause);
        }
        for literal in failed {
            let known = progress.failed.entry(rule).or_default();
            known.extend((!known.contains(&literal)).then_some(literal));
        }
        if let Some(number) = clause.number.filter(|_| self.budget.settings.profile) {
            let total = self.notes.profile.entry(number).or_default();
            *total = (total.0 + time, total.1 + rows);
        }
    }

    /// The rows of the relation that a rule only copies, if its head keeps them the same way.
    fn copied(&self, rule: &Rule) -> Option<&Index> {
        let (head, [literal]) = (&rule.head, &rule.body[..]) else { return None };
        let atom = literal.atom().filter(|atom| atom.args == head.args)?;
        let (rows, bound) = (self.tables[atom.relation].rows(), rule.clause.bound());
        let is_free = |(at, &reg): (usize, &usize)| !bound[reg] && !head.args[..at].contains(&reg);
        (head.args.iter().enumerate().all(is_free)
            && atom.relation != head.relation
            && rows.leaf() == self.tables[head.relation].rows().leaf()
            && self.catalog.relations[head.relation].mark.is_none()
            && self.budget.settings.uses(Optimisation::WholeSets))
        .then(|| rows.flat())
    }

    fn execute(
        &mut self,
        plan: &Plan,
        rule: &Rule,
        recursive: bool,
        regs: Vec<Word>,
        delta: Option<&Index>,
        out: &mut Index,
    ) -> Result<Vec<usize>> {
        let growing = recursive.then_some(rule.head.relation);
        if out.is_empty()
            && growing.is_none_or(|head| self.tables[head].len() == 0)
            && let Some(rows) = self.copied(rule)
        {
            self.budget.spend(rows.groups());
            out.clone_from(rows);
            return Ok(Vec::new());
        }
        #[cfg(feature = "threads")]
        {
            let (tables, budget) = (&*self.tables, &*self.budget);
            let setup =
                super::setup::Setup::new(plan, &rule.clause, tables, budget, delta, growing);
            if let Some(failed) = self.share_out(&setup, rule.head.relation, &regs, out)? {
                return Ok(failed);
            }
        }
        self.drive(plan, &rule.clause, regs, delta, growing, Sink { out, visit: None })
    }
}
