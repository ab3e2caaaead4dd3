//! Lowers `+=` and `-=` to ordinary rules.
//!
//! Each match of an adding rule is a row of the state's `added`, with all that tells it from any
//! other match, so that equal amounts stay apart. `total` sums those for each key, and `summed` puts
//! the sum onto the key's value. A state that nothing adds to has none of the three.

use super::{Choices, Lowering};
use crate::catalog::{Catalog, Counter};
use crate::check::declare::Amount;
use crate::column::{Column, Type};
use crate::rule::{Comparison, Expr, Group, Kind, Reg, RelationId, Rule};
use crate::store::{View, Word};
use crate::term::{Term, TermKind};
use crate::vocabulary::{Function, Operator};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Lengthens the head of each adding rule by what tells its matches apart: a number for the clause
/// and for the variables that this choice of it binds, and then those variables.
pub(in crate::check) fn tell_apart(rules: &mut [Rule], catalog: &mut Catalog) {
    let adds =
        |catalog: &Catalog, rule: &Rule| catalog.relations[rule.head.relation].adds.is_some();
    let variables = |rule: &Rule| {
        let mut regs: Vec<_> =
            rule.body.iter().flat_map(|literal| &literal.regs).copied().collect();
        regs.retain(|&r| rule.clause.registers[r].name.is_some() && !rule.head.args.contains(&r));
        regs.sort_unstable();
        regs.dedup();
        regs
    };
    for rule in &*rules {
        if adds(catalog, rule) {
            let arity = &mut catalog.relations[rule.head.relation].arity;
            *arity = (*arity).max(rule.head.args.len() + 1 + variables(rule).len());
        }
    }
    let mut numbers = FxHashMap::default();
    let clauses = rules.chunk_by_mut(|a, b| Arc::ptr_eq(&a.clause, &b.clause));
    for choices in clauses.filter(|choices| adds(catalog, &choices[0])) {
        let mut clause = (*choices[0].clause).clone();
        let zero = clause.add_register(None, Word::ZERO);
        for rule in &mut *choices {
            let (own, next) = (variables(rule), numbers.len() as i64);
            let number = *numbers.entry((clause.number, own.clone())).or_insert(next);
            let number = Word::small(number).expect("no program has this many rules");
            rule.head.args.push(clause.add_register(None, number));
            rule.head.args.extend(own);
            rule.head.args.resize(catalog.relations[rule.head.relation].arity, zero);
        }
        let clause = Arc::new(clause);
        choices.iter_mut().for_each(|rule| rule.clause = clause.clone());
    }
}

