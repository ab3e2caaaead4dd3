//! Lowers the strata of a schedule to instructions.
//!
//! The instructions give exactly what the bulk engine would, or they *bail*: on arithmetic without a
//! result, a broken declaration, or when their fuel is spent. That stratum is then derived again by
//! the bulk engine, which holds it to the limits and words any message. Nothing here reports anything.

mod aggregates;
mod arithmetic;
mod body;
mod calls;
mod distinct;
mod emit;
mod growth;
mod order;
mod state;
mod strata;
mod tables;

use super::code::{Code, DEPTH, FIRST_PATTERN, FLAGS, Op, Slot, TableId, Use, header};
use super::schedule::{Mask, Schedule, Step};
use super::services::Service;
use super::sizes::Sizes;
use crate::drive::Layout;
use crate::rule::{RelationId, Shape};
use crate::store::{Values, View, Word};
use calls::Callable;
use emit::Emitter;
use rustc_hash::FxHashMap;
use tables::Traits;

struct Lowerer<'a> {
    layout: &'a Layout,
    schedule: &'a Schedule,
    values: &'a Values,
    /// Whether any float has come up.
    has_floats: bool,
    code: Code,
    /// One for each table.
    traits: Vec<Traits>,
    /// The states that have an index on a column beyond their key, as far as that was known before.
    rewritten: &'a [TableId],
    constants: FxHashMap<u32, Slot>,
    callables: FxHashMap<RelationId, Callable>,
    /// The called relations whose routines have a number but no instructions yet.
    waiting: Vec<RelationId>,
    /// For each pattern that is built, the table of the values that have been.
    built: FxHashMap<u32, TableId>,
    out: Emitter,
}

/// The code for tables of these sizes. `values` has the rules' constants.
pub(super) fn lower(layout: &Layout, schedule: &Schedule, values: &Values, sizes: Sizes) -> Code {
    let mut rewritten = Vec::new();
    loop {
        let mut lowerer = Lowerer::new(layout, schedule, values, &sizes, &rewritten);
        lowerer.routines();
        // A rule that comes after a state's writes may have asked for such an index.
        let found = lowerer.rewritten_states();
        if found.iter().all(|table| rewritten.contains(table)) {
            return lowerer.finish(sizes);
        }
        rewritten.extend(found);
    }
}

impl<'a> Lowerer<'a> {
    fn new(
        layout: &'a Layout,
        schedule: &'a Schedule,
        values: &'a Values,
        sizes: &Sizes,
        rewritten: &'a [TableId],
    ) -> Self {
        let strata = layout.follows.len();
        let mut code = Code {
            routine_of: vec![None; strata],
            allowances: vec![None; strata],
            ..Code::default()
        };
        code.slots = vec![(Use::Global, 0); (FLAGS + schedule.flags.div_ceil(32)) as usize];
        code.slots[DEPTH as usize].1 = Word::ZERO.0;
        let (traits, constants, callables, waiting, built, out) = Default::default();
        let mut lowerer = Self {
            layout,
            schedule,
            values,
            has_floats: (0..values.len())
                .any(|at| matches!(values.view(Word::of_entry(at)), View::Float(_))),
            code,
            traits,
            rewritten,
            constants,
            callables,
            waiting,
            built,
            out,
        };
        for (held, size) in schedule.held.iter().zip(&sizes.tables) {
            lowerer.table(held.width, Traits::of(layout, held, size.clone()));
        }
        let watched = schedule.demands.watched.iter().flat_map(|&at| &layout.stratum(at).rules);
        for number in watched.filter_map(|rule| rule.clause.number) {
            let slot = lowerer.slot(Use::Global, 0);
            lowerer.code.fired.insert(number, slot);
        }
        lowerer
    }

    fn routines(&mut self) {
        let schedule = self.schedule;
        schedule.routines.iter().for_each(|_| _ = self.new_routine());
        // A stratum has a routine of its own unless just one derives it. A watcher may ask for any.
        let mut users = vec![0; schedule.dirty.len()];
        for step in schedule.routines.iter().flatten() {
            if let Step::Derive(at) = *step {
                users[at] += 1;
            }
        }
        let is_shared = |at: usize| users[at] != 1 || !schedule.demands.watched.is_empty();
        for at in (0..users.len()).filter(|&at| schedule.dirty[at].is_some() && is_shared(at)) {
            let number = self.new_routine();
            self.code.routine_of[at] = Some(number);
        }
        for (number, steps) in (0..).zip(&schedule.routines) {
            self.routine(number, |me| me.steps(steps));
        }
        for (at, number) in self.code.routine_of.clone().into_iter().enumerate() {
            number.into_iter().for_each(|number| self.routine(number, |me| me.stratum(at)));
        }
        while let Some(id) = self.waiting.pop() {
            self.called_routine(id);
        }
    }

