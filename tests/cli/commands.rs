//! What golden files cannot hold: pipes, encodings, times, and files of other kinds.

use crate::common::{Scratch, ludolog, program, repo, run, shell};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

#[test]
fn a_goal_in_error_is_null_and_the_rest_still_run() {
    let goals = "X = 1\n\n% a note\n?- nonsense(X).\r\n1 < 2.";
    let run = run(program().args(["query", "--format", "json"]), goals);
    assert_eq!(run.stdout, "[{\"X\":1}]\nnull\n[{}]\n");
    assert!(run.fails(1).starts_with("<stdin>:4:4: error: there is no relation `nonsense/1`"));
}

#[test]
fn block_comments_between_goals_are_skipped() {
    let ask = |goals| run(program().args(["query", "--format", "json"]), goals);
    let run = ask("/* é */\n/* X = 0\nX = 1 */ /**/ X = 2\n/* é */ nonsense");
    assert_eq!(run.stdout, "[{\"X\":2}]\nnull\n");
    assert!(run.fails(1).starts_with("<stdin>:4:9: error"));
    assert!(ask("/* open\nX = 1").fails(1).contains("`*/` is missing"));
}

#[test]
fn the_proof_of_one_call_is_one_line() {
    let proof = ludolog(&["why", "pokemon_evolution(abra, Next, 16)"]).ok();
    assert_eq!(proof, "pokemon_evolution(abra, kadabra, 16)  holds\n");
}

