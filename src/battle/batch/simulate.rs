//! Plays whole fights in vector lanes.
//!
//! The estimate says how many rounds each fight lasts at least, which is nearly always how many
//! it lasts. Lanes play that many without looking at their Hp, so no subtraction waits for a
//! comparison. Whoever is left standing, and any long fight, is finished singly.

use super::estimate::bounds;
use super::pool::{Batch, Duels};
use crate::battle::duel::SHORT_FIGHT;
use fearless_simd::{dispatch, prelude::*};
use std::iter::zip;
use std::ops::Range;

/// Vectors played side by side, so that one subtracts while another waits for its result.
const INTERLEAVED: usize = 4;

/// How each fight of a batch ended, in the order of the pool. Reused from one to the next.
#[derive(Default)]
pub(crate) struct Endings {
    pub duels: Duels,
    pub rounds: Vec<i64>,
}

impl Batch<'_> {
    /// Plays every fight to its end. `endings` may end with some spare entries.
    pub fn simulate(&self, endings: &mut Endings) {
        dispatch!(self.instructions, simd => simulate(simd, self, endings));
    }
}

#[inline(always)]
fn simulate<S: Simd>(simd: S, batch: &Batch, Endings { duels, rounds }: &mut Endings) {
    let (lanes, block) = (S::f64s::LEN, INTERLEAVED * S::f64s::LEN);
    let padded = batch.len().next_multiple_of(block);
    batch.start(simd, 0..padded, duels);
    rounds.resize(padded, 0);
    let zero = S::f64s::splat(simd, 0.0);
    for (vector, rounds) in zip(duels.vectors(simd), rounds.chunks_exact_mut(lanes)) {
        let fewest = bounds(vector).fewest_rounds.max(zero);
        whole::<S>(fewest.simd_le(SHORT_FIGHT as f64).select(fewest, zero)).store_slice(rounds);
    }
    for start in (0..padded).step_by(block) {
        let Duels { hp: [hp0, hp1], loss: [loss0, loss1] } = duels;
        let range = start..start + block;
        let hp = [&mut hp0[range.clone()], &mut hp1[range.clone()]];
        let loss = [&loss0[range.clone()], &loss1[range.clone()]];
        if !play(simd, hp, loss, &rounds[range.clone()]) {
            finish_singly(duels, rounds, range);
        }
    }
}

/// Plays each lane of a block for its number of rounds, and tells whether all have then ended.
#[inline(always)]
fn play<S: Simd>(simd: S, out: [&mut [f64]; 2], loss: [&[f64]; 2], rounds: &[i64]) -> bool {
    let longest = rounds.iter().fold(0, |longest, &rounds| longest.max(rounds as u32));
    let rounds: [S::i64s; INTERLEAVED] = load(simd, rounds);
    let mut hp: [[S::f64s; INTERLEAVED]; 2] = [load(simd, out[0]), load(simd, out[1])];
    let loss: [[S::f64s; INTERLEAVED]; 2] = [load(simd, loss[0]), load(simd, loss[1])];
    let zero = S::f64s::splat(simd, 0.0);
    let (mut round, one) = (S::i64s::splat(simd, 0), S::i64s::splat(simd, 1));
    for _ in 0..longest {
        for v in 0..INTERLEAVED {
            // A lane that has had its rounds loses 0, which changes no bit.
            let going = round.simd_lt(rounds[v]);
            hp[0][v] -= going.select(loss[0][v], zero);
            hp[1][v] -= going.select(loss[1][v], zero);
        }
        round += one;
    }
    let (lanes, mut standing) = (S::f64s::LEN, zero);
    for v in 0..INTERLEAVED {
        hp[0][v].store_slice(&mut out[0][v * lanes..][..lanes]);
        hp[1][v].store_slice(&mut out[1][v * lanes..][..lanes]);
        standing = standing.max(hp[0][v].min(hp[1][v]));
    }
    standing.simd_le(zero).all_true()
}

#[cold]
fn finish_singly(duels: &mut Duels, rounds: &mut [i64], range: Range<usize>) {
    for at in range {
        let ([hero, member], more) = duels.get(at).jump(u64::MAX);
        (duels.hp[0][at], duels.hp[1][at]) = (hero, member);
        rounds[at] += more.cast_signed();
    }
}

#[inline(always)]
fn load<S: Simd, V: SimdBase<S>>(simd: S, block: &[V::Element]) -> [V; INTERLEAVED] {
    let mut vectors = [V::from_slice(simd, &block[..V::LEN]); INTERLEAVED];
    for (v, vector) in vectors.iter_mut().enumerate() {
        *vector = V::from_slice(simd, &block[v * V::LEN..][..V::LEN]);
    }
    vectors
}

/// Converts whole numbers below 2^52, which AVX2 has no instruction for.
#[inline(always)]
fn whole<S: Simd>(floats: S::f64s) -> S::i64s {
    const UNIT_SPACING: f64 = (1u64 << 52) as f64;
    ((floats + UNIT_SPACING).to_bits() - UNIT_SPACING.to_bits()).cast_signed()
}
