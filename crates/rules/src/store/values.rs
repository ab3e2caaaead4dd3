//! Interns values as words, and reclaims those that nothing refers to.
//!
//! Invariant: equal values have equal words, so joins compare words alone. A word keeps its
//! meaning until a collection finds it unreachable. Lists are linked cells, which makes
//! `[H | T]` cost the same at any length. Clones share their entries.

use super::RATIO;
use super::mix;
use super::pages::Pages;
use crate::term::{MAX_DEPTH, compare_int_float};
use crate::{Error, Result, Value};
use hashbrown::HashTable;
use rustc_hash::FxHashMap;
use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::sync::Arc;

/// Shared parts make a value far larger to print than to hold, so its written size is bounded too.
const MAX_PARTS: u64 = 100_000_000;

/// A smaller part is quicker to export again than to look up.
const LEAST_SHARED_PARTS: u32 = 64;

/// A value: a small integer itself, in order, or else the number of an entry in [`Values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct Word(pub u32);

impl Word {
    const FIRST_ENTRY: u32 = 1 << 31;
    /// The integer 0.
    pub const ZERO: Self = Self(1 << 30);
    /// The empty list, which is always the first entry.
    pub const NIL: Self = Self(Self::FIRST_ENTRY);
    /// No value has this word or a higher one, because the number of entries is limited.
    pub const UNUSED: u32 = 3 << 30;
    /// No value at all.
    pub const NONE: Self = Self(u32::MAX);

    #[inline(always)]
    pub fn small(int: i64) -> Option<Self> {
        let biased = int.wrapping_add(Self::ZERO.0.into()) as u64;
        (biased < Self::FIRST_ENTRY.into()).then_some(Self(biased as u32))
    }

    #[inline(always)]
    pub fn as_small(self) -> Option<i64> {
        (self.0 < Self::FIRST_ENTRY).then(|| i64::from(self.0) - i64::from(Self::ZERO.0))
    }

    /// The word of the entry that has this number.
    pub(crate) fn of_entry(number: usize) -> Self {
        Self(Self::FIRST_ENTRY + number as u32)
    }

    /// The number of its entry, unless it is a small integer.
    #[inline(always)]
    pub(crate) fn entry(self) -> Option<usize> {
        self.0.checked_sub(Self::FIRST_ENTRY).map(|entry| entry as usize)
    }
}

/// A float that is finite and not `-0.0`, so that equal ones have equal bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Float(pub f64);

impl PartialEq for Float {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for Float {}

impl std::hash::Hash for Float {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.to_bits());
    }
}

/// The outermost level of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum View<'a> {
    Int(i64),
    Float(Float),
    Symbol(&'a str),
    Nil,
    /// A first item, and a list of the rest.
    Cons(Word, Word),
    Tuple(&'a [Word]),
    Compound(Word, &'a [Word]),
}

impl<'a> View<'a> {
    pub fn float(float: f64) -> Self {
        Self::Float(Float(float + 0.0))
    }

    fn hash(self) -> u64 {
        mix(rustc_hash::FxBuildHasher.hash_one(self))
    }

    fn parts(self) -> impl Iterator<Item = Word> + 'a {
        let (first, second, rest) = match self {
            Self::Cons(head, tail) => (Some(head), Some(tail), &[][..]),
            Self::Tuple(parts) => (None, None, parts),
            Self::Compound(name, args) => (Some(name), None, args),
            _ => (None, None, &[][..]),
        };
        first.into_iter().chain(second).chain(rest.iter().copied())
    }

    fn bytes(self) -> usize {
        let heap = match self {
            Self::Symbol(text) => 24 + text.len(),
            Self::Tuple(parts) | Self::Compound(_, parts) => 16 + size_of_val(parts),
            _ => 0,
        };
        size_of::<Entry>() + 8 + heap
    }

    fn rank(self) -> u8 {
        match self {
            Self::Int(_) | Self::Float(_) => 0,
            Self::Symbol(_) => 1,
            Self::Nil => 2,
            Self::Cons(..) => 3,
            Self::Tuple(_) => 4,
            Self::Compound(..) => 5,
        }
    }
}

#[derive(Clone, Default)]
enum Node {
    Int(i64),
    Float(Float),
    Symbol(Arc<str>),
    /// Also what a reclaimed entry holds.
    #[default]
    Nil,
    Cons(Word, Word),
    Tuple(Arc<[Word]>),
    Compound(Word, Arc<[Word]>),
}

#[derive(Clone, Default)]
struct Entry {
    node: Node,
    depth: u32,
    parts: u32,
    digest: u64,
}

impl Entry {
    #[inline]
    fn view(&self) -> View<'_> {
        match &self.node {
            Node::Int(int) => View::Int(*int),
            Node::Float(float) => View::Float(*float),
            Node::Symbol(text) => View::Symbol(text),
            Node::Nil => View::Nil,
            Node::Cons(head, tail) => View::Cons(*head, *tail),
            Node::Tuple(parts) => View::Tuple(parts),
            Node::Compound(name, args) => View::Compound(*name, args),
        }
    }
}

