//! Reads the arguments of a fact: names, numbers and lists of those.

use super::clauses::with_depths;
use crate::term::Span;
use crate::term::foreign::{Kind, Token};
use crate::{Diagnostic, Source};

/// How deep in brackets anything is still read. No fact needs more than one list.
const DEEPEST: usize = 8;

type Parsed<T> = Result<T, Diagnostic>;

pub(super) struct Term {
    pub kind: TermKind,
    pub span: Span,
}

pub(super) enum TermKind {
    Name(String),
    Variable,
    /// A plain decimal, or a fraction of two.
    Number(String),
    List(Vec<Term>),
    /// Anything else, which no fact of a game can hold.
    Other,
}

/// The arguments of `name(...)`, which is all of `tokens`.
pub(super) fn arguments(source: &Source, tokens: &[Token]) -> Parsed<Vec<Term>> {
    let mut parser = Parser { source, rest: &tokens[2..], last: tokens[1].span };
    let arguments = parser.sequence(")", 0)?;
    if parser.rest.is_empty() { Ok(arguments) } else { Err(parser.expected("`.`")) }
}

struct Parser<'a, 's> {
    source: &'a Source,
    rest: &'a [Token<'s>],
    last: Span,
}

impl Parser<'_, '_> {
    fn advance(&mut self, count: usize) {
        let (taken, rest) = self.rest.split_at(count);
        (self.last, self.rest) = (taken.last().map_or(self.last, |token| token.span), rest);
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest.first().is_some_and(|token| token.text == text);
        self.advance(found.into());
        found
    }

    fn expected(&self, what: &str) -> Diagnostic {
        match self.rest.first() {
            Some(Token { span, text, .. }) => {
                self.source.error(*span, format!("expected {what}, found `{text}`"))
            }
            None => self.source.error(self.last, format!("expected {what} after this")),
        }
    }

    /// The terms up to a closing bracket.
    fn sequence(&mut self, close: &str, depth: usize) -> Parsed<Vec<Term>> {
        let mut terms = Vec::new();
        while !self.eat(close) {
            if !terms.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            terms.push(self.term(depth)?);
        }
        Ok(terms)
    }

    fn term(&mut self, depth: usize) -> Parsed<Term> {
        let start = self.rest.first().map_or(self.last, |token| token.span);
        let mut kind = self.operand(depth)?;
        if let TermKind::Number(above) = &kind
            && self.eat("/")
        {
            kind = match self.operand(depth)? {
                TermKind::Number(below) => TermKind::Number(format!("{above}/{below}")),
                _ => TermKind::Other,
            };
        }
        if self.rest.first().is_some_and(|next| matches!(next.kind, Kind::Symbol | Kind::Open)) {
            kind = self.other();
        }
        Ok(Term { kind, span: start.to(self.last) })
    }

    /// Passes over the rest of an argument.
    fn other(&mut self) -> TermKind {
        let mut open = 0_usize;
        let count = with_depths(self.rest).position(|(depth, token)| {
            let was_open =
                std::mem::replace(&mut open, depth + usize::from(token.kind == Kind::Open));
            was_open == 0 && matches!(token.kind, Kind::Close | Kind::Separator)
        });
        self.advance(count.unwrap_or(self.rest.len()));
        TermKind::Other
    }

    fn operand(&mut self, depth: usize) -> Parsed<TermKind> {
        let Some(token) = self.rest.first() else { return Err(self.expected("a term")) };
        let refuse = |cause, fix| Err(self.source.error(token.span, cause).help(fix));
        let kind = match (&token.kind, token.text, self.rest.get(1).map(|next| &next.kind)) {
            (Kind::Name, name, _) => TermKind::Name(name.to_owned()),
            (Kind::Quoted(Some(text)), ..) => TermKind::Name(text.clone()),
            (Kind::Variable, ..) => TermKind::Variable,
            (Kind::Number(Some(plain)), ..) => TermKind::Number(plain.clone()),
            (_, sign @ ("-" | "+"), Some(Kind::Number(Some(plain)))) => {
                self.advance(1);
                TermKind::Number(format!("{}{plain}", sign.trim_start_matches('+')))
            }
            (_, "[", _) if depth < DEEPEST => {
                self.advance(1);
                return Ok(TermKind::List(self.sequence("]", depth + 1)?));
            }
            (_, "(", _) if depth < DEEPEST => {
                self.advance(1);
                let mut inner = self.sequence(")", depth + 1)?;
                return Ok(if inner.len() == 1 { inner.remove(0).kind } else { TermKind::Other });
            }
            (Kind::Quoted(None), ..) => {
                return refuse("unknown escape in this text", "write `\\\\` for a backslash");
            }
            (Kind::Number(None), ..) => {
                let fix = "a name that starts with a digit goes in quotes";
                return refuse("this is not a number", fix);
            }
            (_, "‘" | "’" | "“" | "”", _) => {
                return refuse("this is not a quote", "use straight quotes, ' or \"");
            }
            (Kind::Symbol | Kind::Open, ..) => return Ok(self.other()),
            _ => return Err(self.expected("a term")),
        };
        self.advance(1);
        Ok(kind)
    }
}
