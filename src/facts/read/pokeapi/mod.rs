//! Reads PokeAPI's tables: each species once, in its default form, under the species' name.

mod evolutions;

use super::entrants;
use super::sheet::{Row, Sheet, whole};
use crate::facts::columns::{Column, number_cell};
use crate::facts::draft::{Cells, ChartDraft, ChartRow, Draft, SpeciesDraft};
use crate::facts::headings::Field;
use crate::facts::multiplier::Multiplier;
use crate::facts::place::{At, Name};
use crate::facts::problems::{LeftOut, Problems};
use crate::table;
use crate::{Result, Source};
use rustc_hash::FxHashMap;

/// The tables that must be there, in the order in which [`read`] takes them.
pub(super) const TABLES: [&str; 6] = [
    "pokemon_species.csv",
    "pokemon.csv",
    "pokemon_stats.csv",
    "pokemon_types.csv",
    "types.csv",
    "type_efficacy.csv",
];

/// The tables that may be missing.
pub(super) const EVOLUTIONS: &str = "pokemon_evolution.csv";
pub(super) const FORMS: &str = "pokemon_forms.csv";

/// PokeAPI's ids for the three stats.
const STATS: [(&str, &str); 3] = [("1", "Hp"), ("2", "Attack"), ("3", "Defense")];

/// Its ids for the stats that the bundled fight does not read.
const OTHER_STATS: [(&str, &str); 3] = [("4", "sp_atk"), ("5", "sp_def"), ("6", "speed")];

const ID: Field = &["id"];
const IDENTIFIER: Field = &["identifier"];
const POKEMON_ID: Field = &["pokemonid"];

/// The position of each row by its id.
struct Ids {
    table: &'static str,
    positions: FxHashMap<String, usize>,
}

impl Ids {
    fn new(table: &'static str, rows: &[Row], column: usize, problems: &mut Problems) -> Self {
        let mut positions = FxHashMap::default();
        for (position, row) in rows.iter().enumerate() {
            if let Some(first) = positions.insert(plain(row.text(column)).to_owned(), position) {
                let what = format!("the id `{}`", row.text(column));
                problems.add(row.get(column).repeats(&rows[first].get(column), what));
            }
        }
        Self { table, positions }
    }

    fn find(&self, id: &Name, problems: &mut Problems) -> Option<usize> {
        let found = self.positions.get(plain(&id.value)).copied();
        problems
            .keep(found.ok_or_else(|| id.error(format!("{} has no id `{}`", self.table, id.value))))
    }
}

struct Reader<'s> {
    problems: Problems,
    species_ids: Ids,
    names: Vec<Name<'s>>,
    form_ids: Ids,
    /// For each form that is a default, the position of its species.
    default_of: Vec<Option<usize>>,
    type_ids: Ids,
    type_names: Vec<Name<'s>>,
}

pub(super) fn read<'s>(
    tables: &'s [Source; 6],
    evolutions: Option<&'s Source>,
    read_forms: impl FnOnce() -> Result<Option<Source>>,
) -> Result<Draft<'s>> {
    let [species_table, forms, stats, typings, types, efficacy] = tables;
    let mut problems = Problems::default();
    let fields = [ID, IDENTIFIER, &["evolvesfromspeciesid"]];
    let (species, [id, name, evolves_from]) = Sheet::read(species_table, fields, &mut problems)?;
    let species_ids = Ids::new(TABLES[0], &species.rows, id, &mut problems);
    let names = species.rows.iter().map(|row| row.get(name)).collect();
    let mut others = entrants::columns(species_table, &species, &[name], &mut problems).columns;
    for column in others.iter_mut().filter(|column| column.name == "generation_id") {
        *column = Column::new("generation", std::mem::take(&mut column.cells));
    }

    let (forms, [id, of, default]) =
        Sheet::read(forms, [ID, &["speciesid"], &["isdefault"]], &mut problems)?;
    let form_ids = Ids::new(TABLES[1], &forms.rows, id, &mut problems);
    let default_of = forms.rows.iter().map(|row| {
        if is_unset(row.text(default)) {
            problems.leave_out(LeftOut::Forms, &row.get(id));
            return None;
        }
        species_ids.find(&row.get(of), &mut problems)
    });
    let default_of = default_of.collect();

    let (types, [id, name]) = Sheet::read(types, [ID, IDENTIFIER], &mut problems)?;
    let type_ids = Ids::new(TABLES[4], &types.rows, id, &mut problems);
    let type_names = types.rows.iter().map(|row| row.get(name)).collect();

    let mut reader =
        Reader { problems, species_ids, names, form_ids, default_of, type_ids, type_names };
    let sources: Vec<_> = species.rows.iter().map(|row| row.get(evolves_from)).collect();
    let chart = Some(reader.chart(efficacy)?);
    let (species, columns) = reader.species(stats, typings)?;
    Ok(Draft {
        origin: Some(species_table),
        chart,
        species,
        columns: [columns, others].concat(),
        evolutions: reader.evolutions(evolutions, read_forms, &sources)?,
        problems: reader.problems,
        ..Draft::default()
    })
}

