//! `game tune -o FOLDER`: a copy of all the game's files, in which only the tuned values differ.
//!
//! Invariant: the files lie to each other as the originals do, so each finds those that it names.

use super::setup::{Files, make_folder};
use crate::cli::shared::Context;
use crate::facts::Origin;
use crate::game::{Change, Game};
use crate::lang::{Program, Tabular};
use crate::table::{self, Book, Content, Edit};
use crate::term::Span;
use crate::{Diagnostic, Error, Files as _, InMemory, Result, Source, Value};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// A game's files, and where their copies go.
pub struct GameCopy {
    /// With the facts that the rules name.
    context: Context,
    program: Program,
    tables: Vec<Box<dyn Tabular>>,
    /// The rule file that gains the facts which nothing has stated.
    last: Source,
    /// Under each file's whole path, the name that it was read by and that of its copy.
    files: BTreeMap<PathBuf, (PathBuf, PathBuf)>,
}

/// An absolute path without `.` and `..`. Links are not followed, since a copy has none.
fn whole(path: &Path) -> Result<PathBuf> {
    Ok(InMemory::default().resolve(&std::path::absolute(path)?, "."))
}

impl GameCopy {
    /// Plans a copy of a game that has just been read. The reads before `first_read` were of other files.
    pub fn plan(
        folder: &Path,
        game: &Game,
        files: &Files,
        context: &Context,
        first_read: usize,
    ) -> Result<Self> {
        if let Some(pipe) = files.files.iter().find(|file| !file.is_file()) {
            return Err(Error::usage(format!(
                "`{}` is no file, so it cannot be copied",
                pipe.display()
            )));
        } else if folder.exists() && !folder.is_dir() {
            return Err(Error::usage(format!("`{}` is no folder", folder.display())));
        } else if let Some(path) = context.reads.absolute() {
            let message = format!("a copy of the game would still read `{}`", path.display());
            return Err(Diagnostic::error(message)
                .help("have the rules name it by a relative path")
                .into());
        }
        let (loader, context) = (files.loader(context)?, context.for_rule_files(&files.files)?);
        // Rules read their roster only when they first need it, and say then what is wrong with it.
        context.unreported_roster(&context.facts).ok();
        let names = context.reads.names().split_off(first_read);
        let named = Error::all(names.into_iter().map(|name| Ok((whole(&name)?, name))))?;
        let holds_all = |folder: &&Path| named.iter().all(|it| it.0.starts_with(folder));
        let root = named[0].0.ancestors().skip(1).find(holds_all);
        let root = root.ok_or_else(|| Error::input("no folder holds all the files of the game"))?;
        let copies = named.iter().map(|(path, name)| {
            let within = path.strip_prefix(root).expect("it holds all");
            (path.clone(), (name.clone(), folder.join(within)))
        });
        let is_rules = |it: &&Source| it.name().ends_with(".dl");
        let last = loader.sources().iter().rfind(is_rules).or(loader.sources().last());
        let copy = Self {
            program: game.world().program().clone(),
            tables: loader.all_tables()?,
            last: last.expect("there is a file").clone(),
            files: copies.collect(),
            context,
        };
        copy.context.spare_inputs(&Vec::from_iter(copy.files.values().map(|it| &it.1)))?;
        Ok(copy)
    }

    /// Fails if these changes could not be written.
    pub fn check(&self, changes: &[Change]) -> Result<()> {
        self.patched(changes).map(drop)
    }

    /// Writes the copy, and says which of its files differ.
    pub fn write(&self, changes: &[Change]) -> Result<Vec<&Path>> {
        let (mut patched, mut changed) = (self.patched(changes)?, Vec::new());
        for (path, (name, copy)) in &self.files {
            let (bytes, warnings) = match patched.remove(path) {
                Some(patched) => {
                    changed.push(&**copy);
                    patched
                }
                None => (self.context.input(name).bytes()?, Vec::new()),
            };
            copy.parent().map(make_folder).transpose()?;
            self.context.write_to(Some(copy), |out| Ok(out.write_all(&bytes)?))?;
            warnings.iter().for_each(|warning| self.context.report(warning));
        }
        Ok(changed)
    }

