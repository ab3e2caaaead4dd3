//! Solves a [`Model`], and turns the result into a plain value.

use super::Deadline;
use super::exact::{Corner, Fractions, Stop};
use super::model::{Interval, Model, Terms};
use super::number::Number;
use super::program::Program;
use super::search::{Outcome, search};
use crate::{Diagnostic, Error, Result};
use std::fmt::{self, Display};

/// How a solver ended. It prints in lower case. All but `Limit` are proved in exact arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Nothing is better than the values found.
    Optimal,
    /// No values meet the constraints.
    Infeasible,
    /// The objective can be improved for ever.
    Unbounded,
    /// The time ran out first, or an integer grew too large to search. Any values are the best
    /// found so far, and meet every constraint.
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
///
/// The solution is found in fractions. The fields hold the floats that are nearest to them.
#[derive(Clone)]
#[non_exhaustive]
pub struct Solution {
    /// How the solver ended.
    pub status: Status,
    /// The objective at `values`, if there are any.
    pub objective: Option<f64>,
    /// Every variable in the order first named, or nothing if no values were found.
    pub values: Vec<(String, f64)>,
    /// The values, with the objective for a cost.
    exact: Option<Corner>,
    stop: Option<Stop>,
}

impl Solution {
    /// The value of one variable.
    pub fn value(&self, variable: &str) -> Option<f64> {
        self.values.iter().find(|(name, _)| name == variable).map(|&(_, value)| value)
    }

    /// The objective as a fraction in lowest terms, such as `-7/3` or `4`.
    pub fn exact_objective(&self) -> Option<String> {
        self.exact.as_ref().map(|corner| corner.cost.to_string())
    }

    /// Each of `values` as a fraction in lowest terms.
    ///
    /// ```
    /// let solution = ludolog_lp::Model::parse("min: x; 3 x >= 2;")?.solve()?;
    /// assert!(solution.is_rounded());
    /// assert_eq!(solution.exact_values().collect::<Vec<_>>(), ["2/3"]);
    /// # Ok::<(), ludolog_lp::Error>(())
    /// ```
    pub fn exact_values(&self) -> impl Iterator<Item = String> {
        self.exact.iter().flat_map(|Corner { values, .. }| {
            (0..values.over.len()).map(|index| values.get(index).to_string())
        })
    }

    /// Whether the objective or any value differs from the decimal that its float prints as.
    pub fn is_rounded(&self) -> bool {
        let differs = |float: f64, over, under| {
            let printed = float.is_finite().then(|| Number::from(float).exact());
            printed.is_none_or(|printed| printed.numer() * under != printed.denom() * over)
        };
        self.exact.iter().zip(self.objective).any(|(Corner { values, cost }, objective)| {
            let Fractions { over, under } = values;
            differs(objective, cost.numer(), cost.denom())
                || self.values.iter().zip(over).any(|(value, over)| differs(value.1, over, under))
        })
    }

    /// Which limit was reached, if one was.
    #[doc(hidden)]
    pub fn limit(&self, time_limit: std::time::Duration) -> Option<Error> {
        self.stop.map(|stop| match stop {
            Stop::Time => Deadline::after(time_limit).error(),
            Stop::Precision => Error::limit(
                "the numbers of this model are too large to search: integers are limited to 2^53",
            ),
        })
    }
}

impl PartialEq for Solution {
    fn eq(&self, other: &Self) -> bool {
        (self.status, self.stop, self.objective, &self.values)
            == (other.status, other.stop, other.objective, &other.values)
    }
}

impl fmt::Debug for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solution")
            .field("status", &self.status)
            .field("objective", &self.objective)
            .field("values", &self.values)
            .finish_non_exhaustive()
    }
}

impl Model {
    /// Solves the model exactly. An infeasible or unbounded model is an answer, not an error.
    ///
    /// Fails on a number that is not finite, and on an optimum that is too large for a float.
    pub fn solve(&self) -> Result<Solution> {
        self.check_numbers()?;
        let deadline = Deadline::after(self.time_limit);
        let outcome = Program::new(self).map(|program| search(program, &self.sets, deadline));
        let (status, stop, mut exact) = match outcome {
            None | Some(Outcome::Settled(None)) => (Status::Infeasible, None, None),
            Some(Outcome::Settled(best)) => (Status::Optimal, None, best),
            Some(Outcome::Unbounded) => (Status::Unbounded, None, None),
            Some(Outcome::Stopped(stop, best)) => (Status::Limit, Some(stop), best),
        };
        let (mut objective, mut values) = (None, Vec::new());
        if let Some(Corner { values: fractions, cost }) = &mut exact {
            *cost = self.constant.exact() + if self.maximize { -&*cost } else { cost.clone() };
            objective = Some(Number::from(cost.clone()).float());
            let named = self.variables.iter().enumerate();
            values = named.map(|(at, each)| (each.name.clone(), fractions.float(at))).collect();
        }
        if !values.iter().map(|pair| pair.1).chain(objective).all(f64::is_finite) {
            let error = Diagnostic::error("the solution of this model is too large for a float");
            return Err(error.help("change its units").into());
        }
        Ok(Solution { status, objective, values, exact, stop })
    }

    fn check_numbers(&self) -> Result<()> {
        let finite = |terms: &Terms| terms.iter().all(|term| term.1.is_finite());
        let numeric =
            |range: &Interval| !range.low.float().is_nan() && !range.high.float().is_nan();
        let objective = !finite(&self.objective) || !self.constant.is_finite();
        let rows = self.rows.iter().filter(|row| !finite(&row.terms) || !numeric(&row.range));
        let variables = self.variables.iter().filter(|variable| !numeric(&variable.range));
        let places = (objective.then(|| "the objective".to_owned()).into_iter())
            .chain(rows.map(|row| format!("the constraint `{}`", row.name)))
            .chain(variables.map(|variable| format!("the range of `{}`", variable.name)));
        let mistake =
            |place| Diagnostic::error(format!("{place} holds a number that is not finite"));
        Error::check(places.map(mistake).collect()).map(drop)
    }
}
