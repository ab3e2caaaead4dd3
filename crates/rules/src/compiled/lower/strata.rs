//! Lowers one stratum: its rules, its recursion, and the tests of what it declares.

use super::Lowerer;
use super::body::{Matches, Scope};
use super::tables::Traits;
use crate::catalog::Role;
use crate::column::Type;
use crate::compiled::code::{FUEL, Label, Op, Slot, TICK, TableId, Test, Use};
use crate::compiled::schedule::in_place;
use crate::compiled::services::Service;
use crate::rule::{Expr, RelationId, Rule};
use crate::store::Word;
use crate::strata::Stratum;

/// A timeless table of more words is not copied. The bulk engine derives whatever reads it.
const MOST_WORDS: f64 = 4e6;

impl Lowerer<'_> {
    pub(super) fn stratum(&mut self, at: usize) {
        let (stratum, schedule) = (self.layout.stratum(at), self.schedule);
        self.out.origin =
            stratum.all_rules().next().and_then(|rule| Some(rule.clause.number? as u32));
        if let Some(parts) = in_place(self.layout, &schedule.demands, at) {
            return self.commit(stratum.relations[0], parts);
        }
        for &id in stratum
            .relations
            .iter()
            .filter(|&&id| self.layout.catalog.relations[id].called().is_some())
        {
            let callable = self.callable(id);
            [callable.asked].into_iter().chain(callable.answers).for_each(|it| self.out.clear(it));
        }
        let own =
            stratum.relations.iter().copied().filter(|&id| !schedule.is_void(self.layout, id));
        let own = Vec::from_iter(own);
        let [bail, end] = [(); 2].map(|()| self.out.label());
        let delegate = |me: &mut Self| me.serve(Service::Delegate(at), &[], 0, me.out.failure);
        (self.out.bail, self.out.needs_fuel, self.out.cannot_bail) = (bail, false, false);
        if own == [self.layout.input] {
            // Each player makes one move, so only another key can be broken.
            if self.layout.catalog.relations[own[0]].key.is_some_and(|key| key == 0) {
                delegate(self);
            }
        } else {
            if self.is_for_bulk(at) {
                own.iter().for_each(|&id| self.unless_empty(id, true));
                delegate(self);
            } else {
                let before = self.out.set_aside();
                self.scope(|me| me.derive(at, &own));
                let rules = self.out.withdraw(before);
                if self.out.needs_fuel {
                    let from = self.slot(Use::Global, 0);
                    self.code.allowances[at] = Some(from);
                    self.out.push(Op::Copy { to: FUEL, from });
                }
                self.out.append(rules);
            }
        }
        self.out.place(end);
        own.iter()
            .filter(|&&id| id != self.layout.input)
            .for_each(|&id| self.unless_empty(id, false));
        self.aside(bail, |me| {
            delegate(me);
            me.out.jump(end);
        });
    }

    fn is_for_bulk(&self, at: usize) -> bool {
        let (stratum, relations) = (self.layout.stratum(at), &self.layout.catalog.relations);
        let is_vast = |&id: &RelationId| {
            let table = self.schedule.table(id) as usize;
            let held = &self.schedule.held[table];
            !held.is_timed && self.traits[table].size.rows * held.width as f64 > MOST_WORDS
        };
        let has_two_keys = |&id: &RelationId| {
            let relation = &relations[id];
            relation
                .mark
                .zip(relation.key)
                .is_some_and(|((marked, _), key)| (marked, key + 1) != (key, relation.arity))
        };
        let is_beyond = !stratum.called.is_empty() || self.schedule.demands.is_plain;
        !stratum.rules.is_empty() && (is_beyond || self.schedule.reads[at].iter().any(is_vast))
            || stratum.relations.iter().any(has_two_keys)
    }

    /// Raises a relation's flags if it has rows, and perhaps removes those.
    fn unless_empty(&mut self, id: RelationId, clears: bool) {
        let (table, empty) = (self.schedule.table(id), self.out.label());
        let mask = &self.schedule.held[table as usize].mask;
        if clears {
            self.out.push(Op::Clear { table, empty });
        } else if !mask.0.is_empty() {
            self.if_empty(table, empty);
        }
        self.raise(mask);
        self.out.place(empty);
    }

    fn derive(&mut self, at: usize, own: &[RelationId]) {
        let stratum = self.layout.stratum(at);
        // The rows of a relation are its own queue, unless they are improved in place.
        let queues = Vec::from_iter(stratum.relations.iter().map(|&id| {
            let relation = &self.layout.catalog.relations[id];
            let table = (relation.mark.is_some() && stratum.is_recursive())
                .then(|| self.table(relation.arity, Traits::lasting(relation.arity, None)));
            table.inspect(|&queue| self.out.clear(queue))
        }));
        let queue = |id: RelationId| queues[stratum.position(id).expect("it is its own")];
        let run = |me: &mut Self, number: usize, delta: Option<(usize, Slot)>| {
            let (rule, id) = (&stratum.rules[number], stratum.rules[number].head.relation);
            let is_alone = !stratum.is_recursive() && me.schedule.last_stated(id).is_none();
            let is_new =
                is_alone && delta.is_none() && me.is_distinct(rule, &stratum.rules[..number]);
            let start = |me: &mut Self, scope: &mut Scope, skip| {
                let Some((position, row)) = delta else { return };
                let atom = rule.body[position].atom().expect("a delta is an atom");
                me.take(scope, row, (0..).zip(atom.args.iter().copied()), |_| true, skip);
            };
            me.rule(rule, TICK, delta.map(|it| it.0), start, |me, row, next| {
                if let Some(&flags) = rule.clause.number.and_then(|it| me.code.fired.get(&it)) {
                    me.out.push(Op::Raise { flags, bits: 1 });
                }
                match me.layout.catalog.relations[id].role {
                    Role::Constraint => me.out.jump(me.out.bail),
                    _ if is_new => {
                        me.out.push(Op::Append { table: me.schedule.table(id), words: row.into() })
                    }
                    _ => me.insert(me.schedule.table(id), row, queue(id), next),
                }
            });
        };
        let whole = |me: &mut Self| {
            for &id in own {
                me.unless_empty(id, true);
            }
            for &id in own {
                me.each_stated(id, |me, row, next| {
                    me.insert(me.schedule.table(id), row, queue(id), next)
                });
            }
            match own {
                _ if stratum.is_recursive() => me.fixpoint(stratum, &queues, run),
                &[id] if me.is_total(id) => me.total(id, |me| run(me, 0, None)),
                _ => (0..stratum.rules.len()).for_each(|number| run(me, number, None)),
            }
            own.iter().for_each(|&id| me.test_late(id));
        };
        self.growing(at, whole, run);
    }

    /// Takes each new row in turn through the rules that read it, phase by phase.
    fn fixpoint(
        &mut self,
        stratum: &Stratum,
        queues: &[Option<TableId>],
        run: impl Fn(&mut Self, usize, Option<(usize, Slot)>),
    ) {
        let [no, yes] = [0, 1].map(|content| self.constant(Word(content)));
        let done = Vec::from_iter(queues.iter().map(|_| self.variable(no)));
        let (row, is_busy) = (self.local(), self.local());
        let mut phases = Vec::from_iter((0..stratum.rules.len()).map(|at| stratum.phases.get(at)));
        phases.sort_unstable();
        phases.dedup();
        for phase in phases {
            let is_due = |&number: &usize| stratum.phases.get(number) == phase;
            let first = (0..stratum.rules.len()).filter(is_due);
            first
                .filter(|at| phase.is_some() || stratum.starts.contains(at))
                .for_each(|at| run(self, at, None));
            let round = self.out.here();
            self.out.push(Op::Copy { to: is_busy, from: no });
            self.out.turns = 8.0;
            for (at, &id) in stratum.relations.iter().enumerate() {
                let (again, finished) = (self.out.here(), self.out.label());
                let table = queues[at].unwrap_or(self.schedule.table(id));
                self.out.push(Op::Resume { table, row, done: done[at], finished });
                self.out.burn();
                self.out.push(Op::Copy { to: is_busy, from: yes });
                for job in stratum.wakes[at]
                    .iter()
                    .map(|&job| &stratum.jobs[job])
                    .filter(|it| is_due(&it.rule))
                {
                    run(self, job.rule, job.delta.map(|position| (position, row)));
                }
                self.out.jump(again);
                self.out.place(finished);
            }
            self.out.turns = 1.0;
            if queues.len() > 1 {
                self.out.jump_if_same(is_busy, yes, round);
            }
        }
    }

    /// Lowers `consume` for the heads that a rule gives at a tick, without the literal at `omitted`.
    /// `start` gives registers their first values, and gets the label that skips the rule.
    pub(super) fn rule(
        &mut self,
        rule: &Rule,
        tick: Slot,
        omitted: Option<usize>,
        start: impl FnOnce(&mut Self, &mut Scope, Label),
        consume: impl FnOnce(&mut Self, &[Slot], Label),
    ) {
        self.out.origin = rule.clause.number.map(|number| number as u32);
        self.scope(|me| {
            let (mut scope, skip) = (me.enter(&rule.clause, tick), me.out.label());
            if let Some(only) = rule.clause.only_at {
                let only = me.constant(Word::small(only as i64).unwrap_or(Word::NONE));
                me.out.jump_unless_same(tick, only, skip);
            }
            start(me, &mut scope, skip);
            let body = rule.body.iter().enumerate().filter(|it| Some(it.0) != omitted);
            let (body, before) = (Vec::from_iter(body.map(|it| it.1)), me.out.set_aside());
            // Only whether a goal holds counts.
            let head =
                if me.layout.goal == Some(rule.head.relation) { &[] } else { &rule.head.args[..] };
            me.body(scope, &body, (Matches::Any, head), |me, scope, next| {
                let row = if head.is_empty() {
                    vec![me.small(0)]
                } else {
                    scope.all(head.iter().copied())
                };
                consume(me, &row, next);
            });
            let loops = me.out.withdraw(before);
            std::mem::take(&mut me.out.scratch).into_iter().for_each(|table| me.out.clear(table));
            me.out.append(loops);
            me.out.place(skip);
        });
    }

    /// Lowers `visit` for each row that a relation is given in this tick.
    pub(super) fn each_stated(
        &mut self,
        id: RelationId,
        visit: impl FnOnce(&mut Self, &[Slot], Label),
    ) {
        let Some(last) = self.schedule.last_stated(id) else { return };
        let width = 1 + self.schedule.held[self.schedule.table(id) as usize].width;
        let table = self.table(width, Traits::lasting(width, None));
        self.code.stated.push((id, table));
        let (last, skip) = (self.small(last.try_into().unwrap_or(i64::MAX)), self.out.label());
        self.out.push(Op::Compare { test: Test::AtMost, a: TICK, b: last, fail: skip, slow: skip });
        self.each_row(table, &[TICK], visit);
        self.out.place(skip);
    }

    /// Bails unless the column that is tested once a relation is derived has only words of its type.
    fn test_late(&mut self, id: RelationId) {
        let relation = &self.layout.catalog.relations[id];
        let Some(at) = relation.tested_late().filter(|&at| relation.columns[at].kind != Type::Any)
        else {
            return;
        };
        self.each_row(self.schedule.table(id), &[], |me, row, next| {
            let (column, slow, bail) = (&relation.columns[at], me.out.label(), me.out.bail);
            me.fit(row[at], &column.kind, false, slow);
            me.aside(slow, |me| {
                let (fitted, expr) = (me.local(), Expr::Fit(column.clone(), Expr::Reg(0).into()));
                me.serve(Service::Evaluate(expr), &[row[at]], fitted, bail);
                me.out.jump_unless_same(fitted, row[at], bail);
                me.out.jump(next);
            });
        });
    }
}
