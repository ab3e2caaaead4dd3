//! Results in the shapes of the command line's JSON, for `serde_json`.
//!
//! An [`Explanation`](crate::lang::Explanation) and the results of [`game`](crate::game) need nothing
//! from here: they serialize to those shapes themselves.

mod balance;
mod grid;
mod rules;
#[cfg(feature = "solver")]
mod solver;

pub use balance::{change, coverage, fight, tuning};
pub use grid::{chase, route, verdict};
pub use rules::{profile, test, write_answers, write_relations};
#[cfg(feature = "solver")]
pub use solver::{combination, conflict, lp, type_profile};
