//! Offers rosters, battles, charts and grids to rules as host predicates.
//!
//! Take one module's predicates, or all of them through a [`Loader`].

pub mod battle;
#[cfg(feature = "solver")]
pub mod chart;
pub mod grid;
mod letter_case;
pub(crate) mod loader;
pub mod roster;

pub(crate) use letter_case::case_warnings;
pub use loader::Loader;
pub(crate) use loader::predicates;
