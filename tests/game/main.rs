//! Rule programs as games: the library, the commands and the reader of GDL.

mod answers;
mod cascades;
mod circuits;
#[cfg(all(unix, feature = "cli"))]
mod commands;
#[path = "../common/mod.rs"]
mod common;
#[cfg(all(unix, feature = "cli"))]
mod copies;
mod dungeons;
mod equilibria;
mod gdl;
mod known;
mod limits;
mod memory;
mod mistakes;
mod players;
mod positions;
mod puzzles;
mod questions;
mod search;
mod secrets;
#[cfg(all(unix, feature = "cli"))]
mod tables;
mod tiny;
mod tuning;
mod veiled;
mod verdicts;

use ludolog::Source;
use ludolog::game::Game;
use ludolog::lang::Settings;

/// One of `examples/games`.
#[track_caller]
fn example(name: &str) -> Game {
    Game::compile(Source::read(common::repo("examples/games").join(name)).unwrap()).unwrap()
}

#[track_caller]
fn game(rules: &str) -> Game {
    Game::compile(rules).unwrap_or_else(|error| panic!("{error}"))
}

/// A game under other settings.
fn with(game: &Game, change: impl FnOnce(&mut Settings)) -> Game {
    let mut world = game.world().clone();
    change(world.settings_mut());
    Game::new(&world).unwrap()
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap()
}

/// Two heaps; whoever takes the last stone wins.
const NIM: &str = "
    :- state heap(name -> size).  :- state turn(-> who).
    other(ann, bob). other(bob, ann).
    heap[0](a, 3). heap[0](b, 4). turn[0](ann).
    legal[n](P, take(H, K)) :- turn[n](P), heap[n](H, S), between(1, S, K).
    heap[n](H, S - K) :- does[n](_, take(H, K)), heap[n-1](H, S).
    turn[n](Q) :- does[n](P, _), other(P, Q).
    over[n] :- !legal[n](_, _).
    score[n](Q, 1) :- over[n], turn[n](P), other(P, Q).";

/// A count that grows without end.
const ENDLESS: &str = "
    :- state gold(-> coins).  gold[0](0).
    legal[n](you, earn(K)) :- between(1, 2, K).
    gold[n](G + K) :- does[n](you, earn(K)), gold[n-1](G).
    score[n](you, G) :- gold[n](G).";
