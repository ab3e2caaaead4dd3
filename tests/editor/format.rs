//! The formatter keeps clauses and comments, and changes nothing the second time.

use crate::common::golden;
use crate::{driver, generate, rule_files};
use fastrand::Rng;
use ludolog::Source;
use std::path::Path;

#[test]
fn each_golden_case_comes_out_as_its_file_says() {
    let cases = rule_files(&["tests/editor/golden"]);
    assert!(!cases.is_empty());
    for case in cases {
        golden(&Path::new(case.name()).with_extension("out"), &driver::format(&case).unwrap());
    }
}

#[test]
fn our_files_survive_any_blanks_and_comments() {
    let (mut random, mut formatted) = (Rng::with_seed(1), 0);
    for file in rule_files(&["examples", "benches", "crates/rules/library", "tests/golden"]) {
        if driver::format(&file).is_ok() {
            let scrambled = generate::scramble(file.text(), &mut random);
            let new = driver::format(&scrambled.into()).unwrap();
            assert!(driver::clauses(&new) == driver::clauses(file.text()), "{}", file.name());
            formatted += 1;
        }
    }
    assert!(formatted > 150, "{formatted}");
}

#[test]
fn generated_clauses_survive() {
    let (mut random, mut sound) = (Rng::with_seed(2), Vec::new());
    let count = if crate::edits::is_thorough() { 300_000 } else { 6_000 };
    for _ in 0..count {
        let clause = generate::clause(&mut random);
        if driver::format(&Source::from(&clause)).is_ok() {
            sound.push(clause);
        }
    }
    assert!(sound.len() > count / 4, "{}", sound.len());
    for several in sound.chunks(8) {
        driver::format(&several.join(" ").into()).unwrap();
    }
}

#[test]
fn gdl_is_refused() {
    let game = Source::new("game.kif", "(role you)");
    assert!(ludolog::editor::format(game).unwrap_err().to_string().contains("is GDL"));
}
