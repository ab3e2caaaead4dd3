//! What a person means by a text that they type, and whether it is whole yet.

use crate::term::{self, Term, TermKind};
use crate::{Program, Source};

/// What a typed text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// Only blanks and comments.
    Nothing,
    /// Something to ask. `?-` before it makes anything a goal.
    Goal,
    /// Written as a fact, but of a relation that rules derive. So it is asked.
    DerivedFact,
    /// Rules, facts or an event, to be added.
    Clauses,
}

impl Intent {
    /// Whether a text can be acted on, or plainly goes on in the next line. A rule ends at its full
    /// stop; a goal needs none.
    pub fn is_complete(text: &str) -> bool {
        let code = code_of(text);
        let code = code.trim_end();
        let depth = |open, close| code.matches(open).count() > code.matches(close).count();
        let is_open = depth('(', ')') || depth('[', ']') || depth('{', '}');
        let goes_on = is_open || is_rule(code) || code.ends_with([',', ';', '=', ':', '+', '-']);
        code.ends_with('.') || !goes_on
    }

    /// What a text is to a program: `link(a, b).` states a fact, but `reach(a, b).` asks, if rules answer it.
    pub fn of(text: &Source, program: &Program) -> Self {
        let code = code_of(text.text());
        let (clauses, mistakes) = term::read(text);
        match &clauses[..] {
            _ if code.trim().is_empty() => Self::Nothing,
            _ if code.trim_start().starts_with("?-") => Self::Goal,
            _ if is_rule(&code) || clauses.len() > 1 => Self::Clauses,
            [only] if mistakes.is_empty() && is_ground(only) => Self::of_ground(only, program),
            _ => Self::Goal,
        }
    }

    fn of_ground(term: &Term, program: &Program) -> Self {
        let atom = if let TermKind::Timed(atom, _) = &term.kind { atom } else { term };
        let Some((name, args)) = atom.as_atom() else { return Self::Goal };
        let key = format!("{name}/{}", args.len());
        let fits = |signature: &String| match signature.split_once('(') {
            Some((known, modes)) => {
                (known.trim_end_matches("[n]"), modes.split(',').count()) == (name, args.len())
            }
            None => (&**signature, 0) == (name, args.len()),
        };
        match program.relation(&key) {
            Ok(relation) if relation.is_derived() => Self::DerivedFact,
            Err(_) if ["true/0", "false/0", "fail/0", "not/1"].contains(&&*key) => Self::Goal,
            Err(_) if program.predicates().iter().any(fits) => Self::Goal,
            _ => Self::Clauses,
        }
    }
}

fn is_ground(term: &Term) -> bool {
    !matches!(term.kind, TermKind::Variable(_)) && term.children().all(is_ground)
}

fn is_rule(code: &str) -> bool {
    code.contains(":-") || code.replace("=:=", "").contains(":=")
}

/// The text without its comments and without what stands in quotes. An open comment is a `(`.
fn code_of(text: &str) -> String {
    let (mut code, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        match first {
            '%' => rest = rest.split_once('\n').map_or("", |(_, rest)| rest),
            '/' if rest.starts_with('*') => match rest[1..].split_once("*/") {
                Some((_, after)) => rest = after,
                None => return "(".to_owned(),
            },
            '\'' | '"' => {
                let mut escaped = false;
                let closes = |c| {
                    let is_plain = !escaped;
                    escaped = is_plain && c == '\\';
                    is_plain && (c == first || c == '\n')
                };
                rest = rest.split_once(closes).map_or("", |(_, rest)| rest);
                code.push('q');
            }
            _ => code.push(first),
        }
    }
    code
}
