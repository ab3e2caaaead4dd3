//! Plays a timed program from any moment, for callers that visit very many.
//!
//! A [`World`](super::World) derives all of a tick and keeps it for questions. A [`Stepper`] derives
//! only what is asked for, speaks in words, and can pack a moment into a few bytes and go back to
//! it. It runs the same strata with the same evaluator. What the relations mean is the caller's
//! business.

mod fired;
pub mod ground;
mod layout;
mod memo;
mod pack;
mod plans;
mod range;
mod slips;
mod stepper;

pub use super::store::Word;
pub use fired::Unfired;
pub use layout::{Id, Layout};
pub use range::Range;
pub use stepper::{Frame, Stepper};

/// Whether every program reads a compound of this name and arity as arithmetic.
pub fn is_arithmetic(name: &str, arity: usize) -> bool {
    let operator = super::vocabulary::Operator::named(name, arity);
    name.len() > 2 && operator.is_some_and(|operator| !operator.needs_math())
}
