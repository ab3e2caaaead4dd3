//! Checks that a `#min` or `#max` value is used safely inside its own cycle.
//!
//! There a rule also sees values that are beaten later. That is harmless exactly when whatever it
//! derives from a worse value is derived, or beaten, from a better one.

use crate::Diagnostic;
use crate::catalog::Catalog;
use crate::rule::{Best, Clause, Comparison, Expr, Kind, Literal, Reg, Rule};
use crate::store::{Values, View};
use crate::strata::Stratum;
use crate::term::Span;
use crate::vocabulary::Operator;

pub(super) fn misuses(stratum: &Stratum, catalog: &Catalog, values: &Values) -> Vec<Diagnostic> {
    let report = |rule: &Rule| {
        let (span, best) = check_rule(rule, stratum, catalog, values).err()?;
        let (name, bound) = (best.name(), if best == Best::Min { "D < 10" } else { "D > 0" });
        let message = format!("this depends on a `{name}` value that may still be beaten");
        let allowed = format!(
            "inside its cycle the value may only flow into a `{name}` column through arithmetic \
             that keeps its order, or meet a bound such as `{bound}`"
        );
        let error = rule.clause.source.error(span, message).note(allowed);
        Some(error.help("use the value in a rule outside the cycle"))
    };
    stratum.all_rules().filter_map(report).collect()
}

/// For each register, the direction in which its value can still move.
struct Moving<'a>(Vec<Option<Best>>, &'a Clause, &'a Values);

/// A value that can move either way.
struct NotMonotone;

fn check_rule(
    rule: &Rule,
    stratum: &Stratum,
    catalog: &Catalog,
    values: &Values,
) -> Result<(), (Span, Best)> {
    let mut moving = Moving(vec![None; rule.clause.initial.len()], &rule.clause, values);
    // For each literal, the position in its `regs` to which it gives a moving value.
    let mut gives = vec![None; rule.body.len()];
    while let Some((at, position, best)) =
        (0..gives.len()).filter(|&at| gives[at].is_none()).find_map(|at| {
            let (position, best) = moving.given_by(&rule.body[at], stratum, catalog)?;
            Some((at, position, best))
        })
    {
        let (literal, reg) = (&rule.body[at], rule.body[at].regs[position]);
        if rule.clause.bound()[reg] || moving.0[reg].replace(best).is_some() {
            return Err((literal.span, best));
        }
        gives[at] = Some(position);
    }
    for (literal, given) in rule.body.iter().zip(gives) {
        let others =
            literal.regs.iter().enumerate().filter(|&(position, _)| Some(position) != given);
        let Some(best) = moving.any(others.map(|(_, &reg)| reg)) else { continue };
        let safe = match &literal.kind {
            Kind::Same(..) => given.is_some(),
            Kind::Compute { expr, .. } => {
                given.is_some()
                    && moving.direction(expr).is_ok_and(|way| way == moving.0[literal.regs[0]])
            }
            Kind::Compare(comparison, left, right) => moving.bounds(*comparison, left, right),
            _ => false,
        };
        if !safe {
            return Err((literal.span, best));
        }
    }
    let mark = catalog.relations[rule.head.relation].mark;
    for (column, &reg) in rule.head.args.iter().enumerate() {
        if let Some(best) = moving.0[reg].filter(|&best| mark != Some((column, best))) {
            return Err((rule.clause.head_span, best));
        }
    }
    Ok(())
}

impl Moving<'_> {
    fn any(&self, regs: impl IntoIterator<Item = Reg>) -> Option<Best> {
        regs.into_iter().find_map(|reg| self.0[reg])
    }

    fn given_by(
        &self,
        literal: &Literal,
        stratum: &Stratum,
        catalog: &Catalog,
    ) -> Option<(usize, Best)> {
        match &literal.kind {
            _ if let Some((id, _)) = literal.read() => {
                stratum.position(id).and(catalog.relations[id].mark)
            }
            Kind::Same(a, b) => {
                self.0[*a].map(|best| (1, best)).or(self.0[*b].map(|best| (0, best)))
            }
            Kind::Compute { expr, .. } => {
                Some((0, self.direction(expr).unwrap_or(self.any(expr.regs()))?))
            }
            _ => None,
        }
    }

    /// The way in which `expr` moves, if at all, as the values in it get better.
    fn direction(&self, expr: &Expr) -> Result<Option<Best>, NotMonotone> {
        use Operator::*;
        let reversed = |way: Option<Best>| {
            way.map(|best| if best == Best::Min { Best::Max } else { Best::Min })
        };
        let together = |a: Option<Best>, b: Option<Best>| {
            if a.or(b) == b.or(a) { Ok(a.or(b)) } else { Err(NotMonotone) }
        };
        let scaled = |value: &Expr, factor: &Expr| match self.sign(factor) {
            Some(sign) if sign > 0.0 => self.direction(value),
            Some(sign) if sign < 0.0 => self.direction(value).map(reversed),
            _ => Err(NotMonotone),
        };
        match expr {
            Expr::Reg(reg) => Ok(self.0[*reg]),
            _ if self.any(expr.regs()).is_none() => Ok(None),
            Expr::Fit(_, operand)
            | Expr::Unary(Plus | Floor | Ceiling | Round | Truncate | Float | Sign, operand) => {
                self.direction(operand)
            }
            Expr::Unary(Negate, operand) => self.direction(operand).map(reversed),
            Expr::Binary(Add | Min | Max, sides) => {
                together(self.direction(&sides[0])?, self.direction(&sides[1])?)
            }
            Expr::Binary(Subtract, sides) => {
                together(self.direction(&sides[0])?, reversed(self.direction(&sides[1])?))
            }
            Expr::Binary(Multiply, sides) => {
                scaled(&sides[0], &sides[1]).or_else(|_| scaled(&sides[1], &sides[0]))
            }
            Expr::Binary(Divide | Quotient, sides) => scaled(&sides[0], &sides[1]),
            _ => Err(NotMonotone),
        }
    }

    /// A number with the sign of an expression that is made of constants.
    fn sign(&self, expr: &Expr) -> Option<f64> {
        match expr {
            Expr::Reg(reg) if self.1.is_constant(*reg) => match self.2.view(self.1.initial[*reg]) {
                View::Int(int) => Some(int as f64),
                View::Float(float) => Some(float.0),
                _ => None,
            },
            Expr::Binary(Operator::Multiply | Operator::Divide, sides) => {
                Some(self.sign(&sides[0])? * self.sign(&sides[1])?)
            }
            _ => None,
        }
    }

    /// Whether a comparison that holds goes on holding as values get better.
    fn bounds(&self, comparison: Comparison, left: &Expr, right: &Expr) -> bool {
        let (low, high) = match comparison {
            Comparison::Less | Comparison::AtMost => (left, right),
            Comparison::Greater | Comparison::AtLeast => (right, left),
            _ => return false,
        };
        let moves =
            |side, best| self.direction(side).is_ok_and(|way| way.is_none_or(|way| way == best));
        moves(low, Best::Min) && moves(high, Best::Max)
    }
}
