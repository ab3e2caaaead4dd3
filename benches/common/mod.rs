//! What every comparison shares: options, clocks, and the tables of `docs/performance.md`.
//!
//! `cargo bench` prints the tables, `-- --write` also replaces them in the manual, and
//! `-- --small` shrinks the inputs so that only the answers are worth reading.

#![allow(clippy::disallowed_types, reason = "it never runs as WebAssembly")]
#![allow(dead_code, reason = "each benchmark uses its own part of this module")]

use nix::time::{ClockId, clock_gettime};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// The options given after `cargo bench --`.
pub struct Options {
    /// Use tiny inputs.
    pub small: bool,
    /// Replace the tables in the manual.
    pub write: bool,
    /// Run only the cases whose names contain one of these.
    filters: Vec<String>,
}

impl Options {
    /// Reads the command line. Under `cargo test` there is no `--bench`, and inputs are small.
    pub fn from_args() -> Self {
        let args: Vec<String> = std::env::args().skip(1).collect();
        let has = |flag: &str| args.iter().any(|arg| arg == flag);
        let small = has("--small") || !has("--bench");
        let filters: Vec<_> = args.iter().filter(|arg| !arg.starts_with('-')).cloned().collect();
        let write = has("--write");
        assert!(!write || (!small && filters.is_empty()), "--write needs every case at full size");
        Self { small, write, filters }
    }

    /// Whether the case of this name was asked for.
    pub fn wants(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }

    /// Prints `markdown`, and with `--write` puts it between `<!-- NAME -->` and `<!-- /NAME -->`.
    pub fn publish(&self, name: &str, markdown: &str) {
        println!("## {name}\n\n{markdown}");
        if self.write {
            let path = docs().join("performance.md");
            let page = std::fs::read_to_string(&path).expect("the manual is readable");
            let (open, close) = (format!("<!-- {name} -->\n"), format!("<!-- /{name} -->"));
            let (before, rest) = page.split_once(&open).expect("the manual opens this table");
            let (_, after) = rest.split_once(&close).expect("the manual closes this table");
            let page = format!("{before}{open}{}\n{close}{after}", markdown.trim_end());
            std::fs::write(path, page).expect("the manual is writable");
        }
    }
}

/// The folder of the manual.
pub fn docs() -> PathBuf {
    let above = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    above.map(|folder| folder.join("docs")).find(|docs| docs.is_dir()).expect("in the repository")
}

/// Processor time used so far by all threads of this process.
pub fn cpu_time() -> Duration {
    clock_gettime(ClockId::CLOCK_PROCESS_CPUTIME_ID).expect("the process clock exists").into()
}

/// The most that the process has had resident, in bytes. Unlike `getrusage`, it leaves out
/// what the parent had.
pub fn peak() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(1_024 * line.trim().strip_suffix(" kB")?.parse::<u64>().ok()?)
}

/// The processor time of each tick or change, in microseconds.
#[derive(Default)]
pub struct Times(pub Vec<f64>);

impl Times {
    pub fn measure<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = cpu_time();
        let answer = std::hint::black_box(work());
        self.0.push((cpu_time() - start).as_secs_f64() * 1e6);
        answer
    }

    pub fn after(mut self, ticks: usize) -> Self {
        Self(self.0.split_off(ticks))
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a + b).collect())
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    pub fn percentile(&self, rank: usize) -> f64 {
        let mut times = self.0.clone();
        times.sort_by(f64::total_cmp);
        times[(times.len() * rank).div_ceil(100) - 1]
    }
}

/// The least processor seconds of `runs` calls, and the last answer.
pub fn best_cpu<T>(runs: usize, work: impl FnMut() -> T) -> (f64, T) {
    best(runs, cpu_time, work)
}

/// The least elapsed seconds of `runs` calls, and the last answer. For threads and processes.
pub fn best_wall<T>(runs: usize, work: impl FnMut() -> T) -> (f64, T) {
    let origin = Instant::now();
    best(runs, || origin.elapsed(), work)
}

fn best<T>(runs: usize, clock: impl Fn() -> Duration, mut work: impl FnMut() -> T) -> (f64, T) {
    let timed = (0..runs).map(|_| {
        let start = clock();
        let answer = std::hint::black_box(work());
        ((clock() - start).as_secs_f64(), answer)
    });
    timed.reduce(|(least, _), (time, answer)| (least.min(time), answer)).expect("at least one run")
}

/// The first line that an outside program prints, or `None` if it is not installed.
pub fn version(program: &str, args: &[&str]) -> Option<String> {
    let output = std::process::Command::new(program).args(args).output().ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    Some(text.lines().next().filter(|_| output.status.success())?.trim().to_owned())
}

/// The numbers that a peer prints, or `None` if it is not installed.
pub fn peer<const N: usize>(command: &mut std::process::Command) -> Option<[f64; N]> {
    let text = String::from_utf8(command.output().ok()?.stdout).ok()?;
    Vec::from_iter(text.split_whitespace().filter_map(|word| word.parse().ok())).try_into().ok()
}

/// A figure, or that its peer is not installed.
pub fn or_missing(value: Option<f64>) -> String {
    value.map_or("not installed".into(), figure)
}

/// A crate's name and locked version.
pub fn crate_version(name: &str) -> String {
    let lock = include_str!("../../Cargo.lock");
    let (_, rest) = lock.split_once(&format!("name = \"{name}\"\nversion = \"")).expect("locked");
    format!("{name} {}", rest.split('"').next().unwrap_or_default())
}

/// A Markdown table whose first column is text and whose others are figures.
pub fn table(header: &[&str], rows: &[Vec<String>]) -> String {
    let mut text =
        format!("| {} |\n|---|{}\n", header.join(" | "), "--:|".repeat(header.len() - 1));
    for row in rows {
        text += &format!("| {} |\n", row.join(" | "));
    }
    text
}

/// A figure to three significant digits.
pub fn figure(value: f64) -> String {
    let decimals = if value > 0.0 { (2.0 - value.log10().floor()).max(0.0) } else { 0.0 };
    format!("{value:.*}", decimals as usize)
}
