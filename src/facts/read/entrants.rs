//! Reads any table of entrants: finds its names, and keeps each other column as numbers and text.

use super::forms::Forms;
use super::sheet::{self, MOST_TITLE_ROWS, Row, Sheet, is_nothing};
use super::{merged, repeats};
use crate::facts::columns::{Column, MAX_COLUMNS, name_apart, number_cell};
use crate::facts::headings;
use crate::facts::headings::{FORM, NAME};
use crate::facts::place::Name;
use crate::facts::problems::{LeftOut, Problems};
use crate::term::{CellKind, Span};
use crate::{Diagnostic, Result, Source, Value, table};

/// Headings of the names in games that have no species.
const OTHER_NAMES: &[&str] = &[
    "entrant",
    "card",
    "ship",
    "fighter",
    "unit",
    "hero",
    "character",
    "champion",
    "deck",
    "weapon",
];

/// Headings of what a row is called where it has no name.
const LABELS: [&str; 7] = ["title", "label", "id", "identifier", "slug", "key", "handle"];

/// A table with a row for each entrant, and the column of their names.
pub(super) fn sheet<'s>(source: &'s Source, problems: &mut Problems) -> Result<(Sheet<'s>, usize)> {
    let rows = sheet::headed_rows(source, problems)?;
    let top = if source.has_header() && !rows.is_empty() { Some(0) } else { header(&rows) };
    let Some(top) = top else {
        let message = "expected a table with a header, and a column of names";
        return Err(source.error(Span::default(), message).into());
    };
    let mut sheet = Sheet::below(rows, top);
    sheet.check_widths(problems);
    let name = name_column(&sheet, source.has_header());
    let no_names = || sheet.header.0[0].error("the header has no `name` column");
    let name = name.ok_or_else(no_names)?;
    sheet.column(NAME, problems);
    // Where most rows have several cells, a lone cell is a heading or a note.
    let is_lone = |row: &Row| row.filled().nth(1).is_none();
    let is_wide = 2 * sheet.rows.iter().filter(|row| is_lone(row)).count() < sheet.rows.len();
    sheet.rows.retain(|row| {
        let first = row.filled().next().expect("not blank");
        // In JSON, an object that has a name is no note.
        let is_entrant = source.has_header() && !row.text(name).is_empty();
        let is_remark = !is_entrant && ((is_wide && is_lone(row)) || is_total(row, name));
        if is_remark {
            problems.leave_out(LeftOut::Rows, first);
        }
        !is_remark
    });
    merged::fold(&mut sheet, name, None, problems);
    settle_names(&mut sheet, name, problems);
    Ok((sheet, name))
}

fn name_column(sheet: &Sheet, is_json: bool) -> Option<usize> {
    let known = |field| sheet.columns(field).first().copied();
    let is_text = |&column: &usize| {
        let mut cells = sheet.rows.iter().map(|row| row.text(column));
        cells.any(|cell| !cell.is_empty() && table::number(cell).is_none())
    };
    let columns = || 0..sheet.keys.len();
    let says_name =
        |&at: &usize| sheet.keys[at].ends_with("name") && !FORM.contains(&&*sheet.keys[at]);
    // `weapon.name` names a part of the row, so a key of the row's own that names comes first.
    let is_part = |&at: &usize| sheet.header.text(at).to_lowercase().ends_with(".name");
    let is_distinct = |&at: &usize| {
        let mut seen = rustc_hash::FxHashSet::default();
        sheet.rows.iter().all(|row| !row.text(at).is_empty() && seen.insert(row.text(at)))
    };
    let is_own_name = |&at: &usize| is_json && table::is_own_name(sheet.header.text(at));
    let label = || {
        let kinds = OTHER_NAMES.iter().filter(|kind| !["deck", "weapon"].contains(kind));
        let labels = LABELS.iter().chain(kinds);
        let mut labels = labels.filter_map(|label| sheet.keys.iter().position(|key| key == label));
        labels.find(|at| is_text(at) && is_distinct(at))
    };
    let part = columns().filter(is_part).min_by_key(|at| !is_own_name(at));
    known(NAME)
        .or_else(|| columns().filter(is_own_name).find(|at| !is_part(at)))
        .or_else(|| columns().filter(says_name).find(|at| !is_json && !is_part(at)))
        .or_else(|| part.map(|part| label().unwrap_or(part)))
        .or_else(|| columns().find(says_name))
        .or_else(|| known(OTHER_NAMES).filter(|&column| column == 0 || !is_text(&0)))
        .or_else(|| columns().find(is_text))
}

