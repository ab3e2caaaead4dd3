//! What to change. Each trial asks for one entrant's shares, never for the whole table.
//!
//! Invariant: where shares are sampled, the plays that find a change do not judge it. It is made
//! only if fresh ones show a gain that neither luck nor unfinished plays explain.

mod all;
mod one;
mod sampled;

pub use all::even_out;
pub use one::tune;

use super::doubt::ERRORS_95;
use super::{Change, Contest, rounded};
use crate::Result;
use crate::facts::{Roster, SpeciesId, number_cell};
use std::ops::RangeInclusive;

/// A column with more decimals than this is still tuned in steps of this many.
const DECIMALS: i32 = 4;

/// Suggested changes, with what they achieve.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tuning {
    /// The changes, the most useful first. There are none if nothing tried does better.
    pub changes: Vec<Change>,
    /// The entrant's score before them; or for [`even_out`], the standard deviation of all scores.
    pub before: f64,
    /// The same figure after them.
    pub after: f64,
    /// Whether every value was tried on exact shares, so that none does better.
    pub is_proven: bool,
    /// Whether any value that was tried changed the figure at all.
    pub has_effect: bool,
    /// The range that [`tune`] searched.
    pub range: Option<RangeInclusive<f64>>,
    /// How many values of a default range were passed over, because they gave no shares.
    pub skipped: usize,
    /// The standard errors of `before` and `after`, if those come from fresh samples.
    pub errors: Option<[f64; 2]>,
    /// The part of the plays behind each of the two that did not end.
    pub unfinished: [f64; 2],
    /// The changes that seemed to gain, but that fresh samples did not confirm. They are not made.
    pub unconfirmed: Vec<Change>,
}

/// A score, or the deviation of all scores, with what is uncertain about it.
#[derive(Clone, Copy)]
struct Figure {
    value: f64,
    /// Unless it is exact.
    error: Option<f64>,
    unfinished: f64,
    /// How far the unfinished plays could move it.
    slack: f64,
}

impl Figure {
    fn exact(value: f64) -> Self {
        Self { value, error: None, unfinished: 0.0, slack: 0.0 }
    }

    /// Whether this is nearer to `target` than `other` is, by more than so many standard errors.
    fn beats(self, other: Self, target: f64, errors: f64) -> bool {
        let gain = (other.value - target).abs() - (self.value - target).abs();
        let [a, b] = [self, other].map(|figure| figure.error.unwrap_or(0.0));
        gain > errors * (a * a + b * b).sqrt() + self.slack + other.slack
    }
}

impl Tuning {
    fn new(changes: Vec<Change>, [before, after]: [Figure; 2], has_effect: bool) -> Self {
        Self {
            changes,
            before: before.value,
            after: after.value,
            is_proven: false,
            has_effect,
            range: None,
            skipped: 0,
            errors: before.error.zip(after.error).map(Into::into),
            unfinished: [before.unfinished, after.unfinished],
            unconfirmed: Vec::new(),
        }
    }
}

/// What `ask` finds with a stat at a new value. A failure puts back the old one.
fn trial<T>(
    contest: &mut dyn Contest,
    entrant: SpeciesId,
    stat: &str,
    [old, new]: [f64; 2],
    ask: impl FnOnce(&mut dyn Contest) -> Result<T>,
) -> Result<T> {
    let found = contest.set_stat(entrant, stat, new).and_then(|()| ask(contest));
    found.map_err(|error| {
        contest.set_stat(entrant, stat, old).ok();
        error.note(&format!("with the `{stat}` of `{}` at {new}", contest.roster().name(entrant)))
    })
}

/// The least power of ten that makes a column's numbers whole, and the `ends` of a range.
fn scale(roster: &Roster, stat: &str, ends: [f64; 2]) -> f64 {
    let numbers = || roster.ids().filter_map(|id| roster.stat(id, stat)).chain(ends);
    let is_whole = |scale: &f64| numbers().all(|it| (it * scale).round() / scale == it);
    let mut scales = (0..DECIMALS).map(|decimals| 10_f64.powi(decimals));
    scales.find(is_whole).unwrap_or(10_f64.powi(DECIMALS))
}

fn change(species: SpeciesId, stat: &str, values: [f64; 2]) -> Change {
    let [old, new] = values.map(|value| Some(number_cell(value)));
    Change { species, column: stat.to_owned(), old, new }
}

fn span(low: i64, high: i64) -> i128 {
    i128::from(high) - i128::from(low)
}

/// At most `count` values, evenly from `low` to `high`.
fn spread(low: i64, high: i64, count: i128) -> Vec<i64> {
    let steps = span(low, high).min(count - 1);
    (0..=steps)
        .map(|step| (i128::from(low) + span(low, high) * step / steps.max(1)) as i64)
        .collect()
}
