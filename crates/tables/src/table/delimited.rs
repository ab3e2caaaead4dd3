//! The one reader of delimited text, as spreadsheets and people save them.
//!
//! It skips blank rows and comments, trims stray spaces and keeps each cell's place, which is why
//! it splits cells itself. `dialect` finds the delimiter. What the rows mean, and which one is the
//! header, is the caller's business.

use super::rows::Cell;
use crate::term::{CellKind, Span};
use crate::{Diagnostic, Source};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// Whether a spreadsheet would run `text`, or would once any `'` before it had been removed.
///
/// Writers put one `'` before such text, and [`Lines`] takes one away.
#[doc(hidden)]
pub fn looks_like_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@'])
}

/// How a text holds its cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Dialect {
    pub delimiter: u8,
    /// Whether quotes wrap a cell and a `'` guards a formula. Otherwise both are text.
    pub escapes: bool,
    /// The offset of the first row.
    pub start: usize,
}

/// Reads a row at a time. Plain cells borrow from the source, so a row allocates nothing.
#[derive(Clone)]
pub(super) struct Lines<'s> {
    source: &'s Source,
    text: &'s str,
    at: usize,
    dialect: Dialect,
    /// The first comment with each number of cells.
    pub comments: BTreeMap<usize, Span>,
    /// Whether any row is split, once that has mattered.
    is_wide: Option<bool>,
}

impl<'s> Lines<'s> {
    /// Starts at the top.
    pub fn new(source: &'s Source, dialect: Dialect) -> Self {
        let (text, at) = (source.text(), dialect.start);
        Self { source, text, at, dialect, comments: BTreeMap::new(), is_wide: None }
    }

    /// The byte between cells.
    pub fn delimiter(&self) -> u8 {
        self.dialect.delimiter
    }

    /// Puts the next row that holds something into `row`; `false` at the end.
    pub fn read(&mut self, row: &mut Vec<Cell<'s>>) -> Result<bool, Diagnostic> {
        while self.at < self.text.len() {
            row.clear();
            // A sheet may have a million of these before its one stray cell.
            let empty = self.text.as_bytes()[self.at..].iter().take_while(|&&byte| byte == b'\n');
            let empty = empty.count();
            self.at += empty;
            if empty > 0 || self.skip_comment() {
                continue;
            }
            loop {
                row.push(self.cell()?);
                self.at += 1;
                if self.text.as_bytes().get(self.at - 1) != Some(&self.delimiter()) {
                    break;
                }
            }
            // A lone `""` is how an empty value is written in a table of one column.
            if row.iter().any(|cell| !cell.text.is_empty()) || matches!(&row[..], [c] if c.quoted) {
                return Ok(true);
            }
        }
        row.clear();
        Ok(false)
    }

    fn skip_comment(&mut self) -> bool {
        if !matches!(self.text.as_bytes()[self.at], b'#' | b'/' | b' ') {
            return false;
        }
        let line = self.text[self.at..].split('\n').next().unwrap_or_default();
        let delimiter = char::from(self.delimiter());
        let filled = line.trim_end_matches(|c| c == delimiter || is_padding(c));
        let (first, width) =
            (line.split(delimiter).next().unwrap_or(line), filled.split(delimiter).count());
        // In a table of one column, `## a` is as likely a row of a map.
        let is_skipped = is_comment(first)
            || (width == 1
                && is_banner(first)
                && *self.is_wide.get_or_insert_with(|| self.text.contains(delimiter)));
        if is_skipped {
            self.comments.entry(width).or_insert(Span::new(self.at, self.at + line.len()));
            self.at += line.len() + 1;
        }
        is_skipped
    }

    /// Where the cell that includes `from` ends.
    fn cell_end(&self, from: usize) -> usize {
        let rest = &self.text.as_bytes()[from..];
        from + rest.iter().position(|&b| b == self.delimiter() || b == b'\n').unwrap_or(rest.len())
    }

