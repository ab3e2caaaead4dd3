//! Streams a battle relation, with threads finding and spelling its rows.
//!
//! The relation is cut into parts of a few thousand rows. A fixed number of parts is worked on at
//! once and written in order, so neither the bytes nor the memory depend on the output's size.

use super::destination::Destination;
use crate::battle::Battles;
use crate::bridge::battle::{Datum, Given, Mode, Relation, Sort};
use crate::cli::shared::progress::Progress;
use crate::export::{Cell, Column, Kind};
use crate::facts::Facts;
use crate::lang::threads;
use crate::{Result, Value};
use std::ops::{Range, RangeInclusive};

/// About how many rows make a part.
const PART: u64 = 4096;

/// How many parts each thread has between one write and the next.
const PARTS_PER_THREAD: usize = 4;

/// The most arguments that a relation has.
const WIDEST: usize = 7;

/// A relation that can be listed whole, given at most a level.
#[derive(Clone, Copy)]
pub(super) struct Dump(&'static Relation);

/// A dump as a numbered run of calls: each level, and within it each value of the first argument.
struct Calls<'a> {
    relation: &'static Relation,
    battles: &'a Battles,
    lowest_level: u32,
    /// `[None]` if one call lists a whole level.
    firsts: Vec<Option<Datum>>,
}

impl Dump {
    pub fn of(relation: &'static Relation) -> Option<Self> {
        let mut inputs = relation.arguments.iter().filter(|argument| argument.mode == Mode::In);
        inputs
            .all(|input| matches!(input.sort, Sort::Level | Sort::Typing))
            .then_some(Self(relation))
    }

    pub fn name(self) -> &'static str {
        self.0.name
    }

    pub fn takes_level(self) -> bool {
        self.0.arguments.iter().any(|argument| argument.sort == Sort::Level)
    }

    pub fn write(
        self,
        battles: &Battles,
        levels: Option<RangeInclusive<u32>>,
        destination: &Destination,
    ) -> Result<()> {
        let levels = levels.filter(|_| self.takes_level()).unwrap_or(0..=0);
        let (firsts, rows_per_call) = self.split(battles);
        let count = (u64::from(levels.end() - levels.start()) + 1) * firsts.len() as u64;
        let calls = Calls { relation: self.0, battles, lowest_level: *levels.start(), firsts };
        let per_part = PART.div_ceil(rows_per_call.max(1) as u64);
        let part_count = count.div_ceil(per_part);
        let mut parts =
            (0..part_count).map(|part| part * per_part..count.min((part + 1) * per_part));
        let progress = (!destination.is_terminal()).then(|| Progress::new(self.name()));
        let step = || progress.iter().for_each(|progress| progress.step(part_count));

        let columns =
            self.0.arguments.iter().map(|column| Column::new(column.name, kind(column.sort)));
        destination.write(self.name(), self.name(), &columns.collect::<Vec<_>>(), |rows| {
            let Some(empty) = rows.block().filter(|_| part_count > 1) else {
                return parts
                    .try_for_each(|part| calls.make(part, |row| rows.row(row)).map(|()| step()));
            };
            let spell = |part: &Range<u64>| {
                let mut block = empty.clone();
                calls.make(part.clone(), |row| {
                    block.row(row);
                    Ok(())
                })?;
                Result::<_>::Ok(block)
            };
            loop {
                let wave: Vec<_> =
                    parts.by_ref().take(PARTS_PER_THREAD * threads::count()).collect();
                if wave.is_empty() {
                    return Ok(());
                }
                for block in threads::map(&wave, spell) {
                    rows.append(&mut block?)?;
                    step();
                }
            }
        })
    }

    /// The values of the first argument to call with, and about how many rows each call gives.
    fn split(self, battles: &Battles) -> (Vec<Option<Datum>>, usize) {
        let facts = battles.facts();
        let (species, types) = (facts.species().len(), facts.chart().types().len());
        let each_species = || facts.species_ids().map(Datum::Species).map(Some).collect();
        match self.name() {
            "pokemon_type_multiplier" | "pokemon_attack" | "pokemon_fight" => {
                battles.derive_all_multipliers();
                (each_species(), species)
            }
            "evolution_closure" => (each_species(), facts.evolutions().len()),
            "type_multiplier" => {
                (facts.chart().type_ids().map(Datum::Type).map(Some).collect(), types * types)
            }
            "pokemon_tournament" => (
                facts.trainer_ids().map(Datum::Trainer).map(Some).collect(),
                facts.trainers().len(),
            ),
            // The others have about as many rows at a level as there are facts.
            _ => (vec![None], species),
        }
    }
}

impl Calls<'_> {
    /// Makes these calls, and hands each row to `write`.
    fn make(
        &self,
        numbers: Range<u64>,
        mut write: impl FnMut(&[Cell]) -> Result<()>,
    ) -> Result<()> {
        let (&Self { relation, battles, .. }, per_level) = (self, self.firsts.len() as u64);
        let mut lists = Vec::new();
        let mut emit = |row: &[Datum]| with_cells(row, battles.facts(), &mut lists, &mut write);
        for number in numbers {
            let level = Datum::Int(u64::from(self.lowest_level) + number / per_level);
            let levels =
                relation.arguments.iter().map(|a| (a.sort == Sort::Level).then(|| level.clone()));
            let mut given: Vec<_> = levels.collect();
            if let Some(first) = &self.firsts[(number % per_level) as usize] {
                given[0] = Some(first.clone());
            }
            (relation.answer)(battles, Given(&given), &mut emit)?;
        }
        Ok(())
    }
}

/// Shows `row` to `write` as cells. Only its lists are built, in `lists`; names are borrowed.
fn with_cells(
    row: &[Datum],
    facts: &Facts,
    lists: &mut Vec<Value>,
    write: &mut impl FnMut(&[Cell]) -> Result<()>,
) -> Result<()> {
    let is_list = |datum: &&Datum| matches!(datum, Datum::List(_) | Datum::Typing(_));
    lists.clear();
    lists.extend(row.iter().filter(is_list).map(|list| list.to_value(facts)));
    let (mut cells, mut lists) = ([Cell::Int(0); WIDEST], lists.iter());
    for (cell, datum) in cells.iter_mut().zip(row) {
        *cell = match (datum, datum.name(facts)) {
            (_, Some(name)) => Cell::Symbol(name),
            (&Datum::Int(int), _) => Cell::Int(int.cast_signed()),
            (&Datum::Float(float), _) => Cell::Float(float),
            _ => Cell::Value(lists.next().expect("the rest are lists")),
        };
    }
    write(&cells[..row.len()])
}

fn kind(sort: Sort) -> Kind {
    match sort {
        Sort::Species | Sort::Type | Sort::Trainer | Sort::Criterion => Kind::Symbol,
        Sort::Level | Sort::Count | Sort::Int => Kind::Int,
        Sort::Float => Kind::Float,
        Sort::Typing | Sort::List(Sort::Species | Sort::Type | Sort::Trainer) => Kind::Symbols,
        Sort::List(Sort::Int) => Kind::Ints,
        Sort::List(Sort::Float) => Kind::Floats,
        Sort::List(_) | Sort::Entry => Kind::Any,
    }
}
