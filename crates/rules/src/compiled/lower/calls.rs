//! Lowers calls: of functions and called rules, of built-in predicates, and of the host's.
//!
//! Nearly every call is remembered in a table, so one that was made before is a lookup. A call that
//! needs its own answer goes on until it is too deep, and so is left to the bulk engine.

use super::Lowerer;
use super::body::{Matches, Nest, Scope};
use super::tables::Traits;
use crate::compiled::code::{
    self, DEEPEST, DEPTH, Label, Op, Operation, RESULT, Slot, TableId, Test, Use,
};
use crate::compiled::services::{Question, Service};
use crate::host::Mode;
use crate::rule::{Called, Callee, Reg, RelationId, Shape};
use crate::store::{View, Word};
use crate::vocabulary::Builtin;

/// How a called relation or a function is called.
#[derive(Clone)]
pub(super) struct Callable {
    /// The calls that have been made, each with its value if this is a function.
    pub asked: TableId,
    /// Otherwise, the whole rows of their answers.
    pub answers: Option<TableId>,
    arguments: Vec<Slot>,
    routine: Option<u32>,
}

impl Lowerer<'_> {
    pub(super) fn callable(&mut self, id: RelationId) -> Callable {
        if let Some(known) = self.callables.get(&id) {
            return known.clone();
        }
        let relation = &self.layout.catalog.relations[id];
        let called = relation.called().expect("it is called");
        let inputs = called.pick(&called.modes, true).count();
        let asked = self.table(inputs + 1, Traits::lasting(inputs + 1, Some(inputs)));
        let answers = (!called.function || relation.mark.is_some()).then_some(relation.arity);
        let answers = answers.filter(|&arity| arity > inputs).map(|arity| {
            let mut traits = Traits::lasting(arity, None);
            traits.mark = relation.mark.map(|(column, best)| (column as u32, best));
            traits.key.retain(|&column| relation.mark.is_none_or(|mark| mark.0 != column as usize));
            self.table(arity, traits)
        });
        let is_timed = self.layout.is_timed(self.layout.stratum_of[id]);
        let list =
            if is_timed { &mut self.code.timed_answers } else { &mut self.code.lasting_answers };
        list.extend([asked].into_iter().chain(answers));
        let arguments = (0..inputs).map(|_| self.slot(Use::Global, 0)).collect();
        let callable = Callable { asked, answers, arguments, routine: None };
        self.callables.entry(id).or_insert(callable).clone()
    }

    pub(super) fn call(
        &mut self,
        scope: &mut Scope,
        nest: &mut Nest,
        callee: &Callee,
        args: &[Reg],
        tests_text: bool,
    ) {
        use Builtin::*;
        let builtin = match callee {
            Callee::Rules(called) => return self.call_rules(scope, nest, called, args),
            Callee::Host(_) => return self.ask(scope, nest, callee, args, |_| true, false),
            Callee::Builtin(builtin) => *builtin,
        };
        match builtin {
            Between => self.between(scope, nest, args),
            Member | Nth0 | Nth1 => {
                // A walk would count an item that is in the list twice as two matches.
                let counts = builtin == Member
                    && nest.matches == Matches::Each
                    && scope.get(args[0]).is_none();
                if counts || self.known(scope.slot(args[1])).is_some() {
                    self.ask(scope, nest, callee, args, |at| at == 1, false);
                } else {
                    self.walk(scope, nest, builtin, args);
                }
            }
            Select | SubAtom => self.ask(scope, nest, callee, args, |_| true, tests_text),
            _ if tests_text => {
                self.ask(scope, nest, callee, args, |at| builtin.modes()[at] == Mode::Given, true)
            }
            _ => {
                let result =
                    builtin.modes().iter().position(|mode| *mode != Mode::Given).unwrap_or(0);
                let value = self.only_answer(scope, builtin, args, result);
                self.unless_none(value, nest.fail);
                self.put(scope, args[result], value, nest.fail);
            }
        }
    }

    fn call_rules(&mut self, scope: &mut Scope, nest: &mut Nest, called: &Called, args: &[Reg]) {
        let Callable { asked, answers, arguments, routine } = self.callable(called.relation);
        let routine = routine.unwrap_or_else(|| {
            self.waiting.push(called.relation);
            self.new_routine()
        });
        self.callables.entry(called.relation).and_modify(|known| known.routine = Some(routine));
        let inputs = scope.all(called.pick(args, true));
        let value = self.remembered(asked, &inputs, |me, to| {
            me.out.burn();
            arguments
                .iter()
                .zip(&inputs)
                .for_each(|(&to, &from)| me.out.push(Op::Copy { to, from }));
            me.out.push(Op::Call { routine, fail: me.out.bail });
            me.out.push(Op::Copy { to, from: RESULT });
        });
        self.unless_none(value, nest.fail);
        match (answers, called.pick(args, false).next()) {
            (Some(answers), _) => self.atom(scope, nest, answers, args),
            (None, Some(result)) => self.put(scope, result, value, nest.fail),
            (None, None) => {}
        }
    }

    /// The routine that answers one call. It leaves a function's value, or else any word if there is
    /// an answer, in [`RESULT`].
    pub(super) fn called_routine(&mut self, id: RelationId) {
        let (Callable { answers, arguments, routine, .. }, catalog) =
            (self.callable(id), &self.layout.catalog);
        let (relation, rules) =
            (&catalog.relations[id], catalog.called.get(&id).map_or(&[][..], |it| it));
        let called = relation.called().expect("it is called");
        let calls = rules.iter().flat_map(|rule| &rule.body).any(|literal| literal.calls());
        self.routine(routine.expect("it has been called"), |me| {
            let (failure, [zero, one]) = (me.out.failure, [0, 1].map(|int| me.small(int)));
            (me.out.is_reentered, me.out.turns) = (relation.deep, 3.0);
            let go = |me: &mut Self, operation| {
                me.out.push(Op::Integer { operation, to: DEPTH, a: DEPTH, b: one, slow: failure });
            };
            if calls {
                go(me, Operation::Add);
                me.out.push(Op::Compare {
                    test: Test::AtMost,
                    a: DEPTH,
                    b: DEEPEST,
                    fail: failure,
                    slow: failure,
                });
            }
            let inputs = Vec::from_iter(arguments.iter().map(|&slot| me.variable(slot)));
            let none = me.constant(Word::NONE);
            let (value, done) = (me.variable(none), me.out.label());
            let tick = match relation.earlier {
                _ if !me.layout.is_timed(me.layout.stratum_of[id]) => zero,
                None => code::TICK,
                Some((_, lag)) => {
                    let lag = me.small(lag as i64);
                    me.out.push(Op::Compare {
                        test: Test::AtMost,
                        a: lag,
                        b: code::TICK,
                        fail: done,
                        slow: failure,
                    });
                    me.integer(Operation::Subtract, [code::TICK, lag], failure)
                }
            };
            for rule in rules {
                let start = |me: &mut Self, scope: &mut Scope, skip| {
                    rule.clause
                        .given
                        .iter()
                        .zip(&inputs)
                        .for_each(|(&reg, &slot)| me.put(scope, reg, slot, skip));
                };
                me.rule(rule, tick, None, start, |me, row, next| match answers {
                    Some(table) => {
                        me.out.push(Op::Copy { to: value, from: zero });
                        me.insert(table, row, None, next);
                    }
                    None => {
                        let from = called.pick(row, false).next().unwrap_or(zero);
                        me.out.jump_if_same(value, from, next);
                        me.out.jump_unless_same(value, none, failure);
                        me.out.push(Op::Copy { to: value, from });
                    }
                });
            }
            me.out.place(done);
            if calls {
                go(me, Operation::Subtract);
            }
            me.out.push(Op::Copy { to: RESULT, from: value });
        });
    }

    /// Reads the answers of a predicate that is told those known arguments for which `tells` holds.
    fn ask(
        &mut self,
        scope: &mut Scope,
        nest: &mut Nest,
        callee: &Callee,
        args: &[Reg],
        tells: impl Fn(usize) -> bool,
        tests_text: bool,
    ) {
        let told = |(at, &reg): (usize, &Reg)| scope.get(reg).filter(|_| tells(at));
        let told = Vec::from_iter(args.iter().enumerate().map(told));
        let inputs = Vec::from_iter(told.iter().flatten().copied());
        let is_open = told.contains(&None);
        let answers = is_open.then(|| self.table(args.len(), Traits::lasting(args.len(), None)));
        if let Some(answers) = answers {
            self.index(answers, &Vec::from_iter(0..args.len() as u32));
            self.code.lasting_answers.push(answers);
        }
        let question = Question {
            callee: callee.clone(),
            known: told.iter().map(Option::is_some).collect(),
            written: args.iter().map(|&reg| scope.clause.is_constant(reg)).collect(),
            tests_text,
            answers,
            result: None,
        };
        let memo = self.memo(inputs.len());
        let any = self.remembered(memo, &inputs, |me, to| {
            me.serve(Service::Ask(question.into()), &inputs, to, me.out.bail);
        });
        match answers {
            Some(answers) => self.atom(scope, nest, answers, args),
            None => self.unless_none(any, nest.fail),
        }
    }

    /// The argument at `result` in the one answer of a built-in predicate, or none.
    fn only_answer(
        &mut self,
        scope: &Scope,
        builtin: Builtin,
        args: &[Reg],
        result: usize,
    ) -> Slot {
        let known: Box<[_]> = builtin.modes().iter().map(|mode| *mode == Mode::Given).collect();
        let mut inputs = scope.all(args.iter().zip(&known).filter(|it| *it.1).map(|it| *it.0));
        let service = match scope.unbuilt.iter().find(|key| key.0 == args[0]) {
            Some((_, shape, parts)) => {
                inputs.splice(..1, parts.iter().copied());
                Service::Roll(*shape)
            }
            None => {
                let (callee, written, result) = (Callee::Builtin(builtin), [].into(), Some(result));
                Service::Ask(
                    Question { callee, known, written, tests_text: false, answers: None, result }
                        .into(),
                )
            }
        };
        if builtin.is_seeded() {
            let to = self.local();
            self.serve(service, &inputs, to, self.out.bail);
            return to;
        }
        let memo = self.memo(inputs.len());
        self.remembered(memo, &inputs, |me, to| me.serve(service, &inputs, to, me.out.bail))
    }

    fn between(&mut self, scope: &mut Scope, nest: &mut Nest, args: &[Reg]) {
        let (low, mut high, bail) = (scope.slot(args[0]), scope.slot(args[1]), self.out.bail);
        let view = self.known(high).map(|word| self.values.view(word));
        let is_endless = matches!(view, Some(View::Symbol("inf" | "infinite")));
        if is_endless {
            high = self.small(i64::MAX);
        }
        let test = |me: &mut Self, [a, b]: [Slot; 2], fail: Label, slow: Label| {
            me.out.push(Op::Compare { test: Test::AtMost, a, b, fail, slow });
        };
        let [least, most] = [low, high].map(|slot| self.known(slot).and_then(Word::as_small));
        if least.zip(most).is_none_or(|(least, most)| least > most) {
            test(self, [low, high], nest.fail, bail);
        }
        if let Some(number) = scope.get(args[2]) {
            // Between small integers there is no other value.
            test(self, [low, number], nest.fail, if is_endless { bail } else { nest.fail });
            return test(self, [number, high], nest.fail, bail);
        }
        let (number, one) = (self.variable(low), self.small(1));
        let (again, next, fail) = (self.out.here(), self.out.label(), nest.fail);
        self.put(scope, args[2], number, fail);
        self.open(nest, next, |me| {
            me.out.jump_if_same(number, high, if is_endless { bail } else { fail });
            me.out.burn();
            me.out.push(Op::Integer {
                operation: Operation::Add,
                to: number,
                a: number,
                b: one,
                slow: bail,
            });
            me.out.jump(again);
        });
    }

    /// `member`, `nth0` or `nth1`, cell by cell.
    fn walk(&mut self, scope: &mut Scope, nest: &mut Nest, builtin: Builtin, args: &[Reg]) {
        let (is_member, is_one) = (builtin == Builtin::Member, scope.get(args[0]).is_some());
        let [before, one] = [i64::from(builtin == Builtin::Nth1) - 1, 1].map(|int| self.small(int));
        let (rest, index) =
            (self.variable(scope.slot(args[1])), (!is_member).then(|| self.variable(before)));
        let (again, fail, bail) = (self.out.here(), nest.fail, self.out.bail);
        let cell = self.parts(rest, Shape::List, 2, fail);
        self.out.burn();
        self.out.push(Op::Load { to: rest, row: cell, column: 2 });
        if let Some(to) = index {
            self.out.push(Op::Integer { operation: Operation::Add, to, a: to, b: one, slow: bail });
            self.put(scope, args[0], to, again);
        }
        let item = [(1, args[if is_member { 0 } else { 2 }])].into_iter();
        self.take(scope, cell, item, |_| true, if is_one && !is_member { fail } else { again });
        if !is_one {
            let next = self.out.label();
            self.open(nest, next, |me| me.out.jump(again));
        }
    }
}
