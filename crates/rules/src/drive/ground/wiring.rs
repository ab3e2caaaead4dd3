//! Makes gates of formulas, as far as they are asked for.
//!
//! The latches hold a moment. Every fact can be had for that tick, if it follows from them, and for
//! the next. Facts that depend on each other become a cycle of gates.

use super::alarms::{Alarm, When};
use super::bounds::Exit;
use super::formulas::{Formula, Formulas};
use super::net::{Adder, Gate, Net, Wire};
use super::{Grounder, Outcome, Refusal};
use crate::Value;
use crate::compiled::Snapshot;
use crate::drive::Id;
use crate::rule::RelationId;
use crate::store::{Values, Word};
use rustc_hash::FxHashMap;

/// One bit of a moment.
#[derive(Clone, Copy)]
pub struct Latch {
    pub wire: Wire,
    /// Whether it is set at the start.
    pub first: bool,
    /// The fact that it holds in the next tick.
    pub next: Wire,
}

pub struct Wiring {
    pub net: Net,
    most_gates: usize,
    pub latches: Vec<Latch>,
    pub alarms: Vec<Alarm>,
    /// For each watched clause, the fact that it fires.
    pub fired: Vec<Wire>,
    rows: FxHashMap<RelationId, Vec<(Vec<Word>, Wire)>>,
    values: Values,
    formulas: Formulas,
    /// The wire of each fact now and next, by [`node`].
    wires: Vec<Option<Wire>>,
    /// The latches of facts from before this tick, by their age.
    older: FxHashMap<(Wire, usize), Wire>,
    /// For each node that is being looked into, its place on the stack, from 1.
    places: Vec<u32>,
}

fn node(fact: Wire, when: When) -> usize {
    2 * fact.gate() + when as usize
}

impl Grounder<'_> {
    pub fn wiring(
        &mut self,
        start: &Snapshot,
        stored: &[RelationId],
        mut alarms: Vec<Alarm>,
        fired: Vec<Wire>,
    ) -> Wiring {
        let (mut net, mut latches, mut set) = (Net::new(), Vec::new(), Vec::new());
        let mut latch =
            |first, next| latches.push_mut(Latch { wire: net.input(), first, next }).wire;
        for &id in stored {
            let (table, rows) = (&self.tables[self.table_of(id)], start.world.tables[id].rows());
            set.extend(table.facts.iter().map(|&fact| (node(fact, When::Now), Wire::FALSE)));
            for (row, fact) in table.since(0) {
                set.push((node(fact, When::Now), latch(rows.contains(row), fact)));
            }
        }
        let mut older = FxHashMap::default();
        for &(id, lag) in &self.layout.lagged {
            for (row, fact) in self.tables[self.own[&id][0]].since(0) {
                for age in 1..lag {
                    let first =
                        start.past[id].get(age - 1).is_some_and(|past| past.rows().contains(row));
                    let next = self.formulas.define(Formula::Earlier(fact, age));
                    older.insert((fact, age), latch(first, next));
                }
            }
        }
        let (clock, mut before) = (&self.tables[self.clock].facts, Wire::FALSE);
        let (endless, last) = (self.layout.settled == u64::MAX, clock[clock.len() - 1]);
        let earlier = self.formulas.define(Formula::Earlier(last, 1));
        let stays = !self.formulas.all(&[!last, !earlier]);
        for (at, &fact) in clock.iter().enumerate() {
            let wire = latch(at == 0, if fact == last && !endless { stays } else { fact });
            set.extend([(node(fact, When::Now), wire), (node(fact, When::Next), before)]);
            before = wire;
        }
        let beyond = self.last_tick() as i64 + 1;
        let exit = Some(Exit(self.bounds.columns.len(), (beyond, beyond)));
        alarms.extend(endless.then_some(Alarm {
            fact: earlier,
            when: When::Next,
            last: false,
            exit,
        }));
        let formulas = std::mem::replace(&mut self.formulas, Formulas::new());
        let mut wires = vec![None; 2 * formulas.facts.len()];
        set.into_iter().for_each(|(node, wire)| wires[node] = Some(wire));
        let rows = self.own.iter().map(|(&id, &[table, _])| {
            (id, self.tables[table].since(0).map(|(row, fact)| (row.to_vec(), fact)).collect())
        });
        let (rows, values, places) =
            (rows.collect(), self.world.values.clone(), vec![0; wires.len()]);
        let most_gates = usize::MAX;
        Wiring {
            net,
            most_gates,
            latches,
            alarms,
            fired,
            rows,
            values,
            formulas,
            wires,
            older,
            places,
        }
    }
}

