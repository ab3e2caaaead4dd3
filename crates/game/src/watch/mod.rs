//! The relations that a simulation is asked about: events, measures and a clock.
//!
//! Events and measures are those of all plays, finished or not. A measure's course is read at fixed
//! times, so that no play changes where the others are read. Its value at a time is the last that it
//! had before that time was past.

mod figures;
mod ticks;

pub use figures::{EventFigures, MeasureFigures, Moment};
pub(super) use ticks::Watcher;

use crate::names::{self, Kind};
use crate::options::Simulate;
use crate::rules::{Extra, Rules};
use crate::setup::Game;
use crate::spread::Spread;
use crate::{Diagnostic, Error, ErrorKind, Result, Value};
use std::collections::BTreeMap;

/// The most facts of all events, and the most keys of all measures.
pub(super) const MOST_FACTS: usize = 10_000;
pub(super) const MOST_KEYS: usize = 1_000;
/// The first so many times are all read.
pub(super) const DENSE: u64 = 100;
/// The greatest time that a clock may tell.
const LATEST: f64 = 1e15;

/// The place of a relation among the events or the measures, and one of its facts or keys.
pub(super) type Name = (usize, Vec<Value>);

pub(super) struct Watched {
    pub name: String,
    pub arity: usize,
    /// Whether a key without a row has the value 0.
    pub counts: bool,
    pub extra: Extra,
}

#[derive(Default)]
pub(super) struct Watch {
    pub events: Vec<Watched>,
    pub measures: Vec<Watched>,
    pub clock: Option<Watched>,
    pub axis: Axis,
}

/// The times at which measures are read, which are numbered as *points*: from an origin, all that have
/// at most two significant digits.
#[derive(Clone, Copy, Default)]
pub(super) struct Axis(u64);

impl Axis {
    #[inline]
    pub fn time(self, point: usize) -> u64 {
        let Some(late) = (point as u64).checked_sub(DENSE + 1) else {
            return self.0 + point as u64;
        };
        (late % 90 + 11)
            .saturating_mul(10_u64.saturating_pow(late as u32 / 90 + 1))
            .saturating_add(self.0)
    }

    /// How many points are before a time.
    #[inline]
    pub fn before(self, time: u64) -> usize {
        let (mut rest, mut points) = (time.saturating_sub(self.0), 0);
        while rest > DENSE {
            (rest, points) = (rest.div_ceil(10), points + 90);
        }
        points + rest as usize
    }
}

/// What is known of one fact of an event.
#[derive(Debug, Default, PartialEq)]
pub(super) struct EventCounts {
    /// For each play in which it held, when it first did.
    pub first: Spread,
    /// The ticks in which it held.
    pub times: u64,
    /// For each finished one of those plays, the score of its first column.
    pub scores: Spread,
}

/// What is known of one key of a measure: its last values, and those at each point.
#[derive(Debug, Default, PartialEq)]
pub(super) struct MeasureCounts {
    pub last: Spread,
    pub series: Vec<Spread<512>>,
}

/// What has been seen of all that is watched.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Sightings {
    pub events: BTreeMap<Name, EventCounts>,
    pub measures: BTreeMap<Name, MeasureCounts>,
    /// For each point, the plays that were going on.
    pub reached: Vec<u64>,
    /// Whether a play was stopped for bringing up too many facts or keys, which are then not all here.
    pub is_crowded: bool,
}

/// Whether a clock may tell this number.
#[inline]
pub(super) fn is_time(number: f64) -> bool {
    (0.0..=LATEST).contains(&number) && number.fract() == 0.0
}

/// The item at a place, after making room for it.
#[inline]
pub(super) fn grown<T: Default>(items: &mut Vec<T>, at: usize) -> &mut T {
    if at >= items.len() {
        items.resize_with(at + 1, T::default);
    }
    &mut items[at]
}

impl Sightings {
    pub fn merge(&mut self, other: Self) {
        self.is_crowded |= other.is_crowded;
        for (name, more) in other.events {
            let own = self.events.entry(name).or_default();
            own.first.merge(&more.first);
            own.scores.merge(&more.scores);
            own.times += more.times;
        }
        for (name, more) in other.measures {
            let own = self.measures.entry(name).or_default();
            own.last.merge(&more.last);
            more.series
                .iter()
                .enumerate()
                .for_each(|(at, more)| grown(&mut own.series, at).merge(more));
        }
        other
            .reached
            .iter()
            .enumerate()
            .for_each(|(at, more)| *grown(&mut self.reached, at) += more);
    }
}

const EVENT: Kind = ("an event", |_| true, "Who, What");
const MEASURE: Kind = ("a measure", |arity| arity > 0, "Key, Number");
const CLOCK: Kind = ("a clock", |arity| arity == 1, "Number");

