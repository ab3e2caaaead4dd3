//! The balance report as a designer uses it: by mouse, by touch at phone width, and by keyboard.

use crate::browser::Browser;
use crate::common::Scratch;
use crate::report::{INSIDE, NAMES, margin};
use ludolog::balance::{Matchups, Report, Results};
use ludolog::facts::Roster;
use serde_json::json;

const LONG: &str = "The Very Long Patience of the Outer Reaches";

/// 120 ships. Each two have one power, and the higher wins, except that 31 beats 38.
fn fleet(scratch: &Scratch) -> String {
    let name = |at: usize| match at {
        60 => "hooh".to_owned(),
        62 => "Mr. Mimé".to_owned(),
        119 => LONG.to_owned(),
        _ => format!("S{at}"),
    };
    let rows = (0..120).map(|at| format!("{},{},hull {}\n", name(at), 1 + at / 2, at % 3));
    let roster = Roster::parse(format!("Ship,Power,Class\n{}", String::from_iter(rows))).unwrap();
    let matchups = Matchups::from_fn(&roster, |a, b| {
        let [a, b] = [a, b].map(|id| roster.stat(id, "power").unwrap());
        if b - a == 7.0 && a == 31.0 { 0.6 } else { a / (a + b) }
    });
    scratch.file("fleet.html", Report::new().html_of(&roster, &matchups.unwrap()).unwrap())
}

fn is(page: &mut Browser, test: &str) -> bool {
    page.eval(test) == json!(true)
}

fn text(page: &mut Browser, selector: &str) -> String {
    page.texts(selector).concat()
}

/// Whether the mark of the picked row lies on the map, and on the row of this name.
fn marks(page: &mut Browser, name: &str) -> bool {
    let top = page
        .eval("$('#picked-row').offsetTop + $('#picked-row').offsetHeight / 2")
        .as_f64()
        .unwrap();
    let margin = margin(page);
    page.hover("#heat", [margin + 1.0, top]);
    is(page, "$('#picked-row').checkVisibility()")
        && text(page, "#tip").starts_with(&format!("{name} (row)"))
}

#[test]
fn by_mouse() {
    let scratch = Scratch::new();
    let page = &mut Browser::open(&fleet(&scratch));
    let words = page.eval("document.body.innerText").as_str().unwrap().to_lowercase();
    assert!(words.contains("120 ships") && words.contains("dominated ships"));
    assert!(
        ["species", "type", "level", "fight"].iter().all(|word| !words.contains(word)),
        "{words}"
    );
    assert_eq!(page.texts("#ranking tbody td:first-child")[..3], ["=1", "=1", "=3"]);
    for note in ["#ranking-note", "#equilibrium-note", "#dominated-note"] {
        assert!(["eaken", "Give it"].iter().any(|advice| text(page, note).contains(advice)));
    }

    let dominated = page.texts("#dominated tbody tr");
    page.click("#search", INSIDE);
    page.write("Ho-Oh");
    assert_eq!(
        (page.texts(NAMES), page.texts("#dominated tbody tr")),
        (vec!["hooh".into()], dominated)
    );
    page.click("#zoom-in", INSIDE);
    page.click("#zoom-in", INSIDE);
    page.click("#ranking tbody button", INSIDE);
    assert_eq!(page.texts("#sides h4"), ["Beaten by 56", "Beats 62", "Draws with 1"]);
    assert_eq!(page.texts("#side-1 li")[0], "S118 65.9%");
    assert_eq!(text(page, "#side-1 > small"), "Their share against hooh");
    assert!(page.texts("#dominated tbody td:last-child").iter().all(|it| !it.starts_with("120")));
    assert_eq!(page.texts("#dominated tbody td:last-child")[0], "119 of 119");
    assert!(page.texts("#side1 li").contains(&"S74 60.0%".into()) && marks(page, "hooh"));

    page.eval("$('#order').value = 'file', $('#order').dispatchEvent(new Event('change'))");
    page.click("#side-1 button", INSIDE);
    assert!(marks(page, "S118"));
    let state = "[$('#search').value, $('#order').value, $('#detail-name').firstChild.data, $('#found').textContent]";
    page.back();
    assert_eq!(page.eval(state), json!(["Ho-Oh", "file", "hooh", "1 of 120 match."]));
    page.visit(&scratch.file("other.html", "<link rel=icon href=data:,>"));
    page.back();
    assert_eq!(page.eval(state), json!(["Ho-Oh", "file", "hooh", "1 of 120 match."]));
    assert!(page.texts(NAMES) == ["hooh"] && marks(page, "hooh"));

    let margin = margin(page);
    let side = page.eval("$('#map').clientHeight").as_f64().unwrap() - 12.0;
    for at in [[margin + 2.0, margin + 30.0], [side, side - 9.0], [margin + 200.0, side]] {
        page.click("#zoom-fit", INSIDE);
        page.hover("#heat", at);
        let before = text(page, "#tip");
        page.click("#heat", at);
        page.hover("#heat", [at[0] + 1.0, at[1]]);
        assert!(before.contains("(column): ") && is(page, "$('#map-extent').offsetHeight > 1500"));
        assert_eq!([text(page, "#tip"), text(page, "#cell")], [before.clone(), before]);
    }
    assert!(page.complaints.is_empty(), "{:?}", page.complaints);
}

