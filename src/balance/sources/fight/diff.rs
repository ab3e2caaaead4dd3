//! What changed in the bundled fight between two versions. It keeps no table of matchups, so it
//! takes any number of species, and it knows by how much Hp each fight was won.

use crate::Result;
use crate::balance::versions::{Biggest, Flipped, Versions};
use crate::battle::{Battles, Fight, Outcome};
use crate::facts::{Roster, SpeciesId};
use crate::lang::threads;
use std::cmp::Ordering;
use std::ops::RangeInclusive;

/// How many species' flips are gathered before the biggest are picked from them.
const ROWS_AT_ONCE: usize = 64;

/// The differences between an old and a new version, biggest first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diff {
    /// The species of both versions whose rank changed, the longest move first.
    pub moves: Vec<RankMove>,
    /// The biggest flips: a loss that became a win before one to or from a draw, then by how far
    /// the lead in Hp swung.
    pub flips: Vec<Flip>,
    /// How many matchups flipped, whether or not they are in `flips`.
    pub flipped: u64,
    /// The species that only the new version has, by its ids.
    pub added: Vec<SpeciesId>,
    /// The species that only the old version has, by its ids.
    pub removed: Vec<SpeciesId>,
}

/// One species' place in the old and the new ranking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RankMove {
    /// The species, by the new version's id.
    pub species: SpeciesId,
    /// Its old and new rank, from 1. Equal wins share a rank.
    pub ranks: [usize; 2],
    /// Its old and new number of wins.
    pub wins: [u64; 2],
}

/// A matchup whose outcome changed, from the side that gained.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Flip {
    /// The species that now does better, by the new version's id.
    pub species: SpeciesId,
    /// The one that now does worse.
    pub opponent: SpeciesId,
    /// The level of both.
    pub level: u32,
    /// Its old and new outcome.
    pub outcomes: [Outcome; 2],
    /// Its old and new Hp left, less the opponent's.
    pub leads: [f64; 2],
}

impl Flipped for Flip {
    fn has_draw(&self) -> bool {
        self.outcomes.contains(&Outcome::Draw)
    }

    fn swing(&self) -> f64 {
        self.leads[1] - self.leads[0]
    }

    fn place(&self) -> (SpeciesId, SpeciesId, usize) {
        (self.species, self.opponent, self.level as usize)
    }
}

/// Compares the fights and the rankings of two versions, at each of `levels`.
///
/// Species are matched by name, in any case. Only the biggest `most_flips` flips are kept; having
/// to keep more than 10 million is an error.
///
/// ```
/// use ludolog::{battle::Battles, facts::Facts};
/// let (old, new) = (Battles::new(Facts::classic()), Battles::new(Facts::classic().inverse()));
/// let diff = ludolog::balance::diff(&old, &new, 50..=50, 3)?;
/// assert!(diff.flips.len() == 3 && diff.flipped > 3 && diff.added.is_empty());
/// # Ok::<(), ludolog::Error>(())
/// ```
pub fn diff(
    old: &Battles,
    new: &Battles,
    levels: RangeInclusive<u32>,
    most_flips: usize,
) -> Result<Diff> {
    let versions = Versions::new([old, new].map(|it| Roster::from(it.facts().clone())).each_ref());
    let standings = |battles: &Battles| battles.standings(levels.clone(), None, &|_| ());
    let standings = [standings(old)?, standings(new)?];
    let scores = standings.each_ref().map(|all| all.iter().map(|own| own.wins as f64).collect());
    let moved = versions.moves(scores).into_iter().filter(|(_, [old, new])| old != new);
    let moves = Vec::from_iter(moved.map(|(ids, ranks)| RankMove {
        species: ids[1],
        ranks,
        wins: [0, 1].map(|side| standings[side][ids[side].index()].wins),
    }));
    let Versions { shared, added, removed } = versions;
    let (mut biggest, rows) = (Biggest::new(most_flips), Vec::from_iter(0..shared.len()));
    for level in levels {
        for rows in rows.chunks(ROWS_AT_ONCE) {
            for found in threads::map(rows, |&row| flips_of([old, new], &shared[row..], level)) {
                biggest.add(found?)?;
            }
        }
    }
    let (flips, flipped) = biggest.finish();
    Ok(Diff { moves, flips, flipped, added, removed })
}

/// The flips between the first of `species` and each of the rest.
fn flips_of(versions: [&Battles; 2], species: &[[SpeciesId; 2]], level: u32) -> Result<Vec<Flip>> {
    let [old, new] = [0, 1].map(|side| -> Result<Vec<Fight>> {
        Ok(versions[side].pokemon_fight(species[0][side], level, None, level)?.collect())
    });
    let (old, new) = (old?, new?);
    let flips = species[1..].iter().filter_map(|ids| {
        let mut fights = [old[ids[0].index()], new[ids[1].index()]];
        match fights[1].outcome().cmp(&fights[0].outcome()) {
            Ordering::Equal => return None,
            Ordering::Greater => {}
            Ordering::Less => {
                for fight in &mut fights {
                    fight.species.reverse();
                    fight.hp.reverse();
                }
            }
        }
        let [species, opponent] = fights[1].species;
        let (outcomes, leads) = (fights.map(|f| f.outcome()), fights.map(|f| f.hp[0] - f.hp[1]));
        Some(Flip { species, opponent, level, outcomes, leads })
    });
    Ok(flips.collect())
}
