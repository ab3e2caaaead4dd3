//! Grids against plain twins, against their rule programs, and through the command line.

mod chase;
#[cfg(feature = "cli")]
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod files;
mod maze;
mod rules;
