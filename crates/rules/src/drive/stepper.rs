//! One tick at a time, each stratum when it is first needed.
//!
//! Invariant: the table of a timed relation is that of the current tick if its stratum is `done`.
//! Every stratum that is stored or can break a declaration is done once a tick is confirmed.

use super::layout::{Id, Layout};
use super::memo::{Memo, set};
use super::pack::Dictionary;
use super::plans::PlanShelf;
use crate::World;
use crate::eval::{Budget, Notes};
use crate::rule::RelationId;
use crate::store::{Index, Relation, Word};
use crate::{Diagnostic, ErrorKind, Result, Value};
use std::cmp::Ordering;
use std::collections::VecDeque;
use std::sync::Arc;

/// A program at some tick, which can be moved on, and back.
#[derive(Clone)]
pub struct Stepper {
    pub(super) layout: Arc<Layout>,
    /// What it starts from.
    origin: Arc<World>,
    /// The start for the seed that was used last.
    start: Option<(u64, Frame)>,
    /// Holds the tables and values, and checks declarations. It is never stepped.
    pub(super) world: World,
    plans: Vec<PlanShelf>,
    memos: Vec<Memo>,
    pub(super) done: Vec<bool>,
    /// For each lagged relation the ticks before this one, the latest first.
    pub(super) past: Vec<VecDeque<Relation>>,
    pub(super) tick: u64,
    /// The rows of the input in this tick.
    input: Arc<Index>,
    pub(super) empty: Vec<Arc<Index>>,
    pub(super) dictionary: Dictionary,
    /// The memory that others have of the limit, and what this tick has derived so far.
    reserved: u64,
    derived: usize,
}

/// A stepper's tick, to come back to. It holds that stepper's words.
#[derive(Clone)]
pub struct Frame {
    tables: Vec<Relation>,
    done: Vec<bool>,
    past: Vec<VecDeque<Relation>>,
    tick: u64,
    input: Arc<Index>,
    seed: u64,
}

impl Stepper {
    /// It is at no tick before [`start`](Self::start).
    pub fn new(layout: Arc<Layout>, origin: Arc<World>) -> Self {
        let empty: Vec<_> = layout.catalog.relations.iter().map(|r| Arc::new(r.empty())).collect();
        Self {
            world: World::clone(&origin),
            start: None,
            plans: vec![PlanShelf::default(); layout.follows.len()],
            memos: vec![Memo::default(); layout.follows.len()],
            done: vec![false; layout.follows.len()],
            past: vec![VecDeque::new(); empty.len()],
            tick: 0,
            input: empty[layout.input].clone(),
            dictionary: Dictionary::default(),
            reserved: origin.settings.reserved,
            derived: 0,
            empty,
            layout,
            origin,
        }
    }

    /// Goes to the latest tick of the world that it was made from, or to that world's tick 0.
    /// Another seed than the last makes all words and frames void, if the rules depend on it.
    pub fn start(&mut self, seed: u64) -> Result<()> {
        let layout = self.layout.clone();
        if let Some((used, frame)) = self.start.take() {
            if used == seed || !layout.is_seeded() {
                self.restore(&frame);
                self.start = Some((used, frame));
                return Ok(());
            }
        } else if !layout.seeded[0] {
            let origin = Arc::make_mut(&mut self.origin);
            origin.settings.reserved = self.reserved;
            refresh(origin, &layout)?;
        }
        let mut world = World::clone(&self.origin);
        world.settings.reserved = self.reserved;
        let mut played = vec![true; layout.program.0.strata.len()];
        if world.tick().is_none() {
            if layout.seeded[0] {
                world.settings_mut().seed = seed;
            }
            world.settings.seed = seed;
            match world.step() {
                // As in any later tick, a fault counts only in what is read.
                Err(error) if error.kind() == ErrorKind::Violation && world.settings.playtest => {
                    played = essential(&world, &layout);
                    world.step_only(&|at| played[at])?
                }
                other => other?,
            };
        }
        refresh(&mut world, &layout)?;
        (world.settings.seed, world.settings.threads) = (seed, 1);
        self.tick = world.tick().unwrap_or(0);
        for &(id, lag) in &layout.lagged {
            let ages = 1..=lag.min(self.tick as usize);
            self.past[id] = ages.map(|age| world.table_at(id, age)).collect();
        }
        let own = world.tables.len();
        world.tables.extend(self.empty[own..].iter().cloned().map(Relation::new));
        // Warnings that are still waiting stay, and are not repeated for each start.
        let (found, earlier) = (world.take_warnings(), self.with_notes(std::mem::take));
        self.world = world;
        self.with_notes(|notes| {
            *notes = earlier;
            found.into_iter().for_each(|found| notes.once(format!("{:?}", found.place()), found));
        });
        for at in 0..self.done.len() {
            self.done[at] = played.get(at) == Some(&true);
        }
        self.dictionary = Dictionary::default();
        self.memos.fill(Memo::default());
        let mut budget = self.begin();
        for at in (0..played.len()).filter(|&at| !played[at]) {
            self.derives(&layout, at, &mut budget)?;
        }
        layout
            .goal
            .iter()
            .try_for_each(|&id| self.derive(&layout, layout.stratum_of[id], &mut budget))?;
        self.start = Some((seed, self.frame()));
        Ok(())
    }

