//! Finds the constants in rules that were meant to match the roster, and cannot.
//!
//! Such a rule would hold for nobody, and a formula with a default would then give wrong shares
//! in silence. Only the files that were named are searched, not those that they include.

use crate::facts::Roster;
use crate::term::{self, Term, TermKind};
use crate::{Diagnostic, Error, Result, Source, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

/// Shows `visit` each atom or compound, and whether it is a whole clause.
fn each_atom(sources: &[Source], mut visit: impl FnMut(&Source, &str, &[Term], bool)) {
    for source in sources {
        let clauses = term::read(source).0;
        let mut pending: Vec<_> = clauses.iter().rev().map(|clause| (clause, true)).collect();
        while let Some((term, is_clause)) = pending.pop() {
            if let Some((name, arguments)) = term.as_atom() {
                visit(source, name, arguments, is_clause);
            }
            pending.extend(term.children().map(|child| (child, false)));
        }
    }
}

/// A column that the roster lacks is an error, and a name in another letter case a warning.
pub(super) fn find(roster: &Roster, sources: &[Source]) -> Result<Vec<Diagnostic>> {
    let tags =
        roster.columns().iter().flat_map(|c| roster.ids().flat_map(|id| c.values(id.index())));
    let tags =
        tags.filter_map(|tag| if let Value::Symbol(text) = tag { Some(&**text) } else { None });
    let texts: Vec<_> = roster.names().iter().map(String::as_str).chain(tags).collect();
    let exact: FxHashSet<_> = texts.iter().copied().chain(roster.column_names()).collect();
    let folded: FxHashMap<_, _> =
        texts.iter().rev().map(|&text| (text.to_lowercase(), text)).collect();
    let is_own = ["stat", "tag"].map(|name| defines(sources, name, 3));
    let (mut found, mut seen, mut told) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    each_atom(sources, |source, name, arguments, is_clause| {
        let read = ["stat", "tag"].iter().position(|&r| r == name && arguments.len() == 3);
        if let Some(read) = read.filter(|&read| !is_own[read])
            && let Some(wanted) = arguments[1].as_symbol()
        {
            let Some(column) = roster.columns().iter().find(|column| column.name == wanted) else {
                return found.push(roster.no_column(wanted).at(source, arguments[1].span));
            };
            let cells = roster.ids().flat_map(|id| column.values(id.index()));
            let written: Vec<_> = cells
                .filter_map(|v| if let Value::Symbol(t) = v { Some(&**t) } else { None })
                .collect();
            let problem = match arguments[2].as_symbol() {
                _ if read == 0 && !written.is_empty() && !column.has_numbers() => {
                    Some(format!("`{wanted}` holds text, which `tag/3` reads"))
                }
                _ if read == 0 && !written.is_empty() => {
                    let is_text = |id: &_| roster.tag(*id, wanted).is_some();
                    let name = roster.ids().find(is_text).map_or("", |id| roster.name(id));
                    Some(format!("the `{wanted}` of `{name}` is `{}`, not a number", written[0]))
                }
                _ if read == 1 && written.is_empty() && column.has_numbers() => {
                    Some(format!("`{wanted}` holds numbers, which `stat/3` reads"))
                }
                Some(text) if read == 1 && !written.contains(&text) => {
                    let warning =
                        Diagnostic::warning(format!("no entrant has `{text}` in `{wanted}`"));
                    let other_case =
                        written.iter().find(|t| t.to_lowercase() == text.to_lowercase());
                    let warning = match other_case {
                        Some(known) => warning.help(format!("write {}", Value::from(*known))),
                        None => warning.suggest(text, written),
                    };
                    return found.push(warning.at(source, arguments[2].span));
                }
                _ => two_spellings(&written).map(|[one, other]| {
                    format!(
                        "`{wanted}` has both `{one}` and `{other}`, which are different to rules"
                    )
                }),
            };
            found.extend(
                problem
                    .filter(|problem| told.insert(problem.clone()))
                    .map(|problem| source.warning(arguments[1].span, problem)),
            );
        }
        let constants =
            if is_clause { arguments } else { &arguments[..usize::from(read.is_some())] };
        for (text, span) in constants.iter().filter_map(|term| Some((term.as_symbol()?, term.span)))
        {
            if let Some(&known) = folded.get(&text.to_lowercase())
                && !exact.contains(text)
                && seen.insert(known)
            {
                let message = format!("`{text}` differs from the roster's `{known}` only in case");
                let help = format!("to match it, write {}", Value::from(known));
                found.push(source.warning(span, message).help(help));
            }
        }
    });
    found.sort_by(|a, b| a.reading_order().cmp(&b.reading_order()));
    Error::check(found)
}

/// Two texts that differ only in case, in the width of their letters, or by a full stop.
fn two_spellings<'a>(texts: &[&'a str]) -> Option<[&'a str; 2]> {
    let (mut first, mut seen) = (FxHashMap::default(), FxHashSet::default());
    texts.iter().filter(|&&text| seen.insert(text)).find_map(|&text| {
        let plain = String::from_iter(text.trim_end_matches('.').nfkc()).to_lowercase();
        Some([first.insert(plain, text)?, text])
    })
}

/// Whether the rules have a fact or a rule for a relation.
pub(super) fn defines(sources: &[Source], name: &str, arity: usize) -> bool {
    sources.iter().flat_map(|source| term::read(source).0).any(|clause| {
        let head = match &clause.kind {
            TermKind::Operator(":-", parts) if parts.len() == 2 => parts[0].as_atom(),
            _ => clause.as_atom(),
        };
        head.is_some_and(|(own, arguments)| own == name && arguments.len() == arity)
    })
}

/// The columns that `stat/3` is asked for by name.
pub(super) fn stats_read(sources: &[Source]) -> Vec<String> {
    let mut columns = Vec::new();
    each_atom(sources, |_, name, arguments, _| {
        if let ("stat", [_, column, _]) = (name, arguments) {
            columns.extend(column.as_symbol().map(str::to_owned));
        }
    });
    columns
}
