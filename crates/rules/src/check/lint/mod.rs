//! Warnings about what is legal but probably a slip.

mod kinds;
mod values;

pub(super) use values::{Findings, review};

use crate::Diagnostic;
use crate::catalog::Catalog;
use crate::column::{Column, Type};
use crate::rule::{RelationId, Rule};
use crate::store::{Values, View, Word};
use crate::term::Mend;
use crate::vocabulary::{CLAMP, Operator};
use std::collections::BTreeMap;

/// A suggestion looks at every name, so only this many warnings or errors in a row get one.
pub(super) const SUGGESTIONS: usize = 100;

/// Adds a warning if a relation is read but the program neither defines nor declares it.
pub(crate) fn undefined(catalog: &Catalog, id: RelationId, warnings: &mut Vec<Diagnostic>) {
    let relation = &catalog.relations[id];
    let undefined = !relation.defined && relation.earlier.is_none();
    let Some((source, span)) = relation.first_use.as_ref().filter(|_| undefined) else { return };
    let mut warning =
        source.warning(*span, format!("nothing defines `{relation}`, so it is empty"));
    if warnings.len() < SUGGESTIONS {
        let defined = |other: RelationId| catalog.relations[other].defined;
        warning = catalog.suggest(warning, &relation.name, Some(relation.arity), defined);
    }
    if catalog.instead_of(&relation.name, relation.arity).is_none() {
        warning =
            warning.note(format!("if its facts come from outside, say `:- dynamic {relation}.`"));
    }
    warnings.push(warning);
}

/// Whether this is a function of `library(math)`.
pub(super) fn is_math(name: &str, arity: usize) -> bool {
    (name, arity) == CLAMP || Operator::named(name, arity).is_some_and(Operator::needs_math)
}

/// Adds the value of a column's list that is nearest to one that it refuses.
pub(crate) fn suggest_member(
    found: Diagnostic,
    column: &Column,
    word: Word,
    values: &Values,
) -> Diagnostic {
    let text =
        |&word: &Word| if let View::Symbol(text) = values.view(word) { Some(text) } else { None };
    match (&column.kind, text(&word)) {
        (Type::OneOf(members), Some(written)) => {
            found.suggest(written, members.iter().filter_map(text))
        }
        _ => found,
    }
}

/// A warning for each variable that is written only once.
pub(crate) fn singletons<'a>(rules: impl Iterator<Item = &'a Rule>) -> Vec<Diagnostic> {
    let clauses: BTreeMap<_, _> = rules.map(|rule| (rule.clause.number, &rule.clause)).collect();
    let mut warnings = Vec::new();
    for clause in clauses.values() {
        let mut uses = vec![0; clause.registers.len()];
        clause.mentions.iter().for_each(|&(_, reg)| uses[reg] += 1);
        for &(span, reg) in clause.mentions.iter().filter(|&&(_, reg)| uses[reg] == 1) {
            if let Some(name) = clause.registers[reg].name.as_ref().filter(|n| !n.starts_with('_'))
            {
                let warning = clause.source.warning(span, format!("`{name}` is used only once"));
                let mend = Mend::Respell { written: name.to_string(), meant: "_".into() };
                warnings.push(
                    warning.mend(format!("write `_` or `_{name}` if any value will do"), mend),
                );
            }
        }
    }
    warnings
}
