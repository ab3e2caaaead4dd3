//! Sparse Gaussian elimination modulo a prime, where no number grows and none is rounded.

use super::Stop;
use crate::Deadline;
use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(super) const PRIME: u64 = (1 << 62) - 57;

/// Indexes in rising order, each with a residue other than 0.
pub(super) type Sparse = Vec<(usize, u64)>;

pub(super) fn residue(number: &BigInt) -> u64 {
    let next = |high: u64, low| ((u128::from(high) << 64 | u128::from(low)) % PRIME as u128) as u64;
    let size = number.iter_u64_digits().rev().fold(0, next);
    if number.sign() == Sign::Minus { less(0, size) } else { size }
}

fn product(a: u64, b: u64) -> u64 {
    (u128::from(a) * u128::from(b) % PRIME as u128) as u64
}

fn less(a: u64, b: u64) -> u64 {
    if a >= b { a - b } else { a + PRIME - b }
}

fn inverse(a: u64) -> u64 {
    (a as i64).extended_gcd(&(PRIME as i64)).x.rem_euclid(PRIME as i64) as u64
}

struct Pivot {
    row: usize,
    column: usize,
    inverse: u64,
    /// The rest of the pivot's row.
    rest: Sparse,
    /// How many times the pivot's row was taken from each other row.
    multiples: Sparse,
}

/// The elimination of a matrix. Its pivots' rows and columns are a square that has an inverse.
pub(super) struct Factors(Vec<Pivot>);

impl Factors {
    /// Eliminates as many columns as are independent: those of lower rank first, and among them
    /// the one with the fewest entries, which keeps the rows sparse.
    pub(super) fn new(
        mut rows: Vec<Sparse>,
        ranks: &[u8],
        deadline: Deadline,
    ) -> Result<Self, Stop> {
        // The rows that hold each column, and some that no longer do.
        let mut holders = vec![Vec::new(); ranks.len()];
        for (index, row) in rows.iter().enumerate() {
            row.iter().for_each(|entry| holders[entry.0].push(index));
        }
        let mut counts: Vec<_> = holders.iter().map(Vec::len).collect();
        let key = |column: usize, count: usize| Reverse((ranks[column], count, column));
        let held = (0..ranks.len()).filter(|&column| counts[column] > 0);
        let mut queue: BinaryHeap<_> = held.map(|column| key(column, counts[column])).collect();
        let (mut pivots, mut merged) = (Vec::new(), Vec::new());
        while let Some(Reverse((_, count, column))) = queue.pop() {
            if count != counts[column] || count == 0 {
                continue;
            } else if count > 1 && deadline.passed() {
                return Err(Stop::Time);
            }
            let mut others = std::mem::take(&mut holders[column]);
            others.sort_unstable_by_key(|&row| (rows[row].len(), row));
            let mut entries = others.into_iter().filter_map(|row| {
                let at = rows[row].binary_search_by_key(&column, |entry| entry.0).ok()?;
                Some((row, rows[row].remove(at).1))
            });
            let (row, lead) = entries.next().expect("the column has an entry");
            let inverse = inverse(lead);
            let multiples: Sparse = entries.map(|(row, by)| (row, product(by, inverse))).collect();
            let rest = std::mem::take(&mut rows[row]);
            for &(other, times) in &multiples {
                let mut old = rows[other].iter().copied().peekable();
                for &(at, by) in &rest {
                    merged.extend(std::iter::from_fn(|| old.next_if(|entry| entry.0 < at)));
                    let before = old.next_if(|entry| entry.0 == at).map_or(0, |entry| entry.1);
                    let after = less(before, product(times, by));
                    if before == 0 {
                        holders[at].push(other);
                        counts[at] += 1;
                    }
                    if after == 0 { counts[at] -= 1 } else { merged.push((at, after)) }
                }
                merged.extend(old);
                rows[other].clear();
                rows[other].append(&mut merged);
            }
            counts[column] = 0;
            for &(at, _) in &rest {
                counts[at] -= 1;
                queue.push(key(at, counts[at]));
            }
            pivots.push(Pivot { row, column, inverse, rest, multiples });
        }
        Ok(Self(pivots))
    }

    /// The columns that were eliminated.
    pub(super) fn columns(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|pivot| pivot.column)
    }

    /// The values of the columns at which the rows add up to `sums`.
    pub(super) fn solve(&self, mut sums: Vec<u64>) -> Vec<u64> {
        for pivot in &self.0 {
            let sum = sums[pivot.row];
            spread(&mut sums, &pivot.multiples, sum);
        }
        let mut values = vec![0; sums.len()];
        for pivot in self.0.iter().rev() {
            let left = gather(sums[pivot.row], &pivot.rest, &values);
            values[pivot.column] = product(left, pivot.inverse);
        }
        values
    }

    /// The weights of the rows at which the columns add up to `sums`.
    pub(super) fn solve_transposed(&self, mut sums: Vec<u64>) -> Vec<u64> {
        let mut weights = vec![0; sums.len()];
        for pivot in &self.0 {
            weights[pivot.row] = product(sums[pivot.column], pivot.inverse);
            spread(&mut sums, &pivot.rest, weights[pivot.row]);
        }
        for pivot in self.0.iter().rev() {
            weights[pivot.row] = gather(weights[pivot.row], &pivot.multiples, &weights);
        }
        weights
    }
}

fn spread(from: &mut [u64], entries: &Sparse, times: u64) {
    if times != 0 {
        entries.iter().for_each(|&(at, by)| from[at] = less(from[at], product(by, times)));
    }
}

fn gather(from: u64, entries: &Sparse, values: &[u64]) -> u64 {
    entries.iter().fold(from, |left, &(at, by)| less(left, product(by, values[at])))
}
