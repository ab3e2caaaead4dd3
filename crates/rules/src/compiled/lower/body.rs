//! Lowers a body to nested loops. Each literal either falls through or jumps to the next turn of the
//! innermost loop so far.

use super::Lowerer;
use super::emit::Item;
use super::growth::solution;
use super::tables::Cursor;
use crate::compiled::code::{Label, Op, Slot, TableId};
use crate::compiled::services::Service;
use crate::rule::{Callee, Clause, Group, Kind, Literal, Reg, Shape, TICK};
use crate::store::Word;
use crate::vocabulary::Builtin;

/// Where the registers of a clause are, at some point of its body.
#[derive(Clone)]
pub(super) struct Scope<'c> {
    pub clause: &'c Clause,
    slots: Vec<Option<Slot>>,
    /// The registers that loops have given their values.
    pub varying: Vec<Reg>,
    /// The keys of `random/3` that are not built, each with its shape and parts.
    pub unbuilt: Vec<(Reg, Shape, Vec<Slot>)>,
}

impl Scope<'_> {
    pub fn slot(&self, reg: Reg) -> Slot {
        self.slots[reg].expect("a literal runs only when it is ready")
    }

    pub fn get(&self, reg: Reg) -> Option<Slot> {
        self.slots[reg]
    }

    pub fn all(&self, regs: impl IntoIterator<Item = Reg>) -> Vec<Slot> {
        regs.into_iter().map(|reg| self.slot(reg)).collect()
    }

    pub fn bound(&self) -> Vec<bool> {
        self.slots.iter().map(Option::is_some).collect()
    }
}

/// Which matches of a body are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Matches {
    /// Each exactly once.
    Each,
    /// At least one for each value of the wanted registers.
    Any,
}

/// The loops around the literal in hand.
pub(super) struct Nest {
    /// The next turn of the innermost.
    pub fail: Label,
    /// The ends of the loops, the innermost last.
    ends: Vec<Vec<Item>>,
    pub matches: Matches,
    /// For each register, how often it is still to be used.
    uses: Vec<usize>,
}

impl Nest {
    pub fn needs(&self, reg: Reg) -> bool {
        self.uses[reg] > 0
    }
}

