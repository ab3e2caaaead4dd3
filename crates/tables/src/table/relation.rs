//! One table as the rows of a relation: its name, its header, its width and its cells.
//!
//! Rows stream from the file's text, and nothing is kept for a row on the way.

use super::delimited::Dialect;
use super::identifiers::{self, Identifiers};
use super::numbers::Numbers;
use super::rows::{Cell, Rows, filled};
use super::{dialect, join_headings};
use crate::term::{CellKind, Row};
use crate::{Diagnostic, Error, Result, Source, Tabular, Value};
use rustc_hash::FxHashSet;
use std::path::Path;
use std::sync::Arc;

/// A table is given up after this many faulty rows.
const MOST_MISTAKES: usize = 20;

/// How many rows tell a title from a table of one column.
const SAMPLE: usize = 50;

/// Whether a table begins with the names of its columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Header {
    /// Every row is data.
    Absent,
    /// The first row names the columns. A title may stand above it.
    Present,
}

/// How a file holds its cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Format {
    Csv,
    Tsv,
    Facts,
}

/// The relation and the format that a file's name gives, if it is a table's.
pub(super) fn name_and_format(path: &Path) -> Option<(&str, Format)> {
    let (name, extension) = path.file_name()?.to_str()?.rsplit_once('.')?;
    let format = match &*extension.to_ascii_lowercase() {
        "csv" => Format::Csv,
        "tsv" => Format::Tsv,
        "facts" => Format::Facts,
        _ => return None,
    };
    (!name.is_empty()).then_some((name, format))
}

/// The rows of one relation. They are checked as they are read, and cloning is cheap.
///
/// ```
/// use ludolog_tables::table::{Header, Table};
/// use ludolog_tables::{Source, Value};
///
/// let table = Table::parse(Source::new("weight.csv", "item;kg\nrope;2,5"), Header::Present)?;
/// assert_eq!((table.name(), table.arity()), ("weight", Some(2)));
/// assert_eq!(table.header(), ["item", "kg"]);
/// let mut rows = Vec::new();
/// table.for_each_row(|row| rows.push(row.to_vec()))?;
/// assert_eq!(rows, [[Value::from("rope"), Value::from(2.5)]]);
/// # Ok::<(), ludolog_tables::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table {
    name: String,
    source: Source,
    format: Format,
    dialect: Dialect,
    /// A warning, if the file could be read in another dialect.
    doubt: Option<Diagnostic>,
    identifiers: Identifiers,
    /// How many rows come before the data: the header, and any title above it.
    skipped: usize,
    header: Vec<String>,
    arity: Option<usize>,
}

impl Table {
    /// Takes the relation's name and the format from the source's name, such as `data/link.csv`.
    pub fn parse(source: Source, header: Header) -> Result<Self> {
        let Some((name, format)) = name_and_format(Path::new(source.name())) else {
            let error = Diagnostic::error(format!("`{}` is not a table's name", source.name()));
            return Err(error.help("name it NAME.tsv, NAME.facts or NAME.csv").into());
        };
        Self::named(name.to_owned(), source, format, header)
    }

    /// As [`Self::parse`], but a text whose name is no table's is taken to have tabs between its cells.
    pub fn of_any_name(source: Source, header: Header) -> Result<Self> {
        let (name, format) =
            name_and_format(Path::new(source.name())).unwrap_or(("table", Format::Tsv));
        Self::named(name.to_owned(), source, format, header)
    }

    pub(super) fn named(
        name: String,
        source: Source,
        format: Format,
        header: Header,
    ) -> Result<Self> {
        let (dialect, doubt) = match format {
            Format::Csv => dialect::of_csv(&source),
            Format::Tsv => dialect::of_tsv(&source),
            Format::Facts => (dialect::BARE_TABS, None),
        };
        let (identifiers, names) = (Identifiers::default(), Vec::new());
        let mut table = Self {
            name,
            source,
            format,
            dialect,
            doubt,
            identifiers,
            skipped: 0,
            header: names,
            arity: None,
        };
        table.find_columns(header)?;
        let identifiers = identifiers::find(&table.source, table.data()?);
        Ok(Self { identifiers, ..table })
    }

