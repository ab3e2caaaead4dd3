//! A table with a header: finds that row below any title, and columns by any of their names.

use crate::facts::headings::{Field, fight_stat, is_type, key};
use crate::facts::place::{At, Name, Number};
use crate::facts::problems::Problems;
use crate::table;
use crate::term::{CellKind, Span};
use crate::{Diagnostic, Result, Source};
use std::collections::BTreeSet;

/// How far down the header may be.
pub(super) const MOST_TITLE_ROWS: usize = 100;

/// The cells of a row that is not blank.
pub(super) struct Row<'s>(pub Vec<Name<'s>>);

impl<'s> Row<'s> {
    /// A cell, which is empty if the row stops short of it.
    pub(super) fn get(&self, column: usize) -> Name<'s> {
        self.0.get(column).cloned().unwrap_or_else(|| self.0[self.0.len() - 1].with("".into()))
    }

    pub(super) fn text(&self, column: usize) -> &str {
        self.0.get(column).map_or("", |cell| &cell.value)
    }

    pub(super) fn filled(&self) -> impl Iterator<Item = &Name<'s>> + Clone {
        self.0.iter().filter(|cell| !cell.value.is_empty())
    }
}

/// Every row of a table. Spaces around a name mean nothing, even inside quotes.
pub(super) fn rows(source: &Source) -> Result<Vec<Row<'_>>> {
    collect(source, &mut table::Rows::new(source), table::Rows::read)
}

/// The rows of a table whose kind is not known yet; none if it cannot be read.
pub(super) fn glance(source: &Source) -> Vec<Row<'_>> {
    collect(source, &mut table::Rows::new(source), table::Rows::glance).unwrap_or_default()
}

fn collect<'s>(
    source: &'s Source,
    reader: &mut table::Rows<'s>,
    read: fn(&mut table::Rows<'s>, &mut Vec<table::Cell<'s>>) -> Result<bool, Diagnostic>,
) -> Result<Vec<Row<'s>>> {
    let (mut cells, mut rows) = (Vec::new(), Vec::new());
    while read(reader, &mut cells)? {
        let name = |cell: table::Cell<'s>| {
            let mut name = At::new(cell.text, source, cell.span).trimmed();
            name.kind = cell.kind;
            name
        };
        let row = Row(cells.drain(..).map(name).collect());
        if row.filled().next().is_some() {
            rows.push(row);
        }
    }
    Ok(rows)
}

/// The rows of a table that has a header, of which two rows become one.
pub(super) fn headed_rows<'s>(source: &'s Source, problems: &mut Problems) -> Result<Vec<Row<'s>>> {
    let mut reader = table::Rows::new(source);
    let mut rows = collect(source, &mut reader, table::Rows::read)?;
    let width = |row: &Row| row.0.iter().rposition(|cell| !cell.value.is_empty()).map(|at| at + 1);
    // A row may stop short of the others, but a comment of one cell is a note.
    let widths: BTreeSet<_> = rows.iter().filter_map(width).filter(|&width| width > 1).collect();
    if let Some(doubt) = widths.into_iter().find_map(|width| reader.doubtful_comment(Some(width))) {
        problems.warn(doubt);
    }
    let is_data = |row: &Row| {
        row.filled().count() > 2 && row.filled().any(|cell| table::number(&cell.value).is_some())
    };
    let above_data = rows.windows(3).take(MOST_TITLE_ROWS).take_while(|rows| !is_data(&rows[0]));
    let joined =
        above_data.enumerate().filter(|_| !source.has_header()).find_map(|(top, three)| {
            let texts =
                [0, 1, 2].map(|at| Vec::from_iter(three[at].0.iter().map(|cell| &*cell.value)));
            let is_known = |heading: &str| fight_stat(heading).is_some() || is_type(heading);
            Some((top, table::join_headings(texts.each_ref().map(Vec::as_slice), is_known)?))
        });
    if let Some((top, headings)) = joined {
        let upper = rows.remove(top);
        let heading = |(at, text): (usize, String)| {
            let row = if rows[top].text(at).is_empty() { &upper } else { &rows[top] };
            row.get(at).with(text.into())
        };
        rows[top] = Row(headings.into_iter().enumerate().map(heading).collect());
    }
    Ok(rows)
}

pub(super) struct Sheet<'s> {
    pub header: Row<'s>,
    pub keys: Vec<String>,
    pub rows: Vec<Row<'s>>,
}

impl<'s> Sheet<'s> {
    /// Reads a table whose header has all of `fields`, and says which columns those are.
    pub(super) fn read<const N: usize>(
        source: &'s Source,
        fields: [Field; N],
        problems: &mut Problems,
    ) -> Result<(Self, [usize; N])> {
        let rows = headed_rows(source, problems)?;
        let scores = rows.iter().take(MOST_TITLE_ROWS).map(|row| matches(&keys_of(row), &fields));
        let Some((top, 1..)) = scores.enumerate().rev().max_by_key(|&(_, score)| score) else {
            let wanted = fields.map(|field| field[0]).join("`, `");
            let message = format!("expected a table with the columns `{wanted}`");
            return Err(source.error(Span::default(), message).into());
        };
        let sheet = Self::below(rows, top);
        let missing = fields.iter().filter(|field| sheet.columns(field).is_empty());
        crate::Error::check(missing.map(|field| sheet.missing(field)).collect())?;
        let columns = fields.map(|field| sheet.columns(field)[0]);
        sheet.check_widths(problems);
        Ok((sheet, columns))
    }

