//! Explains a counter's value by what it started from in its tick, and by each amount.

use super::{Inquiry, Reason, Step, When};
use crate::catalog::Parts;
use crate::rule::RelationId;
use crate::store::Word;

/// A fact of some relation at some tick.
pub(super) type Fact = (When, Box<[Word]>);

impl Inquiry<'_> {
    /// Whether additions made a state's fact at a tick.
    pub(super) fn is_total(&self, parts: Parts, row: &[Word], tick: u64) -> bool {
        let summed = |id| self.world.table_at(id, self.age(tick)).rows().contains(row);
        parts.counter.is_some_and(|counter| summed(counter.summed))
    }

    /// What made the total for the key of `row`: the fact that it went onto, unless that was the
    /// default, and each addition.
    pub(super) fn made_of(&self, id: RelationId, row: &[Word], tick: u64) -> Vec<Fact> {
        let parts = self.goal.catalog.relations[id].parts().expect("it is state");
        let like = |id, tick| {
            let rows = self.all_like((id, Some(tick)), row, row.len() - 1);
            rows.into_iter().map(move |row| ((id, Some(tick)), row.into_boxed_slice()))
        };
        let before = || {
            let stays = like(parts.removed, tick).next().is_none();
            like(id, tick.checked_sub(1).filter(|_| stays)?).next()
        };
        let mut added: Vec<_> =
            like(parts.counter.expect("it has additions").added, tick).collect();
        // After the amount comes the number of its rule.
        added.sort_by(|a, b| self.world.values.compare_rows(&a.1[row.len()..], &b.1[row.len()..]));
        like(parts.written, tick).next().or_else(before).into_iter().chain(added).collect()
    }

    /// A step for the default that a total went onto, if none of the facts that made it is a value.
    pub(super) fn default_below(&mut self, id: RelationId, first: RelationId) -> Option<usize> {
        let relations = &self.goal.catalog.relations;
        relations[first].adds?;
        let default = relations[id].value_column()?.default.unwrap_or(Word::ZERO);
        let text = self.world.values.export(default).to_string();
        Some(self.add(Step::new(text, Reason::Default)))
    }

    /// A step for each thing that made a total, without its proof. Any other fact has none.
    pub(super) fn summands(&mut self, id: RelationId, row: &[Word], tick: u64) -> Vec<usize> {
        let program = self.world.program.clone();
        let relations = &program.0.catalog.relations;
        if !relations[id].parts().is_some_and(|parts| self.is_total(parts, row, tick)) {
            return Vec::new();
        }
        let facts = self.made_of(id, row, tick);
        let mut steps = Vec::from_iter(self.default_below(id, facts[0].0.0));
        for (when, row) in facts {
            let rules = Self::rules_for(&program, when, &row);
            let rule = rules.first().filter(|_| relations[when.0].adds.is_some());
            let reason = if rule.is_some() { Reason::Rule } else { Reason::Condition };
            let place = rule.map(|(rule, _)| rule.clause.place());
            steps.push(self.add(Step { place, ..self.fact(when, &row, reason) }));
        }
        steps
    }

    /// A step for the additions that brought the `count` with the key of `row` to 0 at a tick.
    pub(super) fn emptied(&mut self, id: RelationId, row: &[Word], tick: u64) -> Option<usize> {
        let key = self.goal.catalog.relations[id].key?;
        let zero = [&row[..key], &[Word::ZERO]].concat();
        let premises = Some(self.summands(id, &zero, tick)).filter(|steps| !steps.is_empty())?;
        Some(self.add(Step { premises, ..self.fact((id, Some(tick)), &zero, Reason::Total) }))
    }
}
