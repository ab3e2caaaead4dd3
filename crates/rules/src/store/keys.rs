//! Distinct keys of one width, stored flat and numbered in order of arrival.
//!
//! Each key is followed by `EXTRA` words of its owner's, so that finding it brings those into the
//! cache too. Ids and coordinates that lie close together are found by subtraction, other keys by
//! hash, and a handful by looking at each.

use super::{Word, for_keys, mix, with_width};

/// Subtraction is used while keys span at most this many places each. Slack about doubles that.
const PLACES_A_KEY: usize = 8;
/// It is given up if it has to move the keys more than this many times for each that is added.
const MOVES: usize = 32;
/// A table of fewer slots than this stays in the cache.
const CACHED: usize = if cfg!(test) { 8 } else { 16_384 };
/// How many keys from the one found last are tried before the table is.
const NEAR: usize = 8;

/// Up to this many keys need no table. Most changes and many relations of a small game have no more.
const HANDFUL: usize = 6;

/// How a key leads to its slot, which holds 0 or its number + 1.
#[derive(Clone, Copy, Debug, Default)]
enum Layout {
    #[default]
    Handful,
    /// The first word alone tells keys apart, as an id does.
    Line { base: u32 },
    /// The first two do, as coordinates do.
    Plane { base: [u32; 2], height: u32 },
    /// Linear probing, at most half full. The bits of a slot outside `numbers` are of the key's hash.
    Hashed { numbers: u32 },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Keys<const EXTRA: usize = 0> {
    width: usize,
    len: usize,
    words: Vec<Word>,
    layout: Layout,
    slots: Vec<u32>,
    /// How many keys have been laid out again, less what those that were removed have paid for.
    moved: usize,
}

/// Where a search has ended.
enum Search {
    Found(usize),
    /// The key is not there. It belongs in this slot, with these bits.
    Free(usize, u32),
    /// It is not there, and has no slot in this layout.
    Homeless,
}

#[inline(always)]
fn hash(key: &[Word]) -> u64 {
    let pack = |pair: &[Word]| pair.iter().fold(0, |packed, word| packed << 32 | u64::from(word.0));
    key.chunks(2).fold(0, |hash, pair| mix(hash ^ pack(pair)))
}

impl<const EXTRA: usize> Keys<EXTRA> {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// No keys, but room for `room` that are like these.
    pub fn emptied(&self, room: usize) -> Self {
        let mut keys = Self::new(self.width);
        keys.words.reserve_exact(room * (self.width + EXTRA));
        if self.is_direct() && self.slots.len() <= 2 * PLACES_A_KEY * room {
            (keys.slots, keys.layout) = (vec![0; self.slots.len()], self.layout);
        }
        keys
    }

    /// Whether keys are found by subtraction.
    pub fn is_direct(&self) -> bool {
        matches!(self.layout, Layout::Line { .. } | Layout::Plane { .. })
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        4 * (self.words.capacity() + self.slots.len())
    }

    /// Every word of every key, with the extra ones.
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    #[inline(always)]
    pub fn get(&self, number: usize) -> &[Word] {
        &self.words[number * (self.width + EXTRA)..][..self.width]
    }

    #[inline(always)]
    pub fn extra(&self, number: usize) -> [Word; EXTRA] {
        *self.words[..(number + 1) * (self.width + EXTRA)].last_chunk().expect("they are there")
    }

    #[inline(always)]
    pub fn extra_mut(&mut self, number: usize) -> &mut [Word; EXTRA] {
        self.words[..(number + 1) * (self.width + EXTRA)].last_chunk_mut().expect("they are there")
    }

    // These are inlined so that a key of known length is hashed and compared without a loop.
    #[inline(always)]
    fn is_key(&self, number: usize, key: &[Word]) -> bool {
        let stored = &self.words[number * (key.len() + EXTRA)..][..key.len()];
        stored.iter().zip(key).all(|(a, b)| a == b)
    }

    /// The first slot to look at, which may be past the last, and the bits that the key has there.
    #[inline(always)]
    fn home(&self, key: &[Word]) -> (usize, u32) {
        match (self.layout, key) {
            (Layout::Line { base }, [x, ..]) => (x.0.wrapping_sub(base) as usize, 0),
            (Layout::Plane { base, height }, [x, y, ..]) => {
                let (x, y) = (x.0.wrapping_sub(base[0]), y.0.wrapping_sub(base[1]));
                let at = u64::from(x) * u64::from(height) + u64::from(y);
                (usize::try_from(at).ok().filter(|_| y < height).unwrap_or(usize::MAX), 0)
            }
            (Layout::Hashed { numbers }, _) => {
                let hash = hash(key);
                let spread = hash.wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32;
                (((spread * self.slots.len() as u64) >> 32) as usize, hash as u32 & !numbers)
            }
            _ => (usize::MAX, 0),
        }
    }

