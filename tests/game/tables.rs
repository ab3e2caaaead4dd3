//! The tables and files of `game simulate` and `game tune`.

use crate::common::{Scratch, shell};
use serde_json::{Value, json};

/// One roll. A 1 leads nowhere, and any other face wins its worth.
const ROLL: &str = "
    :- dynamic does[n]/2.  worth(0.5).  chance[0](die, Face, 1) :- between(1, 3, Face).
    '=luck'[n](you) :- does[n](die, 3).  gold[n](you, Face * W) :- does[n](die, Face), Face > 1, worth(W).
    over[n] :- gold[n](_, _).  score[n](you, G) :- gold[n](you, G).";

fn folder() -> Scratch {
    let scratch = Scratch::new();
    scratch.file("roll.dl", ROLL);
    scratch
}

#[test]
fn a_log_has_gaps_where_a_play_has_no_figure_and_agrees_with_the_tables() {
    let scratch = folder();
    let run = |more: &str| {
        shell(
            &scratch.path(""),
            &format!(
                "ludolog game simulate roll.dl --plays 60 --event =luck --measure gold {more}"
            ),
        )
    };
    let found: Value = serde_json::from_str(&run("--log plays.csv --format json").ok()).unwrap();
    let log = std::fs::read_to_string(scratch.path("plays.csv")).unwrap();
    assert_eq!(
        log.lines().next(),
        Some("play,length,finished,score(you),''=luck'(you),first '=luck'(you),gold(you)")
    );
    let count = |ending| {
        json!(log.lines().filter(|line| line.split_once(',').unwrap().1 == ending).count())
    };
    assert_eq!(
        [count("1,0,,0,,"), count("1,1,1.5,1,1,1.5")],
        [found["unfinished"].clone(), found["events"][0]["plays"].clone()]
    );
    assert_eq!((log.lines().count(), &found["measures"][0]["key"]), (61, &json!(["you"])));

    let rows = run("--vary 'worth([1, 2])' --table measures --format jsonl").ok();
    let rows =
        Vec::from_iter(rows.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert_eq!(
        (&rows[1]["worth"], &rows[1]["p95"], &rows[1]["plays"]),
        (&json!(2), &json!(6.0), &found["measures"][0]["plays"])
    );
    for table in ["players", "lengths", "moves", "events", "series", "histogram"] {
        for format in ["text", "tsv", "json", "ron", "prolog"] {
            assert!(!run(&format!("--table {table} --format {format}")).ok().contains("error"));
        }
    }
    assert_eq!(run("--format csv").code, Some(2));
    assert_eq!([run("--log roll.dl").code, run("--log plays.png").code], [Some(2); 2]);
    assert_eq!(run("--log - --format jsonl").ok().lines().count(), 60);
}

#[test]
fn kept_plays_replay_and_stale_ones_go() {
    let scratch = folder();
    let run = |script: &str| shell(&scratch.path(""), script).ok();
    run("ludolog game simulate roll.dl --plays 30 --keep plays --replay 7");
    assert_eq!(run("ls plays"), "longest.dl\nplay-7.dl\nshortest.dl\nunfinished.dl\n");
    assert!(
        run("ludolog run roll.dl plays/unfinished.dl --ticks 2 --print does").contains("(die, 1)")
    );
    let moves = |text: String| text.lines().nth(1).map(String::from);
    assert_eq!(
        moves(run("ludolog game simulate roll.dl --plays 30 --replay 7")),
        moves(run("cat plays/play-7.dl"))
    );
    run("echo 'over[1].' > ends.dl; ludolog game simulate roll.dl ends.dl --keep plays");
    assert_eq!(run("ls plays"), "longest.dl\nplay-7.dl\nshortest.dl\n");
}

#[test]
fn the_cells_of_a_roster_and_of_a_table_vary_and_are_tuned() {
    let scratch = Scratch::new();
    scratch.file("units.csv", "name,power,size\nimp,1,small\nogre,3,large\n");
    scratch.file("cost.csv", "imp,1,10\n");
    scratch.file(
        "game.dl",
        ":- facts('units.csv').  :- input('cost.csv').  legal[0](you, go).  over[n] :- does[n](you, go).
        score[n](you, K * B - C - D) :- stat(imp, power, K), cost(imp, C, D), (tag(imp, size, large) -> B = 100 ; B = 1).",
    );
    let run = |more: &str| shell(&scratch.path(""), &format!("ludolog game {more}"));
    let knobs = "game.dl --vary 'stat(imp, power, 5..6)' --vary 'tag(imp, size, [small, large])' --vary 'cost(imp, [2], _)'";
    let runs: Value =
        serde_json::from_str(&run(&format!("simulate {knobs} --plays 1 --format json")).ok())
            .unwrap();
    assert_eq!(
        [0, 1, 2, 3].map(|at| runs[at]["players"]["you"]["mean"].as_f64().unwrap()),
        [-7.0, 488.0, -6.0, 588.0]
    );
    assert_eq!(runs[1]["value"], json!([5, "large", 2]));
    let best = run(&format!("tune {knobs} --for you --plays 500 -o -")).ok();
    assert!(
        best.contains("% In the roster: stat(imp, power, 6).\n")
            && best.contains("\ncost(imp, 2, 10).\n"),
        "{best}"
    );
    assert!(
        run("simulate game.dl --vary 'stat(imp, powr, 5..6)'")
            .stdout
            .contains("did you mean `power`?")
    );
}

#[test]
fn a_choice_that_is_written_plays_as_it_was_measured() {
    let scratch = Scratch::new();
    scratch.file(
        "bet.dl",
        "option(bet, K) :- between(1, 3, K).  chance[0](die, F, F) :- between(1, 3, F).  over[1].
        score[n](you, 1) :- does[n](die, F), chosen(bet, F).",
    );
    let run = |more: &str| -> Value {
        let text = shell(&scratch.path(""), &format!("ludolog game {more} --format json")).ok();
        serde_json::from_str(&text).unwrap_or_else(|_| panic!("{text}"))
    };
    let found = run("tune bet.dl --for you --plays 3000 -o best.dl");
    assert_eq!((&found["chosen"], &found["ties"]), (&json!([["bet", 3]]), &json!([])));
    let again = run(&format!("simulate bet.dl best.dl --plays {}", found["fresh"]["plays"]));
    assert_eq!(again["players"]["you"]["mean"], found["mean"]);
}
