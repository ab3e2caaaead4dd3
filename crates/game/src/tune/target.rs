//! The mean that an aim names: that of a measure, of one of its keys, or of the length.

use crate::estimate::{self, Estimate, TAIL};
use crate::figures::Simulation;
use crate::lang::drive::Range;
use crate::tally::Tally;
use crate::watch::{Watch, fact};
use crate::{Diagnostic, Result, Source, Value, judge, term};
use std::collections::BTreeSet;

/// A share of the plays up to this is none, and a figure without plays misses by so much.
pub const NO_SHARE: f64 = 1e-9;
pub const VERY_FAR: f64 = 1e12;

pub struct Target {
    text: String,
    /// The measure and its key, as far as they are given.
    pub measure: Option<String>,
    key: Option<Vec<Value>>,
    pub value: f64,
}

impl Target {
    pub fn read(text: &str, value: f64) -> Result<Self> {
        let source = Source::new("<aim>", text);
        let (measure, key) = match term::read_goal(&source).and_then(|term| term.to_value(&source))
        {
            _ if !value.is_finite() => {
                return Err(Diagnostic::error(format!("`{text}` cannot be {value}")).into());
            }
            _ if text == "length" => (None, None),
            Ok(Value::Compound(name, key)) => (Some(name.to_string()), Some(key.to_vec())),
            _ if text.contains('(') => {
                let error = Diagnostic::error(format!("`{text}` names no measure or event"));
                return Err(error
                    .help("write its name, as `gold`; one key, as `gold(ann)`; or an event, as `drew(_, ogre)`")
                    .into());
            }
            _ => (Some(text.into()), None),
        };
        Ok(Self { text: text.into(), measure, key, value })
    }

    fn is_of(&self, relation: &str) -> bool {
        self.measure.as_ref().is_some_and(|name| name.split(['/', '[']).next() == Some(relation))
    }

    fn covers(&self, relation: &str, key: &[Value]) -> bool {
        self.is_of(relation) && self.key.as_ref().is_none_or(|own| own == key)
    }

    /// Whether it is of a `count`, which is 0 without a row.
    fn counts(&self, watch: &Watch) -> bool {
        watch.measures.iter().any(|it| it.counts && self.is_of(&it.name))
    }

    /// The sum of its values in some plays, and their number, each over the number of the plays.
    pub fn sums(&self, tally: &Tally, watch: &Watch) -> [f64; 2] {
        let (mut samples, plays) = (Vec::new(), tally.plays());
        for ((at, key), counts) in &tally.sightings.measures {
            if self.covers(&watch.measures[*at].name, key) {
                let absent = if self.counts(watch) { plays - counts.last.count() } else { 0 };
                samples.extend(counts.last.samples().into_iter().chain([(0.0, absent)]));
            }
        }
        if self.measure.is_none() {
            samples.extend(tally.lengths.iter().map(|(&length, &plays)| (length as f64, plays)));
        } else if samples.is_empty() && self.counts(watch) {
            samples.push((0.0, plays));
        }
        let share = samples.iter().map(|it| it.1).sum::<u64>() as f64 / plays as f64;
        [estimate::mean(&samples).unwrap_or(0.0) * share, share]
    }

    /// How far such sums are from it, as a part of its value. Without any value they are very far.
    pub fn miss(&self, [sum, share]: [f64; 2]) -> f64 {
        let unit = if self.value == 0.0 { 1.0 } else { self.value.abs() };
        if share > NO_SHARE { (sum / share - self.value).abs() / unit } else { VERY_FAR }
    }

    /// Fails if it names a key that is not among those that any design has had.
    pub fn expect_among(&self, keys: &BTreeSet<(String, Vec<Value>)>) -> Result<()> {
        if self.key.is_none() || keys.iter().any(|(name, key)| self.covers(name, key)) {
            return Ok(());
        }
        let names = Vec::from_iter(keys.iter().map(|(name, key)| fact(name, key).to_string()));
        let error = Diagnostic::error(format!("no play had a value for `{}`", self.text));
        Err(error.suggest(&self.text, names.iter().map(String::as_str)).into())
    }

    /// Its mean with bounds. The keys of a play may go together, so their bounds are averaged.
    pub fn figure(&self, found: &Simulation, watch: &Watch) -> Option<Estimate> {
        let own = found.measures.iter().filter(|it| self.covers(&it.relation, &it.key));
        let own = Vec::from_iter(own.filter_map(|it| Some((it.value?, it.plays))));
        let samples = match &found.length {
            Some(length) if self.measure.is_none() => {
                length.counts.iter().map(|it| (it.0 as f64, it.1)).collect()
            }
            _ if own.is_empty() && self.counts(watch) => vec![(0.0, found.plays)],
            _ => {
                let mean = |of: fn(Estimate) -> f64| {
                    estimate::mean(&Vec::from_iter(own.iter().map(|it| (of(it.0), it.1))))
                };
                return Some(Estimate {
                    mean: mean(|it| it.mean)?,
                    low: mean(|it| it.low)?,
                    high: mean(|it| it.high)?,
                });
            }
        };
        let range = samples.iter().map(|it| it.0).fold(Range::UNKNOWN, Range::with);
        let [low, high] = judge::ends(range, samples.iter().map(|it| it.1).sum());
        let ends = if found.unseen == 0.0 { [range.low, range.high] } else { [low.max(0.0), high] };
        Estimate::of(&samples, ends, 0, TAIL)
    }
}
