//! Decides whether arithmetic without a result deserves its warning.
//!
//! A failure counts only where every literal that does not need its result holds, and the join
//! order must not decide that. So evaluation merely notes which literals failed. Afterwards the
//! body is asked again with such a literal required to fail, and without what depends on it.

use super::Evaluator;
use super::arithmetic::Failure;
use crate::lang::rule::{Literal, Rule, schedule};
use crate::term::Span;
use crate::{ErrorKind, Result};
use std::ops::ControlFlow;

/// How many combinations of literals that fail together are tried for one rule.
const COMBINATIONS: usize = 64;

impl Evaluator<'_> {
    /// Warns about a rule in which the `failed` literals met arithmetic without a result.
    pub fn review(&mut self, rule: &Rule, mut failed: Vec<usize>) -> Result<()> {
        let clause = &rule.clause;
        let strict = self.budget.settings.strict;
        if !strict && clause.number.is_some_and(|number| self.notes.warned.contains(&number)) {
            return Ok(());
        }
        failed.sort_unstable();
        failed.dedup();
        let mut combinations: Vec<_> = failed.into_iter().map(|literal| vec![literal]).collect();
        let mut least: Option<(Span, Failure)> = None;
        for tried in 0..COMBINATIONS {
            let Some(failing) = combinations.get(tried).cloned() else { break };
            let mut others = Vec::new();
            for body in expose(&rule.body, &failing) {
                let body =
                    schedule(body, &mut clause.bound(), |literal| !failing.contains(&literal.id));
                let plan = self.plan_matches(clause, body, &[], &failing);
                others.extend(self.matches(&plan, clause, &[], |found| {
                    let first = found.failures.values().min();
                    if first.is_some() && (least.is_none() || first < least.as_ref()) {
                        least = first.cloned();
                    }
                    ControlFlow::Continue(())
                })?);
            }
            // Two failures in one match must not hide each other.
            for other in others {
                let mut wider = [&failing[..], &[other]].concat();
                wider.sort_unstable();
                wider.dedup();
                combinations.extend((!combinations.contains(&wider)).then_some(wider));
            }
        }
        let Some((span, failure)) = least else { return Ok(()) };
        let tick = self.tick.filter(|_| self.catalog.relations[rule.head.relation].is_timed());
        let when = tick.map(|tick| format!(" at tick {tick}")).unwrap_or_default();
        let warning = clause.source.warning(span, failure.to_string());
        let warning =
            warning.note(format!("{} yields nothing for these values{when}", clause.label));
        if strict {
            return Err(warning.kind(ErrorKind::Input).into());
        }
        self.notes.warned.extend(clause.number);
        self.notes.warnings.push(warning);
        Ok(())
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
