//! Type multipliers: from cells of the chart to one typing against another.
//!
//! Species that share a typing share their multipliers, so the rules see only distinct typings.

use crate::facts::{Chart, Facts, SpeciesId, TypeId, Typing};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::ops::Range;
use std::sync::OnceLock;

mod rules {
    use crate::facts::TypeId;
    use ordered_float::OrderedFloat;

    type Column = u16;
    type Multiplier = OrderedFloat<f64>;
    /// A typing's position among the attackers, or among the defenders.
    type Typing = u32;

    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub enum Side {
        Attacker,
        Defender,
    }

    crepe::crepe! {
        @input
        pub struct PokemonTypes(pub Column, pub TypeId);
        @input
        pub struct TypeChartAttack(pub TypeId, pub Column, pub Multiplier);
        @input
        pub struct PokemonStats(pub Side, pub Typing, pub TypeId, pub Option<TypeId>);

        @output
        pub struct SingleTypeMultiplier(pub TypeId, pub TypeId, pub Multiplier);
        @output
        pub struct TypeMultiplier(pub TypeId, pub Typing, pub Multiplier);
        @output
        pub struct PokemonTypeMultiplier(pub Typing, pub Typing, pub Multiplier);

        SingleTypeMultiplier(attacking, defending, m) <-
            TypeChartAttack(attacking, column, m),
            PokemonTypes(column, defending);

        TypeMultiplier(attacking, defender, m) <-
            PokemonStats(Side::Defender, defender, only, None),
            SingleTypeMultiplier(attacking, only, m);
        TypeMultiplier(attacking, defender, m * n) <-
            PokemonStats(Side::Defender, defender, first, rest),
            let Some(second) = rest,
            SingleTypeMultiplier(attacking, first, m),
            SingleTypeMultiplier(attacking, second, n);

        PokemonTypeMultiplier(attacker, defender, m) <-
            PokemonStats(Side::Attacker, attacker, only, None),
            TypeMultiplier(only, defender, m);
        PokemonTypeMultiplier(attacker, defender, m.max(n)) <-
            PokemonStats(Side::Attacker, attacker, first, rest),
            let Some(second) = rest,
            TypeMultiplier(first, defender, m),
            TypeMultiplier(second, defender, n);
    }
}

use rules::{
    Crepe, PokemonStats, PokemonTypeMultiplier, PokemonTypes, Side, SingleTypeMultiplier,
    TypeChartAttack, TypeMultiplier,
};

/// Defending typings derived in one run when all are wanted; keeps crepe's sets in the cache.
const DEFENDERS_PER_RUN: usize = 16;

type Row = OnceLock<Box<[f64]>>;

/// The three multiplier relations of one set of facts.
#[derive(Debug)]
pub(crate) struct Multipliers {
    chart: Chart,
    typings: Vec<Typing>,
    typing_of_species: Vec<u16>,
    cells: Row,
    dealt: Vec<Row>,
    taken: Vec<Row>,
}

impl Multipliers {
    /// Numbers the typings; derives nothing yet.
    pub fn new(facts: &Facts) -> Self {
        let (mut typings, mut numbers) = (Vec::new(), FxHashMap::default());
        let typing_of_species = facts.species().iter().map(|species| {
            *numbers.entry(species.typing.sorted()).or_insert_with(|| {
                typings.push(species.typing);
                u16::try_from(typings.len() - 1).expect("typings are limited")
            })
        });
        let typing_of_species = typing_of_species.collect();
        let rows = || vec![Row::new(); typings.len()];
        let (dealt, taken, chart) = (rows(), rows(), facts.chart().clone());
        Self { chart, typings, typing_of_species, cells: Row::new(), dealt, taken }
    }

    /// The position of a species' typing in the rows of [`Self::dealt`] and [`Self::taken`].
    pub fn typing(&self, species: SpeciesId) -> u16 {
        self.typing_of_species[species.index()]
    }

    pub fn typing_count(&self) -> usize {
        self.typings.len()
    }

    /// `single_type_multiplier`.
    pub fn single(&self, attacking: TypeId, defending: TypeId) -> f64 {
        let count = self.chart.types().len();
        let cells = self.cells.get_or_init(|| {
            let all: Vec<_> = self.chart.type_ids().collect();
            let (derived, _, _) = self.program(&all, &all).run_with_hasher::<FxBuildHasher>();
            let mut cells = vec![f64::NAN; count * count];
            for SingleTypeMultiplier(attacking, defending, m) in derived {
                cells[attacking.index() * count + defending.index()] = m.0;
            }
            cells.into()
        });
        cells[attacking.index() * count..][..count][defending.index()]
    }

