//! Keeps each stratum's tables up to date: by the change where that is cheaper, and afresh otherwise.
//!
//! Whenever a table changes, the strata that read it are told how. Each gathers that in a backlog
//! until it is next wanted, or forgets its result once the backlog costs more than deriving it would.
//! Every choice here goes by counts of rows, so it is the same on every machine.

use super::Derivation;
use crate::Result;
use crate::catalog::Role;
use crate::check::Checked;
use crate::eval::{Budget, Change, DeltaRules, Input, Kept, Plans, Ranks, Tallied, reads_tick};
use crate::rule::{Callee, Kind, Literal, RelationId};
use crate::settings::{Optimisation, Settings};
use crate::store::{Delta, Index, Relation, Word};
use crate::vocabulary::Builtin;
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

/// What an update costs, in the rows that a fresh derivation visits: to start, and for each changed row.
const STARTING: usize = 256;
const PER_ROW: usize = 12;
/// An update gives up after this share of a fresh derivation's work.
const PATIENCE: usize = 4;
/// After giving up again and again, a stratum is derived afresh this many times before it tries again.
const LONGEST_REST: usize = 31;

/// What a world knows of how its tables came about.
#[derive(Clone)]
pub(super) struct Maintenance {
    strata: Vec<Maintained>,
    /// For each timeless stratum, whether its tables are its fixpoint.
    fresh: Vec<bool>,
    /// For each timed relation, its change in the tick being played, if that is known.
    changes: Vec<Option<Delta>>,
    dependencies: Arc<Dependencies>,
    /// Whether to update wherever it is possible, as tests do, instead of where it pays.
    always_updates: bool,
}

/// What is known of one stratum.
#[derive(Clone, Default)]
struct Maintained {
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
    plans: Arc<Plans>,
}

/// What follows from the rules alone. Worlds share it with their clones.
struct Dependencies {
    /// For each relation, the strata that read it, also through calls.
    readers: Vec<Vec<usize>>,
    /// For each stratum, whether it reads the tick, and whether it reads the seed.
    clocked: Vec<bool>,
    random: Vec<bool>,
    delta_rules: Vec<OnceLock<Option<DeltaRules>>>,
    tallied: Vec<OnceLock<Option<Box<Tallied>>>>,
}

impl Dependencies {
    fn new(Checked { catalog, strata, .. }: &Checked) -> Self {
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
        let delta_rules = strata.iter().map(|_| OnceLock::new()).collect();
        Self {
            readers,
            clocked,
            random,
            delta_rules,
            tallied: strata.iter().map(|_| OnceLock::new()).collect(),
        }
    }
}

impl Maintained {
    /// Drops the result, and with it the backlog.
    fn forget(&mut self) {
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
    fn words(&self) -> impl Iterator<Item = Word> {
        let edits = self.edits.iter().map(|(_, delta)| &delta.removed);
        let rows = self.inputs.iter().map(|input| input.old.rows()).chain(edits);
        rows.flat_map(|rows| rows.words()).chain(self.kept.words())
    }
}

impl Maintenance {
    pub fn new(program: &Checked) -> Self {
        Self {
            strata: vec![Maintained::default(); program.strata.len()],
            fresh: vec![false; program.strata.len()],
            changes: vec![None; program.catalog.relations.len()],
            dependencies: Dependencies::new(program).into(),
            always_updates: false,
        }
    }

    /// Goes on under these settings, and drops what the `old` ones may have derived otherwise.
    pub fn apply(&mut self, program: &Checked, old: Option<Settings>, new: &Settings) {
        self.always_updates = !new.uses(Optimisation::SmallJobsInline);
        let Some(old) = old else { return };
        let checks = |it: &Settings| (it.strict, it.lenient, it.profile);
        let replan = old.disabled != new.disabled;
        let all = replan || checks(&old) != checks(new);
        for at in 0..self.strata.len() {
            if replan {
                self.strata[at] = Maintained::default();
            }
            if all || (old.seed != new.seed && self.dependencies.random[at]) {
                self.forget(at);
                self.make_stale(program, at);
            }
        }
    }

    #[inline]
    pub fn is_fresh(&self, at: usize) -> bool {
        self.fresh[at]
    }

    /// Notes that the tables of a timeless stratum are its fixpoint.
    pub fn make_fresh(&mut self, at: usize) {
        self.fresh[at] = true;
    }

