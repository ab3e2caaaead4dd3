//! Fights, tournaments and rankings over a set of [`Facts`].
//!
//! [`Battles`] has a method for each battle predicate, under the predicate's name. Where an
//! argument may be left open, pass an id or `None`; answers come lazily in file order, the
//! leftmost argument slowest. A level above [`MAX_LEVEL`] is an error.
//!
//! ```
//! use ludolog::{battle::Battles, facts::Facts};
//!
//! let battles = Battles::new(Facts::classic());
//! let pikachu = battles.facts().find_species("pikachu")?;
//! let ekans = battles.facts().find_species("ekans")?;
//!
//! let fight = battles.fight(pikachu, 15, ekans, 12)?;
//! assert_eq!((fight.hp, fight.rounds), ([11.872727272727257, -3.25], 6));
//!
//! let longest = battles.pokemon_fight(pikachu, 50, None, 50)?.max_by_key(|fight| fight.rounds);
//! assert!(longest.is_some_and(|fight| fight.rounds > 6));
//! # Ok::<(), ludolog::Error>(())
//! ```
//!
//! Every answer has the same bits on any processor and any number of threads: those of the plain
//! loop that subtracts each side's damage once a round.

mod account;
mod batch;
mod duel;
mod fights;
mod lookups;
mod mechanics;
mod outcome;
mod pairings;
mod picks;
mod standings;
#[cfg(test)]
mod tests;
mod tournaments;
mod tunable;

pub use account::{Account, Combatant};
pub use fights::Attack;
pub use mechanics::LevelStats;
pub use outcome::{Fight, Outcome};
pub use picks::{Best, Criterion};
pub use standings::Standing;
pub use tournaments::{Bout, Entrant, Tournament};
pub(crate) use tunable::Tunable;

use crate::facts::{Facts, MAX_LEVEL, SpeciesId, Stats};
use crate::lang::threads;
use crate::relations::{Evolutions, Multipliers};
use crate::{Error, Result};
use batch::{Batch, Instructions, Pool};
use mechanics::Fighter;
use std::sync::{Arc, OnceLock};

/// A set of facts, ready for battle questions.
///
/// Making one is quick: relations are derived when first needed, and then kept. Clones share all
/// of that, and may be sent to other threads. Ids must come from [`Self::facts`]; one from other
/// facts names the wrong species, or panics as an index out of bounds does.
#[derive(Clone)]
pub struct Battles {
    shared: Arc<Shared>,
    instructions: Instructions,
}

struct Shared {
    facts: Facts,
    multipliers: Multipliers,
    evolutions: Evolutions,
    in_file_order: OnceLock<Pool>,
    by_falling_hp: OnceLock<Pool>,
}

impl Battles {
    /// Prepares `facts` for questions.
    pub fn new(facts: Facts) -> Self {
        let shared = Shared {
            multipliers: Multipliers::new(&facts),
            evolutions: Evolutions::new(&facts),
            in_file_order: OnceLock::new(),
            by_falling_hp: OnceLock::new(),
            facts,
        };
        Self { shared: Arc::new(shared), instructions: Instructions::new() }
    }

    /// The facts, for finding ids by name and names by id.
    pub fn facts(&self) -> &Facts {
        &self.shared.facts
    }

    /// Speeds up a job that is about to ask about every species in turn.
    pub(crate) fn derive_all_multipliers(&self) {
        let multipliers = &self.shared.multipliers;
        threads::map(&multipliers.missing_batches(), |batch| multipliers.derive(batch));
    }

    /// The given species, or all of them.
    fn species(&self, given: Option<SpeciesId>) -> impl Iterator<Item = SpeciesId> + Clone + use<> {
        given_or_all(given.map(SpeciesId::index), self.facts().species().len()).map(SpeciesId::new)
    }

    fn fighter(&self, species: SpeciesId, level: u32) -> Fighter {
        Fighter::new(self.facts()[species].stats, level, self.facts().mechanics())
    }

    fn pool(&self, members: Vec<SpeciesId>) -> Pool {
        Pool::new(self.facts(), &self.shared.multipliers, members)
    }

    fn everyone(&self) -> &Pool {
        self.shared.in_file_order.get_or_init(|| self.pool(self.species(None).collect()))
    }

    fn batch<'a>(&'a self, hero: SpeciesId, levels: [u32; 2], pool: &'a Pool) -> Batch<'a> {
        let mechanics = self.facts().mechanics();
        Batch {
            instructions: self.instructions,
            hero: self.fighter(hero, levels[0]),
            pool,
            growth: Fighter::new(Stats::new(0, 0, 0), levels[1], mechanics),
            damage_base: mechanics.damage_base,
            taken: self.shared.multipliers.taken(hero),
            dealt: self.shared.multipliers.dealt(hero),
        }
    }
}

impl std::fmt::Debug for Battles {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Battles")
            .field("species", &self.facts().species().len())
            .field("instructions", &self.instructions)
            .finish_non_exhaustive()
    }
}

/// The indices that an argument ranges over.
fn given_or_all(given: Option<usize>, count: usize) -> std::ops::Range<usize> {
    given.map_or(0..count, |index| index..index + 1)
}

/// Refuses a level beyond the limit, which keeps every stat exact as a float.
pub(crate) fn check_level(level: impl Into<u64>) -> Result<u32> {
    let level = level.into();
    u32::try_from(level).ok().filter(|&level| level <= MAX_LEVEL).ok_or_else(|| {
        Error::limit(format!("level {level} is above the limit on levels, {MAX_LEVEL}"))
    })
}
