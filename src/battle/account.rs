//! One fight, told round by round.

use super::{Battles, Fight, Outcome};
use crate::Result;
use crate::facts::SpeciesId;

/// One side of an [`Account`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Combatant<'a> {
    /// The name of its species.
    pub name: &'a str,
    /// Its level.
    pub level: u32,
    /// What it deals in a round.
    pub damage: f64,
}

/// What there is to tell of a fight.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Account<'a> {
    /// Who fought.
    pub sides: [Combatant<'a>; 2],
    /// How it ended.
    pub fight: Fight,
    /// Some rounds, from round 0 which is the start, with the Hp left after each.
    pub log: Vec<(u64, [f64; 2])>,
}

impl<'a> Account<'a> {
    /// Plays two species at their levels. Of a long fight only `shown` rounds are kept, from its start and its end.
    pub fn new(
        battles: &'a Battles,
        one: (SpeciesId, u32),
        two: (SpeciesId, u32),
        shown: usize,
    ) -> Result<Self> {
        let side = |(id, level): (SpeciesId, u32), (enemy, enemy_level)| -> Result<_> {
            let attack = battles.pokemon_attack(id, level, enemy, enemy_level)?.next();
            let damage = attack.expect("both sides are given").damage;
            Ok(Combatant { name: &battles.facts()[id].name, level, damage })
        };
        let fight = battles.fight(one.0, one.1, two.0, two.1)?;
        let rounds = (0..).zip(battles.rounds(one.0, one.1, two.0, two.1)?);
        let mut log: Vec<_> = rounds.take(1 + shown / 2).collect();
        let resumed =
            (fight.rounds + 1).saturating_sub(shown.div_ceil(2) as u64).max(log.len() as u64);
        let skipped = usize::try_from(resumed).unwrap_or(usize::MAX);
        log.extend((resumed..).zip(battles.rounds(one.0, one.1, two.0, two.1)?.skip(skipped)));
        Ok(Self { sides: [side(one, two)?, side(two, one)?], fight, log })
    }

    /// The winner's place among the sides.
    pub fn winner(&self) -> Option<usize> {
        match self.fight.outcome() {
            Outcome::Win => Some(0),
            Outcome::Loss => Some(1),
            Outcome::Draw => None,
        }
    }
}
