//! Opponents laid out for vector loads, and the start of each fight against them.

use crate::battle::duel::Duel;
use crate::battle::mechanics::Fighter;
use crate::facts::{Facts, SpeciesId};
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

/// A run of [`Duel`]s, with a column for each number. Reused from one gauntlet to the next.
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

impl Gauntlet<'_> {
    pub(super) fn len(&self) -> usize {
        self.pool.members.len()
    }

    /// The Hp that a member starts with.
    pub(super) fn hp(&self, at: usize) -> f64 {
        self.pool.hp[at] + self.growth.hp
    }

    /// Sets up the fights against these members, which may run into the pool's padding.
    ///
    /// Short loops run faster than one long one here: the compiler turns those without lookups
    /// into vector code, and the processor overlaps many divisions.
    #[inline(always)]
    pub(super) fn start(&self, members: Range<usize>, duels: &mut Duels) {
        let Self { hero, pool, growth, damage_base, dealt, taken, .. } = *self;
        let Duels { hp: [hero_hp, hp], loss: [hero_loss, loss] } = duels;
        for column in [&mut *hero_hp, hp, hero_loss, loss] {
            column.resize(members.len(), 0.0);
        }
        hero_hp.fill(hero.hp);
        for (hp, base) in zip(hp, &pool.hp[members.clone()]) {
            *hp = base + growth.hp;
        }
        // The losses hold the multipliers at first. Slices of one length share a bounds check.
        let (typings, taken) = (&pool.typing[members.clone()], &taken[..dealt.len()]);
        for ((hero_loss, loss), &typing) in zip(zip(&mut *hero_loss, &mut *loss), typings) {
            (*hero_loss, *loss) = (taken[usize::from(typing)], dealt[usize::from(typing)]);
        }
        for (loss, base) in zip(hero_loss, &pool.attack[members.clone()]) {
            let member = Fighter { attack: base + growth.attack, ..growth };
            *loss = member.damage(hero, *loss, damage_base);
        }
        for (loss, base) in zip(loss, &pool.defense[members]) {
            let member = Fighter { defense: base + growth.defense, ..growth };
            *loss = hero.damage(member, *loss, damage_base);
        }
    }
}
