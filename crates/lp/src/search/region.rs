//! A range for each variable, and the reasoning in floats that shrinks it.
//!
//! Invariant: nothing here removes a solution whose cost is within the cutoff. Every sum is widened
//! by more than its round-off can be, so these are proofs, though they may fail to be found.

use crate::model::Terms;
use crate::number::{LARGEST_WHOLE, Number};
use crate::program::{Program, Row};

/// Ranges can creep for ever, so tightening stops after this many rounds.
const MOST_ROUNDS: usize = 4;

/// Products of three numbers of these sizes neither overflow nor underflow.
const TAME: std::ops::RangeInclusive<f64> = 1e-90..=1e90;

/// No solution is left.
pub(super) struct Empty;

/// An integer's ends are whole. Those of other variables only enclose what is left.
#[derive(Clone)]
pub(super) struct Region(pub Vec<(f64, f64)>);

/// A sum in floats of products of a few numbers, each of which may itself be rounded.
#[derive(Clone, Copy, Default)]
struct Sum {
    total: f64,
    size: f64,
    terms: usize,
    /// How many terms have no lower end, and are left out of `total`.
    open: usize,
}

impl Sum {
    fn add(&mut self, term: f64) {
        if term.is_finite() {
            (self.total, self.size) = (self.total + term, self.size + term.abs());
            self.terms += 1;
        } else {
            self.open += 1;
        }
    }

    /// A float that the true total of the finite terms is not below.
    fn least(self) -> f64 {
        self.total - round_off(self.terms, self.size)
    }
}

/// Over twice the most that a sum can be out by, which leaves room for a few more operations.
fn round_off(terms: usize, size: f64) -> f64 {
    (terms + 8) as f64 * f64::EPSILON * size
}

/// Whether the numbers of a program are such that the proofs here hold.
pub(super) fn is_tame(program: &Program) -> bool {
    let tame = |number: &Number| {
        number.is_zero() || !number.is_finite() || TAME.contains(&number.float().abs())
    };
    let columns = program.columns.iter().flat_map(|at| [&at.cost, &at.range.low, &at.range.high]);
    let limits = program.rows.iter().flat_map(|row| [&row.range.low, &row.range.high]);
    let terms = program.rows.iter().flat_map(|row| &row.terms).map(|term| &term.1);
    columns.chain(limits).chain(terms).all(tame)
}

impl Region {
    pub(super) fn new(program: &Program) -> Self {
        let ranges = program.columns.iter().map(|column| &column.range);
        Self(ranges.map(|range| (range.low.enclosure().0, range.high.enclosure().1)).collect())
    }

    pub(super) fn is_zero(&self, column: usize) -> bool {
        self.0[column] == (0.0, 0.0)
    }

    pub(super) fn narrow(&mut self, column: usize, low: f64, high: f64) -> Result<(), Empty> {
        let ends = &mut self.0[column];
        *ends = (ends.0.max(low), ends.1.min(high));
        if ends.0 > ends.1 { Err(Empty) } else { Ok(()) }
    }

    /// The bounds that a relaxation must heed. The others follow from its rows.
    pub(super) fn imposed(&self, program: &Program) -> Vec<(f64, f64)> {
        let kept = |end: f64, open: f64| if end.abs() <= LARGEST_WHOLE { end } else { open };
        let ends = self.0.iter().enumerate().map(|(at, &(low, high))| {
            match program.columns[at].integer || self.is_zero(at) {
                true => (kept(low, f64::NEG_INFINITY), kept(high, f64::INFINITY)),
                false => (f64::NEG_INFINITY, f64::INFINITY),
            }
        });
        ends.collect()
    }

    /// The least value of a column times a coefficient.
    fn least(&self, column: usize, by: f64) -> f64 {
        if by == 0.0 {
            0.0
        } else {
            by * if by > 0.0 { self.0[column].0 } else { self.0[column].1 }
        }
    }

    /// Shrinks the ranges by each row, and by a cutoff on the cost.
    pub(super) fn propagate(&mut self, program: &Program, cutoff: f64) -> Result<(), Empty> {
        for _ in 0..MOST_ROUNDS {
            let costs = program.columns.iter().map(|column| column.cost.float()).enumerate();
            let mut moved = self.tighten(program, costs.filter(|term| term.1 != 0.0), cutoff)?;
            for Row { terms, range } in &program.rows {
                moved |= self.tighten(program, signed(terms, 1.0), range.high.float())?;
                moved |= self.tighten(program, signed(terms, -1.0), -range.low.float())?;
            }
            if !moved {
                break;
            }
        }
        Ok(())
    }

    /// Keeps a sum at or below `limit`, and says whether any range shrank by enough to matter.
    fn tighten(
        &mut self,
        program: &Program,
        terms: impl Iterator<Item = (usize, f64)> + Clone,
        limit: f64,
    ) -> Result<bool, Empty> {
        if limit == f64::INFINITY {
            return Ok(false);
        }
        let mut sum = Sum::default();
        sum.add(-limit);
        terms.clone().for_each(|(at, by)| sum.add(self.least(at, by)));
        let (slack, mut moved) = (-sum.least(), false);
        if sum.open == 0 && slack < 0.0 {
            return Err(Empty);
        }
        for (at, by) in terms.take_while(|_| sum.open <= 1) {
            let (least, (low, high)) = (self.least(at, by), self.0[at]);
            if sum.open == 1 && !least.is_finite() {
                moved |= self.cap(program, at, by, slack)?;
            } else if sum.open == 0 && slack < by.abs() * (high - low) {
                moved |= self.cap(program, at, by, slack + least)?;
            }
        }
        Ok(moved)
    }

