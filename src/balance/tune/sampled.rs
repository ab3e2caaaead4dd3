//! The best value of one stat where shares come from plays, by the search that tunes a game.

use super::trial;
use crate::Result;
use crate::balance::Contest;
use crate::facts::SpeciesId;
use crate::game::{Effect, Knob, Subject, search};

/// The search gets the plays of at most so many usual samples.
const MOST_SAMPLES: u64 = 48;

pub(super) struct Sampled<'a> {
    pub contest: &'a mut dyn Contest,
    pub entrant: SpeciesId,
    pub stat: &'a str,
    pub old: f64,
    pub target: f64,
    /// In order.
    pub values: Vec<f64>,
}

impl Sampled<'_> {
    /// The best value, and whether the values did differently at all. A usual sample has so many plays.
    pub fn search(mut self, plays: u64) -> Result<(f64, bool)> {
        let size = self.values.len();
        let budget =
            plays.saturating_mul(MOST_SAMPLES.min(size as u64)).max(2 * size.min(64) as u64);
        let found = search(&mut self, &[Knob { size, is_ordered: true }], budget, 0)?;
        let found = found.expect("every value is allowed");
        let mut usual = |value| {
            trial(self.contest, self.entrant, self.stat, [self.old, value], |it| {
                it.record(self.entrant)
            })
        };
        let (mut far, record) = (found.best[0], usual(self.values[found.best[0]])?);
        if usual(self.old)? == record {
            return Ok((self.old, found.effects[0] != Effect::None && size > 1));
        }
        // Of the values that play just alike, the one nearest the old.
        let mut near = self.values.partition_point(|&value| value < self.old).min(size - 1);
        while near != far {
            let middle = if near < far { (near + far) / 2 } else { (near + far).div_ceil(2) };
            match usual(self.values[middle])? == record {
                true => far = middle,
                false => near = if near < far { middle + 1 } else { middle - 1 },
            }
        }
        Ok((self.values[far], true))
    }
}

impl Subject for Sampled<'_> {
    fn play(
        &mut self,
        designs: &[&Vec<usize>],
        dice: std::ops::Range<u64>,
        plays: u64,
    ) -> Result<Vec<Vec<Vec<f64>>>> {
        let (entrant, values) =
            (self.entrant, designs.iter().map(|design| [self.old, self.values[design[0]]]));
        let each = |contest: &mut dyn Contest| {
            let records = dice.clone().map(|dice| contest.sampled_record(entrant, dice, plays));
            records.map(|record| record.map(|it| vec![it.score, it.unfinished])).collect()
        };
        values.map(|values| trial(self.contest, entrant, self.stat, values, each)).collect()
    }

    /// A score of ½ from plays that never end is as far from the target as they could take it.
    fn loss(&self, figures: &[f64]) -> f64 {
        (figures[0] - self.target).abs() + figures[1].max(0.0) / 2.0
    }
}
