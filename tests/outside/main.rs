//! Tests that need `../shared` or an outside program. They fail when it is missing.
//!
//! Run them with `cargo test --release --test outside`; `.ci/run` installs what they need.

mod battle;
mod browser;
mod circuits;
mod clingo;
#[path = "../common/mod.rs"]
mod common;
mod export;
mod facts;
mod formula;
mod game_report;
mod gdl;
mod libraries;
mod lp_solve;
mod nvim;
mod plunit;
mod questions;
mod report;
mod report_use;
mod rewritten;
mod secrets;
mod types;
