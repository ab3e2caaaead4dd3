//! The facts that say when gates cannot stand in for the evaluator.

use super::bounds::{Exit, hull, integers};
use super::lower::Piece;
use super::net::Wire;
use super::{Grounder, Outcome};
use crate::catalog::Role;
use crate::eval::Plans;
use crate::rule::{Atom, Kind, Literal, RelationId, Rule};
use crate::store::Word;
use crate::strata::stratify;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Now,
    Next,
}

/// A number has left its bounds, a declaration is broken, or arithmetic has no result.
#[derive(Clone, Copy)]
pub struct Alarm {
    pub fact: Wire,
    pub when: When,
    /// Whether it concerns only what is read at the end.
    pub last: bool,
    /// Present if wider bounds would silence it.
    pub exit: Option<Exit>,
}

impl Grounder<'_> {
    /// The alarms of some strata, of which those that are not `always` needed are read last.
    pub fn alarms(
        &mut self,
        pieces: &[Piece],
        strata: &[usize],
        always: &[bool],
    ) -> Outcome<Vec<Alarm>> {
        let (layout, mut alarms) = (self.layout, Vec::new());
        let mut raise = |at: usize, fact, exit| {
            let when = if layout.follows[at] { When::Now } else { When::Next };
            alarms.push(Alarm { fact, when, last: !always[at], exit });
        };
        for piece in pieces.iter().filter(|piece| !piece.failed.is_empty()) {
            raise(piece.stratum, self.failures(piece)?, None);
        }
        let input = layout.stratum_of[layout.input];
        for &at in strata.iter().chain((!strata.contains(&input)).then_some(&input)) {
            for &id in &layout.stratum(at).relations {
                if self.own.contains_key(&id) {
                    raise(at, self.broken(id)?, None);
                    self.exits(id).for_each(|(exit, fact)| raise(at, fact, Some(exit)));
                }
            }
        }
        self.review_calls(pieces)?;
        Ok(alarms)
    }

    /// The fact that a relation breaks its declaration.
    fn broken(&mut self, id: RelationId) -> Outcome<Wire> {
        let (relation, table) =
            (&self.layout.catalog.relations[id], &self.tables[self.own[&id][0]]);
        let key = relation.is_function().then(|| relation.arity - 1).or(relation.key);
        let (alarm, key) = (self.formulas.fact(), key.filter(|_| !relation.is_state()));
        let mut some_row = FxHashMap::<&[Word], Wire>::default();
        // Rules test the types of all other columns themselves.
        let untested = |at: usize| id == self.layout.input || relation.tested_late() == Some(at);
        for (row, fact) in table.since(0) {
            let mut fits = !matches!(relation.role, Role::Constraint);
            for (at, column) in relation
                .columns
                .iter()
                .enumerate()
                .filter(|(at, _)| fits && untested(*at))
                .collect::<Vec<_>>()
            {
                fits &= column.admit(row[at], &mut self.world.values)? == Some(row[at]);
            }
            if !fits {
                self.formulas.derive(alarm, &[fact]);
            }
            if let Some(key) = key {
                let before = some_row.entry(&row[..key]).or_insert(Wire::FALSE);
                self.formulas.derive(alarm, &[*before, fact]);
                *before = !self.formulas.all(&[!*before, !fact]);
            }
        }
        Ok(alarm)
    }

    /// Each end of a range that a relation's rows can pass, with the fact that one does.
    fn exits(&mut self, id: RelationId) -> impl Iterator<Item = (Exit, Wire)> + use<> {
        let [results, members] = self.own[&id].map(|table| &self.tables[table]);
        let mut exits = BTreeMap::new();
        for row in members.beyond.iter().map(|&number| members.rows.get(number)) {
            // A value that is beaten may go where it likes.
            let fact = results.facts[results.rows.find(row).expect("each member has a result")];
            for &(column, at) in &members.bounded {
                let ((low, high), range) =
                    (integers(row[column], &self.world.values).0, self.bounds.ranges[at]);
                for (up, value) in [(false, low), (true, high)] {
                    if low <= high && if up { value > range.1 } else { value < range.0 } {
                        let new = || (Exit(at, (value, value)), self.formulas.fact());
                        let (exit, alarm) = exits.entry((at, up)).or_insert_with(new);
                        exit.1 = hull(exit.1, (value, value));
                        self.formulas.derive(*alarm, &[fact]);
                    }
                }
            }
        }
        exits.into_values()
    }

    /// Fails if a function or a called relation met arithmetic without a result. The evaluator
    /// looks into that at the end of any stratum, so it is given one that derives nothing.
    fn review_calls(&mut self, pieces: &[Piece]) -> Outcome<()> {
        let calls = |piece: &&Piece| piece.body.iter().any(|item| item.literal.calls());
        let Some(Piece { clause, .. }) = pieces.iter().find(calls) else { return Ok(()) };
        let (first, table) = (self.catalog.relations.len(), self.table(1));
        let atom = |relation| Atom { relation, args: vec![0] };
        let (head, read) = (atom(self.tables[table].whole), atom(self.tables[table].latest));
        let body = vec![Literal::new(Kind::Atom(read), 0, clause.span, false)];
        let empty = self.world.tables[head.relation].rows().clone();
        for stratum in
            stratify(&self.catalog, first, vec![Rule { clause: clause.clone(), head, body }])
        {
            let mut evaluator = self.world.evaluator(&self.catalog, &mut self.budget, None);
            evaluator.stratum(&stratum, &mut Plans::new(), |_| empty.clone(), None)?;
        }
        Ok(())
    }
}
