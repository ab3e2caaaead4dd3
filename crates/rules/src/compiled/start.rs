//! Takes a ticker from a world to its first tick, and back to a world's tables.

use super::bulk::{self, Given, first_fuel};
use super::code::{Code, DEEPEST};
use super::memory::Memory;
use super::schedule::Demands;
use super::services::Core;
use super::shelf::Shelf;
use super::ticker::{Ticker, setup};
use crate::drive::{Id, Layout};
use crate::rule::RelationId;
use crate::settings::Optimisation;
use crate::store::{Index, Relation, Values, Word};
use crate::{ErrorKind, Result, World};
use std::sync::Arc;

/// Calls that nest deeper are left to the bulk engine, which needs no stack for them.
const DEEPEST_CALLS: u64 = 160;

/// A tick as the bulk engine holds it.
pub(crate) struct Snapshot {
    /// Its tables have the timeless relations, and those timed ones that are up to date.
    pub world: World,
    /// For each relation that is read further back than one tick, the ticks before, the latest first.
    pub past: Vec<Vec<Relation>>,
    pub tick: u64,
}

/// The program's facts for each tick, and what a world was given for its first, or for those still read.
fn given(origin: &World, input: RelationId) -> Given {
    let (checked, mut all) = (&*origin.program.0, Given::new());
    if let Some(latest) = origin.tick() {
        for (id, relation) in checked.catalog.originals().filter(|it| it.0 != input) {
            let past = (0..=latest).rev().zip(origin.history.of(id)).take(relation.lag + 1);
            let past = past.filter(|(_, past)| !past.given.is_empty());
            all.extend(past.map(|(tick, past)| ((id, tick), past.given.clone())));
        }
    } else {
        let mut world = origin.clone();
        world.give_edits();
        let timed = checked
            .catalog
            .originals()
            .filter(|(id, it)| it.is_timed() && !world.given[*id].is_empty());
        all.extend(timed.map(|(id, _)| ((id, 0), world.given[id].clone())));
    }
    for (fact, tick) in checked.facts.iter().filter_map(|fact| Some((fact, fact.tick?))) {
        let empty = || Arc::new(checked.catalog.relations[fact.relation].empty());
        Arc::make_mut(all.entry((fact.relation, tick)).or_insert_with(empty)).insert(&fact.row);
    }
    all
}

/// For each relation that is given facts, a tick after which it has none. That of a host's event is
/// left open, so that the games which start from a world's every tick share their code.
fn last_ticks(given: &Given, origin: &World) -> Vec<(RelationId, u64)> {
    let mut stated: Vec<_> = given.keys().rev().copied().collect();
    stated.dedup_by_key(|stated| stated.0);
    let facts = &origin.program.0.facts;
    let open = |(id, tick)| {
        let is_written = || facts.iter().any(|fact| (fact.relation, fact.tick) == (id, Some(tick)));
        (id, if tick == 0 || is_written() { tick } else { u64::MAX })
    };
    stated.into_iter().rev().map(open).collect()
}

impl Ticker {
    /// One that can [`derive`](Self::derive) these groups of relations. A row in one that is marked
    /// ends its group. It is at no tick before [`start`](Self::start).
    pub fn new(layout: Arc<Layout>, origin: Arc<World>, groups: &[Vec<(Id, bool)>]) -> Self {
        let given = given(&origin, layout.input);
        let stated = last_ticks(&given, &origin);
        let groups =
            groups.iter().map(|group| group.iter().map(|it| (it.0.0, it.1)).collect()).collect();
        let is_plain = !origin.settings.uses(Optimisation::CompiledTicks);
        Self {
            readings: Vec::new(),
            shelf: Shelf::of(&layout, Demands { groups, stated, watched: Vec::new(), is_plain }),
            code: Arc::default(),
            core: Core::new(World::clone(&origin), given.into()),
            tiers: Default::default(),
            survey: Default::default(),
            loaded: None,
            start: None,
            generation: 0,
            first_bytes: 0,
            kept_bytes: 0,
            next_seed: 0,
            past: Default::default(),
            base: None,
            has_moved: false,
            dictionary: Default::default(),
            ranks: Default::default(),
            layout,
            origin,
        }
    }

    /// Goes to the latest tick of the world that it was made from, or to that world's tick 0. If a
    /// timeless rule depends on the seed, another seed than the last makes all words and frames void.
    #[inline]
    pub fn start(&mut self, seed: u64) -> Result<()> {
        let is_fresh = self.origin.tick().is_none();
        let serves = |used: u64| used == seed || !(is_fresh && self.layout.is_seeded());
        match self.start.take() {
            Some((used, frame)) if serves(used) => {
                self.restore(&frame);
                self.start = Some((used, frame));
            }
            _ => {
                if self.loaded.is_none_or(|used| used != seed && is_fresh && self.layout.seeded[0])
                {
                    self.load(seed)?;
                }
                if is_fresh { self.play_first(seed) } else { self.take_latest() }?;
                // A violation in what the next tick reads is met only if one follows.
                self.prepare().or_else(|it| {
                    if it.kind() == ErrorKind::Violation { Ok(()) } else { Err(it) }
                })?;
                self.start = Some((seed, self.frame_as_it_is()));
            }
        }
        self.next_seed = seed;
        Ok(())
    }