    /// Finds how many columns there are, and their names if it has a header.
    fn find_columns(&mut self, header: Header) -> Result<()> {
        let titles = if header == Header::Present { self.titles() } else { 0 };
        let (mut rows, mut first) = (self.rows(), Vec::new());
        for _ in 0..=titles {
            rows.read(&mut first)?;
        }
        let mut arity = self.width(&first);
        if header == Header::Present {
            let (mut lower, mut below) = (Vec::new(), Vec::new());
            let is_read = rows.read(&mut lower).and_then(|_| rows.read(&mut below)).is_ok();
            let texts =
                [&first, &lower, &below].map(|row| Vec::from_iter(row.iter().map(|c| &*c.text)));
            let joined = join_headings(texts.each_ref().map(Vec::as_slice), |_| false);
            let joined = joined.filter(|_| is_read && !self.source.has_header());
            arity =
                arity.map(|arity| if joined.is_some() { arity.max(filled(&lower)) } else { arity });
            let skipped = titles + 1 + usize::from(joined.is_some());
            let mut names =
                joined.unwrap_or_else(|| texts[0].iter().map(|&text| text.into()).collect());
            names.truncate(arity.unwrap_or(0));
            (self.header, self.skipped) = (names, skipped);
        }
        self.arity = arity;
        Ok(())
    }

    /// The number of one-cell rows that stand above a wider table.
    fn titles(&self) -> usize {
        let widths: Vec<_> = self.filled_widths().take(SAMPLE).collect();
        let titles = widths.iter().take_while(|&&width| width == 1).count();
        let wide = widths.iter().filter(|&&width| width > 1).count();
        if wide > 1 && 2 * wide >= widths.len() { titles } else { 0 }
    }

    /// The width of the first row, less the columns at its end that no row fills.
    fn width(&self, first: &[Cell]) -> Option<usize> {
        match first.len() {
            0 => None,
            width if filled(first) == width => Some(width),
            width => self.filled_widths().max().map(|most| most.min(width)),
        }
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

    /// The names of the columns; none if the table has no header.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    fn rows(&self) -> Rows<'_> {
        Rows::with(&self.source, self.dialect)
    }