    #[inline(always)]
    fn search(&self, key: &[Word]) -> Search {
        let (mut at, tag) = self.home(key);
        let decided = match self.layout {
            Layout::Line { .. } => 1,
            Layout::Plane { .. } => 2,
            Layout::Hashed { numbers } => loop {
                let slot = self.slots[at];
                if slot == 0 {
                    return Search::Free(at, tag);
                } else if slot & !numbers == tag && self.is_key((slot & numbers) as usize - 1, key)
                {
                    return Search::Found((slot & numbers) as usize - 1);
                }
                at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
            },
            Layout::Handful => {
                let found = (0..self.len).find(|&number| self.is_key(number, key));
                return found.map_or(Search::Homeless, Search::Found);
            }
        };
        match self.slots.get(at).map(|&slot| (slot as usize).checked_sub(1)) {
            Some(None) => Search::Free(at, 0),
            Some(Some(number)) if key.len() == decided || self.is_key(number, key) => {
                Search::Found(number)
            }
            _ => Search::Homeless,
        }
    }

    #[inline(always)]
    pub fn find(&self, key: &[Word]) -> Option<usize> {
        if let Search::Found(number) = self.search(key) { Some(number) } else { None }
    }

    /// As [`Self::find`], for keys that tend to come in their order of arrival, as those of a
    /// delta do. The few from `finger` on are tried first, which spares the cache two misses.
    #[inline(always)]
    pub fn find_near(&self, key: &[Word], finger: &mut usize) -> Option<usize> {
        if self.slots.len() < CACHED || self.is_direct() {
            return self.find(key);
        }
        let near = (*finger..self.len.min(*finger + NEAR)).find(|&number| self.is_key(number, key));
        let found = near.or_else(|| self.find(key));
        *finger = found.unwrap_or(*finger);
        found
    }

    /// Whether lookups are likely to miss the cache.
    pub fn is_large(&self) -> bool {
        self.slots.len() >= CACHED
    }

    /// Brings into the cache what a search will read, for each key that starts a row of `stride`
    /// words. No branch depends on what is read, so the processor waits for many at once.
    pub fn warm(&self, rows: &[Word], stride: usize) {
        if !self.is_large() || self.len == 0 {
            return;
        }
        let numbers = if let Layout::Hashed { numbers } = self.layout { numbers } else { u32::MAX };
        let mut seen = 0;
        for_keys!(key in rows, rows.len() / stride, self.width => {
            let (at, tag) = self.home(key);
            let slot = self.slots[at.min(self.slots.len() - 1)];
            let number = (slot & numbers).saturating_sub(1) * u32::from(slot & !numbers == tag);
            seen ^= self.words[number as usize * (key.len() + EXTRA)].0;
        });
        std::hint::black_box(seen);
    }

    /// For each of `len` keys that follow each other, 0 or its number + 1.
    pub fn find_all(&self, keys: &[Word], len: usize) -> Vec<u32> {
        let slot = |(at, _): (usize, u32)| self.slots.get(at).copied().unwrap_or(0);
        match (self.layout, self.width) {
            (Layout::Line { .. }, 1) => keys.iter().map(|&key| slot(self.home(&[key]))).collect(),
            (Layout::Plane { .. }, 2) => {
                keys.as_chunks::<2>().0.iter().map(|key| slot(self.home(key))).collect()
            }
            (_, width) => {
                self.warm(keys, width);
                let mut found = Vec::with_capacity(len);
                for_keys!(key in keys, len, width => {
                    found.push(self.find(key).map_or(0, |number| number as u32 + 1));
                });
                found
            }
        }
    }

    /// The number of a key that is there. Any other is added, as the highest number.
    #[inline(always)]
    pub fn find_or_push(&mut self, key: &[Word], extra: [Word; EXTRA]) -> Option<usize> {
        let search = self.search(key);
        if let Search::Found(number) = search {
            return Some(number);
        }
        if self.words.capacity() == 0 {
            self.words.reserve_exact(4 * (key.len() + EXTRA));
        }
        self.words.extend(key.iter().copied().chain(extra));
        self.len += 1;
        match (search, self.layout) {
            (_, Layout::Handful) if self.len <= HANDFUL => {}
            (_, Layout::Hashed { .. }) if 2 * self.len > self.slots.len() => self.rebuild(),
            (Search::Free(at, tag), _) => self.slots[at] = tag | self.len as u32,
            _ => self.rebuild(),
        }
        None
    }