impl Lowering<'_> {
    /// The registers of the key and the signed amount, in a rule that has these bodies.
    pub fn addition(&mut self, key: &[Term], amount: Amount, bodies: &Choices) -> Vec<Reg> {
        let columns = self.catalog.relations[amount.state].columns.clone();
        let fitted = |(term, column)| self.fitted(term, column, bodies, false);
        let mut args: Vec<_> = key.iter().zip(&columns).map(fitted).collect();
        self.expect_addable(&columns[key.len()], amount.term);
        self.in_value = true;
        let value = self.expr(amount.term);
        self.in_value = false;
        let number = Column { kind: Type::Number, ..Column::plain(String::new()) };
        let sign = if amount.subtracts { Operator::Negate } else { Operator::Plus };
        let expr = match value {
            Expr::Reg(reg)
                if self.is_constant(reg)
                    && let Some(int) = self.initial[reg].as_small() =>
            {
                let int = if amount.subtracts { -int } else { int };
                let kind = TermKind::Int(int);
                Expr::Reg(self.argument(&Term::new(kind, amount.term.span)))
            }
            _ if amount.subtracts => Expr::Unary(sign, value.into()),
            // The sign is there so that what is no number fails in this rule, and not in the sum.
            Expr::Reg(reg) if !bodies.iter().all(|body| self.assures(body, reg, &number)) => {
                Expr::Unary(sign, value.into())
            }
            _ => value,
        };
        args.push(match expr {
            Expr::Reg(reg) => reg,
            _ => {
                let result = self.register(None, amount.term.span);
                self.push(Kind::Compute { result, expr });
                result
            }
        });
        args
    }

    /// Rejects what can never be added to a column.
    fn expect_addable(&mut self, column: &Column, amount: &Term) {
        let Column { name, written, owner, .. } = column;
        let is_number = |word| matches!(self.values.view(word), View::Int(_) | View::Float(_));
        let holds_numbers = match &column.kind {
            Type::Symbol => false,
            Type::OneOf(words) => words.iter().any(|&word| is_number(word)),
            _ => column.default.is_none_or(is_number),
        };
        let whole = matches!(column.kind, Type::Int | Type::Range(..));
        let (message, fix) = match amount.kind {
            _ if !holds_numbers => (
                format!("the column `{name}: {written}` of `{owner}` is no number to add to"),
                "to replace its value, write the whole row in the head",
            ),
            TermKind::Float(_) if whole => (
                format!("the column `{name}: {written}` of `{owner}` takes no fractions"),
                "add a whole number, or make the column's type `float`",
            ),
            TermKind::Int(_) | TermKind::Float(_) => return,
            _ if self.ground(amount).is_some() => (
                "only a number can be added".to_owned(),
                "write a number, or a variable that the body gives one",
            ),
            _ => return self.expect_number(amount),
        };
        self.reject(amount.span, message, fix);
    }

    /// The bodies that give `row` for `id`, which is the `total` or the `summed` of a state.
    pub fn total(&mut self, id: RelationId, state: RelationId, row: &[Reg]) -> Choices {
        let parts = self.catalog.relations[state].parts().expect("it is state");
        let Counter { added, total, .. } = parts.counter.expect("it is added to");
        let (key, result) = (&row[..row.len() - 1], row[row.len() - 1]);
        if id == total {
            let rest = self.catalog.relations[added].arity - key.len();
            let [any, locals] = [(); 2].map(|()| self.blanks(rest));
            self.read(added, &[key, &locals].concat());
            let (value, choices) = (locals[0], vec![std::mem::take(&mut self.made)]);
            let group = Group { inputs: key.to_vec(), locals, choices };
            self.read(added, &[key, &any].concat());
            self.push(Kind::Aggregate { result, function: Function::Sum, value, by: None, group });
            return vec![std::mem::take(&mut self.made)];
        }
        let column = self.catalog.relations[state].columns[key.len()].clone();
        let start = column.admit(column.default.unwrap_or(Word::ZERO), self.values);
        let default = self.constant(start.ok().flatten().unwrap_or(Word::ZERO), self.span);
        let [sum, base] = ["Sum", "Base"].map(|name| self.register(Some(name), self.span));
        let (before, held) = (self.catalog.stand_in(state, 1), [key, &[base]].concat());
        let mut bodies = Vec::new();
        let mut onto = |me: &mut Self, base: Reg| {
            me.read(total, &[key, &[sum]].concat());
            me.deny(parts.touched, key, 0);
            let expr = Expr::Binary(Operator::Add, [base, sum].map(Expr::Reg).into());
            me.push(Kind::Compute { result, expr });
            bodies.push(std::mem::take(&mut me.made));
        };
        self.read(parts.written, &held);
        onto(self, base);

        self.read(before, &held);
        self.deny(parts.written, key, 1);
        self.deny(parts.removed, &held, 0);
        onto(self, base);

        self.deny(before, key, 1);
        self.deny(parts.written, key, 1);
        onto(self, default);

        self.read(parts.removed, &held);
        self.deny(parts.written, key, 1);
        onto(self, default);
        bodies
    }

    /// Makes the literal that lets no count of 0 be a fact.
    pub fn unless_zero(&mut self, count: Reg) {
        let zero = self.constant(Word::ZERO, self.span);
        self.push(Kind::Compare(Comparison::Different, Expr::Reg(count), Expr::Reg(zero)));
    }
}
