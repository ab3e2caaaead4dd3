//! Finds the columns of a list: the two with names, and those that say who won.

use super::Row;
use super::figures::{Candidates, Figures};
use super::heading::Holds;
use super::sample::Sample;
use super::written::{Written, count};
use crate::facts::is_nothing;
use crate::table;

pub(super) struct Columns {
    /// Both are one column if its cells are like `Mill vs Ramp`.
    pub names: [usize; 2],
    pub figures: Figures,
    /// Whether the figures are those of the second name.
    pub is_turned: bool,
    /// Those that are not read, though they might bear on the results.
    pub unread: Vec<usize>,
    /// One that is read as a rate of wins, though its heading does not say so.
    pub doubtful: Option<usize>,
}

/// Two names and a share or a result; or two names, wins and games.
pub(super) fn by_position(row: &Row) -> Option<Columns> {
    let is_count = |at| count(row.text(at)).is_some();
    let (names, figures) = match row.filled().collect::<Vec<_>>()[..] {
        [a, b, at] if Written::read(row.text(at)).is_some() => {
            ([a, b], Figures::Cell { at, holds: Holds::Value, games: None, rest: None })
        }
        [a, b, wins, games] if is_count(wins) && is_count(games) => {
            ([a, b], Figures::Counts { wins, games: Some(games), losses: None, draws: None })
        }
        [a, b, at, games] if Written::read(row.text(at)).is_some() && is_count(games) => {
            ([a, b], Figures::Cell { at, holds: Holds::WinRate, games: Some(games), rest: None })
        }
        _ => return None,
    };
    Some(Columns { names, figures, is_turned: false, unread: Vec::new(), doubtful: None })
}

/// With `may_guess`, the heading of the results need not be understood.
pub(super) fn by_header(header: &Row, rows: &[Row], may_guess: bool) -> Option<Columns> {
    if header.filled().any(|at| table::number(header.text(at)).is_some()) {
        return None;
    }
    let table = Sample::new(header, rows);
    let names = table.names()?;
    let candidates = Candidates::new(&table, names);
    let (figures, is_turned) = if may_guess { candidates.guess() } else { candidates.choose() }?;
    let unread = table.beside(names).filter(|&at| {
        !(figures.columns().contains(&at)
            || table.heading(at).is_background()
            || candidates.is_implied(at, figures)
            || rows.iter().all(|row| is_nothing(row.text(at))))
    });
    Some(Columns {
        names,
        figures,
        is_turned,
        unread: unread.collect(),
        doubtful: candidates.doubtful(figures),
    })
}
