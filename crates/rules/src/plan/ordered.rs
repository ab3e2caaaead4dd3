//! Plans an aggregate whose matches depend on some of its inputs only through comparisons.
//!
//! In `count : { score(_, S2), S2 > S }` every `S` asks about the same matches. So they are
//! gathered once, in the order of `S2`, and each `S` finds its stretch of that.

use super::Op;
use super::ops::Planner;
use crate::rule::{Callee, Comparison, Expr, Group, Kind, Literal, Reg};
use crate::settings::Optimisation;

/// Fewer matches than this are quicker to gather again.
const FEW: f64 = 16.0;

#[derive(Debug)]
pub(crate) struct Ordered {
    /// Computes what the limits need from the inputs. Ends in [`Op::Found`].
    pub prelude: Vec<Op>,
    /// Each is how a match's key must compare with a value.
    pub limits: Vec<(Comparison, Expr)>,
    /// The inputs that the matches depend on, which say which sorted matches are meant.
    pub inputs: Vec<Reg>,
    /// Ends in [`Op::GatherKeyed`].
    pub ops: Vec<Op>,
    /// The work that gathering the matches is expected to take.
    pub cost: usize,
}

impl Planner<'_> {
    pub fn ordered(&mut self, group: &Group, value: Reg, by: Option<Reg>) -> Option<Ordered> {
        let [choice] = &group.choices[..] else { return None };
        // There may be matches that no input asks about, and a call must not be made for those.
        let calls =
            |l: &Literal| matches!(l.kind, Kind::Call(Callee::Rules(_) | Callee::Host(_), _));
        if !self.settings.uses(Optimisation::OrderedAggregates)
            || !choice.iter().any(|literal| matches!(literal.kind, Kind::Compare(..)))
            || choice.iter().flat_map(Literal::flatten).any(calls)
        {
            return None;
        }
        let (mut outer, mut inner) = (self.bound.clone(), choice.iter().collect::<Vec<_>>());
        let mut prelude = Vec::new();
        while let Some(at) = inner.iter().position(|literal| {
            matches!(literal.kind, Kind::Compute { .. } | Kind::Structure { .. })
                && literal.ready(&outer)
        }) {
            inner[at].regs.iter().for_each(|&reg| outer[reg] = true);
            prelude.push(inner.remove(at));
        }
        let varies = |reg: Reg| outer[reg] && !self.task.clause.is_constant(reg);
        let (mut key, mut limits) = (None::<&Expr>, Vec::new());
        inner.retain(|literal| {
            let Some((comparison, own, given)) = limit(literal, &outer, varies) else {
                return true;
            };
            let kept = key.is_some_and(|key| !super::narrow::same(key, own));
            if !kept {
                key = Some(own);
                limits.push((comparison, given.clone()));
            }
            kept
        });
        let used = inner.iter().flat_map(|literal| literal.regs.iter().copied());
        let mut inputs: Vec<_> = used.chain([value]).chain(by).filter(|&reg| varies(reg)).collect();
        inputs.sort_unstable();
        inputs.dedup();
        let mut given = limits.iter().flat_map(|(_, given)| given.regs());
        given.find(|&reg| varies(reg) && !inputs.contains(&reg))?;

        let bound = std::mem::replace(&mut self.bound, outer);
        let expected = self.order(&inner, None);
        let few = expected.rows < FEW && self.settings.uses(Optimisation::SmallJobsInline);
        let gather = |me: &mut Self| {
            me.open_where(|_| true);
            Op::GatherKeyed { key: key.expect("there is a limit").clone(), value, by }
        };
        let ops = (!few).then(|| self.nested(&inner, gather));
        self.bound = bound;
        let (ops, prelude) = (ops?, self.nested(&prelude, |_| Op::Found));
        Some(Ordered { prelude, limits, inputs, ops, cost: expected.rows as usize })
    }
}

/// A comparison of something that the matches decide with something that the inputs do.
fn limit<'l>(
    literal: &'l Literal,
    outer: &[bool],
    varies: impl Fn(Reg) -> bool,
) -> Option<(Comparison, &'l Expr, &'l Expr)> {
    use Comparison::*;
    let Kind::Compare(comparison, left, right) = &literal.kind else { return None };
    let mirrored = match comparison {
        Less => Greater,
        AtMost => AtLeast,
        Greater => Less,
        AtLeast => AtMost,
        _ => return None,
    };
    [(*comparison, left, right), (mirrored, right, left)].into_iter().find(|(_, own, given)| {
        let (own, given) = (own.regs(), given.regs());
        given.iter().all(|&reg| outer[reg])
            && given.into_iter().any(&varies)
            && !own.into_iter().any(&varies)
    })
}
