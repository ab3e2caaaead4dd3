//! What playtests found, as text for a person.

pub mod explore;
pub mod figures;
pub mod solve;
pub mod tables;
pub mod tune;
pub mod varied;

use super::counted;
use crate::export::{self, Cell, Column, Kind, RowWriter};
use crate::{Result, Value};
use std::io::Write;

/// One tick of a play: `ann: take(1), die: 6`.
pub fn tick_text(done: &[(Value, Value)]) -> String {
    Vec::from_iter(done.iter().map(|(who, what)| format!("{who}: {what}"))).join(", ")
}

/// Writes a table whose first `names` columns are text, and whose others are figures.
pub fn table(
    out: &mut dyn Write,
    heads: &[&str],
    names: usize,
    rows: Vec<Vec<String>>,
) -> Result<()> {
    let column =
        |(at, head)| Column::new(head, if at < names { Kind::Symbol } else { Kind::Float });
    let columns = Vec::from_iter(heads.iter().copied().enumerate().map(column));
    let mut writer = RowWriter::new(out, export::Format::Text, "", &columns)?;
    for row in rows {
        writer.row(&Vec::from_iter(row.iter().map(|text| Cell::Symbol(text))))?;
    }
    writer.finish().map(drop)
}
