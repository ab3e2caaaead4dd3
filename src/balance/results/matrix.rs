//! A table of each row's result against each column.

use super::heading::{Heading, Holds, Side};
use super::notation::{self, Label, Mark};
use super::written::is_result;
use super::{Found, MOST_TITLE_ROWS, Row, name_key, quoted};
use crate::facts::{is_nothing, is_total};
use crate::table;
use rustc_hash::FxHashSet;

/// How far right the names of the rows may be, unless they stand last.
const MOST_MARGIN: usize = 3;

/// How many cells show whether a table is a matrix.
const SAMPLE: usize = 200;

/// Reads the table if it is a matrix, and says whether it was.
pub(super) fn read(rows: &[Row], found: &mut Found) -> bool {
    let tops = 0..rows.len().min(MOST_TITLE_ROWS);
    let places = tops.flat_map(|top| {
        let last = rows[top..].iter().take(2).filter_map(|row| row.filled().last());
        (0..MOST_MARGIN).chain(last).map(move |label| (top, label))
    });
    // A row of a list could pass for a header of numbers, so only a title may stand above one.
    let first_wide = rows.iter().position(|row| row.filled().count() >= 3).unwrap_or(0);
    let first_places = places.clone().filter(|&(top, _)| top <= first_wide);
    let layout = (places.clone().find_map(|at| Layout::named(rows, at, false)))
        .or_else(|| Layout::bare(rows))
        .or_else(|| first_places.clone().find_map(|at| Layout::abbreviated(rows, at)))
        .or_else(|| first_places.clone().find_map(|at| Layout::named(rows, at, true)));
    let Some(layout) = layout else { return false };
    let corner = layout.header.filter(|_| layout.shift == 0).map_or("", |it| it.text(layout.label));
    let (label, is_turned) = read_corner(corner, &layout, found);
    let below =
        Vec::from_iter(layout.below.iter().map(|&it| (it, found.name(it.text(layout.label)))));
    let others = Vec::from_iter(layout.columns.iter().map(|&(at, name)| (at, found.name(name))));
    let mut marks = Vec::new();
    for &(row, one) in &below {
        for &(at, other) in others.iter().filter(|&&(at, _)| !is_nothing(row.text(at))) {
            let pair = if is_turned { [other, one] } else { [one, other] };
            let written = found.written(row, at, pair);
            let span = row.span(at);
            marks.extend(written.map(|written| Mark {
                pair,
                span,
                written,
                games: None,
                rest: None,
            }));
        }
    }
    notation::read(marks, label, found);
    layout.check_names(found);
    layout.warn_of_summaries(rows, found);
    true
}

/// What the cells hold, and whether they are the results of the columns and not of the rows.
fn read_corner(corner: &str, layout: &Layout, found: &mut Found) -> (Label, bool) {
    let heading = Heading::new(corner);
    found.evidence.has_venues = heading.is_venue();
    let lower = corner.to_lowercase();
    let halves = ["\\", " vs ", " vs. ", "/", "|"].iter().find_map(|mark| lower.split_once(mark));
    let is_second = |text: &str| Heading::new(text).side() == Some(Side::Second);
    let is_across = |text: &str| text.contains(['→', '>']) || text.contains("column");
    let is_down = |text: &str| text.contains('↓') || text.contains("row");
    let rows_are_opponents = match halves {
        Some((a, b)) if is_across(a) || is_down(b) => {
            is_second(b) || (a.contains("column") && !is_second(a))
        }
        Some((down, across)) => is_second(down) && !is_second(across),
        None => is_down(&lower) && is_second(&lower) && !is_across(&lower),
    };
    let (holds, are_losses) = match heading.holds_alone() {
        Some(Holds::LossRate) => (Holds::WinRate, true),
        Some(Holds::Losses) => (Holds::Wins, true),
        Some(Holds::Score) => (Holds::Result, false),
        Some(it @ (Holds::WinRate | Holds::Wins | Holds::Result | Holds::Record { .. })) => {
            (it, false)
        }
        _ => (Holds::Value, false),
    };
    let is_turned = rows_are_opponents != are_losses;
    let is_unclear = halves.is_none()
        && !is_across(&lower)
        && is_second(corner)
        && !heading.has("vs versus against");
    if let Some(header) = layout.header.filter(|_| is_turned || is_unclear) {
        let [whose, against] = if is_turned { ["column", "row"] } else { ["row", "column"] };
        let message = format!(
            "under `{corner}`, a cell is read as the result of its {whose} against its {against}"
        );
        let help = "the corner `Deck \\ Opponent` gives the rows' results, and `Opponent \\ Deck` the columns'";
        found.assume(header.span(layout.label), message, help);
    }
    (Label { holds, says_percent: heading.says_percent() }, is_turned)
}

