//! The report on a simulation, in a real browser: by mouse, by touch and by keyboard.

use crate::browser::Browser;
use crate::common::{Scratch, ludolog};
use serde_json::{Value, json};

const HOSTILE: &str = "</script><img src=x onerror=console.log(1)>";

/// A race in which the first player's long step is varied. The second has a hostile name.
fn report(scratch: &Scratch) -> (Value, Browser) {
    let rules = format!(
        ":- state at(who -> place).  stride(2).  runner(ann). runner('{HOSTILE}').
         at[0](P, 0) :- runner(P).
         legal[n](P, '<b>walk') :- runner(P).
         legal[n](ann, run(1)).  legal[n](ann, rest).
         at[n](P, X + 1) :- does[n](P, '<b>walk'), at[n-1](P, X).
         at[n](P, X + S) :- does[n](P, run(_)), stride(S), at[n-1](P, X).
         score[n](P, 1) :- at[n](P, X), X >= 6.
         over[n] :- score[n](_, _)."
    );
    let (file, page) = (scratch.file("<i>race.dl", rules), scratch.path("report.html"));
    let options = ["--plays=200", "--seed=7", "--vary=stride(2..4)", "--moves", "--format=json"];
    let rows = ludolog(&[&["game", "simulate", &file, "-o", &page][..], &options].concat()).ok();
    (serde_json::from_str(&rows).unwrap(), Browser::open(&page))
}

/// Asserts that the page shows the run with this number.
#[track_caller]
fn assert_shows(page: &mut Browser, rows: &Value, run: usize) {
    assert_eq!(page.texts("#run-name"), [format!("stride({})", run + 2)]);
    let counts = [
        &rows[run]["players"][HOSTILE]["wins"],
        &rows[run]["players"]["ann"]["wins"],
        &rows[run]["draws"],
    ];
    let known = counts.map(|count| format!("{count} ({:.1}%)", count.as_f64().unwrap() / 2.0));
    assert_eq!(page.texts("#results .figure"), known);
}

#[test]
fn the_playtest_report_answers_to_mouse_keyboard_and_touch_and_keeps_names_as_text() {
    let scratch = Scratch::new();
    let (rows, mut page) = report(&scratch);
    let (page, moves) = (&mut page, "#moves tbody td:nth-child(2)");
    assert_shows(page, &rows, 0);
    assert_eq!(page.texts("#title"), ["Playtest: <i>race"]);
    assert_eq!(page.texts("#scores .name"), [HOSTILE, "ann"]);
    let setup = page.texts("#setup dd");
    assert!(setup[0].ends_with("<i>race.dl'"), "{setup:?}");
    assert_eq!(setup[1..], [format!("{HOSTILE} at random; ann at random"), "7".into()]);
    let mut ranked = rows[0]["moves"].as_array().unwrap().clone();
    ranked.sort_by(|a, b| b["low"].as_f64().partial_cmp(&a["low"].as_f64()).unwrap());
    let plays = Vec::from_iter(ranked.iter().map(|one| one["plays"].to_string()));
    assert_eq!(page.texts("#moves tbody td:nth-child(4)"), plays);
    let gap = |run: &usize| {
        let wins = |who| rows[*run]["players"][who]["wins"].as_u64().unwrap();
        wins("ann").abs_diff(wins(HOSTILE))
    };
    let even = format!("stride({}) most even", (0..3).min_by_key(gap).unwrap() + 2);
    assert_eq!(page.texts("#runs .name:has(mark)"), [even]);
    assert_eq!(page.eval("document.querySelectorAll('img, b').length"), 0);
    let length = |run: usize, end: &str| format!("{} ticks: ", rows[run]["length"][end]);

    page.press("Tab ArrowDown");
    assert_shows(page, &rows, 1);
    page.press("Tab Home");
    assert!(page.texts("#reading")[0].starts_with(&length(1, "min")));
    page.press("Tab Tab Tab Tab Enter Enter");
    assert_eq!(page.texts(moves)[..2], ["run(1)", "rest"]);

    page.click("#runs button:nth-child(3)", [5.0, 5.0]);
    assert_shows(page, &rows, 2);
    page.hover("#lengths button", [5.0, 5.0]);
    assert!(page.texts("#reading")[0].starts_with(&length(2, "min")));
    page.click("#moves th:nth-child(7)", [15.0, 15.0]);
    assert_eq!(page.texts(moves)[0], "<b>walk");
    page.click("#filter", [15.0, 15.0]);
    page.call("Input.insertText", json!({"text": "ANN R"}));
    assert_eq!(page.texts("#move-count"), ["2 of 4 moves"]);

    let phone = json!({"width": 380, "height": 700, "deviceScaleFactor": 2, "mobile": true});
    page.call("Emulation.setDeviceMetricsOverride", phone);
    page.call("Emulation.setTouchEmulationEnabled", json!({"enabled": true}));
    assert_eq!(page.eval("document.documentElement.scrollWidth"), 380);
    page.tap("#runs button", [8.0, 8.0]);
    assert_shows(page, &rows, 0);
    page.tap("#lengths button", [8.0, 8.0]);
    assert!(page.texts("#reading")[0].starts_with(&length(0, "min")));
    assert_eq!(page.complaints, [Value::Null; 0]);
}

#[test]
fn on_a_phone_the_playtest_report_keeps_its_place_and_its_names() {
    let scratch = Scratch::new();
    let rules = "odds(1).  legal[0](you, put(X, Y)) :- between(1, 9, X), between(1, 9, Y).
        chance[0](die, ends, W) :- odds(W).  chance[0](die, stalls, 1).
        over[n] :- does[n](die, ends).  score[n](you, 1).";
    let (file, path) = (scratch.file("put.dl", rules), scratch.path("report.html"));
    let options = ["--plays=20000", "--vary=odds([1, 4000])", "--format=json", "-o", &path];
    let rows = ludolog(&[&["game", "simulate", &file][..], &options].concat()).ok();
    let stalled = serde_json::from_str::<Value>(&rows).unwrap()[1]["unfinished"].as_u64().unwrap();
    assert!((1..10).contains(&stalled));
    let mut page = Browser::on_phone(&path);
    page.tap("#runs button:nth-child(2)", [8.0, 8.0]);
    let address = page.eval("location.hash");
    page.visit(&scratch.file("other.html", ""));
    page.visit(&format!("{path}{}", address.as_str().unwrap()));
    assert_eq!(page.texts("#run-name"), ["odds(4000)"]);
    let shares = page.texts("#results .figure");
    assert!(shares[0].contains("(99.9") && shares[1].starts_with(&format!("{stalled} (0.0")));
    assert!(!shares[1].contains("(0.0%"), "{shares:?}");

    page.eval("$('#move-section .scroll').scrollTo(999, 999)");
    let left = "[1, 2].map(n => $(`#moves td:nth-child(${n})`).getBoundingClientRect().left > 0)";
    assert_eq!(page.eval(left), json!([true, true]));
    assert_eq!(
        page.eval(
            "$('#move-section .scroll').scrollLeft > 0 && $('#move-section .scroll').scrollTop > 0"
        ),
        true
    );
    page.eval("$('#moves th:nth-child(2)').click()");
    assert_eq!(page.eval("$('#move-section .scroll').scrollTop"), 0);
    for typed in ["put(1,2)", " PUT ( 1 ,  2", "put 1 2"] {
        page.eval("($('#filter').focus(), $('#filter').select())");
        page.write(typed);
        assert_eq!(page.texts("#moves td:nth-child(2)"), ["put(1, 2)"], "{typed}");
    }
}
