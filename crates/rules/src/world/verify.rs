//! Holds a relation that has just been derived to its key, or a constraint to having no match.
//!
//! Types need nothing here, since rules and edits test them on the way in. The exceptions are a
//! marked column, where only the values that stand count, and the result of additions.

use super::Derivation;
use super::lookup::after;
use crate::catalog::{Role, Signature};
use crate::rule::{Reg, RelationId};
use crate::store::{Index, Keys, Relation, Values, Word};
use crate::{Diagnostic, Result};
use std::ops::ControlFlow;

/// An error names so many of the additions that made a value.
const MOST_ADDITIONS: usize = 5;

impl Derivation<'_> {
    pub fn verify(&mut self, id: RelationId) -> Result<()> {
        let (program, tick) = (self.program, self.evaluator.tick);
        let relation = &program.catalog.relations[id];
        let Some((source, span)) = &relation.declared_at else { return Ok(()) };
        let rows = self.evaluator.tables[id].rows().clone();
        if matches!(relation.role, Role::Constraint) && !rows.is_empty() {
            return self.evaluator.notes.violation(
                broken(relation, &rows, tick, self.evaluator.values).at(source, *span),
                self.settings,
            );
        }
        if let Some(at) = relation.tested_late() {
            let (column, mut misfits) = (&relation.columns[at], Vec::new());
            rows.for_each_row(|row| {
                let value = self.evaluator.values.view(row[at]);
                if column.kind.admit(value, self.evaluator.values) != Some(value) {
                    misfits.push(row.to_vec());
                }
            });
            misfits.sort_unstable_by(|a, b| self.evaluator.values.compare_rows(a, b));
            for row in misfits {
                let refusal =
                    Diagnostic::error(column.refusal(self.evaluator.values.export(row[at])));
                let fact = relation.show(&row, tick, self.evaluator.values);
                let error = match relation.role {
                    Role::Total(state) => {
                        let error = refusal.note(format!("the additions come to `{fact}`"));
                        self.blame_additions(error, state, &row[..at])?
                    }
                    _ => refusal.note(format!("`{fact}` {}", self.origin(id, &row)?.0)),
                };
                self.evaluator.notes.violation(error.at(source, *span), self.settings)?;
                self.drop_row(id, &row);
            }
        }
        // What a state carries had one value already, and a write replaces it.
        let Some(key) = relation.key.filter(|_| !relation.is_state()) else { return Ok(()) };
        let silenced = match relation.role {
            Role::Part(state) => program.catalog.relations[state]
                .parts()
                .map(|parts| self.given[parts.touched].clone()),
            _ => None,
        };
        let rows = self.evaluator.tables[id].rows().clone();
        let mut reported = false;
        for group in clashes(&rows, key, self.evaluator.values) {
            let shared = if key == 0 { &[Word::ZERO] } else { &group[0][..key] };
            if !silenced.as_ref().is_some_and(|keys| keys.contains(shared))
                && !std::mem::replace(&mut reported, true)
            {
                let (first, second) = (self.origin(id, &group[0])?, self.origin(id, &group[1])?);
                let error = relation.clash(
                    [(group[0].clone(), first.0), (group[1].clone(), second.0)],
                    tick,
                    self.evaluator.values,
                );
                let (source, span) = second.1.or(first.1).unwrap_or((source.clone(), *span));
                self.evaluator.notes.violation(error.at(&source, span), self.settings)?;
            }
            group[1..].iter().for_each(|row| self.drop_row(id, row));
        }
        Ok(())
    }

    /// Names the first additions to a key of a state, and gives the error the place of the first.
    fn blame_additions(
        &mut self,
        mut error: Diagnostic,
        state: RelationId,
        key: &[Word],
    ) -> Result<Diagnostic> {
        let (program, tick) = (self.program, self.evaluator.tick);
        let counter = program.catalog.relations[state].parts().and_then(|parts| parts.counter);
        let added = counter.expect("it has a total").added;
        let mut rows = sorted(self.evaluator.tables[added].rows(), self.evaluator.values);
        rows.retain(|row| row.starts_with(key));
        for row in rows.iter().take(MOST_ADDITIONS) {
            let (origin, place) = self.origin(added, row)?;
            let addition = program.catalog.relations[added].show(row, tick, self.evaluator.values);
            error = error.note(format!("`{addition}` {origin}"));
            if let Some((source, span)) = place {
                error = error.at(&source, span);
            }
        }
        if rows.len() > MOST_ADDITIONS {
            error = error.note(format!("there are {} in all", rows.len()));
        }
        Ok(error.help("let the rule's body test that the result fits, or widen the column's type"))
    }

    /// Whether rows that were just added to a relation are sure to break nothing that it declares.
    pub fn admits(&mut self, id: RelationId, added: &Index) -> bool {
        let (relation, table) =
            (&self.program.catalog.relations[id], &mut self.evaluator.tables[id]);
        let mut sound = true;
        if let Some(at) = relation.tested_late() {
            let column = &relation.columns[at];
            added.for_each_row(|row| {
                sound &= column
                    .kind
                    .admit(self.evaluator.values.view(row[at]), self.evaluator.values)
                    .is_some()
            });
        }
        match relation.key.filter(|_| !relation.is_state()) {
            None => {}
            Some(0) => sound &= table.len() <= 1,
            Some(key) if key + 1 == relation.arity && added.leaf() == key => {
                sound &= table.len() == table.rows().groups()
            }
            Some(key) => added.for_each_row(|row| sound &= after(table, &row[..key]).len() == 1),
        }
        sound
    }

    fn drop_row(&mut self, id: RelationId, row: &[Word]) {
        let empty = Relation::new(Index::default());
        let mut rows = std::mem::replace(&mut self.evaluator.tables[id], empty).rows().clone();
        std::sync::Arc::make_mut(&mut rows).remove(row);
        self.evaluator.tables[id] = Relation::new(rows);
    }

    /// Where a fact of the relation being derived comes from, in words and as a place.
    fn origin(
        &mut self,
        id: RelationId,
        row: &[Word],
    ) -> Result<(String, Option<(crate::Source, crate::term::Span)>)> {
        let (program, tick) = (self.program, self.evaluator.tick);
        if self.given[id].contains(row) {
            return Ok(match program.stated(id, tick, row) {
                Some(fact) => (
                    format!("is stated at {}", fact.source.place(fact.span)),
                    Some((fact.source.clone(), fact.span)),
                ),
                None => ("was inserted, or loaded from a table".to_owned(), None),
            });
        }
        let rules = program.strata[program.stratum_of[id]].rules.iter();
        for rule in rules.filter(|rule| rule.head.relation == id) {
            let (clause, Some(given)) = (&rule.clause, rule.unify(row, tick)) else { continue };
            let mut shown: Vec<Reg> =
                rule.body.iter().flat_map(|literal| &literal.regs).copied().collect();
            shown.retain(|&reg| {
                clause.registers[reg].name.as_ref().is_some_and(|name| !name.starts_with('_'))
            });
            let columns = &rule.head.args[..program.catalog.relations[id].shown_arity()];
            shown.retain(|reg| !columns.contains(reg));
            shown.sort_unstable();
            shown.dedup();
            let evaluator = &mut self.evaluator;
            let known: Vec<_> = given.iter().map(|&(reg, _)| reg).collect();
            let plan = evaluator.plan_matches(clause, rule.body.iter().collect(), &known, &[]);
            let mut least: Option<Vec<Word>> = None;
            evaluator.matches(&plan, clause, &given, |found| {
                let words: Vec<_> = shown.iter().map(|&reg| found.regs[reg]).collect();
                least.take_if(|least| found.values.compare_rows(&words, least).is_lt());
                least.get_or_insert(words);
                ControlFlow::Continue(())
            })?;
            if let Some(words) = least {
                let names = shown.iter().filter_map(|&reg| clause.registers[reg].name.as_deref());
                let values = bindings(names, &words, self.evaluator.values);
                let text = format!(
                    "comes from {}{}{values}",
                    clause.place(),
                    if values.is_empty() { "" } else { ", with " }
                );
                return Ok((text, Some((clause.source.clone(), clause.head_span))));
            }
        }
        Ok(("is derived".to_owned(), None))
    }
}

