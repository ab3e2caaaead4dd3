//! Monte Carlo tree search, in small pieces of work, so that it can stop and go on at any moment.
//!
//! It works in rounds: the tree chooses some trials, an engine plays them, and the tree learns from
//! them. With a number of trials, the rounds depend on nothing else, and so neither does the move.
//! Dice are rolled, and every trial has a new seed for `random/3`, so no roll is known in advance.

mod mixed;
mod node;
pub(super) mod rewards;
mod serial;
mod tree;

use crate::Result;
use crate::draw::stir;
use crate::engine::Engine;
use crate::lang::compiled::Frame;
use crate::names;
use crate::options::{Backend, Effort, Search};
use crate::rules::Rules;
use crate::setup::Game;
use crate::state::{State, Turn};
use crate::term::Instant;
use crate::trial::{Cast, End, Gates, LONGEST_TRIAL, NARROW, Passed, Round, Runner, Trial, WIDE};
use rewards::{Judge, Rewards};
use serial::{Serial, Stage};
use std::collections::VecDeque;
use std::sync::Arc;
use tree::Tree;

/// A number of trials is spread over at least about so many rounds.
const ROUNDS: u64 = 24;
/// What the tree spends on a trial, in instructions.
const STEPS_A_TRIAL: u64 = 3_000;
/// A circuit catches up with at most so many ticks of the real play.
const LONGEST_TRAIL: usize = 1_000;
/// It is dropped once it has left most lanes unplayed in so many rounds.
const STRIKES: u32 = 8;

/// When a search stops.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    /// At so many trials since it began.
    Trials(u64),
    /// When the caller sees that the time is up.
    Time,
}

#[derive(Clone, Copy)]
enum Phase {
    Idle,
    /// So many more trials may be chosen, of which at most `lanes` need to be played.
    Choosing {
        left: usize,
        lanes: usize,
    },
    /// The next tick of all lanes.
    SideBySide(u64),
    /// The next lane, and the next trial.
    Serial(usize),
    Learning(usize),
}

/// One player's search through a play.
pub(super) struct Searcher {
    options: Search,
    tree: Tree,
    cast: Cast,
    judge: Judge,
    serial: Serial,
    runner: Option<Box<dyn Runner>>,
    /// The ticks of the real play that a circuit has yet to follow, unless none ever can.
    trail: Option<VecDeque<Vec<u64>>>,
    strikes: u32,
    /// The ticks of the real play since it was made.
    passed: u64,
    /// For the move in hand: the position, the player's place among its choosers, and the seed.
    root: Option<Frame>,
    seat: usize,
    seed: u64,
    round: Round,
    phase: Phase,
    rewards: Rewards,
    rounds: u64,
    pub trials: u64,
    /// About how many instructions those have taken, and the ticks of the latest that was played.
    spent: u64,
    length: u64,
    /// The ticks that compiled ticks have played, since this was last cleared.
    pub serial_ticks: u64,
    /// The bytes that its owner keeps beside it.
    pub beside: usize,
}

impl Game {
    /// Whether the trials of a search follow `prefer`.
    pub(super) fn is_followed(&self, options: &Search) -> bool {
        options.follows_prefer && self.names.prefer.is_some()
    }

    /// Lets an engine read the estimate of a search, if that has one.
    pub(super) fn read_estimate(
        &self,
        engine: &mut Rules,
        options: &Search,
    ) -> Result<Option<crate::rules::Extra>> {
        let kind: names::Kind = ("an estimate", |arity| arity == 2, "Who, N");
        let find = |name| names::named(self.world().program(), name, kind);
        options.estimate.map(|name| engine.read_also(find(name)?.0)).transpose()
    }
}

impl Searcher {
    /// One that is at the start of the game.
    pub fn new(game: &Game, options: Search) -> Self {
        let follows = game.is_followed(&options);
        let mut serial = Serial::default();
        serial.follows = follows;
        Self {
            options,
            tree: Tree::new(game.rules.ticker.rolls_later(), follows),
            cast: Cast::default(),
            judge: Judge::default(),
            serial,
            runner: None,
            trail: (options.estimate.is_none() && game.backend != Backend::Rules)
                .then(VecDeque::new),
            strikes: 0,
            passed: 0,
            root: None,
            seat: 0,
            seed: 0,
            round: Round::default(),
            phase: Phase::Idle,
            rewards: Rewards::new(),
            rounds: 0,
            trials: 0,
            spent: 0,
            length: 1,
            serial_ticks: 0,
            beside: 0,
        }
    }

    /// Whether a circuit could be of use to it.
    pub fn wants_gates(&self) -> bool {
        self.runner.is_none() && self.trail.is_some()
    }

    pub fn use_gates(&mut self, gates: Option<&Arc<dyn Gates>>) {
        if self.wants_gates() {
            self.runner = gates.map(|gates| gates.clone().runner());
        }
    }

