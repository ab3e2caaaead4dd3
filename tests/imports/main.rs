//! Spreadsheets, chart tables, PokeAPI tables, Essentials files and Prolog, as their authors leave them.

mod charts;
#[path = "../common/mod.rs"]
mod common;
mod essentials;
mod json;
#[cfg(feature = "cli")]
mod patches;
mod pokeapi;
mod prolog;
mod spreadsheets;
#[cfg(feature = "workbooks")]
mod workbooks;

use common::{Scratch, repo};
use ludolog::facts::{Chart, Facts, Roster, Stats};
use ludolog::table::{self, Header};
use ludolog::{Diagnostic, Value};

fn load(files: &[(&str, &str)], entry: &str) -> ludolog::Result<Facts> {
    let scratch = Scratch::new();
    for (name, text) in files {
        scratch.file(name, text);
    }
    Facts::load(scratch.path(entry))
}

/// The entrants as `name: column=number column='text'; ...`.
fn roster(roster: &Roster) -> String {
    let entrant = |id| {
        let cells = roster.column_names().filter_map(|column| {
            let number = roster.stat(id, column).map(|number| format!(" {column}={number}"));
            number.or_else(|| roster.tag(id, column).map(|text| format!(" {column}='{text}'")))
        });
        format!("{}:{}", roster.name(id), String::from_iter(cells))
    };
    Vec::from_iter(roster.ids().map(entrant)).join("; ")
}

/// The rows of a file's first table, and its warnings.
fn relation(path: &str, has_header: bool) -> ludolog::Result<(Vec<Vec<Value>>, Vec<Diagnostic>)> {
    let (header, mut rows) =
        (if has_header { Header::Present } else { Header::Absent }, Vec::new());
    let warnings =
        table::read_folder(path, header)?[0].for_each_row(|row| rows.push(row.to_vec()))?;
    Ok((rows, warnings))
}

/// Each species as `name types hp`.
fn species(facts: &Facts) -> Vec<String> {
    let described = facts.species().iter().map(|species| {
        let types = species.typing.types().iter().map(|&id| facts.chart().name(id));
        format!("{} {} {}", species.name, Vec::from_iter(types).join("/"), species.stats.hp)
    });
    described.collect()
}

/// Each evolution as `from > to level`.
fn evolutions(facts: &Facts) -> Vec<String> {
    let steps = facts.evolutions().iter();
    steps.map(|s| format!("{} > {} {}", facts[s.from].name, facts[s.to].name, s.level)).collect()
}

/// Each trainer as `name: species level, ...`.
fn trainers(facts: &Facts) -> Vec<String> {
    let described = facts.trainers().iter().map(|trainer| {
        let team = trainer.team.iter().map(|m| format!("{} {}", facts[m.species].name, m.level));
        format!("{}: {}", trainer.name, Vec::from_iter(team).join(", "))
    });
    described.collect()
}

fn cell(chart: &Chart, attacking: &str, defending: &str) -> f64 {
    chart.multiplier(chart.find_type(attacking).unwrap(), chart.find_type(defending).unwrap())
}

/// Asserts that there is one warning for each of `parts`, which holds it.
#[track_caller]
fn assert_warns(warnings: &[ludolog::Diagnostic], parts: &[&str]) {
    let holds = |(warning, part): (&ludolog::Diagnostic, &&str)| warning.to_string().contains(part);
    assert!(warnings.len() == parts.len() && warnings.iter().zip(parts).all(holds), "{warnings:?}");
}

/// The small game that every source below describes.
fn game(chart: Chart, trainer: Option<&str>) -> Facts {
    let mut builder = Facts::builder();
    builder.chart(chart).species("ember", ["fire"], Stats::new(10, 20, 30));
    builder.species("steam", ["water", "fire"], Stats::new(1200, 50, 60));
    if let Some(name) = trainer {
        builder.trainer(name, [("ember", 5), ("steam", 7)]);
    }
    builder.evolution("ember", "steam", 16).build().unwrap()
}

fn two_types() -> Chart {
    Chart::new(&["fire", "water"], &[[1.0, 0.5], [2.0, 0.0]]).unwrap()
}

const SPECIES: &str = "name,type1,type2,hp,attack,defense,evolves_to,level\n\
                       ember,fire,,10,20,30,steam,16\nsteam,water,fire,1200,50,60,,\n";
const CHART: &str = ",fire,water\nfire,1,0.5\nwater,2,0\n";

#[test]
fn the_sample_spreadsheet_loads_whole() {
    let facts = Facts::load(repo("examples/data/creatures")).unwrap();
    assert_eq!(
        (facts.species().len(), facts.evolutions().len(), facts.trainers().len()),
        (30, 11, 3)
    );
    assert!(facts.warnings().is_empty());
}

#[cfg(feature = "cli")]
#[test]
fn convert_writes_what_it_read_and_a_failure_keeps_the_old_file() {
    let scratch = Scratch::new();
    let (table, ron) = (scratch.file("game.csv", SPECIES), scratch.path("game.ron"));
    common::ludolog(&["convert", "--facts", &table, "--inverse", "-o", &ron]).ok();
    let missing = common::ludolog(&["convert", "--facts", "nationl", "-o", &ron]).fails(1);
    assert!(missing.contains("did you mean `national`?"), "{missing}");
    common::ludolog(&["convert", "-o", &table]).fails(2);
    assert_eq!(Facts::load(ron).unwrap(), game(Chart::gen6().inverse(), None));
}

#[cfg(feature = "cli")]
#[test]
fn data_that_differs_from_a_name_only_in_case_has_a_warning() {
    let scratch = Scratch::new();
    let facts = scratch.file("pokemon.txt", "[KIT]\nTypes = FIRE\nBaseStats = 40,52,38");
    let ask = |option, path: &str| {
        let goal = "owned(P), pokemon_stats(P, _, Hp, _, _)";
        common::ludolog(&["query", goal, "--facts", &facts, option, path]).stderr
    };
    // With this many rows, the join starts from the species.
    let others = String::from_iter((0..500).map(|n| format!("x{n}\n")));
    for (name, warns) in [("KIT", true), ("kit", false)] {
        scratch.file("tables/owned.csv", format!("{others}{name}"));
        let rules = scratch.file("owned.dl", format!("owned('{name}')."));
        for stderr in [ask("--input", &scratch.path("tables")), ask("--rules", &rules)] {
            assert_eq!(stderr.contains("from the species `kit` only in case"), warns, "{stderr}");
        }
    }
}

#[cfg(feature = "cli")]
#[test]
fn commands_that_read_a_chart_alone_show_its_warnings() {
    let scratch = Scratch::new();
    let chart = scratch.file("chart.csv", format!("Def/Atk{CHART}"));
    for command in [&["types", "profile", "fire", "--chart"][..], &["check"]] {
        let stderr = common::ludolog(&[command, &[&chart]].concat()).stderr;
        assert!(stderr.contains("the rows are read as the defending types"), "{stderr}");
    }
}
