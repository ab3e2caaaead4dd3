//! The best combinations of a given size, by the sum of the squares of their profiles.
//!
//! The search works on logarithms in floating point, and skips only what is worse than the best by
//! far more than round-off. Scores that come closer are compared exactly, so ties are true ties.

use super::powers::rough_log2;
use super::profile::SideView;
use super::{Combination, Fraction, Side};
use crate::facts::Chart;
use crate::lp::{Deadline, TIME_LIMIT};
use crate::{Error, Result};
use std::cmp::Ordering;
use std::time::Duration;

/// The greatest size that may be asked for.
const MAX_TOP_SIZE: u32 = 1000;

/// The most combinations that may tie.
const MAX_TIES: usize = 1_000_000;

/// How many steps are taken towards the best fractional mix, to bound a defense.
const MIXING_STEPS: u32 = 4;

/// Sums of floats up to this size neither overflow nor, at its reciprocal, lose precision.
const HUGE: f64 = 1e280;

/// A search for the combinations of one size with the best score: the sum of the squares of the
/// profile, lowest for defense and highest for attack.
///
/// ```
/// use ludolog::chart::{Side, Top};
///
/// let chart = ludolog::facts::Chart::gen6();
/// let best = Top::new(&chart, Side::Defense, 2).solve()?;
/// assert_eq!(best.score.to_string(), "241/16");
/// assert_eq!(best.combinations[0].display(&chart).to_string(), "steel+fairy");
/// # Ok::<(), ludolog::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Top<'a> {
    chart: &'a Chart,
    side: Side,
    size: u32,
    distinct: bool,
    time_limit: Duration,
}

/// The best score, and everything that has it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Best {
    /// The sum of the squares of the profile.
    pub score: Fraction,
    /// At least one combination, sorted.
    pub combinations: Vec<Combination>,
}

impl<'a> Top<'a> {
    /// A search among the combinations of `size` members, which is from 1 to 1,000.
    pub fn new(chart: &'a Chart, side: Side, size: u32) -> Self {
        Self { chart, side, size, distinct: false, time_limit: TIME_LIMIT }
    }

    /// Asks for no type to repeat.
    pub fn distinct(&mut self) -> &mut Self {
        self.distinct = true;
        self
    }

    /// Sets how long the search may run. The default is 60 s.
    pub fn time_limit(&mut self, limit: Duration) -> &mut Self {
        self.time_limit = limit;
        self
    }

    /// Finds the best combinations. Fails if there is none of this size, or at a limit.
    pub fn solve(&self) -> Result<Best> {
        let (size, types) = (self.size, self.chart.types().len());
        if size == 0 {
            return Err(Error::input("a combination needs at least one type"));
        } else if self.distinct && size as usize > types {
            return Err(Error::input(format!(
                "the chart has only {types} distinct types, not {size}"
            )));
        } else if size > MAX_TOP_SIZE {
            return Err(Error::limit(format!(
                "{size} is over the limit of {MAX_TOP_SIZE} members for a top score"
            )));
        }
        let mut walk = Walk::new(self);
        walk.visit(0, size, &vec![0.0; types])?;
        let mut best = walk.best.expect("some combination has this size");
        best.combinations.sort_unstable();
        Ok(best)
    }
}

/// The search, which picks the count of one member after another.
struct Walk {
    table: SideView,
    /// The members in the order of picking, each with the logarithms of its squared multipliers.
    members: Vec<(usize, Vec<f64>)>,
    /// For each position in `members`, each entry's best logarithm from there on.
    extremes: Vec<Vec<f64>>,
    /// For each position in `members`, the squared multipliers themselves, up to `HUGE`.
    squares: Vec<Vec<f64>>,
    side: Side,
    most_of_each: u32,
    counts: Vec<u32>,
    best: Option<Best>,
    /// A cost that some combination has. Costs are logarithms of scores, negated for attack.
    bar: f64,
    /// Far more than the round-off of any cost.
    margin: f64,
    deadline: Deadline,
}

