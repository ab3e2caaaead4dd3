//! The simplex method with bounds, in whole numbers.
//!
//! The variables are the columns, and then each row's sum. Those outside the basis rest at a bound,
//! or at 0 if they have none. While any in the basis is out of bounds, the cost is how far they are
//! out. Every round works out its corner from nothing, so no answer rests on an earlier round.

use super::lifting::Square;
use super::modular::{Factors, residue};
use super::{Fractions, Stop};
use crate::Deadline;
use num_bigint::BigInt;
use num_traits::{Signed, Zero};

/// After this many pivots that do not move, Bland's rule takes over, which cannot go in circles.
const MOST_STALLS: usize = 20;

pub(super) struct Matrix {
    /// Each row lists its columns in rising order.
    pub rows: Vec<Vec<(usize, BigInt)>>,
    pub columns: usize,
}

#[derive(Clone)]
pub(super) struct Bounds {
    pub low: Option<BigInt>,
    pub high: Option<BigInt>,
}

impl Bounds {
    pub(super) fn is_empty(&self) -> bool {
        matches!((&self.low, &self.high), (Some(low), Some(high)) if low > high)
    }

    fn end(&self, high: bool) -> Option<&BigInt> {
        if high { self.high.as_ref() } else { self.low.as_ref() }
    }

    /// 1 if a fraction is above these bounds, -1 if it is below them, and otherwise 0.
    fn excess(&self, over: &BigInt, under: &BigInt) -> i8 {
        let above = self.high.as_ref().is_some_and(|high| *over > high * under);
        i8::from(above) - i8::from(self.low.as_ref().is_some_and(|low| *over < low * under))
    }
}

/// Where a variable would like to start.
pub(super) struct Preference {
    /// Its claim to the basis, of which 0 is the best. Every row's sum must have one.
    pub rank: Option<u8>,
    /// Whether it would otherwise rest at its upper bound.
    pub high: bool,
}

pub(super) enum End {
    Optimal(Fractions),
    Infeasible,
    Unbounded,
}

/// Minimises `costs` times the columns.
pub(super) fn solve(
    matrix: &Matrix,
    costs: &[BigInt],
    bounds: &[Bounds],
    preferences: &[Preference],
    deadline: Deadline,
) -> Result<End, Stop> {
    let mut resting = first_corner(matrix, bounds, preferences, deadline)?;
    let mut stalls = 0;
    loop {
        let basis = Basis::new(matrix, &resting, deadline)?;
        let values = basis.values(|at| resting[at].cloned().unwrap_or_default())?;
        let excess = |(bounds, over): (&Bounds, _)| bounds.excess(over, &values.under);
        let excess: Vec<_> = bounds.iter().zip(&values.over).map(excess).collect();
        let feasible = excess.iter().all(|&excess| excess == 0);
        let reduced = basis.reduced_costs(|at| match feasible {
            true => costs.get(at).cloned().unwrap_or_default(),
            false => excess[at].into(),
        })?;
        let mut gainful = (0..bounds.len()).filter(|&at| {
            !reduced[at].is_zero() && resting[at] != bounds[at].end(reduced[at].is_negative())
        });
        let entering = match stalls < MOST_STALLS {
            true => gainful.max_by_key(|&at| reduced[at].magnitude()),
            false => gainful.next(),
        };
        let Some(entering) = entering else {
            return Ok(if feasible { End::Optimal(values) } else { End::Infeasible });
        };
        let push = -reduced[entering].signum();
        let rates = basis.values(|at| if at == entering { push.clone() } else { BigInt::ZERO })?;
        // Each moving variable stops at the next bound in its way.
        let stops = rates.over.iter().enumerate().filter_map(|(at, rate)| {
            let rising = rate.is_positive();
            let returning = excess[at] == if rising { -1 } else { 1 };
            let stops = !rate.is_zero() && (returning || excess[at] == 0);
            let end = bounds[at].end(rising != returning).filter(|_| stops)?;
            Some((at, end, (end * &values.under - &values.over[at]).abs(), rate.abs()))
        });
        let first = stops.min_by(|a, b| (&a.2 * &b.3).cmp(&(&b.2 * &a.3)));
        let Some((leaving, end, distance, _)) = first else { return Ok(End::Unbounded) };
        stalls = if distance.is_zero() { stalls + 1 } else { 0 };
        resting[entering] = None;
        resting[leaving] = Some(end);
    }
}