    /// Adds a key that is not there yet, as the highest number.
    #[inline(always)]
    pub fn push(&mut self, key: &[Word], extra: [Word; EXTRA]) {
        let found = self.find_or_push(key, extra);
        debug_assert!(found.is_none(), "the key is new");
    }

    /// Picks a layout in which every key has a slot, with room for more.
    #[inline(never)]
    fn rebuild(&mut self) {
        let stride = self.width + EXTRA;
        let room = (self.words.capacity() / stride).max(self.len * 3 / 2);
        let extent = |column: usize| {
            let words = self.words[column..].iter().step_by(stride);
            let (low, high) =
                words.fold((u32::MAX, 0), |(low, high), word| (low.min(word.0), high.max(word.0)));
            (low, u64::from(high - low) + 1)
        };
        let ((x, width), (y, height)) = (extent(0), extent(self.width.min(2) - 1));
        self.moved += self.len;
        let places = if self.moved <= MOVES * self.len { PLACES_A_KEY } else { 0 };
        let (len, most) = (self.len as u64, places as u64 * self.len as u64);
        // Slack on both sides makes growth in either direction cheap on average.
        if (len..=most).contains(&width) {
            let slack = width / 2 + 8;
            let ahead = slack.max((room - self.len) as u64);
            let base = x.saturating_sub(slack as u32);
            if self.lay_out(Layout::Line { base }, slack + width + ahead) {
                return;
            }
        }
        if self.width > 1 && (len..=most).contains(&width.saturating_mul(height)) {
            let slack = [width, height].map(|extent| (extent + 2) / 4);
            let base = [x.saturating_sub(slack[0] as u32), y.saturating_sub(slack[1] as u32)];
            let (width, height) = (width + 2 * slack[0], height + 2 * slack[1]);
            let plane = Layout::Plane { base, height: height as u32 };
            if width * height <= 2 * most && self.lay_out(plane, width * height) {
                return;
            }
        }
        let numbers = u32::MAX >> (room as u32).leading_zeros();
        self.lay_out(Layout::Hashed { numbers }, 2 * room as u64);
    }

    /// Gives back the room that was reserved, if most of it is unused.
    pub fn trim(&mut self) {
        if self.words.capacity() > 4 * self.words.len() + 256 {
            self.words.shrink_to_fit();
            if self.len > 0 && !matches!(self.layout, Layout::Handful) {
                self.rebuild();
            }
        }
    }

    /// Gives each key its slot, unless two of them want the same one for themselves.
    fn lay_out(&mut self, layout: Layout, slots: u64) -> bool {
        self.slots = Vec::new();
        (self.layout, self.slots) = (layout, vec![0; slots as usize]);
        let (direct, stride) = (self.is_direct(), self.width + EXTRA);
        if !direct {
            // A fresh page that is read before it is written would be mapped twice.
            std::hint::black_box(&mut self.slots).iter_mut().step_by(1024).for_each(|it| *it = 0);
        }
        let mut homes = [(0, 0); 64];
        for (block, first) in self.words.chunks(64 * stride).zip((1..).step_by(64)) {
            let (keys, mut seen) = (block.chunks_exact(stride), 0);
            let count = keys.len();
            for (entry, home) in keys.zip(&mut homes) {
                let key = &entry[..self.width];
                *home = with_width!(key, self.home(key));
                seen |= self.slots[home.0];
            }
            std::hint::black_box(seen);
            for (&(mut at, tag), next) in homes[..count].iter().zip(first..) {
                while self.slots[at] != 0 {
                    if direct {
                        return false;
                    }
                    at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
                }
                self.slots[at] = tag | next;
            }
        }
        true
    }

    /// The slot that holds a number.
    fn slot_of(&self, number: usize) -> usize {
        let (home, tag) = self.home(self.get(number));
        let mut slots = (home..self.slots.len()).chain(0..home);
        slots.find(|&at| self.slots[at] == tag | (number as u32 + 1)).expect("it has one")
    }

