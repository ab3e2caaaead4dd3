//! A set of words that picks its own layout: inline, hashed, or a bitmap when dense.
//!
//! Iteration order depends on the layout, so nothing may show it to the user.

use super::bitmap::{Bitmap, words_of};
use super::{Word, mix};

const INLINE: usize = 7;

/// A bitmap is used while it needs at most this many blocks for each member.
const BLOCKS_A_MEMBER: usize = 3;

#[derive(Clone, Debug)]
pub(crate) enum Set {
    /// Unused places hold [`Word::NONE`].
    Few {
        len: u8,
        items: [Word; INLINE],
    },
    /// Open addressing with linear probing: a power of two slots, at most half of them full.
    Hashed {
        len: u32,
        slots: Box<[Word]>,
    },
    Bits {
        len: u32,
        map: Bitmap,
    },
}

/// Looks at every place, because stopping early would be a branch that is hard to predict.
#[inline(always)]
fn among(items: &[Word; INLINE], word: Word) -> bool {
    items.iter().fold(false, |any, &item| any | (item == word))
}

/// Keeps those of the words from `start` on that are `wanted`, with no branch to predict.
#[inline(always)]
pub(super) fn keep_from(words: &mut Vec<Word>, start: usize, mut wanted: impl FnMut(Word) -> bool) {
    let mut kept = start;
    for at in start..words.len() {
        let word = words[at];
        words[kept] = word;
        kept += usize::from(wanted(word));
    }
    words.truncate(kept);
}

/// The slot that holds `word`, or the empty one where it belongs.
#[inline(always)]
fn probe(slots: &[Word], word: Word) -> usize {
    let mask = slots.len() - 1;
    let mut at = mix(word.0.into()) as usize & mask;
    while slots[at] != word && slots[at] != Word::NONE {
        at = (at + 1) & mask;
    }
    at
}

impl Set {
    pub const EMPTY: Self = Self::Few { len: 0, items: [Word::NONE; INLINE] };

    #[inline(always)]
    pub fn one(word: Word) -> Self {
        let mut items = [Word::NONE; INLINE];
        items[0] = word;
        Self::Few { len: 1, items }
    }

    /// The set of some words, which may repeat.
    pub fn of(words: &[Word]) -> Self {
        let mut set = Self::EMPTY;
        if words.len() > INLINE {
            set.outgrow(words)
        } else {
            set.extend(words)
        }
        set
    }

