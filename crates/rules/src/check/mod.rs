//! The second stage: clauses to rules that are resolved, safe and stratified.
//!
//! Only this module builds a [`Checked`] program, so later stages never validate one again. It
//! goes on after a mistake, in order to report all that do not follow from each other.

mod bulk;
mod calls;
mod checked;
mod cycles;
mod declare;
mod directives;
mod inputs;
mod lint;
mod lookups;
mod lower;
mod monotone;
mod named;
mod safety;

pub(super) use checked::{Checked, Fact};
pub(super) use declare::within_arity;
pub(super) use lint::{singletons, suggest_member, undefined};
pub(super) use named::arrange_body;

use super::catalog::{Catalog, Role};
use super::column::Type;
use super::inputs::Inputs;
use super::parse::Syntax;
use super::rule::{RelationId, Rule};
use super::store::{Values, Word};
use super::strata::{Stratum, stratify};
use crate::term::{Term, TermKind};
use crate::{Diagnostic, Error, Result, Source};
use checked::Stated;
use directives::Directives;
use lint::Findings;
use lower::{Lowered, Lowering, Setting};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Gives `None` if some fact among the syntax's runs has to be read as a clause.
pub(super) fn check(
    syntax: Syntax,
    inputs: &Inputs,
    mut catalog: Catalog,
) -> Result<Option<Checked>> {
    let Syntax { mut clauses, runs, libraries, mut mistakes, .. } = syntax;
    mistakes.extend(inputs::declare(inputs, &mut catalog));
    let (warnings, mistakes) = mistakes.into_iter().partition(Diagnostic::is_warning);
    let (mut values, mut found) =
        (Values::default(), Findings { mistakes, warnings, ..Findings::default() });
    catalog.libraries = libraries;
    for (source, clause) in &clauses {
        let mut directives = Directives { catalog: &mut catalog, values: &mut values, source };
        found.mistakes.extend(clause.as_directive().into_iter().flat_map(|it| directives.read(it)));
    }
    let expected =
        clauses.iter().filter_map(|(source, clause)| match &clause.as_directive()?.kind {
            TermKind::Operator("expect", body) => Some((source.clone(), body[0].clone())),
            _ => None,
        });
    let expected = expected.collect();
    clauses.retain_mut(|(source, clause)| {
        let arranged =
            named::arrange_clause(&catalog, &values, source, clause, found.mistakes.len());
        arranged.map_err(|mistakes| found.mistakes.extend(mistakes)).is_ok()
    });
    let (mut facts, rules) = lower_all(&clauses, &mut catalog, &mut values, &mut found);
    let Some(mut listed) = bulk::list(&runs, &catalog, &mut values) else { return Ok(None) };
    match inputs::tiles(inputs, &catalog, &mut values) {
        Ok(tiles) => listed.extend(tiles),
        Err(error) => found.mistakes.extend(error.into_diagnostics()),
    }
    if let Some(named) = inputs.facts.as_ref().filter(|_| !catalog.has_host()) {
        let error = named.source.error(named.span, "no predicate is there to read these facts");
        found.mistakes.push(error.help("compile these rules with `bridge::Loader::default()`"));
    }
    let mut strata = stratify(&catalog, 0, rules);
    constraints_first(&mut strata, &catalog);
    for stratum in &mut strata {
        match cycles::phases(stratum, &catalog, &values) {
            Ok(phases) => stratum.phases = phases,
            Err(mistake) => found.mistakes.push(mistake),
        }
        found.mistakes.extend(monotone::misuses(stratum, &catalog, &values));
        calls::prepare(stratum, &mut catalog);
    }
    facts.sort_by_key(|fact| fact.tick);
    found.mistakes.extend(clashes(checked::stated(&facts, &listed), &catalog, &values));
    report(std::mem::take(&mut found.mistakes))?;
    let rules: Vec<_> = strata.iter().flat_map(|stratum| stratum.all_rules()).collect();
    lint::review(&catalog, &values, (&facts, &listed), &rules, &mut found);
    report(found.mistakes)?;

    let mut given: Vec<_> = catalog.relations.iter().map(|relation| relation.empty()).collect();
    for fact in facts.iter().take_while(|fact| fact.tick.is_none()) {
        given[fact.relation].insert(&fact.row);
    }
    listed.iter().for_each(|list| given[list.relation].extend(&list.words));
    let (mut stratum_of, mut readers) = (vec![0; given.len()], vec![Vec::new(); given.len()]);
    for (at, stratum) in strata.iter().enumerate() {
        stratum.relations.iter().for_each(|&relation| stratum_of[relation] = at);
        stratum.reads.iter().for_each(|&relation| readers[relation].push(at));
    }
    let given = given.into_iter().map(Arc::new).collect();
    let (guarded, warnings, hints) =
        (guarded(&catalog, &rules), ordered(found.warnings), ordered(found.hints));
    let checked = Checked {
        shelves: Default::default(),
        catalog,
        values,
        given,
        facts,
        listed,
        strata,
        stratum_of,
        readers,
        guarded,
        warnings,
        hints,
        expected,
    };
    Ok(Some(checked))
}

