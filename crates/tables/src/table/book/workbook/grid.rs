//! A sheet as it is stored, and the table that a person sees in it.

use super::Budget;
use crate::Diagnostic;
use crate::term::{CellKind, Cells, Layout, Span, cell_name};
use calamine::{Data, ExcelDateTime};
use rustc_hash::FxHashSet;
use std::borrow::Cow;

/// A row and a column, from 0.
pub(super) type Place = (u32, u32);

/// A rectangle of cells, with both corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Area {
    pub first: Place,
    pub last: Place,
}

impl Area {
    pub fn has(self, (row, column): Place) -> bool {
        (self.first.0..=self.last.0).contains(&row)
            && (self.first.1..=self.last.1).contains(&column)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Entry {
    Number(f64),
    Bool(bool),
    Text(Box<str>),
    /// A date, a time of day or a length of time, spelled as ISO 8601 does the first two.
    Time(Box<str>),
    Error(Box<str>),
    /// A formula whose value is not known.
    Uncalculated,
}

pub(super) struct Stored {
    pub place: Place,
    pub entry: Entry,
    pub formula: Option<Box<str>>,
}

pub(super) struct Grid {
    pub name: String,
    pub is_hidden: bool,
    /// The cells that hold something or have a formula, row by row.
    pub stored: Vec<Stored>,
    pub merged: Vec<Area>,
    /// Why the sheet could not be read.
    pub fault: Option<Diagnostic>,
}

impl Grid {
    pub fn new(name: String, is_hidden: bool) -> Self {
        Self { name, is_hidden, stored: Vec::new(), merged: Vec::new(), fault: None }
    }

    pub fn push(&mut self, cell: Stored, budget: &mut Budget) -> Result<(), Diagnostic> {
        if cell.entry.is_blank() && cell.formula.is_none() {
            return Ok(());
        }
        if self.stored.last().is_some_and(|last| last.place >= cell.place) {
            return Err(Diagnostic::error("its cells are out of order"));
        }
        let text = if let Entry::Text(text) = &cell.entry { text.len() } else { 0 };
        budget.take(1, text + cell.formula.as_ref().map_or(0, |formula| formula.len()))?;
        self.stored.push(cell);
        Ok(())
    }

    pub fn find(&self, place: Place) -> Option<usize> {
        self.stored.binary_search_by_key(&place, |cell| cell.place).ok()
    }

    /// The table, without the empty rows and the empty columns on its left.
    pub fn cells(&self, budget: &mut Budget) -> Result<Cells, Diagnostic> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone());
        }
        let filled = self.stored.iter().filter(|cell| !cell.entry.is_blank());
        let mut shown = Vec::from_iter(filled.map(|cell| (cell.place, cell)));
        let mut rows = Vec::from_iter(shown.iter().map(|(place, _)| place.0));
        rows.dedup();
        let left = shown.iter().map(|(place, _)| place.1).min().unwrap_or(0);
        let Some(widest) = shown.iter().map(|cell| cell.0).max_by_key(|place| place.1) else {
            return Ok(Cells::default());
        };
        let width = (widest.1 - left) as usize + 1;
        Budget::check_empty(rows.len().saturating_mul(width), shown.len()).map_err(|error| {
            error.note(format!("the cell {} stands furthest to the right", cell_name(widest)))
        })?;
        self.spread_merged(&mut shown, &rows, budget)?;
        let mut cells = Cells::new(width, Layout::Sheet { rows: rows.clone(), left });
        for (index, row) in shown.chunk_by(|a, b| a.0.0 == b.0.0).enumerate() {
            cells.start_row(Span::default());
            for &(place, cell) in row {
                // A merged cell keeps the place of its corner, where its value is.
                let own = if place == cell.place {
                    index
                } else {
                    rows.partition_point(|&row| row < cell.place.0)
                };
                let (span, (kind, text)) =
                    (cells.span(own, (cell.place.1 - left) as usize), cell.typed());
                budget.take(1, text.len())?;
                cells.push((place.1 - left) as usize, kind, &text, span);
            }
        }
        Ok(cells)
    }

    /// A merged cell belongs to each of its rows. A number also belongs to each of its columns,
    /// whereas text that runs across is a title or a heading. No row or column is made for either.
    fn spread_merged<'g>(
        &'g self,
        shown: &mut Vec<(Place, &'g Stored)>,
        rows: &[u32],
        budget: &mut Budget,
    ) -> Result<(), Diagnostic> {
        if self.merged.is_empty() {
            return Ok(());
        }
        let columns: FxHashSet<_> = shown.iter().map(|(place, _)| place.1).collect();
        let mut columns = Vec::from_iter(columns);
        columns.sort_unstable();
        let mut copies = Vec::new();
        for &Area { first, last } in &self.merged {
            let Ok(at) = shown.binary_search_by_key(&first, |cell| cell.0) else { continue };
            let (cell, beside) = (shown[at].1, [at.wrapping_sub(1), at + 1]);
            let has_company =
                beside.iter().any(|&at| shown.get(at).is_some_and(|c| c.0.0 == first.0));
            let right = if has_company && matches!(cell.entry, Entry::Number(_)) {
                last.1
            } else {
                first.1
            };
            let (rows, columns) =
                (between(rows, first.0, last.0), between(&columns, first.1, right));
            budget.take(rows.len() * columns.len(), 0)?;
            copies.extend(
                rows.iter().flat_map(|&row| columns.iter().map(move |&at| ((row, at), cell))),
            );
        }
        // What a merged cell covers is not seen, so the copies come first and win.
        shown.splice(0..0, copies);
        shown.sort_by_key(|cell| cell.0);
        shown.dedup_by_key(|cell| cell.0);
        Ok(())
    }
}

