//! Plays a game many times, on all threads. `draw` decides every random choice.

use super::cascades;
use super::draw::{self, BLOCK, Source};
use super::engine::{Engine, Token, Turn};
use super::figures::Simulation;
use super::play::{Play, Violation, label};
use super::rules::Rules;
use super::search::Search;
use super::setup::Game;
use super::tally::Tally;
use crate::lang::threads;
use crate::{Diagnostic, Error, ErrorKind, Result, Value};
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// An engine forgets the values of earlier plays once they take so many bytes.
const MOST_GARBAGE: u64 = 16 << 20;

/// How a player chooses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Player {
    /// Each legal move is equally likely.
    #[default]
    Random,
    /// Each is as likely as the sum of its weights in `prefer`. If none has any, as `Random`.
    Rules,
    /// Monte Carlo tree search with so many trial plays for each move.
    Search(u64),
}

/// Reads `random`, `rules` or `search:N`.
impl std::str::FromStr for Player {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_lowercase();
        match (&*lower, lower.strip_prefix("search:").and_then(|count| count.trim().parse().ok())) {
            ("random", _) => Ok(Self::Random),
            ("rules", _) => Ok(Self::Rules),
            (_, Some(trials @ 1..)) => Ok(Self::Search(trials)),
            _ => Err(Error::input(format!(
                "`{text}` is no kind of player; the kinds are `random`, `rules` and, for N from 1, `search:N`"
            ))),
        }
    }
}

impl std::fmt::Display for Player {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Random => f.write_str("random"),
            Self::Rules => f.write_str("rules"),
            Self::Search(trials) => write!(f, "search:{trials}"),
        }
    }
}

/// What [`Game::simulate`] plays.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simulate {
    /// How many plays.
    pub plays: u64,
    /// A play that has not ended after so many ticks, not counting cascades, is unfinished. 10,000 by default.
    pub ticks: u64,
    /// How these players choose. Of two entries for one, the last stands.
    pub players: Vec<(Value, Player)>,
    /// How all others do. At random, by default.
    pub others: Player,
    /// Whether to count each move.
    pub moves: bool,
}

impl Simulate {
    /// So many plays by random players.
    pub fn new(plays: u64) -> Self {
        Self { plays, ticks: 10_000, players: Vec::new(), others: Player::Random, moves: false }
    }

    /// How a player chooses.
    pub fn player(&self, who: &Value) -> Player {
        self.players.iter().rfind(|(other, _)| other == who).map_or(self.others, |entry| entry.1)
    }

    #[doc(hidden)]
    pub fn kinds(&self) -> impl Iterator<Item = Player> {
        self.players.iter().map(|entry| entry.1).chain([self.others])
    }
}

/// The play that ended a simulation, by its number.
pub(super) struct Failure {
    pub number: u64,
    /// The step of its lane at which it began.
    pub step: u64,
    pub error: Error,
    pub play: Play,
}

impl Game {
    /// Plays the game many times. The result depends on the world's seed, but not on its threads.
    ///
    /// A broken declaration, a limit or cancelling gives a result that says so. To have those as
    /// errors, call [`Simulation::finished`].
    pub fn simulate(&self, options: &Simulate) -> Result<Simulation> {
        self.expect_prefer(options.kinds())?;
        self.warn_of_seen_rolls(options.kinds());
        let mut rules = Rules::clone(&self.rules);
        let (engine, (tally, failure)) = match self.simulate_circuit(&mut rules, options)? {
            Some(played) => ("circuit", played),
            None => ("rules", play_all(self, rules, options)),
        };
        if failure.is_none() {
            self.warn_of_players(&tally);
        }
        let mut simulation = self.judge(tally, options, engine);
        match failure {
            Some(Failure { number, error, play, .. }) if error.kind() == ErrorKind::Violation => {
                // How many other plays were done by then depends on the threads.
                simulation = self.judge(Tally::default(), options, engine);
                let error = error.note(&format!("in play {} of the simulation", number + 1));
                simulation.violation = Some(Violation { error, play });
            }
            Some(Failure { error, .. }) => match error.kind() {
                ErrorKind::Limit | ErrorKind::Cancelled => simulation.stopped = Some(error),
                _ => return Err(error),
            },
            None => {
                let known: Vec<_> = simulation.players.iter().map(|p| p.who.clone()).collect();
                let named = options.players.iter().filter(|_| options.plays > 0);
                named.into_iter().try_for_each(|(who, _)| expect_player(who, &known))?;
            }
        }
        Ok(simulation)
    }

    pub(super) fn expect_prefer(&self, mut kinds: impl Iterator<Item = Player>) -> Result<()> {
        if self.names.prefer.is_none() && kinds.any(|kind| kind == Player::Rules) {
            let error =
                Diagnostic::error("a `rules` player follows `prefer`, and this game has none");
            return Err(error.help("add `prefer[n](Who, Move, Weight) :- …`").into());
        }
        Ok(())
    }
}

