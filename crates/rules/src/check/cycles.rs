//! Finds cycles through a negation or an aggregate, which have no one meaning.
//!
//! Such a cycle among relations need not be one among rules: an atom does not depend on a rule
//! whose head has other constants. A cycle of called rules alone is judged call by call, at run time.

use crate::Diagnostic;
use crate::catalog::{Catalog, Role};
use crate::graphs::components;
use crate::rule::{Kind, Literal, Reg, RelationId, Rule, Shape};
use crate::store::{Values, View, Word};
use crate::strata::Stratum;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// What an argument is known to look like.
enum Pattern {
    Any,
    Constant(Word),
    Structure(Shape, Vec<Pattern>),
}

impl Pattern {
    fn of(reg: Reg, rule: &Rule, literals: &[&Literal]) -> Self {
        let built = literals.iter().find_map(|literal| match &literal.kind {
            Kind::Structure { whole, shape, parts } if *whole == reg && *shape != Shape::List => {
                Some((*shape, parts))
            }
            _ => None,
        });
        match built {
            _ if rule.clause.is_constant(reg) => Self::Constant(rule.clause.initial[reg]),
            // A variable may be a structure in only one choice.
            Some((shape, parts)) if rule.clause.registers[reg].name.is_none() => Self::Structure(
                shape,
                parts.iter().map(|&part| Self::of(part, rule, literals)).collect(),
            ),
            _ => Self::Any,
        }
    }

    /// Whether some value might match both.
    fn meets(&self, other: &Self, values: &Values) -> bool {
        match (self, other) {
            (Self::Any, _) | (_, Self::Any) => true,
            (Self::Constant(a), Self::Constant(b)) => a == b,
            (Self::Structure(a, these), Self::Structure(b, those)) => {
                a == b && meet(these, those, values)
            }
            (Self::Constant(_), _) => other.meets(self, values),
            (Self::Structure(shape, parts), Self::Constant(word)) => {
                let words = match values.view(*word) {
                    View::Tuple(words) if *shape == Shape::Tuple => words,
                    View::Compound(name, words) if *shape == Shape::Compound(name) => words,
                    _ => return false,
                };
                meet(parts, &words.iter().copied().map(Self::Constant).collect::<Vec<_>>(), values)
            }
        }
    }
}

fn meet(these: &[Pattern], those: &[Pattern], values: &Values) -> bool {
    these.len() == those.len() && these.iter().zip(those).all(|(a, b)| a.meets(b, values))
}

/// The phase of each of a stratum's rules, or none at all if it needs none. It fails with the
/// first cycle that no phases can break; others may well go away with that one.
pub(super) fn phases(
    stratum: &Stratum,
    catalog: &Catalog,
    values: &Values,
) -> Result<Vec<usize>, Diagnostic> {
    let denies = |(id, through): (RelationId, Option<&Literal>)| {
        through.is_some() && stratum.position(id).is_some()
    };
    if stratum.rules.is_empty() || !stratum.all_rules().flat_map(Rule::reads).any(denies) {
        return Ok(Vec::new());
    }
    let rules: Vec<_> = stratum.all_rules().collect();
    let links = links(&rules, catalog, values);
    let component = components(&Vec::from_iter(
        links.iter().map(|own| own.iter().map(|link| link.0).collect()),
    ));
    let mut ordinary = vec![false; rules.len()];
    component[..stratum.rules.len()].iter().for_each(|&number| ordinary[number] = true);
    let inside = |from: usize| links[from].iter().map(move |&(to, edge)| (from, to, edge));
    let cyclic = || {
        (0..rules.len()).flat_map(inside).filter(|&(from, to, _)| component[from] == component[to])
    };
    if let Some((at, _, first)) =
        cyclic().find(|&(from, _, edge)| edge.through.is_some() && ordinary[component[from]])
    {
        let edges =
            cyclic().filter(|&(from, ..)| component[from] == component[at]).map(|(.., edge)| edge);
        return Err(unstratified(first, &edges.collect::<Vec<_>>(), catalog));
    }
    let (mut order, mut level) = (Vec::from_iter(0..rules.len()), vec![0; rules.len()]);
    order.sort_by_key(|&rule| component[rule]);
    for (from, to, edge) in
        order.into_iter().flat_map(inside).filter(|&(from, to, _)| component[from] != component[to])
    {
        level[component[from]] =
            level[component[from]].max(level[component[to]] + usize::from(edge.through.is_some()));
    }
    Ok(component[..stratum.rules.len()].iter().map(|&number| level[number]).collect())
}

