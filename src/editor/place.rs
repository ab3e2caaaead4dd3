//! Places in text, counted as editors count them.

use crate::Source;
use crate::term::Span;
use serde::{Deserialize, Serialize};

/// A place between two characters. Both numbers start from 0, and the second counts units of UTF-16.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Point {
    /// The line.
    pub line: u32,
    /// How much of the line comes before it.
    pub character: u32,
}

/// A stretch of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Place {
    /// The name of its source.
    pub file: String,
    /// Where it starts.
    pub start: Point,
    /// Where it ends.
    pub end: Point,
}

/// New text for a stretch.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Edit {
    /// What is replaced.
    pub place: Place,
    /// What replaces it.
    pub text: String,
}

impl Point {
    /// It counts on from an `earlier` point and its byte, if those are on the same line.
    fn of(source: &Source, offset: u32, earlier: (Self, u32)) -> (Self, u32) {
        let end = source.text().floor_char_boundary(offset as usize) as u32;
        let (number, line) = source.line_at(end);
        let (before, start) = match earlier {
            (point, byte) if (line.start..=end).contains(&byte) => (point.character, byte),
            _ => (0, line.start),
        };
        let more = source.slice(Span { start, end }).encode_utf16().count() as u32;
        (Self { line: number as u32 - 1, character: before + more }, end)
    }

    /// Its byte in a text. One beyond a line is at the end of that, and one beyond the text likewise.
    pub fn offset(self, text: &str) -> usize {
        let start: usize = text.split_inclusive('\n').take(self.line as usize).map(str::len).sum();
        let mut units = 0;
        let is_there = |c: char| {
            units += c.len_utf16();
            c == '\n' || units > self.character as usize
        };
        text[start..].find(is_there).map_or(text.len(), |at| start + at)
    }
}

impl Place {
    pub(super) fn of(source: &Source, span: Span) -> Self {
        Self::all(source, [span]).next().expect("one for each span")
    }

    /// Spans that come in order cost one pass over a line, however long that is.
    pub(super) fn all(
        source: &Source,
        spans: impl IntoIterator<Item = Span>,
    ) -> impl Iterator<Item = Self> {
        let mut last = (Point::default(), 0);
        spans.into_iter().map(move |span| {
            let [start, end] = [span.start, span.end.max(span.start)].map(|offset| {
                last = Point::of(source, offset, last);
                last.0
            });
            Self { file: source.name().to_owned(), start, end }
        })
    }
}
