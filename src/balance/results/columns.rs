//! Finds the columns of a list: the two with names, and those that say who won.
//!
//! Invariant: a column is only read as a result if its heading or its cells say that it is one.

use super::heading::{Heading, Holds, Side};
use super::written::{Written, count};
use super::{Row, name_key};
use crate::facts::is_nothing;
use crate::table;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;

/// How many rows show what the columns hold.
const SAMPLE: usize = 2_000;

/// How many columns may be those of the names.
const MOST_CANDIDATES: usize = 50;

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

pub(super) struct Columns {
    /// Both are one column if its cells are like `Mill vs Ramp`.
    pub names: [usize; 2],
    pub figures: Figures,
    /// Whether the figures are those of the second name.
    pub is_turned: bool,
    /// Those that are not read, though they might bear on the results.
    pub unread: Vec<usize>,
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

/// The two sides of `Mill vs Ramp`.
pub(super) fn split_versus(text: &str) -> Option<[&str; 2]> {
    let marks = [" vs ", " vs. ", " Vs ", " Vs. ", " VS ", " v ", " versus "];
    marks.iter().find_map(|mark| text.split_once(mark)).map(Into::into)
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
    Some(Columns { names, figures, is_turned: false, unread: Vec::new() })
}

pub(super) fn by_header(header: &Row, rows: &[Row]) -> Option<Columns> {
    if header.filled().any(|at| table::number(header.text(at)).is_some()) {
        return None;
    }
    let headings = header.filled().map(|at| (at, Heading::new(header.text(at)))).collect();
    let table = Sample { headings, rows: &rows[..rows.len().min(SAMPLE)] };
    let names = table.names()?;
    let of_names = names.map(|at| table.heading(at));
    let others = table.headings.iter().filter(|(at, _)| !names.contains(at));
    let known = others.clone().filter_map(|(at, heading)| {
        let (holds, side) = heading.holds(of_names)?;
        let holds = match (holds, side) {
            (Holds::Wins, Side::Second) => Holds::Losses,
            (Holds::Losses, Side::Second) => Holds::Wins,
            (Holds::WinRate, Side::Second) => Holds::LossRate,
            (Holds::LossRate, Side::Second) => Holds::WinRate,
            _ => holds,
        };
        Some(Known { at: *at, holds, side, unit: heading.unit() })
    });
    let mut known = Vec::from_iter(known);
    known.sort_by_key(|it| (it.unit, it.side == Side::Second));
    let (figures, is_turned) = table.figures(&known, names)?;
    // Rates and results beside the counts or the scores that give them add nothing.
    let is_implied = |at: usize| {
        known.iter().any(|it| {
            it.at == at
                && match it.holds {
                    Holds::WinRate | Holds::LossRate | Holds::DrawRate => {
                        matches!(figures, Figures::Counts { .. })
                    }
                    Holds::Result => matches!(figures, Figures::Game { .. }),
                    _ => false,
                }
        })
    };
    let unread = others.filter(|(at, heading)| {
        let is_empty = rows.iter().all(|row| is_nothing(row.text(*at)));
        !(figures.columns().contains(at) || heading.is_background() || is_implied(*at) || is_empty)
    });
    Some(Columns { names, figures, is_turned, unread: unread.map(|(at, _)| *at).collect() })
}

/// A column whose heading is understood. Wins, losses and their rates are the first name's.
#[derive(Clone, Copy)]
struct Known {
    at: usize,
    holds: Holds,
    side: Side,
    unit: u8,
}

struct Sample<'a, 's> {
    headings: Vec<(usize, Heading)>,
    rows: &'a [Row<'s>],
}

impl Sample<'_, '_> {
    fn heading(&self, column: usize) -> &Heading {
        &self.headings.iter().find(|(at, _)| *at == column).expect("it has a heading").1
    }

    fn cells(&self, at: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(move |row| row.text(at)).filter(|text| !is_nothing(text))
    }

