//! Comparisons that start programs: SWI-Prolog, and `ludolog` as a whole process.

use crate::common::{Options, best_wall, figure, table};
use crate::in_process::{Contest, Timing, our_fights};
use crate::{cases, prolog};
use nix::sys::resource::{UsageWho, getrusage};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const LUDOLOG: &str = env!("CARGO_BIN_EXE_ludolog");
const CASES: &str = include_str!("../../tests/battle/cases.tsv");

/// The first argument with which this benchmark runs itself to measure a child's memory.
pub const PEAK_MEMORY: &str = "--peak-memory-of";

/// Both rosters as Prolog files, and the 44 goals.
pub struct Files(tempfile::TempDir);

impl Files {
    pub fn new() -> Self {
        let files = Self(tempfile::tempdir().expect("a temporary folder"));
        for name in ["classic", "national"] {
            std::fs::write(files.facts(name), prolog::facts(name)).expect("writable");
        }
        std::fs::write(files.0.path().join("goals"), cases::goals(CASES)).expect("writable");
        files
    }

    fn facts(&self, roster: &str) -> PathBuf {
        self.0.path().join(format!("{roster}.pl"))
    }

    fn goals(&self) -> File {
        File::open(self.0.path().join("goals")).expect("written above")
    }

    /// Full fights in SWI-Prolog. It is given only a few levels, and then so are we.
    pub fn fights(&self, contest: &Contest, options: &Options) -> Timing {
        let levels: &[u32] = if options.small { &[50] } else { &[10, 50, 90] };
        let goal = format!("time_fights({levels:?})");
        let printed = output(&mut prolog::with_predicates(&goal, &self.facts(contest.name)));
        let (peer, hp1, hp2, rounds) = serde_json::from_str(&printed).expect("four numbers");
        let battles = &contest.battles;
        let all = levels.iter().flat_map(|&level| our_fights(battles, level));
        let sums = all.fold((0.0, 0.0, 0), |(a, b, c), (hp, n)| (a + hp[0], b + hp[1], c + n));
        assert_eq!(sums, (hp1, hp2, rounds), "SWI-Prolog's fights differ");
        let fights = (battles.facts().species().len().pow(2) * levels.len()) as f64;
        let peer: f64 = peer;
        Timing { peer: peer / fights, ours: contest.seconds_at(levels) / fights }
    }

    /// Elapsed time from start to exit.
    pub fn start_up(&self, options: &Options) -> String {
        let runs = if options.small { 1 } else { 15 };
        let query = |facts: &Path| {
            let mut command = Command::new(LUDOLOG);
            command.args(["query", "--format", "json", "--facts"]).arg(facts);
            command
        };
        let (classic, national) = (self.facts("classic"), self.facts("national"));
        let [peer, ours] = [prolog::with_predicates("answer_goals", &classic), query(&classic)]
            .map(|mut command| {
                let (seconds, printed) = best_wall(runs, || output(command.stdin(self.goals())));
                cases::assert_answers(CASES, &printed);
                seconds
            });
        let row = |job: &str, peer: f64, ours: f64| {
            let ratio = format!("{}×", figure(peer / ours));
            vec![job.to_owned(), figure(peer * 1e3), figure(ours * 1e3), ratio]
        };
        let mut rows = vec![row("The 44 goals, `classic` as a Prolog file", peer, ours)];

        let goal = "best_pokemon(charizard, 42, Hp, Best)";
        let proved = format!("{goal}, json([object(['Hp' = Hp, 'Best' = Best])]), nl");
        let expected = output(&mut prolog::with_predicates(&proved, &national));
        let (loading, _) = best_wall(runs, || output(&mut prolog::swipl("true", &[&national])));
        for (source, form) in [(Path::new("national"), "bundled"), (&national, "as a Prolog file")]
        {
            let (ours, printed) = best_wall(runs, || output(query(source).arg(goal)));
            assert_eq!(printed, expected);
            rows.push(row(
                &format!("One goal, `national` {form} (the peer only loads)"),
                loading,
                ours,
            ));
        }
        table(&["Whole process", "SWI-Prolog, ms", "ludolog, ms", "Ratio"], &rows)
    }
}

fn output(command: &mut Command) -> String {
    let output = command.stderr(Stdio::inherit()).output().expect("the program starts");
    assert!(output.status.success(), "{command:?} failed");
    String::from_utf8(output.stdout).expect("the output is text")
}

/// Time and peak memory of `dump pokemon_fight` at two sizes, with the output thrown away.
pub fn dumps(options: &Options) -> String {
    let (roster, species) = if options.small { ("classic", 70u64) } else { ("national", 1025) };
    let mut rows = Vec::new();
    for (format, threads) in [("csv", "1"), ("csv", "2"), ("parquet", "1")] {
        if format == "parquet" && !cfg!(feature = "parquet") {
            continue;
        }
        for (levels, count) in [("50", 1), ("46..55", 10)] {
            let mut command = Command::new(std::env::current_exe().expect("this program"));
            command.args([PEAK_MEMORY, "dump", "pokemon_fight", "--facts", roster]);
            command.args(["--levels", levels, "--format", format, "--threads", threads]);
            let (seconds, printed) = best_wall(2, || output(&mut command));
            let megabytes = printed.trim().parse::<f64>().expect("a number") / 1e6;
            let fights = (species * species * count).to_string();
            rows.push(vec![
                format.into(),
                threads.into(),
                fights,
                figure(seconds),
                figure(megabytes),
            ]);
        }
    }
    table(&["Dump", "Threads", "Fights", "Seconds", "Peak MB"], &rows)
}

/// Runs `ludolog` and prints its peak memory in bytes. The system reports only the largest of a
/// process's children, so this runs in a process of its own.
pub fn print_peak_memory(arguments: impl Iterator<Item = String>) {
    let status = Command::new(LUDOLOG).args(arguments).stdout(Stdio::null()).status();
    assert!(status.expect("the program starts").success());
    let peak = getrusage(UsageWho::RUSAGE_CHILDREN).expect("usage is known").max_rss();
    println!("{}", peak * if cfg!(target_os = "macos") { 1 } else { 1024 });
}
