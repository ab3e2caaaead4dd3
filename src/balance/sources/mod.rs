//! The sources of shares: the bundled fight, a formula written as rules, and simulated plays.
//!
//! The rest of `balance` does not know which of them filled a table, only how far each share may be off.

mod fight;
mod formula;
mod playoff;
mod roster_world;
mod slips;

pub use fight::{
    BundledFight, Coverage, Diff, Flip, Pick, RankMove, TypeCoverage, choose_team, counters,
    coverage, diff,
};
pub use formula::Formula;
pub use playoff::Playoff;
