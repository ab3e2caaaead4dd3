//! ludolog, through its public API. Compiling the rules is part of the time.

use crate::common::{best_cpu, figure, table};
use crate::outcome::{Outcome, timed};
use crate::workloads::{Input, Rules, STAGES, Workload, symbol};
use ludolog::lang::{Program, Row, World};

/// The text of a file in `programs/`, if there is one. A line with `$` is written once a stage.
pub fn program(rules: Rules, extension: &str) -> Option<String> {
    let path =
        format!("{}/rules/programs/{}.{extension}", env!("CARGO_MANIFEST_DIR"), rules.name());
    let stages = |line: &str| {
        let stage = |n: usize| {
            line.replace("$LAST", &STAGES.to_string())
                .replace("$N", &n.to_string())
                .replace("$P", &(n - 1).to_string())
        };
        (1..=if line.contains("$N") { STAGES } else { 1 })
            .map(|n| stage(n) + "\n")
            .collect::<String>()
    };
    Some(std::fs::read_to_string(path).ok()?.lines().map(stages).collect())
}

/// A cell of `out` as a number.
pub fn number(text: &str) -> i64 {
    text.trim()
        .rsplit('_')
        .next()
        .and_then(|digits| digits.parse().ok())
        .expect("a number or a symbol")
}

pub fn run(workload: &Workload, input: &Input, threads: usize) -> Outcome {
    let text = program(workload.rules, "dl").expect("every workload has our rules");
    let names = workload
        .symbols
        .then(|| input.rows::<2>("edge").iter().map(|row| row.map(symbol)).collect::<Vec<_>>());
    let work = || -> ludolog::Result<World> {
        let mut world = World::new(&Program::compile(text)?);
        world.settings_mut().threads = threads;
        match &names {
            Some(names) => world.extend("edge", names)?,
            None => input
                .0
                .iter()
                .try_for_each(|(name, width, cells)| world.extend(name, cells.chunks(*width)))?,
        }
        world.evaluate().map(|()| world)
    };
    timed(work, |world| {
        let mut world = world.expect("the rules evaluate");
        let out = world.program().handle("out").expect("the rules define it");
        let rows = world.relation(&out).and_then(|out| out.rows()).expect("it is derived");
        let cell = |row: Row, at| row.int(at).or_else(|| row.symbol(at).map(number));
        rows.iter().map(|row| (0..).map_while(move |at| cell(row, at))).collect()
    })
}

/// Goals on a chain whose whole closure could never be stored, for each way to write it.
pub fn bound_goals(nodes: i64) -> String {
    let recursions = ["out(A, B), edge(B, C)", "edge(A, B), out(B, C)", "out(A, B), out(B, C)"];
    let reached = [nodes / 1_000, nodes / 100, nodes / 10];
    let row = |recursion: &str| {
        let text = format!("out(A, B) :- edge(A, B). out(A, C) :- {recursion}.");
        let mut world = World::new(&Program::compile(text).expect("the rules are sound"));
        world.extend("edge", (0..nodes).map(|node| (node, node + 1))).expect("the rows fit");
        let time = |count: i64| {
            let goal = format!("out({}, X)", nodes - count);
            let (seconds, found) =
                best_cpu(3, || world.query::<i64>(goal.as_str()).expect("it answers").count());
            assert_eq!(found as i64, count);
            format!("{} ms", figure(1e3 * seconds))
        };
        std::iter::once(format!("`{recursion}`")).chain(reached.map(time)).collect()
    };
    let header = reached.map(|count| format!("{count} reached"));
    let intro = format!(
        "A goal such as `out(7, X)` on a chain of {nodes} links, whose closure has {} rows:",
        nodes * (nodes + 1) / 2
    );
    format!(
        "{intro}\n\n{}",
        table(&["`out(A, C) :-`", &header[0], &header[1], &header[2]], &recursions.map(row))
    )
}
