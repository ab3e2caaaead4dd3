//! A world's rows on their way out, as columns in any format.

use crate::export::{Cell, Column, Format, Kind, RowWriter, exact_float};
use crate::lang::Answers;
use crate::{Result, Value};
use std::borrow::Cow;
use std::io::Write;

/// Rows that are written as they are, never converted.
pub type Rows<'a> = Answers<'a, ()>;

/// How many rows decide which columns of a text table are numbers.
const SAMPLE: usize = 1_000;

/// Columns with these names, and with kinds as exact as the format needs them.
pub fn columns(names: &[String], rows: &Rows, format: Format) -> Vec<Column> {
    let most = match format {
        Format::Parquet => usize::MAX,
        Format::Text => SAMPLE,
        _ => 0,
    };
    let mut found = kinds(rows, names.len(), most, |value| Cow::Borrowed(value));
    if format == Format::Parquet && found.contains(&Kind::Any) {
        // A column of `1` and `2.5` is of more use as numbers than as text.
        let widened = kinds(rows, names.len(), most, |value| Cow::Owned(with_floats(value)));
        for (kind, widened) in found.iter_mut().zip(widened).filter(|(kind, _)| **kind == Kind::Any)
        {
            *kind = widened;
        }
    }
    names.iter().zip(found).map(|(name, kind)| Column::new(name, kind)).collect()
}

/// The value with floats for its whole numbers, where that changes no amount.
fn with_floats(value: &Value) -> Value {
    match value {
        Value::List(items) => Value::list(items.iter().map(with_floats)),
        _ => value.as_int().and_then(exact_float).map_or_else(|| value.clone(), Value::Float),
    }
}

/// The kind of each column in the first `most` rows, with each value seen through `view`.
fn kinds(rows: &Rows, width: usize, most: usize, view: fn(&Value) -> Cow<Value>) -> Vec<Kind> {
    // One value of each kind stands for all the values of that kind in its column.
    let mut examples: Vec<Vec<(Kind, bool, Value)>> = vec![Vec::new(); width];
    let mut ahead = (most > 0).then(|| rows.clone());
    for _ in 0..most {
        let Some(row) = ahead.as_mut().and_then(Rows::next_row) else { break };
        for (value, seen) in row.iter().zip(&mut examples) {
            let value = &*view(value);
            let (kind, is_empty) =
                (Kind::of([value]), value.as_list().is_some_and(<[_]>::is_empty));
            if !seen.iter().any(|example| (example.0, example.1) == (kind, is_empty)) {
                seen.push((kind, is_empty, value.clone()));
            }
        }
    }
    examples.iter().map(|seen| Kind::of(seen.iter().map(|example| &example.2))).collect()
}

/// Hands every row to a writer.
pub fn copy(mut rows: Rows, writer: &mut RowWriter<impl Write>) -> Result<()> {
    let mut spare: Vec<Cell> = Vec::new();
    while let Some(row) = rows.next_row() {
        let mut cells = recycle(spare);
        cells.extend(row.iter().map(Cell::Value));
        writer.row(&cells)?;
        spare = recycle(cells);
    }
    Ok(())
}

/// Keeps a vector's memory for cells that borrow from somewhere else.
fn recycle<'a>(cells: Vec<Cell>) -> Vec<Cell<'a>> {
    cells.into_iter().map_while(|_| None).collect()
}

/// Writes a goal's answers under its variables. As text, an empty table is put in words.
pub fn answers(out: &mut impl Write, rows: Rows, format: Format) -> Result<()> {
    if format == Format::Text && rows.len() == 0 {
        let words = if rows.variables().is_empty() { "false" } else { "no answers" };
        return Ok(writeln!(out, "{words}")?);
    }
    let columns = columns(rows.variables(), &rows, format);
    // The writer flushes when it finishes, which a long run of small answers cannot afford.
    let mut writer = RowWriter::new(Unflushed(out), format, "answer", &columns)?;
    copy(rows, &mut writer)?;
    writer.finish().map(drop)
}

struct Unflushed<W>(W);

impl<W: Write> Write for Unflushed<W> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
