//! One species' fights against everyone, again and again while stats change.

use super::batch::{Batch, Leads, Pool};
use super::{Battles, Fighter, Outcome};
use crate::facts::{SpeciesId, Stats};

/// A roster at one level whose stats can be changed without deriving its multipliers again.
pub(crate) struct Tunable {
    battles: Battles,
    level: u32,
    stats: Vec<Stats>,
    pool: Pool,
    buffer: Leads,
}

impl Tunable {
    /// The level and all stats must be within their limits.
    pub fn new(battles: Battles, level: u32) -> Self {
        let stats = battles.facts().species().iter().map(|species| species.stats).collect();
        let pool = battles.pool(battles.species(None).collect());
        Self { battles, level, stats, pool, buffer: Leads::default() }
    }

    pub fn set_stats(&mut self, species: SpeciesId, stats: Stats) {
        self.stats[species.index()] = stats;
        self.pool.set_stats(species.index(), stats);
    }

    /// How `hero` does against each species, in file order.
    pub fn outcomes(&mut self, hero: SpeciesId) -> impl Iterator<Item = Outcome> {
        let Self { battles, level, stats, pool, buffer } = self;
        let batch = Batch {
            hero: Fighter::new(stats[hero.index()], *level, battles.facts().mechanics()),
            ..battles.batch(hero, [*level; 2], pool)
        };
        batch.leads(0, buffer).iter().copied().map(Outcome::of_lead)
    }
}

impl std::fmt::Debug for Tunable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tunable").field("level", &self.level).finish_non_exhaustive()
    }
}
