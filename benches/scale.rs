//! Whole commands at a usual size and at ten times that size.

mod common;

use common::{Options, best_wall, figure, table};
use fastrand::Rng;
use ludolog::facts::Chart;
use std::process::{Command, Stdio};

struct Case {
    name: &'static str,
    /// How much more there is to do at ten times the size.
    work: &'static str,
    size: usize,
    file: &'static str,
    text: fn(&mut Rng, usize) -> String,
    command: &'static str,
}

fn lines(count: usize, line: impl FnMut(usize) -> String) -> String {
    (0..count).map(line).map(|line| line + "\n").collect()
}

fn species(rng: &mut Rng, count: usize) -> String {
    let chart = Chart::gen6();
    let types = chart.types();
    let row = |number| {
        let first = rng.usize(..types.len());
        let second = &types[(first + rng.usize(1..types.len())) % types.len()];
        let [hp, attack, defense] = [(); 3].map(|()| rng.u32(20..160));
        format!("s{number},{},{second},{hp},{attack},{defense}", types[first])
    };
    format!("name,type1,type2,hp,attack,defense\n{}", lines(count, row))
}

fn pairs(rng: &mut Rng, count: usize) -> String {
    lines(count, |_| format!("{}\t{}", rng.usize(..count), rng.usize(..count)))
}

fn fires(_: &mut Rng, count: usize) -> String {
    let rules = "lit[n](X, T + 1) :- lit[n-1](X, T).\n";
    rules.to_owned() + &lines(count, |number| format!("lit[0](fire_{number}, 0)."))
}

/// As many rows as variables, each row over three of them.
fn model(rng: &mut Rng, count: usize) -> String {
    let objective = lines(count, |number| format!("+{} x{number}", rng.u32(1..10)));
    let row = |number: usize| {
        let [a, b] = [(); 2].map(|()| rng.usize(..count));
        format!("c{number}: 3 x{number} + x{a} + 2 x{b} <= {};", rng.u32(10..100))
    };
    format!("max: {objective};\n{}", lines(count, row))
}

fn chart(rng: &mut Rng, count: usize) -> String {
    let header: String = (0..count).map(|number| format!(",t{number}")).collect();
    let row = |number| {
        let cell = |_| [",0.5", ",2", ",1", ",1", ",1"][rng.usize(..5)];
        format!("t{number}{}", (0..count).map(cell).collect::<String>())
    };
    format!("type{header}\n{}", lines(count, row))
}

const fn on_species(name: &'static str, work: &'static str, command: &'static str) -> Case {
    Case { name, work, size: 1_000, file: "species.csv", text: species, command }
}

const CASES: [Case; 9] = [
    on_species("Loading species", "10×", "check species.csv"),
    on_species(
        "Dumping stats",
        "10×",
        "dump pokemon_level_stats --levels 1..100 --facts species.csv",
    ),
    on_species(
        "Dumping `best_pokemon`",
        "100×",
        "dump best_pokemon --levels 50 --facts species.csv",
    ),
    on_species("Ranking species", "100×", "rank --levels 41..50 --facts species.csv"),
    on_species("The equilibrium of species", "100×", "equilibrium --facts species.csv"),
    Case {
        name: "Loading rows of a table",
        work: "10×",
        size: 300_000,
        file: "edge.tsv",
        text: pairs,
        command: "query edge(0,X) --input .",
    },
    Case {
        name: "100 ticks of facts",
        work: "10×",
        size: 10_000,
        file: "fires.dl",
        text: fires,
        command: "run fires.dl --ticks 100 --count",
    },
    Case {
        name: "Rows of a linear program",
        work: "",
        size: 200,
        file: "model.lp",
        text: model,
        command: "lp model.lp",
    },
    Case {
        name: "The best pair of types",
        work: "1000×",
        size: 18,
        file: "chart.csv",
        text: chart,
        command: "types top defense 2 --chart chart.csv",
    },
];

fn seconds(case: &Case, size: usize, runs: usize) -> f64 {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let text = (case.text)(&mut Rng::with_seed(9), size);
    std::fs::write(folder.path().join(case.file), text).expect("writable");
    let mut command = Command::new(env!("CARGO_BIN_EXE_ludolog"));
    command.current_dir(folder.path()).args(case.command.split(' ')).args(["--threads", "1"]);
    let (seconds, status) = best_wall(runs, || command.stdout(Stdio::null()).status());
    assert!(status.expect("the program starts").success(), "`{}` failed", case.command);
    seconds
}

fn main() {
    let options = Options::from_args();
    let row = |case: &Case| {
        let (size, runs) =
            if options.small { ((case.size / 100).max(3), 1) } else { (case.size, 3) };
        let [usual, large] = [size, 10 * size].map(|size| seconds(case, size, runs));
        let (sizes, growth) =
            (format!("{size} to {}", 10 * size), format!("{}×", figure(large / usual)));
        vec![
            case.name.to_owned(),
            sizes,
            figure(1e3 * usual),
            figure(1e3 * large),
            growth,
            case.work.to_owned(),
        ]
    };
    let rows: Vec<_> = CASES.iter().filter(|case| options.wants(case.name)).map(row).collect();
    let header = ["Job", "Size", "Usual, ms", "Ten times, ms", "Time grows", "The job grows"];
    options.publish("scale", &table(&header, &rows));
}
