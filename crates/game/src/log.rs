//! A row for each play of a simulation. Each thread writes on a page of its own.

use crate::rules::Rules;
use crate::setup::locked;
use crate::state::{State, Token};
use crate::{Result, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Mutex;

/// What a number in a [`Record`] says. It prints as `score(ann)`, `drew(ann, ogre)`,
/// `first drew(ann, ogre)` or `gold(ann)`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Heading {
    /// The score of a player.
    Score(Value),
    /// In how many ticks the fact of an event held.
    Times(Value),
    /// When it first did.
    First(Value),
    /// The last value of a measure, which is named with its key.
    Measure(Value),
}

impl std::fmt::Display for Heading {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Score(who) => write!(f, "score({who})"),
            Self::Times(fact) | Self::Measure(fact) => write!(f, "{fact}"),
            Self::First(fact) => write!(f, "first {fact}"),
        }
    }
}

/// One play, as [`Game::simulate_logged`](crate::Game::simulate_logged) hands it over.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Record<'a> {
    /// Its number, from 1.
    pub number: u64,
    /// Its length, in ticks or by the clock.
    pub length: u64,
    /// Whether it came to an end. Only then has it scores.
    pub is_finished: bool,
    /// Its numbers, each with the place of its heading.
    #[doc(hidden)]
    pub cells: &'a [(usize, f64)],
    /// The headings so far. They keep their places.
    #[doc(hidden)]
    pub headings: &'a [Heading],
}

impl Record<'_> {
    /// Its scores, the events that held in it and the measures that it ended with, in no order.
    pub fn figures(&self) -> impl Iterator<Item = (&Heading, f64)> {
        self.cells.iter().map(|&(at, number)| (&self.headings[at], number))
    }
}

/// Takes the rows of a log.
pub(super) type Reader<'a> = dyn FnMut(&Record) -> Result<()> + 'a;

/// The headings of all pages, and the place of each.
#[derive(Default)]
pub(super) struct Headings(Mutex<(Vec<Heading>, BTreeMap<Heading, usize>)>);

pub(super) struct Page<'a> {
    headings: &'a Headings,
    /// The places of the scores, under the engine's tokens of one generation.
    scores: (u64, FxHashMap<Token, usize>),
    pub cells: Vec<(usize, f64)>,
    /// For each play its number, length and whether it is over, and where its cells end.
    rows: Vec<((u64, u64, bool), usize)>,
}

impl<'a> Page<'a> {
    pub fn new(headings: &'a Headings) -> Self {
        Self { headings, scores: Default::default(), cells: Vec::new(), rows: Vec::new() }
    }

    pub fn place(&self, heading: Heading) -> usize {
        let (all, places) = &mut *locked(&self.headings.0);
        *places.entry(heading).or_insert_with_key(|heading| {
            all.push(heading.clone());
            all.len() - 1
        })
    }

    pub fn end_row(&mut self, engine: &Rules, scores: &[(Token, f64)], play: (u64, u64, bool)) {
        if self.scores.0 != engine.ticker.generation() {
            self.scores = (engine.ticker.generation(), FxHashMap::default());
        }
        for &(who, score) in scores {
            let known = self.scores.1.get(&who).copied();
            let place = known.unwrap_or_else(|| self.place(Heading::Score(engine.value(who))));
            self.scores.1.insert(who, place);
            self.cells.push((place, score));
        }
        self.rows.push((play, self.cells.len()));
    }
}

/// Hands over the rows of some pages from the play `next` on, as far as none is missing, and empties them.
pub(super) fn hand_over(
    pages: &mut [&mut Page],
    next: &mut u64,
    reader: &mut Reader,
) -> Result<()> {
    let (headings, mut records) = (&locked(&pages[0].headings.0).0, Vec::new());
    for page in pages.iter() {
        let mut start = 0;
        for &((number, length, is_finished), end) in &page.rows {
            let cells = &page.cells[std::mem::replace(&mut start, end)..end];
            records.push(Record { number: number + 1, length, is_finished, cells, headings });
        }
    }
    records.sort_by_key(|record| record.number);
    for record in records {
        if record.number == *next + 1 {
            reader(&record)?;
            *next += 1;
        }
    }
    for page in pages {
        page.rows.clear();
        page.cells.clear();
    }
    Ok(())
}
