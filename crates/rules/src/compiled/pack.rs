//! A tick as a few bytes, which are equal exactly when two ticks are the same moment.
//!
//! Each fact that has ever been stored gets a number. A moment is its tick, as far as that counts,
//! and the sorted numbers of its facts, written as gaps of about a byte each.

use super::ticker::{Ticker, setup};
use crate::Value;
use crate::drive::Id;
use crate::rule::RelationId;
use crate::store::{Keys, Word};

/// The numbers of facts.
#[derive(Clone, Default)]
pub(super) struct Dictionary {
    /// For each section its rows, each followed by its number. The stored tables have the first ones,
    /// and then comes one for each age of each relation that is recalled.
    sections: Vec<Keys<1>>,
    /// For each number, its section and its place in that.
    facts: Vec<(u32, u32)>,
    /// For each stored table, its numbers in the ticker's base frame, if they are known.
    unchanged: Vec<(bool, Vec<u32>)>,
    numbers: Vec<u32>,
    bits: Vec<u64>,
    words: Vec<Word>,
    bytes: usize,
}

impl Dictionary {
    /// Hears that a table that frames keep is not as it was in the last.
    pub fn changed(&mut self, at: usize) {
        self.unchanged.get_mut(at).into_iter().for_each(|own| own.0 = false);
    }

    pub fn all_changed(&mut self) {
        self.unchanged.iter_mut().for_each(|own| own.0 = false);
    }

    /// The words of every fact that has a number.
    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.sections.iter().flat_map(|keys| (0..keys.len()).flat_map(|at| keys.get(at))).copied()
    }

    /// About how much memory it takes.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Adds the numbers of the rows in `self.words`.
    fn enter(&mut self, section: usize, width: usize) {
        if self.sections.len() <= section {
            self.sections.resize_with(section + 1, Keys::default);
        }
        let keys = &mut self.sections[section];
        if keys.width() != width {
            *keys = Keys::new(width);
        }
        let mut rest = &self.words[..];
        while let Some(row) = rest.split_off(..width) {
            let place = keys.find(row).unwrap_or_else(|| {
                keys.push(row, [Word(self.facts.len() as u32)]);
                self.facts.push((section as u32, keys.len() as u32 - 1));
                self.bytes += 8 * width + 32;
                keys.len() - 1
            });
            self.numbers.push(keys.extra(place)[0].0);
        }
    }

    fn write_numbers(&mut self, bytes: &mut Vec<u8>) {
        let mut last = 0;
        let mut gap =
            |number: u32| write((number - std::mem::replace(&mut last, number)).into(), bytes);
        if self.facts.len() > 256 * self.numbers.len() {
            self.numbers.sort_unstable();
            return self.numbers.iter().copied().for_each(gap);
        }
        self.bits.resize(self.facts.len().div_ceil(64), 0);
        self.numbers
            .iter()
            .for_each(|&number| self.bits[number as usize / 64] |= 1 << (number % 64));
        for (first, bits) in (0..).step_by(64).zip(&mut self.bits) {
            while *bits != 0 {
                gap(first + bits.trailing_zeros());
                *bits &= *bits - 1;
            }
        }
    }
}

impl Ticker {
    /// The section of a recalled relation at an age from 0, which is the tick before.
    fn section_of(&self, recalled: usize, age: usize) -> usize {
        self.layout.stored.len() + age * self.shelf.schedule.recalled.len() + recalled
    }

    /// Replaces `bytes` by the current moment.
    pub fn pack(&mut self, bytes: &mut Vec<u8>) {
        let (setup, stored) = (setup!(self), self.layout.stored.len());
        let mut dictionary = std::mem::take(&mut self.dictionary);
        dictionary.numbers.clear();
        dictionary.unchanged.resize(stored, Default::default());
        for (at, &(table, changed)) in setup.schedule.kept[..stored].iter().enumerate() {
            let (is_unchanged, first) = (!self.core.is_raised(changed), dictionary.numbers.len());
            if is_unchanged && dictionary.unchanged[at].0 {
                dictionary.numbers.extend(&dictionary.unchanged[at].1);
                continue;
            }
            let table = &setup.code.tables[table as usize];
            dictionary.words.clear();
            self.core.memory.read(table, &mut dictionary.words);
            dictionary.enter(at, table.width as usize);
            if is_unchanged {
                dictionary.unchanged[at].0 = true;
                dictionary.numbers[first..].clone_into(&mut dictionary.unchanged[at].1);
            }
        }
        for (at, (recalled, ages)) in setup.schedule.recalled.iter().zip(&self.past.0).enumerate() {
            for (age, words) in ages.iter().enumerate() {
                words[..].clone_into(&mut dictionary.words);
                dictionary.enter(
                    self.section_of(at, age),
                    setup.schedule.held[recalled.table as usize].width,
                );
            }
        }
        bytes.clear();
        write(self.tick().min(self.layout.settled), bytes);
        dictionary.write_numbers(bytes);
        self.dictionary = dictionary;
    }

