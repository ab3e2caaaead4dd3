//! What one cell says, before its table has shown what that means.

use crate::balance::Games;
use crate::table;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Written {
    Number(Number),
    /// `6-4`, `4/6` or `12-8-1`.
    Parts {
        parts: [f64; 2],
        third: Option<f64>,
        is_slashed: bool,
    },
    /// `W`, `draw`, or a rate with its games, as in `55% (120)`.
    Games(Games),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Number {
    pub value: f64,
    /// Whether it had a `%`, so that `value` is already a part of 1.
    pub is_percent: bool,
    pub has_plus: bool,
    /// What it is as a number of games, if it can be one.
    pub count: Option<f64>,
}

impl Number {
    pub fn read(text: &str) -> Option<Self> {
        let value = table::number(text)?;
        Some(Self {
            value,
            is_percent: text.contains('%'),
            has_plus: text.starts_with('+'),
            count: count_of(text, value),
        })
    }

    /// Its part of `total`.
    pub fn of(self, total: f64) -> f64 {
        if self.is_percent { self.value } else { self.value / total }
    }
}

impl Written {
    pub fn read(text: &str) -> Option<Self> {
        let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let split = if is_plain { None } else { parts(text) };
        if let Some(found) = split.or_else(|| Number::read(text).map(Self::Number)) {
            return Some(found);
        }
        let (main, rest) = text.split_once(['(', ' ']).unwrap_or((text, ""));
        let rest = rest.trim_matches(['(', ')', ' ']);
        match (outcome(main), Self::rate_and_games(main, rest)) {
            (Some(share), _) if rest.is_empty() || parts(rest).is_some() => {
                Some(Self::Games(one_game(share)))
            }
            (_, found) => found.or_else(|| Self::rate_and_games(rest, main)).map(Self::Games),
        }
    }

    /// `55%` with `120`, `n=120`, `120 games`, `66/120` or `66-54`.
    fn rate_and_games(rate: &str, games: &str) -> Option<Games> {
        let rate = Number::read(rate).filter(|it| it.is_percent || it.value.fract() != 0.0)?.value;
        let Some(Self::Parts { parts: [wins, other], third, .. }) = parts(games) else {
            let digits = games.trim_matches(|c: char| c.is_alphabetic() || " =:".contains(c));
            return count(digits).filter(|_| (0.0..=1.0).contains(&rate)).map(|n| at_rate(rate, n));
        };
        // The rate tells wins and losses from wins of games, and both from bounds.
        let draws = third.unwrap_or(0.0);
        let readings = [[other, draws], [draws, other], [other - wins, 0.0]];
        readings.map(|[losses, draws]| Games { wins, losses, draws }).into_iter().find(|it| {
            let rates = [it.share(), wins / it.count(), wins / (wins + it.losses)];
            it.losses >= 0.0 && rates.iter().any(|own| (own - rate).abs() < 0.0101)
        })
    }
}

fn parts(text: &str) -> Option<Written> {
    let dashes = ['-', '–', '—', ':'];
    let is_slashed = !text.contains(dashes);
    if (is_slashed && !text.contains('/')) || is_date(text) {
        return None;
    }
    let pieces = text.split(if is_slashed { &['/'][..] } else { &dashes });
    let numbers = pieces.map(|piece| {
        count(piece.trim()).or(table::number(piece.trim())).filter(|_| !piece.contains('%'))
    });
    match numbers.collect::<Option<Vec<_>>>()?[..] {
        [a, b] => Some(Written::Parts { parts: [a, b], third: None, is_slashed }),
        [a, b, c] => Some(Written::Parts { parts: [a, b], third: Some(c), is_slashed }),
        _ => None,
    }
}

/// Whether this is what a spreadsheet makes of a typed `6-4`: `2026-06-04`, `4-Jun` or `06:04`.
pub(super) fn is_date(text: &str) -> bool {
    let pieces = Vec::from_iter(text.split(['-', '/', ':']));
    let is_digits = |piece: &str| piece.bytes().all(|byte| byte.is_ascii_digit());
    let is_padded = |piece: &&str| piece.len() == 2 && piece.starts_with('0') && is_digits(piece);
    let is_short = |piece: &&str| (1..=2).contains(&piece.len()) && is_digits(piece);
    let is_year = |piece: &&str| piece.parse().is_ok_and(|year: u32| (1899..2200).contains(&year));
    let is_month = |piece: &&str| piece.len() == 3 && piece.chars().all(char::is_alphabetic);
    match pieces[..] {
        [a, b] => {
            pieces.iter().any(is_padded)
                || [(a, b), (b, a)].iter().any(|(a, b)| is_short(a) && is_month(b))
        }
        [a, b, c] => {
            pieces.iter().any(is_padded)
                || [(a, c), (c, a)].iter().any(|(a, c)| is_year(a) && is_short(&b) && is_short(c))
        }
        _ => false,
    }
}

/// Whether a cell is a result, or was one before a spreadsheet made a date of it.
pub(super) fn is_result(text: &str) -> bool {
    Written::read(text).is_some() || is_date(text)
}

/// The share that a word such as `W` or `draw` stands for.
pub(super) fn outcome(word: &str) -> Option<f64> {
    Some(match &*word.to_lowercase() {
        "w" | "win" | "won" | "victory" | "true" | "yes" => 1.0,
        "l" | "loss" | "lose" | "lost" | "defeat" | "false" | "no" => 0.0,
        "d" | "draw" | "drawn" | "t" | "tie" | "tied" | "=" => 0.5,
        _ => return None,
    })
}

/// A win, a draw or a loss, by the side of ½ that `share` is on.
pub(super) fn one_game(share: f64) -> Games {
    let [wins, losses, draws] = [share > 0.5, share < 0.5, share == 0.5].map(f64::from);
    Games { wins, losses, draws }
}

pub(super) fn at_rate(rate: f64, games: f64) -> Games {
    Games { wins: rate * games, losses: (1.0 - rate) * games, draws: 0.0 }
}

/// A number of games. No count has three decimals, so `1,200` is thousands.
pub(super) fn count(text: &str) -> Option<f64> {
    count_of(text, table::number(text)?)
}

fn count_of(text: &str, number: f64) -> Option<f64> {
    let is_thousands = text.len() > 4 && table::is_ambiguous(text);
    let count = if is_thousands { (number * 1000.0).round() } else { number };
    ((0.0..1e15).contains(&count) && (2.0 * count).fract() == 0.0 && !text.contains('%'))
        .then_some(count)
}