    /// Adds words, which may repeat. It changes its layout at most once for them.
    #[inline(always)]
    pub fn extend(&mut self, words: &[Word]) {
        if let Some(at) = words.iter().position(|&word| self.insert_in_place(word).is_none()) {
            self.outgrow(&words[at..]);
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        match *self {
            Self::Few { len, .. } => len.into(),
            Self::Hashed { len, .. } | Self::Bits { len, .. } => len as usize,
        }
    }

    /// The members, if they are stored inline.
    #[inline(always)]
    pub fn few(&self) -> Option<&[Word]> {
        if let Self::Few { len, items } = self { items.get(..usize::from(*len)) } else { None }
    }

    #[inline(always)]
    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Few { .. } => 0,
            Self::Hashed { slots, .. } => size_of_val(&**slots),
            Self::Bits { map, .. } => size_of_val(&*map.blocks),
        }
    }

    #[inline(always)]
    pub fn contains(&self, word: Word) -> bool {
        match self {
            Self::Few { items, .. } => among(items, word),
            Self::Hashed { slots, .. } => slots[probe(slots, word)] == word,
            Self::Bits { map, .. } => map.block(word.0 / 64) >> (word.0 % 64) & 1 == 1,
        }
    }

    /// Adds a word, and says whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, word: Word) -> bool {
        self.insert_in_place(word).unwrap_or_else(|| {
            self.outgrow(&[word]);
            true
        })
    }

    /// As [`Self::insert`], unless the word is new and there is no room for it.
    #[inline(always)]
    pub fn insert_in_place(&mut self, word: Word) -> Option<bool> {
        match self {
            Self::Few { items, .. } if among(items, word) => Some(false),
            Self::Few { len, items } => {
                *items.get_mut(usize::from(*len))? = word;
                *len += 1;
                Some(true)
            }
            Self::Hashed { len, slots } => {
                let at = probe(slots, word);
                let new = slots[at] != word;
                if new && *len as usize == slots.len() / 2 {
                    return None;
                }
                slots[at] = word;
                *len += u32::from(new);
                Some(new)
            }
            Self::Bits { len, map } => {
                let block = map.block_mut(word.0 / 64)?;
                let new = *block >> (word.0 % 64) & 1 == 0;
                *block |= 1 << (word.0 % 64);
                *len += u32::from(new);
                Some(new)
            }
        }
    }

    /// Moves to a layout with room for `words`, and adds them.
    #[inline(never)]
    fn outgrow(&mut self, words: &[Word]) {
        let len = self.len() + words.len();
        let widen = |(low, high): (u32, u32), number: u32| (low.min(number), high.max(number));
        let span = words.iter().map(|word| word.0 / 64).fold((u32::MAX, 0), widen);
        let (low, high) = match self {
            Self::Bits { map, .. } => map.used().map(|(number, _)| number).fold(span, widen),
            _ => self.iter().map(|word| word.0 / 64).fold(span, widen),
        };
        let mut grown = if ((high - low) as usize) < BLOCKS_A_MEMBER * len {
            Self::Bits { len: 0, map: Bitmap::covering(low, high) }
        } else {
            let slots = vec![Word::NONE; (2 * len + 1).next_power_of_two().max(16)];
            Self::Hashed { len: 0, slots: slots.into() }
        };
        match self {
            Self::Bits { .. } => grown.add_all(self, &Self::EMPTY),
            _ => self.iter().for_each(|word| _ = grown.insert_in_place(word)),
        }
        words.iter().for_each(|&word| _ = grown.insert_in_place(word).expect("there is room"));
        // Words that mostly repeat have made it too large.
        *self = if 4 * grown.len() < len { Self::of(&Vec::from_iter(grown.iter())) } else { grown };
    }

    /// Takes a word out, and says whether it was there.
    pub fn remove(&mut self, word: Word) -> bool {
        if !self.contains(word) {
            return false;
        }
        match self {
            Self::Few { len, items } => {
                *len -= 1;
                let at = items.iter().position(|&item| item == word).expect("it is a member");
                items.swap(at, usize::from(*len));
                items[usize::from(*len)] = Word::NONE;
            }
            Self::Hashed { len, slots } => {
                *len -= 1;
                let mut at = probe(slots, word);
                slots[at] = Word::NONE;
                // Later members of the run may have been placed past the new gap.
                loop {
                    at = (at + 1) % slots.len();
                    match std::mem::replace(&mut slots[at], Word::NONE) {
                        Word::NONE => break,
                        moved => slots[probe(slots, moved)] = moved,
                    }
                }
            }
            Self::Bits { len, map } => {
                *len -= 1;
                *map.block_mut(word.0 / 64).expect("it is a member") ^= 1 << (word.0 % 64);
            }
        }
        true
    }

    /// The ones of block `number` that are not members.
    #[inline(always)]
    fn lacking(&self, number: u32, block: u64) -> u64 {
        match self {
            Self::Bits { map, .. } => block & !map.block(number),
            Self::Few { len: 0, .. } => block,
            _ => words_of(number, block)
                .filter(|&word| !self.contains(word))
                .fold(0, |lacking, word| lacking | 1 << (word.0 % 64)),
        }
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        match (self, other) {
            _ if self.len() > other.len() => false,
            (Self::Bits { map, .. }, Self::Bits { map: other, .. }) => map.is_subset(other),
            _ => self.iter().all(|word| other.contains(word)),
        }
    }

    /// Adds the members of `other`, and appends those that are new.
    pub fn add_new(&mut self, other: &Self, new: &mut Vec<Word>) {
        let start = new.len();
        if let Self::Bits { map, .. } = other {
            if !other.is_subset(self) {
                for (number, block) in map.used() {
                    new.extend(words_of(number, self.lacking(number, block)));
                }
                self.extend(&new[start..]);
            }
        } else {
            other.append_to(new);
            self.keep_new(new, start);
        }
    }

    /// Adds the words from `start` on, and keeps of those only the new ones.
    #[inline(always)]
    pub fn keep_new(&mut self, words: &mut Vec<Word>, start: usize) {
        if let Self::Bits { map, .. } = self
            && words.len() > start + 2 * INLINE
        {
            // Most are known, and reading alone needs no wait for the write before.
            keep_from(words, start, |word| map.block(word.0 / 64) >> (word.0 % 64) & 1 == 0);
        }
        keep_from(words, start, |word| self.insert(word));
    }

    #[inline(always)]
    pub fn append_to(&self, words: &mut Vec<Word>) {
        if let Self::Few { len, items } = self {
            // Copying them all and dropping the unused ones needs no loop.
            words.extend_from_slice(items);
            words.truncate(words.len() - INLINE + usize::from(*len));
        } else if let Self::Hashed { slots, .. } = self {
            let start = words.len();
            words.extend_from_slice(slots);
            keep_from(words, start, |word| word != Word::NONE);
        } else {
            self.iter().for_each(|word| words.push(word));
        }
    }

    pub fn without(&self, except: &Self) -> Self {
        if except.len() == 0 {
            return self.clone();
        }
        let mut rest = Self::EMPTY;
        rest.add_all(self, except);
        rest
    }

    /// Adds the members of `other` that are not in `except`.
    pub fn add_all(&mut self, other: &Self, except: &Self) {
        if let Some(few) = other.few() {
            return few.iter().for_each(|&word| _ = !except.contains(word) && self.insert(word));
        }
        let Self::Bits { map, .. } = other else {
            return other.iter().for_each(|word| _ = !except.contains(word) && self.insert(word));
        };
        for (number, &block) in (map.first()..).zip(&map.blocks) {
            let fresh = except.lacking(number, block);
            if fresh == 0 {
                continue;
            }
            if let Self::Bits { len, map } = self
                && let Some(block) = map.block_mut(number)
            {
                *len += (fresh & !*block).count_ones();
                *block |= fresh;
            } else {
                words_of(number, fresh).for_each(|word| _ = self.insert(word));
            }
        }
    }

    #[inline(always)]
    pub fn iter(&self) -> Members<'_> {
        let mask = if let Self::Few { len, .. } = self { (1 << len) - 1 } else { 0 };
        Members { set: self, next_chunk: 0, base: 0, mask }
    }
}