impl Wiring {
    /// Refuses to make more gates than so many.
    pub fn with_most_gates(self, most_gates: usize) -> Self {
        Self { most_gates, ..self }
    }

    /// The rows that a relation can have, in the total order, each with its fact.
    pub fn rows(&self, id: Option<Id>) -> Vec<(Vec<Value>, Wire)> {
        let mut rows = id.and_then(|id| self.rows.get(&id.0)).cloned().unwrap_or_default();
        rows.sort_unstable_by(|a, b| self.values.compare_rows(&a.0, &b.0));
        let export =
            |row: Vec<Word>| row.into_iter().map(|word| self.values.export(word)).collect();
        rows.into_iter().map(|(row, fact)| (export(row), fact)).collect()
    }

    /// Says when a fact of the input holds in the next tick, before anything reads it.
    pub fn give(&mut self, fact: Wire, wire: Wire) {
        self.wires[node(fact, When::Next)] = Some(wire);
    }

    /// The wire that says whether a fact holds.
    pub fn wire(&mut self, fact: Wire, when: When) -> Outcome<Wire> {
        let mut places = std::mem::take(&mut self.places);
        let outcome = crate::graphs::finish_from(self, node(fact, when), &mut places);
        self.places = places;
        outcome.map(|()| self.known(fact, when as usize))
    }

    fn reads(&self, at: usize, reads: &mut Vec<usize>) {
        match self.formulas.facts[at / 2] {
            Formula::Earlier(fact, 1) => reads.push(node(fact, When::Now)),
            _ => reads
                .extend(self.formulas.terms(at / 2).flatten().map(|fact| 2 * fact.gate() + at % 2)),
        }
    }

    fn known(&self, fact: Wire, when: usize) -> Wire {
        self.wires[2 * fact.gate() + when].expect("it was built").negated_if(fact.is_negated())
    }

    fn build(&mut self, at: usize) -> Wire {
        let known = |fact: Wire| self.known(fact, at % 2);
        match self.formulas.facts[at / 2] {
            Formula::Earlier(fact, 1) => self.known(fact, When::Now as usize),
            Formula::Earlier(fact, lag) => {
                self.older.get(&(fact, lag - 1)).copied().unwrap_or(Wire::FALSE)
            }
            Formula::Odd(facts) => self.net.odd(facts.map(known)),
            Formula::Most(facts) => self.net.most(facts.map(known)),
            Formula::Any(_) => {
                let terms = self
                    .formulas
                    .terms(at / 2)
                    .map(|term| term.iter().copied().map(known).collect());
                self.net.any_term(terms.collect())
            }
        }
    }

    /// Builds facts that depend on each other, in an order in which few are read before their turn.
    fn cycle(&mut self, members: &[usize]) -> Outcome<()> {
        for &at in members {
            let plain = matches!(self.formulas.facts[at / 2], Formula::Any(_));
            let denies =
                |fact: &Wire| fact.is_negated() && self.wires[2 * fact.gate() + at % 2].is_none();
            if !plain || self.formulas.terms(at / 2).flatten().any(denies) {
                return Err(Refusal::Rules("a fact might depend on its own absence".into()));
            }
        }
        let (first, mut reads) = (self.net.gates.len(), Vec::new());
        for &at in members {
            self.reads(at, &mut reads);
            for read in reads.drain(..) {
                self.wires[read].get_or_insert_with(|| self.net.input());
            }
            let wire = self.build(at);
            if let Some(early) = self.wires[at].replace(wire) {
                self.net.gates[early.gate()] = Gate::Feedback(wire);
            }
        }
        self.net.cycles.push(first..self.net.gates.len());
        Ok(())
    }
}

impl crate::graphs::Components for Wiring {
    type Error = Refusal;

    fn successors(&self, at: usize, nodes: &mut Vec<usize>) {
        self.reads(at, nodes);
    }

    fn is_finished(&self, at: usize) -> bool {
        self.wires[at].is_some()
    }

    fn finish(&mut self, members: &[usize], is_cycle: bool) -> Outcome<()> {
        if is_cycle {
            self.cycle(members)?;
        } else {
            self.wires[members[0]] = Some(self.build(members[0]));
        }
        if self.net.gates.len() > self.most_gates { Err(Refusal::Gates) } else { Ok(()) }
    }
}
