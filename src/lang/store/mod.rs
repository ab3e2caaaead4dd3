//! Where facts live.
//!
//! Every value is one 32-bit [`Word`]. A relation groups its rows by all columns but one, the
//! *leaf*, and keeps each group's leaves as a [`Set`], which turns into a bitmap when it is dense.
//! That one layout removes duplicates, answers lookups, and lets a join move a whole set at once.
//! Nothing here knows about rules.

mod index;
mod keys;
mod relation;
mod set;
mod values;

pub(super) use index::Index;
pub(super) use keys::Keys;
pub(super) use relation::{Relation, Route};
pub(super) use set::Set;
pub(super) use values::{Values, View, Word};

/// Spreads every bit of `value` over the whole result.
#[inline(always)]
pub(super) fn mix(value: u64) -> u64 {
    let product = u128::from(value) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}
