//! `game tune -o FOLDER`, which writes the tuned game.

use crate::common::{Scratch, shell};
use serde_json::Value;

const ONE_MOVE: &str = "legal[0](you, go).  over[n] :- does[n](you, go).";

/// Tunes into `tuned`, and holds the copy's score to the one that was measured.
#[track_caller]
fn tune(scratch: &Scratch, rules: &str, knobs: &[&str], copy: &str) -> f64 {
    let run = |more: String| -> Value {
        let script = format!("ludolog game {more} --format json 2> notes || cat notes");
        let text = shell(&scratch.path(""), &script).ok();
        serde_json::from_str(&text).unwrap_or_else(|_| panic!("{text}"))
    };
    let knobs = String::from_iter(knobs.iter().map(|knob| format!(" --vary '{knob}'")));
    let found = run(format!("tune {rules} {knobs} --for you --plays 2000 -o tuned"));
    assert_eq!(run(format!("simulate {copy} --plays 1"))["players"]["you"]["mean"], found["mean"]);
    found["mean"].as_f64().unwrap()
}

fn read(scratch: &Scratch, name: &str) -> String {
    std::fs::read_to_string(scratch.path(name)).unwrap()
}

#[test]
fn facts_change_where_they_are_written_and_nothing_else_does() {
    let scratch = Scratch::new();
    let rules = |[a, b, gold, cost, chosen, added]: [&str; 6]| {
        format!(
            "\u{feff}% pair(1, 1) is é\r\n:- include('../lib/more.dl').  :- state gold(who -> coins: int).\r
:- relation card(name -> cost: int = 0, rank: int = 1).\r
pair( {a} , /* two */ {b} ).  pair({a}, {b}).  gold[0](you, {gold}).  card(name: imp{cost}).\r
option(K, V) :- member(K, [left, right]), between(1, 2, V).  chosen(left, {chosen}).\r
score[n](you, A + B + G + C + L + R + X) :- pair(A, B), gold[n](you, G), card(imp, cost: C), extra(X),\r
    L = sum V : {{ chosen(left, V) }}, R = sum V : {{ chosen(right, V) }}.\r
{ONE_MOVE} % the end{added}"
        )
    };
    let old = rules(["1", "1", "5", "", "1", ""]);
    scratch.file("game/main.dl", &old);
    scratch.file("lib/more.dl", "extra(0).\n");
    let knobs = [
        "pair(9..10, _)",
        "pair(_, [-1, 2.5])",
        "gold(you, 6..7)",
        "card(imp, cost: 2..3)",
        "extra(0..1)",
    ];
    assert_eq!(tune(&scratch, "game/main.dl", &knobs, "tuned/game/main.dl"), 24.5);
    assert_eq!(
        read(&scratch, "tuned/game/main.dl"),
        rules(["10", "2.5", "7", ", cost: 3", "1", ""])
    );
    assert_eq!(read(&scratch, "tuned/lib/more.dl"), "extra(1).\n");
    assert_eq!(read(&scratch, "game/main.dl"), old);

    // A default gives way, and a knob without one gains a fact.
    assert_eq!(tune(&scratch, "game/main.dl", &[], "tuned/game/main.dl"), 11.0);
    let chosen = rules(["1", "1", "5", "", "2", "\r\nchosen(right, 2).\r\n"]);
    assert_eq!(read(&scratch, "tuned/game/main.dl"), chosen);
}

