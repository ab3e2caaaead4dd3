//! What to do in each position, as a table.
//!
//! A position is known by the text of its facts, so a policy outlasts the run that found it.

use super::engine::{Engine, SCRIPT};
use super::play::label;
use crate::{Diagnostic, Error, Result, Value};
use rustc_hash::FxHashMap;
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
    /// By the loose [`key`] of a player and a position, their rows.
    index: OnceLock<FxHashMap<Box<str>, Vec<usize>>>,
}

/// The facts of a cell, without the spaces that mean nothing.
fn facts(cell: &str) -> Vec<String> {
    let (mut facts, mut depth, mut is_quoted, mut is_escaped) =
        (vec![String::new()], 0, false, false);
    for c in cell.chars() {
        match c {
            '\'' if !is_escaped => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '(' | '[' | '<' => depth += 1,
            ')' | ']' | '>' => depth -= 1,
            _ if c.is_whitespace() => {
                facts.extend((depth == 0).then(String::new));
                continue;
            }
            _ => {}
        }
        is_escaped = c == '\\' && !is_escaped;
        facts.last_mut().expect("there is one").push(c);
    }
    facts.retain(|fact| !fact.is_empty());
    facts
}

/// Some cells in a form that neither spacing nor the order of facts changes. If it `is_loose`, nor
/// does what a spreadsheet changes: letter case, and the spelling of a number.
fn key<'a>(cells: impl IntoIterator<Item = &'a str>, is_loose: bool) -> String {
    let cells = cells.into_iter().map(|cell| {
        let mut facts = facts(cell);
        for fact in facts.iter_mut().filter(|_| is_loose) {
            let number = fact.parse::<f64>().ok().filter(|number| number.abs() < 1e15);
            *fact = number.map_or_else(|| fact.to_lowercase(), |number| number.to_string());
        }
        facts.sort_unstable();
        facts.join(" ")
    });
    Vec::from_iter(cells).join("\t")
}

/// The player and the position of a row.
fn subject(row: &str) -> impl Iterator<Item = &str> {
    row.split('\t').enumerate().filter(|(at, _)| !(1..FIRST.len()).contains(at)).map(|cell| cell.1)
}

/// The heading and the cell of each part of an engine's position.
pub(super) fn describe(engine: &mut impl Engine, prefer: bool) -> Result<Vec<(String, String)>> {
    let row = |row: &Vec<Value>| match &row[..] {
        [] => "yes".to_owned(),
        [only] => only.to_string(),
        all => format!("({})", Vec::from_iter(all.iter().map(Value::to_string)).join(", ")),
    };
    let parts = engine.parts(prefer)?.into_iter();
    Ok(parts
        .map(|(heading, rows)| (heading, Vec::from_iter(rows.iter().map(row)).join(" ")))
        .collect())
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
            let error = error.note(format!("its headings are read as `{}`", headings.join("`, `")));
            let fix = "name the columns in the first row, or below a title of one cell; a .csv file has commas or semicolons between its cells, and any other has tabs";
            return Err(error.help(fix).into());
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

    /// Whether it tells positions apart by `prefer`.
    pub(super) fn reads_prefer(&self) -> bool {
        self.0.columns.iter().any(|column| column.eq_ignore_ascii_case(SCRIPT))
    }

    /// The place of a player's move among `moves`, at an engine's position.
    pub(super) fn pick(
        &self,
        engine: &mut impl Engine,
        who: &Value,
        moves: &[Value],
    ) -> Result<usize> {
        let Table { name, columns, rows, index } = &*self.0;
        let index = index.get_or_init(|| {
            let mut index = FxHashMap::<_, Vec<_>>::default();
            rows.iter().enumerate().for_each(|(at, row)| {
                index.entry(key(subject(row), true).into()).or_default().push(at)
            });
            index
        });
        let (parts, player) =
            (describe(engine, self.reads_prefer())?, label(who).replace('\t', " "));
        let (own, mut cells) = (&columns[FIRST.len()..], vec![&*player]);
        for heading in own {
            let exact = parts.iter().find(|part| part.0 == *heading);
            cells.extend(
                exact
                    .or_else(|| parts.iter().find(|it| it.0.eq_ignore_ascii_case(heading)))
                    .map(|it| &*it.1),
            );
        }
        if own.len() != parts.len() || cells.len() != 1 + own.len() {
            let (has, needs) =
                (own.join("`, `"), Vec::from_iter(parts.iter().map(|it| &*it.0)).join("`, `"));
            let message = format!(
                "the policy `{name}` has the columns `{has}`, but a position has `{needs}`"
            );
            return Err(Diagnostic::error(message)
                .help("solve these rules again to make one for them")
                .into());
        }
        let wrong = |fault: String, fix: &str| -> Error {
            let place =
                Vec::from_iter(parts.iter().map(|(heading, cell)| format!("{heading} {cell}")))
                    .join("; ");
            Diagnostic::error(format!(
                "the policy `{name}` has {fault} for `{who}` in this position: {place}"
            ))
            .help(fix)
            .into()
        };
        let mut found = Vec::from_iter(
            index.get(&*key(cells.clone(), true)).into_iter().flatten().map(|&at| &*rows[at]),
        );
        let is_exact = |row: &&str| key(subject(row), false) == key(cells.clone(), false);
        if found.len() > 1 && found.iter().any(is_exact) {
            found.retain(is_exact);
        }
        let mut written = found.iter().map(|row| row.split('\t').nth(1).unwrap_or_default());
        let Some(first) = written.next() else {
            return Err(wrong(
                "no move".into(),
                "a policy covers the player's own best moves, against the players that it was solved for",
            ));
        };
        if let Some(other) = written.find(|other| key([*other], false) != key([first], false)) {
            return Err(wrong(
                format!("two moves, `{first}` and `{other}`,"),
                "remove one of those rows",
            ));
        }
        let find = |is_loose| {
            let wanted = key([first], is_loose);
            moves.iter().position(|it| key([&*it.to_string()], is_loose) == wanted)
        };
        find(false).or_else(|| find(true)).ok_or_else(|| {
            wrong(
                format!("the move `{first}`, which is not legal"),
                "solve these rules again, or mend that row",
            )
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