    /// The table whose header is the row at `top`.
    pub(super) fn below(mut rows: Vec<Row<'s>>, top: usize) -> Self {
        let header = rows.drain(..=top).next_back().expect("the header is a row");
        // Joined or printed tables repeat their header.
        rows.retain(|row| !row.filled().map(|c| &c.value).eq(header.filled().map(|c| &c.value)));
        Self { keys: keys_of(&header), header, rows }
    }

    fn missing(&self, field: Field) -> Diagnostic {
        let error = self.header.0[0].error(format!("the header has no `{}` column", field[0]));
        let near = crate::term::nearest(field[0], self.header.0.iter().map(|cell| &*cell.value));
        match near {
            Some(header) => error.help(format!("is `{header}` meant to be `{}`?", field[0])),
            None if field.len() > 1 => {
                error.help(format!("`{}` would do too", field[1..field.len().min(3)].join("`, `")))
            }
            None => error,
        }
    }

    /// A row that overflows has most likely slipped, so its other cells cannot be trusted.
    pub(super) fn check_widths(&self, problems: &mut Problems) {
        for row in &self.rows {
            if let Some(extra) =
                row.0.iter().skip(self.keys.len()).find(|cell| !cell.value.is_empty())
            {
                let error = extra.error("this row has more cells than the header");
                problems.add(error.help("put quotes around a cell that holds the delimiter"));
            }
        }
    }

    /// The columns under the best of a field's headers that this table uses.
    pub(super) fn columns(&self, field: Field) -> Vec<usize> {
        let best = field.iter().find(|name| self.keys.iter().any(|key| key == *name));
        (0..self.keys.len()).filter(|&column| best == Some(&&*self.keys[column])).collect()
    }

    /// The one column of a field, if it has any. Two are ambiguous.
    pub(super) fn column(&self, field: Field, problems: &mut Problems) -> Option<usize> {
        let columns = self.columns(field);
        if let Some(&second) = columns.get(1) {
            let error = self.header.0[second].error(format!("two columns could be `{}`", field[0]));
            problems.add(error.help("rename the one that is not meant"));
        }
        columns.first().copied()
    }
}

fn keys_of(row: &Row) -> Vec<String> {
    row.0.iter().map(|cell| key(&cell.value)).collect()
}

fn matches(keys: &[String], fields: &[Field]) -> usize {
    fields.iter().filter(|field| keys.iter().any(|key| field.contains(&&**key))).count()
}

/// Whether some row near the top has all of `fields`.
pub(super) fn has_header(source: &Source, fields: &[Field]) -> bool {
    let (mut reader, mut cells) = (table::Rows::new(source), Vec::new());
    let mut next_keys = || {
        let more = reader.glance(&mut cells).ok()?;
        more.then(|| cells.iter().map(|cell| key(&cell.text)).collect::<Vec<_>>())
    };
    let mut top = std::iter::from_fn(&mut next_keys).take(MOST_TITLE_ROWS);
    top.any(|keys| matches(&keys, fields) == fields.len())
}

/// The stat or level in a cell. `what` names it if there is none.
pub(super) fn whole<'s>(cell: &Name<'s>, what: &str, problems: &mut Problems) -> Number<'s> {
    if let Some(number) = cell.kind.number() {
        return cell.with(number);
    }
    let text = &*cell.value;
    problems.add(match table::number(text) {
        _ if text.is_empty() => cell.error(format!("{what} is missing")),
        _ if table::is_ambiguous(text) => cell
            .error(format!("`{text}` could be read as thousands or as decimals"))
            .help(format!("write {what} with digits alone")),
        Some(number) if !text.contains('%') => return cell.with(number),
        _ => cell.error(format!("expected a number for {what}, not `{text}`")),
    });
    cell.with(1.0)
}

/// An error for each of these cells that holds a spreadsheet's error.
pub(super) fn refuse_errors<'a>(cells: impl Iterator<Item = Name<'a>>, problems: &mut Problems) {
    for cell in cells.filter(|cell| cell.kind == CellKind::Error) {
        problems.add(cell.error(format!("this cell holds the error `{}`", cell.value)));
    }
}

/// The items of a cell such as `fire/flying` or `[fire, flying]`.
pub(super) fn items<'s>(cell: &Name<'s>) -> Vec<Name<'s>> {
    let list = cell.value.trim_start_matches('[').trim_end_matches(']');
    let items =
        list.split([',', ';', '/', '|', '\n']).map(|item| item.trim().trim_matches(['\'', '"']));
    items.filter(|item| !item.is_empty()).map(|item| cell.with(item.to_owned().into())).collect()
}

/// Whether a cell says, in one of the usual ways, that it has nothing to say.
pub(crate) fn is_nothing(text: &str) -> bool {
    let words = ["", "-", "--", "–", "—", "none", "n/a", "#n/a", "na", "null", "nan"];
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether a row or a column with this label sums up the others.
pub(crate) fn is_total(label: &str) -> bool {
    let words =
        ["total", "totals", "grandtotal", "sum", "average", "avg", "mean", "median", "min", "max"];
    words.contains(&&*key(label))
}

/// `16` for `Lv. 16`.
pub(super) fn without_prefix<'s>(level: &Name<'s>) -> Name<'s> {
    let lower = level.value.to_lowercase();
    match ["level", "lvl", "lv"].iter().find_map(|prefix| lower.strip_prefix(prefix)) {
        Some(rest) => level.with(rest.trim_start_matches(['.', ' ']).to_owned().into()),
        None => level.clone(),
    }
}
