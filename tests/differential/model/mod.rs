//! A second implementation of the rule language, which shares only `Value` with the engine.
//!
//! Programs are generated as trees, evaluated naively as trees, and printed for the engine.

pub mod generate;
pub mod naive;
pub mod primitives;
mod print;
pub mod search;
pub mod tree;

pub use primitives::host_predicates;
