//! Plays whole fights in vector lanes.

use super::pool::{Duels, Gauntlet};
use crate::battle::duel::{Duel, SHORT_FIGHT};
use fearless_simd::{dispatch, prelude::*};

/// Vectors played side by side, so that one subtracts while another waits for its result.
const INTERLEAVED: usize = 4;

/// How each fight of a gauntlet ended, in the order of the pool.
pub(crate) struct Endings {
    hp: [Vec<f64>; 2],
    rounds: Vec<u64>,
}

impl Endings {
    /// The Hp left, the hero's first, and the rounds.
    pub fn into_iter(self) -> impl Iterator<Item = ([f64; 2], u64)> {
        let [hero, opponent] = self.hp;
        hero.into_iter().zip(opponent).map(<[f64; 2]>::from).zip(self.rounds)
    }
}

impl Gauntlet<'_> {
    /// Plays every fight to its end.
    pub fn simulate(&self) -> Endings {
        dispatch!(self.instructions, simd => simulate(simd, self))
    }
}

#[inline(always)]
fn simulate<S: Simd>(simd: S, gauntlet: &Gauntlet) -> Endings {
    let lanes = S::f64s::LEN;
    let padded = gauntlet.len().next_multiple_of(INTERLEAVED * lanes);
    let mut hp = [Vec::with_capacity(padded), Vec::with_capacity(padded)];
    let mut rounds = Vec::with_capacity(padded);
    for start in (0..padded).step_by(INTERLEAVED * lanes) {
        let mut block = [
            gauntlet.duels(simd, start),
            gauntlet.duels(simd, start + lanes),
            gauntlet.duels(simd, start + 2 * lanes),
            gauntlet.duels(simd, start + 3 * lanes),
        ];
        let (played, finished) = play(simd, &mut block);
        for (duels, played) in block.into_iter().zip(played) {
            hp[0].extend_from_slice(duels.hp[0].as_slice());
            hp[1].extend_from_slice(duels.hp[1].as_slice());
            rounds.extend_from_slice(played.cast_unsigned().as_slice());
        }
        if !finished {
            for at in start..rounds.len().min(gauntlet.len()) {
                let duel = Duel { hp: [hp[0][at], hp[1][at]], ..gauntlet.duel(at) };
                if !duel.is_over() {
                    let more;
                    ([hp[0][at], hp[1][at]], more) = duel.jump(u64::MAX);
                    rounds[at] += more;
                }
            }
        }
    }
    rounds.truncate(gauntlet.len());
    Endings { hp, rounds }
}

/// Plays up to [`SHORT_FIGHT`] rounds. Returns each lane's rounds, and whether all have ended.
#[inline(always)]
fn play<S: Simd>(simd: S, block: &mut [Duels<S>; INTERLEAVED]) -> ([S::i64s; INTERLEAVED], bool) {
    let zero = S::f64s::splat(simd, 0.0);
    let mut rounds = [S::i64s::splat(simd, 1); INTERLEAVED];
    for Duels { hp, loss } in block.iter_mut() {
        *hp = [hp[0] - loss[0], hp[1] - loss[1]];
    }
    for _ in 1..SHORT_FIGHT {
        let mut any = S::mask64s::splat(simd, false);
        for (Duels { hp, loss }, rounds) in block.iter_mut().zip(&mut rounds) {
            let going = hp[0].min(hp[1]).simd_gt(zero);
            // A lane that has ended loses 0, which changes no bit. A true lane is -1.
            hp[0] -= going.select(loss[0], zero);
            hp[1] -= going.select(loss[1], zero);
            *rounds -= going.to_vector();
            any |= going;
        }
        if !any.any_true() {
            return (rounds, true);
        }
    }
    (rounds, false)
}