/// The facts and the rules of all clauses, and the rules that their declarations stand for.
fn lower_all(
    clauses: &[(Source, Term)],
    catalog: &mut Catalog,
    values: &mut Values,
    found: &mut Findings,
) -> (Vec<Fact>, Vec<Rule>) {
    // Heads come first, because a program's own relation hides a predicate wherever it is used.
    let head = |(source, clause)| {
        let head = Term::as_directive(clause)
            .is_none()
            .then(|| declare::clause(catalog, source, clause))?;
        head.map_err(|mistake| found.mistakes.push(mistake)).ok()
    };
    let heads: Vec<_> = clauses.iter().map(|(source, clause)| (source, clause)).map(head).collect();
    lower::find_formulas(catalog, heads.iter().flatten());

    let (mut facts, mut rules) = (Vec::new(), Vec::new());
    for (number, ((source, clause), head)) in clauses.iter().zip(&heads).enumerate() {
        let timed = head.as_ref().map_or_else(|| lower::mentions_ticks(clause), |head| head.timed);
        let mut lowering = Lowering::new(source, catalog, values, Setting::Rule { timed });
        let lowered = match (head, clause.as_directive().map(|goal| &goal.kind)) {
            (Some(head), _) => lowering.clause(head, number),
            (_, Some(TermKind::Operator("never", body))) => {
                lowering.constraint(&body[0], clause.span, number)
            }
            (_, Some(TermKind::Operator("settle", body))) => {
                lowering.cascade(&body[0], clause.span, number)
            }
            _ => continue,
        };
        found.warnings.append(&mut lowering.warnings);
        match lowered {
            Ok(Lowered::Fact(fact)) => facts.push(fact),
            Ok(Lowered::Rules(choices)) => {
                found.mistakes.extend(safety::unbound(&choices));
                rules.extend(lookups::resolve(choices, catalog));
            }
            Err(mistakes) => found.mistakes.extend(mistakes),
        }
    }
    lower::tell_apart(&mut rules, catalog);
    let mut first_facts = FxHashMap::default();
    facts.iter().rev().filter(|fact| catalog.relations[fact.relation].is_function()).for_each(
        |fact| {
            first_facts.insert(fact.relation, (fact.source.clone(), fact.span));
        },
    );
    for id in catalog.ids() {
        let relation = &catalog.relations[id];
        let place = match relation.role {
            Role::State(_) => relation.declared_at.clone(),
            Role::Total(state) => catalog.relations[state].declared_at.clone(),
            Role::Called(_) if relation.is_function() => first_facts.remove(&id),
            Role::Called(_) if !relation.is_timed() => relation.first_use.clone(),
            _ => None,
        };
        if let Some((source, span)) = place {
            rules.extend(lower::generated_rules(
                catalog,
                values,
                id,
                (&source, span),
                clauses.len() + id.0,
            ));
        }
    }
    // One that has no rule is called all the same, and needs room for its calls.
    let all = catalog.originals().filter(|(_, relation)| relation.called().is_some());
    let mut called: FxHashMap<_, Vec<_>> = all.map(|(id, _)| (id, Vec::new())).collect();
    for rule in rules.iter().filter(|rule| catalog.relations[rule.head.relation].called().is_some())
    {
        called.entry(rule.head.relation).or_default().push(rule.clone());
    }
    catalog.called = called.into_iter().map(|(id, rules)| (id, rules.into())).collect();
    found.mistakes.extend(calls::look_back(catalog, 0).err());
    let earlier = catalog.ids().filter(|&id| catalog.relations[id].earlier.is_some());
    rules.extend(earlier.filter_map(|id| catalog.called.get(&id)).flat_map(|rules| rules.to_vec()));
    (facts, rules)
}

