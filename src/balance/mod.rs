//! What follows from a table of shares: rankings, dominance, the equilibrium, diffs and tuning.
//!
//! A **share** is how one entrant does against another, from 0 (always loses) to 1. Nothing here
//! knows whether a fight, a formula or a game gave it; `bridge::balance` has those.

mod compare;
mod contest;
mod dominance;
mod doubt;
#[cfg(feature = "solver")]
mod equilibrium;
mod matchups;
mod pairs;
mod records;
#[cfg(feature = "solver")]
mod report;
mod results;
#[cfg(feature = "solver")]
mod simplex;
mod tune;

pub use compare::{Change, Comparison, Move, Reversal, changes};
pub use contest::Contest;
pub use dominance::Dominance;
#[cfg(feature = "solver")]
pub use equilibrium::Share;
pub use matchups::{MAX_ENTRANTS, MAX_MATCHUP_SPECIES, Matchups};
pub use records::Record;
#[cfg(feature = "solver")]
pub use report::Report;
pub use results::Results;
pub use tune::{Tuning, even_out, tune};

pub(crate) use doubt::{Doubt, Games};
pub(crate) use matchups::Decided;
pub(crate) use pairs::{Pairs, Row};
pub(crate) use records::ranks;
#[cfg(feature = "solver")]
pub(crate) use report::Fought;

/// Shares and scores that are closer than this differ only by rounding.
const ROUNDING: f64 = 1e-12;

/// Rounds off the noise of adding floats, so that equal results are equal.
fn rounded(value: f64) -> f64 {
    (value * 1e12).round() / 1e12 + 0.0
}
