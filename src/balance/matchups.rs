//! The share of each entrant against each other.
//!
//! Invariant: the two shares of a pair add up to 1, and an entrant's against itself is ½.

use super::doubt::Doubts;
use super::rounded;
use crate::facts::SpeciesId;
use crate::{Diagnostic, Error, Result};
use std::cmp::Ordering;

/// The most species whose every fight is kept in memory, at two bits each.
pub const MAX_MATCHUP_SPECIES: usize = 20_000;

/// Each entrant's **share** against each other: from 0, if it always loses, to 1.
///
/// Above ½ is a win, and ½ a draw. Entrants are known by their ids in the [`Roster`](crate::facts::Roster).
///
/// ```
/// use ludolog::{balance::Matchups, facts::Roster};
///
/// let roster = Roster::parse("name,power\nimp,1\nogre,3")?;
/// let power = |id| roster.stat(id, "power").unwrap_or(0.0);
/// let matchups = Matchups::from_fn(&roster, |a, b| power(a) / (power(a) + power(b)))?;
/// assert_eq!(matchups.share(roster.find("imp")?, roster.find("ogre")?), 0.25);
/// assert_eq!(roster.name(matchups.ranking()[0].species), "ogre");
/// # Ok::<(), ludolog::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Matchups {
    pub(super) table: Storage,
    /// By the sum of their shares, best first; ties in file order.
    pub(super) best_first: Vec<SpeciesId>,
    /// Those sums, in file order.
    pub(super) totals: Vec<f64>,
    /// Unless every share is exact.
    pub(super) doubts: Option<Doubts>,
    pub(super) warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub(super) enum Storage {
    Decided(Decided),
    /// A row for each entrant.
    Shares(Vec<f64>),
}

/// Shares that are all 0, ½ or 1, as two rows of bits for each entrant.
#[derive(Clone, Debug)]
pub(crate) struct Decided {
    /// The length of one row.
    words: usize,
    wins: Vec<u64>,
    losses: Vec<u64>,
}

impl Decided {
    pub fn new(count: usize) -> Result<Self> {
        if count > MAX_MATCHUP_SPECIES {
            let message =
                format!("{count} species are over the limit of 20,000 for a table of matchups");
            return Err(Error::limit(message));
        }
        Ok(Self { words: count.div_ceil(64), wins: Vec::new(), losses: Vec::new() })
    }

    /// Adds the next entrant's results against everyone. What is neither of these is a draw.
    pub fn push<T: PartialEq>(&mut self, row: &[T], win: T, loss: T) {
        let bits = |part: &[T], wanted: &T| {
            (0..).zip(part).fold(0, |word, (at, result)| word | u64::from(result == wanted) << at)
        };
        self.wins.extend(row.chunks(64).map(|part| bits(part, &win)));
        self.losses.extend(row.chunks(64).map(|part| bits(part, &loss)));
    }

    pub fn finish(self) -> Matchups {
        let count = self.wins.len() / self.words;
        let total = |entrant| {
            let [won, lost] =
                self.row(entrant).map(|row| row.iter().map(|w| w.count_ones()).sum::<u32>());
            (count as f64 + f64::from(won) - f64::from(lost)) / 2.0
        };
        let totals = (0..count).map(total).collect();
        Matchups::of(Storage::Decided(self), totals)
    }

    /// The opponents that an entrant beats, and those that beat it.
    pub(super) fn row(&self, entrant: usize) -> [&[u64]; 2] {
        [&self.wins, &self.losses].map(|bits| &bits[entrant * self.words..][..self.words])
    }
}

impl Matchups {
    pub(super) fn of_shares(count: usize, shares: Vec<f64>) -> Self {
        let totals = shares.chunks(count).map(|row| row.iter().sum::<f64>() / count as f64);
        let totals = totals.map(|mean| rounded(mean) * count as f64).collect();
        Self::of(Storage::Shares(shares), totals)
    }

    fn of(table: Storage, totals: Vec<f64>) -> Self {
        let mut best_first = Vec::from_iter((0..totals.len()).map(SpeciesId::new));
        best_first.sort_by(|a, b| totals[b.index()].total_cmp(&totals[a.index()]));
        Self { table, best_first, totals, doubts: None, warnings: Vec::new() }
    }

    /// How `species` does against `opponent`.
    #[inline]
    pub fn share(&self, species: SpeciesId, opponent: SpeciesId) -> f64 {
        let (row, column) = (species.index(), opponent.index());
        match &self.table {
            Storage::Shares(shares) => self.row_of(shares, species)[column],
            Storage::Decided(bits) => {
                let [won, lost] = bits.row(row).map(|row| row[column / 64] >> (column % 64) & 1);
                (1 + won - lost) as f64 / 2.0
            }
        }
    }

    /// Those whose share against `enemy` is above ½, the largest first and ties in file order.
    /// [`Self::is_sure`] says which of those leads are shown.
    pub fn counters(&self, enemy: SpeciesId) -> Vec<SpeciesId> {
        let mut found = Vec::from_iter(self.ids().filter(|&id| self.share(id, enemy) > 0.5));
        found.sort_by(|&a, &b| self.share(b, enemy).total_cmp(&self.share(a, enemy)));
        found
    }

    /// Greater for a win, and less for a loss.
    pub(crate) fn result(&self, species: SpeciesId, opponent: SpeciesId) -> Ordering {
        self.share(species, opponent).total_cmp(&0.5)
    }

    pub(super) fn ids(&self) -> impl ExactSizeIterator<Item = SpeciesId> + Clone + use<> {
        (0..self.totals.len()).map(SpeciesId::new)
    }

    pub(super) fn row_of<'a, T>(&self, cells: &'a [T], species: SpeciesId) -> &'a [T] {
        &cells[species.index() * self.totals.len()..][..self.totals.len()]
    }
}
