//! Grounds a timed program: every fact that can ever hold becomes a wire, and its rules gates.
//!
//! `lower` and `split` make short joins of the rules, `join` and `fold` find their matches with the
//! evaluator, and `wiring` makes gates of those. The gates are exact in every tick in which no
//! alarm holds. What to say about such a tick is left to the evaluator.

mod alarms;
mod bounds;
mod calls;
mod fold;
mod formulas;
mod join;
mod lower;
mod net;
mod split;
mod table;
mod wiring;

pub use alarms::When;
pub use bounds::{Bounds, Exit};
pub use net::{Adder, Gate, Net, Number, Wire};
pub use wiring::{Latch, Wiring};

use super::{Id, Layout};
use crate::World;
use crate::catalog::{Catalog, Role};
use crate::compiled::{Snapshot, Ticker};
use crate::eval::Budget;
use crate::rule::RelationId;
use crate::store::{Relation, Word};
use fold::{Fold, Folding};
use formulas::Formulas;
use lower::Piece;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use table::PossibleRows;

/// So many rows may be visited for each that may match, since most of a join can come to nothing.
const VISITS_A_ROW: u64 = 16;

/// Why there are no gates.
#[derive(Debug)]
pub enum Refusal {
    /// With what took them, in words.
    Rows(Option<String>),
    Gates,
    Rules(String),
}

impl From<crate::Error> for Refusal {
    fn from(error: crate::Error) -> Self {
        let first = error.diagnostics().first().map_or("", |first| first.message());
        Self::Rules(format!("with facts that might come up, {first}"))
    }
}

pub type Outcome<T> = Result<T, Refusal>;

/// What is to be grounded, besides all that a tick stores or checks.
pub struct Request<'a> {
    /// Relations whose first columns are the rows that the next tick's input can have.
    pub offers: &'a [Id],
    /// The other relations that are read in every tick, and one that is read only at the end.
    pub read: &'a [Id],
    pub read_last: Option<Id>,
    /// The numbers of the clauses that get a wire for their firing.
    pub watched: &'a [usize],
    pub bounds: &'a Bounds,
}

struct Grounder<'a> {
    layout: &'a Layout,
    bounds: &'a Bounds,
    /// A copy, whose catalog has the relations of the tables too.
    world: World,
    catalog: Catalog,
    budget: Budget,
    /// The rows that may still be spent.
    left: u64,
    /// The most rows that the evaluator may visit in all.
    visits: u64,
    tables: Vec<PossibleRows>,
    /// For each timed relation its table, and the one that its rules fill. They differ by a mark.
    own: FxHashMap<RelationId, [usize; 2]>,
    /// For each called one, the table of its calls.
    asked: FxHashMap<RelationId, usize>,
    /// The table of the tick's number.
    clock: usize,
    pieces: Vec<Piece>,
    folds: Vec<Fold>,
    formulas: Formulas,
    earlier: FxHashMap<(Wire, usize), Wire>,
}

impl Ticker {
    /// Grounds the ticks from this one on, for its seed, and takes what that cost from `rows`.
    pub fn ground(&self, request: &Request, rows: &mut u64) -> Outcome<Wiring> {
        let start = self.snapshot();
        let mut world = start.world.clone();
        (world.settings.strict, world.settings.lenient) = (true, false);
        let mut grounder = Grounder {
            layout: &self.layout,
            bounds: request.bounds,
            catalog: self.layout.catalog.clone(),
            budget: Budget::new(&world.settings, &world.values),
            world,
            left: *rows,
            visits: VISITS_A_ROW * *rows,
            tables: Vec::new(),
            own: FxHashMap::default(),
            asked: FxHashMap::default(),
            clock: 0,
            pieces: Vec::new(),
            folds: Vec::new(),
            formulas: Formulas::new(),
            earlier: FxHashMap::default(),
        };
        let granted = *rows;
        let outcome = grounder.run(&start, request);
        *rows =
            rows.saturating_sub(grounder.budget.done() as u64 / VISITS_A_ROW).min(grounder.left);
        outcome.map_err(|refusal| match refusal {
            Refusal::Rows(rule) => Refusal::Rows(grounder.largest(granted / 64).or(rule)),
            other => other,
        })
    }
}

