//! A set of words that picks its own layout: inline, hashed, or a bitmap when dense.
//!
//! Iteration order depends on the layout, so nothing may show it to the user.

use super::{Word, mix};

const INLINE: usize = 5;

/// A bitmap is used while it needs at most this many blocks for each member.
const BLOCKS_A_MEMBER: usize = 3;

#[derive(Clone, Debug)]
pub(crate) enum Set {
    /// Unused places hold [`Word::NONE`].
    Few { len: u8, items: [Word; INLINE] },
    /// Open addressing with linear probing: a power of two slots, at most half of them full.
    Table { len: u32, slots: Box<[Word]> },
    /// `blocks[0]` is the number of the first 64-word block; the bits follow it.
    Bits { len: u32, blocks: Box<[u64]> },
}

/// Looks at every place, because stopping early would be a branch that is hard to predict.
#[inline(always)]
fn among(items: &[Word; INLINE], word: Word) -> bool {
    items.iter().fold(false, |any, &item| any | (item == word))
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

/// Where block `number` is in `blocks`, if it is.
#[inline(always)]
fn locate(blocks: &[u64], number: u32) -> Option<usize> {
    let offset = u64::from(number).wrapping_sub(blocks[0]);
    (offset < blocks.len() as u64 - 1).then(|| offset as usize + 1)
}

/// The positions of the ones in `mask`.
#[inline(always)]
fn ones(mut mask: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros());
        mask &= mask.wrapping_sub(1);
        position
    })
}

/// A bitmap's blocks, each with its number.
#[inline(always)]
fn numbered(blocks: &[u64]) -> impl Iterator<Item = (u32, u64)> {
    (blocks[0] as u32..).zip(blocks[1..].iter().copied())
}

/// The blocks that two bitmaps both have, after the number of the first of them.
#[inline(always)]
fn overlap<'a>(a: &'a [u64], b: &'a [u64]) -> (u32, &'a [u64], &'a [u64]) {
    let first = a[0].max(b[0]);
    let from =
        |blocks: &'a [u64]| blocks.get(1 + (first - blocks[0]) as usize..).unwrap_or_default();
    let len = from(a).len().min(from(b).len());
    (first as u32, &from(a)[..len], &from(b)[..len])
}

impl Set {
    pub const EMPTY: Self = Self::Few { len: 0, items: [Word::NONE; INLINE] };

    #[inline(always)]
    pub fn one(word: Word) -> Self {
        Self::Few { len: 1, items: [word, Word::NONE, Word::NONE, Word::NONE, Word::NONE] }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        match *self {
            Self::Few { len, .. } => len.into(),
            Self::Table { len, .. } | Self::Bits { len, .. } => len as usize,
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
            Self::Table { slots, .. } => size_of_val(&**slots),
            Self::Bits { blocks, .. } => size_of_val(&**blocks),
        }
    }

    #[inline(always)]
    pub fn contains(&self, word: Word) -> bool {
        match self {
            Self::Few { items, .. } => among(items, word),
            Self::Table { slots, .. } => slots[probe(slots, word)] == word,
            Self::Bits { blocks, .. } => {
                locate(blocks, word.0 / 64).is_some_and(|at| blocks[at] >> (word.0 % 64) & 1 == 1)
            }
        }
    }

    /// Adds a word, and says whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, word: Word) -> bool {
        self.insert_in_place(word).unwrap_or_else(|| {
            self.outgrow(word);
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
            Self::Table { len, slots } => {
                let at = probe(slots, word);
                let new = slots[at] != word;
                if new && *len as usize == slots.len() / 2 {
                    return None;
                }
                slots[at] = word;
                *len += u32::from(new);
                Some(new)
            }
            Self::Bits { len, blocks } => {
                let block = &mut blocks[locate(blocks, word.0 / 64)?];
                let new = *block >> (word.0 % 64) & 1 == 0;
                *block |= 1 << (word.0 % 64);
                *len += u32::from(new);
                Some(new)
            }
        }
    }

    /// Moves to a layout with room for `word`, which is not a member.
    #[inline(never)]
    fn outgrow(&mut self, word: Word) {
        let len = self.len() + 1;
        let number = word.0 / 64;
        let (low, high) = match self {
            Self::Bits { blocks, .. } => {
                let mut used = numbered(blocks).filter(|&(_, block)| block != 0).map(|(at, _)| at);
                let low = used.next().unwrap_or(number);
                (low.min(number), used.last().unwrap_or(low).max(number))
            }
            _ => self.iter().fold((number, number), |(l, h), w| (l.min(w.0 / 64), h.max(w.0 / 64))),
        };
        let span = high - low + 1;
        let mut grown = if span as usize <= BLOCKS_A_MEMBER * len {
            // Slack on both sides makes growth in either direction cheap on average.
            let slack = span.div_ceil(4);
            let mut blocks = vec![0; 1 + (span + 2 * slack) as usize];
            blocks[0] = low.saturating_sub(slack).into();
            Self::Bits { len: 0, blocks: blocks.into() }
        } else {
            let slots = vec![Word::NONE; (2 * len + 1).next_power_of_two().max(16)];
            Self::Table { len: 0, slots: slots.into() }
        };
        grown.add_all(self, &Self::EMPTY);
        grown.insert(word);
        *self = grown;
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
            Self::Table { len, slots } => {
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
            Self::Bits { len, blocks } => {
                *len -= 1;
                blocks[locate(blocks, word.0 / 64).expect("it is a member")] ^= 1 << (word.0 % 64);
            }
        }
        true
    }

