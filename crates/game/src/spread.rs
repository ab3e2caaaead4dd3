//! Counts numbers in a bounded space, in a way that does not depend on their order.
//!
//! Small whole numbers are counted exactly. So are the others while there are few distinct ones;
//! beyond that they share bins by their leading bits, as few as fit. A bin knows its exact mean.

use crate::estimate::Sample;
use crate::lang::drive::Range;
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

/// The whole numbers from 0 up to this have a place each.
const SMALL: usize = 256;
/// Within one exponent a float grows evenly with its bits, so no bin spans two.
const MOST_SHIFT: u32 = 52;
/// A histogram has at most about so many bars.
const BARS: f64 = 40.0;

/// Some numbers, in at most about `BINS` bins.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Spread<const BINS: usize = 2_048> {
    small: Vec<u64>,
    bins: FxHashMap<u64, Bin>,
    shift: u32,
}

/// The count of some floats, and the sum and the extremes of their bits.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Bin {
    count: u64,
    sum: u128,
    ends: [u64; 2],
}

impl Bin {
    fn join(&mut self, other: Self) {
        (self.count, self.sum) = (self.count + other.count, self.sum + other.sum);
        self.ends = [self.ends[0].min(other.ends[0]), self.ends[1].max(other.ends[1])];
    }

    fn mean(&self) -> f64 {
        f64::from_bits((self.sum / u128::from(self.count)) as u64)
    }
}

/// The values below which 5%, 25%, 50%, 75% and 95% of some plays stay, the value itself included.
/// Among more than 500 distinct values they are close, but not exact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantiles(pub [f64; 5]);

impl Quantiles {
    /// The percentage of each.
    pub const PERCENTS: [u64; 5] = [5, 25, 50, 75, 95];
}

impl Serialize for Quantiles {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(Self::PERCENTS.iter().map(u64::to_string).zip(self.0))
    }
}

/// One bar of a histogram.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bar {
    /// The least value that it counts.
    pub from: f64,
    /// The least that it does not.
    pub to: f64,
    /// How many plays it counts.
    pub plays: u64,
}

impl<const BINS: usize> Spread<BINS> {
    #[inline]
    pub fn add(&mut self, value: f64, times: u64) {
        let whole = value as i32 as usize;
        match self.small.get_mut(whole) {
            Some(count) if f64::from(value as i32) == value => *count += times,
            _ => self.add_other(value, times),
        }
    }

    /// The same for one whole number.
    #[inline]
    pub fn add_whole(&mut self, value: u64) {
        match usize::try_from(value).ok().and_then(|at| self.small.get_mut(at)) {
            Some(count) => *count += 1,
            None => self.add_other(value as f64, 1),
        }
    }

    fn add_other(&mut self, value: f64, count: u64) {
        let (whole, bits) = (value as usize, value.to_bits());
        if count > 0 && whole < SMALL && whole as f64 == value {
            self.small.resize(self.small.len().max(whole + 1), 0);
            self.small[whole] += count;
        } else if count > 0 {
            self.add_bin(Bin { count, sum: u128::from(bits) * u128::from(count), ends: [bits; 2] });
        }
    }

    fn add_bin(&mut self, bin: Bin) {
        self.bins.entry(bin.ends[0] >> self.shift).and_modify(|own| own.join(bin)).or_insert(bin);
        while self.bins.len() > BINS && self.shift < MOST_SHIFT {
            self.coarsen(self.shift + 1);
        }
    }

