//! `--input`: a folder of tables, each the rows of one relation.
//!
//! Rows stream from a file's text into the world, and nothing is kept for a row on the way.

use super::rules::all;
use super::rules_numbers::Numbers;
use super::rules_print::counted;
use crate::lang::World;
use crate::term::table::{Cell, Rows};
use crate::{Diagnostic, Error, Result, Source};
use std::path::Path;

/// A table is given up after this many faulty rows.
const MOST_MISTAKES: usize = 20;

/// How many rows tell a title from a table of one column.
const SAMPLE: usize = 50;

/// A file that has been read as far as its first row.
pub(super) struct Table {
    name: String,
    source: Source,
    is_csv: bool,
    /// How many rows come before the data: the header, and any title above it.
    skipped: usize,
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
        let mut table = Self { name, source, is_csv, skipped: 0, arity: None };
        let titles = if has_header { table.titles() } else { 0 };
        (table.skipped, table.arity) = (titles + usize::from(has_header), table.width(titles)?);
        Ok(table)
    }

    /// The number of one-cell rows that stand above a wider table.
    fn titles(&self) -> usize {
        let widths: Vec<_> = self.filled_widths().take(SAMPLE).collect();
        let titles = widths.iter().take_while(|&&width| width == 1).count();
        let wide = widths.iter().filter(|&&width| width > 1).count();
        if wide > 1 && 2 * wide >= widths.len() { titles } else { 0 }
    }

    /// The width of the first row after the titles, less the columns at its end that no row fills.
    fn width(&self, titles: usize) -> Result<Option<usize>> {
        let (mut rows, mut first) = (self.rows(), Vec::new());
        for _ in 0..=titles {
            rows.read(&mut first)?;
        }
        Ok(match first.len() {
            0 => None,
            width if filled(&first) == width => Some(width),
            width => self.filled_widths().max().map(|most| most.min(width)),
        })
    }

    fn filled_widths(&self) -> impl Iterator<Item = usize> {
        let (mut rows, mut row) = (self.rows(), Vec::new());
        std::iter::from_fn(move || rows.read(&mut row).ok()?.then(|| filled(&row)))
    }

    /// The relation's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of columns, unless the file is empty.
    pub fn arity(&self) -> Option<usize> {
        self.arity
    }

    fn rows(&self) -> Rows<'_> {
        if self.is_csv { Rows::new(&self.source) } else { Rows::tabbed(&self.source) }
    }

    /// Adds the rows to a world whose program declares the relation, and returns any warnings.
    pub fn load(&self, world: &mut World) -> Result<Vec<Diagnostic>> {
        let Some(arity) = self.arity else { return Ok(Vec::new()) };
        let (mut rows, mut row, mut mistakes) = (self.rows(), Vec::new(), Vec::new());
        let mut loader = world.loader(&self.name, arity)?;
        let mut numbers = Numbers::new(&self.source, rows.delimiter() == b';', arity);
        for _ in 0..self.skipped {
            rows.read(&mut row)?;
        }
        while mistakes.len() < MOST_MISTAKES {
            match rows.read(&mut row) {
                Ok(false) => break,
                Ok(true) if row.len() < arity || filled(&row) > arity => {
                    mistakes.push(self.ragged(&row, arity));
                }
                Ok(true) => {
                    for (column, cell) in row[..arity].iter().enumerate() {
                        match numbers.read(column, cell) {
                            Some(number) => loader.value(&number)?,
                            None => loader.symbol(&cell.text)?,
                        }
                    }
                }
                Err(mistake) => mistakes.push(mistake),
            }
        }
        loader.finish()?;
        mistakes.extend(numbers.doubts());
        Error::check(mistakes)
    }

    fn ragged(&self, row: &[Cell], arity: usize) -> Diagnostic {
        let last = row[row.len() - 1].span;
        let span = row.get(arity).unwrap_or(&row[0]).span.to(last);
        let cells = counted(row.len(), "cell");
        let error =
            self.source.error(span, format!("this row has {cells}, but the first has {arity}"));
        error.help(match (self.is_csv, row.len() > arity) {
            (true, true) => "put quotes around a cell that holds the delimiter",
            (true, false) => "give every row the same cells",
            (false, _) => "give every row the same cells, with one tab between each two",
        })
    }
}

/// A row's width without the empty cells that a spreadsheet may add at its end.
fn filled(row: &[Cell]) -> usize {
    row.iter().rposition(|cell| cell.quoted || !cell.text.is_empty()).map_or(0, |last| last + 1)
}
