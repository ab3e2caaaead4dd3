//! Tells how a file holds its cells, and says so where it could be read in two ways.
//!
//! | Format | Delimiter | Quotes |
//! |---|---|---|
//! | CSV | `,`, `;` or tab | Wrap a cell, as in RFC 4180 |
//! | TSV | Tab | Spreadsheets wrap cells in them, though IANA's definition has no quoting |
//! | `.facts` | Tab | Are text, as in Soufflé |

use super::delimited::Dialect;
use super::rows::{Cell, Rows, filled};
use super::spelling::plain_number;
use crate::term::Span;
use crate::{Diagnostic, Source};

/// In order of preference: commas also stand in numbers and prose, and tabs stand nowhere else.
const DELIMITERS: [u8; 3] = *b"\t;,";

/// How many rows decide the delimiter.
const SAMPLE: usize = 50;

const QUOTED_TABS: Dialect = Dialect { delimiter: b'\t', escapes: true, start: 0 };
/// Nothing is escaped, as in Soufflé.
pub(super) const BARE_TABS: Dialect = Dialect { escapes: false, ..QUOTED_TABS };

/// A dialect, and a warning if another is nearly as likely.
pub(super) type Found = (Dialect, Option<Diagnostic>);

impl<'s> Rows<'s> {
    /// Starts at the top of a table whose delimiter, if it has one, is not known.
    pub fn new(source: &'s Source) -> Self {
        Self::with(source, of_csv(source).0)
    }
}

/// The delimiter that a first line of `sep=;` names, or else the one that gives most rows the same
/// number of cells.
pub(super) fn of_csv(source: &Source) -> Found {
    if source.cells().is_some() {
        return (BARE_TABS, None);
    }
    let first = source.text().split_inclusive('\n').next().unwrap_or_default();
    let named =
        first.trim_start_matches('"').strip_prefix("sep=").and_then(|rest| rest.bytes().next());
    if let Some(delimiter) = named.filter(|byte| byte.is_ascii_punctuation() || *byte == b'\t') {
        return (Dialect { delimiter, escapes: true, start: first.len() }, None);
    }
    let dialects @ [tab, semicolon, comma] =
        DELIMITERS.map(|delimiter| Dialect { delimiter, escapes: true, start: 0 });
    let samples = dialects.map(|dialect| split_rows(Rows::with(source, dialect)));
    match samples.each_ref().map(|rows| agreement(rows)) {
        [tabs, semicolons, commas] if tabs >= semicolons.max(commas).max(1) => (tab, None),
        [_, semicolons, commas] if semicolons > commas => (semicolon, None),
        [_, semicolons, commas] if semicolons == commas && commas > 0 => {
            break_tie(source, &samples[1], [semicolon, comma])
        }
        _ => (comma, None),
    }
}

