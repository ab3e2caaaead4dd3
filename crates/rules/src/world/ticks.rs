//! Time: one tick is one evaluation of the timed strata, with the stand-ins set to earlier ticks.
//!
//! The change in `p[n-1]` is the last tick's change in `p`, so a rule that carries facts on is
//! updated as any other is.

use super::history::PastTick;
use super::{Answers, World};
use crate::Signature;
use crate::eval::Budget;
use crate::rule::RelationId;
use crate::store::{Delta, Index, Relation};
use crate::{Error, Result};
use serde::de::DeserializeOwned;
use std::sync::Arc;

impl World {
    /// The latest tick, or `None` before the first step.
    pub fn tick(&self) -> Option<u64> {
        self.history.played.checked_sub(1)
    }

    /// Plays one tick with the events inserted since the last, and returns its number.
    /// If it fails the world is as it was, and the events are still waiting.
    ///
    /// ```
    /// use ludolog_rules::{Program, World};
    ///
    /// let program = Program::compile("lit[n](X) :- (spark[n](X) ; lit[n-1](X)), !doused[n](X).")?;
    /// let mut world = World::new(&program);
    /// world.insert("spark", "torch")?;
    /// world.step()?;
    /// world.insert("doused", "torch")?;
    /// assert_eq!(world.step()?, 1);
    /// assert_eq!(world.vanished::<String>("lit")?.next().transpose()?.as_deref(), Some("torch"));
    /// # Ok::<(), ludolog_rules::Error>(())
    /// ```
    pub fn step(&mut self) -> Result<u64> {
        let (mut budget, program, tick) = (self.begin(), self.program.clone(), self.history.played);
        let (checked, relations) = (&*program.0, &program.0.catalog.relations);
        let timed = || {
            (0..checked.strata.len())
                .filter(|&at| relations[checked.strata[at].relations[0]].is_timed())
        };
        self.refresh(timed().flat_map(|at| checked.strata[at].reads.iter().copied()), &mut budget)?;

        let before = (
            self.given.clone(),
            self.accounted.clone(),
            (self.notes.warned.clone(), self.notes.waiting.clone()),
            self.notes.warnings.len(),
        );
        let stated = &checked.facts[checked.facts.partition_point(|fact| fact.tick < Some(tick))..];
        for fact in stated.iter().take_while(|fact| fact.tick == Some(tick)) {
            Arc::make_mut(&mut self.given[fact.relation]).insert(&fact.row);
        }
        self.give_edits();
        let played = timed().try_for_each(|at| self.play(at, &mut budget));
        self.work += budget.take_work();
        if let Err(error) = played {
            (self.given, self.accounted, (self.notes.warned, self.notes.waiting)) =
                (before.0, before.1, before.2);
            self.notes.warnings.truncate(before.3);
            self.maintenance.drop_changes();
            timed().for_each(|at| self.maintenance.forget(at));
            self.show_latest();
            return Err(error);
        }
        self.writes.clear();
        // A later tick reads today's tables as this one read the earlier ones.
        for (id, (original, _)) in
            checked.catalog.ids().filter_map(|id| Some((id, relations[id].earlier?)))
        {
            if self
                .maintenance
                .change(original)
                .as_ref()
                .is_some_and(|delta| 4 * delta.len() < self.tables[original].len())
            {
                let [table, stand_in] =
                    self.tables.get_disjoint_mut([original.0, id.0]).expect("they are two");
                table.imitate(stand_in, &self.values);
            }
        }
        let kept = |relation: &Signature| relation.is_timed() && relation.called().is_none();
        for (id, relation) in checked.catalog.originals().filter(|(_, relation)| kept(relation)) {
            let given = std::mem::replace(&mut self.given[id], checked.given[id].clone());
            // One tick more than the rules read is needed to tell what changed.
            let before = relation.lag.max(1).saturating_add(self.settings.history);
            let (table, change) = (self.tables[id].clone(), self.maintenance.change(id).take());
            self.history.push_latest(id, PastTick::new(table, given, change), before);
        }
        self.history.played += 1;
        Ok(tick)
    }

    fn play(&mut self, at: usize, budget: &mut Budget) -> Result<()> {
        let program = self.program.clone();
        let relations = &program.0.strata[at].relations;
        let (id, first) = (relations[0], &program.0.catalog.relations[relations[0]]);
        if let Some((original, lag)) = first.earlier {
            let new = self.table_at(original, lag - 1);
            if !Arc::ptr_eq(new.rows(), self.tables[id].rows()) {
                let old = std::mem::replace(&mut self.tables[id], new);
                match self.history.of(original).get(lag - 1).and_then(|past| past.change.clone()) {
                    Some(delta) => self.maintenance.publish(id, Some((&old, &delta))),
                    None => _ = self.maintenance.compare(id, [&old, &self.tables[id]], budget),
                }
            }
            return Ok(());
        }
        for &id in relations {
            let old = self.history.of(id).front().map_or(&program.0.given[id], |past| &past.given);
            if !Arc::ptr_eq(old, &self.given[id]) {
                match self
                    .maintenance
                    .tolerance(at)
                    .and_then(|most| Delta::between(old, &self.given[id], most))
                {
                    Some(delta) => self.maintenance.note_edit(
                        at,
                        (id, &self.given[id]),
                        delta.len(),
                        |noted| *noted = delta,
                    ),
                    None => self.maintenance.forget(at),
                }
            }
        }
        self.run_stratum(at, budget, Some(self.history.played))
    }

    /// A timed relation as it was `age` ticks before the latest. Before tick 0 it is empty.
    pub(crate) fn table_at(&self, id: RelationId, age: usize) -> Relation {
        // The program has no timeless facts for a timed relation, so these rows are empty.
        let empty = || Relation::new(self.program.0.given[id].clone());
        self.history.of(id).get(age).map_or_else(empty, |past| past.table.clone())
    }

    /// Sets the timed tables to the latest tick.
    pub(crate) fn show_latest(&mut self) {
        for id in self.catalog().ids() {
            let relation = &self.catalog().relations[id];
            if relation.is_timed() {
                let (original, age) = relation.earlier.unwrap_or((id, 0));
                self.tables[id] = self.table_at(original, age);
            }
        }
    }

    /// The facts of a timed relation that hold in the latest tick but not in the one before, sorted.
    pub fn appeared<T: DeserializeOwned>(&self, relation: &str) -> Result<Answers<'_, T>> {
        let id = self.catalog().listed(relation, None)?;
        Ok(self.sorted(id, self.latest_change(id, true)?))
    }

    /// The facts of a timed relation that held in the tick before the latest but no longer do, sorted.
    pub fn vanished<T: DeserializeOwned>(&self, relation: &str) -> Result<Answers<'_, T>> {
        let id = self.catalog().listed(relation, None)?;
        Ok(self.sorted(id, self.latest_change(id, false)?))
    }

    /// The rows that the latest tick added, or those that it removed.
    pub(super) fn latest_change(&self, id: RelationId, added: bool) -> Result<Arc<Index>> {
        let relation = &self.catalog().relations[id];
        if !relation.is_timed() {
            return Err(Error::input(format!(
                "`{}` has no ticks, so it has no changes",
                relation.name
            )));
        }
        Ok(match self.history.of(id).front().and_then(|past| past.change.as_ref()) {
            Some(delta) => if added { &delta.added } else { &delta.removed }.clone(),
            // It was derived afresh, which cost more than this does.
            None => {
                let [has, lacks] = [!added, added].map(|age| self.table_at(id, age.into()));
                has.rows().without(lacks.rows()).into()
            }
        })
    }
}
