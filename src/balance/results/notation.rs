//! Decides what a table's cells mean, from all of them together: `6` may be a share out of ten, a
//! percentage or a count of wins.
//!
//! Invariant: a reading that the table does not bear out is said in a warning, with a cell of it.

use super::heading::Holds;
use super::written::{Number, Written, at_rate, one_game};
use super::{Entry, Figure, Found, Games, pair_key, rounded};
use crate::term::Span;

/// A cell for the first of two names, with what its row adds.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub pair: [usize; 2],
    pub span: Span,
    pub written: Written,
    pub games: Option<f64>,
    /// A rate of losses or of draws beside that of wins.
    pub rest: Option<(Holds, Number)>,
}

/// What the heading or the corner says of the cells.
#[derive(Clone, Copy)]
pub(super) struct Label {
    pub holds: Holds,
    pub says_percent: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Numbers {
    OutOf(f64),
    /// 0 is even, and each point is worth this much of a share.
    Edge(f64),
    Wins,
    /// 1, ½ or 0 for one game.
    Outcomes,
}

#[derive(Clone, Copy, PartialEq)]
enum Parts {
    /// A chart's `6-4`.
    Odds,
    /// `1/2` among other numbers.
    Fraction,
    WinsOfGames,
    /// The higher number wins one game.
    Score,
    Record {
        has_draws_second: bool,
    },
}

pub(super) fn read(mut marks: Vec<Mark>, label: Label, found: &mut Found) {
    marks.sort_by_key(|mark| (pair_key(mark.pair), mark.pair));
    let (numbers, parts) = (numbers(&marks, label, found), parts(&marks, label, found));
    found.evidence.has_losses |= matches!(parts, Parts::Record { .. });
    for mark in marks.iter().filter(|mark| mark.pair[0] != mark.pair[1]) {
        let figure = match mark.written {
            Written::Games(games) => Figure::Games(games),
            Written::Parts { parts: [a, b], third, .. } => {
                if parts == Parts::Score {
                    found.evidence.add_score(mark.pair, [a, b]);
                }
                of_parts(parts, [a, b], third)
            }
            Written::Number(number) => match numbers {
                Numbers::Edge(step) => Figure::Share(rounded(0.5 + number.value * step)),
                Numbers::Wins => Figure::Games(at_rate(1.0, number.count.unwrap_or(number.value))),
                Numbers::Outcomes => Figure::Games(one_game(number.value)),
                Numbers::OutOf(total) => {
                    let (wins, rest) =
                        (number.of(total), mark.rest.map(|(it, n)| (it, n.of(total))));
                    if rest.is_some_and(|(_, rest)| rest < 0.0 || wins + rest > 1.0101) {
                        found.mistake(mark.span, "this row's rates add up to over 100%".into());
                        continue;
                    }
                    Figure::Share(match rest {
                        Some((Holds::DrawRate, draws)) => rounded(wins + draws / 2.0),
                        Some((_, losses)) => rounded((1.0 + wins - losses) / 2.0),
                        None => wins,
                    })
                }
            },
        };
        found.evidence.is_log |= label.holds == Holds::Result
            && matches!(figure, Figure::Games(it) if it.count() == 1.0);
        let figure = match (figure, mark.games) {
            (Figure::Share(share), _) if !(-1e-12..=1.0 + 1e-12).contains(&share) => {
                let ([one, other], text) = (found.names_of(mark.pair), found.quote(mark.span));
                let message =
                    format!("the share of `{one}` against `{other}` is {text}, not from 0 to 1");
                let error = found.source.error(mark.span, message);
                let is_bare = numbers == Numbers::OutOf(1.0) && share > 1.0;
                let help = "write a percentage with its sign: 55%";
                found.report(if is_bare { error.help(help) } else { error });
                continue;
            }
            (Figure::Share(share), Some(games)) => {
                Figure::Games(at_rate(share.clamp(0.0, 1.0), games))
            }
            (Figure::Games(one), Some(times)) if one.count() == 1.0 => {
                let [wins, losses, draws] = [one.wins, one.losses, one.draws].map(|n| n * times);
                Figure::Games(Games { wins, losses, draws })
            }
            (figure, _) => figure,
        };
        found.entries.push(Entry { pair: mark.pair, figure, span: mark.span });
    }
}

fn of_parts(reading: Parts, [a, b]: [f64; 2], third: Option<f64>) -> Figure {
    let c = third.unwrap_or(0.0);
    Figure::Games(match reading {
        Parts::Odds => return Figure::Share(a / (a + b)),
        Parts::Fraction => return Figure::Share(a / b),
        Parts::WinsOfGames => Games { wins: a, losses: b - a, draws: 0.0 },
        Parts::Score => one_game(0.5 + a - b),
        Parts::Record { has_draws_second: true } if third.is_some() => {
            Games { wins: a, losses: c, draws: b }
        }
        Parts::Record { .. } => Games { wins: a, losses: b, draws: c },
    })
}

/// The values of each pair that has one in each order. The marks are sorted.
fn both_orders<T>(marks: &[Mark], value: impl Fn(&Mark) -> Option<T>) -> Vec<[T; 2]> {
    let pairs = marks.chunk_by(|a, b| pair_key(a.pair) == pair_key(b.pair));
    let ends = pairs.map(|all| [&all[0], &all[all.len() - 1]]).filter(|[a, b]| a.pair != b.pair);
    ends.filter_map(|[a, b]| Some([value(a)?, value(b)?])).collect()
}

/// Whether two in three pass, so that a few slips do not change how a table is read.
fn mostly<T>(all: &[T], test: impl Fn(&T) -> bool) -> bool {
    !all.is_empty() && 3 * all.iter().filter(|it| test(it)).count() >= 2 * all.len()
}

fn numbers(marks: &[Mark], label: Label, found: &mut Found) -> Numbers {
    let number = |mark: &Mark| if let Written::Number(it) = mark.written { Some(it) } else { None };
    let others = marks.iter().filter(|mark| mark.pair[0] != mark.pair[1]);
    let all = others.filter_map(|mark| Some((number(mark)?, mark.span)));
    let Some((largest, span)) =
        all.clone().max_by(|a, b| a.0.value.abs().total_cmp(&b.0.value.abs()))
    else {
        return Numbers::OutOf(1.0);
    };
    let sums = both_orders(marks, number).into_iter().map(|[a, b]| a.value + b.value);
    let sums = Vec::from_iter(sums);
    let bare = Vec::from_iter(all.clone().filter(|it| !it.0.is_percent).map(|it| it.0.value));
    let (size, is_rate) = (largest.value.abs(), label.holds == Holds::WinRate);
    let are_whole = all.clone().all(|(it, _)| it.value.fract() == 0.0 && !it.is_percent);
    let mut assume = |reading: Numbers, meaning: String, help: &str| {
        found.assume(span, format!("{} is read as {meaning}", found.quote(span)), help);
        reading
    };

    let has_minus = all.clone().any(|(it, _)| it.value < 0.0);
    let cancel = mostly(&sums, |sum| sum.abs() < 0.011) || (sums.is_empty() && are_whole);
    if !is_rate && (all.clone().any(|(it, _)| it.has_plus) || (has_minus && cancel)) {
        let step = match size {
            ..=0.5 => 1.0,
            ..=1.0 if !are_whole => 0.5,
            ..=5.0 => 0.1,
            ..=50.0 => 0.01,
            _ => 0.5 / size,
        };
        let share = rounded(0.5 + largest.value * step);
        let meaning = format!("an edge, where 0 is even, and so as a share of {share}");
        return assume(Numbers::Edge(step), meaning, "to set the scale, write shares such as 55%");
    }
    let are_counts = all.clone().all(|(it, _)| it.count.is_some());
    if label.holds == Holds::Wins && are_counts {
        return Numbers::Wins;
    }
    if bare.iter().all(|&value| value <= 1.0) {
        let are_outcomes = all.clone().all(|(it, _)| [0.0, 0.5, 1.0].contains(&it.value));
        let is_log = label.holds == Holds::Result && are_outcomes;
        return if is_log { Numbers::Outcomes } else { Numbers::OutOf(1.0) };
    }
    if label.says_percent {
        return Numbers::OutOf(100.0);
    }
    let own = marks.iter().filter(|mark| mark.pair[0] == mark.pair[1]).filter_map(number);
    let own = Vec::from_iter(own.map(|it| 2.0 * it.value));
    let adds_up = |total: &f64| {
        [&own, &sums].iter().any(|sums| mostly(sums, |sum| (sum / total - 1.0).abs() < 0.0101))
    };
    if let Some(total) = [1.0, 10.0, 100.0].into_iter().find(adds_up) {
        return Numbers::OutOf(total);
    }
    let near_100 = sums.iter().all(|sum| (85.0..=115.0).contains(sum));
    let percent = "write a percentage with its sign: 55%";
    match label.holds {
        Holds::Value if are_counts && !near_100 && (are_whole || size > 10.0) => {
            assume(Numbers::Wins, "a number of wins".into(), "if it is one, head the table `wins`")
        }
        Holds::Result => Numbers::OutOf(1.0),
        Holds::WinRate if mostly(&bare, |&it| it > 10.0) => Numbers::OutOf(100.0),
        _ if mostly(&bare, |&it| it > 10.0) => {
            assume(Numbers::OutOf(100.0), "a percentage".into(), percent)
        }
        _ if mostly(&bare, |&it| it > 1.0) && size <= 10.0 => {
            assume(Numbers::OutOf(10.0), "a share out of ten".into(), percent)
        }
        _ => Numbers::OutOf(1.0),
    }
}

fn parts(marks: &[Mark], label: Label, found: &mut Found) -> Parts {
    let of = |mark: &Mark| match mark.written {
        Written::Parts { parts: [a, b], third, is_slashed } => Some((a, b, third, is_slashed)),
        _ => None,
    };
    let others = marks.iter().filter(|mark| mark.pair[0] != mark.pair[1]);
    let all = others.clone().filter_map(of);
    let Some(span) = others.clone().find(|mark| of(mark).is_some()).map(|mark| mark.span) else {
        return Parts::Odds;
    };
    if let Holds::Record { has_draws_second } = label.holds {
        return Parts::Record { has_draws_second };
    }
    let are_slashed = all.clone().all(|(_, _, third, is_slashed)| is_slashed && third.is_none());
    let add_up_to = |total| all.clone().all(|(a, b, third, _)| a + b == total && third.is_none());
    let twins = both_orders(marks, of);
    let are_mirrored = mostly(&twins, |[a, b]| (a.0, a.1, a.2) == (b.1, b.0, b.2));
    let (a, b, third, _) = all.clone().next().expect("one was found");
    let are_scores =
        label.holds == Holds::Result || (label.holds == Holds::Value && found.evidence.has_venues);
    let mut assume = |reading: Parts, meaning: String, help: &str| {
        found.assume(span, format!("{} is read as {meaning}", found.quote(span)), help);
        reading
    };
    let has_numbers = others.clone().any(|mark| matches!(mark.written, Written::Number(_)));
    let are_fractions = are_slashed && all.clone().all(|(a, b, ..)| a <= b);
    if (add_up_to(10.0) || add_up_to(100.0)) && (are_slashed || !are_scores) {
        if are_fractions && !are_mirrored {
            let meaning = format!("odds of {a} to {b}, and not as a fraction");
            return assume(Parts::Odds, meaning, "write odds as 4-6, and a fraction as 0.667");
        }
        Parts::Odds
    } else if are_fractions && has_numbers {
        Parts::Fraction
    } else if are_fractions && !are_mirrored {
        if mostly(&twins, |[a, b]| a.1 == b.1) || label.holds == Holds::WinRate {
            return Parts::WinsOfGames;
        }
        let help = "write wins and losses as 7-5, under the heading `W-L`";
        assume(Parts::WinsOfGames, format!("{a} wins in {b} games"), help)
    } else if add_up_to(1.0) {
        Parts::Score
    } else if are_scores {
        let meaning = "the score of one game, which the higher number wins".into();
        assume(
            Parts::Score,
            meaning,
            "if it counts wins and losses, head the column `W-L`; if it gives odds, `matchup`",
        )
    } else if are_mirrored {
        Parts::Record { has_draws_second: false }
    } else if mostly(&twins, |[a, b]| (Some(a.0), a.1, a.2) == (b.2, b.1, Some(b.0))) {
        Parts::Record { has_draws_second: true }
    } else {
        let draws = third.map_or(String::new(), |draws| format!(", with {draws} drawn"));
        let help = "the heading or the corner can say which: `W-L`, `W-L-D`, `W-D-L` or `score`";
        assume(
            Parts::Record { has_draws_second: false },
            format!("{a} won and {b} lost{draws}"),
            help,
        )
    }
}