/// Gives each row a name of its own, where its form or another column tells it from the others.
pub(super) fn settle_names(sheet: &mut Sheet, name: usize, problems: &mut Problems) -> Forms {
    sheet::refuse_errors(sheet.rows.iter().map(|row| row.get(name)), problems);
    let form = sheet.columns(FORM).first().copied();
    let forms = form.map_or_else(Forms::default, |form| Forms::rename(&mut sheet.rows, name, form));
    repeats::tell_apart(sheet, name, form, problems);
    forms
}

/// Whether a row holds totals or units. `Max` and `Min` may well be fighters.
fn is_total(row: &Row, name: usize) -> bool {
    match row.text(name) {
        "" => {
            let is_units =
                row.filled().all(|cell| !cell.value.contains(|c: char| c.is_ascii_digit()));
            is_units || row.filled().next().is_some_and(|label| sheet::is_total(&label.value))
        }
        name => sheet::is_total(name) && !["min", "max"].contains(&&*headings::key(name)),
    }
}

/// The first row that is about as wide as the table, unless a later one is plainly the header.
fn header(rows: &[Row]) -> Option<usize> {
    let top = &rows[..rows.len().min(MOST_TITLE_ROWS)];
    let widest = top.iter().map(|row| row.filled().count()).max()?;
    let is_wide = |row: &Row| 2 * row.filled().count() > widest;
    let says_name = |row: &Row| row.filled().any(|cell| headings::key(&cell.value) == "name");
    let first = top.iter().position(|row| is_wide(row) && says_name(row));
    let first = first.or_else(|| top.iter().position(is_wide))?;
    // A row that is half numbers is data, and its columns would have no names.
    let numbers = top[first].filled().filter(|cell| is_number(&cell.value)).count();
    (says_name(&top[first]) || 2 * numbers < top[first].filled().count()).then_some(first)
}

fn is_number(text: &str) -> bool {
    number(text).is_some()
}

/// A fraction or a product, such as `3/4` or `2x`, may mean anything in a column of the game's own.
fn number(text: &str) -> Option<f64> {
    let is_plain = !text.contains(['/', 'x', 'X', '×', '*']);
    let is_exact = text.bytes().take_while(u8::is_ascii_digit).count() < 16;
    table::number(text).filter(|_| is_plain && is_exact)
}

/// The columns of a table.
pub(super) struct Columns {
    pub columns: Vec<Column>,
    /// Where each stands in the table.
    pub positions: Vec<usize>,
    /// A warning for each that has a doubtful cell.
    pub doubts: Vec<Diagnostic>,
    pub decimal_comma: bool,
}

/// Each column but those that are `skipped`.
pub(super) fn columns(
    source: &Source,
    sheet: &Sheet,
    skipped: &[usize],
    problems: &mut Problems,
) -> Columns {
    if let Some(extra) = sheet.header.0.iter().skip(MAX_COLUMNS).find(|cell| !cell.value.is_empty())
    {
        problems.warn(extra.warning("only the first 1,000 columns are kept"));
    }
    let marks = Marks::of(source, sheet);
    let (mut columns, mut positions, mut doubts) = (Vec::new(), Vec::new(), Vec::new());
    for at in (0..sheet.keys.len().min(MAX_COLUMNS)).filter(|at| !skipped.contains(at)) {
        let (cells, doubt) = cells(&sheet.rows, at, &marks);
        let column = Column::new(sheet.header.text(at), cells);
        if !column.heading.is_empty() || column.cells.iter().any(Option::is_some) {
            columns.push(column);
            positions.push(at);
        }
        doubts.extend(doubt);
    }
    name_apart(&mut columns);
    let decimal_comma = !marks.point && (marks.comma || marks.semicolons);
    Columns { columns, positions, doubts, decimal_comma }
}

