//! Chooses the columns of a list that say who won.
//!
//! Invariant: a column is only read as a result if its heading or its cells say that it is one,
//! or with a warning.

use super::heading::{Clarity, Holds, Side};
use super::sample::Sample;
use super::written::{count, is_result, outcome};
use super::{Row, name_key};
use crate::table;

#[derive(Clone, Copy)]
pub(super) enum Figures {
    /// With the games, the losses or both.
    Counts { wins: usize, games: Option<usize>, losses: Option<usize>, draws: Option<usize> },
    /// One cell in any notation, perhaps with the games, and a rate of losses or draws.
    Cell { at: usize, holds: Holds, games: Option<usize>, rest: Option<(Holds, usize)> },
    /// A row is a game, which the column `winner` or else the higher score decides.
    Game { winner: Option<usize>, scores: Option<[usize; 2]> },
    /// The first name beat the second, once or so many times.
    Won { times: Option<usize> },
}

impl Figures {
    pub fn columns(self) -> Vec<usize> {
        let all = match self {
            Self::Counts { wins, games, losses, draws } => [Some(wins), games, losses, draws],
            Self::Cell { at, games, rest, .. } => [Some(at), games, rest.map(|it| it.1), None],
            Self::Game { winner, scores } => {
                [winner, scores.map(|s| s[0]), scores.map(|s| s[1]), None]
            }
            Self::Won { times } => [times, None, None, None],
        };
        all.into_iter().flatten().collect()
    }
}

/// With whether they are those of the second name.
type Choice = Option<(Figures, bool)>;

/// A column whose heading is understood. Wins, losses and their rates are the first name's.
struct Known {
    at: usize,
    holds: Holds,
    side: Side,
    unit: u8,
}

/// The columns beside those of the names.
pub(super) struct Candidates<'a> {
    table: &'a Sample<'a>,
    names: [usize; 2],
    /// Matches come before the games within them.
    known: Vec<Known>,
}

impl<'a> Candidates<'a> {
    pub fn new(table: &'a Sample<'a>, names: [usize; 2]) -> Self {
        let known = table.beside(names).filter_map(|at| {
            let (holds, side) = table.heading(at).holds(names.map(|name| table.heading(name)))?;
            let holds = match (holds, side) {
                (Holds::Wins, Side::Second) => Holds::Losses,
                (Holds::Losses, Side::Second) => Holds::Wins,
                (Holds::WinRate, Side::Second) => Holds::LossRate,
                (Holds::LossRate, Side::Second) => Holds::WinRate,
                _ => holds,
            };
            Some(Known { at, holds, side, unit: table.heading(at).unit() })
        });
        let mut known = Vec::from_iter(known);
        known.sort_by_key(|it| (it.unit, it.side == Side::Second));
        Self { table, names, known }
    }

    /// Counts are preferred, since a rate beside them has been rounded.
    pub fn choose(&self) -> Choice {
        (self.counts(Holds::Wins, Holds::Losses))
            .or_else(|| self.counts(Holds::Losses, Holds::Wins))
            .or_else(|| self.record())
            .or_else(|| self.rate(Clarity::Plain))
            .or_else(|| self.rate(Clarity::Qualified).map(|rate| self.log().unwrap_or(rate)))
            .or_else(|| self.rate(Clarity::Bare))
            .or_else(|| Some((self.game()?, false)))
            .or_else(|| self.result())
    }

    /// The one column of figures that nothing is known of, as a rate of wins.
    pub fn guess(&self) -> Choice {
        let (table, is_alone) = (self.table, self.table.beside(self.names).count() == 1);
        let is_share = |text: &str| match is_alone {
            true => is_result(text),
            false => table::number(text).is_some_and(|it| 0.0 < it && it < 1.0),
        };
        let is_name = |text: &str| !is_result(text) || text.chars().all(char::is_alphanumeric);
        let unknown = table.beside(self.names).filter(|&at| {
            self.known.iter().all(|it| it.at != at)
                && table.heading(at).may_be_win_rate()
                && table.holds_mostly(at, is_share)
        });
        let [at] = Vec::from_iter(unknown)[..] else { return None };
        let cell = Figures::Cell { at, holds: Holds::WinRate, games: self.games(0.0), rest: None };
        self.names.iter().all(|&at| table.holds_mostly(at, is_name)).then_some((cell, false))
    }

