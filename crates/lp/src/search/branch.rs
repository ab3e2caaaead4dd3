//! Chooses where to divide a region. Any choice is sound; a good one keeps the tree small.

use super::region::Region;
use crate::model::OrderedSet;
use crate::number::LARGEST_WHOLE;
use crate::program::Program;

/// A value this near to a whole number, or to a bound, is taken for it until checked exactly.
pub(super) const TOLERANCE: f64 = 1e-6;

pub(super) enum Split<'a> {
    /// An integer is at most `floor`, or above it. It lies `part` of the way between.
    Integer { column: usize, floor: f64, part: f64 },
    /// One of two runs of a set's members is all 0.
    Set([&'a [usize]; 2]),
}

impl OrderedSet {
    /// If the live members lie too far apart, two runs of members of which one must be all 0.
    pub(super) fn split(&self, live: impl Fn(usize) -> bool) -> Option<Split<'_>> {
        let first = self.members.iter().position(|&member| live(member))?;
        let last = self.members.iter().rposition(|&member| live(member))?;
        let gap = (last - first).checked_sub(self.width)?;
        let middle = first + gap / 2;
        Some(Split::Set([&self.members[..=middle], &self.members[middle + self.width..]]))
    }
}

/// The total and the count of some rises in cost.
type Tally = (f64, f64);

/// How much the cost has risen for each unit that a column was pushed down, and up.
pub(super) struct History {
    columns: Vec<[Tally; 2]>,
    all: Tally,
}

impl History {
    pub(super) fn new(columns: usize) -> Self {
        Self { columns: vec![Default::default(); columns], all: (1e-6, 1.0) }
    }

    pub(super) fn record(&mut self, column: usize, upwards: bool, rise: f64) {
        for tally in [&mut self.columns[column][usize::from(upwards)], &mut self.all] {
            *tally = (tally.0 + rise.max(0.0), tally.1 + 1.0);
        }
    }

    /// The split of a fractional integer that promises to raise the cost most on both sides.
    pub(super) fn split(
        &self,
        program: &Program,
        region: &Region,
        point: &[f64],
    ) -> Option<Split<'static>> {
        let usual = self.all.0 / self.all.1;
        let rise = |(total, count): Tally| if count > 0.0 { total / count } else { usual };
        let choices = point.iter().enumerate().filter_map(|(column, &value)| {
            let ((low, high), floor) = (region.0[column], value.floor());
            let (part, [down, up]) = (value - floor, self.columns[column].map(rise));
            let divides = low <= floor && floor < high && floor.abs() < LARGEST_WHOLE;
            let useful =
                program.columns[column].integer && divides && part.min(1.0 - part) > TOLERANCE;
            let score = (down * part).max(1e-6 * usual) * (up * (1.0 - part)).max(1e-6 * usual);
            useful.then_some((score, Split::Integer { column, floor, part }))
        });
        choices.max_by(|a, b| a.0.total_cmp(&b.0)).map(|choice| choice.1)
    }
}