    /// Notes that a timeless stratum, and all that depends on it, may no longer be its fixpoint.
    pub fn make_stale(&mut self, program: &Checked, at: usize) {
        let mut stale = Vec::from_iter(self.fresh[at].then_some(at));
        while let Some(at) = stale.pop() {
            if std::mem::take(&mut self.fresh[at]) {
                stale.extend(
                    program.strata[at].relations.iter().flat_map(|&id| &program.readers[id]),
                );
            }
        }
    }

    /// The stale timeless strata behind `wanted`, and behind all that can break a declaration.
    pub fn due(
        &self,
        program: &Checked,
        wanted: impl IntoIterator<Item = RelationId>,
    ) -> BTreeSet<usize> {
        let mut due = BTreeSet::new();
        let stale = |id: &RelationId| {
            program.stratum_of.get(id.0).is_some_and(|&at| !self.fresh[at])
                && !program.catalog.relations[*id].is_timed()
        };
        let mut wanted: Vec<_> =
            wanted.into_iter().chain(program.guarded.iter().copied()).filter(stale).collect();
        while let Some(id) = wanted.pop() {
            let at = program.stratum_of[id];
            if due.insert(at) {
                wanted.extend(program.strata[at].reads.iter().copied().filter(stale));
            }
        }
        due
    }

    /// Has a stratum derived afresh the next time.
    pub fn forget(&mut self, at: usize) {
        self.strata[at].forget();
    }

    /// The latest plan for each job of a stratum.
    pub fn plans(&self, at: usize) -> &Plans {
        &self.strata[at].plans
    }

    /// The values that it needs.
    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.strata.iter().flat_map(Maintained::words)
    }

    /// How a timed relation has changed in the tick being played, if that is known.
    pub fn change(&mut self, id: RelationId) -> &mut Option<Delta> {
        &mut self.changes[id]
    }

    /// Drops those changes, for a tick that has failed.
    pub fn drop_changes(&mut self) {
        self.changes.fill(None);
    }

    fn keep_change(&mut self, program: &Checked, id: RelationId, delta: Option<Delta>) {
        if program.catalog.relations[id].is_timed() {
            self.changes[id] = delta;
        }
    }

    /// How many more changed rows a stratum would rather follow than be derived afresh.
    pub fn tolerance(&self, at: usize) -> Option<usize> {
        let own = &self.strata[at];
        match own.work.filter(|_| own.known)? {
            _ if self.always_updates => Some(usize::MAX),
            _ if own.rest > 0 => Some(0),
            work => Some((work.saturating_sub(STARTING) / PER_ROW).saturating_sub(own.backlog())),
        }
    }

    /// Whether a stratum has only a change to follow.
    pub fn is_quick(&self, at: usize) -> bool {
        self.strata[at].known
    }

    /// The largest change to a relation that any of its readers would follow.
    pub fn largest_followed(&self, id: RelationId) -> Option<usize> {
        self.dependencies.readers[id].iter().filter_map(|&at| self.tolerance(at)).max()
    }

    /// Tells a relation's readers that its table was `old` and has changed, in an unknown way if `None`.
    pub fn publish(&mut self, id: RelationId, change: Option<(&Relation, &Delta)>) {
        if change.is_some_and(|(_, delta)| delta.len() == 0) {
            return;
        }
        for reader in 0..self.dependencies.readers[id].len() {
            let at = self.dependencies.readers[id][reader];
            let (most, own) = (self.tolerance(at), &mut self.strata[at]);
            match change.filter(|(_, delta)| Some(delta.len()) <= most) {
                None => own.forget(),
                Some((old, delta)) => match own.inputs.iter_mut().find(|input| input.id == id) {
                    Some(input) => input.delta.then(delta),
                    None => own.inputs.push(Input { id, old: old.clone(), delta: delta.clone() }),
                },
            }
        }
    }

    /// Publishes how a `new` table differs from its `old` version, and gives that if it was worth finding.
    pub fn compare(
        &mut self,
        id: RelationId,
        [old, new]: [&Relation; 2],
        budget: &Budget,
    ) -> Option<Delta> {
        let delta =
            self.largest_followed(id).and_then(|most| Delta::between(old.rows(), new.rows(), most));
        if !Arc::ptr_eq(old.rows(), new.rows()) {
            budget.spend(delta.as_ref().map_or(0, |_| old.rows().groups()));
        }
        self.publish(id, delta.as_ref().map(|delta| (old, delta)));
        delta
    }

