//! Wins, losses and scores, and the ranks that they give.

use super::doubt::{ERRORS_95, around};
use super::{Doubt, Matchups, rounded};
use crate::facts::SpeciesId;

/// How one entrant does against its opponents.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// Whose record this is.
    pub species: SpeciesId,
    /// The matchups in which its share is above ½.
    pub wins: u64,
    /// Those in which it is below.
    pub losses: u64,
    /// Those in which it is ½.
    pub draws: u64,
    /// Its mean share, to 12 decimals. With no opponent it is ½.
    pub score: f64,
    /// The standard error of the score; 0 if every share is exact.
    pub error: f64,
    /// How many of the wins, losses and draws are not [sure](Matchups::is_sure).
    pub unsure: u64,
    /// The opponents that it never met. Those shares are in the score, but are no wins or losses.
    pub estimated: u64,
    /// The part of its plays that did not end.
    pub unfinished: f64,
}

impl Record {
    pub(super) fn of(species: SpeciesId, shares: impl Iterator<Item = f64>) -> Self {
        let (mut wins, mut losses, mut count, mut sum) = (0, 0, 0, 0.0);
        for share in shares {
            (wins, losses) = (wins + u64::from(share > 0.5), losses + u64::from(share < 0.5));
            (count, sum) = (count + 1, sum + share);
        }
        let score = if count == 0 { 0.5 } else { rounded(sum / count as f64) };
        let (draws, (error, unsure, estimated, unfinished)) =
            (count - wins - losses, Default::default());
        Self { species, wins, losses, draws, score, error, unsure, estimated, unfinished }
    }

    /// From a share against every entrant, itself included.
    pub(super) fn of_row(species: SpeciesId, shares: &[f64]) -> Self {
        let others = shares.iter().enumerate().filter(|&(at, _)| at != species.index());
        Self::of(species, others.map(|(_, &share)| share))
    }

    /// From shares that were sampled apart. Estimates rest on the same games, so their errors are
    /// added in full.
    pub(crate) fn of_doubtful(
        species: SpeciesId,
        shares: impl Iterator<Item = (f64, Doubt)> + Clone,
    ) -> Self {
        let met = shares.clone().filter(|(_, doubt)| !doubt.is_estimated);
        let mut record = Self::of(species, met.map(|(share, _)| share));
        record.score = Self::of(species, shares.clone().map(|(share, _)| share)).score;
        let (mut squares, mut sum, mut unfinished) = (0.0, 0.0, 0.0);
        for (_, doubt) in shares {
            let error = f64::from(doubt.error);
            if doubt.is_estimated {
                (sum, record.estimated) = (sum + error, record.estimated + 1);
            } else {
                squares += error * error;
            }
            unfinished += f64::from(doubt.unfinished);
        }
        let count = record.opponents().max(1.0);
        Self { error: (f64::sqrt(squares) + sum) / count, unfinished: unfinished / count, ..record }
    }

    fn opponents(&self) -> f64 {
        (self.wins + self.losses + self.draws + self.estimated) as f64
    }

    /// The lowest and the highest that the score may be, with 95% confidence, however the
    /// unfinished plays would end.
    pub fn bounds(&self) -> [f64; 2] {
        around(self.score, ERRORS_95 * self.error + self.unfinished / 2.0)
    }

    /// Whether the scores differ, with bounds that do not overlap.
    pub fn is_apart_from(&self, other: &Self) -> bool {
        let ([low, high], [other_low, other_high]) = (self.bounds(), other.bounds());
        low > other_high || high < other_low
    }

    /// Adds each of `more` to the record at its position, as for another level.
    pub(crate) fn add_all(records: &mut Vec<Self>, more: Vec<Self>) {
        if records.is_empty() {
            return *records = more;
        }
        for (own, more) in records.iter_mut().zip(more) {
            let [had, adds] = [own.opponents(), more.opponents()];
            if adds > 0.0 {
                let mean = |own: f64, more: f64| rounded((own * had + more * adds) / (had + adds));
                // Levels share their seeds, so their errors do not cancel.
                (own.score, own.error) = (mean(own.score, more.score), mean(own.error, more.error));
                own.unfinished = mean(own.unfinished, more.unfinished);
            }
            (own.wins, own.losses) = (own.wins + more.wins, own.losses + more.losses);
            (own.draws, own.unsure) = (own.draws + more.draws, own.unsure + more.unsure);
            own.estimated += more.estimated;
        }
    }

    /// Best score first, ties in file order.
    pub(crate) fn sort(records: &mut [Self]) {
        records.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.species.cmp(&b.species)));
    }
}

impl Matchups {
    /// Each entrant's record against all the others: the best score first, ties in file order.
    pub fn ranking(&self) -> Vec<Record> {
        let mut records = self.records(None);
        Record::sort(&mut records);
        records
    }

    /// Each entrant's record in file order, against `opponents` or else everyone, but not itself.
    pub fn records(&self, opponents: Option<&[SpeciesId]>) -> Vec<Record> {
        let mut opponents = opponents.map_or_else(|| self.ids().collect(), <[_]>::to_vec);
        opponents.sort_unstable();
        opponents.dedup();
        let record = |own| {
            let others = opponents.iter().filter(|&&other| other != own);
            if !self.is_sampled() {
                return Record::of(own, others.map(|&other| self.share(own, other)));
            }
            let shares = others.clone().map(|&it| (self.share(own, it), self.doubt(own, it)));
            let record = Record::of_doubtful(own, shares);
            let unsure = others.filter(|&&other| !self.is_sure(own, other)).count() as u64;
            Record { unsure: unsure - record.estimated, ..record }
        };
        self.ids().map(record).collect()
    }
}

/// The rank of each merit, from 1 for the largest. Equals share a rank, so the order of a file
/// moves nobody.
pub(crate) fn ranks(merits: impl IntoIterator<Item = f64>) -> Vec<usize> {
    let merits = Vec::from_iter(merits);
    let mut sorted = merits.clone();
    sorted.sort_unstable_by(|a, b| b.total_cmp(a));
    merits.iter().map(|own| 1 + sorted.partition_point(|other| other > own)).collect()
}