    /// Goes to a moment that this ticker packed, as tick number `tick`. From there only what is
    /// observed can be read, and the next tick played.
    pub fn unpack(&mut self, mut bytes: &[u8], tick: u64) {
        let (setup, core, dictionary) = (setup!(self), &mut self.core, &mut self.dictionary);
        let (kept, recalled) = (&setup.schedule.kept, setup.schedule.recalled.len());
        let stored = &kept[..setup.layout.stored.len()];
        for (&(table, _), own) in stored.iter().zip(&mut dictionary.unchanged) {
            core.clear(setup, table);
            own.0 = true;
            own.1.clear();
        }
        let mut past = vec![Vec::<Vec<Word>>::new(); recalled];
        read(&mut bytes);
        let mut number = 0;
        while !bytes.is_empty() {
            number += read(&mut bytes) as u32;
            let (section, place) = dictionary.facts[number as usize];
            let row = dictionary.sections[section as usize].get(place as usize);
            if let Some(&(table, _)) = stored.get(section as usize) {
                core.memory.append(&setup.code.tables[table as usize], |_, column| row[column].0);
                dictionary.unchanged[section as usize].1.push(number);
            } else {
                let beyond = section as usize - stored.len();
                let (ages, age) = (&mut past[beyond % recalled], beyond / recalled);
                ages.resize(ages.len().max(age + 1), Vec::new());
                ages[age].extend_from_slice(row);
            }
        }
        self.past.0 =
            past.into_iter().map(|ages| ages.into_iter().map(Into::into).collect()).collect();
        core.raise_all(setup);
        stored.iter().for_each(|&(_, changed)| _ = core.lower(changed));
        core.set_tick(setup.code, tick);
        self.base = None;
    }

    /// Whether a relation is one of those that tell moments apart.
    pub fn stores(&self, Id(id): Id) -> bool {
        self.layout.stored.contains(&id)
    }

    /// All that tells this moment from others, but for one relation: a heading such as `heap[n]` for
    /// each part, and its rows in the total order.
    pub fn parts(&self, without: Option<Id>) -> Vec<(String, Vec<Vec<Value>>)> {
        let (schedule, mut parts) = (&self.shelf.schedule, Vec::new());
        let mut add = |id: RelationId, tick: &str, width: u32, words: &[Word]| {
            let relation = &self.layout.catalog.relations[id];
            let values =
                |row: &[Word]| row[..relation.arity].iter().map(|&it| self.value(it)).collect();
            let mut rows: Vec<Vec<_>> = words.chunks(width as usize).map(values).collect();
            rows.sort();
            parts.push((format!("{}[{tick}]", relation.name()), rows));
        };
        let mut words = Vec::new();
        for &id in self.layout.stored.iter().filter(|&&id| Some(Id(id)) != without) {
            let table = &self.code.tables[schedule.table(id) as usize];
            words.clear();
            self.core.memory.read(table, &mut words);
            add(id, "n", table.width, &words);
        }
        for (recalled, ages) in schedule.recalled.iter().zip(&self.past.0) {
            let held = &schedule.held[recalled.table as usize];
            for age in 1..recalled.lag {
                let words = ages.get(age - 1).map_or(&[][..], |words| words);
                add(held.relation, &format!("n-{age}"), held.width as u32, words);
            }
        }
        if self.layout.settled > 0 {
            let tick = self.tick().min(self.layout.settled) as i64;
            parts.push(("n".into(), vec![vec![tick.into()]]));
        }
        parts
    }

    /// The stored facts of this tick that a later one reads, sorted.
    pub fn carried(&self) -> Vec<Value> {
        let mut facts = Vec::new();
        for &id in
            self.layout.stored.iter().filter(|&&id| self.layout.catalog.relations[id].lag > 0)
        {
            let relation = &self.layout.catalog.relations[id];
            let fact = |row: &[u32]| match row[..relation.arity]
                .iter()
                .map(|&word| self.value(Word(word)))
            {
                args if args.len() == 0 => relation.name().into(),
                args => Value::compound(relation.name(), args),
            };
            facts.extend(
                self.core
                    .memory
                    .rows(&self.code.tables[self.shelf.schedule.table(id) as usize])
                    .map(fact),
            );
        }
        facts.sort();
        facts
    }
}

#[inline]
fn write(mut number: u64, bytes: &mut Vec<u8>) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

#[inline]
fn read(bytes: &mut &[u8]) -> u64 {
    let length = bytes.iter().position(|&byte| byte < 0x80).map_or(0, |last| last + 1);
    let (own, rest) = bytes.split_at(length);
    *bytes = rest;
    own.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f))
}
