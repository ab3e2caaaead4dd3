//! Solves a program exactly, with integers taken for continuous.
//!
//! An estimate only chooses the corner where the simplex method starts. Usually that corner is the
//! optimum, and confirming it takes two systems of equations. If not, the method pivots on.

mod lifting;
mod modular;
mod simplex;
mod start;

use super::Deadline;
use super::number::Number;
use super::program::{Estimate, Imposed, Program};
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Zero};
use simplex::{Bounds, Matrix};

/// Why work stopped without an answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stop {
    Time,
    /// Some number is beyond what the search can represent.
    Precision,
}

/// Fractions over one positive denominator. They are not in lowest terms, which would cost more
/// than finding them.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Fractions {
    pub over: Vec<BigInt>,
    pub under: BigInt,
}

impl Fractions {
    fn of(fractions: &[BigRational]) -> Self {
        let under = common_denominator(fractions.iter());
        Self { over: fractions.iter().map(|each| times(each, &under)).collect(), under }
    }

    /// One fraction, in lowest terms.
    pub(super) fn get(&self, index: usize) -> BigRational {
        BigRational::new(self.over[index].clone(), self.under.clone())
    }

    /// The float that is nearest to one fraction.
    pub(super) fn float(&self, index: usize) -> f64 {
        let fraction = BigRational::new_raw(self.over[index].clone(), self.under.clone());
        num_traits::ToPrimitive::to_f64(&fraction).expect("the denominator is not 0") + 0.0
    }

    pub(super) fn is_zero(&self, index: usize) -> bool {
        self.over[index].is_zero()
    }
}

fn common_denominator<'a>(fractions: impl Iterator<Item = &'a BigRational>) -> BigInt {
    let parts = fractions.filter(|fraction| !fraction.is_integer());
    parts.fold(BigInt::one(), |common, fraction| common.lcm(fraction.denom()))
}

/// A fraction times a multiple of its denominator.
fn times(fraction: &BigRational, multiple: &BigInt) -> BigInt {
    multiple / fraction.denom() * fraction.numer()
}

/// A solution, with its cost.
#[derive(Clone, Debug)]
pub(super) struct Corner {
    pub values: Fractions,
    pub cost: BigRational,
}

pub(super) enum Verdict {
    Optimal(Corner),
    Infeasible,
    Unbounded,
}

/// A program in whole numbers. Each row has been multiplied by its denominators, and each value is
/// counted in parts so small that every bound is whole.
pub(super) struct Exact {
    matrix: Matrix,
    costs: Fractions,
    /// For each column, and then for each row's sum.
    bounds: Vec<Bounds>,
    /// How many parts make 1.
    parts: BigInt,
}

impl Exact {
    pub(super) fn new(program: &Program) -> Self {
        let end = |end: &Number| end.is_finite().then(|| end.exact());
        let columns = program.columns.iter();
        let mut ends: Vec<_> = columns.map(|at| [&at.range.low, &at.range.high].map(end)).collect();
        let mut rows = Vec::new();
        for row in &program.rows {
            let exact: Vec<_> = row.terms.iter().map(|term| term.1.exact()).collect();
            let Fractions { over, under } = Fractions::of(&exact);
            rows.push(row.terms.iter().map(|term| term.0).zip(over).collect());
            ends.push([&row.range.low, &row.range.high].map(|at| end(at).map(|at| at * &under)));
        }
        let parts = common_denominator(ends.iter().flatten().flatten());
        let whole = |ends: [Option<BigRational>; 2]| {
            let [low, high] = ends.map(|end| end.map(|end| times(&end, &parts)));
            Bounds { low, high }
        };
        let costs: Vec<_> = program.columns.iter().map(|column| column.cost.exact()).collect();
        Self {
            matrix: Matrix { rows, columns: program.columns.len() },
            costs: Fractions::of(&costs),
            bounds: ends.into_iter().map(whole).collect(),
            parts,
        }
    }

    /// Solves `program`, from which this was made, under further bounds.
    pub(super) fn solve(
        &self,
        program: &Program,
        imposed: &Imposed,
        estimate: Option<&Estimate>,
        deadline: Deadline,
    ) -> Result<Verdict, Stop> {
        let mut bounds = self.bounds.clone();
        for (bounds, &(low, high)) in bounds.iter_mut().zip(imposed) {
            let whole =
                |end: f64| end.is_finite().then(|| times(&Number::from(end).exact(), &self.parts));
            bounds.low = bounds.low.take().into_iter().chain(whole(low)).max();
            bounds.high = bounds.high.take().into_iter().chain(whole(high)).min();
        }
        if bounds.iter().any(Bounds::is_empty) {
            return Ok(Verdict::Infeasible);
        }
        let preferences = start::preferences(program, imposed, estimate);
        let end = simplex::solve(&self.matrix, &self.costs.over, &bounds, &preferences, deadline)?;
        Ok(match end {
            simplex::End::Infeasible => Verdict::Infeasible,
            simplex::End::Unbounded => Verdict::Unbounded,
            simplex::End::Optimal(mut values) => {
                values.over.truncate(self.matrix.columns);
                values.under *= &self.parts;
                let total = self.costs.over.iter().zip(&values.over).map(|(a, b)| a * b).sum();
                let cost = BigRational::new(total, &values.under * &self.costs.under);
                Verdict::Optimal(Corner { values, cost })
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::guide::Relaxation;
    use crate::{Model, TIME_LIMIT};

    #[test]
    fn the_estimate_never_changes_the_answer() {
        let mut optimal = 0;
        for seed in 0..60 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let names: Vec<_> = (0..rng.usize(2..12)).map(|at| format!("x{at}")).collect();
            let mut sum = || -> Vec<_> {
                names.iter().map(|name| (name, f64::from(rng.i8(-3..6) / 2) * 0.7)).collect()
            };
            let mut model = Model::new();
            model.maximize(sum()).bound("x0", ..).bound("x1", -1.5..=2.0);
            for row in 0..8 {
                // A limit of 0 makes corners at which pivots do not move.
                model.constrain("c", sum(), [-9.0, 0.0, 0.1][row % 3]..=[4.0, 7.3, 9.0][row % 3]);
            }
            let Some(program) = Program::new(&model) else { continue };
            let deadline = Deadline::after(TIME_LIMIT);
            let cost = |estimate: Option<&Estimate>| match Exact::new(&program)
                .solve(&program, &[], estimate, deadline)
                .unwrap()
            {
                Verdict::Optimal(corner) => Ok(corner.cost),
                other => Err(matches!(other, Verdict::Unbounded)),
            };
            let mut noise = |count| (0..count).map(|_| f64::from(rng.i8(-1..2))).collect();
            let wrong = Estimate { point: noise(names.len()), prices: noise(program.rows.len()) };
            let right = Relaxation::new(&program, &[], deadline).ok().map(|found| found.estimate);
            let plain = cost(None);
            assert_eq!([cost(Some(&wrong)), cost(right.as_ref())], [plain.clone(), plain.clone()]);
            assert_eq!(plain.is_ok(), right.is_some(), "{model}");
            optimal += usize::from(plain.is_ok());
        }
        assert!(optimal > 20, "{optimal}");
    }
}
