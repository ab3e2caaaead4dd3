//! Lowers state as a table that is changed in place, so that a tick costs what it changes.
//!
//! This stands for the rules that carry a state on. It cannot bail: clashing writes and sums of the
//! wrong type have been met in the strata of its parts.

use super::Lowerer;
use crate::catalog::{Parts, Role};
use crate::compiled::code::{Label, Op, Operation, Slot, TableId, Use};
use crate::compiled::services::Service;
use crate::rule::RelationId;
use crate::store::Word;

impl Lowerer<'_> {
    /// Applies a tick's removals, writes and sums, and then the host's word. The later ones win.
    pub(super) fn commit(&mut self, id: RelationId, parts: Parts) {
        let (table, failure) = (self.schedule.table(id), self.out.failure);
        (self.out.bail, self.out.cannot_bail) = (failure, true);
        // It is no longer 0 once the removals need ending.
        let ends = self.slot(Use::Global, Word::ZERO.0);
        let each = |me: &mut Self, part: RelationId, apply: &dyn Fn(&mut Self, &[Slot], Label)| {
            if !me.schedule.is_void(me.layout, part) {
                me.each_row(me.schedule.table(part), &[], apply);
            }
        };
        each(self, parts.removed, &|me, words, next| {
            let row = me.find(table, words, next);
            for (column, word) in me.beyond_key(table, words) {
                me.out.push(Op::Expect { row, column, word, fail: next });
            }
            me.remove(table, row, ends);
        });
        for part in [parts.written].into_iter().chain(parts.counter.map(|counter| counter.summed)) {
            each(self, part, &|me, words, next| me.write(id, words, ends, next));
        }
        each(self, parts.touched, &|me, key, next| {
            let row = me.find(table, key, next);
            me.remove(table, row, ends);
        });
        self.each_stated(id, |me, words, next| me.write(id, words, ends, next));
        let (zero, long) = (self.small(0), self.out.label());
        self.out.jump_unless_same(ends, zero, long);
        let done = self.out.here();
        self.aside(long, |me| {
            me.serve(Service::EndRemovals(table), &[], ends, failure);
            me.out.jump(done);
        });
    }

    fn remove(&mut self, table: TableId, row: Slot, ends: Slot) {
        let (indexes, key) =
            (&self.code.tables[table as usize].indexes, &self.traits[table as usize].key);
        let key = indexes.iter().position(|index| **index == **key);
        self.serve(Service::Remove(table, key), &[row], ends, self.out.failure);
        self.raise(&self.schedule.held[table as usize].mask);
    }

    fn write(&mut self, id: RelationId, words: &[Slot], ends: Slot, next: Label) {
        let table = self.schedule.table(id);
        let [missing, differs, erases] = [(); 3].map(|()| self.out.label());
        let (row, values) = (self.find(table, words, missing), self.beyond_key(table, words));
        let zero = self.layout.catalog.relations[id].omits_zero().then(|| self.small(0));
        let unless_zero = |me: &mut Self, label| {
            zero.into_iter()
                .for_each(|zero| me.out.jump_if_same(words[words.len() - 1], zero, label));
        };
        for &(column, word) in &values {
            self.out.push(Op::Expect { row, column, word, fail: differs });
        }
        self.out.jump(next);
        self.out.place(differs);
        if !self.rewritten.contains(&table) {
            unless_zero(self, erases);
            values
                .iter()
                .for_each(|&(column, from)| self.out.push(Op::Store { row, column, from }));
            self.raise(&self.schedule.held[table as usize].mask);
            self.out.jump(next);
        }
        self.out.place(erases);
        self.remove(table, row, ends);
        self.out.place(missing);
        unless_zero(self, next);
        self.out.push(Op::Append { table, words: words.into() });
        self.raise(&self.schedule.held[table as usize].grown);
    }

    /// The additions that a relation is the totals of, if it is.
    fn additions(&self, id: RelationId) -> Option<RelationId> {
        let relations = &self.layout.catalog.relations;
        let Role::Total(state) = relations[id].role else { return None };
        relations[state].parts()?.counter.filter(|counter| counter.total == id).map(|it| it.added)
    }

    pub(super) fn is_total(&self, id: RelationId) -> bool {
        self.additions(id).is_some()
    }

    /// Adds up a state's additions as they come. If those of one key are not all small integers, its
    /// `rule` does that instead.
    pub(super) fn total(&mut self, id: RelationId, rule: impl FnOnce(&mut Self)) {
        let (table, added) = (self.schedule.table(id), self.additions(id).expect("it is a total"));
        let (column, slow) = (self.layout.catalog.relations[id].arity as u32 - 1, self.out.label());
        self.each_row(self.schedule.table(added), &[], |me, words, next| {
            let (words, missing) = (&words[..=column as usize], me.out.label());
            let row = me.find(table, words, missing);
            let so_far = me.load(row, column);
            let from = me.integer(Operation::Add, [so_far, words[column as usize]], slow);
            me.out.push(Op::Store { row, column, from });
            me.out.jump(next);
            me.out.place(missing);
            me.out.push(Op::Append { table, words: words.into() });
        });
        let done = self.out.here();
        self.aside(slow, |me| {
            me.out.clear(table);
            rule(me);
            me.out.jump(done);
        });
    }
}
