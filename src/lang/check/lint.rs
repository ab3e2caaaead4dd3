//! Warnings about what is legal but probably a slip.

use crate::Diagnostic;
use crate::lang::catalog::Catalog;
use crate::lang::rule::{RelationId, Rule};
use std::collections::BTreeMap;

/// A warning if a relation is read but the program neither defines nor declares it.
pub(in crate::lang) fn undefined(catalog: &Catalog, id: RelationId) -> Option<Diagnostic> {
    let relation = &catalog.relations[id];
    let (source, span) = relation.first_use.as_ref()?;
    if relation.defined || relation.earlier.is_some() {
        return None;
    }
    let warning = source.warning(*span, format!("nothing defines `{relation}`, so it is empty"));
    let defined = |other: RelationId| catalog.relations[other].defined;
    let warning = catalog.suggest(warning, &relation.name, Some(relation.arity), defined);
    Some(warning.note(format!("if its facts come from outside, say `:- dynamic {relation}.`")))
}

/// A warning for each variable that is written only once.
pub(in crate::lang) fn singletons<'a>(rules: impl Iterator<Item = &'a Rule>) -> Vec<Diagnostic> {
    let clauses: BTreeMap<_, _> = rules.map(|rule| (rule.clause.number, &rule.clause)).collect();
    let mut warnings = Vec::new();
    for clause in clauses.values() {
        let mut uses = vec![0; clause.registers.len()];
        clause.mentions.iter().for_each(|&(_, reg)| uses[reg] += 1);
        for &(span, reg) in clause.mentions.iter().filter(|&&(_, reg)| uses[reg] == 1) {
            if let Some(name) = clause.registers[reg].name.as_ref().filter(|n| !n.starts_with('_'))
            {
                let warning = clause.source.warning(span, format!("`{name}` is used only once"));
                warnings.push(warning.help(format!("write `_` or `_{name}` if any value will do")));
            }
        }
    }
    warnings
}