    /// Tells a stratum of a change to the `given` facts of one of its relations.
    pub fn note_edit(
        &mut self,
        at: usize,
        (id, given): (RelationId, &Index),
        size: usize,
        note: impl FnOnce(&mut Delta),
    ) {
        let (most, own) = (self.tolerance(at), &mut self.strata[at]);
        if Some(size) > most {
            return own.forget();
        }
        let known = own.edits.iter().position(|edit| edit.0 == id).unwrap_or_else(|| {
            own.edits.push((id, Delta::none(given)));
            own.edits.len() - 1
        });
        note(&mut own.edits[known].1);
    }

    /// Brings a stratum's tables up to date. What it reads is up to date already.
    pub fn run(&mut self, at: usize, job: &mut Derivation) -> Result<()> {
        let program = job.program;
        let stratum = &program.strata[at];
        let first = &program.catalog.relations[stratum.relations[0]];
        if self.strata[at].known && self.strata[at].backlog() == 0 && !self.dependencies.clocked[at]
        {
            self.strata[at].inputs.clear();
            stratum.relations.iter().for_each(|&id| {
                self.keep_change(program, id, Some(Delta::empty(&program.given[id])))
            });
            let lasts = matches!(first.role, Role::Constraint) && job.evaluator.tick.is_some();
            return if lasts { job.verify(stratum.relations[0]) } else { Ok(()) };
        }
        let tries =
            self.tolerance(at).is_some_and(|most| most > 0 || self.strata[at].backlog() > 0);
        // Without a reader that wants the old version, a table is changed in place.
        let wanted = stratum.relations.iter().any(|&id| self.largest_followed(id).is_some());
        if tries {
            stratum.relations.iter().for_each(|&id| job.evaluator.tables[id].settle());
        }
        let olds: Vec<_> = stratum
            .relations
            .iter()
            .filter(|_| wanted)
            .map(|&id| job.evaluator.tables[id].clone())
            .collect();
        let outcome = self.change_or_derive(at, &olds, tries, job);
        if outcome.is_err() {
            self.strata[at].forget();
            stratum
                .relations
                .iter()
                .zip(olds)
                .for_each(|(&id, old)| job.evaluator.tables[id] = old);
        }
        outcome
    }

    fn change_or_derive(
        &mut self,
        at: usize,
        olds: &[Relation],
        tries: bool,
        job: &mut Derivation,
    ) -> Result<()> {
        let (program, dependencies) = (job.program, self.dependencies.clone());
        let (catalog, stratum) = (&program.catalog, &program.strata[at]);
        let delta_rules = || {
            dependencies.delta_rules[at]
                .get_or_init(|| DeltaRules::of(stratum, catalog, catalog.relations.len()))
                .as_ref()
        };
        let tallied = || {
            dependencies.tallied[at]
                .get_or_init(|| Tallied::of(stratum, catalog).map(Box::new))
                .as_deref()
        };
        // Summaries are made by the last fresh derivation before the next update.
        let mut last = self.strata[at].rest == 1;
        if let Some(delta_rules) = tries.then(delta_rules).flatten() {
            let (kept, spent) =
                (&self.strata[at].kept, (job.evaluator.budget.facts, job.evaluator.budget.bytes));
            let rows: usize =
                stratum.relations.iter().map(|&id| job.evaluator.tables[id].len()).sum();
            let totals = kept.has_totals().then(tallied).flatten();
            if let Some(deltas) = self.update(at, delta_rules, totals, job)? {
                self.strata[at].last_rest /= 2;
                for (number, (&id, delta)) in stratum.relations.iter().zip(deltas).enumerate() {
                    self.publish(id, olds.get(number).map(|old| (old, &delta)));
                    self.keep_change(program, id, Some(delta));
                }
                return Ok(());
            }
            (job.evaluator.budget.facts, job.evaluator.budget.bytes) = spent;
            stratum
                .relations
                .iter()
                .zip(olds)
                .for_each(|(&id, old)| job.evaluator.tables[id] = old.clone());
            let own = &mut self.strata[at];
            // Ranks would cost too much where whole sets of facts are derived at a time.
            let sparse = Some(rows / 2) <= own.work;
            own.needs_summaries = if stratum.is_recursive() { sparse } else { tallied().is_some() };
            (own.rest, last) = (own.last_rest + 1, own.last_rest == 0);
            own.last_rest = (2 * own.last_rest + 1).min(LONGEST_REST);
        }
        let summarise = self.always_updates || (last && self.strata[at].needs_summaries);
        let delta_rules =
            (summarise && job.settings.uses(Optimisation::Summaries)).then(delta_rules).flatten();
        self.derive(at, delta_rules.filter(|_| stratum.is_recursive()), job)?;
        if let Some(tallied) = delta_rules.and_then(|_| tallied()) {
            let most = if self.always_updates {
                usize::MAX
            } else {
                PATIENCE * self.strata[at].work.unwrap_or(0)
            };
            job.evaluator.keep_totals(tallied, &mut self.strata[at].kept, most);
        }
        for (number, &id) in stratum.relations.iter().enumerate() {
            let delta = olds.get(number).and_then(|old| {
                self.compare(id, [old, &job.evaluator.tables[id]], job.evaluator.budget)
            });
            // The old version has the indexes that its readers will want.
            if let Some(delta) =
                delta.as_ref().filter(|delta| delta.len() * PER_ROW < olds[number].len())
            {
                let rows = std::mem::replace(&mut job.evaluator.tables[id], olds[number].clone())
                    .rows()
                    .clone();
                job.evaluator.tables[id].follow(rows, delta, job.evaluator.values);
            }
            self.keep_change(program, id, delta);
        }
        Ok(())
    }

