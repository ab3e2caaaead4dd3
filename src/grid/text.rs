//! What the readers of pictures and mazes share: comments, rows of one length, and a cap on errors.

use crate::term::Span;
use crate::{Diagnostic, Error, Result, Source};
use std::cmp::Reverse;

/// A file of millions of wrong cells is not worth listing to its end.
const MOST_MISTAKES: usize = 100;

/// The length of the comment that `text` starts with, or 0. A line's end is not part of one.
fn comment(text: &str) -> usize {
    match text.as_bytes() {
        [b'%', ..] | [b'/', b'/', ..] => text.find('\n').unwrap_or(text.len()),
        [b'/', b'*', ..] => text[2..].find("*/").map_or(0, |end| end + 4),
        _ => 0,
    }
}

/// The characters outside comments, with their offsets.
pub(super) fn uncommented(text: &str) -> impl Iterator<Item = (usize, char)> + '_ {
    let mut at = 0;
    // Searching again for the end of a comment that has none would take quadratic time.
    let last_end = text.rfind("*/").unwrap_or(0);
    std::iter::from_fn(move || {
        while at < last_end || !text[at..].starts_with("/*") {
            match comment(&text[at..]) {
                0 => break,
                length => at += length,
            }
        }
        let (offset, character) = (at, text[at..].chars().next()?);
        at += character.len_utf8();
        Some((offset, character))
    })
}

/// The error for a row that is not as long as another. Each is given as its number and length.
pub(crate) fn ragged((y, length): (usize, usize), (model, width): (usize, usize)) -> Diagnostic {
    let cells = if length == 1 { "cell" } else { "cells" };
    Diagnostic::error(format!("row {y} has {length} {cells}, but row {model} has {width}"))
        .help("make all rows the same length")
}

/// The mistakes found in one file.
pub(super) struct Mistakes<'a> {
    pub source: &'a Source,
    found: Vec<Diagnostic>,
}

impl<'a> Mistakes<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, found: Vec::new() }
    }

    /// Notes a mistake, or fails if there are too many to go on.
    pub fn add(&mut self, mistake: impl Into<Error>) -> Result<()> {
        self.found.extend(mistake.into().into_diagnostics());
        if self.found.len() < MOST_MISTAKES {
            return Ok(());
        }
        let last = self.found.pop().expect("there are many");
        self.found.push(last.note("reading stopped here, after too many errors"));
        self.check()
    }

    /// Notes each row whose number of cells is not the commonest, and returns that number.
    pub fn even(&mut self, rows: &[(usize, Span)]) -> Result<usize> {
        let mut lengths: Vec<_> = rows.iter().map(|row| row.0).zip(0_usize..).collect();
        lengths.sort_unstable();
        let groups = lengths.chunk_by(|a, b| a.0 == b.0);
        let commonest = groups.max_by_key(|group| (group.len(), Reverse(group[0].1)));
        let (width, model) = commonest.map_or((0, 0), |group| group[0]);
        for (y, &(length, span)) in rows.iter().enumerate().filter(|(_, row)| row.0 != width) {
            self.add(ragged((y, length), (model, width)).at(self.source, span))?;
        }
        Ok(width)
    }

    /// Fails with all the mistakes, in reading order, if there are any.
    pub fn check(&mut self) -> Result<()> {
        self.found.sort_by(|a, b| a.reading_order().cmp(&b.reading_order()));
        Error::check(std::mem::take(&mut self.found)).map(drop)
    }
}
