//! Many rows at once: into an index, out of it, and from one into another.

use super::{Index, set_number};
use crate::store::gather::{BATCH, Gathered, gather};
use crate::store::{Leaves, Set, Word, with_width};

/// Pairs are gathered first if they are at least this many.
const MANY: usize = if cfg!(test) { 4 } else { 256 };

impl Index {
    /// The same rows, grouped for another leaf.
    pub fn regrouped(&self, leaf: usize) -> Self {
        let mut other = Self::new(self.width(), leaf);
        // Bitmaps are far smaller than their rows would be.
        if self.width() == 2 && (MANY..self.bytes()).contains(&self.len()) {
            other.gather_pairs(self.len(), |take| self.for_each_batch(take));
            return other;
        } else if self.width() > 2 {
            other = other.emptied(self.groups());
        }
        other.absorb(self);
        other.keys.trim();
        other
    }

    /// Adds whole rows that follow each other in `words`.
    pub fn extend(&mut self, words: &[Word]) {
        let (width, fresh) = (self.width(), self.is_empty() && self.under.is_none());
        let batches = || words.chunks(BATCH * width);
        if fresh && width == 2 && words.len() >= 2 * MANY {
            return self.gather_pairs(words.len() / 2, |take| batches().for_each(take));
        } else if fresh && width > 2 {
            // Past two columns most rows have a key of their own.
            *self = self.emptied(words.len() / width);
        }
        if self.under.is_some() || self.leaf + 1 < width {
            words.chunks(width).for_each(|row| _ = self.insert(row));
        } else {
            for rows in batches() {
                self.keys.warm(rows, width);
                for (&leaf, key) in rows.chunks_exact(width).filter_map(<[Word]>::split_last) {
                    with_width!(key, self.add(key, leaf));
                }
            }
        }
        if fresh && width > 2 {
            self.keys.trim();
        }
    }

    /// Fills an empty index of two columns. Each set is made once, in the layout that it keeps.
    fn gather_pairs(&mut self, len: usize, feed: impl Fn(&mut dyn FnMut(&[Word]))) {
        let Gathered { cells, ends } =
            gather(&mut self.keys, (&[1 - self.leaf], &[self.leaf]), len, feed);
        let mut start = 0;
        for (group, end) in ends.into_iter().enumerate() {
            let word = match cells[std::mem::replace(&mut start, end as usize)..end as usize] {
                [leaf, ref others @ ..] if others.iter().all(|&other| other == leaf) => leaf,
                ref leaves => self.keep(Set::of(leaves)),
            };
            *self.keys.extra_mut(group) = [word];
            self.len += self.leaves(group).len();
        }
    }

    /// Replaces the leaves of some groups, each by a set that has more.
    pub fn grow_groups(&mut self, grown: Vec<(u32, Set)>) {
        self.sets.reserve_exact(grown.len().saturating_sub(self.sets.len()));
        for (group, set) in grown {
            self.change(group as usize, |own| *own = set);
        }
    }

    /// The leaves of each of `len` keys that follow each other.
    pub fn find_all(&self, keys: &[Word], len: usize) -> Vec<Leaves<'_>> {
        let (width, words) = (self.width(), self.keys.words());
        if self.under.is_some() {
            let found = (0..len).map(|row| self.find(&keys[row * (width - 1)..][..width - 1]));
            return found.map(|leaves| leaves.unwrap_or(Leaves::NONE)).collect();
        }
        let after = |next: u32| words.get((next as usize * width).wrapping_sub(1)).copied();
        let numbers = self.keys.find_all(keys, len).into_iter();
        numbers.map(|next| self.leaves_at(after(next).unwrap_or(Word::NONE))).collect()
    }

    /// Brings into the cache the groups of keys that follow each other in `keys`.
    pub fn warm(&self, keys: &[Word]) {
        self.keys.warm(keys, self.keys.width());
    }

    /// At the start of each batch of another index's groups, does so for that batch.
    #[inline(always)]
    pub(super) fn warm_for(&self, other: &Self, group: usize) {
        if group.is_multiple_of(BATCH) {
            let entries = &other.flat().keys.words()[group * self.width()..];
            self.keys.warm(&entries[..entries.len().min(BATCH * self.width())], self.width());
        }
    }

    /// Whether lookups are likely to miss the cache.
    pub fn is_large(&self) -> bool {
        self.bulk().keys.is_large()
    }

    /// Calls `take` with whole rows that follow each other, until it has had them all.
    pub fn for_each_batch(&self, take: &mut dyn FnMut(&[Word])) {
        let (flat, width) = (self.flat(), self.width());
        let (mut rows, mut members) = (Vec::new(), Vec::new());
        for (groups, first) in flat.keys.words().chunks(BATCH * width).zip((0..).step_by(BATCH)) {
            // What is a whole row already goes as it is.
            let mut start = 0;
            for (at, entry) in groups.chunks_exact(width).enumerate() {
                if self.leaf + 1 == width && set_number(entry[width - 1]).is_none() {
                    continue;
                }
                rows.extend_from_slice(&groups[start..at * width]);
                start = (at + 1) * width;
                let (key, leaves) = flat.group(first + at);
                members.clear();
                leaves.append_to(&mut members);
                for part in members.chunks(BATCH) {
                    let start = rows.len();
                    rows.resize(start + part.len() * width, Word::NONE);
                    for (row, &leaf) in rows[start..].chunks_exact_mut(width).zip(part) {
                        row[self.leaf] = leaf;
                        for (at, &word) in key.iter().enumerate() {
                            row[at + usize::from(at >= self.leaf)] = word;
                        }
                    }
                    if rows.len() >= BATCH * width {
                        take(&rows);
                        rows.clear();
                    }
                }
            }
            take(&groups[start..]);
        }
        take(&rows);
    }
}
