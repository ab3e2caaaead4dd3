//! A program with its facts: what a host holds.
//!
//! Invariant: the table of a timeless relation is its fixpoint whenever its stratum is `fresh`,
//! and the table of a timed one is the latest tick. Nothing is evaluated until it is read.

mod answers;
mod checksum;
mod columns;
mod demanded;
mod edit;
mod handle;
mod incoming;
mod inspect;
mod load;
mod lookup;
mod migrate;
mod query;
mod rival;
mod save;
mod stream;
mod ticks;
mod upkeep;
mod verify;

pub use answers::Answers;
pub use checksum::Difference;
pub use handle::{Access, Handle, Row, Rows};
pub use inspect::RuleProfile;
pub use stream::Domain;

use super::catalog::Catalog;
use super::eval::{Budget, Calls, Evaluator, Notes};
use super::program::Program;
use super::rule::RelationId;
use super::settings::Settings;
use super::spellings::Spellings;
use super::store::{Delta, Index, Relation, Values};
use crate::{Diagnostic, Error, Result};
use serde::de::DeserializeOwned;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use upkeep::{Guide, Upkeep};

/// Values are first reclaimed after this many bytes of new ones.
const FIRST_COLLECTION: usize = 1 << 16;

/// A [`Program`] with facts, and with the ticks that it has played.
///
/// A relation is named `"link"`, or `"link/2"` where the name has several arities. A step or an edit costs
/// what it changes. A clone shares all storage with its original, and each then pays only for its own
/// changes, so cloning is the way to roll back.
#[derive(Clone)]
pub struct World {
    pub(super) program: Program,
    pub(super) settings: Settings,
    pub(super) values: Values,
    /// For a timeless relation, its stated and inserted facts. For a timed one, the next events.
    pub(super) given: Vec<Arc<Index>>,
    pub(super) tables: Vec<Relation>,
    /// For each timed relation its recent ticks, the latest first.
    pub(super) past: Vec<VecDeque<Moment>>,
    played: u64,
    /// What the host has said of each state since the last step.
    edits: BTreeMap<RelationId, edit::Edits>,
    /// The relations about which no warning is due: the host supplied them, or has been warned.
    accounted: Vec<bool>,
    fresh: Vec<bool>,
    upkeep: Vec<Upkeep>,
    guide: Arc<Guide>,
    /// For each timed relation, its change in the tick being played, if that is known.
    changes: Vec<Option<Delta>>,
    /// For a timeless relation, the sum of its given rows' hashes less that of its stated ones.
    sums: Vec<Option<u64>>,
    /// The settings that the tables were derived with, if the host may have changed them since.
    applied: Option<Settings>,
    work: u64,
    calls: Calls,
    notes: Notes,
    spellings: Spellings,
    collect_at: usize,
}

/// A timed relation at one tick.
#[derive(Clone)]
pub(super) struct Moment {
    pub table: Relation,
    /// Those of its facts that were not derived.
    pub given: Arc<Index>,
    /// How it differs from the tick before, if that is known.
    change: Option<Delta>,
    /// Its part in the checksum, once that is asked for.
    sum: Option<u64>,
}

impl World {
    /// A world that holds the program's own facts, before its first tick.
    pub fn new(program: &Program) -> Self {
        let checked = &*program.0;
        let relations = &checked.catalog.relations;
        Self {
            program: program.clone(),
            settings: Settings::default(),
            values: checked.values.clone(),
            given: checked.given.clone(),
            tables: relations.iter().map(|relation| Relation::new(relation.empty())).collect(),
            past: vec![VecDeque::new(); relations.len()],
            played: 0,
            edits: BTreeMap::new(),
            accounted: vec![false; relations.len()],
            fresh: vec![false; checked.strata.len()],
            upkeep: vec![Upkeep::default(); checked.strata.len()],
            guide: Guide::new(checked).into(),
            changes: vec![None; relations.len()],
            sums: vec![Some(0); relations.len()],
            applied: None,
            work: 0,
            calls: Calls::default(),
            notes: Notes { warnings: checked.warnings.clone(), ..Notes::default() },
            spellings: Spellings::default(),
            collect_at: checked.values.bytes() + FIRST_COLLECTION,
        }
    }

    /// The rules.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The limits and options.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The limits and options, to change them. Only what depends on a change is evaluated again:
    /// what rolls dice after a new seed, and everything after a change of `strict` or `lenient`.
    pub fn settings_mut(&mut self) -> &mut Settings {
        self.applied.get_or_insert_with(|| self.settings.clone());
        &mut self.settings
    }

    /// About how many rows the steps and the timeless rules have visited so far. Not part of the API.
    #[doc(hidden)]
    pub fn work(&self) -> u64 {
        self.work
    }

    /// Evaluates every timeless relation now, so that later reads and goals only look things up.
    pub fn evaluate(&mut self) -> Result<()> {
        let mut budget = self.begin();
        self.refresh(self.catalog().ids(), &mut budget)
    }

