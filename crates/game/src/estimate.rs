//! Means with bounds that hold for a few plays as for many, and how they are written.
//!
//! The bounds are Gaffke's: one more sample is put at the far end of the range, all get random
//! weights (a flat Dirichlet), and a quantile of the weighted mean is taken. For wins and losses
//! that is Clopper and Pearson's interval, and for many samples it tends to Student's.

use serde::Serialize;

/// The chance that one bound is wrong.
pub(super) const TAIL: f64 = 0.025;

/// More values than this are pooled in so many bins, which keep their means.
const MOST_VALUES: usize = 256;

/// A value, and how often it came up.
pub(super) type Sample = (f64, u64);

/// A mean, with bounds that hold it with 95% confidence. They are equal only if nothing was random,
/// and infinite if nothing tells how far scores can differ.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The mean of the samples.
    pub mean: f64,
    /// The lower bound.
    pub low: f64,
    /// The upper bound.
    pub high: f64,
}

impl Estimate {
    /// The estimate for values between two `ends`, with so many more that are `missing` and could be
    /// any. Each bound is wrong with the chance `tail`.
    pub(super) fn of(samples: &[Sample], ends: [f64; 2], missing: u64, tail: f64) -> Option<Self> {
        Self::of_groups(samples, 1, ends, missing, tail)
    }

    /// The same for samples that come in groups of up to some size, within which they may go together.
    pub(super) fn of_groups(
        samples: &[Sample],
        size: usize,
        ends: [f64; 2],
        missing: u64,
        tail: f64,
    ) -> Option<Self> {
        let (mean, samples) = (mean(samples)?, pooled(samples));
        let bound = |end: f64| {
            let span = samples.iter().fold(0.0, |span, sample| (sample.0 - end).abs().max(span));
            if !(span > 0.0 && span.is_finite()) {
                return end;
            }
            let parts = samples
                .iter()
                .map(|&(value, times)| ((value - end).abs() / span, times as f64 / size as f64));
            let parts = Vec::from_iter(parts.chain([(0.0, missing as f64 + 1.0)]));
            end + (span * quantile(&parts, tail)).copysign(mean - end)
        };
        Some(Self { mean, low: bound(ends[0]).min(mean), high: bound(ends[1]).max(mean) })
    }

    /// The difference of two whose errors are independent, so that their squares add up.
    pub(super) fn less(self, other: Self) -> Self {
        let mean = self.mean - other.mean;
        let low = mean - libm::hypot(self.mean - self.low, other.high - other.mean);
        Self { mean, low, high: mean + libm::hypot(self.high - self.mean, other.mean - other.low) }
    }

    /// The mean and the bounds for people, with enough digits to tell them apart.
    #[doc(hidden)]
    pub fn figures(self) -> [String; 3] {
        let all = [self.mean, self.low, self.high];
        let with = |digits| all.map(|value| to_digits(value, digits));
        let is_clear =
            |short: &[f64; 3]| (1..3).all(|at| (short[0] == short[at]) == (all[0] == all[at]));
        let short = (4..17).map(with).find(is_clear).unwrap_or(all);
        short.map(|value| if value.is_finite() { written(value) } else { "-".into() })
    }
}

/// The mean of some samples, if there are any.
pub(super) fn mean(samples: &[Sample]) -> Option<f64> {
    let count = Some(samples.iter().map(|sample| sample.1).sum::<u64>()).filter(|&n| n > 0)? as f64;
    let total =
        |scale: f64| samples.iter().fold(0.0, |sum, &(value, n)| sum + value * (n as f64 / scale));
    let mean = Some(total(1.0) / count).filter(|mean| mean.is_finite());
    let [least, most] = extremes(samples);
    Some(mean.unwrap_or_else(|| total(count)).max(least).min(most))
}

fn extremes(samples: &[Sample]) -> [f64; 2] {
    let none = [f64::INFINITY, f64::NEG_INFINITY];
    samples.iter().fold(none, |[least, most], sample| [least.min(sample.0), most.max(sample.0)])
}

fn pooled(samples: &[Sample]) -> Vec<Sample> {
    if samples.len() <= MOST_VALUES {
        return samples.to_vec();
    }
    let ([least, most], mut bins) = (extremes(samples), vec![(0.0, 0); MOST_VALUES + 1]);
    for &(value, times) in samples {
        let bin = &mut bins[((value - least) / (most - least) * MOST_VALUES as f64) as usize];
        bin.1 += times;
        bin.0 += (value - bin.0) * (times as f64 / bin.1 as f64);
    }
    bins.retain(|bin| bin.1 > 0);
    bins
}

