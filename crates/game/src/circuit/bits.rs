//! One bit for each of many plays.
//!
//! The loops over words are plain Rust. They become vector code where they are inlined into a
//! `dispatch!`, and are the portable path elsewhere.

use std::ops::{BitAnd, BitOr, BitXor, Not};

pub(super) const WORDS: usize = 16;
pub(super) const LANES: usize = 64 * WORDS;

/// What a wire carries.
pub(super) trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    fn splat(on: bool) -> Self;
    fn any(self) -> bool;
}

impl Bits for bool {
    #[inline(always)]
    fn splat(on: bool) -> Self {
        on
    }

    #[inline(always)]
    fn any(self) -> bool {
        self
    }
}

/// As many lanes as keep a vector unit busy.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Wide(pub [u64; WORDS]);

impl Wide {
    pub const NONE: Self = Self([0; WORDS]);

    #[inline(always)]
    pub fn of(mut word: impl FnMut(usize) -> u64) -> Self {
        let mut bits = Self::NONE;
        for at in 0..WORDS {
            bits.0[at] = word(at);
        }
        bits
    }

    #[inline(always)]
    pub fn count(self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }
}

/// A bit for each of some lanes. Lane `l` is bit `l % 64` of word `l / 64`.
pub(super) trait Lanes: Bits {
    fn words(&self) -> &[u64];
    fn words_mut(&mut self) -> &mut [u64];

    #[inline(always)]
    fn flip(&mut self, lane: usize) {
        self.words_mut()[lane / 64] ^= 1 << (lane % 64);
    }

    /// Sets from 1 to 64 lanes in a row, which lie in one word.
    #[inline(always)]
    fn raise(&mut self, first: usize, count: usize) {
        self.words_mut()[first / 64] |= u64::MAX >> (64 - count) << (first % 64);
    }
}

impl Lanes for Wide {
    #[inline(always)]
    fn words(&self) -> &[u64] {
        &self.0
    }

    #[inline(always)]
    fn words_mut(&mut self) -> &mut [u64] {
        &mut self.0
    }
}

impl Lanes for u64 {
    #[inline(always)]
    fn words(&self) -> &[u64] {
        std::slice::from_ref(self)
    }

    #[inline(always)]
    fn words_mut(&mut self) -> &mut [u64] {
        std::slice::from_mut(self)
    }
}

impl Bits for u64 {
    #[inline(always)]
    fn splat(on: bool) -> Self {
        Self::from(on).wrapping_neg()
    }

    #[inline(always)]
    fn any(self) -> bool {
        self != 0
    }
}

/// Calls `visit` with the place of each bit that is set.
#[inline(always)]
pub(super) fn each_one(words: &[u64], mut visit: impl FnMut(usize)) {
    for (at, mut word) in words.iter().copied().enumerate() {
        while word != 0 {
            visit(64 * at + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}

/// Mirrors each square of 64 by 64 bits that the rows have side by side.
#[inline(always)]
pub(super) fn transpose(rows: &mut [Wide; 64]) {
    let mut mask = u64::MAX;
    for half in [32, 16, 8, 4, 2, 1] {
        mask ^= mask << half;
        for low in (0..64).filter(|row| row & half == 0) {
            let (a, b) = (rows[low], rows[low + half]);
            let moved = Wide::of(|at| (a.0[at] >> half ^ b.0[at]) & mask);
            rows[low] = Wide::of(|at| a.0[at] ^ moved.0[at] << half);
            rows[low + half] = b ^ moved;
        }
    }
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl $name for Wide {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for at in 0..WORDS {
                    self.0[at] = self.0[at].$method(other.0[at]);
                }
                self
            }
        }
    };
}

operator!(BitAnd, bitand);
operator!(BitOr, bitor);
operator!(BitXor, bitxor);

impl Not for Wide {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(true)
    }
}

impl Bits for Wide {
    #[inline(always)]
    fn splat(on: bool) -> Self {
        Self([u64::from(on).wrapping_neg(); WORDS])
    }

    #[inline(always)]
    fn any(self) -> bool {
        let mut all = 0;
        for word in self.0 {
            all |= word;
        }
        all != 0
    }
}
