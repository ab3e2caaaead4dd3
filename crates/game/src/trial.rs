//! What a search hands to whatever plays its trials, and what it gets back.
//!
//! A trial begins with the ticks that the tree has chosen, and goes on at random. Each is played in
//! a lane of a round, whose bits come from `draw`, so every engine plays the same trials.

use crate::Value;
use crate::draw::{self, Stream};
use crate::state::Turn;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};

/// The lanes of a narrow round, and of a wide one.
pub(super) const NARROW: usize = 64;
pub(super) const WIDE: usize = 1_024;

/// Unless its search has a depth, a trial that has not ended after so many ticks is scored as it stands.
pub(super) const LONGEST_TRIAL: u64 = 1_000;

/// A trial that follows `prefer` ignores it in one tick of 2 to this power.
pub(super) const NOISE: u32 = 5;

/// The lanes of a block that ignore `prefer` in a tick.
#[inline(always)]
pub(super) fn noise(stream: Stream, tick: u64) -> u64 {
    let source = stream.at(tick, 0);
    (0..NOISE).fold(u64::MAX, |lanes, position| lanes & source.word(0, position))
}

/// Numbers the players from 1. No result may depend on their order, which differs between engines.
#[derive(Default)]
pub(super) struct Cast {
    numbers: BTreeMap<Value, u32>,
    pub names: Vec<Value>,
}

impl Cast {
    pub fn number(&mut self, who: &Value) -> u32 {
        self.numbers.get(who).copied().unwrap_or_else(|| {
            self.names.push(who.clone());
            self.numbers.insert(who.clone(), self.names.len() as u32);
            self.names.len() as u32
        })
    }
}

/// A chooser, as far as a tree knows it.
pub(super) struct Seat {
    /// Its number in the cast, or 0 for a die.
    pub player: u32,
    pub count: u32,
    /// Those of a die.
    pub weights: Vec<f64>,
}

/// A tick that the tree has chosen.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// It stands for all that was done, and is the key of the node that follows.
    pub code: u64,
    /// The move of a player who chooses alone.
    pub arm: u32,
    /// Where its numbers start.
    pub first: u32,
}

#[derive(Default)]
pub(super) struct Trial {
    pub steps: Vec<Step>,
    /// For each chooser of each step, the number that it is taken to have drawn.
    pub numbers: Vec<u64>,
    /// Whether the tree has to see the position after its steps before it can go on.
    pub asks: bool,
    /// Whether the tree wants to know who chooses there, and the answer, unless no tick follows.
    pub grows: bool,
    pub found: Option<Vec<Seat>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum End {
    #[default]
    Unplayed,
    /// At an ending or a dead end.
    Last,
    /// After the most ticks.
    Cut,
    /// At a broken declaration, with no scores.
    Broken,
}

/// What has become of a lane.
#[derive(Clone, Default)]
pub(super) struct Played {
    pub end: End,
    pub ticks: u64,
    /// By the players' numbers.
    pub scores: Vec<(u32, f64)>,
}

/// Trials that are chosen before any of them is played.
#[derive(Default)]
pub(super) struct Round {
    pub seed: u64,
    /// The most ticks of a trial, without those of cascades.
    pub longest: u64,
    /// Only the first `count` belong to this round.
    pub trials: Vec<Trial>,
    pub count: usize,
    /// In how many lanes in a row each is played: a power of two, up to [`NARROW`].
    pub copies: usize,
    pub played: Vec<Played>,
}

impl Round {
    pub fn lanes(&self) -> usize {
        self.count * self.copies
    }
}

/// A tick of the real play.
#[derive(Clone)]
pub(super) struct Passed {
    /// For each chooser the place of its option among its own, and a number that draws that.
    pub picks: Vec<u32>,
    pub numbers: Vec<u64>,
}

impl Passed {
    pub fn new(turn: &Turn, picks: &[usize]) -> Self {
        let each = turn.choosers.iter().zip(picks).map(|(chooser, &pick)| {
            let own = pick - chooser.options.start;
            let weights = draw::whole_weights(&turn.weights[chooser.options.clone()]);
            (own as u32, if chooser.is_die { weights.take(own).sum() } else { own as u64 })
        });
        let (picks, numbers) = each.unzip();
        Self { picks, numbers }
    }
}

/// A circuit for trials.
pub(super) trait Gates: Send + Sync {
    /// One that is at the start of the game.
    fn runner(self: Arc<Self>) -> Box<dyn Runner>;
}

/// Plays the lanes of a round side by side.
pub(super) trait Runner: Send + Sync {
    /// About how many instructions a tick takes in so many lanes, and in one by compiled ticks.
    fn cost(&self, lanes: usize) -> [u64; 2];
    /// Moves the position that trials start from, and says whether it could.
    fn pass(&mut self, numbers: &[u64]) -> bool;
    /// Plays tick number `tick` of a round, and says whether that was the last. It leaves unplayed
    /// the lanes that it cannot be sure of.
    fn tick(&mut self, tick: u64, round: &mut Round, cast: &mut Cast) -> bool;
}

/// A game's circuit for the trials of its opponents, which is made once they have done enough work.
#[derive(Default)]
pub(super) struct Stock {
    pub gates: OnceLock<Arc<dyn Gates>>,
    /// The ticks that they have played without it, and those at the last attempt to make it.
    pub ticks: AtomicU64,
    pub tried_at: AtomicU64,
    pub is_busy: AtomicBool,
}
