//! A copy of a relation for lookups that leave several columns open.
//!
//! The open columns of the rows that share a key lie side by side, so a lookup reads one run of
//! memory. A run that fills up moves to the end with twice the room. A listing has layers as an
//! [`Index`] does, each with the runs that differ from those under it.

use super::RATIO;
use super::gather::{Gathered, gather};
use super::{Delta, Index, Keys, Word, with_width};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct Listing {
    known: Vec<usize>,
    open: Vec<usize>,
    /// After each key: where its run starts, its length and its room, all in rows.
    keys: Keys<3>,
    cells: Vec<Word>,
    base: Option<Arc<Listing>>,
}

impl Listing {
    /// Lists `rows` by the `known` columns. Counting first gives each run exactly its room.
    pub fn new(rows: &Index, known: &[usize]) -> Self {
        let mut listing = Self::empty(rows.width(), known);
        let (columns, len) = ((known, &listing.open[..]), rows.len());
        let Gathered { cells, ends } =
            gather(&mut listing.keys, columns, len, |take| rows.for_each_batch(take));
        let mut start = 0;
        for (number, end) in ends.into_iter().enumerate() {
            *listing.keys.extra_mut(number) = [start, end - start, end - start].map(Word);
            start = end;
        }
        Self { cells, ..listing }
    }

    fn empty(width: usize, known: &[usize]) -> Self {
        let open = (0..width).filter(|column| !known.contains(column)).collect();
        Self {
            known: known.to_vec(),
            open,
            keys: Keys::new(known.len()),
            cells: Vec::new(),
            base: None,
        }
    }

    /// The columns that a lookup gives.
    pub fn known(&self) -> &[usize] {
        &self.known
    }

    pub fn bytes(&self) -> usize {
        let under = self.base.as_ref().map_or(0, |base| base.bytes());
        self.keys.bytes() + size_of::<Word>() * self.cells.capacity() + under
    }

    /// The length of the longest run and the number of runs, in the lowest layer.
    pub fn largest_and_keys(&self) -> (usize, usize) {
        let lengths = (0..self.keys.len()).map(|number| self.keys.extra(number)[1].0 as usize);
        let own = || (lengths.max().unwrap_or(0), self.keys.len());
        self.base.as_ref().map_or_else(own, |base| base.largest_and_keys())
    }

    /// As [`Self::find`], for each of `len` keys that follow each other.
    pub fn find_all(&self, keys: &[Word], len: usize) -> Vec<&[Word]> {
        let run = |(row, next): (usize, u32)| match (next as usize).checked_sub(1) {
            Some(number) => self.run(number),
            None => self.find_below(&keys[row * self.known.len()..][..self.known.len()]),
        };
        self.keys.find_all(keys, len).into_iter().enumerate().map(run).collect()
    }

    /// The open columns of each row that has this key, one row after another.
    #[inline(always)]
    pub fn find(&self, key: &[Word]) -> &[Word] {
        match self.keys.find(key) {
            Some(number) => self.run(number),
            None if self.base.is_none() => &[],
            None => self.find_below(key),
        }
    }

    #[inline(never)]
    fn find_below(&self, key: &[Word]) -> &[Word] {
        self.base.as_ref().map_or(&[], |base| base.find(key))
    }

    #[inline(always)]
    fn run(&self, number: usize) -> &[Word] {
        let [start, len, _] = self.keys.extra(number).map(|word| word.0 as usize * self.open.len());
        &self.cells[start..start + len]
    }

    /// Adds rows that are not listed yet.
    pub fn absorb(&mut self, rows: &Index) {
        let mut key = vec![Word::NONE; self.known.len()];
        rows.for_each_row(|row| {
            let number = self.number(row, &mut key);
            self.reserve(number, self.keys.extra(number)[1].0 + 1);
            self.append(number, row);
        });
    }

