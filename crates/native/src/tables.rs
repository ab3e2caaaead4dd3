//! The instructions that read and write tables.

use crate::host;
use crate::translate::Translator;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use ludolog_rules::internal::compiled::header::{BUCKETS, END, LIMIT, SHIFT, START};
use ludolog_rules::internal::compiled::{Op, Probe, Slot, Table, TableId, factor};
use ludolog_rules::internal::drive::Word;

impl<'a> Translator<'a> {
    fn table(&self, table: TableId) -> &'a Table {
        &self.code.tables[table as usize]
    }

    pub fn on_rows(&mut self, op: &Op) {
        match *op {
            Op::Load { to, row, column } => {
                let row = self.get(row);
                let word = self.load(Some(row), column);
                self.set(to, word);
            }
            Op::Expect { row, column, word, fail } => {
                let row = self.get(row);
                self.expect(row, column, word, self.block(fail));
            }
            Op::Store { row, column, from } => {
                let (row, word) = (self.get(row), self.get(from));
                self.store(Some(row), column, word);
            }
            Op::Scan { table, row, end, empty } => {
                let [first, last] = self.span(self.table(table), self.block(empty));
                self.set(row, first);
                self.set(end, last);
            }
            Op::Next { table, row, end, again, burn } => {
                let (old, end, done) = (self.get(row), self.get(end), self.b.create_block());
                let new = self.plus(old, self.table(table).stride());
                self.jump_when(new, IntCC::Equal, end, done);
                self.burn(burn);
                self.set(row, new);
                self.go_round(self.block(again), done);
            }
            Op::Resume { table, row, done, finished } => {
                let table = self.table(table);
                let [first, end] = [START, END].map(|cell| self.load(None, table.at + cell));
                let so_far = self.get(done);
                let next = self.b.ins().iadd(first, so_far);
                self.jump_when(next, IntCC::Equal, end, self.block(finished));
                let more = self.plus(so_far, table.stride());
                self.set(row, next);
                self.set(done, more);
            }
            Op::Seek { ref probe, missing } => {
                let key = self.key(probe.key.iter().map(|part| part.1));
                let bucket = self.bucket(self.table(probe.table), probe.index, key);
                let first = self.load(Some(bucket), 0);
                self.along(probe, first, self.block(missing));
            }
            Op::SeekNext { ref probe, again, burn } => {
                let (row, done) = (self.get(probe.row), self.b.create_block());
                let next = self.load(Some(row), self.table(probe.table).width + probe.index);
                self.along(probe, next, done);
                self.burn(burn);
                self.go_round(self.block(again), done);
            }
            Op::Append { table, ref words } => self.append(table, words),
            Op::Clear { table, empty } => self.clear(table, self.block(empty)),
            Op::Split { whole, tag, row, fail } => {
                let (word, fail) = (self.get(whole), self.block(fail));
                let is_small = self.is(word, IntCC::SignedGreaterThanOrEqual, 0);
                self.jump_if(is_small, fail);
                let found = self.parts(word, tag, fail);
                self.set(row, found);
            }
            _ => unreachable!("the others touch no table"),
        }
    }

    /// Jumps back, and goes on with the block that ends the loop.
    fn go_round(&mut self, again: Block, done: Block) {
        self.b.ins().jump(again, &[]);
        self.b.seal_block(done);
        self.enter(done);
    }

    fn expect(&mut self, row: Value, column: u32, word: Slot, fail: Block) {
        let (own, word) = (self.load(Some(row), column), self.get(word));
        self.jump_when(own, IntCC::NotEqual, word, fail);
    }

    /// A table's first row and the end of its rows, unless it is empty.
    fn span(&mut self, table: &Table, empty: Block) -> [Value; 2] {
        let [first, end] = [START, END].map(|cell| self.load(None, table.at + cell));
        self.jump_when(first, IntCC::Equal, end, empty);
        [first, end]
    }

    /// The words in some slots, each known now or only when the code runs.
    fn key(&mut self, slots: impl Iterator<Item = Slot>) -> Vec<Result<u32, Value>> {
        slots.map(|slot| self.constant(slot).ok_or_else(|| self.get(slot))).collect()
    }

    fn bucket(&mut self, table: &Table, index: u32, key: Vec<Result<u32, Value>>) -> Value {
        let (mut known, mut sum) = (0_u32, None);
        for (at, word) in key.into_iter().enumerate() {
            match word {
                Ok(word) => known = known.wrapping_add(word.wrapping_mul(factor(at))),
                Err(word) => {
                    let part = self.times(word, factor(at));
                    sum = Some(sum.map_or(part, |sum| self.b.ins().iadd(sum, part)));
                }
            }
        }
        let hash = match sum {
            Some(sum) if known == 0 => sum,
            Some(sum) => self.plus(sum, known),
            None => self.number(known),
        };
        let [first, shift] = [BUCKETS + index, SHIFT].map(|cell| self.load(None, table.at + cell));
        let number = self.b.ins().ushr(hash, shift);
        self.b.ins().iadd(first, number)
    }

    /// Sets the probe's row to the first from `first` on that has its key.
    fn along(&mut self, probe: &Probe, first: Value, missing: Block) {
        let [again, other, found] = [(); 3].map(|()| self.b.create_block());
        let row = self.b.append_block_param(again, I32);
        self.b.ins().brif(first, again, &[first.into()], missing, &[]);
        self.enter(again);
        probe.key.iter().for_each(|&(column, word)| self.expect(row, column, word, other));
        self.b.ins().jump(found, &[]);
        self.b.seal_block(other);
        self.b.switch_to_block(other);
        self.b.set_cold_block(other);
        let next = self.load(Some(row), self.table(probe.table).width + probe.index);
        self.b.ins().brif(next, again, &[next.into()], missing, &[]);
        [again, found].into_iter().for_each(|block| self.b.seal_block(block));
        self.enter(found);
        self.set(probe.row, row);
    }

    fn append(&mut self, number: TableId, words: &[Slot]) {
        let (table, [full, ready]) = (self.table(number), [(); 2].map(|()| self.b.create_block()));
        let [end, limit] = [END, LIMIT].map(|cell| self.load(None, table.at + cell));
        let (is_full, row) =
            (self.b.ins().icmp(IntCC::Equal, end, limit), self.b.append_block_param(ready, I32));
        self.b.ins().brif(is_full, full, &[], ready, &[end.into()]);
        self.b.seal_block(full);
        self.b.switch_to_block(full);
        self.b.set_cold_block(full);
        self.call_back(host::grow, [number, 0]);
        let moved = self.load(None, table.at + END);
        self.b.ins().jump(ready, &[moved.into()]);
        self.b.seal_block(ready);
        self.enter(ready);
        for (column, &slot) in (0..).zip(words) {
            let word = self.get(slot);
            self.store(Some(row), column, word);
        }
        let end = self.plus(row, table.stride());
        self.store(None, table.at + END, end);
        for (index, columns) in (0..).zip(&table.indexes) {
            let key = self.key(columns.iter().map(|&column| words[column as usize]));
            let bucket = self.bucket(table, index, key);
            let next = self.load(Some(bucket), 0);
            self.store(Some(row), table.width + index, next);
            self.store(Some(bucket), 0, row);
        }
    }

    fn clear(&mut self, number: TableId, empty: Block) {
        let table = self.table(number);
        let [first, end] = self.span(table, empty);
        self.store(None, table.at + END, first);
        if table.indexes.is_empty() {
            return;
        }
        let [again, done] = [(); 2].map(|()| self.b.create_block());
        let row = self.b.append_block_param(again, I32);
        self.b.ins().jump(again, &[first.into()]);
        self.enter(again);
        for (index, columns) in (0..).zip(&table.indexes) {
            let key = columns.iter().map(|&column| Err(self.load(Some(row), column))).collect();
            let (bucket, none) = (self.bucket(table, index, key), self.number(0));
            self.store(Some(bucket), 0, none);
        }
        let next = self.plus(row, table.stride());
        let is_more = self.b.ins().icmp(IntCC::NotEqual, next, end);
        self.b.ins().brif(is_more, again, &[next.into()], done, &[]);
        [again, done].into_iter().for_each(|block| self.b.seal_block(block));
        self.enter(done);
    }

    /// A word's row in the table of parts, if that has a tag.
    pub fn parts(&mut self, word: Value, tag: u32, fail: Block) -> Value {
        let (parts, entry) =
            (self.table(self.code.parts), self.plus(word, Word::NIL.0.wrapping_neg()));
        let (offset, first) = (self.times(entry, parts.width), self.load(None, parts.at + START));
        let row = self.b.ins().iadd(first, offset);
        let own = self.load(Some(row), 0);
        let differs = self.is(own, IntCC::NotEqual, tag);
        self.jump_if(differs, fail);
        row
    }
}
