//! `--input`: a folder of tables, each the rows of one relation.
//!
//! Rows stream from a file's text into the world, and nothing is kept for a row on the way.

use super::rules::all;
use crate::lang::World;
use crate::term::table::{Cell, Rows};
use crate::{Diagnostic, Error, Result, Source};
use std::path::Path;

/// A table is given up after this many faulty rows.
const MOST_MISTAKES: usize = 20;

/// A file that has been read as far as its first row.
pub(super) struct Table {
    name: String,
    source: Source,
    is_csv: bool,
    has_header: bool,
    arity: Option<usize>,
}

/// The tables in a folder, in the order of their names.
pub(super) fn open(folder: &Path, has_header: bool) -> Result<Vec<Table>> {
    let failed = |error| Error::io(format!("cannot read the folder `{}`", folder.display()), error);
    let entries = std::fs::read_dir(folder).map_err(failed)?.map(|entry| Ok(entry?.path()));
    let mut paths: Vec<_> = entries.collect::<Result<_, _>>().map_err(failed)?;
    paths.sort();
    let tables = all(paths.iter().filter_map(|path| {
        let (name, extension) = path.file_name()?.to_str()?.rsplit_once('.')?;
        let extension = extension.to_ascii_lowercase();
        // Editors and file managers leave lock files and metadata under such names.
        let is_litter = name.is_empty() || name.starts_with(['.', '~']) || path.is_dir();
        (["tsv", "facts", "csv"].contains(&&*extension) && !is_litter)
            .then(|| Table::open(path, name, extension == "csv", has_header))
    }))?;
    if tables.is_empty() {
        let error = Diagnostic::error(format!("`{}` holds no tables", folder.display()));
        return Err(error.help("name each file NAME.tsv, NAME.facts or NAME.csv").into());
    }
    Ok(tables)
}

impl Table {
    fn open(path: &Path, name: &str, is_csv: bool, has_header: bool) -> Result<Self> {
        let (name, source) = (name.to_owned(), Source::read(path)?);
        let table = Self { name, source, is_csv, has_header, arity: None };
        let mut first = Vec::new();
        let arity = table.rows().read(&mut first)?.then_some(first.len());
        Ok(Self { arity, ..table })
    }

    /// The relation's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The width of the first row, if there is one.
    pub fn arity(&self) -> Option<usize> {
        self.arity
    }

    fn rows(&self) -> Rows<'_> {
        if self.is_csv { Rows::new(&self.source) } else { Rows::tabbed(&self.source) }
    }

    /// Adds the rows to a world whose program declares the relation.
    pub fn load(&self, world: &mut World) -> Result<()> {
        let Some(arity) = self.arity else { return Ok(()) };
        let (mut rows, mut row, mut mistakes) = (self.rows(), Vec::new(), Vec::new());
        let (mut loader, decimal_comma) =
            (world.loader(&self.name, arity)?, rows.delimiter() == b';');
        if self.has_header {
            rows.read(&mut row)?;
        }
        while mistakes.len() < MOST_MISTAKES {
            match rows.read(&mut row) {
                Ok(false) => break,
                Ok(true) if !fits(&row, arity) => mistakes.push(self.ragged(&row, arity)),
                Ok(true) => {
                    for Cell { text, .. } in &row[..arity] {
                        match number(text, decimal_comma) {
                            Some(number) => loader.value(&number)?,
                            None => loader.symbol(text)?,
                        }
                    }
                }
                Err(mistake) => mistakes.push(mistake),
            }
        }
        Error::check(mistakes).map(drop)
    }

    fn ragged(&self, row: &[Cell], arity: usize) -> Diagnostic {
        let last = row[row.len() - 1].span;
        let span = row.get(arity).unwrap_or(&row[0]).span.to(last);
        let cells = super::rules_print::counted(row.len(), "cell");
        let error =
            self.source.error(span, format!("this row has {cells}, but the first has {arity}"));
        error.help(match (self.is_csv, row.len() > arity) {
            (true, true) => "put quotes around a cell that holds the delimiter",
            (true, false) => "give every row the same cells",
            (false, _) => "give every row the same cells, with one tab between each two",
        })
    }
}

/// Whether a row has `arity` cells, apart from the empty ones that a spreadsheet may add.
fn fits(row: &[Cell], arity: usize) -> bool {
    row.get(arity..).is_some_and(|extra| extra.iter().all(|cell| cell.text.is_empty()))
}

/// The number that a cell spells. Digits too many for an integer stay text, so that none is lost.
fn number(text: &str, decimal_comma: bool) -> Option<crate::Value> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '+' | '.')) {
        return None;
    }
    if let Ok(int) = text.parse::<i64>() {
        return Some(int.into());
    }
    let float: f64 = match text {
        _ if decimal_comma && text.contains(',') => text.replace(',', ".").parse().ok()?,
        _ if text.contains(['.', 'e', 'E']) => text.parse().ok()?,
        _ => return None,
    };
    float.is_finite().then_some(float.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_numbers_are_numbers() {
        let read = |text, comma| number(text, comma).map(|number| number.to_string());
        for (text, value) in [("-7", "-7"), ("007", "7"), ("2.0", "2.0"), ("1e3", "1000.0")] {
            assert_eq!(read(text, false).as_deref(), Some(value));
        }
        for text in ["", "-", "-inf", "1e999", "1,5", "1/2", "2x", "99999999999999999999"] {
            assert_eq!(read(text, false), None, "{text}");
        }
        assert_eq!(read("1,5", true).as_deref(), Some("1.5"));
    }
}