/// Whether a row or a column with this heading sums up the others.
fn is_summary(name: &str) -> bool {
    is_total(name) || (name.len() > 1 && without_remark(name).is_summary())
}

fn without_remark(name: &str) -> Heading {
    Heading::new(name.split('(').next().filter(|own| !own.is_empty()).unwrap_or(name))
}

/// Whether most of the first cells are results.
fn are_results<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let (results, words): (Vec<_>, Vec<_>) =
        cells.filter(|cell| !is_nothing(cell)).take(SAMPLE).partition(|cell| is_result(cell));
    results.len() > words.len()
}

struct Layout<'a, 's> {
    header: Option<&'a Row<'s>>,
    /// The rows of the entrants.
    below: Vec<&'a Row<'s>>,
    /// The column of the rows' names.
    label: usize,
    /// 1 if the header has no corner cell, as R writes it.
    shift: usize,
    /// Where the results against each opponent are.
    columns: Vec<(usize, &'a str)>,
}

impl<'a, 's> Layout<'a, 's> {
    /// Most of the header's names stand down the column `label`, and have results under them.
    fn named(rows: &'a [Row<'s>], (top, label): (usize, usize), by_numbers: bool) -> Option<Self> {
        let (header, below) = (&rows[top], &rows[top + 1..]);
        let names = below.iter().map(|row| row.text(label)).filter(|name| !name.is_empty());
        let first: FxHashSet<_> = names.clone().take(SAMPLE).collect();
        // Names that are numbers stand first, or a row of shares would pass for a header.
        let is_number =
            |name: &str| is_nothing(name) || (name.contains(char::is_numeric) && is_result(name));
        let numbers = first.iter().filter(|name| is_number(name)).count();
        let has_own_rows = 2 * first.len() > names.clone().take(SAMPLE).count();
        if !has_own_rows || (2 * numbers > first.len()) != by_numbers || (by_numbers && label > 0) {
            return None;
        }
        let across: FxHashSet<_> = header.filled().map(|at| name_key(header.text(at))).collect();
        let down: FxHashSet<_> = names.map(name_key).filter(|it| across.contains(it)).collect();
        let is_down = |at: &usize| down.contains(&name_key(header.text(*at)));
        let widest = below.iter().map(|row| row.0.len()).max()?;
        let shift = usize::from(is_down(&label) && header.0.len() < widest);
        let columns = header
            .filled()
            .filter(|&at| at + shift != label && (at + shift > label || label >= MOST_MARGIN));
        let shared: Vec<_> = columns.clone().filter(is_down).collect();
        let opponents = columns.clone().filter(|at| is_down(at) || !is_summary(header.text(*at)));
        let is_square = 2 * shared.len() >= opponents.clone().count().min(2 * below.len());
        // A row of a list has two names too, but with names under them and figures beside them.
        let is_figure =
            |at: usize| !is_down(&at) && !by_numbers && table::number(header.text(at)).is_some();
        let cells = |at: usize| {
            let others = below
                .iter()
                .filter(move |row| !header.text(at).eq_ignore_ascii_case(row.text(label)));
            others.map(move |row| row.text(at + shift))
        };
        if shared.len() < 2
            || !is_square
            || columns.clone().any(is_figure)
            || shared
                .iter()
                .any(|&at| cells(at).any(|text| !is_result(text) && first.contains(text)))
            || !are_results(shared.iter().flat_map(|&at| cells(at)))
        {
            return None;
        }
        let is_entrant = |row: &&Row| {
            let name = row.text(label);
            let is_note = name.is_empty() || row.filled().nth(1).is_none() || is_summary(name);
            down.contains(&name_key(name)) || !is_note
        };
        let below = Vec::from_iter(below.iter().filter(is_entrant));
        let has_results = |at: usize| below.iter().any(|row| is_result(row.text(at + shift)));
        let columns = opponents.filter(|at| is_down(at) || has_results(*at));
        let columns = columns.map(|at| (at + shift, header.text(at))).collect();
        Some(Self { header: Some(header), below, label, shift, columns })
    }

