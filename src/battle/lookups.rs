//! The predicates that need no fight: evolution, stats at a level, and multipliers.

use super::{Battles, LevelStats, check_level, given_or_all};
use crate::Result;
use crate::facts::{Evolution, SpeciesId, TypeId, Typing};

impl Battles {
    /// Each species with what it becomes at `level`: itself, where it does not evolve.
    ///
    /// Where evolution branches, the first step listed that the level reaches is taken.
    ///
    /// ```
    /// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    /// let facts = battles.facts();
    /// let charmander = facts.find_species("charmander")?;
    /// let (_, evolved) = battles.find_pokemon_evolution(20, charmander)?.next().unwrap();
    /// assert_eq!(facts[evolved].name, "charmeleon");
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn find_pokemon_evolution(
        &self,
        level: u32,
        species: impl Into<Option<SpeciesId>>,
    ) -> Result<impl Iterator<Item = (SpeciesId, SpeciesId)>> {
        let species = self.species(species.into());
        Ok(self.shared.evolutions.evolve(species, check_level(level)?).into_iter())
    }

    /// Each species with everything it can become, and the lowest level at which it gets there.
    ///
    /// ```
    /// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    /// let facts = battles.facts();
    /// let closure = battles.evolution_closure(facts.find_species("squirtle")?, None);
    /// let named: Vec<_> = closure.map(|(_, to, level)| (&*facts[to].name, level)).collect();
    /// assert_eq!(named, [("wartortle", 16), ("blastoise", 36)]);
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn evolution_closure(
        &self,
        from: impl Into<Option<SpeciesId>>,
        to: impl Into<Option<SpeciesId>>,
    ) -> impl Iterator<Item = (SpeciesId, SpeciesId, u32)> {
        let (evolutions, wanted) = (&self.shared.evolutions, to.into());
        let sources: Vec<_> = match (from.into(), wanted) {
            (None, Some(to)) => evolutions.ancestors(to).into_iter().collect(),
            (from, _) => self.species(from).collect(),
        };
        sources.into_iter().flat_map(move |from| {
            let ways =
                evolutions.closure(from).into_iter().map(move |(to, level)| (from, to, level));
            ways.filter(move |way| wanted.is_none_or(|to| to == way.1))
        })
    }

    /// The stored steps between two species, either of which may be open, in the order listed.
    pub(crate) fn pokemon_evolution(
        &self,
        from: Option<SpeciesId>,
        to: Option<SpeciesId>,
    ) -> impl Iterator<Item = &Evolution> {
        let steps = match (from, to) {
            (Some(from), _) => self.shared.evolutions.leaving(from),
            (None, Some(to)) => self.shared.evolutions.reaching(to),
            (None, None) => self.facts().evolutions(),
        };
        steps.iter().filter(move |step| to.is_none_or(|to| to == step.to))
    }

    /// Each species with its stats at `level`.
    ///
    /// ```
    /// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    /// let squirtle = battles.facts().find_species("squirtle")?;
    /// let (_, stats) = battles.pokemon_level_stats(30, squirtle)?.next().unwrap();
    /// assert_eq!((stats.hp, stats.attack, stats.defense), (104, 78, 95));
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn pokemon_level_stats(
        &self,
        level: u32,
        species: impl Into<Option<SpeciesId>>,
    ) -> Result<impl Iterator<Item = (SpeciesId, LevelStats)>> {
        let (facts, level) = (self.facts(), check_level(level)?);
        let species = self.species(species.into());
        Ok(species.map(move |id| (id, LevelStats::new(facts[id].stats, level, facts.mechanics()))))
    }

    /// Cells of the chart: the attacking type, the defending type and the multiplier.
    ///
    /// ```
    /// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    /// let chart = battles.facts().chart();
    /// let cells = battles.single_type_multiplier(None, chart.find_type("poison")?);
    /// let strong: Vec<_> = cells.filter(|cell| cell.2 == 2.0).map(|c| chart.name(c.0)).collect();
    /// assert_eq!(strong, ["ground", "psychic"]);
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn single_type_multiplier(
        &self,
        attacking: impl Into<Option<TypeId>>,
        defending: impl Into<Option<TypeId>>,
    ) -> impl Iterator<Item = (TypeId, TypeId, f64)> {
        let defending = defending.into();
        self.types(attacking.into()).flat_map(move |row| {
            let cell = move |column| (row, column, self.shared.multipliers.single(row, column));
            self.types(defending).map(cell)
        })
    }

    /// Each attacking type with the product of its cells against one or two types, whether or not
    /// any species has them.
    ///
    /// ```
    /// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    /// use ludolog::facts::Typing;
    /// let kind = |name| battles.facts().chart().find_type(name);
    /// let defender = Typing::new(kind("grass")?, Some(kind("ground")?));
    /// let ice = kind("ice")?;
    /// assert!(battles.type_multiplier(ice, defender).eq([(ice, 4.0)]));
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn type_multiplier(
        &self,
        attacking: impl Into<Option<TypeId>>,
        defending: Typing,
    ) -> impl Iterator<Item = (TypeId, f64)> {
        let attacking: Vec<_> = self.types(attacking.into()).collect();
        let multipliers = self.shared.multipliers.of_types(&attacking, &[defending]);
        attacking.into_iter().zip(multipliers)
    }

    /// `type_multiplier` of one type against every typing, two types in either order.
    pub(crate) fn against_every_typing(&self, attacking: TypeId) -> Vec<(Typing, f64)> {
        let typings = self.types(None).flat_map(|first| {
            let others = self.types(None).filter(move |&second| second != first).map(Some);
            [None].into_iter().chain(others).map(move |second| Typing::new(first, second))
        });
        let typings: Vec<_> = typings.collect();
        let multipliers = self.shared.multipliers.of_types(&[attacking], &typings);
        typings.into_iter().zip(multipliers).collect()
    }

    /// The attacker, the defender, and the largest multiplier among the attacker's types.
    ///
    /// ```
    /// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    /// let facts = battles.facts();
    /// let pairs = battles.pokemon_type_multiplier(None, facts.find_species("charizard")?);
    /// let feared: Vec<_> = pairs.filter(|p| p.2 == 4.0).map(|p| &facts[p.0].name).collect();
    /// assert_eq!(feared, ["geodude", "graveler", "golem", "onix"]);
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn pokemon_type_multiplier(
        &self,
        attacker: impl Into<Option<SpeciesId>>,
        defender: impl Into<Option<SpeciesId>>,
    ) -> impl Iterator<Item = (SpeciesId, SpeciesId, f64)> {
        let (attacker, defender) = (attacker.into(), defender.into());
        let multipliers = &self.shared.multipliers;
        if attacker.is_none() && defender.is_none() {
            self.derive_all_multipliers();
        }
        self.species(attacker).flat_map(move |one| {
            self.species(defender).map(move |two| {
                // Read the row of the species that stays fixed, so that only it is derived.
                let multiplier = match attacker {
                    Some(_) => multipliers.between(one, two),
                    None => multipliers.taken(two)[usize::from(multipliers.typing(one))],
                };
                (one, two, multiplier)
            })
        })
    }

    /// The given type, or all of them.
    fn types(&self, given: Option<TypeId>) -> impl Iterator<Item = TypeId> + use<> {
        given_or_all(given.map(TypeId::index), self.facts().chart().types().len()).map(TypeId::new)
    }
}
