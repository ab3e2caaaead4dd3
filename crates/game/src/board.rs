//! Draws the facts of `show` as text.

use crate::Value;
use crate::play::label;
use std::collections::BTreeSet;

/// A board keeps the gaps between whole coordinates while it is no wider or taller than this.
const MOST_SQUARES: i64 = 200;

/// A text with more letters than this is a word, and not a piece.
const PIECE_LETTERS: usize = 2;

/// The lines of a board, with the least coordinates at the top left. Texts in one square join.
///
/// A board with words is set as a table. Its coordinates show only if they may mean something: if
/// one is a name, or one of the `moves` has a digit.
pub fn lines<'a>(cells: &[[Value; 3]], moves: impl IntoIterator<Item = &'a Value>) -> Vec<String> {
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
    let is_word = |cell: &[Value; 3]| {
        text(&cell[2]).chars().filter(|c| c.is_alphabetic()).count() > PIECE_LETTERS
    };
    let has_words = cells.iter().any(is_word);
    let has_rulers = !has_words
        || columns.iter().chain(&rows).any(|at| at.as_number().is_none())
        || moves.into_iter().any(|what| label(what).contains(|c: char| c.is_ascii_digit()));
    let widest =
        |column: usize| grid.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let (widths, first) =
        (Vec::from_iter((0..=columns.len()).map(widest)), usize::from(!has_rulers));
    let line = |row: &Vec<String>| {
        let padded = |column: usize| {
            let (text, room) =
                (&row[column], " ".repeat(widths[column] - row[column].chars().count()));
            match column {
                0 => format!("  {room}{text}"),
                _ if has_words => format!("  {text}{room}"),
                _ => format!(" {room}{text}"),
            }
        };
        String::from_iter((first..row.len()).map(padded)).trim_end().to_owned()
    };
    grid[first..].iter().map(line).collect()
}
