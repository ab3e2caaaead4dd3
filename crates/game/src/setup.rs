//! A world that is known to be a game, and what all work on it shares.

use super::advice;
use super::engine::Engine;
use super::live::Shared;
use super::names::Names;
use super::options::Backend;
use super::play::Play;
use super::rules::Rules;
use super::trial::Stock;
use crate::lang::drive::{Id, Range};
use crate::lang::{Program, Settings, World};
use crate::{Diagnostic, Error, ErrorKind, Result, Source, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// By the hash of a player and a view, the share of each move in best play.
pub(super) type Book = FxHashMap<u64, Box<[f64]>>;

/// Compiles a game's rules again, with some facts of host predicates in place of those that they had.
pub(super) type Host = dyn Fn(&[Value]) -> Result<Program> + Send + Sync;

/// Rules and facts that make a game. Cloning is cheap.
///
/// To try other facts, edit a clone of its [`world`](Self::world) and make a new game of that.
#[derive(Clone)]
pub struct Game {
    world: Arc<World>,
    pub(super) names: Names,
    /// At no position. Each piece of work takes a copy.
    pub(super) rules: Arc<Rules>,
    /// The one that plays all of this game's [`Position`](super::Position)s.
    shared: Arc<Mutex<Shared>>,
    pub(super) backend: Backend,
    /// Whether it is to be compared with others of the same rules, on the same dice.
    pub(super) is_varied: bool,
    /// Of how many varied games this is one.
    pub(super) runs: usize,
    pub(super) host: Option<Arc<Host>>,
    /// The circuits of its opponents: for random trials, and for those that follow `prefer`.
    pub(super) stock: Arc<[Stock; 2]>,
    /// For each limit on its size that has been tried, the book that its searches play by.
    pub(super) books: Arc<Mutex<BTreeMap<u64, Option<Arc<Book>>>>>,
    /// The range of each player's score, once it has been asked for.
    ranges: Arc<Mutex<BTreeMap<Value, Range>>>,
    warnings: Arc<Mutex<Vec<Diagnostic>>>,
    progress: Option<Arc<dyn Fn(u64) + Send + Sync>>,
    notices: Option<Arc<dyn Fn(Diagnostic) + Send + Sync>>,
}

impl Game {
    /// The game that starts at a world's latest tick, or at its tick 0 if it has played none.
    /// Events and edits that wait for any later tick are no part of it. The error says what keeps the rules from being a game.
    pub fn new(world: &World) -> Result<Self> {
        let mut world = world.clone();
        let mut warnings = world.take_warnings();
        let names = Names::of(world.program(), &mut warnings)?;
        warnings.extend(
            advice::missing_tables(&world)
                .map(|it| it.1)
                .chain(advice::merged_outcomes(&world, names)),
        );
        world.clear("does/2")?;
        let rules = Rules::new(world.clone(), names, None)?;
        let shared = Shared::new(rules.clone().live());
        Ok(Self {
            world: Arc::new(world),
            names,
            shared: Arc::new(Mutex::new(shared)),
            rules: Arc::new(rules),
            warnings: Arc::new(Mutex::new(warnings)),
            stock: Arc::default(),
            books: Arc::default(),
            ranges: Arc::default(),
            progress: None,
            notices: None,
            backend: Backend::Auto,
            is_varied: false,
            runs: 1,
            host: None,
        })
    }

    /// Compiles one text, or one [`Source`]. That is GDL if its name ends in `.kif`, `.gdl` or `.hrf`,
    /// or if it is a game in KIF.
    pub fn compile(source: impl Into<Source>) -> Result<Self> {
        Self::new(&World::new(&Program::compile(source)?))
    }

    /// A game of the same rules over other facts, which reports its progress and warnings as this.
    pub(super) fn with_world(&self, world: &World) -> Result<Self> {
        let (warnings, progress) = (self.warnings.clone(), self.progress.clone());
        let (notices, host) = (self.notices.clone(), self.host.clone());
        Ok(Self { warnings, progress, notices, host, backend: self.backend, ..Self::new(world)? })
    }

    /// The same game under other settings, such as another seed. It shares no position with this.
    pub fn under(&self, settings: Settings) -> Result<Self> {
        let mut world = self.world().clone();
        *world.settings_mut() = settings;
        self.with_world(&world)
    }

    /// The same game for work under other limits, of which its engines must be told.
    pub(super) fn with_settings(&self, change: impl FnOnce(&mut Settings)) -> Self {
        let mut world = self.world().clone();
        change(world.settings_mut());
        Self { world: Arc::new(world), ..self.clone() }
    }

    /// The same game, for work that is no part of its progress.
    pub(super) fn quiet(&self) -> Self {
        Self { progress: None, ..self.clone() }
    }

    /// A world that has played a play, and can be asked [`why`](World::why) about any moment of it.
    /// The moves are taken as they are, legal or not.
    pub fn replay(&self, play: &Play) -> Result<World> {
        let mut world = self.world().clone();
        let settings = world.settings_mut();
        (settings.history, settings.seed) = (usize::MAX, play.seed.unwrap_or(settings.seed));
        if world.tick().is_none() {
            world.step()?;
        }
        for done in &play.ticks {
            world.extend("does/2", done)?;
            world.step()?;
        }
        Ok(world)
    }

    /// The world that it starts from.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Has long work call `report`, from any thread, with each number of positions or plays done.
    #[must_use]
    pub fn with_progress(self, report: impl Fn(u64) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    /// Hands `report` at once the warnings that are worth knowing before long work has ended.
    #[doc(hidden)]
    pub fn with_notices(self, report: impl Fn(Diagnostic) + Send + Sync + 'static) -> Self {
        Self { notices: Some(Arc::new(report)), ..self }
    }

    /// Gives such a warning.
    pub(super) fn notify(&self, warning: Diagnostic) {
        match &self.notices {
            Some(report) => report(warning),
            None => self.warn([warning]),
        }
    }

    /// The warnings since the last call, one for each place in the rules.
    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        // Inside a predicate, those of the positions wait for the next call.
        self.warn(self.live().map(|mut it| it.engine.take_warnings()).unwrap_or_default());
        let mut all = std::mem::take(&mut *locked(&self.warnings));
        all.sort_by_cached_key(|w| (w.place().map(|p| (p.0.to_owned(), p.1, p.2)), w.to_string()));
        all.dedup_by(|a, b| {
            a.place() == b.place() && (a.place().is_some() || a.message() == b.message())
        });
        all
    }

    pub(super) fn warn(&self, warnings: impl IntoIterator<Item = Diagnostic>) {
        locked(&self.warnings).extend(warnings);
    }

    /// Takes back the warning that a relation has no rows, since the work in hand gives it some.
    pub(super) fn will_fill(&self, relation: &str) {
        if let Some((_, void)) = advice::missing_tables(self.world()).find(|it| it.0 == relation) {
            locked(&self.warnings).retain(|warning| warning.message() != void.message());
        }
    }

    /// Whether it says `:- hidden`, so that its players see only what `sees` tells them.
    pub fn is_hidden(&self) -> bool {
        self.names.is_hidden
    }

    /// The engine of its positions. The call that led to one of its predicates may hold that, on
    /// this thread or another, so waiting for it there would never end.
    pub(super) fn live(&self) -> Result<MutexGuard<'_, Shared>> {
        if self.world.program().is_asking() {
            return Err(Error::input("a game cannot be played inside a host predicate of its own"));
        }
        Ok(locked(&self.shared))
    }

    /// Whether the two share their positions.
    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }

    /// Fails if a circuit was asked for, where there is a reason why none can do the work.
    pub(super) fn without_circuit(&self, reason: &str) -> Result<()> {
        match self.backend {
            Backend::Circuit => Err(Error::input(format!("this game has no circuit: {reason}"))),
            _ => Ok(()),
        }
    }

    /// Says that work which looks at every position knows the rolls of `random/3`.
    pub(super) fn warn_of_one_seed(&self) {
        let message = format!(
            "the rules use `random/3`, so this covers only the seed {} and sees its rolls in advance",
            self.settings().seed
        );
        let fix = "for every roll with its odds, write `chance[n](Die, Outcome, Weight)`";
        if self.rules.is_seeded() {
            self.notify(Diagnostic::warning(message).help(fix));
        }
    }

    /// How many lanes share so many plays.
    pub(super) fn lanes(&self, plays: u64) -> u64 {
        if self.is_varied { plays } else { super::draw::lanes(plays) }
    }

    /// What the rules show of the number that follows a key in a relation.
    pub(super) fn stated_range(&self, id: Id, key: &[Value]) -> Range {
        let offers = Vec::from_iter([self.names.legal, self.names.chance].into_iter().flatten());
        self.world().range(id, key, self.names.does, &offers)
    }

    /// The same for a player's number in a relation such as `score`.
    pub(super) fn range(&self, id: Id, who: &Value) -> Range {
        let stated = self.stated_range(id, std::slice::from_ref(who));
        // A player may be left without one.
        if stated.is_open { stated } else { stated.with(0.0) }
    }

    /// What holds the scores of all players, and so a draw too.
    pub(super) fn range_of_all_scores(&self) -> Range {
        // Only a symbol picks out one player's rules.
        self.score_range(&Value::Int(0))
    }

    pub(super) fn score_range(&self, who: &Value) -> Range {
        let find = || self.names.score.map_or(Range::NONE.with(0.0), |id| self.range(id, who));
        *locked(&self.ranges).entry(who.clone()).or_insert_with(find)
    }

    /// A play of no ticks so far.
    #[doc(hidden)]
    pub fn empty_play(&self, start: u64, seed: u64) -> Play {
        let (seed, computed) =
            (self.rules.is_seeded().then_some(seed), self.world.program().computed());
        Play { ticks: Vec::new(), start, seed, cascading: 0, computed }
    }

    pub(super) fn settings(&self) -> &Settings {
        self.world.settings()
    }

    pub(super) fn report(&self, done: u64) {
        self.progress.iter().for_each(|report| report(done));
    }

    /// Fails once the host has cancelled.
    #[inline]
    pub(super) fn go_on(&self) -> Result<()> {
        if self.settings().cancel.as_ref().is_some_and(|cancel| cancel.is_cancelled()) {
            return Err(Diagnostic::error("the work was cancelled")
                .kind(ErrorKind::Cancelled)
                .into());
        }
        Ok(())
    }
}

/// Every use of these locks starts afresh, so a panic under one leaves nothing half done.
pub(super) fn locked<T>(lock: &Mutex<T>) -> MutexGuard<'_, T> {
    lock.lock().unwrap_or_else(PoisonError::into_inner)
}

impl std::fmt::Debug for Game {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Game").field("world", &self.world).finish_non_exhaustive()
    }
}
