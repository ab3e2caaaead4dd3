//! The leaves of one group: a lone word, or a set.

use super::set::keep_from;
use super::{Set, Word};

/// Either `one` is [`Word::NONE`] or `set` is empty. Unlike an enum, this travels in two registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leaves<'a> {
    pub(super) one: Word,
    pub(super) set: &'a Set,
}

impl<'a> Leaves<'a> {
    pub const NONE: Self = Self::many(&Set::EMPTY);

    #[inline(always)]
    pub fn one(leaf: Word) -> Self {
        Self { one: leaf, ..Self::NONE }
    }

    #[inline(always)]
    pub const fn many(set: &'a Set) -> Self {
        Self { one: Word::NONE, set }
    }

    /// The leaf of a group that never had another.
    #[inline(always)]
    pub fn only(self) -> Option<Word> {
        (self.one != Word::NONE).then_some(self.one)
    }

    /// The set of any other group.
    #[inline(always)]
    pub fn set(self) -> &'a Set {
        self.set
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.set.len() + usize::from(self.one != Word::NONE)
    }

    /// About how many rows can be visited in the time that it takes to add them all to a set.
    #[inline(always)]
    pub fn effort(self) -> usize {
        if let Set::Bits { map, .. } = self.set { map.blocks.len() / 8 } else { self.len() / 2 }
    }

    #[inline(always)]
    pub fn contains(self, word: Word) -> bool {
        self.only().map_or_else(|| self.set.contains(word), |leaf| leaf == word)
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Word> + 'a {
        self.only().into_iter().chain(self.set.iter())
    }

    pub fn to_set(self) -> Set {
        self.only().map_or_else(|| self.set.clone(), Set::one)
    }

    #[inline(always)]
    pub fn append_to(self, words: &mut Vec<Word>) {
        match self.only() {
            Some(leaf) => words.push(leaf),
            None => self.set.append_to(words),
        }
    }

    /// As [`Self::append_to`], where lone leaves and sets come in no order that could be predicted.
    #[inline(always)]
    pub fn append_evenly(self, words: &mut Vec<Word>) {
        words.push(self.one);
        words.truncate(words.len() - usize::from(self.one == Word::NONE));
        self.set.append_to(words);
    }

    /// Appends the leaves that two or more sets all have, and gives the work of that. It
    /// starts from the smallest, so that a hub costs no more than what it is joined with.
    #[inline(always)]
    pub fn common(sets: impl Iterator<Item = Self> + Clone, found: &mut Vec<Word>) -> usize {
        let (mut others, start) = (sets.clone(), found.len());
        let [mut small, mut next] = [(); 2].map(|()| others.next().expect("two or more"));
        for leaves in std::iter::once(next).chain(others.clone()) {
            if leaves.len() < small.len() {
                (small, next) = (leaves, small);
            }
        }
        let mut work = small.len();
        if let (Set::Bits { map, .. }, Set::Bits { map: other, .. }) = (small.set, next.set) {
            map.common(other, found);
            work = work.min(map.blocks.len() / 2 + found.len() - start);
        } else {
            small.append_to(found);
            keep_from(found, start, |leaf| next.contains(leaf));
        }
        if others.next().is_some() {
            keep_from(found, start, |leaf| sets.clone().all(|set| set.contains(leaf)));
        }
        work
    }
}
