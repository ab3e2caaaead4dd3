//! Monte Carlo tree search, one tick at a time, so that it can stop and go on at any moment.
//!
//! Each player chooses by UCB1 from figures of its own, which also serves simultaneous moves. Dice
//! are rolled, and every trial has a new seed for `random/3`, so no roll is known in advance. A
//! node stands for a position, however it was reached.

use super::draw::{stir, weighted};
use super::engine::{Chooser, Engine, Token, Turn};
use super::setup::Game;
use crate::{ErrorKind, Result};
use rustc_hash::FxHashMap;

/// A trial that has not ended after so many ticks is scored as it stands.
pub(super) const LONGEST_TRIAL: u64 = 1_000;
/// The tree stops growing when it has so many moves, and trials go on.
const MOST_ARMS: usize = 4_000_000;
/// What a node takes besides its position and its arms.
const NODE_BYTES: usize = 64;
/// How far a move that is seldom tried is given the benefit of the doubt.
const EXPLORATION: f64 = 1.0;
/// How much the best rival's score counts against one's own. With none of it, a player would not
/// mind losing a game that gives nothing for a draw; with all of it, nor winning one together.
const RIVALRY: f64 = 0.5;

/// One option of one node.
#[derive(Clone, Copy, Default)]
struct Arm {
    visits: u64,
    reward: f64,
}

/// A search from one position.
pub(super) struct Search<E: Engine> {
    root: E::Frame,
    longest: u64,
    /// The root's arms come first.
    arms: Vec<Arm>,
    /// The first arm of each other node, by its position and its options.
    nodes: FxHashMap<Box<[u8]>, usize>,
    node_bytes: usize,
    /// The least and the greatest reward so far.
    range: (f64, f64),
    /// The seed, and the number of draws from it.
    random: (u64, u64),
    pub trials: u64,
    /// The trial in hand: its ticks, its node while it is in the tree, and the arms that it took.
    ticks: u64,
    /// How many of those ticks belong to cascades.
    cascading: u64,
    in_tree: bool,
    path: Vec<(usize, Token)>,
    turn: Turn,
    picks: Vec<usize>,
    bytes: Vec<u8>,
    scores: Vec<(Token, f64)>,
}

impl<E: Engine> Search<E> {
    /// Starts at the engine's position, which offers `turn`. Trials last at most `longest` ticks.
    pub fn new(engine: &mut E, turn: &Turn, seed: u64, longest: u64) -> Result<Self> {
        Ok(Self {
            root: engine.frame()?,
            longest: longest.clamp(1, LONGEST_TRIAL),
            arms: vec![Arm::default(); turn.options.len()],
            nodes: FxHashMap::default(),
            node_bytes: 0,
            range: (f64::INFINITY, f64::NEG_INFINITY),
            random: (seed, 0),
            trials: 0,
            ticks: 0,
            cascading: 0,
            in_tree: true,
            path: Vec::new(),
            turn: Turn::default(),
            picks: Vec::new(),
            bytes: Vec::new(),
            scores: Vec::new(),
        })
    }

    /// Puts the engine back where the search started.
    pub fn leave(&self, engine: &mut E) {
        engine.restore(&self.root);
    }

    /// Plays one tick of a trial. A trial that breaks a declaration ends there, with no scores.
    pub fn work(&mut self, game: &Game, engine: &mut E) -> Result<()> {
        game.go_on()?;
        game.keep(engine, size_of_val(&self.arms[..]) + self.node_bytes)?;
        match self.tick(engine) {
            Ok(false) => return Ok(()),
            Ok(true) => {}
            Err(error) => {
                self.scores.clear();
                if error.kind() != ErrorKind::Violation {
                    self.path.drain(..).for_each(|(arm, _)| self.arms[arm].visits -= 1);
                    self.ticks = 0;
                    return Err(error);
                }
            }
        }
        for (arm, who) in self.path.drain(..) {
            let own = self.scores.iter().find(|score| score.0 == who).map_or(0.0, |score| score.1);
            let rivals = self.scores.iter().filter(|score| score.0 != who).map(|score| score.1);
            let reward = own - RIVALRY * rivals.reduce(f64::max).unwrap_or(0.0);
            self.arms[arm].reward += reward;
            self.range = (self.range.0.min(reward), self.range.1.max(reward));
        }
        (self.ticks, self.trials) = (0, self.trials + 1);
        Ok(())
    }

