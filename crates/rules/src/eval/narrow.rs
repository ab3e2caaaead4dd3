//! Lookups by computed keys, parts of compounds and ranges.
//!
//! Invariant: a row is passed over only if some literal of the body is false for it. A row for
//! which a key has no result is [`ODD`], and is visited, so that its warning is not lost.

use super::Evaluator;
use super::arithmetic::{Operand, integer};
use super::interval::{self, EXACT, Interval, ordinary, value};
use super::machine::Machine;
use super::setup::Flow;
use super::structures::take_apart;
use crate::plan::{Limit, Narrow, Op, Plan, SortKey};
use crate::settings::Optimisation;
use crate::store::{Extent, LEVELS, ODD, Relation, Runs, Sorted, Values, Word, mix};

/// Sorting a row costs about as much as visiting this many.
const SORTING: usize = 4;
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
fn hash(words: impl Iterator<Item = Word>) -> u32 {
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

fn build<'s>(sorted: &'s Sorted, table: &Relation, by: &SortKey, values: &Values) -> &'s Runs {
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

impl<'a> Machine<'a> {
    #[inline(never)]
    pub fn narrow(&mut self, narrow: &'a Narrow, rest: &'a [Op]) -> Flow {
        let setup = self.setup;
        let table = &setup.tables[setup.plan.reads[narrow.read].atom.relation];
        let solved = &narrow.by.solved;
        if !solved.is_empty() && solved.iter().all(|solved| table.has_integers(solved.column)) {
            match self.put_solved(narrow) {
                Some(true) => return self.run(rest),
                Some(false) => return Ok(()),
                None => {}
            }
        }
        let sorted = table.sorted(&narrow.name).expect("it was prepared");
        let (sort_key, runs) = (&narrow.by.sort_key, sorted.built());
        let patient =
            || solved.is_empty() && setup.budget.settings.uses(Optimisation::SmallJobsInline);
        if runs.is_none() && patient() && sorted.miss(0) < SORTING * table.len() {
            let before = self.spent();
            let flow = self.run(rest);
            sorted.miss(self.spent() - before);
            return flow;
        }
        let runs = runs.unwrap_or_else(|| build(sorted, table, sort_key, &self.values));
        let (hash, wanted) =
            (hash(narrow.by.key.iter().map(|&reg| self.regs[reg])), self.wanted(narrow, runs));
        self.spend(4)?;
        sorted.search(hash, &wanted, |row| {
            self.spend(1)?;
            if self.put_all(&narrow.row, row) { self.run(&rest[narrow.plain..]) } else { Ok(()) }
        })
    }

    /// Gives the solved columns their values, and says whether those are small integers. It cannot
    /// tell if a known term is no modest integer.
    #[inline(always)]
    fn put_solved(&mut self, narrow: &Narrow) -> Option<bool> {
        let mut small = true;
        for solved in &narrow.by.solved {
            let mut sum = 0;
            for (sign, term) in &solved.terms {
                sum += sign * integer(term, &self.regs).filter(|it| it.unsigned_abs() < MODEST)?;
            }
            match Word::small(sum) {
                Some(word) => self.regs[solved.reg] = word,
                None => small = false,
            }
        }
        Some(small)
    }

    /// The keys that the rows must have, for the match in hand.
    #[inline(never)]
    fn wanted(&self, narrow: &Narrow, runs: &Runs) -> Extent {
        let (by, mut wanted) = (&narrow.by, [[0, ODD]; LEVELS]);
        for (expr, wanted) in by.exact.iter().zip(&mut wanted) {
            if let Some(operand) = value(expr, &self.regs, &self.values) {
                *wanted = [exact_key(operand); 2];
            }
        }
        let ranged = by.exact.len()..by.sort_key.levels.len();
        if ranged.is_empty() || runs.extent()[ranged.clone()].iter().any(|[low, high]| low > high) {
            return wanted;
        }
        let mut levels = runs.extent().map(|[low, high]| Interval(number_of(low), number_of(high)));
        for limit in &by.limits {
            interval::solve(limit, &mut levels, &self.regs, &self.values);
        }
        for level in ranged {
            wanted[level] = [number_key(levels[level].0), number_key(levels[level].1)];
        }
        wanted
    }

    /// The part of a range of integers in which the limits can hold.
    pub fn within(&self, low: i64, high: i64, limits: &[Limit]) -> (i64, i64) {
        let mut level = [Interval(low as f64, high as f64)];
        if limits.is_empty() || level[0].0 <= -EXACT || level[0].1 >= EXACT {
            return (low, high);
        }
        limits
            .iter()
            .for_each(|limit| interval::solve(limit, &mut level, &self.regs, &self.values));
        (level[0].0.ceil() as i64, level[0].1.floor() as i64)
    }
}
