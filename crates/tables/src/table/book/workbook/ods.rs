//! Reads the sheets of an `.ods` file.

use super::super::limit;
use super::grid::{Area, Entry, Grid, Stored};
use super::{Archive, Budget, MOST_BYTES, damaged, too_large};
use crate::Diagnostic;
use calamine::{Ods, Reader, SheetVisible};
use quick_xml::events::{BytesStart, Event};
use std::io::{BufReader, Cursor};

/// The most cells in the rectangles of the sheets, which `calamine` holds whole.
const MOST_CELLS: usize = 10_000_000;

/// The attributes of which any one fills a cell.
const FILLING: [&str; 7] =
    ["value-type", "value", "string-value", "date-value", "time-value", "boolean-value", "formula"];

pub(super) fn grids(bytes: &[u8], archive: &mut Archive) -> Result<Vec<Grid>, Diagnostic> {
    let merged = survey(archive)?;
    let (mut book, mut budget) =
        (Ods::new(Cursor::new(bytes)).map_err(damaged)?, Budget::default());
    let sheets = book.sheets_metadata().to_vec().into_iter().zip(merged);
    let grid = |(sheet, merged): (calamine::Sheet, _)| {
        let range = book.worksheet_range(&sheet.name).map_err(damaged)?;
        let mut grid =
            Grid { merged, ..Grid::new(sheet.name, sheet.visible != SheetVisible::Visible) };
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            let place = (top + row as u32, left + column as u32);
            grid.push(Stored { place, entry: Entry::of(data), formula: None }, &mut budget)?;
        }
        Ok(grid)
    };
    sheets.map(grid).collect()
}

/// Finds each sheet's merged cells, which `calamine` does not tell. A few bytes can repeat a cell
/// over a whole sheet, so this also adds the repeats up before anything is expanded.
fn survey(archive: &mut Archive) -> Result<Vec<Vec<Area>>, Diagnostic> {
    let content = BufReader::new(archive.by_name("content.xml").map_err(damaged)?);
    let (mut xml, mut buffer) = (quick_xml::Reader::from_reader(content), Vec::new());
    let mut merged: Vec<Vec<Area>> = Vec::new();
    // The cells of earlier sheets; this one's extent; the place and repeats of the latest cell.
    let (mut earlier, mut height, mut width) = (0_usize, 0_usize, 0_usize);
    let (mut row, mut column, mut rows, mut copies, mut bytes) = (0, 0, 1, 1_usize, 0_usize);
    loop {
        buffer.clear();
        let size = match xml.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Eof => return Ok(merged),
            Event::Text(text) => text.len(),
            Event::GeneralRef(_) => 1,
            Event::Start(tag) | Event::Empty(tag) => match tag.local_name().into_inner() {
                "table" if has(&tag, &["name"]) => {
                    (earlier, height, width, row) = (earlier + height * width, 0, 0, 0);
                    merged.push(Vec::new());
                    0
                }
                "table-row" => {
                    rows = count(&tag, "number-rows-repeated");
                    (row, column, copies) = (rows.saturating_add(row), 0, 1);
                    0
                }
                "table-cell" | "covered-table-cell" => {
                    let (first, columns) = (
                        (row.saturating_sub(rows), column),
                        count(&tag, "number-columns-repeated"),
                    );
                    (column, copies) = (columns.saturating_add(column), 1);
                    if has(&tag, &FILLING) {
                        (height, width, copies) =
                            (row, width.max(column), rows.saturating_mul(columns));
                        if let Some((area, sheet)) = spanned(&tag, first).zip(merged.last_mut()) {
                            sheet.push(area);
                        }
                    }
                    if copies > 1 { tag.len() } else { 0 }
                }
                "s" => count(&tag, "c"),
                "p" | "tab" | "line-break" => 1,
                _ => 0,
            },
            _ => 0,
        };
        bytes = bytes.saturating_add(size.saturating_mul(copies));
        if earlier.saturating_add(height.saturating_mul(width)) > MOST_CELLS {
            return Err(limit("its sheets are over the limit of 10,000,000 cells"));
        }
        if bytes > MOST_BYTES {
            return Err(too_large());
        }
    }
}

/// The area of a cell at this place, if it is merged with others.
fn spanned(tag: &BytesStart, (row, column): (usize, usize)) -> Option<Area> {
    let place = |row, column| u32::try_from(row).ok().zip(u32::try_from(column).ok());
    let [down, across] =
        ["number-rows-spanned", "number-columns-spanned"].map(|name| count(tag, name).max(1) - 1);
    let area = Area {
        first: place(row, column)?,
        last: place(row.saturating_add(down), column.saturating_add(across))?,
    };
    (area.first != area.last).then_some(area)
}

fn has(tag: &BytesStart, names: &[&str]) -> bool {
    let mut all = tag.attributes();
    all.with_checks(false).flatten().any(|a| names.contains(&a.key.local_name().into_inner()))
}

/// The number in an attribute, or 1 without it. Whatever is no small number counts as a large one.
fn count(tag: &BytesStart, name: &str) -> usize {
    let mut all = tag.attributes();
    let found =
        all.with_checks(false).flatten().filter(|a| a.key.local_name().into_inner() == name);
    let counts = found.map(|a| a.value.parse().map_or(MOST_BYTES, |n: usize| n.min(MOST_BYTES)));
    counts.max().unwrap_or(1)
}
