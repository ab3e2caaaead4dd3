//! The rule engine as a host meets it: its own types and functions, saved worlds, and limits.

mod calls;
mod cards;
mod counters;
mod declarations;
mod frames;
mod hosts;
mod limits;
mod new_rules;
mod projects;
mod regressions;
mod saves;
mod sources;
mod state;
mod types;

use ludolog::lang::{Program, World};
use ludolog::{Result, Value};

#[track_caller]
fn world(rules: &str) -> World {
    World::new(&Program::compile(rules).unwrap())
}

/// A goal's answers, as in `1 a; 2 b`.
#[track_caller]
fn ask(world: &mut World, goal: &str) -> String {
    let spell = |row: Vec<Value>| row.iter().map(Value::to_string).collect::<Vec<_>>().join(" ");
    let rows = world.query(goal).unwrap().map(|row| spell(row.unwrap()));
    rows.collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, words: &str) {
    let text = result.err().expect("it should have been refused").to_string();
    assert!(text.contains(words), "no `{words}` in: {text}");
}