/// Fails unless `who` is among the players that have been met.
#[doc(hidden)]
pub fn expect_player(who: &Value, known: &[Value]) -> Result<()> {
    if known.contains(who) {
        return Ok(());
    }
    let names: Vec<_> = known.iter().map(label).collect();
    let error = Diagnostic::error(format!("no play has a player `{}`", label(who)));
    let error = error.note(format!("the players are `{}`", names.join("`, `")));
    Err(error.suggest(&label(who), names.iter().map(String::as_str)).into())
}

/// Plays every lane, one play at a time. Of the plays that fail, it gives the first.
pub(super) fn play_all<E: Engine + Sync>(
    game: &Game,
    engine: E,
    options: &Simulate,
) -> (Tally, Option<Failure>) {
    let is_starved = |failure: &Failure| crate::lang::is_out_of_memory(&failure.error);
    let fits_alone = |&Failure { number, step, .. }: &Failure| {
        !play_one(game, engine.clone(), options, number, step).is_some_and(|it| is_starved(&it))
    };
    let play = |game: &Game| play_lanes(game, &engine, options);
    game.in_shares(options.plays, play, |played| {
        played.1.as_ref().filter(|it| is_starved(it)).is_some_and(fits_alone)
    })
}

fn play_lanes<E: Engine + Sync>(
    game: &Game,
    engine: &E,
    options: &Simulate,
) -> (Tally, Option<Failure>) {
    let (lanes, next_lane) = (draw::lanes(options.plays), AtomicU64::new(0));
    // No play from this number on is needed.
    let bound = AtomicU64::new(options.plays);
    let results = threads::run(game.threads(lanes), || {
        let mut table = Table::new(game, engine.clone(), options);
        let mut failure = None::<Failure>;
        while let Some(lane) = Some(next_lane.fetch_add(1, Relaxed)).filter(|&lane| lane < lanes) {
            let mut step = 0;
            let numbers = (lane..options.plays).step_by(lanes as usize);
            for number in numbers.take_while(|&number| number < bound.load(Relaxed)) {
                let begun = step;
                if let Err(error) = table.play(number, lane, &mut step) {
                    let cancelled = error.kind() == ErrorKind::Cancelled;
                    bound.fetch_min(if cancelled { 0 } else { number }, Relaxed);
                    failure =
                        Some(Failure { number, step: begun, error, play: table.record(number) });
                }
            }
        }
        game.warn(table.engine.take_warnings());
        (table.tally, failure)
    });
    let (tallies, failures): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    let first = failures.into_iter().flatten().min_by_key(|failure| failure.number);
    (tallies.into_iter().fold(Tally::default(), Tally::merged), first)
}

/// Plays one play, which begins at a given step of its lane, to see whether it fails.
pub(super) fn play_one(
    game: &Game,
    engine: impl Engine,
    options: &Simulate,
    number: u64,
    step: u64,
) -> Option<Failure> {
    let (mut table, mut now) = (Table::new(game, engine, options), step);
    let error = table.play(number, number % draw::lanes(options.plays), &mut now).err()?;
    Some(Failure { number, step, error, play: table.record(number) })
}

/// One thread's engine, and what it has seen.
struct Table<'a, E> {
    game: &'a Game,
    options: &'a Simulate,
    engine: E,
    tally: Tally,
    turn: Turn,
    picks: Vec<usize>,
    scores: Vec<(Token, f64)>,
    /// For the play in hand: its choosers' keys and kinds, all that was done, with the number of
    /// choosers in each tick, and how often each move was offered and chosen.
    seats: Vec<(Token, u64, Player)>,
    done: Vec<(Token, Token)>,
    ticks: Vec<usize>,
    /// How many of those ticks belong to cascades.
    cascading: u64,
    moves: FxHashMap<(Token, Token), [u64; 2]>,
    /// Also each scripted player's choices, and those that `prefer` guided.
    scripts: FxHashMap<Token, [u64; 2]>,
}

impl<'a, E: Engine> Table<'a, E> {
    fn new(game: &'a Game, mut engine: E, options: &'a Simulate) -> Self {
        engine.reserve(game.settings().reserved);
        let (tally, turn, picks, scores, seats, done, ticks, moves, scripts) = Default::default();
        Self {
            game,
            options,
            engine,
            tally,
            turn,
            picks,
            scores,
            seats,
            done,
            ticks,
            cascading: 0,
            moves,
            scripts,
        }
    }

