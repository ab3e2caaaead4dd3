//! Reads a spreadsheet's exports: species, and perhaps a chart, evolutions and trainers.

use super::forms::Forms;
use super::known::Known;
use super::sheet::{self, Row, Sheet, is_nothing, items, whole, without_prefix};
use super::{chart_table, entrants, trainers};
use crate::facts::Chart;
use crate::facts::draft::{ChartDraft, Draft, EvolutionDraft, SpeciesDraft};
use crate::facts::headings::{
    self, ATTACK, DEFENSE, EVOLUTION_LEVEL, EVOLVES_FROM, EVOLVES_TO, FIRST_TYPE, FORM, FROM,
    Field, HP, LEVEL, NAME, SECOND_TYPE, SPECIES, TO, is_evolution,
};
use crate::facts::place::{At, Name};
use crate::facts::problems::{LeftOut, Problems};
use crate::table;
use crate::{Result, Source};

/// How much of a game is wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Needs {
    Fight,
    /// Names, types and the chart. Every stat is a stand-in.
    Types,
}

/// One sheet of a spreadsheet.
pub(super) type Part = (Role, Source);

/// What a table of a spreadsheet holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Species,
    Chart,
    Evolutions,
    Trainers,
}

impl Role {
    /// The role that a file's name ends in, and the part of the name before it.
    pub(super) fn named(stem: &str) -> Option<(Self, String)> {
        let endings: [(Self, &[&str]); 4] = [
            (Self::Species, &["species", "creatures", "pokemon", "monsters"]),
            (Self::Chart, &["typechart", "chart", "types"]),
            (Self::Evolutions, &["evolutions"]),
            (Self::Trainers, &["trainers"]),
        ];
        let stem = headings::key(stem);
        endings.into_iter().find_map(|(role, words)| {
            Some((role, words.iter().find_map(|word| stem.strip_suffix(word))?.to_owned()))
        })
    }

    /// The role that a table's header shows.
    pub(super) fn shown(source: &Source) -> Option<Self> {
        let has = |fields: &[Field]| sheet::has_header(source, fields);
        if has(&[HP, ATTACK]) || has(&[HP, DEFENSE]) {
            Some(Self::Species)
        } else if has(&[&trainers::TRAINER[..2]]) {
            Some(Self::Trainers)
        } else if has(&[&FROM[..2], TO]) {
            Some(Self::Evolutions)
        } else {
            chart_table::recognises(source).then_some(Self::Chart)
        }
    }
}

/// Reads tables that have one role each. A table that cannot be read hides nothing in the others.
pub(super) fn read(tables: &[Part], needs: Needs, problems: Problems) -> Draft<'_> {
    let (mut draft, mut forms) = (Draft { problems, ..Draft::default() }, Forms::default());
    // The species come first, because a cell that is one of their names is never a list.
    let (first, rest): (Vec<_>, Vec<_>) =
        tables.iter().partition(|(role, _)| *role == Role::Species);
    for (role, source) in first.into_iter().chain(rest) {
        let result = match role {
            Role::Species if needs == Needs::Types => typed_entrants(source, &mut draft),
            Role::Evolutions | Role::Trainers if needs == Needs::Types => Ok(()),
            Role::Species => species(source, &mut draft).map(|found| forms = found),
            Role::Evolutions => evolutions(source, &forms, &mut draft),
            Role::Trainers => trainers::read(source, &forms, &mut draft),
            Role::Chart => {
                draft.chart = Some(ChartDraft::Unreadable);
                chart_table::read(source, &mut draft.problems)
                    .map(|chart| draft.chart = Some(chart))
            }
        };
        if let Err(error) = result {
            error.into_diagnostics().into_iter().for_each(|mistake| draft.problems.add(mistake));
            if *role == Role::Species {
                draft.problems.skipped(source.text());
                let rows =
                    if source.cells().is_some() { sheet::glance(source) } else { Vec::new() };
                rows.iter().flat_map(Row::filled).for_each(|c| draft.problems.skipped(&c.value));
            }
        }
    }
    resolve_type_cells(&mut draft);
    draft
}

