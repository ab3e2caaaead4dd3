//! Writes a whole roster, in the format that its file's name says.

use super::context::Context;
use crate::export::{Cell, Column, Format, Kind, RowWriter};
use crate::facts::Roster;
use crate::{Diagnostic, ErrorKind, InputPath, Result, Value};
use std::path::Path;

impl Context {
    /// The format of a roster's file, or an error if no roster can be written there.
    pub fn roster_format(&self, path: &Path) -> Result<Format> {
        match Format::of_path(path) {
            Some(
                format @ (Format::Csv | Format::Tsv | Format::Json | Format::Ron | Format::Xlsx),
            ) => Ok(format),
            _ => Err(Diagnostic::error(format!("cannot write a roster as `{}`", path.display()))
                .kind(ErrorKind::Usage)
                .help("name the file .xlsx, .csv, .tsv, .json or .ron")
                .into()),
        }
    }

    /// RON and a workbook hold the chart, evolutions and trainers too. A warning says if a lone
    /// table does not read back as the same game.
    pub fn write_roster(&self, roster: &Roster, path: &Path) -> Result<()> {
        let (format, sheets) = (self.roster_format(path)?, roster.sheets());
        self.write_to(Some(path), |out| match format {
            Format::Ron => Ok(out.write_all(roster.to_ron().as_bytes())?),
            #[cfg(feature = "workbooks")]
            Format::Xlsx => {
                let mut book = crate::export::Workbook::default();
                for (name, rows) in &sheets {
                    book.sheet(name, &header(&rows[0]))?;
                    rows[1..].iter().try_for_each(|row| book.row(&cells(row)))?;
                }
                Ok(out.write_all(&book.finish()?)?)
            }
            _ => {
                let (name, rows) = &sheets[0];
                let mut writer = RowWriter::new(out, format, name, &header(&rows[0]))?;
                rows[1..].iter().try_for_each(|row| writer.row(&cells(row)))?;
                writer.finish().map(drop)
            }
        })?;
        if format != Format::Ron {
            self.warn_of_lost_game(roster, InputPath::from(path).within(self.reads.clone()));
        }
        Ok(())
    }

    /// Warns if the table or workbook that was `written` does not read back as the game of `roster`.
    pub fn warn_of_lost_game(&self, roster: &Roster, written: InputPath) {
        let path = &written.path;
        if path.is_file() {
            let chart = |roster: &Roster| roster.typed().ok().map(|facts| facts.chart().clone());
            let lost = match Roster::load(written.clone()) {
                _ if roster.has_own_mechanics() => "the settings of the fight; write .ron",
                Ok(read) if chart(roster).is_some_and(|own| Some(own) != chart(&read)) => {
                    "the type chart; put it beside `chart.csv`, or write .xlsx or .ron"
                }
                _ => return,
            };
            self.report(&Diagnostic::warning(format!("`{}` does not hold {lost}", path.display())));
        }
    }
}

fn header(row: &[Value]) -> Vec<Column> {
    let name = |cell: &Value| {
        if let Value::Symbol(name) = cell { name.to_string() } else { cell.to_string() }
    };
    row.iter().map(|cell| Column::new(name(cell), Kind::Any)).collect()
}

fn cells(row: &[Value]) -> Vec<Cell<'_>> {
    row.iter().map(Cell::Value).collect()
}
