//! Opponents laid out for vector loads, and the start of each fight against them.

use crate::battle::duel::Duel;
use crate::battle::mechanics::Fighter;
use crate::facts::{Facts, SpeciesId, Stats};
use crate::relations::Multipliers;
use fearless_simd::prelude::*;
use std::iter::zip;
use std::ops::Range;

/// The most lanes that a kernel reads at once, and so may read past the last opponent.
pub(super) const PADDING: usize = 32;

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

    pub fn set_stats(&mut self, member: usize, Stats { hp, attack, defense }: Stats) {
        let end = if member + 1 == self.members.len() { self.hp.len() } else { member + 1 };
        for (column, stat) in
            [(&mut self.hp, hp), (&mut self.attack, attack), (&mut self.defense, defense)]
        {
            column[member..end].fill(stat.into());
        }
    }

    pub fn members(&self) -> &[SpeciesId] {
        &self.members
    }
}

/// One hero, who meets each member of a pool afresh. The hero is side 0 of every fight.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a> {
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

/// A run of [`Duel`]s, with a column for each number. Reused from one batch to the next.
#[derive(Default)]
pub(crate) struct Duels {
    pub hp: [Vec<f64>; 2],
    pub(super) loss: [Vec<f64>; 2],
}

/// One vector of [`Duels`].
#[derive(Clone, Copy)]
pub(super) struct Lanes<S: Simd> {
    pub hp: [S::f64s; 2],
    pub loss: [S::f64s; 2],
}

impl Duels {
    pub(super) fn get(&self, at: usize) -> Duel {
        let Self { hp, loss } = self;
        Duel { hp: [hp[0][at], hp[1][at]], loss: [loss[0][at], loss[1][at]] }
    }

    #[inline(always)]
    pub(super) fn vectors<S: Simd>(&self, simd: S) -> impl Iterator<Item = Lanes<S>> {
        let (Self { hp, loss }, lanes) = (self, S::f64s::LEN);
        let hp = zip(hp[0].chunks_exact(lanes), hp[1].chunks_exact(lanes));
        let loss = zip(loss[0].chunks_exact(lanes), loss[1].chunks_exact(lanes));
        zip(hp, loss).map(
            #[inline(always)]
            move |(hp, loss)| Lanes {
                hp: [S::f64s::from_slice(simd, hp.0), S::f64s::from_slice(simd, hp.1)],
                loss: [S::f64s::from_slice(simd, loss.0), S::f64s::from_slice(simd, loss.1)],
            },
        )
    }
}

impl Batch<'_> {
    pub(super) fn len(&self) -> usize {
        self.pool.members.len()
    }

    /// The Hp that a member starts with.
    pub(super) fn hp(&self, at: usize) -> f64 {
        self.pool.hp[at] + self.growth.hp
    }

    /// Sets up the fights against these members: whole vectors, which may run into the padding.
    ///
    /// The operations are those of `Fighter::damage`, in its order. Each side has its own loop,
    /// because the processor overlaps the divisions of a short loop and stalls on a long one.
    #[inline(always)]
    pub(super) fn start<S: Simd>(&self, simd: S, members: Range<usize>, duels: &mut Duels) {
        let Self { hero, pool, growth, damage_base, dealt, taken, .. } = *self;
        let Duels { hp: [hero_hp, hp], loss: [hero_loss, loss] } = duels;
        for column in [&mut *hero_hp, hp, hero_loss, loss] {
            column.resize(members.len(), 0.0);
        }
        hero_hp.fill(hero.hp);
        for (hp, base) in zip(hp, &pool.hp[members.clone()]) {
            *hp = base + growth.hp;
        }
        let lanes = S::f64s::LEN;
        let typings = pool.typing[members.clone()].chunks_exact(lanes);
        let attacks = zip(pool.attack[members.clone()].chunks_exact(lanes), typings.clone());
        for (out, (base, typings)) in zip(hero_loss.chunks_exact_mut(lanes), attacks) {
            let ratio = (S::f64s::from_slice(simd, base) + growth.attack) / hero.defense;
            (ratio * growth.power * look_up(simd, taken, typings) + damage_base).store_slice(out);
        }
        let defenses = zip(pool.defense[members].chunks_exact(lanes), typings);
        for (out, (base, typings)) in zip(loss.chunks_exact_mut(lanes), defenses) {
            let defense = S::f64s::from_slice(simd, base) + growth.defense;
            let ratio = S::f64s::splat(simd, hero.attack) / defense;
            (ratio * hero.power * look_up(simd, dealt, typings) + damage_base).store_slice(out);
        }
    }
}

#[inline(always)]
fn look_up<S: Simd>(simd: S, multipliers: &[f64], typings: &[u16]) -> S::f64s {
    S::f64s::from_fn(simd, |lane| multipliers[usize::from(typings[lane])])
}
