//! Turns a draft into facts, or into every mistake in it. Takes time linear in the draft.

use super::draft::{
    Cells, ChartDraft, ChartRow, Draft, EvolutionDraft, MechanicsDraft, SpeciesDraft, TrainerDraft,
};
use super::multiplier::Multiplier;
use super::names::Names;
use super::place::{At, Name, Number};
use super::problems::Problems;
use super::{
    Chart, Evolution, Facts, Lists, MAX_LEVEL, MAX_SPECIES, MAX_STAT, MAX_TYPES, MAX_TYPINGS,
    Mechanics, Member, Species, SpeciesId, Stats, Trainer, TypeId, Typing, columns, cycles,
};
use crate::term::Span;
use crate::{Diagnostic, Result, Source, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// Closed under taking reciprocals, and narrow enough that no damage overflows.
const MULTIPLIERS: RangeInclusive<f64> = 1e-100..=1e100;

/// The largest damage constant.
const MAX_CONSTANT: f64 = 1e6;

const STAT_NAMES: [&str; 3] = ["Hp", "Attack", "Defense"];

pub(super) fn facts(draft: Draft) -> Result<Facts> {
    let mut check = Check { problems: draft.problems };
    if let Some(extra) = draft.species.get(MAX_SPECIES) {
        let message = format!("{} species are over the limit of 100,000", draft.species.len());
        return Err(extra.name.over_limit(message).into());
    }
    if draft.species.is_empty() && !check.problems.has_errors() {
        let error = Diagnostic::error("there are no species");
        check.problems.add(match draft.origin {
            Some(source) => error.at(source, Span::default()),
            None => error,
        });
    }
    let chart = match draft.chart {
        Some(chart) => check.chart(chart),
        None => Some(check.default_chart(&draft.species)),
    };
    let (species_names, listed) = check.declare("species", &draft.species, |s| &s.name);
    let species = check.species(&listed, chart.as_ref());
    let evolutions = check.evolutions(&draft.evolutions, &species_names);
    let (trainer_names, listed) = check.declare("trainer", &draft.trainers, |t| &t.name);
    let trainers = listed.iter().map(|trainer| check.trainer(trainer, &species_names)).collect();
    let mechanics = check.mechanics(&draft.mechanics);
    let warnings = check.problems.finish()?;
    let chart = chart.expect("a missing chart was reported");
    let columns = columns::beyond(draft.columns, &species, &chart).into();
    let lists = Lists { species, species_names, evolutions, trainers, trainer_names };
    Ok(Facts { lists: Arc::new(lists), columns, chart, mechanics, warnings })
}

/// The names of a roster that need not be facts, with the warnings about its source.
pub(super) fn entrants(
    source: &Source,
    names: &[Name],
    problems: Problems,
) -> Result<(Names, Vec<Diagnostic>)> {
    let mut check = Check { problems };
    if let Some(extra) = names.get(MAX_SPECIES) {
        let message = format!("{} entrants are over the limit of 100,000", names.len());
        return Err(extra.over_limit(message).into());
    }
    if names.is_empty() {
        check.problems.add(source.error(Span::default(), "there are no entrants"));
    }
    let (names, _) = check.declare("entrant", names, |name| name);
    Ok((names, check.problems.finish()?))
}

pub(super) fn chart_alone(
    draft: ChartDraft,
    problems: Problems,
) -> Result<(Chart, Vec<Diagnostic>)> {
    let mut check = Check { problems };
    let chart = check.chart(draft);
    let warnings = check.problems.finish()?;
    Ok((chart.expect("a missing chart was reported"), warnings))
}

/// After reporting a mistake, each method goes on with a stand-in that is never used.
struct Check {
    problems: Problems,
}

impl Check {
    /// Numbers the names of `entries`, and returns those entries that are not repeats.
    fn declare<'e, 's: 'e, T>(
        &mut self,
        noun: &'static str,
        entries: &'e [T],
        name_of: impl Fn(&'e T) -> &'e Name<'s>,
    ) -> (Names, Vec<&'e T>) {
        let (mut names, mut listed) = (Names::new(noun), Vec::with_capacity(entries.len()));
        for entry in entries {
            let name = name_of(entry);
            if name.value.trim().is_empty() {
                self.problems.add(name.error(format!("this {noun} has no name")));
            } else if let Err(first) = names.add(&name.value) {
                let what = format!("the {} `{}`", names.noun(), name.value);
                self.problems.add(name.repeats(name_of(listed[first]), what));
            } else {
                listed.push(entry);
            }
        }
        (names, listed)
    }

    fn chart(&mut self, draft: ChartDraft) -> Option<Chart> {
        let (types, rows) = match draft {
            ChartDraft::Ready(chart) => return Some(chart),
            ChartDraft::Unreadable => return None,
            ChartDraft::Transposed(chart) => return Some(self.chart(*chart)?.transposed()),
            ChartDraft::Written { types, rows } => (types, rows),
        };
        if let Some(extra) = types.value.get(MAX_TYPES) {
            let message = format!("{} types are over the limit of 256", types.value.len());
            self.problems.add(extra.over_limit(message));
            return None;
        }
        if types.value.is_empty() {
            self.problems.add(types.error("the chart has no types"));
            return None;
        }
        let (names, listed) = self.declare("type", &types.value, |name| name);
        let size = listed.len();
        let mut cells = vec![Multiplier::NEUTRAL; size * size];
        let mut seen: Vec<Option<&Name>> = vec![None; size];
        for row in &rows {
            let mut filled = self.row(row, &names, types.value.len());
            let Some(index) = self.problems.resolve(&names, &row.attacking) else { continue };
            match seen[index].replace(&row.attacking) {
                // A type that is listed twice has been reported already.
                Some(_) if size < types.value.len() => {}
                Some(first) => {
                    let what = format!("the row of `{}`", row.attacking.value);
                    self.problems.add(row.attacking.repeats(first, what));
                }
                None => cells[index * size..][..size].swap_with_slice(&mut filled),
            }
        }
        for (name, row) in listed.iter().zip(seen) {
            if row.is_none() && !self.problems.was_skipped(&name.value) {
                self.problems.add(name.error(format!("the chart has no row for `{}`", name.value)));
            }
        }
        Some(Chart { names: Arc::new(names), cells: cells.into() })
    }

    /// The chart of a source that has none. A game with types of its own is told what it lacks.
    fn default_chart(&mut self, species: &[SpeciesDraft]) -> Chart {
        let chart = Chart::gen6();
        let types = species.iter().flat_map(|species| species.types.iter().flatten());
        let unknown = types.clone().filter(|name| chart.names.get(&name.value).is_none()).count();
        if unknown > 1 && 2 * unknown >= types.count() {
            let message = "no type chart was found, and the default, `gen6`, lacks these types";
            let help = "add the game's chart; beside a table of species, name it `chart.csv`";
            self.problems.add(Diagnostic::error(message).help(help));
        }
        chart
    }

    fn row(&mut self, row: &ChartRow, names: &Names, columns: usize) -> Vec<Multiplier> {
        let attacking = &row.attacking.value;
        let mut filled = Vec::new();
        match &row.cells {
            Cells::All(cells) => {
                if cells.len() != columns {
                    self.problems.add(row.attacking.error(format!(
                        "the row of `{attacking}` needs one multiplier for each of the {columns} \
                         types, but has {}",
                        cells.len()
                    )));
                }
                filled.extend(cells.iter().map(|cell| self.multiplier(cell, attacking)));
                filled.resize(names.list().len(), Multiplier::NEUTRAL);
            }
            Cells::Named(cells) => {
                filled.resize(names.list().len(), Multiplier::NEUTRAL);
                let mut seen = vec![None; filled.len()];
                for (defending, cell) in cells {
                    let multiplier = self.multiplier(cell, attacking);
                    let Some(index) = self.problems.resolve(names, defending) else { continue };
                    filled[index] = multiplier;
                    if let Some(first) = seen[index].replace(defending) {
                        let what = format!("`{attacking}` against `{}`", defending.value);
                        self.problems.add(defending.repeats(first, what));
                    }
                }
            }
        }
        filled
    }

    fn multiplier(&mut self, cell: &At<Multiplier>, attacking: &str) -> Multiplier {
        let Multiplier { value, written } = &cell.value;
        let above = written.split('/').next().unwrap_or_default();
        let fault = match value {
            _ if !value.is_finite() => "is not a finite number",
            _ if written.contains('-') => "is negative",
            _ if *value == 0.0 && above == "0" => return 0.0.into(),
            _ if MULTIPLIERS.contains(value) => return cell.value.clone(),
            _ if *value > 1.0 => "is over 1e100, so a product of two could make damage non-finite",
            _ => "is under 1e-100 without being 0",
        };
        self.problems.add(cell.error(format!("a multiplier of `{attacking}` {fault}")));
        Multiplier::NEUTRAL
    }

    fn species(&mut self, listed: &[&SpeciesDraft], chart: Option<&Chart>) -> Vec<Species> {
        let mut typings = FxHashSet::default();
        let check = |&draft: &&SpeciesDraft| {
            let name = &draft.name.value;
            let typing = self.typing(draft, chart);
            if typing.is_some_and(|t| typings.insert(t.sorted()))
                && typings.len() == MAX_TYPINGS + 1
            {
                let message = format!("`{name}` goes over the limit of 2,000 distinct typings");
                self.problems.add(draft.name.over_limit(message));
            }
            let [hp, attack, defense] = [(0, 1), (1, 0), (2, 1)].map(|(stat, least)| {
                let what = || format!("the {} of `{name}`", STAT_NAMES[stat]);
                self.whole(&draft.stats[stat], least..=MAX_STAT, what)
            });
            let typing = typing.unwrap_or(Typing::new(TypeId::new(0), None));
            Species { name: name.to_string(), typing, stats: Stats { hp, attack, defense } }
        };
        listed.iter().map(check).collect()
    }

    fn typing(&mut self, draft: &SpeciesDraft, chart: Option<&Chart>) -> Option<Typing> {
        let (name, types) = (&draft.name.value, draft.types.as_ref()?);
        if !(1..=2).contains(&types.len()) {
            let message = format!("`{name}` has {} types; a species has one or two", types.len());
            self.problems.add(types.get(2).unwrap_or(&draft.name).error(message));
        }
        let names = &chart?.names;
        let mut ids = [None; 2];
        for (slot, written) in types.iter().enumerate() {
            ids[slot.min(1)] = self.problems.resolve(names, written).map(TypeId::new);
        }
        if types.len() == 2 && ids[0].is_some() && ids[0] == ids[1] {
            let message = format!("`{name}` has the type `{}` twice", types[1].value);
            self.problems.add(types[1].error(message));
        }
        Some(Typing::new(ids[0]?, ids[1]))
    }

    fn evolutions(&mut self, drafts: &[EvolutionDraft], species: &Names) -> Vec<Evolution> {
        let (mut steps, mut written) = (Vec::new(), Vec::new());
        let mut seen = FxHashMap::default();
        for draft in drafts {
            let what =
                || format!("the evolution of `{}` into `{}`", draft.from.value, draft.to.value);
            let level =
                self.whole(&draft.level, 0..=MAX_LEVEL, || format!("the level of {}", what()));
            let ends = [&draft.from, &draft.to].map(|name| self.problems.resolve(species, name));
            let [Some(from), Some(to)] = ends.map(|end| end.map(SpeciesId::new)) else { continue };
            if let Some(first) = seen.insert((from, to), &draft.from) {
                self.problems.add(draft.from.repeats(first, what()));
                continue;
            }
            steps.push(Evolution { from, to, level });
            written.push(&draft.from);
        }
        for (step, path) in cycles::find(species.list(), &steps) {
            self.problems.add(written[step].error(format!("evolution goes in a cycle: {path}")));
        }
        steps
    }

    fn trainer(&mut self, draft: &TrainerDraft, species: &Names) -> Trainer {
        let name = draft.name.value.to_string();
        let team = draft.team.iter().filter_map(|(member, level)| {
            let what = || format!("the level of `{}` in the team of `{name}`", member.value);
            let level = self.whole(level, 0..=MAX_LEVEL, what);
            Some(Member { species: SpeciesId::new(self.problems.resolve(species, member)?), level })
        });
        Trainer { team: team.collect(), name }
    }

    fn mechanics(&mut self, draft: &MechanicsDraft) -> Mechanics {
        let mut mechanics = Mechanics::default();
        let Stats { hp, attack, defense } = &mut mechanics.growth;
        for ((growth, set), name) in
            [hp, attack, defense].into_iter().zip(&draft.growth).zip(STAT_NAMES)
        {
            if let Some(number) = set {
                *growth = self.whole(number, 0..=MAX_STAT, || format!("the growth of {name}"));
            }
        }
        if let Some(number) = &draft.damage_scale {
            mechanics.damage_scale =
                self.within(number, 0.0..=MAX_CONSTANT, || "the damage scale".into());
        }
        if let Some(number) = &draft.damage_base {
            mechanics.damage_base =
                self.within(number, 1.0..=MAX_CONSTANT, || "the damage base".into());
        }
        mechanics
    }

    fn whole(
        &mut self,
        number: &Number,
        range: RangeInclusive<u32>,
        what: impl Fn() -> String,
    ) -> u32 {
        let value = self.within(number, f64::from(*range.start())..=f64::from(*range.end()), &what);
        if value.fract() != 0.0 {
            let message = format!("{} must be a whole number, not {}", what(), shown(value));
            self.problems.add(number.error(message));
        }
        value as u32
    }

    fn within(
        &mut self,
        number: &Number,
        range: RangeInclusive<f64>,
        what: impl Fn() -> String,
    ) -> f64 {
        let (value, (least, most)) = (number.value, range.into_inner());
        self.problems.add(if !value.is_finite() {
            number.error(format!("{} is not a finite number", what()))
        } else if value < least {
            number.error(format!("{} must be at least {least}, not {}", what(), shown(value)))
        } else if value > most {
            let (value, most) = (shown(value), with_commas(most as u32));
            number.over_limit(format!("{} is {value}, over the limit of {most}", what()))
        } else {
            return value + 0.0;
        });
        least
    }
}

fn shown(value: f64) -> String {
    Value::Float(value).to_string().trim_end_matches(".0").to_owned()
}

fn with_commas(number: u32) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", with_commas(thousands), number % 1000),
    }
}
