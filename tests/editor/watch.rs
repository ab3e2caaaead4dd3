//! `--watch` runs again for each change, and for nothing else.

use crate::common::{Scratch, ludolog, program};
use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

struct Watcher {
    child: Child,
    /// Those of both streams.
    lines: Receiver<String>,
}

impl Watcher {
    fn start(scratch: &Scratch, command: &str) -> Self {
        let ((reader, writer), (sender, lines)) = (std::io::pipe().unwrap(), channel());
        let mut program = program();
        program.args(command.split(' ')).arg("--watch").current_dir(scratch.path(""));
        let child = program.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        std::thread::spawn(move || {
            BufReader::new(reader).lines().try_for_each(|line| sender.send(line.unwrap()))
        });
        Self { child, lines }
    }

    #[track_caller]
    fn prints(&self, wanted: &str) {
        let mut seen = String::new();
        while !seen.contains(wanted) {
            let line = self.lines.recv_timeout(Duration::from_secs(60));
            seen += &line.unwrap_or_else(|_| panic!("no `{wanted}` in: {seen}"));
        }
    }

    #[track_caller]
    fn ends_a_run_with(&self, wanted: &str) {
        self.prints(wanted);
        self.prints("Waiting for a change");
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

/// Saves as careful editors do, so that no run sees half a file.
fn save(scratch: &Scratch, name: &str, text: &str) {
    std::fs::rename(scratch.file(".saving", text), scratch.path(name)).unwrap();
}

#[test]
fn check_sees_missing_files_come_and_tables_change() {
    let scratch = Scratch::new();
    let watcher = Watcher::start(&scratch, "check main.dl");
    watcher.ends_a_run_with("cannot read `main.dl`");
    save(&scratch, "main.dl", ":- include('part.dl').");
    watcher.ends_a_run_with("part.dl");
    save(&scratch, "part.dl", ":- relation cost(k: int). :- input('cost.csv').");
    watcher.ends_a_run_with("cost.csv");
    save(&scratch, "cost.csv", "1\n");
    watcher.ends_a_run_with("main.dl: ok");
    save(&scratch, "cost.csv", "x\n");
    watcher.ends_a_run_with("cost.csv:1:1: error");
    scratch.file("cost.csv", "10\n");
    watcher.ends_a_run_with("main.dl: ok");
    std::fs::remove_file(scratch.path("part.dl")).unwrap();
    watcher.ends_a_run_with("cannot read");
}

#[test]
fn test_sees_new_tests() {
    let scratch = Scratch::new();
    scratch.file("game.dl", "a(1).");
    let watcher = Watcher::start(&scratch, "test");
    watcher.ends_a_run_with("found no test");
    scratch.file("new/folder/one.dl", ":- include('../../game.dl'). :- expect a(1).");
    watcher.ends_a_run_with("1 passed, 0 failed");
    save(&scratch, "new/folder/two.dl", ":- expect 1 = 2.");
    watcher.ends_a_run_with("1 passed, 1 failed");
    save(&scratch, "game.dl", "a(2).");
    watcher.ends_a_run_with("0 passed, 2 failed");
}

const GAME: &str = "legal[0](you, go).  score[n](you, K) :- does[n](you, go), prize(K).  over[1].";

#[test]
fn a_change_cuts_a_long_simulation_short() {
    let scratch = Scratch::new();
    // The warning shows that the plays have begun.
    scratch
        .file("game.dl", format!("{GAME} prize(1). score[n](you, 1 // (n - 1)) :- does[n](_, _)."));
    let watcher = Watcher::start(&scratch, "game simulate game.dl --plays 1000000000000");
    watcher.prints("divides by zero");
    save(&scratch, "game.dl", "broken(");
    watcher.ends_a_run_with("game.dl:1:7: error");
}

#[test]
fn a_report_among_the_tables_is_no_change() {
    let scratch = Scratch::new();
    scratch.file("game.dl", GAME);
    scratch.file("data/prize.csv", "71\n");
    scratch.file("data/report.html", "");
    let command = "game simulate game.dl --plays 3 --input data -o data/report.html";
    let watcher = Watcher::start(&scratch, command);
    watcher.ends_a_run_with("71");
    assert_eq!(watcher.lines.recv_timeout(Duration::from_millis(500)).ok(), None);
    save(&scratch, "data/prize.csv", "83\n");
    watcher.ends_a_run_with("83");
}

#[test]
fn bad_usage_ends_the_watch() {
    ludolog(&["check", "--watch", "--format", "svg"]).fails(2);
}
