//! Files that hold tables without being delimited text: workbooks, and JSON arrays of objects.
//!
//! Each sheet becomes comma-separated text with a line for each row, so one reader serves every
//! format, and a message's line is the sheet's row.

mod json;
#[cfg(feature = "workbooks")]
mod workbook;

use super::{is_ambiguous, looks_like_formula};
use crate::{Diagnostic, Error, InputPath, Result, Source};
use std::fmt::Write;
use std::path::Path;

/// The most that a file may unpack to, and the most text in its sheets.
const MOST_BYTES: usize = 256 << 20;

/// The most empty cells among a sheet's rows: this many, and so many for each that is filled.
const MOST_EMPTY: (usize, usize) = (1_000_000, 32);

/// The tables of one file.
pub(crate) struct Book {
    /// The file's path.
    pub place: String,
    /// Each sheet that is not empty, by name. Its source is named `FILE#SHEET`.
    pub sheets: Vec<(String, Source)>,
    /// The sheet that the path named, as `book.xlsx#Ships` does.
    pub chosen: Option<usize>,
    /// Whether the first row of each sheet is known to be its header.
    pub has_headers: bool,
}

#[derive(Clone, Copy)]
enum Kind {
    Json,
    Xlsx,
    Ods,
}

/// The file, its kind and the sheet that a path names, if it is a book's.
fn parts(path: &Path) -> Option<(&Path, Kind, Option<&str>)> {
    let kind = |path: &Path| match &*path.extension()?.to_str()?.to_ascii_lowercase() {
        "json" => Some(Kind::Json),
        "xlsx" | "xlsm" => Some(Kind::Xlsx),
        "ods" => Some(Kind::Ods),
        _ => None,
    };
    if let Some(kind) = kind(path) {
        return (!path.is_dir()).then_some((path, kind, None));
    }
    let text = path.to_str().filter(|_| !path.exists())?;
    text.match_indices('#').find_map(|(at, _)| {
        let file = Path::new(&text[..at]);
        Some((file, kind(file)?, Some(&text[at + 1..])))
    })
}

impl Book {
    /// The file that a path leads to, without any `#SHEET`.
    #[cfg(feature = "cli")]
    pub(crate) fn file(path: &Path) -> &Path {
        parts(path).map_or(path, |(file, ..)| file)
    }

    /// Reads a book; nothing if the path is not named as one.
    pub(crate) fn read(input: &InputPath) -> Result<Option<Self>> {
        let Some((file, kind, wanted)) = parts(&input.path) else { return Ok(None) };
        let place = file.display().to_string();
        let sheets = match kind {
            Kind::Json => json::sheets(&Source::read(input.encoding.of(file))?)?,
            #[cfg(feature = "workbooks")]
            Kind::Xlsx | Kind::Ods => workbook::sheets(file, kind)?,
            #[cfg(not(feature = "workbooks"))]
            _ => return Err(Error::input(format!("`{place}` needs the `workbooks` feature"))),
        };
        let source = |(name, text): (String, Text)| {
            let label = if name.is_empty() { place.clone() } else { format!("{place}#{name}") };
            (!text.csv.is_empty()).then(|| (name, Source::new(label, text.finish())))
        };
        let sheets: Vec<_> = sheets.into_iter().filter_map(source).collect();
        if sheets.is_empty() {
            return Err(Error::input(format!("`{place}` holds no table")));
        }
        let names = || sheets.iter().map(|(name, _)| name.as_str());
        let find = |wanted: &str| {
            names().position(|name| name.to_lowercase() == wanted.to_lowercase()).ok_or_else(|| {
                Diagnostic::error(format!("`{place}` has no sheet `{wanted}`"))
                    .suggest(wanted, names())
                    .note(format!("its sheets are `{}`", Vec::from_iter(names()).join("`, `")))
            })
        };
        let chosen = wanted.map(find).transpose()?;
        Ok(Some(Self { place, sheets, chosen, has_headers: matches!(kind, Kind::Json) }))
    }

