//! Where the random choices of a simulation come from. Every engine follows this file, so all play
//! the same plays for a seed, on any processor and any number of threads.
//!
//! - **Lanes.** N plays are dealt to [`lanes`]`(N)` lanes: lane `l` of `L` plays numbers `l`,
//!   `l + L`, `l + 2L` and so on, each to its end. A *block* is 64 lanes in a row. A play that has a
//!   lane of its own rolls the same dice whatever the other plays do, so all those of a varied game have one.
//! - **Steps.** A lane counts its steps from 0 through all its plays. Each position that it stands
//!   at takes one, the last of a play included, so a play of `k` ticks takes `k + 1`.
//! - **Bits.** [`Source::word`] hashes the seed, the block, the step, the chooser, the attempt and a
//!   bit's position to 64 bits, one for each lane of the block. An engine that runs a block side by
//!   side gets a bit for all its lanes from one hash.
//! - **Numbers.** A number below `count` is made of just enough bits, the lowest first. While it is
//!   not below `count`, the next attempt makes another. A count of 1 needs no bit.
//! - **Choices.** A random player takes the move with that number, in the total order. With weights
//!   the number is below the sum of the [`whole_weights`], and counts down through them.
//! - **Seeds.** `random/3` and a searching player get theirs from [`play_seed`].

use crate::Value;

/// The lanes of a block.
pub(super) const BLOCK: u64 = 64;

/// Up to so many plays have a lane each.
const FEW_PLAYS: u64 = 1 << 16;
/// For more, lanes come in groups that fill a vector engine, as long as each lane gets this many plays.
const GROUP: u64 = 1_024;
const LEAST_SHARE: u64 = 32;
const MOST_GROUPS: u64 = 256;

/// How many lanes share so many plays.
pub(super) fn lanes(plays: u64) -> u64 {
    if plays <= FEW_PLAYS {
        plays
    } else {
        GROUP * (plays / (GROUP * LEAST_SHARE)).min(MOST_GROUPS)
    }
}

/// SplitMix64's output number `counter + 1` from the state `key`.
#[inline(always)]
#[doc(hidden)]
pub fn stir(key: u64, counter: u64) -> u64 {
    let mut z = key.wrapping_add(counter.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// The seed of `random/3` in one play. It has 53 bits, so that any reader of JSON keeps it whole.
pub(super) fn play_seed(seed: u64, play: u64) -> u64 {
    stir(stir(stir(seed, 0), 0), play) >> 11
}

/// What stands for a player or a die in a hash. It depends on its name alone.
pub(super) fn chooser_key(who: &Value) -> u64 {
    who.to_string().bytes().fold(0, |key, byte| stir(key, byte.into()))
}

/// All the bits of a block of lanes.
#[derive(Clone, Copy)]
pub(super) struct Stream(u64);

impl Stream {
    #[inline(always)]
    pub fn new(seed: u64, block: u64) -> Self {
        Self(stir(stir(stir(seed, 0), 1), block))
    }

    #[inline(always)]
    pub fn at(self, step: u64, chooser: u64) -> Source {
        Source(stir(stir(self.0, step), chooser))
    }
}

/// The bits of one chooser at one step, for a block of lanes.
#[derive(Clone, Copy)]
pub(super) struct Source(u64);

impl Source {
    #[inline(always)]
    pub fn new(seed: u64, block: u64, step: u64, chooser: u64) -> Self {
        Stream::new(seed, block).at(step, chooser)
    }

    /// Bit `l` of this belongs to lane `l` of the block.
    #[inline(always)]
    pub fn word(self, attempt: u64, position: u32) -> u64 {
        stir(self.0, attempt * 64 + u64::from(position))
    }

    /// One lane's number below `count`, which is at least 1.
    #[inline]
    pub fn below(self, lane: u64, count: u64) -> u64 {
        let (bits, mut attempt) = (u64::BITS - (count - 1).leading_zeros(), 0);
        // Each attempt is as likely as not to serve.
        loop {
            let (mut number, mut at) = (0, bits);
            while at > 0 && number << at < count {
                at -= 1;
                number = number << 1 | self.word(attempt, at) >> (lane % BLOCK) & 1;
            }
            if number << at < count {
                return number;
            }
            attempt += 1;
        }
    }
}

/// A series of numbers, for choices that only one piece of code makes.
#[derive(Default)]
pub(super) struct Dice {
    seed: u64,
    drawn: u64,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { seed: stir(seed, 0), drawn: 0 }
    }

    pub fn below(&mut self, count: u64) -> u64 {
        self.drawn += 1;
        ((u128::from(stir(self.seed, self.drawn)) * u128::from(count)) >> 64) as u64
    }

    pub fn one_of<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len() as u64) as usize)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|at| items.swap(at, self.below(at as u64 + 1) as usize));
    }

    /// A number from 0 up to 1, but not 1.
    pub fn share(&mut self) -> f64 {
        self.below(1 << 53) as f64 / (1_u64 << 53) as f64
    }

    /// A standard normal number.
    pub fn normal(&mut self) -> f64 {
        (-2.0 * libm::log(1.0 - self.share())).sqrt()
            * libm::cos(std::f64::consts::TAU * self.share())
    }
}

