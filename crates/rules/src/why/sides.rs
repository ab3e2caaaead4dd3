//! Finds what the sides of a comparison come to, where a goal stops at it.
//!
//! It asks goals of its own, so a side has just the value that the language gives it.

use crate::rule::Comparison;
use crate::term::{Term, TermKind};
use crate::{Result, Source, Value, World};
use std::collections::{BTreeSet, VecDeque};

/// The variable that takes a side's value. No goal can spell it.
const ASKED: &str = "the value";

impl World {
    /// A sentence for each side that is not written as its value. There is none unless the first
    /// literal of `body` that nothing gets past is a comparison.
    pub(super) fn compared(&self, source: &Source, body: &Term) -> Vec<String> {
        // The warnings of these goals stay in the copy.
        let mut world = self.clone();
        // The first answer, if there is one, with its value for `ASKED`.
        let mut answer = |held: &[&Term], more: &Term| -> Result<Option<Option<Value>>> {
            let literals = held.iter().copied().chain([more]).cloned().collect();
            let goal = Term::new(TermKind::Operator(",", literals), body.span);
            let mut answers = world.query_term::<()>((source, goal))?;
            let asked = answers.variables().iter().position(|name| name == ASKED);
            Ok(answers.next_row().map(|row| asked.map(|at| row[at].clone())))
        };
        let (mut waiting, mut held) = (VecDeque::from(literals(body)), Vec::new());
        // A literal goes to the back until it can run, and means what it does in the whole body.
        let mut put_off = 0;
        while let Some(literal) = waiting.pop_front().filter(|_| put_off <= waiting.len()) {
            let known = variables(held.iter().copied().chain([literal]), false);
            let later = variables(waiting.iter().copied(), false);
            let is_early = variables([literal], true)
                .iter()
                .any(|it| later.contains(it) && !known.contains(it));
            match (!is_early).then(|| answer(&held, literal)) {
                Some(Ok(Some(_))) => {
                    held.push(literal);
                    put_off = 0;
                }
                Some(Ok(None)) => {
                    let sentence = |side: &Term| {
                        let value = Term::new(TermKind::Variable(ASKED.into()), side.span);
                        let asked = TermKind::Operator("=", vec![side.clone(), value]);
                        let text =
                            Vec::from_iter(source.slice(side.span).split_whitespace()).join(" ");
                        match answer(&held, &Term::new(asked, literal.span)).ok()?.flatten() {
                            None => Some(format!("`{text}` has no value")),
                            Some(value) if side.to_value(source).is_ok_and(|it| it == value) => {
                                None
                            }
                            Some(value) => Some(format!("`{text}` is {value}")),
                        }
                    };
                    return sides(literal).iter().filter_map(sentence).collect();
                }
                _ => {
                    waiting.push_back(literal);
                    put_off += 1;
                }
            }
        }
        Vec::new()
    }
}

fn literals(body: &Term) -> Vec<&Term> {
    match &body.kind {
        TermKind::Operator(",", parts) => parts.iter().flat_map(literals).collect(),
        _ => vec![body],
    }
}

/// The sides of a comparison, which may be negated. Anything else has none.
fn sides(literal: &Term) -> &[Term] {
    match &literal.kind {
        TermKind::Operator("!", denied) => denied.first().map_or(&[], sides),
        TermKind::Operator("=" | "is", sides) => sides,
        TermKind::Operator(sign, sides) if Comparison::SIGNS.iter().any(|it| it.0 == *sign) => {
            sides
        }
        _ => &[],
    }
}

/// The named variables of some terms. Those inside an aggregate or a negation count only if `inner`.
fn variables<'t>(terms: impl IntoIterator<Item = &'t Term>, inner: bool) -> BTreeSet<&'t str> {
    let (mut pending, mut found) = (Vec::from_iter(terms), BTreeSet::new());
    while let Some(term) = pending.pop() {
        match &term.kind {
            TermKind::Variable(name) if name != "_" => _ = found.insert(&**name),
            TermKind::Aggregate(..) | TermKind::Operator("!", _) if !inner => {}
            _ => pending.extend(term.children()),
        }
    }
    found
}
