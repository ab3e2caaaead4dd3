//! Files that hold tables without being delimited text: workbooks and JSON.
//!
//! Each table becomes a [`Source`] that holds typed cells, which [`Rows`](super::Rows) hands out as
//! it does those of delimited text.

mod json;
#[cfg(feature = "workbooks")]
mod workbook;

use crate::term::Cells;
use crate::{Diagnostic, Disk, Entry, ErrorKind, Files, InputPath, Result, Source};
use std::path::Path;

/// The most that a file may unpack to, and the most text in its cells.
const MOST_BYTES: usize = 256 << 20;

/// The most filled cells in a file.
const MOST_CELLS: usize = 30_000_000;

/// The most empty cells among a table's rows: this many, and so many for each that is filled.
const MOST_EMPTY: (usize, usize) = (1_000_000, 32);

/// The tables of one file.
#[doc(hidden)]
pub struct Book {
    /// The file's path.
    pub place: String,
    /// Each sheet that is neither empty nor hidden, by name. Its source is named `FILE#SHEET`.
    pub sheets: Vec<(String, Source)>,
    /// The hidden sheets, but for one that the path names.
    pub hidden: Vec<(String, Source)>,
    /// The sheet that the path named, as `book.xlsx#Ships` does.
    pub chosen: Option<usize>,
}

/// What becomes of a list of numbers in JSON.
#[derive(Clone, Copy, PartialEq)]
#[doc(hidden)]
pub enum Lists {
    /// It is one cell, as any other list is.
    Joined,
    /// Each number has a column.
    Spread,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Json,
    JsonLines,
    Xlsx,
    Ods,
}

/// One table, as its reader hands it over.
struct Sheet {
    name: String,
    cells: Result<Cells, Diagnostic>,
    is_hidden: bool,
}

/// The file, its kind and the sheet that a path names, if it is a book's.
fn parts<'p>(files: &dyn Files, path: &'p Path) -> Option<(&'p Path, Kind, Option<&'p str>)> {
    let kind = |path: &Path| match &*path.extension()?.to_str()?.to_ascii_lowercase() {
        "json" => Some(Kind::Json),
        "jsonl" | "ndjson" => Some(Kind::JsonLines),
        "xlsx" | "xlsm" => Some(Kind::Xlsx),
        "ods" => Some(Kind::Ods),
        _ => None,
    };
    if let Some(kind) = kind(path) {
        return (files.entry(path).ok() != Some(Entry::Folder)).then_some((path, kind, None));
    }
    let text = path.to_str().filter(|_| files.entry(path).is_err())?;
    text.match_indices('#').find_map(|(at, _)| {
        let file = Path::new(&text[..at]);
        Some((file, kind(file)?, Some(&text[at + 1..])))
    })
}

impl Book {
    /// The file on the disk that a path leads to, without any `#SHEET`.
    pub fn file(path: &Path) -> &Path {
        parts(&Disk, path).map_or(path, |(file, ..)| file)
    }

    /// Reads a book; nothing if the path is not named as one.
    pub fn read(input: &InputPath) -> Result<Option<Self>> {
        Self::read_with(input, Lists::Joined)
    }

    /// A sheet that cannot be read is a mistake only to whoever reads its rows.
    pub fn read_with(input: &InputPath, lists: Lists) -> Result<Option<Self>> {
        let Some((file, kind, wanted)) = parts(&*input.files, &input.path) else { return Ok(None) };
        let place = file.display().to_string();
        let is_json = matches!(kind, Kind::Json | Kind::JsonLines);
        let file = input.with_path(file);
        let text = match is_json {
            true => Source::read(file.clone())?,
            false => Source::from("").within(file.files.clone()),
        };
        let found = match kind {
            Kind::Json | Kind::JsonLines => json::sheets(&text, kind == Kind::JsonLines, lists)?,
            #[cfg(feature = "workbooks")]
            Kind::Xlsx | Kind::Ods => workbook::sheets(&file, kind)?,
            #[cfg(not(feature = "workbooks"))]
            _ => {
                return Err(crate::Error::input(format!(
                    "`{place}` needs the `workbooks` feature"
                )));
            }
        };
        let is_wanted =
            |name: &str| wanted.is_some_and(|w| w.to_lowercase() == name.to_lowercase());
        let (mut sheets, mut hidden) = (Vec::new(), Vec::new());
        for Sheet { name, cells, is_hidden } in found {
            let label = if name.is_empty() { place.clone() } else { format!("{place}#{name}") };
            let cells = cells.unwrap_or_else(|fault| Cells::unreadable(about(&label, fault)));
            if cells.height() > 0 || cells.fault.is_some() {
                let list = if is_hidden && !is_wanted(&name) { &mut hidden } else { &mut sheets };
                list.push((name, text.with_cells(label, cells)));
            }
        }
        let chosen = sheets.iter().position(|(name, _)| is_wanted(name));
        let names = || sheets.iter().chain(&hidden).map(|(name, _)| name.as_str());
        let error = match (wanted, hidden.first()) {
            (Some(wanted), _) if chosen.is_none() && names().next().is_some() => {
                Diagnostic::error(format!("`{place}` has no sheet `{wanted}`"))
                    .suggest(wanted, names())
                    .note(format!("its sheets are `{}`", Vec::from_iter(names()).join("`, `")))
            }
            _ if !sheets.is_empty() => {
                return Ok(Some(Self { place, sheets, hidden, chosen }));
            }
            (_, Some((_, first))) => Diagnostic::error(format!("`{place}` has only hidden tables"))
                .help(format!("name one, as in `{}`", first.name())),
            _ => Diagnostic::error(format!("`{place}` holds no table")),
        };
        Err(error.into())
    }

