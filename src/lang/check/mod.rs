//! The second stage: clauses to rules that are resolved, safe and stratified.
//!
//! Only this module builds a [`Checked`] program, so later stages never validate one again. It
//! goes on after a mistake, in order to report all that do not follow from each other.

mod arguments;
mod body;
mod checked;
mod cycles;
mod declare;
mod lint;
mod lower;
mod monotone;
mod safety;

pub(super) use checked::Checked;
pub(super) use declare::within_arity;
pub(super) use lint::{singletons, undefined};

use super::catalog::Catalog;
use super::parse::Syntax;
use super::rule::{RelationId, Rule};
use super::store::Values;
use super::strata::stratify;
use crate::{Diagnostic, Error, Result, Source, term};
use lower::{Lowered, Lowering, Setting};
use std::sync::Arc;

pub(super) fn check(syntax: Syntax, mut catalog: Catalog) -> Result<Checked> {
    let Syntax { clauses, mut mistakes } = syntax;
    // Heads come first, because a program's own relation hides a predicate wherever it is used.
    let heads: Vec<_> = (clauses.iter())
        .map(|(source, clause)| declare::clause(&mut catalog, source, clause))
        .collect();
    let (mut values, mut rules, mut facts) = (Values::default(), Vec::new(), Vec::new());
    for (number, ((source, _), head)) in clauses.iter().zip(heads).enumerate() {
        let lowered = head.map_err(|mistake| vec![mistake]).and_then(|head| {
            let Some(head) = head else { return Ok(Lowered::Rules(Vec::new())) };
            let setting = Setting::Rule { timed: head.timed };
            Lowering::new(source, &mut catalog, &mut values, setting).clause(&head, number)
        });
        match lowered {
            Ok(Lowered::Fact(fact)) => facts.push(fact),
            Ok(Lowered::Rules(choices)) => {
                mistakes.extend(safety::unbound(&choices));
                rules.extend(choices);
            }
            Err(found) => mistakes.extend(found),
        }
    }
    let strata = stratify(&catalog, 0, rules);
    for stratum in &strata {
        mistakes.extend(cycles::unstratified(stratum, &catalog));
        mistakes.extend(monotone::misuses(stratum, &catalog));
    }
    report(mistakes)?;

    let mut given: Vec<_> = catalog.relations.iter().map(|relation| relation.empty()).collect();
    facts.sort_by_key(|fact| fact.tick);
    for fact in facts.iter().take_while(|fact| fact.tick.is_none()) {
        given[fact.relation].insert(&fact.row);
    }
    let (mut stratum_of, mut readers) = (vec![0; given.len()], vec![Vec::new(); given.len()]);
    for (at, stratum) in strata.iter().enumerate() {
        stratum.relations.iter().for_each(|&relation| stratum_of[relation] = at);
        stratum.reads.iter().for_each(|&relation| readers[relation].push(at));
    }
    let given = given.into_iter().map(Arc::new).collect();
    Ok(Checked { catalog, values, given, facts, strata, stratum_of, readers })
}

/// Fails with the mistakes in reading order. The choices of one clause may share a mistake.
fn report(mut mistakes: Vec<Diagnostic>) -> Result<()> {
    mistakes.sort_by(|a, b| a.reading_order().cmp(&b.reading_order()));
    mistakes.dedup_by(|a, b| a.reading_order() == b.reading_order() && a.message() == b.message());
    Error::check(mistakes).map(drop)
}

/// A goal, as rules for a new relation whose columns are its variables.
pub(super) struct Goal {
    /// The program's catalog, with the relations that only this goal needs.
    pub catalog: Catalog,
    pub relation: RelationId,
    pub variables: Vec<String>,
    pub rules: Vec<Rule>,
}

/// Checks a goal that is asked when `now` is the latest tick.
pub(super) fn goal(
    source: &Source,
    catalog: &Catalog,
    values: &mut Values,
    now: Option<u64>,
) -> Result<Goal> {
    let (body, mut catalog) = (term::read_goal(source)?, catalog.clone());
    let setting = Setting::Goal { timed: arguments::mentions_ticks(&body), now };
    let lowered = Lowering::new(source, &mut catalog, values, setting).goal(&body);
    let (rules, variables) =
        lowered.or_else(|mistakes| report(mistakes).map(|()| Default::default()))?;
    report(safety::unbound(&rules))?;
    let relation = RelationId(catalog.relations.len() - 1);
    Ok(Goal { catalog, relation, variables, rules })
}
