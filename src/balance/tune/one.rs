//! The best value of one stat of one entrant.

use super::sampled::Sampled;
use super::{ERRORS_95, Figure, Tuning, change, rounded, scale, span, spread, trial};
use crate::balance::{Contest, Record};
use crate::facts::{Roster, SpeciesId};
use crate::{Diagnostic, Error, ErrorKind, Result};
use std::ops::RangeInclusive;

/// A range of up to this many values is tried in full.
const MOST_VALUES: i128 = 5_000;

/// How many values are tried at each narrowing of a wider range.
const SAMPLES: i128 = 200;

/// The highest value that is tried for a column of zeros.
const FROM_ZERO: i64 = 10;

/// Finds the value of a stat that brings an entrant's score nearest `target`, and of equals the
/// smallest change. The contest is left with that value, or with the old one if none does better.
///
/// Values go in steps of the column's last decimal, and so are whole if its own are. Unless
/// given, the range reaches twice the column's largest size. It starts at one step; or at 0, or as
/// far below 0, if the column has such values. Up to 5,000 values are all tried, so a score need
/// not rise with its stat. A wider range is sampled and narrowed.
///
/// A [`Playoff`](crate::balance::Playoff) spends its plays as [`Game::tune`](crate::game::Game::tune)
/// does. If the contest [samples](Contest::fresh_records), fresh samples must confirm the gain, and
/// the scores before and after are theirs.
///
/// ```
/// use ludolog::balance::{Contest, Formula, tune};
/// let roster = ludolog::facts::Roster::parse("name,power\nimp,1\nogre,3")?;
/// let rules = "matchup(A, B, P / (P + Q)) :- stat(A, power, P), stat(B, power, Q).";
/// let (imp, mut contest) = (roster.find("imp")?, Formula::new(roster, rules, 50)?);
/// assert_eq!(tune(&mut contest, imp, "power", 0.5, None)?.after, 0.5);
/// assert_eq!(contest.roster().stat(imp, "power"), Some(3.0));
/// # Ok::<(), ludolog::Error>(())
/// ```
pub fn tune(
    contest: &mut dyn Contest,
    entrant: SpeciesId,
    stat: &str,
    target: f64,
    range: Option<RangeInclusive<f64>>,
) -> Result<Tuning> {
    let column = contest.roster().column(stat)?;
    let (stat, old) = (column.name.clone(), number(contest.roster(), entrant, &column.name)?);
    let numbers = contest.roster().ids().filter_map(|id| column.number(id.index()));
    let (least, size) = numbers.fold((old, 0.0_f64), |(a, b), it| (a.min(it), b.max(it.abs())));
    let ends = range.map(RangeInclusive::into_inner);
    let scale = scale(contest.roster(), &stat, ends.map_or([0.0; 2], Into::into));
    let steps = |value: f64| (value * scale).round() as i64;
    let (mut low, mut high) = match (ends, steps(2.0 * size).max(1)) {
        (Some((low, high)), _) => (steps(low), steps(high)),
        _ if size == 0.0 => (0, FROM_ZERO),
        (_, reach) if least < 0.0 => (-reach, reach),
        (_, reach) => (i64::from(least > 0.0), reach),
    };
    if ends.is_some_and(|(low, high)| !(low..=high).contains(&low))
        || !(0.0..=1.0).contains(&target)
    {
        return Err(Error::input(
            "tuning needs a range with a value in it, and a target from 0 to 1",
        ));
    }
    let range = Some(low as f64 / scale..=high as f64 / scale);
    let (before, fresh) = (contest.record(entrant)?, fresh_score(contest, entrant)?);
    // A formula need not be defined on both sides of 0, though one entrant is there.
    let may_skip = ends.is_none() && least <= 0.0 && fresh.is_none();
    let is_whole = span(low, high) < MOST_VALUES;
    // A score of ½ from plays that never end is as far from the target as they could take it.
    let merit = |found: &Record, value: f64| {
        (rounded((found.score - target).abs() + found.unfinished / 2.0), (value - old).abs())
    };
    let (mut best, mut has_effect, mut skipped) = (None, false, 0);
    let (after, new) = loop {
        if let Some(plays) = contest.plays() {
            let values =
                Vec::from_iter(spread(low, high, MOST_VALUES).iter().map(|&it| it as f64 / scale));
            let stat = Sampled { contest, entrant, stat: &stat, old, target, values };
            let (new, differs) = stat.search(plays)?;
            has_effect = differs;
            break (before.score, new);
        }
        let is_last = span(low, high) < if is_whole { MOST_VALUES } else { SAMPLES };
        let values = spread(low, high, if is_last { MOST_VALUES } else { SAMPLES });
        let own = Some(steps(old)).filter(|own| !is_last && (low..=high).contains(own));
        for value in values.into_iter().chain(own) {
            let new = value as f64 / scale;
            let found = match trial(contest, entrant, &stat, [old, new], |it| it.record(entrant)) {
                Err(error) if may_skip && error.kind() == ErrorKind::Input => {
                    skipped += 1;
                    continue;
                }
                found => found?,
            };
            has_effect |= found.score != before.score;
            if best.is_none_or(|(other, _)| (merit(&found, new), value) < other) {
                best = Some(((merit(&found, new), value), found.score));
            }
        }
        let Some(((reached, value), found)) = best else { break (before.score, old) };
        if is_last {
            let is_better = reached < merit(&before, old);
            break if is_better { (found, value as f64 / scale) } else { (before.score, old) };
        }
        let step = (span(low, high) / (SAMPLES - 1) + 1) as i64;
        (low, high) = (low.max(value.saturating_sub(step)), high.min(value.saturating_add(step)));
    };
    let mut changes = Vec::from_iter((new != old).then(|| change(entrant, &stat, [old, new])));
    let (mut figures, mut unconfirmed) = ([before.score, after].map(Figure::exact), Vec::new());
    if let Some(before) = fresh {
        figures = [before; 2];
        if new != old {
            match trial(contest, entrant, &stat, [old, new], |it| fresh_score(it, entrant))? {
                Some(after) if after.beats(before, target, ERRORS_95) => figures[1] = after,
                _ => unconfirmed = std::mem::take(&mut changes),
            }
        }
    }
    contest.set_stat(entrant, &stat, if changes.is_empty() { old } else { new })?;
    let is_proven = is_whole && fresh.is_none();
    Ok(Tuning {
        is_proven,
        range,
        skipped,
        unconfirmed,
        ..Tuning::new(changes, figures, has_effect)
    })
}

fn fresh_score(contest: &mut dyn Contest, entrant: SpeciesId) -> Result<Option<Figure>> {
    let records = contest.fresh_records(Some(entrant))?.unwrap_or_default();
    Ok(records.iter().find(|record| record.species == entrant).map(|record| Figure {
        value: record.score,
        error: Some(record.error),
        unfinished: record.unfinished,
        slack: record.unfinished / 2.0,
    }))
}

fn number(roster: &Roster, entrant: SpeciesId, stat: &str) -> Result<f64> {
    let blank =
        || Diagnostic::error(format!("`{}` has no number in `{stat}`", roster.name(entrant)));
    Ok(roster.stat(entrant, stat).ok_or_else(blank)?)
}
