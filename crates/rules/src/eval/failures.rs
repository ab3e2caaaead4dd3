//! Decides whether arithmetic without a result deserves its warning.
//!
//! A failure counts only where every literal that does not need its result holds, and the join
//! order must not decide that. So evaluation merely notes which literals failed. Afterwards the
//! body is asked again with such a literal required to fail, and without what depends on it.

use super::Evaluator;
use super::arithmetic::Failure;
use crate::catalog::Catalog;
use crate::rule::{Clause, Expr, Kind, Literal, Reg, Rule, schedule};
use crate::settings::Settings;
use crate::store::Word;
use crate::term::Span;
use crate::{ErrorKind, Result};
use std::ops::ControlFlow;

/// How many combinations of literals that fail together are tried for one rule.
const COMBINATIONS: usize = 64;

impl Evaluator<'_> {
    /// Warns about a rule in which the `failed` literals met arithmetic without a result.
    pub fn review(&mut self, rule: &Rule, failed: Vec<usize>) -> Result<()> {
        self.review_with(rule, failed, &[Vec::new()])
    }

    /// As [`Self::review`], for a rule that ran once for each of these starting values.
    pub(super) fn review_with(
        &mut self,
        rule: &Rule,
        mut failed: Vec<usize>,
        starts: &[Vec<(Reg, Word)>],
    ) -> Result<()> {
        let Settings { strict, lenient, playtest, .. } = self.budget.settings;
        let (clause, strict) = (&rule.clause, strict || playtest && !lenient);
        let warned = !strict && clause.number.is_some_and(|n| self.notes.warned.contains(&n));
        if warned {
            // A value of the wrong type is an error every time.
            let typed = |l: &&Literal| matches!(l.kind, Kind::Compute { expr: Expr::Fit(..), .. });
            let all = rule.body.iter().flat_map(Literal::flatten);
            let typed: Vec<_> = all.filter(typed).map(|literal| literal.id).collect();
            failed.retain(|literal| typed.contains(literal));
        }
        failed.sort_unstable();
        failed.dedup();
        // What goes wrong in a call that only this inquiry makes neither counts nor ends it.
        let (calls, notes) = (self.calls.mark(), std::mem::take(self.notes));
        self.budget.settings.lenient = true;
        let least = self.least_failures(rule, failed, starts);
        (self.budget.settings.lenient, *self.notes) = (lenient, notes);
        self.calls.unmake(calls);
        let [misfit, plain] = least?;
        let tick = self.tick.filter(|_| self.catalog.relations[rule.head.relation].is_timed());
        let when = tick.map(|tick| format!(" at tick {tick}")).unwrap_or_default();
        let describe = |(span, failure): (Span, Failure), outcome| {
            let note = format!("{} {outcome}{when}", clause.label);
            clause.source.warning(span, failure.to_string()).note(note)
        };
        if let Some(misfit) = misfit {
            self.notes.violation(describe(misfit, "makes this value"), &self.budget.settings)?;
        }
        let Some(plain) = plain.filter(|_| !warned) else { return Ok(()) };
        let warning = describe(plain, "yields nothing for these values");
        if strict && playtest {
            let fix = "give the rule a condition that rules these values out; `Settings::lenient` plays on";
            return Err(warning.kind(ErrorKind::Violation).help_host(fix).into());
        } else if strict {
            return Err(warning.kind(ErrorKind::Input).into());
        }
        self.notes.warned.extend(clause.number);
        self.notes.warnings.push(warning);
        Ok(())
    }

    /// Of the failures that count, the first value of the wrong type, and the first of the others.
    fn least_failures(
        &mut self,
        rule: &Rule,
        failed: Vec<usize>,
        starts: &[Vec<(Reg, Word)>],
    ) -> Result<[Option<(Span, Failure)>; 2]> {
        let clause = &rule.clause;
        let mut combinations: Vec<_> = failed.into_iter().map(|literal| vec![literal]).collect();
        let mut least: [Option<(Span, Failure)>; 2] = [None, None];
        for tried in 0..COMBINATIONS {
            let Some(failing) = combinations.get(tried).cloned() else { break };
            let mut others = Vec::new();
            for body in expose(&rule.body, &failing) {
                let beside = beside_failures(self.catalog, clause, body.clone(), &failing);
                // A group that is left out may hold the same failure, and another order may have met that first.
                let is_left_out = |it: &&Literal| beside.iter().all(|other| other.id != it.id);
                let groups = body.into_iter().filter(|it| it.group().is_some()).filter(is_left_out);
                let inner = groups.flat_map(Literal::flatten).filter(|it| it.group().is_none());
                others.extend(inner.filter(|it| it.may_fail(clause)).map(|it| it.id));
                let plan = self.plan_matches(clause, beside, &[], &failing);
                for start in starts {
                    let more = self.matches(&plan, clause, start, |found| {
                        // A value that comes of a failure is not a misfit of its own.
                        let plain = found.failures.values().filter(|(_, f)| !f.is_misfit()).min();
                        let least = &mut least[usize::from(plain.is_some())];
                        if let Some(first) = plain.or(found.failures.values().min())
                            && least.as_ref().is_none_or(|least| first < least)
                        {
                            *least = Some(first.clone());
                        }
                        ControlFlow::Continue(())
                    })?;
                    others.extend(more);
                }
            }
            others.sort_unstable();
            others.dedup();
            widen(&mut combinations, &failing, others);
        }
        Ok(least)
    }
}

/// The literals that say whether some `failing` ones count, in an order in which they can run. That
/// leaves out what needs their results, and the calls that they guard and that might not end without them.
pub(crate) fn beside_failures<'r>(
    catalog: &Catalog,
    clause: &Clause,
    mut body: Vec<&'r Literal>,
    failing: &[usize],
) -> Vec<&'r Literal> {
    let own = body.iter().filter(|literal| failing.contains(&literal.id));
    let stage = own.map(|literal| literal.stage).min().unwrap_or(usize::MAX);
    let deep = |literal: &Literal| {
        let mut calls = literal.flatten().into_iter().filter_map(Literal::called);
        calls.any(|called| catalog.relations[called.relation].deep)
    };
    body.retain(|literal| literal.stage <= stage || !deep(literal));
    schedule(body, &mut clause.bound(), |literal| !failing.contains(&literal.id))
}

/// Adds the combinations in which one of the `others` fails too, so that two failures in one match do
/// not hide each other.
pub(crate) fn widen(combinations: &mut Vec<Vec<usize>>, failing: &[usize], others: Vec<usize>) {
    for other in others {
        let mut wider = [failing, &[other]].concat();
        wider.sort_unstable();
        wider.dedup();
        if !combinations.contains(&wider) {
            combinations.push(wider);
        }
    }
}

/// The bodies in which each negation or aggregate around a `failing` literal is replaced by one of
/// the choices that hold it.
fn expose<'a>(body: &'a [Literal], failing: &[usize]) -> Vec<Vec<&'a Literal>> {
    let holds = |literal: &Literal| literal.flatten().iter().any(|l| failing.contains(&l.id));
    body.iter().fold(vec![Vec::new()], |before, literal| {
        let choices = literal.group().into_iter().flat_map(|group| &group.choices);
        let choices = choices.filter(|choice| choice.iter().any(holds));
        let mut next: Vec<_> = choices.flat_map(|choice| expose(choice, failing)).collect();
        next.extend(next.is_empty().then(|| vec![literal]));
        before.iter().flat_map(|a| next.iter().map(move |b| [&a[..], b].concat())).collect()
    })
}
