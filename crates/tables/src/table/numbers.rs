//! Decides which cells of a relation's table are numbers.
//!
//! A column may hold any symbol, so `1/2` or `2x` is never guessed to be a number. A spelling
//! that was probably meant as one is reported instead. A typed cell is what its file says.

use super::identifiers::{Identifiers, is_code};
use super::rows::Cell;
use super::spelling::{is_ambiguous, plain_number};
use crate::term::{CellKind, CellNumbers, Span};
use crate::{Diagnostic, Source, Value};

/// Reads the cells of one table, and remembers the first of each doubtful kind.
pub(super) struct Numbers<'a> {
    source: &'a Source,
    identifiers: &'a Identifiers,
    /// Spreadsheets split at `;` where the comma is the decimal mark.
    decimal_comma: bool,
    /// For a point and for a comma: whether a number had it, and one that may be in thousands.
    marks: [(bool, Option<Span>); 2],
    left_as_text: Option<Span>,
    /// A cell that its file calls text, though it spells a number plainly.
    saved_as_text: Option<Span>,
    columns: Vec<Column>,
}

/// What one column has held so far.
#[derive(Clone, Default)]
struct Column {
    is_read: bool,
    is_declared: bool,
    numbers: usize,
    symbols: usize,
    first_symbol: Option<Span>,
    /// The latest number, and the sum of those above it.
    latest: f64,
    above: f64,
}

impl CellNumbers for Numbers<'_> {
    fn number(&mut self, column: usize, cell: &Cell, is_declared: bool) -> Option<Value> {
        self.columns[column].is_declared |= is_declared;
        self.read(column, cell)
    }
}

impl<'a> Numbers<'a> {
    pub fn new(
        source: &'a Source,
        identifiers: &'a Identifiers,
        decimal_comma: bool,
        arity: usize,
    ) -> Self {
        let columns = vec![Column::default(); arity];
        Self {
            source,
            identifiers,
            decimal_comma,
            marks: Default::default(),
            left_as_text: None,
            saved_as_text: None,
            columns,
        }
    }

    /// The number in a cell of this column, unless it is a symbol.
    pub fn read(&mut self, column: usize, cell: &Cell) -> Option<Value> {
        self.columns[column].is_read = true;
        let texts = &self.identifiers.texts;
        let number = match cell.kind {
            CellKind::Untyped if !texts.is_empty() && texts.contains(&*cell.text) => return None,
            CellKind::Int(int) => Some(int.into()),
            CellKind::Float(float) => Some(float.into()),
            CellKind::Text if !self.columns[column].is_declared => {
                if self.parse(cell).is_some() && !is_code(&cell.text, false) {
                    self.saved_as_text.get_or_insert(cell.span);
                }
                None
            }
            _ => self.parse(cell),
        };
        let column = &mut self.columns[column];
        if let Some(number) = number.as_ref().and_then(Value::as_number) {
            column.numbers += 1;
            (column.above, column.latest) = (column.above + column.latest, number);
        } else {
            column.symbols += 1;
            column.first_symbol.get_or_insert(cell.span);
        }
        number
    }

    /// Digits too many for an integer stay text, so that none is lost.
    fn parse(&mut self, Cell { text, span, .. }: &Cell) -> Option<Value> {
        if !text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '+' | '.')) {
            return None;
        }
        if let Ok(int) = text.parse::<i64>() {
            return Some(int.into());
        }
        let has_comma = self.decimal_comma && text.contains(',');
        let float: Option<f64> = match has_comma {
            true => text.replace(',', ".").parse().ok(),
            false => text.parse().ok().filter(|_| text.contains(['.', 'e', 'E'])),
        };
        let Some(float) = float.filter(|float| float.is_finite()) else {
            let is_grouped = || text.contains([',', ' ', '\u{a0}', '\u{202f}']);
            if self.left_as_text.is_none() && is_grouped() && plain_number(text).is_some() {
                self.left_as_text = Some(*span);
            }
            return None;
        };
        if self.decimal_comma {
            let (seen, ambiguous) = &mut self.marks[usize::from(has_comma)];
            (*seen, *ambiguous) = (true, ambiguous.or_else(|| is_ambiguous(text).then_some(*span)));
        }
        Some(float.into())
    }

    /// A warning if the last row, which starts with this cell, adds up the others.
    pub fn total(&self, first: &Cell) -> Option<Diagnostic> {
        let label = first.text.to_lowercase();
        let is_label = ["total", "totals", "grand total", "sum"].contains(&label.trim_matches(':'));
        let adds_up = |column: &Column| {
            column.numbers > 2 && (column.latest - column.above).abs() < 1e-6 * column.above.abs()
        };
        (is_label && self.columns.iter().any(adds_up)).then(|| {
            let warning = self
                .source
                .warning(first.span, "this row adds up the others, but is read as a fact");
            warning.help("remove it")
        })
    }

    /// An error for a number with two readings, and warnings for what was left as text.
    pub fn doubts(self) -> Vec<Diagnostic> {
        let [(has_point, by_point), (has_comma, by_comma)] = self.marks;
        let ambiguous = by_point.or(by_comma).filter(|_| has_point && has_comma).map(|span| {
            let message =
                "this may be in thousands or a fraction, as the table uses both `.` and `,`";
            self.source.error(span, message).help("write numbers without a mark between thousands")
        });
        let text = self.left_as_text.map(|span| {
            let warning =
                self.source.warning(span, "this cell, and any like it, is read as a symbol");
            warning.help("for a number, write `1200` or `0.5`")
        });
        let text = text.or(self.saved_as_text.map(|span| {
            let message = "this cell is saved as text, so it and any like it is read as a symbol";
            let fix = "save it as a number, or declare its column with `:- relation`";
            self.source.warning(span, message).help(fix)
        }));
        let mut strays = self.columns.iter().filter(|column| column.numbers > column.symbols);
        let stray = strays.find_map(|column| column.first_symbol).filter(|_| text.is_none());
        let stray = stray.map(|span| {
            let message = "this cell is read as a symbol, though most of its column are numbers";
            let warning = self.source.warning(span, message);
            warning.help_host("every row is a fact, so remove any notes; `Header::Present` skips a header, as does `input(FILE, header)`")
        });
        let is_read = |column: usize| {
            self.columns.get(column).is_some_and(|column| column.is_read && !column.is_declared)
        };
        let pairs = self
            .identifiers
            .doubts
            .iter()
            .chain(&self.identifiers.twins)
            .filter(|(column, _)| is_read(*column));
        let pairs = pairs.map(|(_, warning)| warning.clone());
        ambiguous.into_iter().chain(text).chain(stray).chain(pairs).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_numbers_are_numbers() {
        let read = |text: &str, comma| {
            let cell = Cell { text: text.into(), ..Cell::default() };
            Numbers::new(&text.into(), &Identifiers::default(), comma, 1)
                .read(0, &cell)
                .map(|number| number.to_string())
        };
        for (text, value) in [("-7", "-7"), ("007", "7"), ("2.0", "2.0"), ("1e3", "1000.0")] {
            assert_eq!(read(text, false).as_deref(), Some(value));
        }
        for text in ["", "-", "-inf", "1e999", "1,5", "1/2", "2x", "99999999999999999999"] {
            assert_eq!(read(text, false), None, "{text}");
        }
        assert_eq!(read("1,5", true).as_deref(), Some("1.5"));
    }
}
