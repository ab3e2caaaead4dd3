//! Reads the relations that a ticker's caller has asked for.

use super::code::header::{END, START};
use super::schedule::{FIRST_GROUP, Flag};
use super::ticker::Ticker;
use crate::drive::Id;
use crate::store::{View, Word};
use crate::{Result, Value};
use std::cmp::Ordering;

/// Stands for a relation that a ticker can read.
#[derive(Clone, Copy, Debug)]
pub struct Reader(usize);

/// Where such a relation is in the present memory, and its rows when it was last read.
#[derive(Clone, Default)]
pub(super) struct Reading {
    at: u32,
    width: u32,
    stride: u32,
    unread: Flag,
    rows: Vec<Word>,
}

impl Ticker {
    /// The reader of a relation in one of its groups.
    pub fn reader(&self, Id(id): Id) -> Reader {
        Reader(
            self.shelf
                .schedule
                .demands
                .readable()
                .position(|it| it == id)
                .expect("it is in a group"),
        )
    }

    /// The reader of the relation that was added last, which no other reader disturbs.
    pub fn last_reader(&self) -> Reader {
        Reader(self.shelf.schedule.unread.len() - 1)
    }

    /// Finds the readable relations in the memory of new code.
    pub(super) fn find_readings(&mut self) {
        let schedule = &self.shelf.schedule;
        let reading = |(id, &unread)| {
            let table = &self.code.tables[schedule.table(id) as usize];
            Reading {
                at: table.at,
                width: table.width,
                stride: table.stride(),
                unread,
                rows: Vec::new(),
            }
        };
        self.readings = schedule.demands.readable().zip(&schedule.unread).map(reading).collect();
    }

    /// Derives the relations of the group that has this number, in order, up to the first that ends it.
    #[inline]
    pub fn derive(&mut self, group: usize) -> Result<()> {
        self.run(FIRST_GROUP + group as u32)
    }

    /// Whether a relation that has been derived has a row.
    #[inline]
    pub fn holds(&self, Reader(number): Reader) -> bool {
        let at = self.readings[number].at;
        self.core.memory[at + START] != self.core.memory[at + END]
    }

    /// Reads a relation that has been derived, of two to four columns, for [`rows`](Self::rows). It
    /// says whether that may have changed since it was last read.
    #[inline]
    pub fn read(&mut self, Reader(number): Reader) -> bool {
        let Reading { at, width, stride, unread, rows } = &mut self.readings[number];
        let is_new = self.core.lower(*unread);
        if is_new {
            let (memory, values) = (&self.core.memory, &self.core.world.values);
            let cells = &memory.0[memory[*at + START] as usize..memory[*at + END] as usize];
            rows.clear();
            match width {
                _ if cells.is_empty() => {}
                2 => self.ranks.sort::<2>(values, cells, *stride as usize, rows),
                3 => self.ranks.sort::<3>(values, cells, *stride as usize, rows),
                _ => self.ranks.sort::<4>(values, cells, *stride as usize, rows),
            }
        }
        is_new
    }

    /// Whether a relation may have changed since this was last asked. It need not have been derived.
    #[inline]
    pub fn is_new(&mut self, Reader(number): Reader) -> bool {
        self.core.lower(self.readings[number].unread)
    }

    /// The rows of a relation that has been derived, in no order. Each begins with the bits of its words.
    #[inline]
    pub fn cells(&self, Reader(number): Reader) -> impl Iterator<Item = &[u32]> {
        let (Reading { at, stride, .. }, memory) = (&self.readings[number], &self.core.memory);
        let mut cells = &memory.0[memory[*at + START] as usize..memory[*at + END] as usize];
        std::iter::from_fn(move || cells.split_off(..(*stride).max(1) as usize))
    }

    /// The words of a relation's rows when it was last read, in the total order.
    #[inline]
    pub fn rows(&self, Reader(number): Reader) -> &[Word] {
        &self.readings[number].rows
    }

    /// The word in one column of each row of a relation that has been derived. The rows come in no
    /// order, but in the same for every column.
    #[inline]
    pub fn column(&self, reader: Reader, column: usize) -> impl Iterator<Item = Word> {
        self.cells(reader).map(move |row| Word(row[column]))
    }

    /// The same for its last column.
    pub fn last_words(&self, reader: Reader) -> impl Iterator<Item = Word> {
        self.column(reader, self.readings[reader.0].width as usize - 1)
    }

    /// A word's value.
    #[inline]
    pub fn value(&self, word: Word) -> Value {
        self.core.world.values.export(word)
    }

    /// A word's number, if it is one.
    #[inline]
    pub fn number(&self, word: Word) -> Option<f64> {
        word.as_small().map(|int| int as f64).or_else(|| match self.core.world.values.view(word) {
            View::Int(int) => Some(int as f64),
            View::Float(float) => Some(float.0),
            _ => None,
        })
    }

    /// The total order of values.
    pub fn compare(&self, a: Word, b: Word) -> Ordering {
        self.core.world.values.compare(a, b)
    }
}
