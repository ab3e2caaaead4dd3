//! Choosing species: the best against an enemy, and teams by type.

use super::batch::Pool;
use super::{Battles, check_level};
use crate::Result;
use crate::facts::{SpeciesId, TrainerId, TypeId};
use std::cmp::Reverse;

/// The species that has most Hp left after fighting an enemy.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Best {
    /// Who is to be beaten.
    pub enemy: SpeciesId,
    /// The level of both.
    pub level: u32,
    /// Who does best against it.
    pub species: SpeciesId,
    /// The Hp that this has left.
    pub hp: f64,
}

/// The base stat by which [`Battles::generate_pokemon_team`] chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Criterion {
    /// `h` in a goal.
    Hp,
    /// `a` in a goal.
    Attack,
    /// `d` in a goal.
    Defense,
}

impl Battles {
    /// For each enemy, the species at the same level with most Hp left after fighting it.
    ///
    /// Nobody evolves, and the first in file order takes a tie.
    ///
    /// ```
    /// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    /// let facts = battles.facts();
    /// let best = battles.best_pokemon(facts.find_species("charizard")?, 42)?.next().unwrap();
    /// assert_eq!((&*facts[best.species].name, best.hp), ("golem", 144.17441860465118));
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn best_pokemon(
        &self,
        enemy: impl Into<Option<SpeciesId>>,
        level: u32,
    ) -> Result<impl Iterator<Item = Best>> {
        let (enemy, level) = (enemy.into(), check_level(level)?);
        if enemy.is_none() {
            self.derive_all_multipliers();
        }
        Ok(self.species(enemy).map(move |enemy| self.best_of(enemy, level, |_| true, |id| id)))
    }

    /// For each trainer, the best against each slot at that slot's level.
    ///
    /// Enemies and candidates evolve, and are reported evolved. A tie goes to what the earliest
    /// species in file order becomes.
    ///
    /// ```
    /// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    /// let facts = battles.facts();
    /// let (_, team) = battles.best_pokemon_team(facts.find_trainer("ash")?).next().unwrap();
    /// let names: Vec<_> = team.iter().map(|best| &facts[best.species].name).collect();
    /// assert_eq!(names, ["golem", "mewtwo", "gyarados", "exeggutor"]);
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn best_pokemon_team(
        &self,
        trainer: impl Into<Option<TrainerId>>,
    ) -> impl Iterator<Item = (TrainerId, Vec<Best>)> {
        self.trainers(trainer.into()).map(|trainer| {
            let lineup = self.trainer_lineup(trainer);
            (trainer, lineup.map(|enemy| self.best_evolved(enemy.evolved, enemy.level)).collect())
        })
    }

    /// Those of `species` that have at least one of `types`, in the order given.
    ///
    /// ```
    /// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    /// let facts = battles.facts();
    /// let ghost = [facts.chart().find_type("ghost")?];
    /// let ghosts = battles.pokemon_types(&ghost, facts.species_ids());
    /// assert!(ghosts.map(|id| &facts[id].name).eq(["gastly", "haunter", "gengar"]));
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn pokemon_types(
        &self,
        types: &[TypeId],
        species: impl IntoIterator<Item = SpeciesId>,
    ) -> impl Iterator<Item = SpeciesId> {
        species.into_iter().filter(self.has_any(types))
    }

    /// Up to `count` species with a liked type and no disliked one, highest base stat first and
    /// ties in file order.
    ///
    /// ```
    /// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    /// use ludolog::battle::Criterion;
    /// let facts = battles.facts();
    /// let (water, ice) = (facts.chart().find_type("water")?, facts.chart().find_type("ice")?);
    /// let team = battles.generate_pokemon_team(&[water], &[ice], Criterion::Defense, 2);
    /// assert!(team.iter().map(|&id| &facts[id].name).eq(["blastoise", "gyarados"]));
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn generate_pokemon_team(
        &self,
        liked: &[TypeId],
        disliked: &[TypeId],
        criterion: Criterion,
        count: usize,
    ) -> Vec<SpeciesId> {
        let is_disliked = self.has_any(disliked);
        let liked = self.pokemon_types(liked, self.species(None));
        let mut team: Vec<_> = liked.filter(|id| !is_disliked(id)).collect();
        team.sort_by_key(|&id| {
            let stats = self.facts()[id].stats;
            Reverse(match criterion {
                Criterion::Hp => stats.hp,
                Criterion::Attack => stats.attack,
                Criterion::Defense => stats.defense,
            })
        });
        team.truncate(count);
        team
    }

    fn has_any(&self, types: &[TypeId]) -> impl Fn(&SpeciesId) -> bool {
        let mut listed = vec![false; self.facts().chart().types().len()];
        types.iter().for_each(|kind| listed[kind.index()] = true);
        move |&id| self.facts()[id].typing.types().iter().any(|kind| listed[kind.index()])
    }

    fn by_falling_hp(&self) -> &Pool {
        self.shared.by_falling_hp.get_or_init(|| {
            let mut members: Vec<_> = self.species(None).collect();
            members.sort_by_key(|&id| Reverse(self.facts()[id].stats.hp));
            self.pool(members)
        })
    }

    /// Whatever a species becomes has no step left at this level, and whatever has none becomes
    /// itself. So those are the candidates, and evolving is needed only to break a tie.
    fn best_evolved(&self, enemy: SpeciesId, level: u32) -> Best {
        let evolutions = &self.shared.evolutions;
        let is_final = |id| evolutions.leaving(id).iter().all(|step| step.level > level);
        let earliest_source = |id| {
            let mut family = evolutions.ancestors(id);
            family.insert(id);
            evolutions.evolve(family.iter().copied(), level).into_iter().find(|&(_, to)| to == id)
        };
        self.best_of(enemy, level, is_final, earliest_source)
    }

    /// Of the eligible species with most Hp left, the one with the least `precedence`.
    fn best_of<P: Ord>(
        &self,
        enemy: SpeciesId,
        level: u32,
        is_eligible: impl Fn(SpeciesId) -> bool,
        precedence: impl Fn(SpeciesId) -> P,
    ) -> Best {
        let pool = self.by_falling_hp();
        let mut best = Best { enemy, level, species: enemy, hp: f64::NEG_INFINITY };
        self.batch(enemy, [level; 2], pool).contenders(&mut |at, duel| {
            let species = pool.members()[at];
            if is_eligible(species) {
                let ([_, hp], _) = duel.finish();
                if hp > best.hp || (hp == best.hp && precedence(species) < precedence(best.species))
                {
                    best = Best { species, hp, ..best };
                }
            }
            best.hp
        });
        best
    }
}