    /// `type_multiplier` for each of `attacking` (sorted; the slower) against each of `defenders`.
    pub fn of_types(&self, attacking: &[TypeId], defenders: &[Typing]) -> Vec<f64> {
        let mut program = self.program(attacking, &types_in(defenders));
        program.extend(side(Side::Defender, defenders));
        let (_, derived, _) = program.run_with_hasher::<FxBuildHasher>();
        let mut table = vec![f64::NAN; attacking.len() * defenders.len()];
        for TypeMultiplier(kind, defender, m) in derived {
            let row = attacking.binary_search(&kind).expect("only these rows were given");
            table[row * defenders.len() + defender as usize] = m.0;
        }
        table
    }

    /// `pokemon_type_multiplier` of one pair.
    pub fn between(&self, attacker: SpeciesId, defender: SpeciesId) -> f64 {
        self.dealt(attacker)[usize::from(self.typing(defender))]
    }

    /// `pokemon_type_multiplier` of `attacker` against every typing.
    pub fn dealt(&self, attacker: SpeciesId) -> &[f64] {
        let typing = usize::from(self.typing(attacker));
        self.dealt[typing].get_or_init(|| {
            let known: Option<_> = self.taken.iter().map(|row| Some(row.get()?[typing])).collect();
            known.unwrap_or_else(|| self.of_typings(&[self.typings[typing]], &self.typings).into())
        })
    }

    /// `pokemon_type_multiplier` of every typing against `defender`.
    pub fn taken(&self, defender: SpeciesId) -> &[f64] {
        let typing = usize::from(self.typing(defender));
        self.taken[typing]
            .get_or_init(|| self.of_typings(&self.typings, &[self.typings[typing]]).into())
    }

    /// The batches still to derive before every pair of typings is known.
    pub fn missing_batches(&self) -> Vec<Range<usize>> {
        let count = self.typings.len();
        let starts = (0..count).step_by(DEFENDERS_PER_RUN);
        let batches = starts.map(|start| start..count.min(start + DEFENDERS_PER_RUN));
        batches
            .filter(|batch| self.taken[batch.clone()].iter().any(|row| row.get().is_none()))
            .collect()
    }

    /// Derives some rows of [`Self::taken`] at once, which is several times faster than singly.
    pub fn derive(&self, batch: &Range<usize>) {
        let table = self.of_typings(&self.typings, &self.typings[batch.clone()]);
        for (row, derived) in self.taken[batch.clone()].iter().zip(table.chunks(self.typings.len()))
        {
            row.get_or_init(|| derived.into());
        }
    }

    /// Each of `attackers` against each of `defenders` (the slower).
    fn of_typings(&self, attackers: &[Typing], defenders: &[Typing]) -> Vec<f64> {
        let mut program = self.program(&types_in(attackers), &types_in(defenders));
        program.extend(side(Side::Attacker, attackers).chain(side(Side::Defender, defenders)));
        let (_, _, derived) = program.run_with_hasher::<FxBuildHasher>();
        let mut table = vec![f64::NAN; attackers.len() * defenders.len()];
        for PokemonTypeMultiplier(attacker, defender, m) in derived {
            table[defender as usize * attackers.len() + attacker as usize] = m.0;
        }
        table
    }

    /// The rules, given these rows and columns of the chart.
    fn program(&self, rows: &[TypeId], columns: &[TypeId]) -> Crepe {
        let mut program = Crepe::new();
        let columns = (0..).zip(columns.iter().copied());
        program.extend(columns.clone().map(|(column, kind)| PokemonTypes(column, kind)));
        for &row in rows {
            program.extend(columns.clone().map(|(column, kind)| {
                TypeChartAttack(row, column, self.chart.multiplier(row, kind).into())
            }));
        }
        program
    }
}

fn side(side: Side, typings: &[Typing]) -> impl Iterator<Item = PokemonStats> {
    (0..).zip(typings).map(move |(at, types)| PokemonStats(side, at, types.first(), types.second()))
}

fn types_in(typings: &[Typing]) -> Vec<TypeId> {
    let mut types: Vec<_> = typings.iter().flat_map(Typing::types).copied().collect();
    types.sort_unstable();
    types.dedup();
    types
}
