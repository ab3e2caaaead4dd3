//! Bounds the values of positions that all lead to each other, by interval iteration.
//!
//! A lower and an upper bound are each improved from those of the next positions, so both always
//! hold. That alone gets stuck where play can stay for ever, because there the bounds hold each
//! other up. So in such an *end component*, a side gets no more than a draw or its best way out.
//!
//! Where every play leaves, but so slowly that the bounds hardly move, it finds the best moves by
//! strategy iteration instead, and works out their values exactly.

use super::chain;
use crate::Result;
use crate::lang::graphs;
use crate::setup::Game;
use std::ops::Range;

/// The lower bound and the upper.
pub(super) type Bounds = [f64; 2];

/// Bounds count as met within this part of the spread of the scores.
pub(super) const PRECISION: f64 = 1e-6;
/// One cycle may use up this part of what is left of that, since others may lie on the way to it.
const SHARE: f64 = 1.0 / 1_024.0;
/// So much work is soon done, and is spent on making the bounds meet but for rounding.
const LITTLE_WORK: u64 = 20_000_000;
/// End components are looked for at least once in so many sweeps.
const SWEEPS: u64 = 16;
/// After so many sweeps, strategy iteration is tried.
const SLOW: u64 = 256;

/// The moves and rolls that have been gone over, and the most that may be.
pub(super) struct Work {
    pub done: u64,
    pub most: u64,
}

struct Move {
    /// The chance that it leaves the cycle, and the bounds of where it does, each times its chance.
    leaves: f64,
    outside: Bounds,
    rolls: Range<u32>,
}

#[derive(Default)]
pub(super) struct Cycle {
    /// For each position whether it makes the value greatest, and its moves.
    spots: Vec<(bool, Range<u32>)>,
    moves: Vec<Move>,
    /// Those that stay: where to, and with what chance.
    rolls: Vec<(u32, f64)>,
    pub bounds: Vec<Bounds>,
    /// The value of a play that never ends, and the spread of all values.
    pub draw: f64,
    pub spread: f64,
    /// Whether a play can stay for ever in any cycle that it has solved.
    pub may_stay: bool,
}