/// An id without the `.0` that a data frame adds throughout a column that has gaps.
fn plain(id: &str) -> &str {
    id.strip_suffix(".0").unwrap_or(id)
}

fn is_unset(text: &str) -> bool {
    ["", "0", "false", "f"].iter().any(|word| word.eq_ignore_ascii_case(plain(text)))
}

impl<'s> Reader<'s> {
    /// The species whose default form has this id, if it is one.
    fn species_of(&mut self, form: &Name) -> Option<usize> {
        self.default_of[self.form_ids.find(form, &mut self.problems)?]
    }

    fn type_of(&mut self, id: &Name<'s>) -> Option<(usize, Name<'s>)> {
        let position = self.type_ids.find(id, &mut self.problems)?;
        Some((position, id.with(self.type_names[position].value.clone())))
    }

    /// A type with no cells, such as `shadow`, is not part of the chart.
    fn chart(&mut self, efficacy: &'s Source) -> Result<ChartDraft<'s>> {
        let fields: [Field; 3] = [&["damagetypeid"], &["targettypeid"], &["damagefactor"]];
        let (sheet, [attacking, defending, factor]) =
            Sheet::read(efficacy, fields, &mut self.problems)?;
        let mut rows = vec![None; self.type_names.len()];
        for row in &sheet.rows {
            let percent = row.get(factor);
            let number = table::plain_number(&percent.value);
            let cell = number.and_then(|number| Multiplier::percent(&number));
            let cell =
                self.problems.keep(cell.ok_or_else(|| percent.error("expected a percentage")));
            let ends = [attacking, defending].map(|column| self.type_of(&row.get(column)));
            if let ([Some((attacking, _)), Some((defending, name))], Some(cell)) = (ends, cell) {
                rows[defending].get_or_insert_with(Vec::new);
                rows[attacking].get_or_insert_with(Vec::new).push((name, percent.with(cell)));
            }
        }
        let rows = self.type_names.iter().zip(rows).filter_map(|(name, cells)| {
            Some(ChartRow { attacking: name.clone(), cells: Cells::Named(cells?) })
        });
        Ok(ChartDraft::of_rows(&sheet.header.0[0], rows.collect()))
    }

    fn species(
        &mut self,
        stats: &'s Source,
        typings: &'s Source,
    ) -> Result<(Vec<SpeciesDraft<'s>>, Vec<Column>)> {
        let fields = [POKEMON_ID, &["statid"], &["basestat"]];
        let (sheet, [form, stat, value]) = Sheet::read(stats, fields, &mut self.problems)?;
        let mut stats = vec![[None; 3]; self.names.len()];
        let mut others = OTHER_STATS.map(|(_, name)| Column::new(name, vec![None; stats.len()]));
        for row in &sheet.rows {
            let Some(species) = self.species_of(&row.get(form)) else { continue };
            let among =
                |ids: [(&str, &str); 3]| ids.iter().position(|id| id.0 == plain(row.text(stat)));
            if let Some(other) = among(OTHER_STATS) {
                others[other].cells[species] = table::number(row.text(value)).map(number_cell);
            }
            let Some(stat) = among(STATS) else { continue };
            let number = whole(&row.get(value), STATS[stat].1, &mut self.problems);
            if let Some(first) = stats[species][stat].replace(number) {
                let what = format!("the {} of `{}`", STATS[stat].1, self.names[species].value);
                self.problems.add(number.repeats(&first, what));
            }
        }

        let fields = [POKEMON_ID, &["typeid"], &["slot"]];
        let (mut sheet, [form, type_id, slot]) = Sheet::read(typings, fields, &mut self.problems)?;
        sheet.rows.sort_by(|a, b| a.text(slot).cmp(b.text(slot)));
        let mut types = vec![Some(Vec::new()); self.names.len()];
        for row in &sheet.rows {
            let Some(species) = self.species_of(&row.get(form)) else { continue };
            match (self.type_of(&row.get(type_id)), &mut types[species]) {
                (Some((_, name)), Some(types)) => types.push(name),
                (_, types) => *types = None,
            }
        }

        let species = self.names.iter().zip(types).zip(stats).map(|((name, types), stats)| {
            let stats = std::array::from_fn(|stat| {
                stats[stat].unwrap_or_else(|| {
                    let message =
                        format!("{} has no {} for `{}`", TABLES[2], STATS[stat].1, name.value);
                    self.problems.add(name.error(message));
                    At::nowhere(1.0)
                })
            });
            SpeciesDraft { name: name.clone(), types, stats }
        });
        Ok((species.collect(), others.into()))
    }
}