    /// How many bytes the values take that have come up since the start.
    #[inline]
    pub fn growth(&self) -> usize {
        self.world.values.bytes().saturating_sub(self.origin.values.bytes())
    }

    /// Leaves its ticks so many bytes less than the limit on memory.
    pub fn reserve(&mut self, bytes: u64) {
        (self.reserved, self.world.settings.reserved) = (bytes, bytes);
    }

    /// Makes the next start forget those values, which makes all words and frames void.
    pub fn forget(&mut self) {
        self.start = None;
    }

    /// Says, before the first start, whether arithmetic without a result breaks a play.
    pub fn set_playtest(&mut self, playtest: bool) {
        Arc::make_mut(&mut self.origin).settings.playtest = playtest;
    }

    /// Whether a timeless rule depends on the seed, so that [`reseed`](Self::reseed) leaves it as it is.
    pub fn rolls_once(&self) -> bool {
        self.layout.seeded[0]
    }

    /// Changes the seed of the ticks to come.
    #[inline]
    pub fn reseed(&mut self, seed: u64) {
        self.world.settings.seed = seed;
    }

    /// Ignores the switch that cancels, until a start with another seed.
    pub fn stop_listening(&mut self) {
        self.world.settings.cancel = None;
    }

    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick
    }

    #[inline]
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        self.world.take_warnings()
    }

    /// Starts a tick, or the work on one that was put aside.
    pub(super) fn begin(&mut self) -> Budget {
        self.derived = 0;
        let mut budget = self.budget();
        let relations = self.empty.len();
        self.world.evaluator(&self.layout.catalog, &mut budget, None).calls.begin(relations);
        budget
    }

    fn with_notes<T>(&mut self, work: impl FnOnce(&mut Notes) -> T) -> T {
        let mut budget = self.budget();
        work(self.world.evaluator(&self.layout.catalog, &mut budget, None).notes)
    }

    pub(super) fn budget(&self) -> Budget {
        let mut budget = Budget::new(&self.world.settings, &self.world.values);
        budget.bytes = self.derived;
        budget
    }

    /// Plays the next tick with these rows as its input, far enough to pack it. Whatever can break
    /// because of the way here is checked. After an error the stepper is at no tick.
    pub fn advance(&mut self, input: &[Word]) -> Result<()> {
        self.prepare()?;
        let layout = self.layout.clone();
        for &(id, lag) in &layout.lagged {
            self.past[id].truncate(lag - 1);
            self.past[id].push_front(self.world.tables[id].clone());
        }
        let mut budget = self.begin();
        self.tick += 1;
        self.done.fill(false);
        self.give(&layout, input)?;
        let guards = layout.guards.iter().copied().filter(|&at| !layout.follows[at]);
        guards
            .chain(layout.stored.iter().map(|&id| layout.stratum_of[id]))
            .try_for_each(|at| self.derive(&layout, at, &mut budget))
    }

    fn give(&mut self, layout: &Layout, input: &[Word]) -> Result<()> {
        let relation = &layout.catalog.relations[layout.input];
        let mut rows = self.input.emptied(0);
        'rows: for row in input.chunks(relation.arity) {
            for (&word, column) in row.iter().zip(&relation.columns) {
                if column.admit(word, &mut self.world.values)? != Some(word) {
                    let (source, span) = relation.declared_at.as_ref().expect("it has columns");
                    let misfit = source.error(*span, column.refusal(self.value(word)));
                    let settings = self.world.settings.clone();
                    self.with_notes(|notes| notes.violation(misfit, &settings))?;
                    continue 'rows;
                }
            }
            rows.insert(row);
        }
        self.input = rows.into();
        Ok(())
    }

    /// Checks the declarations that depend on the tick's stored facts alone.
    pub fn confirm(&mut self) -> Result<()> {
        if self.layout.guards.iter().all(|&at| self.done[at]) {
            return Ok(());
        }
        let (layout, mut budget) = (self.layout.clone(), self.budget());
        layout.guards.iter().try_for_each(|&at| self.derive(&layout, at, &mut budget))
    }

    /// Appends the words of a relation's rows in this tick, in no order.
    #[inline]
    pub fn rows(&mut self, id: Id, words: &mut Vec<Word>) -> Result<()> {
        self.table(id)?.for_each_row(|row| words.extend_from_slice(row));
        Ok(())
    }

    /// Whether a relation has a row in this tick.
    #[inline]
    pub fn holds(&mut self, id: Id) -> Result<bool> {
        Ok(!self.table(id)?.is_empty())
    }

    fn table(&mut self, Id(id): Id) -> Result<&Index> {
        if !self.done[self.layout.stratum_of[id]] {
            let (layout, mut budget) = (self.layout.clone(), self.budget());
            self.derive(&layout, layout.stratum_of[id], &mut budget)?;
        }
        Ok(self.world.tables[id].rows())
    }

    /// Derives a timed stratum and all that it needs, unless they are done.
    pub(super) fn derive(&mut self, layout: &Layout, at: usize, budget: &mut Budget) -> Result<()> {
        // A chain of strata may be too long for recursion. Each waits with the needs it has seen to.
        let (mut waiting, mut current) = (Vec::new(), (at, 0));
        while !self.done[at] {
            match layout.needs[current.0].get(current.1) {
                Some(&need) if self.done[need] => current.1 += 1,
                Some(&need) => waiting.push(std::mem::replace(&mut current, (need, 0))),
                None => {
                    self.run(layout, current.0, budget)?;
                    (self.done[current.0], self.derived) = (true, budget.bytes);
                    current = waiting.pop().unwrap_or(current);
                }
            }
        }
        Ok(())
    }

    /// Derives a stratum that the game may not read, and says whether it could. A violation is left
    /// for a reader to meet.
    pub(super) fn derives(
        &mut self,
        layout: &Layout,
        at: usize,
        budget: &mut Budget,
    ) -> Result<bool> {
        match self.derive(layout, at, budget) {
            Err(error) if error.kind() == ErrorKind::Violation => {
                *budget = self.begin();
                Ok(false)
            }
            other => other.map(|()| true),
        }
    }

    fn run(&mut self, layout: &Layout, at: usize, budget: &mut Budget) -> Result<()> {
        let (stratum, tick) = (layout.stratum(at), Some(self.tick));
        let first = stratum.relations[0];
        if let Some((original, lag)) = layout.catalog.relations[first].earlier {
            match self.past[original].get(lag - 1) {
                Some(before) => set(&mut self.world.tables[first], before),
                None => self.world.tables[first] = Relation::new(self.empty[first].clone()),
            }
            return Ok(());
        } else if self.memos[at].recall(stratum, &mut self.world.tables) {
            return Ok(());
        }
        let facts = &layout.program.0.facts;
        let stated = match facts.last() {
            Some(last) if last.tick >= tick => &facts[facts.partition_point(|f| f.tick < tick)..],
            _ => &[],
        };
        let given = |id: RelationId| {
            let mut rows = if id == layout.input { &self.input } else { &self.empty[id] }.clone();
            for fact in stated.iter().take_while(|f| f.tick == tick).filter(|f| f.relation == id) {
                Arc::make_mut(&mut rows).insert(&fact.row);
            }
            rows
        };
        let plans = self.plans[at].for_sizes(stratum, &self.world.tables);
        let mut evaluator = self.world.evaluator(&layout.catalog, budget, tick);
        evaluator.stratum(stratum, plans, given, None)?;
        if layout.goal == Some(first) && self.world.tables[first].len() > 0 {
            let mut rows = self.empty[first].emptied(1);
            rows.insert(&vec![Word::ZERO; rows.width()]);
            self.world.tables[first] = Relation::new(rows);
        }
        for &id in &stratum.relations {
            if layout.catalog.relations[id].declared_at.is_some() {
                // A message tells stated facts from derived ones by this.
                let before = std::mem::replace(&mut self.world.given[id], given(id));
                let outcome = self.world.verify(id, budget, tick);
                self.world.given[id] = before;
                outcome?;
            }
        }
        if layout.pure[at] {
            self.memos[at].keep(stratum, &self.world.tables);
        }
        Ok(())
    }

    pub fn frame(&self) -> Frame {
        Frame {
            tables: self.world.tables.clone(),
            done: self.done.clone(),
            past: self.past.clone(),
            tick: self.tick,
            input: self.input.clone(),
            seed: self.world.settings.seed,
        }
    }

    /// Derives what the next tick reads, so that all the ticks that follow a frame share that work.
    pub fn prepare(&mut self) -> Result<()> {
        let (layout, mut budget) = (self.layout.clone(), self.budget());
        let mut lagged = layout.lagged.iter();
        lagged.try_for_each(|&(id, _)| self.derive(&layout, layout.stratum_of[id], &mut budget))
    }

    pub fn restore(&mut self, frame: &Frame) {
        // A timeless table never changes, and has gained indexes since.
        for at in (0..self.done.len()).filter(|&at| frame.done[at] && self.layout.is_timed(at)) {
            for &id in &self.layout.stratum(at).relations {
                set(&mut self.world.tables[id], &frame.tables[id]);
            }
        }
        self.layout.lagged.iter().for_each(|&(id, _)| self.past[id].clone_from(&frame.past[id]));
        self.done.clone_from(&frame.done);
        (self.tick, self.input) = (frame.tick, frame.input.clone());
        self.world.settings.seed = frame.seed;
        self.begin();
    }

    #[inline]
    pub fn value(&self, word: Word) -> Value {
        self.world.values.export(word)
    }

    /// A word's number, if it is one.
    #[inline]
    pub fn number(&self, word: Word) -> Option<f64> {
        word.as_small().map_or_else(|| self.value(word).as_number(), |int| Some(int as f64))
    }

    /// The total order of values.
    #[inline]
    pub fn compare(&self, a: &[Word], b: &[Word]) -> Ordering {
        self.world.values.compare_rows(a, b)
    }
}

