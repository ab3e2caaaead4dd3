//! Sets two versions of a roster side by side: who is in both, whose rank moved, and which flips
//! are the biggest. What a flip is, and how a rank is scored, is the caller's business.

use super::ranks;
use crate::facts::{Roster, SpeciesId};
use crate::{Error, Result};
use rustc_hash::FxHashSet;
use std::cmp::{Ordering, Reverse};

/// The most flips that are kept.
const MOST_FLIPS: usize = 10_000_000;

/// Which entrants of an old and a new roster are the same, by name in any case.
pub(super) struct Versions {
    /// The old and the new id of each that both have, in the new order.
    pub shared: Vec<[SpeciesId; 2]>,
    pub removed: Vec<SpeciesId>,
    pub added: Vec<SpeciesId>,
}

impl Versions {
    pub fn new(rosters @ [old, new]: [&Roster; 2]) -> Self {
        let shared = Vec::from_iter(new.ids().filter_map(|id| {
            let before = old.get(new.name(id))?;
            (new.get(old.name(before)) == Some(id)).then_some([before, id])
        }));
        let [removed, added] = [0, 1].map(|side| {
            let kept: FxHashSet<_> = shared.iter().map(|ids| ids[side]).collect();
            rosters[side].ids().filter(|id| !kept.contains(id)).collect()
        });
        Self { shared, removed, added }
    }

    /// The old and the new rank of each shared entrant, the longest move first. Each version has
    /// its `scores` in file order.
    pub fn moves(&self, scores: [Vec<f64>; 2]) -> Vec<([SpeciesId; 2], [usize; 2])> {
        let ranks = scores.each_ref().map(|scores| ranks(scores.iter().copied()));
        let ranks_of = |ids: [SpeciesId; 2]| [0, 1].map(|side| ranks[side][ids[side].index()]);
        let mut moves = Vec::from_iter(self.shared.iter().map(|&ids| (ids, ranks_of(ids))));
        moves.sort_by_key(|&(_, [old, new])| Reverse(old.abs_diff(new)));
        moves
    }
}

/// A matchup whose result changed.
pub(super) trait Flipped {
    /// Whether it went to or from a draw.
    fn has_draw(&self) -> bool;
    fn swing(&self) -> f64;
    /// The two entrants and the round, which break ties.
    fn place(&self) -> (SpeciesId, SpeciesId, usize);

    fn biggest_first(a: &Self, b: &Self) -> Ordering {
        let by_swing = || b.swing().total_cmp(&a.swing());
        a.has_draw().cmp(&b.has_draw()).then_with(by_swing).then_with(|| a.place().cmp(&b.place()))
    }
}

/// Counts flips and keeps the biggest, so that memory grows with those kept and not with the pairs.
pub(super) struct Biggest<F> {
    flips: Vec<F>,
    count: u64,
    most: usize,
}

impl<F: Flipped> Biggest<F> {
    pub fn new(most: usize) -> Self {
        Self { flips: Vec::new(), count: 0, most }
    }

    pub fn add(&mut self, found: impl IntoIterator<Item = F>) -> Result<()> {
        self.flips.extend(found.into_iter().inspect(|_| self.count += 1));
        if self.flips.len().min(self.most) > MOST_FLIPS {
            return Err(Error::limit(
                "the flipped matchups are over the limit of 10,000,000; ask for only the biggest",
            ));
        }
        if self.flips.len() / 2 > self.most {
            self.flips.select_nth_unstable_by(self.most, F::biggest_first);
            self.flips.truncate(self.most);
        }
        Ok(())
    }

    /// Those kept, biggest first, and how many there were in all.
    pub fn finish(mut self) -> (Vec<F>, u64) {
        self.flips.sort_unstable_by(F::biggest_first);
        self.flips.truncate(self.most);
        (self.flips, self.count)
    }
}
