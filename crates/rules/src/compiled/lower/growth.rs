//! Lowers a stratum that joins a state with itself, as a line of four discs does, so that while rows
//! are only added to the state, only those are joined.
//!
//! A new row may be any atom of a rule, so `disc(X + DX, Y)` has to be solved for `X`. That would hide
//! arithmetic without a result, and so is done only while there can be none: while every column that
//! has to do with arithmetic holds only small integers.

use super::Lowerer;
use super::tables::FEW;
use crate::compiled::code::{FLAGS, Op, Slot, Test, Use};
use crate::compiled::schedule::Flag;
use crate::rule::{Expr, Kind, Literal, Reg, RelationId, Rule};
use crate::store::Word;
use crate::strata::Stratum;
use crate::vocabulary::Operator;
use std::collections::BTreeSet;

/// How many small integers are multiplied at most, if an expression only adds, subtracts and multiplies.
fn degree(expr: &Expr) -> Option<usize> {
    match expr {
        Expr::Reg(_) => Some(1),
        Expr::Unary(Operator::Negate, value) => degree(value),
        Expr::Binary(Operator::Add | Operator::Subtract, sides) => {
            Some(degree(&sides[0])?.max(degree(&sides[1])?))
        }
        Expr::Binary(Operator::Multiply, sides) => Some(degree(&sides[0])? + degree(&sides[1])?),
        _ => None,
    }
}

/// The columns whose words a rule calculates with, if no small integers there can make it fail.
fn calculated(rule: &Rule) -> Option<Vec<(RelationId, u32)>> {
    let mut regs = Vec::new();
    for literal in rule.body.iter().filter(|literal| literal.may_fail(&rule.clause)) {
        let Kind::Compute { expr, .. } = &literal.kind else { return None };
        // Four products of two small integers add up to less than 2^63.
        degree(expr).filter(|&degree| degree < 2 || (degree == 2 && expr.size() < 16))?;
        regs.extend(&literal.needs);
    }
    let mut columns = Vec::new();
    for reg in regs.into_iter().filter(|&reg: &Reg| rule.clause.initial[reg].as_small().is_none()) {
        let mut atoms = rule.body.iter().filter_map(Literal::atom);
        let column = atoms
            .find_map(|atom| Some((atom.relation, atom.args.iter().position(|&it| it == reg)?)));
        columns.push(column.map(|(id, at)| (id, at as u32))?);
    }
    Some(columns)
}

impl Lowerer<'_> {
    /// Lowers `whole`, which derives a stratum afresh. If that pays, it runs only when the flag that the
    /// schedule has for it is raised, and otherwise `run` joins each new row with the atom at a position.
    pub(super) fn growing(
        &mut self,
        at: usize,
        whole: impl FnOnce(&mut Self),
        run: impl Fn(&mut Self, usize, Option<(usize, Slot)>),
    ) {
        let stratum = self.layout.stratum(at);
        let columns = stratum.rules.iter().map(calculated).collect::<Option<Vec<_>>>();
        let pays = |&(id, _): &(RelationId, Flag)| {
            self.traits[self.schedule.table(id) as usize].size.crowd > 2.0 * FEW
        };
        let Some(((state, flag), columns)) = self.schedule.grows_with[at].filter(pays).zip(columns)
        else {
            return whole(self);
        };
        let columns = BTreeSet::from_iter(columns.into_iter().flatten());
        let (table, done, row) =
            (self.schedule.table(state), self.slot(Use::Global, 0), self.local());
        let (flags, bit) = (FLAGS + flag / 32, 1 << (flag % 32));
        let [joins, afresh, finished, unsure] = [(); 4].map(|()| self.out.label());
        let expect_small = |me: &mut Self, word: Slot, slow| {
            me.out.push(Op::Compare { test: Test::AtMost, a: word, b: word, fail: slow, slow });
        };
        let check = |me: &mut Self, slow| {
            for &(_, column) in columns.iter().filter(|it| it.0 == state) {
                let word = me.load(row, column);
                expect_small(me, word, slow);
            }
        };

        // The flag stays raised until the tables are known to be whole and fit, whatever bails.
        self.out.push(Op::Lower { flags, bit, clear: joins });
        self.out.place(afresh);
        self.out.push(Op::Raise { flags, bits: bit });
        whole(self);
        for &(id, column) in columns.iter().filter(|it| it.0 != state) {
            self.each_row(self.schedule.table(id), &[], |me, words, _| {
                expect_small(me, words[column as usize], finished)
            });
        }
        let (none, checked) = (self.constant(Word(0)), self.out.label());
        self.out.push(Op::Copy { to: done, from: none });
        let again = self.out.here();
        self.out.push(Op::Resume { table, row, done, finished: checked });
        check(self, finished);
        self.out.jump(again);
        self.out.place(checked);
        self.out.push(Op::Lower { flags, bit, clear: finished });
        self.out.jump(finished);

        let bail = std::mem::replace(&mut self.out.bail, unsure);
        self.out.place(joins);
        self.out.push(Op::Resume { table, row, done, finished });
        self.out.burn();
        check(self, unsure);
        self.out.solves = true;
        deltas(stratum, state).for_each(|(rule, position)| run(self, rule, Some((position, row))));
        (self.out.solves, self.out.bail) = (false, bail);
        self.out.jump(joins);
        self.out.place(finished);
        self.aside(unsure, |me| me.out.jump(afresh));
    }
}

/// Each atom of a state in a stratum's rules, by the number of its rule and its position there.
fn deltas(stratum: &Stratum, state: RelationId) -> impl Iterator<Item = (usize, usize)> {
    stratum.rules.iter().enumerate().flat_map(move |(number, rule)| {
        let reads =
            move |&at: &usize| rule.body[at].atom().is_some_and(|atom| atom.relation == state);
        (0..rule.body.len()).filter(reads).map(move |position| (number, position))
    })
}

/// For a sum whose result is known: its one open register, and what that is in terms of the others.
pub(super) fn solution(literal: &Literal, bound: &[bool]) -> Option<(Reg, Expr)> {
    let Kind::Compute { result, expr: Expr::Binary(operator, sides) } = &literal.kind else {
        return None;
    };
    let is_known = |expr: &Expr| expr.regs().iter().all(|&reg| bound[reg]);
    let (whole, binary) = (Expr::Reg(*result), |operator, sides: [&Expr; 2]| {
        Expr::Binary(operator, sides.map(Expr::clone).into())
    });
    match (operator, &**sides) {
        _ if !bound[*result] => None,
        (Operator::Add, [Expr::Reg(open), other] | [other, Expr::Reg(open)])
            if !bound[*open] && is_known(other) =>
        {
            Some((*open, binary(Operator::Subtract, [&whole, other])))
        }
        (Operator::Subtract, [Expr::Reg(open), other]) if !bound[*open] && is_known(other) => {
            Some((*open, binary(Operator::Add, [&whole, other])))
        }
        _ => None,
    }
}
