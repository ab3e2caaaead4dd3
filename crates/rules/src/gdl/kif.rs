//! Reads KIF, the bracketed text of GDL, into terms. What they mean is left to the translation.
//!
//! Names are folded to lower case. Each is a quoted symbol, so none can be the tick or a function.

use crate::term::{MAX_DEPTH, Span, Term, TermKind};
use crate::{Diagnostic, ErrorKind, Source};

/// The sentences of a text, and its mistakes. A sentence that has one is left out.
pub(super) fn read(source: &Source) -> (Vec<Term>, Vec<Diagnostic>) {
    let (mut sentences, mut mistakes) = (Vec::new(), Vec::new());
    // Each open bracket with what follows it so far, and the mistakes before the outermost.
    let (mut open, mut known) = (Vec::<(Span, Vec<Term>)>::new(), 0);
    for span in tokens(source.text()) {
        known = if open.is_empty() { mistakes.len() } else { known };
        let term = match source.slice(span) {
            "(" if open.len() == MAX_DEPTH / 2 => {
                mistakes.push(too_deep(source, span));
                return (sentences, mistakes);
            }
            "(" => {
                open.push((span, Vec::new()));
                continue;
            }
            ")" => match open.pop() {
                Some((start, items)) => list(source, start.to(span), items, &mut mistakes),
                None => {
                    mistakes.push(source.error(span, "this `)` closes nothing"));
                    continue;
                }
            },
            ":-" => {
                let error =
                    source.error(span, "this file is in KIF, whose rules are `(<= HEAD BODY…)`");
                return (Vec::new(), vec![error]);
            }
            text => word(text, span),
        };
        match open.last_mut() {
            Some((_, items)) => items.push(term),
            None => sentences.extend((mistakes.len() == known).then_some(term)),
        }
    }
    mistakes.extend(open.first().map(|(span, _)| source.error(*span, "this `(` is never closed")));
    (sentences, mistakes)
}

/// The brackets and words of a text, without its comments.
fn tokens(text: &str) -> impl Iterator<Item = Span> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = text[at..].trim_start();
            let start = text.len() - rest.len();
            let length = match rest.chars().next()? {
                ';' => rest.find(['\n', '\r']),
                '(' | ')' => Some(1),
                _ => rest.find(|c: char| c.is_whitespace() || "();".contains(c)),
            };
            at = start + length.unwrap_or(rest.len());
            if !rest.starts_with(';') {
                return Some(Span::new(start, at));
            }
        }
    })
}

/// Whether a text in GDL is in KIF, where no `(` or `.` clings to the name before it.
pub(super) fn is_prefix(source: &Source) -> bool {
    let mut tokens = tokens(source.text());
    let (first, second) = (tokens.next().unwrap_or_default(), tokens.next());
    let (word, next) = (source.slice(first), second.map_or("", |span| source.slice(span)));
    let clings = next == "(" && second.is_some_and(|span| span.start == first.end);
    word == "(" || !(clings || word.contains(['%', '/', '.', ':']) || next.starts_with(":-"))
}

/// Whether a text starts with a bracket and has a `(role NAME)`, as only KIF does.
pub(super) fn is_game(source: &Source) -> bool {
    // This is asked for each clause, and a line of other rules may be the whole file.
    if !source.text().trim_start().starts_with(['(', ';']) {
        return false;
    }
    let mut words = tokens(source.text()).map(|span| source.slice(span)).peekable();
    let mut last = [""; 4];
    words.peek() == Some(&"(")
        && words.any(|word| {
            last = [last[1], last[2], last[3], word];
            matches!(last, ["(", role, _, ")"] if role.eq_ignore_ascii_case("role"))
        })
}

pub(super) fn too_deep(source: &Source, span: Span) -> Diagnostic {
    let message = format!("this is nested beyond the limit of {} levels", MAX_DEPTH / 2);
    source.error(span, message).kind(ErrorKind::Limit)
}

/// An integer if it prints back the same, and otherwise a symbol.
pub(super) fn constant(text: String) -> TermKind {
    match text.parse::<i64>() {
        Ok(int) if int.to_string() == text => TermKind::Int(int),
        _ => TermKind::Quoted(text),
    }
}

fn word(text: &str, span: Span) -> Term {
    let text = text.to_lowercase();
    Term::new(if text.starts_with('?') { TermKind::Variable(text) } else { constant(text) }, span)
}

fn list(source: &Source, span: Span, items: Vec<Term>, mistakes: &mut Vec<Diagnostic>) -> Term {
    let mut items = items.into_iter();
    let name = match items.next().map(|first| (first.kind, first.span)) {
        Some((TermKind::Quoted(name), _)) => name,
        Some((TermKind::Int(int), _)) => int.to_string(),
        other => {
            let at = other.map_or(span, |(_, span)| span);
            mistakes.push(source.error(at, "expected a name after `(`"));
            String::new()
        }
    };
    let args: Vec<_> = items.collect();
    let kind =
        if args.is_empty() { TermKind::Quoted(name) } else { TermKind::Compound(name, args) };
    Term::new(kind, span)
}