    /// Gives a run room for so many rows.
    #[inline(always)]
    fn reserve(&mut self, number: usize, rows: u32) {
        let ([start, len, room], width) = (self.keys.extra_mut(number), self.open.len());
        if rows > room.0 {
            let (from, end) = (start.0 as usize * width, self.cells.len());
            (start.0, room.0) = ((end / width) as u32, (2 * room.0).max(rows));
            self.cells.extend_from_within(from..from + len.0 as usize * width);
            self.cells.resize(end + room.0 as usize * width, Word::NONE);
        }
    }

    /// Follows a change, after which the relation has these `rows`. Other holders see no change.
    pub fn apply(this: &mut Arc<Self>, delta: &Delta, rows: &Index) {
        if this.keys.len() > RATIO * delta.len().max(2) && Arc::get_mut(this).is_none() {
            *this =
                Self { base: Some(this.clone()), ..Self::empty(rows.width(), &this.known) }.into();
        }
        let (mut key, top) = (vec![Word::NONE; this.known.len()], Arc::make_mut(this));
        delta.removed.for_each_row(|row| {
            let (number, width) = (top.number(row, &mut key), top.open.len());
            let same =
                |cells: &[Word]| cells.iter().zip(&top.open).all(|(&cell, &at)| cell == row[at]);
            let at = top.run(number).chunks(width).position(same).expect("it is listed");
            let [start, len, _] = top.keys.extra_mut(number);
            len.0 -= 1;
            let last = (start.0 + len.0) as usize * width;
            top.cells.copy_within(last..last + width, (start.0 as usize + at) * width);
        });
        top.absorb(&delta.added);
        top.sink(RATIO);
        // Empty runs and the places that runs have left are reclaimed only by starting again.
        let layers = std::iter::successors(Some(&*top), |layer| layer.base.as_deref());
        let room =
            layers.map(|layer| layer.keys.len().max(layer.cells.len() / layer.open.len() / 2));
        if room.sum::<usize>() > 2 * rows.len() + RATIO {
            *top = Self::new(rows, &top.known);
        }
    }

    /// Joins the layers, which makes lookups quicker.
    pub fn flatten(this: &mut Arc<Self>) {
        if this.base.is_some() {
            Arc::make_mut(this).sink(usize::MAX);
        }
    }

    /// Becomes one with each layer under this one that is at most `ratio` times its size.
    fn sink(&mut self, ratio: usize) {
        while let Some(base) =
            self.base.take_if(|base| base.keys.len() <= ratio.saturating_mul(self.keys.len()))
        {
            let mut lower = Arc::unwrap_or_clone(base);
            (0..self.keys.len())
                .for_each(|number| _ = lower.set(self.keys.get(number), self.run(number)));
            *self = lower;
        }
    }

    /// Makes `cells` the run of a key, and gives its number.
    fn set(&mut self, key: &[Word], cells: &[Word]) -> usize {
        let number = self.keys.find(key).unwrap_or_else(|| {
            self.keys.push(key, [Word(0); 3]);
            self.keys.len() - 1
        });
        let rows = (cells.len() / self.open.len()) as u32;
        self.reserve(number, rows);
        let [start, len, _] = self.keys.extra_mut(number);
        len.0 = rows;
        self.cells[start.0 as usize * self.open.len()..][..cells.len()].copy_from_slice(cells);
        number
    }

    /// The number of a row's key, which is added if it is new.
    #[inline(always)]
    fn number(&mut self, row: &[Word], key: &mut [Word]) -> usize {
        key.iter_mut().zip(&self.known).for_each(|(word, &column)| *word = row[column]);
        with_width!(
            key,
            self.keys.find(key).unwrap_or_else(|| match self.base.clone() {
                Some(base) => self.set(key, base.find(key)),
                None => {
                    self.keys.push(key, [Word(0); 3]);
                    self.keys.len() - 1
                }
            })
        )
    }

    #[inline(always)]
    fn append(&mut self, number: usize, row: &[Word]) {
        let [start, len, _] = self.keys.extra_mut(number);
        let cells = &mut self.cells[(start.0 + len.0) as usize * self.open.len()..];
        cells.iter_mut().zip(&self.open).for_each(|(cell, &column)| *cell = row[column]);
        len.0 += 1;
    }
}
