//! Reads a timed relation as a function of its key: `hp[n](U)` where a value stands.
//!
//! While a clause is lowered this is a call, so that it has a function's scope and needs its key.
//! Then it becomes an atom, or where there is a default, a choice between the atom and its absence.

use crate::Diagnostic;
use crate::catalog::{Catalog, Signature};
use crate::host::Mode;
use crate::rule::{Atom, Called, Clause, Group, Kind, Literal, Lookup, Reg, RelationId, Rule};
use crate::store::Word;
use crate::term::Term;
use crate::vocabulary::Function;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Each default doubles the choices of a body. Beyond this many, one is chosen by an aggregate.
const MOST_CHOICES: usize = 8;

/// The call that stands for reading a relation by its key.
pub(super) fn as_function(catalog: &Catalog, id: RelationId) -> Called {
    let relation = &catalog.relations[id];
    let modes = std::iter::repeat_n(Mode::Given, relation.arity - 1).chain([Mode::Result]);
    let (name, signature) = (relation.name().to_owned(), spelling(relation));
    Called { relation: id, name, signature, modes: modes.collect(), function: true }
}

/// A column's name as a variable, for plans.
pub(super) fn variable(column: &str) -> String {
    let mut letters = column.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A relation with a variable for each column but the last: `pile[n](Who, Card)`.
pub(super) fn spelling(relation: &Signature) -> String {
    let key = relation.columns().take(relation.arity - 1).map(variable);
    match key.collect::<Vec<_>>().join(", ") {
        key if key.is_empty() => format!("{}[n]", relation.name),
        key => format!("{}[n]({key})", relation.name),
    }
}

/// Why an atom with a tick is no value.
pub(super) fn refusal(catalog: &Catalog, atom: &Term) -> Diagnostic {
    let (name, args) = atom.as_atom().unwrap_or_default();
    let mut declared = catalog.declared(name);
    if let Some(relation) = declared.find(|relation| relation.value_column().is_some()) {
        let message = format!("as a value, `{relation}` takes its key and nothing else");
        return Diagnostic::error(message).help(format!("write `{}`", spelling(relation)));
    }
    let error =
        Diagnostic::error(format!("`{name}/{}` is no function, so this has no value", args.len()));
    let keyed = catalog.named().filter(|(_, relation)| relation.value_column().is_some());
    let names = keyed
        .map(|(_, relation)| relation.name())
        .chain(catalog.functions.keys().map(|name| &**name));
    let mut names: Vec<_> = names.filter(|&other| other != name).collect();
    names.sort_unstable();
    match crate::term::nearest(name, names) {
        Some(near) => error.meant(name, near, None),
        None => error.help(format!(
            "define it with `:=`, or declare `{name}` with one column after `->` to read it by its key"
        )),
    }
}

/// The rules of one clause, with atoms in place of the calls that read a relation.
pub(super) fn resolve(rules: Vec<Rule>, catalog: &Catalog) -> Vec<Rule> {
    let literals = || rules.iter().flat_map(|rule| &rule.body).flat_map(Literal::flatten);
    if !literals().any(|literal| is_lookup(literal, catalog)) {
        return rules;
    }
    let mut resolver = Resolver {
        catalog,
        clause: (*rules[0].clause).clone(),
        next: literals().map(|literal| literal.id + 1).max().unwrap_or(0),
        made: FxHashMap::default(),
    };
    let head = rules[0].head.clone();
    let bodies = resolver.choices(rules.into_iter().map(|rule| rule.body).collect());
    let clause = Arc::new(resolver.clause);
    bodies
        .into_iter()
        .map(|body| Rule { clause: clause.clone(), head: head.clone(), body })
        .collect()
}

fn is_lookup(literal: &Literal, catalog: &Catalog) -> bool {
    literal.called().is_some_and(|called| catalog.relations[called.relation].called().is_none())
}

struct Resolver<'a> {
    catalog: &'a Catalog,
    clause: Clause,
    /// The first id that no literal has.
    next: usize,
    /// The ways to make each call, by its id, for the choices that share it.
    made: FxHashMap<usize, Vec<Vec<Literal>>>,
}

