//! Offers battles, charts and grids to rules as host predicates.

pub(crate) mod battle;
pub mod grid;