    /// Reads up to the next delimiter or line end.
    fn cell(&mut self) -> Result<Cell<'s>, Diagnostic> {
        let (mut start, end) = (self.at, self.cell_end(self.at));
        let mut text = &self.text[start..end];
        let bare = |byte: Option<&u8>| byte.is_some_and(|byte| (b'('..=b'~').contains(byte));
        if !(bare(text.as_bytes().first()) && bare(text.as_bytes().last())) {
            start = end - text.trim_start_matches(is_padding).len();
            text = text.trim_matches(is_padding);
            if text.starts_with('"') && self.dialect.escapes {
                return self.quoted_cell(start);
            }
        }
        self.at = end;
        let span = Span::new(start, start + text.len());
        let text = if self.dialect.escapes { unguarded(text) } else { text };
        Ok(untyped(text.into(), span, false))
    }

    fn quoted_cell(&mut self, open: usize) -> Result<Cell<'s>, Diagnostic> {
        let mut close = open + 1;
        loop {
            let Some(offset) = self.text[close..].find('"') else {
                self.at = self.text.len();
                return Err(self
                    .source
                    .error(Span::new(open, open + 1), "this quote is never closed"));
            };
            close += offset;
            if !self.text[close + 1..].starts_with('"') {
                break;
            }
            close += 2;
        }
        let inside = &self.text[open + 1..close];
        if !self.text[close + 1..self.cell_end(close)].trim_matches(is_padding).is_empty() {
            return self.cell_with_stray_quote(open, inside);
        }
        self.at = self.cell_end(close);
        let text = unguarded(inside);
        let text = if text.contains('"') { text.replace("\"\"", "\"").into() } else { text.into() };
        Ok(untyped(text, Span::new(open, close + 1), true))
    }

    /// `"Big" Bob` is plain text. Over several cells or lines, it is a quote that was left open.
    fn cell_with_stray_quote(&mut self, open: usize, inside: &str) -> Result<Cell<'s>, Diagnostic> {
        self.at = self.cell_end(open);
        if self.at <= open + inside.len() {
            self.at = self.text[open..].find('\n').map_or(self.text.len(), |end| open + end + 1);
            let span = Span::new(open, open + 1);
            let error = self.source.error(span, "this quote is not closed at the end of its cell");
            return Err(error.help("inside quotes, write a quote twice"));
        }
        let text = self.text[open..self.at].trim_end_matches(is_padding);
        Ok(untyped(text.into(), Span::new(open, open + text.len()), false))
    }
}

fn untyped(text: Cow<'_, str>, span: Span, quoted: bool) -> Cell<'_> {
    Cell { text, span, quoted, kind: CellKind::Untyped }
}

/// A comment starts with `#` or `//`, a space and some text. `#`, `#1` and `#f00` are data.
fn is_comment(first_cell: &str) -> bool {
    let start = first_cell.trim_start_matches(' ');
    start
        .strip_prefix("# ")
        .or(start.strip_prefix("// "))
        .is_some_and(|rest| !rest.trim().is_empty())
}

/// `## Bosses` or `#-----`.
fn is_banner(first_cell: &str) -> bool {
    let start = first_cell.trim_start_matches(' ');
    let rest = start.strip_prefix("//").unwrap_or(start.trim_start_matches('#'));
    rest != start && ((rest.starts_with(' ') && !rest.trim().is_empty()) || rest.starts_with("---"))
}

/// Spaces, and the invisible marks that pasting and joining files leave behind.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| looks_like_formula(rest)).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Rows;

    fn read(source: &Source) -> Result<Vec<Vec<Cell<'_>>>, Diagnostic> {
        let (mut rows, mut row, mut all) = (Rows::new(source), Vec::new(), Vec::new());
        while rows.read(&mut row)? {
            all.push(row.clone());
        }
        Ok(all)
    }

    fn cells(text: &str) -> Vec<Vec<String>> {
        let source = Source::from(text);
        let rows = read(&source).unwrap();
        rows.iter().map(|row| row.iter().map(|cell| cell.text.to_string()).collect()).collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_cells() {
        for text in [
            "a,b\nx y,\"0,5\"\n",
            "a;b\nx y;0,5",
            "a\tb\n\n\t\nx y\t0,5\n",
            "sep=|\na|b\nx y|0,5\n",
            "# It's \"notes, here\n a , \"b\" \n,\n// more\n\"x y\",\"0,5\"\u{a0}\n",
        ] {
            assert_eq!(cells(text), [["a", "b"], ["x y", "0,5"]], "{text}");
        }
    }

    #[test]
    fn only_comments_are_taken_for_comments() {
        assert_eq!(cells("#,name\n#1,a\n# , b\n"), [["#", "name"], ["#1", "a"], ["#", "b"]]);
    }

    #[test]
    fn quotes_hold_anything() {
        let expected = [["a\n\"b\"", "", "=1"], ["\"Big\" Bob", "'tis", ""]];
        assert_eq!(cells("\"a\n\"\"b\"\"\",,'=1\n\"Big\" Bob,'tis,"), expected);
    }

    #[test]
    fn an_open_quote_is_reported_where_it_starts() {
        for text in ["a,b\nc,\"d\ne,f\n", "a,b\nc,\"d\ne,\"f\"\n"] {
            assert_eq!(read(&text.into()).unwrap_err().place(), Some(("<text>", 2, 3)));
        }
    }

    #[test]
    fn any_text_is_read_without_a_panic_and_cells_point_at_their_text() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet: Vec<char> = "a1é,;\t\n\"' #/=\u{a0}".chars().collect();
        for _ in 0..5_000 {
            let text: String = (0..12).map(|_| *random.choice(&alphabet).unwrap()).collect();
            let source = Source::from(text);
            for cell in read(&source).unwrap_or_default().concat() {
                assert!(cell.quoted || source.slice(cell.span).ends_with(&*cell.text));
            }
        }
    }
}
