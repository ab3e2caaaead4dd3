//! What is too strong, what is useless, and what a patch changed.
//!
//! Everything here is read off the fights of [`battle`](crate::battle), which also has the
//! rankings. Species meet unevolved and at equal levels, except in [`choose_team`].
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

mod coverage;
mod diff;
#[cfg(feature = "solver")]
mod equilibrium;
mod matchups;
#[cfg(feature = "solver")]
mod report;
#[cfg(feature = "solver")]
mod simplex;
mod team;

pub use coverage::{Coverage, TypeCoverage, coverage};
pub use diff::{Diff, Flip, RankMove, diff};
#[cfg(feature = "solver")]
pub use equilibrium::Share;
pub use matchups::{Dominance, MAX_MATCHUP_SPECIES, Matchups};
#[cfg(feature = "solver")]
pub use report::Report;
pub use team::{Pick, choose_team, counters};

use crate::battle::Standing;

/// Each species' rank from 1, given the standings in file order. Equal wins share a rank, so the
/// order of a file moves nobody.
fn ranks(standings: &[Standing]) -> Vec<usize> {
    let mut wins: Vec<_> = standings.iter().map(|standing| standing.wins).collect();
    wins.sort_unstable_by(|a, b| b.cmp(a));
    standings.iter().map(|own| 1 + wins.partition_point(|&other| other > own.wins)).collect()
}