    /// Whether most cells of a column pass.
    fn holds_mostly(&self, at: usize, test: impl Fn(&str) -> bool) -> bool {
        2 * self.cells(at).filter(|text| test(text)).count() > self.cells(at).count()
    }

    /// The two columns that look most like each other's opponents, the first side first.
    fn names(&self) -> Option<[usize; 2]> {
        let has_loser = self.headings.iter().any(|(_, it)| it.has("loser losing"));
        let free = self.headings.iter().filter(|(at, heading)| {
            let is_figure = || self.holds_mostly(*at, |text| Written::read(text).is_some());
            let is_verdict = heading.has("winner winning victor") && !has_loser;
            !(is_verdict || (heading.holds_alone().is_some() && is_figure()))
        });
        let sets = free.take(MOST_CANDIDATES).map(|(at, heading)| {
            let texts: FxHashSet<_> = self.cells(*at).map(name_key).collect();
            (*at, heading, texts.iter().any(|text| table::number(text).is_none()), texts)
        });
        let sets = Vec::from_iter(sets.filter(|it| !it.3.is_empty()));
        let pairs =
            sets.iter().enumerate().flat_map(|(at, a)| sets[at + 1..].iter().map(move |b| (a, b)));
        let best = pairs.min_by_key(|(a, b)| {
            let (common, are_twins) = (a.3.intersection(&b.3).count(), a.1.is_twin_of(b.1));
            let both = |test: fn(&Heading) -> bool| u8::from(test(a.1)) + u8::from(test(b.1));
            let (texts, background) = (u8::from(a.2) + u8::from(b.2), both(Heading::is_background));
            let are_names = texts == 2 && background == 0;
            Reverse((are_names, common > 0, are_twins, texts, both(Heading::is_pick), common))
        });
        let joined =
            sets.iter().find(|it| self.holds_mostly(it.0, |text| split_versus(text).is_some()));
        match (best, joined) {
            (best, Some(it)) if best.is_none_or(|(a, b)| a.3.is_disjoint(&b.3)) => Some([it.0; 2]),
            (best, _) => {
                let (a, b) = best?;
                let place = |side| {
                    [Some(Side::First), None, Some(Side::Second)].iter().position(|it| *it == side)
                };
                // `Away, Home, 3-1` has its score in the order of its columns.
                let is_turned = place(b.1.side()) < place(a.1.side()) && !a.1.has("away visitor");
                Some(if is_turned { [b.0, a.0] } else { [a.0, b.0] })
            }
        }
    }