    /// Does without a circuit from now on, as it must if it has missed a tick of the play.
    pub fn lose_track(&mut self) {
        (self.runner, self.trail) = (None, None);
    }

    /// Hears of a tick of the real play.
    pub fn pass(&mut self, passed: &Passed) {
        self.tree.pass(&passed.picks);
        self.passed += 1;
        self.trail.iter_mut().for_each(|trail| trail.push_back(passed.numbers.clone()));
        if self.trail.as_ref().is_some_and(|trail| trail.len() > LONGEST_TRAIL) {
            self.lose_track();
        }
    }

    /// Starts on the move of a chooser at the engine's position. The play has at most `left` more ticks.
    pub fn begin(
        &mut self,
        game: &Game,
        engine: &mut Rules,
        turn: &Turn,
        seat: usize,
        seed: u64,
        left: u64,
    ) -> Result<()> {
        let who = engine.value(turn.choosers[seat].who);
        self.tree.scripted.clear();
        if self.serial.follows {
            let mut script = turn.clone();
            engine.prefer(&mut script)?;
            let weights = script.weights[turn.choosers[seat].options.clone()].iter().enumerate();
            self.tree.scripted.extend(weights.filter(|it| *it.1 > 0.0).map(|it| it.0));
        }
        self.serial.estimate = game.read_estimate(engine, &self.options)?;
        self.serial.reset();
        let (root, range) = (engine.frame()?, game.score_range(&who));
        let seats =
            self.serial.seats(&mut Stage { engine, root: &root, cast: &mut self.cast }, turn);
        let width = if range.is_open { 0.0 } else { range.high - range.low };
        self.tree.begin(seats, seat, width, seed);
        self.judge.begin(game, self.serial.estimate, &who);
        self.round.longest = self.options.depth.unwrap_or(LONGEST_TRIAL).min(left).max(1);
        (self.root, self.seat, self.seed, self.phase) = (Some(root), seat, seed, Phase::Idle);
        (self.rounds, self.trials, self.spent) = (0, 0, 0);
        Ok(())
    }

    /// Puts the engine back where the search began.
    pub fn leave(&self, engine: &mut Rules) {
        self.root.iter().for_each(|root| engine.restore(root));
    }

    pub fn bytes(&self) -> usize {
        self.tree.bytes()
    }

    /// The place of the best move so far among the player's own.
    pub fn best(&self) -> usize {
        self.tree.best(self.seat, self.seed)
    }

    /// Whether more trials could change nothing.
    pub fn is_settled(&self) -> bool {
        self.tree.is_settled()
    }

    /// Searches some more. `between` is called after each round.
    pub fn spend(
        &mut self,
        game: &Game,
        engine: &mut Rules,
        effort: Effort,
        mut between: impl FnMut(&mut Self),
    ) -> Result<()> {
        let (goal, started) = match effort {
            Effort::Trials(trials) => (Goal::Trials(self.trials.saturating_add(trials)), None),
            Effort::Time(time) => (Goal::Time, Some((Instant::now(), time))),
        };
        loop {
            match goal {
                Goal::Trials(trials) if self.trials >= trials => return Ok(()),
                _ if started.is_some_and(|(started, time)| started.elapsed() >= time) => {
                    return Ok(());
                }
                _ => game.go_on()?,
            }
            if matches!(self.phase, Phase::Idle) {
                if self.is_settled() {
                    // Every further trial would end where it begins.
                    self.trials = if let Goal::Trials(trials) = goal {
                        trials
                    } else {
                        self.trials.saturating_add(1)
                    };
                    return Ok(());
                }
                between(self);
                game.keep(engine, self.beside + self.bytes())?;
            }
            self.work(game, engine, goal)?;
        }
    }

    /// Does the next piece of work: a tick, or what the tree does for one trial.
    fn work(&mut self, game: &Game, engine: &mut Rules, goal: Goal) -> Result<()> {
        self.phase = match self.phase {
            Phase::Idle => self.open_round(goal),
            Phase::Choosing { left: 0, .. } | Phase::Choosing { lanes: 0, .. } => {
                self.close_round(game)
            }
            Phase::Choosing { left, lanes } => {
                Phase::Choosing { left: left - 1, lanes: lanes - usize::from(self.choose()) }
            }
            Phase::SideBySide(tick) => self.side_by_side(tick),
            Phase::Serial(lane) => match self.round.played[lane..self.round.lanes()]
                .iter()
                .position(|it| it.end == End::Unplayed)
            {
                Some(skipped) => {
                    game.keep(engine, self.beside + self.bytes())?;
                    let root = self.root.as_ref().expect("it has begun");
                    let mut stage = Stage { engine, root, cast: &mut self.cast };
                    let descend = |trial: &mut Trial| _ = self.tree.descend(trial);
                    self.serial.tick(&mut stage, &mut self.round, lane + skipped, descend)?;
                    self.serial_ticks += 1;
                    self.spent += self.runner.as_ref().map_or(0, |runner| runner.cost(1)[1]);
                    Phase::Serial(lane + skipped)
                }
                None => Phase::Learning(0),
            },
            Phase::Learning(at) if at == self.round.count => Phase::Idle,
            Phase::Learning(at) => {
                let Round { trials, copies, played, .. } = &mut self.round;
                let (trial, lanes) = (&mut trials[at], &played[at * *copies..][..*copies]);
                self.judge.judge(game, &self.cast, lanes, self.passed, &mut self.rewards);
                let is_last =
                    lanes[0].end == End::Last && lanes[0].ticks == trial.steps.len() as u64;
                self.tree.learn(trial, &self.rewards, is_last);
                (self.trials, self.length) = (self.trials + 1, self.length.max(lanes[0].ticks));
                Phase::Learning(at + 1)
            }
        };
        Ok(())
    }

