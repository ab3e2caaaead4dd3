//! What is worked out about a timed program for callers that play very many of its ticks: what a moment
//! consists of, its gates, the range of its numbers, and its likely slips.
//!
//! What the relations mean is the caller's business.

pub mod ground;
mod layout;
mod range;
mod slips;

pub use super::store::Word;
pub use layout::{Id, Layout};
pub use range::Range;

/// Whether every program reads a compound of this name and arity as arithmetic.
pub fn is_arithmetic(name: &str, arity: usize) -> bool {
    let operator = super::vocabulary::Operator::named(name, arity);
    name.len() > 2 && operator.is_some_and(|operator| !operator.needs_math())
}
