//! Gathers shares as a source gives them, in either order or both, and checks that they agree.

use super::{Matchups, ROUNDING};
use crate::facts::{Roster, SpeciesId};
use crate::{Diagnostic, Error, Result};

/// The most entrants whose every share is kept in memory, at eight bytes each.
pub const MAX_ENTRANTS: usize = 5_000;

/// How many faulty pairs are named. The rest are counted.
const MOST_NAMED: usize = 5;

/// A cell that has not been given. It is not NaN, so that a share of NaN is seen to be wrong.
const MISSING: f64 = -1.0;

/// How many rows are settled together.
const STRIP: usize = 16;

/// Adds a place or a hint to the error about a pair, and is told whether the pair is missing.
type Explain<'a> = &'a dyn Fn([usize; 2], bool, Diagnostic) -> Diagnostic;

impl Matchups {
    /// Asks for the share of the earlier of each pair. One outside 0 to 1 is an error, and so are
    /// more than [`MAX_ENTRANTS`] entrants.
    pub fn from_fn(
        roster: &Roster,
        mut share: impl FnMut(SpeciesId, SpeciesId) -> f64,
    ) -> Result<Self> {
        let mut pairs = Pairs::new(roster)?;
        for one in roster.ids() {
            for other in roster.ids().skip(one.index() + 1) {
                pairs.give(one.index(), other.index(), share(one, other));
            }
        }
        pairs.finish(roster, &|_, _, error| error)
    }
}

/// The shares of every pair.
pub(crate) struct Pairs {
    count: usize,
    /// A row is made when it is first needed, so that it is still in the cache to be filled.
    cells: Vec<f64>,
    faults: Faults,
}

impl Pairs {
    pub fn new(roster: &Roster) -> Result<Self> {
        let count = roster.names().len();
        if count > MAX_ENTRANTS {
            let message =
                format!("{count} entrants are over the limit of 5,000 for a table of shares");
            return Err(Error::limit(message));
        }
        Ok(Self { count, cells: Vec::with_capacity(count * count), faults: Faults::default() })
    }

    /// A self-match is ignored.
    #[inline]
    pub fn give(&mut self, one: usize, other: usize, share: f64) {
        let at = one * self.count + other;
        if at >= self.cells.len() {
            self.make_rows(one + 1);
        }
        self.faults.fill(&mut self.cells[at], [one, other], share);
    }

    #[cold]
    fn make_rows(&mut self, rows: usize) {
        self.cells.resize(rows * self.count, MISSING);
    }

    pub fn finish(mut self, roster: &Roster, explain: Explain) -> Result<Matchups> {
        let (count, mut faults) = (self.count, Vec::new());
        self.make_rows(count);
        // A few rows at a time, so that their columns are read in whole lines of the cache.
        for top in (0..count).step_by(STRIP) {
            for other in top..count {
                for one in top..other.min(top + STRIP) {
                    let places = [one * count + other, other * count + one];
                    match settle(places.map(|at| self.cells[at])) {
                        Ok(shares) => [self.cells[places[0]], self.cells[places[1]]] = shares,
                        Err(fault) => faults.push(([one, other], fault)),
                    }
                }
            }
            faults.sort_unstable_by_key(|&(pair, _)| pair);
            faults.drain(..).for_each(|(pair, fault)| self.faults.add(pair, fault));
        }
        self.cells.iter_mut().step_by(count + 1).for_each(|cell| *cell = 0.5);
        self.faults.finish(roster, explain).map(|()| Matchups::of_shares(count, self.cells))
    }
}

/// The shares of one entrant.
pub(crate) struct Row {
    own: usize,
    /// For each opponent: the entrant's share, and the opponent's.
    cells: Vec<[f64; 2]>,
    faults: Faults,
}

impl Row {
    pub fn new(roster: &Roster, own: SpeciesId) -> Self {
        let cells = vec![[MISSING; 2]; roster.names().len()];
        Self { own: own.index(), cells, faults: Faults::default() }
    }

    /// One of the two must be the row's entrant.
    #[inline]
    pub fn give(&mut self, one: usize, other: usize, share: f64) {
        let (opponent, side) = if one == self.own { (other, 0) } else { (one, 1) };
        self.faults.fill(&mut self.cells[opponent][side], [one, other], share);
    }

    pub fn is_whole(&self) -> bool {
        self.cells.iter().enumerate().all(|(at, &cell)| at == self.own || cell != [MISSING; 2])
    }