/// Has each constraint checked as soon as it can be. It names a cause, such as an illegal move,
/// of which a clash or a misfit further on would be only a symptom.
fn constraints_first(strata: &mut [Stratum], catalog: &Catalog) {
    let constrains = |id: RelationId| matches!(catalog.relations[id].role, Role::Constraint);
    if catalog.ids().any(constrains) {
        let mut depths = vec![0; catalog.relations.len()];
        for stratum in &*strata {
            let depth = stratum.reads.iter().map(|&read| depths[read] + 1).max().unwrap_or(0);
            stratum.relations.iter().for_each(|&id| depths[id] = depth);
        }
        strata.sort_by_key(|stratum| {
            (depths[stratum.relations[0]], !constrains(stratum.relations[0]))
        });
    }
}

/// An error for each stated fact that has the key of an earlier one.
fn clashes<'a>(
    facts: impl Iterator<Item = Stated<'a>>,
    catalog: &Catalog,
    values: &Values,
) -> Vec<Diagnostic> {
    let key = |fact: &Stated| {
        let relation = &catalog.relations[fact.relation];
        let key = relation.key.or(relation.is_function().then(|| relation.arity - 1));
        key.filter(|_| relation.mark.is_none())
    };
    let mut keyed: Vec<_> = facts.filter(|fact| key(fact).is_some()).collect();
    let group = |fact: &Stated<'a>| (fact.relation, fact.tick, &fact.row[..key(fact).unwrap_or(0)]);
    let order = |fact: &Stated<'a>| (fact.source.name(), fact.span.start);
    keyed.sort_by(|a, b| {
        let ((one, at, these), (other, then, those)) = (group(a), group(b));
        let words = |row: &'a [Word]| row.iter().map(|word| word.0);
        ((one, at).cmp(&(other, then)))
            .then_with(|| words(these).cmp(words(those)))
            .then_with(|| order(a).cmp(&order(b)))
    });
    let mut found = Vec::new();
    for same in keyed.chunk_by(|a, b| group(a) == group(b)) {
        for fact in same.iter().filter(|fact| fact.row != same[0].row) {
            let stated = |fact: &Stated| {
                (fact.row.to_vec(), format!("is stated at {}", fact.source.place(fact.span)))
            };
            let error = catalog.relations[fact.relation].clash(
                [&same[0], fact].map(stated),
                fact.tick,
                values,
            );
            found.push(error.at(fact.source, fact.span));
        }
    }
    found
}

/// The timeless relations whose evaluation can end in a violation.
fn guarded(catalog: &Catalog, rules: &[&Rule]) -> Vec<RelationId> {
    let mut derived = vec![false; catalog.relations.len()];
    rules.iter().for_each(|rule| derived[rule.head.relation] = true);
    let can_break = |&id: &RelationId| {
        let relation = &catalog.relations[id];
        let typed = derived[id] && relation.columns.iter().any(|column| column.kind != Type::Any);
        let declares = typed || relation.key.is_some() || matches!(relation.role, Role::Constraint);
        declares && !relation.is_timed() && relation.called().is_none()
    };
    catalog.ids().filter(can_break).collect()
}

/// In reading order, and each once: the choices of one clause may share a finding.
fn ordered(mut found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    found.sort_by(|a, b| a.reading_order().cmp(&b.reading_order()));
    found.dedup_by(|a, b| a.reading_order() == b.reading_order() && a.message() == b.message());
    found
}

fn report(mistakes: Vec<Diagnostic>) -> Result<()> {
    Error::check(ordered(mistakes)).map(drop)
}

/// A goal, as rules for a new relation whose columns are its variables.
pub(super) struct Goal {
    /// The program's catalog, with the relations that only this goal needs.
    pub catalog: Catalog,
    pub relation: RelationId,
    /// What was asked, to check it again.
    pub body: Term,
    pub variables: Vec<String>,
    pub rules: Vec<Rule>,
    pub warnings: Vec<Diagnostic>,
}

/// Checks a goal that is asked when `now` is the latest tick.
pub(super) fn goal(
    (source, mut body): (&Source, Term),
    catalog: &Catalog,
    values: &mut Values,
    now: Option<u64>,
) -> Result<Goal> {
    named::arrange_body(catalog, values, source, &mut body).or_else(report)?;
    let mut catalog = catalog.clone();
    let setting = Setting::Goal { timed: lower::mentions_ticks(&body), now };
    let mut lowering = Lowering::new(source, &mut catalog, values, setting);
    let (rules, variables) =
        lowering.goal(&body).or_else(|mistakes| report(mistakes).map(|()| Default::default()))?;
    let warnings = ordered(lowering.warnings);
    report(safety::unbound(&rules))?;
    let mut rules = lookups::resolve(rules, &catalog);
    rules.iter_mut().for_each(|rule| calls::order(rule, &catalog, &|_| false));
    let relation = RelationId(catalog.relations.len() - 1);
    Ok(Goal { catalog, relation, body, variables, rules, warnings })
}