    /// Says whether the trial has ended.
    fn tick(&mut self, engine: &mut E) -> Result<bool> {
        if self.ticks == 0 {
            engine.restore(&self.root);
            engine.reseed(self.draw());
            (self.in_tree, self.cascading) = (true, 0);
        }
        let mut turn = std::mem::take(&mut self.turn);
        engine.turn(&mut turn)?;
        let (used, most) = match turn.settles {
            true => (self.cascading, super::cascades::LONGEST),
            false => (self.ticks - self.cascading, self.longest),
        };
        if turn.is_last() || used == most {
            self.turn = turn;
            return engine.scores(&mut self.scores).map(|()| true);
        }
        let node = self.node(engine, &turn);
        self.picks.clear();
        for chooser in &turn.choosers {
            let pick = match node {
                _ if chooser.options.len() == 1 => 0,
                Some(first) if !chooser.is_die => self.choose(first, chooser),
                _ => weighted(&turn.weights[chooser.options.clone()], |count| self.below(count)),
            };
            self.picks.push(chooser.options.start + pick);
        }
        (self.ticks, self.cascading) = (self.ticks + 1, self.cascading + u64::from(turn.settles));
        let outcome = engine.advance(&turn, &self.picks);
        self.turn = turn;
        outcome.map(|()| false)
    }

    /// The first arm of the position's node, while the trial is in the tree. It adds one node.
    fn node(&mut self, engine: &mut E, turn: &Turn) -> Option<usize> {
        let has_choice = |chooser: &Chooser| !chooser.is_die && chooser.options.len() > 1;
        if self.ticks == 0 {
            return Some(0);
        } else if !self.in_tree || !turn.choosers.iter().any(has_choice) {
            return None;
        }
        // Under another seed, one position may offer other moves.
        engine.pack(&mut self.bytes);
        self.bytes.extend(turn.options.iter().flat_map(|option| option.0.to_le_bytes()));
        self.bytes.extend((turn.options.len() as u32).to_le_bytes());
        if let Some(&first) = self.nodes.get(&self.bytes[..]) {
            return Some(first);
        }
        self.in_tree = false;
        let first = Some(self.arms.len()).filter(|&arms| arms < MOST_ARMS)?;
        self.arms.resize(first + turn.options.len(), Arm::default());
        self.nodes.insert(self.bytes[..].into(), first);
        self.node_bytes += NODE_BYTES + self.bytes.len();
        Some(first)
    }

    /// One of the moves that were never tried, or else the one with the highest hope.
    fn choose(&mut self, first: usize, chooser: &Chooser) -> usize {
        let own = first + chooser.options.start..first + chooser.options.end;
        let untried = self.arms[own.clone()].iter().filter(|arm| arm.visits == 0).count();
        let skipped = if untried > 0 { self.below(untried as u64) as usize } else { 0 };
        let arms = &self.arms[own.clone()];
        let mut new = (0..arms.len()).filter(|&at| arms[at].visits == 0);
        let pick = new.nth(skipped).unwrap_or_else(|| {
            let spread = self.range.1 - self.range.0;
            let doubt = libm::log(arms.iter().map(|arm| arm.visits as f64).sum());
            let hope = |arm: &Arm| {
                let visits = arm.visits as f64;
                let mean = if spread > 0.0 { arm.reward / visits / spread } else { 0.0 };
                mean + EXPLORATION * (doubt / visits).sqrt()
            };
            let hopes = arms.iter().map(hope).enumerate();
            hopes.reduce(|a, b| if b.1 > a.1 { b } else { a }).map_or(0, |(at, _)| at)
        });
        // Counting the visit now keeps a trial from going round in a circle.
        self.arms[own.start + pick].visits += 1;
        self.path.push((own.start + pick, chooser.who));
        pick
    }

    /// The place of the best move so far for a player at the root: the one tried most, and of those
    /// the one that did best. Among equals the seed decides.
    pub fn best(&self, chooser: &Chooser) -> usize {
        let rank = |at: usize| {
            let Arm { visits, reward } = self.arms[at];
            (visits, ordered_float::OrderedFloat(reward), stir(!self.random.0, at as u64))
        };
        chooser.options.clone().max_by_key(|&at| rank(at)).expect("a chooser has an option")
    }

    fn draw(&mut self) -> u64 {
        self.random.1 += 1;
        stir(self.random.0, self.random.1)
    }

    fn below(&mut self, count: u64) -> u64 {
        ((u128::from(self.draw()) * u128::from(count)) >> 64) as u64
    }
}
