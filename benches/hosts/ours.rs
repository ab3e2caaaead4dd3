//! Rust's part, written as a user of Rust would: with its own types, and handles.

use crate::common::best_wall;
use ludolog::bridge::Loader;
use ludolog::game::{Game, Simulate, Solve, Vary};
use ludolog::lang::{Program, World};
use ludolog::{Result, Source};
use serde_json::{Value as Json, json};
use std::collections::VecDeque;

/// The seconds and the answer, if the arguments ask for any.
pub fn serve(args: &[&str]) -> Result<Option<(f64, String)>> {
    let number = |text: &str| text.parse::<usize>().unwrap();
    let (time, answer) = match *args {
        ["playtest", file, verb, options, runs] => {
            best_wall(number(runs), || playtest(file, verb, options))
        }
        ["frames", rules, data] => return frames(rules, &std::fs::read_to_string(data)?).map(Some),
        ["rows", count, runs] => {
            let (count, program) = (
                number(count),
                Program::compile(":- relation unit(id: int, kind: symbol, hp: int).")?,
            );
            let ids = (0..count).map(|at| at * 7919 % count);
            let rows = Vec::from_iter(ids.map(|id| (id, format!("kind{}", id % 1000), id % 97)));
            let (time, out) = best_wall(number(runs), || {
                let mut world = World::new(&program);
                world.extend("unit", &rows)?;
                world.facts::<(i64, String, i64)>("unit")?.into_vec()
            });
            (
                time,
                out.map(|out| format!("{} {} {}", out.len(), out[count - 1].1, out[count - 1].2)),
            )
        }
        _ => return Ok(None),
    };
    Ok(Some((time, answer?)))
}

fn playtest(file: &str, verb: &str, options: &str) -> Result<String> {
    let options: Json = serde_json::from_str(options).unwrap();
    let game = Game::new(&Loader::default().source(Source::read(file)?).world()?.0)?;
    let found = match (verb, options["vary"].as_str()) {
        ("simulate", _) => {
            json!(game.simulate(&Simulate::new(options["plays"].as_u64().unwrap()))?)
        }
        (_, None) => json!(game.solve(&Solve::default())?),
        (_, Some(vary)) => {
            let vary: Vary = vary.parse()?;
            let mut found = json!(game.varied(&vary, &vary.values()[0])?.solve(&Solve::default())?);
            found["value"] = json!(vary.values()[0]);
            json!([found])
        }
    };
    Ok(found.to_string())
}

/// The units, walls and frames of the benchmark of changes, in the same numbers.
pub fn field(units: usize, frames: usize) -> String {
    let (mut rng, side, units) =
        (fastrand::Rng::with_seed(4), (8 * units).isqrt() as i64, units as i64);
    let mut tiles = Vec::from_iter((0..side * side).map(|tile| [tile % side, tile / side]));
    rng.shuffle(&mut tiles);
    let line = |relation: &str, rows: Vec<Vec<i64>>| {
        format!(
            "{relation} {} {}\n",
            rows[0].len(),
            Vec::from_iter(rows.concat().iter().map(i64::to_string)).join(" ")
        )
    };
    let mut text =
        line("wall", tiles[tiles.len() * 19 / 20..].iter().map(|it| it.to_vec()).collect());
    text += &line("team", (0..units).map(|unit| vec![unit, unit % 2]).collect());
    text += &line("power", (0..units).map(|unit| vec![unit, rng.i64(5..25)]).collect());
    text += &line("at", (0..units).zip(tiles).map(|(unit, [x, y])| vec![unit, x, y]).collect());
    text += &line("hp", (0..units).map(|unit| vec![unit, rng.i64(40..100)]).collect());
    text += "step\n";
    for _ in 0..frames {
        let first = rng.i64(0..units);
        let unit = |at| (first + at * (units / 50)) % units;
        let walk =
            |at| [&[unit(at)], &[[1, 0], [-1, 0], [0, 1], [0, -1]][rng.usize(..4)][..]].concat();
        text += &line("walk", (0..25).map(walk).collect());
        text += &line("strike", (25..50).map(|at| vec![unit(at), rng.i64(0..units)]).collect());
        text += "step\n";
    }
    text
}

/// Each frame keeps a snapshot, hands in its events, steps, and adds up the first column of what changed.
pub fn frames(rules: &str, data: &str) -> Result<(f64, String)> {
    let program = Program::compile(Source::read(rules)?)?;
    let table = |line: &str| {
        let (relation, numbers) = line.split_once(' ').unwrap();
        let numbers = Vec::from_iter(numbers.split(' ').map(|it| it.parse::<i64>().unwrap()));
        (program.handle(relation).unwrap(), numbers[0] as usize, numbers[1..].to_vec())
    };
    let groups = Vec::from_iter(
        data.split_terminator("step\n").map(|it| Vec::from_iter(it.lines().map(table))),
    );
    let shown = ["at", "hp", "engaged", "wounded"].map(|name| program.handle(name).unwrap());
    let play = |world: &mut World, tables: &[(_, usize, Vec<i64>)]| {
        tables.iter().try_for_each(|(handle, width, cells)| {
            world.relation(handle)?.extend(cells.chunks(*width))
        })?;
        world.step()
    };
    let (mut world, mut snapshots, mut sum, mut times) =
        (World::new(&program), VecDeque::new(), 0, Vec::new());
    play(&mut world, &groups[0])?;
    for tables in &groups[1..] {
        let (time, outcome) = best_wall(1, || {
            snapshots.truncate(7);
            snapshots.push_front(world.clone());
            play(&mut world, tables)?;
            shown.iter().try_for_each(|handle| {
                sum += world
                    .relation(handle)?
                    .appeared()?
                    .iter()
                    .filter_map(|row| row.int(0))
                    .sum::<i64>();
                sum += world
                    .relation(handle)?
                    .vanished()?
                    .iter()
                    .filter_map(|row| row.int(0))
                    .sum::<i64>();
                Ok::<_, ludolog::Error>(())
            })
        });
        times.push(outcome.map(|()| time)?);
    }
    times.sort_by(f64::total_cmp);
    Ok((times[times.len() / 2], format!("{sum} {}", world.checksum())))
}
