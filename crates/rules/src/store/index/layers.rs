//! Changes a shared index at the cost of the change.
//!
//! A *layer* holds the groups that differ from those of a base, which it shares with older versions.
//! Each layer is many times smaller than the one under it, so there are four at most, and a changed
//! group is copied a bounded number of times on its way down. Lookups go through the layers; whoever
//! numbers the groups gets a flat copy, which costs less than going through them does.

use super::{Index, Leaves, set_number};
use crate::store::{RATIO, Set, Word};
use std::sync::{Arc, OnceLock};

/// In a layer, stands in place of the leaves of a group that is gone.
const GONE: Word = Word::NONE;

#[derive(Clone, Debug)]
pub(super) struct Under {
    base: Arc<Index>,
    /// The number of groups that show through all layers.
    pub groups: usize,
    flat: OnceLock<Arc<Index>>,
}

impl Index {
    /// Lets `work` insert and remove about so many rows. Other holders of `this` see no change.
    pub fn edit<T>(this: &mut Arc<Self>, changes: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        if let Some(flat) = this.under.as_ref().and_then(|under| under.flat.get()) {
            *this = flat.clone();
        }
        if changes.saturating_mul(RATIO) >= this.groups() {
            Arc::make_mut(this).flatten();
        } else if this.keys.len() > RATIO * changes.max(2) && Arc::get_mut(this).is_none() {
            let under = Under { base: this.clone(), groups: this.groups(), flat: OnceLock::new() };
            let layer = Self::new(this.width(), this.leaf);
            *this = Self { under: Some(under.into()), len: this.len, ..layer }.into();
        }
        let top = Arc::make_mut(this);
        let result = work(top);
        while top.base().is_some_and(|base| base.keys.len() <= RATIO * top.keys.len()) {
            top.sink();
        }
        result
    }

    /// Joins those layers that no older version needs any more, which copies nothing else.
    pub fn settle(this: &mut Arc<Self>) {
        if this.under.is_some()
            && let Some(top) = Arc::get_mut(this)
        {
            while top.under.as_ref().is_some_and(|under| Arc::strong_count(&under.base) == 1) {
                top.sink();
            }
        }
    }

    fn base(&self) -> Option<&Self> {
        self.under.as_ref().map(|under| &*under.base)
    }

    /// This layer and those under it.
    pub(super) fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |layer| layer.base())
    }

    /// The lowest layer, which has nearly all the rows and so can stand for them in an estimate.
    pub fn bulk(&self) -> &Self {
        self.layers().last().unwrap_or(self)
    }

    /// The same rows without layers.
    #[inline(always)]
    pub fn flat(&self) -> &Self {
        match &self.under {
            None => self,
            Some(under) => under.flat.get().map_or_else(|| self.first_flat(under), Arc::as_ref),
        }
    }

    /// Puts the flat copy in place of the layers, which makes lookups quicker.
    pub fn prefer_flat(this: &mut Arc<Self>) {
        this.flat();
        if let Some(flat) = this.under.as_ref().and_then(|under| under.flat.get()) {
            *this = flat.clone();
        }
    }

    #[cold]
    fn first_flat<'a>(&self, under: &'a Under) -> &'a Self {
        let mut flat = self.clone();
        flat.flatten();
        under.flat.get_or_init(|| flat.into())
    }

    pub(super) fn flatten(&mut self) {
        while self.under.is_some() {
            self.sink();
        }
    }

    /// Becomes one with the layer under this one.
    fn sink(&mut self) {
        let Some(under) = self.under.take() else { return };
        let Under { base, groups, .. } = *under;
        let mut lower = Arc::unwrap_or_clone(base);
        for number in 0..self.keys.len() {
            let [mut word] = self.keys.extra(number);
            if let Some(set) = set_number(word).filter(|_| word != GONE) {
                word = lower.keep(std::mem::replace(&mut self.sets[set], Set::EMPTY));
            }
            let key = self.keys.get(number);
            match lower.keys.find(key) {
                Some(group) => lower.replace(group, word),
                None if word == GONE && lower.under.is_none() => {}
                None => lower.keys.push(key, [word]),
            }
        }
        lower.len = self.len;
        if let Some(under) = &mut lower.under {
            (under.groups, under.flat) = (groups, OnceLock::new());
        }
        *self = lower;
    }

    /// Puts another word in place of a group's leaves, and leaves the count of rows to the caller.
    fn replace(&mut self, group: usize, word: Word) {
        let [old] = std::mem::replace(self.keys.extra_mut(group), [word]);
        if let Some(set) = set_number(old).filter(|_| old != GONE) {
            self.set_bytes -= std::mem::replace(&mut self.sets[set], Set::EMPTY).heap_bytes();
            self.spare.push(set as u32);
        }
        if word == GONE && self.under.is_none() {
            self.keys.swap_remove(group);
        }
    }

    #[inline(never)]
    pub(super) fn find_in_layers(&self, key: &[Word]) -> Option<Leaves<'_>> {
        let (layer, group) =
            self.layers().find_map(|layer| Some((layer, layer.keys.find(key)?)))?;
        (layer.keys.extra(group) != [GONE]).then(|| layer.leaves(group))
    }

    /// Every group, without making a flat copy or anything else.
    pub fn each_group(&self) -> impl Iterator<Item = (&[Word], Leaves<'_>)> {
        self.layers().enumerate().flat_map(move |(depth, layer)| {
            let shows = move |&group: &usize| {
                let covers = |above: &Self| above.keys.find(layer.keys.get(group)).is_some();
                layer.keys.extra(group) != [GONE] && !self.layers().take(depth).any(covers)
            };
            (0..layer.keys.len())
                .filter(shows)
                .map(|group| (layer.keys.get(group), layer.leaves(group)))
        })
    }

    /// The number of a key's group in this layer, into which it is copied if it is not there.
    fn raise(&mut self, key: &[Word]) -> usize {
        let under = self.under.as_mut().expect("it is a layer");
        under.flat.take();
        if let Some(group) = self.keys.find(key) {
            return group;
        }
        let word = match under.base.find(key) {
            None => GONE,
            Some(leaves) if let Some(leaf) = leaves.only() => leaf,
            Some(leaves) => {
                let set = leaves.set.clone();
                self.keep(set)
            }
        };
        self.keys.push(key, [word]);
        self.keys.len() - 1
    }

    #[inline(never)]
    pub(super) fn add_in_layer(&mut self, key: &[Word], leaf: Word) {
        if self.find_in_layers(key).is_some_and(|leaves| leaves.contains(leaf)) {
            return;
        }
        let group = self.raise(key);
        if self.keys.extra(group) == [GONE] {
            *self.keys.extra_mut(group) = [leaf];
            self.len += 1;
            self.under.iter_mut().for_each(|under| under.groups += 1);
        } else {
            self.add_to(group, leaf);
        }
    }

    /// Removes a whole row, and says whether it was there.
    pub fn remove(&mut self, row: &[Word]) -> bool {
        Self::split(self.leaf, row, |key, leaf| {
            let Some(count) =
                self.find(key).filter(|leaves| leaves.contains(leaf)).map(Leaves::len)
            else {
                return false;
            };
            let group = match self.under {
                Some(_) => self.raise(key),
                None => self.keys.find(key).expect("it was found"),
            };
            if count > 1 {
                return self.change(group, |set| set.remove(leaf));
            }
            self.replace(group, GONE);
            self.len -= 1;
            self.under.iter_mut().for_each(|under| under.groups -= 1);
            true
        })
    }
}
