//! Draws the facts of `show` as text.

use crate::Value;
use crate::play::label;
use std::collections::BTreeSet;

/// A board keeps the gaps between whole coordinates while it is no wider or taller than this.
const MOST_SQUARES: i64 = 200;

/// The lines of a board with its coordinates, the least at the top left. Texts in one square join.
pub fn lines(cells: &[[Value; 3]]) -> Vec<String> {
    if cells.is_empty() {
        return Vec::new();
    }
    let text = |value: &Value| label(value).replace(char::is_control, " ");
    let [columns, rows] = [0, 1].map(|axis| {
        let mut all = BTreeSet::from_iter(cells.iter().map(|cell| cell[axis].clone()));
        let ends = all.first().and_then(Value::as_int).zip(all.last().and_then(Value::as_int));
        let near = ends.filter(|(low, high)| high.saturating_sub(*low) < MOST_SQUARES);
        all.extend(near.into_iter().flat_map(|(low, high)| low..=high).map(Value::Int));
        Vec::from_iter(all)
    });
    let mut grid = vec![vec![String::new(); columns.len() + 1]; rows.len() + 1];
    columns.iter().zip(&mut grid[0][1..]).for_each(|(x, square)| *square = text(x));
    rows.iter().zip(&mut grid[1..]).for_each(|(y, row)| row[0] = text(y));
    for [x, y, shown] in cells {
        let place = |all: &[Value], at: &Value| 1 + all.partition_point(|other| other < at);
        grid[place(&rows, y)][place(&columns, x)] += &text(shown);
    }
    let widest =
        |column: usize| grid.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..=columns.len()).map(widest));
    let line = |row: &Vec<String>| {
        let padded =
            |(text, width): (&String, &usize)| " ".repeat(1 + width - text.chars().count()) + text;
        format!(" {}", String::from_iter(row.iter().zip(&widths).map(padded)).trim_end())
    };
    grid.iter().map(line).collect()
}