/// For each rule, the rules whose facts it might read.
fn links<'a>(
    rules: &[&'a Rule],
    catalog: &Catalog,
    values: &Values,
) -> Vec<Vec<(usize, Edge<'a>)>> {
    let patterns = |rule: &Rule, id: RelationId, args: &[Reg]| {
        let literals: Vec<_> = rule.body.iter().flat_map(Literal::flatten).collect();
        // Any value of a marked column can beat any other.
        let marked =
            |column| catalog.relations[id].mark.is_some_and(|(marked, _)| marked == column);
        let pattern = |(column, &reg)| {
            if marked(column) { Pattern::Any } else { Pattern::of(reg, rule, &literals) }
        };
        args.iter().enumerate().map(pattern).collect::<Vec<_>>()
    };
    let mut heads: FxHashMap<RelationId, Vec<_>> = FxHashMap::default();
    for (at, rule) in rules.iter().enumerate() {
        heads
            .entry(rule.head.relation)
            .or_default()
            .push((at, patterns(rule, rule.head.relation, &rule.head.args)));
    }
    let of_rule = |&rule: &&'a Rule| {
        let mut links = Vec::new();
        for outer in rule.body.iter().filter(|_| !rule.looks_up_facts()) {
            for (to, args) in outer.flatten().into_iter().filter_map(Literal::read) {
                let (wanted, edge) = (
                    patterns(rule, to, args),
                    Edge { rule, to, through: outer.group().map(|_| outer) },
                );
                let givers = heads
                    .get(&to)
                    .into_iter()
                    .flatten()
                    .filter(|(_, head)| meet(head, &wanted, values));
                links.extend(givers.map(|&(at, _)| (at, edge)));
            }
        }
        links
    };
    rules.iter().map(of_rule).collect()
}

/// That a rule reads a relation, perhaps from within a negation or an aggregate.
#[derive(Clone, Copy)]
struct Edge<'a> {
    rule: &'a Rule,
    to: RelationId,
    through: Option<&'a Literal>,
}

/// The error for the shortest cycle through `first`, which negates or aggregates.
fn unstratified(first: Edge, edges: &[Edge], catalog: &Catalog) -> Diagnostic {
    let (cycle, literal) = (shortest_cycle(first, edges), first.through.expect("it denies"));
    let head_of = |edge: &Edge| &catalog.relations[edge.rule.head.relation];
    let change = cycle.iter().find(|edge| matches!(head_of(edge).role, Role::Part(_)));
    let unwritten =
        head_of(&first).has_generated_rules() || first.rule.clause.lookup(literal).is_some();
    let of_state = cycle.iter().any(|edge| head_of(edge).is_state());
    if let Some(edge) = change.filter(|_| unwritten && of_state) {
        let (state, clause) = (head_of(edge), &edge.rule.clause);
        let removes = matches!(state.role, Role::Part(id) if catalog.relations[id].parts().is_some_and(|parts| parts.removed == edge.rule.head.relation));
        let what = match state.adds {
            Some(_) => "addition to",
            None if removes => "removal from",
            None => "write to",
        };
        let reads = |literal: &&Literal| literal.read().is_some_and(|(id, _)| id == edge.to);
        let span = edge
            .rule
            .body
            .iter()
            .flat_map(Literal::flatten)
            .find(reads)
            .map_or(clause.span, |l| l.span);
        let message =
            format!("this {what} `{state}` depends on `{}[n]`, which it decides", state.name);
        let error = explain(clause.source.error(span, message), &cycle, catalog);
        return error.help(format!("read the tick before, as in `{}[n-1]`", state.name));
    }
    let head = &catalog.relations[first.rule.head.relation];
    let what = if matches!(literal.kind, Kind::Not(_)) { "negation" } else { "aggregate" };
    let message = format!("`{head}` depends on itself through this {what}");
    explain(first.rule.clause.source.error(literal.span, message), &cycle, catalog).help(match what
    {
        _ if head.is_timed() => "read the tick before, `[n-1]`, somewhere on this cycle",
        "negation" => {
            "a relation must be complete before it is negated; split it in two, or use ticks"
        }
        _ => "for a recursive least or greatest value, put `#min(E)` or `#max(E)` in the head",
    })
}

/// Adds a note for each step of a cycle that the author wrote.
fn explain(mut error: Diagnostic, cycle: &[Edge], catalog: &Catalog) -> Diagnostic {
    for edge in cycle {
        let verb = match edge.through.map(|literal| &literal.kind) {
            Some(Kind::Not(_)) => "negates",
            Some(_) => "aggregates over",
            None => "reads",
        };
        let (from, to) = (&catalog.relations[edge.rule.head.relation], &catalog.relations[edge.to]);
        if !from.has_generated_rules() {
            error = error.note(format!("`{from}` {verb} `{to}` at {}", edge.rule.clause.place()));
        }
    }
    error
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