#[test]
fn cells_of_tables_and_of_a_roster_change_in_their_own_spelling() {
    let scratch = Scratch::new();
    let cards = |odds, tag| format!("My cards\nOdds;Name;Tag\n0,25;elf;x\n{odds};imp;{tag}\n");
    let json = |worth| {
        format!(
            r#"{{"gem": [{{"name": "ruby", "worth": {worth}}}], "bag": [{{"size": {worth}}}]}}"#
        )
    };
    let units = |row| format!("name,power,size\nimp,{row}\nogre,3,large\n");
    scratch.file("data/card.csv", cards("0,50", ""));
    scratch.file("data/things.json", json(1));
    scratch.file("data/units.csv", units("1,small"));
    scratch.file("more/coin.tsv", "you\t1\n");
    let rules = format!(
        ":- input('data/card.csv').  :- input('data/things.json').  :- facts('data/units.csv').
        :- relation card(name -> tag = none, odds: float).  :- state coin(who -> count: int).  {ONE_MOVE}
        score[n](you, O + W + S + P + C) :- card(imp, \"a;b\", O), gem(ruby, W), bag(S), coin[n](you, C),
            stat(imp, power, P), tag(imp, size, large)."
    );
    scratch.file("game.dl", &rules);
    let knobs = [
        "card(imp, odds: [0.1, 0.7])",
        "card(imp, tag: [none, \"a;b\"])",
        "gem(ruby, [2])",
        "bag([2])",
        "coin(you, [30])",
        "stat(imp, power, 5..6)",
        "tag(imp, size, [small, large])",
    ];
    let score = tune(&scratch, "game.dl --input more", &knobs, "tuned/game.dl --input tuned/more");
    assert!((score - 40.7).abs() < 1e-9, "{score}");
    let copies =
        ["game.dl", "data/card.csv", "data/things.json", "data/units.csv", "more/coin.tsv"];
    assert_eq!(
        copies.map(|name| read(&scratch, &format!("tuned/{name}"))),
        [rules, cards("0,70", "\"a;b\""), json(2), units("6,large"), "you\t30\n".into()]
    );
}

#[cfg(feature = "workbooks")]
#[test]
fn numbers_change_on_several_sheets_of_a_workbook() {
    let (scratch, mut book) = (Scratch::new(), rust_xlsxwriter::Workbook::new());
    for name in ["gem", "bag"] {
        book.add_worksheet()
            .set_name(name)
            .unwrap()
            .write(0, 0, "red")
            .unwrap()
            .write(0, 1, 1)
            .unwrap();
    }
    scratch.file("data.xlsx", book.save_to_buffer().unwrap());
    let rules = ":- input('data.xlsx').  score[n](you, A * B) :- gem(_, A), bag(_, B).";
    scratch.file("game.dl", format!("{rules} {ONE_MOVE}"));
    assert_eq!(
        tune(&scratch, "game.dl", &["gem(red, 1..3)", "bag(red, 1..5)"], "tuned/game.dl"),
        15.0
    );
    let script = "ludolog game tune game.dl --vary 'gem([red, blue], _)' --for you -o other";
    assert!(shell(&scratch.path(""), script).stdout.contains("only numbers can be written"));
}

#[test]
fn a_copy_that_would_not_be_the_tuned_game_is_refused_before_any_play() {
    let scratch = Scratch::new();
    scratch.file("card.csv", "name\nimp\n");
    let absolute = format!(":- include('{}').", scratch.file("far.dl", "far(1)."));
    let cases = [
        ("a(1).", "a(1..2)", ".", "will not write over `./game.dl`"),
        (
            ":- state g(-> x).  a(1).  g[0](X) :- a(X).",
            "g(1..2)",
            "out",
            "no rule file or table states `g(1)`",
        ),
        (
            ":- relation card(name -> cost = 0).  :- input('card.csv').",
            "card(imp, 1..2)",
            "out",
            "no column `cost`",
        ),
        (&absolute, "far(1..2)", "out", "would still read"),
        ("", "stat(golem, hp, 1..2)", "out", "`classic` has no cell"),
    ];
    for (rules, knob, folder, words) in cases {
        // Any play would break this.
        let text = format!("{rules} {ONE_MOVE}  :- never over[n].");
        scratch.file("game.dl", &text);
        let script = format!("ludolog game tune game.dl --vary '{knob}' --for you -o {folder}");
        let run = shell(&scratch.path(""), &script);
        assert!(run.code != Some(0) && run.stdout.contains(words), "{run:?}");
        assert!(
            read(&scratch, "game.dl") == text && !std::fs::exists(scratch.path("out")).unwrap()
        );
    }
}
