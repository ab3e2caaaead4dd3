//! Tells which kind of source a file or folder is, and hands it to its reader.

mod chart_sides;
mod chart_table;
mod entrants;
mod essentials;
mod folder;
mod forms;
mod known;
mod merged;
mod optional;
mod origin;
mod pokeapi;
mod prolog;
mod repeats;
mod ron;
mod ron_columns;
mod sheet;
mod sheets;
mod spreadsheet;
mod trainers;

pub(crate) use origin::Origin;
pub(crate) use sheet::{is_nothing, is_total};

use super::draft::{ChartDraft, Draft};
use super::problems::Problems;
use super::{Chart, Facts, Roster, validate};
use crate::facts::headings;
use crate::term::Span;
use crate::{Diagnostic, InputPath, Result, Source, table};
use folder::Folder;
use sheets::Sheets;
use spreadsheet::{Needs, Part, Role};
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
            _ if source.cells().is_some() => Self::Table,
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

/// A source that has been read as far as facts and rosters have in common.
pub(super) enum Opened {
    Facts(Facts),
    /// Text that draws in no other file.
    Text(Source),
    /// A table of entrants, which may have others beside it.
    Table(InputPath, Source),
    Sheets(Sheets),
}

pub(super) fn open_text(source: Source) -> Opened {
    Opened::Text(source)
}

pub(super) fn open(input: &InputPath) -> Result<Opened> {
    if input.is_folder() {
        let inner = INNER_FOLDERS.iter().map(|inner| input.join(inner)).find(InputPath::is_folder);
        return open_folder(&Folder::list(inner.unwrap_or_else(|| input.clone()))?);
    }
    if let Some(book) = table::Book::read_with(input, table::Lists::Spread)? {
        return match book.is_one_table() && book.hidden.is_empty() {
            true => Ok(Opened::Table(input.clone(), book.only_sheet()?)),
            false => Sheets::of_book(book).map(Opened::Sheets),
        };
    }
    let source = Source::read(input.clone())?;
    Ok(match Kind::of(&source) {
        Kind::Essentials => Opened::Facts(essentials::load(&Folder::around(input), &source)?),
        Kind::Prolog => Opened::Facts(prolog::load(&source, validate::facts)?),
        Kind::Table => Opened::Table(input.clone(), source),
        Kind::Ron => Opened::Text(source),
    })
}

fn open_folder(folder: &Folder) -> Result<Opened> {
    let path = folder.at.path.display();
    if folder.has("type_efficacy.csv")
        || (folder.has("pokemon_species.csv") && folder.has("pokemon.csv"))
    {
        let missing = pokeapi::TABLES.iter().filter(|name| !folder.has(name));
        let missing =
            missing.map(|name| Diagnostic::error(format!("`{path}` lacks PokeAPI's `{name}`")));
        crate::Error::check(missing.collect())?;
        let tables = pokeapi::TABLES.iter().filter_map(|name| folder.read(name).transpose());
        let tables = tables.collect::<Result<Vec<_>>>()?.try_into().expect("none is missing");
        let evolutions = folder.read(pokeapi::EVOLUTIONS)?;
        let draft = pokeapi::read(&tables, evolutions.as_ref(), || folder.read(pokeapi::FORMS))?;
        return validate::facts(draft).map(Opened::Facts);
    }
    if let Some(pokemon) =
        folder.read("pokemon.txt")?.filter(|text| Role::shown(text) != Some(Role::Species))
    {
        return essentials::load(folder, &pokemon).map(Opened::Facts);
    }
    Sheets::of_folder(folder).map(Opened::Sheets)
}

impl Opened {
    pub(super) fn facts(&self) -> Result<Facts> {
        self.read(Needs::Fight)
    }

    fn read(&self, needs: Needs) -> Result<Facts> {
        match self {
            Self::Facts(facts) => Ok(facts.clone()),
            Self::Table(path, source) => species_table(path, source.clone(), needs),
            Self::Sheets(sheets) => sheets.read(needs),
            Self::Text(source) => match Kind::of(source) {
                Kind::Ron if needs == Needs::Fight => ron::facts(source),
                Kind::Ron => validate::facts(ron::read_for(source, needs)?),
                Kind::Prolog => prolog::read(source, validate::facts),
                Kind::Essentials => validate::facts(essentials::read(source)),
                Kind::Table => {
                    let tables = [(Role::Species, source.clone())];
                    validate::facts(spreadsheet::read(&tables, needs, Problems::default()))
                }
            },
        }
    }

