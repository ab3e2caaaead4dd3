//! Opponents laid out for vector loads, and the start of each fight against them.

use crate::battle::duel::Duel;
use crate::battle::mechanics::Fighter;
use crate::facts::{Facts, SpeciesId};
use crate::relations::Multipliers;
use fearless_simd::prelude::*;

/// The most lanes that a kernel reads at once, and so may read past the last opponent.
const PADDING: usize = 32;

/// Some species, with a column for each base stat.
#[derive(Debug)]
pub(crate) struct Pool {
    members: Vec<SpeciesId>,
    hp: Vec<f64>,
    attack: Vec<f64>,
    defense: Vec<f64>,
    typing: Vec<u16>,
}

impl Pool {
    pub fn new(facts: &Facts, multipliers: &Multipliers, members: Vec<SpeciesId>) -> Self {
        // Spare lanes repeat the last fight, so they never keep a vector going.
        let padded = || members.iter().chain(members.last().into_iter().cycle().take(PADDING));
        Self {
            hp: padded().map(|&id| facts[id].stats.hp.into()).collect(),
            attack: padded().map(|&id| facts[id].stats.attack.into()).collect(),
            defense: padded().map(|&id| facts[id].stats.defense.into()).collect(),
            typing: padded().map(|&id| multipliers.typing(id)).collect(),
            members,
        }
    }

    pub fn members(&self) -> &[SpeciesId] {
        &self.members
    }
}

/// One hero, who meets each member of a pool afresh. The hero is side 0 of every fight.
#[derive(Clone, Copy)]
pub(crate) struct Gauntlet<'a> {
    pub instructions: super::Instructions,
    pub hero: Fighter,
    pub pool: &'a Pool,
    /// A member whose base stats were all 0, at the pool's level.
    pub growth: Fighter,
    /// The constant that is added to all damage.
    pub damage_base: f64,
    /// The hero's multiplier against each typing.
    pub dealt: &'a [f64],
    /// Each typing's multiplier against the hero.
    pub taken: &'a [f64],
}

/// A vector of [`Duel`]s.
#[derive(Clone, Copy)]
pub(super) struct Duels<S: Simd> {
    pub hp: [S::f64s; 2],
    pub loss: [S::f64s; 2],
}

impl Gauntlet<'_> {
    pub(super) fn len(&self) -> usize {
        self.pool.members.len()
    }

    pub(super) fn opponent(&self, at: usize) -> Fighter {
        Fighter {
            hp: self.pool.hp[at] + self.growth.hp,
            attack: self.pool.attack[at] + self.growth.attack,
            defense: self.pool.defense[at] + self.growth.defense,
            power: self.growth.power,
        }
    }

    pub(super) fn duel(&self, at: usize) -> Duel {
        let typing = usize::from(self.pool.typing[at]);
        let multipliers = [self.dealt[typing], self.taken[typing]];
        self.hero.meet(self.opponent(at), multipliers, self.damage_base)
    }

    /// [`Self::duel`] for the members from `at` on, one in each lane.
    #[inline(always)]
    pub(super) fn duels<S: Simd>(&self, simd: S, at: usize) -> Duels<S> {
        let Self { hero, pool, growth, damage_base, dealt, .. } = *self;
        let lanes = at..at + S::f64s::LEN;
        let hp = S::f64s::from_slice(simd, &pool.hp[lanes.clone()]) + growth.hp;
        let attack = S::f64s::from_slice(simd, &pool.attack[lanes.clone()]) + growth.attack;
        let defense = S::f64s::from_slice(simd, &pool.defense[lanes.clone()]) + growth.defense;
        // Slices of one length share a bounds check.
        let (typing, taken) = (&pool.typing[lanes], &self.taken[..dealt.len()]);
        let dealt = S::f64s::from_fn(simd, |lane| dealt[usize::from(typing[lane])]);
        let taken = S::f64s::from_fn(simd, |lane| taken[usize::from(typing[lane])]);
        // The operations of `Fighter::damage`, in its order.
        let hero_loss = attack / hero.defense * growth.power * taken + damage_base;
        let loss = S::f64s::splat(simd, hero.attack) / defense * hero.power * dealt + damage_base;
        Duels { hp: [S::f64s::splat(simd, hero.hp), hp], loss: [hero_loss, loss] }
    }
}
