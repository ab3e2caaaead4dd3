//! The cells that instructions work on, and the tables in them.
//!
//! Invariant: outside some [`Removals`], each row is in one bucket of each of its table's indexes. A table
//! that grows moves to the end, and the cells that it leaves stay as they are, so a loop over it can go on there.

use super::code::header::{BUCKETS, END, FIRST_SHIFT, LIMIT, SHIFT, START};
use super::code::{Code, Table, factor};
use crate::store::Word;

/// A table has this many buckets in each index for each row that it has room for.
const SPREAD: u32 = 4;

/// So many rows of a bucket are soon passed.
const SHORT_WALK: usize = 8;

/// Removals from one table in a row. Each walks along the row's buckets, which are long in an index of few
/// values. Once that has cost as much as linking all rows will, only the index of the key is kept up.
#[derive(Clone, Default)]
pub(super) struct Removals {
    walked: usize,
    is_stale: bool,
}

impl Removals {
    /// Whether they must be [ended](Memory::end_removals) before another index is read or another table changed.
    pub fn need_ending(&self) -> bool {
        self.walked > 0
    }
}

#[derive(Clone, Default)]
pub(super) struct Memory(pub Vec<u32>);

impl std::ops::Index<u32> for Memory {
    type Output = u32;

    #[inline(always)]
    fn index(&self, at: u32) -> &u32 {
        &self.0[at as usize]
    }
}

impl std::ops::IndexMut<u32> for Memory {
    #[inline(always)]
    fn index_mut(&mut self, at: u32) -> &mut u32 {
        &mut self.0[at as usize]
    }
}

/// The address of the bucket for a key.
#[inline(always)]
pub(super) fn bucket(
    cells: &[u32],
    table: &Table,
    index: u32,
    key: impl Iterator<Item = u32>,
) -> usize {
    let add = |sum: u32, (at, word): (usize, u32)| sum.wrapping_add(word.wrapping_mul(factor(at)));
    let hash = key.enumerate().fold(0, add);
    let [first, shift] = [BUCKETS + index, SHIFT].map(|cell| cells[(table.at + cell) as usize]);
    (first + (hash >> shift)) as usize
}

impl Memory {
    /// The slots as they are at first, and empty tables.
    pub fn new(code: &Code) -> Self {
        let mut memory = Self(code.slots.iter().map(|slot| slot.1).collect());
        let headers = code.tables.iter().map(|it| it.at + BUCKETS + it.indexes.len() as u32);
        memory.0.resize(headers.max().unwrap_or(0) as usize, 0);
        code.tables.iter().for_each(|table| memory.allot(table, FIRST_SHIFT));
        memory
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }

    /// Gives a table new room, with no rows in it.
    fn allot(&mut self, table: &Table, shift: u32) {
        let (start, buckets) = (self.0.len() as u32, 1 << (32 - shift));
        let limit = start + buckets / SPREAD * table.stride();
        self.0.resize(limit as usize + buckets as usize * table.indexes.len(), 0);
        for (cell, content) in [(START, start), (END, start), (LIMIT, limit), (SHIFT, shift)] {
            self[table.at + cell] = content;
        }
        for index in 0..table.indexes.len() as u32 {
            self[table.at + BUCKETS + index] = limit + index * buckets;
        }
    }

    /// About how many bytes a table takes that has grown to so many rows.
    pub fn bytes_for(table: &Table, rows: usize) -> u64 {
        8 * rows as u64
            * (u64::from(table.stride()) + u64::from(SPREAD) * table.indexes.len() as u64)
    }

    #[inline]
    pub fn span(&self, table: &Table) -> std::ops::Range<usize> {
        self[table.at + START] as usize..self[table.at + END] as usize
    }

    pub fn len(&self, table: &Table) -> usize {
        self.span(table).len() / table.stride() as usize
    }

