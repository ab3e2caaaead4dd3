//! Who is never the better pick.

use super::doubt::{ERRORS_95, allowance};
use super::matchups::Storage;
use super::{Matchups, ROUNDING};
use crate::facts::SpeciesId;

/// A sample cannot show two shares to be equal. It must show one to be at most this far behind.
const AS_WELL: f64 = 0.05;

/// One species does at least as well as another against every opponent, themselves included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dominance {
    /// The species that is never the better pick.
    pub species: SpeciesId,
    /// The one that can replace it.
    pub by: SpeciesId,
    /// How many opponents `by` does better against. At 0 the two are interchangeable.
    pub better_against: u32,
}

impl Matchups {
    /// Every other species that does at least as well as `species` against every opponent, the
    /// best score first. Where shares were sampled, it must do surely better against one, seem to
    /// do worse against none, and be shown to be at most 0.05 behind against each.
    pub fn dominators(&self, species: SpeciesId) -> impl Iterator<Item = Dominance> {
        let total = self.totals[species.index()];
        let rivals = self.best_first.iter().copied();
        let rivals = rivals.take_while(move |rival| self.totals[rival.index()] >= total);
        rivals.filter(move |&by| by != species).filter_map(move |by| {
            Some(Dominance { species, by, better_against: self.advantage(by, species)? })
        })
    }

    /// Each species that has a dominator, with the first of them. The worst score comes first.
    pub fn dominated(&self) -> impl Iterator<Item = Dominance> {
        let mut worst_first = self.best_first.clone();
        worst_first.sort_by(|a, b| self.totals[a.index()].total_cmp(&self.totals[b.index()]));
        worst_first.into_iter().filter_map(|species| self.dominators(species).next())
    }

    /// `better_against`, without the replacement's match with itself. Beating the other counts once.
    #[cfg(feature = "solver")]
    pub(super) fn better_against_others(&self, found: Dominance) -> u32 {
        let Dominance { species, by, better_against } = found;
        let doubts = [self.doubt(by, by), self.doubt(species, by)];
        let margin = allowance(doubts, self.sure_errors()) + ROUNDING;
        better_against - u32::from(0.5 - self.share(species, by) > margin)
    }

    /// How many opponents `one` does better against than `other` does, unless it ever does worse.
    fn advantage(&self, one: SpeciesId, other: SpeciesId) -> Option<u32> {
        match &self.table {
            _ if self.is_sampled() => self.shown_advantage(one, other),
            Storage::Decided(bits) => {
                let [wins, losses] = bits.row(one.index());
                let [other_wins, other_losses] = bits.row(other.index());
                (0..wins.len()).try_fold(0, |better, at| {
                    let worse = (other_wins[at] & !wins[at]) | (losses[at] & !other_losses[at]);
                    let differ = (wins[at] ^ other_wins[at]) | (losses[at] ^ other_losses[at]);
                    (worse == 0).then(|| better + differ.count_ones())
                })
            }
            Storage::Shares(shares) => {
                let mut pairs = self.row_of(shares, one).iter().zip(self.row_of(shares, other));
                pairs.try_fold(0, |better, (own, other)| {
                    (own - other >= -ROUNDING).then(|| better + u32::from(own - other > ROUNDING))
                })
            }
        }
    }

    fn shown_advantage(&self, one: SpeciesId, other: SpeciesId) -> Option<u32> {
        let sure = self.sure_errors();
        let better = self.ids().try_fold(0, |better, opponent| {
            let lead = self.share(one, opponent) - self.share(other, opponent);
            let doubts = [one, other].map(|id| self.doubt(id, opponent));
            let margin = allowance(doubts, ERRORS_95);
            let is_as_good = lead + ROUNDING >= (margin - AS_WELL).max(-margin)
                && doubts.iter().all(|doubt| !doubt.is_estimated);
            is_as_good.then(|| better + u32::from(lead > allowance(doubts, sure) + ROUNDING))
        });
        better.filter(|&better| better > 0)
    }
}
