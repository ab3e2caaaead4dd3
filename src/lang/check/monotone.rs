//! Checks that a `#min` or `#max` value is used safely inside its own cycle.
//!
//! There a rule also sees values that are beaten later. That is harmless exactly when whatever it
//! derives from a worse value is derived, or beaten, from a better one.

use crate::Diagnostic;
use crate::lang::catalog::Catalog;
use crate::lang::rule::{Best, Comparison, Expr, Kind, Literal, Reg, Rule};
use crate::lang::strata::Stratum;
use crate::lang::vocabulary::Operator;
use crate::term::Span;

pub(super) fn misuses(stratum: &Stratum, catalog: &Catalog) -> Vec<Diagnostic> {
    let report = |rule: &Rule| {
        let (span, best) = check_rule(rule, stratum, catalog).err()?;
        let (name, bound) = (best.name(), if best == Best::Min { "D < 10" } else { "D > 0" });
        let message = format!("this depends on a `{name}` value that may still be beaten");
        let allowed = format!(
            "inside its cycle the value may only flow through `+`, `min` or `max` into a `{name}` \
             column, or meet a bound such as `{bound}`"
        );
        let error = rule.clause.source.error(span, message).note(allowed);
        Some(error.help("use the value in a rule outside the cycle"))
    };
    stratum.rules.iter().filter_map(report).collect()
}

/// For each register, the direction in which its value can still move.
struct Moving(Vec<Option<Best>>);

fn check_rule(rule: &Rule, stratum: &Stratum, catalog: &Catalog) -> Result<(), (Span, Best)> {
    let mut moving = Moving(vec![None; rule.clause.initial.len()]);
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
            Kind::Compute { expr, .. } => given.is_some() && moving.follows(expr, best),
            Kind::Compare(comparison, left, right) => moving.bounds(*comparison, left, right, best),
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

impl Moving {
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
            Kind::Atom(atom) => {
                stratum.position(atom.relation).and(catalog.relations[atom.relation].mark)
            }
            Kind::Same(a, b) => {
                self.0[*a].map(|best| (1, best)).or(self.0[*b].map(|best| (0, best)))
            }
            Kind::Compute { expr, .. } => Some((0, self.any(expr.regs())?)),
            _ => None,
        }
    }

    /// Whether `expr` gets no worse when the moving values in it get better.
    fn follows(&self, expr: &Expr, best: Best) -> bool {
        match expr {
            Expr::Reg(reg) => self.0[*reg].is_none_or(|direction| direction == best),
            Expr::Binary(Operator::Add | Operator::Min | Operator::Max, operands) => {
                operands.iter().all(|operand| self.follows(operand, best))
            }
            _ => self.any(expr.regs()).is_none(),
        }
    }

    /// Whether a comparison that holds goes on holding as values get better.
    fn bounds(&self, comparison: Comparison, left: &Expr, right: &Expr, best: Best) -> bool {
        let (low, high) = match comparison {
            Comparison::Less | Comparison::AtMost => (left, right),
            Comparison::Greater | Comparison::AtLeast => (right, left),
            _ => return false,
        };
        let (moves, fixed) = if best == Best::Min { (low, high) } else { (high, low) };
        self.follows(moves, best) && self.any(fixed.regs()).is_none()
    }
}