    pub(super) fn roster(&self) -> Result<Roster> {
        let facts = self.facts();
        let source = match self {
            Self::Table(_, source) => source,
            Self::Sheets(sheets) => sheets.entrants()?,
            Self::Text(source) if Kind::of(source) == Kind::Table => source,
            Self::Text(source) if Kind::of(source) == Kind::Ron && facts.is_err() => {
                let Draft { species, columns, problems, .. } = ron::read_for(source, Needs::Types)?;
                let names: Vec<_> = species.into_iter().map(|species| species.name).collect();
                let (names, warnings) = validate::entrants(source, &names, problems)?;
                let typed = self.read(Needs::Types);
                return Ok(Roster::new(None, names, columns, [facts, typed], warnings));
            }
            Self::Text(_) | Self::Facts(_) => return facts.map(Roster::from),
        };
        let mut problems = Problems::default();
        if let (Self::Sheets(sheets), Err(_)) = (self, &facts) {
            sheets.warn_of_hidden(&mut problems);
        }
        let (sheet, name) = entrant_sheet(source, facts.is_ok(), &mut problems)?;
        let entrants::Columns { columns, doubts, .. } =
            entrants::columns(source, &sheet, &[name], &mut problems);
        doubts.into_iter().for_each(|doubt| problems.warn(doubt));
        let names: Vec<_> = sheet.rows.iter().map(|row| row.get(name)).collect();
        let (names, warnings) = validate::entrants(source, &names, problems)?;
        let typed = facts.clone().or_else(|_| self.read(Needs::Types));
        let heading = Some(sheet.header.text(name).to_owned());
        Ok(Roster::new(heading, names, columns, [facts, typed], warnings))
    }
}

/// A row for each entrant, and the column of their names. The facts have reported on a table that
/// `is_species`.
fn entrant_sheet<'s>(
    source: &'s Source,
    is_species: bool,
    problems: &mut Problems,
) -> Result<(sheet::Sheet<'s>, usize)> {
    if !is_species {
        return entrants::sheet(source, problems);
    }
    let (sheet, [name, ..], ..) = spreadsheet::species_sheet(source, &mut Problems::default())?;
    Ok((sheet, name))
}

/// Reads a species table with the tables that go with it.
fn species_table(input: &InputPath, source: Source, needs: Needs) -> Result<Facts> {
    let (path, folder) = (&input.path, Folder::around(input));
    let mut tables = vec![(Role::Species, source)];
    tables.extend(folder.companions(path)?);
    let is_wanted = |table: &Part| spreadsheet::would_add_to(&tables, needs, table);
    let load = |more: &[Part], problems| {
        validate::facts(spreadsheet::read(&[&tables, more].concat(), needs, problems))
    };
    let (mut found, mut problems) = (Vec::new(), Problems::default());
    for (table, is_sure) in folder.known_by_header(path, is_wanted) {
        if is_sure {
            let source = optional::read(input.with_path(table.1.name()), &mut problems);
            found.extend(source.map(|source| (table.0, source)));
        } else if load(std::slice::from_ref(&table), Problems::default()).is_ok() {
            problems.warn(folder::passed_over(&table, path));
        }
    }
    optional::settle(found, &problems, load)
}

/// A chart, with the warnings about its source.
type Charted = Result<(Chart, Vec<Diagnostic>)>;

pub(super) fn chart(source: &Source) -> Charted {
    match Kind::of(source) {
        Kind::Ron => chart_of(source, ron::read(source)?),
        Kind::Prolog => prolog::load(source, |draft| chart_of(source, draft)),
        Kind::Essentials | Kind::Table => {
            let mut problems = Problems::default();
            validate::chart_alone(chart_table::read(source, &mut problems)?, problems)
        }
    }
}

fn chart_of(source: &Source, draft: Draft) -> Charted {
    let chart = match draft.chart {
        Some(chart) => chart,
        None if draft.species.is_empty() && !draft.problems.has_errors() => {
            return Err(source.error(Span::default(), "there is no chart in this file").into());
        }
        None => ChartDraft::Ready(Chart::gen6()),
    };
    validate::chart_alone(chart, draft.problems)
}

pub(super) fn chart_at(input: &InputPath) -> Charted {
    if let Some(book) = table::Book::read(input)? {
        return match Sheets::of_book(book)?.chart() {
            Some(source) => chart(source),
            None => open(input)?.facts().map(|facts| (facts.chart, facts.warnings)),
        };
    }
    if !input.is_folder() {
        let source = Source::read(input.clone())?;
        let species = || sheet::has_header(&source, &headings::SPECIES);
        let kind = Kind::of(&source);
        if kind != Kind::Essentials && !(kind == Kind::Table && species()) {
            return chart(&source);
        }
    }
    open(input)?.facts().map(|facts| (facts.chart, facts.warnings))
}
