//! What the host puts into a world and takes out of it.
//!
//! Invariant: every given row fits its columns. An edit of state waits until the next step.

use super::incoming::HostRows;
use super::{World, wrong_width};
use crate::check::suggest_member;
use crate::convert::arrange;
use crate::rule::RelationId;
use crate::store::{Index, Relation, Word};
use crate::{Diagnostic, Error, Result};
use serde::Serialize;
use std::sync::Arc;

/// Rows are few while the relation has this many times more.
const FEW: usize = 32;

impl World {
    /// Adds a fact. For a timed relation it is an event, which holds in the next tick only. For
    /// state it is a write in the next tick, which overrules the rules for its key.
    pub fn insert(&mut self, relation: &str, row: impl Serialize) -> Result<()> {
        self.extend(relation, [row])
    }

    /// Adds facts, as [`insert`](Self::insert) does. If one is faulty, none is added.
    pub fn extend<R: Serialize>(
        &mut self,
        relation: &str,
        rows: impl IntoIterator<Item = R>,
    ) -> Result<()> {
        self.extend_found(relation, None, rows)
    }

    /// As [`Self::extend`], where the relation may have been looked up already.
    pub(super) fn extend_found<R: Serialize>(
        &mut self,
        relation: &str,
        mut target: Option<RelationId>,
        rows: impl IntoIterator<Item = R>,
    ) -> Result<()> {
        self.collect_garbage();
        // At this width a row needs no closer look.
        let (mut all, mut plain) = (HostRows::default(), None);
        for row in rows {
            all.add(&row, &mut self.values)?;
            if Some(all.width()) == plain {
                continue;
            }
            let id = match target {
                Some(id) => id,
                None => *target.insert(self.catalog().resolve(relation, Some(all.width()))?),
            };
            let signature = &self.catalog().relations[id];
            let arity = signature.arity;
            plain = (signature.columns.is_empty() && arity > 0).then_some(arity);
            if let Some(misfit) = self.admit(id, relation, arity, &mut all)? {
                self.notes.violation(misfit, &self.settings)?;
            }
        }
        let id = target.map_or_else(|| self.catalog().resolve(relation, None), Ok)?;
        let signature = &self.program.0.catalog.relations[id];
        if signature.called().is_some() && signature.is_timed() {
            return Err(Error::input(format!("`{signature}` is called, so it takes no events")));
        }
        if let Some([reason, fix]) =
            signature.initial_only.as_deref().filter(|_| self.history.played > 0)
        {
            let warning =
                Diagnostic::warning(format!("the host sets `{signature}` after tick 0, {reason}"));
            self.notes.once(signature.to_string(), warning.help(fix));
        }
        self.add_rows(id, &all.words);
        Ok(())
    }

    /// Adds rows that follow each other in `words`.
    pub(crate) fn add_rows(&mut self, id: RelationId, words: &[Word]) {
        let relation = &self.program.0.catalog.relations[id];
        if !relation.is_state() {
            return self.add_given(id, &relation.facts_among(words));
        }
        let key = relation.key.unwrap_or(relation.arity);
        let rows = words.chunks(relation.arity.max(1));
        self.writes.set(id, rows.map(|row| (&row[..key], (!relation.omits(row)).then_some(row))));
    }

    /// Removes a fact that was inserted or stated in the program, and says whether it was there.
    /// A fact that rules derive goes only when its causes do.
    ///
    /// Any fact of a state can be removed, by the whole row or by its key alone. It goes in the next
    /// tick, whatever the rules write for that key. A row whose key has another value removes nothing.
    pub fn remove(&mut self, relation: &str, row: impl Serialize) -> Result<bool> {
        self.remove_found(relation, None, &row)
    }

    /// As [`Self::remove`], where the relation may have been looked up already.
    pub(super) fn remove_found(
        &mut self,
        relation: &str,
        target: Option<RelationId>,
        row: &impl Serialize,
    ) -> Result<bool> {
        self.collect_garbage();
        let mut row = HostRows::of(row, &mut self.values)?;
        let (catalog, width) = (self.catalog(), row.width());
        let keyed = |&id: &RelationId| {
            catalog.relations[id].is_state() && catalog.relations[id].key == Some(width)
        };
        let id = (target.map_or_else(|| catalog.resolve(relation, Some(width)), Ok))
            .or_else(|error| catalog.resolve(relation, None).ok().filter(keyed).ok_or(error))?;
        let width = if keyed(&id) { width } else { catalog.relations[id].arity };
        if self.admit(id, relation, width, &mut row)?.is_some() {
            return Ok(false);
        }
        let (relation, words) = (&self.program.0.catalog.relations[id], row.words);
        if !relation.is_state() {
            return Ok(self.given[id].contains(&words) && self.set_given(id, &words, false));
        }
        let (key, rest) = words[..width].split_at(relation.key.unwrap_or(width));
        let held = match self.writes.get(id, key) {
            Some(waiting) => waiting.map(|row| row[key.len()..relation.arity].to_vec()),
            None => self.value_of(id, key),
        };
        let there = held.as_ref().is_some_and(|held| held.starts_with(rest));
        if there || held.is_none() {
            self.writes.remove(id, key);
        }
        Ok(there)
    }