    /// Begins afresh from the world, with its timeless relations for a seed.
    fn load(&mut self, seed: u64) -> Result<()> {
        let (layout, settings) = (self.layout.clone(), &self.core.world.settings);
        let (reserved, cancel) = (settings.reserved, settings.cancel.clone());
        let refresh = |world: &mut World| {
            (world.settings.reserved, world.settings.cancel) = (reserved, cancel.clone());
            let timed = (0..layout.follows.len()).filter(|&at| layout.is_timed(at));
            world.ready_for(timed.flat_map(|at| layout.stratum(at).reads.iter().copied()))
        };
        self.loaded = None;
        let rolls = layout.seeded[0] && self.origin.tick().is_none();
        if !rolls && self.generation == 0 {
            refresh(Arc::make_mut(&mut self.origin))?;
        }
        let mut world = World::clone(&self.origin);
        if rolls {
            world.settings_mut().seed = seed;
        }
        refresh(&mut world)?;
        world.settings.threads = 1;
        let added = layout.catalog.relations[world.tables.len()..].iter();
        world.tables.extend(added.map(|relation| Relation::new(relation.empty())));
        if self.generation > 0 {
            world.keep_warnings_of(&mut self.core.world);
        }
        let (fired, code) = (self.fired(), self.shelf.code(&layout, &mut world));
        self.core.world = world;
        (self.dictionary, self.ranks) = Default::default();
        self.generation += 1;
        self.install(code)?;
        self.keep_fired(&fired);
        (self.loaded, self.first_bytes) = (Some(seed), 0);
        (self.first_bytes, self.kept_bytes) = (self.bytes(), 2 * self.core.world.values.bytes());
        Ok(())
    }

    /// Adds a group of one relation, and gives its number. If it is at a tick it stays there, as if
    /// that had been unpacked, and all frames become void.
    pub fn read_also(&mut self, Id(id): Id) -> Result<usize> {
        let (mut demands, mut bytes) = (self.shelf.schedule.demands.clone(), Vec::new());
        demands.groups.push(vec![(id, false)]);
        if self.loaded.is_some() {
            self.pack(&mut bytes);
        }
        (self.shelf, self.start) = (Shelf::of(&self.layout, demands), None);
        if self.loaded.is_some() {
            let code = self.shelf.code(&self.layout, &mut self.core.world);
            self.install(code)?;
            self.unpack(&bytes, self.tick());
        }
        Ok(self.shelf.schedule.demands.groups.len() - 1)
    }

    /// Lays the memory out for some code, with the timeless tables and no others.
    pub(super) fn install(&mut self, code: Arc<Code>) -> Result<()> {
        let is_same = Arc::ptr_eq(&self.code, &code);
        let old = std::mem::replace(&mut self.core.memory, Memory::new(&code));
        (self.code, self.base) = (code, None);
        self.find_readings();
        let (setup, core) = (setup!(self), &mut self.core);
        let (code, settings) = (setup.code, &core.world.settings);
        core.may_go_native = !settings.profile && settings.uses(Optimisation::MachineCode);
        let deepest = DEEPEST_CALLS.min(settings.max_depth / 2) as i64;
        core.memory[DEEPEST] = Word::small(deepest).expect("it is small").0;
        for &slot in code.allowances.iter().flatten() {
            core.memory[slot] = if is_same { old[slot] } else { first_fuel(settings, code) };
        }
        if !is_same {
            (self.tiers.untold, core.handed_over) =
                (vec![0; code.routines.len()], vec![0; code.allowances.len()]);
        }
        core.described = core.world.values.made().none_yet();
        core.describe(code);
        core.raise_all(setup);
        for (held, table) in setup.schedule.held.iter().zip(&code.tables) {
            if table.is_used && !held.is_timed {
                core.import(setup, held.relation)?;
            }
        }
        for &(id, table) in &code.stated {
            for (&(_, tick), rows) in core.given.range((id, 0)..=(id, u64::MAX)) {
                let tick = Word::small(tick as i64).unwrap_or(Word::NONE);
                rows.for_each_row(|row| {
                    let word = |column: usize| column.checked_sub(1).map_or(tick, |at| row[at]).0;
                    core.memory.append(&code.tables[table as usize], |_, column| word(column));
                });
            }
        }
        Ok(())
    }

