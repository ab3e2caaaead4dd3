//! Chooses the relations that are computed only for the calls made.
//!
//! GDL is mostly run from the goal down, so a game may define a relation such as "these nine
//! digits differ" that is far too large to list. One that might be gets a mode: the arguments that
//! every use gives it, reading each body from left to right. That changes no answer.

use super::sentence::{Key, Sentence, is_keyword, key};
use crate::term::{Term, TermKind};
use std::collections::{BTreeMap, BTreeSet};

/// A relation is called if the values that its columns can take combine to more facts than this.
const MOST_LISTED: f64 = 2e6;
/// How many values a variable is thought to take if no column says.
const UNKNOWN: f64 = 8.0;
/// The counts are passed from bodies to heads at most so often. They are only estimates.
const ROUNDS: usize = 12;

/// A relation, or with `true` a kind of fact in a position.
type Relation<'a> = (bool, Key<'a>);
type Variables<'a> = BTreeSet<&'a str>;

/// For each called relation, which arguments a call gives.
pub(super) fn modes<'a>(sentences: &[Sentence<'a>]) -> BTreeMap<Key<'a>, Vec<bool>> {
    let large =
        sizes(sentences).into_iter().filter(|(key, size)| *size > MOST_LISTED && !is_keyword(key));
    let mut modes: BTreeMap<_, _> = large.map(|(key, _)| (key, vec![true; key.1])).collect();
    while !modes.is_empty() {
        let before = modes.clone();
        for sentence in sentences {
            let given = before.get(&key(sentence.head)).into_iter().flatten();
            let mut bound = Variables::new();
            let args = sentence.head.children().zip(given).filter(|(_, given)| **given);
            args.for_each(|(arg, _)| variables(arg, &mut bound));
            sentence.body.iter().for_each(|literal| narrow(literal, &mut bound, &mut modes));
        }
        modes.retain(|_, given| given.contains(&true));
        if modes == before {
            break;
        }
    }
    modes
}

/// Keeps only the arguments that this literal gives to its calls, and adds what it binds.
fn narrow<'a>(
    literal: &'a Term,
    bound: &mut Variables<'a>,
    modes: &mut BTreeMap<Key<'a>, Vec<bool>>,
) {
    match key(literal).0 {
        "distinct" => {}
        "and" => literal.children().for_each(|part| narrow(part, bound, modes)),
        word @ ("or" | "not") => {
            let after = |part| {
                let mut own = bound.clone();
                narrow(part, &mut own, modes);
                own
            };
            let common = literal.children().map(after).reduce(|a, b| &a & &b);
            bound.extend(common.filter(|_| word == "or").into_iter().flatten());
        }
        _ => {
            for (given, arg) in
                modes.get_mut(&key(literal)).into_iter().flatten().zip(literal.children())
            {
                let mut needed = Variables::new();
                variables(arg, &mut needed);
                *given &= needed.is_subset(bound);
            }
            variables(literal, bound);
        }
    }
}

fn variables<'a>(term: &'a Term, found: &mut Variables<'a>) {
    if let TermKind::Variable(name) = &term.kind {
        found.insert(name);
    }
    term.children().for_each(|child| variables(child, found));
}

/// What an atom reads or derives, and the term whose arguments are its columns.
fn relation(atom: &Term) -> (Relation<'_>, &Term) {
    match atom.as_atom() {
        Some(("true" | "next" | "init", [fact])) => ((true, key(fact)), fact),
        _ => ((false, key(atom)), atom),
    }
}

/// For each relation with rules, about how many facts its columns leave room for.
fn sizes<'a>(sentences: &[Sentence<'a>]) -> BTreeMap<Key<'a>, f64> {
    let mut constants: BTreeMap<(Relation, usize), BTreeSet<String>> = BTreeMap::new();
    for (relation, head) in sentences.iter().map(|sentence| relation(sentence.head)) {
        for (at, arg) in head.children().enumerate() {
            let text = match &arg.kind {
                TermKind::Int(int) => int.to_string(),
                TermKind::Quoted(name) => name.clone(),
                _ => continue,
            };
            constants.entry((relation, at)).or_default().insert(text);
        }
    }
    let mut columns: BTreeMap<_, _> =
        constants.into_iter().map(|(at, all)| (at, all.len() as f64)).collect();
    let mut sizes = BTreeMap::new();
    for _ in 0..ROUNDS {
        sizes.clear();
        for sentence in sentences.iter().filter(|sentence| !sentence.body.is_empty()) {
            // A variable takes no more values than the narrowest column that it stands in.
            let mut counts: BTreeMap<&str, f64> = BTreeMap::new();
            for (relation, atom) in sentence.atoms.iter().map(|atom| relation(atom)) {
                for (at, arg) in atom.children().enumerate() {
                    if let (TermKind::Variable(name), Some(&count)) =
                        (&arg.kind, columns.get(&(relation, at)))
                    {
                        counts
                            .entry(name)
                            .and_modify(|least| *least = least.min(count))
                            .or_insert(count);
                    }
                }
            }
            let values = |term| {
                let mut own = Variables::new();
                variables(term, &mut own);
                own.iter().map(|name| counts.get(name).copied().unwrap_or(UNKNOWN)).product::<f64>()
            };
            let (relation, head) = relation(sentence.head);
            for (at, arg) in head.children().enumerate() {
                let count = columns.entry((relation, at)).or_insert(1.0);
                *count = count.max(values(arg));
            }
            *sizes.entry(key(sentence.head)).or_default() += values(head);
        }
    }
    sizes
}
