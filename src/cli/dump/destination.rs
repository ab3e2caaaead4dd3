//! Where dumped relations go: standard output, a file, or a file each in a folder.

use crate::cli::shared::Context;
use crate::export::{Column, Format, RowWriter};
use crate::{Error, Result};
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

const HELP: &str = "`dump` writes .csv, .tsv, .json, .jsonl, .ron, .pl, .parquet, .xlsx and .txt";

/// Where relations go, and in what format.
pub(super) struct Destination<'a> {
    context: &'a Context,
    format: Format,
    path: Option<&'a Path>,
    is_folder: bool,
}

impl<'a> Destination<'a> {
    pub fn new(output: Option<&'a Path>, is_folder: bool, context: &'a Context) -> Result<Self> {
        let path = output.filter(|path| *path != Path::new("-"));
        let format = match context.format {
            Some(_) => context.row_format()?,
            None => path.filter(|_| !is_folder).and_then(Format::of_path).unwrap_or(Format::Csv),
        };
        if path.is_none() && is_folder {
            return Err(Error::usage(
                "--all writes a file for each relation, so -o must name a folder",
            ));
        }
        if path.is_none()
            && [Format::Parquet, Format::Xlsx].contains(&format)
            && std::io::stdout().is_terminal()
        {
            return Err(Error::usage(format!("{format} is not text; write it to a file with -o")));
        }
        Ok(Self { context, format, path, is_folder })
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// Whether a progress bar would be drawn among the rows.
    pub fn is_terminal(&self) -> bool {
        self.path.is_none() && std::io::stdout().is_terminal()
    }

    /// Makes the folder, and refuses now if any file of these stems may not be written.
    pub fn prepare<'s>(&self, stems: impl Iterator<Item = &'s str>) -> Result<()> {
        let Some(path) = self.path else { return Ok(()) };
        if self.is_folder {
            // Until the folder exists, a path such as `new/../tables` leads nowhere.
            let failed = |error| Error::io(format!("cannot make `{}`", path.display()), error);
            std::fs::create_dir_all(path).map_err(failed)?;
        }
        let files: Vec<_> = stems.filter_map(|stem| self.file(stem)).collect();
        self.context.spare_inputs(&files)?;
        let own = self.format.extensions();
        files.iter().try_for_each(|file| self.context.check_extension(file, &own, HELP))
    }

    fn file(&self, stem: &str) -> Option<PathBuf> {
        self.path.map(|path| match self.is_folder {
            true => path.join(format!("{stem}.{}", self.format.extension())),
            false => path.to_owned(),
        })
    }

    /// Writes one prepared relation, all or nothing. In a folder, its file is named after `stem`.
    pub fn write(
        &self,
        relation: &str,
        stem: &str,
        columns: &[Column],
        write: impl FnOnce(&mut RowWriter<&mut dyn Write>) -> Result<()>,
    ) -> Result<()> {
        #[cfg(feature = "workbooks")]
        if let (Format::Xlsx, sheet) = (self.format, crate::export::Workbook::sheet_name(relation))
            && sheet != relation
        {
            let message = format!("Excel allows no sheet `{relation}`, so it is called `{sheet}`");
            let note = "a workbook's sheet is read as the relation of its name";
            self.context.report(&crate::Diagnostic::warning(message).note(note));
        }
        self.context.write_to(self.file(stem).as_deref(), |out| {
            let mut rows = RowWriter::new(out, self.format, relation, columns)?;
            write(&mut rows)?;
            rows.finish().map(drop)
        })
    }
}
