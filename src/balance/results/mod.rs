//! Matchups from real play: a row for each pair or each game, or a matrix.
//!
//! `list` and `matrix` find the cells, `notation` decides what they mean, `pool` makes one result
//! for each pair, and `strengths` estimates the pairs that have none.

mod columns;
mod figures;
mod heading;
mod list;
mod matrix;
mod notation;
mod pool;
mod sample;
mod strengths;
mod written;

use super::doubt::ERRORS_95;
use super::pairs::slack;
use super::{Doubt, Games, Matchups, Pairs, ROUNDING, rounded};
use crate::facts::{Roster, SpeciesId};
use crate::table::{self, Book};
use crate::term::Span;
use crate::{Diagnostic, Error, InputPath, Result, Source};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use strengths::Strengths;
use unicode_normalization::UnicodeNormalization;
use written::Written;

/// How far down the header may be.
const MOST_TITLE_ROWS: usize = 30;

/// A table is given up after this many faulty cells.
const MOST_MISTAKES: usize = 20;

/// A table of results.
///
/// Each row has two names and the first one's share, its wins and losses, or the result of one
/// game. Or the table is a matrix of each row's result against each column.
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
    /// One for each pair that met.
    entries: Vec<Entry>,
    warnings: Vec<Diagnostic>,
}

/// How the first of two names did.
#[derive(Clone, Copy, Debug)]
struct Entry {
    pair: [usize; 2],
    figure: Figure,
    span: Span,
}

#[derive(Clone, Copy, Debug)]
enum Figure {
    /// Taken as exact, since nothing says how many games it stands for.
    Share(f64),
    Games(Games),
}

impl Figure {
    fn share(self) -> f64 {
        match self {
            Self::Share(share) => share,
            Self::Games(games) => games.share(),
        }
    }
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
        found
            .warnings
            .extend(rows.last().and_then(|row| reader.doubtful_comment(Some(row.0.len()))));
        if list::is_evident(&rows) || !matrix::read(&rows, &mut found) {
            list::read(&rows, &mut found)?;
        }
        let entries = pool::pool(&mut found);
        found.warn_of_twins();
        let Found { names, mistakes, warnings, .. } = found;
        Error::check(mistakes)?;
        if entries.is_empty() {
            return Err(source.error(Span::default(), "this table holds no results").into());
        }
        Ok(Self { roster: Roster::of_names(names)?, entries, warnings, source })
    }

    /// Everyone that the table names, in the order in which it first does.
    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    /// Each of the table's names in `roster`, whatever its case, accents' encoding and spaces.
    pub(crate) fn ids_in(&self, roster: &Roster) -> Vec<Option<SpeciesId>> {
        let keys: FxHashMap<_, _> =
            roster.ids().map(|id| (name_key(roster.name(id)), id)).collect();
        let id = |name: &String| roster.get(name).or_else(|| keys.get(&name_key(name)).copied());
        self.roster.names().iter().map(id).collect()
    }

    /// The shares among the entrants of `roster`, which are matched by name. It may have columns,
    /// and may leave out some of the table's names.
    ///
    /// Counted shares have their [errors](Matchups::error), and those of pairs that never met are
    /// [estimated](Matchups::is_estimated) from the whole table. [`Matchups::warnings`] says that,
    /// and what was assumed in reading it.
    pub fn matchups(&self, roster: &Roster) -> Result<Matchups> {
        let (mut pairs, mut places) = (Pairs::new(roster)?, vec![None; roster.names().len()]);
        for (at, id) in self.ids_in(roster).into_iter().enumerate() {
            id.into_iter().for_each(|id| places[id.index()] = Some(at));
        }
        let places = Error::all(roster.ids().map(|id| {
            let (table, name) = (self.source.name(), roster.name(id));
            places[id.index()]
                .ok_or_else(|| Error::input(format!("`{table}` does not name `{name}`")))
        }))?;
        let (mut strengths, mut unmet, mut unlinked) = (None, Unmet::default(), Unmet::default());
        let (mut doubts, mut is_sampled) = (Vec::new(), false);
        for (one, other) in (0..places.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let pair = [places[one], places[other]];
            let found = self.entries.binary_search_by_key(&pair_key(pair), |it| pair_key(it.pair));
            let error = if let Ok(at) = found {
                let Entry { pair: given, figure, .. } = self.entries[at];
                let [first, second] = if given == pair { [one, other] } else { [other, one] };
                pairs.give(first, second, figure.share());
                if let Figure::Games(games) = figure { games.error() } else { 0.0 }
            } else {
                let fit = || Strengths::fit(self.roster.names().len(), &self.entries);
                let strengths = strengths.get_or_insert_with(fit);
                let [share, error] = strengths.estimate(pair);
                pairs.give(one, other, share);
                unmet.add([one, other]);
                if !strengths.are_linked(pair) {
                    unlinked.add([one, other]);
                }
                error
            };
            is_sampled |= error > 0.0;
            doubts.push(Doubt {
                error: error as f32,
                unfinished: 0.0,
                is_estimated: found.is_err(),
            });
        }
        let mut warnings = self.warnings.clone();
        warnings.extend(unmet.describe(roster).map(|(count, example)| {
            Diagnostic::warning(format!(
                "{count} of {} pairs never met, such as {example}; their shares are estimated from the other results (Bradley–Terry)",
                doubts.len()
            ))
        }));
        if unmet.0 > 0 && self.entries.iter().any(|it| matches!(it.figure, Figure::Share(_))) {
            let message =
                "the shares that are given have no counts of games, and are taken as exact";
            warnings.push(
                Diagnostic::warning(message).help("with a column `games`, they get bounds too"),
            );
        }
        warnings.extend(unlinked.describe(roster).map(|(count, example)| {
            Diagnostic::warning(format!(
                "no chain of games links {count} of those pairs, such as {example}; each group is taken to be as strong as the others"
            ))
        }));
        let matchups = pairs.finish(roster, &|_, _, error| error)?.with_warnings(warnings);
        let mut doubts = doubts.into_iter();
        let next = |_, _| doubts.next().expect("they are in the same order");
        Ok(if is_sampled { matchups.with_doubts(next) } else { matchups })
    }
}

