//! The relations that are derived from the facts, as crepe rules.
//!
//! The rules run on demand, over the part of the facts that a question can reach: one fight does
//! not pay for every pair of typings, nor one evolution for the whole closure. crepe returns hash
//! sets, so every result is sorted or placed by its key before it leaves this module.

mod evolution;
mod multipliers;

pub(crate) use evolution::Evolutions;
pub(crate) use multipliers::Multipliers;
