//! Times rules as they are naturally written against twins that are tuned to the engine.
//!
//! After `--`, part of a pair's name picks it.

#[path = "../common/mod.rs"]
mod common;
mod pairs;

use common::{Options, best_cpu, figure, table};
use ludolog::lang::{Program, World};
use ludolog::{Result, Value};
use pairs::{Ask, PAIRS, Pair};

/// Compiles one spelling of a pair and asks it. Gives the answers.
fn run(pair: &Pair, text: &str, size: usize) -> Result<Vec<Vec<Value>>> {
    let mut world = World::new(&Program::compile(text)?);
    match pair.ask {
        Ask::Facts => world.facts("out")?.collect(),
        Ask::Goal(goal) => world.query(goal)?.collect(),
        Ask::Whole(goal) => {
            // The twin is the same program, evaluated before it is asked.
            if text.ends_with(pair.tuned) {
                world.evaluate()?;
            }
            world.query(goal)?.collect()
        }
        Ask::Ticks(ticks) => {
            (0..ticks).try_for_each(|_| world.step().map(drop))?;
            world.facts("out")?.collect()
        }
        Ask::Why => {
            assert!(world.why(format!("out({size})"))?.steps().len() > size);
            world.facts("out")?.collect()
        }
    }
}

/// The text at a size. A line with `$I` is written for each number from 2 on; `$H` is half of that.
fn written(parts: [&str; 2], size: usize) -> String {
    let line = |line: &str| {
        let each = |i: usize| {
            let numbers = [("$N", size), ("$I", i), ("$P", i - 1), ("$H", i / 2)];
            numbers
                .iter()
                .fold(line.to_owned(), |line, (name, n)| line.replace(name, &n.to_string()))
        };
        (2..=if line.contains("$I") { size } else { 2 }).map(each).collect::<Vec<_>>().join("\n")
    };
    parts.iter().flat_map(|part| part.lines()).map(line).collect::<Vec<_>>().join("\n")
}

fn main() {
    let options = Options::from_args();
    let row = |pair: &Pair| {
        let size = if options.small { pair.size.min(40) } else { pair.size };
        let texts = [pair.natural, pair.tuned].map(|rules| written([pair.shared, rules], size));
        let (mut least, mut rows) = ([f64::INFINITY; 2], 0);
        for _ in 0..if options.small { 1 } else { 7 } {
            let [natural, tuned] = texts.each_ref().map(|text| {
                best_cpu(1, || {
                    run(pair, text, size).unwrap_or_else(|e| panic!("{}: {e}", pair.name))
                })
            });
            assert!(natural.1 == tuned.1, "the twins of `{}` disagree", pair.name);
            assert!(options.small || !tuned.1.is_empty(), "`{}` has no answers", pair.name);
            (least, rows) = ([least[0].min(natural.0), least[1].min(tuned.0)], tuned.1.len());
        }
        let [natural, tuned] = least.map(|seconds| figure(1e3 * seconds));
        let ratio = format!("{}×", figure(least[0] / least[1]));
        vec![pair.name.to_owned(), rows.to_string(), natural, tuned, ratio]
    };
    let rows: Vec<_> = PAIRS.iter().filter(|pair| options.wants(pair.name)).map(row).collect();
    options.publish(
        "cliffs",
        &table(&["Pair", "Answers", "Natural, ms", "Tuned, ms", "Ratio"], &rows),
    );
}
