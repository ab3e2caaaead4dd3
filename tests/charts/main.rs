//! Type combinations: known answers, brute force, and the `types` commands.

#![cfg(feature = "solver")]

mod brute_force;
#[cfg(feature = "cli")]
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod goals;
mod known;

use ludolog::chart::Question;
use ludolog::facts::Chart;

/// A chart whose types are `a`, `b` and so on.
fn chart(rows: &[impl AsRef<[f64]>]) -> Chart {
    let names: Vec<_> = ('a'..).take(rows.len()).map(String::from).collect();
    Chart::new(&names, rows).unwrap()
}

/// The size of a smallest combination, or `None` if it is proved that there is none.
#[track_caller]
fn smallest(question: &Question<'_>) -> Option<u32> {
    match question.solve() {
        Ok(found) => found.map(|combination| combination.size()),
        Err(error) => panic!("{error} on {question:?}"),
    }
}
