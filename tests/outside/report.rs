//! The balance report, in a real browser.

use crate::browser::Browser;
use crate::common::{Scratch, ludolog};
use ludolog::balance::Report;
use ludolog::battle::{Battles, Outcome};
use ludolog::facts::{Chart, Facts, Stats};

pub const INSIDE: [f64; 2] = [5.0, 5.0];
pub const NAMES: &str = "#ranking tbody td:nth-child(2)";

/// The heat map's room for names, in pixels.
pub fn margin(page: &mut Browser) -> f64 {
    page.eval("+$('#map').dataset.margin").as_f64().unwrap()
}

/// Zooms the heat map to cells of over a pixel, scrolls over all of it, and gives each cell's
/// colour as a letter: `w` for dark blue, `l` for orange and `d` for near white.
const READ_EVERY_CELL: &str = "(() => {
    const [map, n] = [$('#map'), JSON.parse($('#data').text).entrants.length];
    const margin = +map.dataset.margin;
    const pen = new OffscreenCanvas(2000, 2000).getContext('2d', {willReadFrequently: true});
    const size = () => ($('#map-extent').offsetWidth - margin) / n;
    while (size() < 1.5) $('#zoom-in').click();
    const [side, cells] = [size(), Array(n * n).fill('?')];
    for (let top = 0; top < n * side; top += 400) for (let left = 0; left < n * side; left += 400) {
        map.scrollTo(left, top);
        map.dispatchEvent(new Event('scroll'));
        pen.reset();
        pen.drawImage($('#heat'), 0, 0);
        const {data, width, height} = pen.getImageData(margin, margin, map.clientWidth - margin, map.clientHeight - margin);
        const pixels = (scroll, room) => Array.from({length: n}, (_, at) => [at, Math.floor((at + 0.5) * side - scroll)])
            .filter(([, pixel]) => pixel >= 0 && pixel < room);
        const columns = pixels(map.scrollLeft, width);
        for (const [row, y] of pixels(map.scrollTop, height)) for (const [column, x] of columns) {
            const [red, , blue, alpha] = data.subarray(4 * (y * width + x));
            cells[row * n + column] = !alpha ? '?' : red < 99 ? 'w' : blue < 99 ? 'l' : 'd';
        }
    }
    return cells.join('');
})()";

#[test]
fn the_national_report_sorts_searches_explains_and_shows_every_fight() {
    let (scratch, battles) = (Scratch::new(), Battles::new(Facts::national()));
    let (facts, path) = (battles.facts(), scratch.path("report.html"));
    ludolog(&["report", "--facts", "national", "--level", "40", "-o", &path]).ok();
    assert!(std::fs::metadata(&path).unwrap().len() < 5_000_000);
    let page = &mut Browser::open(&path);

    let ranking = Vec::from_iter(battles.rank(40..=40).unwrap().iter().map(|s| s.species));
    let names = Vec::from_iter(ranking.iter().map(|&id| facts[id].name.clone()));
    assert_eq!(page.texts(NAMES), names[..200]);
    page.eval("$('#ranking').parentElement.scrollTo(0, 1e6)");
    assert_eq!(page.texts(NAMES), names[..400]);
    page.eval("$('#ranking tbody button').focus()");
    page.press("End");
    assert_eq!(page.eval("document.activeElement.textContent"), names[names.len() - 1]);
    for first in ["blissey", "shedinja"] {
        page.click("#ranking th:nth-child(8)", INSIDE);
        assert_eq!(page.texts(NAMES)[0], first);
    }
    page.click("#search", INSIDE);
    page.write("CHU electric");
    assert_eq!(page.texts(NAMES), ["pichu", "pikachu", "raichu"]);
    page.click("#ranking tbody button", INSIDE);
    let counters =
        ludolog(&["counters", "pichu:40", "--facts", "national", "--format", "csv"]).ok();
    let counters = counters.lines().skip(1).map(|line| line.split(',').next().unwrap());
    assert_eq!(page.texts("#side-1 li"), Vec::from_iter(counters));
    assert!(page.texts("#lines span").contains(&"pichu".into()));

    // The right edge of the plot is level 100, and its top is the best win rate.
    let width = page.eval("$('#levels').clientWidth").as_f64().unwrap();
    page.hover("#levels", [width - 5.0, 1.0]);
    let tip = page.texts("#tip").remove(0);
    let (name, rate) = tip.split_once(" wins ").unwrap();
    let top = &battles.rank(100..=100).unwrap()[..20];
    let wins = top.iter().find(|standing| facts[standing.species].name == name).unwrap().wins;
    assert_eq!(rate, format!("{:.1}% at level 100", wins as f64 / 10.24));

    let outcome = |row, column| battles.fight(row, 40, column, 40).unwrap().outcome();
    let shown = page.eval(READ_EVERY_CELL);
    let mut cells = shown.as_str().unwrap().bytes();
    for (&row, &column) in ranking.iter().flat_map(|row| ranking.iter().map(move |c| (row, c))) {
        assert_eq!(
            cells.next(),
            Some(b"ldw"[outcome(row, column) as usize]),
            "{row:?}, {column:?}"
        );
    }

    let margin = margin(page);
    page.click("#heat", [margin + 50.0; 2]);
    page.eval("$('#map').scrollTo(14 * 700, 14 * 20)");
    page.hover("#heat", [margin + 7.0; 2]);
    assert_eq!(outcome(ranking[20], ranking[700]), Outcome::Win);
    let expected = format!("{} (row) beats {} (column)", names[20], names[700]);
    assert!(page.texts("#tip")[0].starts_with(&expected), "{:?}", page.texts("#tip"));
    assert_eq!(page.eval("$('#tip').checkVisibility()"), true);
    assert!(page.complaints.is_empty(), "{:?}", page.complaints);
}

#[test]
fn names_stay_text_and_a_roster_of_one_works() {
    let names =
        ["<script>", "</script><img src=x onerror=alert(1)>", "<!--", "=1+1", "\"DATA\"", "&amp;"];
    for count in [names.len(), 1] {
        let mut builder = Facts::builder();
        builder.chart(Chart::new(&[names[1]], &[[2.0]]).unwrap());
        for (hp, name) in (1..=9).rev().zip(&names[..count]) {
            builder.species(name, [names[1]], Stats::new(hp, 1, 1));
        }
        let html = Report::new().title(names[1]).html(&Battles::new(builder.build().unwrap()));
        let scratch = Scratch::new();
        let page = &mut Browser::open(&scratch.file("report.html", html.unwrap()));
        assert_eq!(page.texts(NAMES), names[..count]);
        assert_eq!(page.texts("#chart tbody th"), [names[1]]);
        assert_eq!(page.texts("h1"), [format!("Balance report: {}", names[1])]);
        assert_eq!(page.texts("#dominated tbody td:nth-child(3)"), vec![names[0]; count - 1]);
        let margin = margin(page);
        page.hover("#heat", [margin + 5.0; 2]);
        assert!(page.texts("#tip")[0].starts_with("<script> against itself"));
        assert_eq!(page.texts("img, script").len(), 2);
        assert!(page.complaints.is_empty(), "{:?}", page.complaints);
    }
}
