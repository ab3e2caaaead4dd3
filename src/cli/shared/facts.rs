//! Loads the facts that `--facts` names.

use super::context::Context;
use crate::facts::{Facts, Roster};
use crate::lang::{NamedFacts, Program, ProgramBuilder};
use crate::table::Book;
use crate::{Diagnostic, Result, Source};
use std::path::{Path, PathBuf};

impl Context {
    /// These options with the facts that some rules name with `:- facts`, unless `--facts` is given.
    pub fn for_rules(&self, rules: &[Source]) -> Result<Self> {
        let builder = rules.iter().cloned().fold(Program::builder(), ProgramBuilder::source);
        let named = (!self.facts_given).then(|| builder.named_facts()).flatten();
        let Some(NamedFacts { input, is_bundled, source, span }) = named else {
            return Ok(self.clone());
        };
        let path = input.path;
        let is_bare = Facts::BUNDLED.iter().any(|name| path == Path::new(name));
        let path = if is_bare && !is_bundled { Path::new(".").join(path) } else { path };
        let facts = path.to_string_lossy().into_owned();
        // The rules may never need them. They are an input all the same, which nothing writes over.
        let opened = match () {
            () if is_bundled => Facts::bundled(&facts).map(drop),
            () if path.is_dir() => self.unreported_roster(&facts).map(drop),
            () => self.reads.reserve(Book::file(&path)),
        };
        opened.map_err(|error| error.at(&source, span))?;
        Ok(Self { facts, facts_given: true, ..self.clone() })
    }

    /// As [`Self::for_rules`], for files that are yet to be read in earnest. A pipe is passed over,
    /// since it can be read only once.
    pub fn for_rule_files(&self, paths: &[PathBuf]) -> Result<Self> {
        let files = paths.iter().filter(|path| path.is_file());
        self.for_rules(&Vec::from_iter(files.filter_map(|path| self.read(path).ok())))
    }

    /// The facts of `--facts`, under `--inverse`. Warnings go to standard error.
    pub fn facts(&self) -> Result<Facts> {
        self.facts_from(&self.facts)
    }

    /// Gives [`Self::facts`] when it is called.
    pub fn lazy_facts(&self) -> impl FnOnce() -> Result<Facts> + Send + 'static {
        let context = self.clone();
        move || context.facts()
    }

    /// The facts of a file, a folder or a bundled roster, under `--where` and `--inverse`.
    pub fn facts_from(&self, source: &str) -> Result<Facts> {
        if !self.conditions.is_empty() {
            return self.roster_from(source)?.facts();
        }
        let facts = self.unreported_facts(source)?;
        facts.warnings().iter().for_each(|warning| self.report(warning));
        Ok(if self.inverse { facts.inverse() } else { facts })
    }

    /// As [`Self::facts_from`], for a source that may have only names.
    pub fn roster_from(&self, source: &str) -> Result<Roster> {
        self.filtered(self.whole_roster(source)?)
    }

    /// A roster under `--inverse`, before `--where`.
    pub fn whole_roster(&self, source: &str) -> Result<Roster> {
        let roster = self.unreported_roster(source)?;
        roster.warnings().iter().for_each(|warning| self.report(warning));
        Ok(if self.inverse { roster.inverse() } else { roster })
    }

    /// The entrants that `--where` keeps.
    pub fn filtered(&self, roster: Roster) -> Result<Roster> {
        if self.conditions.is_empty() { Ok(roster) } else { roster.filter(&self.conditions) }
    }

    /// The facts as they are written, with their warnings left to the caller.
    pub fn unreported_facts(&self, source: &str) -> Result<Facts> {
        self.bundled(source)?.map_or_else(|| Facts::load(self.input(source)), Ok)
    }

    /// As [`Self::unreported_facts`], for a source that may have only names.
    pub fn unreported_roster(&self, source: &str) -> Result<Roster> {
        self.bundled(source)?
            .map_or_else(|| Roster::load(self.input(source)), |facts| Ok(facts.into()))
    }

    /// The file or folder that `--facts` names, unless it names a bundled roster.
    pub fn facts_path(&self) -> Result<Option<&Path>> {
        Ok(self.bundled(&self.facts)?.is_none().then(|| Path::new(&self.facts)))
    }

    /// The bundled roster that a source names; or nothing, if it is a file or a folder. A file with
    /// the name of a bundled roster is reached as `./classic`.
    fn bundled(&self, source: &str) -> Result<Option<Facts>> {
        if source == self.facts {
            self.facts_read.get_or_init(|| ());
        }
        let exists = || !matches!(Book::file(Path::new(source)).try_exists(), Ok(false));
        match Facts::BUNDLED.into_iter().find(|name| name.eq_ignore_ascii_case(source)) {
            Some(name) if name == source || !exists() => Facts::bundled(name).map(Some),
            _ if exists() => Ok(None),
            _ => {
                let names = Facts::BUNDLED;
                let error = Diagnostic::error(format!("there is no file or folder `{source}`"));
                let bundled = format!("the bundled rosters are `{}`", names.join("` and `"));
                Err(error.suggest(source, names).note(bundled).into())
            }
        }
    }
}
