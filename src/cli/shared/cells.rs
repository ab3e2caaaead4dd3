//! Small pieces of a printed table or sentence.

use super::context::Context;
use crate::Result;
use crate::export::{self, Cell, Column, Kind};

pub fn columns(names: &[(&str, Kind)]) -> Vec<Column> {
    names.iter().map(|&(name, kind)| Column::new(name, kind)).collect()
}

pub fn count(number: usize) -> Cell<'static> {
    Cell::Int(number as i64)
}

/// Text is for people, and shows a float to this many decimals. Every other format is exact.
pub fn rounder(context: &Context, decimals: i32) -> Result<impl Fn(f64) -> Cell<'static>> {
    let (exact, scale) = (context.row_format()? != export::Format::Text, 10_f64.powi(decimals));
    Ok(move |value: f64| {
        Cell::Float(if exact || value.abs() > 1e9 {
            value
        } else {
            (value * scale).round() / scale
        })
    })
}

/// Names for a line of text.
pub fn listed(names: &[&str]) -> String {
    if names.is_empty() { "none".into() } else { names.join(", ").replace(char::is_control, " ") }
}

/// A path as one word of a shell command, on one line.
pub fn quoted(path: &std::path::Path) -> String {
    let text = path.to_string_lossy().replace(char::is_control, "?");
    let plain = text.chars().all(|c| c.is_alphanumeric() || "/._-+".contains(c));
    if plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