/// Whether a table gives what `tables`, which start with the species, do not.
pub(super) fn would_add_to(tables: &[Part], needs: Needs, (role, source): &Part) -> bool {
    let has_column = |field: &Field| sheet::has_header(&tables[0].1, &[HP, field]);
    match role {
        _ if tables.iter().any(|(given, _)| given == role) => false,
        Role::Evolutions => ![EVOLVES_TO, EVOLVES_FROM].iter().any(has_column),
        // A table of results, with species across and down, has the shape of a chart too.
        Role::Chart => {
            let rows = sheet::glance(source);
            let cells = Known::of(rows.iter().flat_map(Row::filled).map(|cell| &*cell.value));
            let species = read(&tables[..1], needs, Problems::default()).species;
            let mut types = species.iter().flat_map(|species| species.types.iter().flatten());
            types.any(|cell| cells.pair(cell.clone()).iter().any(|name| cells.has(&name.value)))
        }
        Role::Species | Role::Trainers => true,
    }
}

fn species<'s>(source: &'s Source, draft: &mut Draft<'s>) -> Result<Forms> {
    let Draft { problems, origin, species, evolutions, columns, .. } = draft;
    *origin = Some(source);
    let (sheet, [name, _, hp, attack, defense], types, forms) = species_sheet(source, problems)?;
    for row in &sheet.rows {
        let stats = [(hp, "Hp"), (attack, "Attack"), (defense, "Defense")];
        species.push(SpeciesDraft {
            name: row.get(name),
            types: Some(types.iter().take(3).map(|&column| row.get(column)).collect()),
            stats: stats.map(|(column, what)| whole(&row.get(column), what, problems)),
        });
    }
    evolution_columns(&sheet, name, &forms, evolutions, problems);
    *columns = entrants::columns(source, &sheet, &[name], problems).columns;
    columns.retain(|column| !is_evolution(&column.heading));
    Ok(forms)
}

/// A row for each species, under a name of its own; the columns of [`SPECIES`], and of the types.
pub(super) fn species_sheet<'s>(
    source: &'s Source,
    problems: &mut Problems,
) -> Result<(Sheet<'s>, [usize; 5], Vec<usize>, Forms)> {
    let (mut sheet, columns @ [name, ..]) = Sheet::read(source, SPECIES, problems)?;
    for field in [NAME, HP, ATTACK, DEFENSE] {
        sheet.column(field, problems);
    }
    let types = type_columns(&sheet, problems);
    sheet.rows.retain(|row| {
        let remark = is_remark(row, &types);
        if remark {
            problems.leave_out(LeftOut::Rows, row.filled().next().expect("not blank"));
        }
        !remark
    });
    super::merged::fold(&mut sheet, name, Some(types[0]), problems);
    let forms = entrants::settle_names(&mut sheet, name, problems);
    Ok((sheet, columns, types, forms))
}

fn typed_entrants<'s>(source: &'s Source, draft: &mut Draft<'s>) -> Result<()> {
    let (sheet, name) = entrants::sheet(source, &mut draft.problems)?;
    if sheet.columns(FIRST_TYPE).is_empty() {
        return Err(sheet.header.0[0].error("the header has no `type` column").into());
    }
    let types = type_columns(&sheet, &mut draft.problems);
    draft.species.extend(sheet.rows.iter().map(|row| SpeciesDraft {
        name: row.get(name),
        types: Some(types.iter().take(3).map(|&column| row.get(column)).collect()),
        stats: [At::nowhere(1.0); 3],
    }));
    Ok(())
}

/// The columns of the types, in a sheet that has a first one.
fn type_columns(sheet: &Sheet, problems: &mut Problems) -> Vec<usize> {
    let mut types = sheet.columns(FIRST_TYPE);
    // Under a merged heading, the second type's column has no header of its own.
    let unnamed =
        Some(types[0] + 1).filter(|&next| sheet.keys.get(next).is_some_and(String::is_empty));
    types.extend(sheet.column(SECOND_TYPE, problems).or(unnamed));
    types
}

/// A heading between groups of species, a note, a line of units or one of totals.
fn is_remark(row: &Row, types: &[usize]) -> bool {
    let total = || row.filled().next().is_some_and(|cell| sheet::is_total(&cell.value));
    let untyped = types.iter().take(3).all(|&column| row.text(column).is_empty());
    let wordy = || row.filled().all(|cell| !cell.value.contains(|c: char| c.is_ascii_digit()));
    row.filled().nth(1).is_none() || (untyped && (total() || wordy()))
}

