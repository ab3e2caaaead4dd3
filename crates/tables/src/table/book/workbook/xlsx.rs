//! Reads the sheets of an `.xlsx` file, and calculates the formulas that were saved without a value.

use super::formula::Names;
use super::grid::{Area, Entry, Grid, Stored};
use super::{Archive, Budget, calculate, damaged, xml};
use crate::Diagnostic;
use calamine::{Reader, SheetType, SheetVisible, Xlsx};
use std::io::Cursor;

type Book<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn grids(bytes: &[u8], archive: &mut Archive) -> Result<(Vec<Grid>, Names), Diagnostic> {
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    // Programs that cannot calculate save 0 for each formula, and ask whoever opens the file to.
    let wants_calculation = xml::tags(&xml::workbook(archive)?.1).any(|tag| {
        tag.is("calcPr") && matches!(tag.get("fullCalcOnLoad").as_deref(), Some("1" | "true"))
    });
    let (mut grids, mut budget) = (Vec::new(), Budget::default());
    let parts = xml::sheets(archive).unwrap_or_default();
    for sheet in book.sheets_metadata().to_vec() {
        if sheet.typ == SheetType::WorkSheet {
            let mut grid = Grid::new(sheet.name, sheet.visible != SheetVisible::Visible);
            let part =
                parts.iter().find(|(name, _)| *name == grid.name).map_or("", |(_, part)| part);
            let filled = merged(&mut book, archive, &grid.name, part).and_then(|merged| {
                grid.merged = merged;
                fill(&mut grid, &mut book, wants_calculation, &mut budget)
            });
            if let Err(fault) = filled {
                (grid.fault, grid.stored) = (Some(fault), Vec::new());
            }
            grids.push(grid);
        }
    }
    let has_formulas =
        grids.iter().flat_map(|grid| &grid.stored).any(|cell| cell.formula.is_some());
    let names =
        if has_formulas { Names::read(archive, book.defined_names()) } else { Names::default() };
    calculate::fill_in(&mut grids, &names);
    Ok((grids, names))
}

/// `calamine` parses a whole sheet to find its merged cells, so most sheets are spared that.
fn merged(
    book: &mut Book,
    archive: &mut Archive,
    sheet: &str,
    part: &str,
) -> Result<Vec<Area>, Diagnostic> {
    if xml::part(archive, part).is_ok_and(|(_, text)| !text.contains("mergeCell")) {
        return Ok(Vec::new());
    }
    let merged = book.merge_cells_by_sheet_name(sheet).map_err(damaged)?;
    Ok(merged.iter().map(|area| Area { first: area.start, last: area.end }).collect())
}

fn fill(
    grid: &mut Grid,
    book: &mut Book,
    doubts_zero: bool,
    budget: &mut Budget,
) -> Result<(), Diagnostic> {
    let mut cells = book.worksheet_cells_reader(&grid.name).map_err(damaged)?;
    while let Some(cell) = cells.next_cell_with_formula().map_err(damaged)? {
        let (data, formula) = (cell.value.into(), cell.formula.map(String::into_boxed_str));
        let is_unsaved = match &data {
            calamine::Data::Empty => true,
            calamine::Data::Float(number) => doubts_zero && *number == 0.0,
            calamine::Data::DateTime(time) => doubts_zero && time.as_f64() == 0.0,
            _ => false,
        };
        let entry =
            if formula.is_some() && is_unsaved { Entry::Uncalculated } else { Entry::of(&data) };
        grid.push(Stored { place: cell.pos, entry, formula }, budget)?;
    }
    Ok(())
}
