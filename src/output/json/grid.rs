//! The results of grids. They may have millions of cells, so each is serialized from where it lies.

use crate::grid::{Pos, Route, Verdict};
use serde::Serialize;

/// Where the enemies stand after a tick of `chase`.
pub fn chase<'a>(tick: u64, ids: &'a [String], enemies: &'a [Pos]) -> impl Serialize + use<'a> {
    Tick { tick, enemies: Enemies(ids, enemies) }
}

/// What `maze` found.
pub fn route(route: &Route) -> impl Serialize + use<'_> {
    match route {
        Route::Path(path) => Finding::Path { path: Pairs(path) },
        Route::Blocked(reason) => Finding::NoPath { path: (), reason },
    }
}

/// What `maze` found of soft-locks.
pub fn verdict(verdict: &Verdict) -> impl Serialize + use<'_> {
    match verdict {
        Verdict::Safe => Finding::Solvable { solvable: true, softlock: None },
        Verdict::Softlock(lock) => {
            let play = Play { path: Pairs(&lock.path), doors: Pairs(&lock.doors) };
            Finding::Solvable { solvable: true, softlock: Some(play) }
        }
        Verdict::Blocked(reason) => Finding::Unsolvable { solvable: false, softlock: (), reason },
    }
}

#[derive(Serialize)]
struct Tick<'a> {
    tick: u64,
    enemies: Enemies<'a>,
}

/// An object from ids to positions, in the order listed.
struct Enemies<'a>(&'a [String], &'a [Pos]);

impl Serialize for Enemies<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1.iter().map(|pos| [pos.x, pos.y])))
    }
}

/// Positions as `[x, y]` pairs.
struct Pairs<'a>(&'a [Pos]);

impl Serialize for Pairs<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|pos| [pos.x, pos.y]))
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Finding<'a> {
    Path { path: Pairs<'a> },
    NoPath { path: (), reason: &'a str },
    Solvable { solvable: bool, softlock: Option<Play<'a>> },
    Unsolvable { solvable: bool, softlock: (), reason: &'a str },
}

#[derive(Serialize)]
struct Play<'a> {
    path: Pairs<'a>,
    doors: Pairs<'a>,
}
