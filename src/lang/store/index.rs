//! A set of rows, grouped by every column but the leaf.
//!
//! Invariant: no group is empty, so finding a key proves that some row has it. Groups keep their
//! numbers while rows are only added.

use super::{Keys, Set, Word};

#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    leaf: usize,
    keys: Keys,
    sets: Vec<Set>,
    len: usize,
    set_bytes: usize,
}

impl Index {
    /// An empty index of rows that have `width` columns, at least one.
    pub fn new(width: usize, leaf: usize) -> Self {
        Self { leaf, keys: Keys::new(width - 1), ..Self::default() }
    }

    /// An empty index of the same shape, with room for `groups`.
    pub fn emptied(&self, groups: usize) -> Self {
        let keys = Keys::with_capacity(self.keys.width(), groups);
        Self { leaf: self.leaf, keys, sets: Vec::with_capacity(groups), len: 0, set_bytes: 0 }
    }

    /// The same rows, grouped for another leaf.
    pub fn regrouped(&self, leaf: usize) -> Self {
        let mut other = Self::new(self.width(), leaf);
        other.absorb(self);
        other
    }

    pub fn width(&self) -> usize {
        self.keys.width() + 1
    }

    pub fn leaf(&self) -> usize {
        self.leaf
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn bytes(&self) -> usize {
        self.keys.bytes() + size_of::<Set>() * self.sets.capacity() + self.set_bytes
    }

    pub fn groups(&self) -> usize {
        self.sets.len()
    }

    #[inline(always)]
    pub fn group(&self, number: usize) -> (&[Word], &Set) {
        (self.keys.get(number), &self.sets[number])
    }

    #[inline(always)]
    pub fn find(&self, key: &[Word]) -> Option<&Set> {
        self.keys.find(key).map(|number| &self.sets[number])
    }

    /// Every word in any row, some of them more than once.
    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.keys.words().iter().copied().chain(self.sets.iter().flat_map(Set::iter))
    }

    #[inline(always)]
    fn push(&mut self, key: &[Word], set: Set) {
        self.len += set.len();
        self.set_bytes += set.heap_bytes();
        self.keys.push(key);
        self.sets.push(set);
    }

    #[inline(always)]
    fn change<T>(&mut self, number: usize, change: impl FnOnce(&mut Set) -> T) -> T {
        let set = &mut self.sets[number];
        let (len, bytes) = (set.len(), set.heap_bytes());
        let result = change(set);
        self.len = self.len + set.len() - len;
        self.set_bytes = self.set_bytes + set.heap_bytes() - bytes;
        result
    }

    #[inline(always)]
    pub fn add(&mut self, key: &[Word], leaf: Word) {
        match self.keys.find(key) {
            Some(number) => _ = self.change(number, |set| set.insert(leaf)),
            None => self.push(key, Set::one(leaf)),
        }
    }

    /// Adds a row for each of `leaves` that is not in `except`.
    #[inline(always)]
    pub fn add_all(&mut self, key: &[Word], leaves: &Set, except: &Set) {
        if leaves.is_subset(except) {
            return;
        }
        match self.keys.find(key) {
            Some(number) => self.change(number, |set| set.add_all(leaves, except)),
            None if except.len() == 0 || leaves.len() == 1 => self.push(key, leaves.clone()),
            None => {
                let mut set = Set::EMPTY;
                set.add_all(leaves, except);
                self.push(key, set);
            }
        }
    }

    /// Makes `leaf` the one member of its group, unless the group has one that it does not beat.
    #[inline(always)]
    pub fn improve(&mut self, key: &[Word], leaf: Word, beats: impl FnOnce(Word) -> bool) {
        match self.keys.find(key) {
            Some(number) if self.sets[number].only().is_some_and(beats) => {
                self.sets[number] = Set::one(leaf);
            }
            Some(_) => {}
            None => self.push(key, Set::one(leaf)),
        }
    }

