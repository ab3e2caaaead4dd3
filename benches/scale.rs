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
    /// Commands split by `; `, of which the last is timed. `SIZE` stands for the size.
    command: &'static str,
}

/// Rules that lie beside every input.
const FORMULA: &str = "power(A, B, Hp * Attack / Defense) :-
        stat(A, hp, Hp), stat(A, attack, Attack), stat(B, defense, Defense).
    matchup(A, B, P / (P + Q)) :- power(A, B, P), power(B, A, Q).";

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

/// Two heaps, from which two players take 1 to 3 in turn, with about so many positions.
fn heaps(_: &mut Rng, positions: usize) -> String {
    let size = (positions / 2).isqrt();
    format!(
        ":- state heap(name -> size). :- state turn(-> who). :- dynamic does[n]/2.
        other(ann, bob). other(bob, ann). turn[0](ann). heap[0](a, {size}). heap[0](b, {size}).
        legal[n](P, take(H, K)) :- turn[n](P), heap[n](H, S), between(1, min(S, 3), K).
        heap[n](H, S - K) :- does[n](_, take(H, K)), heap[n-1](H, S).
        turn[n](Q) :- does[n](P, _), other(P, Q).
        over[n] :- !legal[n](_, _).
        score[n](Q, 1) :- over[n], turn[n](P), other(P, Q)."
    )
}

/// Two rounds of secret bids, of which only the winner is told, with about so many nodes in the tree of plays.
fn bids(_: &mut Rng, nodes: usize) -> String {
    let most = (nodes as f64).powf(0.25).round().max(2.0);
    format!(
        ":- hidden.  :- state lead(-> points: int).  lead[0](0).  other(ann, bob).  other(bob, ann).
        legal[n](P, Bid) :- other(P, _), between(1, {most}, Bid).
        ahead[n](P) :- does[n](P, A), other(P, Q), does[n](Q, B), A > B.
        lead[n] += {most} - A :- ahead[n](ann), does[n](ann, A).
        lead[n] -= {most} - B :- ahead[n](bob), does[n](bob, B).
        sees[n](Q, P) :- ahead[n](P), other(Q, _).
        over[2].  score[n](ann, L) :- over[n], lead[n](L).  score[n](bob, -L) :- over[n], lead[n](L)."
    )
}

/// A clause in each line, which `ludolog test` has to check.
fn expectations(_: &mut Rng, count: usize) -> String {
    lines(count / 2, |at| format!("cost(c{at},{at}).\n:- expect cost(c{at},N),N<{count}."))
}

fn records(rng: &mut Rng, count: usize) -> String {
    lines(count, |at| format!(r#"{{"id":"c{at}","cost":{},"tags":["a"]}}"#, rng.u32(..99)))
}

/// A log of games among 50 players.
fn results(rng: &mut Rng, count: usize) -> String {
    let game = |_| {
        let winner = rng.usize(..50);
        format!("p{winner},p{}", (winner + rng.usize(1..50)) % 50)
    };
    format!("winner,loser\n{}", lines(count, game))
}

const fn on_heaps(name: &'static str, command: &'static str) -> Case {
    Case { name, work: "10×", size: 20_000, file: "heaps.dl", text: heaps, command }
}

const fn on_pig(name: &'static str, size: usize, command: &'static str) -> Case {
    let text = |_: &mut Rng, _| include_str!("../examples/games/pig.dl").to_owned();
    Case { name, work: "10×", size, file: "pig.dl", text, command }
}

const fn on_file(
    (name, size): (&'static str, usize),
    (file, text): (&'static str, fn(&mut Rng, usize) -> String),
    command: &'static str,
) -> Case {
    Case { name, work: "10×", size, file, text, command }
}

const fn on_species(name: &'static str, work: &'static str, command: &'static str) -> Case {
    Case { name, work, size: 1_000, file: "species.csv", text: species, command }
}

const CASES: &[Case] = &[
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
        size: 200,
        ..on_species("Ranking by rules", "100×", "rank --rules formula.dl --facts species.csv")
    },
    Case {
        size: 100,
        ..on_species(
            "Tuning one entrant by rules",
            "10×",
            "tune s0 --stat attack --range 1..300 --rules formula.dl --facts species.csv",
        )
    },
    #[cfg(feature = "workbooks")]
    Case {
        size: 10_000,
        ..on_species("Writing a workbook", "10×", "convert --facts species.csv -o species.xlsx")
    },
    #[cfg(feature = "workbooks")]
    Case {
        size: 10_000,
        ..on_species(
            "Loading a workbook",
            "10×",
            "convert --facts species.csv -o species.xlsx; check species.xlsx",
        )
    },
    on_heaps("Exploring positions", "game explore heaps.dl"),
    on_heaps("Solving positions", "game solve heaps.dl"),
    on_pig("Simulating plays", 100_000, "game simulate pig.dl --plays SIZE"),
    on_pig(
        "The same, without a circuit",
        20_000,
        "game simulate pig.dl --plays SIZE --engine rules",
    ),
    on_pig(
        "Plays with events, measures and a log",
        20_000,
        "game simulate pig.dl --plays SIZE --event passes --measure saved --log log.csv",
    ),
    on_pig("Trials of a search", 1_000, "game simulate pig.dl --plays 20 --player search:SIZE"),
    on_pig(
        "Plays of `game tune`",
        50_000,
        "game tune pig.dl --vary enough(1..12) --for ann --player rules --plays SIZE",
    ),
    on_file(
        ("Trials of a search with secrets", 300),
        ("bids.dl", |rng, _| bids(rng, 1 << 32)),
        "game simulate bids.dl --plays 20 --player search:SIZE",
    ),
    on_file(("Solving with secrets", 10_000), ("bids.dl", bids), "game solve bids.dl"),
    on_file(("Expectations of a test", 2_000), ("a.dl", expectations), "test a.dl"),
    on_file(("Formatting lines", 10_000), ("a.dl", expectations), "fmt a.dl; fmt --check a.dl"),
    on_file(
        ("Loading JSON Lines", 30_000),
        ("a.jsonl", records),
        "query a(c0,X,_) --input a.jsonl",
    ),
    on_file(("Games in a log of results", 30_000), ("a.csv", results), "rank --matchups a.csv"),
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
    std::fs::write(folder.path().join("formula.dl"), FORMULA).expect("writable");
    let run = |line: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ludolog"));
        command.current_dir(folder.path()).args(line.split(' ')).args(["--threads", "1"]);
        let output = command.stdout(Stdio::null()).output().expect("the program starts");
        assert!(output.status.success(), "`{line}`: {}", String::from_utf8_lossy(&output.stderr));
    };
    let commands = case.command.replace("SIZE", &size.to_string());
    let commands = Vec::from_iter(commands.split("; "));
    let (timed, preparing) = commands.split_last().expect("a case has a command");
    preparing.iter().for_each(|line| run(line));
    best_wall(runs, || run(timed)).0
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
