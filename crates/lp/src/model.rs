//! A linear program as its author states it.
//!
//! Building never fails: numbers are checked when the model is solved.

use super::TIME_LIMIT;
use super::number::Number;
use crate::{Diagnostic, Error, Result};
use num_rational::BigRational;
use rustc_hash::FxHashMap;
use std::ops::{Bound, RangeBounds};
use std::time::Duration;

/// A linear program. Its `Display` is lp_solve's LP format.
///
/// A variable exists from the first time it is named; it is continuous and at least 0 until told
/// otherwise. Ranges include both of their ends, however they are written. A float stands for the
/// decimal that it prints as, so three times `0.1` is exactly `0.3`.
#[derive(Clone, Debug)]
pub struct Model {
    pub(super) variables: Vec<Variable>,
    by_name: FxHashMap<String, usize>,
    pub(super) maximize: bool,
    pub(super) objective: Terms,
    pub(super) constant: Number,
    pub(super) rows: Vec<Row>,
    pub(super) sets: Vec<OrderedSet>,
    pub(super) comment: String,
    pub(super) time_limit: Duration,
    pub(super) warnings: Vec<Diagnostic>,
}

/// Variables with their coefficients: each variable once, in the model's order.
pub(super) type Terms = Vec<(usize, Number)>;

#[derive(Clone, Debug)]
pub(super) struct Variable {
    pub name: String,
    pub range: Interval,
    pub integer: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Row {
    pub name: String,
    pub terms: Terms,
    pub range: Interval,
}

/// A special ordered set: only `width` neighbouring members may differ from 0.
#[derive(Clone, Debug)]
pub(super) struct OrderedSet {
    pub members: Vec<usize>,
    pub width: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Interval {
    pub low: Number,
    pub high: Number,
}

impl Interval {
    pub(super) fn of(range: impl RangeBounds<f64>) -> Self {
        let end = |bound: Bound<&f64>, open: f64| match bound {
            Bound::Included(&value) | Bound::Excluded(&value) => value.into(),
            Bound::Unbounded => Number::from(open),
        };
        Self {
            low: end(range.start_bound(), f64::NEG_INFINITY),
            high: end(range.end_bound(), f64::INFINITY),
        }
    }

    /// Keeps only what is also inside `other`.
    pub(super) fn narrow(&mut self, other: Self) {
        if other.low > self.low {
            self.low = other.low;
        }
        if other.high < self.high {
            self.high = other.high;
        }
    }

    /// The narrowest range that holds the same multiples of `step`.
    pub(super) fn multiples_of(&self, step: &BigRational) -> Self {
        Self { low: self.low.rounded(step, true), high: self.high.rounded(step, false) }
    }

    pub(super) fn contains(&self, number: &Number) -> bool {
        self.low <= *number && *number <= self.high
    }

    /// Whether no finite number is inside.
    pub(super) fn is_empty(&self) -> bool {
        self.low > self.high
            || self.low.float() == f64::INFINITY
            || self.high.float() == f64::NEG_INFINITY
    }
}

impl Default for Model {
    fn default() -> Self {
        Self::new()
    }
}

impl Model {
    /// A model with no variables, which minimises 0.
    pub fn new() -> Self {
        Self {
            variables: Vec::new(),
            by_name: FxHashMap::default(),
            maximize: false,
            objective: Vec::new(),
            constant: Number::default(),
            rows: Vec::new(),
            sets: Vec::new(),
            comment: String::new(),
            time_limit: TIME_LIMIT,
            warnings: Vec::new(),
        }
    }

