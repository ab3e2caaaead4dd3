//! Finds cycles through a negation or an aggregate, which have no one meaning.

use crate::Diagnostic;
use crate::lang::catalog::Catalog;
use crate::lang::rule::{Kind, Literal, RelationId, Rule};
use crate::lang::strata::Stratum;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// That a rule reads a relation, perhaps from within a negation or an aggregate.
#[derive(Clone, Copy)]
struct Edge<'a> {
    rule: &'a Rule,
    to: RelationId,
    through: Option<&'a Literal>,
}

/// The first such cycle in a stratum, in full. Others there may well go away with it.
pub(super) fn unstratified(stratum: &Stratum, catalog: &Catalog) -> Option<Diagnostic> {
    let edges = stratum.rules.iter().flat_map(|rule| {
        rule.reads().map(move |(atom, through)| Edge { rule, to: atom.relation, through })
    });
    let edges: Vec<_> = edges.filter(|edge| stratum.position(edge.to).is_some()).collect();
    let (first, literal) = edges.iter().find_map(|edge| Some((*edge, edge.through?)))?;
    let head = &catalog.relations[first.rule.head.relation];
    let what = if matches!(literal.kind, Kind::Not(_)) { "negation" } else { "aggregate" };
    let message = format!("`{head}` depends on itself through this {what}");
    let mut error = first.rule.clause.source.error(literal.span, message);
    for edge in shortest_cycle(first, &edges) {
        let verb = match edge.through.map(|literal| &literal.kind) {
            Some(Kind::Not(_)) => "negates",
            Some(_) => "aggregates over",
            None => "reads",
        };
        let (from, to) = (&catalog.relations[edge.rule.head.relation], &catalog.relations[edge.to]);
        error = error.note(format!("`{from}` {verb} `{to}` at {}", edge.rule.clause.place()));
    }
    Some(error.help(match what {
        _ if head.is_timed() => "read the tick before, `[n-1]`, somewhere on this cycle",
        "negation" => {
            "a relation must be complete before it is negated; split it in two, or use ticks"
        }
        _ => "for a recursive least or greatest value, put `#min(E)` or `#max(E)` in the head",
    }))
}

fn shortest_cycle<'a>(first: Edge<'a>, edges: &[Edge<'a>]) -> Vec<Edge<'a>> {
    let mut leaving: FxHashMap<RelationId, Vec<Edge>> = FxHashMap::default();
    edges.iter().for_each(|edge| leaving.entry(edge.rule.head.relation).or_default().push(*edge));
    let mut reached_by = FxHashMap::default();
    let mut queue = VecDeque::from([first]);
    while let Some(edge) = queue.pop_front() {
        reached_by.entry(edge.to).or_insert_with(|| {
            queue.extend(leaving.remove(&edge.to).unwrap_or_default());
            edge
        });
    }
    let before = |edge: &Edge| (edge.to != first.to).then(|| reached_by[&edge.rule.head.relation]);
    let mut cycle: Vec<_> =
        std::iter::successors(Some(reached_by[&first.rule.head.relation]), before).collect();
    cycle.reverse();
    cycle
}