/// Walks any layout the same way: a mask of the occupied places, one chunk at a time.
pub(crate) struct Members<'a> {
    set: &'a Set,
    next_chunk: usize,
    /// The word, or the slot, that bit 0 of `mask` stands for.
    base: u32,
    mask: u64,
}

impl Iterator for Members<'_> {
    type Item = Word;

    #[inline(always)]
    fn next(&mut self) -> Option<Word> {
        while self.mask == 0 {
            match self.set {
                Set::Few { .. } => return None,
                Set::Hashed { slots, .. } => {
                    let chunk = slots.as_chunks::<16>().0.get(self.next_chunk)?;
                    let full = chunk.iter().map(|&slot| u64::from(slot != Word::NONE));
                    self.mask = full.enumerate().fold(0, |mask, (at, full)| mask | full << at);
                    self.base = 16 * self.next_chunk as u32;
                }
                Set::Bits { map, .. } => {
                    self.mask = *map.blocks.get(self.next_chunk)?;
                    self.base = (map.first() + self.next_chunk as u32).wrapping_mul(64);
                }
            }
            self.next_chunk += 1;
        }
        let at = self.base + self.mask.trailing_zeros();
        self.mask &= self.mask - 1;
        Some(match self.set {
            Set::Few { items, .. } => items[at as usize],
            Set::Hashed { slots, .. } => slots[at as usize],
            Set::Bits { .. } => Word(at),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Leaves;
    use std::collections::BTreeSet;

    fn random_set(rng: &mut fastrand::Rng) -> (Set, BTreeSet<u32>) {
        let (mut set, mut plain) = (Set::EMPTY, BTreeSet::new());
        let base = [0, 1000, 3 << 30][rng.usize(..3)];
        let range = [8, 300, 20_000, 1 << 29][rng.usize(..4)];
        for _ in 0..[3, 16, 400][rng.usize(..3)] {
            let word =
                if rng.u32(..500) == 0 { rng.u32(..1 << 31) } else { base + rng.u32(..range) };
            assert_eq!(set.insert(Word(word)), plain.insert(word));
            if rng.u32(..4) == 0 {
                let word = plain.range(base + rng.u32(..range)..).next().copied().unwrap_or(7);
                assert_eq!(set.remove(Word(word)), plain.remove(&word));
            }
        }
        (set, plain)
    }

    #[test]
    fn every_layout_agrees_with_a_plain_set() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut mixtures = BTreeSet::new();
        for _ in 0..1500 {
            let [(mut a, mut x), (b, y), (c, z)] = [(); 3].map(|()| random_set(&mut rng));
            mixtures.insert([&a, &b, &c].map(|set| format!("{:?}", std::mem::discriminant(set))));
            assert_eq!(b.is_subset(&c), y.is_subset(&z));
            let again = Set::of(&Vec::from_iter(b.iter()).repeat(rng.usize(1..7)));
            assert!(again.len() == y.len() && again.is_subset(&b));
            let mut common = Vec::new();
            Leaves::common([&b, &c].map(Leaves::many).into_iter(), &mut common);
            common.sort_by_key(|word| word.0);
            assert!(common.iter().map(|word| &word.0).eq(y.intersection(&z)));
            let (mut both, mut new) = (c.clone(), Vec::new());
            both.add_new(&b, &mut new);
            new.sort_by_key(|word| word.0);
            assert!(new.iter().map(|word| &word.0).eq(y.difference(&z)));
            assert!(both.len() == y.union(&z).count() && b.is_subset(&both));
            a.add_all(&b, &c);
            x.extend(y.difference(&z));
            assert_eq!((a.len(), a.iter().count()), (x.len(), x.len()));
            assert_eq!(a.iter().map(|word| word.0).collect::<BTreeSet<_>>(), x);
            assert!(y.iter().all(|word| a.contains(Word(*word)) == x.contains(word)));
            assert_eq!(b.is_subset(&a), y.is_subset(&x));
        }
        assert_eq!(mixtures.len(), 27);
    }
}
