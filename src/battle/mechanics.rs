//! Growth and damage: from base stats and a level to the numbers of a fight.

use super::duel::Duel;
use crate::facts::{Mechanics, Stats};

/// A species' stats at some level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LevelStats {
    /// Hp at the start of a fight.
    pub hp: u64,
    /// Multiplies the damage dealt.
    pub attack: u64,
    /// Divides the damage taken.
    pub defense: u64,
}

impl LevelStats {
    pub(super) fn new(base: Stats, level: u32, mechanics: Mechanics) -> Self {
        let grown = |base: u32, growth: u32| u64::from(base) + u64::from(growth) * u64::from(level);
        Self {
            hp: grown(base.hp, mechanics.growth.hp),
            attack: grown(base.attack, mechanics.growth.attack),
            defense: grown(base.defense, mechanics.growth.defense),
        }
    }
}

/// [`LevelStats`] as floats. They stay below 2^50, so they and their sums are exact.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fighter {
    pub hp: f64,
    pub attack: f64,
    pub defense: f64,
    /// The damage scale times the level.
    pub power: f64,
}

impl Fighter {
    pub(super) fn new(base: Stats, level: u32, mechanics: Mechanics) -> Self {
        let LevelStats { hp, attack, defense } = LevelStats::new(base, level, mechanics);
        let power = mechanics.damage_scale * f64::from(level);
        Self { hp: hp as f64, attack: attack as f64, defense: defense as f64, power }
    }

    /// The order of these operations is part of the result; none may be fused.
    #[inline]
    pub(super) fn damage(self, defender: Self, multiplier: f64, base: f64) -> f64 {
        self.power * (self.attack / defender.defense) * multiplier + base
    }

    /// The start of a fight, given this side's multiplier against the other and the reverse.
    pub(super) fn meet(self, other: Self, [dealt, taken]: [f64; 2], base: f64) -> Duel {
        let loss = [other.damage(self, taken, base), self.damage(other, dealt, base)];
        Duel { hp: [self.hp, other.hp], loss }
    }
}
