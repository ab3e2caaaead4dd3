//! Species, types, evolutions and trainers: one validated fact base, from any source.
//!
//! Invariant: a [`Facts`] is valid. Its ids are in range, its numbers are within their limits and
//! evolution has no cycle, so nothing that takes one checks again. Everything keeps file order.
//! Readers only fill a `Draft`, and `validate` alone turns that into facts.
//! A [`Roster`] is the entrants of any game with all their columns, and needs only names.
//! What follows from the facts is the business of [`battle`](crate::battle).

mod builder;
mod chart;
mod columns;
mod condition;
mod cycles;
mod draft;
mod headings;
mod load;
mod model;
mod multiplier;
mod names;
mod place;
mod problems;
mod read;
mod roster;
mod tables;
mod validate;
mod write;

pub use builder::FactsBuilder;
pub use chart::Chart;
pub(crate) use columns::{Column, number_cell};
pub use condition::Condition;
pub(crate) use headings::{fight_stat, is_type};
pub use model::{
    Evolution, MAX_LEVEL, MAX_SPECIES, MAX_STAT, MAX_TYPES, MAX_TYPINGS, Mechanics, Member,
    Species, SpeciesId, Stats, Trainer, TrainerId, TypeId, Typing,
};
pub(crate) use read::{Origin, is_nothing, is_total};
pub use roster::Roster;

use crate::{Diagnostic, InputPath, Result, Source};
use names::Names;
use std::ops::Index;
use std::sync::Arc;

/// A game's data, validated. There is at least one species. Cloning is cheap.
///
/// ```
/// let facts = ludolog::facts::Facts::classic();
/// let pikachu = &facts[facts.find_species("Pikachu")?];
/// assert_eq!((pikachu.stats.hp, facts.chart().name(pikachu.typing.first())), (35, "electric"));
/// # Ok::<(), ludolog::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Facts {
    lists: Arc<Lists>,
    /// What the source says of each species besides its types and three stats.
    columns: Arc<[Column]>,
    chart: Chart,
    mechanics: Mechanics,
    warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq)]
struct Lists {
    species: Vec<Species>,
    species_names: Names,
    evolutions: Vec<Evolution>,
    trainers: Vec<Trainer>,
    trainer_names: Names,
}

impl Facts {
    /// The bundled roster of 70 species.
    pub fn classic() -> Self {
        let source = Source::new("classic.ron", include_str!("../../facts/classic.ron"));
        Self::parse(source).expect("the bundled rosters are valid")
    }

    /// The bundled roster of 1,025 species.
    pub fn national() -> Self {
        let source = Source::new("national.ron", include_str!("../../facts/national.ron"));
        Self::parse(source).expect("the bundled rosters are valid")
    }

    /// The names of the bundled rosters.
    pub const BUNDLED: [&str; 2] = ["classic", "national"];

    /// The bundled roster of this name.
    pub fn bundled(name: &str) -> Result<Self> {
        match name {
            "classic" => Ok(Self::classic()),
            "national" => Ok(Self::national()),
            _ => {
                let error =
                    crate::Diagnostic::error(format!("there is no bundled roster `{name}`"));
                let names = Self::BUNDLED.join("` and `");
                Err(error.help(format!("they are `{names}`; a file's name goes in quotes")).into())
            }
        }
    }

    /// Reads a RON file, a Prolog fact file, a workbook, JSON, a spreadsheet's export, or a folder
    /// of PokeAPI tables, Pokémon Essentials PBS files or spreadsheet exports.
    pub fn load(path: impl Into<InputPath>) -> Result<Self> {
        read::open(&path.into())?.facts()
    }

    /// Reads RON, Prolog facts or a species table that is already in memory.
    ///
    /// ```
    /// let facts = ludolog::facts::Facts::parse(
    ///     r#"(version: 1, species: [(name: "ember", types: ["fire"], hp: 9, attack: 7, defense: 4)])"#,
    /// )?;
    /// assert_eq!(facts.species()[0].name, "ember");
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn parse(source: impl Into<Source>) -> Result<Self> {
        read::open_text(source.into()).facts()
    }

    /// These facts as a RON file, which reads back as equal.
    pub fn to_ron(&self) -> String {
        write::facts(self)
    }

    /// Starts building facts in Rust.
    pub fn builder() -> FactsBuilder {
        FactsBuilder::default()
    }

    /// The species, in file order.
    pub fn species(&self) -> &[Species] {
        &self.lists.species
    }

