//! The battle model read straight from the facts, short enough to check by eye.

use crate::battle::duel::Duel;
use crate::battle::{Fight, Standing};
use crate::facts::{Chart, Facts, SpeciesId, TypeId, Typing};
use std::ops::RangeInclusive;

/// Fights longer than this are finished by the jump, which has its own plain twin.
const PATIENCE: u64 = 400;

pub fn against(chart: &Chart, attacking: TypeId, defending: Typing) -> f64 {
    defending.types().iter().map(|&kind| chart.multiplier(attacking, kind)).product()
}

pub fn multiplier(facts: &Facts, attacker: SpeciesId, defender: SpeciesId) -> f64 {
    let types = facts[attacker].typing.types().iter();
    types.map(|&kind| against(facts.chart(), kind, facts[defender].typing)).fold(0.0, f64::max)
}

pub fn fight(facts: &Facts, species: [SpeciesId; 2], levels: [u32; 2]) -> Fight {
    let (rules, level) = (facts.mechanics(), levels.map(f64::from));
    let stats = species.map(|id| facts[id].stats);
    let grown = |side: usize, base: u32, by: u32| f64::from(base) + f64::from(by) * level[side];
    let loss = [(1, 0), (0, 1)].map(|(a, d)| {
        let attack = grown(a, stats[a].attack, rules.growth.attack);
        let defense = grown(d, stats[d].defense, rules.growth.defense);
        let m = multiplier(facts, species[a], species[d]);
        ((rules.damage_scale * level[a]) * (attack / defense)) * m + rules.damage_base
    });
    let mut hp = [0, 1].map(|side| grown(side, stats[side].hp, rules.growth.hp));
    let mut rounds = 0;
    while hp[0] > 0.0 && hp[1] > 0.0 && rounds < PATIENCE {
        hp = [hp[0] - loss[0], hp[1] - loss[1]];
        rounds += 1;
    }
    if hp[0] > 0.0 && hp[1] > 0.0 {
        let (hp, more) = Duel { hp, loss }.jump(u64::MAX);
        return Fight { species, hp, rounds: rounds + more };
    }
    Fight { species, hp, rounds }
}

/// The first of the second sides that has most Hp left.
pub fn best(fights: impl Iterator<Item = Fight>) -> (SpeciesId, f64) {
    let candidates = fights.map(|fight| (fight.species[1], fight.hp[1]));
    candidates.reduce(|best, next| if next.1 > best.1 { next } else { best }).unwrap()
}

pub fn rank(facts: &Facts, levels: RangeInclusive<u32>, pool: &[SpeciesId]) -> Vec<Standing> {
    let standing = |species| {
        let mut standing = Standing { species, wins: 0, losses: 0, draws: 0 };
        for other in facts.species_ids().filter(|id| *id != species && pool.contains(id)) {
            for level in levels.clone() {
                let [own, theirs] = fight(facts, [species, other], [level; 2]).hp;
                standing.wins += u64::from(own > theirs);
                standing.losses += u64::from(own < theirs);
                standing.draws += u64::from(own == theirs);
            }
        }
        standing
    };
    let mut standings: Vec<_> = facts.species_ids().map(standing).collect();
    standings.sort_by_key(|standing| u64::MAX - standing.wins);
    standings
}

pub fn evolve(facts: &Facts, species: SpeciesId, level: u32) -> SpeciesId {
    let step = facts.evolutions().iter().find(|step| step.from == species && step.level <= level);
    step.map_or(species, |step| evolve(facts, step.to, level))
}

/// The lowest level at which some way leads from one species to another.
pub fn way(facts: &Facts, from: SpeciesId, to: SpeciesId) -> Option<u32> {
    let steps = facts.evolutions().iter().filter(|step| step.from == from);
    let ways = steps.filter_map(|step| {
        let rest = if step.to == to { 0 } else { way(facts, step.to, to)? };
        Some(rest.max(step.level))
    });
    ways.min()
}
