//! Prepares called rules: copies them for earlier ticks, and fixes what each call waits for.
//!
//! A call can fail or never end, so unlike an atom it must not run before what guards it. The
//! order chosen here follows from what the literals are, never from the order they are written in.

use crate::Diagnostic;
use crate::catalog::Catalog;
use crate::rule::{Callee, Clause, Kind, Literal, RelationId, Rule};
use crate::strata::Stratum;
use rustc_hash::FxHashMap;

/// Gives rules to each stand-in for a called relation at an earlier tick: its own, looking back further.
pub(super) fn look_back(catalog: &mut Catalog, first: usize) -> Result<(), Diagnostic> {
    let mut wanted_by: FxHashMap<RelationId, RelationId> = FxHashMap::default();
    for id in (first..).map(RelationId) {
        let Some(relation) = catalog.relations.get(id.0) else { break };
        let Some((original, lag)) = relation.earlier.filter(|_| relation.called().is_some()) else {
            continue;
        };
        let mut rules = catalog.called.get(&original).map_or(Vec::new(), |rules| rules.to_vec());
        let known = catalog.relations.len();
        for rule in &mut rules {
            rule.head.relation = id;
            rule.body.iter_mut().for_each(|literal| shift(literal, lag, catalog));
        }
        wanted_by.extend((known..catalog.relations.len()).map(|new| (RelationId(new), id)));
        let mut callers = std::iter::successors(wanted_by.get(&id), |id| wanted_by.get(id));
        if callers.any(|&caller| {
            catalog.relations[caller].earlier.is_some_and(|(r, l)| r == original && l < lag)
        }) {
            let (clause, name) = (&rules[0].clause, &catalog.relations[original]);
            let error = clause
                .source
                .error(clause.head_span, format!("`{name}` calls itself at an earlier tick"));
            let note = "a call keeps nothing from one tick to the next";
            return Err(error.note(note).help("keep the value in a `:- state`"));
        }
        catalog.called.insert(id, rules.into());
    }
    Ok(())
}

fn shift(literal: &mut Literal, by: usize, catalog: &mut Catalog) {
    literal.choices_mut().iter_mut().flatten().for_each(|inner| shift(inner, by, catalog));
    let Some((id, _)) = literal.read().filter(|(id, _)| catalog.relations[*id].is_timed()) else {
        return;
    };
    let (original, lag) = catalog.relations[id].earlier.unwrap_or((id, 0));
    let earlier = catalog.stand_in(original, lag + by);
    match (&mut literal.kind, catalog.relations[earlier].called()) {
        (Kind::Call(callee, _), Some(called)) => *callee = Callee::Rules(called.clone()),
        (Kind::Atom(atom), _) => atom.relation = earlier,
        _ => unreachable!("nothing else reads a relation"),
    }
}

/// Orders the calls of a stratum's rules, and enters its called rules in the catalog.
pub(super) fn prepare(stratum: &mut Stratum, catalog: &mut Catalog) {
    let Stratum { relations, rules, called, .. } = stratum;
    let within = |id: RelationId| relations.binary_search(&id).is_ok();
    let mut calls = called
        .iter()
        .flat_map(|rule| &rule.body)
        .flat_map(Literal::flatten)
        .filter_map(Literal::called);
    let deep =
        calls.any(|called| within(called.relation) || catalog.relations[called.relation].deep);
    relations.iter().for_each(|&id| catalog.relations[id].deep = deep);
    rules.iter_mut().chain(&mut *called).for_each(|rule| order(rule, catalog, &within));
    let mut own: FxHashMap<RelationId, Vec<Rule>> = FxHashMap::default();
    called.iter().for_each(|rule| own.entry(rule.head.relation).or_default().push(rule.clone()));
    catalog.called.extend(own.into_iter().map(|(id, rules)| (id, rules.into())));
}

/// Gives each literal of a rule its stage. `within` says which relations are in its own cycle.
pub(super) fn order(rule: &mut Rule, catalog: &Catalog, within: &dyn Fn(RelationId) -> bool) {
    if rule.body.iter().any(Literal::calls) {
        let staging = Staging { clause: &rule.clause, catalog, within };
        staging.body(&mut rule.body, rule.clause.bound(), 0);
    }
}

struct Staging<'a> {
    clause: &'a Clause,
    catalog: &'a Catalog,
    within: &'a dyn Fn(RelationId) -> bool,
}

