//! Loads a table into a declared relation: its header finds the columns, and their types read the cells.

use super::World;
use crate::check::suggest_member;
use crate::column::{Column, Type};
use crate::convert::{arrange, same_label};
use crate::rule::RelationId;
use crate::store::{View, Word};
use crate::term::Row;
use crate::{Diagnostic, Error, ErrorKind, Result, Tabular, Value};
use rustc_hash::FxHashMap;
use std::sync::Arc;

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
        let titled = titled(table, &relation.columns);
        let table = titled.as_deref().unwrap_or(table);
        let names: Vec<_> = relation.columns().collect();
        let (mut order, mut found, mut words) = (None, Vec::new(), Vec::new());
        let mut keys = FxHashMap::default();
        let outcome = table.read(&mut |row| {
            let place = row.cells[0].span.to(row.cells[row.cells.len() - 1].span);
            if order.is_none() {
                // A first row that names all the columns without a default is a header, even unannounced.
                let cells: Vec<_> = row.cells.iter().map(|cell| cell.text.to_string()).collect();
                let unannounced =
                    table.header().is_empty() && by_name(&cells, &relation.columns).is_some();
                let header = if unannounced { &cells } else { table.header() };
                let misfit = |cause| {
                    source.error(place, format!("this table does not fit `{relation}`: {cause}"))
                };
                let placed =
                    || Ok(positions(header, &names, cells.len())?.into_iter().map(Some).collect());
                order = Some(
                    by_name(header, &relation.columns)
                        .map_or_else(placed, Ok)
                        .map_err(|it: String| misfit(it))?,
                );
                let unused = (0..header.len())
                    .filter(|at| order.iter().flatten().all(|used| *used != Some(*at)));
                found.extend(unused.map(|at| {
                    let message =
                        format!("`{relation}` has no column `{}`, so that is left out", header[at]);
                    source.warning(row.cells[at].span, message)
                }));
                if unannounced {
                    return Ok(());
                }
            }
            let start = words.len();
            for (&at, column) in order.iter().flatten().zip(&relation.columns) {
                let Some(at) =
                    at.filter(|&at| column.default.is_none() || !row.cells[at].text.is_empty())
                else {
                    words.extend(column.default);
                    continue;
                };
                let value = self.cell(row, at, column);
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
                    .map(|(start, place)| (&words[start..start + names.len()], place));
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

    /// A cell's value. It is text if its column takes that text, and otherwise a number if it is one.
    fn cell(&self, row: &mut Row, at: usize, column: &Column) -> Value {
        let text = row.cells[at].text.clone();
        let as_text = || Value::from(&*text);
        match column.kind {
            Type::Any => row.number(at).unwrap_or_else(as_text),
            _ if column.kind.admit(View::Symbol(&text), &self.values).is_some() => as_text(),
            // Here `007` and `1e3` are numbers, whatever other columns make of them.
            _ => (row.declared_number(at).or_else(|| text.parse().ok().map(Value::Int)))
                .or_else(|| {
                    text.parse().ok().filter(|float: &f64| float.is_finite()).map(Value::Float)
                })
                .map_or_else(as_text, |number| whole(number, column)),
        }
    }
}

/// A data frame saves the integers of a column with gaps as `3.0`.
fn whole(number: Value, column: &Column) -> Value {
    match number {
        Value::Float(float)
            if matches!(column.kind, Type::Int | Type::Range(..)) && float.fract() == 0.0 =>
        {
            Word::small(float as i64).map_or(number, |_| Value::Int(float as i64))
        }
        _ => number,
    }
}

/// The table without its title, if the row below that names the columns.
pub(crate) fn titled(table: &dyn Tabular, columns: &[Arc<Column>]) -> Option<Box<dyn Tabular>> {
    table.below_title().filter(|table| by_name(table.header(), columns).is_some())
}

/// Where a header has each column, if it names some and lacks none but those with a default. One of
/// full width that lacks a name goes by position instead.
pub(crate) fn by_name(header: &[String], columns: &[Arc<Column>]) -> Option<Vec<Option<usize>>> {
    let place = |column: &Arc<Column>| header.iter().position(|it| same_label(it, &column.name));
    let places: Vec<_> = columns.iter().map(place).collect();
    let is_enough = places.iter().zip(columns).all(|(at, it)| at.is_some() || it.default.is_some());
    let named = places.iter().flatten().count();
    (is_enough && named > 0 && (named == columns.len() || header.len() != columns.len()))
        .then_some(places)
}

/// For each declared column, its position in a table of this width and header.
fn positions(header: &[String], names: &[&str], width: usize) -> Result<Vec<usize>, String> {
    match arrange(header, names, "heading").map_err(|mismatch| mismatch.to_string())? {
        Some(order) => Ok(order),
        None if width == names.len() => Ok((0..width).collect()),
        None => Err(format!("it has {width} columns, and no header with `{}`", names.join("`, `"))),
    }
}