#[test]
fn each_goal_is_answered_before_the_next_is_read() {
    let mut command = program();
    command.args(["query", "--format", "json"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for number in 0..3 {
        writeln!(child.stdin.as_mut().unwrap(), "X = {number}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), format!("[{{\"X\":{number}}}]"));
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn goals_may_come_in_any_encoding() {
    let scratch = Scratch::new();
    let text = "\u{feff}X = 'é'\r\nX = 2\r\n";
    let wide: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [text.as_bytes(), &wide, &wide[2..], b"X = '\xe9'\rX = 2"];
    for (bytes, label) in saved.into_iter().zip(["utf-8", "utf-8", "utf-16le", "latin1"]) {
        scratch.file("goals", bytes);
        let printed = shell(
            &scratch.path(""),
            &format!("ludolog query --format json --encoding {label} < goals"),
        )
        .ok();
        assert_eq!(printed, "[{\"X\":\"é\"}]\n[{\"X\":2}]\n");
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let script = "(ludolog query 'between(1, 100000, X)' --format csv; echo $? >&2) | head -1";
    let mut lines: Vec<_> = shell(".", script).ok().lines().map(str::to_owned).collect();
    lines.sort();
    assert_eq!(lines, ["0", "X"]);
}

#[test]
fn a_profile_counts_the_rows_of_each_rule() {
    let scratch = Scratch::new();
    let rules = scratch.file("a.dl", "a(X) :- between(1, 5, X).\nb(X) :- a(X), X > 3.");
    let printed = ludolog(&["run", &rules, "--profile", "--format", "json"]).ok();
    let profile: serde_json::Value = serde_json::from_str(&printed).unwrap();
    let rules_run = profile["profile"].as_array().unwrap();
    let mut rows: Vec<_> =
        rules_run.iter().map(|r| format!("{} {}", r["head"], r["rows"])).collect();
    rows.sort();
    assert_eq!(rows, ["\"a(X)\" 5", "\"b(X)\" 2"]);
    assert!(rules_run.iter().all(|rule| rule["seconds"].as_f64() > Some(0.0)));
    assert!(ludolog(&["run", &rules, "--profile"]).ok().contains("a.dl:2  b(X)"));
}

#[test]
fn every_unreadable_file_is_named() {
    let error = ludolog(&["run", "missing.dl", "lost.dl"]).fails(1);
    assert!(error.contains("`missing.dl`") && error.contains("`lost.dl`"), "{error}");
}

#[test]
fn check_tells_each_kind_of_file() {
    for (file, kind) in [
        ("facts/classic.ron", "facts"),
        ("facts/gen1.ron", "chart"),
        ("facts/chase.dl", "rules"),
        ("examples/data/creatures", "facts"),
        ("examples/data/creatures/species.csv", "facts"),
        ("examples/data/creatures/chart.csv", "chart"),
        ("examples/data/room.pl", "room"),
        ("examples/data/room.ron", "room"),
        ("examples/data/room.txt", "room"),
        ("examples/data/maze.txt", "maze"),
        ("examples/data/crypt.txt", "maze"),
        ("examples/data/farmer.lp", "lp"),
    ] {
        let printed = ludolog(&["check", repo(file).to_str().unwrap(), "--format", "json"]).ok();
        assert!(printed.contains(&format!("\"kind\":\"{kind}\",\"ok\":true")), "{printed}");
    }
    assert_eq!(
        ludolog(&["check"]).ok(),
        "classic: ok, 70 species, 18 types, 25 evolutions, 5 trainers\n"
    );
}

#[test]
fn check_goes_on_after_a_faulty_file() {
    let scratch = Scratch::new();
    let files = [("a.lp", "max: ;;x"), ("b.pl", "p(X) :- q."), ("c.txt", "f f\nf w\n")];
    let [a, b, c] = files.map(|(name, text)| scratch.file(name, text));
    let run = ludolog(&["check", &a, &b, &c]);
    assert!(run.stdout.ends_with("c.txt: ok, a maze of 2 by 2\n"), "{run:?}");
    let error = run.fails(1);
    assert!(error.contains("a.lp:1:") && error.contains("b.pl:1:3: "), "{error}");
    assert!(ludolog(&["check", &c, "--as", "rules"]).fails(1).contains("c.txt:1:"));
}

#[test]
fn a_missing_file_does_not_hide_the_mistakes_in_another() {
    let scratch = Scratch::new();
    let files = [scratch.path("missing.dl"), scratch.file("wrong.dl", "a(X) :- b(.")];
    let errors = ludolog(&["check", &files[0], &files[1]]).fails(1);
    assert!(errors.contains("cannot read") && errors.contains("wrong.dl:1:11: error"), "{errors}");
}

#[test]
fn a_game_with_its_own_types_is_told_that_it_needs_a_chart() {
    let scratch = Scratch::new();
    let errors = |[a, b]: [&str; 2]| {
        let table = format!("name,type,hp,attack,defense\na,{a},1,1,1\nb,{b},1,1,1");
        ludolog(&["rank", "--facts", &scratch.file("game.csv", table)]).fails(1)
    };
    assert!(errors(["ember", "tide"]).contains("`chart.csv`"));
    assert!(!errors(["fier", "water"]).contains("`chart.csv`"));
}

#[test]
fn no_threads_is_bad_usage() {
    assert!(ludolog(&["rank", "--threads", "0"]).fails(2).contains("expected 1 or more"));
}

#[test]
fn the_advice_of_the_library_names_flags_and_commands() {
    let scratch = Scratch::new();
    scratch.file("up.dl", "up(0). up(X + 1) :- up(X). :- expect up(-1).");
    scratch.file("goal.dl", "?- p(X).");
    scratch.file("latin.dl", b"p(\xe9).");
    scratch.file("wide.dl", b"p\0");
    scratch.file("utf8.dl", "p(é).");
    scratch.file("table/t.csv", "cost\n1\n2\n3\n");
    let moves = "legal[n](ann, go). went[n](M) :- does[n](ann, M).";
    scratch.file("loop.dl", format!("{moves} over[n] :- went[n](stop). score[n](ann, 1) :- over[n]. score[n](bob, 0) :- over[n]."));
    scratch.file(
        "count.dl",
        format!("{moves} c[0](0). c[n](C + 1) :- c[n-1](C). far[n] :- c[n-1](C), C < 0."),
    );
    scratch.file("crowd.dl", format!("{moves} legal[n](bob, go). legal[n](cy, go)."));
    scratch.file("scored.dl", "score[n](ann, C) :- c[n](C).");
    scratch.file("stated.dl", format!("{moves} does[0](ann, go)."));
    scratch.file("empty.dl", format!("{moves} :- relation t(a). u[n](X) :- t(X)."));
    scratch.file(
        "zero.dl",
        format!(
            "{moves} z(0). over[n] :- z(Z), went[n](go), 1 // Z > 0. score[n](ann, 1) :- over[n]."
        ),
    );
    let cases = [
        ("run up.dl --max-facts 9", "`--max-facts` (in Rust, `Settings::max_facts`)"),
        ("test up.dl --max-rounds 9", "`--max-rounds` (in Rust, `Settings::max_rounds`)"),
        ("test up.dl --max-rounds 9 --format json", "`--max-rounds`"),
        ("run goal.dl", "`ludolog query`"),
        ("run latin.dl", "`--encoding LABEL`, such as `--encoding windows-1252`"),
        ("run wide.dl", "`--encoding utf-16le`"),
        ("run utf8.dl --encoding latin1", "leave out `--encoding`"),
        ("query 't(X)' --input table", "`--header` skips"),
        ("query 'went[T](M)' --rules loop.dl", "`run --print` shows"),
        ("game explore count.dl --max-positions 9", "raise `--max-positions`"),
        ("game explore count.dl --max-memory 100k", "raise `--max-memory`\n"),
        ("game explore stated.dl", "`ludolog run` or `ludolog why`"),
        ("game explore empty.dl", "its table with `--input`"),
        ("game explore zero.dl", "`--lenient` plays on"),
        ("game solve zero.dl", "`game explore` shows"),
        ("game solve crowd.dl", "fix all but one with `--player WHO=random`"),
        (
            "game solve count.dl scored.dl --max-positions 9",
            "`game simulate` can play it, with `--player",
        ),
    ];
    for (command, words) in cases {
        let said = shell(&scratch.path(""), &format!("ludolog {command}")).stdout;
        assert!(said.contains(words), "{command}: {said}");
    }
}
