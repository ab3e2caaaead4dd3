//! Explains state by its writes and removals, never by the rules that carry it.

use super::{Inquiry, Reason, When};
use crate::Result;
use crate::catalog::Parts;
use crate::rule::RelationId;
use crate::store::Word;

impl Inquiry<'_> {
    /// The earliest tick that is kept from which a fact has stood untouched until `tick`.
    pub(super) fn since(&self, id: RelationId, parts: Parts, row: &[Word], mut tick: u64) -> u64 {
        let holds = |id, tick| self.world.table_at(id, self.age(tick)).rows().contains(row);
        let known = |tick| self.age(tick) < self.world.history.of(parts.written).len();
        let given = |tick| self.given((id, Some(tick))).is_some_and(|given| given.contains(row));
        // Without a key, a write may rest on the very fact that is carried on.
        let keyless = self.goal.catalog.relations[id].key.is_none();
        let carried = |tick| {
            let kept = !holds(parts.written, tick) || (keyless && !holds(parts.removed, tick));
            kept && !self.is_total(parts, row, tick)
        };
        while tick > 0 && known(tick) && holds(id, tick - 1) && carried(tick) && !given(tick) {
            tick -= 1;
        }
        tick
    }

    /// The first fact that agrees with the known columns among the first `width` of `row`.
    pub(super) fn first_like(&self, when: When, row: &[Word], width: usize) -> Option<Vec<Word>> {
        let all = self.all_like(when, row, width).into_iter();
        all.min_by(|a, b| self.world.values.compare_rows(a, b))
    }

    /// All such facts, in no order.
    pub(super) fn all_like(&self, (id, tick): When, row: &[Word], width: usize) -> Vec<Vec<Word>> {
        let table = tick.map_or_else(
            || self.world.tables[id].clone(),
            |tick| self.world.table_at(id, self.age(tick)),
        );
        let mut found = Vec::new();
        table.rows().for_each_row(|other| {
            if row[..width].iter().zip(other).all(|(&a, &b)| a == Word::NONE || a == b) {
                found.push(other.to_vec());
            }
        });
        found
    }

    /// A step for the latest removal of a fact that has the key of `row`, if one is kept.
    pub(super) fn removal(
        &mut self,
        id: RelationId,
        parts: Parts,
        row: &[Word],
        now: u64,
    ) -> Result<Option<usize>> {
        let program = self.world.program.clone();
        let relation = &program.0.catalog.relations[id];
        let key = relation.key.unwrap_or(relation.arity);
        let kept = (0..=now)
            .rev()
            .take_while(|&tick| self.age(tick) < self.world.history.of(parts.removed).len());
        let change = |tick: u64| {
            let gone = tick
                .checked_sub(1)
                .and_then(|before| self.first_like((id, Some(before)), row, key));
            let touched = self.first_like((parts.touched, Some(tick)), row, key).is_some();
            (gone.is_some() || touched).then(|| (tick, gone.unwrap_or(row.to_vec()), touched))
        };
        let Some((tick, gone, touched)) = kept.filter_map(change).next() else { return Ok(None) };
        if let Some(step) = self.emptied(id, &gone, tick) {
            return Ok(Some(step));
        }
        let mut step = self.fact((id, Some(tick)), &gone, Reason::Removed);
        let mut rules = Self::rules_for(&program, (parts.removed, Some(tick)), &gone);
        // To write a count of 0 is to remove it.
        if relation.omits_zero() && !touched {
            let zero = [&gone[..key], &[Word::ZERO]].concat();
            rules.extend(Self::rules_for(&program, (parts.written, Some(tick)), &zero));
            let stated = program.0.stated(parts.written, Some(tick), &zero);
            step.place = stated.map(|fact| fact.source.place(fact.span));
        }
        for (rule, given) in rules {
            if touched || !self.is_kept(rule, Some(tick)) {
                continue;
            }
            let body: Vec<_> = rule.body.iter().collect();
            if let Some(regs) = self.least_match(rule, &body, &given, Some(tick), &[])? {
                (step.premises, step.place) =
                    (self.conditions(rule, body, &regs, Some(tick)), Some(rule.clause.place()));
                break;
            }
        }
        Ok((touched || step.place.is_some()).then(|| self.add(step)))
    }
}
