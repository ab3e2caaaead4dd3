//! Plays one play at a time by compiled ticks, and counts it. `draw` decides every random choice.

use super::cascades;
use super::draw::{self, BLOCK, Dice, Stream};
use super::engine::Engine;
use super::hidden::search::Guesser;
use super::kept::{self, Trait};
use super::log::Page;
use super::options::{Player, Search, Simulate};
use super::play::Play;
use super::policy::Policy;
use super::rules::Rules;
use super::search::Searcher;
use super::setup::Game;
use super::state::{Chooser, State, Token, Turn};
use super::tally::Tally;
use super::trial::{Gates, Passed};
use super::view::{Told, View};
use super::watch::{Watch, Watcher};
use crate::{Result, Value};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// An engine forgets the values of earlier plays at the latest once they take so many bytes, and at
/// the earliest at twice the second.
const MOST_GARBAGE: u64 = 64 << 20;
const LITTLE_GARBAGE: u64 = 256 << 10;
/// The first plays are reported one by one, and later ones after about so many ticks.
const REPORTED: usize = 4_096;
const FIRST_PLAYS: u64 = 64;
/// So many seats and endings are kept by their tokens, before they go into the tally.
const MOST_KEPT: usize = 4_096;

/// The circuits of searches: for random trials, and for those that follow `prefer`.
pub(super) type TrialGates = [Option<Arc<dyn Gates>>; 2];

/// What is to be played. The engine can read all that is watched.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub engine: &'a Rules,
    pub options: &'a Simulate,
    pub watch: &'a Watch,
    pub gates: &'a TrialGates,
}

/// Decides when an engine forgets. Values that come up again are worth keeping, and they come ever more
/// slowly. Those that do not, as a sum of floats, only drive all else out of the cache.
#[derive(Default)]
struct Garbage {
    plays: u64,
    /// The plays and the bytes when those last doubled.
    doubled: (u64, u64),
}

impl Garbage {
    /// Is told before each play what the engine has come to need.
    fn is_due(&mut self, bytes: u64, room: u64) -> bool {
        let ((plays, then), mut is_due) = (self.doubled, bytes > MOST_GARBAGE.min(room / 8));
        if bytes > LITTLE_GARBAGE.max(2 * then) {
            is_due |= then > 0 && 4 * bytes / self.plays >= 3 * then / plays;
            self.doubled = (self.plays.max(1), bytes);
        }
        self.plays += 1;
        if is_due {
            *self = Self { plays: 1, doubled: (0, 0) };
        }
        is_due
    }
}

/// A player or a die.
struct Seat {
    who: Value,
    key: u64,
    kind: Player,
    has_moved: bool,
    /// For a scripted player: its choices, and those of them that `prefer` guided.
    script: [u64; 2],
}

/// The players of a play that has ended, each with the bits of its score.
type Ending = Vec<(Token, u64)>;

/// What has been seen under the engine's present tokens, and is not in the tally yet.
#[derive(Default)]
struct Seen {
    generation: u64,
    seats: Vec<Seat>,
    places: FxHashMap<Token, usize>,
    /// For each ending its players, and the number of plays.
    endings: FxHashMap<Ending, (Vec<Value>, u64)>,
}

/// One thread's engine, and what it has seen.
pub(super) struct Worker<'a> {
    game: &'a Game,
    options: &'a Simulate,
    gates: &'a TrialGates,
    engine: Rules,
    /// For the play in hand, if anyone searches: its ticks, and each search with how many it has heard of.
    trail: Option<Vec<Passed>>,
    searches: FxHashMap<Token, (Searcher, usize)>,
    /// If anyone goes by its view: what each tick has told, and those views with their searches.
    told: Option<Vec<Told>>,
    views: FxHashMap<Token, (View, Option<Guesser>)>,
    watcher: Option<Watcher<'a>>,
    /// The rows of a log that have not been handed over.
    pub page: Option<Page<'a>>,
    tally: Tally,
    seen: Seen,
    garbage: Garbage,
    turn: Turn,
    picks: Vec<usize>,
    scores: Vec<(Token, f64)>,
    ending: Ending,
    /// For the play in hand: all that was done, with the number of choosers in each tick, and how
    /// often each move was offered and chosen.
    done: Vec<(Token, Token)>,
    ticks: Vec<usize>,
    moves: FxHashMap<(Token, Token), [u64; 2]>,
    /// How many of those ticks belong to cascades.
    cascading: u64,
    /// The plays that have not been reported, and their ticks.
    unreported: (u64, usize),
    played: u64,
}