    /// The chosen column, if it is read as a rate of wins though its heading does not say so.
    pub fn doubtful(&self, chosen: Figures) -> Option<usize> {
        let Figures::Cell { at, holds: Holds::WinRate, rest: None, .. } = chosen else {
            return None;
        };
        let heading = self.table.heading(at);
        let is_clear = heading.clarity() != Clarity::Bare || heading.is_only_a_rate();
        (!is_clear || self.known.iter().all(|it| it.at != at)).then_some(at)
    }

    /// Whether a column only repeats the chosen ones, as a rate does its counts.
    pub fn is_implied(&self, at: usize, chosen: Figures) -> bool {
        self.known.iter().filter(|it| it.at == at).any(|it| match chosen {
            Figures::Counts { .. } => {
                [Holds::WinRate, Holds::LossRate, Holds::DrawRate].contains(&it.holds)
            }
            Figures::Game { .. } => it.holds == Holds::Result,
            _ => false,
        })
    }

    fn all(&self, holds: Holds) -> impl Iterator<Item = &Known> {
        self.known.iter().filter(move |it| it.holds == holds)
    }

    fn total(&self, at: usize) -> f64 {
        self.table.cells(at).filter_map(count).sum()
    }

    /// Of `matches` and `games`, the smaller that can hold so many results.
    fn games(&self, least: f64) -> Option<usize> {
        let columns = self.all(Holds::Games).map(|it| it.at);
        columns.min_by_key(|&at| (self.total(at) < least, self.total(at) as u64))
    }

    /// How often one result came up. `games` beside a result may be those within one match.
    fn times(&self) -> Option<usize> {
        self.all(Holds::Games).find(|it| it.unit == 0).map(|it| it.at)
    }

    fn counts(&self, won: Holds, lost: Holds) -> Choice {
        let main = self.all(won).next()?;
        let [losses, draws] = [lost, Holds::Draws].map(|holds| {
            let of = |unit| self.all(holds).find(|it| it.unit == unit);
            of(main.unit).or(of(0)).map(|it| it.at)
        });
        let results = [Some(main.at), losses, draws].into_iter().flatten();
        let games = self.games(results.map(|at| self.total(at)).sum());
        let is_count = |text: &str| !text.contains('%') && table::number(text).is_some();
        (self.table.holds_mostly(main.at, is_count) && games.or(losses).is_some()).then_some((
            Figures::Counts { wins: main.at, games, losses, draws },
            won == Holds::Losses,
        ))
    }

    fn record(&self) -> Choice {
        let it = self.known.iter().find(|it| matches!(it.holds, Holds::Record { .. }))?;
        let cell = Figures::Cell { at: it.at, holds: it.holds, games: self.games(0.0), rest: None };
        Some((cell, it.side == Side::Second))
    }

    fn rate(&self, clarity: Clarity) -> Choice {
        // `Wins` over `55%` is a rate.
        let is_rate = |it: &&Known| self.table.holds_mostly(it.at, |text| text.contains('%'));
        let columns =
            |rate, count| self.all(rate).chain(self.all(count).filter(is_rate)).map(|it| it.at);
        let column = |rate, count| {
            let fitting =
                columns(rate, count).filter(|&at| self.table.heading(at).clarity() == clarity);
            fitting.min_by_key(|&at| {
                let heading = self.table.heading(at);
                (!heading.is_only_a_rate(), heading.has("overall"))
            })
        };
        let (wins, losses) =
            (column(Holds::WinRate, Holds::Wins), column(Holds::LossRate, Holds::Losses));
        // `Opponent share` is not the rest of `share`.
        let losses =
            losses.filter(|_| !wins.is_some_and(|at| self.table.heading(at).is_only_a_rate()));
        let losses = losses.filter(|&at| !wins.is_some_and(|wins| self.is_overall(at, wins)));
        let draws = columns(Holds::DrawRate, Holds::Draws).next();
        let rest = (wins.and(losses).map(|at| (Holds::LossRate, at)))
            .or(draws.map(|at| (Holds::DrawRate, at)));
        let (at, games) = (wins.or(losses)?, self.games(0.0));
        Some((Figures::Cell { at, holds: Holds::WinRate, games, rest }, wins.is_none()))
    }