    /// What follows a key in the latest tick of a state.
    fn value_of(&mut self, id: RelationId, key: &[Word]) -> Option<Vec<Word>> {
        let (width, mut found) = (self.catalog().relations[id].arity - key.len(), None);
        let rest = match key {
            [] => self.tables[id].rows().clone(),
            _ => super::lookup::after(&mut self.tables[id], key).into(),
        };
        rest.for_each_row(|row| found = Some(row[..width].to_vec()));
        found
    }

    /// Removes all that [`remove`](Self::remove) can, as before handing in a frame's facts afresh.
    pub fn clear(&mut self, relation: &str) -> Result<()> {
        let id = self.catalog().resolve(relation, None)?;
        let relation = &self.program.0.catalog.relations[id];
        if relation.is_state() {
            let key = relation.key.unwrap_or(relation.arity);
            self.writes.remove_written(id);
            self.tables[id].rows().for_each_row(|row| _ = self.writes.remove(id, &row[..key]));
        } else {
            self.given[id] = self.given[id].emptied(self.given[id].groups()).into();
            self.given_mut(id);
        }
        Ok(())
    }

    /// Fits the latest row to a relation's first `width` columns. If a column refuses its value, it
    /// drops the row and says why.
    pub(super) fn admit(
        &mut self,
        id: RelationId,
        name: &str,
        width: usize,
        row: &mut HostRows,
    ) -> Result<Option<Diagnostic>> {
        if row.width() != width {
            return Err(wrong_width(name, width, row.width()));
        }
        let (start, words) = (row.start, &mut row.words);
        let relation = &self.program.0.catalog.relations[id];
        if !relation.columns.is_empty()
            && !relation.columns().take(width).eq(row.fields.iter().copied())
        {
            let columns: Vec<_> = relation.columns().take(width).collect();
            let order = arrange(&row.fields, &columns, "field").map_err(|mismatch| {
                Error::input(format!("cannot use this struct for `{relation}`: {mismatch}"))
            })?;
            if let Some(order) = order {
                let given = words.split_off(start);
                words.extend(order.into_iter().map(|at| given[at]));
            }
        }
        for (at, column) in (start..words.len()).zip(&relation.columns) {
            let Some(word) = column.admit(words[at], &mut self.values)? else {
                let refusal = Diagnostic::error(column.refusal(self.values.export(words[at])));
                let (source, span) = relation.declared_at.as_ref().expect("it has columns");
                let refusal =
                    suggest_member(refusal.at(source, *span), column, words[at], &self.values);
                words.truncate(start);
                return Ok(Some(refusal.note("the value comes from outside the rules")));
            };
            words[at] = word;
        }
        words.extend((width == 0).then_some(Word::ZERO));
        Ok(None)
    }

    /// Adds given rows one by one if they are few, and otherwise in bulk.
    fn add_given(&mut self, id: RelationId, words: &[Word]) {
        let (given, at) = (&self.given[id], self.program.0.stratum_of[id]);
        let (width, most) =
            (given.width(), self.maintenance.tolerance(at).unwrap_or(0).max(1 + given.len() / FEW));
        self.accounted[id] = true;
        if self.catalog().relations[id].is_timed() || words.len() / width > most {
            return self.given_mut(id).extend(words);
        }
        words.chunks(width).for_each(|row| _ = self.set_given(id, row, true));
    }

    /// Adds or removes one given row, and says whether that is a change.
    fn set_given(&mut self, id: RelationId, row: &[Word], added: bool) -> bool {
        self.accounted[id] = true;
        self.tables[id].settle_with(&mut self.given[id], &self.program.0.given[id]);
        let set = |rows: &mut Index| if added { rows.insert(row) } else { rows.remove(row) };
        let changed = Index::edit(&mut self.given[id], 1, set);
        if changed && !self.catalog().relations[id].is_timed() {
            let at = self.program.0.stratum_of[id];
            self.maintenance.make_stale(&self.program.0, at);
            self.maintenance
                .note_edit(at, (id, &self.given[id]), 1, |delta| delta.note(row, added));
            let hash = self.values.row_digest(row);
            self.sums[id] = self.sums[id]
                .map(|sum| sum.wrapping_add(if added { hash } else { hash.wrapping_neg() }));
        }
        changed
    }

    /// A relation's given facts, to change them in bulk.
    pub(super) fn given_mut(&mut self, id: RelationId) -> &mut Index {
        self.accounted[id] = true;
        if !self.catalog().relations[id].is_timed() {
            let at = self.program.0.stratum_of[id];
            self.maintenance.make_stale(&self.program.0, at);
            self.maintenance.forget(at);
            self.sums[id] = None;
            // A large table that shares the rows lets go of them, or they would be copied.
            if Arc::ptr_eq(self.tables[id].rows(), &self.given[id])
                && self.maintenance.largest_followed(id) < Some(self.given[id].len())
            {
                self.tables[id] = Relation::new(self.given[id].emptied(0));
                self.maintenance.publish(id, None);
            }
        }
        Index::edit(&mut self.given[id], usize::MAX, |_| ());
        Arc::make_mut(&mut self.given[id])
    }

    /// Gives the waiting edits of state to the tick that is about to be played.
    pub(crate) fn give_edits(&mut self) {
        self.writes.give(&self.program.0.catalog, &mut self.given);
    }
}
