//! Solves an equation for the one column that it does not know.
//!
//! Among integers `X + DX = U` holds only for `X = U - DX`, so an ordinary index finds the rows.
//! Whether the column and the known values are integers is seen only when the plan runs.

use crate::rule::{Expr, Reg};
use crate::vocabulary::Operator::{Add, Negate, Plus, Subtract};

/// A column's value as a sum of known terms.
#[derive(Debug)]
pub(crate) struct Solved {
    pub column: usize,
    pub reg: Reg,
    /// Each with its sign, 1 or -1.
    pub terms: Vec<(i64, Expr)>,
}

impl Solved {
    /// The solution of `left = right`, if all that is not `bound` in it is one of `args`, once.
    pub(super) fn of([left, right]: &[Expr; 2], args: &[Reg], bound: &[bool]) -> Option<Self> {
        let (mut terms, mut unknown) = (Vec::new(), None);
        let mut waiting = vec![(1, left), (-1, right)];
        while let Some((sign, expr)) = waiting.pop() {
            match expr {
                _ if expr.regs().iter().all(|&reg| bound[reg]) => terms.push((sign, expr.clone())),
                &Expr::Reg(reg) if unknown.is_none() => unknown = Some((sign, reg)),
                Expr::Unary(Plus, operand) => waiting.push((sign, operand)),
                Expr::Unary(Negate, operand) => waiting.push((-sign, operand)),
                Expr::Binary(Add, sides) => waiting.extend([(sign, &sides[0]), (sign, &sides[1])]),
                Expr::Binary(Subtract, sides) => {
                    waiting.extend([(sign, &sides[0]), (-sign, &sides[1])]);
                }
                _ => return None,
            }
        }
        let (sign, reg) = unknown?;
        terms.iter_mut().for_each(|term| term.0 *= -sign);
        Some(Self { column: args.iter().position(|&arg| arg == reg)?, reg, terms })
    }
}
