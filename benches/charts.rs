//! The eight questions on official and random charts, against lp_solve and HiGHS.
//!
//! The peers solve the models that `types solve --emit-lp` prints; `charts.py` times them.

mod common;

use common::{Options, best_cpu, figure, table};
use ludolog::chart::Question;
use ludolog::facts::Chart;
use std::process::Command;

/// How many seconds a peer may spend on one case.
const PEER_LIMIT: u32 = 3;

/// The processor seconds that one case took, and its answer if it was finished.
type Timed = (f64, Option<String>);

fn main() {
    let options = Options::from_args();
    let official = vec![Chart::gen1(), Chart::gen2(), Chart::gen6()];
    let random = (0..if options.small { 5 } else { 20 }).map(random_chart).collect();
    let runs = if options.small { 1 } else { 5 };
    let mut rows = Vec::new();
    for (name, charts, runs) in [("official", official, runs), ("random", random, 1)] {
        if options.wants(name) {
            rows.extend(compare(name, &charts, runs));
        }
    }
    let header =
        ["Cases", "Solver", "Total, ms", "Ratio", "Median ratio", "Cases won", "Unfinished"];
    options.publish("charts", &table(&header, &rows));
}

/// One of twenty charts of 8 to 30 types. Every fifth is not in powers of two.
fn random_chart(number: usize) -> Chart {
    let mut rng = fastrand::Rng::with_seed(number as u64);
    let types = 8 + number * 22 / 19;
    let (resisted, weak) = match number % 10 {
        4 => (0.625, 1.6),
        9 => (0.5, 1.5),
        _ => (0.5, 2.0),
    };
    let mut cell = || match rng.u32(0..100) {
        0..57 => 1.0,
        57..77 => resisted,
        77..98 => weak,
        _ => 0.0,
    };
    let rows: Vec<Vec<f64>> = (0..types).map(|_| (0..types).map(|_| cell()).collect()).collect();
    let names: Vec<_> = (1..=types).map(|number| format!("t{number}")).collect();
    Chart::new(&names, &rows).expect("the chart is valid")
}

/// A row for each solver on the eight questions of some charts.
fn compare(name: &str, charts: &[Chart], runs: usize) -> Vec<Vec<String>> {
    let ask = |chart| Question::names().map(move |name| Question::named(chart, name).unwrap());
    let questions: Vec<_> = charts.iter().flat_map(ask).collect();
    let time = |reasons: bool| -> Vec<Timed> {
        questions
            .iter()
            .map(|question| best_cpu(runs, || Some(answer(question, reasons))))
            .collect()
    };
    let ours = time(false);
    let row = |solver: &str, cases: &[Timed]| {
        let total = |cases: &[Timed]| cases.iter().map(|case| case.0).sum::<f64>();
        let mut ratios: Vec<_> =
            cases.iter().zip(&ours).map(|(case, ours)| case.0 / ours.0).collect();
        ratios.sort_by(f64::total_cmp);
        let won = ratios.iter().filter(|&&ratio| ratio < 1.0).count();
        vec![
            format!("{} {name}", cases.len()),
            solver.to_owned(),
            figure(1000.0 * total(cases)),
            figure(total(cases) / total(&ours)),
            figure(ratios[ratios.len() / 2]),
            if solver.starts_with("ludolog") { String::new() } else { won.to_string() },
            cases.iter().filter(|case| case.1.is_none()).count().to_string(),
        ]
    };
    let mut rows = vec![row("ludolog", &ours), row("ludolog, with reasons for none", &time(true))];
    for peer in ["lp_solve", "highs"] {
        let Some((version, cases)) = time_peer(peer, &questions, runs) else {
            println!("{peer} is not installed (or python3 is not), so it is left out");
            continue;
        };
        for (index, (theirs, ours)) in cases.iter().zip(&ours).enumerate() {
            assert!(
                theirs.1.is_none() || theirs.1 == ours.1,
                "{peer}, case {index}: {theirs:?} {ours:?}"
            );
        }
        rows.push(row(&version, &cases));
    }
    rows
}

fn answer(question: &Question<'_>, reasons: bool) -> String {
    match question.solve().expect("every case is decided") {
        Some(combination) => combination.size().to_string(),
        None => {
            assert!(
                !reasons || question.conflict().unwrap().is_some_and(|conflict| conflict.minimal)
            );
            "infeasible".to_owned()
        }
    }
}

/// A peer's version and its result for each question, if it is installed.
fn time_peer(peer: &str, questions: &[Question<'_>], runs: usize) -> Option<(String, Vec<Timed>)> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut command = Command::new("python3");
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/charts.py"));
    command.args([peer, &runs.to_string(), &PEER_LIMIT.to_string()]);
    for (index, question) in questions.iter().enumerate() {
        let path = folder.path().join(format!("{index}.lp"));
        std::fs::write(&path, question.model().unwrap().to_string()).expect("writable");
        command.arg(path);
    }
    let output = command.output().ok()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8_lossy(&output.stdout);
    let (version, lines) = text.split_once('\n')?;
    let case = |line: &str| {
        let (seconds, answer) = line.split_once(' ').expect("a time and an answer");
        (seconds.parse().expect("a time"), (answer != "unfinished").then(|| answer.to_owned()))
    };
    let cases: Vec<_> = lines.lines().map(case).collect();
    assert_eq!(cases.len(), questions.len());
    Some((version.to_owned(), cases))
}