    /// Calls `use_row` with the key and the leaf of a whole row.
    #[inline(always)]
    fn split<T>(leaf: usize, row: &[Word], use_row: impl FnOnce(&[Word], Word) -> T) -> T {
        match (leaf, row) {
            (0, [word, key @ ..]) => use_row(key, *word),
            (_, [key @ .., word]) if leaf == key.len() => use_row(key, *word),
            _ => use_row(&[&row[..leaf], &row[leaf + 1..]].concat(), row[leaf]),
        }
    }

    pub fn contains(&self, row: &[Word]) -> bool {
        Self::split(self.leaf, row, |key, leaf| {
            self.find(key).is_some_and(|set| set.contains(leaf))
        })
    }

    /// Adds a whole row, and says whether it is new.
    pub fn insert(&mut self, row: &[Word]) -> bool {
        let before = self.len;
        Self::split(self.leaf, row, |key, leaf| with_width!(key, self.add(key, leaf)));
        self.len > before
    }

    /// Removes a whole row, and says whether it was there.
    pub fn remove(&mut self, row: &[Word]) -> bool {
        Self::split(self.leaf, row, |key, leaf| {
            let Some(number) = self.keys.find(key) else { return false };
            let removed = self.change(number, |set| set.remove(leaf));
            if self.sets[number].len() == 0 {
                self.set_bytes -= self.sets.swap_remove(number).heap_bytes();
                self.keys.swap_remove(number);
            }
            removed
        })
    }

    /// Calls `visit` with every whole row.
    pub fn for_each_row(&self, mut visit: impl FnMut(&[Word])) {
        let mut row = vec![Word::NONE; self.width()];
        for number in 0..self.groups() {
            let (key, set) = self.group(number);
            for (position, &word) in key.iter().enumerate() {
                row[position + usize::from(position >= self.leaf)] = word;
            }
            for leaf in set.iter() {
                row[self.leaf] = leaf;
                visit(&row);
            }
        }
    }

    /// Adds every row of `other`, whatever its leaf.
    pub fn absorb(&mut self, other: &Self) {
        if self.leaf == other.leaf {
            for (number, set) in other.sets.iter().enumerate() {
                let key = other.keys.get(number);
                match set.only() {
                    Some(leaf) => with_width!(key, self.add(key, leaf)),
                    None => with_width!(key, self.add_all(key, set, &Set::EMPTY)),
                }
            }
        } else {
            let (mut key, leaf) = (vec![Word::NONE; self.keys.width()], self.leaf);
            other.for_each_row(|row| {
                for (position, word) in key.iter_mut().enumerate() {
                    *word = row[position + usize::from(position >= leaf)];
                }
                let key = &key[..];
                with_width!(key, self.add(key, row[leaf]));
            });
        }
    }

    /// Offers every row of `other`, which has the same leaf, to [`Self::improve`].
    pub fn absorb_best(&mut self, other: &Self, beats: impl Fn(Word, Word) -> bool) {
        for (number, set) in other.sets.iter().enumerate() {
            let key = other.keys.get(number);
            for leaf in set.iter() {
                with_width!(key, self.improve(key, leaf, |old| beats(leaf, old)));
            }
        }
    }

    /// Removes every row. Room is kept only in proportion to what was used, so that clearing
    /// after each small round does not pay for one large round long ago.
    pub fn clear(&mut self) {
        if self.sets.capacity() > 8 * self.groups() + 64 {
            *self = self.emptied(self.groups());
        }
        self.keys.clear();
        self.sets.clear();
        (self.len, self.set_bytes) = (0, 0);
    }
}

/// Evaluates an expression once for each common length of `key`, so that each copy is unrolled.
macro_rules! with_width {
    ($key:ident, $use_key:expr) => {
        match $key.len() {
            1 => $use_key,
            2 => $use_key,
            _ => $use_key,
        }
    };
}
use with_width;
