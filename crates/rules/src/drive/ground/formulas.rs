//! A program without variables: for each fact, a formula over other facts of its tick.
//!
//! Facts are named by [`Wire`]s of their own, and fact 0 never holds. Formulas may form cycles.

use super::net::{Adder, Wire};

#[derive(Clone, Copy)]
pub(super) enum Formula {
    /// Any of a chain of terms, of which this is the latest. Term 0 ends a chain.
    Any(u32),
    Odd([Wire; 3]),
    Most([Wire; 3]),
    /// A fact so many ticks ago.
    Earlier(Wire, usize),
}

pub(super) struct Formulas {
    pub facts: Vec<Formula>,
    /// For each term, where its wires end and the term before it in its chain.
    terms: Vec<(u32, u32)>,
    wires: Vec<Wire>,
}

impl Formulas {
    pub fn new() -> Self {
        Self { facts: vec![Formula::Any(0)], terms: vec![(0, 0)], wires: Vec::new() }
    }

    pub fn define(&mut self, formula: Formula) -> Wire {
        self.facts.push(formula);
        Wire::of(self.facts.len() - 1)
    }

    /// A fact that nothing derives yet.
    pub fn fact(&mut self) -> Wire {
        self.define(Formula::Any(0))
    }

    /// Makes a fact hold wherever all of `term` does.
    pub fn derive(&mut self, fact: Wire, term: &[Wire]) {
        let Formula::Any(latest) = &mut self.facts[fact.gate()] else {
            unreachable!("only plain facts are derived")
        };
        self.wires.extend(term);
        let before = std::mem::replace(latest, self.terms.len() as u32);
        self.terms.push((self.wires.len() as u32, before));
    }

    pub fn all(&mut self, term: &[Wire]) -> Wire {
        let fact = self.fact();
        self.derive(fact, term);
        fact
    }

    /// What a fact reads in its own tick, term by term.
    pub fn terms(&self, fact: usize) -> impl Iterator<Item = &[Wire]> {
        let (mut next, only) = match &self.facts[fact] {
            Formula::Any(latest) => (*latest as usize, None),
            Formula::Odd(wires) | Formula::Most(wires) => (0, Some(&wires[..])),
            Formula::Earlier(..) => (0, None),
        };
        only.into_iter().chain(std::iter::from_fn(move || {
            let (start, (end, before)) = (self.terms[next.checked_sub(1)?].0, self.terms[next]);
            next = before as usize;
            Some(&self.wires[start as usize..end as usize])
        }))
    }
}

impl Adder for Formulas {
    fn odd(&mut self, wires: [Wire; 3]) -> Wire {
        self.define(Formula::Odd(wires))
    }

    fn most(&mut self, wires: [Wire; 3]) -> Wire {
        self.define(Formula::Most(wires))
    }
}