    /// Counts are preferred, since a rate beside them has been rounded. Matches come before the
    /// games within them.
    fn figures(&self, known: &[Known], names: [usize; 2]) -> Option<(Figures, bool)> {
        let all = |holds: Holds| known.iter().filter(move |it| it.holds == holds);
        let first = |holds: Holds| all(holds).next();
        let beside = |holds, main: &Known| {
            all(holds)
                .find(|it| it.unit == main.unit)
                .or_else(|| all(holds).find(|it| it.unit == 0))
        };
        let total = |at: usize| self.cells(at).filter_map(count).sum::<f64>();
        // Of `matches` and `games`, the smaller that can hold the results.
        let games = |least: f64| {
            let fits = |it: &Known| (total(it.at) < least, total(it.at) as u64);
            all(Holds::Games).min_by_key(|it| fits(it)).map(|it| it.at)
        };
        let cell =
            |it: &Known, holds, rest| Figures::Cell { at: it.at, holds, games: games(0.0), rest };
        for (won, lost, is_turned) in
            [(Holds::Wins, Holds::Losses, false), (Holds::Losses, Holds::Wins, true)]
        {
            let Some(wins) = first(won) else { continue };
            let [losses, draws] = [lost, Holds::Draws].map(|holds| Some(beside(holds, wins)?.at));
            let games =
                games([Some(wins.at), losses, draws].into_iter().flatten().map(total).sum());
            let are_counts =
                self.holds_mostly(wins.at, |it| !it.contains('%') && table::number(it).is_some());
            if are_counts && games.or(losses).is_some() {
                return Some((Figures::Counts { wins: wins.at, games, losses, draws }, is_turned));
            }
        }
        if let Some(it) = known.iter().find(|it| matches!(it.holds, Holds::Record { .. })) {
            return Some((cell(it, it.holds, None), it.side == Side::Second));
        }
        // `Wins` over `55%` is a rate.
        let rate = |rate, count| {
            first(rate).or_else(|| {
                all(count).find(|it| self.holds_mostly(it.at, |text| text.contains('%')))
            })
        };
        let [wins, losses, draws] = [
            (Holds::WinRate, Holds::Wins),
            (Holds::LossRate, Holds::Losses),
            (Holds::DrawRate, Holds::Draws),
        ]
        .map(|(a, b)| rate(a, b));
        if let Some(it) = wins.or(losses) {
            let rest = [(Holds::LossRate, wins.and(losses)), (Holds::DrawRate, draws)];
            let rest = rest.into_iter().find_map(|(holds, it)| Some((holds, it?.at)));
            return Some((cell(it, Holds::WinRate, rest), wins.is_none()));
        }
        let score = |side| all(Holds::Score).find(|it| it.side == side).map(|it| it.at);
        // Two columns with one heading are in the order of the names.
        let twins = match all(Holds::Score).collect::<Vec<_>>()[..] {
            [a, b] if self.heading(a.at) == self.heading(b.at) => {
                Some(if names[0] <= names[1] { [a.at, b.at] } else { [b.at, a.at] })
            }
            _ => None,
        };
        let scores = score(Side::First).zip(score(Side::Second)).map(Into::into).or(twins);
        let mut others = self.headings.iter().filter(|(at, _)| !names.contains(at));
        let is_winner = |(at, heading): &&(usize, Heading)| {
            let names_one = |row: &Row| {
                let winner = name_key(row.text(*at));
                !winner.is_empty() && names.iter().any(|&name| name_key(row.text(name)) == winner)
            };
            let is_lettered = || {
                self.holds_mostly(*at, |text| ["H", "D", "A"].contains(&text))
                    && self.cells(*at).any(|text| text != "D")
            };
            let is_result = all(Holds::Result).any(|it| it.at == *at);
            (heading.has("winner winning victor") && !known.iter().any(|it| it.at == *at))
                || (is_result && (is_lettered() || self.rows.iter().any(names_one)))
        };
        let are_winner_and_loser = self.heading(names[1]).has("loser losing");
        let winner =
            others.clone().find(is_winner).map(|(at, _)| *at).filter(|_| !are_winner_and_loser);
        if winner.is_some() || scores.is_some() {
            return Some((Figures::Game { winner, scores }, false));
        }
        if are_winner_and_loser {
            return Some((
                Figures::Won { times: first(Holds::Wins).map(|it| it.at).or(games(0.0)) },
                false,
            ));
        }
        let is_flag = |it: &&Known| self.heading(it.at).has("win won loss lost");
        let flag = |holds| all(holds).find(is_flag);
        let single = [
            first(Holds::Result),
            flag(Holds::Wins),
            flag(Holds::Losses),
            first(Holds::Score),
            first(Holds::Value),
        ];
        if let Some(it) = single.into_iter().flatten().next() {
            let is_turned =
                it.holds == Holds::Losses || (it.side == Side::Second && it.holds != Holds::Wins);
            let holds = if it.holds == Holds::Value { it.holds } else { Holds::Result };
            return Some((cell(it, holds, None), is_turned));
        }
        // `W` and `L` speak for themselves, under any heading.
        let is_word = |text: &str| {
            text.len() < 5
                && text.starts_with(['W', 'L', 'w', 'l'])
                && Written::read(text).is_some()
        };
        let (at, _) = others.find(|(at, _)| self.holds_mostly(*at, is_word))?;
        Some((Figures::Cell { at: *at, holds: Holds::Result, games: None, rest: None }, false))
    }
}
