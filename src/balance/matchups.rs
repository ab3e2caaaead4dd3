//! Who beats whom at one level, as two bits a pair; and who is never the better pick.

use crate::battle::{Battles, Outcome, check_level};
use crate::facts::SpeciesId;
use crate::{Error, Result};
use std::cmp::Reverse;

/// The most species whose every pairing is kept in memory.
pub const MAX_MATCHUP_SPECIES: usize = 20_000;

/// How many rows are fought before they are packed into bits.
const ROWS_AT_ONCE: usize = 512;

/// The outcome of every fight at one level. A species draws with itself.
#[derive(Clone, Debug)]
pub struct Matchups {
    /// The length of one row of bits.
    words: usize,
    wins: Vec<u64>,
    losses: Vec<u64>,
    /// By wins less losses, best first; ties in file order.
    pub(super) best_first: Vec<SpeciesId>,
    /// Wins less losses, in file order.
    scores: Vec<i64>,
}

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
    /// Fights every pair at `level`. More than [`MAX_MATCHUP_SPECIES`] species are an error.
    pub fn new(battles: &Battles, level: u32) -> Result<Self> {
        let (level, all) = (check_level(level)?, Vec::from_iter(battles.facts().species_ids()));
        if all.len() > MAX_MATCHUP_SPECIES {
            let count = all.len();
            let message =
                format!("{count} species are over the limit of 20,000 for a table of matchups");
            return Err(Error::limit(message));
        }
        let (mut wins, mut losses) = (Vec::new(), Vec::new());
        for rows in all.chunks(ROWS_AT_ONCE) {
            for row in battles.outcomes(level, rows, &all)?.chunks(all.len()) {
                wins.extend(row.chunks(64).map(|part| bits(part, Outcome::Win)));
                losses.extend(row.chunks(64).map(|part| bits(part, Outcome::Loss)));
            }
        }
        let words = all.len().div_ceil(64);
        let count = |row: &[u64]| row.iter().map(|word| i64::from(word.count_ones())).sum::<i64>();
        let rows = wins.chunks(words).zip(losses.chunks(words));
        let scores: Vec<_> = rows.map(|(won, lost)| count(won) - count(lost)).collect();
        let mut best_first = all;
        best_first.sort_by_key(|species| Reverse(scores[species.index()]));
        Ok(Self { words, wins, losses, best_first, scores })
    }

    /// How the fight ends for `species`.
    pub fn outcome(&self, species: SpeciesId, opponent: SpeciesId) -> Outcome {
        let bit = |row: &[u64]| row[opponent.index() / 64] >> (opponent.index() % 64) & 1 == 1;
        match self.row(species).map(bit) {
            [true, _] => Outcome::Win,
            [_, true] => Outcome::Loss,
            _ => Outcome::Draw,
        }
    }

    /// Every other species that does at least as well as `species` against every opponent, the
    /// best record (wins less losses) first.
    pub fn dominators(&self, species: SpeciesId) -> impl Iterator<Item = Dominance> {
        let score = self.scores[species.index()];
        let rivals = self.best_first.iter().copied();
        let rivals = rivals.take_while(move |rival| self.scores[rival.index()] >= score);
        rivals.filter(move |&by| by != species).filter_map(move |by| {
            Some(Dominance { species, by, better_against: self.advantage(by, species)? })
        })
    }

    /// Each species that has a dominator, with the first of them. The worst record comes first.
    pub fn dominated(&self) -> impl Iterator<Item = Dominance> {
        let mut worst_first = self.best_first.clone();
        worst_first.sort_by_key(|species| self.scores[species.index()]);
        worst_first.into_iter().filter_map(|species| self.dominators(species).next())
    }

    /// How many opponents `one` does better against than `other` does, unless it ever does worse.
    fn advantage(&self, one: SpeciesId, other: SpeciesId) -> Option<u32> {
        let ([wins, losses], [other_wins, other_losses]) = (self.row(one), self.row(other));
        (0..self.words).try_fold(0, |better, at| {
            let worse = (other_wins[at] & !wins[at]) | (losses[at] & !other_losses[at]);
            let differ = (wins[at] ^ other_wins[at]) | (losses[at] ^ other_losses[at]);
            (worse == 0).then(|| better + differ.count_ones())
        })
    }

    /// The opponents that it beats, and those that beat it.
    fn row(&self, species: SpeciesId) -> [&[u64]; 2] {
        [&self.wins, &self.losses].map(|bits| &bits[species.index() * self.words..][..self.words])
    }
}

fn bits(outcomes: &[Outcome], wanted: Outcome) -> u64 {
    outcomes
        .iter()
        .enumerate()
        .fold(0, |word, (at, &outcome)| word | u64::from(outcome == wanted) << at)
}