/// The first rows that are split into several cells, other than in the middle of a quoted one.
fn split_rows(mut rows: Rows<'_>) -> Vec<Vec<Cell<'_>>> {
    let cuts_quotes = |cell: &Cell| {
        let opens = |rest: &str| rest.trim_start().starts_with('"');
        !cell.quoted
            && cell.text.split(DELIMITERS.map(char::from)).skip(1).any(opens)
            && cell.text.matches('"').count() % 2 == 1
    };
    let (mut row, mut found) = (Vec::new(), Vec::new());
    for _ in 0..SAMPLE {
        match rows.read(&mut row) {
            Ok(false) => break,
            Ok(true) if row[1..].iter().all(|cell| cell.text.is_empty()) => {}
            Ok(true) if !row.iter().any(cuts_quotes) => found.push(row.clone()),
            _ => {}
        }
    }
    found
}

/// The most rows that share one width.
fn agreement(rows: &[Vec<Cell>]) -> usize {
    let mut widths: Vec<_> = rows.iter().map(Vec::len).collect();
    widths.sort_unstable();
    widths.chunk_by(usize::eq).map(<[_]>::len).max().unwrap_or(0)
}

/// Both `;` and `,` split every row; `rows` are split at `;`. Commas within numbers settle it.
/// Otherwise the mark that comes first is taken, because a first column is seldom a list.
fn break_tie(source: &Source, rows: &[Vec<Cell>], [semicolon, comma]: [Dialect; 2]) -> Found {
    let is_list =
        |cell: &Cell| !cell.quoted && cell.text.contains(',') && plain_number(&cell.text).is_none();
    let Some(row) = rows.iter().find(|row| row.iter().any(is_list)) else {
        return (semicolon, None);
    };
    let comma_leads = rows.iter().all(|row| is_list(&row[0]) && !row[0].text.contains(", "));
    let dialect = if comma_leads { comma } else { semicolon };
    let message = format!(
        "the delimiter is in doubt: both `,` and `;` split the rows, and `{}` is taken",
        char::from(dialect.delimiter)
    );
    let warning = source.warning(row[0].span.to(row[row.len() - 1].span), message);
    (dialect, Some(warning.help("name the delimiter in a first line, `sep=,` or `sep=;`")))
}

/// Quotes wrap cells, unless the text is a table only when they do not.
pub(super) fn of_tsv(source: &Source) -> Found {
    if !source.text().contains('"') || !is_table(Rows::with(source, BARE_TABS)) {
        return (QUOTED_TABS, None);
    }
    match is_table(Rows::with(source, QUOTED_TABS)) {
        true => (QUOTED_TABS, doubtful_quotes(source)),
        false => (BARE_TABS, kept_quotes(source)),
    }
}

/// Whether all the rows below any title have one width.
fn is_table(rows: Rows) -> bool {
    let (mut width, mut is_even) = (None, true);
    let is_sound = rows.scan(|row| {
        if width.is_some() || filled(row) > 1 {
            is_even &= *width.get_or_insert(row.len()) == row.len();
        }
    });
    is_sound && is_even
}

/// Quotes that may be text: they join lines that are rows too, or nothing needs them in a column
/// whose other words have none.
fn doubtful_quotes(source: &Source) -> Option<Diagnostic> {
    let (mut joins_rows, mut columns) = (None, Vec::<(Option<Span>, bool)>::new());
    Rows::with(source, QUOTED_TABS).scan(|row| {
        columns.resize(columns.len().max(row.len()), (None, false));
        for (Cell { text, span, quoted, .. }, (needless, has_bare)) in row.iter().zip(&mut columns)
        {
            if *quoted && text.contains('\n') {
                joins_rows.get_or_insert(*span);
            }
            let is_plain = text.starts_with(char::is_alphabetic)
                && text.trim_end() == text
                && !text.contains(['"', ',', ';', '\t', '\n']);
            if is_plain && !quoted {
                *has_bare = true;
            } else if is_plain && *quoted {
                needless.get_or_insert(*span);
            }
        }
    });
    let uneven = || columns.iter().find_map(|&(needless, has_bare)| needless.filter(|_| has_bare));
    let warning = match joins_rows {
        Some(span) => {
            source.warning(span, "these quotes make one cell of lines that could be rows")
        }
        None => source
            .warning(uneven()?, "these quotes are removed, though others of the column have none"),
    };
    Some(warning.help("to keep every quote as text, name the file NAME.facts"))
}

/// A cell that looks wrapped, in a text whose quotes do not pair up.
fn kept_quotes(source: &Source) -> Option<Diagnostic> {
    let is_wrapped = |cell: &&Cell| cell.text.strip_prefix('"').is_some_and(|t| t.ends_with('"'));
    let mut first = None;
    Rows::with(source, BARE_TABS).scan(|row| {
        first = first.or_else(|| Some(row.iter().find(is_wrapped)?.span));
    });
    let warning =
        source.warning(first?, "these quotes are kept, as others in the file do not pair up");
    Some(warning.help("close every quote; if they are all text, name the file NAME.facts"))
}
