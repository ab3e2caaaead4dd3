//! One file as the whole project: what it reads, and `ludolog test`.

use crate::common::{Scratch, ludolog, repo, shell};

const GAME: &str = "
    :- input('data/step.csv').  :- facts('data/units.csv').  :- grid(tile, 'data/map.txt').
    :- state at(-> x: int = 0).
    legal[n](you, go(K)) :- step(K), tile(1, at[n] + K, 0, '.').
    at[n] += K :- does[n](you, go(K)).
    over[n] :- stat(goal, x, X), at[n] = X.
    luck[n](R) :- random(n, 1000000, R).";

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.file("game/main.dl", GAME);
    scratch.file("game/data/step.csv", "1\n2\n");
    scratch.file("game/data/units.csv", "name,x\ngoal,3\n");
    scratch.file("game/data/map.txt", "..#..\n");
    scratch.file("other.csv", "name,x\ngoal,4\n");
    scratch
}

#[test]
fn a_file_says_what_it_reads_and_the_flag_overrides_its_facts() {
    let scratch = project();
    let explore = |flags| {
        shell(&scratch.path(""), &format!("ludolog game explore game/main.dl {flags}")).ok()
    };
    assert!(explore("").contains("reached after 2 ticks"));
    assert!(explore("--facts other.csv").contains("reached after 3 ticks"));
}

#[test]
fn no_command_writes_over_what_a_file_names() {
    let scratch = project();
    for target in ["step.csv", "units.csv", "map.txt"] {
        let script =
            format!("ludolog dump step --rules game/main.dl --format csv -o game/data/{target}");
        let run = shell(&scratch.path(""), &script);
        assert!(run.code == Some(2) && run.stdout.contains("will not write over"), "{run:?}");
    }
}

#[test]
fn balance_commands_take_the_roster_from_the_rules() {
    let scratch = Scratch::new();
    scratch.file("a/units.csv", "name,power\nimp,1\nogre,3\n");
    scratch.file("b/units.csv", "name,power\nimp,4\nogre,3\n");
    for folder in ["a", "b"] {
        let rules = ":- facts('units.csv').
            matchup(A, B, P / (P + Q)) :- stat(A, power, P), stat(B, power, Q).";
        scratch.file(&format!("{folder}/duel.dl"), rules);
    }
    let run = |command: &str| {
        shell(&scratch.path(""), &format!("ludolog {command} --rules a/duel.dl")).ok()
    };
    assert!(run("rank").lines().nth(1).unwrap().starts_with("ogre"));
    assert!(run("diff --new-rules b/duel.dl").contains("Stats changed: 1"));
    run("tune imp --stat power -o tuned.csv");
    assert_eq!(
        std::fs::read_to_string(scratch.path("tuned.csv")).unwrap(),
        "name,power\nimp,3\nogre,3\n"
    );
}

#[test]
fn a_saved_play_becomes_a_test_by_one_line() {
    let scratch = project();
    let run = |script: &str| shell(&scratch.path(""), script);
    run("cd game && ludolog game explore main.dl -o plays --seed 7").ok();
    let luck =
        run("ludolog query 'luck[2](R)' --rules game/main.dl --seed 7 --format csv 2>/dev/null")
            .ok();
    let line = format!(":- expect over[2], luck[2]({}).", luck.lines().last().unwrap());
    run(&format!("echo '{line}' >> game/plays/goal.dl")).ok();
    for script in
        ["ludolog test", "cd game && ludolog test plays", "cd game/plays && ludolog test goal.dl"]
    {
        assert!(
            run(script).ok().ends_with("goal.dl: ok, 1 expectation\n1 passed, 0 failed\n"),
            "{script}"
        );
    }
    // Moved, it keeps its seed, unless another is given.
    run("cp game/plays/goal.dl moved.txt").ok();
    run("ludolog test moved.txt --rules game/main.dl").ok();
    assert_eq!(run("ludolog test --seed 3").code, Some(1));
    scratch.file("game/data/step.csv", "1\n");
    let broken = run("ludolog test");
    assert!(
        broken.code == Some(1) && broken.stdout.contains("`you` cannot do `go(2)` in tick 2"),
        "{broken:?}"
    );
}

#[test]
fn finding_no_test_is_a_failure_and_a_broken_one_is_not_passed_over() {
    let scratch = project();
    scratch.file("game/part.dl", "% We expect this not to compile alone.\np(X).");
    assert!(ludolog(&["test", &scratch.path("")]).fails(1).contains("found no test"));
    assert!(ludolog(&["test", &scratch.path("game/main.dl")]).fails(1).contains("found no test"));
    scratch.file("good.DL", "p(1). :- expect p(1).");
    scratch.file("typo.dl", "p(1). :- expect p(1");
    let run = ludolog(&["test", &scratch.path(""), "--format", "json"]);
    let verdicts =
        run.stdout.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    assert_eq!(
        (run.code, Vec::from_iter(verdicts.map(|it| it["ok"] == true))),
        (Some(1), vec![true, false])
    );
}

#[test]
fn an_included_expectation_is_run_once() {
    let scratch = Scratch::new();
    scratch.file("rules.dl", ":- expect 1 = 1.");
    scratch.file("bots.dl", ":- include('rules.dl').");
    scratch.file("shared.inc", ":- expect 1 = 2.");
    scratch.file("other.dl", ":- include('shared.inc').");
    assert!(ludolog(&["test", &scratch.path("")]).stdout.ends_with("\n1 passed, 1 failed\n"));
}

#[test]
fn moves_that_cannot_be_checked_fail() {
    let scratch = Scratch::new();
    for rules in ["legal(a, go). does[1](a, fly).", "legal[n](a, go). does[1](go)."] {
        let run = ludolog(&["test", &scratch.file("t.dl", format!("{rules} :- expect true."))]);
        assert!(
            run.code == Some(1) && run.stdout.contains("the moves cannot be checked"),
            "{run:?}"
        );
    }
}

#[test]
fn the_examples_pass_their_tests() {
    let report = ludolog(&["test", repo("examples").to_str().unwrap()]).ok();
    assert!(report.matches("hilltop").count() >= 2 && report.ends_with(" 0 failed\n"), "{report}");
}

#[test]
fn a_path_in_a_message_is_tidy_unless_it_leaves_a_link() {
    let scratch = Scratch::new();
    scratch.file("rules.dl", "a(1).");
    scratch.file("deep/rules.dl", "a(2).");
    for folder in ["tests", "deep/tests"] {
        scratch.file(&format!("{folder}/t.dl"), ":- include('./../rules.dl').");
    }
    std::os::unix::fs::symlink("deep/tests", scratch.path("link")).unwrap();
    let why = |file| shell(&scratch.path(""), &format!("ludolog why 'a(_)' --rules {file}")).ok();
    assert_eq!(why("tests/t.dl"), "a(1)  stated at rules.dl:1\n");
    assert_eq!(why("link/t.dl"), "a(2)  stated at link/../rules.dl:1\n");
}
