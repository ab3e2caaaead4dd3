//! No prefix or random edit of an example makes the analysis panic or hang.
//!
//! `EDITS=all` tries every prefix, and far more edits and generated clauses.

use crate::{driver, generate, rule_files};
use fastrand::Rng;
use ludolog::Source;

pub fn is_thorough() -> bool {
    std::env::var("EDITS").is_ok_and(|it| it == "all")
}

/// Prefixes and edits of each example, with the byte of the change. `each` is the size of a sample.
pub fn damaged(each: usize, seed: u64) -> impl Iterator<Item = (Source, usize)> {
    let mut random = Rng::with_seed(seed);
    rule_files(&["examples"]).into_iter().flat_map(move |file| {
        let text = file.text();
        let (ends, edits) = match is_thorough() {
            true => (Vec::from_iter(0..=text.len()), 50 * each),
            false => (Vec::from_iter((0..each).map(|_| random.usize(..=text.len()))), each),
        };
        let prefixes = ends.into_iter().map(|end| text.floor_char_boundary(end));
        let prefixes = prefixes.map(|end| (text[..end].to_owned(), end));
        let all = prefixes.chain((0..edits).map(|_| generate::edit(text, &mut random)));
        Vec::from_iter(all.map(|(text, at)| (Source::new(file.name(), text), at)))
    })
}

#[test]
fn the_analysis_answers_after_any_edit() {
    let (mut random, mut named) = (Rng::with_seed(3), 0);
    for (source, at) in damaged(5, 4) {
        named += driver::ask(&source, [at, random.usize(..=source.text().len())]);
        driver::format(&source).ok();
    }
    assert!(named > 80, "{named}");
}

#[test]
fn the_analysis_answers_about_any_clause() {
    let (mut random, mut named) = (Rng::with_seed(5), 0);
    for _ in 0..if is_thorough() { 10_000 } else { 150 } {
        let text = [0; 3].map(|_| generate::clause(&mut random)).join("\n");
        named += driver::ask(&Source::from(&text), [0; 3].map(|_| random.usize(..=text.len())));
    }
    assert!(named > 40, "{named}");
}
