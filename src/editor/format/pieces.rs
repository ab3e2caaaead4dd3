//! A text as its tokens and comments, each with the spaces that it wants.
//!
//! A token belongs to the smallest term around it, and that says what it means: `<` opens a tuple
//! or compares, and `-` subtracts or negates.

use crate::term::{Span, Term, TermKind, tokens};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Plain,
    Opens,
    Closes,
    /// A long line may be broken after it, outside any bracket.
    Joins,
    /// The full stop of a clause.
    Ends,
    Comment,
}

pub struct Piece<'a> {
    pub text: &'a str,
    pub role: Role,
    /// How many line breaks the author put before it.
    pub breaks: usize,
    /// Two pieces have a space between them if both allow it.
    pub space_before: bool,
    pub space_after: bool,
}

pub fn of<'a>(text: &'a str, clauses: &[Term]) -> Vec<Piece<'a>> {
    let mut cutter = Cutter { text, at: 0, pieces: Vec::new() };
    for clause in clauses {
        cutter.term(clause, None);
        let stop = tokens(text, Span::new(cutter.at, text.len())).next();
        cutter.push(
            stop.expect("a clause that was read has a full stop"),
            Role::Ends,
            (false, true),
        );
    }
    cutter.comments(text.len());
    cutter.pieces
}

struct Cutter<'a> {
    text: &'a str,
    /// The end of the last piece.
    at: usize,
    pieces: Vec<Piece<'a>>,
}

impl Cutter<'_> {
    /// Takes the comments up to `end`, and counts the line breaks after the last.
    fn comments(&mut self, end: usize) -> usize {
        loop {
            let rest = &self.text[self.at..end];
            let (blank, rest) = rest.split_at(rest.find(['%', '/']).unwrap_or(rest.len()));
            let breaks = blank.matches('\n').count();
            let length = match rest.strip_prefix("/*") {
                Some(inside) => inside.find("*/").map(|at| at + 4),
                None => rest.find('\n'),
            };
            let text = &rest[..length.unwrap_or(rest.len())];
            self.at += blank.len() + text.len();
            if text.is_empty() {
                return breaks;
            }
            let (text, role) = (text.trim_end(), Role::Comment);
            self.pieces.push(Piece { text, role, breaks, space_before: true, space_after: true });
        }
    }

    fn push(&mut self, span: Span, role: Role, (space_before, space_after): (bool, bool)) {
        let breaks = self.comments(span.start as usize);
        let text = &self.text[self.at..span.end as usize];
        self.pieces.push(Piece { text, role, breaks, space_before, space_after });
        self.at = span.end as usize;
    }

    /// The operator `tight` has no spaces around it here, as in `[n-1]` and `dynamic hit/2`.
    fn term(&mut self, term: &Term, tight: Option<&str>) {
        let inner: Vec<(&Term, _)> = match &term.kind {
            TermKind::Timed(atom, tick) => {
                let last = tick.children().nth(1);
                let is_lag = last.is_some_and(|it| matches!(it.kind, TermKind::Int(0..)));
                let args = atom.children().map(|arg| (arg, None));
                [(&**tick, is_lag.then_some("-"))].into_iter().chain(args).collect()
            }
            _ => {
                let is_directive = term.as_directive().and_then(Term::as_atom).is_some();
                let tight = if is_directive { Some("/") } else { tight.filter(|it| *it == "/") };
                term.children().map(|child| (child, tight)).collect()
            }
        };
        let mut is_named = false;
        for child in inner.into_iter().map(Some).chain([None]) {
            let end = child.map_or(term.span.end, |(child, _)| child.span.start);
            for span in tokens(self.text, Span::new(self.at, end as usize)) {
                let token = &self.text[span.start as usize..span.end as usize];
                let next = self.text[end as usize..].chars().next().unwrap_or(' ');
                let (role, spaces) = manner(token, &term.kind, is_named, next);
                self.push(span, role, if tight == Some(token) { (false, false) } else { spaces });
                is_named |= token != "(";
            }
            child.into_iter().for_each(|(child, tight)| self.term(child, tight));
        }
    }
}

/// How a token of a term behaves. `is_named` once the term's name has gone by, and `next` starts
/// the term inside it that follows.
fn manner(token: &str, kind: &TermKind, is_named: bool, next: char) -> (Role, (bool, bool)) {
    use TermKind::*;
    let is_prefix = matches!(kind, Operator(_, operands) if operands.len() < 2);
    match (token, kind) {
        ("(", _) => (Role::Opens, (!is_named, false)),
        ("[", Timed(..)) => (Role::Opens, (false, false)),
        ("[", _) | ("<", Tuple(_)) => (Role::Opens, (true, false)),
        ("{", _) => (Role::Opens, (true, true)),
        ("}", _) => (Role::Closes, (true, true)),
        (")" | "]", _) | (">", Tuple(_)) => (Role::Closes, (false, true)),
        (",", _) => (Role::Joins, (false, true)),
        (";" | ":-", _) if !is_prefix => (Role::Joins, (true, true)),
        (".", _) => (Role::Plain, (false, false)),
        (":", Operator(":", _)) => (Role::Plain, (false, true)),
        (":", Operator(":=", _)) | ("-" | "+", Int(_) | Float(_)) => (Role::Plain, (true, false)),
        ("!", Operator(_, operands)) if operands.is_empty() => (Role::Plain, (true, true)),
        // `-3` is a number, and `- 3` is not.
        ("-" | "+" | "?" | "!", _) if is_prefix => {
            (Role::Plain, (true, token != "!" && next.is_ascii_digit()))
        }
        ("#min" | "#max", _) => (Role::Plain, (true, next != '(')),
        _ => (Role::Plain, (true, true)),
    }
}
