//! Reads the PBS files of Pokémon Essentials: sections in square brackets, of `Key = value` lines.

use super::sheet::whole;
use crate::Source;
use crate::facts::draft::{
    At, Cells, ChartDraft, ChartRow, Draft, EvolutionDraft, Name, SpeciesDraft, TrainerDraft,
};
use crate::facts::problems::{LeftOut, Problems};
use crate::term::Span;
use rustc_hash::{FxHashMap, FxHashSet};

/// The lists of a type's section, each of the attackers that deal this multiplier to it.
const EFFECTS: [(&str, f64); 3] = [("Weaknesses", 2.0), ("Resistances", 0.5), ("Immunities", 0.0)];

type Text<'s> = At<'s, &'s str>;

/// Whether `text` is like a `pokemon.txt`.
pub(super) fn recognises(text: &str) -> bool {
    let mut keys = text.lines().filter_map(|line| Some(line.split_once('=')?.0.trim()));
    keys.any(|key| key.eq_ignore_ascii_case("BaseStats"))
}

pub(super) fn read<'s>(
    pokemon: &'s Source,
    types: Option<&'s Source>,
    trainers: Option<&'s Source>,
) -> Draft<'s> {
    let mut draft = Draft { origin: Some(pokemon), ..Draft::default() };
    for section in sections(pokemon, &mut draft.problems) {
        species(&section, &mut draft);
    }
    draft.chart = types.map(|types| chart(types, &mut draft.problems));
    for section in
        trainers.map(|trainers| sections(trainers, &mut draft.problems)).unwrap_or_default()
    {
        draft.trainers.push(trainer(&section, &mut draft.problems));
    }
    draft
}

struct Section<'s> {
    source: &'s Source,
    title: &'s str,
    entries: Vec<(&'s str, &'s str)>,
}

fn place<'s>(source: &'s Source, text: &'s str) -> Text<'s> {
    At::slice(source, text.trim())
}

fn sections<'s>(source: &'s Source, problems: &mut Problems) -> Vec<Section<'s>> {
    let mut sections: Vec<Section> = Vec::new();
    for line in source.text().lines() {
        let line = line.split('#').next().unwrap_or(line).trim();
        let title = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        match (title, line.split_once('='), sections.last_mut()) {
            _ if line.is_empty() => {}
            (Some(title), ..) => sections.push(Section { source, title, entries: Vec::new() }),
            (_, Some((key, value)), Some(section)) => section.entries.push((key.trim(), value)),
            (_, _, Some(_)) => {
                problems.add(place(source, line).error("expected `Key = value` or `[NAME]`"))
            }
            (_, _, None) => {
                problems.add(place(source, line).error("expected a `[NAME]` line before this"))
            }
        }
    }
    sections
}

impl<'s> Section<'s> {
    fn values(&self, key: &str) -> impl Iterator<Item = &'s str> {
        let entries = self.entries.iter().filter(move |(other, _)| other.eq_ignore_ascii_case(key));
        entries.map(|&(_, value)| value)
    }

    /// The value of a key that may stand only once.
    fn value(&self, key: &str, problems: &mut Problems) -> Option<&'s str> {
        let mut values = self.values(key);
        let first = values.next()?;
        if let Some(second) = values.next() {
            let [first, second] = [first, second].map(|value| place(self.source, value));
            problems.add(second.repeats(&first, format_args!("`{key}`")));
        }
        Some(first)
    }

    /// The comma-separated parts of a value, in lower case. Empty ones keep their position.
    fn parts(&self, value: &'s str) -> Vec<Name<'s>> {
        let parts = value.split(',').map(|part| place(self.source, part));
        parts.map(|part| part.with(part.value.trim_matches('"').to_lowercase().into())).collect()
    }

    fn list(&self, key: &str, problems: &mut Problems) -> Vec<Name<'s>> {
        let parts = self.value(key, problems).into_iter().flat_map(|value| self.parts(value));
        parts.filter(|part| !part.value.is_empty()).collect()
    }

    /// Before version 20 a section has a number for its title, and its name inside.
    fn name(&self, problems: &mut Problems) -> Name<'s> {
        self.parts(self.value("InternalName", problems).unwrap_or(self.title)).swap_remove(0)
    }
}