/// Weights as integers. Whole ones up to 2^32 stay as they are. Otherwise all are scaled so that
/// the greatest is 2^32, and rounded up.
pub(super) fn whole_weights(weights: &[f64]) -> impl Iterator<Item = u64> + Clone {
    const MOST: f64 = (1_u64 << 32) as f64;
    let whole = weights.iter().all(|&weight| weight <= MOST && weight as i64 as f64 == weight);
    let greatest = if whole { 0.0 } else { weights.iter().copied().fold(0.0, f64::max) };
    let scale = move |weight: f64| if whole { weight } else { (weight / greatest * MOST).ceil() };
    weights.iter().map(move |&weight| scale(weight) as i64 as u64)
}

/// The place of one of `weights`, given a way to draw below a count. If all are 0, all are alike.
#[inline]
pub(super) fn weighted(weights: &[f64], below: impl FnOnce(u64) -> u64) -> usize {
    if weights.iter().fold(true, |are_ones, &weight| are_ones & (weight == 1.0)) {
        return below(weights.len() as u64) as usize;
    }
    // Small whole weights, as most are, need no second pass to tell.
    let (mut total, mut are_small) = (0, true);
    for &weight in weights {
        // Adding this leaves a whole number below 2^32 in the lowest bits.
        let bits = (weight + (1_u64 << 52) as f64).to_bits() as u32;
        (total, are_small) = (total + u64::from(bits), are_small & (f64::from(bits) == weight));
    }
    if !are_small {
        let number = below(whole_weights(weights).sum());
        return place(whole_weights(weights), number);
    }
    match total {
        0 => below(weights.len() as u64) as usize,
        _ => place(weights.iter().map(|&weight| weight as u32 as u64), below(total)),
    }
}

/// How many of some weights a number is beyond, counting down through them.
#[inline]
fn place(weights: impl Iterator<Item = u64>, number: u64) -> usize {
    let passed = |(sum, count), weight| (sum + weight, count + usize::from(sum + weight <= number));
    weights.fold((0, 0), passed).1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_even_over_lanes_steps_and_choosers() {
        for count in [1, 2, 3, 5, 8, 9] {
            let mut pairs = vec![0.0; (count * count) as usize];
            for (step, lane) in (0..300).flat_map(|step| (0..128).map(move |lane| (step, lane))) {
                let draw = |who| Source::new(7, lane / BLOCK, step, who).below(lane, count);
                pairs[(draw(1) * count + draw(2)) as usize] += 1.0;
            }
            let (cells, expected) = (pairs.len() as f64, 300.0 * 128.0 / pairs.len() as f64);
            let chi: f64 = pairs.iter().map(|seen| (seen - expected).powi(2) / expected).sum();
            assert!(chi < cells + 5.0 * (2.0 * cells).sqrt(), "{count}: {chi}");
        }
    }

    #[test]
    fn weights_are_counted_down() {
        let picks = [0, 1, 2, 3].map(|number| weighted(&[1.0, 0.0, 3.0], |_| number));
        assert_eq!(picks, [0, 2, 2, 2]);
        assert_eq!(weighted(&[0.0, 0.0], |count| count - 1), 1);
        assert_eq!(weighted(&[1.0; 3], |count| count - 1), 2);
        assert_eq!(Vec::from_iter(whole_weights(&[0.25, 0.0, 0.5])), [1 << 31, 0, 1 << 32]);
    }

    #[test]
    fn lanes_depend_on_the_plays_alone() {
        let counts = [0, 5, 1_024, 65_535, 100_000, u64::MAX].map(lanes);
        assert_eq!(counts, [0, 5, 1_024, 65_535, 3_072, 262_144]);
    }
}
