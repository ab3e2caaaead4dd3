//! Distinct rows of one width, stored flat and numbered in order of arrival.

use super::{Word, mix};
use hashbrown::HashTable;

#[derive(Clone, Debug, Default)]
pub(crate) struct Keys {
    width: usize,
    words: Vec<Word>,
    numbers: HashTable<u32>,
}

#[inline(always)]
fn hash(key: &[Word]) -> u64 {
    let pack = |pair: &[Word]| pair.iter().fold(0, |packed, word| packed << 32 | u64::from(word.0));
    key.chunks(2).fold(0, |hash, pair| mix(hash ^ pack(pair)))
}

impl Keys {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    pub fn with_capacity(width: usize, keys: usize) -> Self {
        Self {
            width,
            words: Vec::with_capacity(width * keys),
            numbers: HashTable::with_capacity(keys),
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    pub fn bytes(&self) -> usize {
        size_of::<Word>() * self.words.capacity() + 6 * self.numbers.capacity()
    }

    /// Every word of every key.
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    #[inline(always)]
    pub fn get(&self, number: usize) -> &[Word] {
        &self.words[number * self.width..][..self.width]
    }

    // These are inlined so that a key of known length is hashed and compared without a loop.
    #[inline(always)]
    pub fn find(&self, key: &[Word]) -> Option<usize> {
        if key.is_empty() {
            return (self.len() > 0).then_some(0);
        }
        let same = |&number: &u32| {
            let stored = &self.words[number as usize * key.len()..][..key.len()];
            stored.iter().zip(key).all(|(a, b)| a == b)
        };
        self.numbers.find(hash(key), same).map(|&number| number as usize)
    }

    /// Adds a key that is not there yet, as the highest number.
    #[inline(always)]
    pub fn push(&mut self, key: &[Word]) {
        let (number, width) = (self.len() as u32, key.len());
        self.words.extend_from_slice(key);
        let rehash = |&number: &u32| hash(&self.words[number as usize * width..][..width]);
        self.numbers.insert_unique(hash(key), number, rehash);
    }

    /// Adds a key, and says whether it is new.
    pub fn insert(&mut self, key: &[Word]) -> bool {
        self.find(key).is_none().then(|| self.push(key)).is_some()
    }

    /// Removes a key. The last key takes its number.
    pub fn swap_remove(&mut self, number: usize) {
        let last = self.len() - 1;
        let entry = self.numbers.find_entry(hash(self.get(number)), |&n| n as usize == number);
        entry.expect("every key is numbered").remove();
        if let Some(moved) = self.numbers.find_mut(hash(self.get(last)), |&n| n as usize == last) {
            *moved = number as u32;
        }
        self.words.copy_within(last * self.width.., number * self.width);
        self.words.truncate(last * self.width);
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.numbers.clear();
    }
}