impl Walk {
    fn new(top: &Top<'_>) -> Self {
        let table = SideView::new(top.chart, top.side);
        let log = |value: &Fraction| {
            if value.is_zero() { f64::NEG_INFINITY } else { 2.0 * rough_log2(value) }
        };
        let logs: Vec<_> = table.values.iter().map(log).collect();
        let largest = logs
            .iter()
            .filter(|log| log.is_finite())
            .fold(1.0, |most: f64, log| most.max(log.abs()));
        let column =
            |member| (0..table.types).map(|entry| logs[table.row(entry)[member]]).collect();
        let mut members: Vec<(usize, Vec<f64>)> =
            (0..table.types).map(|at| (at, column(at))).collect();
        // While an immunity is still to come, its entry bounds nothing; so those are picked first.
        members.sort_by_key(|(_, logs)| logs.iter().filter(|log| log.is_finite()).count());
        let better = if top.side == Side::Defense { f64::min } else { f64::max };
        let mut extremes: Vec<_> = members.iter().map(|member| member.1.clone()).collect();
        for at in (1..extremes.len()).rev() {
            extremes[at - 1] =
                extremes[at - 1].iter().zip(&extremes[at]).map(|(&a, &b)| better(a, b)).collect();
        }
        let square = |log: &f64| log.exp2().min(HUGE);
        let mut walk = Self {
            squares: members.iter().map(|member| member.1.iter().map(square).collect()).collect(),
            counts: vec![0; table.types],
            table,
            members,
            extremes,
            side: top.side,
            most_of_each: if top.distinct { 1 } else { top.size },
            best: None,
            bar: f64::INFINITY,
            margin: 1e-10 * largest * f64::from(top.size),
            deadline: Deadline::after(top.time_limit),
        };
        walk.bar = walk.greedy_cost(top.size);
        walk
    }

    fn cost(&self, logs: &[f64]) -> f64 {
        if self.side == Side::Defense { log_of_sum(logs) } else { -log_of_sum(logs) }
    }

    /// The cost of adding the best single member, `size` times over.
    fn greedy_cost(&self, size: u32) -> f64 {
        let (mut logs, mut counts) = (vec![0.0; self.table.types], self.counts.clone());
        for _ in 0..size {
            let allowed = self.members.iter().filter(|member| counts[member.0] < self.most_of_each);
            let costs = allowed.map(|member| (self.cost(&plus(&logs, 1, &member.1)), member));
            let (_, best) =
                costs.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are enough types");
            counts[best.0] += 1;
            logs = plus(&logs, 1, &best.1);
        }
        self.cost(&logs)
    }

    /// Tries every way to add `left` members from `position` on to a profile.
    fn visit(&mut self, position: usize, left: u32, logs: &[f64]) -> Result<()> {
        if left == 0 {
            return self.score(self.cost(logs));
        } else if self.deadline.passed() {
            return Err(self.deadline.error());
        }
        let outweighs = (left == 1 && self.side == Side::Defense).then(|| self.sieve(logs));
        for position in position..self.members.len() {
            if outweighs.as_ref().is_some_and(|outweighs| outweighs(&self.squares[position])) {
                continue;
            }
            let later = (self.members.len() - position - 1) as u32 * self.most_of_each;
            let (member, most) = (self.members[position].0, left.min(self.most_of_each));
            if most + later < left || left > 1 && self.can_prune(position, left, logs) {
                break;
            }
            for count in left.saturating_sub(later).max(1)..=most {
                self.counts[member] = count;
                self.visit(
                    position + 1,
                    left - count,
                    &plus(logs, count, &self.members[position].1),
                )?;
            }
            self.counts[member] = 0;
        }
        Ok(())
    }

