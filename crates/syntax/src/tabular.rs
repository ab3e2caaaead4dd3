//! A table as rules see it, so that the crate which reads tables and the one which runs rules need
//! not know each other.

use crate::{CellKind, Diagnostic, InputPath, Result, Source, Span, Value};
use std::borrow::Cow;

/// Rows for one relation, which `World::load_table` takes. `table::Table` is the one that there is.
pub trait Tabular {
    /// The relation's name.
    fn name(&self) -> &str;

    /// The number of columns, unless the file is empty.
    fn arity(&self) -> Option<usize>;

    /// The names of the columns; none if the table has no header.
    fn header(&self) -> &[String];

    /// What the spans of the cells lie in.
    #[doc(hidden)]
    fn source(&self) -> &Source;

    /// If it has no header, the same table as if it had been said to have one.
    #[doc(hidden)]
    fn with_header(&self) -> Option<Box<dyn Tabular>>;

    /// Shows each sound row to `take`, and returns any warnings. The error holds the faulty rows.
    #[doc(hidden)]
    fn read(&self, take: &mut dyn FnMut(&mut Row) -> Result<()>) -> Result<Vec<Diagnostic>>;
}

/// Reads all that a program names with `:- input`: for each path, which may be said to have a
/// header, the tables there. They are read together so that their cells join.
pub type TableReader = fn(&[(InputPath, bool)]) -> Vec<Result<Vec<Box<dyn Tabular>>>>;

/// One cell, unquoted and trimmed.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(hidden)]
pub struct Cell<'s> {
    /// A typed number has its plain spelling here, whatever that may look like.
    pub text: Cow<'s, str>,
    pub span: Span,
    /// Whether it is there even if its text is empty.
    pub quoted: bool,
    pub kind: CellKind,
}

/// Decides which cells of a table are numbers.
#[doc(hidden)]
pub trait CellNumbers {
    /// The number in a cell. `is_declared` if a declaration says that its column holds numbers.
    fn number(&mut self, column: usize, cell: &Cell, is_declared: bool) -> Option<Value>;
}

/// One row of a table, with a cell for each column.
#[doc(hidden)]
pub struct Row<'a, 's> {
    /// Each cell's text as it was written, and its place.
    pub cells: &'a [Cell<'s>],
    pub numbers: &'a mut dyn CellNumbers,
}

impl Row<'_, '_> {
    /// The number in a cell, unless it is a symbol. A cell that is not asked about raises no doubt.
    #[inline]
    pub fn number(&mut self, column: usize) -> Option<Value> {
        self.numbers.number(column, &self.cells[column], false)
    }

    /// As [`Self::number`], where a declaration says that the column holds numbers.
    #[inline]
    pub fn declared_number(&mut self, column: usize) -> Option<Value> {
        self.numbers.number(column, &self.cells[column], true)
    }
}
