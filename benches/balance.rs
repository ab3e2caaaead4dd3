//! A formula over every pair of a roster, against a plain Rust loop and SWI-Prolog; and the cost of
//! tuning one entrant, against that of a ranking.

mod common;

use common::{Options, best_cpu, figure, table, version};
use ludolog::balance::{BundledFight, Contest, Formula, tune};
use ludolog::facts::{Facts, Roster};
use std::fmt::Write;
use std::process::Command;

const STATS: [&str; 4] = ["hp", "attack", "defense", "speed"];

const FIGHTER: &str = "fighter(X, H, A, D, S) :-
    stat(X, hp, H), stat(X, attack, A), stat(X, defense, D), stat(X, speed, S).\n";

/// Ten arithmetic steps, in a spelling that is Prolog too.
const MATCHUP: &str = "matchup(X, Y, Share) :-
    fighter(X, H1, A1, D1, S1), fighter(Y, H2, A2, D2, S2),
    Ours is H2 / (A1 / D2 + S1 / 100), Theirs is H1 / (A2 / D1 + S2 / 100),
    Share is Theirs / (Ours + Theirs).\n";

/// Only the loop over the pairs is timed, and it keeps nothing but the first entrant's total.
const DRIVER: &str = "main :- statistics(cputime, Start),
    aggregate_all(sum(S), (matchup(X, _, S), X == e0), Total), statistics(cputime, End),
    Seconds is End - Start, format('~w ~w~n', [Seconds, Total]).\n";

fn main() {
    let options = Options::from_args();
    let national = Roster::from(Facts::national());
    let few = ["generation=1", "hp<46"].map(|condition| condition.parse().unwrap());
    let roster = if options.small { national.filter(&few).unwrap() } else { national };
    let runs = if options.small { 1 } else { 20 };
    if options.wants("formula") {
        options.publish("formula", &formula(&roster, runs));
    }
    if options.wants("tuning") {
        options.publish("tuning", &tuning(&roster, runs.min(3)));
    }
}

fn formula(roster: &Roster, runs: usize) -> String {
    let stats = Vec::from_iter(roster.ids().map(|id| STATS.map(|s| roster.stat(id, s).unwrap())));
    let (plain, shares) = best_cpu(5 * runs, || {
        let mut shares = Vec::with_capacity(stats.len() * stats.len());
        for &[h1, a1, d1, s1] in std::hint::black_box(&stats) {
            shares.extend(stats.iter().map(|&[h2, a2, d2, s2]| {
                let (ours, theirs) = (h2 / (a1 / d2 + s1 / 100.0), h1 / (a2 / d1 + s2 / 100.0));
                theirs / (ours + theirs)
            }));
        }
        shares
    });
    let (ours, matchups) = best_cpu(runs, || {
        Formula::new(roster.clone(), format!("{FIGHTER}{MATCHUP}"), 50).unwrap().matchups().unwrap()
    });
    let found = roster.ids().flat_map(|a| roster.ids().map(move |b| (a, b)));
    assert!(found.zip(&shares).all(|((a, b), share)| (matchups.share(a, b) - share).abs() < 1e-11));
    let row = |name: &str, seconds: f64| {
        vec![
            name.to_owned(),
            figure(seconds * 1e3),
            figure(seconds / plain),
            figure(seconds / ours),
        ]
    };
    let mut rows = vec![row("A plain Rust loop", plain), row("ludolog", ours)];
    match version("swipl", &["--version"]) {
        Some(name) => {
            let (seconds, total) = prolog(&stats, runs.min(5));
            assert!((total - shares[..stats.len()].iter().sum::<f64>()).abs() < 1e-9);
            rows.push(row(name.split(" for ").next().unwrap_or_default(), seconds));
        }
        None => println!("SWI-Prolog is not installed"),
    }
    table(&["", "ms", "Times the loop", "Times ludolog"], &rows)
}

/// The least seconds, and the sum of the first entrant's shares.
fn prolog(stats: &[[f64; 4]], runs: usize) -> (f64, f64) {
    let mut text = String::new();
    for (at, [h, a, d, s]) in stats.iter().enumerate() {
        writeln!(text, "fighter(e{at}, {h}, {a}, {d}, {s}).").unwrap();
    }
    let file = tempfile::Builder::new().suffix(".pl").tempfile().unwrap();
    std::fs::write(&file, text + MATCHUP + DRIVER).unwrap();
    let run = |_| {
        let mut swipl = Command::new("swipl");
        let output = swipl.args(["-O", "-q", "-g", "main", "-t", "halt"]).arg(file.path()).output();
        let text = String::from_utf8(output.unwrap().stdout).unwrap();
        let (seconds, total) = text.trim().split_once(' ').unwrap();
        (seconds.parse::<f64>().unwrap(), total.parse().unwrap())
    };
    (0..runs).map(run).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

fn tuning(roster: &Roster, runs: usize) -> String {
    let (ten_steps, main_series) =
        (format!("{FIGHTER}{MATCHUP}"), include_str!("../examples/data/main-series.dl"));
    let cases = [
        ("Ten steps", Some(&*ten_steps)),
        ("`main-series.dl`", Some(main_series)),
        ("The bundled fight", None),
    ];
    let id = roster.find("pikachu").unwrap();
    let rows = cases.map(|(name, rules)| {
        let open = || -> Box<dyn Contest> {
            match rules {
                Some(rules) => Box::new(Formula::new(roster.clone(), rules, 50).unwrap()),
                None => Box::new(BundledFight::new(roster.clone(), 50).unwrap()),
            }
        };
        let (ranking, _) = best_cpu(runs, || open().matchups().unwrap().ranking());
        let (tuning, (found, mut patched)) = best_cpu(runs, || {
            let mut contest = open();
            (tune(&mut *contest, id, "attack", 0.5, None).unwrap(), contest)
        });
        assert!(
            (patched.matchups().unwrap().records(None)[id.index()].score - found.after).abs()
                < 1e-11
        );
        vec![name.to_owned(), figure(ranking * 1e3), figure(tuning * 1e3)]
    });
    table(&["Shares from", "Ranking, ms", "Tuning, ms"], &rows)
}