    /// Under the whole path of each file that changes, its new bytes and any warnings.
    fn patched(&self, changes: &[Change]) -> Result<BTreeMap<PathBuf, Patched>> {
        let edits = Error::all(changes.iter().map(|change| match change {
            Change::Cell { relation, row, column, new } => {
                self.in_fact((relation, row), *column, new)
            }
            Change::Hosted(fact) => self.in_roster(fact),
            Change::Added(_) => Ok(Vec::new()),
        }))?;
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for edit in edits.into_iter().flatten().chain(self.additions(changes)) {
            let file = Book::file(Path::new(edit.source.file())).to_owned();
            let path = whole(&file)?;
            let (help, name) = match () {
                () if !self.files.contains_key(&path) => {
                    ("tune a file of your own", file.display())
                }
                () if !table::can_patch(&file) => ("save it as .xlsx or CSV", file.display()),
                () => {
                    by_file.entry(path).or_default().push((file, edit));
                    continue;
                }
            };
            return Err(Diagnostic::error(format!("a value cannot be changed in `{name}`"))
                .help(help)
                .into());
        }
        let patch = |(path, own): (PathBuf, Vec<(PathBuf, Edit)>)| {
            let (names, edits): (Vec<_>, Vec<_>) = own.into_iter().unzip();
            Ok((path, table::patch(&self.context.input(&names[0]), &edits)?))
        };
        Ok(Error::all(by_file.into_iter().map(patch))?.into_iter().collect())
    }

    /// The edits of all the clauses and rows that state a fact.
    fn in_fact(&self, fact: (&str, &[Value]), column: usize, new: &Value) -> Result<Vec<Edit>> {
        let (old, stated) = (&fact.1[column], self.program.restated(fact, column, new));
        let stated = stated.into_iter().map(|(source, span, text)| Edit {
            source,
            span,
            new: Content::Text(text),
        });
        let mut edits = Vec::from_iter(stated);
        for table in &self.tables {
            let (spans, decimal_comma) = self.program.cells_in(&**table, fact, column)?;
            // In the old number's spelling, `1` for `0.5` would be a float, and `2.0` for `1` an integer.
            let content = || match (old, new) {
                (Value::Int(old), Value::Int(new)) if new.unsigned_abs() < 1 << 53 => {
                    Content::Number { old: *old as f64, new: *new as f64, decimal_comma }
                }
                (_, &Value::Float(new))
                    if let Some(old) = old.as_number()
                        && new.fract() != 0.0 =>
                {
                    Content::Number { old, new, decimal_comma }
                }
                _ => Content::Value(new.clone()),
            };
            let edit = |span| Edit { source: table.source().clone(), span, new: content() };
            edits.extend(spans.into_iter().map(edit));
        }
        if edits.is_empty() {
            let fact = Value::compound(fact.0, fact.1.iter().cloned());
            let error = Diagnostic::error(format!(
                "no rule file or table states `{fact}`, so no copy can change it"
            ));
            return Err(error
                .help("write it as a plain fact, or vary one that its rule reads")
                .into());
        }
        edits.retain(|_| old != new);
        Ok(edits)
    }

    /// The edits that make the roster answer with a fact.
    fn in_roster(&self, fact: &Value) -> Result<Vec<Edit>> {
        let context = &self.context;
        let origin = context.facts_path()?.map(|path| Origin::of(&context.input(path)));
        let old = context.unreported_roster(&context.facts)?;
        let mut new = old.clone();
        crate::bridge::roster::set(&mut new, fact)?;
        match origin.transpose()?.flatten().map(|it| it.edits(&old, &new)).transpose()? {
            Some(edits) if !edits.is_empty() || old.columns() == new.columns() => Ok(edits),
            _ => {
                let error = Diagnostic::error(format!(
                    "`{}` has no cell that can be changed for `{fact}`",
                    context.facts
                ));
                Err(error.help("`ludolog convert` makes a table of the roster").into())
            }
        }
    }

    /// The edit that adds the clauses among some changes, if there are any.
    fn additions(&self, changes: &[Change]) -> Option<Edit> {
        let lines = String::from_iter(changes.iter().filter_map(|change| match change {
            Change::Added(clause) => Some(format!("{clause}\n")),
            _ => None,
        }));
        let end = self.last.text().len();
        let (source, span) = (self.last.clone(), Span::new(end, end));
        (!lines.is_empty()).then(|| Edit { source, span, new: Content::Text(format!("\n{lines}")) })
    }
}

type Patched = (Vec<u8>, Vec<Diagnostic>);
