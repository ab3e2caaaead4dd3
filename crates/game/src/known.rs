//! The packed positions that a walk has found, numbered as they came.
//!
//! A large set is far bigger than the cache, so each lookup waits for memory. A caller that knows
//! its next keys has them fetched together, and those waits overlap.
//!
//! The first position is added before any is looked up.

use std::hash::BuildHasher;
use std::hint::black_box;

#[derive(Default)]
pub(super) struct Known {
    len: usize,
    bytes: Vec<u8>,
    /// Where each position ends. It stays empty while all are `width` bytes long.
    ends: Vec<usize>,
    width: usize,
    /// Open addressing. A slot has a hash in its upper half, and a number plus one in its lower.
    slots: Vec<u64>,
    hashes: Vec<u32>,
}

fn hash(bytes: &[u8]) -> u32 {
    rustc_hash::FxBuildHasher.hash_one(bytes) as u32
}

/// One of the runs of `items` that end at `ends`.
pub(super) fn part<'a, T>(items: &'a [T], ends: &[usize], at: usize) -> &'a [T] {
    &items[at.checked_sub(1).map_or(0, |before| ends[before])..ends[at]]
}

impl Known {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn memory(&self) -> usize {
        self.bytes.len() + 8 * (self.ends.len() + 2 * self.len)
    }

    /// Frees the positions, and keeps only how many there were.
    pub fn free(&mut self) {
        *self = Self { len: self.len, ..Self::default() };
    }

    #[inline]
    pub fn get(&self, at: usize) -> &[u8] {
        match self.ends.is_empty() {
            true => &self.bytes[at * self.width..][..self.width],
            false => part(&self.bytes, &self.ends, at),
        }
    }

    /// Slots are in the order of their hashes, so growing writes them from left to right.
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 32) as usize
    }

    /// The first slot from a hash's home on that is free or that `fits`.
    #[inline(always)]
    fn probe(&self, hash: u32, fits: impl Fn(usize) -> bool) -> usize {
        let mut at = self.home(hash);
        loop {
            let slot = self.slots[at];
            if slot == 0 || (slot >> 32) as u32 == hash && fits(slot as u32 as usize - 1) {
                return at;
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    #[inline]
    pub fn find(&self, bytes: &[u8]) -> Option<u32> {
        (self.slots[self.probe(hash(bytes), |at| self.get(at) == bytes)] as u32).checked_sub(1)
    }

    /// Brings into the cache what `find` will read for these keys: their slots, then their bytes.
    pub fn prefetch<'a>(&mut self, keys: impl Iterator<Item = &'a [u8]>) {
        self.hashes.clear();
        self.hashes.extend(keys.map(hash));
        black_box(self.hashes.iter().fold(0, |all, &hash| all ^ self.slots[self.home(hash)]));
        let first = |&hash: &u32| {
            let slot = self.slots[self.home(hash)];
            let number = if (slot >> 32) as u32 == hash { slot as u32 } else { 0 };
            self.get(number.saturating_sub(1) as usize).first().copied().unwrap_or(0)
        };
        black_box(self.hashes.iter().map(first).fold(0, |all, byte| all ^ byte));
    }

    /// Adds a position that is not known, and gives its number.
    pub fn add(&mut self, bytes: &[u8]) -> u32 {
        if self.len == 0 {
            self.width = bytes.len();
        } else if self.ends.is_empty() && bytes.len() != self.width {
            self.ends.extend((1..=self.len).map(|count| count * self.width));
        }
        self.bytes.extend_from_slice(bytes);
        self.ends.extend((!self.ends.is_empty()).then_some(self.bytes.len()));
        self.len += 1;
        if 3 * self.len > 2 * self.slots.len() {
            let larger = vec![0; (2 * self.slots.len()).max(16)];
            let old = std::mem::replace(&mut self.slots, larger);
            old.into_iter().filter(|&slot| slot != 0).for_each(|slot| self.place(slot));
        }
        self.place(u64::from(hash(bytes)) << 32 | self.len as u64);
        self.len as u32 - 1
    }

    #[inline]
    fn place(&mut self, slot: u64) {
        let free = self.probe((slot >> 32) as u32, |_| false);
        self.slots[free] = slot;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_numbers_keys_as_a_standard_map_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        for alike in [0, 1, 40, 5_000] {
            let (mut known, mut plain) = (Known::default(), std::collections::HashMap::new());
            for turn in 0..5_000 {
                let len = if turn < alike { 3 } else { rng.usize(..5) };
                let key = Vec::from_iter((0..len).map(|_| rng.u8(..12)));
                if turn > 0 {
                    known.prefetch([&key[..]].into_iter());
                    assert_eq!(known.find(&key), plain.get(&key).copied());
                }
                let at = *plain.entry(key.clone()).or_insert_with(|| known.add(&key));
                assert_eq!((known.get(at as usize), known.len()), (&key[..], plain.len()));
            }
        }
    }
}