    /// The columns of each row, in no order.
    #[inline]
    pub fn rows<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = &'a [u32]> + Clone {
        let (mut rest, stride) = (&self.0[self.span(table)], table.stride() as usize);
        std::iter::from_fn(move || rest.split_off(..stride).map(|row| &row[..table.width as usize]))
    }

    /// Appends the words of all rows.
    #[inline]
    pub fn read(&self, table: &Table, words: &mut Vec<Word>) {
        if table.indexes.is_empty() {
            return words.extend(self.0[self.span(table)].iter().map(|&cell| Word(cell)));
        }
        match table.width {
            2 => self
                .rows(table)
                .for_each(|row| words.extend_from_slice(&[Word(row[0]), Word(row[1])])),
            3 => self.rows(table).for_each(|row| {
                words.extend_from_slice(&[Word(row[0]), Word(row[1]), Word(row[2])])
            }),
            _ => self.rows(table).for_each(|row| words.extend(row.iter().map(|&cell| Word(cell)))),
        }
    }

    /// Doubles a table's room.
    #[cold]
    pub fn grow(&mut self, table: &Table) {
        self.move_out(table, self[table.at + SHIFT] - 1);
    }

    fn move_out(&mut self, table: &Table, shift: u32) {
        let old = self.span(table);
        self.allot(table, shift);
        let start = self[table.at + START];
        self.0.copy_within(old.clone(), start as usize);
        self[table.at + END] = start + old.len() as u32;
        let rows = (start..start + old.len() as u32).step_by(table.stride() as usize);
        rows.for_each(|row| self.link(table, row));
    }

    #[inline(always)]
    fn bucket_of(&self, table: &Table, index: usize, row: u32) -> usize {
        let key = table.indexes[index].iter().map(|&column| self[row + column]);
        bucket(&self.0, table, index as u32, key)
    }

    #[inline(always)]
    fn link(&mut self, table: &Table, row: u32) {
        for index in 0..table.indexes.len() {
            let bucket = self.bucket_of(table, index, row);
            self[row + table.width + index as u32] = std::mem::replace(&mut self.0[bucket], row);
        }
    }

    fn unlink(&mut self, table: &Table, row: u32, key: Option<usize>, removals: &mut Removals) {
        for index in (0..table.indexes.len()).filter(|&it| !removals.is_stale || key == Some(it)) {
            let (mut link, next) = (self.bucket_of(table, index, row), table.width + index as u32);
            let mut passed = 0_usize;
            while self.0[link] != row {
                (link, passed) = ((self.0[link] + next) as usize, passed + 1);
            }
            self.0[link] = self[row + next];
            removals.walked += passed.saturating_sub(SHORT_WALK);
        }
    }

    /// Replaces the row of this number in a table without indexes, or adds it as the next.
    #[inline]
    pub fn put(&mut self, table: &Table, number: usize, word: impl Fn(usize) -> u32) {
        let (span, stride) = (self.span(table), table.stride() as usize);
        match self.0[span].get_mut(number * stride..(number + 1) * stride) {
            Some(row) => row.iter_mut().enumerate().for_each(|(column, cell)| *cell = word(column)),
            None => self.append(table, |_, column| word(column)),
        }
    }

    /// Adds a row, whose columns `word` gives in turn.
    #[inline(always)]
    pub fn append(&mut self, table: &Table, word: impl Fn(&Self, usize) -> u32) {
        if self[table.at + END] == self[table.at + LIMIT] {
            self.grow(table);
        }
        let row = self[table.at + END];
        (0..table.width).for_each(|column| self[row + column] = word(self, column as usize));
        self[table.at + END] = row + table.stride();
        self.link(table, row);
    }

    /// Removes a row. The last one takes its place. `key` is the index by which rows are found meanwhile.
    pub fn remove(&mut self, table: &Table, row: u32, key: Option<usize>, removals: &mut Removals) {
        let last = self[table.at + END] - table.stride();
        self.unlink(table, row, key, removals);
        if row != last {
            self.unlink(table, last, key, removals);
            self.0.copy_within(last as usize..(last + table.width) as usize, row as usize);
            self.link(table, row);
        }
        self[table.at + END] = last;
        removals.is_stale |= removals.walked > self.span(table).len();
    }

    /// Brings all indexes up to date.
    pub fn end_removals(&mut self, table: &Table, removals: Removals) {
        if removals.is_stale {
            self.empty_buckets(table);
            let rows = self.span(table).step_by(table.stride() as usize);
            rows.for_each(|row| self.link(table, row as u32));
        }
    }

    #[inline]
    fn empty_buckets(&mut self, table: &Table) {
        let (first, buckets) = (self[table.at + BUCKETS], 1_usize << (32 - self[table.at + SHIFT]));
        self.0[first as usize..][..buckets * table.indexes.len()].fill(0);
    }

    #[inline]
    pub fn clear(&mut self, table: &Table) {
        let rows = self.span(table);
        self[table.at + END] = rows.start as u32;
        if table.indexes.is_empty() || rows.is_empty() {
            return;
        }
        let buckets = 1_usize << (32 - self[table.at + SHIFT]);
        if buckets <= 64 * rows.len() {
            return self.empty_buckets(table);
        }
        // It was once far larger than it is now.
        for row in rows.step_by(table.stride() as usize) {
            for index in 0..table.indexes.len() {
                let bucket = self.bucket_of(table, index, row as u32);
                self.0[bucket] = 0;
            }
        }
    }

    /// Empties a table, and makes room for so many rows.
    pub fn prepare(&mut self, table: &Table, rows: usize) {
        self.clear(table);
        let room = (self[table.at + LIMIT] - self[table.at + START]) as usize;
        if rows * table.stride() as usize > room {
            self.move_out(table, 32 - (rows as u32 * SPREAD).next_power_of_two().ilog2());
        }
    }

    /// Replaces a table's rows by those that follow each other in `words`.
    #[inline(always)]
    pub fn fill(&mut self, table: &Table, words: &[Word]) {
        let (start, limit) = (self[table.at + START], self[table.at + LIMIT]);
        if table.indexes.is_empty() && words.len() <= (limit - start) as usize {
            self[table.at + END] = start + words.len() as u32;
            return self.0[start as usize..]
                .iter_mut()
                .zip(words)
                .for_each(|(cell, word)| *cell = word.0);
        }
        self.refill(table, words);
    }

    fn refill(&mut self, table: &Table, mut words: &[Word]) {
        self.clear(table);
        while let Some(row) = words.split_off(..table.width as usize) {
            self.append(table, |_, column| row[column].0);
        }
    }

    /// Replaces a table's rows by those of another.
    pub fn copy(&mut self, to: &Table, from: &Table) {
        self.clear(to);
        for row in self.span(from).step_by(from.stride() as usize) {
            self.append(to, |me, column| me.0[row + column]);
        }
    }

    /// Whether a row has these columns. The table's first index has them all.
    pub fn contains(&self, table: &Table, words: &[Word]) -> bool {
        let key = table.indexes[0].iter().map(|&column| words[column as usize].0);
        let mut row = self.0[bucket(&self.0, table, 0, key)];
        while row != 0 && !(0..).zip(words).all(|(column, word)| self[row + column] == word.0) {
            row = self[row + table.width];
        }
        row != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn a_table_holds_what_a_standard_set_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        let indexes = vec![[0, 1].into(), [1].into()];
        let table = Table { at: 1, width: 2, indexes, is_used: true };
        let mut memory = Memory::new(&Code { tables: vec![table.clone()], ..Code::default() });
        let mut plain = BTreeSet::new();
        for turn in 0..6_000 {
            let row = [rng.u32(..30), rng.u32(..30)];
            assert_eq!(memory.contains(&table, &row.map(Word)), plain.contains(&row));
            if plain.insert(row) {
                memory.append(&table, |_, column| row[column]);
            } else {
                let at = memory.rows(&table).position(|other| other == row).unwrap() as u32;
                let (at, mut removals) =
                    (memory[table.at + START] + at * table.stride(), Removals::default());
                memory.remove(&table, at, Some(0), &mut removals);
                memory.end_removals(&table, removals);
                plain.remove(&row);
            }
            assert_eq!(memory.len(&table), plain.len());
            if turn > 2_000 && rng.u8(..40) == 0 {
                memory.prepare(&table, rng.usize(..3_000));
                plain.clear();
            }
        }
    }

    #[test]
    fn an_index_of_few_values_is_whole_after_many_removals() {
        let table = Table { at: 1, width: 2, indexes: vec![[0].into(), [1].into()], is_used: true };
        let mut memory = Memory::new(&Code { tables: vec![table.clone()], ..Code::default() });
        (0..3_000).for_each(|id| memory.append(&table, |_, column| [id, id % 2][column]));
        let mut removals = Removals::default();
        for at in 0..1_000 {
            let row = memory[table.at + START] + at * table.stride();
            memory.remove(&table, row, Some(0), &mut removals);
        }
        assert!(removals.is_stale && removals.walked < 20_000, "{}", removals.walked);
        memory.end_removals(&table, removals);
        for value in 0..2 {
            let first = memory.0[bucket(&memory.0, &table, 1, [value].into_iter())];
            let next = |&row: &u32| Some(memory[row + 3]).filter(|&row| row > 0);
            let linked = std::iter::successors(Some(first), next).map(|row| memory[row]);
            let plain = memory.rows(&table).filter(|row| row[1] == value).map(|row| row[0]);
            assert_eq!(BTreeSet::from_iter(linked), plain.collect());
        }
        assert!(memory.rows(&table).all(|row| memory.contains(&table, &[Word(row[0])])));
    }
}
