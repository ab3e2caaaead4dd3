//! Picks from `pokemon_evolution.csv` the steps between default forms that need only a level.

use super::{FORMS, ID, Ids, POKEMON_ID, Reader, is_unset, plain};
use crate::facts::draft::EvolutionDraft;
use crate::facts::headings::Field;
use crate::facts::place::{Name, Number};
use crate::facts::problems::LeftOut;
use crate::facts::read::sheet::{Row, Sheet, whole};
use crate::{Result, Source};

/// PokeAPI's id for the trigger `level-up`.
const LEVEL_UP: &str = "1";

/// The columns that set no condition beyond the level. The last two are a data frame's row numbers.
const UNCONDITIONAL: [&str; 8] = [
    "id",
    "evolvedspeciesid",
    "evolutiontriggerid",
    "versiongroupid",
    "isdefault",
    "minimumlevel",
    "",
    "unnamed0",
];

/// The columns that hold ids of `pokemon_forms.csv`. The older `base_form_id` and
/// `evolved_form_id` hold those of `pokemon.csv`.
const REQUIRED_FORM: &str = "requiredpokemonformid";
const EVOLVED_FORM: &str = "evolvedpokemonformid";

/// The rows of `pokemon_forms.csv`. Each is one look of a row of `pokemon.csv`, and has its stats.
struct FormRows {
    ids: Ids,
    /// Whether each has the stats of its species, and whether it is the usual look with those.
    flags: Vec<[bool; 2]>,
}

impl<'s> Reader<'s> {
    /// `sources` holds, for each species, the id of the one that it evolves from.
    pub(super) fn evolutions(
        &mut self,
        table: Option<&'s Source>,
        read_forms: impl FnOnce() -> Result<Option<Source>>,
        sources: &[Name<'s>],
    ) -> Result<Vec<EvolutionDraft<'s>>> {
        let levels = match table {
            Some(table) => self.levels(table, read_forms)?,
            None => vec![None; sources.len()],
        };
        let mut steps = Vec::new();
        for (to, (source, level)) in sources.iter().zip(levels).enumerate() {
            let from = (!source.value.is_empty())
                .then(|| self.species_ids.find(source, &mut self.problems));
            let to = self.names[to].clone();
            match (from.flatten(), level) {
                (Some(from), Some(level)) => {
                    let from = source.with(self.names[from].value.clone());
                    steps.push(EvolutionDraft { from, to, level });
                }
                (Some(_), None) => self.problems.leave_out(LeftOut::Evolutions, &to),
                (None, _) => {}
            }
        }
        Ok(steps)
    }

    /// For each species, the level at which something evolves into it, if that is all it takes.
    fn levels(
        &mut self,
        table: &'s Source,
        read_forms: impl FnOnce() -> Result<Option<Source>>,
    ) -> Result<Vec<Option<Number<'s>>>> {
        let fields: [Field; 3] =
            [&["evolvedspeciesid"], &["evolutiontriggerid"], &["minimumlevel"]];
        let (sheet, [evolved, trigger, level]) = Sheet::read(table, fields, &mut self.problems)?;
        let looks = self.looks(&sheet, read_forms)?;
        let mut methods = vec![Vec::new(); self.names.len()];
        for row in &sheet.rows {
            if let Some(to) = self.species_ids.find(&row.get(evolved), &mut self.problems) {
                methods[to].push(row);
            }
        }
        let default = sheet.columns(&["isdefault"]).first().copied();
        let is_default = |row: &&Row| default.is_some_and(|column| !is_unset(row.text(column)));
        let levels = methods.into_iter().map(|mut rows| {
            // Beside a default method, the others belong to particular games.
            if rows.iter().any(is_default) {
                rows.retain(is_default);
            }
            let row = rows.into_iter().find(|row| {
                plain(row.text(trigger)) == LEVEL_UP
                    && !row.text(level).is_empty()
                    && self.has_no_other_condition(&sheet.keys, row, looks.as_ref())
            })?;
            Some(whole(&row.get(level), "the level", &mut self.problems))
        });
        Ok(levels.collect())
    }

    /// Reads the table of forms, if some evolution refers to it.
    fn looks(
        &mut self,
        evolutions: &Sheet,
        read_forms: impl FnOnce() -> Result<Option<Source>>,
    ) -> Result<Option<FormRows>> {
        let columns = [&[REQUIRED_FORM], &[EVOLVED_FORM]].map(|field| evolutions.columns(field));
        let is_used = |&column: &usize| evolutions.rows.iter().any(|r| !r.text(column).is_empty());
        let Some(column) = columns.concat().into_iter().find(is_used) else { return Ok(None) };
        let Some(source) = read_forms()? else {
            let message = format!("without `{FORMS}`, evolutions that name a form are left out");
            self.problems.warn(evolutions.header.get(column).warning(message));
            return Ok(None);
        };
        let (sheet, [id, pokemon]) = Sheet::read(&source, [ID, POKEMON_ID], &mut self.problems)?;
        let default = sheet.columns(&["isdefault"]).first().copied();
        let flags = sheet.rows.iter().map(|row| {
            let position = self.form_ids.positions.get(plain(row.text(pokemon)));
            let has_stats = position.is_some_and(|&position| self.default_of[position].is_some());
            [has_stats, default.is_none_or(|column| !is_unset(row.text(column)))]
        });
        let flags = flags.collect();
        Ok(Some(FormRows { ids: Ids::new(FORMS, &sheet.rows, id, &mut self.problems), flags }))
    }

    fn has_no_other_condition(
        &mut self,
        keys: &[String],
        row: &Row,
        looks: Option<&FormRows>,
    ) -> bool {
        keys.iter().zip(&row.0).all(|(key, cell)| match &**key {
            _ if cell.value.is_empty() || UNCONDITIONAL.contains(&&**key) => true,
            "baseformid" | "evolvedformid" => self.species_of(cell).is_some(),
            REQUIRED_FORM | EVOLVED_FORM => looks
                .and_then(|looks| Some(looks.flags[looks.ids.find(cell, &mut self.problems)?]))
                .is_some_and(|[has_stats, usual]| has_stats && (usual || key == EVOLVED_FORM)),
            "percentagechance" => plain(&cell.value) == "100",
            // Here 0 asks for Attack and Defense to be equal.
            "relativephysicalstats" => false,
            _ => is_unset(&cell.value),
        })
    }
}
