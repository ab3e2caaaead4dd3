//! Lookups by computed keys, parts of compounds and ranges.
//!
//! Invariant: a row is passed over only if some literal of the body is false for it. A row for
//! which a key has no result is [`ODD`], and is visited, so that its warning is not lost.

use super::Evaluator;
use super::arithmetic::{Operand, integer};
use super::interval::{self, EXACT, Interval, ordinary, value};
use super::meaning::take_apart;
use crate::plan::{Limit, Narrow, Plan, SortKey};
use crate::store::{Extent, LEVELS, ODD, Relation, Runs, Sorted, Values, Word, mix};

/// With terms below this, a sum has a result for every small integer in place of its unknown.
const MODEST: u64 = 1 << 40;

/// A key that is in the order of the numbers.
#[inline]
fn number_key(number: f64) -> u64 {
    let bits = (number + 0.0).to_bits();
    if bits >> 63 == 0 { bits | 1 << 63 } else { !bits }
}

#[inline]
fn number_of(key: u64) -> f64 {
    f64::from_bits(if key >> 63 == 1 { key ^ 1 << 63 } else { !key })
}

/// Equal values have equal keys, and so do `1` and `1.0`.
#[inline]
fn exact_key(operand: Operand) -> u64 {
    match operand {
        Operand::Int(int) => number_key(int as f64),
        Operand::Float(float) => number_key(float),
        Operand::Other(word) => number_key(f64::INFINITY) + u64::from(word.0),
    }
}

#[inline]
pub(super) fn hash(words: impl Iterator<Item = Word>) -> u32 {
    words.fold(0, |hash, word| mix(hash ^ u64::from(word.0))) as u32
}

/// Follows a sort key for one row after another.
pub(super) fn keying<'a>(
    sort_key: &'a SortKey,
    values: &'a Values,
) -> impl FnMut(&[Word], &mut [u64]) -> Option<u32> + 'a {
    let (mut slots, mut parts) = (sort_key.slots.clone(), Vec::new());
    move |row, keys| {
        slots[..row.len()].copy_from_slice(row);
        for (whole, shape, places) in &sort_key.splits {
            take_apart(values, slots[*whole], *shape, places.len(), &mut parts).then_some(())?;
            slots[places.clone()].copy_from_slice(&parts);
        }
        for (at, level) in sort_key.levels.iter().enumerate() {
            let found = value(level, &slots, values);
            match found.and_then(ordinary) {
                Some(number) => keys[at] = number_key(number),
                None if at < sort_key.exact => keys[at] = found.map_or(ODD, exact_key),
                None => {
                    // One limit can mention several levels, and then says nothing about any.
                    keys[sort_key.exact..].fill(ODD);
                    break;
                }
            }
        }
        Some(hash(sort_key.known.iter().map(|&slot| slots[slot])))
    }
}

pub(super) fn build<'s>(
    sorted: &'s Sorted,
    table: &Relation,
    by: &SortKey,
    values: &Values,
) -> &'s Runs {
    sorted.build(table.rows(), by.levels.len(), !by.known.is_empty(), &mut keying(by, values))
}

impl Evaluator<'_> {
    /// Makes the sorted copies that a prepared plan would wait for, and gives their number of rows.
    pub(super) fn sort_for(&self, plan: &Plan) -> usize {
        let mut rows = 0;
        for read in &plan.reads {
            let Some(narrow) = read.narrow.as_ref().filter(|it| it.by.solved.is_empty()) else {
                continue;
            };
            let table = &self.tables[read.atom.relation];
            let sorted = table.sorted(&narrow.name).expect("it was prepared");
            if sorted.built().is_none() {
                build(sorted, table, &narrow.by.sort_key, self.values);
                rows += table.len();
            }
        }
        rows
    }
}

/// Gives the solved columns their values, and says whether those are small integers. It cannot
/// tell if a known term is no modest integer.
#[inline(always)]
pub(super) fn put_solved(narrow: &Narrow, regs: &mut [Word]) -> Option<bool> {
    let mut small = true;
    for solved in &narrow.by.solved {
        let mut sum = 0;
        for (sign, term) in &solved.terms {
            sum += sign * integer(term, regs).filter(|it| it.unsigned_abs() < MODEST)?;
        }
        match Word::small(sum) {
            Some(word) => regs[solved.reg] = word,
            None => small = false,
        }
    }
    Some(small)
}

/// The keys that the rows must have, for the match in hand.
#[inline(never)]
pub(super) fn wanted(narrow: &Narrow, runs: &Runs, regs: &[Word], values: &Values) -> Extent {
    let (by, mut wanted) = (&narrow.by, [[0, ODD]; LEVELS]);
    for (expr, wanted) in by.exact.iter().zip(&mut wanted) {
        if let Some(operand) = value(expr, regs, values) {
            *wanted = [exact_key(operand); 2];
        }
    }
    let ranged = by.exact.len()..by.sort_key.levels.len();
    if ranged.is_empty() || runs.extent()[ranged.clone()].iter().any(|[low, high]| low > high) {
        return wanted;
    }
    let mut levels = runs.extent().map(|[low, high]| Interval(number_of(low), number_of(high)));
    for limit in &by.limits {
        interval::solve(limit, &mut levels, regs, values);
    }
    for level in ranged {
        wanted[level] = [number_key(levels[level].0), number_key(levels[level].1)];
    }
    wanted
}

/// The part of a range of integers in which the limits can hold.
pub(super) fn within(
    low: i64,
    high: i64,
    limits: &[Limit],
    regs: &[Word],
    values: &Values,
) -> (i64, i64) {
    let mut level = [Interval(low as f64, high as f64)];
    if limits.is_empty() || level[0].0 <= -EXACT || level[0].1 >= EXACT {
        return (low, high);
    }
    limits.iter().for_each(|limit| interval::solve(limit, &mut level, regs, values));
    (level[0].0.ceil() as i64, level[0].1.floor() as i64)
}
