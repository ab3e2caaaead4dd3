//! Solves limits for their levels, by interval arithmetic.
//!
//! Intervals first go up each expression, from the least and the greatest key in the relation.
//! That shows that the arithmetic has a result for every row; if it does not, the limit is not
//! used. Then the comparison's interval goes back down. Every step rounds outwards, so what comes
//! out holds each solution, whether the rule computes it in integers or in floats.

use super::arithmetic::{self, Operand};
use crate::plan::{Limit, NODES, Node};
use crate::rule::{Comparison, Expr};
use crate::store::{Values, Word};
use crate::vocabulary::Operator::{self, *};
use std::cmp::Ordering;

/// Up to here every integer is a float.
pub(super) const EXACT: f64 = (1_u64 << 53) as f64;
/// Below this nothing overflows.
const SAFE: f64 = 4e18;
/// Far more than the relative error of one operation, and than what underflows.
const SLACK: f64 = 1e-14;
const TINY: f64 = 1e-300;

/// From one number to another, both included. It is empty if they are in the wrong order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interval(pub f64, pub f64);

impl Interval {
    const ALL: Self = Self(f64::NEG_INFINITY, f64::INFINITY);
    const EMPTY: Self = Self(1.0, 0.0);

    pub fn is_empty(self) -> bool {
        self.0 > self.1
    }

    /// Allows for rounding, but keeps each end's sign.
    fn rounded(self) -> Self {
        Self(self.0 - self.0.abs() * SLACK, self.1 + self.1.abs() * SLACK)
    }

    fn widened(self) -> Self {
        let Self(low, high) = self.rounded();
        Self(low - TINY, high + TINY)
    }

    fn meet(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.min(other.1))
    }

    fn has_zero(self) -> bool {
        self.0 <= 0.0 && 0.0 <= self.1
    }

    fn abs(self) -> Self {
        Self(self.0.max(-self.1).max(0.0), self.1.max(-self.0))
    }

    /// For an operation that is monotone in each operand.
    fn corners(self, other: Self, apply: impl Fn(f64, f64) -> f64) -> Self {
        let [a, b] = [other.0, other.1].map(|end| apply(self.0, end));
        let [c, d] = [other.0, other.1].map(|end| apply(self.1, end));
        Self(a.min(b).min(c.min(d)), a.max(b).max(c.max(d)))
    }
}

/// The value of an expression, if it has one.
#[inline]
pub(super) fn value(expr: &Expr, regs: &[Word], values: &Values) -> Option<Operand> {
    let general = || arithmetic::evaluate(expr, regs, values).ok();
    arithmetic::integer(expr, regs).map(Operand::Int).or_else(general)
}

/// A number that a float holds exactly, and that is not huge.
#[inline]
pub(super) fn ordinary(operand: Operand) -> Option<f64> {
    operand.float().filter(|number| number.abs() < EXACT)
}

/// What an operation can give, unless it might be without a result.
fn forward(operator: Operator, a: Interval, b: Interval) -> Option<Interval> {
    Some(match operator {
        Add => Interval(a.0 + b.0, a.1 + b.1),
        Subtract => Interval(a.0 - b.1, a.1 - b.0),
        Multiply => a.corners(b, |a, b| a * b),
        Divide if !b.has_zero() => a.corners(b, |a, b| a / b),
        Quotient if !b.has_zero() => {
            let Interval(low, high) = a.corners(b, |a, b| a / b);
            Interval(low.floor(), high.ceil())
        }
        Min => Interval(a.0.min(b.0), a.1.min(b.1)),
        Max => Interval(a.0.max(b.0), a.1.max(b.1)),
        Hypot => Interval(a.abs().0.max(b.abs().0), a.abs().1 + b.abs().1),
        Negate => Interval(-a.1, -a.0),
        Abs => a.abs(),
        Sqrt if a.0 >= 0.0 => Interval(a.0.sqrt(), a.1.sqrt()),
        Plus | Float => a,
        Floor | Ceiling | Round | Truncate => Interval(a.0.floor(), a.1.ceil()),
        _ => return None,
    })
}

