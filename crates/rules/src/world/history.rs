//! The ticks that have been played, as far back as they are kept.

use crate::rule::RelationId;
use crate::store::{Delta, Index, Relation, Values};
use std::collections::VecDeque;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct History {
    /// For each timed relation its recent ticks, the latest first.
    past: Vec<VecDeque<PastTick>>,
    /// How many ticks have been played.
    pub played: u64,
}

/// A timed relation at one tick.
#[derive(Clone)]
pub(crate) struct PastTick {
    pub table: Relation,
    /// Those of its facts that were not derived.
    pub given: Arc<Index>,
    /// How it differs from the tick before, if that is known.
    pub change: Option<Delta>,
    /// Its part in the checksum, once that is asked for.
    sum: Option<u64>,
}

impl PastTick {
    pub fn new(table: Relation, given: Arc<Index>, change: Option<Delta>) -> Self {
        Self { table, given, change, sum: None }
    }
}

impl History {
    pub fn new(relations: usize) -> Self {
        Self { past: vec![VecDeque::new(); relations], played: 0 }
    }

    /// The kept ticks of a relation, the latest first.
    pub fn of(&self, id: RelationId) -> &VecDeque<PastTick> {
        &self.past[id]
    }

    /// A relation as it was `age` ticks before the latest, to build indexes on it.
    pub fn table_mut(&mut self, id: RelationId, age: usize) -> Option<&mut Relation> {
        Some(&mut self.past[id].get_mut(age)?.table)
    }

    /// Adds a relation's latest tick, and keeps so many `before` it.
    pub fn push_latest(&mut self, id: RelationId, tick: PastTick, before: usize) {
        self.past[id].truncate(before);
        self.past[id].push_front(tick);
    }

    /// Adds a tick before all that a relation has.
    pub fn push_earliest(&mut self, id: RelationId, tick: PastTick) {
        self.past[id].push_back(tick);
    }

    /// The hash of a kept tick. That of the `latest` table passes on to the next tick's.
    pub fn sum(
        &mut self,
        id: RelationId,
        age: usize,
        latest: &mut Relation,
        values: &Values,
    ) -> u64 {
        let PastTick { table, given, sum, .. } = &mut self.past[id][age];
        let table = if age == 0 { latest } else { table };
        *sum.get_or_insert_with(|| {
            table.sum(values).wrapping_add(values.sum(given).wrapping_mul(3))
        })
    }

    /// All the rows that it holds.
    pub fn rows(&self) -> impl Iterator<Item = &Arc<Index>> {
        self.past.iter().flatten().flat_map(|tick| [tick.table.rows(), &tick.given])
    }
}
