//! The command line over the rule language: `query`, `run`, `why`, `check`, `dump` and `repl`.

#![cfg(all(unix, feature = "cli"))]

#[path = "../common/mod.rs"]
mod common;

mod commands;
#[cfg(unix)]
mod encodings;
mod golden;
mod outputs;
mod projects;
mod repl;
mod tables;