impl Lowerer<'_> {
    /// The registers as a rule starts, at the tick in a slot.
    pub(super) fn enter<'c>(&mut self, clause: &'c Clause, tick: Slot) -> Scope<'c> {
        let constant = |&word: &Word| (word != Word::NONE).then(|| self.constant(word));
        let mut slots = Vec::from_iter(clause.initial.iter().map(constant));
        slots[TICK] = Some(tick);
        Scope { clause, slots, varying: Vec::new(), unbuilt: Vec::new() }
    }

    /// Gives a register the word in a slot, or tests that it has that.
    pub(super) fn put(&mut self, scope: &mut Scope, reg: Reg, slot: Slot, fail: Label) {
        match scope.slots[reg] {
            Some(own) => self.out.jump_unless_same(own, slot, fail),
            None => scope.slots[reg] = Some(slot),
        }
    }

    /// Lowers `consume` for the matches of a body. That may use the `wanted` registers, and gets the
    /// label of the next match, to which it also falls through.
    pub(super) fn body<'c>(
        &mut self,
        mut scope: Scope<'c>,
        body: &[&Literal],
        (matches, wanted): (Matches, &[Reg]),
        consume: impl FnOnce(&mut Self, &Scope<'c>, Label),
    ) {
        let mut atoms = body.iter().filter_map(|literal| literal.atom());
        if atoms.any(|atom| self.schedule.is_void(self.layout, atom.relation)) {
            return;
        }
        let order = self.order(&scope, body, &scope.bound()).literals;
        let (done, outside) = (self.out.label(), self.out.turns);
        let mut nest =
            Nest { fail: done, ends: Vec::new(), matches, uses: vec![0; scope.slots.len()] };
        let regs = body.iter().flat_map(|literal| &literal.regs);
        regs.chain(wanted).for_each(|&reg| nest.uses[reg] += 1);
        // Once all that is wanted is known, one match is enough, unless another might be a fault.
        let safe = order.iter().rposition(|it| it.0.may_fail(scope.clause)).map_or(0, |at| at + 1);
        let mut enough = None;
        for (at, &(literal, fanout)) in order.iter().enumerate() {
            if matches == Matches::Any
                && at >= safe
                && wanted.iter().all(|&it| scope.get(it).is_some())
            {
                enough.get_or_insert(nest.fail);
            }
            literal.regs.iter().for_each(|&reg| nest.uses[reg] -= 1);
            let (loops, before) = (nest.ends.len(), scope.bound());
            self.literal(&mut scope, &mut nest, literal, &order[at + 1..]);
            if nest.ends.len() > loops {
                scope.varying.extend(literal.regs.iter().filter(|&&reg| !before[reg]));
            }
            self.out.turns *= fanout.max(1.0);
        }
        let next = enough.unwrap_or(nest.fail);
        consume(self, &scope, next);
        self.out.jump(next);
        nest.ends.into_iter().rev().for_each(|end| self.out.append(end));
        self.out.place(done);
        self.out.turns = outside;
    }

    /// Makes what follows the body of a loop. Its next turn starts at `next`, with what `step` lowers.
    pub(super) fn open(&mut self, nest: &mut Nest, next: Label, step: impl FnOnce(&mut Self)) {
        let before = self.out.set_aside();
        self.out.place(next);
        step(self);
        nest.ends.push(self.out.withdraw(before));
        nest.fail = next;
    }

    fn literal(
        &mut self,
        scope: &mut Scope,
        nest: &mut Nest,
        literal: &Literal,
        later: &[(&Literal, f64)],
    ) {
        match &literal.kind {
            Kind::Atom(atom) => {
                self.atom(scope, nest, self.schedule.table(atom.relation), &atom.args)
            }
            Kind::Same(a, b) => match scope.get(*a) {
                Some(slot) => self.put(scope, *b, slot, nest.fail),
                None => self.put(scope, *a, scope.slot(*b), nest.fail),
            },
            Kind::Structure { whole, shape, parts } if scope.get(*whole).is_some() => {
                self.split(scope, nest, scope.slot(*whole), *shape, parts);
            }
            Kind::Structure { whole, shape, parts } => {
                let is_key = |(literal, _): &(&Literal, f64)| matches!(&literal.kind, Kind::Call(Callee::Builtin(Builtin::Random), args) if args[0] == *whole && !args[1..].contains(whole));
                // A call has each argument that it must be given among its registers twice.
                let rolls = 2 * later.iter().filter(|it| is_key(it)).count();
                let parts = scope.all(parts.iter().copied());
                if *shape != Shape::List && rolls > 0 && rolls == nest.uses[*whole] {
                    scope.unbuilt.push((*whole, *shape, parts));
                    scope.slots[*whole] = Some(0);
                } else {
                    scope.slots[*whole] = Some(self.build(*shape, &parts));
                }
            }
            Kind::Compute { result, expr } => {
                let solved = solution(literal, &scope.bound());
                let (reg, expr) =
                    solved.as_ref().map_or((*result, expr), |(reg, expr)| (*reg, expr));
                let value = self.compute(scope, expr);
                self.put(scope, reg, value, nest.fail);
            }
            Kind::Template { result, pieces } => {
                let (pieces, memo) = (scope.all(pieces.iter().copied()), self.memo(pieces.len()));
                let fill =
                    |me: &mut Self, to| me.serve(Service::Template, &pieces, to, me.out.bail);
                let text = self.remembered(memo, &pieces, fill);
                self.put(scope, *result, text, nest.fail);
            }
            Kind::Compare(comparison, left, right) => {
                self.compare(scope, *comparison, [left, right], nest.fail);
            }
            Kind::Not(group) => self.deny(scope, group, literal.may_fail(scope.clause), nest.fail),
            Kind::Aggregate { result, function, value, by, group } => {
                let answer = self.aggregate(scope, *function, (*value, *by), group, nest.fail);
                self.put(scope, *result, answer, nest.fail);
            }
            Kind::Call(callee, args) => self.call(scope, nest, callee, args, literal.tests_text),
        }
    }

    pub(super) fn atom(
        &mut self,
        scope: &mut Scope,
        nest: &mut Nest,
        table: TableId,
        args: &[Reg],
    ) {
        let known = (0..).zip(args).filter_map(|(column, &reg)| Some((column, scope.get(reg)?)));
        let (known, before) = (Vec::from_iter(known), scope.bound());
        let cursor = self.search(table, &known, false, nest.fail);
        let open = (0..).zip(args.iter().copied()).filter(|&(_, reg)| !before[reg]);
        self.take(scope, cursor.row, open.clone(), |reg| nest.needs(reg), cursor.next);
        let key = &self.traits[table as usize].key;
        let is_one = key.iter().all(|&column| before[args[column as usize]])
            || (nest.matches == Matches::Any && open.clone().all(|(_, reg)| !nest.needs(reg)));
        match cursor {
            Cursor { next, step: Some(step), .. } if !is_one => {
                self.open(nest, next, |me| me.out.push(step));
            }
            cursor => _ = self.settle_on(cursor, nest.fail),
        }
    }

    /// Gives registers some columns of a row, or tests those against them. It reads only what is needed.
    pub(super) fn take(
        &mut self,
        scope: &mut Scope,
        row: Slot,
        columns: impl Iterator<Item = (u32, Reg)> + Clone,
        needs: impl Fn(Reg) -> bool,
        fail: Label,
    ) {
        for (column, reg) in columns.clone() {
            let is_repeated = columns.clone().any(|other| other.1 == reg && other.0 != column);
            match scope.get(reg) {
                Some(word) => self.out.push(Op::Expect { row, column, word, fail }),
                None if needs(reg) || is_repeated => {
                    scope.slots[reg] = Some(self.load(row, column))
                }
                None => scope.slots[reg] = Some(0),
            }
        }
    }

    /// The row of a word's parts, which start at column 1.
    pub(super) fn parts(&mut self, whole: Slot, shape: Shape, count: usize, fail: Label) -> Slot {
        let (tag, row) = (self.tag(shape, count), self.local());
        self.out.push(Op::Split { whole, tag, row, fail });
        row
    }

    fn split(
        &mut self,
        scope: &mut Scope,
        nest: &Nest,
        mut whole: Slot,
        shape: Shape,
        parts: &[Reg],
    ) {
        let (Shape::List, [items @ .., tail]) = (shape, parts) else {
            let row = self.parts(whole, shape, parts.len(), nest.fail);
            let columns = (1..).zip(parts.iter().copied());
            return self.take(scope, row, columns, |reg| nest.needs(reg), nest.fail);
        };
        for &item in items {
            let cell = self.parts(whole, shape, 2, nest.fail);
            self.take(scope, cell, [(1, item)].into_iter(), |_| true, nest.fail);
            whole = self.load(cell, 2);
        }
        self.put(scope, *tail, whole, nest.fail);
    }

    fn build(&mut self, shape: Shape, parts: &[Slot]) -> Slot {
        if let (Shape::List, [items @ .., _, _]) = (shape, parts)
            && !items.is_empty()
        {
            let rest = self.build(shape, &parts[1..]);
            return self.build(shape, &[parts[0], rest]);
        }
        let tag = self.tag(shape, parts.len());
        let memo = self.built.get(&tag).copied().unwrap_or_else(|| self.memo(parts.len()));
        self.built.insert(tag, memo);
        self.remembered(memo, parts, |me, to| {
            me.serve(Service::Build(shape), parts, to, me.out.bail)
        })
    }

    /// A negation. If it `may_fail`, no match may hide a fault in a later one.
    fn deny(&mut self, scope: &Scope, group: &Group, may_fail: bool, fail: Label) {
        self.scope(|me| {
            let [no, yes] = [0, 1].map(|int| me.small(int));
            let has_matched = may_fail.then(|| me.variable(no));
            for choice in &group.choices {
                let choice = Vec::from_iter(choice);
                me.body(
                    scope.clone(),
                    &choice,
                    (Matches::Any, &[]),
                    |me, _, _| match has_matched {
                        Some(to) => me.out.push(Op::Copy { to, from: yes }),
                        None => me.out.jump(fail),
                    },
                );
            }
            has_matched.into_iter().for_each(|flag| me.out.jump_if_same(flag, yes, fail));
        });
    }
}
