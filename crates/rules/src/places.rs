//! Finds where one column of a fact is written, in rules or in a table, so that it can be changed there.

use crate::column::{Column, Type};
use crate::layout::{cell, filled, headed, layout};
use crate::term::{Row, Span, TermKind, read_goal};
use crate::{Program, Result, Source, Tabular, Value};

impl Program {
    /// Each place where the rules state a fact, without a tick or for tick 0, with the text that
    /// gives a column the value `new` there.
    #[doc(hidden)]
    pub fn restated(
        &self,
        (name, row): (&str, &[Value]),
        column: usize,
        new: &Value,
    ) -> Vec<(Source, Span, String)> {
        let Some((id, relation)) = self.find(name, row.len()) else { return Vec::new() };
        let written = relation.parts().map_or(id.0, |parts| parts.written);
        let own = self.0.all_stated().filter(|fact| {
            let values = fact.row.iter().map(|&word| self.0.values.export(word));
            fact.relation == written
                && fact.tick.unwrap_or(0) == 0
                && values.eq(row.iter().cloned())
        });
        let restated = own.filter_map(|fact| {
            let text = Source::from(fact.source.slice(fact.span));
            let term = read_goal(&text).ok()?;
            let mut atom = if let TermKind::Timed(atom, _) = term.kind { *atom } else { term };
            // A table's rows of state have the place of its directive.
            let end = atom.as_atom().filter(|it| it.0 == name)?.1.last()?.span.end;
            self.arrange_columns(&text, &mut atom).ok()?;
            let written = atom.children().nth(column);
            let (span, new) = match written.filter(|it| !matches!(it.kind, TermKind::Variable(_))) {
                Some(arg) => (arg.span, new.to_string()),
                None => {
                    let label = Value::from(relation.columns().nth(column)?);
                    (Span { start: end, end }, format!(", {label}: {new}"))
                }
            };
            let start = fact.span.start;
            Some((
                fact.source.clone(),
                Span { start: start + span.start, end: start + span.end },
                new,
            ))
        });
        restated.collect()
    }

    /// The cells of a table that hold one column of a fact, and whether that column has decimal commas.
    #[doc(hidden)]
    pub fn cells_in(
        &self,
        table: &dyn Tabular,
        (name, fact): (&str, &[Value]),
        column: usize,
    ) -> Result<(Vec<Span>, bool)> {
        let Some((_, relation)) = self.find(name, fact.len()).filter(|_| table.name() == name)
        else {
            return Ok(Default::default());
        };
        let headed = headed(table, &relation.columns);
        let table = headed.as_deref().unwrap_or(table);
        let Ok(order) = layout(table.header(), relation, table.arity().unwrap_or(0)) else {
            return Ok(Default::default());
        };
        let (values, undeclared) = (&self.0.values, Column::plain(String::new()));
        let holds = |row: &mut Row, at: Option<usize>, column: usize| {
            let declared = relation.columns.get(column).map_or(&undeclared, |it| it);
            let value = &fact[column];
            let Some(at) = filled(row, at, declared) else {
                return declared.default.is_some_and(|word| values.export(word) == *value);
            };
            // A column of floats takes `3` as `3.0`.
            match (cell(row, at, declared, values), &declared.kind, value) {
                (Value::Int(int), Type::Float, Value::Float(float)) => int as f64 == *float,
                (read, ..) => read == *value,
            }
        };
        let (mut found, mut all, mut has_commas) = (Vec::new(), Vec::new(), false);
        table.read(&mut |row| {
            let cell = order[column].map(|at| &row.cells[at]);
            has_commas |= cell.is_some_and(|cell| cell.text.contains(','));
            let span = cell.map(|cell| cell.span);
            all.extend(row.cells.iter().filter(|cell| !cell.text.is_empty()).map(|cell| cell.span));
            if order.iter().enumerate().all(|(column, &at)| holds(row, at, column)) {
                found.push(span.ok_or_else(|| {
                    let label = relation.columns().nth(column).unwrap_or_default();
                    let message = format!("this table has no column `{label}` to change");
                    table
                        .source()
                        .error(row.cells[0].span, message)
                        .help("add it; its cells may be empty")
                })?);
            }
            Ok(())
        })?;
        if let Some(&span) =
            found.iter().find(|&span| all.iter().filter(|it| *it == span).count() > 1)
        {
            let error =
                table.source().error(span, "this cell is merged, so it cannot change alone");
            return Err(error.help("unmerge it").into());
        }
        Ok((found, has_commas))
    }
}
