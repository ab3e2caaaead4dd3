//! Loads the facts that `--facts` names.

use super::context::Context;
use crate::facts::{Facts, Roster};
use crate::table::Book;
use crate::{Diagnostic, Result};
use std::path::Path;

type Bundled = (&'static str, fn() -> Facts);

/// The bundled rosters. A file of the same name is reached as `./classic`.
const ROSTERS: [Bundled; 2] = [("classic", Facts::classic), ("national", Facts::national)];

impl Context {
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
        self.bundled(source)?.map_or_else(|| Facts::load(self.encoding.of(source)), Ok)
    }

    /// As [`Self::unreported_facts`], for a source that may have only names.
    pub fn unreported_roster(&self, source: &str) -> Result<Roster> {
        self.bundled(source)?
            .map_or_else(|| Roster::load(self.encoding.of(source)), |facts| Ok(facts.into()))
    }

    /// The file or folder that `--facts` names, unless it names a bundled roster.
    pub fn facts_path(&self) -> Result<Option<&Path>> {
        Ok(self.bundled(&self.facts)?.is_none().then(|| Path::new(&self.facts)))
    }

    /// The bundled roster that a source names; or nothing, if it is a file or a folder.
    fn bundled(&self, source: &str) -> Result<Option<Facts>> {
        if source == self.facts {
            self.facts_read.get_or_init(|| ());
        }
        let exists = || !matches!(Book::file(Path::new(source)).try_exists(), Ok(false));
        match ROSTERS.iter().find(|(name, _)| name.eq_ignore_ascii_case(source)) {
            Some((name, roster)) if *name == source || !exists() => Ok(Some(roster())),
            _ if exists() => Ok(None),
            _ => {
                let names = ROSTERS.map(|(name, _)| name);
                let error = Diagnostic::error(format!("there is no file or folder `{source}`"));
                let bundled = format!("the bundled rosters are `{}`", names.join("` and `"));
                Err(error.suggest(source, names).note(bundled).into())
            }
        }
    }
}