    /// N names, each with N results, and no header.
    fn bare(rows: &'a [Row<'s>]) -> Option<Self> {
        let below = Vec::from_iter(rows.iter().filter(|row| row.filled().nth(1).is_some()));
        let label = below.first()?.filled().next()?;
        let is_cell = |row: &Row, at: usize, own: usize| {
            at == label
                || at == label + 1 + own
                || is_nothing(row.text(at))
                || is_result(row.text(at))
        };
        let mut all = below.iter().enumerate();
        let is_square =
            below.iter().filter_map(|it| it.filled().last()).max()? == label + below.len();
        if !is_square
            || below.len() < 2
            || !all.all(|(own, row)| row.filled().all(|at| is_cell(row, at, own)))
        {
            return None;
        }
        // With a name in the second column, it is a list.
        let is_name = |text: &str| text.len() > 1 && !is_nothing(text) && !is_result(text);
        let names = below.iter().map(|row| row.text(label));
        let distinct: FxHashSet<_> = names.clone().filter(|it| !it.is_empty()).collect();
        let columns = (label + 1..).zip(names).collect();
        (distinct.len() == below.len() && !is_name(below[0].text(label + 1))).then_some(Self {
            header: None,
            below,
            label,
            shift: 0,
            columns,
        })
    }

    /// A column for each row, headed by its number or by a short form of its name.
    fn abbreviated(rows: &'a [Row<'s>], (top, label): (usize, usize)) -> Option<Self> {
        let header = &rows[top];
        let is_entrant = |row: &&Row| {
            !row.text(label).is_empty()
                && row.filled().nth(1).is_some()
                && !is_total(row.text(label))
        };
        let across = Vec::from_iter(header.filled().filter(|&at| at > label));
        let below =
            Vec::from_iter(rows[top + 1..].iter().filter(is_entrant).take(across.len() + 1));
        // After a column for each row come the totals, whatever their headings look like.
        let across = Vec::from_iter(across.into_iter().enumerate().filter_map(|(place, at)| {
            let is_figures = below.iter().any(|row| is_result(row.text(at)));
            let is_short = place < below.len() && stands_for_a_row(header.text(at), &below, label);
            (is_short || (is_figures && !is_summary(header.text(at)))).then_some(at)
        }));
        let names = Vec::from_iter(below.iter().map(|row| row.text(label)));
        let cells = below.iter().flat_map(|row| across.iter().map(|&at| row.text(at)));
        if across.len() != below.len()
            || below.len() < 2
            || are_results(names.iter().copied())
            || !are_results(cells)
        {
            return None;
        }
        let columns = across.iter().enumerate().map(|(place, &at)| {
            let short = header.text(at);
            let mut fitting = names.iter().filter(|name| abbreviates(short, name));
            let is_own = short.parse() == Ok(place + 1) || abbreviates(short, names[place]);
            match (fitting.next(), fitting.next()) {
                _ if is_own => (at, names[place]),
                (Some(only), None) => (at, *only),
                _ => (at, short),
            }
        });
        let columns = Vec::from_iter(columns);
        let distinct: FxHashSet<_> = columns.iter().map(|it| it.1).collect();
        let matched = names.iter().filter(|name| distinct.contains(*name)).count();
        let mut own = below.iter().zip(&across).map(|(row, &at)| row.text(at));
        let is_numbered = across.iter().any(|&at| table::number(header.text(at)).is_some());
        let has_diagonal = own.next().is_some_and(|first| own.all(|it| it == first));
        (distinct.len() == columns.len()
            && 2 * matched >= names.len()
            && (has_diagonal || !is_numbered))
            .then_some(Self { header: Some(header), below, label, shift: 0, columns })
    }

    /// `Meta share` is no entrant, but `Top Tier` may be one.
    fn warn_of_summaries(&self, rows: &[Row], found: &mut Found) {
        let Some(header) = self.header else { return };
        let has_results =
            |at: &usize| self.below.iter().any(|row| is_result(row.text(at + self.shift)));
        let across = header.filled().filter(|&at| at > self.label).filter(has_results);
        let below = rows.iter().skip_while(|&row| !std::ptr::eq(row, header)).skip(1);
        let down = below.filter(|row| row.filled().any(|at| is_result(row.text(at))));
        for (row, at) in across.map(|at| (header, at)).chain(down.map(|row| (row, self.label))) {
            let name = row.text(at);
            let is_sure = || is_total(name) || without_remark(name).is_surely_summary();
            if !found.positions.contains_key(&name_key(name)) && is_summary(name) && !is_sure() {
                let message = format!("`{name}` is taken for a summary, and is left out");
                found.assume(row.span(at), message, "an entrant needs both a row and a column");
            }
        }
    }

    /// Only a bare triangle may lack both a row and a column. Elsewhere they are one name, spelt twice.
    fn check_names(&self, found: &mut Found) {
        let Some(header) = self.header else { return };
        let down =
            Vec::from_iter(self.below.iter().map(|it| (it.text(self.label), it.span(self.label))));
        let across =
            Vec::from_iter(self.columns.iter().map(|&(at, it)| (it, header.span(at - self.shift))));
        let [lone_rows, lone_columns] =
            [(&down, &across), (&across, &down)].map(|(own, others)| {
                let others: FxHashSet<_> = others.iter().map(|it| name_key(it.0)).collect();
                Vec::from_iter((0..own.len()).filter(|&at| !others.contains(&name_key(own[at].0))))
            });
        let pairs = found.names.len() * (found.names.len() - 1) / 2;
        match (&lone_rows[..], &lone_columns[..]) {
            ([], []) => {}
            ([row], [column]) if row != column && found.entries.len() <= pairs => {}
            (&[row, ..], &[column, ..]) => {
                let ((name, span), other) = (down[row], across[column].0);
                found.mistake(span, format!("`{name}` has no column, and `{other}` has no row"));
            }
            _ => {
                let (lone, all, lacks) = match lone_rows.is_empty() {
                    true => (&lone_columns, &across, "row"),
                    false => (&lone_rows, &down, "column"),
                };
                let names = quoted(lone.iter().map(|&at| all[at].0));
                let message =
                    format!("{names}: read as an entrant, though there is no such {lacks}");
                found.assume(
                    all[lone[0]].1,
                    message,
                    "remove what is no entrant, or call it `total`",
                );
            }
        }
    }
}

/// Whether a heading is the number of one of the rows, or may be short for its name.
fn stands_for_a_row(heading: &str, below: &[&Row], label: usize) -> bool {
    heading.parse().is_ok_and(|number: usize| number <= below.len())
        || below.iter().any(|row| abbreviates(heading, row.text(label)))
}

/// Whether `name` starts as `short` does, and has the rest of its letters in order.
fn abbreviates(short: &str, name: &str) -> bool {
    let [short, name] =
        [short, name].map(|it| name_key(it).replace(|c: char| !c.is_alphanumeric(), ""));
    let mut letters = name.chars();
    short.chars().next() == name.chars().next()
        && short.chars().all(|own| letters.any(|it| it == own))
}