impl Staging<'_> {
    /// Counts on from a stage, through groups too, so that any two literals of a rule can be
    /// compared. Gives the last.
    fn body(&self, body: &mut [Literal], mut bound: Vec<bool>, mut stage: usize) -> usize {
        body.iter_mut().for_each(|literal| literal.in_cycle = self.calls_any(literal, self.within));
        let mut waiting = Vec::from_iter(0..body.len());
        while let Some(at) = self.next(body, &waiting, &bound) {
            waiting.retain(|&other| other != at);
            let literal = &mut body[at];
            let calls = usize::from(literal.calls());
            let own = stage + calls;
            let choices = literal.choices_mut().iter_mut();
            let last = choices.map(|choice| self.body(choice, bound.clone(), own)).max();
            (literal.stage, stage) = (own, last.unwrap_or(own) + calls);
            literal.regs.iter().for_each(|&reg| bound[reg] = true);
        }
        stage
    }

    fn calls_any(&self, literal: &Literal, wanted: &dyn Fn(RelationId) -> bool) -> bool {
        literal
            .flatten()
            .into_iter()
            .filter_map(Literal::called)
            .any(|called| wanted(called.relation))
    }

    /// First whatever does not use a call's result, and then a call.
    fn next(&self, body: &[Literal], waiting: &[usize], bound: &[bool]) -> Option<usize> {
        let ready = || waiting.iter().copied().filter(|&at| body[at].ready(bound));
        let (calls, others): (Vec<_>, Vec<_>) = ready().partition(|&at| body[at].calls());
        let literals = || waiting.iter().map(|&at| &body[at]);
        let results = results(calls.iter().map(|&at| &body[at]), literals(), bound);
        let deep = calls
            .iter()
            .any(|&at| self.calls_any(&body[at], &|id| self.catalog.relations[id].deep));
        // Where a call may not end, even an atom that joins on its result guards it, unless that
        // would pair every row of the atom with every match so far.
        let joined = |literal: &Literal| {
            literal.regs.iter().any(|&reg| bound[reg] && !self.clause.is_constant(reg))
        };
        let guards = |literal: &Literal| {
            !literal.regs.iter().any(|&reg| results[reg]) || (deep && joined(literal))
        };
        let text = |at: usize| (self.clause.source.slice(body[at].span), at);
        let guard = others
            .iter()
            .copied()
            .filter(|&at| guards(&body[at]) && !builds_head(&body[at], bound));
        let tests = |at: usize| {
            let results = self::results([&body[at]].into_iter(), literals(), bound);
            let uses = |l: &Literal| l.regs.iter().any(|&reg| results[reg]);
            !results.contains(&true)
                || literals().any(|l| {
                    uses(l) && matches!(l.kind, Kind::Atom(_) | Kind::Compare(..) | Kind::Not(_))
                })
        };
        // An atom that is tied to what is known goes before one that would be read whole.
        let guard = guard.min_by_key(|&at| (!joined(&body[at]), text(at)));
        let rank = |&at: &usize| (body[at].in_cycle, body[at].in_head, !tests(at), text(at));
        guard.or_else(|| calls.iter().copied().min_by_key(rank)).or(others.first().copied())
    }
}

/// Whether a literal only computes something for the head, which can wait for every call.
fn builds_head(literal: &Literal, bound: &[bool]) -> bool {
    literal.in_head && !matches!(literal.kind, Kind::Structure { whole, .. } if bound[whole])
}

/// The registers that would get their values from `calls`, or by joining on those.
fn results<'a>(
    calls: impl Iterator<Item = &'a Literal>,
    literals: impl Iterator<Item = &'a Literal> + Clone,
    bound: &[bool],
) -> Vec<bool> {
    let mut results = vec![false; bound.len()];
    let mut spreading: Vec<_> = calls.collect();
    while !spreading.is_empty() {
        for literal in spreading.drain(..) {
            let gives = literal
                .regs
                .iter()
                .filter(|reg| literal.atom().is_some() || !literal.needs.contains(reg));
            gives.filter(|&&reg| !bound[reg]).for_each(|&reg| results[reg] = true);
        }
        spreading.extend(literals.clone().filter(|literal| {
            let fresh =
                |reg: &usize| !bound[*reg] && !results[*reg] && !literal.needs.contains(reg);
            literal.regs.iter().any(|&reg| results[reg]) && literal.regs.iter().any(fresh)
        }));
    }
    results
}