    /// Removes a key. The last key takes its number.
    pub fn swap_remove(&mut self, number: usize) {
        let (last, stride) = (self.len - 1, self.width + EXTRA);
        if !matches!(self.layout, Layout::Handful) {
            self.vacate(self.slot_of(number));
            if number != last {
                let at = self.slot_of(last);
                self.slots[at] -= (last - number) as u32;
            }
        }
        self.words.copy_within(last * stride.., number * stride);
        self.words.truncate(last * stride);
        (self.len, self.moved) = (last, self.moved.saturating_sub(MOVES));
    }

    /// Empties a slot, and moves back each later key whose search would have stopped at the gap.
    fn vacate(&mut self, mut gap: usize) {
        self.slots[gap] = 0;
        let Layout::Hashed { numbers } = self.layout else { return };
        let (size, mut at) = (self.slots.len(), gap);
        let distance =
            |from: usize, to: usize| if to < from { to + size - from } else { to - from };
        loop {
            at = if at + 1 == size { 0 } else { at + 1 };
            let Some(number) = (self.slots[at] & numbers).checked_sub(1) else { return };
            if distance(self.home(self.get(number as usize)).0, at) >= distance(gap, at) {
                self.slots.swap(gap, at);
                gap = at;
            }
        }
    }

    /// Removes every key. Room is kept only in proportion to what was used, so that clearing
    /// after each small round does not pay for one large round long ago.
    pub fn clear(&mut self) {
        if self.slots.len() <= 2 * PLACES_A_KEY * self.len + 64 {
            self.slots.fill(0);
        } else if self.is_direct() {
            for number in 0..self.len {
                let (at, _) = self.home(self.get(number));
                self.slots[at] = 0;
            }
        } else {
            (self.layout, self.slots) = (Layout::Handful, Vec::new());
        }
        let used = self.words.len();
        self.words.clear();
        if self.words.capacity() > 8 * used + 256 {
            self.words.shrink_to(2 * used);
        }
        (self.len, self.moved) = (0, 0);
    }
}

impl Keys {
    /// Adds a key, and says whether it is new.
    pub fn insert(&mut self, key: &[Word]) -> bool {
        self.find_or_push(key, []).is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn keys_that_come_and_go_beside_a_narrow_plane_are_not_laid_out_each_time() {
        let mut keys = Keys::new(2);
        (0..5_000).for_each(|y| _ = keys.insert(&[Word(10), Word(y)]));
        let mut tables = BTreeSet::new();
        for turn in 0..200 {
            keys.insert(&[Word(8 + turn % 2 * 4), Word(0)]);
            tables.insert(keys.moved);
            keys.swap_remove(5_000);
        }
        assert!(!keys.is_direct() && tables.last() < Some(&(2 * MOVES * 5_000)));
    }

    #[test]
    fn every_layout_numbers_keys_as_a_plain_list_does() {
        let (mut rng, mut layouts) = (fastrand::Rng::with_seed(6), BTreeSet::new());
        for _ in 0..400 {
            let width = rng.usize(..4);
            let ranges = [(); 3].map(|()| [1, 12, 12, 200, 1 << 30][rng.usize(..5)]);
            let base = [0, 1 << 30, u32::MAX - (1 << 30) + 1][rng.usize(..3)];
            let (mut keys, mut plain) = (Keys::<1>::new(width), Vec::<Vec<Word>>::new());
            for _ in 0..200 {
                let key =
                    Vec::from_iter(ranges[..width].iter().map(|&r| Word(base + rng.u32(..r))));
                let number = plain.iter().position(|other| *other == key);
                assert_eq!(keys.find_near(&key, &mut rng.usize(..=plain.len())), number);
                assert_eq!(keys.find_all(&key, 1), [number.map_or(0, |at| at as u32 + 1)]);
                assert_eq!(keys.find_or_push(&key, [Word(7)]), number);
                plain.extend(number.is_none().then_some(key));
                layouts.insert((width, format!("{:?}", std::mem::discriminant(&keys.layout))));
                match rng.u32(..200) {
                    0 => (keys, plain) = (keys.emptied(rng.usize(..90)), Vec::new()),
                    1 => {
                        keys.clear();
                        plain.clear();
                    }
                    2..5 => keys.trim(),
                    5..50 => {
                        let number = rng.usize(..plain.len());
                        keys.swap_remove(number);
                        assert_eq!(keys.find(&plain.swap_remove(number)), None);
                    }
                    _ => {}
                }
            }
            assert_eq!(keys.len(), plain.len());
            for (number, key) in plain.iter().enumerate() {
                assert_eq!((keys.find(key), keys.get(number)), (Some(number), &key[..]));
            }
        }
        assert_eq!(layouts.len(), 1 + 3 + 4 + 4);
    }
}