    /// Keeps a column times a coefficient at or below `limit`.
    fn cap(&mut self, program: &Program, at: usize, by: f64, limit: f64) -> Result<bool, Empty> {
        let end = limit / by.abs();
        // The margin covers the division, and keeps ends away from the tiny sizes that are not tame.
        let end = ((end + 1e-12 * end.abs()) * 1e12).ceil() / 1e12;
        let end = if program.columns[at].integer { end.floor() } else { end + 1e-12 };
        let (low, high) = self.0[at];
        let before = if by > 0.0 { high } else { -low };
        if end.is_nan() || end >= before || end.abs() >= LARGEST_WHOLE {
            return Ok(false);
        }
        if by > 0.0 {
            self.narrow(at, low, end)?
        } else {
            self.narrow(at, -end, high)?
        }
        Ok(program.columns[at].integer || before - end >= (high - low) / 4.0)
    }

    /// Shrinks the ranges by the sum of the rows, each times its price. Any prices give a true
    /// consequence, and good ones a strong one. Without a cutoff, the costs are left out.
    pub(super) fn price(
        &mut self,
        program: &Program,
        prices: &[f64],
        cutoff: Option<f64>,
    ) -> Result<(), Empty> {
        let mut sum = Sum::default();
        sum.add(-cutoff.unwrap_or(0.0));
        let usable = program.rows.iter().zip(prices).map(|(row, &price)| {
            let end = if price > 0.0 { &row.range.low } else { &row.range.high };
            let usable = end.is_finite() && TAME.contains(&price.abs());
            if usable {
                sum.add(price * end.float());
            }
            if usable { price } else { 0.0 }
        });
        let reduced = program.reduced_costs(&usable.collect::<Vec<_>>(), cutoff.is_some());
        let enclose = |&(cost, size): &(f64, f64)| {
            let error = round_off(program.rows.len(), size);
            (cost - error, cost + error)
        };
        for (at, (below, above)) in reduced.iter().map(enclose).enumerate() {
            sum.add(self.least(at, below).min(self.least(at, above)));
        }
        let slack = -sum.least();
        if sum.open > 0 {
            return Ok(());
        } else if slack < 0.0 {
            return Err(Empty);
        }
        // An integer that leaves its cheaper end uses up slack at its reduced cost, or faster.
        for (at, (below, above)) in reduced.iter().map(enclose).enumerate() {
            let (low, high) = self.0[at];
            let steps = (slack / below.max(-above) * (1.0 + 1e-12)).floor();
            let exact = |from: f64| from.abs() + steps < LARGEST_WHOLE;
            if program.columns[at].integer && below > 0.0 && exact(low) {
                self.narrow(at, low, low + steps)?;
            } else if program.columns[at].integer && above < 0.0 && exact(high) {
                self.narrow(at, high - steps, high)?;
            }
        }
        Ok(())
    }

    /// A row that has the same solutions here as a one-sided `row`, but in which a switch, an integer
    /// from 0 to 1, counts for no more than it needs to. This is what tames `x <= 1e9 open`.
    pub(super) fn without_excess(&self, program: &Program, row: &Row) -> Option<Row> {
        let upper = row.range.high.is_finite();
        let sign = if upper { 1.0 } else { -1.0 };
        let mut limit = if upper { row.range.high.clone() } else { -&row.range.low };
        if upper == row.range.low.is_finite() {
            return None;
        }
        // The most by which the row can be broken, rounded up to a few digits.
        let mut sum = Sum::default();
        sum.add(limit.float());
        signed(&row.terms, -sign).for_each(|(at, by)| sum.add(self.least(at, by)));
        let most = -sum.least();
        let most = Number::parse(&format!("{:.5e}", most * 1.00001)).filter(|_| sum.open == 0)?;
        let switch = |at: usize| program.columns[at].integer && self.0[at] == (0.0, 1.0);
        let excessive =
            |(at, by): &(usize, Number)| switch(*at) && by.float().abs() > 1.01 * most.float();
        if !TAME.contains(&most.float()) || !row.terms.iter().any(excessive) {
            return None;
        }
        // The row holds for certain when such a switch is at its kinder end, and still will.
        let mut row = row.clone();
        for term in row.terms.iter_mut().filter(|term| excessive(term)) {
            let by = if upper { term.1.clone() } else { -&term.1 };
            if by.float() > 0.0 {
                limit = &(&limit - &by) + &most;
            }
            term.1 = if term.1.float() > 0.0 { most.clone() } else { -&most };
        }
        if upper {
            row.range.high = limit
        } else {
            row.range.low = -&limit
        }
        Some(row)
    }
}

fn signed(terms: &Terms, sign: f64) -> impl Iterator<Item = (usize, f64)> + Clone {
    terms.iter().map(move |(at, by)| (*at, sign * by.float()))
}
