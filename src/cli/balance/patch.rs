//! `tune -o`: a copy of the roster's file in which only the tuned cells differ.

use crate::balance::Change;
use crate::cli::shared::Context;
use crate::facts::{Origin, Roster};
use crate::table::Book;
use crate::{Diagnostic, Result};
use std::path::Path;

/// Where the changes go.
pub(super) struct Patch<'p> {
    path: &'p Path,
    /// The file or folder that was read, unless the roster is bundled.
    read: Option<&'p Path>,
    origin: Option<Origin>,
}

impl<'p> Patch<'p> {
    /// Refuses a `path` that cannot be written, before any time is spent on tuning.
    pub fn plan(path: &'p Path, context: &'p Context) -> Result<Self> {
        let read = context.facts_path()?;
        let patch = Self {
            path,
            read,
            origin: read.map(|read| Origin::of(&context.input(read))).transpose()?.flatten(),
        };
        if patch.copied().is_none() {
            context.roster_format(path)?;
        }
        context.spare_inputs(&[path]).map(|()| patch)
    }

    /// The file to copy, if it is in the format that is asked for.
    fn copied(&self) -> Option<&Origin> {
        self.origin.as_ref().filter(|origin| extension(&origin.file) == extension(self.path))
    }

    /// Writes the whole roster, whatever `--where` and `--inverse` made of it in `tuned`.
    pub fn write(&self, changes: &[Change], tuned: &Roster, context: &Context) -> Result<()> {
        let old = context.unreported_roster(&context.facts)?;
        let mut new = old.clone();
        for change in changes {
            let number =
                change.new.as_ref().and_then(|new| new.as_number()).expect("tuning gives numbers");
            new.set_stat(old.find(tuned.name(change.species))?, &change.column, number)?;
        }
        if let Some(origin) = self.copied() {
            let (bytes, warnings) = origin.patched(&old, &new)?;
            context.write_to(Some(self.path), |out| Ok(out.write_all(&bytes)?))?;
            warnings.iter().for_each(|warning| context.report(warning));
            context.warn_of_lost_game(&new, context.input(self.path));
        } else {
            context.write_roster(&new, self.path)?;
        }
        self.loss().iter().for_each(|warning| context.report(warning));
        Ok(())
    }

    /// A warning that names what was read and is not written.
    fn loss(&self) -> Option<Diagnostic> {
        let (read, path) = (Book::file(self.read?), self.path.display());
        if let Some(Origin { file, .. }) = self.copied() {
            let message = format!(
                "`{path}` is a copy of `{}` alone, without the rest of its folder",
                file.display()
            );
            return read.is_dir().then(|| Diagnostic::warning(message));
        }
        let warning = Diagnostic::warning(format!(
            "`{path}` has the roster's values, without any other tables, notes, formulas or layout of `{}`",
            read.display()
        ));
        Some(match &self.origin {
            Some(Origin { file, .. }) => warning.help(format!(
                "name it .{} for a copy of `{}` in which only the tuned cells differ",
                extension(file),
                file.display()
            )),
            None => warning,
        })
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
