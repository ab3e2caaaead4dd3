//! Loads a table into a declared relation, and checks its rows against the types and the key.

use super::World;
use crate::check::suggest_member;
use crate::layout::{cell, filled, headed, layout};
use crate::rule::RelationId;
use crate::{Diagnostic, Error, ErrorKind, Result, Tabular};
use rustc_hash::FxHashMap;

/// A table is given up after this many faulty rows.
const MOST_MISTAKES: usize = 20;

impl World {
    /// The declared relation that a table supplies. It may have more columns than that.
    pub(super) fn declared_for(&self, table: &dyn Tabular, arity: usize) -> Option<RelationId> {
        let catalog = self.catalog();
        let declared = |&id: &RelationId| !catalog.relations[id].columns.is_empty();
        match catalog.find(table.name(), arity) {
            Some(id) if declared(&id) => Some(id),
            Some(id) if catalog.relations[id].first_use.is_some() => None,
            _ => catalog
                .named()
                .filter(|(_, r)| r.name() == table.name())
                .map(|(id, _)| id)
                .find(declared),
        }
    }

    pub(super) fn load_declared(
        &mut self,
        id: RelationId,
        table: &dyn Tabular,
    ) -> Result<Vec<Diagnostic>> {
        let program = self.program.clone();
        let (relation, source) = (&program.0.catalog.relations[id], table.source());
        let headed = headed(table, &relation.columns);
        let table = headed.as_deref().unwrap_or(table);
        let header = table.header();
        let (mut order, mut found, mut words) = (None, Vec::new(), Vec::new());
        let mut keys = FxHashMap::default();
        let outcome = table.read(&mut |row| {
            let place = row.cells[0].span.to(row.cells[row.cells.len() - 1].span);
            if order.is_none() {
                let misfit = |cause| {
                    source.error(place, format!("this table does not fit `{relation}`: {cause}"))
                };
                let used = order.insert(layout(header, relation, row.cells.len()).map_err(misfit)?);
                let unused = (0..header.len()).filter(|&at| !used.contains(&Some(at)));
                found.extend(unused.map(|at| {
                    let message =
                        format!("`{relation}` has no column `{}`, so that is left out", header[at]);
                    source.warning(row.cells[at].span, message)
                }));
            }
            let start = words.len();
            for (&at, column) in order.iter().flatten().zip(&relation.columns) {
                let Some(at) = filled(row, at, column) else {
                    words.extend(column.default);
                    continue;
                };
                let value = cell(row, at, column, &self.values);
                let word = self.values.import(&value)?;
                match column.admit(word, &mut self.values)? {
                    Some(word) => words.push(word),
                    None => {
                        let refusal = source.error(row.cells[at].span, column.refusal(value));
                        found.push(suggest_member(refusal, column, word, &self.values));
                        words.truncate(start);
                        break;
                    }
                }
            }
            if let Some(key) =
                relation.key.filter(|_| words.len() > start && relation.mark.is_none())
            {
                let (other, there) =
                    *keys.entry(words[start..start + key].to_vec()).or_insert((start, place));
                let facts = [(other, there), (start, place)]
                    .map(|(start, place)| (&words[start..start + relation.arity], place));
                if facts[0].0 != facts[1].0 {
                    let facts = facts.map(|(row, place)| {
                        (row.to_vec(), format!("is at {}", source.place(place)))
                    });
                    found.push(relation.clash(facts, None, &self.values).at(source, place));
                }
            }
            let given_up = found.len() >= MOST_MISTAKES && !self.settings.lenient;
            if given_up {
                Error::check(std::mem::take(&mut found)).map(|warnings| found = warnings)
            } else {
                Ok(())
            }
        });
        let judge = |found: Diagnostic| match self.settings.lenient || found.is_warning() {
            true => found.tolerated(),
            false => found.kind(ErrorKind::Violation),
        };
        let others = outcome.unwrap_or_else(Error::into_diagnostics);
        let warnings =
            Error::check(found.into_iter().take(MOST_MISTAKES).map(judge).chain(others).collect())?;
        // For state these are writes like any rule's.
        match relation.parts() {
            Some(parts) => self.given_mut(parts.written).extend(&words),
            None => self.given_mut(id).extend(&relation.facts_among(&words)),
        }
        Ok(warnings)
    }
}