/// Reads the evolution columns of the species table.
fn evolution_columns<'s>(
    sheet: &Sheet<'s>,
    name: usize,
    forms: &Forms,
    steps: &mut Vec<EvolutionDraft<'s>>,
    problems: &mut Problems,
) {
    let level = sheet.column(EVOLUTION_LEVEL, problems).or(sheet.columns(LEVEL).first().copied());
    let [to, from] = [EVOLVES_TO, EVOLVES_FROM].map(|field| sheet.column(field, problems));
    // With both directions given, the levels stand beside one of them.
    let beside_levels = |column: &usize| {
        let levelled = |row: &&Row| level.is_some_and(|level| !is_nothing(row.text(level)));
        sheet.rows.iter().filter(levelled).all(|row| !is_nothing(row.text(*column)))
    };
    let other = to.filter(beside_levels).or(from.filter(beside_levels)).or(to).or(from);
    for (column, key) in sheet.keys.iter().enumerate() {
        let known = [to, from, other.and(level)].contains(&Some(column));
        if !known && (key.contains("evol") || key.starts_with("evo")) {
            problems.leave_out(LeftOut::Columns, &sheet.header.0[column]);
        }
    }
    let Some(other) = other else { return };
    let known = Known::of(sheet.rows.iter().map(|row| row.text(name)));
    let form = sheet.columns(FORM).first().copied();
    for row in sheet.rows.iter().filter(|row| !is_nothing(row.text(other))) {
        let level = level.map_or_else(|| row.get(other).with("".into()), |level| row.get(level));
        let others = known.split(row.get(other));
        let levels = if others.len() > 1 { items(&level) } else { vec![level.clone()] };
        if levels.len() > 1 && levels.len() != others.len() {
            problems.add(level.error("give one level, or one for each evolution"));
        }
        for (index, partner) in others.into_iter().enumerate() {
            // A regional form evolves into the same form of the next species, if there is one.
            let ends = [row.get(name), forms.find(partner, form.map_or("", |form| row.text(form)))];
            let ends = if Some(other) == to { ends } else { [ends[1].clone(), ends[0].clone()] };
            steps.extend(step(ends, levels.get(index).unwrap_or(&level), problems));
        }
    }
}

/// An evolution, unless its level is blank or says something else, such as `trade`.
fn step<'s>(
    [from, to]: [Name<'s>; 2],
    level: &Name<'s>,
    problems: &mut Problems,
) -> Option<EvolutionDraft<'s>> {
    let level = without_prefix(level);
    if table::number(&level.value).is_none() {
        problems.leave_out(LeftOut::Evolutions, if level.value.is_empty() { &to } else { &level });
        return None;
    }
    Some(EvolutionDraft { from, to, level: whole(&level, "the level", problems) })
}

fn evolutions<'s>(source: &'s Source, forms: &Forms, draft: &mut Draft<'s>) -> Result<()> {
    let problems = &mut draft.problems;
    let (sheet, [from, to]) = Sheet::read(source, [FROM, TO], problems)?;
    let level = sheet.column(EVOLUTION_LEVEL, problems).or_else(|| sheet.column(LEVEL, problems));
    let level = level.ok_or_else(|| sheet.header.0[0].error("the header has no `level` column"))?;
    let steps = sheet.rows.iter().filter_map(|row| {
        step([from, to].map(|end| forms.find(row.get(end), "")), &row.get(level), problems)
    });
    draft.evolutions.extend(steps);
    Ok(())
}

/// A cell that is not itself a type may hold none, or two. Some sheets write a lone type twice.
fn resolve_type_cells(draft: &mut Draft) {
    let known = match &draft.chart {
        Some(chart) => Known::of(chart.written_types().iter().map(|name| &*name.value)),
        None => Known::of(Chart::gen6().types().iter().map(String::as_str)),
    };
    for types in draft.species.iter_mut().filter_map(|species| species.types.as_mut()) {
        *types = types
            .drain(..)
            .flat_map(|cell| known.split(cell))
            .flat_map(|item| known.pair(item))
            .collect();
        types.dedup_by_key(|name| name.value.to_lowercase());
    }
}
