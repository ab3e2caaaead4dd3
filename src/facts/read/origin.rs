//! Finds a roster's cells in its file again, to change them there.

use super::{Opened, entrant_sheet, entrants, open};
use crate::facts::Roster;
use crate::facts::problems::Problems;
use crate::table::{self, Book, Content, Edit};
use crate::{Diagnostic, InputPath, Result, Source};
use std::path::{Path, PathBuf};

/// The table that a roster's entrants come from.
pub(crate) struct Origin {
    /// The file that holds it, which may be one of a folder.
    pub file: PathBuf,
    source: Source,
    is_species: bool,
}

impl Origin {
    /// Nothing unless the entrants at `input` are a table in a file that can be patched.
    pub(crate) fn of(input: &InputPath) -> Result<Option<Self>> {
        let (opened, path) = (open(input)?, &input.path);
        let (source, file) = match &opened {
            Opened::Table(_, source) => (source, Book::file(path)),
            Opened::Sheets(sheets) if !input.is_folder() => (sheets.entrants()?, Book::file(path)),
            Opened::Sheets(sheets) => sheets.entrants().map(|s| (s, Path::new(s.name())))?,
            Opened::Facts(_) | Opened::Text(_) => return Ok(None),
        };
        let is_species = opened.facts().is_ok();
        let origin = Self { file: file.to_owned(), source: source.clone(), is_species };
        Ok(table::can_patch(file).then_some(origin))
    }

    /// The file's bytes with the numbers that `new` has in the place of those of `old`, which is
    /// the roster that was read from it; and any warnings.
    pub(crate) fn patched(&self, old: &Roster, new: &Roster) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
        table::patch(&self.source.origin().with_path(&self.file), &self.edits(old, new)?)
    }

    /// An edit for each cell in which those two differ.
    pub(crate) fn edits(&self, old: &Roster, new: &Roster) -> Result<Vec<Edit>> {
        let (source, problems) = (&self.source, &mut Problems::default());
        let (sheet, name) = entrant_sheet(source, self.is_species, problems)?;
        let found = entrants::columns(source, &sheet, &[name], problems);
        let mut edits = Vec::new();
        for (column, &at) in found.columns.iter().zip(&found.positions) {
            let [before, after] = [old.column(&column.name)?, new.column(&column.name)?];
            if before.cells == after.cells {
                continue;
            }
            for row in &sheet.rows {
                let id = old.find(row.text(name))?;
                let (old, new) = (&before.cells[id.index()], &after.cells[id.index()]);
                let Some(new) = new.as_ref().filter(|&new| Some(new) != old.as_ref()) else {
                    continue;
                };
                let (cell, decimal_comma) = (row.get(at), found.decimal_comma);
                let span = cell.span().ok_or_else(|| cell.error("this row has no such cell"))?;
                let all = sheet.rows.iter().flat_map(|row| row.filled());
                if all.filter(|other| other.span() == Some(span)).nth(1).is_some() {
                    let message = format!(
                        "this cell is merged, so `{}` cannot have {new} alone",
                        row.text(name)
                    );
                    return Err(cell
                        .error(message)
                        .help("unmerge it, or write another format")
                        .into());
                }
                let new = match before.number(id.index()).zip(new.as_number()) {
                    Some((old, new)) => Content::Number { old, new, decimal_comma },
                    None => Content::Value(new.clone()),
                };
                edits.push(Edit { source: source.clone(), span, new });
            }
        }
        Ok(edits)
    }
}
