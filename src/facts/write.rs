//! Writes facts in the native format, laid out for editing by hand.

use super::read::ron::VERSION;
use super::{Chart, Facts, Mechanics, Stats, TypeId};
use std::fmt::{self, Formatter};

/// Names are written with `{:?}`: every escape that Rust uses is also one of RON's.
pub(super) fn ron(facts: &Facts, f: &mut Formatter) -> fmt::Result {
    let chart = facts.chart();
    let Mechanics { growth, damage_scale, damage_base } = facts.mechanics();
    writeln!(f, "(\n    version: {VERSION},\n    mechanics: (")?;
    writeln!(f, "        growth: ({}),", stats(growth))?;
    writeln!(
        f,
        "        damage_scale: {damage_scale:?},\n        damage_base: {damage_base:?},\n    ),"
    )?;

    writeln!(
        f,
        "    // A row for each attacking type. A defending type that is not listed takes 1."
    )?;
    writeln!(f, "    chart: {{")?;
    for attacking in chart.type_ids() {
        let cells = chart.type_ids().filter_map(|defending| cell(chart, attacking, defending));
        writeln!(f, "        {:?}: {{{}}},", chart.name(attacking), joined(cells))?;
    }
    writeln!(f, "    }},\n    species: [")?;
    for species in facts.species() {
        let types =
            joined(species.typing.types().iter().map(|&id| format!("{:?}", chart.name(id))));
        writeln!(
            f,
            "        (name: {:?}, types: [{types}], {}),",
            species.name,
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
