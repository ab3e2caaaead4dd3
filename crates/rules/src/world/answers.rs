//! Rows on their way out, converted one at a time.

use crate::convert::from_row;
use crate::store::{Index, Keys, Values, Word};
use crate::{Error, Result, Value};
use serde::de::DeserializeOwned;
use std::marker::PhantomData;
use std::sync::Arc;

/// The rows of a relation or the answers to a goal, each read as a `T` when it is asked for.
///
/// `Vec<Value>` takes any row. A struct takes a goal's variables or a declared relation's columns by
/// name if it can, and otherwise in order. A row that does not fit `T` is an error that names the column.
#[derive(Clone)]
pub struct Answers<'a, T> {
    values: &'a Values,
    rows: Rows,
    remaining: usize,
    arity: usize,
    label: String,
    variables: Vec<String>,
    /// The names of a declared relation's columns.
    columns: Vec<String>,
    row: Vec<Value>,
    output: PhantomData<fn() -> T>,
}

#[derive(Clone)]
enum Rows {
    Listed(Keys),
    /// Groups and leaves are in reverse order, and are taken from the end.
    Sorted {
        index: Arc<Index>,
        groups: Vec<u32>,
        sorted: bool,
        group: usize,
        leaves: Vec<Word>,
    },
}

impl<'a, T> Answers<'a, T> {
    pub(super) fn sorted(
        values: &'a Values,
        index: Arc<Index>,
        arity: usize,
        label: String,
        variables: Vec<String>,
    ) -> Self {
        let rows =
            Rows::Sorted { index, groups: Vec::new(), sorted: false, group: 0, leaves: Vec::new() };
        Self::new(values, rows, arity, label, variables)
    }

    pub(super) fn listed(values: &'a Values, rows: Keys, variables: Vec<String>) -> Self {
        Self::new(values, Rows::Listed(rows), variables.len(), "the goal".to_owned(), variables)
    }

    fn new(
        values: &'a Values,
        rows: Rows,
        arity: usize,
        label: String,
        variables: Vec<String>,
    ) -> Self {
        let remaining = match &rows {
            Rows::Listed(rows) => rows.len(),
            Rows::Sorted { index, .. } => index.len(),
        };
        Self {
            values,
            rows,
            remaining,
            arity,
            label,
            variables,
            columns: Vec::new(),
            row: Vec::new(),
            output: PhantomData,
        }
    }

    pub(super) fn with_columns<'n>(self, names: impl Iterator<Item = &'n str>) -> Self {
        Self { columns: names.map(str::to_owned).collect(), ..self }
    }

    /// A goal's variables, in the order of the columns. A relation has none.
    pub fn variables(&self) -> &[String] {
        &self.variables
    }

    /// The next row as it is, without converting or allocating.
    #[doc(hidden)]
    pub fn next_row(&mut self) -> Option<&[Value]> {
        self.remaining = self.remaining.checked_sub(1)?;
        let values = self.values;
        let (key, leaf) = match &mut self.rows {
            Rows::Listed(rows) => (rows.get(rows.len() - 1 - self.remaining), None),
            Rows::Sorted { index, groups, sorted, group, leaves } => {
                // Not before the first row is wanted: a caller may only want the count.
                if !std::mem::replace(sorted, true) {
                    if index.leaf() != index.width() - 1 {
                        *index = index.regrouped(index.width() - 1).into();
                    }
                    let key = |group: &u32| index.group(*group as usize).0;
                    groups.extend(0..index.groups() as u32);
                    groups.sort_unstable_by(|a, b| values.compare_rows(key(b), key(a)));
                }
                if leaves.is_empty() {
                    *group = groups.pop()? as usize;
                    leaves.extend(index.group(*group).1.iter());
                    leaves.sort_unstable_by(|a, b| values.compare(*b, *a));
                }
                (index.group(*group).0, leaves.pop())
            }
        };
        self.row.clear();
        self.row.extend(
            key.iter().copied().chain(leaf).take(self.arity).map(|word| values.export(word)),
        );
        Some(&self.row)
    }
}

impl<T: DeserializeOwned> Answers<'_, T> {
    /// All the rows, or the error of the first that does not fit.
    pub fn into_vec(self) -> Result<Vec<T>> {
        self.collect()
    }

    /// The first row, if there is one.
    pub fn first(mut self) -> Result<Option<T>> {
        self.next().transpose()
    }
}

impl<T: DeserializeOwned> Iterator for Answers<'_, T> {
    type Item = Result<T>;

    fn next(&mut self) -> Option<Result<T>> {
        self.next_row()?;
        let misfit =
            |mismatch| Error::input(format!("cannot read a row of {}: {mismatch}", self.label));
        let declared = !self.columns.is_empty();
        let names = if declared { &self.columns } else { &self.variables };
        Some(from_row(&self.row, names, declared).map_err(misfit))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl<T: DeserializeOwned> ExactSizeIterator for Answers<'_, T> {}

impl<T> std::fmt::Debug for Answers<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} more rows of {}", self.remaining, self.label)
    }
}
