//! Attacks and fights between species.

use super::duel::Duel;
use super::pairings::Pairings;
use super::{Battles, Fight, check_level};
use crate::Result;
use crate::facts::SpeciesId;

/// The damage that one species deals to another in a round.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attack {
    /// Who strikes.
    pub attacker: SpeciesId,
    /// Who is struck.
    pub defender: SpeciesId,
    /// The Hp that the defender loses.
    pub damage: f64,
}

impl Battles {
    /// The damage of each attacker against each defender, at their levels.
    ///
    /// ```
    /// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    /// let id = |name| battles.facts().find_species(name);
    /// let attack = battles.pokemon_attack(id("pikachu")?, 15, id("ekans")?, 12)?.next().unwrap();
    /// assert_eq!(attack.damage, 10.375);
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn pokemon_attack(
        &self,
        attacker: impl Into<Option<SpeciesId>>,
        attacker_level: u32,
        defender: impl Into<Option<SpeciesId>>,
        defender_level: u32,
    ) -> Result<impl Iterator<Item = Attack>> {
        check_level(attacker_level.max(defender_level))?;
        let base = self.facts().mechanics().damage_base;
        Ok(self.pokemon_type_multiplier(attacker, defender).map(move |(attacker, defender, m)| {
            let target = self.fighter(defender, defender_level);
            let damage = self.fighter(attacker, attacker_level).damage(target, m, base);
            Attack { attacker, defender, damage }
        }))
    }

    /// One fight, in which nobody evolves. It takes microseconds at most, however long it lasts.
    pub fn fight(
        &self,
        one: SpeciesId,
        level_one: u32,
        two: SpeciesId,
        level_two: u32,
    ) -> Result<Fight> {
        check_level(level_one.max(level_two))?;
        Ok(self.play([one, two], [level_one, level_two]))
    }

    /// Both sides' Hp before [`Self::fight`] starts, and then after each of its rounds.
    ///
    /// `nth` and `skip` jump, so any part of a long fight is quick to reach.
    ///
    /// ```
    /// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    /// let id = |name| battles.facts().find_species(name);
    /// let rounds = battles.rounds(id("pikachu")?, 15, id("ekans")?, 12)?;
    /// let ekans: Vec<_> = rounds.map(|[_, hp]| hp).collect();
    /// assert_eq!(ekans, [59.0, 48.625, 38.25, 27.875, 17.5, 7.125, -3.25]);
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn rounds(
        &self,
        one: SpeciesId,
        level_one: u32,
        two: SpeciesId,
        level_two: u32,
    ) -> Result<impl Iterator<Item = [f64; 2]> + use<>> {
        check_level(level_one.max(level_two))?;
        Ok(Rounds(Some(self.duel([one, two], [level_one, level_two]))))
    }

    /// [`Self::fight`] for each pair. An open side is played in vector lanes.
    ///
    /// ```
    /// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    /// use ludolog::battle::Outcome;
    /// let mewtwo = battles.facts().find_species("mewtwo")?;
    /// let mut upsets = battles.pokemon_fight(None, 40, mewtwo, 50)?;
    /// assert!(upsets.any(|fight| fight.outcome() == Outcome::Win));
    /// assert_eq!(battles.pokemon_fight(None, 50, None, 50)?.count(), 70 * 70);
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn pokemon_fight(
        &self,
        one: impl Into<Option<SpeciesId>>,
        level_one: u32,
        two: impl Into<Option<SpeciesId>>,
        level_two: u32,
    ) -> Result<impl Iterator<Item = Fight>> {
        check_level(level_one.max(level_two))?;
        Ok(Pairings::new(self, [one.into(), two.into()], [level_one, level_two]))
    }

    /// A fight at levels that are known to be within the limit.
    pub(super) fn play(&self, species: [SpeciesId; 2], levels: [u32; 2]) -> Fight {
        let (hp, rounds) = self.duel(species, levels).finish();
        Fight { species, hp, rounds }
    }

    fn duel(&self, [one, two]: [SpeciesId; 2], levels: [u32; 2]) -> Duel {
        let multipliers =
            [(one, two), (two, one)].map(|(a, b)| self.shared.multipliers.between(a, b));
        let base = self.facts().mechanics().damage_base;
        self.fighter(one, levels[0]).meet(self.fighter(two, levels[1]), multipliers, base)
    }
}

/// The state that is to be reported next.
struct Rounds(Option<Duel>);

impl Iterator for Rounds {
    type Item = [f64; 2];

    fn next(&mut self) -> Option<Self::Item> {
        let mut duel = self.0.take()?;
        let hp = duel.hp;
        if !duel.is_over() {
            duel.strike();
            self.0 = Some(duel);
        }
        Some(hp)
    }

    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        let duel = self.0.take()?;
        let (hp, rounds) = duel.jump(skipped as u64);
        self.0 = (rounds == skipped as u64).then_some(Duel { hp, ..duel });
        self.next()
    }
}
