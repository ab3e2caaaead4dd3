//! The rows of any table, be it delimited text or the typed cells of a workbook or of JSON.

use super::delimited::{Dialect, Lines};
pub(super) use crate::term::Cell;
use crate::term::{CellKind, Cells};
use crate::{Diagnostic, Source};

/// Reads a row at a time, and passes over those that hold nothing.
#[derive(Clone)]
#[doc(hidden)]
pub struct Rows<'s> {
    source: &'s Source,
    reader: Reader<'s>,
}

#[derive(Clone)]
enum Reader<'s> {
    Text(Lines<'s>),
    /// With the next row.
    Typed(&'s Cells, usize),
}

impl<'s> Rows<'s> {
    pub(super) fn with(source: &'s Source, dialect: Dialect) -> Self {
        let text = || Reader::Text(Lines::new(source, dialect));
        Self { source, reader: source.cells().map_or_else(text, |cells| Reader::Typed(cells, 0)) }
    }

    /// The byte between cells, or a comma where there is none.
    pub fn delimiter(&self) -> u8 {
        if let Reader::Text(lines) = &self.reader { lines.delimiter() } else { b',' }
    }

    /// Puts the next row into `row`; `false` at the end. Reading may go on after a mistake.
    #[inline]
    pub fn read(&mut self, row: &mut Vec<Cell<'s>>) -> Result<bool, Diagnostic> {
        if let Reader::Text(lines) = &mut self.reader {
            return lines.read(row);
        }
        let more = self.glance(row)?;
        let Some(cell) = row.iter().find(|cell| cell.kind == CellKind::Uncalculated) else {
            return Ok(more);
        };
        let error = self.source.error(cell.span, "this formula was never calculated");
        Err(error.help("open the file in a spreadsheet program, calculate it and save it again"))
    }

    /// As [`Self::read`], to learn what kind of table this is: a formula needs no value.
    pub fn glance(&mut self, row: &mut Vec<Cell<'s>>) -> Result<bool, Diagnostic> {
        let (cells, at) = match &mut self.reader {
            Reader::Text(lines) => return lines.read(row),
            Reader::Typed(cells, next) => (*cells, std::mem::replace(next, *next + 1)),
        };
        row.clear();
        if at >= cells.height() {
            return cells.fault.clone().filter(|_| at == 0).map_or(Ok(false), Err);
        }
        row.extend(
            (0..cells.width).map(|column| Cell { span: cells.span(at, column), ..Cell::default() }),
        );
        for (column, kind, text, span) in cells.row(at) {
            row[column] = Cell { text: text.into(), span, quoted: true, kind };
        }
        Ok(true)
    }

    /// Shows `visit` each row up to the first mistake, and says whether there was none.
    pub(super) fn scan(mut self, mut visit: impl FnMut(&[Cell<'s>])) -> bool {
        let mut row = Vec::new();
        loop {
            match self.read(&mut row) {
                Ok(true) => visit(&row),
                ended => return ended.is_ok(),
            }
        }
    }

    /// A warning if a comment that was passed over has as many cells as the table, if that has any.
    pub fn doubtful_comment(&self, width: Option<usize>) -> Option<Diagnostic> {
        let Reader::Text(Lines { comments, .. }) = &self.reader else { return None };
        let span = width.map_or(comments.values().min(), |width| comments.get(&width))?;
        let warning =
            self.source.warning(*span, "this line could be a row, but is skipped as a comment");
        Some(warning.help("remove it or, to keep it, quote its first cell in a .csv or .tsv file"))
    }
}

/// A row's width without the empty cells that a spreadsheet may add at its end.
pub(super) fn filled(row: &[Cell]) -> usize {
    row.iter().rposition(|cell| cell.quoted || !cell.text.is_empty()).map_or(0, |last| last + 1)
}