/// The relation that an option names, made readable.
fn find(game: &Game, engine: &mut Rules, text: &str, kind: Kind) -> Result<Watched> {
    let (id, found) = names::named(game.world().program(), text, kind)?;
    let (name, arity, counts) = (found.name().into(), found.arity(), found.counts());
    Ok(Watched { name, arity, counts, extra: engine.read_apart(id)? })
}

/// A relation's name with some of its columns.
pub(super) fn fact(name: &str, row: &[Value]) -> Value {
    if row.is_empty() { name.into() } else { Value::compound(name, row.iter().cloned()) }
}

/// How a fact is written that has `_` for its player, and then these columns.
pub(super) fn pooled_name(name: &str, rest: &[Value]) -> String {
    let rest = String::from_iter(rest.iter().map(|value| format!(", {value}")));
    format!("{}(_{rest})", Value::from(name))
}

impl Watch {
    /// Finds what some options name, and has an engine read it.
    pub fn new(game: &Game, engine: &mut Rules, options: &Simulate) -> Result<Self> {
        let mut each = |names: &[String], kind| {
            let mut found = Vec::<Watched>::new();
            for new in Error::all(names.iter().map(|name| find(game, engine, name, kind)))? {
                if found.iter().all(|old| old.extra.id != new.extra.id) {
                    found.push(new);
                }
            }
            Ok(found)
        };
        let all = [
            (&options.events[..], EVENT),
            (&options.measures, MEASURE),
            (options.clock.as_slice(), CLOCK),
        ];
        let mut all = Error::all(all.map(|(names, kind)| each(names, kind)))?.into_iter();
        let [events, measures, mut clock] = [(); 3].map(|()| all.next().expect("there are three"));
        let mut watch = Self { events, measures, clock: clock.pop(), axis: Axis(0) };
        if let Some(clock) = &watch.clock {
            // A clock of years starts late. A fault on the way shows again in the plays.
            let first = ticks::first_time(engine.clone(), clock, game.settings().seed);
            watch.axis = Axis(first.unwrap_or(0) / 10 * 10);
        }
        Ok(watch)
    }

    pub fn all(&self) -> impl Iterator<Item = &Watched> {
        self.events.iter().chain(&self.measures).chain(&self.clock)
    }

    pub fn is_empty(&self) -> bool {
        self.all().next().is_none()
    }

    /// Fails if more facts or keys have come up than may.
    pub fn expect_few(&self, seen: &Sightings) -> Result<()> {
        expect_few(&self.events, seen.events.keys(), true)?;
        expect_few(&self.measures, seen.measures.keys(), false)
    }

    /// A warning for each relation that never held.
    pub fn unseen(&self, seen: &Sightings) -> Vec<Diagnostic> {
        let events =
            (0..).zip(&self.events).filter(|it| seen.events.keys().all(|name| name.0 != it.0));
        let measures =
            (0..).zip(&self.measures).filter(|it| seen.measures.keys().all(|name| name.0 != it.0));
        let warning = |(_, it): (_, &Watched)| {
            Diagnostic::warning(format!("`{}` had no fact in any play", it.name))
        };
        events.chain(measures).map(warning).collect()
    }
}

/// Fails if there are too many names of events, or else of measures, and blames the relation with most.
fn expect_few<'a>(
    relations: &[Watched],
    names: impl ExactSizeIterator<Item = &'a Name>,
    are_events: bool,
) -> Result<()> {
    let (most, nouns) =
        if are_events { (MOST_FACTS, "facts of events") } else { (MOST_KEYS, "keys of measures") };
    if names.len() <= most {
        return Ok(());
    }
    let mut counts = vec![0; relations.len()];
    names.for_each(|name| counts[name.0] += 1);
    let (_, worst) = counts.iter().zip(relations).max_by_key(|it| it.0).expect("there is one");
    let error = Diagnostic::error(format!(
        "there are more than the limit of {most} {nouns}, most of them of `{}`",
        worst.name
    ));
    let fix =
        "watch a relation without the columns that keep changing; a number is best made a measure";
    Err(error.kind(ErrorKind::Limit).help(fix).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_are_the_times_of_two_digits() {
        let axis = Axis(1_900);
        assert_eq!(
            [0, 100, 101, 190, 191].map(|at| axis.time(at)),
            [1_900, 2_000, 2_010, 2_900, 3_000]
        );
        for time in 0..30_000 {
            let points = axis.before(time);
            assert!(
                axis.time(points) >= time && (points == 0 || axis.time(points - 1) < time),
                "{time}"
            );
        }
    }
}
