//! Every recorded answer for the official charts.

use crate::common::shared;
use ludolog::chart::{Combination, Question, Side, Top};
use ludolog::facts::Chart;

/// The rows of a file of cases, without comments and header.
fn cases(name: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(shared(name)).unwrap();
    let rows = text.lines().filter(|line| !line.starts_with('#')).skip(1);
    rows.map(|line| line.split('\t').map(str::to_owned).collect()).collect()
}

fn chart(name: &str) -> Chart {
    match name {
        "gen1" => Chart::gen1(),
        "gen2" => Chart::gen2(),
        "gen6" => Chart::gen6(),
        _ => panic!("no chart is named {name}"),
    }
}

fn text(chart: &Chart, mut combinations: Vec<Combination>) -> String {
    combinations.sort();
    combinations.iter().map(|found| found.display(chart).to_string()).collect::<Vec<_>>().join(" ")
}

fn all(chart: &Chart, question: &str, size: &str) -> Vec<Combination> {
    let question = Question::named(chart, question).unwrap();
    question.combinations(size.parse().unwrap()).map(Result::unwrap).collect()
}

#[test]
fn every_question_and_top_score() {
    let cases = cases("cases/types.tsv");
    assert_eq!(cases.len(), 102);
    for case in &cases {
        let [name, kind, query, size, count, value, listed] = &case[..] else { panic!("{case:?}") };
        let chart = chart(name);
        if kind == "optimal" {
            let found = Question::named(&chart, query).unwrap().solve().unwrap();
            let found = found.map_or("-".to_owned(), |found| found.size().to_string());
            assert_eq!(&found, size, "{case:?}");
        }
        let found = if kind == "top" {
            let side = if query.contains("attack") { Side::Attack } else { Side::Defense };
            let mut top = Top::new(&chart, side, size.parse().unwrap());
            query.ends_with("distinct").then(|| top.distinct());
            let best = top.solve().unwrap();
            assert_eq!(&best.score.to_string(), value, "{case:?}");
            best.combinations
        } else if value == "infeasible" {
            continue;
        } else {
            all(&chart, query, size)
        };
        assert_eq!(&found.len().to_string(), count, "{case:?}");
        assert!(listed.starts_with("see ") || &text(&chart, found) == listed, "{case:?}");
    }
}

#[test]
fn every_listed_solution_and_no_other() {
    let cases = cases("cases/types-solutions.tsv");
    assert_eq!(cases.len(), 122);
    for group in cases.chunk_by(|a, b| a[..3] == b[..3]) {
        let chart = chart(&group[0][0]);
        let expected: Vec<_> = group.iter().map(|case| case[3].as_str()).collect();
        assert_eq!(text(&chart, all(&chart, &group[0][1], &group[0][2])), expected.join(" "));
    }
}