    /// A relation's facts, sorted. For a timed relation, those of the latest tick.
    pub fn facts<T: DeserializeOwned>(&mut self, relation: &str) -> Result<Answers<'_, T>> {
        let id = self.catalog().listed(relation, None)?;
        self.bring_up(id)?;
        Ok(self.sorted(id, self.tables[id].rows().clone()))
    }

    /// The warnings since the last call: likely slips in the rules, arithmetic without a result,
    /// relations that were read although nothing supplies them, and what [`Settings::lenient`] let pass.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        self.spellings.review(&mut self.values, &mut self.notes.warnings);
        self.notes.waiting.clear();
        std::mem::take(&mut self.notes.warnings)
    }

    /// Whether the body of a `:- settle` holds in the latest tick, so that the game goes on by itself.
    pub fn is_settling(&self) -> bool {
        self.catalog().settling.is_some_and(|id| self.tables[id].len() > 0)
    }

    /// Its program, and the facts that were given to it with their values.
    pub(super) fn into_given(self) -> (Program, Values, Vec<Arc<Index>>) {
        (self.program, self.values, self.given)
    }

    pub(super) fn catalog(&self) -> &Catalog {
        &self.program.0.catalog
    }

    fn sorted<T>(&self, id: RelationId, rows: Arc<Index>) -> Answers<'_, T> {
        let relation = &self.catalog().relations[id];
        let rows = Answers::sorted(
            &self.values,
            rows,
            relation.arity,
            format!("`{relation}`"),
            Vec::new(),
        );
        rows.with_columns(relation.columns())
    }

    /// Makes a relation ready to be read. One that is ready costs nothing.
    fn bring_up(&mut self, id: RelationId) -> Result<()> {
        let checked = &*self.program.0;
        let ready = |&id: &RelationId| {
            self.fresh[checked.stratum_of[id]] || checked.catalog.relations[id].is_timed()
        };
        if self.applied.is_none() && ready(&id) && checked.guarded.iter().all(ready) {
            return Ok(());
        }
        let mut budget = self.begin();
        self.refresh([id], &mut budget)
    }

    /// Starts a step or a question.
    pub(super) fn begin(&mut self) -> Budget {
        self.collect_garbage();
        self.calls.begin(self.given.len());
        if let Some(old) = self.applied.take() {
            let checks = |it: &Settings| (it.strict, it.lenient, it.profile);
            let replan = old.disabled != self.settings.disabled;
            let (all, seed) =
                (replan || checks(&old) != checks(&self.settings), old.seed != self.settings.seed);
            for at in 0..self.upkeep.len() {
                if replan {
                    self.upkeep[at] = Upkeep::default();
                }
                if all || (seed && self.guide.random[at]) {
                    self.upkeep[at].forget();
                    self.make_stale(at);
                }
            }
        }
        Budget::new(&self.settings, &self.values)
    }

    pub(super) fn evaluator<'a>(
        &'a mut self,
        catalog: &'a Catalog,
        budget: &'a mut Budget,
        tick: Option<u64>,
    ) -> Evaluator<'a> {
        let Self { tables, values, notes, calls, .. } = self;
        Evaluator { catalog, tables, values, budget, notes, calls, tick }
    }

    /// Brings the timeless ones among `wanted` up to date, with all that they read and all that
    /// can break what the program declares.
    pub(super) fn refresh(
        &mut self,
        wanted: impl IntoIterator<Item = RelationId>,
        budget: &mut Budget,
    ) -> Result<()> {
        self.due(wanted).into_iter().try_for_each(|at| self.refresh_stratum(at, budget))
    }

    /// The strata that [`Self::refresh`] would run.
    fn due(&self, wanted: impl IntoIterator<Item = RelationId>) -> BTreeSet<usize> {
        let (checked, mut due) = (&*self.program.0, BTreeSet::new());
        let stale = |id: &RelationId| {
            checked.stratum_of.get(id.0).is_some_and(|&at| !self.fresh[at])
                && !checked.catalog.relations[*id].is_timed()
        };
        let mut wanted: Vec<_> =
            wanted.into_iter().chain(checked.guarded.iter().copied()).filter(stale).collect();
        while let Some(id) = wanted.pop() {
            let at = checked.stratum_of[id];
            if due.insert(at) {
                wanted.extend(checked.strata[at].reads.iter().copied().filter(stale));
            }
        }
        due
    }

    fn refresh_stratum(&mut self, at: usize, budget: &mut Budget) -> Result<()> {
        let outcome = self.run_stratum(at, budget, None);
        self.work += budget.take_work();
        outcome.map(|()| self.fresh[at] = true)
    }

    /// Notes that a timeless stratum, and all that depends on it, may no longer be its fixpoint.
    fn make_stale(&mut self, at: usize) {
        let checked = &*self.program.0;
        let mut stale = Vec::from_iter(self.fresh[at].then_some(at));
        while let Some(at) = stale.pop() {
            if std::mem::take(&mut self.fresh[at]) {
                stale.extend(
                    checked.strata[at].relations.iter().flat_map(|&id| &checked.readers[id]),
                );
            }
        }
    }

    /// Reclaims values once enough new ones have come to pay for looking at every row.
    fn collect_garbage(&mut self) {
        if self.values.bytes() < self.collect_at {
            return;
        }
        self.spellings.review(&mut self.values, &mut self.notes.warnings);
        let edits = self.edits.values().flatten();
        let edits = edits.flat_map(|(key, row)| row.as_ref().unwrap_or(key)).copied();
        let moments =
            self.past.iter().flatten().flat_map(|moment| [moment.table.rows(), &moment.given]);
        let roots = self.tables.iter().map(Relation::rows).chain(&self.given).chain(moments);
        let mut words = 0;
        let roots = roots.flat_map(|rows| rows.words()).chain(edits);
        let roots = roots.chain(self.upkeep.iter().flat_map(Upkeep::words)).inspect(|_| words += 1);
        self.values.collect(self.program.0.values.len(), roots);
        self.collect_at = 2 * self.values.bytes() + words + FIRST_COLLECTION;
    }
}

fn wrong_width(relation: &str, arity: usize, found: usize) -> Error {
    Error::input(format!("a row for `{relation}` has {found} columns instead of {arity}"))
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World")
            .field("program", &self.program)
            .field("tick", &self.tick())
            .finish_non_exhaustive()
    }
}