    /// Follows a stratum's backlog, and gives the change in each relation, unless it gave up.
    fn update(
        &mut self,
        at: usize,
        delta_rules: &DeltaRules,
        tallied: Option<&Tallied>,
        job: &mut Derivation,
    ) -> Result<Option<Vec<Delta>>> {
        let program = job.program;
        let (catalog, stratum) = (&program.catalog, &program.strata[at]);
        let most = if self.always_updates {
            usize::MAX
        } else {
            self.strata[at].work.unwrap_or(0) / PATIENCE
        };
        let (evaluator, given) = (&mut job.evaluator, job.given);
        let Maintained { inputs, edits, kept, .. } = &mut self.strata[at];
        let deltas = match &edits[..] {
            [(id, delta)] if stratum.rules.is_empty() && catalog.relations[*id].mark.is_none() => {
                evaluator.budget.spend(delta.len());
                evaluator.tables[*id].follow(given[*id].clone(), delta, evaluator.values);
                Some(vec![delta.clone()])
            }
            _ => {
                let change = Change { inputs, edits, given };
                match tallied {
                    Some(tallied) => evaluator.update_tallied(tallied, change, kept, most)?,
                    None => evaluator.update(stratum, delta_rules, change, kept, most)?,
                }
            }
        };
        inputs.clear();
        edits.clear();
        let Some(deltas) = deltas else { return Ok(None) };
        for (&id, delta) in stratum.relations.iter().zip(&deltas) {
            if matches!(catalog.relations[id].role, Role::Constraint) {
                job.verify(id)?;
            } else if !job.admits(id, &delta.added) {
                return Ok(None);
            }
        }
        Ok(Some(deltas))
    }

    /// Derives a stratum afresh, and with delta rules also ranks its facts.
    fn derive(
        &mut self,
        at: usize,
        ranking: Option<&DeltaRules>,
        job: &mut Derivation,
    ) -> Result<()> {
        let program = job.program;
        let (catalog, stratum) = (&program.catalog, &program.strata[at]);
        let (evaluator, given) = (&mut job.evaluator, job.given);
        let (own, before) = (&mut self.strata[at], evaluator.budget.work());
        own.forget();
        // Many lookups are quicker in one piece than through layers.
        for &id in &stratum.reads {
            if own.work.is_none_or(|work| work > evaluator.tables[id].len() / PER_ROW) {
                evaluator.tables[id].flatten();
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
        let plans = if stratum.rules.is_empty() {
            &mut Plans::new()
        } else {
            Arc::make_mut(&mut own.plans)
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
        (own.work, own.rest) = (Some(work), own.rest.saturating_sub(1));
        if let Some((delta_rules, ranks)) = ranking.zip(ranks) {
            evaluator.keep_ranks(stratum, delta_rules, given, &mut own.kept, ranks);
        }
        for &id in
            stratum.relations.iter().filter(|&&id| catalog.relations[id].declared_at.is_some())
        {
            job.verify(id)?;
        }
        // A row that was dropped would have to come back when the one that it clashed with goes.
        self.strata[at].known =
            sizes(job.evaluator.tables) == rows && job.settings.uses(Optimisation::Updates);
        Ok(())
    }
}