impl Resolver<'_> {
    fn choices(&mut self, choices: Vec<Vec<Literal>>) -> Vec<Vec<Literal>> {
        choices.into_iter().flat_map(|body| self.body(body)).collect()
    }

    fn body(&mut self, body: Vec<Literal>) -> Vec<Vec<Literal>> {
        let mut bodies = vec![Vec::new()];
        for mut literal in body {
            let ways = if is_lookup(&literal, self.catalog) {
                let ways = self.made.remove(&literal.id).unwrap_or_else(|| self.ways(&literal));
                self.made.insert(literal.id, ways.clone());
                let few = bodies.len() * ways.len() <= MOST_CHOICES;
                if few { ways } else { vec![vec![self.only_match(&literal, ways)]] }
            } else {
                if let Kind::Not(group) | Kind::Aggregate { group, .. } = &mut literal.kind {
                    group.choices = self.choices(std::mem::take(&mut group.choices));
                }
                vec![vec![literal]]
            };
            let longer = |body: &Vec<Literal>| {
                Vec::from_iter(ways.iter().map(|way| [&body[..], way].concat()))
            };
            bodies = bodies.iter().flat_map(longer).collect();
        }
        bodies
    }

    /// The literals that find the fact, and then those that give the default, if there is one.
    fn ways(&mut self, call: &Literal) -> Vec<Vec<Literal>> {
        let (relation, args) = call.read().expect("it is a call");
        let (key, value) = (&args[..args.len() - 1], args[args.len() - 1]);
        let atom = |last: Reg| Kind::Atom(Atom { relation, args: [key, &[last]].concat() });
        let found = vec![Literal::new(atom(value), call.id, call.span, call.in_head)];
        let default = self.catalog.relations[relation].columns[key.len()].fallback();
        let Some(default) = default else { return vec![found] };
        let any = self.clause.add_register(Some("_"), Word::NONE);
        let choices = vec![vec![self.literal(call, atom(any))]];
        let group = Group { inputs: self.inputs(key), locals: vec![any], choices };
        let mut missing = self.literal(call, Kind::Not(group));
        let lookup = self.lookup(call);
        // An explanation gives the default a line of its own.
        (missing.span, lookup.missing) = (lookup.span, Some((missing.id, default)));
        let given = Kind::Same(value, self.clause.add_register(None, default));
        vec![found, vec![missing, Literal::new(given, call.id, call.span, call.in_head)]]
    }

    /// An aggregate whose one match is whichever of the `ways` holds.
    fn only_match(&mut self, call: &Literal, mut ways: Vec<Vec<Literal>>) -> Literal {
        let (_, args) = call.read().expect("it is a call");
        let (key, result) = (&args[..args.len() - 1], args[args.len() - 1]);
        let value = self.clause.add_register(None, Word::NONE);
        for literal in ways.iter_mut().flatten().filter(|literal| literal.id == call.id) {
            let mut kind = literal.kind.clone();
            match &mut kind {
                Kind::Atom(atom) => atom.args[key.len()] = value,
                Kind::Same(given, _) => *given = value,
                _ => unreachable!("nothing else gives the value"),
            }
            *literal = self.literal(call, kind);
        }
        let group = Group { inputs: self.inputs(key), locals: Vec::new(), choices: ways };
        let kind = Kind::Aggregate { result, function: Function::Min, value, by: None, group };
        Literal::new(kind, call.id, self.lookup(call).span, call.in_head)
    }

    fn lookup(&mut self, call: &Literal) -> &mut Lookup {
        let mut lookups = self.clause.lookups.iter_mut();
        lookups.find(|lookup| lookup.found == call.id).expect("each is noted when it is lowered")
    }

    fn inputs(&self, key: &[Reg]) -> Vec<Reg> {
        let mut inputs = key.to_vec();
        inputs.retain(|&reg| self.clause.initial[reg] == Word::NONE);
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }

    /// A new literal at the place of a call.
    fn literal(&mut self, call: &Literal, kind: Kind) -> Literal {
        self.next += 1;
        Literal::new(kind, self.next - 1, call.span, call.in_head)
    }
}