    /// Minimises `c·x` with `a x ≤ b` and `x ≥ 0`. The variables are named `x1`, `x2` and so on.
    ///
    /// ```
    /// use ludolog_lp::Model;
    ///
    /// let mut model = Model::from_matrix(&[[2.0, 2.0]], &[9.0], &[-1.0, 0.0])?;
    /// assert_eq!(model.integer("x1").solve()?.objective, Some(-4.0));
    /// # Ok::<(), ludolog_lp::Error>(())
    /// ```
    pub fn from_matrix(a: &[impl AsRef<[f64]>], b: &[f64], c: &[f64]) -> Result<Self> {
        let mut mistakes = Vec::new();
        if a.len() != b.len() {
            let message = format!("`a` has {} rows, but `b` has {} entries", a.len(), b.len());
            mistakes.push(Diagnostic::error(message));
        }
        for (number, length) in (1..).zip(a.iter().map(|row| row.as_ref().len())) {
            if length != c.len() {
                let message =
                    format!("row {number} of `a` has {length} entries, but `c` has {}", c.len());
                mistakes.push(Diagnostic::error(message));
            }
        }
        Error::check(mistakes)?;
        let names: Vec<_> = (1..=c.len()).map(|number| format!("x{number}")).collect();
        let mut model = Self::new();
        model.minimize(names.iter().zip(c.iter().copied()));
        for (number, (row, &limit)) in (1..).zip(a.iter().zip(b)) {
            let terms = names.iter().zip(row.as_ref().iter().copied());
            model.constrain(&format!("R{number}"), terms, ..=limit);
        }
        Ok(model)
    }

    /// Makes the objective the least value of a sum of variables times coefficients.
    pub fn minimize(
        &mut self,
        terms: impl IntoIterator<Item = (impl AsRef<str>, f64)>,
    ) -> &mut Self {
        (self.objective, self.constant, self.maximize) = (self.terms(terms), 0.0.into(), false);
        self
    }

    /// Makes the objective the greatest value of a sum of variables times coefficients.
    pub fn maximize(
        &mut self,
        terms: impl IntoIterator<Item = (impl AsRef<str>, f64)>,
    ) -> &mut Self {
        self.minimize(terms).maximize = true;
        self
    }

    /// Keeps a sum of variables times coefficients in a range: `..=4.0`, `1.0..` or `2.0..=2.0`.
    pub fn constrain(
        &mut self,
        name: &str,
        terms: impl IntoIterator<Item = (impl AsRef<str>, f64)>,
        range: impl RangeBounds<f64>,
    ) -> &mut Self {
        let terms = self.terms(terms);
        self.rows.push(Row { name: name.to_owned(), terms, range: Interval::of(range) });
        self
    }

    /// Replaces a variable's range. `..` lets it take any value, negative ones included.
    pub fn bound(&mut self, variable: &str, range: impl RangeBounds<f64>) -> &mut Self {
        let index = self.variable(variable);
        self.variables[index].range = Interval::of(range);
        self
    }

    /// Allows a variable only whole values.
    pub fn integer(&mut self, variable: &str) -> &mut Self {
        let index = self.variable(variable);
        self.variables[index].integer = true;
        self
    }

    /// Sets how long [`solve`](Self::solve) may run. The default is 60 s.
    pub fn time_limit(&mut self, limit: Duration) -> &mut Self {
        self.time_limit = limit;
        self
    }

    /// What [`parse`](Self::parse) accepted but found suspect.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Sets the comment that heads the LP text.
    #[doc(hidden)]
    pub fn comment(&mut self, text: String) -> &mut Self {
        self.comment = text;
        self
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The index of a variable, which is added if it is new.
    pub(super) fn variable(&mut self, name: &str) -> usize {
        self.find(name).unwrap_or_else(|| {
            self.by_name.insert(name.to_owned(), self.variables.len());
            let range = Interval::of(0.0..);
            self.variables.push(Variable { name: name.to_owned(), range, integer: false });
            self.variables.len() - 1
        })
    }

    fn terms(&mut self, terms: impl IntoIterator<Item = (impl AsRef<str>, f64)>) -> Terms {
        merged(
            terms.into_iter().map(|(name, by)| (self.variable(name.as_ref()), by.into())).collect(),
        )
    }
}

/// Adds up the coefficients of each variable, and drops those that come to 0.
pub(super) fn merged(mut terms: Terms) -> Terms {
    terms.sort_by_key(|term| term.0);
    terms.dedup_by(|next, first| {
        let same = next.0 == first.0;
        if same {
            first.1 = &first.1 + &next.1;
        }
        same
    });
    terms.retain(|term| !term.1.is_zero());
    terms
}