    /// Whether the opponent's win rate is too high to be the rest of `own`, and so is against all.
    fn is_overall(&self, at: usize, own: usize) -> bool {
        let is_too_high = |row: &Row| match [at, own].map(|at| table::number(row.text(at))) {
            [Some(a), Some(b)] => a + b > if a.max(b) > 1.0 { 101.01 } else { 1.0101 },
            _ => false,
        };
        let heading = self.table.heading(at);
        heading.side().is_some() && !heading.is_seat() && self.table.rows.iter().any(is_too_high)
    }

    /// The results of single games, beside which an expected or an overall rate is background.
    fn log(&self) -> Choice {
        let is_chart =
            |at: usize| self.all(Holds::Score).chain(self.all(Holds::Value)).any(|it| it.at == at);
        let result = || self.result().filter(|(it, _)| !is_chart(it.columns()[0]));
        self.game().map(|game| (game, false)).or_else(result)
    }

    fn game(&self) -> Option<Figures> {
        if self.table.heading(self.names[1]).has("loser losing") {
            let wins = self.all(Holds::Wins).next().map(|it| it.at);
            return Some(Figures::Won { times: wins.or(self.times()) });
        }
        let score = |side| self.all(Holds::Score).find(|it| it.side == side).map(|it| it.at);
        let scores = match Vec::from_iter(self.all(Holds::Score).map(|it| it.at))[..] {
            // Two columns with one heading are in the order of the names.
            [a, b] if self.table.heading(a) == self.table.heading(b) => {
                Some(if self.names[0] <= self.names[1] { [a, b] } else { [b, a] })
            }
            _ => score(Side::First).zip(score(Side::Second)).map(Into::into),
        };
        let winner = self.table.beside(self.names).find(|&at| self.names_winners(at));
        (winner.is_some() || scores.is_some()).then_some(Figures::Game { winner, scores })
    }

    fn names_winners(&self, at: usize) -> bool {
        let Some(known) = self.known.iter().find(|it| it.at == at) else {
            return self.table.heading(at).has("winner winning victor");
        };
        let names_one = |row: &Row| {
            let is_winner = |&name: &usize| name_key(row.text(name)) == name_key(row.text(at));
            !row.text(at).is_empty() && !is_result(row.text(at)) && self.names.iter().any(is_winner)
        };
        let is_lettered = self.table.cells(at).any(|text| ["H", "A"].contains(&text));
        known.holds == Holds::Result && (is_lettered || self.table.rows.iter().any(names_one))
    }

    /// One cell for a game or a matchup.
    fn result(&self) -> Choice {
        let cell = |at, holds, games| Figures::Cell { at, holds, games, rest: None };
        let is_flag = |it: &&Known| self.table.heading(it.at).has("win won loss lost");
        let flags = self.all(Holds::Wins).chain(self.all(Holds::Losses)).filter(is_flag);
        let mut all = self.all(Holds::Result).chain(flags).chain(self.all(Holds::Score));
        if let Some(it) = all.next().or_else(|| self.all(Holds::Value).next()) {
            let is_second = it.side == Side::Second;
            let are_shares = || {
                self.table.holds_mostly(it.at, |text| {
                    table::number(text).is_some_and(|it| it.fract() != 0.0)
                })
            };
            let games = if are_shares() { self.games(0.0) } else { self.times() };
            return Some(match it.holds {
                Holds::Value => (cell(it.at, Holds::Value, self.games(0.0)), is_second),
                Holds::Wins | Holds::Losses => {
                    (cell(it.at, Holds::Result, games), it.holds == Holds::Losses)
                }
                _ => (cell(it.at, Holds::Result, games), is_second),
            });
        }
        // `W` and `L` speak for themselves, under any heading.
        let is_word =
            |text: &str| text.starts_with(['W', 'L', 'w', 'l']) && outcome(text).is_some();
        let at = self.table.beside(self.names).find(|&at| self.table.holds_mostly(at, is_word))?;
        Some((cell(at, Holds::Result, None), false))
    }
}