    fn coarsen(&mut self, shift: u32) {
        self.shift = shift;
        for bin in Vec::from_iter(self.bins.drain().map(|it| it.1)) {
            self.bins.entry(bin.ends[0] >> shift).and_modify(|own| own.join(bin)).or_insert(bin);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        (0..).zip(&other.small).for_each(|(value, &count)| self.add(f64::from(value), count));
        if other.shift > self.shift {
            self.coarsen(other.shift);
        }
        other.bins.values().for_each(|&bin| self.add_bin(bin));
    }

    pub fn count(&self) -> u64 {
        self.small.iter().chain(self.bins.values().map(|bin| &bin.count)).sum()
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + 8 * self.small.len() + 64 * self.bins.capacity()
    }

    /// The least and the greatest number of each place and bin, with its mean and count, by their means.
    fn parts(&self) -> Vec<([f64; 2], Sample)> {
        let small = (0..)
            .map(f64::from)
            .zip(&self.small)
            .map(|(value, &count)| ([value; 2], (value, count)));
        let bins = self.bins.values().map(|bin| {
            let [a, b] = bin.ends.map(f64::from_bits);
            ([a.min(b), a.max(b)], (bin.mean(), bin.count))
        });
        let mut parts = Vec::from_iter(small.filter(|it| it.1.1 > 0).chain(bins));
        parts.sort_by(|a, b| a.1.0.total_cmp(&b.1.0));
        parts
    }

    /// Its values in order, each with its count.
    pub fn samples(&self) -> Vec<Sample> {
        self.parts().into_iter().map(|part| part.1).collect()
    }

    /// The same without a `part` of its numbers.
    pub fn samples_without(&self, part: &Self) -> Vec<Sample> {
        let mut rest = self.clone();
        rest.small.iter_mut().zip(&part.small).for_each(|(own, less)| *own -= less);
        for bin in part.bins.values() {
            let own = rest.bins.get_mut(&(bin.ends[0] >> self.shift)).expect("it is a part");
            (own.count, own.sum) = (own.count - bin.count, own.sum - bin.sum);
        }
        rest.bins.retain(|_, bin| bin.count > 0);
        rest.samples()
    }

    pub fn range(&self) -> Range {
        self.parts().into_iter().flat_map(|part| part.0).fold(Range::NONE, Range::with)
    }

    /// The numbers of a bin are taken to grow as the power that gives their mean. There has to be a number.
    pub fn quantiles(&self) -> Quantiles {
        let (parts, count) = (self.parts(), self.count());
        Quantiles(Quantiles::PERCENTS.map(|percent| {
            let mut before = (u128::from(count) * u128::from(percent)).div_ceil(100) as u64 - 1;
            let is_here = |part: &&(_, Sample)| {
                before.checked_sub(part.1.1).map(|rest| before = rest).is_none()
            };
            let &([low, high], (mean, count)) =
                parts.iter().find(is_here).expect("it has a number");
            let (rank, lean) =
                (before as f64 / (count - 1).max(1) as f64, (high - mean) / (mean - low));
            let value = if low < high { low + (high - low) * libm::pow(rank, lean) } else { low };
            if low.fract() == 0.0 && high.fract() == 0.0 { value.round() } else { value }
        }))
    }

    /// Bars of one round width, from its least number to its greatest.
    pub fn histogram(&self) -> Vec<Bar> {
        let (parts, Range { low, high, .. }) = (self.parts(), self.range());
        let is_whole = parts.iter().flat_map(|part| part.0).all(|end| end.fract() == 0.0);
        let least = (high / BARS - low / BARS).max(low.abs().max(high.abs()) * 1e-12).max(1e-300);
        let least = if is_whole || low == high { least.max(1.0) } else { least };
        let power = libm::exp10(libm::log10(least).floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|step| step * power >= least).unwrap_or(10.0);
        // Dividing by a whole number gives 0.3 where multiplying gives 0.30000000000000004.
        let edge = |at: f64| {
            if power < 1.0 { at * step / (1.0 / power).round() } else { at * step * power }
        };
        let below = |limit: f64| {
            let own = parts.iter().map(|&([low, high], (_, count))| match () {
                () if limit <= low => 0,
                () if limit > high => count,
                () => ((count - 1) as f64 * ((limit - low) / (high - low))).ceil() as u64,
            });
            own.sum::<u64>()
        };
        let first = (low / (step * power)).floor() - 1.0;
        let edges =
            (0..BARS as u32 + 5).map(|at| [0.0, 1.0].map(|end| edge(first + f64::from(at) + end)));
        let bars = edges.filter(|&[from, to]| to > low && from <= high);
        bars.map(|[from, to]| Bar { from, to, plays: below(to) - below(from) }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::estimate::mean;

    fn spread(numbers: &[f64]) -> Spread<512> {
        let mut spread = Spread::default();
        numbers.iter().for_each(|&number| spread.add(number, 1));
        spread
    }

    #[test]
    fn it_is_the_same_in_any_order_and_near_the_sorted_numbers() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..60 {
            let (count, scale) = (random.usize(1..4_000), [3.0, 400.0, 1e9][round % 3]);
            let number = |_| (random.f64() - 0.25) * scale;
            let mut numbers = Vec::from_iter(
                (0..count).map(number).map(|it| if round % 2 == 0 { it.round() } else { it }),
            );
            let whole = spread(&numbers);
            random.shuffle(&mut numbers);
            let (some, rest) = numbers.split_at(random.usize(..count));
            let mut merged = spread(some);
            merged.merge(&spread(rest));
            assert!(merged == whole && whole.bins.len() <= 512);
            let left = mean(&whole.samples_without(&spread(some))).unwrap();
            assert!((left - rest.iter().sum::<f64>() / rest.len() as f64).abs() < 1e-9 * scale);

            numbers.sort_by(f64::total_cmp);
            let is_exact = whole.shift == 0;
            for (found, percent) in whole.quantiles().0.into_iter().zip(Quantiles::PERCENTS) {
                let known = numbers[(count * percent as usize).div_ceil(100) - 1];
                assert!(
                    (found - known).abs() <= if is_exact { 0.0 } else { 0.01 * scale },
                    "{round}"
                );
            }
            let bars = whole.histogram();
            assert_eq!(bars.iter().map(|bar| bar.plays).sum::<u64>(), count as u64);
            for Bar { from, to, plays } in bars {
                let known = numbers.iter().filter(|it| (from..to).contains(it)).count() as u64;
                assert!(plays.abs_diff(known) <= if is_exact { 0 } else { 12 }, "{round}");
            }
        }
    }
}
