//! Solves a [`Model`] with microlp, and turns the result into a plain value.
//!
//! Special ordered sets are branched on here, because microlp wants bounds on their members.

use super::Deadline;
use super::model::{Interval, Model, OrderedSet, Row, Terms};
use crate::{Diagnostic, Error, Result};
use microlp::{ComparisonOp, OptimizationDirection, Problem, SolutionStatus};
use num_integer::Integer;
use std::fmt::{self, Display};

/// microlp takes a variable's bound of this size for no bound at all.
const HUGE_BOUND: f64 = (1u64 << 52) as f64;

/// A value up to this size is round-off.
const NEGLIGIBLE: f64 = 1e-9;

/// How a solver ended. It prints in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Nothing is better than the values found.
    Optimal,
    /// No values meet the constraints.
    Infeasible,
    /// The objective can be improved for ever.
    Unbounded,
    /// The time ran out first. Any values are the best found so far.
    Limit,
}

impl Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Optimal => "optimal",
            Self::Infeasible => "infeasible",
            Self::Unbounded => "unbounded",
            Self::Limit => "limit",
        })
    }
}

/// The result of solving a [`Model`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// How the solver ended.
    pub status: Status,
    /// The objective at `values`, if there are any.
    pub objective: Option<f64>,
    /// Every variable in the order first named, or nothing if no values were found.
    pub values: Vec<(String, f64)>,
}

impl Solution {
    /// The value of one variable.
    pub fn value(&self, variable: &str) -> Option<f64> {
        self.values.iter().find(|(name, _)| name == variable).map(|&(_, value)| value)
    }
}

impl Model {
    /// Solves the model. An infeasible or unbounded model is an answer, not an error.
    ///
    /// Fails on a number that is not finite, and on a model too badly scaled to solve reliably.
    pub fn solve(&self) -> Result<Solution> {
        self.check_numbers()?;
        let deadline = Deadline::after(self.time_limit);
        let sign = if self.maximize { -1.0 } else { 1.0 };
        let cost = |point: &[f64]| sign * self.objective_at(point);
        let mut best: Option<Vec<f64>> = None;
        // Each open branch is a list of variables that are held at 0.
        let mut branches = vec![Vec::new()];
        while let Some(zeros) = branches.pop() {
            let (status, point) = self.solve_without_sets(&zeros, deadline)?;
            if let (Some(point), Some(best), Status::Optimal) = (&point, &best, status)
                && cost(point) >= cost(best)
            {
                continue;
            }
            let live = |member: usize| match &point {
                Some(point) => point[member].abs() > NEGLIGIBLE,
                None => !zeros.contains(&member),
            };
            let split = self.sets.iter().find_map(|set| set.split(live));
            if let (Some(point), None) = (point, split)
                && best.as_ref().is_none_or(|best| cost(&point) < cost(best))
            {
                best = Some(point);
            }
            match (status, split) {
                (Status::Limit, _) => return Ok(self.solution(status, best)),
                (Status::Unbounded, None) => return Ok(self.solution(status, None)),
                (Status::Infeasible, _) | (_, None) => {}
                (_, Some(sides)) => branches.extend(sides.map(|side| [&zeros, side].concat())),
            }
        }
        Ok(self.solution(if best.is_some() { Status::Optimal } else { Status::Infeasible }, best))
    }

    fn check_numbers(&self) -> Result<()> {
        let finite = |terms: &Terms| terms.iter().all(|term| term.1.is_finite());
        let numeric = |range: Interval| !range.low.is_nan() && !range.high.is_nan();
        let objective = !finite(&self.objective) || !self.constant.is_finite();
        let rows = self.rows.iter().filter(|row| !finite(&row.terms) || !numeric(row.range));
        let variables = self.variables.iter().filter(|variable| !numeric(variable.range));
        let places = (objective.then(|| "the objective".to_owned()).into_iter())
            .chain(rows.map(|row| format!("the constraint `{}`", row.name)))
            .chain(variables.map(|variable| format!("the range of `{}`", variable.name)));
        let mistake =
            |place| Diagnostic::error(format!("{place} holds a number that is not finite"));
        Error::check(places.map(mistake).collect()).map(drop)
    }

    fn solve_without_sets(
        &self,
        zeros: &[usize],
        deadline: Deadline,
    ) -> Result<(Status, Option<Vec<f64>>)> {
        let Some(mut problem) = self.problem(zeros) else { return Ok((Status::Infeasible, None)) };
        if deadline.passed() {
            return Ok((Status::Limit, None));
        }
        problem.set_time_limit(deadline.left());
        match problem.solve().map(|outcome| outcome.into_solution()) {
            Ok(Ok(found)) => {
                let proved = found.status() == SolutionStatus::Optimal;
                let point = found.iter().map(|(_, value)| value).collect();
                Ok((if proved { Status::Optimal } else { Status::Limit }, Some(point)))
            }
            Ok(Err(_)) => Ok((Status::Limit, None)),
            Err(microlp::Error::Infeasible) => Ok((Status::Infeasible, None)),
            Err(microlp::Error::Unbounded) => Ok((Status::Unbounded, None)),
            Err(error) => Err(Diagnostic::error("this model cannot be solved reliably")
                .note(error.to_string())
                .help("change its units so that the coefficients are closer in size")
                .into()),
        }
    }