/// `U = rat, H = 21`
fn bindings<'a>(names: impl Iterator<Item = &'a str>, words: &[Word], values: &Values) -> String {
    let pairs = names.zip(words).map(|(name, &word)| format!("{name} = {}", values.export(word)));
    pairs.collect::<Vec<_>>().join(", ")
}

/// The error for a constraint that has these matches.
fn broken(constraint: &Signature, rows: &Index, tick: Option<u64>, values: &Values) -> Diagnostic {
    let when = tick.map(|tick| format!(" at tick {tick}")).unwrap_or_default();
    let first = bindings(constraint.columns(), &sorted(rows, values)[0], values);
    let with = if first.is_empty() { String::new() } else { format!(", with {first}") };
    let error = Diagnostic::error(format!("this must never hold, but it does{when}{with}"));
    match rows.len() {
        1 => error,
        count => error.note(format!("it holds in {count} ways")),
    }
}

fn sorted(rows: &Index, values: &Values) -> Vec<Vec<Word>> {
    let mut all = Vec::new();
    rows.for_each_row(|row| all.push(row.to_vec()));
    all.sort_unstable_by(|a, b| values.compare_rows(a, b));
    all
}

/// The groups of rows that share their first `key` columns, all in the total order.
pub(super) fn clashes(rows: &Index, key: usize, values: &Values) -> Vec<Vec<Vec<Word>>> {
    let distinct = if rows.leaf() == key && key + 1 == rows.width() {
        rows.groups()
    } else {
        let mut keys = Keys::new(key);
        rows.for_each_row(|row| _ = keys.insert(&row[..key]));
        keys.len()
    };
    if distinct == rows.len() {
        return Vec::new();
    }
    let all = sorted(rows, values);
    all.chunk_by(|a, b| a[..key] == b[..key])
        .filter(|group| group.len() > 1)
        .map(<[_]>::to_vec)
        .collect()
}
