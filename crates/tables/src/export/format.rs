//! The formats, and their names.

use crate::{Diagnostic, Error};
use std::path::Path;

/// A way to write rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Aligned columns under a header, for people.
    Text,
    /// Comma-separated, under a header. Text that a spreadsheet would run gets a `'` before it.
    Csv,
    /// The same as `Csv`, with tabs.
    Tsv,
    /// One array, with an object a row.
    Json,
    /// An object a line.
    Jsonl,
    /// One list, with a struct a row.
    Ron,
    /// A fact a line, in ASCII. The tuple `<a, b>` is `tuple(a, b)`.
    Prolog,
    /// Typed columns, compressed with Snappy. Needs the `parquet` feature.
    Parquet,
    /// A workbook of one sheet, in which no cell is a formula. Needs the `workbooks` feature.
    Xlsx,
}

impl Format {
    const ALL: [Self; 9] = {
        use Format::*;
        [Text, Csv, Tsv, Json, Jsonl, Ron, Prolog, Parquet, Xlsx]
    };

    /// The name that `parse` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Prolog => "prolog",
            other => other.extension(),
        }
    }

    /// The usual ending of a file's name, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Text => "txt",
            Self::Csv => "csv",
            Self::Tsv => "tsv",
            Self::Json => "json",
            Self::Jsonl => "jsonl",
            Self::Ron => "ron",
            Self::Prolog => "pl",
            Self::Parquet => "parquet",
            Self::Xlsx => "xlsx",
        }
    }

    /// Every ending that files of this format have.
    #[doc(hidden)]
    pub fn extensions(self) -> Vec<&'static str> {
        let others: &[_] = match self {
            Self::Tsv => &["tab"],
            Self::Jsonl => &["ndjson"],
            Self::Prolog => &["pro", "prolog"],
            Self::Parquet => &["parq", "pq"],
            _ => &[],
        };
        [&[self.extension()], others].concat()
    }

    /// The format that a file's name suggests.
    pub fn of_path(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?;
        let fits =
            |format: &Self| format.extensions().iter().any(|e| extension.eq_ignore_ascii_case(e));
        Self::ALL.into_iter().find(fits)
    }
}

impl std::str::FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(name));
        let unknown = || Diagnostic::error(format!("unknown format `{name}`"));
        found.ok_or_else(|| unknown().suggest(name, Self::ALL.map(Self::name)).into())
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