    /// The rows below the header.
    fn data(&self) -> Result<Rows<'_>> {
        let (mut rows, mut row) = (self.rows(), Vec::new());
        for _ in 0..self.skipped {
            rows.read(&mut row)?;
        }
        Ok(rows)
    }

    /// Shows each sound row to `take`, and returns any warnings. The error holds the faulty rows.
    pub fn for_each_row(&self, mut take: impl FnMut(&[Value])) -> Result<Vec<Diagnostic>> {
        let mut values = Vec::new();
        self.read_rows(|row| {
            values.clear();
            values.extend((0..row.cells.len()).map(|column| {
                row.number(column).unwrap_or_else(|| row.cells[column].text.as_ref().into())
            }));
            take(&values);
            Ok(())
        })
    }

    /// As [`Self::for_each_row`], with the text of each cell. Only a decimal comma becomes a point.
    pub fn for_each_text_row(&self, mut take: impl FnMut(Vec<String>)) -> Result<Vec<Diagnostic>> {
        self.read_rows(|row| {
            let cells = (0..row.cells.len()).map(|column| {
                let text = &row.cells[column].text;
                let has_comma = text.contains(',') && !text.trim().contains(char::is_whitespace);
                let number = if has_comma { row.number(column) } else { None };
                number.map_or_else(|| text.to_string(), |number| number.to_string())
            });
            take(cells.collect());
            Ok(())
        })
    }

    /// As [`Self::for_each_row`], but `take` sees the cells as written, and says which it wants
    /// as numbers.
    fn read_rows(&self, mut take: impl FnMut(&mut Row) -> Result<()>) -> Result<Vec<Diagnostic>> {
        let (mut rows, mut row, mut mistakes) = (self.data()?, Vec::new(), Vec::new());
        let (arity, is_typed) = (self.arity.unwrap_or(0), self.source.cells().is_some());
        let mut numbers =
            Numbers::new(&self.source, &self.identifiers, rows.delimiter() == b';', arity);
        let mut last = None;
        let is_error = |cell: &&Cell| cell.kind == CellKind::Error;
        while mistakes.len() < MOST_MISTAKES {
            match rows.read(&mut row) {
                Ok(false) => break,
                Ok(true) if row.len() < arity || filled(&row) > arity => {
                    mistakes.push(self.ragged(&row, arity));
                }
                Ok(true) if is_typed && let Some(cell) = row.iter().find(is_error) => {
                    let message = format!("this cell holds the error `{}`", cell.text);
                    mistakes
                        .push(self.source.error(cell.span, message).help("mend it or clear it"));
                }
                Ok(true) => {
                    take(&mut Row { cells: &row[..arity], numbers: &mut numbers })?;
                    last = Some(std::mem::take(&mut row[0]));
                }
                Err(mistake) => mistakes.push(mistake),
            }
        }
        mistakes.extend(self.doubt.clone());
        mistakes.extend(rows.doubtful_comment(self.arity));
        mistakes.extend(last.and_then(|first| numbers.total(&first)));
        mistakes.extend(numbers.doubts());
        Error::check(mistakes)
    }

    fn ragged(&self, row: &[Cell], arity: usize) -> Diagnostic {
        let last = row[row.len() - 1].span;
        let span = row.get(arity).unwrap_or(&row[0]).span.to(last);
        let cells = format!("{} cell{}", row.len(), if row.len() == 1 { "" } else { "s" });
        let error =
            self.source.error(span, format!("this row has {cells}, but the first has {arity}"));
        error.help(match (self.format == Format::Csv, row.len() > arity) {
            (true, true) => "put quotes around a cell that holds the delimiter",
            (true, false) => "give every row the same cells",
            (false, _) => "give every row the same cells, with one tab between each two",
        })
    }
}

impl Tabular for Table {
    fn name(&self) -> &str {
        &self.name
    }

    fn arity(&self) -> Option<usize> {
        self.arity
    }

    fn header(&self) -> &[String] {
        &self.header
    }

    fn source(&self) -> &Source {
        &self.source
    }

    fn with_header(&self) -> Option<Box<dyn Tabular>> {
        let mut table = self.header.is_empty().then(|| self.clone())?;
        table.find_columns(Header::Present).ok()?;
        Some(Box::new(table))
    }

    fn read(&self, take: &mut dyn FnMut(&mut Row) -> Result<()>) -> Result<Vec<Diagnostic>> {
        self.read_rows(take)
    }
}

/// Makes a spelling that stays text in one of these tables stay text in all, so that they join,
/// and finds the numbers that two columns spell apart.
#[doc(hidden)]
pub fn share_identifiers(tables: &mut [Table]) {
    let mut sets: Vec<_> = tables.iter().map(|table| &table.identifiers.texts).collect();
    sets.dedup_by(|a, b| Arc::ptr_eq(a, b));
    let all: FxHashSet<_> = sets.into_iter().flat_map(|texts| texts.iter().cloned()).collect();
    let all = Arc::new(all);
    tables.iter_mut().for_each(|table| table.identifiers.texts = all.clone());
    // The same reading succeeded when the table was parsed.
    let rows = tables.iter().map(|t| (&t.source, t.data().unwrap_or(t.rows()), &t.identifiers));
    let twins = identifiers::twins(&rows.collect::<Vec<_>>());
    tables.iter_mut().zip(twins).for_each(|(table, twins)| table.identifiers.twins = twins);
}
