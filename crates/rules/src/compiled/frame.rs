//! A tick to come back to: the rows of the few tables from which all that can be read there follows.

use super::code::FLAGS;
use super::schedule::Schedule;
use super::services::{Core, Setup};
use super::ticker::{Ticker, setup};
use crate::store::Word;
use crate::{Result, World};
use std::collections::VecDeque;
use std::sync::Arc;

/// For each relation that is read further back than one tick, the ticks before this one, the latest first.
#[derive(Clone, Default)]
pub(super) struct Past(pub Vec<VecDeque<Arc<[Word]>>>);

impl Past {
    pub fn forget(&mut self, schedule: &Schedule) {
        self.0.resize_with(schedule.recalled.len(), VecDeque::new);
        self.0.iter_mut().for_each(VecDeque::clear);
    }

    pub fn take_from(&mut self, schedule: &Schedule, world: &World) {
        self.forget(schedule);
        for (recalled, ages) in schedule.recalled.iter().zip(&mut self.0) {
            let id = schedule.held[recalled.table as usize].relation;
            for age in (1..recalled.lag).take(world.tick().unwrap_or(0) as usize) {
                let mut words = Vec::new();
                world.table_at(id, age).rows().for_each_row(|row| words.extend_from_slice(row));
                ages.push_back(words.into());
            }
        }
    }

    /// Makes the current tick the one before, and fills the stand-ins that look further back.
    pub fn shift(&mut self, setup: Setup, core: &mut Core) {
        for (recalled, ages) in setup.schedule.recalled.iter().zip(&mut self.0) {
            let mut words = Vec::new();
            core.memory.read(&setup.code.tables[recalled.table as usize], &mut words);
            ages.push_front(words.into());
            for &(table, lag) in &recalled.stand_ins {
                core.fill(setup, table, ages.get(lag - 1).map_or(&[], |words| words));
            }
            ages.truncate(recalled.lag - 1);
        }
    }
}

/// A ticker's tick. It holds that ticker's words, and cloning it is cheap.
#[derive(Clone)]
pub struct Frame(Arc<Contents>);

struct Contents {
    tick: u64,
    seed: u64,
    /// Whether the relations that the next tick reads had been derived.
    is_prepared: bool,
    /// For each table that is kept, its number of words and then those.
    words: Vec<Word>,
    past: Past,
}

impl Frame {
    /// All of its words, among some small integers.
    pub(super) fn words(&self) -> impl Iterator<Item = Word> {
        let past = self.0.past.0.iter().flatten().flat_map(|words| &**words);
        self.0.words.iter().chain(past).copied()
    }
}

impl Ticker {
    /// This tick, with what the next one reads.
    pub fn frame(&mut self) -> Result<Frame> {
        self.prepare().map(|()| self.frame_as_it_is())
    }

    pub(super) fn frame_as_it_is(&mut self) -> Frame {
        let (setup, core) = (setup!(self), &mut self.core);
        let (kept, tables) = (&setup.schedule.kept, &setup.code.tables);
        let room = self.base.as_ref().map_or(64, |base| base.0.words.len() + 8);
        let mut words = Vec::with_capacity(room);
        for (at, &(table, changed)) in kept.iter().enumerate() {
            let first = words.len();
            words.push(Word(0));
            core.memory.read(&tables[table as usize], &mut words);
            words[first].0 = (words.len() - first - 1) as u32;
            if core.lower(changed) {
                self.dictionary.changed(at);
            }
        }
        let is_prepared = !core.has_any(&setup.schedule.unprepared);
        let (tick, seed, past) = (core.tick, core.world.settings.seed, self.past.clone());
        let frame = Frame(Arc::new(Contents { tick, seed, is_prepared, words, past }));
        (self.base, self.has_moved) = (Some(frame.clone()), false);
        frame
    }

    /// Goes back to a tick. Coming from that, it replaces only the tables that have changed.
    #[inline]
    pub fn restore(&mut self, frame: &Frame) {
        let is_base = self.base.as_ref().is_some_and(|base| Arc::ptr_eq(&base.0, &frame.0));
        self.next_seed = frame.0.seed;
        if self.has_moved || !is_base {
            self.go_to(frame, is_base);
        }
    }

    fn go_to(&mut self, frame: &Frame, is_base: bool) {
        let Contents { tick, seed, is_prepared, words, past } = &*frame.0;
        if self.core.world.settings.seed != *seed {
            self.use_seed(*seed);
        }
        let (setup, core, mut rest) = (setup!(self), &mut self.core, &words[..]);
        let schedule = setup.schedule;
        if !is_base {
            core.raise_all(setup);
            self.dictionary.all_changed();
            self.base = Some(frame.clone());
        }
        core.raise(&schedule.always);
        for &(table, changed) in &schedule.kept {
            let (own, others) = rest[1..].split_at(rest[0].0 as usize);
            if core.is_raised(changed) {
                core.fill(setup, table, own);
            }
            rest = others;
        }
        schedule.kept.iter().for_each(|&(_, changed)| _ = core.lower(changed));
        if *is_prepared {
            schedule
                .unprepared
                .0
                .iter()
                .for_each(|&(cell, bits)| core.memory[FLAGS + cell] &= !bits);
        } else {
            core.raise_all(setup);
        }
        setup.code.timed_answers.iter().for_each(|&table| core.clear(setup, table));
        core.set_tick(setup.code, *tick);
        if !past.0.is_empty() {
            self.past.clone_from(past);
        }
        self.has_moved = false;
    }
}
