//! Estimates the share of a pair that never met, by the Bradley–Terry model: each entrant has a
//! strength, and its share is its part of the two strengths.
//!
//! Everyone is also given a win and a loss against a strength of 1. That keeps the strength of one
//! who never lost, or never won, finite.

use super::{ERRORS_95, Entry, Figure};

/// How many games a share without a count weighs.
const GAMES_OF_A_SHARE: f64 = 10.0;

/// The variance, in log odds, that is allowed for a matchup's straying from the strengths. It is
/// about 0.06 of a share.
const STRAYING: f64 = 0.0625;

/// A long ladder of clean sweeps would take strengths beyond what a float holds.
const STRONGEST: f64 = 1e100;

const MOST_SWEEPS: usize = 2_000;

pub(super) struct Strengths {
    /// The logarithm of each, and its variance.
    logs: Vec<[f64; 2]>,
    /// Entrants are in one group if a chain of games links them.
    groups: Vec<usize>,
}

/// The points won from an opponent, and those lost to it.
type Met = (usize, f64, f64);

impl Strengths {
    pub fn fit(count: usize, entries: &[Entry]) -> Self {
        let mut met = vec![Vec::<Met>::new(); count];
        for &Entry { pair: [one, other], figure, .. } in entries {
            let games = if let Figure::Games(it) = figure { it.count() } else { GAMES_OF_A_SHARE };
            let (won, lost) = (games * figure.share(), games * (1.0 - figure.share()));
            met[one].push((other, won, lost));
            met[other].push((one, lost, won));
        }
        let (mut logs, mut groups) = (vec![[0.0; 2]; count], vec![usize::MAX; count]);
        let mut strengths = vec![1.0; count];
        for first in 0..count {
            if groups[first] == usize::MAX {
                let opponents = |&own: &usize| met[own].iter().map(|met| met.0);
                let members = Vec::from_iter(pathfinding::prelude::bfs_reach(first, opponents));
                members.iter().for_each(|&member| groups[member] = first);
                (0..MOST_SWEEPS).find(|_| sweep(&members, &met, &mut strengths) < 1e-10);
            }
        }
        for (at, &own) in strengths.iter().enumerate() {
            let weight =
                |other: f64, games: f64| games * own * other / (own + other) / (own + other);
            let games =
                met[at].iter().map(|&(other, won, lost)| weight(strengths[other], won + lost));
            logs[at] = [libm::log(own), 1.0 / (weight(1.0, 2.0) + games.sum::<f64>())];
        }
        Self { logs, groups }
    }

    pub fn are_linked(&self, [one, other]: [usize; 2]) -> bool {
        self.groups[one] == self.groups[other]
    }

    /// The share of the first, and its standard error. Between groups, each of which is taken to
    /// be average, the error is such that the share may be anything.
    pub fn estimate(&self, pair: [usize; 2]) -> [f64; 2] {
        let [[own, a], [other, b]] = pair.map(|at| self.logs[at]);
        let (lead, reach) = (own - other, ERRORS_95 * (a + b + STRAYING).sqrt());
        let of = |lead: f64| 1.0 / (1.0 + libm::exp(-lead));
        let share = of(lead);
        let [low, high] =
            if self.are_linked(pair) { [of(lead - reach), of(lead + reach)] } else { [0.0, 1.0] };
        [share, (share - low).max(high - share) / ERRORS_95]
    }
}

/// One round of Newman's iteration over a group. Gives the largest relative change.
fn sweep(members: &[usize], met: &[Vec<Met>], strengths: &mut [f64]) -> f64 {
    let mut moved = 0.0_f64;
    for &at in members {
        let own = strengths[at];
        let (mut up, mut down) = (1.0 / (own + 1.0), 1.0 / (own + 1.0));
        for &(other, won, lost) in &met[at] {
            let other = strengths[other];
            (up, down) = (up + won * other / (own + other), down + lost / (own + other));
        }
        // Half a step, since a whole one can swing for ever between two who only met each other.
        strengths[at] = (own * up / down).sqrt().clamp(1.0 / STRONGEST, STRONGEST);
        moved = moved.max((strengths[at] / own - 1.0).abs());
    }
    // Only the two added games say how strong the whole group is, so many real ones would leave
    // that to drift for long. This sets it, so that as many of those are won as lost.
    let sum = |of: fn(f64) -> f64| members.iter().map(|&at| of(strengths[at])).sum::<f64>();
    let scale = sum(|own| 1.0 / (own + 1.0)) / sum(|own| own / (own + 1.0));
    members.iter().for_each(|&at| strengths[at] *= scale);
    moved.max((scale - 1.0).abs())
}