fn places(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Cycle {
    pub fn clear(&mut self) {
        self.spots.clear();
        self.moves.clear();
        self.rolls.clear();
    }

    /// What it needs for so many positions and rolls.
    pub fn bytes(positions: usize, rolls: usize) -> usize {
        96 * positions + 24 * rolls
    }

    pub fn add_position(&mut self, is_first: bool) {
        self.spots.push((is_first, self.moves.len() as u32..self.moves.len() as u32));
    }

    /// Adds a move to the latest position. Each roll leads to a place in the cycle, or out of it.
    pub fn add_move(&mut self, rolls: impl Iterator<Item = (Result<usize, Bounds>, f64)> + Clone) {
        // A roll that changes nothing is made again.
        let rolls = rolls.filter(|roll| roll.0 != Ok(self.spots.len() - 1) && roll.1 > 0.0);
        let (total, first) = (rolls.clone().map(|roll| roll.1).sum::<f64>(), self.rolls.len());
        let (mut leaves, mut outside) =
            if total > 0.0 { (0.0, [0.0; 2]) } else { (1.0, [self.draw; 2]) };
        self.may_stay |= total == 0.0;
        for (to, chance) in rolls.map(|(to, chance)| (to, chance / total)) {
            match (to, self.rolls[first..].last_mut()) {
                (Ok(to), Some(last)) if last.0 == to as u32 => last.1 += chance,
                (Ok(to), _) => self.rolls.push((to as u32, chance)),
                (Err([low, high]), _) => {
                    (leaves, outside) =
                        (leaves + chance, [outside[0] + chance * low, outside[1] + chance * high])
                }
            }
        }
        self.moves.push(Move { leaves, outside, rolls: first as u32..self.rolls.len() as u32 });
        self.spots.last_mut().expect("it has a position").1.end += 1;
    }

    fn size(&self) -> u64 {
        (self.moves.len() + self.rolls.len()) as u64
    }

    /// Narrows the bounds until they are as close as those outside allow, or the work is spent.
    pub fn solve(&mut self, game: &Game, work: &mut Work) -> Result<()> {
        let can_stay = self.can_stay(work);
        self.may_stay |= can_stay;
        let exits = || {
            self.moves
                .iter()
                .filter(|it| it.leaves > 0.0)
                .map(|it| it.outside.map(|sum| sum / it.leaves))
        };
        let all = exits().chain(can_stay.then_some([self.draw; 2]));
        let first = all.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([self.draw; 2]);
        let given = exits().fold(0.0, |gap, [low, high]| (high - low).max(gap));
        self.bounds.clear();
        self.bounds.resize(self.spots.len(), first);
        for sweep in 1.. {
            game.go_on()?;
            let (mut change, gap) = self.sweep(sweep % 2 == 0 && sweep < SWEEPS || sweep % 4 == 0);
            work.done += self.size();
            let aim = match work.done < LITTLE_WORK {
                true => 64.0 * f64::EPSILON * self.spread,
                false => {
                    SHARE * (PRECISION * self.spread - given).max(SHARE * PRECISION * self.spread)
                }
            };
            if gap <= aim
                || gap <= given + aim && change <= aim && !can_stay
                || work.done > work.most
            {
                break;
            }
            if !can_stay && (sweep == SLOW || change == 0.0) && self.solve_exactly(work).is_some() {
                break;
            }
            if can_stay && (change <= aim || sweep.is_power_of_two() || sweep % SWEEPS == 0) {
                change = change.max(self.confine(0, work)).max(self.confine(1, work));
            }
            if change == 0.0 || change.is_nan() || gap <= given + aim && change <= aim {
                break;
            }
        }
        Ok(())
    }

    /// Sets the bounds by strategy iteration, if half of the work that is left does that.
    fn solve_exactly(&mut self, work: &mut Work) -> Option<()> {
        let granted = work.most.saturating_sub(work.done) / 2;
        let mut left = granted;
        let found = [0, 1].map(|bound| self.exact_bound(bound, &mut left));
        work.done += granted - left;
        let [low, high] = found;
        for (own, (low, high)) in self.bounds.iter_mut().zip(low?.into_iter().zip(high?)) {
            *own = [low.min(high), high.max(low)];
        }
        Some(())
    }

    fn exact_bound(&self, bound: usize, left: &mut u64) -> Option<Vec<f64>> {
        let gain = |it: &Move| it.outside[bound];
        let (values, noise) = self.strategies(gain, |_| true, |is_first| is_first, left)?;
        // A gain that rounding hides can come in every tick, by any moves that are nearly best.
        let (margin, mut is_near) = (PRECISION * self.spread / 4.0, vec![false; self.moves.len()]);
        for ((_, moves), value) in self.spots.iter().zip(&values) {
            places(moves).for_each(|at| {
                is_near[at] = (self.worth(&self.moves[at], gain, &values) - value).abs() <= margin
            });
        }
        if is_near.iter().filter(|&&is_near| is_near).count() == self.spots.len() {
            return Some(values);
        }
        let (ticks, _) = self.strategies(|_| 1.0, |at| is_near[at], |_| true, left)?;
        let error = 2.0 * noise * ticks.into_iter().fold(0.0, f64::max);
        (error <= margin)
            .then(|| values.iter().map(|value| value + [-error, error][bound]).collect())
    }

    fn worth(&self, it: &Move, gain: impl Fn(&Move) -> f64, values: &[f64]) -> f64 {
        self.rolls[places(&it.rolls)]
            .iter()
            .fold(gain(it), |sum, &(to, chance)| sum + chance * values[to as usize])
    }

    /// The total gain from each position under the best of the moves that are `allowed`, and what
    /// is taken for rounding in a tick. One side changes its moves only when the other has answered the last.
    fn strategies(
        &self,
        gain: impl Fn(&Move) -> f64 + Copy,
        allowed: impl Fn(usize) -> bool,
        wants_more: fn(bool) -> bool,
        left: &mut u64,
    ) -> Option<(Vec<f64>, f64)> {
        let mut chosen = self
            .spots
            .iter()
            .map(|spot| places(&spot.1).find(|&at| allowed(at)))
            .collect::<Option<Vec<_>>>()?;
        loop {
            *left = left.checked_sub(SWEEPS * self.size())?;
            let rows = chosen
                .iter()
                .map(|&at| &self.moves[at])
                .map(|it| (it.leaves, gain(it), &self.rolls[places(&it.rolls)]));
            let values = chain::means(rows, left)?;
            let noise =
                16.0 * f64::EPSILON * values.iter().fold(0.0, |most, value| value.abs().max(most));
            let mut improve = |sign: f64| {
                let (worth, mut has_changed) =
                    (|at: usize| sign * self.worth(&self.moves[at], gain, &values), false);
                for (spot, own) in self
                    .spots
                    .iter()
                    .zip(&mut chosen)
                    .filter(|it| wants_more(it.0.0) == (sign > 0.0))
                {
                    for at in places(&spot.1).filter(|&at| allowed(at)) {
                        if worth(at) > worth(*own) + noise {
                            (*own, has_changed) = (at, true);
                        }
                    }
                }
                has_changed
            };
            if !improve(-1.0) && !improve(1.0) {
                return Some((values, noise));
            }
        }
    }

    /// Whether some choice of moves stays in it for ever.
    fn can_stay(&self, work: &mut Work) -> bool {
        let (count, mut has_changed, mut is_backwards) = (self.spots.len(), true, false);
        let mut stays = vec![true; count];
        while std::mem::take(&mut has_changed) && work.done <= work.most {
            for at in (0..count).map(|at| if is_backwards { count - 1 - at } else { at }) {
                let stays_in = |it: &Move| {
                    it.leaves == 0.0
                        && self.rolls[places(&it.rolls)].iter().all(|roll| stays[roll.0 as usize])
                };
                if stays[at] && !self.moves[places(&self.spots[at].1)].iter().any(stays_in) {
                    (stays[at], has_changed) = (false, true);
                }
            }
            (work.done, is_backwards) = (work.done + self.size(), !is_backwards);
        }
        stays.contains(&true)
    }

    #[inline]
    fn bounds_of(&self, it: &Move) -> Bounds {
        self.rolls[places(&it.rolls)].iter().fold(it.outside, |sums, &(to, chance)| {
            let [low, high] = self.bounds[to as usize];
            [sums[0] + chance * low, sums[1] + chance * high]
        })
    }

    /// Improves each position's bounds in turn, and gives the greatest change and the widest gap.
    fn sweep(&mut self, is_backwards: bool) -> (f64, f64) {
        let (count, mut change, mut gap) = (self.spots.len(), 0.0, 0.0);
        let [greater, less] = [
            |a: f64, b: f64| if b > a { b } else { a },
            |a: f64, b: f64| if b < a { b } else { a },
        ];
        for at in (0..count).map(|at| if is_backwards { count - 1 - at } else { at }) {
            let (is_first, moves) = &self.spots[at];
            let better = |a: Bounds, b: Bounds| match is_first {
                true => [greater(a[0], b[0]), greater(a[1], b[1])],
                false => [less(a[0], b[0]), less(a[1], b[1])],
            };
            let old = self.bounds[at];
            let new = self.moves[places(moves)]
                .iter()
                .map(|it| self.bounds_of(it))
                .reduce(better)
                .unwrap_or(old);
            let new = [greater(old[0], new[0]), less(old[1], new[1])];
            change = greater(change, greater(new[0] - old[0], old[1] - new[1]));
            gap = greater(gap, new[1] - new[0]);
            self.bounds[at] = new;
        }
        (change, gap)
    }

    /// Improves the lower or the upper bounds in the end components in which the side that such a
    /// bound favours can be kept by the other's best moves. It gives the greatest change.
    fn confine(&mut self, bound: usize, work: &mut Work) -> f64 {
        // From here on, more is better for the side that is kept.
        let (sign, is_first) = if bound == 1 { (1.0, true) } else { (-1.0, false) };
        let mut stays = Vec::from_iter(self.moves.iter().map(|it| it.leaves == 0.0));
        for (_, moves) in self.spots.iter().filter(|spot| spot.0 != is_first) {
            let worth = |at: usize| sign * self.bounds_of(&self.moves[at])[1 - bound];
            let least = places(moves).map(worth).fold(f64::INFINITY, f64::min);
            places(moves).for_each(|at| stays[at] &= worth(at) <= least);
        }
        let Some(components) = self.end_components(&mut stays, work) else { return 0.0 };
        let mut best = vec![sign * self.draw; self.spots.len()];
        for (at, (_, moves)) in self.spots.iter().enumerate().filter(|it| it.1.0 == is_first) {
            for it in places(moves).filter(|&at| !stays[at]).map(|at| &self.moves[at]) {
                let away = self.rolls[places(&it.rolls)]
                    .iter()
                    .filter(|roll| components[roll.0 as usize] != components[at]);
                let (chance, sum) =
                    away.fold((it.leaves, it.outside[bound]), |(all, sum), &(to, chance)| {
                        (all + chance, sum + chance * self.bounds[to as usize][bound])
                    });
                best[components[at]] = best[components[at]].max(sign * sum / chance);
            }
        }
        let mut change = 0.0;
        for (at, (_, moves)) in self.spots.iter().enumerate() {
            let gain = sign * self.bounds[at][bound] - best[components[at]];
            if gain > 0.0 && stays[places(moves)].contains(&true) {
                (self.bounds[at][bound], change) = (sign * best[components[at]], gain.max(change));
            }
        }
        change
    }

    /// Leaves only the moves that stay within an end component, and numbers those components.
    fn end_components(&self, stays: &mut [bool], work: &mut Work) -> Option<Vec<usize>> {
        while work.done <= work.most {
            let targets = |at: usize| {
                self.rolls[places(&self.moves[at].rolls)].iter().map(|roll| roll.0 as usize)
            };
            let edges = self
                .spots
                .iter()
                .map(|spot| places(&spot.1).filter(|&at| stays[at]).flat_map(targets).collect());
            let (components, mut has_changed) = (graphs::components(&Vec::from_iter(edges)), false);
            for (from, spot) in self.spots.iter().enumerate() {
                for at in places(&spot.1) {
                    if stays[at] && targets(at).any(|to| components[to] != components[from]) {
                        (stays[at], has_changed) = (false, true);
                    }
                }
            }
            work.done += SWEEPS * self.size();
            if !has_changed {
                return Some(components);
            }
        }
        None
    }
}
