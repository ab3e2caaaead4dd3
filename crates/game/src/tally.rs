//! Counts plays.
//!
//! A tally holds only integers, so it does not depend on the order of its plays or on how they
//! were shared out. `judge` makes figures of it.

use crate::Value;
use crate::lang::compiled::Profile;
use ordered_float::OrderedFloat;
use std::collections::{BTreeMap, BTreeSet};

/// The scores at one ending, in the total order of the players who have one.
pub(super) type Outcome = Vec<(Value, OrderedFloat<f64>)>;

/// For each of a player's scores, in how many plays it came up.
pub(super) type Scores = BTreeMap<OrderedFloat<f64>, u64>;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Tally {
    /// The players who had a legal move.
    pub movers: BTreeSet<Value>,
    pub outcomes: BTreeMap<Outcome, u64>,
    pub lengths: BTreeMap<u64, u64>,
    pub too_long: u64,
    pub dead_ends: u64,
    pub moves: BTreeMap<(Value, Value), MoveCounts>,
    /// For each scripted player, its choices among several moves, and those that `prefer` guided.
    pub scripts: BTreeMap<Value, [u64; 2]>,
    /// In a hidden game, the moves of searches, and those of them for which no position was found.
    pub guesses: [u64; 2],
    pub profile: Profile,
}

/// What is known of one player's move.
#[derive(Debug, Default, PartialEq)]
pub(super) struct MoveCounts {
    /// In how many ticks it was offered, and chosen.
    pub offered: u64,
    pub chosen: u64,
    /// Of the plays in which it was made.
    pub scores: Scores,
}

impl Tally {
    /// Notes a player who had a legal move.
    pub fn meet(&mut self, who: Value) {
        self.movers.insert(who);
    }

    /// Counts plays that reached a dead end, or else the most ticks.
    pub fn add_unfinished(&mut self, dead_end: bool, plays: u64) {
        *(if dead_end { &mut self.dead_ends } else { &mut self.too_long }) += plays;
    }

    /// Counts finished plays by their scores, which are in the total order of the players.
    pub fn add_scores(&mut self, scores: impl Iterator<Item = (Value, f64)>, plays: u64) {
        *self
            .outcomes
            .entry(scores.map(|(who, score)| (who, score.into())).collect())
            .or_default() += plays;
    }

    /// Counts the same plays by their ticks.
    pub fn add_length(&mut self, ticks: u64, plays: u64) {
        *self.lengths.entry(ticks).or_default() += plays;
    }

    /// Counts a move in finished plays that gave its player this score: the ticks in which it was
    /// offered and chosen, and the plays in which it was chosen.
    pub fn add_move(&mut self, who: Value, choice: Value, counts: [u64; 3], score: f64) {
        let (own, [offered, chosen, plays]) =
            (self.moves.entry((who, choice)).or_default(), counts);
        (own.offered, own.chosen) = (own.offered + offered, own.chosen + chosen);
        if plays > 0 {
            *own.scores.entry(score.into()).or_default() += plays;
        }
    }

    /// Counts a scripted player's choices, and those of them that `prefer` guided.
    pub fn add_choices(&mut self, who: Value, [choices, guided]: [u64; 2]) {
        let own = self.scripts.entry(who).or_default();
        *own = [own[0] + choices, own[1] + guided];
    }

    pub fn merged(mut self, other: Self) -> Self {
        self.movers.extend(other.movers);
        add_all(&mut self.outcomes, other.outcomes);
        add_all(&mut self.lengths, other.lengths);
        for (key, more) in other.moves {
            let own = self.moves.entry(key).or_default();
            (own.offered, own.chosen) = (own.offered + more.offered, own.chosen + more.chosen);
            add_all(&mut own.scores, more.scores);
        }
        other.scripts.into_iter().for_each(|(who, counts)| self.add_choices(who, counts));
        self.profile.merge(&other.profile);
        self.guesses = [0, 1].map(|at| self.guesses[at] + other.guesses[at]);
        self.too_long += other.too_long;
        self.dead_ends += other.dead_ends;
        self
    }

    /// The players who had a score.
    pub fn scorers(&self) -> BTreeSet<&Value> {
        let mut all = BTreeSet::new();
        all.extend(self.outcomes.keys().flatten().map(|(who, _)| who));
        all
    }
}

pub(super) fn add_all<K: Ord>(
    counts: &mut BTreeMap<K, u64>,
    more: impl IntoIterator<Item = (K, u64)>,
) {
    more.into_iter().for_each(|(key, count)| *counts.entry(key).or_default() += count);
}