/// The low quantile of the mean of values from 0 to 1, each with a weight drawn from the gamma
/// distribution whose shape is its count. It is found by the saddlepoint approximation r*.
fn quantile(parts: &[(f64, f64)], tail: f64) -> f64 {
    let total =
        |of: &dyn Fn(f64) -> f64| parts.iter().fold(0.0, |sum, part| sum + of(part.0) * part.1);
    let count = total(&|_| 1.0);
    // The mean under weights that are tilted towards 0, and the chance of one as low.
    let tilted = |tilt: f64| {
        let weight = |value: f64| 1.0 / (1.0 + tilt * value);
        let usual = total(&weight) / count;
        let root = (2.0 * total(&|value| libm::log(usual / weight(value)))).sqrt();
        let spread =
            total(&|value| (1.0 - weight(value) / usual) * (1.0 - weight(value) / usual)).sqrt();
        let distance = root + libm::log(spread / root) / root;
        let mean = total(&|value| value * weight(value)) / (usual * count);
        (mean, libm::erfc(distance / std::f64::consts::SQRT_2) / 2.0)
    };
    let (mut weak, mut strong) = (0.1 / count.sqrt(), 1e15);
    for _ in 0..28 {
        let tilt = f64::sqrt(weak * strong);
        *(if tilted(tilt).1 < tail { &mut strong } else { &mut weak }) = tilt;
    }
    tilted(strong).0
}

/// The chance of an outcome that so many plays all miss one time in twenty: about 3 in that many.
pub(super) fn unseen(plays: u64) -> f64 {
    -libm::expm1(libm::log(2.0 * TAIL) / plays as f64)
}

/// So many significant digits, or all before the point.
fn to_digits(value: f64, digits: usize) -> f64 {
    let short = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    let is_long = (libm::exp10(digits as f64 - 1.0)..1e16).contains(&value.abs());
    (if is_long { value.round() } else { short }) + 0.0
}

fn written(value: f64) -> String {
    let is_plain = value == 0.0 || (1e-9..1e16).contains(&value.abs());
    if is_plain { value.to_string() } else { format!("{value:e}") }
}

/// A figure for people: four significant digits, or all before the point.
#[doc(hidden)]
pub fn rounded(value: f64) -> String {
    written(to_digits(value, 4))
}

/// A count as a percentage. It has one decimal, or as many as keep it from seeming all or none.
#[doc(hidden)]
pub fn percent(count: u64, of: u64) -> String {
    let share = 100.0 * count as f64 / of.max(1) as f64;
    let is_clear = |text: &String| {
        count == 0 || count == of || text.parse().is_ok_and(|it: f64| it != 0.0 && it != 100.0)
    };
    let text = (1..17).map(|decimals| format!("{share:.decimals$}")).find(is_clear);
    text.unwrap_or_else(|| share.to_string()) + "%"
}

/// The samples whose mean is the share of some plays among all.
pub(super) fn share(some: u64, all: u64) -> Vec<Sample> {
    [(0.0, all.saturating_sub(some)), (1.0, some)].into_iter().filter(|it| it.1 > 0).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_wins(wins: u64, plays: u64) -> Estimate {
        Estimate::of(&share(wins, plays), [0.0, 1.0], 0, TAIL).unwrap()
    }

    /// The chance of at least so many wins.
    fn at_least(wins: u64, plays: u64, chance: f64) -> f64 {
        let ln_factorial = |n: u64| libm::lgamma(n as f64 + 1.0);
        let exactly = |k: u64| {
            let ways = ln_factorial(plays) - ln_factorial(k) - ln_factorial(plays - k);
            (ways + k as f64 * chance.ln() + (plays - k) as f64 * (1.0 - chance).ln()).exp()
        };
        (wins..=plays).map(exactly).sum()
    }

    #[test]
    fn wins_and_losses_have_the_binomial_bounds() {
        for plays in [1, 2, 3, 7, 20, 100, 2_000] {
            for wins in [1, plays / 3 + 1, plays] {
                let tail = at_least(wins, plays, of_wins(wins, plays).low);
                // The approximation errs on the safe side, most of all for a single play.
                assert!((0.0237..0.02501).contains(&tail), "{wins} of {plays}: {tail}");
            }
        }
        let all = of_wins(1_000_000_000, 1_000_000_000);
        assert!(((1.0 - all.low) / 3.689e-9 - 1.0).abs() < 0.02 && all.high == 1.0, "{all:?}");
    }

    #[test]
    fn a_fair_coin_is_doubted_at_most_one_time_in_twenty() {
        for plays in 1..=200 {
            let first = (plays / 2..=plays).find(|&wins| of_wins(wins, plays).low > 0.5);
            assert!(first.is_none_or(|wins| at_least(wins, plays, 0.5) <= TAIL), "{plays}");
        }
    }

    #[test]
    fn many_values_have_students_bounds() {
        let even = Vec::from_iter((0..100_000).map(|at| (f64::from(at) / 1e5, 1)));
        let found = Estimate::of(&even, [0.0, 1.0], 0, TAIL).unwrap();
        let margin = 1.96 * (1.0_f64 / 12.0 / 1e5).sqrt();
        assert!(((found.high - found.low) / 2.0 / margin - 1.0).abs() < 0.01, "{found:?}");
    }

    #[test]
    fn nothing_is_rounded_to_certain() {
        let shares = [0, 4, 10_000, 19_996, 20_000].map(|count| percent(count, 20_000));
        assert_eq!(shares, ["0.0%", "0.02%", "50.0%", "99.98%", "100.0%"]);
        assert_eq!(of_wins(1_000_000, 1_000_000).figures(), ["1", "0.999996", "1"]);
        assert_eq!([0.123_456, 12_345.6, 1e30].map(rounded), ["0.1235", "12346", "1e30"]);
    }
}