impl<'a> Worker<'a> {
    pub fn new(game: &'a Game, job: &Job<'a>, page: Option<Page<'a>>) -> Self {
        let (Job { options, watch, gates, .. }, mut engine) = (*job, job.engine.clone());
        engine.reserve(game.settings().reserved);
        let (tally, seen, garbage, turn, picks, scores, ending, done, ticks, moves) =
            Default::default();
        let (cascading, unreported, played) = (0, (0, 0), 0);
        let searches = options.kinds().any(|kind| kind.search().is_some());
        let has_views =
            searches && game.is_hidden() || options.policies.iter().any(Policy::is_by_view);
        Self {
            game,
            options,
            gates,
            engine,
            trail: (searches && !game.is_hidden()).then(Vec::new),
            searches: FxHashMap::default(),
            told: has_views.then(Vec::new),
            views: FxHashMap::default(),
            watcher: (!watch.is_empty()).then(|| Watcher::new(watch)),
            page,
            tally,
            seen,
            garbage,
            turn,
            picks,
            scores,
            ending,
            done,
            ticks,
            moves,
            cascading,
            unreported,
            played,
        }
    }

    pub fn finish(mut self) -> Tally {
        self.tally.sightings = self.watcher.take().map(Watcher::finish).unwrap_or_default();
        self.empty_seen();
        self.game.report(self.unreported.0);
        self.game.warn(self.engine.take_warnings());
        self.tally.profile = self.engine.ticker.take_profile();
        self.tally
    }

    /// Moves what it has seen into the tally.
    fn empty_seen(&mut self) {
        self.seen.places.clear();
        for Seat { who, has_moved, script, .. } in self.seen.seats.drain(..) {
            if script[0] > 0 {
                self.tally.add_choices(who.clone(), script);
            }
            if has_moved {
                self.tally.meet(who);
            }
        }
        for (scores, (players, plays)) in self.seen.endings.drain() {
            let scores = scores.into_iter().map(|score| f64::from_bits(score.1));
            self.tally.scores.add(&Vec::from_iter(players.into_iter().zip(scores)), plays);
        }
    }

    /// Plays the next play of a lane, and counts its steps.
    pub fn play(&mut self, number: u64, lane: u64, step: &mut u64) -> Result<()> {
        let settings = self.game.settings();
        let (seed, stream) =
            (draw::play_seed(settings.seed, number), Stream::new(settings.seed, lane / BLOCK));
        self.done.clear();
        self.ticks.clear();
        self.moves.clear();
        if let Some(trail) = &mut self.trail {
            trail.clear();
            self.searches.clear();
        }
        if let Some(told) = &mut self.told {
            told.clear();
            self.views.clear();
        }
        if self.garbage.is_due(self.engine.memory() as u64, settings.room()) {
            self.engine.ticker.forget();
            self.engine.reserve(settings.reserved);
        }
        let (mut cascade, mut latest) = (0, Vec::new());
        self.cascading = 0;
        self.engine.start(seed)?;
        let generation =
            std::mem::replace(&mut self.seen.generation, self.engine.ticker.generation());
        if generation != self.seen.generation
            || self.seen.seats.len() + self.seen.endings.len() > MOST_KEPT
        {
            self.empty_seen();
        }
        let watched = self.watcher.as_mut().map_or(0, |watcher| watcher.begin(&self.engine));
        loop {
            self.game.go_on()?;
            self.game.keep(&mut self.engine, watched + size_of_val(&self.done[..]))?;
            self.engine.turn(&mut self.turn)?;
            if let Some(watcher) = &mut self.watcher {
                let length = self.ticks.len() as u64 - self.cascading;
                watcher.see(&mut self.engine, length, self.turn.settles)?;
            }
            *step += 1;
            if self.turn.is_last() || (self.length() == self.options.ticks && !self.turn.settles) {
                break;
            } else if self.turn.settles && cascade == cascades::LONGEST {
                // The play that is reported ends where the cascade begins.
                self.ticks.truncate(self.ticks.len() - cascade as usize);
                self.cascading -= cascade;
                let error = cascades::too_long(self.game.world().program());
                return Err(cascades::with_repeats(
                    error,
                    &latest[latest.len() + 1 - cascades::WATCHED as usize..],
                ));
            } else if cascade + cascades::WATCHED > cascades::LONGEST {
                latest.push(self.engine.ticker.carried());
            }
            cascade = if self.turn.settles { cascade + 1 } else { 0 };
            if let Some(all) = &mut self.told {
                let done = &self.done[self.done.len() - self.ticks.last().unwrap_or(&0)..];
                all.push_mut(Told { done: done.into(), ..Told::default() })
                    .read(&mut self.engine, &self.turn)?;
            }
            self.choose(seed, (stream, lane), *step - 1)?;
            self.done.extend(self.turn.done(&self.picks));
            self.ticks.push(self.picks.len());
            self.cascading += u64::from(self.turn.settles);
            if let Some(trail) = &mut self.trail {
                trail.push(Passed::new(&self.turn, &self.picks));
            }
            self.engine.apply(&self.turn, &self.picks)?;
        }
        self.count(number)?;
        self.unreported = (self.unreported.0 + 1, self.unreported.1 + 1 + self.ticks.len());
        self.played += 1;
        if self.unreported.1 >= REPORTED || self.played <= FIRST_PLAYS {
            self.game.report(std::mem::take(&mut self.unreported).0);
        }
        Ok(())
    }

