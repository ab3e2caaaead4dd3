//! Settles most fights without playing them, by a closed form whose error is bounded.
//!
//! Write `u` for 2^-53, the relative error of one operation. Take a side with `H` Hp that loses
//! `d` a round, both exact, and let `t = H / d`, which is below 2^50.
//!
//! **Rounds.** While the side stands, each subtraction errs by at most `uH`, and the one that
//! fells it has the right sign. If that is round `K`, then `H - Kd <= (K-1)uH` and
//! `H - (K-1)d >= -(K-1)uH`. The second gives `K - 1 <= t / (1 - tu) < 2t`, and so
//! `t(1 - 2tu) <= K < t(1 + 2tu) + 1`. Both bounds rise with `t`, so they also hold for the fight,
//! whose `K` and `t` are the smaller of the two sides'. We widen `t` by `8tu + 64u` of itself,
//! which also covers the few `u` lost in computing it and the bounds.
//!
//! **Hp.** No subtraction errs by more than `u(H + d)`, so after `K` rounds Hp is within
//! `Ku(H + d)` of `H - Kd`. Evaluating that line, or the difference of both sides' lines, in
//! floats adds less than `4Ku` times the sum `S` of both `H` and both `d`. We allow `16KuS`.
//!
//! A line is monotone in `K`, so its values at the two bounds enclose it at the true `K`.
//! Nothing here assumes a level or a formula: where the bounds are wide, more fights are played.

use super::pool::{Batch, Duels, Lanes, PADDING};
use crate::battle::duel::Duel;
use fearless_simd::{dispatch, prelude::*};
use std::iter::zip;

const U: f64 = f64::EPSILON / 2.0;

/// What the closed form knows of a vector of fights.
pub(super) struct Bounds<S: Simd> {
    pub fewest_rounds: S::f64s,
    most_rounds: S::f64s,
    /// How far Hp, or the difference in Hp, can be from its line.
    drift: S::f64s,
}

#[inline(always)]
pub(super) fn bounds<S: Simd>(Lanes { hp, loss }: Lanes<S>) -> Bounds<S> {
    // The smaller quotient, for one division. A near tie may pick the other, within 2u of it.
    let hero_first = (hp[0] * loss[1]).simd_lt(hp[1] * loss[0]);
    let t = hero_first.select(hp[0], hp[1]) / hero_first.select(loss[0], loss[1]);
    let width = t * (t * (8.0 * U) + 64.0 * U);
    let most_rounds = (t + width).ceil();
    let drift = ((hp[0] + hp[1]) + (loss[0] + loss[1])) * (16.0 * U) * most_rounds;
    Bounds { fewest_rounds: (t - width).ceil(), most_rounds, drift }
}

/// Scratch space for [`Batch::leads`].
#[derive(Default)]
pub(crate) struct Leads {
    duels: Duels,
    leads: Vec<f64>,
}

impl Batch<'_> {
    /// For each member from `first` on, a number that is positive if the hero wins, negative if
    /// the member does, and zero for a draw.
    pub fn leads<'b>(&self, first: usize, buffer: &'b mut Leads) -> &'b [f64] {
        dispatch!(self.instructions, simd => leads(simd, self, first, buffer));
        &buffer.leads[..self.len() - first]
    }

    /// Adds the fights from `first` on to the members' `wins` and `losses`, and returns the hero's.
    pub fn tally(
        &self,
        first: usize,
        buffer: &mut Leads,
        wins: &mut [u64],
        losses: &mut [u64],
    ) -> [u64; 2] {
        let leads = self.leads(first, buffer);
        dispatch!(self.instructions, _ => count(leads, &mut wins[first..], &mut losses[first..]))
    }

    /// Shows `play` every member that might end with as much Hp as the record, which `play`
    /// returns. The pool must be sorted by falling Hp.
    pub fn contenders(&self, play: &mut dyn FnMut(usize, Duel) -> f64) {
        dispatch!(self.instructions, simd => contenders(simd, self, play));
    }
}

