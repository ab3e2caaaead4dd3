//! Reads a chart table: defending types across, attacking types down.

use super::sheet::{self, MOST_TITLE_ROWS, Row};
use crate::facts::draft::{At, Cells, ChartDraft, ChartRow, Name};
use crate::facts::multiplier::Multiplier;
use crate::facts::problems::Problems;
use crate::term::{Span, table};
use crate::{Result, Source};

pub(super) fn read<'s>(source: &'s Source, problems: &mut Problems) -> Result<ChartDraft<'s>> {
    let mut rows = sheet::rows(source)?;
    let Some(top) = header_row(&rows).or_else(|| widest_row(&rows)) else {
        let error = source.error(Span::default(), "expected a type chart");
        let shape = "a chart has a header of defending types, then a row for each attacking type";
        return Err(error.help(shape).into());
    };
    let header = rows.drain(..=top).next_back().expect("the header is a row");
    let is_type = |cell: &Name| header.0.iter().any(|other| alike(cell, other));
    // A remark under the chart is one cell, and so is a label over the column of types.
    rows.retain(|row| row.filled().nth(1).is_some() || row.filled().all(is_type));
    let labels = rows.iter().filter_map(|row| row.0.iter().position(|cell| !cell.value.is_empty()));
    let label = labels.min().unwrap_or(0);
    let corner = header.get(label);
    let no_corner = rows.iter().any(|row| alike(&row.get(label), &corner))
        && header.filled().filter(|cell| alike(cell, &corner)).count() == 1;
    let mut types: Vec<_> =
        header.0.iter().skip(label + usize::from(!no_corner)).cloned().collect();
    while types.pop_if(|name| name.value.is_empty()).is_some() {}

    let cells = || rows.iter().flat_map(|row| row.0.iter().skip(label + 1));
    let mut reader = CellReader {
        blank_is_neutral: !cells().any(|cell| table::number(&cell.value) == Some(1.0)),
        commas_may_group: table::Rows::new(source).delimiter() == b',',
        problems,
    };
    let rows = rows.iter().map(|row| {
        let last = row.0.iter().rposition(|cell| !cell.value.is_empty()).unwrap_or(0);
        let cells = row.0.iter().take(last.max(label + types.len()) + 1).skip(label + 1);
        let cells = cells.map(|cell| reader.multiplier(cell)).collect();
        ChartRow { attacking: row.get(label), cells: Cells::All(cells) }
    });
    Ok(ChartDraft::Written { rows: rows.collect(), types: corner.with(types) })
}

/// Whether this looks like a chart, whatever its file is called.
pub(super) fn recognises(source: &Source) -> bool {
    sheet::rows(source).is_ok_and(|rows| header_row(&rows).is_some())
}

fn alike(a: &Name, b: &Name) -> bool {
    !a.value.is_empty() && a.value.to_lowercase() == b.value.to_lowercase()
}

/// The first row, of several cells, that names one of the two rows below it.
fn header_row(rows: &[Row]) -> Option<usize> {
    (0..rows.len().min(MOST_TITLE_ROWS)).find(|&top| {
        let below = rows[top + 1..].iter().filter(|row| row.0.len() > 1).take(2);
        let mut labels = below.filter_map(|row| row.filled().next());
        let wide =
            rows[top].0.len() > 1 && rows[top].filled().count() >= rows[top].0.len().min(3) - 1;
        wide && labels.any(|label| rows[top].filled().any(|cell| alike(cell, label)))
    })
}

/// Where no row is named in any header, this is the header that gives the clearest errors.
fn widest_row(rows: &[Row]) -> Option<usize> {
    let widths: Vec<_> =
        rows.iter().take(MOST_TITLE_ROWS).map(|row| row.filled().count()).collect();
    let widest = *widths.iter().max().filter(|&&widest| widest > 1)?;
    // The corner may be empty.
    widths.iter().position(|&width| width + 1 >= widest)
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