    /// Plays the next play of a lane, and counts its steps.
    fn play(&mut self, number: u64, lane: u64, step: &mut u64) -> Result<()> {
        let seed = draw::play_seed(self.game.settings().seed, number);
        self.seats.clear();
        self.done.clear();
        self.ticks.clear();
        self.moves.clear();
        self.scripts.clear();
        if self.engine.memory() as u64 > MOST_GARBAGE.min(self.game.settings().room() / 8) {
            self.engine.forget();
            self.engine.reserve(self.game.settings().reserved);
        }
        let mut cascade = 0;
        self.cascading = 0;
        self.engine.start(seed)?;
        loop {
            self.game.go_on()?;
            self.game.keep(&mut self.engine, size_of_val(&self.done[..]))?;
            self.engine.turn(&mut self.turn)?;
            *step += 1;
            self.seat();
            if self.turn.is_last() || (self.length() == self.options.ticks && !self.turn.settles) {
                break;
            } else if self.turn.settles && cascade == cascades::LONGEST {
                // The play that is reported ends where the cascade begins.
                self.ticks.truncate(self.ticks.len() - cascade as usize);
                self.cascading -= cascade;
                return Err(cascades::too_long(self.game.world().program()));
            }
            cascade = if self.turn.settles { cascade + 1 } else { 0 };
            self.choose(seed, lane, *step - 1)?;
            self.done.extend(self.turn.done(&self.picks));
            self.ticks.push(self.picks.len());
            self.cascading += u64::from(self.turn.settles);
            self.engine.advance(&self.turn, &self.picks)?;
            self.engine.confirm()?;
        }
        self.count()?;
        self.game.report(1);
        Ok(())
    }

    fn length(&self) -> u64 {
        self.ticks.len() as u64 - self.cascading
    }

    /// Meets the choosers who are new to this play.
    fn seat(&mut self) {
        for chooser in &self.turn.choosers {
            if self.seats.iter().all(|seat| seat.0 != chooser.who) {
                let who = self.engine.value(chooser.who);
                self.seats.push((chooser.who, draw::chooser_key(&who), self.options.player(&who)));
                if !chooser.is_die {
                    self.tally.meet(who);
                }
            }
        }
    }

    fn choose(&mut self, seed: u64, lane: u64, step: u64) -> Result<()> {
        let mut preferred = None;
        self.picks.clear();
        for chooser in &self.turn.choosers {
            let &(_, key, kind) =
                self.seats.iter().find(|seat| seat.0 == chooser.who).expect("seated");
            let options = chooser.options.clone();
            let below = |count| {
                Source::new(self.game.settings().seed, lane / BLOCK, step, key).below(lane, count)
            };
            let pick = match kind {
                _ if options.len() == 1 => 0,
                _ if chooser.is_die => draw::weighted(&self.turn.weights[options.clone()], below),
                Player::Random => below(options.len() as u64) as usize,
                Player::Rules => {
                    if preferred.is_none() {
                        self.engine.prefer(preferred.insert(self.turn.clone()))?;
                    }
                    let weights =
                        &preferred.as_ref().expect("it was just set").weights[options.clone()];
                    let counts = self.scripts.entry(chooser.who).or_default();
                    *counts =
                        [counts[0] + 1, counts[1] + u64::from(weights.iter().any(|&it| it > 0.0))];
                    draw::weighted(weights, below)
                }
                Player::Search(trials) => {
                    let played = self.ticks.len() as u64;
                    let (seed, left) = (
                        draw::stir(draw::stir(seed, played), key),
                        self.options.ticks - self.length(),
                    );
                    let mut search = Search::new(&mut self.engine, &self.turn, seed, left)?;
                    while search.trials < trials {
                        search.work(self.game, &mut self.engine)?;
                    }
                    search.leave(&mut self.engine);
                    search.best(chooser) - options.start
                }
            };
            self.picks.push(options.start + pick);
            for at in options.clone().filter(|_| self.options.moves && !chooser.is_die) {
                let counts = self.moves.entry((chooser.who, self.turn.options[at])).or_default();
                *counts = [counts[0] + 1, counts[1] + u64::from(at == options.start + pick)];
            }
        }
        Ok(())
    }

    /// Adds the play that has just stopped to the tally.
    fn count(&mut self) -> Result<()> {
        for (&who, &counts) in &self.scripts {
            self.tally.add_choices(self.engine.value(who), counts);
        }
        if !self.turn.over {
            self.tally.add_unfinished(self.turn.is_last(), 1);
            return Ok(());
        }
        self.engine.scores(&mut self.scores)?;
        let scores = self.scores.iter().map(|&(who, score)| (self.engine.value(who), score));
        self.tally.add_scores(scores, 1);
        self.tally.add_length(self.length(), 1);
        for (&(who, choice), &[offered, chosen]) in &self.moves {
            let score =
                self.scores.iter().find(|score| score.0 == who).map_or(0.0, |score| score.1);
            let (who, choice) = (self.engine.value(who), self.engine.value(choice));
            self.tally.add_move(who, choice, [offered, chosen, chosen.min(1)], score);
        }
        Ok(())
    }

    /// The play in hand.
    fn record(&self, number: u64) -> Play {
        let seed = draw::play_seed(self.game.settings().seed, number);
        let mut play = self.game.empty_play(self.game.world().tick().unwrap_or(0), seed);
        let mut done = self.done.iter().copied();
        play.cascading = self.cascading;
        self.ticks.iter().for_each(|&count| play.push(&self.engine, done.by_ref().take(count)));
        play
    }
}
