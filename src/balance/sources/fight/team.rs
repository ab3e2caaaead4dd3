//! What to send against one enemy, or against a whole team.

use crate::battle::{Battles, Entrant, Fight, Outcome, check_level};
use crate::facts::{SpeciesId, TrainerId};
use crate::{Error, Result};
use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

/// The most pairings of a slot with a creature that the chooser weighs.
const MOST_PAIRINGS: usize = 1_000_000;

/// The fights of the species that beat `enemy` at its level, most Hp left first, ties in file order.
///
/// The counter is each fight's first side. Nobody evolves.
///
/// ```
/// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
/// let mewtwo = battles.facts().find_species("mewtwo")?;
/// let counters = ludolog::balance::counters(&battles, mewtwo, 50)?;
/// assert!(counters.iter().all(|fight| fight.hp[0] > fight.hp[1]));
/// # Ok::<(), ludolog::Error>(())
/// ```
pub fn counters(battles: &Battles, enemy: SpeciesId, level: u32) -> Result<Vec<Fight>> {
    let fights = battles.pokemon_fight(None, level, enemy, level)?;
    let mut won: Vec<_> = fights.filter(|fight| fight.outcome() == Outcome::Win).collect();
    won.sort_by(|a, b| b.hp[0].total_cmp(&a.hp[0]));
    Ok(won)
}

/// The creature chosen for one slot.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// The slot, from 1.
    pub slot: usize,
    /// The creature's index among those owned.
    pub owned: usize,
    /// The bout between the evolved species. The player's is the first side.
    pub fight: Fight,
    /// Their levels.
    pub levels: [u32; 2],
}

impl Pick {
    /// Whether the player takes this bout. As a tournament's first trainer, they take a draw.
    pub fn won(&self) -> bool {
        self.fight.outcome() != Outcome::Loss
    }
}

/// The best team against `trainer` from the creatures that a player owns, each used at most once:
/// most bouts won, then most Hp left in all. Picks come in the order of the slots.
///
/// A creature is a species and its level; with no level it fights at that of the slot. Both sides
/// evolve. With too few creatures, the slots that are least worth fighting are left out.
///
/// ```
/// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
/// let facts = battles.facts();
/// let owned = [(facts.find_species("squirtle")?, Some(30)), (facts.find_species("abra")?, None)];
/// let team = ludolog::balance::choose_team(&battles, facts.find_trainer("brock")?, &owned)?;
/// assert!(team.len() == 2 && team[0].won());
/// # Ok::<(), ludolog::Error>(())
/// ```
pub fn choose_team(
    battles: &Battles,
    trainer: TrainerId,
    owned: &[(SpeciesId, Option<u32>)],
) -> Result<Vec<Pick>> {
    let enemies: Vec<Entrant> = battles.trainer_lineup(trainer).collect();
    if enemies.len().saturating_mul(owned.len()) > MOST_PAIRINGS {
        let (slots, owned) = (enemies.len(), owned.len());
        let message =
            format!("{slots} slots by {owned} creatures are over the limit of 1,000,000 pairings");
        return Err(Error::limit(message));
    }
    owned
        .iter()
        .filter_map(|&(_, level)| level)
        .try_for_each(|level| check_level(level).map(drop))?;
    let mut evolved = rustc_hash::FxHashMap::default();
    let mut options = Vec::with_capacity(enemies.len() * owned.len());
    for enemy in &enemies {
        for (index, &(species, level)) in owned.iter().enumerate() {
            let levels = [level.unwrap_or(enemy.level), enemy.level];
            let grown = *evolved.entry((species, levels[0])).or_insert_with(|| {
                let answers = battles.find_pokemon_evolution(levels[0], species);
                answers
                    .ok()
                    .and_then(|mut answers| answers.next())
                    .expect("the level was checked")
                    .1
            });
            let fight = battles.fight(grown, levels[0], enemy.evolved, levels[1])?;
            options.push(Pick { slot: enemy.slot, owned: index, fight, levels });
        }
    }
    if options.is_empty() {
        return Ok(options);
    }
    let weights =
        Matrix::from_vec(enemies.len(), owned.len(), options.iter().map(weight).collect());
    let weights = weights.expect("there is an option for each pairing");
    // The assignment gives each row a column, so the rows must be the fewer.
    let mut pairs: Vec<_> = if enemies.len() <= owned.len() {
        kuhn_munkres(&weights).1.into_iter().enumerate().collect()
    } else {
        kuhn_munkres(&weights.transposed()).1.into_iter().zip(0..).collect()
    };
    pairs.sort_unstable();
    Ok(pairs.into_iter().map(|(slot, index)| options[slot * owned.len() + index]).collect())
}

/// Whole numbers keep the assignment exact. Hp counts in steps of 2⁻⁵⁰ within ±2⁵⁰, so that one win
/// outweighs the Hp of the at most 1,000 picks, and their sum still fits.
fn weight(pick: &Pick) -> i128 {
    const SCALE: f64 = (1_u64 << 50) as f64;
    (i128::from(pick.won()) << 112) + (pick.fight.hp[0].clamp(-SCALE, SCALE) * SCALE) as i128
}
