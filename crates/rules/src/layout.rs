//! How a relation reads a table: the header finds its columns, and their types read the cells.

use crate::catalog::Signature;
use crate::column::{Column, Type};
use crate::convert::{arrange, same_label};
use crate::store::{Values, View, Word};
use crate::term::Row;
use crate::{Tabular, Value};
use std::sync::Arc;

/// The table with a header that it was not said to have, if its first row, or the one below its
/// title, names the columns.
pub(crate) fn headed(table: &dyn Tabular, columns: &[Arc<Column>]) -> Option<Box<dyn Tabular>> {
    table.with_header().filter(|table| by_name(table.header(), columns).is_some())
}

/// Where a header has each column, if it names some and lacks none but those with a default. One of
/// full width that lacks a name goes by position instead.
fn by_name(header: &[String], columns: &[Arc<Column>]) -> Option<Vec<Option<usize>>> {
    let place = |column: &Arc<Column>| header.iter().position(|it| same_label(it, &column.name));
    let places: Vec<_> = columns.iter().map(place).collect();
    let is_enough = places.iter().zip(columns).all(|(at, it)| at.is_some() || it.default.is_some());
    let named = places.iter().flatten().count();
    (is_enough && named > 0 && (named == columns.len() || header.len() != columns.len()))
        .then_some(places)
}

/// For each column, its position in a table of this header and width; or why the two do not fit.
pub(crate) fn layout(
    header: &[String],
    relation: &Signature,
    width: usize,
) -> Result<Vec<Option<usize>>, String> {
    if let Some(places) = by_name(header, &relation.columns) {
        return Ok(places);
    }
    let names = Vec::from_iter(relation.columns());
    arrange(header, &names, "heading").map_err(|mismatch| mismatch.to_string())?;
    if width != relation.arity {
        return Err(format!("it has {width} columns, and no header with `{}`", names.join("`, `")));
    }
    Ok((0..width).map(Some).collect())
}

/// The position of a column's cell, unless the column has its default in this row.
pub(crate) fn filled(row: &Row, at: Option<usize>, column: &Column) -> Option<usize> {
    at.filter(|&at| column.default.is_none() || !row.cells[at].text.is_empty())
}

/// A cell's value. It is text if its column takes that text, and otherwise a number if it is one.
pub(crate) fn cell(row: &mut Row, at: usize, column: &Column, values: &Values) -> Value {
    let text = row.cells[at].text.clone();
    let as_text = || Value::from(&*text);
    match column.kind {
        Type::Any => row.number(at).unwrap_or_else(as_text),
        _ if column.kind.admit(View::Symbol(&text), values).is_some() => as_text(),
        // Here `007` and `1e3` are numbers, whatever other columns make of them.
        _ => (row.declared_number(at).or_else(|| text.parse().ok().map(Value::Int)))
            .or_else(|| text.parse().ok().filter(|float: &f64| float.is_finite()).map(Value::Float))
            .map_or_else(as_text, |number| whole(number, column)),
    }
}

/// A data frame saves the integers of a column with gaps as `3.0`.
fn whole(number: Value, column: &Column) -> Value {
    match number {
        Value::Float(float)
            if matches!(column.kind, Type::Int | Type::Range(..)) && float.fract() == 0.0 =>
        {
            Word::small(float as i64).map_or(number, |_| Value::Int(float as i64))
        }
        _ => number,
    }
}
