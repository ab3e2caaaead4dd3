//! What to do in each position or view, as a table.
//!
//! Those are known by the text of their facts, so a policy outlasts the run that found it.

use super::engine::{Engine, SCRIPT};
use super::names::Names;
use super::play::label;
use super::view::View;
use crate::{Diagnostic, Error, Result, Value};
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

/// The columns that come before those of the position.
const FIRST: [&str; 3] = ["player", "move", "value"];
/// Those of a policy by view.
const BY_VIEW: [&str; 4] = ["player", "move", "share", "view"];

/// A move for each of some positions. [`Game::solve`](crate::Game::solve) makes one, and
/// [`Player::Policy`](crate::Player::Policy) plays it. Cloning is cheap.
///
/// Its columns are `player`, `move` and `value`, and then one for each relation of the position,
/// such as `heap[n]`, whose cells list its facts: `(a, 3) (b, 4)`.
///
/// For a game with secrets or simultaneous moves they are `player`, `move`, `share` and `view`: how
/// often the move is made in a [`View`], which is written as that prints.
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
        let column = |name: &str| headings.iter().position(|it| it.eq_ignore_ascii_case(name));
        let (view, mut first) = (column(BY_VIEW[3]), FIRST.map(column));
        if view.is_some() {
            first[2] = column(BY_VIEW[2]);
        }
        let needed = &first[..if view.is_some() { 3 } else { 2 }];
        if let Some((missing, _)) = BY_VIEW.iter().zip(needed).find(|it| it.1.is_none()) {
            let error = Diagnostic::error(format!("the policy `{name}` has no column `{missing}`"));
            let error = error.note(format!("its headings are read as `{}`", headings.join("`, `")));
            let fix = "name the columns in the first row, or below a title of one cell; a .csv file has commas or semicolons between its cells, and any other has tabs";
            return Err(error.help(fix).into());
        }
        let is_part = |at: &usize| {
            !first.contains(&Some(*at))
                && (headings[*at].contains('[') || headings[*at].eq_ignore_ascii_case("n"))
        };
        let parts =
            view.map_or_else(|| (0..headings.len()).filter(is_part).collect(), |view| vec![view]);
        let order = Vec::from_iter(first.into_iter().chain(parts.iter().map(|&at| Some(at))));
        let rows = rows.into_iter().map(|row| {
            let cell = |at: &Option<usize>| {
                at.and_then(|at| row.get(at)).map_or(String::new(), |it| it.replace('\t', " "))
            };
            Vec::from_iter(order.iter().map(cell)).join("\t").into()
        });
        Ok(match view {
            Some(_) => Self::by_view(name, rows.collect()),
            None => Self::of(
                name,
                parts.iter().map(|&at| headings[at].to_owned()).collect(),
                rows.collect(),
            ),
        })
    }

    /// `rows` have a player, a move, a share and a view, with tabs between them.
    pub(super) fn by_view(name: &str, rows: Vec<Box<str>>) -> Self {
        let columns = BY_VIEW.map(String::from).into();
        Self(Arc::new(Table { name: name.into(), columns, rows, index: OnceLock::new() }))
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

    pub(super) fn is_by_view(&self) -> bool {
        self.0.columns == BY_VIEW
    }

    /// Fails if it would be shown a secret.
    pub(super) fn expect_to_suit(&self, names: Names) -> Result<()> {
        if names.is_hidden && !self.is_by_view() {
            let message = format!(
                "the policy `{}` has no column `view`, and in a hidden game no player knows the position",
                self.0.name
            );
            return Err(Diagnostic::error(message)
                .help("solve these rules again to make one for them")
                .into());
        }
        Ok(())
    }

    /// The rows for a player and a position or a view.
    fn find(&self, cells: &[&str]) -> Vec<&str> {
        let Table { rows, index, .. } = &*self.0;
        let index = index.get_or_init(|| {
            let mut index = FxHashMap::<_, Vec<_>>::default();
            rows.iter().enumerate().for_each(|(at, row)| {
                index.entry(key(subject(row), true).into()).or_default().push(at)
            });
            index
        });
        let key_of = |is_loose| key(cells.iter().copied(), is_loose);
        let mut found =
            Vec::from_iter(index.get(&*key_of(true)).into_iter().flatten().map(|&at| &*rows[at]));
        if found.iter().any(|row| !subject(row).eq(subject(found[0]))) {
            let exact = key_of(false);
            let is_exact = |row: &&str| key(subject(row), false) == exact;
            if found.iter().any(is_exact) {
                found.retain(is_exact);
            }
        }
        found
    }

    /// The weight of each move at the end of a view.
    pub(super) fn shares(&self, view: &View) -> Result<Vec<f64>> {
        let (name, who, text) = (&self.0.name, &view.who, view.to_string());
        let wrong = |fault: String, fix: &str| -> Error {
            let message =
                format!("the policy `{name}` has {fault} for `{who}` in this view: {text}");
            Diagnostic::error(message).help(fix).into()
        };
        let mut shares = vec![0.0; view.moves().len()];
        for row in self.find(&[&label(who).replace('\t', " "), &text]) {
            let [what, share] = [1, 2].map(|at| row.split('\t').nth(at).unwrap_or_default());
            let at = place(what, view.moves())
                .ok_or_else(|| wrong(format!("the move `{what}`, which is not legal"), MEND))?;
            shares[at] += read_share(share).ok_or_else(|| {
                wrong(
                    format!("the share `{share}`"),
                    "a share is a number from 0 up, such as 0.25 or 25%",
                )
            })?;
        }
        if shares.iter().all(|&share| share == 0.0) {
            return Err(wrong(
                "no move".into(),
                "a policy covers the views that can come up against the players that it was solved for",
            ));
        }
        Ok(shares)
    }

    /// The place of a player's move among `moves`, at an engine's position.
    pub(super) fn pick(
        &self,
        engine: &mut impl Engine,
        who: &Value,
        moves: &[Value],
    ) -> Result<usize> {
        let Table { name, columns, .. } = &*self.0;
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
        let found = self.find(&cells);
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
        place(first, moves)
            .ok_or_else(|| wrong(format!("the move `{first}`, which is not legal"), MEND))
    }
}

const MEND: &str = "solve these rules again, or mend that row";

/// The place of a move, as a cell has it, among some.
fn place(written: &str, moves: &[Value]) -> Option<usize> {
    let find = |is_loose| {
        let wanted = key([written], is_loose);
        moves.iter().position(|it| key([&*it.to_string()], is_loose) == wanted)
    };
    find(false).or_else(|| find(true))
}

/// A share as a spreadsheet may have saved it. An empty cell is 0.
fn read_share(cell: &str) -> Option<f64> {
    let cell = cell.trim().replace(',', ".");
    let (number, whole) = cell.strip_suffix('%').map_or((&*cell, 1.0), |it| (it.trim(), 100.0));
    let number: f64 = if cell.is_empty() { 0.0 } else { number.parse().ok()? };
    (0.0..1e100).contains(&number).then_some(number / whole)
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