    pub fn finish(mut self, roster: &Roster, explain: Explain) -> Result<Vec<f64>> {
        let share = |(other, &cell): (usize, _)| match other == self.own {
            true => 0.5,
            false => settle(cell)
                .map_err(|fault| self.faults.add([self.own, other], fault))
                .map_or(0.5, |[own, _]| own),
        };
        let shares = self.cells.iter().enumerate().map(share).collect();
        self.faults.finish(roster, explain).map(|()| shares)
    }
}

#[derive(Clone, Copy)]
enum Fault {
    Outside(f64),
    Twice([f64; 2]),
    Unequal([f64; 2]),
    Missing,
}

#[derive(Default)]
struct Faults {
    named: Vec<([usize; 2], Fault)>,
    count: usize,
}

impl Faults {
    #[cold]
    fn add(&mut self, pair: [usize; 2], fault: Fault) {
        self.count += 1;
        // One cause, such as a blank cell, leaves a whole row missing.
        let is_alike = |(other, earlier): &([usize; 2], Fault)| {
            matches!((earlier, fault), (Fault::Missing, Fault::Missing)) && other[0] == pair[0]
        };
        if self.named.len() < MOST_NAMED && !self.named.iter().any(is_alike) {
            self.named.push((pair, fault));
        }
    }

    /// A faulty share leaves NaN in its cell, so that its pair is reported once.
    #[inline]
    fn fill(&mut self, cell: &mut f64, pair: [usize; 2], share: f64) {
        if *cell == MISSING && (0.0..=1.0).contains(&share) && pair[0] != pair[1] {
            *cell = share;
        } else {
            self.refill(cell, pair, share);
        }
    }

    fn refill(&mut self, cell: &mut f64, pair: [usize; 2], share: f64) {
        if pair[0] == pair[1] || cell.is_nan() {
        } else if !(-ROUNDING..=1.0 + ROUNDING).contains(&share) {
            self.add(pair, Fault::Outside(share));
            *cell = f64::NAN;
        } else if *cell == MISSING {
            *cell = share.clamp(0.0, 1.0);
        } else if (*cell - share).abs() > ROUNDING {
            self.add(pair, Fault::Twice([cell.min(share), cell.max(share)]));
            *cell = f64::NAN;
        } else {
            // The order in which they come must not matter.
            *cell = cell.min(share.max(0.0));
        }
    }

    fn finish(mut self, roster: &Roster, explain: Explain) -> Result<()> {
        self.named.sort_by_key(|&(pair, _)| pair);
        let error = |&(pair, fault): &([usize; 2], Fault)| {
            let [one, other] = pair.map(|at| &roster.names()[at]);
            let error = Diagnostic::error(match fault {
                Fault::Missing => format!("there is no share for `{one}` against `{other}`"),
                Fault::Outside(share) => {
                    format!("the share of `{one}` against `{other}` is {share}, not from 0 to 1")
                }
                Fault::Twice([a, b]) => {
                    format!("`{one}` has two shares against `{other}`: {a} and {b}")
                }
                Fault::Unequal([a, b]) => format!(
                    "`{one}` has {a} against `{other}`, and `{other}` has {b} against `{one}`, \
                     which do not add up to 1"
                ),
            });
            explain(pair, matches!(fault, Fault::Missing), error)
        };
        let mut errors: Vec<_> = self.named.iter().map(error).collect();
        if self.count > errors.len() {
            errors.push(Diagnostic::error(format!("{} pairs are faulty in all", self.count)));
        }
        Error::check(errors).map(drop)
    }
}

/// Both shares of a pair, from whichever were given.
#[inline]
fn settle(given: [f64; 2]) -> Result<[f64; 2], Fault> {
    let shares = match given {
        [MISSING, MISSING] => return Err(Fault::Missing),
        [own, MISSING] => [own, 1.0 - own],
        [MISSING, other] => [1.0 - other, other],
        [own, other] => match (own + other - 1.0).abs() {
            gap if gap > ROUNDING => {
                if gap > slack(own) + slack(other) + ROUNDING {
                    return Err(Fault::Unequal(given));
                }
                [(1.0 + own - other) / 2.0, (1.0 + other - own) / 2.0]
            }
            _ => given,
        },
    };
    Ok(if (shares[0] - 0.5).abs() <= ROUNDING { [0.5; 2] } else { shares })
}

/// How far rounding may have moved a share: half of its last decimal, of the second to the sixth.
pub(super) fn slack(share: f64) -> f64 {
    let is_whole = |scale: &f64| ((share * scale).round() - share * scale).abs() < 1e-7;
    0.5 / [1e2, 1e3, 1e4, 1e5].into_iter().find(is_whole).unwrap_or(1e6)
}