    /// As [`super::patch`] for the sheets of an `.xlsx` file, whose bytes these are; nothing for text.
    #[cfg(feature = "workbooks")]
    pub(super) fn patch(
        file: &InputPath,
        bytes: &[u8],
        edits: &[super::Edit],
    ) -> Option<Result<(Vec<u8>, Vec<Diagnostic>)>> {
        parts(&*file.files, &file.path).filter(|(_, kind, _)| *kind == Kind::Xlsx)?;
        let file = file.path.display();
        let sheets = std::collections::BTreeSet::from_iter(edits.iter().map(|it| it.source.name()));
        Some(sheets.into_iter().try_fold(
            (bytes.to_vec(), Vec::new()),
            |(bytes, warnings), name| {
                let own = edits.iter().filter(|edit| edit.source.name() == name);
                let numbers = crate::Error::all(own.map(super::Edit::in_sheet))?;
                let sheet = name.strip_prefix(&format!("{file}#")).unwrap_or("");
                let (bytes, more) = workbook::patch(&bytes, sheet, &numbers)
                    .map_err(|error| error.after(&format!("cannot patch `{file}`: ")))?;
                Ok((bytes, [warnings, more].concat()))
            },
        ))
    }

    pub fn is_one_table(&self) -> bool {
        self.sheets.len() == 1
    }

    /// The sheet that was named, or the only one.
    pub fn only_sheet(&self) -> Result<Source> {
        let at = self.chosen.or(self.is_one_table().then_some(0)).ok_or_else(|| {
            let names: Vec<_> = self.sheets.iter().map(|(_, source)| source.name()).collect();
            Diagnostic::error(format!("`{}` has several sheets", self.place))
                .help(format!("name one: `{}`", names.join("` or `")))
        })?;
        Ok(self.sheets[at].1.clone())
    }
}

/// How much of its limits a file has used.
#[derive(Default)]
struct Budget {
    cells: usize,
    bytes: usize,
}

impl Budget {
    fn take(&mut self, cells: usize, bytes: usize) -> Result<(), Diagnostic> {
        (self.cells, self.bytes) = (self.cells + cells, self.bytes + bytes);
        if self.cells > MOST_CELLS {
            return Err(limit("it is over the limit of 30,000,000 filled cells"));
        }
        if self.bytes > MOST_BYTES { Err(too_large()) } else { Ok(()) }
    }

    /// Every row is handed out as wide as the widest, so one stray cell could cost without bound.
    fn check_empty(cells: usize, filled: usize) -> Result<(), Diagnostic> {
        match cells.saturating_sub(filled) > MOST_EMPTY.0 + MOST_EMPTY.1 * filled {
            true => Err(limit("it is stretched over the limit of 1,000,000 empty cells")),
            false => Ok(()),
        }
    }
}

fn limit(message: &str) -> Diagnostic {
    Diagnostic::error(message).kind(ErrorKind::Limit)
}

fn too_large() -> Diagnostic {
    limit("it unpacks to more than the limit of 256 MiB")
}

/// Names the file or the sheet in an error about it.
fn about(place: &str, error: Diagnostic) -> Diagnostic {
    error.after(&format!("cannot read `{place}`: "))
}