    fn length(&self) -> u64 {
        self.ticks.len() as u64 - self.cascading
    }

    /// The place of a chooser's seat.
    #[inline]
    fn seat(&mut self, chooser: &Chooser) -> usize {
        let at = self
            .seen
            .places
            .get(&chooser.who)
            .copied()
            .unwrap_or_else(|| self.new_seat(chooser.who));
        self.seen.seats[at].has_moved |= !chooser.is_die;
        at
    }

    #[cold]
    fn new_seat(&mut self, token: Token) -> usize {
        let who = self.engine.value(token);
        let (key, kind) = (draw::chooser_key(&who), self.options.player(&who));
        self.seen.places.insert(token, self.seen.seats.len());
        self.seen.seats.push(Seat { who, key, kind, has_moved: false, script: [0; 2] });
        self.seen.seats.len() - 1
    }

    fn choose(&mut self, seed: u64, (stream, lane): (Stream, u64), step: u64) -> Result<()> {
        let mut has_preferred = false;
        self.picks.clear();
        for at in 0..self.turn.choosers.len() {
            let chooser = &self.turn.choosers[at].clone();
            let (seat, options) = (self.seat(chooser), chooser.options.clone());
            let key = self.seen.seats[seat].key;
            let below =
                |count| if count == 1 { 0 } else { stream.at(step, key).below(lane, count) };
            let pick = match self.seen.seats[seat].kind {
                _ if options.len() == 1 => 0,
                _ if chooser.is_die => draw::weighted(&self.turn.weights[options.clone()], below),
                Player::Random => below(options.len() as u64) as usize,
                Player::Rules => {
                    if !std::mem::replace(&mut has_preferred, true) {
                        self.engine.prefer(&mut self.turn)?;
                    }
                    let is_guided = self.turn.weights[options.clone()].iter().any(|&it| it > 0.0);
                    let script = &mut self.seen.seats[seat].script;
                    *script = [script[0] + 1, script[1] + u64::from(is_guided)];
                    draw::weighted(&self.turn.weights[options.clone()], below)
                }
                kind => self.think(at, kind, seed, key)?,
            };
            self.picks.push(options.start + pick);
            if self.options.moves && !chooser.is_die {
                for at in options.clone() {
                    let counts =
                        self.moves.entry((chooser.who, self.turn.options[at])).or_default();
                    *counts = [counts[0] + 1, counts[1] + u64::from(at == options.start + pick)];
                }
            }
        }
        Ok(())
    }

    /// The place among its own of the move of a chooser that searches or has a policy.
    #[inline(never)]
    fn think(&mut self, at: usize, kind: Player, play_seed: u64, key: u64) -> Result<usize> {
        let Chooser { who, options, .. } = self.turn.choosers[at].clone();
        let seed = draw::stir(draw::stir(play_seed, self.ticks.len() as u64), key);
        match kind.policy(&self.options.policies)? {
            Some(policy) if policy.is_by_view() => {
                let (shares, mut dice) = (policy.shares(&self.view(who).0)?, Dice::new(seed));
                Ok(draw::weighted(&shares, |count| dice.below(count)))
            }
            Some(policy) => {
                let moves = Vec::from_iter(
                    self.turn.options[options].iter().map(|&it| self.engine.value(it)),
                );
                let who = self.engine.value(who);
                policy.pick(&mut self.engine, &who, &moves)
            }
            None => {
                let search = kind.search().expect("no other kind is left");
                let best = match self.game.is_hidden() {
                    true => self.guess(who, search, play_seed),
                    false => self.search(at, search, seed),
                };
                // A play can take long, and this lets progress show before its end.
                self.game.report(0);
                self.unreported.1 = REPORTED;
                best
            }
        }
    }

    /// A player's view up to now, and its search if it has one.
    fn view(&mut self, who: Token) -> &mut (View, Option<Guesser>) {
        let own =
            self.views.entry(who).or_insert_with(|| (View::new(self.engine.value(who)), None));
        let news = &self.told.as_deref().unwrap_or_default()[own.0.ticks.len()..];
        news.iter().for_each(|told| own.0.add(&self.engine, told));
        own
    }