fn between(sorted: &[u32], low: u32, high: u32) -> &[u32] {
    let from = &sorted[sorted.partition_point(|&at| at < low)..];
    &from[..from.partition_point(|&at| at <= high)]
}

impl Stored {
    fn typed(&self) -> (CellKind, Cow<'_, str>) {
        match &self.entry {
            // A workbook cannot tell 2 from 2.0.
            &Entry::Number(number) if number.fract() == 0.0 && number.abs() < 2_f64.powi(63) => {
                (CellKind::Int(number as i64), (number as i64).to_string().into())
            }
            &Entry::Number(number) => (CellKind::Float(number), format!("{number:?}").into()),
            Entry::Bool(truth) => (CellKind::Text, truth.to_string().into()),
            Entry::Text(text) => {
                // It keeps 15 digits of a number, so a longer integer can only be saved as text.
                let is_long =
                    |int: &i64| int.unsigned_abs() >= 10_u64.pow(15) && int.to_string() == **text;
                let kind = text.parse().ok().filter(is_long).map_or(CellKind::Text, CellKind::Int);
                // Spaces around words are strays. Among signs they may be a picture.
                (kind, if text.contains(char::is_alphanumeric) { text.trim() } else { text }.into())
            }
            Entry::Time(text) => (CellKind::Text, (**text).into()),
            Entry::Error(text) => (CellKind::Error, (**text).into()),
            Entry::Uncalculated => (
                CellKind::Uncalculated,
                format!("={}", self.formula.as_deref().unwrap_or("")).into(),
            ),
        }
    }
}

impl Entry {
    pub fn of(data: &Data) -> Self {
        match data {
            Data::Float(number) if number.is_finite() => Self::Number(*number),
            Data::Int(int) => Self::Number(*int as f64),
            Data::Bool(truth) => Self::Bool(*truth),
            Data::Error(error) => Self::Error(error.to_string().into()),
            Data::DateTime(time) if (0.0..3e6).contains(&time.as_f64()) => {
                Self::Time(iso(time).into())
            }
            Data::DateTime(time) => Self::of(&Data::Float(time.as_f64())),
            Data::DateTimeIso(time) => Self::Time(time.trim_end_matches("T00:00:00").into()),
            Data::DurationIso(time) => Self::Time(millis(time).map_or(time.clone(), clock).into()),
            other => Self::Text(other.to_string().into()),
        }
    }

    fn is_blank(&self) -> bool {
        matches!(self, Self::Text(text) if text.trim().is_empty())
    }
}

/// `2024-03-01`, `2024-03-01T12:30:00` or `00:00:45`.
fn iso(time: &ExcelDateTime) -> String {
    const DAY: u64 = 86_400_000;
    let millis = (time.as_f64() * DAY as f64).round() as u64;
    if time.is_duration() || millis < DAY {
        return clock(millis);
    }
    let (year, month, day, ..) = time.to_ymd_hms_milli();
    match millis % DAY {
        0 => format!("{year}-{month:02}-{day:02}"),
        rest => format!("{year}-{month:02}-{day:02}T{}", clock(rest)),
    }
}

fn clock(millis: u64) -> String {
    let seconds = millis / 1_000;
    let whole = format!("{:02}:{:02}:{:02}", seconds / 3_600, seconds / 60 % 60, seconds % 60);
    match millis % 1_000 {
        0 => whole,
        part => format!("{whole}.{part:03}"),
    }
}

/// The length of `PT00H03M30S`.
fn millis(duration: &str) -> Option<u64> {
    let parts = duration.strip_prefix("PT")?.split_inclusive(['H', 'M', 'S']).map(|part| {
        let mut units = [('H', 3.6e6), ('M', 6e4), ('S', 1e3)].into_iter();
        units.find_map(|(unit, size)| Some(part.strip_suffix(unit)?.parse::<f64>().ok()? * size))
    });
    parts.sum::<Option<f64>>().map(|millis| millis.round() as u64)
}
