//! Reads a chart table: defending types across and attacking types down, or the other way round.

use super::chart_sides;
use super::sheet::{self, MOST_TITLE_ROWS, Row};
use crate::facts::MAX_TYPES;
use crate::facts::draft::{Cells, ChartDraft, ChartRow};
use crate::facts::multiplier::Multiplier;
use crate::facts::place::{At, Name};
use crate::facts::problems::Problems;
use crate::table;
use crate::term::Span;
use crate::{Result, Source};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// How many rows and columns are searched for the names of the types.
const SEARCHED: usize = 2 * MAX_TYPES;

pub(super) fn read<'s>(source: &'s Source, problems: &mut Problems) -> Result<ChartDraft<'s>> {
    let mut rows = sheet::rows(source)?;
    let Some(Corner { top, label, .. }) =
        Corner::by_names(&rows).or_else(|| Corner::by_shape(&rows))
    else {
        let error = source.error(Span::default(), "expected a type chart");
        let shape = "a chart has a header of defending types, then a row for each attacking type";
        return Err(error.help(shape).into());
    };
    let mut above: Vec<_> = rows.drain(..=top).collect();
    let mut header = above.pop().expect("the header is a row");
    let across: FxHashSet<_> = header.filled().map(|cell| cell.value.to_lowercase()).collect();
    let down: FxHashSet<_> = rows.iter().map(|row| row.text(label).to_lowercase()).collect();
    let corner = header.get(label);
    let name = corner.value.to_lowercase();
    // Some programs write no corner cell, so that the header starts with a type.
    if down.contains(&name)
        && label < header.0.len()
        && header.filled().filter(|cell| cell.value.to_lowercase() == name).count() == 1
    {
        header.0.insert(label, corner.with("".into()));
    }

    let over = above.last().map_or(&[][..], |row| row.0.get(label + 1..).unwrap_or_default());
    let beside = rows.iter().flat_map(|row| row.0.iter().take(label));
    let rows_defend = chart_sides::rows_defend(&header.get(label), over, beside, problems);

    // A row or a column is a remark if only it has its name, and it holds totals or no number.
    let is_remark = |name: &str, others: &FxHashSet<String>, has_number: bool| {
        let paired = !name.is_empty() && others.contains(&name.to_lowercase());
        !paired && (sheet::is_total(name) || !has_number)
    };
    rows.retain(|row| {
        !is_remark(row.text(label), &across, row.filled().any(|c| is_number(&c.value)))
    });
    let mut numeric = vec![false; header.0.len()];
    for row in &rows {
        numeric.iter_mut().zip(&row.0).for_each(|(seen, cell)| *seen |= is_number(&cell.value));
    }
    let is_type = |column: usize| {
        let name = header.text(column);
        column != label && !name.is_empty() && !is_remark(name, &down, numeric[column])
    };
    let is_type: Vec<_> = (0..header.0.len()).map(is_type).collect();

    let mut cells =
        rows.iter().flat_map(|row| row.0.iter().zip(&is_type).filter(|(_, kept)| **kept));
    let mut reader = CellReader {
        blank_is_neutral: !cells.any(|(cell, _)| table::number(&cell.value) == Some(1.0)),
        commas_may_group: table::Rows::new(source).delimiter() == b',',
        problems,
    };
    let rows = rows.iter().map(|row| {
        // A number under no header counts, so that a row which has slipped is too long.
        let stray = |column, cell: &Name| {
            column > label && header.text(column).is_empty() && is_number(&cell.value)
        };
        let cells =
            row.0.iter().enumerate().filter(|&(column, cell)| {
                is_type.get(column) == Some(&true) || stray(column, cell)
            });
        let cells = cells.map(|(_, cell)| reader.multiplier(cell)).collect();
        ChartRow { attacking: row.get(label), cells: Cells::All(cells) }
    });
    let types =
        header.0.iter().zip(&is_type).filter(|(_, kept)| **kept).map(|(name, _)| name.clone());
    let chart = ChartDraft::Written { rows: rows.collect(), types: corner.with(types.collect()) };
    Ok(if rows_defend { ChartDraft::Transposed(Box::new(chart)) } else { chart })
}

