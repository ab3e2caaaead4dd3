//! Watches one play at a time on compiled ticks. A relation is read only if it may have changed.

use super::{EventCounts, MeasureCounts, Name, Sightings, Watch, Watched, fact, grown, is_time};
use crate::engine::Engine;
use crate::lang::drive::Word;
use crate::log::{Heading, Page};
use crate::rules::Rules;
use crate::state::{State, Token, Turn};
use crate::{Error, Result, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Its memory is added up again after so many plays.
const AUDIT: u64 = 64;
/// A clock is waited for so many ticks.
const SILENCE: u64 = 1_000;

/// A number for each fact or key.
#[derive(Default)]
struct Index {
    by_name: BTreeMap<Name, usize>,
    names: Vec<Name>,
    /// By the relation and the words of the engine's present generation. Most rows fit into one number.
    narrow: FxHashMap<u128, usize>,
    wide: FxHashMap<(usize, Box<[u32]>), usize>,
}

impl Index {
    #[inline]
    fn find(&mut self, engine: &Rules, relation: usize, row: &[u32]) -> usize {
        let word = |at| u128::from(row.get(at).copied().unwrap_or(0));
        let key = (relation as u128) << 96 | word(2) << 64 | word(1) << 32 | word(0);
        let known = if row.len() <= 3 {
            self.narrow.get(&key)
        } else {
            self.wide.get(&(relation, row.into()))
        };
        known.copied().unwrap_or_else(|| {
            let at = self.add(engine, relation, row);
            _ = if row.len() <= 3 {
                self.narrow.insert(key, at)
            } else {
                self.wide.insert((relation, row.into()), at)
            };
            at
        })
    }

    #[cold]
    fn add(&mut self, engine: &Rules, relation: usize, row: &[u32]) -> usize {
        let name = (relation, row.iter().map(|&word| engine.ticker.value(Word(word))).collect());
        *self.by_name.entry(name).or_insert_with_key(|name| {
            self.names.push(name.clone());
            self.names.len() - 1
        })
    }
}

#[derive(Default)]
struct Fact {
    counts: EventCounts,
    /// For the play in hand: its first word, when it first held, and in how many ticks.
    who: Option<u32>,
    first: Option<u64>,
    times: u64,
    /// The places of its headings in a log.
    places: Option<[usize; 2]>,
}

#[derive(Default)]
struct Key {
    counts: MeasureCounts,
    /// The number of the latest reading that has found it, and its value in that.
    latest: (u64, f64),
    place: Option<usize>,
}

pub struct Watcher<'a> {
    watch: &'a Watch,
    generation: u64,
    facts: (Index, Vec<Fact>),
    keys: (Index, Vec<Key>),
    reached: Vec<u64>,
    /// For each event the facts that hold, and since which step. Then all that have held in this play.
    held: Vec<(Vec<usize>, u64)>,
    touched: Vec<usize>,
    /// For each measure, its keys and values when it was last read.
    values: Vec<Vec<(usize, f64)>>,
    readings: u64,
    /// The positions of the play so far, its time, and the next point with its time.
    step: u64,
    time: u64,
    next: (usize, u64),
    plays: u64,
    bytes: usize,
}

/// The first time that a clock tells in some play, or 0.
pub(super) fn first_time(mut engine: Rules, clock: &Watched, seed: u64) -> Result<u64> {
    let (mut turn, mut picks) = (Turn::default(), Vec::new());
    engine.start(seed)?;
    for _ in 0..SILENCE {
        engine.turn(&mut turn)?;
        match time(&mut engine, clock)? {
            None if !turn.is_last() => turn.combination(0, &mut picks),
            told => return Ok(told.unwrap_or(0)),
        }
        engine.apply(&turn, &picks)?;
    }
    Ok(0)
}

/// What a clock tells now, if anything.
fn time(engine: &mut Rules, clock: &Watched) -> Result<Option<u64>> {
    engine.ticker.derive(clock.extra.group)?;
    let mut words = engine.ticker.column(clock.extra.reader, 0);
    let (Some(word), other) = (words.next(), words.next()) else { return Ok(None) };
    let time = engine.ticker.number(word).filter(|&it| is_time(it));
    match (time, other) {
        (Some(time), None) => Ok(Some(time as u64)),
        (_, Some(_)) => Err(has_two(engine, clock, &[])),
        (None, _) => {
            let message = format!("the clock `{}` is `{}`", clock.name, engine.ticker.value(word));
            let fix = "a clock is a whole number from 0 up; round it with `floor`";
            Err(engine.mistake(Some(clock.extra.id), message, fix))
        }
    }
}