    fn play_first(&mut self, seed: u64) -> Result<()> {
        self.use_seed(seed);
        let (setup, core) = (setup!(self), &mut self.core);
        let timed = (0..).zip(&setup.schedule.held).filter(|(_, held)| held.is_timed);
        timed.for_each(|(table, _)| core.clear(setup, table));
        core.raise_all(setup);
        core.set_tick(setup.code, 0);
        self.past.forget(setup.schedule);
        self.base = None;
        self.play(&[])?;
        self.confirm()
    }

    /// Takes the tables of a world that has played.
    fn take_latest(&mut self) -> Result<()> {
        let (setup, core) = (setup!(self), &mut self.core);
        let (layout, tick) = (setup.layout, self.origin.tick().expect("it has played"));
        for at in layout.program.0.strata.len()..layout.follows.len() {
            let first = &layout.catalog.relations[layout.stratum(at).relations[0]];
            match first.earlier.filter(|_| first.called().is_none()) {
                Some((id, lag)) => {
                    core.world.tables[layout.stratum(at).relations[0]] =
                        core.world.table_at(id, lag)
                }
                None => {
                    let fresh = (tick, Default::default());
                    bulk::derive(&mut core.world, layout, at, fresh, |_| None)?;
                }
            }
        }
        core.describe(setup.code);
        core.set_tick(setup.code, tick);
        for held in setup.schedule.held.iter().filter(|held| held.is_timed) {
            core.import(setup, held.relation)?;
        }
        core.raise_all(setup);
        self.past.take_from(setup.schedule, &core.world);
        self.base = None;
        Ok(())
    }

    /// The tick in the bulk engine's terms.
    pub(crate) fn snapshot(&self) -> Snapshot {
        let (setup, mut world) = (setup!(self), self.core.world.clone());
        for id in self.layout.catalog.ids().filter(|&id| self.is_current(id)) {
            world.tables[id] = self.core.exported(setup, id);
        }
        let mut past = vec![Vec::new(); world.tables.len()];
        for (recalled, ages) in setup.schedule.recalled.iter().zip(&self.past.0) {
            let id = setup.schedule.held[recalled.table as usize].relation;
            past[id].extend(ages.iter().map(|words| {
                let mut rows: Index = self.layout.catalog.relations[id].empty();
                rows.extend(words);
                Relation::new(rows)
            }));
        }
        Snapshot { world, past, tick: self.tick() }
    }

    /// Whether a relation is timed, and its table is that of this tick or of the last that was played.
    fn is_current(&self, id: RelationId) -> bool {
        let schedule = &self.shelf.schedule;
        let held = schedule.table_of[id].map(|table| &schedule.held[table as usize]);
        held.is_some_and(|held| held.is_timed && held.relation == id)
            && schedule.dirty[self.layout.stratum_of[id]]
                .is_none_or(|flag| !self.core.is_raised(flag))
    }

    /// Visits the words in one column of a timed relation, if that has been derived.
    pub(crate) fn each_word(
        &self,
        id: RelationId,
        column: usize,
        mut visit: impl FnMut(Word, &Values),
    ) {
        if self.is_current(id) && self.layout.goal != Some(id) {
            let table = &self.code.tables[self.shelf.schedule.table(id) as usize];
            self.core
                .memory
                .rows(table)
                .for_each(|row| visit(Word(row[column]), &self.core.world.values));
        }
    }

    /// How many bytes it has come to need since its words were last void.
    #[inline]
    pub fn bytes(&self) -> usize {
        let all =
            self.core.world.values.bytes() + self.core.memory.bytes() + self.dictionary.bytes();
        all.saturating_sub(self.first_bytes)
    }

    /// Makes the next start free those, which makes all words and frames void.
    pub fn forget(&mut self) {
        (self.loaded, self.start) = (None, None);
    }

    /// A number that changes whenever its words become void.
    #[inline]
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Leaves its ticks so many bytes less than the limit on memory.
    #[inline]
    pub fn reserve(&mut self, bytes: u64) {
        self.core.world.settings.reserved = bytes;
    }

    /// Makes it interpret, from its next start on, code that no other ticker has had a part in. Then
    /// its [`steps`](Self::steps) depend on nothing but its own ticks.
    pub fn isolate(&mut self) {
        self.shelf = Shelf::private(&self.layout, self.shelf.schedule.demands.clone());
        (self.survey, self.tiers.compiler) = Default::default();
        self.forget();
    }

    /// Says, before the first start, whether arithmetic without a result breaks a play.
    pub fn set_playtest(&mut self, playtest: bool) {
        Arc::make_mut(&mut self.origin).settings.playtest = playtest;
    }

    /// Whether a timeless rule depends on the seed, so that [`reseed`](Self::reseed) leaves it as it is.
    pub fn rolls_once(&self) -> bool {
        self.layout.seeded[0]
    }

    /// Whether a rule can depend on the seed in a tick after the first.
    pub fn rolls_later(&self) -> bool {
        self.layout.rolls_later
    }

    /// Ignores the switch that cancels from now on.
    pub fn stop_listening(&mut self) {
        self.core.world.settings.cancel = None;
    }
}