/// Where each variable rests, or `None` for those of the basis that best meets the preferences.
fn first_corner<'a>(
    matrix: &Matrix,
    bounds: &'a [Bounds],
    preferences: &[Preference],
    deadline: Deadline,
) -> Result<Vec<Option<&'a BigInt>>, Stop> {
    static ZERO: BigInt = BigInt::ZERO;
    let rows = (matrix.columns..).zip(&matrix.rows).map(|(sum, row)| {
        // A sum that is sure of its place leaves its row out of the choice.
        let claims = row
            .iter()
            .filter(|term| preferences[sum].rank > Some(0) && preferences[term.0].rank.is_some());
        let entries = claims.map(|(at, by)| (*at, residue(by))).filter(|entry| entry.1 != 0);
        entries.chain([(sum, 1)]).collect()
    });
    let ranks: Vec<_> =
        preferences.iter().map(|preference| preference.rank.unwrap_or(u8::MAX)).collect();
    let rest = |(bounds, preference): (&'a Bounds, &Preference)| {
        bounds.end(preference.high).or(bounds.end(!preference.high)).or(Some(&ZERO))
    };
    let mut resting: Vec<_> = bounds.iter().zip(preferences).map(rest).collect();
    Factors::new(rows.collect(), &ranks, deadline)?.columns().for_each(|at| resting[at] = None);
    Ok(resting)
}

/// The columns in the basis, and the equally many rows whose sums are not.
struct Basis<'a> {
    matrix: &'a Matrix,
    columns: Vec<usize>,
    rows: Vec<usize>,
    square: Square<'a>,
}

impl<'a> Basis<'a> {
    fn new(
        matrix: &'a Matrix,
        resting: &[Option<&BigInt>],
        deadline: Deadline,
    ) -> Result<Self, Stop> {
        let (of_columns, of_rows) = resting.split_at(matrix.columns);
        let columns: Vec<_> =
            (0..of_columns.len()).filter(|&at| of_columns[at].is_none()).collect();
        let rows: Vec<_> = (0..of_rows.len()).filter(|&at| of_rows[at].is_some()).collect();
        let square = rows.iter().map(|&row| {
            let terms = matrix.rows[row].iter();
            terms.filter_map(|(at, by)| Some((columns.binary_search(at).ok()?, by))).collect()
        });
        let square = Square::new(square.collect(), deadline)?;
        Ok(Self { matrix, columns, rows, square })
    }

    fn sum(&self, row: usize, values: &[BigInt]) -> BigInt {
        let terms = self.matrix.rows[row].iter().filter(|term| !values[term.0].is_zero());
        terms.map(|(at, by)| by * &values[*at]).sum()
    }

    /// Every variable's value, given those outside the basis. `given` is 0 for the others.
    fn values(&self, given: impl Fn(usize) -> BigInt) -> Result<Fractions, Stop> {
        let mut over: Vec<_> = (0..self.matrix.columns).map(&given).collect();
        let left = |&row: &usize| given(self.matrix.columns + row) - self.sum(row, &over);
        let solved = self.square.solve(&self.rows.iter().map(left).collect::<Vec<_>>())?;
        over.iter_mut().for_each(|value| *value *= &solved.under);
        self.columns.iter().zip(solved.over).for_each(|(&at, value)| over[at] = value);
        for row in 0..self.matrix.rows.len() {
            over.push(self.sum(row, &over));
        }
        Ok(Fractions { over, under: solved.under })
    }

    /// How the cost changes as each variable rises and the basis follows, times a positive number.
    /// A row's sum has a cost only if it is in the basis.
    fn reduced_costs(&self, cost: impl Fn(usize) -> BigInt) -> Result<Vec<BigInt>, Stop> {
        let Matrix { rows, columns } = self.matrix;
        let mut reduced: Vec<_> = (0..*columns).map(&cost).collect();
        for (row, cost) in rows.iter().zip((*columns..).map(&cost)).filter(|at| !at.1.is_zero()) {
            row.iter().for_each(|(at, by)| reduced[*at] += by * &cost);
        }
        let sums: Vec<_> = self.columns.iter().map(|&at| reduced[at].clone()).collect();
        let prices = self.square.solve_transposed(&sums)?;
        reduced.iter_mut().for_each(|cost| *cost *= &prices.under);
        reduced.resize(columns + rows.len(), BigInt::ZERO);
        for (&row, price) in self.rows.iter().zip(prices.over).filter(|at| !at.1.is_zero()) {
            rows[row].iter().for_each(|(at, by)| reduced[*at] -= by * &price);
            reduced[columns + row] = price;
        }
        Ok(reduced)
    }
}