    pub(crate) fn is_one_table(&self) -> bool {
        self.sheets.len() == 1
    }

    /// The sheet that was named, or the only one.
    pub(crate) fn only_sheet(&self) -> Result<Source> {
        let at = self.chosen.or(self.is_one_table().then_some(0)).ok_or_else(|| {
            let names: Vec<_> = self.sheets.iter().map(|(_, source)| source.name()).collect();
            Diagnostic::error(format!("`{}` has several sheets", self.place))
                .help(format!("name one: `{}`", names.join("` or `")))
        })?;
        Ok(self.sheets[at].1.clone())
    }
}

/// One cell, as a file holds it.
enum Entry<'a> {
    Number(f64),
    Text(&'a str),
}

/// A sheet on its way to being text. Cells come row by row, each row from the left.
#[derive(Default)]
struct Text {
    csv: String,
    row: usize,
    column: usize,
    /// Where each finished row that holds something ends, and its last column.
    ends: Vec<(usize, usize)>,
    is_row_filled: bool,
    /// The last column that any row fills, and the first row that does.
    width: usize,
    widest: usize,
    filled: usize,
}

impl Text {
    fn put(&mut self, row: usize, column: usize, entry: Entry) -> Result<()> {
        if (row, column) < (self.row, self.column + usize::from(self.is_row_filled)) {
            return Err(Error::input("its cells are out of order"));
        }
        if row > self.row {
            self.end_row();
        }
        if column > self.width {
            (self.width, self.widest) = (column, row);
        }
        self.filled += 1;
        let cells = (self.ends.len() + 1).saturating_mul(self.width);
        if cells.saturating_sub(self.filled) > MOST_EMPTY.0 + MOST_EMPTY.1 * self.filled {
            return Err(Error::limit(format!(
                "the cell in row {}, column {} stretches a table over the limit of 1,000,000 empty cells",
                self.widest + 1,
                self.width + 1
            )));
        }
        if self.csv.len().saturating_add(cells.saturating_add(row)) > MOST_BYTES {
            return Err(too_large());
        }
        self.csv.extend(std::iter::repeat_n('\n', row - self.row));
        self.csv.extend(std::iter::repeat_n(',', column - self.column));
        (self.row, self.column, self.is_row_filled) = (row, column, true);
        match entry {
            Entry::Number(number) => {
                // A fourth decimal keeps `1.125` from looking like thousands.
                let text = number.to_string();
                write!(self.csv, "{text}{}", if is_ambiguous(&text) { "0" } else { "" })
            }
            Entry::Text(text) if text.chars().all(|c| c.is_alphanumeric() || c == ' ') => {
                write!(self.csv, "{text}")
            }
            Entry::Text(text) => {
                let guard = if looks_like_formula(text) { "'" } else { "" };
                write!(self.csv, "\"{guard}{}\"", text.replace('"', "\"\""))
            }
        }
        .expect("a string takes any text");
        Ok(())
    }

    /// About how many bytes it comes to.
    fn size(&self) -> usize {
        self.csv.len() + self.ends.len() * self.width
    }

    fn end_row(&mut self) {
        if std::mem::take(&mut self.is_row_filled) {
            self.ends.push((self.csv.len(), std::mem::take(&mut self.column)));
        }
    }

    /// The text, with every row as wide as the widest.
    fn finish(mut self) -> String {
        self.end_row();
        let (mut text, mut start) = (String::with_capacity(self.csv.len()), 0);
        for (end, last) in self.ends {
            text.push_str(&self.csv[start..end]);
            text.extend(std::iter::repeat_n(',', self.width - last));
            start = end;
        }
        text + "\n"
    }
}

fn too_large() -> Error {
    Error::limit("it unpacks to more than the limit of 256 MiB")
}

/// Names the file in an error about it.
fn about(place: &str, error: &Error) -> Error {
    let cause = error.diagnostics()[0].message();
    Diagnostic::error(format!("cannot read `{place}`: {cause}")).kind(error.kind()).into()
}
