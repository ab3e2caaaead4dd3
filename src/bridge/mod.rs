//! Offers battles, charts and grids to rules as host predicates.

pub mod battle;
pub mod grid;
