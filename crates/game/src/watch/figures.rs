//! What a simulation found of its events and measures.

use super::{fact, pooled_name};
use crate::Value;
use crate::estimate::Estimate;
use crate::spread::{Bar, Quantiles};
use serde::{Serialize, Serializer};

/// How one fact of an event fared.
///
/// `with` and `without` show what goes together, not what causes what: a long play draws more cards.
/// A [`Vary`](crate::Vary) shows what a change does.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EventFigures {
    /// The relation's name.
    pub relation: String,
    /// The fact's arguments.
    pub row: Vec<Value>,
    /// Whether this is of all seats, so that `row` lacks the player.
    #[serde(skip)]
    pub is_pooled: bool,
    /// The plays in which it ever held.
    pub plays: u64,
    /// Their share of all.
    pub share: Estimate,
    /// When it first held in those, on average.
    #[serde(flatten, serialize_with = "as_first")]
    pub first: Estimate,
    /// How that time was spread.
    pub first_quantiles: Quantiles,
    /// In how many ticks of such a play it held, on average.
    pub times: f64,
    /// If its first column is a player: that player's score in the finished plays with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub with: Option<Estimate>,
    /// And in the others, if there were any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub without: Option<Estimate>,
    /// The difference of the two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<Estimate>,
}

fn as_first<S: Serializer>(first: &Estimate, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map([("first", first.mean), ("first_low", first.low), ("first_high", first.high)])
}

impl EventFigures {
    /// The fact. That of a pooled one lacks the player.
    pub fn fact(&self) -> Value {
        fact(&self.relation, &self.row)
    }

    /// The fact as it is written, with `_` for the player of a pooled one.
    pub fn name(&self) -> String {
        if self.is_pooled {
            pooled_name(&self.relation, &self.row)
        } else {
            self.fact().to_string()
        }
    }
}

/// How one key of a measure fared. The figures are those of the plays in which it had a value; a
/// `count` always has one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MeasureFigures {
    /// The relation's name.
    pub relation: String,
    /// All its columns but the last.
    pub key: Vec<Value>,
    /// Whether the last is a `count`, which is 0 without a row.
    #[serde(skip)]
    pub is_count: bool,
    /// The plays that ended, or were stopped, with a value.
    pub plays: u64,
    /// The mean of that value.
    #[serde(flatten)]
    pub value: Option<Estimate>,
    /// How it was spread.
    pub quantiles: Option<Quantiles>,
    /// The same in bars.
    pub histogram: Vec<Bar>,
    /// Its course, at each time up to 100 and then at those with two significant digits.
    pub series: Vec<Moment>,
}

impl MeasureFigures {
    /// The relation's name with the key.
    pub fn fact(&self) -> Value {
        fact(&self.relation, &self.key)
    }
}

/// A measure at one time, in the plays that were still going on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Moment {
    /// The time.
    pub at: u64,
    /// The plays that had a value then.
    pub plays: u64,
    /// Their mean.
    pub mean: f64,
    /// Their spread.
    pub quantiles: Quantiles,
}