/// What the operands must be within, for the result to be within `z`.
fn backward(operator: Operator, z: Interval, a: Interval, b: Interval) -> [Interval; 2] {
    let quotient = |by: Interval| match by.has_zero() {
        true => Interval::ALL,
        false => z.corners(by, |z, by| (z / by).clamp(-SAFE, SAFE)),
    };
    match operator {
        Add => [Interval(z.0 - b.1, z.1 - b.0), Interval(z.0 - a.1, z.1 - a.0)],
        Subtract => [Interval(z.0 + b.0, z.1 + b.1), Interval(a.0 - z.1, a.1 - z.0)],
        Multiply => [quotient(b), quotient(a)],
        Divide => [z.corners(b, |z, b| z * b), Interval::ALL],
        Quotient => [Interval(z.0 - 1.0, z.1 + 1.0).corners(b, |z, b| z * b), Interval::ALL],
        Min => [Interval(z.0, f64::INFINITY); 2],
        Max => [Interval(f64::NEG_INFINITY, z.1); 2],
        Abs | Hypot => [Interval(-z.1, z.1); 2],
        Negate => [Interval(-z.1, -z.0); 2],
        Sqrt => [Interval(z.0.max(0.0) * z.0.max(0.0), z.1 * z.1); 2],
        Floor | Ceiling | Round | Truncate => [Interval(z.0 - 1.0, z.1 + 1.0); 2],
        _ => [z; 2],
    }
}

/// Narrows `levels` to where a limit can hold. If it cannot hold at all, one of them is left empty.
pub(super) fn solve(limit: &Limit, levels: &mut [Interval], regs: &[Word], values: &Values) {
    // Most limits are short, and clearing room for a long one would cost more than solving them.
    match limit.nodes.len() {
        ..=6 => solve_in(&mut [Interval::EMPTY; 6], limit, levels, regs, values),
        _ => solve_in(&mut [Interval::EMPTY; NODES], limit, levels, regs, values),
    };
}

fn solve_in(
    spans: &mut [Interval],
    limit: &Limit,
    levels: &mut [Interval],
    regs: &[Word],
    values: &Values,
) -> Option<()> {
    for (at, node) in limit.nodes.iter().enumerate() {
        let span = match *node {
            Node::Known(ref expr) => {
                ordinary(value(expr, regs, values)?).map(|x| Interval(x, x))?
            }
            Node::Level(level) => levels[level],
            Node::Square(a) => forward(Multiply, spans[a].abs(), spans[a].abs())?.rounded(),
            Node::Apply(operator, a, b) => forward(operator, spans[a], spans[b])?.rounded(),
        };
        spans[at] = Some(span).filter(|span| !span.is_empty() && span.abs().1 < SAFE)?;
    }
    let [mut lesser, mut greater] = limit.sides;
    if !limit.comparison.holds(Ordering::Less) {
        (lesser, greater) = (greater, lesser);
    }
    let (mut low, mut high) = (spans[lesser].0, spans[greater].1);
    match limit.comparison {
        Comparison::Equal | Comparison::Identical => {
            spans[lesser] = spans[lesser].meet(spans[greater]);
            spans[greater] = spans[lesser];
        }
        // Whatever is compared here is exactly some float, so ties can be left out.
        Comparison::Less | Comparison::Greater if low.abs().max(high.abs()) < EXACT => {
            (low, high) = (low.next_up(), high.next_down());
        }
        _ => {}
    }
    spans[lesser].1 = spans[lesser].1.min(high);
    spans[greater].0 = spans[greater].0.max(low);
    for (at, node) in limit.nodes.iter().enumerate().rev() {
        let z = spans[at];
        let ([a, b], within) = match *node {
            Node::Known(_) => continue,
            Node::Level(level) => {
                levels[level] = levels[level].meet(z);
                continue;
            }
            Node::Square(a) | Node::Apply(_, a, _) if z.is_empty() => {
                let b = if let Node::Apply(_, _, b) = *node { b } else { a };
                (spans[a], spans[b]) = (Interval::EMPTY, Interval::EMPTY);
                continue;
            }
            Node::Square(a) => {
                let root = z.widened().1.sqrt();
                ([a; 2], [Interval(-root, root); 2])
            }
            Node::Apply(operator, a, b) => {
                ([a, b], backward(operator, z.widened(), spans[a].rounded(), spans[b].rounded()))
            }
        };
        spans[a] = spans[a].meet(within[0].widened());
        spans[b] = spans[b].meet(within[1].widened());
    }
    Some(())
}