fn species<'s>(section: &Section<'s>, draft: &mut Draft<'s>) {
    let problems = &mut draft.problems;
    let name = section.name(problems);
    let mut types = ["Types", "Type1", "Type2"].map(|key| section.list(key, problems)).concat();
    types.dedup_by(|a, b| a.value == b.value);
    let stats = match &section
        .value("BaseStats", problems)
        .map(|v| section.parts(v))
        .unwrap_or_default()[..]
    {
        [hp, attack, defense, ..] => [(hp, "Hp"), (attack, "Attack"), (defense, "Defense")]
            .map(|(cell, what)| whole(cell, what, problems)),
        short => {
            let message =
                format!("`{}` needs `BaseStats` that start with HP, Attack, Defense", name.value);
            problems.add(short.first().unwrap_or(&name).error(message));
            [name.with(1.0); 3]
        }
    };
    for value in section.values("Evolutions").chain(section.values("Evolution")) {
        for step in section.parts(value).chunks(3) {
            match step {
                [to, ..] if to.value.is_empty() => {}
                [to, method, level] if method.value == "level" => {
                    let level = whole(level, "the level", problems);
                    draft.evolutions.push(EvolutionDraft {
                        from: to.with(name.value.clone()),
                        to: to.clone(),
                        level,
                    });
                }
                [_, method, ..] if method.value != "level" => {
                    problems.leave_out(LeftOut::Evolutions, method)
                }
                _ => problems.add(step[0].error("expected a species, a method and its parameter")),
            }
        }
    }
    draft.species.push(SpeciesDraft { name, types: Some(types), stats });
}

/// The file lists each type from the defender's side, and a chart's rows are the attackers.
fn chart<'s>(source: &'s Source, problems: &mut Problems) -> ChartDraft<'s> {
    let (mut pseudo, mut real) = (FxHashSet::default(), Vec::new());
    for section in sections(source, problems) {
        let flag = section.list("IsPseudoType", problems);
        match flag.iter().any(|flag| ["true", "yes", "1"].contains(&&*flag.value)) {
            true => pseudo.extend([section.name(problems).value]),
            false => real.push((section.name(problems), section)),
        }
    }
    let positions: FxHashMap<_, _> =
        real.iter().enumerate().map(|(at, (name, _))| (&*name.value, at)).collect();
    let mut rows = vec![Vec::new(); real.len()];
    let mut unknown = Vec::new();
    for (defending, section) in &real {
        for (key, multiplier) in EFFECTS {
            for attacking in
                section.list(key, problems).into_iter().filter(|name| !pseudo.contains(&name.value))
            {
                let cell =
                    (attacking.with(defending.value.clone()), attacking.with(multiplier.into()));
                match positions.get(&*attacking.value) {
                    Some(&row) => rows[row].push(cell),
                    None => unknown.push(ChartRow { attacking, cells: Cells::Named(Vec::new()) }),
                }
            }
        }
    }
    let types = real.iter().map(|(name, _)| name.clone());
    let rows = types
        .clone()
        .zip(rows)
        .map(|(attacking, cells)| ChartRow { attacking, cells: Cells::Named(cells) });
    // Validation reports the rows of unknown types, with a suggestion.
    ChartDraft::Written {
        types: At::new(types.collect(), source, Span::default()),
        rows: rows.chain(unknown).collect(),
    }
}

/// `[CAMPER,Jeff,1]` is `camper_jeff_1`.
fn trainer<'s>(section: &Section<'s>, problems: &mut Problems) -> TrainerDraft<'s> {
    let mut parts = section.parts(section.title);
    if parts.get(2).is_some_and(|version| version.value == "0") {
        parts.truncate(2);
    }
    let words = parts.iter().flat_map(|part| part.value.split_whitespace());
    let words: Vec<_> = words.filter(|&word| word != "&").collect();
    let name = place(section.source, section.title).with(words.join("_").into());
    for form in section.values("Form").filter(|form| form.trim() != "0") {
        problems.leave_out(LeftOut::Forms, &place(section.source, form));
    }
    let team = section.values("Pokemon").map(|value| {
        let parts = section.parts(value);
        let level = parts.get(1).cloned().unwrap_or_else(|| parts[0].with("".into()));
        (parts[0].clone(), whole(&level, "the level", problems))
    });
    TrainerDraft { name, team: team.collect() }
}