    /// A quick test of whether a last member, given its squares, is sure to make a defense worse than
    /// the bar. Underflow only lowers the sum, so it errs on the side of looking closer.
    fn sieve(&self, logs: &[f64]) -> impl Fn(&[f64]) -> bool + use<> {
        let cost = log_of_sum(logs);
        let shares: Vec<_> = logs.iter().map(|log| (log - cost).exp2()).collect();
        let most = (self.bar + self.margin - cost).exp2().max(1.0 / HUGE);
        move |squares| shares.iter().zip(squares).map(|(a, b)| a * b).sum::<f64>() > most
    }

    /// Whether every way to add `left` members from `position` on is worse than the bar.
    fn can_prune(&self, position: usize, left: u32, logs: &[f64]) -> bool {
        let beaten = |cost: f64| cost > self.bar + self.margin;
        let ideal = plus(logs, left, &self.extremes[position]);
        let later = &self.members[position..];
        beaten(self.cost(&ideal))
            || match self.side {
                // The score is convex in the counts, so it is greatest with one type alone.
                Side::Attack => {
                    later.iter().all(|member| beaten(self.cost(&plus(logs, left, &member.1))))
                }
                Side::Defense => beaten(least_mixed_cost(later, left, logs, &ideal)),
            }
    }

    /// Takes the combination in `counts`, if it may be among the best.
    fn score(&mut self, cost: f64) -> Result<()> {
        if cost > self.bar + self.margin {
            return Ok(());
        }
        self.bar = self.bar.min(cost);
        let combination = Combination::from_counts(&self.counts);
        let profile = self.table.profile(&combination)?;
        let score = Fraction(profile.iter().map(|entry| entry.0.pow(2)).sum());
        let wins = if self.side == Side::Defense { Ordering::Less } else { Ordering::Greater };
        match &mut self.best {
            Some(best) if best.score == score && best.combinations.len() == MAX_TIES => {
                return Err(Error::limit(format!(
                    "more than the limit of {MAX_TIES} combinations tie"
                )));
            }
            Some(best) if best.score == score => best.combinations.push(combination),
            Some(best) if score.cmp(&best.score) != wins => {}
            _ => self.best = Some(Best { score, combinations: vec![combination] }),
        }
        Ok(())
    }
}

/// A lower bound on the defensive cost after adding `left` of `members`, even in fractions.
///
/// The cost is convex, so it lies above each of its tangents; the Frank-Wolfe method picks good ones.
/// Entries that can still reach 0, as `ideal` shows, are left out.
fn least_mixed_cost(members: &[(usize, Vec<f64>)], left: u32, logs: &[f64], ideal: &[f64]) -> f64 {
    let entries: Vec<_> = (0..logs.len()).filter(|&entry| ideal[entry].is_finite()).collect();
    let mut mix: Vec<_> = entries.iter().map(|&entry| logs[entry]).collect();
    let mut bound = f64::NEG_INFINITY;
    for step in 0..MIXING_STEPS.min(left) {
        let cost = log_of_sum(&mix);
        let slopes: Vec<_> = mix.iter().map(|log| (log - cost).exp2()).collect();
        let way = |member: &[f64], at: usize| {
            logs[entries[at]] + f64::from(left) * member[entries[at]] - mix[at]
        };
        let change =
            |member: &[f64]| (0..mix.len()).map(|at| slopes[at] * way(member, at)).sum::<f64>();
        let changes = members.iter().map(|member| (change(&member.1), &member.1));
        let (change, best) = changes.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a member is left");
        bound = bound.max(cost + change);
        mix = (0..mix.len()).map(|at| mix[at] + way(best, at) / f64::from(step + 3)).collect();
    }
    bound
}

/// The logarithms of a profile after adding a member `count` times, which is at least once.
fn plus(logs: &[f64], count: u32, member: &[f64]) -> Vec<f64> {
    logs.iter().zip(member).map(|(log, step)| log + f64::from(count) * step).collect()
}

/// The logarithm of the sum of the numbers that have these logarithms.
fn log_of_sum(logs: &[f64]) -> f64 {
    let most = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if most.is_finite() {
        most + logs.iter().map(|log| (log - most).exp2()).sum::<f64>().log2()
    } else {
        most
    }
}
