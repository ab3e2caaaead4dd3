//! The peers that are programs of their own: DuckDB, SWI-Prolog and clingo.
//!
//! Each reads its input from files and prints `out`. The first two time themselves from loading to
//! the finished relation. clingo cannot, so its whole process counts, printing included.

use crate::common::version;
use crate::ours::{number, program};
use crate::outcome::{Cost, Engine, Outcome};
use crate::workloads::{Input, Workload, symbol};
use nix::sys::resource::{UsageWho, getrusage};
use std::fs::{File, write};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::process::Command;

/// A peer is stopped after this many seconds.
pub const PATIENCE: u32 = 60;

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/rules/programs");

/// The peer's name and version, if it is installed.
pub fn installed(engine: Engine) -> Option<String> {
    match engine {
        Engine::DuckDb => {
            version("python3", &["-c", "import duckdb; print('DuckDB', duckdb.__version__)"])
        }
        Engine::Swi => {
            Some(version("swipl", &["--version"])?.split(" for ").next()?.replace(" version", ""))
        }
        _ => Some(version("clingo", &["--version"])?.replace(" version", "")),
    }
}

pub fn run(engine: Engine, workload: &Workload, input: Input) -> Outcome {
    let extension = match engine {
        Engine::DuckDb => "sql",
        Engine::Swi => "pl",
        _ => "lp",
    };
    let Some(text) = program(workload.rules, extension) else { return Outcome::Unsupported };
    let folder = tempfile::tempdir().expect("a scratch folder");
    let path = |name: &str| folder.path().join(name);
    write(path("rules"), text).expect("writable");
    let create = |name: &str| BufWriter::new(File::create(path(name)).expect("writable"));
    let mut facts = create("facts");
    for (name, width, cells) in input.0 {
        let cell = |&cell: &i64| if workload.symbols { symbol(cell) } else { cell.to_string() };
        let mut table = create(&format!("{name}.csv"));
        for row in cells.chunks(width).map(|row| row.iter().map(cell).collect::<Vec<_>>().join(","))
        {
            writeln!(table, "{row}")
                .and_then(|()| writeln!(facts, "{name}({row})."))
                .expect("writable");
        }
    }
    drop(facts);

    let mut command = Command::new("timeout");
    command.current_dir(folder.path()).arg(PATIENCE.to_string());
    match engine {
        Engine::DuckDb => command.args(["python3", &format!("{PROGRAMS}/run_duckdb.py")]),
        Engine::Swi => command.args([
            "swipl",
            "-O",
            "--stack-limit=8g",
            "--table-space=8g",
            &format!("{PROGRAMS}/run_swi.pl"),
        ]),
        _ => command.args(["clingo", "--text", "facts", "rules"]),
    };
    let output = command
        .stdout(File::create(path("printed")).expect("writable"))
        .output()
        .expect("it starts");
    let complaint = String::from_utf8_lossy(&output.stderr);
    match output.status.code() {
        Some(124) => return Outcome::TimedOut,
        code => assert_eq!(code, Some(0), "{complaint}"),
    }
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).expect("the children have ended");
    let whole = [usage.user_time(), usage.system_time()]
        .map(|t| t.tv_sec() as f64 + t.tv_usec() as f64 / 1e6);
    let own =
        std::fs::read_to_string(path("seconds")).ok().and_then(|text| text.trim().parse().ok());
    let cpu = own.unwrap_or(whole[0] + whole[1]);
    let lines = BufReader::new(File::open(path("printed")).expect("it was written")).lines();
    let row = |line: String| {
        let cells = if engine == Engine::Clingo {
            line.strip_prefix("out(")?.strip_suffix(").")?
        } else {
            &line
        };
        Some(cells.split(',').map(number).collect::<Vec<_>>())
    };
    let digest = lines.filter_map(|line| row(line.expect("text"))).collect();
    Outcome::Ran(Cost { cpu, wall: cpu, megabytes: usage.max_rss() as f64 / 1024.0 }, digest)
}