/// Whether this looks like a chart, whatever its file is called.
pub(super) fn recognises(source: &Source) -> bool {
    let rows = sheet::glance(source);
    Corner::by_names(&rows)
        .is_some_and(|at| at.shared >= 2 && at.shared + 1 >= rows[at.top].filled().count())
}

/// Whether this may be a chart with slips in it: half of its header's names stand down a column.
pub(super) fn resembles(source: &Source) -> bool {
    let rows = sheet::glance(source);
    Corner::by_names(&rows).is_some_and(|at| 2 * at.shared + 1 >= rows[at.top].filled().count())
}

fn is_number(text: &str) -> bool {
    table::plain_number(text).is_some()
}

/// The row of the defending types, and the column of the attacking ones.
struct Corner {
    top: usize,
    label: usize,
    /// How many names the two have in common.
    shared: usize,
}

impl Corner {
    /// The first row and column that have the most names in common.
    fn by_names(rows: &[Row]) -> Option<Self> {
        let names = |row: &Row| -> Vec<(usize, String)> {
            let cells = row.0.iter().take(SEARCHED).enumerate();
            let names = cells.filter(|(_, cell)| !cell.value.is_empty() && !is_number(&cell.value));
            names.map(|(column, cell)| (column, cell.value.to_lowercase())).collect()
        };
        let names: Vec<_> = rows.iter().take(SEARCHED).map(names).collect();
        let corners = names.iter().take(MOST_TITLE_ROWS).enumerate().flat_map(|(top, header)| {
            let across: FxHashSet<_> = header.iter().map(|(_, name)| name).collect();
            let below = names[top + 1..].iter().flatten().filter(|(_, name)| across.contains(name));
            let below = Vec::from_iter(BTreeSet::from_iter(below));
            let columns = below.chunk_by(|a, b| a.0 == b.0);
            Vec::from_iter(columns.map(|column| Self {
                top,
                label: column[0].0,
                shared: column.len(),
            }))
        });
        corners.min_by_key(|corner| Reverse(corner.shared))
    }

    /// For types that are named by numbers, and for clear errors where no name matches.
    fn by_shape(rows: &[Row]) -> Option<Self> {
        let widths: Vec<_> =
            rows.iter().take(MOST_TITLE_ROWS).map(|row| row.filled().count()).collect();
        let widest = *widths.iter().max().filter(|&&widest| widest > 1)?;
        // The corner may be empty.
        let top = widths.iter().position(|&width| width + 1 >= widest)?;
        let label = rows.get(top + 1)?.0.iter().position(|cell| !cell.value.is_empty())?;
        (label < rows[top].0.len()).then_some(Self { top, label, shared: 0 })
    }
}

struct CellReader<'p> {
    /// A chart that never writes 1 leaves those cells blank. In any other, a blank is a gap.
    blank_is_neutral: bool,
    commas_may_group: bool,
    problems: &'p mut Problems,
}

impl CellReader<'_> {
    fn multiplier<'s>(&mut self, cell: &Name<'s>) -> At<'s, Multiplier> {
        let text = &*cell.value;
        let parsed = table::plain_number(text).and_then(|plain| Multiplier::parse(&plain));
        self.problems.add(match parsed {
            _ if text.is_empty() && self.blank_is_neutral => return cell.with(Multiplier::NEUTRAL),
            _ if text.is_empty() => {
                cell.error("this multiplier is missing").help("write 1 for neutral")
            }
            _ if self.commas_may_group && text.contains(',') && table::is_ambiguous(text) => cell
                .error(format!("`{text}` could be read as thousands or as decimals"))
                .help("write a decimal with a point, and thousands with digits alone"),
            Some(multiplier) => return cell.with(multiplier),
            None => cell
                .error(format!("expected a multiplier, not `{text}`"))
                .help("write 2, 0.5 or ½; a spreadsheet may have taken 1/2 for a date"),
        });
        cell.with(Multiplier::NEUTRAL)
    }
}