/// The error for a key that has several values.
#[cold]
fn has_two(engine: &Rules, relation: &Watched, key: &[u32]) -> Error {
    let value = |&word: &u32| engine.ticker.value(Word(word));
    let rows = engine.ticker.cells(relation.extra.reader).filter(|row| row.starts_with(key));
    let mut values = Vec::from_iter(rows.map(|row| value(&row[key.len()])));
    values.sort();
    let name = fact(&relation.name, &Vec::from_iter(key.iter().map(value)));
    let message = format!("`{name}` has two values, `{}` and `{}`,", values[0], values[1]);
    let fix = "tell them apart by a column before the number, or combine them with `sum` or `max`";
    engine.mistake(Some(relation.extra.id), message, fix)
}

impl<'a> Watcher<'a> {
    pub fn new(watch: &'a Watch) -> Self {
        let (facts, keys, reached, touched, next) = Default::default();
        let (held, values) =
            (vec![(Vec::new(), 0); watch.events.len()], vec![Vec::new(); watch.measures.len()]);
        let (readings, step, time, plays, bytes) = Default::default();
        let generation = u64::MAX;
        Self {
            watch,
            generation,
            facts,
            keys,
            reached,
            held,
            touched,
            values,
            readings,
            step,
            time,
            next,
            plays,
            bytes,
        }
    }

    /// Starts on a play, and says about how many bytes it takes.
    pub fn begin(&mut self, engine: &Rules) -> usize {
        if std::mem::replace(&mut self.generation, engine.ticker.generation()) != self.generation {
            for index in [&mut self.facts.0, &mut self.keys.0] {
                index.narrow.clear();
                index.wide.clear();
            }
        }
        // What a play that failed has left.
        for at in self.touched.drain(..) {
            (self.facts.1[at].first, self.facts.1[at].times) = (None, 0);
        }
        self.held.iter_mut().for_each(|held| held.0.clear());
        (self.step, self.time, self.next, self.plays) = (0, 0, (0, 0), self.plays + 1);
        if self.plays.is_multiple_of(AUDIT) {
            let facts =
                self.facts.1.iter().map(|it| it.counts.first.bytes() + it.counts.scores.bytes());
            let series = self.keys.1.iter().flat_map(|it| &it.counts.series).map(|it| it.bytes());
            self.bytes = facts
                .chain(series)
                .chain(self.keys.1.iter().map(|it| it.counts.last.bytes()))
                .sum();
        }
        self.bytes
    }

    /// Looks at a position, which comes after so many ticks without those of cascades.
    #[inline]
    pub fn see(&mut self, engine: &mut Rules, length: u64, settles: bool) -> Result<()> {
        if let Some(clock) = &self.watch.clock {
            self.follow(engine, clock)?;
            self.read_measures(engine)?;
        } else {
            self.time = length;
            if length == self.next.1 && !settles && !self.values.is_empty() {
                self.read_measures(engine)?;
                self.pass(length + 1);
            }
        }
        for (at, event) in self.watch.events.iter().enumerate() {
            if engine.ticker.is_new(event.extra.reader) | (self.step == 0) {
                self.read_event(engine, at, event)?;
            }
        }
        self.step += 1;
        Ok(())
    }

    /// Goes on to the clock's time. Without a row, it stands still.
    fn follow(&mut self, engine: &mut Rules, clock: &Watched) -> Result<()> {
        if !engine.ticker.is_new(clock.extra.reader) && self.step > 0 {
            return Ok(());
        }
        let now = time(engine, clock)?.unwrap_or(self.time);
        if now < self.time {
            let message =
                format!("the clock `{}` goes back from {} to {now}", clock.name, self.time);
            return Err(engine.mistake(
                Some(clock.extra.id),
                message,
                "name a number that only grows",
            ));
        } else if self.step == 0 {
            let point = self.watch.axis.before(now);
            self.next = (point, self.watch.axis.time(point));
        }
        self.time = now;
        self.pass(now);
        Ok(())
    }

    /// Counts the values that were last read at all points before a time.
    #[inline]
    fn pass(&mut self, time: u64) {
        while self.next.1 < time && !self.values.is_empty() {
            let point = self.next.0;
            for &(key, value) in self.values.iter().flatten() {
                grown(&mut self.keys.1[key].counts.series, point).add(value, 1);
            }
            *grown(&mut self.reached, point) += 1;
            self.next = (point + 1, self.watch.axis.time(point + 1));
        }
    }

    #[inline]
    fn read_measures(&mut self, engine: &mut Rules) -> Result<()> {
        for (at, measure) in self.watch.measures.iter().enumerate() {
            if engine.ticker.is_new(measure.extra.reader) {
                self.read_measure(engine, at, measure)?;
            }
        }
        Ok(())
    }

