//! Public games in GDL, against the plays and the state spaces of the reference prover.

#![allow(clippy::disallowed_types, reason = "it never runs as WebAssembly")]

use crate::common::shared;
use ludolog::game::{Explore, Game, Position, Solve};
use ludolog::{Source, Value};
use std::collections::HashMap;
use std::sync::Mutex;

fn load(name: &str) -> ludolog::Result<Game> {
    Game::compile(Source::read(shared(&format!("data/gdl/{name}.kif")))?)
}

/// A value as GDL writes it.
fn kif(value: &Value) -> String {
    match value {
        Value::Symbol(name) => name.to_string(),
        Value::Compound(name, args) => {
            format!("({name} {})", Vec::from_iter(args.iter().map(kif)).join(" "))
        }
        other => other.to_string(),
    }
}

fn score(position: &Position, role: &str) -> ludolog::Result<f64> {
    Ok(position.scores()?.iter().find(|(who, _)| kif(who) == role).map_or(0.0, |score| score.1))
}

/// Checks every line of a file of cases, on all cores, and fails with all that differ.
fn each_case(lines: &[&str], check: impl Fn(&str) -> Result<(), String> + Sync) {
    let (waiting, failures) = (Mutex::new(lines.iter()), Mutex::new(Vec::new()));
    let next = || waiting.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while let Some(line) = next() {
                    let (started, outcome) = (std::time::Instant::now(), check(line));
                    let name = line.chars().take(40).collect::<String>();
                    println!("{:8.2} s  {name}", started.elapsed().as_secs_f64());
                    failures
                        .lock()
                        .unwrap()
                        .extend(outcome.err().map(|why| format!("{name}: {why}")));
                }
            });
        }
    });
    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "{} of {}:\n{}", failures.len(), lines.len(), failures.join("\n"));
}

fn same<T: PartialEq + std::fmt::Debug>(what: &str, found: T, known: T) -> ludolog::Result<()> {
    let differs = || ludolog::Error::input(format!("{what}: {found:?} instead of {known:?}"));
    if found == known { Ok(()) } else { Err(differs()) }
}

#[derive(serde::Deserialize)]
struct Case {
    game: String,
    roles: Vec<String>,
    plays: Vec<Recorded>,
}

#[derive(serde::Deserialize)]
struct Recorded {
    moves: Vec<Vec<String>>,
    legal: Vec<Vec<usize>>,
    scores: Vec<f64>,
}

fn replay(case: &Case) -> ludolog::Result<()> {
    let game = load(&case.game)?;
    for play in &case.plays {
        let mut position = game.start()?;
        for (moves, counts) in play.moves.iter().zip(&play.legal) {
            let (tick, mut done) = (position.tick(), Vec::new());
            same(&format!("movers at {tick}"), position.choices().len(), case.roles.len())?;
            for ((role, made), &count) in case.roles.iter().zip(moves).zip(counts) {
                let choice = position.choices().iter().find(|choice| kif(&choice.who) == *role);
                let options = choice.map_or(&[][..], |choice| &choice.options);
                same(&format!("moves of {role} at {tick}"), options.len(), count)?;
                let found = options.iter().find(|option| kif(option) == *made);
                same(&format!("{made} is legal at {tick}"), found.is_some(), true)?;
                done.push((choice.unwrap().who.clone(), found.unwrap().clone()));
            }
            position = position.after(done)?;
        }
        same("the end", position.is_over(), true)?;
        let scores = case.roles.iter().map(|role| score(&position, role));
        same("scores", &scores.collect::<Result<Vec<_>, _>>()?, &play.scores)?;
    }
    Ok(())
}

#[test]
fn every_play_of_the_reference_prover_replays() {
    let text = std::fs::read_to_string(shared("cases/gdl-plays.jsonl")).unwrap();
    let lines = Vec::from_iter(text.lines());
    assert!(lines.len() > 150);
    each_case(&lines, |line| {
        replay(&serde_json::from_str(line).unwrap()).map_err(|e| e.to_string())
    });
}

/// A role's expected score when everyone plays at random.
#[expect(clippy::mutable_key_type, reason = "a position's hash leaves out what can change")]
fn at_random(position: Position, role: &str, known: &mut HashMap<Position, f64>) -> f64 {
    if position.is_over() {
        return score(&position, role).unwrap();
    } else if let Some(&value) = known.get(&position) {
        return value;
    }
    let joint = position.choices().iter().fold(vec![Vec::new()], |before, choice| {
        let with = |done: &Vec<_>, what: &Value| {
            [&done[..], &[(choice.who.clone(), what.clone())]].concat()
        };
        before.iter().flat_map(|done| choice.options.iter().map(|what| with(done, what))).collect()
    });
    let values =
        joint.iter().map(|done| at_random(position.after(done.clone()).unwrap(), role, known));
    let value = values.sum::<f64>() / joint.len() as f64;
    known.insert(position, value);
    value
}

fn survey(line: &str) -> ludolog::Result<()> {
    let [name, positions, endings, depth, role, random, best] =
        Vec::from_iter(line.split('\t'))[..]
    else {
        panic!("{line}")
    };
    let game = load(name)?;
    let found = game.explore(&Explore::default())?;
    let counts = [found.positions, found.endings, found.depth].map(|count| count.to_string());
    same("positions, endings and depth", counts, [positions, endings, depth].map(String::from))?;
    same("complete, with no dead end", (found.complete, found.dead_ends), (true, 0))?;
    let expected = at_random(game.start()?, role, &mut HashMap::new());
    same("random play", &*format!("{expected:.6}"), random)?;
    let value = game.solve(&Solve::default()).map(|solution| {
        solution.values.iter().find(|(who, _)| kif(who) == role).map(|value| value.1)
    });
    match best.parse() {
        Ok(best) => same("best play", value?, Some(best)),
        Err(_) => {
            same("refused", value.is_err_and(|e| e.to_string().contains("cannot solve")), true)
        }
    }
}

#[test]
fn every_state_space_has_its_size_and_its_values() {
    let text = std::fs::read_to_string(shared("cases/gdl-positions.tsv")).unwrap();
    let lines = Vec::from_iter(text.lines().skip(1));
    assert!(lines.len() > 20);
    each_case(&lines, |line| survey(line).map_err(|error| error.to_string()));
}
