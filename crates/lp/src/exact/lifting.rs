//! Solves square systems of whole numbers exactly, by Dixon's lifting.
//!
//! Elimination in fractions spends its time on ever longer numbers. Here the matrix is eliminated
//! once, modulo a prime, and that yields the solution digit by digit in the prime's base. Fractions
//! are guessed from the digits so far, and returned only once they have met every equation.

use super::modular::{Factors, PRIME, residue};
use super::{Fractions, Stop};
use crate::Deadline;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// A square matrix that has an inverse.
pub(super) struct Square<'a> {
    rows: Vec<Vec<(usize, &'a BigInt)>>,
    factors: Factors,
    deadline: Deadline,
}

impl<'a> Square<'a> {
    /// Each row lists its columns in rising order.
    pub(super) fn new(
        rows: Vec<Vec<(usize, &'a BigInt)>>,
        deadline: Deadline,
    ) -> Result<Self, Stop> {
        let reduced = rows.iter().map(|row| {
            row.iter().map(|&(at, by)| (at, residue(by))).filter(|entry| entry.1 != 0).collect()
        });
        let factors = Factors::new(reduced.collect(), &vec![0; rows.len()], deadline)?;
        // The simplex method keeps the determinant from 0, but it may be a multiple of the prime.
        let whole = factors.columns().count() == rows.len();
        whole.then_some(Self { rows, factors, deadline }).ok_or(Stop::Precision)
    }

    /// The values of the columns at which the rows add up to `sums`.
    pub(super) fn solve(&self, sums: &[BigInt]) -> Result<Fractions, Stop> {
        self.lift(&self.rows, sums, Factors::solve)
    }

    /// The weights of the rows at which the columns add up to `sums`.
    pub(super) fn solve_transposed(&self, sums: &[BigInt]) -> Result<Fractions, Stop> {
        let mut columns = vec![Vec::new(); self.rows.len()];
        for (index, row) in self.rows.iter().enumerate() {
            row.iter().for_each(|&(at, by)| columns[at].push((index, by)));
        }
        self.lift(&columns, sums, Factors::solve_transposed)
    }

    fn lift(
        &self,
        equations: &[Vec<(usize, &BigInt)>],
        sums: &[BigInt],
        solve: fn(&Factors, Vec<u64>) -> Vec<u64>,
    ) -> Result<Fractions, Stop> {
        let (mut left, mut digits, mut next_guess) = (sums.to_vec(), Vec::new(), 1);
        while !self.deadline.passed() {
            let digit = solve(&self.factors, left.iter().map(residue).collect());
            for (left, equation) in left.iter_mut().zip(equations) {
                take_away(left, equation, &digit);
                *left /= PRIME;
            }
            digits.push(digit);
            if digits.len() == next_guess {
                next_guess += next_guess.div_ceil(2);
                let meets = |guess: &Fractions| {
                    equations.iter().zip(sums).all(|(equation, sum)| {
                        let terms = equation.iter().map(|&(at, by)| by * &guess.over[at]);
                        terms.sum::<BigInt>() == sum * &guess.under
                    })
                };
                if let Some(found) = guess(&digits, self.deadline).filter(meets) {
                    return Ok(found);
                }
            }
        }
        Err(Stop::Time)
    }
}

/// Subtracts an equation's sum at `digit`, in machine words as far as they reach.
fn take_away(from: &mut BigInt, equation: &[(usize, &BigInt)], digit: &[u64]) {
    let mut sum = 0i128;
    for &(at, by) in equation {
        match by.to_i64().and_then(|by| sum.checked_add(i128::from(by) * i128::from(digit[at]))) {
            Some(more) => sum = more,
            None => *from -= by * digit[at],
        }
    }
    *from -= sum;
}

/// The short fractions that have these digits, lowest first, if there are any.
fn guess(digits: &[Vec<u64>], deadline: Deadline) -> Option<Fractions> {
    let modulus = BigInt::from(PRIME).pow(digits.len() as u32);
    let bits = modulus.bits() / 2 - 1;
    let (mut found, mut under) = (Vec::new(), BigInt::one());
    for index in 0..digits[0].len() {
        let value = digits.iter().rev().fold(BigInt::ZERO, |high, low| high * PRIME + low[index]);
        // Once `under` holds every denominator, this takes one step of Euclid's at most.
        let (over, further) = short_fraction(value * &under % &modulus, &modulus, bits);
        under *= &further;
        if under.bits() > bits || index % 64 == 63 && deadline.passed() {
            return None;
        }
        found.push((over, further));
    }
    let mut later = BigInt::one();
    for (over, further) in found.iter_mut().rev() {
        *over *= &later;
        later *= &*further;
    }
    Some(Fractions { over: found.into_iter().map(|pair| pair.0).collect(), under })
}

/// A numerator of at most `bits` bits, and a positive denominator, whose quotient is `value`.
fn short_fraction(value: BigInt, modulus: &BigInt, bits: u64) -> (BigInt, BigInt) {
    let (mut last, mut now) = ((modulus.clone(), BigInt::zero()), (value, BigInt::one()));
    while now.0.bits() > bits {
        let (times, rest) = last.0.div_rem(&now.0);
        let next = (rest, last.1 - times * &now.1);
        last = std::mem::replace(&mut now, next);
    }
    if now.1.is_negative() { (-now.0, -now.1) } else { now }
}
