//! What an aggregate or a host predicate has answered, for as long as one plan runs.

use super::ordered::SortedByInputs;
use crate::store::{Keys, Word};
use std::ops::Range;

/// A memo starts afresh at this many bytes, so that it never grows with the join around it.
const MEMO_BYTES: usize = 16 << 20;

/// The answers of one op, by its inputs.
#[derive(Default)]
pub(super) struct Memo {
    inputs: Keys,
    /// The inputs last looked for.
    pub key: Vec<Word>,
    answers: Vec<Range<usize>>,
    words: Vec<Word>,
    pub sorted: Option<Box<SortedByInputs>>,
}

impl Memo {
    /// The answers for some inputs, if they are known and it is `wanted` to tell.
    #[inline]
    pub fn recall(
        &mut self,
        key: impl Iterator<Item = Word>,
        wanted: bool,
    ) -> Option<Range<usize>> {
        self.key.clear();
        self.key.extend(key);
        if let Some(number) = self.inputs.find(&self.key).filter(|_| wanted) {
            return Some(self.answers[number].clone());
        }
        let bytes =
            self.inputs.bytes() + size_of_val(&self.words[..]) + size_of_val(&self.answers[..]);
        if !wanted || self.answers.is_empty() || bytes > MEMO_BYTES {
            self.inputs = Keys::new(self.key.len());
            self.answers.clear();
            self.words.clear();
        }
        None
    }

    /// Stores the answers for the inputs that were just looked for in vain.
    pub fn remember(&mut self, words: &[Word]) -> Range<usize> {
        let range = self.words.len()..self.words.len() + words.len();
        self.inputs.push(&self.key, []);
        self.words.extend_from_slice(words);
        self.answers.push(range.clone());
        range
    }

    /// The words of all the answers, in which those ranges lie.
    #[inline]
    pub fn words(&self) -> &[Word] {
        &self.words
    }
}
