//! What can be written next. The clause at the cursor is unfinished, so this reads its tokens.

use super::index::{Index, Name, Role};
use crate::Value;
use crate::game::RESERVED;
use crate::lang::{Program, libraries};
use crate::term::{KEYWORDS, Span, tokens};
use serde::Serialize;
use std::collections::BTreeSet;

/// The directives that have no grammar of their own.
const DIRECTIVES: [&str; 6] = ["include", "input", "facts", "grid", "dynamic", "hidden"];

/// What a [`Completion`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "each is its own word")]
pub enum CompletionKind {
    Column,
    Variable,
    Relation,
    Function,
    Predicate,
    Library,
    Directive,
}

/// Something that can be written at a point, in place of the word that is being typed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Completion {
    /// What it is. They come sorted by this, the likeliest first.
    pub kind: CompletionKind,
    /// Its name.
    pub label: String,
    /// What to write, such as `hp[n]` or `cost: `.
    pub text: String,
    /// Its columns or arguments.
    pub detail: String,
}

fn offer(kind: CompletionKind, name: &str, ending: &str, detail: impl Into<String>) -> Completion {
    let is_bare = match kind {
        CompletionKind::Relation | CompletionKind::Function | CompletionKind::Predicate => false,
        _ => name.chars().all(|c| c.is_alphanumeric() || c == '_'),
    };
    let spelt = if is_bare { name.into() } else { Value::from(name).to_string() };
    Completion { kind, label: name.into(), text: spelt + ending, detail: detail.into() }
}

fn arguments(arity: usize) -> String {
    format!("/{arity}")
}

/// The completions at the end of a text.
pub(super) fn after(text: &str, index: &Index, program: &Program) -> Vec<Completion> {
    use CompletionKind::*;
    let text = text.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
    // One more letter is a token of its own, unless a comment or a quote is open.
    let probe = format!("{text}a");
    let mut all = Vec::from_iter(tokens(&probe, Span::new(0, probe.len())));
    if all.pop().is_none_or(|last| last.start as usize != text.len()) {
        return Vec::new();
    }
    let word = |span: &Span| &text[span.start as usize..span.end as usize];
    let ends = |span: &Span| {
        word(span) == "." && text[span.end as usize..].starts_with(char::is_whitespace)
    };
    let clause =
        Vec::from_iter(all[all.iter().rposition(ends).map_or(0, |at| at + 1)..].iter().map(word));
    let mut found = match clause[..] {
        [":-"] => {
            KEYWORDS.iter().chain(&DIRECTIVES).map(|it| offer(Directive, it, "", "")).collect()
        }
        [.., "library", "("] => libraries().iter().map(|it| offer(Library, it, "", "")).collect(),
        [":-", "include" | "use_module", "("] => libraries()
            .iter()
            .map(|it| format!("library({it})"))
            .map(|it| Completion { text: it.clone(), ..offer(Library, &it, "", "") })
            .collect(),
        _ => names(&clause, index, program),
    };
    found.sort();
    found.dedup_by(|a, b| (a.kind, &a.text, &a.detail) == (b.kind, &b.text, &b.detail));
    found
}

fn names(clause: &[&str], index: &Index, program: &Program) -> Vec<Completion> {
    use CompletionKind::*;
    let variables = clause.iter().filter(|it| it.starts_with(char::is_uppercase));
    let mut found = Vec::from_iter(variables.map(|it| offer(Variable, it, "", "")));
    if matches!(clause.last(), Some(&"(" | &",")) {
        let columns = open_atom(clause)
            .into_iter()
            .flat_map(|name| index.named(name))
            .flat_map(|it| &it.1.columns);
        found.extend(columns.map(|it| offer(Column, it, ": ", "")));
    }
    let tick = |is_timed| if is_timed { "[n]" } else { "" };
    let relation = |name: &str, is_timed, detail| offer(Relation, name, tick(is_timed), detail);
    // The rules' own called relations and functions have signatures too, but come from the index.
    let own =
        index.uses.iter().filter(|it| it.role != Role::Reads).filter_map(|it| match &it.name {
            Name::Relation(name, _) | Name::Function(name, _) => Some(&**name),
            _ => None,
        });
    let (own, signatures) = (BTreeSet::from_iter(own), program.predicates());
    let split = signatures.iter().map(|it| it.split_at(it.find(['(', '[']).unwrap_or(it.len())));
    let predicates = Vec::from_iter(split.filter(|it| !own.contains(it.0.trim_matches('\''))));
    found.extend(predicates.iter().map(|(name, rest)| offer(Predicate, name, "", *rest)));
    for ((name, arity), shape) in &index.relations {
        let detail = match &shape.columns[..] {
            [] => arguments(*arity),
            columns => format!("({})", columns.join(", ")),
        };
        if predicates.iter().all(|it| it.0 != name) {
            found.push(relation(name, shape.is_timed, detail));
        }
    }
    let others = program.relations().map(|it| (it.name(), it.arity(), it.is_timed()));
    for (name, arity, is_timed) in others.chain(RESERVED.map(|it| (it.0, it.1, true))) {
        let is_function = arity > 0 && index.functions.contains_key(&(name.into(), arity - 1));
        if !is_function && !index.relations.contains_key(&(name.into(), arity)) {
            found.push(relation(name, is_timed, arguments(arity)));
        }
    }
    let own = index
        .functions
        .iter()
        .map(|((name, arity), is_timed)| offer(Function, name, tick(*is_timed), arguments(*arity)));
    found.extend(own.chain(
        program.arithmetic().map(|(name, arity)| offer(Function, name, "", arguments(arity))),
    ));
    found
}

/// The name before the innermost bracket that is still open.
fn open_atom<'a>(clause: &[&'a str]) -> Option<&'a str> {
    let mut depth = 0;
    let at = clause.iter().rposition(|token| {
        depth +=
            i32::from([")", "]", "}"].contains(token)) - i32::from(["(", "[", "{"].contains(token));
        depth < 0
    })?;
    match clause[..=at] {
        [.., "]", "("] => clause[..clause[..at].iter().rposition(|it| *it == "[")?].last().copied(),
        [.., name, "("] => Some(name),
        _ => None,
    }
}