    fn steps(&mut self, steps: &[Step]) {
        for &step in steps {
            let next = self.out.label();
            match step {
                Step::EndIf(table) => {
                    self.if_empty(table, next);
                    self.out.push(Op::Return(true));
                }
                Step::Derive(at) => {
                    if let Some(flag) = self.schedule.dirty[at] {
                        self.out.push(Op::Lower {
                            flags: FLAGS + flag / 32,
                            bit: 1 << (flag % 32),
                            clear: next,
                        });
                    }
                    match self.code.routine_of[at] {
                        Some(routine) => {
                            self.out.push(Op::Call { routine, fail: self.out.failure })
                        }
                        None => self.stratum(at),
                    }
                }
            }
            self.out.place(next);
        }
    }

    fn new_routine(&mut self) -> u32 {
        self.code.routines.push(Default::default());
        self.code.routines.len() as u32 - 1
    }

    fn routine(&mut self, number: u32, lower: impl FnOnce(&mut Self)) {
        self.out = Emitter::new();
        lower(self);
        self.code.routines[number as usize] = std::mem::take(&mut self.out).finish();
    }

    fn finish(mut self, sizes: Sizes) -> Code {
        // A float has two cells.
        let widest = self.code.patterns.iter().map(|pattern| pattern.1).fold(2, usize::max);
        self.code.parts = self.table(1 + widest, Traits::lasting(1 + widest, None));
        let mut at = self.code.slots.len() as u32;
        for table in &mut self.code.tables {
            (table.at, at) = (at, at + header::BUCKETS + table.indexes.len() as u32);
        }
        Code { sizes, ..self.code }
    }

    fn slot(&mut self, purpose: Use, content: u32) -> Slot {
        self.code.slots.push((purpose, content));
        self.code.slots.len() as Slot - 1
    }

    fn constant(&mut self, Word(content): Word) -> Slot {
        if let Some(&slot) = self.constants.get(&content) {
            return slot;
        }
        let slot = self.slot(Use::Constant, content);
        *self.constants.entry(content).or_insert(slot)
    }

    /// An integer, or else the small one nearest to it.
    fn small(&mut self, int: i64) -> Slot {
        let nearest = int.clamp(-i64::from(Word::ZERO.0), i64::from(Word::ZERO.0) - 1);
        self.constant(Word::small(nearest).expect("it was clamped"))
    }

    /// The word in a slot, if that never changes.
    fn known(&self, slot: Slot) -> Option<Word> {
        let (purpose, content) = self.code.slots[slot as usize];
        (purpose == Use::Constant).then_some(Word(content))
    }

    /// A slot that is free until the enclosing [`scope`](Self::scope) ends.
    fn local(&mut self) -> Slot {
        if self.out.in_use == self.out.locals.len() {
            let slot = self.slot(Use::Local, 0);
            self.out.locals.push(slot);
        }
        self.out.in_use += 1;
        self.out.locals[self.out.in_use - 1]
    }

    /// A local that starts as a copy of a slot.
    fn variable(&mut self, from: Slot) -> Slot {
        let to = self.local();
        self.out.push(Op::Copy { to, from });
        to
    }

    fn scope<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let in_use = self.out.in_use;
        let result = lower(self);
        self.out.in_use = in_use;
        result
    }

    /// Lowers what seldom runs, out of the way. It starts at `label`, and must end with a jump.
    fn aside(&mut self, label: u32, lower: impl FnOnce(&mut Self)) {
        let hot = self.out.set_aside();
        self.out.place(label);
        lower(self);
        self.out.resume(hot);
    }

    /// Has a service done. If it fails, that jumps to `fail`.
    fn serve(&mut self, service: Service, inputs: &[Slot], to: Slot, fail: u32) {
        self.out.needs_fuel |= service.burns();
        self.code.services.push(service);
        let (service, bail) = (self.code.services.len() as u32 - 1, self.out.bail);
        self.out.push(Op::Serve { service, inputs: inputs.into(), to, fail, bail });
    }

    fn raise(&mut self, mask: &Mask) {
        mask.0
            .iter()
            .for_each(|&(cell, bits)| self.out.push(Op::Raise { flags: FLAGS + cell, bits }));
    }

    /// The tag of the values that have this shape and so many parts.
    fn tag(&mut self, shape: Shape, parts: usize) -> u32 {
        let patterns = &mut self.code.patterns;
        let at =
            patterns.iter().position(|&pattern| pattern == (shape, parts)).unwrap_or_else(|| {
                patterns.push((shape, parts));
                patterns.len() - 1
            });
        FIRST_PATTERN + at as u32
    }
}
