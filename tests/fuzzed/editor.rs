//! Formats rules, and asks all that an editor can ask of them.

use ludolog::bridge::Loader;
use ludolog::editor::{self, Analysis, Place, Point};
use ludolog::{InMemory, InputPath, Result, Source};
use ludolog_syntax::internal::{Span, Term, read, tokens};
use std::hint::black_box;

/// The bytes are `rules.dl`, `part.dl` and `table.csv`, with form feeds between them.
pub fn drive(bytes: &[u8]) -> Result<()> {
    let parts = bytes.split(|&byte| byte == b'\x0c');
    let files = InMemory::from_iter(["rules.dl", "part.dl", "table.csv"].into_iter().zip(parts));
    let rules = Source::read(InputPath::from("rules.dl").within(files))?;
    let length = rules.text().len();
    ask(&rules, (1..=4).map(|quarter| length * quarter / 4));
    format(&rules).map(drop)
}

/// Formats, and asserts that only a syntax error is refused, that the clauses and the comments are
/// the same, and that a second time changes nothing.
pub fn format(source: &Source) -> Result<String> {
    let (old, outcome) = (source.text(), editor::format(source.clone()));
    let Some(before) = clauses(old) else {
        return Err(outcome.expect_err("it has a syntax error"));
    };
    let new = outcome.unwrap_or_else(|error| panic!("{error}\n{old}"));
    let both = format!("\n{old}\n-- became --\n{new}");
    assert!(clauses(&new) == Some(before), "other clauses:{both}");
    assert_eq!(comments(&new), comments(old), "{both}");
    let ink = |text: &str| text.replace(is_blank, "");
    assert!(ink(&new) == ink(old), "other characters:{both}");
    assert_eq!(editor::format(&new).unwrap(), new, "{both}");
    Ok(new)
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || "\u{feff}\u{200b}\x1a".contains(c)
}

/// All that the reader makes of a text, but for the places.
pub fn clauses(text: &str) -> Option<String> {
    fn unplace(term: &mut Term) {
        term.span = Span::default();
        term.children_mut().for_each(unplace);
    }
    let (mut clauses, mistakes) = read(&text.into());
    clauses.iter_mut().for_each(unplace);
    mistakes.is_empty().then(|| format!("{clauses:?}"))
}

fn comments(text: &str) -> Vec<&str> {
    let (mut found, mut start) = (Vec::new(), 0);
    let last = Span::new(text.len(), text.len());
    for token in tokens(text, Span::new(0, text.len())).chain([last]) {
        let mut gap = text[start..token.start as usize].trim_start_matches(is_blank);
        while !gap.is_empty() {
            let length = match gap.strip_prefix("/*") {
                Some(inside) => inside.find("*/").unwrap() + 4,
                None => gap.find('\n').unwrap_or(gap.len()),
            };
            found.push(gap[..length].trim_end());
            gap = gap[length..].trim_start_matches(is_blank);
        }
        start = token.end as usize;
    }
    found
}

/// The point at a byte, or just before it.
pub fn point(text: &str, offset: usize) -> Point {
    let before = &text[..text.floor_char_boundary(offset)];
    let line = before.rsplit('\n').next().unwrap();
    Point {
        line: before.matches('\n').count() as u32,
        character: line.encode_utf16().count() as u32,
    }
}

/// Asks every question at some bytes, and asserts that each place in an answer lies in the text.
/// It returns how many of them had a name.
pub fn ask(source: &Source, offsets: impl IntoIterator<Item = usize>) -> usize {
    let (file, text) = (source.name(), source.text());
    let check = |place: &Place| {
        let is_real = |it: Point| point(text, it.offset(text)) == it;
        let is_sound = place.start <= place.end && is_real(place.start) && is_real(place.end);
        assert!(is_sound || place.file != file, "{place:?} in:\n{text}");
    };
    let (analysis, mut named) = (Analysis::new(Loader::default(), [source.clone()]), 0);
    for problem in analysis.problems() {
        check(&problem.place);
        problem.fixes.iter().for_each(|fix| check(&fix.edit.place));
    }
    for at in offsets.into_iter().map(|offset| point(text, offset)) {
        black_box(analysis.completions(file, at));
        let Some(name) = analysis.name_at(file, at) else { continue };
        black_box(analysis.hover(&name));
        analysis.definitions(&name).iter().chain(&analysis.references(&name)).for_each(check);
        for edits in ["fresh", "Fresh"].map(|new| analysis.rename(&name, new)) {
            edits.iter().flatten().for_each(|edit| check(&edit.place));
        }
        named += 1;
    }
    named
}
