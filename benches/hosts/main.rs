//! Each other language beside Rust, in one run. `docs/performance.md` gives the method.
//!
//! `.ci/run hosts` leaves a program for each language in `target/hosts`. It prints the seconds on
//! one line and its answer on the next, which must be Rust's. Its arguments are one of these:
//!
//! | Arguments | Timed |
//! |---|---|
//! | `playtest FILE VERB JSON RUNS` | Loading the game and playtesting it; the least of the runs |
//! | `frames RULES DATA` | The median [frame](ours::frames). `DATA` has lines `RELATION WIDTH CELLS…` and `step`. |
//! | `rows COUNT RUNS` | A table into a new world, and out again sorted |
//! | `steps FILE PLAYS RUNS`, `spiel PLAYS RUNS` | Connect Four, a move at a time, with the legal moves |

#[path = "../common/mod.rs"]
mod common;
mod ours;

use common::{Options, figure, table};
use serde_json::Value as Json;
use std::path::{Path, PathBuf};
use std::process::Command;

const LANGUAGES: [(&str, &str); 4] =
    [("python", "Python"), ("c", "C"), ("csharp", "C#"), ("js", "JavaScript")];

fn built() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("hosts")
}

/// The seconds and the answer, or nothing if that language has not been built.
fn run(program: &Path, args: &[&str]) -> Option<(f64, String)> {
    let output =
        Command::new(program).args(args).current_dir(env!("CARGO_MANIFEST_DIR")).output().ok()?;
    assert!(
        output.status.success(),
        "{program:?} {args:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    let text = String::from_utf8(output.stdout).unwrap();
    let (time, answer) = text.trim().split_once('\n').unwrap();
    Some((time.parse().unwrap(), answer.to_owned()))
}

/// JSON with every number as a float, since JavaScript has no others.
fn plain(json: Json) -> Json {
    match json {
        Json::Number(number) => number.as_f64().into(),
        Json::Array(items) => items.into_iter().map(plain).collect(),
        Json::Object(fields) => fields.into_iter().map(|(key, item)| (key, plain(item))).collect(),
        other => other,
    }
}

/// The least seconds of each program, which take turns. Each is a process of its own, Rust's too.
fn race(programs: &[(PathBuf, &[&str])], turns: usize) -> Vec<Option<f64>> {
    let (mut times, mut answers) = (vec![None::<f64>; programs.len()], Vec::new());
    for (at, (program, args)) in programs.iter().enumerate().cycle().take(turns * programs.len()) {
        if let Some((time, answer)) = run(program, args) {
            times[at] = Some(times[at].map_or(time, |least| least.min(time)));
            answers.push(serde_json::from_str(&answer).map_or(answer.into(), plain));
            assert_eq!(answers.last(), answers.first(), "{program:?} {args:?}");
        }
    }
    times
}

fn main() -> ludolog::Result<()> {
    let args = Vec::from_iter(std::env::args().skip(1));
    if let Some((time, answer)) = ours::serve(&Vec::from_iter(args.iter().map(String::as_str)))? {
        println!("{time}\n{answer}");
        return Ok(());
    }
    let (options, folder) = (Options::from_args(), tempfile::tempdir()?);
    let (turns, runs) = if options.small { (1, "1") } else { (3, "3") };
    let size = |full: usize, small: usize| if options.small { small } else { full };
    let mut cases = Vec::<(String, Vec<String>)>::new();
    let mut add = |name: String, args: &[&str]| {
        cases.push((name, args.iter().map(|&it| it.into()).collect()))
    };
    for (name, file, plays) in [
        ("tic-tac-toe", "examples/games/tictactoe.dl", size(1_000, 10)),
        ("Connect Four", "bindings/js/example/four.dl", size(1_000_000, 20)),
        ("Pig", "examples/games/pig.dl", size(1_000_000, 20)),
        ("a deck builder", "examples/games/deck/rules.dl", size(1_000, 2)),
    ] {
        add(
            format!("Simulating {plays} plays of {name}"),
            &["playtest", file, "simulate", &format!(r#"{{"plays": {plays}}}"#), runs],
        );
    }
    add("Solving Kuhn poker".into(), &["playtest", "examples/games/kuhn.dl", "solve", "{}", runs]);
    let target = size(40, 4);
    let vary = format!(r#"{{"vary": "target([{target}])"}}"#);
    add(
        format!("Solving Pig to {target}"),
        &["playtest", "examples/games/pig.dl", "solve", &vary, runs],
    );
    for units in [size(10_000, 500), size(100_000, 1_000)] {
        let data = folder.path().join(format!("{units}.txt"));
        std::fs::write(&data, ours::field(units, size(2_000, 20)))?;
        add(
            format!("A frame in which 50 of {units} units act"),
            &["frames", "examples/data/field.dl", data.to_str().unwrap()],
        );
    }
    for count in [1_000, size(1_000_000, 2_000)] {
        add(
            format!("{count} rows in from Arrow, and out again"),
            &["rows", &count.to_string(), runs],
        );
    }
    let (rust, program) = (std::env::current_exe()?, |name| built().join(format!("{name}-bench")));
    let mut rows = Vec::new();
    for (name, args) in cases.iter().filter(|case| options.wants(&case.0)) {
        let args = Vec::from_iter(args.iter().map(String::as_str));
        let others =
            LANGUAGES.iter().take(if args[0] == "rows" { 1 } else { 4 }).map(|it| program(it.0));
        let times = race(
            &Vec::from_iter([rust.clone()].into_iter().chain(others).map(|it| (it, &args[..]))),
            turns,
        );
        let own = times[0].expect("this program is there");
        let mut row = vec![name.clone(), figure(own * 1e3)];
        row.extend(
            times[1..]
                .iter()
                .map(|time| time.map_or("not installed".into(), |it| format!("{:.2}", it / own))),
        );
        row.resize(6, String::new());
        rows.push(row);
    }
    let header = Vec::from_iter(
        ["Time, as a multiple of Rust's", "Rust, ms"].into_iter().chain(LANGUAGES.map(|it| it.1)),
    );
    let mut text = table(&header, &rows);
    if options.wants("steps") {
        let plays = size(10_000, 20).to_string();
        let (own, peer) =
            (["steps", "benches/hosts/connect4.dl", &plays, runs], ["spiel", &plays, runs]);
        if let [Some(own), Some(peer)] =
            race(&[(program("python"), &own), (program("python"), &peer)], turns)[..]
        {
            text += &format!(
                "\nStepping Connect Four from Python is {:.2} times as fast as in `pyspiel`.\n",
                peer / own
            );
        }
    }
    let module = Path::new(env!("CARGO_MANIFEST_DIR")).join("bindings/js/dist/ludolog_bg.wasm");
    let script = "const z = require('zlib'), b = fs.readFileSync(process.argv[1]);
        console.log(b.length, z.gzipSync(b, { level: 9 }).length, z.brotliCompressSync(b).length)";
    if !options.small
        && let Some(sizes) =
            common::peer::<3>(Command::new("node").args(["-e", script]).arg(module))
    {
        let [whole, gzip, brotli] = sizes.map(|bytes| figure(bytes / 1e6));
        text += &format!(
            "The WebAssembly module has {whole} MB: {gzip} with gzip, and {brotli} with Brotli.\n"
        );
    }
    options.publish("hosts", &text);
    Ok(())
}
