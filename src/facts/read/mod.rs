//! Tells which kind of source a file or folder is, and hands it to its reader.

mod chart_table;
mod essentials;
mod folder;
mod pokeapi;
mod prolog;
pub(super) mod ron;
mod sheet;
mod spreadsheet;

use super::draft::{At, ChartDraft, Draft};
use super::problems::{LeftOut, Problems};
use super::{Chart, Facts, validate};
use crate::term::Span;
use crate::{Diagnostic, Result, Source};
use folder::Folder;
use spreadsheet::Role;
use std::path::Path;

/// Where the tables are, inside a game's project or a copy of PokeAPI.
const INNER_FOLDERS: [&str; 2] = ["PBS", "data/v2/csv"];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Ron,
    Prolog,
    Essentials,
    Table,
}

impl Kind {
    /// By the file's extension, or failing that by its text.
    fn of(source: &Source) -> Self {
        let (text, name) = (source.text(), source.name().to_lowercase());
        let first =
            text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with("//"));
        let opens = |signs: &[&str]| {
            first.is_some_and(|line| signs.iter().any(|sign| line.starts_with(sign)))
        };
        match Path::new(&name).extension().and_then(|extension| extension.to_str()) {
            Some("ron") => Self::Ron,
            Some("pl" | "pro" | "prolog" | "dl") => Self::Prolog,
            Some("csv" | "tsv") => Self::Table,
            _ if prolog::recognises(text) => Self::Prolog,
            _ if opens(&["(", "Facts", "#![", "/*"]) => Self::Ron,
            _ if essentials::recognises(text) => Self::Essentials,
            _ => Self::Table,
        }
    }
}

pub(super) fn facts(source: &Source) -> Result<Facts> {
    match Kind::of(source) {
        Kind::Ron => ron::facts(source),
        Kind::Prolog => validate::facts(prolog::read(source)),
        Kind::Essentials => validate::facts(essentials::read(source, None, None)),
        Kind::Table => validate::facts(spreadsheet::read(&[(Role::Species, source.clone())])),
    }
}

pub(super) fn facts_at(path: &Path) -> Result<Facts> {
    if path.is_dir() {
        let inner = INNER_FOLDERS.iter().map(|inner| path.join(inner)).find(|inner| inner.is_dir());
        return facts_in(&Folder::list(inner.as_deref().unwrap_or(path))?);
    }
    let source = Source::read(path)?;
    match Kind::of(&source) {
        Kind::Essentials => essentials_in(&Folder::around(path), &source),
        Kind::Table => {
            let mut tables = vec![(Role::Species, source)];
            tables.extend(Folder::around(path).companions(path)?);
            validate::facts(spreadsheet::read(&tables))
        }
        Kind::Ron | Kind::Prolog => facts(&source),
    }
}

fn facts_in(folder: &Folder) -> Result<Facts> {
    let path = folder.path.display();
    if folder.has("type_efficacy.csv")
        || (folder.has("pokemon_species.csv") && folder.has("pokemon.csv"))
    {
        let missing = pokeapi::TABLES.iter().filter(|name| !folder.has(name));
        let missing =
            missing.map(|name| Diagnostic::error(format!("`{path}` lacks PokeAPI's `{name}`")));
        crate::Error::check(missing.collect())?;
        let tables = pokeapi::TABLES.iter().filter_map(|name| folder.read(name).transpose());
        let tables = tables.collect::<Result<Vec<_>>>()?.try_into().expect("none is missing");
        return validate::facts(pokeapi::read(
            &tables,
            folder.read(pokeapi::EVOLUTIONS)?.as_ref(),
        )?);
    }
    if let Some(pokemon) =
        folder.read("pokemon.txt")?.filter(|text| Role::shown(text) != Some(Role::Species))
    {
        return essentials_in(folder, &pokemon);
    }
    let (tables, others) = folder.all_tables()?;
    if !tables.iter().any(|(role, _)| *role == Role::Species) {
        let error = Diagnostic::error(format!("the folder `{path}` has no species table"));
        return Err(error
            .help("a folder holds PokeAPI's tables, Essentials' `pokemon.txt`, or a table of name, type, hp, attack and defense")
            .note("a RON or Prolog fact file is named itself, not by its folder")
            .into());
    }
    let mut draft = spreadsheet::read(&tables);
    leave_out_files(others, &mut draft);
    validate::facts(draft)
}

fn essentials_in(folder: &Folder, pokemon: &Source) -> Result<Facts> {
    let (types, trainers) = (folder.read("types.txt")?, folder.read("trainers.txt")?);
    let mut draft = essentials::read(pokemon, types.as_ref(), trainers.as_ref());
    let additions = folder.names().filter(|name| {
        let adds = ["pokemon_", "types_", "trainers_"].iter().any(|start| name.starts_with(start));
        adds && name.ends_with(".txt")
            && !name.contains("metrics")
            && !pokemon.name().ends_with(name)
    });
    leave_out_files(additions, &mut draft);
    validate::facts(draft)
}

fn leave_out_files<'a>(names: impl IntoIterator<Item = &'a str>, draft: &mut Draft) {
    for name in names {
        draft.problems.leave_out(LeftOut::Files, &At::nowhere(name));
    }
}

pub(super) fn chart(source: &Source) -> Result<Chart> {
    let draft = match Kind::of(source) {
        Kind::Ron => ron::read(source)?,
        Kind::Prolog => prolog::read(source),
        Kind::Essentials | Kind::Table => {
            let mut problems = Problems::default();
            return validate::chart_alone(chart_table::read(source, &mut problems)?, problems);
        }
    };
    let chart = match draft.chart {
        Some(chart) => chart,
        None if draft.species.is_empty() && !draft.problems.has_errors() => {
            return Err(source.error(Span::default(), "there is no chart in this file").into());
        }
        None => ChartDraft::Ready(Chart::gen6()),
    };
    validate::chart_alone(chart, draft.problems)
}

pub(super) fn chart_at(path: &Path) -> Result<Chart> {
    if !path.is_dir() {
        let source = Source::read(path)?;
        let species = || sheet::has_header(&source, &spreadsheet::SPECIES);
        let kind = Kind::of(&source);
        if kind != Kind::Essentials && !(kind == Kind::Table && species()) {
            return chart(&source);
        }
    }
    Ok(facts_at(path)?.chart)
}