/// The meaning of every word that is not a small integer.
#[derive(Clone)]
pub(crate) struct Values {
    entries: Pages<Entry>,
    /// Most entries are in the first. While a clone shares that, new ones gather in the second.
    lookup: [Arc<HashTable<u32>>; 2],
    /// The reclaimed entries, the lowest last, and how many of them are still free.
    free: (Arc<[u32]>, usize),
    bytes: usize,
    /// The symbols beyond ASCII that are new since this was last emptied.
    pub accented: Vec<Word>,
}

/// How far the making of entries has come.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Made {
    entries: usize,
    free: usize,
}

impl Made {
    /// The one since which all of these are new.
    pub fn none_yet(self) -> Self {
        Self { entries: 0, ..self }
    }
}

impl Default for Values {
    fn default() -> Self {
        let (entries, lookup, free) = Default::default();
        let mut values = Self { entries, lookup, free, bytes: 0, accented: Vec::new() };
        values.intern(View::Nil).expect("the empty list is within every limit");
        values
    }
}

impl Values {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// About how much memory the live entries take.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline]
    pub fn view(&self, word: Word) -> View<'_> {
        match word.as_small() {
            Some(int) => View::Int(int),
            None => self.entries[(word.0 - Word::FIRST_ENTRY) as usize].view(),
        }
    }

    /// The word of a value that has one already.
    pub fn find(&self, view: View) -> Option<Word> {
        if let View::Int(int) = view
            && let Some(word) = Word::small(int)
        {
            return Some(word);
        }
        let (hash, same) = (view.hash(), |&at: &u32| self.entries[at as usize].view() == view);
        let found = self.lookup[0].find(hash, same).or_else(|| self.lookup[1].find(hash, same));
        found.map(|at| Word(Word::FIRST_ENTRY + at))
    }

    pub fn intern(&mut self, view: View) -> Result<Word> {
        if let Some(word) = self.find(view) {
            return Ok(word);
        }
        let entry = self.entry(view)?;
        let at = match &mut self.free {
            (_, 0) => self.entries.len() as u32,
            (free, left) => {
                *left -= 1;
                free[*left]
            }
        };
        self.entries.set(at as usize, entry);
        let [most, recent] = &mut self.lookup;
        let hash = |&at: &u32| self.entries[at as usize].view().hash();
        if Arc::strong_count(most) > 1 && RATIO * recent.len() < most.len() {
            Arc::make_mut(recent).insert_unique(view.hash(), at, hash);
        } else {
            let most = Arc::make_mut(most);
            most.insert_unique(view.hash(), at, hash);
            if !recent.is_empty() {
                std::mem::take(recent)
                    .iter()
                    .for_each(|at| _ = most.insert_unique(hash(at), *at, hash));
            }
        }
        self.bytes += view.bytes();
        if matches!(view, View::Symbol(text) if !text.is_ascii()) {
            self.accented.push(Word(Word::FIRST_ENTRY + at));
        }
        Ok(Word(Word::FIRST_ENTRY + at))
    }

    fn entry(&self, view: View) -> Result<Entry> {
        let measure = |word: Word| word.entry().map(|at| &self.entries[at]);
        let depth_of = |word| measure(word).map_or(0, |entry| entry.depth);
        let depth = match view {
            View::Cons(head, tail) => depth_of(tail).max(depth_of(head) + 1),
            _ => view.parts().map(|part| depth_of(part) + 1).max().unwrap_or(0),
        };
        let inner = view.parts().map(|part| measure(part).map_or(1, |entry| entry.parts));
        let parts = 1 + inner.map(u64::from).sum::<u64>();
        if depth as usize > MAX_DEPTH {
            return Err(too_deep());
        } else if parts > MAX_PARTS {
            return Err(Error::limit(format!(
                "a value went beyond the limit of {MAX_PARTS} parts"
            )));
        } else if self.entries.len() >= (Word::UNUSED - Word::FIRST_ENTRY) as usize {
            return Err(Error::limit("there are more distinct values than the limit of 2^30"));
        }
        let node = match view {
            View::Int(int) => Node::Int(int),
            View::Float(float) => Node::Float(float),
            View::Symbol(text) => Node::Symbol(text.into()),
            View::Nil => Node::Nil,
            View::Cons(head, tail) => Node::Cons(head, tail),
            View::Tuple(parts) => Node::Tuple(parts.into()),
            View::Compound(name, args) => Node::Compound(name, args.into()),
        };
        Ok(Entry { node, depth, parts: parts as u32, digest: self.digest_of(view) })
    }

    /// A hash of a word's value, which is the same in every world and on every platform.
    #[inline]
    pub fn digest(&self, word: Word) -> u64 {
        match word.entry() {
            Some(at) => self.entries[at].digest,
            None => self.digest_of(self.view(word)),
        }
    }

    /// The list of `items` followed by those of `tail`, which must be a list.
    pub fn list(&mut self, items: &[Word], tail: Word) -> Result<Word> {
        items.iter().rev().try_fold(tail, |tail, &head| self.intern(View::Cons(head, tail)))
    }

    /// The number of values that a value is written with, itself included.
    pub fn parts(&self, word: Word) -> usize {
        word.entry().map_or(1, |at| self.entries[at].parts as usize)
    }

    pub fn is_list(&self, word: Word) -> bool {
        matches!(self.view(word), View::Nil | View::Cons(..))
    }

    /// The items of a list. Any other value has none.
    pub fn items(&self, mut list: Word) -> impl Iterator<Item = Word> {
        std::iter::from_fn(move || {
            let View::Cons(head, tail) = self.view(list) else { return None };
            list = tail;
            Some(head)
        })
    }

    /// Interns a value from outside.
    #[inline]
    pub fn import(&mut self, value: &Value) -> Result<Word> {
        match value.as_int().and_then(Word::small) {
            Some(word) => Ok(word),
            None => self.import_within(value, MAX_DEPTH),
        }
    }

    fn import_within(&mut self, value: &Value, room: usize) -> Result<Word> {
        let mut all = |parts: &[Value]| -> Result<Vec<Word>> {
            let inner = |part| self.import_within(part, room.checked_sub(1).ok_or_else(too_deep)?);
            parts.iter().map(inner).collect()
        };
        match value {
            Value::Int(int) => self.intern(View::Int(*int)),
            Value::Float(float) if float.is_finite() => self.intern(View::float(*float)),
            Value::Float(float) => Err(Error::input(format!("`{float}` is not a finite number"))),
            Value::Symbol(text) => self.intern(View::Symbol(text)),
            Value::List(items) => all(items).and_then(|items| self.list(&items, Word::NIL)),
            Value::Tuple(parts) => all(parts).and_then(|parts| self.intern(View::Tuple(&parts))),
            Value::Compound(name, args) => {
                let args = all(args)?;
                let name = self.intern(View::Symbol(name))?;
                // `f()` is written `f`, so it has to be the same value.
                if args.is_empty() { Ok(name) } else { self.intern(View::Compound(name, &args)) }
            }
        }
    }

    /// A word's value, for use outside.
    #[inline]
    pub fn export(&self, word: Word) -> Value {
        self.export_sharing(word, &mut FxHashMap::default())
    }

    /// A large part that occurs many times is built once, and kept in `built`.
    #[inline]
    fn export_sharing(&self, word: Word, built: &mut FxHashMap<Word, Value>) -> Value {
        word.as_small().map_or_else(|| self.export_entry(word, built), Value::Int)
    }

    fn export_entry(&self, word: Word, built: &mut FxHashMap<Word, Value>) -> Value {
        let entry = &self.entries[(word.0 - Word::FIRST_ENTRY) as usize];
        let is_large = entry.parts > LEAST_SHARED_PARTS;
        if is_large && let Some(value) = built.get(&word) {
            return value.clone();
        }
        let mut export = |word: Word| self.export_sharing(word, built);
        let value = match &entry.node {
            Node::Int(int) => Value::Int(*int),
            Node::Float(float) => Value::Float(float.0),
            Node::Symbol(text) => Value::Symbol(text.clone()),
            Node::Nil | Node::Cons(..) => Value::list(self.items(word).map(export)),
            Node::Tuple(parts) => Value::tuple(parts.iter().copied().map(export)),
            Node::Compound(name, args) => match export(*name) {
                Value::Symbol(name) => {
                    Value::Compound(name, args.iter().copied().map(export).collect())
                }
                _ => unreachable!("a compound is named by a symbol"),
            },
        };
        if is_large {
            built.insert(word, value.clone());
        }
        value
    }

    /// The total order of [`Value`].
    #[inline]
    pub fn compare(&self, a: Word, b: Word) -> Ordering {
        if a.0 | b.0 < Word::FIRST_ENTRY { a.0.cmp(&b.0) } else { self.compare_entries(a, b) }
    }

    fn compare_entries(&self, mut a: Word, mut b: Word) -> Ordering {
        use View::*;
        while a != b {
            (a, b) = match (self.view(a), self.view(b)) {
                (Int(x), Int(y)) => return x.cmp(&y),
                (Float(x), Float(y)) => return x.0.total_cmp(&y.0),
                (Int(x), Float(y)) => return compare_int_float(x, y.0).then(Ordering::Greater),
                (Float(_), Int(_)) => return self.compare_entries(b, a).reverse(),
                (Symbol(x), Symbol(y)) => return x.cmp(y),
                (Cons(x, rest_a), Cons(y, rest_b)) if x == y => (rest_a, rest_b),
                (Cons(x, _), Cons(y, _)) => (x, y),
                (Compound(f, _), Compound(g, _)) if f != g => (f, g),
                (Tuple(x), Tuple(y)) | (Compound(_, x), Compound(_, y)) => {
                    return self.compare_rows(x, y);
                }
                (x, y) => return x.rank().cmp(&y.rank()),
            };
        }
        Ordering::Equal
    }

    pub fn compare_rows(&self, a: &[Word], b: &[Word]) -> Ordering {
        match a.iter().zip(b).find(|(x, y)| x != y) {
            Some((&x, &y)) => self.compare(x, y),
            None => a.len().cmp(&b.len()),
        }
    }

    /// Stands for the entries so far, until the next collection.
    #[inline]
    pub fn made(&self) -> Made {
        Made { entries: self.entries.len(), free: self.free.1 }
    }

    /// The entries that have been made since: those that were reclaimed, and then the new ones in order.
    pub fn made_since(&self, made: Made) -> impl Iterator<Item = usize> {
        let reused = self.free.0[self.free.1..made.free].iter().map(|&at| at as usize);
        reused.chain(made.entries..self.entries.len())
    }

    /// Reclaims every entry but the first `pinned` and those that `roots` reach.
    pub fn collect(&mut self, pinned: usize, roots: impl Iterator<Item = Word>) {
        let mut live = vec![false; self.entries.len()];
        live[..pinned].fill(true);
        let mut pending = Vec::new();
        for root in roots.filter_map(Word::entry) {
            pending.push(root);
            while let Some(at) = pending.pop() {
                if !std::mem::replace(&mut live[at], true) {
                    pending.extend(self.entries[at].view().parts().filter_map(Word::entry));
                }
            }
        }
        for lookup in &mut self.lookup {
            Arc::make_mut(lookup).retain(|&mut at| {
                if !live[at as usize] {
                    self.bytes -= self.entries[at as usize].view().bytes();
                    self.entries.set(at as usize, Entry::default());
                }
                live[at as usize]
            });
        }
        // Low numbers are reused first, which keeps sets of words dense.
        self.entries.truncate(live.iter().rposition(|&live| live).map_or(0, |last| last + 1));
        let free: Arc<[u32]> =
            (0..self.entries.len() as u32).rev().filter(|&at| !live[at as usize]).collect();
        self.free = (free.clone(), free.len());
    }
}

