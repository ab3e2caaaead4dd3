//! Writes facts in the native format, laid out for editing by hand.

use super::columns::{self, Column};
use super::headings::is_evolution;
use super::{Chart, Facts, Mechanics, Roster, SpeciesId, Stats, TypeId};
use crate::Value;
use std::fmt::{self, Formatter};

impl Roster {
    /// This roster as a RON file, with its chart, evolutions and trainers if it has them.
    pub fn to_ron(&self) -> String {
        roster(self)
    }
}

pub(super) fn facts(facts: &Facts) -> String {
    fmt::from_fn(|f| ron(facts, &facts.columns, f)).to_string()
}

fn roster(roster: &Roster) -> String {
    let mut own = Vec::from_iter(roster.columns.iter().filter(|c| !c.implied).cloned());
    if let Ok(facts) = roster.facts() {
        own.retain(|column| !is_evolution(&column.heading));
        let own = columns::beyond(own, facts.species(), facts.chart());
        return fmt::from_fn(|f| ron(&facts, &own, f)).to_string();
    }
    let typed = roster.typed().ok();
    let text = fmt::from_fn(|f| {
        writeln!(f, "(\n    version: 2,")?;
        typed.iter().try_for_each(|typed| chart(typed.chart(), f))?;
        writeln!(f, "    species: [")?;
        for (id, name) in roster.ids().zip(roster.names()) {
            let types = typed.as_ref().map(|typed| format!(", types: [{}]", types(typed, id)));
            let (types, cells) = (types.unwrap_or_default(), cells(&own, id.index()));
            writeln!(f, "        (name: {name:?}{types}{cells}),")?;
        }
        writeln!(f, "    ],\n)")
    });
    text.to_string()
}

/// Names are written with `{:?}`: every escape that Rust uses is also one of RON's.
fn ron(facts: &Facts, columns: &[Column], f: &mut Formatter) -> fmt::Result {
    let Mechanics { growth, damage_scale, damage_base } = facts.mechanics();
    writeln!(f, "(\n    version: 2,\n    mechanics: (")?;
    writeln!(f, "        growth: ({}),", stats(growth))?;
    writeln!(
        f,
        "        damage_scale: {damage_scale:?},\n        damage_base: {damage_base:?},\n    ),"
    )?;
    chart(facts.chart(), f)?;
    writeln!(f, "    species: [")?;
    for (id, species) in facts.species_ids().zip(facts.species()) {
        let (name, types, cells) = (&species.name, types(facts, id), cells(columns, id.index()));
        writeln!(
            f,
            "        (name: {name:?}, types: [{types}], {}{cells}),",
            stats(species.stats)
        )?;
    }
    writeln!(f, "    ],\n    evolutions: [")?;
    for step in facts.evolutions() {
        let (from, to) = (&facts[step.from].name, &facts[step.to].name);
        writeln!(f, "        (from: {from:?}, to: {to:?}, level: {}),", step.level)?;
    }
    writeln!(f, "    ],\n    trainers: [")?;
    for trainer in facts.trainers() {
        let team =
            trainer.team.iter().map(|m| format!("({:?}, {})", facts[m.species].name, m.level));
        writeln!(f, "        (name: {:?}, team: [{}]),", trainer.name, joined(team))?;
    }
    writeln!(f, "    ],\n)")
}

fn chart(chart: &Chart, f: &mut Formatter) -> fmt::Result {
    writeln!(
        f,
        "    // A row for each attacking type. A defending type that is not listed takes 1."
    )?;
    writeln!(f, "    chart: {{")?;
    for attacking in chart.type_ids() {
        let cells = chart.type_ids().filter_map(|defending| cell(chart, attacking, defending));
        writeln!(f, "        {:?}: {{{}}},", chart.name(attacking), joined(cells))?;
    }
    writeln!(f, "    }},")
}

fn types(facts: &Facts, species: SpeciesId) -> String {
    joined(facts[species].typing.types().iter().map(|&id| format!("{:?}", facts.chart().name(id))))
}

/// The field `columns` of one species, unless it would be empty.
fn cells(columns: &[Column], species: usize) -> String {
    let cells = joined(columns.iter().filter_map(|Column { name, cells, .. }| {
        Some(match cells[species].as_ref()? {
            Value::Symbol(text) => format!("{name:?}: {text:?}"),
            number => format!("{name:?}: {number}"),
        })
    }));
    if cells.is_empty() { cells } else { format!(", columns: {{{cells}}}") }
}

fn stats(Stats { hp, attack, defense }: Stats) -> String {
    format!("hp: {hp}, attack: {attack}, defense: {defense}")
}

fn cell(chart: &Chart, attacking: TypeId, defending: TypeId) -> Option<String> {
    let name = chart.name(defending);
    match chart.written(attacking, defending) {
        "1" => None,
        // RON has no fractions, and no integers beyond 64 bits.
        text if text.contains('/') || text.len() > 18 => Some(format!("{name:?}: {text:?}")),
        decimal => Some(format!("{name:?}: {decimal}")),
    }
}

fn joined(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