/// Some pairs without a result: how many, and the first.
#[derive(Default)]
struct Unmet(usize, Option<[usize; 2]>);

impl Unmet {
    fn add(&mut self, pair: [usize; 2]) {
        *self = Self(self.0 + 1, self.1.or(Some(pair)));
    }

    fn describe(&self, roster: &Roster) -> Option<(usize, String)> {
        let [one, other] = self.1?.map(|at| &roster.names()[at]);
        Some((self.0, format!("`{one}` and `{other}`")))
    }
}

/// The same for both orders of a pair.
fn pair_key([one, other]: [usize; 2]) -> [usize; 2] {
    [one.max(other), one.min(other)]
}

/// A name without what a web page adds unseen: other spaces than the plain one, and marks of no width.
fn clean_name(name: &str) -> String {
    let name = name.replace(['\u{200b}', '\u{200e}', '\u{200f}', '\u{feff}', '\u{ad}'], "");
    Vec::from_iter(name.split_whitespace()).join(" ")
}

/// The same for all spellings of a name that look alike, or differ only in case.
fn name_key(name: &str) -> String {
    if name.is_ascii() && !name.contains(['\t', '\n']) && !name.contains("  ") {
        return name.trim().to_ascii_lowercase();
    }
    String::from_iter(clean_name(name).nfkc()).to_lowercase().replace('’', "'")
}

/// A few texts for a message.
fn quoted<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    const MOST: usize = 8;
    let all = Vec::from_iter(texts);
    let more =
        if all.len() > MOST { format!(" and {} more", all.len() - MOST) } else { String::new() };
    format!("`{}`{more}", all[..all.len().min(MOST)].join("`, `"))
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
    /// By [`name_key`].
    positions: FxHashMap<String, usize>,
    entries: Vec<Entry>,
    evidence: pool::Evidence,
    mistakes: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl<'s> Found<'s> {
    fn new(source: &'s Source) -> Self {
        let (names, positions, entries, evidence, mistakes, warnings) = Default::default();
        Self { source, names, positions, entries, evidence, mistakes, warnings }
    }

    fn name(&mut self, name: &str) -> usize {
        *self.positions.entry(name_key(name)).or_insert_with(|| {
            self.names.push(clean_name(name));
            self.names.len() - 1
        })
    }

    /// A slip in a name makes a new entrant, whose missing pairs are then estimated.
    fn warn_of_twins(&mut self) {
        let mut seen = FxHashMap::default();
        let twins = self.names.iter().filter_map(|name| {
            let key = name_key(name).replace([' ', '.', ',', '-', '_', '/', '\''], "");
            Some([seen.insert(key, name)?, name])
        });
        self.warnings.extend(twins.take(MOST_MISTAKES).map(|[one, other]| {
            Diagnostic::warning(format!("`{one}` and `{other}` are read as two entrants"))
                .help("if they are one, spell them alike")
        }));
    }

    fn names_of(&self, pair: [usize; 2]) -> [&str; 2] {
        pair.map(|at| self.names[at].as_str())
    }

    /// A cell as the table has it, for a message.
    fn quote(&self, span: Span) -> String {
        format!("`{}`", self.source.slice(span).trim_matches(['"', ' ']))
    }

    fn report(&mut self, mistake: Diagnostic) {
        if self.mistakes.len() < MOST_MISTAKES {
            self.mistakes.push(mistake);
        }
    }

    fn mistake(&mut self, span: Span, message: String) {
        self.report(self.source.error(span, message));
    }

    /// Says how something was read that could be read otherwise.
    fn assume(&mut self, span: Span, message: String, help: &str) {
        self.warnings.push(self.source.warning(span, message).help(help));
    }

    /// What a cell that is not blank says. One for a self-match may hold anything.
    fn written(&mut self, row: &Row, column: usize, pair: [usize; 2]) -> Option<Written> {
        let text = row.text(column);
        let written = Written::read(text);
        if written.is_none() && pair[0] != pair[1] {
            let message =
                format!("expected a share or a result, such as 0.55, 55%, 6-4 or W, not `{text}`");
            let error = self.source.error(row.span(column), message);
            let help =
                "a spreadsheet turns 6-4 into a date, unless the cells are formatted as text";
            self.report(if written::is_date(text) { error.help(help) } else { error });
        }
        written
    }
}
