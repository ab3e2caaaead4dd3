//! A tick as a few bytes, which are equal exactly when two ticks are the same moment.
//!
//! Each fact that has ever been stored gets a number. A moment is its tick, as far as that counts,
//! and the sorted numbers of its facts, written as gaps of about a byte each.

use super::stepper::Stepper;
use crate::Value;
use crate::rule::RelationId;
use crate::store::{Index, Keys, Relation, Word};
use std::sync::Arc;

/// The numbers of facts.
#[derive(Clone, Default)]
pub(super) struct Dictionary {
    /// For each slot its rows, each followed by its number. A slot is a relation at some age.
    slots: Vec<(RelationId, usize, Keys<1>)>,
    /// For each relation, its slot at each age.
    slot_of: Vec<Vec<usize>>,
    /// For each number, its slot and its place in that.
    facts: Vec<(u32, u32)>,
    numbers: Vec<u32>,
}

impl Dictionary {
    fn enter(&mut self, id: RelationId, age: usize, rows: &Index) {
        if self.slot_of.len() <= id.0 {
            self.slot_of.resize(id.0 + 1, Vec::new());
        }
        while self.slot_of[id].len() <= age {
            self.slots.push((id, self.slot_of[id].len(), Keys::new(rows.width())));
            self.slot_of[id].push(self.slots.len() - 1);
        }
        let slot = self.slot_of[id][age];
        let keys = &mut self.slots[slot].2;
        rows.for_each_row(|row| {
            let place = keys.find(row).unwrap_or_else(|| {
                keys.push(row, [Word(self.facts.len() as u32)]);
                self.facts.push((slot as u32, keys.len() as u32 - 1));
                keys.len() - 1
            });
            self.numbers.push(keys.extra(place)[0].0);
        });
    }
}

impl Stepper {
    /// Replaces `bytes` by the current moment.
    pub fn pack(&mut self, bytes: &mut Vec<u8>) {
        let dictionary = &mut self.dictionary;
        dictionary.numbers.clear();
        for &id in &self.layout.stored {
            dictionary.enter(id, 0, self.world.tables[id].rows());
        }
        for &(id, lag) in &self.layout.lagged {
            for (age, table) in (1..lag).zip(&self.past[id]) {
                dictionary.enter(id, age, table.rows());
            }
        }
        dictionary.numbers.sort_unstable();
        bytes.clear();
        write(self.tick.min(self.layout.settled), bytes);
        let mut last = 0;
        for &number in &dictionary.numbers {
            write((number - std::mem::replace(&mut last, number)).into(), bytes);
        }
    }

    /// Goes to a moment that this stepper packed, as tick number `tick`. From there only what is
    /// observed can be read, and the next tick played.
    pub fn unpack(&mut self, mut bytes: &[u8], tick: u64) {
        let layout = self.layout.clone();
        let mut tables: Vec<_> =
            self.dictionary.slots.iter().map(|(id, ..)| self.empty[*id].clone()).collect();
        read(&mut bytes);
        let mut number = 0;
        while !bytes.is_empty() {
            number += read(&mut bytes) as usize;
            let (slot, place) = self.dictionary.facts[number];
            let row = self.dictionary.slots[slot as usize].2.get(place as usize);
            Arc::make_mut(&mut tables[slot as usize]).insert(row);
        }
        layout.lagged.iter().for_each(|&(id, _)| self.past[id].clear());
        for ((id, age, _), rows) in self.dictionary.slots.iter().zip(tables) {
            match age {
                0 => self.world.tables[*id] = Relation::new(rows),
                _ => self.past[*id].push_back(Relation::new(rows)),
            }
        }
        self.done.iter_mut().zip(&layout.follows).for_each(|(done, follows)| *done = !follows);
        self.tick = tick;
        self.begin();
    }

    /// The stored facts of this tick that a later one reads, sorted.
    pub fn carried(&self) -> Vec<Value> {
        let mut facts = Vec::new();
        for &id in &self.layout.stored {
            let relation = &self.layout.catalog.relations[id];
            let fact =
                |row: &[Word]| match row[..relation.arity].iter().map(|&word| self.value(word)) {
                    args if args.len() == 0 => relation.name().into(),
                    args => Value::compound(relation.name(), args),
                };
            if relation.lag > 0 {
                self.world.tables[id].rows().for_each_row(|row| facts.push(fact(row)));
            }
        }
        facts.sort();
        facts
    }

    /// About how much memory the numbers of facts take.
    #[inline]
    pub fn dictionary_bytes(&self) -> usize {
        let keys = self.dictionary.slots.iter().map(|(.., keys)| keys.bytes());
        keys.sum::<usize>() + size_of_val(&self.dictionary.facts[..])
    }
}

fn write(mut number: u64, bytes: &mut Vec<u8>) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn read(bytes: &mut &[u8]) -> u64 {
    let length = bytes.iter().position(|&byte| byte < 0x80).map_or(0, |last| last + 1);
    let (own, rest) = bytes.split_at(length);
    *bytes = rest;
    own.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f))
}
