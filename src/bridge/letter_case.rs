//! Finds data that spells a name of the facts in another letter case.
//!
//! A variable's value is matched exactly, so such a name joins with nothing. The data is searched,
//! and not the calls, because a join may run either way round.

use crate::facts::Facts;
use crate::lang::Tabular;
use crate::table::Table;
use crate::term::{self, Term};
use crate::{Diagnostic, Error, Source};

/// How many rows of a table are searched. A way of writing names shows well before that.
const MOST_ROWS: usize = 10_000;

/// A warning for each table, and each file of rules and facts, that has such a name.
pub(crate) fn case_warnings(
    facts: &Facts,
    sources: &[Source],
    tables: &[Table],
) -> Vec<Diagnostic> {
    let in_sources = sources.iter().filter_map(|source| {
        let (clauses, _) = term::read(source);
        let mut arguments = clauses.iter().filter_map(Term::as_atom).flat_map(|(_, args)| args);
        arguments.find_map(|argument| in_term(facts, source, argument))
    });
    in_sources.chain(tables.iter().filter_map(|table| in_table(facts, table))).collect()
}

fn in_term(facts: &Facts, source: &Source, term: &Term) -> Option<Diagnostic> {
    match term.as_symbol() {
        Some(name) => Some(warning(facts, name, "")?.at(source, term.span)),
        None => term.children().find_map(|child| in_term(facts, source, child)),
    }
}

fn in_table(facts: &Facts, table: &Table) -> Option<Diagnostic> {
    let (place, mut found, mut rows) = (format!(" in the table `{}`", table.name()), None, 0);
    // The error only ends the search. A table's own mistakes are reported when it is loaded.
    let _ = table.read(&mut |row| {
        found = row.cells.iter().find_map(|cell| warning(facts, &cell.text, &place));
        rows += 1;
        if found.is_some() || rows == MOST_ROWS { Err(Error::input("")) } else { Ok(()) }
    });
    found
}

fn warning(facts: &Facts, name: &str, place: &str) -> Option<Diagnostic> {
    let chart = facts.chart();
    let matches = [
        facts.get_species(name).map(|id| ("species", &*facts[id].name)),
        facts.get_trainer(name).map(|id| ("trainer", &*facts[id].name)),
        chart.get_type(name).map(|id| ("type", chart.name(id))),
    ];
    let mut matches = matches.into_iter().flatten();
    let (noun, known) = matches.clone().next().filter(|_| matches.all(|m| m.1 != name))?;
    let message = format!("`{name}`{place} differs from the {noun} `{known}` only in case");
    let help = format!("a variable's value is matched exactly; to join the two, write `{known}`");
    Some(Diagnostic::warning(message).help(help))
}
