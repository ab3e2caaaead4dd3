//! Offers battles, charts and grids to rules as host predicates.

pub mod battle;
#[cfg(feature = "solver")]
pub mod chart;
pub mod grid;
