//! Hashes of values and rows that are the same on every platform, whatever their words are.
//!
//! Peers compare these across machines, so they must stay exactly as they are.

use super::{Index, Values, View, Word};

/// Mixes one more number into a hash.
#[inline(always)]
pub(crate) fn blend(hash: u64, input: u64) -> u64 {
    let z = (hash.rotate_left(23) ^ input).wrapping_add(0x2545_f491_4f6c_dd1d);
    let z = (z ^ (z >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    let z = (z ^ (z >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    z ^ (z >> 32)
}

pub(crate) fn text_digest(text: &str) -> u64 {
    let number = |bytes: &[u8]| bytes.iter().fold(0, |all, &byte| all << 8 | u64::from(byte));
    text.as_bytes().chunks(8).map(number).fold(blend(3, text.len() as u64), blend)
}

impl Values {
    /// The hash of a value whose parts are interned.
    pub(super) fn digest_of(&self, view: View) -> u64 {
        let all = |kind: u64, parts: &[Word]| {
            parts.iter().map(|&part| self.digest(part)).fold(kind, blend)
        };
        match view {
            View::Int(int) => blend(1, int as u64),
            View::Float(float) => blend(2, float.0.to_bits()),
            View::Symbol(text) => text_digest(text),
            View::Nil => 4,
            View::Cons(head, tail) => all(5, &[head, tail]),
            View::Tuple(parts) => all(6, parts),
            View::Compound(name, args) => all(blend(7, self.digest(name)), args),
        }
    }

    pub fn row_digest(&self, row: &[Word]) -> u64 {
        row.iter().map(|&word| self.digest(word)).fold(8, blend)
    }

    /// The sum of the rows' hashes, to which a row can be added and from which one can be taken.
    pub fn sum(&self, rows: &Index) -> u64 {
        let mut sum = 0_u64;
        rows.for_each_row(|row| sum = sum.wrapping_add(self.row_digest(row)));
        sum
    }
}
