//! A chart's cells as exact fractions, and the profile of a combination.

use super::{Combination, Fraction, powers};
use crate::facts::{Chart, TypeId};
use crate::{Error, Result};
use rustc_hash::FxHashMap;

/// The most bits that an entry of a profile may need before it is put in lowest terms.
const MAX_BITS: u64 = 1 << 21;

/// Which way a combination faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// It is attacked: a profile has an entry for each attacking type.
    Defense,
    /// It attacks: a profile has an entry for each defending type.
    Attack,
}

/// The product of a combination's multipliers against each type, in the chart's order.
///
/// ```
/// use ludolog::chart::{Combination, Side, profile};
///
/// let chart = ludolog::facts::Chart::gen6();
/// let wall = Combination::parse(&chart, "water*2+steel")?;
/// let taken = profile(&chart, Side::Defense, &wall)?;
/// assert_eq!(taken[chart.find_type("ice")?.index()].to_string(), "1/8");
/// # Ok::<(), ludolog::Error>(())
/// ```
pub fn profile(chart: &Chart, side: Side, combination: &Combination) -> Result<Vec<Fraction>> {
    SideView::new(chart, side).profile(combination)
}

/// One side of a chart, with each distinct multiplier held once.
#[derive(Clone, Debug)]
pub(crate) struct SideView {
    pub(super) types: usize,
    pub(super) values: Vec<Fraction>,
    /// Indexes of `values`: a row for each entry, a column for each member.
    cells: Vec<usize>,
}

impl SideView {
    pub(crate) fn new(chart: &Chart, side: Side) -> Self {
        let (mut values, mut cells) = (Vec::new(), Vec::new());
        let mut seen = FxHashMap::default();
        for entry in chart.type_ids() {
            for member in chart.type_ids() {
                let written = match side {
                    Side::Defense => chart.written(entry, member),
                    Side::Attack => chart.written(member, entry),
                };
                cells.push(*seen.entry(written).or_insert_with(|| {
                    values.push(written.parse().expect("a chart's cells are fractions"));
                    values.len() - 1
                }));
            }
        }
        Self { types: chart.types().len(), values, cells }
    }

    /// Each member's multiplier in one entry, as an index of `values`.
    pub(super) fn row(&self, entry: usize) -> &[usize] {
        &self.cells[entry * self.types..][..self.types]
    }

    pub(super) fn cell(&self, entry: usize, member: usize) -> &Fraction {
        &self.values[self.row(entry)[member]]
    }

    /// The multipliers whose product is one entry of a profile, each with its count.
    pub(super) fn factors(&self, entry: usize, members: &[(TypeId, u32)]) -> Vec<(&Fraction, u32)> {
        let mut factors: Vec<(&Fraction, u32)> = Vec::new();
        for &(member, count) in members {
            let value = self.cell(entry, member.index());
            match factors.iter_mut().find(|factor| std::ptr::eq(factor.0, value)) {
                Some(factor) => factor.1 += count,
                None => factors.push((value, count)),
            }
        }
        factors
    }

    pub(super) fn profile(&self, combination: &Combination) -> Result<Vec<Fraction>> {
        if combination.members().iter().any(|member| member.0.index() >= self.types) {
            return Err(Error::input("this combination has a type of another chart"));
        }
        (0..self.types).map(|entry| self.entry(entry, combination)).collect()
    }

    /// One entry of a profile.
    pub(crate) fn entry(&self, entry: usize, combination: &Combination) -> Result<Fraction> {
        let factors = self.factors(entry, combination.members());
        let bits = factors.iter().map(|&(factor, count)| factor.bits() * u64::from(count));
        if bits.sum::<u64>() > MAX_BITS {
            let message =
                format!("a multiplier of this profile is over the limit of {MAX_BITS} bits");
            return Err(Error::limit(message));
        }
        Ok(powers::product(&factors))
    }
}
