//! Reads `pokemon.txt`: species and their evolutions.

use super::sections::{Section, parts};
use crate::facts::columns::{Column, number_cell};
use crate::facts::draft::{Draft, EvolutionDraft, SpeciesDraft};
use crate::facts::place::{Name, Number};
use crate::facts::problems::{LeftOut, Problems};
use crate::facts::read::sheet::whole;
use crate::table;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) fn read<'s>(sections: &[Section<'s>], draft: &mut Draft<'s>) {
    let names: Vec<_> = sections.iter().map(Section::name).collect();
    let last: FxHashMap<_, _> = names.iter().map(|name| &name.value).zip(0_usize..).collect();
    for (index, (section, name)) in sections.iter().zip(&names).enumerate() {
        // Old versions let two numbers share a name, which then means the later one.
        if section.is_numbered() && last[&name.value] != index {
            draft.problems.leave_out(LeftOut::Repeats, name);
            continue;
        }
        let types = Some(types(section, name, &mut draft.problems));
        let stats = stats(section, name, &mut draft.problems);
        draft.evolutions.extend(evolutions(section, name, &mut draft.problems));
        draft.species.push(SpeciesDraft { name: name.clone(), types, stats });
        add_cells(section, &mut draft.columns);
    }
}

/// The other columns, each with its key and its position in that key's list.
const COLUMNS: [(&str, &str, usize); 4] = [
    ("sp_atk", "BaseStats", 4),
    ("sp_def", "BaseStats", 5),
    ("speed", "BaseStats", 3),
    ("generation", "Generation", 0),
];

fn add_cells(section: &Section, columns: &mut Vec<Column>) {
    if columns.is_empty() {
        columns.extend(COLUMNS.map(|(name, ..)| Column::new(name, Vec::new())));
    }
    for (column, (_, key, at)) in columns.iter_mut().zip(COLUMNS) {
        let text = section.values(key).last().and_then(|list| list.split(',').nth(at));
        column.cells.push(text.and_then(|text| table::number(text.trim())).map(number_cell));
    }
}

fn types<'s>(section: &Section<'s>, name: &Name<'s>, problems: &mut Problems) -> Vec<Name<'s>> {
    let mut types = section.list("Types", problems);
    if types.is_empty() {
        types = ["Type1", "Type2"].map(|key| section.list(key, problems)).concat();
    }
    if types.is_empty() {
        let message = format!("`{}` has no `Types`, so it is `normal`, as in the game", name.value);
        problems.warn(name.warning(message));
        types.push(name.with("normal".into()));
    }
    let mut seen = FxHashSet::default();
    types.retain(|name| seen.insert(name.value.clone()));
    types
}

fn stats<'s>(section: &Section<'s>, name: &Name<'s>, problems: &mut Problems) -> [Number<'s>; 3] {
    let cells = section.value("BaseStats", problems).map(|value| parts(section.source, value));
    match &cells.unwrap_or_default()[..] {
        [hp, attack, defense, ..] => [
            above_zero(hp, "Hp", problems),
            whole(attack, "Attack", problems),
            above_zero(defense, "Defense", problems),
        ],
        short => {
            let message =
                format!("`{}` needs `BaseStats` that start with HP, Attack, Defense", name.value);
            problems.add(short.first().unwrap_or(name).error(message));
            [name.with(1.0); 3]
        }
    }
}

/// Old versions let a base stat be 0, and newer ones raise that to 1.
fn above_zero<'s>(cell: &Name<'s>, what: &str, problems: &mut Problems) -> Number<'s> {
    let stat = whole(cell, what, problems);
    if stat.value != 0.0 {
        return stat;
    }
    problems.warn(cell.warning(format!("this {what} of 0 is read as 1")));
    stat.with(1.0)
}

fn evolutions<'s>(
    section: &Section<'s>,
    name: &Name<'s>,
    problems: &mut Problems,
) -> Vec<EvolutionDraft<'s>> {
    let (mut steps, mut positions) = (Vec::<EvolutionDraft>::new(), FxHashMap::default());
    let values = section.value("Evolutions", problems).into_iter();
    for value in values.chain(section.values("Evolution")) {
        for step in parts(section.source, value).chunks(3) {
            match step {
                [to, ..] if to.value.is_empty() => {}
                [to, method, level] if method.value == "level" => {
                    let level = whole(level, "the level", problems);
                    let position = *positions.entry(to.value.clone()).or_insert(steps.len());
                    match steps.get_mut(position) {
                        // Of two ways into one species, the lower level is reached first.
                        Some(step) if level.value < step.level.value => step.level = level,
                        Some(_) => {}
                        None => {
                            let from = to.with(name.value.clone());
                            steps.push(EvolutionDraft { from, to: to.clone(), level });
                        }
                    }
                }
                [_, method, ..] if method.value != "level" => {
                    problems.leave_out(LeftOut::Evolutions, method)
                }
                _ => problems.add(step[0].error("expected a species, a method and its parameter")),
            }
        }
    }
    steps
}
