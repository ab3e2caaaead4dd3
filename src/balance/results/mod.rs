//! Matchups from real play: a row for each pair, or a square matrix.

mod list;
mod matrix;

use super::{Matchups, Pairs};
use crate::facts::{Roster, is_nothing};
use crate::table::{self, Book};
use crate::term::Span;
use crate::{Diagnostic, Error, InputPath, Result, Source};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// How far down the header may be.
const MOST_TITLE_ROWS: usize = 30;

/// A table is given up after this many faulty cells.
const MOST_MISTAKES: usize = 20;

/// A table of results.
///
/// Each row has two names and the first one's share, or its wins and the games played. Or the
/// table is a square matrix of each row's share against each column.
///
/// ```
/// let results = ludolog::balance::Results::parse("deck,opponent,wins,games\naggro,control,6,10")?;
/// let roster = results.roster();
/// let matchups = results.matchups(roster)?;
/// assert_eq!(matchups.share(roster.find("control")?, roster.find("aggro")?), 0.4);
/// # Ok::<(), ludolog::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Results {
    source: Source,
    roster: Roster,
    entries: Vec<Entry>,
}

/// One share, of the first of two names.
#[derive(Clone, Copy, Debug)]
struct Entry {
    pair: [usize; 2],
    share: f64,
    span: Span,
}

impl Results {
    /// Reads a table: delimited text, JSON, or a workbook's sheet, as in `games.xlsx#Results`.
    pub fn load(path: impl Into<InputPath>) -> Result<Self> {
        let path = path.into();
        Self::parse(
            Book::read(&path)?.map_or_else(|| Source::read(path), |book| book.only_sheet())?,
        )
    }

    /// Reads delimited text that is already in memory.
    pub fn parse(source: impl Into<Source>) -> Result<Self> {
        let source = source.into();
        let (mut reader, mut cells, mut rows) = (table::Rows::new(&source), Vec::new(), Vec::new());
        while reader.read(&mut cells)? {
            let row = cells.drain(..).map(|cell| Cell { text: cell.text, span: cell.span });
            rows.push(Row(row.collect()));
        }
        let mut found = Found::new(&source);
        if !matrix::read(&rows, &mut found) {
            list::read(&rows, &mut found)?;
        }
        let Found { names, entries, mistakes, .. } = found;
        Error::check(mistakes)?;
        if entries.is_empty() {
            return Err(source.error(Span::default(), "this table holds no results").into());
        }
        Ok(Self { roster: Roster::of_names(names)?, entries, source })
    }

    /// Everyone that the table names, in the order in which it first does.
    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    /// The shares among the entrants of `roster`, which are matched by name. It may have columns,
    /// and may leave out some of the table's names.
    pub fn matchups(&self, roster: &Roster) -> Result<Matchups> {
        let ids: Vec<_> = self.roster.names().iter().map(|name| roster.get(name)).collect();
        let kept = self.entries.iter().filter_map(|entry| {
            Some(([ids[entry.pair[0]]?.index(), ids[entry.pair[1]]?.index()], entry))
        });
        let mut pairs = Pairs::new(roster)?;
        kept.clone().for_each(|([one, other], entry)| pairs.give(one, other, entry.share));
        pairs.finish(roster, &|pair, _, error| {
            let written = |wanted| kept.clone().rfind(|&(found, _)| found == wanted);
            match written(pair).or_else(|| written([pair[1], pair[0]])) {
                Some((_, entry)) if entry.share > 1.0 => {
                    error.at(&self.source, entry.span).help("write a percentage with its sign: 55%")
                }
                Some((_, entry)) => error.at(&self.source, entry.span),
                None => error.note(format!(
                    "`{}` needs each pair, in one order or both",
                    self.source.name()
                )),
            }
        })
    }
}

struct Cell<'s> {
    text: Cow<'s, str>,
    span: Span,
}

struct Row<'s>(Vec<Cell<'s>>);

impl Row<'_> {
    fn text(&self, column: usize) -> &str {
        self.0.get(column).map_or("", |cell| cell.text.trim())
    }

    fn span(&self, column: usize) -> Span {
        self.0[column.min(self.0.len() - 1)].span
    }

    /// The columns that hold something.
    fn filled(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.0.len()).filter(|&column| !self.text(column).is_empty())
    }
}

/// What has been read so far.
struct Found<'s> {
    source: &'s Source,
    names: Vec<String>,
    /// By lower case: a name is one entrant, however it is capitalised.
    positions: FxHashMap<String, usize>,
    entries: Vec<Entry>,
    mistakes: Vec<Diagnostic>,
}

impl<'s> Found<'s> {
    fn new(source: &'s Source) -> Self {
        let (names, positions, entries, mistakes) = Default::default();
        Self { source, names, positions, entries, mistakes }
    }

    fn name(&mut self, name: &str) -> usize {
        *self.positions.entry(name.to_lowercase()).or_insert_with(|| {
            self.names.push(name.to_owned());
            self.names.len() - 1
        })
    }

    fn mistake(&mut self, span: Span, message: String) {
        if self.mistakes.len() < MOST_MISTAKES {
            self.mistakes.push(self.source.error(span, message));
        }
    }

    /// The share in a cell, unless it is blank or faulty. `in_percent` is what the header says.
    fn share(&mut self, row: &Row, column: usize, in_percent: bool) -> Option<f64> {
        let text = Some(row.text(column)).filter(|text| !is_nothing(text))?;
        let Some(number) = table::number(text) else {
            self.mistake(
                row.span(column),
                format!("expected a share, such as 0.55 or 55%, not `{text}`"),
            );
            return None;
        };
        Some(if in_percent && !text.contains('%') { number / 100.0 } else { number })
    }
}

/// Whether shares are written from 0 to 100: the heading says so, and they are not all up to 1.
fn in_percent<'a>(heading: &str, mut cells: impl Iterator<Item = &'a str>) -> bool {
    let says_so = ["%", "percent", "pct"].iter().any(|word| heading.to_lowercase().contains(word));
    says_so && cells.any(|cell| table::number(cell).is_some_and(|number| number > 1.0))
}
