//! A set of rows, grouped by every column but the leaf.
//!
//! A lone leaf is stored right after its key, so a relation in which the key decides the leaf is
//! just a flat table. Invariant: no group is empty, so finding a key proves that some row has it.
//! An index may have [`layers`]; only those methods that take whole rows or indexes can change one.

mod bulk;
mod layers;

use super::{Keys, Leaves, Set, Word, with_width};

#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    leaf: usize,
    /// The word after a key is its leaf, or from [`Word::UNUSED`] on the number of its set.
    keys: Keys<1>,
    sets: Vec<Set>,
    /// The sets that removals have left empty.
    spare: Vec<u32>,
    len: usize,
    set_bytes: usize,
    under: Option<Box<layers::Under>>,
}

#[inline(always)]
fn set_number(word: Word) -> Option<usize> {
    word.0.checked_sub(Word::UNUSED).map(|number| number as usize)
}

impl Index {
    /// An empty index of rows that have `width` columns, at least one.
    pub fn new(width: usize, leaf: usize) -> Self {
        Self { leaf, keys: Keys::new(width - 1), ..Self::default() }
    }

    /// An empty index of the same shape, with room for `groups`.
    pub fn emptied(&self, groups: usize) -> Self {
        Self { leaf: self.leaf, keys: self.bulk().keys.emptied(groups), ..Self::default() }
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
        let own =
            |it: &Self| it.keys.bytes() + size_of::<Set>() * it.sets.capacity() + it.set_bytes;
        self.layers().map(own).sum()
    }

    #[inline(always)]
    pub fn groups(&self) -> usize {
        self.under.as_ref().map_or(self.keys.len(), |under| under.groups)
    }

    /// At least the number of leaves in the largest group.
    pub fn largest(&self) -> usize {
        self.layers().flat_map(|layer| &layer.sets).map(Set::len).max().unwrap_or(1)
    }

