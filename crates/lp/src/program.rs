//! A model as the solvers see it: no names, always minimising, and with whole limits for integers.

use super::model::{Interval, Model, Terms};
use super::number::{Number, common_step};
use num_rational::BigRational;
use num_traits::One;

#[derive(Clone)]
pub(super) struct Program {
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

#[derive(Clone)]
pub(super) struct Column {
    pub cost: Number,
    pub range: Interval,
    pub integer: bool,
}

#[derive(Clone)]
pub(super) struct Row {
    pub terms: Terms,
    pub range: Interval,
}

/// Further bounds on the first columns, each whole or infinite.
pub(super) type Imposed = [(f64, f64)];

/// What a floating-point solver takes for an optimum. Nothing in it is trusted.
#[derive(Clone)]
pub(super) struct Estimate {
    pub point: Vec<f64>,
    /// Each row's dual value: positive where its lower limit binds.
    pub prices: Vec<f64>,
}

impl Program {
    /// Returns `None` if a single range already makes the model infeasible.
    pub(super) fn new(model: &Model) -> Option<Self> {
        let one = BigRational::one();
        let columns = model.variables.iter().map(|variable| {
            let range = &variable.range;
            let range = if variable.integer { range.multiples_of(&one) } else { range.clone() };
            Column { cost: Number::default(), range, integer: variable.integer }
        });
        let mut columns: Vec<_> = columns.collect();
        for (index, cost) in &model.objective {
            columns[*index].cost = if model.maximize { -cost } else { cost.clone() };
        }
        let mut rows = Vec::new();
        for row in &model.rows {
            // Branching would never end on `2x - 2y = 1`; this empties its range.
            let whole = row.terms.iter().all(|term| columns[term.0].integer);
            let step = whole.then(|| common_step(row.terms.iter().map(|term| &term.1))).flatten();
            let range =
                step.map_or_else(|| row.range.clone(), |step| row.range.multiples_of(&step));
            if range.is_empty() || row.terms.is_empty() && !range.contains(&Number::default()) {
                return None;
            } else if !row.terms.is_empty() {
                rows.push(Row { terms: row.terms.clone(), range });
            }
        }
        columns.iter().all(|column| !column.range.is_empty()).then_some(Self { columns, rows })
    }

    /// Each column's range under further bounds.
    pub(super) fn ranges(&self, imposed: &Imposed) -> Vec<Interval> {
        let mut ranges: Vec<_> = self.columns.iter().map(|column| column.range.clone()).collect();
        for (range, &(low, high)) in ranges.iter_mut().zip(imposed) {
            range.narrow(Interval::of(low..=high));
        }
        ranges
    }

    /// The same rows at no cost, so that any solution is an optimum.
    pub(super) fn costless(&self) -> Self {
        let mut program = self.clone();
        program.columns.iter_mut().for_each(|column| column.cost = Number::default());
        program
    }

    /// The program that breaks these rows least. It always has an optimum, which is above 0 just
    /// when this one is infeasible.
    pub(super) fn elastic(&self) -> Self {
        let Self { mut columns, mut rows } = self.costless();
        for row in &mut rows {
            for (end, sign) in [(&row.range.low, 1.0), (&row.range.high, -1.0)] {
                if end.is_finite() {
                    row.terms.push((columns.len(), sign.into()));
                    let range = Interval::of(0.0..);
                    columns.push(Column { cost: 1.0.into(), range, integer: false });
                }
            }
        }
        Self { columns, rows }
    }

    /// The program over directions that can be followed for ever. It always has an optimum, which
    /// is below 0 just when the cost can fall without end from any solution.
    pub(super) fn rays(&self, imposed: &Imposed) -> Self {
        let cone = |range: &Interval, open: f64| {
            let end = |end: &Number| if end.is_finite() { 0.0 } else { open };
            Interval::of(-end(&range.low)..=end(&range.high))
        };
        let mut program = self.clone();
        for (column, range) in program.columns.iter_mut().zip(self.ranges(imposed)) {
            column.range = cone(&range, 1.0);
        }
        program.rows.iter_mut().for_each(|row| row.range = cone(&row.range, f64::INFINITY));
        program
    }

    /// The cost at a point, roughly.
    pub(super) fn cost_at(&self, point: &[f64]) -> f64 {
        self.columns.iter().zip(point).map(|(column, value)| column.cost.float() * value).sum()
    }

    /// Each column's cost less its rows' prices, roughly, with the total size of those terms.
    pub(super) fn reduced_costs(&self, prices: &[f64], with_costs: bool) -> Vec<(f64, f64)> {
        let cost = |column: &Column| if with_costs { column.cost.float() } else { 0.0 };
        let mut sums: Vec<_> = self.columns.iter().map(cost).map(|c| (c, c.abs())).collect();
        for (row, price) in self.rows.iter().zip(prices).filter(|pair| *pair.1 != 0.0) {
            for (index, by) in &row.terms {
                let term = price * by.float();
                sums[*index] = (sums[*index].0 - term, sums[*index].1 + term.abs());
            }
        }
        sums
    }
}