#[test]
fn by_touch_at_phone_width() {
    let scratch = Scratch::new();
    let page = &mut Browser::on_phone(&fleet(&scratch));
    assert!(is(page, "innerWidth === 360 && document.documentElement.scrollWidth <= 360"));
    let first_rows =
        "[...document.querySelectorAll('#ranking tbody tr:nth-child(-n+5) td:nth-child(-n+3)')]";
    let in_view =
        "box.right <= $('.ranking').getBoundingClientRect().right && box.bottom <= innerHeight";
    assert!(is(
        page,
        &format!("{first_rows}.map(cell => cell.getBoundingClientRect()).every(box => {in_view})")
    ));
    assert!(page.texts(NAMES).contains(&LONG.into()));
    assert!(is(
        page,
        "[...document.querySelectorAll('.name button')].every(name => name.scrollWidth <= name.clientWidth)"
    ));

    page.eval("$('.ranking').scrollTo(1e6, 0)");
    let name = "$('#ranking tbody button')";
    let corner = format!(
        "(box => document.elementFromPoint(box.x + 3, box.y + 9))({name}.getBoundingClientRect())"
    );
    assert!(is(page, &format!("$('.ranking').scrollLeft > 100 && {corner} === {name}")));

    page.tap("#search", INSIDE);
    page.write("mr mime");
    page.tap("#ranking tbody button", INSIDE);
    assert!(text(page, "#detail-name").starts_with("Mr. Mimé rank =57"));
    assert!(is(page, "$('#detail').getBoundingClientRect().bottom <= innerHeight + 1"));
    let margin = margin(page);
    page.tap("#heat", [margin + 20.0, margin + 150.0]);
    assert!(text(page, "#cell").contains("(row) loses to"), "{}", text(page, "#cell"));
    assert!(is(page, "$('#read-cell').checkVisibility() && !$('#tip').checkVisibility()"));
    assert!(is(page, "$('#cell').getBoundingClientRect().top >= 0"));
    assert!(page.complaints.is_empty(), "{:?}", page.complaints);
}

#[test]
fn results_say_what_they_do_not_show() {
    let table = "deck,versus,won,lost\nElf,Orc,99999,1\nOrc,Yak,2,1\nElf,Imp,5,4";
    let (scratch, results) = (Scratch::new(), Results::parse(table).unwrap());
    let html =
        Report::new().html_of(results.roster(), &results.matchups(results.roster()).unwrap());
    let page = &mut Browser::open(&scratch.file("results.html", html.unwrap()));
    assert!(text(page, "#notes").contains("3 of 6 pairs never met"));
    assert!(page.texts("#summary dd")[0].starts_with("Not sure: "));
    page.click("#search", INSIDE);
    page.write("orc");
    page.press("Enter");
    let shown =
        "[...document.querySelectorAll('#sides > :not([hidden]) h4')].map(e => e.textContent)";
    assert_eq!(
        page.eval(shown),
        json!(["Beaten by 1", "Beats 0", "Unsure against 1", "Never met 1"])
    );
    assert!(text(page, "#side-1 li").starts_with("Elf 99.9% ("));
    assert!(page.complaints.is_empty(), "{:?}", page.complaints);
}

#[test]
fn by_keyboard_alone() {
    let scratch = Scratch::new();
    let page = &mut Browser::open(&fleet(&scratch));
    page.press("Tab Tab ArrowRight ArrowRight Enter Enter Tab ArrowDown Enter");
    assert_eq!(page.texts(NAMES)[..2], ["S0", "S1"]);
    assert!(text(page, "#detail-name").starts_with("S1 rank =119"));
    page.press("Tab Enter");
    assert!(text(page, "#detail-name").starts_with("S118 rank =1"));
    for _ in 0..8 {
        if page.eval("document.activeElement.id") != "map" {
            page.press("Tab");
        }
    }
    assert_eq!(
        text(page, "#cell"),
        format!("S118 (row) draws with {LONG} (column): 50.0% to 50.0%")
    );
    page.press("ArrowDown ArrowDown End");
    assert_eq!(text(page, "#cell"), "S116 (row) beats S1 (column): 98.3% to 1.7%");
    page.press("Enter");
    assert!(
        text(page, "#detail-name").starts_with("S116")
            && is(page, "$('#read-cell').checkVisibility()")
    );
    assert!(page.complaints.is_empty(), "{:?}", page.complaints);
}
