//! Lowers arithmetic and comparisons. Small integers have instructions of their own. Where any other
//! value comes up, the whole expression is handed to the arithmetic of the bulk engine.

use super::Lowerer;
use super::body::Scope;
use crate::column::Type;
use crate::compiled::code::{Label, Op, Operation, SYMBOL, Slot, Test};
use crate::compiled::services::Service;
use crate::rule::{Comparison, Expr};
use crate::vocabulary::Operator;

/// An expression over the positions of `inputs`, to which it adds the slots that it reads.
fn renumbered(scope: &Scope, expr: &Expr, inputs: &mut Vec<Slot>) -> Expr {
    match expr {
        Expr::Reg(reg) => {
            inputs.push(scope.slot(*reg));
            Expr::Reg(inputs.len() - 1)
        }
        Expr::Unary(operator, a) => Expr::Unary(*operator, renumbered(scope, a, inputs).into()),
        Expr::Fit(column, a) => Expr::Fit(column.clone(), renumbered(scope, a, inputs).into()),
        Expr::Binary(operator, sides) => {
            Expr::Binary(*operator, sides.each_ref().map(|it| renumbered(scope, it, inputs)).into())
        }
    }
}

impl Lowerer<'_> {
    /// Whether instructions can give an expression's value.
    fn is_quick(&self, scope: &Scope, expr: &Expr) -> bool {
        use Operator::*;
        match expr {
            Expr::Reg(reg) => self.known(scope.slot(*reg)).is_none_or(|it| it.as_small().is_some()),
            Expr::Fit(column, value) => column.kind != Type::Float && self.is_quick(scope, value),
            Expr::Unary(Negate | Plus | Abs | Sign | Floor | Ceiling | Round | Truncate, value) => {
                self.is_quick(scope, value)
            }
            Expr::Unary(..) => false,
            Expr::Binary(operator, sides) => {
                Operation::of(*operator).is_some()
                    && sides.iter().all(|it| self.is_quick(scope, it))
            }
        }
    }

    pub(super) fn integer(&mut self, operation: Operation, [a, b]: [Slot; 2], slow: Label) -> Slot {
        let to = self.local();
        self.out.push(Op::Integer { operation, to, a, b, slow });
        to
    }

    fn quick(&mut self, scope: &Scope, expr: &Expr, slow: Label) -> Slot {
        let zero = self.small(0);
        match expr {
            Expr::Reg(reg) => scope.slot(*reg),
            Expr::Fit(column, value) => {
                let word = self.quick(scope, value, slow);
                self.fit(word, &column.kind, !matches!(**value, Expr::Reg(_)), slow);
                word
            }
            Expr::Binary(operator, sides) => {
                let sides = sides.each_ref().map(|side| self.quick(scope, side, slow));
                self.integer(Operation::of(*operator).expect("it is quick"), sides, slow)
            }
            Expr::Unary(operator, value) => match (operator, self.quick(scope, value, slow)) {
                (Operator::Negate, word) => self.integer(Operation::Subtract, [zero, word], slow),
                (Operator::Abs, word) => {
                    let negated = self.integer(Operation::Subtract, [zero, word], slow);
                    self.integer(Operation::Max, [word, negated], slow)
                }
                (Operator::Sign, word) => {
                    let [low, high] = [-1, 1].map(|int| self.small(int));
                    let raised = self.integer(Operation::Max, [word, low], slow);
                    self.integer(Operation::Min, [raised, high], slow)
                }
                (_, word) => self.integer(Operation::Add, [word, zero], slow),
            },
        }
    }

    /// Jumps to `slow` unless it is plain that a type takes a word as it is.
    pub(super) fn fit(&mut self, word: Slot, kind: &Type, is_computed: bool, slow: Label) {
        let at_most = |me: &mut Self, [a, b]: [Slot; 2]| {
            me.out.push(Op::Compare { test: Test::AtMost, a, b, fail: slow, slow });
        };
        match kind {
            Type::Any => {}
            Type::Int | Type::Number if is_computed => {}
            Type::Int | Type::Number => at_most(self, [word, word]),
            Type::Range(low, high) if *low >= 1 << 30 || *high < -(1 << 30) => self.out.jump(slow),
            &Type::Range(low, high) => {
                let [least, most] = [low, high].map(|int| self.small(int));
                at_most(self, [least, word]);
                if high < 1 << 30 {
                    at_most(self, [word, most]);
                }
            }
            Type::Symbol => {
                let row = self.local();
                self.out.push(Op::Split { whole: word, tag: SYMBOL, row, fail: slow });
            }
            Type::OneOf(words) => {
                let fits = self.out.label();
                for &member in words {
                    let member = self.constant(member);
                    self.out.jump_if_same(word, member, fits);
                }
                self.out.jump(slow);
                self.out.place(fits);
            }
            Type::Float => self.out.jump(slow),
        }
    }

    /// The slot of an expression's value. If it has none, that bails.
    pub(super) fn compute(&mut self, scope: &Scope, expr: &Expr) -> Slot {
        if let Expr::Reg(reg) = expr {
            return scope.slot(*reg);
        }
        let mut inputs = Vec::new();
        let (service, bail) =
            (Service::Evaluate(renumbered(scope, expr, &mut inputs)), self.out.bail);
        if !self.is_quick(scope, expr) {
            let to = self.local();
            self.serve(service, &inputs, to, bail);
            return to;
        }
        let slow = self.out.label();
        let mut to = self.quick(scope, expr, slow);
        if inputs.contains(&to) {
            to = self.variable(to);
        }
        let done = self.out.here();
        self.aside(slow, |me| {
            me.serve(service, &inputs, to, bail);
            me.out.jump(done);
        });
        to
    }

    pub(super) fn compare(
        &mut self,
        scope: &Scope,
        comparison: Comparison,
        sides: [&Expr; 2],
        fail: Label,
    ) {
        use Comparison::*;
        if let (Identical | Different, [Expr::Reg(a), Expr::Reg(b)]) = (comparison, sides) {
            let (a, b, wanted) = (scope.slot(*a), scope.slot(*b), comparison == Different);
            return self.out.push(Op::Branch { a, b, wanted, then: fail });
        }
        let mut inputs = Vec::new();
        let service =
            Service::Compare(comparison, sides.map(|it| renumbered(scope, it, &mut inputs)));
        let (test, is_swapped) = match comparison {
            Identical | Equal => (Test::Equal, false),
            Different | Unequal => (Test::Unequal, false),
            Less => (Test::Less, false),
            AtMost => (Test::AtMost, false),
            Greater => (Test::Less, true),
            AtLeast => (Test::AtMost, true),
        };
        let ordered =
            |[left, right]: [Slot; 2]| if is_swapped { (right, left) } else { (left, right) };
        let slow = self.out.label();
        if let (true, [Expr::Reg(left), Expr::Reg(right)]) = (self.has_floats, sides) {
            let (a, b) = ordered([*left, *right].map(|reg| scope.slot(reg)));
            self.out.push(Op::CompareReal { test, a, b, fail, slow });
        } else if sides.iter().all(|side| self.is_quick(scope, side)) {
            let (a, b) = ordered(self.scope(|me| sides.map(|side| me.quick(scope, side, slow))));
            self.out.push(Op::Compare { test, a, b, fail, slow });
        } else {
            return self.serve(service, &inputs, 0, fail);
        }
        self.otherwise(slow, service, &inputs, fail);
    }

    /// Jumps unless the first word is before the second in the total order.
    pub(super) fn precedes(&mut self, [a, b]: [Slot; 2], fail: Label) {
        let slow = self.out.label();
        self.out.push(Op::Compare { test: Test::Less, a, b, fail, slow });
        self.otherwise(slow, Service::Precedes, &[a, b], fail);
    }

    /// Has a service make the test that has just been lowered, if that goes to `slow`.
    fn otherwise(&mut self, slow: Label, service: Service, inputs: &[Slot], fail: Label) {
        let holds = self.out.here();
        self.aside(slow, |me| {
            me.serve(service, inputs, 0, fail);
            me.out.jump(holds);
        });
    }
}