    /// The model for microlp, or `None` if a single range already makes it infeasible.
    fn problem(&self, zeros: &[usize]) -> Option<Problem> {
        use OptimizationDirection::{Maximize, Minimize};
        let mut problem = Problem::new(if self.maximize { Maximize } else { Minimize });
        let mut costs = vec![0.0; self.variables.len()];
        self.objective.iter().for_each(|&(index, cost)| costs[index] = cost);
        let mut ranges: Vec<_> = self.variables.iter().map(|variable| variable.range).collect();
        zeros.iter().for_each(|&index| ranges[index] = ranges[index].meet(Interval::of(0.0..=0.0)));
        let mut columns = Vec::new();
        for ((variable, cost), range) in self.variables.iter().zip(costs).zip(ranges) {
            let huge = |end: f64| end.is_finite() && end.abs() >= HUGE_BOUND;
            let as_row = huge(range.low) || huge(range.high) || range.is_empty();
            let Interval { low, high } = if as_row { Interval::of(..) } else { range };
            let add = if variable.integer { Problem::add_integer_var } else { Problem::add_var };
            let column = add(&mut problem, cost, (low, high));
            columns.push(column);
            if as_row {
                add_row(&mut problem, &[(column, 1.0)], range)?;
            }
        }
        for row in &self.rows {
            let terms: Vec<_> = row.terms.iter().map(|&(index, by)| (columns[index], by)).collect();
            add_row(&mut problem, &terms, self.reachable(row))?;
        }
        Some(problem)
    }

    /// A row's range, narrowed to the values that whole coefficients times integers can take.
    /// Branching would never end on `2x - 2y = 1`; this empties its range.
    fn reachable(&self, row: &Row) -> Interval {
        let whole = |&(index, by): &(usize, f64)| {
            self.variables[index].integer && by.fract() == 0.0 && by.abs() < HUGE_BOUND
        };
        if row.terms.is_empty() || !row.terms.iter().all(whole) {
            return row.range;
        }
        let step = row.terms.iter().fold(0, |step: i64, term| step.gcd(&(term.1 as i64))) as f64;
        Interval {
            low: ((row.range.low - NEGLIGIBLE) / step).ceil() * step,
            high: ((row.range.high + NEGLIGIBLE) / step).floor() * step,
        }
    }

    fn objective_at(&self, point: &[f64]) -> f64 {
        self.objective.iter().fold(self.constant, |sum, &(index, cost)| sum + cost * point[index])
    }

    fn solution(&self, status: Status, point: Option<Vec<f64>>) -> Solution {
        let Some(mut point) = point else {
            return Solution { status, objective: None, values: Vec::new() };
        };
        for (value, variable) in point.iter_mut().zip(&self.variables) {
            *value = tidy(if variable.integer { value.round() } else { *value });
        }
        let objective = Some(tidy(self.objective_at(&point)));
        let names = self.variables.iter().map(|variable| variable.name.clone());
        Solution { status, objective, values: names.zip(point).collect() }
    }
}

impl OrderedSet {
    /// If the live members lie too far apart, two runs of members of which one must be all 0.
    fn split(&self, live: impl Fn(usize) -> bool) -> Option<[&[usize]; 2]> {
        let first = self.members.iter().position(|&member| live(member))?;
        let last = self.members.iter().rposition(|&member| live(member))?;
        let gap = (last - first).checked_sub(self.width)?;
        let middle = first + gap / 2;
        Some([&self.members[..=middle], &self.members[middle + self.width..]])
    }
}

/// Adds a constraint, or returns `None` if nothing can meet it.
fn add_row(
    problem: &mut Problem,
    terms: &[(microlp::Variable, f64)],
    range: Interval,
) -> Option<()> {
    let Interval { low, high } = range;
    if range.is_empty() || terms.is_empty() {
        return (low <= 0.0 && 0.0 <= high).then_some(());
    }
    let sides: &[_] = match low == high {
        true => &[(ComparisonOp::Eq, low)],
        false => &[(ComparisonOp::Ge, low), (ComparisonOp::Le, high)],
    };
    for &(comparison, end) in sides.iter().filter(|side| side.1.is_finite()) {
        problem.add_constraint(terms, comparison, end);
    }
    Some(())
}

/// Removes round-off from a value that is all but a short decimal, and the sign from a zero.
fn tidy(value: f64) -> f64 {
    let short: f64 = format!("{value:.9e}").parse().expect("a printed float reads back");
    let noise = value.fract() != 0.0 && (short - value).abs() <= 1e-14 * value.abs();
    0.0 + if noise { short } else { value }
}
