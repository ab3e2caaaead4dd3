//! The cells of a workbook's sheet or of a table in JSON, each with its type and its place.
//!
//! A [`Source`](super::Source) holds them in place of delimited text. In JSON a cell's span is that
//! of its value. A sheet has no text, so there a span is the cell's number, row by row from 1.

use super::{Diagnostic, Span};

/// What a file says that a cell holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(hidden)]
pub enum CellKind {
    /// The file does not say, as delimited text never does.
    #[default]
    Untyped,
    Text,
    Int(i64),
    Float(f64),
    /// A spreadsheet's error, such as `#REF!`.
    Error,
    /// A formula whose value is not known.
    Uncalculated,
}

impl CellKind {
    #[inline]
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Int(int) => Some(int as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }
}

/// The rows that hold something, and of each only the cells that do.
#[derive(Default)]
#[doc(hidden)]
pub struct Cells {
    pub width: usize,
    pub layout: Layout,
    /// Why the table cannot be read. It is a mistake only once someone tries.
    pub fault: Option<Diagnostic>,
    texts: String,
    cells: Vec<Stored>,
    /// Each row's first cell, and the place of the cells that it lacks.
    rows: Vec<(u32, Span)>,
}

/// Where a table stands in its file.
#[doc(hidden)]
pub enum Layout {
    /// In the text of the file of this name.
    Text(String),
    /// In these rows of a sheet, from this column on. Both count from 0.
    Sheet { rows: Vec<u32>, left: u32 },
}

impl Default for Layout {
    fn default() -> Self {
        Self::Sheet { rows: Vec::new(), left: 0 }
    }
}

struct Stored {
    column: u32,
    /// Where its text ends, and the next cell's starts.
    end: u32,
    span: Span,
    kind: CellKind,
}

impl Cells {
    pub fn new(width: usize, layout: Layout) -> Self {
        Self { width, layout, ..Self::default() }
    }

    pub fn unreadable(fault: Diagnostic) -> Self {
        Self { fault: Some(fault), ..Self::default() }
    }

    /// Starts a row, which stands at `span` in a text.
    #[inline]
    pub fn start_row(&mut self, span: Span) {
        self.rows.push((self.cells.len() as u32, span));
    }

    /// Adds a cell to the latest row. A number's text is for names and messages.
    #[inline]
    pub fn push(&mut self, column: usize, kind: CellKind, text: &str, span: Span) {
        self.texts.push_str(text);
        self.cells.push(Stored { column: column as u32, end: self.texts.len() as u32, span, kind });
    }

    #[inline]
    pub fn height(&self) -> usize {
        self.rows.len()
    }

    /// The filled cells of a row, each with its column.
    #[inline]
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, CellKind, &str, Span)> {
        let end = self.rows.get(row + 1).map_or(self.cells.len(), |next| next.0 as usize);
        (self.rows[row].0 as usize..end).map(|at| {
            let start = at.checked_sub(1).map_or(0, |before| self.cells[before].end);
            let Stored { column, end, span, kind } = self.cells[at];
            (column as usize, kind, &self.texts[start as usize..end as usize], span)
        })
    }

    /// The place of a cell that has none of its own.
    #[inline]
    pub fn span(&self, row: usize, column: usize) -> Span {
        let number = 1 + row * self.width + column;
        match self.layout {
            Layout::Text(_) => self.rows[row].1,
            Layout::Sheet { .. } => Span::new(number, number),
        }
    }

    /// The row and column in a sheet, from 0, at which a span starts, and the text there.
    pub(crate) fn in_sheet(&self, span: Span) -> Option<((u32, u32), &str)> {
        let Layout::Sheet { rows, left } = &self.layout else { return None };
        let number = (span.start as usize).checked_sub(1)?;
        let (row, column) = (number.checked_div(self.width)?, number % self.width);
        let place = (*rows.get(row)?, left + column as u32);
        Some((place, self.row(row).find(|cell| cell.0 == column).map_or("", |cell| cell.2)))
    }
}

/// `B3` for row 2 and column 1, which count from 0.
#[doc(hidden)]
pub fn cell_name((row, column): (u32, u32)) -> String {
    let (mut name, mut rest) = ((u64::from(row) + 1).to_string(), u64::from(column) + 1);
    while rest > 0 {
        name.insert(0, char::from(b'A' + ((rest - 1) % 26) as u8));
        rest = (rest - 1) / 26;
    }
    name
}