impl Grounder<'_> {
    /// The relation with the most possible facts so far, if those are more than a `few`.
    fn largest(&self, few: u64) -> Option<String> {
        let Layout { catalog, stratum_of, .. } = self.layout;
        let size = |id| self.own.get(&id).map(|own| self.tables[own[1]].possible.len());
        let sizes = catalog.ids().filter_map(|id| Some((size(id)?, id)));
        let (size, id) = sizes.min_by_key(|&(size, id)| (Reverse(size), stratum_of[id]))?;
        let id = if let Role::Part(state) = catalog.relations[id].role { state } else { id };
        let relation = &catalog.relations[id];
        (size as u64 > few)
            .then(|| format!("`{relation}` grows the most, to {size} possible facts"))
    }

    fn run(&mut self, start: &Snapshot, request: &Request) -> Outcome<Wiring> {
        let layout = self.layout;
        let read = request.offers.iter().chain(request.read).map(|id| id.0).chain(layout.goal);
        let mut stored = layout.stored.clone();
        stored.extend(read.clone().filter(|&id| !layout.follows[layout.stratum_of[id]]));
        stored.sort_unstable();
        stored.dedup();
        let is_watched = |number: Option<usize>| number.filter(|n| request.watched.contains(n));
        let watched = (0..layout.follows.len()).filter(|&at| {
            layout.stratum(at).rules.iter().any(|rule| is_watched(rule.clause.number).is_some())
        });
        let kept =
            read.chain(stored.iter().copied()).chain(layout.lagged.iter().map(|lagged| lagged.0));
        let always = kept.map(|id| layout.stratum_of[id]).chain(layout.guards.iter().copied());
        let always = needed(layout, always.chain(watched));
        let last = needed(layout, request.read_last.map(|id| layout.stratum_of[id.0]));

        self.declare(start, &stored)?;
        let mut fired = FxHashMap::default();
        let strata: Vec<_> = (0..always.len()).filter(|&at| always[at] || last[at]).collect();
        for &at in &strata {
            self.expect_plain_marks(at)?;
            for rule in &layout.stratum(at).called {
                if !self.is_idle(rule) {
                    self.lower(rule, at, None)?;
                }
            }
            for rule in &layout.stratum(at).rules {
                let fact = is_watched(rule.clause.number)
                    .map(|number| *fired.entry(number).or_insert_with(|| self.formulas.fact()));
                self.lower(rule, at, fact)?;
            }
        }
        let (mut pieces, mut folds) =
            (std::mem::take(&mut self.pieces), std::mem::take(&mut self.folds));
        let (input, mut offered, mut busy) =
            (self.table_of(layout.input), vec![0; request.offers.len()], true);
        while std::mem::take(&mut busy) {
            self.spend(1 + pieces.len() as u64 / 16)?;
            for piece in &mut pieces {
                busy |= self.join(piece).map_err(|refusal| match refusal {
                    Refusal::Rows(_) => Refusal::Rows(Some(format!(
                        "they ran out in the rule at {}",
                        piece.clause.place()
                    ))),
                    other => other,
                })?;
            }
            for fold in &mut folds {
                busy |= self.estimate(fold)?;
            }
            for (id, seen) in request.offers.iter().zip(&mut offered) {
                let offers = self.table_of(id.0);
                let [from, to] = self.tables.get_disjoint_mut([offers, input]).expect("two tables");
                from.since(*seen)
                    .for_each(|(row, _)| _ = to.allow(&row[..to.rows.width()], &mut self.formulas));
                busy |= std::mem::replace(seen, from.possible.len()) < from.possible.len();
            }
        }
        folds.iter().try_for_each(|fold| self.define(fold))?;
        let alarms = self.alarms(&pieces, &strata, &always)?;
        let fired = request.watched.iter().map(|n| fired.get(n).copied().unwrap_or(Wire::FALSE));
        Ok(self.wiring(start, &stored, alarms, fired.collect()))
    }

    /// Makes the tables of the program's own relations, with the rows that need no rule.
    fn declare(&mut self, start: &Snapshot, stored: &[RelationId]) -> Outcome<()> {
        let layout = self.layout;
        self.clock = self.table(1);
        for (id, relation) in layout.catalog.ids().zip(&layout.catalog.relations) {
            // A call at an earlier tick has rules of its own.
            let has_own = relation.earlier.is_none() || relation.called().is_some();
            if has_own && layout.is_timed(layout.stratum_of[id]) {
                let results = self.table(relation.arity.max(1));
                let members = relation.mark.map_or(results, |(column, best)| {
                    let (members, folding) =
                        (self.table(relation.arity), Folding::Mark(column, best));
                    self.folds.push(Fold { folding, members, results, seen: 0 });
                    members
                });
                self.own.insert(id, [results, members]);
            }
        }
        for (at, &(id, column)) in self.bounds.columns.iter().enumerate() {
            self.tables[self.own[&id][1]].bounded.push((column, at));
        }
        let past = layout
            .lagged
            .iter()
            .flat_map(|&(id, lag)| start.past[id].iter().take(lag - 1).map(move |rows| (id, rows)));
        for (id, rows) in stored.iter().map(|&id| (id, &start.world.tables[id])).chain(past) {
            let table = &mut self.tables[self.own[&id][0]];
            rows.rows().for_each_row(|row| _ = table.allow(row, &mut self.formulas));
        }
        let last = self.last_tick().max(start.tick);
        self.spend(last - start.tick)?;
        for tick in start.tick..=last {
            let tick = Word::small(tick as i64).ok_or(Refusal::Rows(None))?;
            self.tables[self.clock].allow(&[tick], &mut self.formulas);
        }
        for fact in &layout.program.0.facts {
            if let Some(tick) = fact.tick.filter(|tick| (start.tick + 1..=last).contains(tick)) {
                let when = self.tables[self.clock].facts[(tick - start.tick) as usize];
                let stated =
                    self.tables[self.own[&fact.relation][1]].allow(&fact.row, &mut self.formulas);
                self.formulas.derive(stated, &[when]);
            }
        }
        Ok(())
    }

    /// The last tick that the clock tells apart.
    fn last_tick(&self) -> u64 {
        match self.layout.settled {
            u64::MAX => self.bounds.ranges[self.bounds.columns.len()].1.max(0) as u64,
            settled => settled,
        }
    }

    /// Refuses a recursion in which a beaten value can leave a trace.
    fn expect_plain_marks(&self, at: usize) -> Outcome<()> {
        let stratum = self.layout.stratum(at);
        let marked = |id: &&RelationId| self.layout.catalog.relations[**id].mark.is_some();
        let plain = stratum.relations.iter().all(|id| marked(&id)) && stratum.phases.is_empty();
        match stratum.relations.iter().find(marked).filter(|_| !plain) {
            Some(&id) => {
                let relation = &self.layout.catalog.relations[id];
                Err(Refusal::Rules(format!("the marked `{relation}` shares its recursion")))
            }
            None => Ok(()),
        }
    }

    fn table(&mut self, width: usize) -> usize {
        let [whole, latest] = [(); 2].map(|()| {
            let id = self.catalog.add_unnamed("", width);
            self.world.tables.push(Relation::new(self.catalog.relations[id].empty()));
            id
        });
        self.tables.push(PossibleRows::new(width, whole, latest));
        self.tables.len() - 1
    }

    fn table_of(&self, id: RelationId) -> usize {
        self.own[&id][0]
    }

    fn derived_in(&self, id: RelationId) -> usize {
        self.own[&id][1]
    }

    fn spend(&mut self, rows: u64) -> Outcome<()> {
        let left = self.left.checked_sub(rows);
        self.left = left.unwrap_or(0);
        left.map(drop).ok_or(Refusal::Rows(None))
    }
}

/// Marks the timed ones among some strata, and all that they read in their own tick.
fn needed(layout: &Layout, first: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let mut needed = vec![false; layout.follows.len()];
    first.into_iter().for_each(|at| needed[at] = layout.is_timed(at));
    for at in (0..needed.len()).rev() {
        for &need in &layout.needs[at] {
            needed[need] |= needed[at];
        }
    }
    needed
}
