//! Cuts Prolog text into clauses, and tells facts from rules by their tokens alone.
//!
//! No operator is known here, so a rule may use any. Invariant: a fact of the game is never taken
//! for a part of the clause before it without a mistake being reported.

use super::{is_relation, starts_fact};
use crate::term::foreign::{Kind, Token, Tokens};
use crate::term::{MAX_DEPTH, Span};
use crate::{Diagnostic, ErrorKind, Source};
use rustc_hash::FxHashSet;
use std::iter::Peekable;

/// The signs between the head and the body of a rule, a grammar rule or a constraint rule.
const NECKS: [&str; 5] = [":-", "-->", "=>", "==>", "<=>"];

/// The words after which a goal may stand on a new line.
const BEFORE_GOALS: [&str; 5] = ["not", "dynamic", "initialization", "table", "discontiguous"];

pub(super) struct Clause<'s> {
    /// At least one, without the full stop.
    pub tokens: Vec<Token<'s>>,
    /// Whether it has a neck. A directive does.
    pub is_rule: bool,
    /// Something that is never closed, or the lack of a full stop.
    pub mistake: Option<Diagnostic>,
}

pub(super) struct Clauses<'s> {
    source: &'s Source,
    tokens: Peekable<Tokens<'s>>,
}

impl<'s> Clauses<'s> {
    pub(super) fn new(source: &'s Source) -> Self {
        Self { source, tokens: Tokens::new(source.text(), starts_fact).peekable() }
    }

    /// Whether the next token cannot go on with `clause`, and so starts the one after it.
    fn starts_another(&mut self, clause: &Clause, depth: usize) -> bool {
        let (Some(last), Some(next)) = (clause.tokens.last(), self.tokens.peek()) else {
            return false;
        };
        let after_term = match last.kind {
            Kind::Name => !BEFORE_GOALS.contains(&last.text),
            Kind::Symbol => last.text == "!",
            Kind::Open | Kind::Separator => false,
            _ => true,
        };
        let is_call = self.source.text()[next.span.end as usize..].starts_with('(');
        let after_fact = !clause.is_rule && depth == 0 && is_relation(clause.tokens[0].text);
        let is_fact = is_call && is_relation(next.text);
        next.starts_line && next.kind == Kind::Name && after_term && (is_fact || after_fact)
    }
}

impl<'s> Iterator for Clauses<'s> {
    type Item = Clause<'s>;

    fn next(&mut self) -> Option<Clause<'s>> {
        let mut clause = Clause { tokens: Vec::new(), is_rule: false, mistake: None };
        let mut open = Vec::new();
        while !self.starts_another(&clause, open.len()) {
            let Some(token) = self.tokens.next() else { break };
            match token.kind {
                Kind::Stop if clause.tokens.is_empty() => {
                    clause.mistake = Some(self.source.error(token.span, "this `.` ends no clause"));
                    clause.tokens.push(token);
                    return Some(clause);
                }
                Kind::Stop => {
                    let unclosed = |span| self.source.error(span, "this bracket is never closed");
                    clause.mistake = clause.mistake.or(open.pop().map(unclosed));
                    return Some(clause);
                }
                Kind::Unclosed([cause, fix]) => {
                    let error = || self.source.error(token.span, cause).help(fix);
                    clause.mistake.get_or_insert_with(error);
                    // It has most likely swallowed the full stop on its line.
                    if token.text.trim_end().ends_with('.') {
                        clause.tokens.push(token);
                        return Some(clause);
                    }
                }
                Kind::Open => {
                    open.push(token.span);
                    if open.len() > MAX_DEPTH && clause.mistake.is_none() {
                        let cause =
                            format!("this term is nested beyond the limit of {MAX_DEPTH} levels");
                        let error = self.source.error(token.span, cause);
                        clause.mistake = Some(error.kind(ErrorKind::Limit));
                    }
                }
                Kind::Close if open.is_empty() => {
                    let error = || self.source.error(token.span, "this bracket closes nothing");
                    clause.mistake.get_or_insert_with(error);
                }
                Kind::Close => _ = open.pop(),
                // Outside a rule, no dict can stand before it, so it needs no space after it.
                Kind::Symbol if token.text == "." && open.is_empty() && clause.is_plain_call() => {
                    return Some(clause);
                }
                Kind::Symbol
                    if open.is_empty() || (open.len() == 1 && clause.tokens[0].text == "(") =>
                {
                    clause.is_rule |= NECKS.iter().any(|neck| token.text.starts_with(neck));
                }
                _ => {}
            }
            clause.tokens.push(token);
        }
        let end = clause.tokens.last()?.span.end;
        let error = self.source.error(Span { start: end, end }, "this clause has no full stop");
        clause.mistake.get_or_insert(error.help("end it with `.`"));
        Some(clause)
    }
}

impl<'s> Clause<'s> {
    pub(super) fn span(&self) -> Span {
        self.tokens[0].span.to(self.tokens[self.tokens.len() - 1].span)
    }

    fn is_plain_call(&self) -> bool {
        !self.is_rule && self.tokens.last().is_some_and(|last| last.text == ")")
    }

    /// The tokens from the name of the head on, without a module or brackets around the clause.
    pub(super) fn head(&self) -> &[Token<'s>] {
        let mut tokens = &self.tokens[..];
        loop {
            tokens = match tokens {
                [open, inner @ .., close]
                    if (open.text, close.text) == ("(", ")") && !inner.is_empty() =>
                {
                    inner
                }
                [module, colon, rest @ ..]
                    if module.kind == Kind::Name && colon.text == ":" && !rest.is_empty() =>
                {
                    rest
                }
                _ => return tokens,
            }
        }
    }

    /// The name and the number of arguments of the head.
    pub(super) fn signature(&self) -> (&'s str, usize) {
        let head = self.head();
        let name = head[0].text.trim_matches(['\'', '"']);
        if head.get(1).is_none_or(|open| open.text != "(") {
            return (name, 0);
        }
        let inside = with_depths(&head[1..]).skip(1).take_while(|&(depth, _)| depth > 0);
        (name, 1 + inside.filter(|(depth, token)| *depth == 1 && token.text == ",").count())
    }

    /// Whether its variables are meant as such, and are not just names written with a capital.
    pub(super) fn is_pattern(&self) -> bool {
        let mut seen = FxHashSet::default();
        self.tokens.iter().any(|token| match token.kind {
            Kind::Variable => token.text.starts_with('_') || !seen.insert(token.text),
            _ => token.text == "|",
        })
    }

    /// The names that have arguments, each with the number of brackets around it.
    pub(super) fn calls(&self) -> impl Iterator<Item = (usize, &Token<'s>)> {
        let pairs = with_depths(&self.tokens).zip(&self.tokens[1..]);
        pairs.filter(|((_, name), next)| name.kind == Kind::Name && next.text == "(").map(|p| p.0)
    }
}

/// Each token, with the number of brackets around it.
pub(super) fn with_depths<'a, 's>(
    tokens: &'a [Token<'s>],
) -> impl Iterator<Item = (usize, &'a Token<'s>)> {
    tokens.iter().scan(0_usize, |depth, token| {
        *depth = depth.saturating_sub(usize::from(token.kind == Kind::Close));
        let around = *depth;
        *depth += usize::from(token.kind == Kind::Open);
        Some((around, token))
    })
}
