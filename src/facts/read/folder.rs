//! Finds the files that belong together, in a folder or beside a species table.

use super::chart_table;
use super::spreadsheet::{Part, Role};
use crate::facts::headings;
use crate::{Diagnostic, Entry, Error, InputPath, Result, Source};
use std::path::Path;

/// The largest file that is looked into only because it lies beside a species table.
const MOST_GLANCED_BYTES: u64 = 4 << 20;

/// The files of a folder, by name.
pub(super) struct Folder {
    pub at: InputPath,
    files: Vec<String>,
}

impl Folder {
    pub(super) fn list(at: InputPath) -> Result<Self> {
        let listed = if at.path.as_os_str().is_empty() { Path::new(".") } else { &at.path };
        let failed = |error| Error::io(format_args!("cannot read `{}`", listed.display()), error);
        let names = at.files.list(listed).map_err(failed)?;
        let names = names.into_iter().filter_map(|name| name.into_string().ok());
        // Editors and archivers leave hidden twins of the files that they touch.
        let mut files: Vec<_> = names.filter(|name| !name.starts_with(['.', '~'])).collect();
        files.sort();
        Ok(Self { at, files })
    }

    /// The folder that holds `file`. One that cannot be listed has nothing else to offer.
    pub(super) fn around(file: &InputPath) -> Self {
        Self::list(file.folder()).unwrap_or_else(|_| Self { at: file.folder(), files: Vec::new() })
    }

    pub(super) fn file(&self, name: &str) -> InputPath {
        self.at.join(name)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(String::as_str)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.names().any(|file| file.eq_ignore_ascii_case(name))
    }

    /// The file of this name, in any case, if it is there.
    pub(super) fn read(&self, name: &str) -> Result<Option<Source>> {
        let exact = self.names().find(|&file| file == name);
        let found = exact.or_else(|| self.names().find(|file| file.eq_ignore_ascii_case(name)));
        found.map(|file| Source::read(self.file(file))).transpose()
    }

    /// The name of each table, with and without its extension.
    fn tables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.names().filter_map(|name| {
            let (stem, extension) = name.rsplit_once('.')?;
            let named_text = extension == "txt" && Role::named(stem).is_some();
            (named_text || ["csv", "tsv", "tab"].contains(&&*extension.to_lowercase()))
                .then_some((name, stem))
        })
    }

    /// Every table, under its name with and without the extension.
    pub(super) fn all_tables(&self) -> Result<Vec<(&str, &str, Source)>> {
        let read = |(name, stem)| Ok((name, stem, Source::read(self.file(name))?));
        self.tables().map(read).collect()
    }

    /// The tables that go with a species table: `v2 chart.csv` with `v2 species.csv` or `v2.csv`,
    /// or failing that a plain `chart.csv`.
    pub(super) fn companions(&self, species: &Path) -> Result<Vec<Part>> {
        let stem = species.file_stem().unwrap_or_default().to_string_lossy();
        let prefix = prefix(&stem);
        let mut tables = Vec::new();
        for role in [Role::Chart, Role::Evolutions, Role::Trainers] {
            let with_prefix = |prefix: &str| -> Vec<_> {
                let wanted = Some((role, prefix.to_owned()));
                self.tables()
                    .filter(|&(_, other)| other != stem && Role::named(other) == wanted)
                    .collect()
            };
            let found = Some(with_prefix(&prefix)).filter(|found| !found.is_empty());
            for (name, _) in found.unwrap_or_else(|| with_prefix("")) {
                tables.push((role, Source::read(self.file(name))?));
            }
        }
        one_of_each(&tables).map(|()| tables)
    }

    /// The tables beside `species` that are wanted in the role that their headers show, and whose names
    /// give them to no other roster. Each comes with whether it can be meant for this one only.
    pub(super) fn known_by_header(
        &self,
        species: &Path,
        is_wanted: impl Fn(&Part) -> bool,
    ) -> Vec<(Part, bool)> {
        let others = self.tables().filter(|&(name, _)| species.file_name() != Some(name.as_ref()));
        let shown = others.filter_map(|(name, stem)| Some((self.glance(name)?, stem)));
        let (rosters, mut found): (Vec<_>, Vec<_>) =
            shown.partition(|((role, _), _)| *role == Role::Species);
        let claimed: Vec<_> = rosters.iter().map(|(_, stem)| prefix(stem)).collect();
        found.retain(|(table, stem)| {
            let is_claimed = Role::named(stem).is_some_and(|(_, start)| claimed.contains(&start));
            !is_claimed && is_wanted(table)
        });
        let is_only = |role| found.iter().filter(|(other, _)| other.0 == role).count() == 1;
        let is_sure = |role| rosters.is_empty() && is_only(role);
        found.iter().map(|(table, _)| (table.clone(), is_sure(table.0))).collect()
    }

    /// A file with the role that its header shows. It is no input yet, and may be anything.
    fn glance(&self, name: &str) -> Option<Part> {
        let InputPath { path, encoding, files } = self.file(name);
        let Ok(Entry::File(..=MOST_GLANCED_BYTES)) = files.entry(&path) else { return None };
        let source = Source::new(path.to_str()?, encoding.skim(files.peek(&path).ok()?));
        let chart = || chart_table::resembles(&source).then_some(Role::Chart);
        Some((Role::shown(&source).or_else(chart)?, source))
    }
}

/// How the names of a species table's companions start.
fn prefix(stem: &str) -> String {
    Role::named(stem).map_or_else(|| headings::key(stem), |(_, prefix)| prefix)
}

/// A warning that a table which would fit `species` is not used.
pub(super) fn passed_over((role, table): &Part, species: &Path) -> Diagnostic {
    let what = format!("{role:?}").to_lowercase();
    let instead = if *role == Role::Chart { " for the bundled chart" } else { "" };
    let stem = species.file_stem().unwrap_or_default().to_string_lossy();
    let start = Role::named(&stem).map_or(stem.to_string(), |(_, prefix)| prefix);
    Diagnostic::warning(format!("`{}` is passed over{instead}", table.name())).help(format!(
        "if it goes with `{}`, name it `{}.csv`",
        species.display(),
        format!("{start} {what}").trim_start()
    ))
}

pub(super) fn one_of_each(tables: &[Part]) -> Result<()> {
    for (index, (role, second)) in tables.iter().enumerate() {
        if let Some((_, first)) = tables[..index].iter().find(|(other, _)| other == role) {
            let (first, second, what) =
                (first.name(), second.name(), format!("{role:?}").to_lowercase());
            let error = Diagnostic::error(format!(
                "both `{first}` and `{second}` could be the {what} table"
            ));
            return Err(error
                .help(match role {
                    Role::Species => {
                        "name the one that is meant, in place of its folder or workbook"
                    }
                    _ => "move the one that is not meant",
                })
                .into());
        }
    }
    Ok(())
}
