//! Tables that lie together in a folder or a workbook, and the role of each.

use super::folder::{Folder, one_of_each};
use super::sheet::{self, has_header};
use super::spreadsheet::{self, Needs, Part, Role};
use crate::facts::headings::NAME;
use crate::facts::place::At;
use crate::facts::problems::{LeftOut, Problems};
use crate::facts::{Facts, validate};
use crate::table::{self, Book};
use crate::{Diagnostic, Result, Source};

pub(in crate::facts) struct Sheets {
    /// The folder or the workbook, for messages.
    place: String,
    is_folder: bool,
    tables: Vec<Part>,
    /// The tables with no role in the bundled fight, by name.
    others: Vec<(String, Source)>,
    /// Hidden sheets that would have had a part in the game.
    hidden: Vec<(Role, String)>,
}

impl Sheets {
    pub(super) fn of_folder(folder: &Folder) -> Result<Self> {
        let mut sheets = Self::new(folder.at.path.display().to_string(), true);
        for (name, stem, source) in folder.all_tables()? {
            sheets.add(name, stem, source);
        }
        one_of_each(&sheets.tables).map(|()| sheets)
    }

    /// A sheet that the path names holds the entrants, and no other does.
    pub(super) fn of_book(Book { place, sheets: all, hidden, chosen }: Book) -> Result<Self> {
        let mut sheets = Self::new(place, false);
        for (name, source) in &all {
            sheets.add(name, name, source.clone());
        }
        if let Some((_, chosen)) = chosen.map(|at| &all[at]) {
            let is_chosen = |table: &Part| table.1.name() == chosen.name();
            if sheets.tables.iter().any(|table| is_chosen(table) && table.0 == Role::Chart) {
                sheets.tables.retain(is_chosen);
            } else {
                sheets.tables.retain(|table| table.0 != Role::Species && !is_chosen(table));
                sheets.tables.push((Role::Species, chosen.clone()));
            }
            sheets.others.clear();
        }
        for (name, source) in hidden {
            let role = role_of(&name, &source).filter(|&role| role != Role::Species);
            let unfilled = role.filter(|&role| sheets.in_role(role).is_none());
            sheets.hidden.extend(unfilled.map(|role| (role, name)));
        }
        one_of_each(&sheets.tables).map(|()| sheets)
    }

    fn new(place: String, is_folder: bool) -> Self {
        Self { place, is_folder, tables: Vec::new(), others: Vec::new(), hidden: Vec::new() }
    }

    fn add(&mut self, name: &str, stem: &str, source: Source) {
        match role_of(stem, &source) {
            Some(role) => self.tables.push((role, source)),
            None => self.others.push((name.to_owned(), source)),
        }
    }

    fn in_role(&self, wanted: Role) -> Option<&Source> {
        self.tables.iter().find(|(role, _)| *role == wanted).map(|(_, source)| source)
    }

    pub(super) fn chart(&self) -> Option<&Source> {
        self.in_role(Role::Chart)
    }

    /// The table of species; or else the only other one, the only one with a column `name`,
    /// or the only one with numbers, since a workbook often has sheets of notes.
    pub(super) fn entrants(&self) -> Result<&Source> {
        let others = || self.others.iter().map(|(_, source)| source);
        // A sheet that cannot be read may be anything.
        let is_unread = |source: &Source| source.cells().is_some_and(|cells| cells.fault.is_some());
        let only = |keep: fn(&Source) -> bool| match others()
            .filter(|&s| keep(s) || is_unread(s))
            .collect::<Vec<_>>()[..]
        {
            [only] => Some(only),
            _ => None,
        };
        let found = self.in_role(Role::Species).or_else(|| only(|_| true));
        let found = found
            .or_else(|| only(|source| has_header(source, &[NAME])))
            .or_else(|| only(has_numbers));
        match (found, &self.others[..]) {
            (Some(found), _) => Ok(found),
            (_, []) => Err(self.no_species().into()),
            _ => {
                let names: Vec<_> = others().map(Source::name).collect();
                let message =
                    format!("`{}` has several tables that could be the roster", self.place);
                let help = format!("name one: `{}`", names.join("` or `"));
                Err(Diagnostic::error(message).help(help).into())
            }
        }
    }

    pub(super) fn read(&self, needs: Needs) -> Result<Facts> {
        let (mut tables, mut problems) = (self.tables.clone(), Problems::default());
        self.warn_of_hidden(&mut problems);
        if self.in_role(Role::Species).is_some() {
            let what = if self.is_folder { LeftOut::Files } else { LeftOut::Sheets };
            self.others.iter().for_each(|(name, _)| problems.leave_out(what, &At::nowhere(name)));
        } else if self.is_folder && needs == Needs::Fight {
            return Err(self.no_species().into());
        } else {
            tables.push((Role::Species, self.entrants()?.clone()));
        }
        validate::facts(spreadsheet::read(&tables, needs, problems))
    }

    pub(super) fn warn_of_hidden(&self, problems: &mut Problems) {
        for (role, name) in &self.hidden {
            let what = format!("{role:?}").to_lowercase();
            let warning = Diagnostic::warning(format!("left out the hidden sheet `{name}`"));
            problems.warn(warning.help(format!("if it holds the game's {what}, unhide it")));
        }
    }

    fn no_species(&self) -> Diagnostic {
        if !self.is_folder {
            return Diagnostic::error(format!("`{}` has no sheet of entrants", self.place));
        }
        Diagnostic::error(format!("the folder `{}` has no species table", self.place))
            .help("a folder holds PokeAPI's tables, Essentials' `pokemon.txt`, or a table of name, type, hp, attack and defense")
            .note("a RON or Prolog fact file is named itself, not by its folder")
    }
}

fn role_of(name: &str, source: &Source) -> Option<Role> {
    Role::shown(source).or(Role::named(name).map(|(role, _)| role))
}

fn has_numbers(source: &Source) -> bool {
    let rows = sheet::glance(source);
    rows.iter()
        .filter(|row| row.filled().any(|cell| table::number(&cell.value).is_some()))
        .nth(1)
        .is_some()
}
