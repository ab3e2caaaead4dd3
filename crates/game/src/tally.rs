//! Counts plays.
//!
//! A tally holds only integers, so it does not depend on the order of its plays or on how they
//! were shared out, and its size does not depend on their number. `judge` makes figures of it.

use crate::Value;
use crate::kept::Notable;
use crate::lang::compiled::Profile;
use crate::scoreboard::Scoreboard;
use crate::spread::Spread;
use crate::watch::Sightings;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Default, PartialEq)]
pub(super) struct Tally {
    /// The players who had a legal move.
    pub movers: BTreeSet<Value>,
    pub scores: Scoreboard,
    pub lengths: BTreeMap<u64, u64>,
    pub too_long: u64,
    pub dead_ends: u64,
    pub moves: BTreeMap<(Value, Value), MoveCounts>,
    /// For each scripted player, its choices among several moves, and those that `prefer` guided.
    pub scripts: BTreeMap<Value, [u64; 2]>,
    /// In a hidden game, the moves of searches, and those of them for which no position was found.
    pub guesses: [u64; 2],
    pub profile: Profile,
    pub sightings: Sightings,
    pub notable: Notable,
}

/// What is known of one player's move.
#[derive(Debug, Default, PartialEq)]
pub(super) struct MoveCounts {
    /// In how many ticks it was offered, and chosen.
    pub offered: u64,
    pub chosen: u64,
    /// Of the plays in which it was made.
    pub scores: Spread,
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

    /// Counts finished plays by their length.
    pub fn add_length(&mut self, ticks: u64, plays: u64) {
        *self.lengths.entry(ticks).or_default() += plays;
    }

    /// Counts a move in finished plays that gave its player this score: the ticks in which it was
    /// offered and chosen, and the plays in which it was chosen.
    pub fn add_move(&mut self, who: Value, choice: Value, counts: [u64; 3], score: f64) {
        let (own, [offered, chosen, plays]) =
            (self.moves.entry((who, choice)).or_default(), counts);
        (own.offered, own.chosen) = (own.offered + offered, own.chosen + chosen);
        own.scores.add(score, plays);
    }

    /// Counts a scripted player's choices, and those of them that `prefer` guided.
    pub fn add_choices(&mut self, who: Value, [choices, guided]: [u64; 2]) {
        let own = self.scripts.entry(who).or_default();
        *own = [own[0] + choices, own[1] + guided];
    }

    pub fn merged(mut self, other: Self) -> Self {
        self.movers.extend(other.movers);
        self.scores.merge(other.scores);
        self.sightings.merge(other.sightings);
        self.notable.merge(other.notable);
        other.lengths.into_iter().for_each(|(length, plays)| self.add_length(length, plays));
        for (key, more) in other.moves {
            let own = self.moves.entry(key).or_default();
            (own.offered, own.chosen) = (own.offered + more.offered, own.chosen + more.chosen);
            own.scores.merge(&more.scores);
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
        self.scores.seats.iter().map(|seat| &seat.who).collect()
    }

    /// How many plays it has counted.
    pub fn plays(&self) -> u64 {
        self.scores.plays + self.too_long + self.dead_ends
    }
}