    /// Lets a circuit catch up by a tick, or else begins a round.
    fn open_round(&mut self, goal: Goal) -> Phase {
        if let (Some(runner), Some(trail)) = (&mut self.runner, &mut self.trail)
            && let Some(numbers) = trail.pop_front()
        {
            if !runner.pass(&numbers) {
                self.lose_track();
            }
            return Phase::Idle;
        }
        let (left, lanes, copies) = match goal {
            _ if self.tree.is_seeded => (1, 1, 1),
            Goal::Trials(goal) => {
                let lanes = (goal / ROUNDS).clamp(1, WIDE as u64) as usize;
                let lanes = if lanes < WIDE / 4 { lanes.min(NARROW) } else { lanes };
                ((goal - self.trials).min(4 * lanes as u64) as usize, lanes, 1)
            }
            Goal::Time => {
                let (lanes, copies) = self.timely_round();
                (4 * lanes, lanes, copies)
            }
        };
        self.rounds += 1;
        (self.round.seed, self.round.count, self.round.copies) =
            (stir(self.seed, self.rounds), 0, copies);
        Phase::Choosing { left, lanes }
    }

    /// The trials of a round and the lanes of each, when time is what counts. No round takes longer
    /// than all before it, and lanes that the tree cannot fill as quickly as they play repeat a trial.
    fn timely_round(&self) -> (usize, usize) {
        let Some(runner) = &self.runner else { return (1, 1) };
        for lanes in [WIDE, NARROW] {
            let [together, alone] = runner.cost(lanes).map(|steps| steps * self.length);
            if 2 * together < lanes as u64 * alone && together <= self.spent {
                let most = (together / STEPS_A_TRIAL).min(self.tree.visits() / 2).max(16);
                let trials = (most as usize).next_power_of_two().min(lanes);
                return (trials, lanes / trials);
            }
        }
        (1, 1)
    }

    /// Has the tree choose a trial, and says whether that needs to be played.
    fn choose(&mut self) -> bool {
        let Round { trials, count, .. } = &mut self.round;
        trials.resize_with(trials.len().max(*count + 1), Trial::default);
        let trial = &mut trials[*count];
        trial.steps.clear();
        trial.numbers.clear();
        (trial.grows, trial.found, self.spent) = (false, None, self.spent + STEPS_A_TRIAL);
        let Some(proof) = self.tree.descend(trial) else {
            *count += 1;
            return true;
        };
        proof.clone_into(&mut self.rewards);
        self.tree.learn(trial, &self.rewards, false);
        self.trials += 1;
        false
    }

    fn close_round(&mut self, game: &Game) -> Phase {
        let (lanes, played) = (self.round.lanes(), &mut self.round.played);
        played.resize_with(played.len().max(lanes), Default::default);
        played[..lanes].iter_mut().for_each(|played| played.end = End::Unplayed);
        let is_ready = lanes > 0 && self.trail.as_ref().is_some_and(VecDeque::is_empty);
        match self.runner.as_ref().filter(|_| is_ready).map(|runner| runner.cost(lanes)) {
            // All lanes wait for the longest, which is taken to be twice the usual.
            Some([together, alone])
                if 2 * together < lanes as u64 * alone || game.backend == Backend::Circuit =>
            {
                self.spent += together * self.length;
                Phase::SideBySide(0)
            }
            _ => Phase::Serial(0),
        }
    }

    fn side_by_side(&mut self, tick: u64) -> Phase {
        let runner = self.runner.as_mut().expect("it has begun the round");
        if !runner.tick(tick, &mut self.round, &mut self.cast) {
            return Phase::SideBySide(tick + 1);
        }
        let lanes = &self.round.played[..self.round.lanes()];
        self.strikes +=
            u32::from(2 * lanes.iter().filter(|it| it.end == End::Unplayed).count() > lanes.len());
        if self.strikes == STRIKES {
            self.lose_track();
        }
        Phase::Serial(0)
    }
}