    /// The members of block `number` among `mask` that this set lacks.
    #[inline(always)]
    fn lacking(&self, number: u32, mask: u64) -> u64 {
        match self {
            Self::Bits { blocks, .. } => mask & !locate(blocks, number).map_or(0, |at| blocks[at]),
            Self::Few { len: 0, .. } => mask,
            _ => ones(mask)
                .filter(|bit| !self.contains(Word(number * 64 + bit)))
                .fold(0, |lacking, bit| lacking | 1 << bit),
        }
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        match (self, other) {
            _ if self.len() > other.len() => false,
            (Self::Bits { blocks, .. }, Self::Bits { blocks: others, .. }) => {
                // Without a branch for each block, this compiles to vector instructions.
                let (first, mine, theirs) = overlap(blocks, others);
                let (before, rest) = blocks[1..].split_at(
                    (first as usize).saturating_sub(blocks[0] as usize).min(blocks.len() - 1),
                );
                let outside =
                    before.iter().chain(&rest[mine.len()..]).fold(0, |any, block| any | block);
                mine.iter().zip(theirs).fold(outside, |any, (a, b)| any | a & !b) == 0
            }
            _ => self.iter().all(|word| other.contains(word)),
        }
    }

    /// Appends the members that are in `other` too. The cost follows the smaller set.
    pub fn common(&self, other: &Self, found: &mut Vec<Word>) {
        let (small, large) = if self.len() <= other.len() { (self, other) } else { (other, self) };
        if let (Self::Bits { blocks, .. }, Self::Bits { blocks: others, .. }) = (small, large) {
            let (first, mine, theirs) = overlap(blocks, others);
            for (number, (a, b)) in (first..).zip(mine.iter().zip(theirs)) {
                if a & b != 0 {
                    found.extend(ones(a & b).map(|bit| Word(number * 64 + bit)));
                }
            }
        } else {
            found.extend(small.iter().filter(|&word| large.contains(word)));
        }
    }

    #[inline(always)]
    pub fn append_to(&self, words: &mut Vec<Word>) {
        if let Self::Few { len, items } = self {
            // Copying them all and dropping the unused ones needs no loop.
            words.extend_from_slice(items);
            words.truncate(words.len() - INLINE + usize::from(*len));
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
        let Self::Bits { blocks, .. } = other else {
            return other.iter().for_each(|word| _ = !except.contains(word) && self.insert(word));
        };
        for (number, block) in numbered(blocks) {
            let fresh = except.lacking(number, block);
            if fresh == 0 {
                continue;
            }
            if let Self::Bits { len, blocks } = self
                && let Some(at) = locate(blocks, number)
            {
                *len += (fresh & !blocks[at]).count_ones();
                blocks[at] |= fresh;
            } else {
                ones(fresh).for_each(|bit| _ = self.insert(Word(number * 64 + bit)));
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
                Set::Table { slots, .. } => {
                    let chunk = slots.as_chunks::<16>().0.get(self.next_chunk)?;
                    let full = chunk.iter().map(|&slot| u64::from(slot != Word::NONE));
                    self.mask = full.enumerate().fold(0, |mask, (at, full)| mask | full << at);
                    self.base = 16 * self.next_chunk as u32;
                }
                Set::Bits { blocks, .. } => {
                    self.mask = *blocks.get(1 + self.next_chunk)?;
                    self.base = (blocks[0] as u32 + self.next_chunk as u32).wrapping_mul(64);
                }
            }
            self.next_chunk += 1;
        }
        let at = self.base + self.mask.trailing_zeros();
        self.mask &= self.mask - 1;
        Some(match self.set {
            Set::Few { items, .. } => items[at as usize],
            Set::Table { slots, .. } => slots[at as usize],
            Set::Bits { .. } => Word(at),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    fn random_set(rng: &mut fastrand::Rng) -> (Set, BTreeSet<u32>) {
        let (mut set, mut plain) = (Set::EMPTY, BTreeSet::new());
        let base = [0, 1000, 3 << 30][rng.usize(..3)];
        let range = [8, 300, 20_000, 1 << 29][rng.usize(..4)];
        for _ in 0..[3, 12, 400][rng.usize(..3)] {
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
            let mut common = Vec::new();
            b.common(&c, &mut common);
            common.sort_by_key(|word| word.0);
            assert!(common.iter().map(|word| &word.0).eq(y.intersection(&z)));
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
