//! A Datalog-style relational engine for game rules.

pub mod balance;
pub mod battle;
pub mod bridge;
#[cfg(feature = "solver")]
pub mod chart;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod export;
pub mod facts;
pub mod grid;
pub mod lang;
#[cfg(feature = "solver")]
pub mod lp;
mod relations;
mod term;

pub use term::{Diagnostic, Error, ErrorKind, Result, Source, Value};

/// Runs the `rust` blocks of the manual as doctests.
#[cfg(all(doctest, feature = "solver"))]
mod manual {
    #[doc = include_str!("../docs/balance.md")]
    mod balance {}
    #[doc = include_str!("../docs/battles.md")]
    mod battles {}
    #[doc = include_str!("../docs/embedding.md")]
    mod embedding {}
    #[doc = include_str!("../docs/facts.md")]
    mod facts {}
    #[doc = include_str!("../docs/grids.md")]
    mod grids {}
    #[doc = include_str!("../docs/lp.md")]
    mod lp {}
    #[doc = include_str!("../docs/tutorial.md")]
    mod tutorial {}
    #[doc = include_str!("../docs/types.md")]
    mod types {}
}
