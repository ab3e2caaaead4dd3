//! A designer's questions: the shared games, a log in DuckDB, and the page in a real browser.

use crate::browser::Browser;
use crate::common::{Scratch, ludolog, repo, shared};
use crate::export::duckdb;
use serde_json::{Value, json};

fn simulate(words: &str, more: &[&str]) -> Value {
    let args = ["game", "simulate", "--format=json"]
        .into_iter()
        .chain(words.split(' '))
        .chain(more.iter().copied());
    serde_json::from_str(&ludolog(&Vec::from_iter(args)).ok()).unwrap()
}

#[test]
fn the_idle_game_has_bands_of_gold_and_a_time_for_each_purchase() {
    let found = simulate(
        "--plays=6 --player=rules --ticks=10001 --measure=gold --event=owned",
        &[&shared("games/idle.dl")],
    );
    let (gold, events) = (&found["measures"][0], found["events"].as_array().unwrap());
    assert_eq!(
        (&gold["mean"], &gold["series"][280]["at"]),
        (&found["players"]["you"]["mean"], &json!(10_000))
    );
    let first = |name| {
        events.iter().find(|it| it["row"] == json!([name, 1])).unwrap()["first"].as_f64().unwrap()
    };
    // Without luck, 15 ticks earn the first cursor.
    assert!(
        first("cursor") <= 16.0 && ["cursor", "farm", "mine", "factory"].map(first).is_sorted()
    );
}

#[test]
fn duckdb_finds_the_figures_in_a_log() {
    let (scratch, pig) = (Scratch::new(), repo("examples/games/pig.dl").display().to_string());
    for name in ["plays.parquet", "plays.csv", "plays.jsonl"] {
        let log = scratch.path(name);
        let found = simulate(
            "--plays=3000 --ticks=20 --event=passes --measure=saved",
            &[&pig, "--log", &log],
        );
        let columns = r#"count("score(ann)"), sum("score(ann)")::int, count("first passes"), avg("saved(bob)"), max(play)"#;
        let (finished, wins) =
            (3_000 - found["unfinished"].as_u64().unwrap(), &found["players"]["ann"]["wins"]);
        let known = json!([[
            finished,
            wins,
            found["events"][0]["plays"],
            found["measures"][1]["mean"],
            3_000
        ]]);
        assert_eq!(duckdb(&format!("select {columns} from '{log}'")), known, "{name}");
    }
}

/// Asserts that an element's text begins so.
#[track_caller]
fn assert_says(page: &mut Browser, selector: &str, start: &str) {
    let text = page.texts(selector).remove(0);
    assert!(text.starts_with(start), "{text}");
}

#[test]
fn the_page_shows_maps_bands_events_and_plays_to_mouse_keyboard_and_touch() {
    let scratch = Scratch::new();
    let rules = ":- state gold(who -> amount: int).  rounds(3).  bonus(0).  gold[0]('<b>me', 0).  gold[0](you, 0).
        chance[n](P, Face, 1) :- gold[n](P, _), between(1, 3, Face).  drew[n](P, Face) :- does[n](P, Face).
        gold[n](P) += Face + B :- drew[n](P, Face), (P = you -> bonus(B) ; B = 0).  show[n](n, 0, '<i>').
        over[n] :- rounds(n).  score[n](P, 1) :- gold[n](P, A), gold[n](_, B), A > B.";
    let (file, path) = (scratch.file("race.dl", rules), scratch.path("report.html"));
    let runs = simulate(
        "--plays=400 --vary=rounds(3..4) --vary=bonus(0..2) --event=drew --measure=gold",
        &[&file, "-o", &path],
    );
    let (page, name) = (&mut Browser::open(&path), "#run-name");
    assert_eq!((page.texts("#map button").len(), page.texts("#map .even").len()), (6, 1));
    let low = |one: &Value| one["effect"]["low"].as_f64().unwrap();
    let best = ["events", "pooled"]
        .iter()
        .flat_map(|list| runs[0][list].as_array().unwrap())
        .max_by(|a, b| low(a).total_cmp(&low(b)));
    assert_eq!(page.texts("#events tbody td:nth-child(6)")[0], best.unwrap()["plays"].to_string());
    assert_says(page, "#course-reading", "Tick 3: mean ");
    assert_eq!(page.eval("document.querySelectorAll('b, pre i').length"), 0);

    page.press("Tab Tab ArrowDown ArrowRight");
    assert_says(page, name, "rounds(4), bonus(1)");
    page.press("Tab Tab Tab Tab Home ArrowRight");
    assert_says(page, "#course-reading", "Tick 1: mean ");
    page.press("Tab End");
    assert_says(page, "#end-reading", "12 to under 13: ");
    page.eval("$('#forth').focus()");
    page.press("Enter Enter");
    assert_says(page, "#done", "Tick 2 of 4: <b>me: ");
    assert_eq!(
        (page.texts("#state mark").len(), page.texts("#board")[0].contains("<i>")),
        (2, true)
    );

    page.click("#map tr:nth-child(2) td:last-child button", [5.0, 5.0]);
    assert_says(page, name, "rounds(3), bonus(2)");
    page.hover("#course", [3.0, 50.0]);
    assert_says(page, "#course-reading", "Tick 0: mean 0, median 0; half of 400 plays");
    page.click("#event-filter", [15.0, 15.0]);
    page.write("you 3");
    assert_says(page, "#event-count", "1 of 6 events");
    page.eval("($('#measure').selectedIndex = 1, $('#measure').onchange())");
    assert_says(page, "#end-axis", "9");
    assert_eq!(page.complaints, [Value::Null; 0]);

    let phone = &mut Browser::on_phone(&path);
    assert_eq!(phone.eval("document.documentElement.scrollWidth"), 360);
    phone.tap("#map tr:nth-child(3) button", [8.0, 8.0]);
    assert_says(phone, name, "rounds(4), bonus(0)");
    phone.tap("#course", [4.0, 50.0]);
    assert_says(phone, "#course-reading", "Tick 0: ");
    phone.tap("#forth", [8.0, 8.0]);
    assert_says(phone, "#done", "Tick 1 of 4");
    let names = "($('#event-section .scroll').scrollLeft = 999, $('#events td').getBoundingClientRect().left > 0)";
    assert_eq!((phone.eval(names), &phone.complaints), (json!(true), &vec![]));
}