#[inline(always)]
fn leads<S: Simd>(simd: S, batch: &Batch, first: usize, buffer: &mut Leads) {
    let lanes = S::f64s::LEN;
    let padded = (batch.len() - first).next_multiple_of(lanes);
    let Leads { duels, leads } = buffer;
    batch.start(simd, first..first + padded, duels);
    leads.resize(padded, 0.0);
    for (number, (vector, out)) in
        zip(duels.vectors(simd), leads.chunks_exact_mut(lanes)).enumerate()
    {
        let Lanes { hp, loss } = vector;
        let Bounds { fewest_rounds, most_rounds, drift } = bounds(vector);
        let (ahead, slipping) = (hp[0] - hp[1], loss[0] - loss[1]);
        let (early, late) = (ahead - slipping * fewest_rounds, ahead - slipping * most_rounds);
        early.store_slice(out);
        let settled = early.min(late).simd_gt(drift) | early.max(late).simd_lt(-drift);
        if !settled.all_true() {
            play_unsettled(duels, number * lanes, settled.to_bitmask(), out);
        }
    }
}

/// The compiler turns this loop into vector code by itself.
#[inline(always)]
fn count(leads: &[f64], wins: &mut [u64], losses: &mut [u64]) -> [u64; 2] {
    let [mut won, mut lost] = [0; 2];
    for ((&lead, wins), losses) in leads.iter().zip(wins).zip(losses) {
        let (ahead, behind) = (u64::from(lead > 0.0), u64::from(lead < 0.0));
        won += ahead;
        lost += behind;
        *wins += behind;
        *losses += ahead;
    }
    [won, lost]
}

#[cold]
fn play_unsettled(duels: &Duels, start: usize, settled: u64, leads: &mut [f64]) {
    for (lane, lead) in leads.iter_mut().enumerate().filter(|(lane, _)| settled >> lane & 1 == 0) {
        let duel = duels.get(start + lane);
        // Equal sides stay equal, however long they fight.
        let is_mirrored = duel.loss[0] == duel.loss[1] && duel.hp[0] == duel.hp[1];
        let [hero, opponent] = if is_mirrored { duel.hp } else { duel.finish().0 };
        *lead = hero - opponent;
    }
}

#[inline(always)]
fn contenders<S: Simd>(simd: S, batch: &Batch, play: &mut dyn FnMut(usize, Duel) -> f64) {
    let (mut record, mut duels) = (f64::NEG_INFINITY, Duels::default());
    for first in (0..batch.len()).step_by(PADDING) {
        if batch.hp(first) <= record {
            // Everyone loses some Hp, and nobody from here on starts with more.
            return;
        }
        batch.start(simd, first..first + PADDING, &mut duels);
        for (vector, start) in zip(duels.vectors(simd), (0..).step_by(S::f64s::LEN)) {
            let Bounds { fewest_rounds, drift, .. } = bounds(vector);
            let ceiling = vector.hp[1] - vector.loss[1] * fewest_rounds + drift;
            if ceiling.simd_ge(record).any_true() {
                for (at, &ceiling) in zip(start.., ceiling.as_slice()) {
                    if ceiling >= record && first + at < batch.len() {
                        record = play(first + at, duels.get(at));
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::battle::batch::Instructions;

    fn bounds_of<S: Simd>(simd: S, Duel { hp, loss }: Duel) -> [f64; 3] {
        let [hp, loss] = [hp, loss].map(|sides| sides.map(|side| S::f64s::splat(simd, side)));
        let Bounds { fewest_rounds, most_rounds, drift } = bounds::<S>(Lanes { hp, loss });
        [fewest_rounds[0], most_rounds[0], drift[0]]
    }

    /// Losses divide Hp almost exactly, so rounding alone decides the last round.
    #[test]
    fn the_bounds_enclose_the_real_fight() {
        let (mut rng, mut misjudged) = (fastrand::Rng::with_seed(3), 0);
        for _ in 0..20_000 {
            let magnitude = rng.u32(1..=50);
            let hp = [(); 2].map(|()| rng.u64(1..1 << magnitude) as f64);
            let loss = hp.map(|hp| hp / hp.powf(rng.f64()).floor());
            let duel = Duel { hp, loss };
            let (left, rounds) = duel.jump(u64::MAX);
            let rounds = rounds as f64;
            let [fewest, most, drift] = dispatch!(Instructions::new(), s => bounds_of(s, duel));
            assert!((fewest..=most).contains(&rounds), "{duel:?}");
            let line = (hp[0] - hp[1]) - (loss[0] - loss[1]) * rounds;
            assert!((line - (left[0] - left[1])).abs() <= drift, "{duel:?}");
            assert!((hp[1] - loss[1] * rounds - left[1]).abs() <= drift, "{duel:?}");
            misjudged += u32::from((hp[0] / loss[0]).min(hp[1] / loss[1]).ceil() != rounds);
        }
        assert!(misjudged > 1000, "the bare quotient should often be wrong here");
    }
}