fn too_deep() -> Error {
    Error::limit(format!("a value is nested beyond the limit of {MAX_DEPTH} levels"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::random_value;

    #[test]
    fn words_order_and_survive_as_their_values_do() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut values = Values::default();
        let mut kept: Vec<(Value, Word)> = Vec::new();
        for _ in 0..20 {
            let (earlier, known) = (values.clone(), kept.clone());
            for _ in 0..40 {
                let value = random_value(&mut rng, 2);
                kept.push((value.clone(), values.import(&value).unwrap()));
            }
            kept.retain(|_| rng.bool());
            values.collect(1, kept.iter().map(|&(_, word)| word));
            known.iter().for_each(|(value, word)| assert_eq!(&earlier.export(*word), value));
            for (a, x) in &kept {
                let mut other = Values::default();
                assert_eq!(
                    other.import(a).map(|word| other.digest(word)).unwrap(),
                    values.digest(*x)
                );
                assert_eq!((&values.export(*x), values.import(a).unwrap()), (a, *x));
                kept.iter().for_each(|(b, y)| assert_eq!(values.compare(*x, *y), a.cmp(b)));
            }
        }
        values.collect(1, std::iter::empty());
        assert_eq!((values.len(), values.bytes()), (1, Values::default().bytes()));
    }
}