    #[inline(always)]
    fn leaves(&self, group: usize) -> Leaves<'_> {
        let [word] = self.keys.extra(group);
        self.leaves_at(word)
    }

    /// The leaves that the word after a key stands for, and none for [`Word::NONE`].
    #[inline(always)]
    fn leaves_at(&self, word: Word) -> Leaves<'_> {
        let set = self.sets.get(word.0.wrapping_sub(Word::UNUSED) as usize);
        let one = if word.0 < Word::UNUSED { word } else { Word::NONE };
        Leaves { one, set: set.unwrap_or(Leaves::NONE.set) }
    }

    #[inline(always)]
    pub fn group(&self, number: usize) -> (&[Word], Leaves<'_>) {
        let flat = self.flat();
        (flat.keys.get(number), flat.leaves(number))
    }

    /// The number of the group that has this key.
    #[inline(always)]
    pub fn number(&self, key: &[Word]) -> Option<usize> {
        self.flat().keys.find(key)
    }

    #[inline(always)]
    pub fn find(&self, key: &[Word]) -> Option<Leaves<'_>> {
        if self.under.is_some() {
            return self.find_in_layers(key);
        }
        self.keys.find(key).map(|group| self.leaves(group))
    }

    /// As [`Self::find`], trying first the groups that follow the one found last.
    #[inline(always)]
    pub fn find_near(&self, key: &[Word], finger: &mut usize) -> Option<Leaves<'_>> {
        if self.under.is_some() {
            return self.find_in_layers(key);
        }
        self.keys.find_near(key, finger).map(|group| self.leaves(group))
    }

    /// Every word in any row, some of them more than once, and perhaps some of older versions.
    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.layers().flat_map(|layer| {
            let flat =
                layer.keys.words().iter().copied().filter(|&word| set_number(word).is_none());
            flat.chain(layer.sets.iter().flat_map(Set::iter))
        })
    }

    /// Stores a set, and gives the word that stands for it.
    fn keep(&mut self, set: Set) -> Word {
        self.set_bytes += set.heap_bytes();
        let number = self.spare.pop().unwrap_or_else(|| {
            self.sets.push(Set::EMPTY);
            self.sets.len() as u32 - 1
        });
        self.sets[number as usize] = set;
        Word(Word::UNUSED + number)
    }

    /// Changes a group's leaves as a set, which they become if they are not one.
    #[inline(always)]
    fn change<T>(&mut self, group: usize, change: impl FnOnce(&mut Set) -> T) -> T {
        let [mut word] = self.keys.extra(group);
        if set_number(word).is_none() {
            word = self.keep(Set::one(word));
            *self.keys.extra_mut(group) = [word];
        }
        let set = &mut self.sets[(word.0 - Word::UNUSED) as usize];
        let (len, bytes) = (set.len(), set.heap_bytes());
        let result = change(set);
        self.len = self.len + set.len() - len;
        self.set_bytes = self.set_bytes + set.heap_bytes() - bytes;
        result
    }

    #[inline(always)]
    pub fn add(&mut self, key: &[Word], leaf: Word) {
        debug_assert!(self.under.is_none(), "a layer takes only whole rows");
        match self.keys.find_or_push(key, [leaf]) {
            Some(group) if self.keys.extra(group) == [leaf] => {}
            Some(group) => self.add_to(group, leaf),
            None => self.len += 1,
        }
    }

    #[inline(never)]
    fn add_to(&mut self, group: usize, leaf: Word) {
        let set = set_number(self.keys.extra(group)[0]).map(|number| &mut self.sets[number]);
        match set.and_then(|set| set.insert_in_place(leaf)) {
            Some(new) => self.len += usize::from(new),
            None => self.grow(group, leaf),
        }
    }

    #[inline(never)]
    fn grow(&mut self, group: usize, leaf: Word) {
        self.change(group, |set| set.insert(leaf));
    }

    /// Adds a row for each of `leaves` that is not in `except`.
    #[inline(always)]
    pub fn add_all(&mut self, key: &[Word], leaves: Leaves, except: Leaves) {
        match (leaves.only(), leaves.set.few()) {
            (Some(leaf), _) if except.contains(leaf) => {}
            (Some(leaf), _) => self.add(key, leaf),
            (None, Some(few)) => {
                let fresh = few.iter().filter(|&&leaf| !except.contains(leaf));
                fresh.for_each(|&leaf| self.add(key, leaf));
            }
            (None, None) => self.add_set(key, leaves.set, except),
        }
    }

    #[inline(never)]
    fn add_set(&mut self, key: &[Word], leaves: &Set, except: Leaves) {
        let except = match except.only() {
            Some(leaf) => &Set::one(leaf),
            None => except.set,
        };
        if leaves.is_subset(except) {
            return;
        }
        if let Some(group) = self.keys.find(key) {
            return self.change(group, |set| set.add_all(leaves, except));
        }
        let set = leaves.without(except);
        self.len += set.len();
        let word = if let Some(&[leaf]) = set.few() { leaf } else { self.keep(set) };
        self.keys.push(key, [word]);
    }

    /// Makes `leaf` the one member of its group, unless the group has one that it does not beat.
    #[inline(always)]
    pub fn improve(&mut self, key: &[Word], leaf: Word, beats: impl FnOnce(Word) -> bool) {
        match self.keys.find_or_push(key, [leaf]) {
            Some(group) if self.leaves(group).only().is_some_and(beats) => {
                *self.keys.extra_mut(group) = [leaf];
            }
            Some(_) => {}
            None => self.len += 1,
        }
    }

    /// Calls `use_row` with the key and the leaf of a whole row.
    #[inline(always)]
    fn split<T>(leaf: usize, row: &[Word], use_row: impl FnOnce(&[Word], Word) -> T) -> T {
        let joined;
        let key = match row {
            [_, key @ ..] if leaf == 0 => key,
            [key @ .., _] if leaf == key.len() => key,
            _ => {
                joined = [&row[..leaf], &row[leaf + 1..]].concat();
                &joined
            }
        };
        use_row(key, row[leaf])
    }

    pub fn contains(&self, row: &[Word]) -> bool {
        Self::split(self.leaf, row, |key, leaf| {
            self.find(key).is_some_and(|set| set.contains(leaf))
        })
    }

    /// Adds a whole row, and says whether it is new.
    pub fn insert(&mut self, row: &[Word]) -> bool {
        let before = self.len;
        Self::split(self.leaf, row, |key, leaf| match self.under {
            None => with_width!(key, self.add(key, leaf)),
            Some(_) => self.add_in_layer(key, leaf),
        });
        self.len > before
    }

    /// Calls `visit` with every whole row.
    #[inline(always)]
    pub fn for_each_row(&self, mut visit: impl FnMut(&[Word])) {
        let flat = self.flat();
        if flat.sets.is_empty() && self.leaf + 1 == self.width() {
            return flat.keys.words().chunks(self.width()).for_each(visit);
        }
        let mut row = vec![Word::NONE; self.width()];
        for number in 0..self.groups() {
            let (key, leaves) = self.group(number);
            for (position, &word) in key.iter().enumerate() {
                row[position + usize::from(position >= self.leaf)] = word;
            }
            for leaf in leaves.iter() {
                row[self.leaf] = leaf;
                visit(&row);
            }
        }
    }

    /// Adds every row of `other`, whatever its leaf.
    pub fn absorb(&mut self, other: &Self) {
        self.flatten();
        if self.leaf == other.leaf {
            let mut finger = 0;
            for number in 0..other.groups() {
                self.warm_for(other, number);
                let (key, leaves) = other.group(number);
                with_width!(key, self.absorb_group(key, leaves, &mut finger));
            }
        } else if self.width() == 2 {
            for (key, leaves) in (0..other.groups()).map(|number| other.group(number)) {
                leaves.iter().for_each(|leaf| self.add(&[leaf], key[0]));
            }
        } else {
            let (mut key, leaf) = (vec![Word::NONE; self.keys.width()], self.leaf);
            other.for_each_row(|row| {
                for (position, word) in key.iter_mut().enumerate() {
                    *word = row[position + usize::from(position >= leaf)];
                }
                with_width!(key, self.add(&key, row[leaf]));
            });
        }
    }

    #[inline(always)]
    fn absorb_group(&mut self, key: &[Word], leaves: Leaves, finger: &mut usize) {
        match (self.keys.find_near(key, finger), leaves.only()) {
            (Some(group), Some(leaf)) if self.keys.extra(group) == [leaf] => {}
            (Some(group), Some(leaf)) => self.add_to(group, leaf),
            (Some(group), None) if leaves.len() > 1 => {
                self.change(group, |own| own.add_all(leaves.set, &Set::EMPTY));
            }
            _ => self.add_all(key, leaves, Leaves::NONE),
        }
    }

    /// Offers every row of `other`, which has the same leaf, to [`Self::improve`].
    pub fn absorb_best(&mut self, other: &Self, beats: impl Fn(Word, Word) -> bool) {
        self.flatten();
        for number in 0..other.groups() {
            self.warm_for(other, number);
            let (key, leaves) = other.group(number);
            match leaves.only() {
                Some(leaf) => with_width!(key, self.improve(key, leaf, |old| beats(leaf, old))),
                None => leaves.iter().for_each(|it| self.improve(key, it, |old| beats(it, old))),
            }
        }
    }

    /// The rows that are not in `other`, which has the same leaf.
    pub fn without(&self, other: &Self) -> Self {
        let mut rest = self.emptied(0);
        for (key, leaves) in (0..self.groups()).map(|number| self.group(number)) {
            rest.add_all(key, leaves, other.find(key).unwrap_or(Leaves::NONE));
        }
        rest
    }

    pub fn clear(&mut self) {
        self.keys.clear();
        self.sets.clear();
        self.spare.clear();
        (self.len, self.set_bytes, self.under) = (0, 0, None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Listing;
    use std::collections::BTreeSet;

    fn plain(index: &Index) -> BTreeSet<Vec<u32>> {
        let mut rows = BTreeSet::new();
        index.for_each_row(|row| assert!(rows.insert(row.iter().map(|word| word.0).collect())));
        assert_eq!(rows.len(), index.len());
        rows
    }

    #[test]
    fn every_way_in_agrees_with_a_plain_set_of_rows() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..150 {
            let width = rng.usize(1..5);
            let ranges: Vec<_> =
                (0..width).map(|_| [3, 60, 5_000, 1 << 31][rng.usize(..4)]).collect();
            let (mut index, mut expected) =
                (Index::new(width, rng.usize(..width)), BTreeSet::new());
            let words = |row: &[u32]| row.iter().copied().map(Word).collect::<Vec<_>>();
            for step in 0..400 {
                let row: Vec<_> = ranges.iter().map(|&range| rng.u32(..range)).collect();
                if rng.u32(..3) > 0 {
                    assert_eq!(index.insert(&words(&row)), expected.insert(row));
                } else {
                    let row = expected.range(row.clone()..).next().cloned().unwrap_or(row);
                    assert_eq!(index.remove(&words(&row)), expected.remove(&row));
                }
                if step == 100 {
                    if rng.bool() {
                        index.clear()
                    } else {
                        index = index.emptied(index.groups())
                    }
                    expected.clear();
                }
            }
            assert_eq!(plain(&index), expected);
            assert_eq!(plain(&index.regrouped(rng.usize(..width))), expected);

            let (mut loaded, all) =
                (index.emptied(0), Vec::from_iter(expected.iter().flatten().copied()));
            loaded.extend(&words(&all.repeat(2)));
            assert_eq!(plain(&loaded), expected);

            let mut half = index.emptied(0);
            expected.iter().filter(|_| rng.bool()).for_each(|row| _ = half.insert(&words(row)));
            let rest = index.without(&half);
            assert_eq!(plain(&rest), &expected - &plain(&half));
            let mut whole = half.clone();
            whole.absorb(&index);
            assert_eq!(plain(&whole), expected);
            if width > 1 {
                let mut listing = Listing::new(&half, &[0]);
                listing.absorb(&rest);
                let mut listed = Vec::new();
                for first in expected.iter().map(|row| row[0]).collect::<BTreeSet<_>>() {
                    let found = listing.find(&[Word(first)]).chunks(width - 1);
                    listed.extend(found.map(|row| {
                        [first].into_iter().chain(row.iter().map(|w| w.0)).collect::<Vec<_>>()
                    }));
                }
                listed.sort();
                assert!(listed.iter().eq(&expected));
            }
        }
    }
}
