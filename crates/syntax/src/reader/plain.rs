//! Reads facts whose arguments are numbers and symbols, without building a term for each.
//!
//! Whatever this takes, the reader proper would read in the same way. It refuses all else.

use super::DECLARATIONS;
use crate::lexer::{Kind, Lexer};
use crate::{Source, Span};

/// One argument of a plain fact.
#[doc(hidden)]
pub enum Scalar<'a> {
    Int(i64),
    Float(f64),
    /// A symbol without quotes.
    Name(&'a str),
    Quoted(String),
}

/// The plain facts that follow each other from some place on.
#[doc(hidden)]
pub struct PlainFacts<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    /// The arguments of the latest fact.
    pub args: Vec<Scalar<'a>>,
}

fn is_prefix(word: &str) -> bool {
    word == "not" || DECLARATIONS.contains(&word)
}

impl<'a> PlainFacts<'a> {
    pub fn new(source: &'a Source, start: u32) -> Self {
        let text = source.text();
        Self { text, lexer: Lexer::new(text, start as usize), args: Vec::new() }
    }

    /// The next fact's name and place, and where its full stop ends, unless it is no plain fact.
    pub fn read(&mut self) -> Option<(&'a str, Span, u32)> {
        let (first, open) = (self.lexer.token(), self.lexer.token());
        let name = self.slice(first.span);
        let touches = open.kind == Kind::Sign("(") && open.span.start == first.span.end;
        (first.kind == Kind::Name && touches && !is_prefix(name)).then_some(())?;
        self.args.clear();
        loop {
            let scalar = self.scalar()?;
            self.args.push(scalar);
            let sign = self.lexer.token();
            match sign.kind {
                Kind::Sign(",") => {}
                Kind::Sign(")") => {
                    let stop = self.lexer.token();
                    let fact = (name, first.span.to(sign.span), stop.span.end);
                    return matches!(stop.kind, Kind::Sign(".")).then_some(fact);
                }
                _ => return None,
            }
        }
    }

    fn slice(&self, span: Span) -> &'a str {
        &self.text[span.start as usize..span.end as usize]
    }

    fn scalar(&mut self) -> Option<Scalar<'a>> {
        let mut token = self.lexer.token();
        let start = token.span;
        if matches!(token.kind, Kind::Sign("-")) {
            token = self.lexer.token();
            matches!(token.kind, Kind::Int | Kind::Float).then_some(())?;
        }
        // A gap after the sign makes this fail to parse.
        let text = self.slice(start.to(token.span));
        match token.kind {
            Kind::Int => text.parse().ok().map(Scalar::Int),
            Kind::Float => text.parse().ok().filter(|f: &f64| f.is_finite()).map(Scalar::Float),
            Kind::Name if !is_prefix(text) => Some(Scalar::Name(text)),
            Kind::Quoted(text) => Some(Scalar::Quoted(text)),
            _ => None,
        }
    }
}
