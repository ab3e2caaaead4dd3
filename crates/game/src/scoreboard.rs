//! Counts the scores of finished plays, their differences and their winners.
//!
//! A player without a score has 0, so one that is met late is given that for all plays before.

use crate::Value;
use crate::estimate::Sample;
use crate::spread::Spread;

/// Plays by whether their highest score is below 0, 0 or above.
type BySign = [u64; 3];

#[derive(Debug, Default, PartialEq)]
pub(super) struct Scoreboard {
    pub plays: u64,
    /// In the total order.
    pub seats: Vec<Line>,
    /// The plays without a single highest score.
    draws: BySign,
}

#[derive(Debug, PartialEq)]
pub(super) struct Line {
    pub who: Value,
    pub scores: Spread,
    /// By how much 0 is ahead of it, and each of the seats before it.
    behind_zero: Spread,
    behind: Vec<Spread>,
    wins: BySign,
}

impl Scoreboard {
    /// The place of a player, who may be new.
    pub fn admit(&mut self, who: &Value) -> usize {
        let at = self.seats.partition_point(|seat| seat.who < *who);
        if self.seats.get(at).is_some_and(|seat| seat.who == *who) {
            return at;
        }
        let (mut zeros, mut won) = (Spread::default(), std::mem::take(&mut self.draws[0]));
        zeros.add(0.0, self.plays);
        for seat in &mut self.seats {
            won += std::mem::take(&mut seat.wins[0]);
            self.draws[1] += std::mem::take(&mut seat.wins[1]);
        }
        self.seats[at..]
            .iter_mut()
            .for_each(|seat| seat.behind.insert(at, seat.behind_zero.clone()));
        let behind = self.seats[..at].iter().map(|seat| seat.scores.clone()).collect();
        let (scores, wins) = (zeros.clone(), [0, won, 0]);
        self.seats.insert(at, Line { who: who.clone(), scores, behind_zero: zeros, behind, wins });
        at
    }

    /// Counts so many plays with these scores, which are in the total order of the players.
    pub fn add(&mut self, scores: &[(Value, f64)], plays: u64) {
        let places = Vec::from_iter(scores.iter().map(|score| self.admit(&score.0)));
        let mut all = vec![0.0; self.seats.len()];
        places.into_iter().zip(scores).for_each(|(at, score)| all[at] = score.1);
        let best = all.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let sign = usize::from(best >= 0.0) + usize::from(best > 0.0);
        let is_shared = all.iter().filter(|&&score| score == best).count() != 1;
        for (seat, &own) in self.seats.iter_mut().zip(&all) {
            seat.scores.add(own, plays);
            seat.behind_zero.add(-own, plays);
            seat.behind.iter_mut().zip(&all).for_each(|(lead, other)| lead.add(other - own, plays));
            seat.wins[sign] += if own == best && !is_shared { plays } else { 0 };
        }
        self.draws[sign] += if is_shared { plays } else { 0 };
        self.plays += plays;
    }

    pub fn merge(&mut self, mut other: Self) {
        other.seats.iter().for_each(|seat| _ = self.admit(&seat.who));
        self.seats.iter().for_each(|seat| _ = other.admit(&seat.who));
        let sum = |a: BySign, b: BySign| [0, 1, 2].map(|at| a[at] + b[at]);
        for (own, more) in self.seats.iter_mut().zip(other.seats) {
            own.scores.merge(&more.scores);
            own.behind_zero.merge(&more.behind_zero);
            own.behind.iter_mut().zip(&more.behind).for_each(|(own, more)| own.merge(more));
            own.wins = sum(own.wins, more.wins);
        }
        (self.plays, self.draws) = (self.plays + other.plays, sum(self.draws, other.draws));
    }

    /// By how much one seat was ahead of another, in order.
    pub fn leads(&self, ahead: usize, behind: usize) -> Vec<Sample> {
        let leads = self.seats[ahead.max(behind)].behind[ahead.min(behind)].samples();
        if ahead < behind {
            leads
        } else {
            leads.iter().rev().map(|it| (0.0 - it.0, it.1)).collect()
        }
    }

    /// Each player's wins, and the draws. A lone player needs more than 0.
    pub fn results(&self) -> (Vec<u64>, u64) {
        let total = |plays: &BySign| plays[if self.seats.len() > 1 { 0 } else { 2 }..].iter().sum();
        (self.seats.iter().map(|seat| total(&seat.wins)).collect(), total(&self.draws))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_player_who_is_met_late_has_scored_nothing_before() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let [mut plain, mut early, mut late] = [(); 3].map(|()| Scoreboard::default());
            for _ in 0..random.usize(1..8) {
                let all = [0, 1, 2].map(|who| (Value::Int(who), f64::from(random.i8(-2..2))));
                plain.add(&all, 1);
                let some = Vec::from_iter(all.into_iter().filter(|score| score.1 != 0.0));
                (if random.bool() { &mut early } else { &mut late }).add(&some, 1);
            }
            early.merge(late);
            (0..3).for_each(|who| _ = early.admit(&Value::Int(who)));
            assert_eq!(early, plain);
        }
    }
}