/// The values of one column, and a warning for the first that is doubtful.
fn cells(rows: &[Row], at: usize, marks: &Marks) -> (Vec<Option<Value>>, Option<Diagnostic>) {
    let all = || rows.iter().filter_map(|row| row.0.get(at));
    let has_typed_numbers = all().any(|cell| cell.kind.number().is_some());
    // `None` may be a class of armour, but among numbers it is a blank.
    let has_numbers = has_typed_numbers || all().any(|cell| is_number(&cell.value));
    // Numbers are often saved as text, but not as `007`, nor as both `1.1` and `1.10`.
    let texts = || all().filter(|cell| cell.kind == CellKind::Text);
    let twins =
        table::twin_decimals(texts().map(|cell| &*cell.value)).filter(|_| !has_typed_numbers);
    let has_codes = twins.is_some() || texts().any(|cell| table::is_padded(&cell.value));
    let mut doubt = twins.and_then(|[one, other]| {
        let message =
            format!("`{one}` and `{other}` would be one number, so this column stays text");
        let warning = texts().find(|cell| cell.value == other)?.warning(message);
        Some(warning.help("if they are numbers, write each in one way"))
    });
    let mut value = |cell: &Name| match (cell.kind, &*cell.value) {
        (CellKind::Int(int), _) => Some(Value::Int(int)),
        (CellKind::Float(float), _) => Some(number_cell(float)),
        (CellKind::Error, text) => {
            let message = format!("this cell holds the error `{text}`, and is read as blank");
            doubt.get_or_insert_with(|| cell.warning(message));
            None
        }
        (_, text) if is_nothing(text) && (has_numbers || !text.contains(char::is_alphabetic)) => {
            None
        }
        (CellKind::Text, text) if has_codes => Some(Value::from(text)),
        (_, text) => Some(match marks.read(text) {
            Ok(Some(number)) => number_cell(number),
            Ok(None) => Value::from(text),
            Err(()) => {
                doubt.get_or_insert_with(|| unclear(cell));
                Value::from(text)
            }
        }),
    };
    (rows.iter().map(|row| value(row.0.get(at)?)).collect(), doubt)
}

fn unclear(cell: &Name) -> Diagnostic {
    let message = format!("`{}` could be thousands or decimals, so it is read as text", cell.value);
    cell.warning(message).help("write thousands with digits alone, and decimals as in 1.25")
}

/// What a table's clear numbers use as the decimal mark, which settles `1,250` and `1.250`.
struct Marks {
    point: bool,
    comma: bool,
    /// Where the comma is the decimal mark, spreadsheets split cells at `;`.
    semicolons: bool,
}

impl Marks {
    fn of(source: &Source, sheet: &Sheet) -> Self {
        let typed_in =
            sheet.rows.iter().flat_map(Row::filled).filter(|cell| cell.kind.number().is_none());
        let cells = typed_in.map(|cell| &*cell.value);
        let clear = cells.filter(|text| {
            text.matches([',', '.']).count() == 1 && !table::is_ambiguous(text) && is_number(text)
        });
        let [point, comma] = ['.', ','].map(|mark| clear.clone().any(|text| text.contains(mark)));
        Self { point, comma, semicolons: table::Rows::new(source).delimiter() == b';' }
    }

    /// The number in a cell, if it has one. It fails where that could be either of two.
    fn read(&self, text: &str) -> Result<Option<f64>, ()> {
        if !table::is_ambiguous(text) {
            return Ok(number(text));
        }
        match (text.contains(','), self.comma, self.point) {
            (true, true, false) | (false, false, true) => Ok(number(text)),
            (true, false, true) | (false, true, false) => Ok(number(&text.replace([',', '.'], ""))),
            (false, false, false) if !self.semicolons => Ok(number(text)),
            _ => Err(()),
        }
    }
}
