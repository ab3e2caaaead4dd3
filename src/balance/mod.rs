//! What is too strong, what is useless, what a patch changed, and what to change next.
//!
//! All of it is read off [`Matchups`]: each entrant's **share** against each other, from 0
//! (always loses) to 1.
//! Those come from a [`Formula`], from the simulated plays of a
//! [`Playoff`], from [`Results`] of real play, from any
//! function, or from the fights of [`battle`](crate::battle):
//!
//! ```
//! use ludolog::{balance::Matchups, battle::Battles, facts::Facts};
//!
//! let battles = Battles::new(Facts::classic());
//! let magikarp = battles.facts().find_species("magikarp")?;
//! let matchups = Matchups::new(&battles, 50)?;
//! assert!(matchups.dominated().any(|found| found.species == magikarp));
//! # Ok::<(), ludolog::Error>(())
//! ```

mod bounds;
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
mod sources;
mod tune;
mod versions;

pub use compare::{Change, Comparison, Move, Reversal, changes};
pub use contest::Contest;
pub use dominance::Dominance;
#[cfg(feature = "solver")]
pub use equilibrium::Share;
pub use matchups::{MAX_MATCHUP_SPECIES, Matchups};
pub use pairs::MAX_ENTRANTS;
pub use records::Record;
#[cfg(feature = "solver")]
pub use report::Report;
pub use results::Results;
pub use sources::{
    BundledFight, Coverage, Diff, Flip, Formula, Pick, Playoff, RankMove, TypeCoverage,
    choose_team, counters, coverage, diff,
};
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
