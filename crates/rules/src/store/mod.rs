//! Where facts live.
//!
//! Every value is one 32-bit [`Word`]. A relation groups its rows by all columns but one, the
//! *leaf*, and keeps each group's leaves as a [`Set`], which turns into a bitmap when it is dense.
//! That one layout removes duplicates, answers lookups, and lets a join move a whole set at once.
//! Only a lookup that leaves several columns open needs another, the [`Listing`], and one by
//! a range or a computed key a third, the [`Sorted`].
//! Versions of a relation share storage, so a change costs its own size and leaves the old version whole.
//! Nothing here knows about rules.

mod bitmap;
mod delta;
mod digest;
mod gather;
mod index;
mod keys;
mod leaves;
mod listing;
mod pages;
mod relation;
mod set;
mod sorted;
mod values;

pub(super) use delta::Delta;
pub(super) use digest::{blend, text_digest};
pub(super) use index::Index;
pub(super) use keys::Keys;
pub(super) use leaves::Leaves;
pub(super) use listing::Listing;
pub(super) use relation::{Relation, Route};
pub(super) use set::Set;
pub(super) use sorted::{Extent, LEVELS, ODD, Runs, Sorted};
pub use values::Word;
pub(super) use values::{Made, Values, View};

/// A layer joins its base once that is no more than this many times its size.
const RATIO: usize = if cfg!(test) { 3 } else { 32 };

/// Evaluates an expression in one copy for each common length of `key`, so that each is unrolled.
macro_rules! with_width {
    ($key:ident, $use_key:expr) => {
        match $key.len() {
            1 => $use_key,
            2 => $use_key,
            _ => $use_key,
        }
    };
}
pub(super) use with_width;

/// Loops over the first `width` words of each of `len` rows, in one copy for each common width.
macro_rules! for_keys {
    ($key:ident in $rows:expr, $len:expr, $width:expr => $body:expr) => {{
        let (rows, len): (&[Word], usize) = ($rows, $len);
        let stride = rows.len().checked_div(len).unwrap_or(0);
        match $width {
            1 => {
                for $key in (0..len).map(|row| &rows[row * stride..][..1]) {
                    $body
                }
            }
            2 => {
                for $key in (0..len).map(|row| &rows[row * stride..][..2]) {
                    $body
                }
            }
            width => {
                for $key in (0..len).map(|row| &rows[row * stride..][..width]) {
                    $body
                }
            }
        }
    }};
}
use for_keys;

/// Spreads every bit of `value` over the whole result.
#[inline(always)]
pub(super) fn mix(value: u64) -> u64 {
    let product = u128::from(value) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}
