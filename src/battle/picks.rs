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
        let pool = self.by_falling_hp();
        Ok(self.species(enemy).map(move |enemy| self.best_of(pool, enemy, level, |id| id)))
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

    fn best_evolved(&self, enemy: SpeciesId, level: u32) -> Best {
        let mut earliest_source = vec![None; self.facts().species().len()];
        for (from, to) in self.shared.evolutions.evolve(self.species(None), level) {
            earliest_source[to.index()].get_or_insert(from);
        }
        let source = |id: SpeciesId| earliest_source[id.index()];
        let everyone = self.by_falling_hp().members().iter().copied();
        let candidates = self.pool(everyone.filter(|&id| source(id).is_some()).collect());
        self.best_of(&candidates, enemy, level, source)
    }

    fn best_of<P: Ord>(
        &self,
        pool: &Pool,
        enemy: SpeciesId,
        level: u32,
        precedence: impl Fn(SpeciesId) -> P,
    ) -> Best {
        let best = self.gauntlet(enemy, [level; 2], pool).best(|at| precedence(pool.members()[at]));
        let (at, hp) = best.expect("the enemy's own kind is a candidate");
        Best { enemy, level, species: pool.members()[at], hp }
    }
}
