//! Lowers aggregates. A count, a sum of small integers, a least and a greatest are kept in a slot.
//! Any other gathers its matches, and the bulk engine's code folds those.

use super::Lowerer;
use super::body::{Matches, Scope};
use super::tables::Traits;
use crate::compiled::code::{Label, Op, Operation, Slot};
use crate::compiled::services::Service;
use crate::rule::{Group, Literal, Reg};
use crate::store::Word;
use crate::vocabulary::Function;

/// An aggregate is remembered if that spares about so much work.
const WORTH_REMEMBERING: f64 = 100.0;

fn literals(choice: &[Literal]) -> Vec<&Literal> {
    choice.iter().collect()
}

impl Lowerer<'_> {
    /// The slot of an aggregate's answer. If it has none, that jumps to `fail`.
    pub(super) fn aggregate(
        &mut self,
        scope: &Scope,
        function: Function,
        regs: (Reg, Option<Reg>),
        group: &Group,
        fail: Label,
    ) -> Slot {
        let repeats = scope.varying.iter().any(|reg| !group.inputs.contains(reg));
        let spared =
            (self.out.turns - 1.0) * (self.cost(scope, group, &scope.bound()) - 4.0).max(0.0);
        let fold = |me: &mut Self, to| me.scope(|me| me.fold(scope, function, regs, group, to));
        let answer = if repeats && spared > WORTH_REMEMBERING && !self.out.is_reentered {
            let inputs = scope.all(group.inputs.iter().copied());
            let memo =
                self.table(inputs.len() + 1, Traits::lasting(inputs.len() + 1, Some(inputs.len())));
            self.out.scratch.push(memo);
            self.remembered(memo, &inputs, fold)
        } else {
            let to = self.local();
            fold(self, to);
            to
        };
        if matches!(function, Function::Min | Function::Max | Function::Mean) {
            self.unless_none(answer, fail);
        }
        answer
    }

    fn fold(
        &mut self,
        scope: &Scope,
        function: Function,
        (value, by): (Reg, Option<Reg>),
        group: &Group,
        to: Slot,
    ) {
        let [zero, one] = [0, 1].map(|int| self.small(int));
        match (function, &group.choices[..]) {
            (Function::Min | Function::Max, _) => {
                self.best(scope, function, (value, by), group, to)
            }
            (Function::Count, choices) if choices.len() == 1 || !self.out.is_reentered => {
                // One match may come from several choices, so there a table has those that have counted.
                let wanted = if choices.len() > 1 { &group.locals[..] } else { &[] };
                let width = wanted.len().max(1);
                let counted = (choices.len() > 1)
                    .then(|| self.table(width, Traits::lasting(width, Some(wanted.len()))));
                counted.into_iter().for_each(|table| self.out.clear(table));
                self.out.push(Op::Copy { to, from: zero });
                for choice in choices {
                    self.body(
                        scope.clone(),
                        &literals(choice),
                        (Matches::Each, wanted),
                        |me, scope, next| {
                            let none = me.constant(Word::NONE);
                            let word = |at: usize| {
                                wanted.get(at).and_then(|&reg| scope.get(reg)).unwrap_or(none)
                            };
                            let words = Vec::from_iter((0..width).map(word));
                            counted
                                .into_iter()
                                .for_each(|table| me.insert(table, &words, None, next));
                            let (operation, slow) = (Operation::Add, me.out.bail);
                            me.out.push(Op::Integer { operation, to, a: to, b: one, slow });
                        },
                    );
                }
            }
            (Function::Sum, [choice]) => self.sum(scope, value, choice, to),
            _ => self.gather(scope, function, (value, by), group, to),
        }
    }

    /// Adds small integers as they come. At any other value it starts again, and gathers them all,
    /// because floats are added in their sorted order.
    fn sum(&mut self, scope: &Scope, value: Reg, choice: &[Literal], to: Slot) {
        let (zero, none, bail) = (self.small(0), self.constant(Word::NONE), self.out.bail);
        self.out.push(Op::Copy { to, from: zero });
        let again = self.out.here();
        self.body(
            scope.clone(),
            &literals(choice),
            (Matches::Each, &[value]),
            |me, scope, next| {
                let (value, [slow, gathers]) =
                    (scope.slot(value), [(); 2].map(|()| me.out.label()));
                me.out.push(Op::Integer { operation: Operation::Add, to, a: to, b: value, slow });
                me.aside(slow, |me| {
                    me.out.jump_if_same(to, none, gathers);
                    me.out.push(Op::Copy { to, from: none });
                    me.serve(Service::Begin, &[], 0, bail);
                    me.out.jump(again);
                    me.out.place(gathers);
                    me.serve(Service::Gather, &[value], 0, bail);
                    me.out.jump(next);
                });
            },
        );
        let gathered = self.out.label();
        self.out.jump_if_same(to, none, gathered);
        let done = self.out.here();
        self.aside(gathered, |me| {
            me.serve(
                Service::Fold { function: Function::Sum, keyed: false, identity: 0 },
                &[],
                to,
                bail,
            );
            me.out.jump(done);
        });
    }

    fn best(
        &mut self,
        scope: &Scope,
        function: Function,
        (value, by): (Reg, Option<Reg>),
        group: &Group,
        to: Slot,
    ) {
        let none = self.constant(Word::NONE);
        self.out.push(Op::Copy { to, from: none });
        let (best_key, wanted) = (by.map(|_| self.variable(none)), [value, by.unwrap_or(value)]);
        for choice in &group.choices {
            self.body(
                scope.clone(),
                &literals(choice),
                (Matches::Any, &wanted),
                |me, scope, next| {
                    let ([value, key], take) = (wanted.map(|reg| scope.slot(reg)), me.out.label());
                    me.out.jump_if_same(to, none, take);
                    if let Some(best_key) = best_key {
                        let differs = me.out.label();
                        me.out.jump_unless_same(key, best_key, differs);
                        me.precedes([value, to], next);
                        me.out.jump(take);
                        me.out.place(differs);
                    }
                    let held = best_key.unwrap_or(to);
                    me.precedes(
                        if function == Function::Min { [key, held] } else { [held, key] },
                        next,
                    );
                    me.out.place(take);
                    best_key.into_iter().for_each(|to| me.out.push(Op::Copy { to, from: key }));
                    me.out.push(Op::Copy { to, from: value });
                },
            );
        }
    }

    fn gather(
        &mut self,
        scope: &Scope,
        function: Function,
        (value, by): (Reg, Option<Reg>),
        group: &Group,
        to: Slot,
    ) {
        // One match may come from several choices, so there each says which it is.
        let identity = if group.choices.len() > 1 { &group.locals[..] } else { &[] };
        let value = (function != Function::Count).then_some(value);
        let wanted = Vec::from_iter(identity.iter().copied().chain(by).chain(value));
        let (none, zero, bail) = (self.constant(Word::NONE), self.small(0), self.out.bail);
        self.serve(Service::Begin, &[], 0, bail);
        for choice in &group.choices {
            self.body(
                scope.clone(),
                &literals(choice),
                (Matches::Each, &wanted),
                |me, scope, _| {
                    let mut words = Vec::from_iter((group.choices.len() > 1).then_some(zero));
                    words.extend(wanted.iter().map(|&reg| scope.get(reg).unwrap_or(none)));
                    words.extend(value.is_none().then_some(zero));
                    me.serve(Service::Gather, &words, 0, bail);
                },
            );
        }
        let identity = if group.choices.len() > 1 { 1 + identity.len() } else { 0 };
        self.serve(Service::Fold { function, keyed: by.is_some(), identity }, &[], to, bail);
    }
}