    /// The id of each species, in file order.
    pub fn species_ids(&self) -> impl ExactSizeIterator<Item = SpeciesId> + Clone + use<> {
        (0..self.species().len()).map(SpeciesId::new)
    }

    /// The species of this name, in any case. The error suggests the nearest name.
    pub fn find_species(&self, name: &str) -> Result<SpeciesId> {
        self.lists.species_names.find(name).map(SpeciesId::new)
    }

    /// The same as [`Self::find_species`], without the cost of explaining a failure.
    pub(crate) fn get_species(&self, name: &str) -> Option<SpeciesId> {
        self.lists.species_names.get(name).map(SpeciesId::new)
    }

    /// The steps of evolution, in file order.
    pub fn evolutions(&self) -> &[Evolution] {
        &self.lists.evolutions
    }

    /// The trainers, in file order.
    pub fn trainers(&self) -> &[Trainer] {
        &self.lists.trainers
    }

    /// The id of each trainer, in file order.
    pub fn trainer_ids(&self) -> impl ExactSizeIterator<Item = TrainerId> + Clone + use<> {
        (0..self.trainers().len()).map(TrainerId::new)
    }

    /// The trainer of this name, in any case. The error suggests the nearest name.
    pub fn find_trainer(&self, name: &str) -> Result<TrainerId> {
        self.lists.trainer_names.find(name).map(TrainerId::new)
    }

    /// The same as [`Self::find_trainer`], without the cost of explaining a failure.
    pub(crate) fn get_trainer(&self, name: &str) -> Option<TrainerId> {
        self.lists.trainer_names.get(name).map(TrainerId::new)
    }

    /// The type chart.
    pub fn chart(&self) -> &Chart {
        &self.chart
    }

    /// The growth of stats and the constants of the damage formula.
    pub fn mechanics(&self) -> Mechanics {
        self.mechanics
    }

    /// What the source held that these facts could not carry over, and what was doubtful in it.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The same facts under [the inverse chart](Chart::inverse). Ids stay the same.
    pub fn inverse(&self) -> Self {
        Self { chart: self.chart.inverse(), ..self.clone() }
    }

    /// The same facts with other stats, which are within their limits.
    fn with_stats(mut self, stats: &[Stats]) -> Self {
        if !self.species().iter().map(|species| &species.stats).eq(stats) {
            let species = Arc::make_mut(&mut self.lists).species.iter_mut();
            species.zip(stats).for_each(|(species, &stats)| species.stats = stats);
        }
        self
    }

    /// Only the species at these positions, with the evolutions and trainers that need no other.
    fn select(&self, kept: &[usize]) -> Self {
        let mut moved = vec![None; self.species().len()];
        kept.iter().enumerate().for_each(|(new, &old)| moved[old] = Some(SpeciesId::new(new)));
        let step = |step: &Evolution| {
            Some(Evolution {
                from: moved[step.from.index()]?,
                to: moved[step.to.index()]?,
                ..*step
            })
        };
        let member = |m: &Member| Some(Member { species: moved[m.species.index()]?, ..*m });
        let trainers = self.trainers().iter().enumerate().filter_map(|(at, trainer)| {
            let team = trainer.team.iter().map(member).collect::<Option<_>>()?;
            Some((at, Trainer { name: trainer.name.clone(), team }))
        });
        let (positions, trainers): (Vec<_>, _) = trainers.unzip();
        let lists = Lists {
            species: kept.iter().map(|&at| self.species()[at].clone()).collect(),
            species_names: self.lists.species_names.select(kept),
            evolutions: self.evolutions().iter().filter_map(step).collect(),
            trainer_names: self.lists.trainer_names.select(&positions),
            trainers,
        };
        let columns = self.columns.iter().map(|column| column.select(kept)).collect();
        Self { lists: Arc::new(lists), columns, ..self.clone() }
    }
}

/// Facts are equal when they say the same in the same order. Warnings do not count, nor do the
/// columns that only a [`Roster`] shows.
impl PartialEq for Facts {
    fn eq(&self, other: &Self) -> bool {
        self.lists == other.lists && self.chart == other.chart && self.mechanics == other.mechanics
    }
}

impl Index<SpeciesId> for Facts {
    type Output = Species;

    fn index(&self, id: SpeciesId) -> &Species {
        &self.species()[id.index()]
    }
}

impl Index<TrainerId> for Facts {
    type Output = Trainer;

    fn index(&self, id: TrainerId) -> &Trainer {
        &self.trainers()[id.index()]
    }
}
