//! The battle commands, dumps and goals, through the program.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

mod cases;
mod commands;
mod dumps;
mod goals;

use common::{Run, Scratch};

/// Runs a command line whose words hold no spaces.
#[track_caller]
fn ludolog(line: &str) -> Run {
    common::ludolog(&line.split(' ').collect::<Vec<_>>())
}

/// Runs a command line on a small game with awkward names, a branch, and teams of two sizes.
#[track_caller]
fn on_small_game(args: &[&str]) -> Run {
    let scratch = Scratch::new();
    let facts = scratch.file(
        "game.pl",
        "pokemon_types([hot, wet]).
         type_chart_attack(hot, [1, 0.5]).
         type_chart_attack(wet, [2, 0]).
         pokemon_stats(egg, [hot], 10, 10, 10).
         pokemon_stats('Type: Null', [wet], 50, 20, 20).
         pokemon_stats('=1+1', [hot, wet], 30, 30, 30).
         pokemon_evolution(egg, 'Type: Null', 30).
         pokemon_evolution(egg, '=1+1', 10).
         pokemon_trainer(ann, [egg, egg], [10, 30]).
         pokemon_trainer(bob, [egg], [10]).",
    );
    common::ludolog(&[args, &["--facts", &facts]].concat())
}
