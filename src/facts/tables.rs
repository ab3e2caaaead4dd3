//! A roster and the rest of its game as tables, laid out as the spreadsheet reader takes them.

use super::{Chart, Facts, Mechanics, Roster, headings};
use crate::Value;

/// A named table whose first row is its header. A blank cell is the empty symbol.
pub(crate) type Sheet = (&'static str, Vec<Vec<Value>>);

impl Roster {
    /// The entrants, and then whichever of a chart, evolutions and trainers the game has.
    pub(crate) fn sheets(&self) -> Vec<Sheet> {
        let columns = || self.columns.iter().filter(|column| !column.implied);
        let headings = columns().map(|column| column.heading.as_str().into());
        let header = [self.heading().unwrap_or("name").into()].into_iter().chain(headings);
        let rows = self.names().iter().enumerate().map(|(at, name)| {
            let cells = columns().map(|column| column.cells[at].clone().unwrap_or("".into()));
            [name.as_str().into()].into_iter().chain(cells).collect()
        });
        let mut sheets = vec![("Roster", [header.collect()].into_iter().chain(rows).collect())];
        let chart = self.typed().ok().filter(|typed| *typed.chart() != Chart::gen6());
        sheets.extend(chart.map(|typed| chart_sheet(typed.chart())));
        if let Ok(facts) = self.facts() {
            let evolves = columns().any(|column| headings::is_evolution(&column.heading));
            sheets.extend((!evolves).then(|| evolutions(&facts)));
            sheets.push(trainers(&facts));
        }
        sheets.retain(|(_, rows)| rows.len() > 1);
        sheets
    }

    /// Whether the bundled fight has settings here that no table can hold.
    pub(crate) fn has_own_mechanics(&self) -> bool {
        self.facts().is_ok_and(|facts| facts.mechanics() != Mechanics::default())
    }
}

fn header(names: [&str; 3]) -> Vec<Value> {
    names.map(Value::from).into()
}

fn chart_sheet(chart: &Chart) -> Sheet {
    let names = chart.types().iter().map(|name| Value::from(name.as_str()));
    let header = ["Attack \\ Defense".into()].into_iter().chain(names).collect();
    let rows = chart.type_ids().map(|row| {
        // A fraction stays text, and so stays exact.
        let cells = chart.type_ids().map(|column| match chart.written(row, column) {
            fraction if fraction.contains('/') => fraction.into(),
            _ => super::number_cell(chart.multiplier(row, column)),
        });
        [chart.name(row).into()].into_iter().chain(cells).collect()
    });
    ("Chart", [header].into_iter().chain(rows).collect())
}

fn evolutions(facts: &Facts) -> Sheet {
    let rows = facts.evolutions().iter().map(|step| {
        let [from, to] = [step.from, step.to].map(|id| facts[id].name.as_str().into());
        vec![from, to, Value::Int(step.level.into())]
    });
    ("Evolutions", [header(["From", "To", "Level"])].into_iter().chain(rows).collect())
}

fn trainers(facts: &Facts) -> Sheet {
    let rows = facts.trainers().iter().flat_map(|trainer| {
        trainer.team.iter().map(|member| {
            let (name, species) = (trainer.name.as_str(), facts[member.species].name.as_str());
            vec![name.into(), species.into(), Value::Int(member.level.into())]
        })
    });
    ("Trainers", [header(["Trainer", "Species", "Level"])].into_iter().chain(rows).collect())
}