    fn guess(&mut self, who: Token, options: Search, seed: u64) -> Result<usize> {
        let (known, here) = (self.view(who).1.take(), self.engine.frame()?);
        let (game, engine, view) = (self.game, &mut self.engine, &self.views[&who].0);
        let new = || Guesser::new(game, engine, &view.who, options, (seed, self.options.ticks));
        let mut search = known.map_or_else(new, Ok)?;
        search.beside = self.views.values().flat_map(|it| &it.1).map(Guesser::bytes).sum();
        search.see(view);
        search.spend(game, engine, options.effort)?;
        engine.restore(&here);
        self.tally.guesses[0] += 1;
        self.tally.guesses[1] += u64::from(search.is_blind());
        Ok(self.view(who).1.insert(search).best())
    }

    fn search(&mut self, at: usize, options: Search, seed: u64) -> Result<usize> {
        let (game, who, left) =
            (self.game, self.turn.choosers[at].who, self.options.ticks - self.length());
        let (mut search, heard) =
            self.searches.remove(&who).unwrap_or_else(|| (Searcher::new(game, options), 0));
        let trail = self.trail.as_deref().unwrap_or_default();
        trail[heard..].iter().for_each(|passed| search.pass(passed));
        search.use_gates(self.gates[usize::from(game.is_followed(&options))].as_ref());
        search.beside =
            128 * trail.len() + self.searches.values().map(|other| other.0.bytes()).sum::<usize>();
        search.begin(game, &mut self.engine, &self.turn, at, seed, left)?;
        search.spend(game, &mut self.engine, options.effort, |_| {})?;
        search.leave(&mut self.engine);
        let best = search.best();
        self.searches.insert(who, (search, trail.len()));
        Ok(best)
    }

    /// Counts the play that has just stopped.
    fn count(&mut self, number: u64) -> Result<()> {
        let (is_over, mut length) = (self.turn.over, self.length());
        self.scores.clear();
        if is_over {
            self.engine.scores(&mut self.scores)?;
        }
        if let Some(watcher) = &mut self.watcher {
            let scores = is_over.then_some(&self.scores[..]);
            length = watcher.end(&mut self.engine, scores, self.page.as_mut())?;
        }
        if let Some(page) = &mut self.page {
            page.end_row(&self.engine, &self.scores, (number, length, is_over));
        }
        if !is_over {
            self.turn.choosers.clone().iter().for_each(|chooser| _ = self.seat(chooser));
            self.tally.add_unfinished(self.turn.is_last(), 1);
            self.note(Trait::Unfinished { is_stuck: self.turn.is_last() }, number);
            return Ok(());
        } else if self.options.keep {
            self.note(Trait::Short(length), number);
            self.note(Trait::Long(length), number);
        }
        self.ending.clear();
        self.ending.extend(self.scores.iter().map(|&(who, score)| (who, score.to_bits())));
        match self.seen.endings.get_mut(&self.ending) {
            Some((_, plays)) => *plays += 1,
            None => {
                let players = self.scores.iter().map(|score| self.engine.value(score.0));
                self.seen.endings.insert(self.ending.clone(), (players.collect(), 1));
            }
        }
        self.tally.add_length(length, 1);
        for (&(who, choice), &[offered, chosen]) in &self.moves {
            let score =
                self.scores.iter().find(|score| score.0 == who).map_or(0.0, |score| score.1);
            let (who, choice) = (self.engine.value(who), self.engine.value(choice));
            self.tally.add_move(who, choice, [offered, chosen, chosen.min(1)], score);
        }
        Ok(())
    }

    /// Keeps the play in hand, if none so far has more of a trait.
    fn note(&mut self, found: Trait, number: u64) {
        if self.tally.notable.offer(found, number) {
            let most = if self.options.keep { usize::MAX } else { kept::TAIL };
            let play = self.record(number, most);
            self.tally.notable.give(found, play);
        }
    }

    /// The play in hand, or only so many of its last ticks.
    pub fn record(&self, number: u64, most: usize) -> Play {
        let seed = draw::play_seed(self.game.settings().seed, number);
        let mut play = self.game.empty_play(self.game.world().tick().unwrap_or(0), seed);
        let (early, late) = self.ticks.split_at(self.ticks.len().saturating_sub(most));
        let mut done = self.done[early.iter().sum()..].iter().copied();
        play.cascading = self.cascading;
        late.iter().for_each(|&count| play.push(&self.engine, done.by_ref().take(count)));
        play
    }
}