/// For each of the program's strata, whether tick 0 has it even if nobody asks: it is timeless,
/// stored, checked or given rows, or such a stratum needs it.
fn essential(world: &World, layout: &Layout) -> Vec<bool> {
    let count = layout.program.0.strata.len();
    let mut found = Vec::from_iter((0..count).map(|at| !layout.is_timed(at)));
    let given = layout.program.0.catalog.ids().filter(|&id| !world.given[id].is_empty());
    let kept = given.chain(layout.stored.iter().copied()).chain([layout.input]);
    let mut waiting = Vec::from_iter(kept.map(|id| layout.stratum_of[id]));
    waiting.extend(&layout.guards);
    while let Some(at) = waiting.pop() {
        if at < count && !std::mem::replace(&mut found[at], true) {
            waiting.extend(&layout.needs[at]);
        }
    }
    found
}

/// Evaluates the timeless relations that any tick reads.
fn refresh(world: &mut World, layout: &Layout) -> Result<()> {
    let timed = (0..layout.follows.len()).filter(|&at| layout.is_timed(at));
    let reads = timed.flat_map(|at| layout.stratum(at).reads.iter().copied());
    let mut budget = Budget::new(&world.settings, &world.values);
    world.evaluator(&layout.catalog, &mut budget, None).calls.forget_all();
    world.refresh(reads, &mut budget)
}
