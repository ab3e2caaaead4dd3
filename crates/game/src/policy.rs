//! What to do in each position, as a table.
//!
//! A position is known by the text of its facts, so a policy outlasts the run that found it.

use super::engine::Engine;
use super::play::label;
use crate::{Diagnostic, Error, Result, Value};
use rustc_hash::FxHashMap;
use std::fmt::Write;
use std::sync::{Arc, OnceLock};

/// The columns that come before those of the position.
const FIRST: [&str; 3] = ["player", "move", "value"];

/// A move for each of some positions. [`Game::solve`](crate::Game::solve) makes one, and
/// [`Player::Policy`](crate::Player::Policy) plays it. Cloning is cheap.
///
/// Its columns are `player`, `move` and `value`, and then one for each relation of the position,
/// such as `heap[n]`, whose cells list its facts: `(a, 3) (b, 4)`.
#[derive(Clone)]
pub struct Policy(Arc<Table>);

struct Table {
    name: String,
    columns: Vec<String>,
    /// The cells of each row, with tabs between them.
    rows: Vec<Box<str>>,
    /// By the [`key`] of a player and a position, their first row.
    index: OnceLock<FxHashMap<Box<str>, usize>>,
}

/// Adds a cell in a form that spacing and the spelling of a number do not change.
fn add_to_key(key: &mut String, cell: &str) {
    let cell = cell.trim();
    match cell.parse::<f64>() {
        Ok(number) if number.abs() < 1e15 => _ = write!(key, "{number}"),
        _ => {
            let (mut is_quoted, mut last) = (false, ' ');
            for mut c in cell.chars() {
                if !is_quoted {
                    c = if c.is_whitespace() { ' ' } else { c };
                    if c == ' ' && " ,(".contains(last) {
                        continue;
                    }
                }
                is_quoted ^= c == '\'' && last != '\\';
                key.push(c);
                last = if last == '\\' && c == '\\' { '_' } else { c };
            }
        }
    }
    key.push('\t');
}

fn key<'a>(cells: impl IntoIterator<Item = &'a str>) -> String {
    let mut key = String::new();
    cells.into_iter().for_each(|cell| add_to_key(&mut key, cell));
    key
}

/// The heading and the cell of each part of an engine's position.
pub(super) fn describe(engine: &impl Engine) -> Vec<(String, String)> {
    let row = |row: &Vec<Value>| match &row[..] {
        [] => "yes".to_owned(),
        [only] => only.to_string(),
        all => format!("({})", Vec::from_iter(all.iter().map(Value::to_string)).join(", ")),
    };
    let parts = engine.parts().into_iter();
    parts.map(|(heading, rows)| (heading, Vec::from_iter(rows.iter().map(row)).join(" "))).collect()
}

impl Policy {
    /// One with these headings and rows, such as a file has. Errors call it by its `name`.
    ///
    /// Columns may come in any order and letter case, and `value` may be left out.
    pub fn new<S: AsRef<str>>(
        name: &str,
        headings: &[S],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Result<Self> {
        let headings = Vec::from_iter(headings.iter().map(|it| it.as_ref().trim()));
        let first = FIRST.map(|name| headings.iter().position(|it| it.eq_ignore_ascii_case(name)));
        if let Some((missing, _)) = FIRST.iter().zip(&first[..2]).find(|it| it.1.is_none()) {
            let error = Diagnostic::error(format!("the policy `{name}` has no column `{missing}`"));
            return Err(error
                .help_host("`Game::solve` makes a policy, with `Solve::policy`")
                .into());
        }
        let is_part = |at: &usize| {
            !first.contains(&Some(*at))
                && (headings[*at].contains('[') || headings[*at].eq_ignore_ascii_case("n"))
        };
        let parts = Vec::from_iter((0..headings.len()).filter(is_part));
        let order = Vec::from_iter(first.into_iter().chain(parts.iter().map(|&at| Some(at))));
        let rows = rows.into_iter().map(|row| {
            let cell = |at: &Option<usize>| {
                at.and_then(|at| row.get(at)).map_or(String::new(), |it| it.replace('\t', " "))
            };
            Vec::from_iter(order.iter().map(cell)).join("\t").into()
        });
        Ok(Self::of(
            name,
            parts.iter().map(|&at| headings[at].to_owned()).collect(),
            rows.collect(),
        ))
    }

    /// `rows` have the first columns and then `parts`, with tabs between them.
    pub(super) fn of(name: &str, parts: Vec<String>, rows: Vec<Box<str>>) -> Self {
        let columns = FIRST.map(String::from).into_iter().chain(parts).collect();
        Self(Arc::new(Table { name: name.into(), columns, rows, index: OnceLock::new() }))
    }

    /// The headings of its columns.
    pub fn columns(&self) -> &[String] {
        &self.0.columns
    }

    /// The cells of each row. One that was solved has the positions nearest to the start first.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = impl Iterator<Item = &str>> {
        self.0.rows.iter().map(|row| row.split('\t'))
    }

    /// The place of a player's move among `moves`, at an engine's position.
    pub(super) fn pick(
        &self,
        engine: &impl Engine,
        who: &Value,
        mut moves: impl Iterator<Item = Value>,
    ) -> Result<usize> {
        let Table { name, columns, rows, index } = &*self.0;
        let index = index.get_or_init(|| {
            let rows = self.rows().enumerate().map(|(at, mut cells)| {
                (key(cells.next().into_iter().chain(cells.skip(FIRST.len() - 1))).into(), at)
            });
            Vec::from_iter(rows).into_iter().rev().collect()
        });
        let (parts, player) = (describe(engine), label(who).replace('\t', " "));
        let (own, mut cells) = (&columns[FIRST.len()..], vec![&*player]);
        for heading in own {
            let exact = parts.iter().find(|part| part.0 == *heading);
            cells.extend(
                exact
                    .or_else(|| parts.iter().find(|it| it.0.eq_ignore_ascii_case(heading)))
                    .map(|it| &*it.1),
            );
        }
        let wrong =
            |message: String, fix: &str| -> Error { Diagnostic::error(message).help(fix).into() };
        if own.len() != parts.len() || cells.len() != 1 + own.len() {
            let (has, needs) =
                (own.join("`, `"), Vec::from_iter(parts.iter().map(|it| &*it.0)).join("`, `"));
            let message = format!(
                "the policy `{name}` has the columns `{has}`, but a position has `{needs}`"
            );
            return Err(wrong(message, "solve these rules again to make one for them"));
        }
        let place = || {
            Vec::from_iter(parts.iter().map(|(heading, cell)| format!("{heading} {cell}")))
                .join("; ")
        };
        let Some(&row) = index.get(&*key(cells)) else {
            let message = format!(
                "the policy `{name}` has no move for `{who}` in this position: {}",
                place()
            );
            return Err(wrong(
                message,
                "a policy covers the player's own best moves, against the players that it was solved for",
            ));
        };
        let written = rows[row].split('\t').nth(1).unwrap_or_default();
        let wanted = key([written]);
        moves.position(|it| key([&*it.to_string()]) == wanted).ok_or_else(|| {
            let message = format!("the policy `{name}` has the move `{written}`, which is not legal for `{who}` in this position: {}", place());
            wrong(message, "solve these rules again, or mend that row")
        })
    }
}

impl std::fmt::Debug for Policy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Policy");
        fields
            .field("columns", &self.0.columns)
            .field("rows", &self.0.rows.len())
            .finish_non_exhaustive()
    }
}
