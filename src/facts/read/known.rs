//! Splits a cell that holds several names, given the names that exist.

use super::sheet::{is_nothing, items};
use crate::facts::place::Name;
use rustc_hash::FxHashSet;

/// How many places in a cell are tried as the gap between two names.
const MOST_CUTS: usize = 16;

/// Names, in lower case, that a cell may hold whole even if they look like a list or like nothing.
pub(super) struct Known(FxHashSet<String>);

impl Known {
    pub(super) fn of<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        Self(names.map(str::to_lowercase).collect())
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.contains(&name.to_lowercase())
    }

    /// The two names in `Fire Flying`, `Fire-Flying` or `Fire & Flying`, or else `item` alone.
    /// A name may itself hold such a mark, so the cut is where most of the halves are known.
    pub(super) fn pair<'s>(&self, item: Name<'s>) -> Vec<Name<'s>> {
        let is_mark = |c: char| c.is_whitespace() || "-–+&·\\".contains(c);
        let text = &*item.value;
        let cuts = text.match_indices(is_mark).take(MOST_CUTS).map(|(at, _)| {
            let second = text[at..].trim_start_matches(is_mark);
            [text[..at].trim_end_matches(is_mark), second.strip_prefix("and ").unwrap_or(second)]
        });
        let scored = cuts.map(|halves| (halves.iter().filter(|h| self.has(h)).count(), halves));
        match scored.max_by_key(|&(known, _)| known) {
            Some((1.., halves)) if !self.has(text) => {
                let halves = halves.into_iter().filter(|half| self.has(half) || !is_nothing(half));
                halves.map(|half| item.with(half.to_owned().into())).collect()
            }
            _ => vec![item],
        }
    }

    pub(super) fn split<'s>(&self, cell: Name<'s>) -> Vec<Name<'s>> {
        match &*cell.value {
            text if self.has(text) => vec![cell],
            text if is_nothing(text) => Vec::new(),
            _ => {
                let says_something =
                    |item: &Name| self.has(&item.value) || !is_nothing(&item.value);
                items(&cell).into_iter().filter(says_something).collect()
            }
        }
    }
}
