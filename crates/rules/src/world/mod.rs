//! A program with its facts: what a host holds.
//!
//! Invariant: the table of a timeless relation is its fixpoint whenever its stratum is fresh,
//! and the table of a timed one is the latest tick. Nothing is evaluated until it is read.
//!
//! A world is the host's way in to parts that do not know it: its [`History`] of ticks, the host's
//! waiting [`Writes`], and the [`Maintenance`] that keeps tables up to date, through a [`Derivation`].

mod alternative;
mod answers;
mod checksum;
mod columns;
mod demanded;
mod edit;
mod handle;
mod history;
mod incoming;
mod inspect;
mod lend;
mod load;
mod lookup;
mod maintenance;
mod migrate;
mod query;
mod save;
mod stream;
mod ticks;
mod verify;
mod writes;

pub use answers::Answers;
pub use checksum::Difference;
pub use handle::{Access, Handle, Row, Rows};
pub use inspect::RuleProfile;
pub use stream::Domain;

use super::catalog::Catalog;
use super::check::{self, Checked};
use super::eval::{Budget, Calls, Evaluator, Notes};
use super::program::Program;
use super::rule::RelationId;
use super::settings::Settings;
use super::spellings::Spellings;
use super::store::{Index, Relation, Values, Word};
use crate::{Diagnostic, Error, Result};
use history::History;
use maintenance::Maintenance;
use serde::de::DeserializeOwned;
use std::sync::Arc;
use writes::Writes;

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
    pub(super) history: History,
    writes: Writes,
    /// The relations about which no warning is due: the host supplied them, or has been warned.
    accounted: Vec<bool>,
    maintenance: Maintenance,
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

/// A world's tables, with all that it takes to derive them and hold them to their declarations.
struct Derivation<'a> {
    program: &'a Checked,
    settings: &'a Settings,
    given: &'a Vec<Arc<Index>>,
    evaluator: Evaluator<'a>,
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
            history: History::new(relations.len()),
            writes: Writes::default(),
            accounted: vec![false; relations.len()],
            maintenance: Maintenance::new(checked),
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
            self.maintenance.is_fresh(checked.stratum_of[id])
                || checked.catalog.relations[id].is_timed()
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
        self.maintenance.apply(&self.program.0, self.applied.take(), &self.settings);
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
        let due = self.maintenance.due(&self.program.0, wanted);
        due.into_iter().try_for_each(|at| self.refresh_stratum(at, budget))
    }

    fn refresh_stratum(&mut self, at: usize, budget: &mut Budget) -> Result<()> {
        let outcome = self.run_stratum(at, budget, None);
        self.work += budget.take_work();
        outcome.map(|()| self.maintenance.make_fresh(at))
    }

    /// Brings a stratum's tables up to date. What it reads is up to date already.
    fn run_stratum(&mut self, at: usize, budget: &mut Budget, tick: Option<u64>) -> Result<()> {
        for &id in &self.program.0.strata[at].relations {
            if !std::mem::replace(&mut self.accounted[id], true) {
                check::undefined(&self.program.0.catalog, id, &mut self.notes.warnings);
            }
        }
        let (mut derivation, maintenance) = self.derivation(budget, tick);
        maintenance.run(at, &mut derivation)
    }

    /// Holds a relation that has just been derived to what is declared of it.
    pub(crate) fn verify(
        &mut self,
        id: RelationId,
        budget: &mut Budget,
        tick: Option<u64>,
    ) -> Result<()> {
        self.derivation(budget, tick).0.verify(id)
    }

    fn derivation<'a>(
        &'a mut self,
        budget: &'a mut Budget,
        tick: Option<u64>,
    ) -> (Derivation<'a>, &'a mut Maintenance) {
        let Self { program, settings, given, tables, values, notes, calls, maintenance, .. } = self;
        let (program, catalog) = (&*program.0, &program.0.catalog);
        let evaluator = Evaluator { catalog, tables, values, budget, notes, calls, tick };
        (Derivation { program, settings, given, evaluator }, maintenance)
    }

    /// Reclaims values once enough new ones have come to pay for looking at every row.
    fn collect_garbage(&mut self) {
        if self.values.bytes() >= self.collect_at {
            self.collect_at = self.reclaim(std::iter::empty()) + FIRST_COLLECTION;
        }
    }

    /// Frees the values that neither it nor `others` hold. It gives the bytes of values up to which
    /// doing so again would not pay.
    pub(crate) fn reclaim(&mut self, others: impl Iterator<Item = Word>) -> usize {
        self.spellings.review(&mut self.values, &mut self.notes.warnings);
        let rows =
            self.tables.iter().map(Relation::rows).chain(&self.given).chain(self.history.rows());
        let mut words = 0;
        let roots = rows.flat_map(|rows| rows.words()).chain(self.writes.words());
        let roots = roots.chain(self.maintenance.words()).chain(others).inspect(|_| words += 1);
        self.values.collect(self.program.0.values.len(), roots);
        2 * self.values.bytes() + words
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
