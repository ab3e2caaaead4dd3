//! The answers of a call that is not finished: distinct, in order of arrival, the beaten struck out.

use crate::rule::Best;
use crate::store::{Keys, Values, Word};

#[derive(Default)]
pub(super) struct Partial {
    width: usize,
    words: Vec<Word>,
    /// For each answer: the attempt that found it, and the rule, or [`BEATEN`].
    origins: Vec<(u64, u32)>,
    /// Each answer, or under a mark its other columns, with the number of the answer that stands.
    standing: Keys<1>,
    /// The open calls that have read these answers.
    pub readers: Vec<u32>,
    /// Whether a call that this one reads has new answers.
    pub stale: bool,
    /// The last attempt at this call that met no unknown call. It saw all that came before it.
    pub seen: u64,
}

const BEATEN: u32 = u32::MAX;

/// What became of an answer.
pub(super) enum Added {
    New,
    Known,
    /// Under a mark: it met this rule's answer in its place, and the better of the two stands.
    Clash {
        other: Word,
        rule: u32,
    },
}

impl Partial {
    /// For answers of `width` columns, of which one is marked if `marked`.
    pub fn new(width: usize, marked: bool) -> Self {
        Self { width, standing: Keys::new(width - usize::from(marked)), ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.origins.len()
    }

    /// The answer of this number, unless it was beaten.
    pub fn get(&self, number: usize) -> Option<&[Word]> {
        (self.origins[number].1 != BEATEN).then(|| &self.words[number * self.width..][..self.width])
    }

    /// The number of the first answer that was found in this attempt or later.
    pub fn since(&self, attempt: u64) -> usize {
        self.origins.partition_point(|&(found, _)| found < attempt)
    }

    pub fn add(
        &mut self,
        row: &[Word],
        origin: (u64, u32),
        mark: Option<(usize, Best)>,
        values: &Values,
    ) -> Added {
        let unmarked = mark.map(|(column, _)| [&row[..column], &row[column + 1..]].concat());
        let (key, number) = (unmarked.as_deref().unwrap_or(row), Word(self.len() as u32));
        let added = match (self.standing.find(key), mark) {
            (None, _) => {
                self.standing.push(key, [number]);
                Added::New
            }
            (Some(_), None) => return Added::Known,
            (Some(group), Some((column, best))) => {
                let old = self.standing.extra(group)[0].0 as usize;
                let (other, rule) = (self.words[old * self.width + column], self.origins[old].1);
                if other == row[column] {
                    return Added::Known;
                } else if !best.beats(values, row[column], other) {
                    return Added::Clash { other, rule };
                }
                (self.origins[old].1, *self.standing.extra_mut(group)) = (BEATEN, [number]);
                Added::Clash { other, rule }
            }
        };
        self.words.extend_from_slice(row);
        self.origins.push(origin);
        added
    }
}
