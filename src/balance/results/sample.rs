//! The headings and first rows of a list, and which two of its columns hold the names.

use super::heading::{Heading, Side};
use super::written::Written;
use super::{Row, name_key};
use crate::facts::is_nothing;
use crate::table;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;

/// How many rows show what the columns hold.
const SAMPLE: usize = 2_000;

/// How many columns may be those of the names.
const MOST_CANDIDATES: usize = 50;

/// The two sides of `Mill vs Ramp`.
pub(super) fn split_versus(text: &str) -> Option<[&str; 2]> {
    let marks = [" vs ", " vs. ", " Vs ", " Vs. ", " VS ", " v ", " versus "];
    marks.iter().find_map(|mark| text.split_once(mark)).map(Into::into)
}

pub(super) struct Sample<'a> {
    headings: Vec<(usize, Heading)>,
    pub rows: &'a [Row<'a>],
}

impl<'a> Sample<'a> {
    pub fn new(header: &Row, rows: &'a [Row<'a>]) -> Self {
        let headings = header.filled().map(|at| (at, Heading::new(header.text(at)))).collect();
        Self { headings, rows: &rows[..rows.len().min(SAMPLE)] }
    }

    /// The other columns that have a heading.
    pub fn beside(&self, names: [usize; 2]) -> impl Iterator<Item = usize> {
        self.headings.iter().map(|(at, _)| *at).filter(move |at| !names.contains(at))
    }

    pub fn heading(&self, column: usize) -> &Heading {
        &self.headings.iter().find(|(at, _)| *at == column).expect("it has a heading").1
    }

    pub fn cells(&self, at: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(move |row| row.text(at)).filter(|text| !is_nothing(text))
    }

    /// Whether most cells of a column pass.
    pub fn holds_mostly(&self, at: usize, test: impl Fn(&str) -> bool) -> bool {
        2 * self.cells(at).filter(|text| test(text)).count() > self.cells(at).count()
    }

    /// The two columns that look most like each other's opponents, the first side first.
    pub fn names(&self) -> Option<[usize; 2]> {
        let has_loser = self.headings.iter().any(|(_, it)| it.has("loser losing"));
        let free = self.headings.iter().filter(|(at, heading)| {
            let is_figure = || self.holds_mostly(*at, |text| Written::read(text).is_some());
            let is_verdict = heading.has("winner winning victor") && !has_loser;
            !(is_verdict || (heading.holds_alone().is_some() && is_figure()))
        });
        let sets = free.take(MOST_CANDIDATES).map(|(at, heading)| {
            let texts: FxHashSet<_> = self.cells(*at).map(name_key).collect();
            (*at, heading, texts.iter().any(|text| table::number(text).is_none()), texts)
        });
        let sets = Vec::from_iter(sets.filter(|it| !it.3.is_empty()));
        let pairs =
            sets.iter().enumerate().flat_map(|(at, a)| sets[at + 1..].iter().map(move |b| (a, b)));
        let best = pairs.min_by_key(|(a, b)| {
            let (common, are_twins) = (a.3.intersection(&b.3).count(), a.1.is_twin_of(b.1));
            let both = |test: fn(&Heading) -> bool| u8::from(test(a.1)) + u8::from(test(b.1));
            let (texts, background) = (u8::from(a.2) + u8::from(b.2), both(Heading::is_background));
            let are_names = texts == 2 && background == 0;
            Reverse((are_names, common > 0, are_twins, texts, both(Heading::is_pick), common))
        });
        let joined =
            sets.iter().find(|it| self.holds_mostly(it.0, |text| split_versus(text).is_some()));
        match (best, joined) {
            (best, Some(it)) if best.is_none_or(|(a, b)| a.3.is_disjoint(&b.3)) => Some([it.0; 2]),
            (best, _) => {
                let (a, b) = best?;
                let place = |side| {
                    [Some(Side::First), None, Some(Side::Second)].iter().position(|it| *it == side)
                };
                // `Away, Home, 3-1` has its score in the order of its columns.
                let is_turned = place(b.1.side()) < place(a.1.side()) && !a.1.has("away visitor");
                Some(if is_turned { [b.0, a.0] } else { [a.0, b.0] })
            }
        }
    }
}