    fn read_measure(&mut self, engine: &mut Rules, at: usize, measure: &Watched) -> Result<()> {
        engine.ticker.derive(measure.extra.group)?;
        let ((index, keys), values) = (&mut self.keys, &mut self.values[at]);
        values.clear();
        self.readings += 1;
        for row in engine.ticker.cells(measure.extra.reader) {
            let (key, word) = (&row[..measure.arity - 1], Word(row[measure.arity - 1]));
            let place = index.find(engine, at, key);
            let Some(value) = engine.ticker.number(word) else {
                let (name, value) =
                    (fact(&measure.name, &index.names[place].1), engine.ticker.value(word));
                let fix = "the last column of a measure is a number; to count other facts, make it an event";
                return Err(engine.mistake(
                    Some(measure.extra.id),
                    format!("the measure `{name}` is not a number but `{value}`"),
                    fix,
                ));
            };
            match std::mem::replace(&mut grown(keys, place).latest, (self.readings, value)) {
                (reading, _) if reading != self.readings => values.push((place, value)),
                (_, other) if other == value => {}
                _ => return Err(has_two(engine, measure, key)),
            }
        }
        if keys.len() > super::MOST_KEYS {
            return super::expect_few(&self.watch.measures, index.names.iter(), false);
        }
        Ok(())
    }

    fn read_event(&mut self, engine: &mut Rules, at: usize, event: &Watched) -> Result<()> {
        engine.ticker.derive(event.extra.group)?;
        let ((index, facts), (held, since)) = (&mut self.facts, &mut self.held[at]);
        held.drain(..).for_each(|place| facts[place].times += self.step - *since);
        *since = self.step;
        for row in engine.ticker.cells(event.extra.reader) {
            let place = index.find(engine, at, &row[..event.arity]);
            let own = grown(facts, place);
            if own.first.is_none() {
                (own.first, own.who) = (Some(self.time), row[..event.arity].first().copied());
                self.touched.push(place);
            }
            held.push(place);
        }
        if facts.len() > super::MOST_FACTS {
            return super::expect_few(&self.watch.events, index.names.iter(), true);
        }
        Ok(())
    }

    /// Counts the play that has stopped at the last position seen, and gives its length. It has
    /// `scores` if it is finished.
    pub fn end(
        &mut self,
        engine: &mut Rules,
        scores: Option<&[(Token, f64)]>,
        mut page: Option<&mut Page>,
    ) -> Result<u64> {
        self.read_measures(engine)?;
        self.pass(self.time + 1);
        for (held, since) in &mut self.held {
            held.drain(..).for_each(|place| self.facts.1[place].times += self.step - *since);
        }
        for place in self.touched.drain(..) {
            let Fact { counts, who, first, times, places } = &mut self.facts.1[place];
            let (first, times) = (first.take().unwrap_or(0), std::mem::take(times));
            counts.first.add_whole(first);
            counts.times += times;
            if let Some(scores) = scores {
                counts
                    .scores
                    .add(scores.iter().find(|it| Some(it.0.0) == *who).map_or(0.0, |it| it.1), 1);
            }
            if let Some(page) = &mut page {
                let headings = [Heading::Times, Heading::First];
                let name = || named(&self.watch.events, &self.facts.0.names[place]);
                let places =
                    *places.get_or_insert_with(|| headings.map(|of| page.place(of(name()))));
                page.cells.extend([(places[0], times as f64), (places[1], first as f64)]);
            }
        }
        for &(place, value) in self.values.iter().flatten() {
            let own = &mut self.keys.1[place];
            own.counts.last.add(value, 1);
            if let Some(page) = &mut page {
                let heading =
                    || Heading::Measure(named(&self.watch.measures, &self.keys.0.names[place]));
                let place = *own.place.get_or_insert_with(|| page.place(heading()));
                page.cells.push((place, value));
            }
        }
        Ok(self.time)
    }

    pub fn finish(self) -> Sightings {
        let is_crowded =
            self.facts.1.len() > super::MOST_FACTS || self.keys.1.len() > super::MOST_KEYS;
        let events =
            self.facts.0.names.into_iter().zip(self.facts.1.into_iter().map(|it| it.counts));
        let measures =
            self.keys.0.names.into_iter().zip(self.keys.1.into_iter().map(|it| it.counts));
        Sightings {
            events: events.filter(|it| it.1.times > 0).collect(),
            measures: measures.filter(|it| it.1 != MeasureCounts::default()).collect(),
            reached: self.reached,
            is_crowded,
        }
    }
}

fn named(relations: &[Watched], (at, row): &Name) -> Value {
    fact(&relations[*at].name, row)
}
