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
