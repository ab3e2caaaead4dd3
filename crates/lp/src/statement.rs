//! The grammar of one statement of the LP format. What a statement means is the reader's business.

use super::lexer::{Kind, Relation, Token};
use super::number::Number;
use crate::term::Span;
use crate::{Diagnostic, Result, Source};

/// The longest number, in characters. Exact arithmetic slows with the square of the length.
const LONGEST_NUMBER: usize = 1000;

/// A sum as written: a variable may appear more than once.
#[derive(Default)]
pub(super) struct Sum<'a> {
    pub terms: Vec<(&'a str, Span, Number)>,
    pub constant: Number,
}

/// The word that opens a declaration.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keyword {
    Integer,
    Binary,
    Free,
    SemiContinuous,
    /// Special ordered sets, with their width if the word gives it.
    Sets(Option<usize>),
}

impl Keyword {
    pub(super) fn of(word: &str) -> Option<Self> {
        Some(match word.to_ascii_lowercase().as_str() {
            "int" | "integer" => Self::Integer,
            "bin" | "binary" => Self::Binary,
            "free" => Self::Free,
            "sec" | "sin" => Self::SemiContinuous,
            "sos" => Self::Sets(None),
            "sos1" => Self::Sets(Some(1)),
            "sos2" => Self::Sets(Some(2)),
            _ => return None,
        })
    }
}

/// Whether a label asks to maximise or to minimise, if it does either.
pub(super) fn maximizes(label: &str) -> Option<bool> {
    match label.to_ascii_lowercase().as_str() {
        "max" | "maximize" | "maximise" => Some(true),
        "min" | "minimize" | "minimise" => Some(false),
        _ => None,
    }
}

/// A cursor over the tokens of one statement. The last token, `;` or the end, is never passed.
pub(super) struct Statement<'a> {
    source: &'a Source,
    tokens: Vec<Token<'a>>,
    next: usize,
}

impl<'a> Statement<'a> {
    pub(super) fn new(source: &'a Source, tokens: Vec<Token<'a>>) -> Self {
        Self { source, tokens, next: 0 }
    }

    /// The place of the whole statement.
    pub(super) fn span(&self) -> Span {
        self.tokens[0].span.to(self.tokens[self.tokens.len() - 1].span)
    }

    pub(super) fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.next + distance).min(self.tokens.len() - 1)]
    }

    fn take<T>(&mut self, wanted: impl FnOnce(Kind<'a>) -> Option<T>) -> Option<T> {
        wanted(self.peek().kind).inspect(|_| self.next += 1)
    }

    pub(super) fn eat(&mut self, wanted: Kind<'_>) -> bool {
        self.take(|kind| (kind == wanted).then_some(())).is_some()
    }

    pub(super) fn name(&mut self) -> Option<(&'a str, Span)> {
        let span = self.peek().span;
        self.take(|kind| if let Kind::Name(name) = kind { Some((name, span)) } else { None })
    }

    pub(super) fn number(&mut self) -> Result<Option<Number>, Diagnostic> {
        let Token { kind, span } = self.peek();
        if matches!(kind, Kind::Number(text) if text.len() > LONGEST_NUMBER) {
            let message = format!("a number may have at most {LONGEST_NUMBER} characters");
            return Err(self.source.error(span, message).kind(crate::ErrorKind::Limit));
        }
        Ok(self.take(|kind| match kind {
            Kind::Number(text) => Number::parse(text),
            Kind::Infinity(sign) => Some((sign * f64::INFINITY).into()),
            _ => None,
        }))
    }

    pub(super) fn relation(&mut self) -> Option<Relation> {
        self.take(|kind| if let Kind::Relation(relation) = kind { Some(relation) } else { None })
    }

    /// `name:`, unless a number follows and `weights` says that this is a member of a set.
    pub(super) fn label(&mut self, weights: bool) -> Option<(&'a str, Span)> {
        let weight = weights && matches!(self.ahead(2).kind, Kind::Number(_));
        if self.ahead(1).kind != Kind::Colon || weight {
            return None;
        }
        self.name().inspect(|_| self.next += 1)
    }

    /// The keyword that opens this statement. The same words may name variables and constraints.
    pub(super) fn keyword(&mut self) -> Option<Keyword> {
        let Token { kind: Kind::Name(word), span } = self.peek() else { return None };
        let keyword = Keyword::of(word)?;
        let compares = self.tokens.iter().any(|token| matches!(token.kind, Kind::Relation(_)));
        let before = &self.source.text()[..span.start as usize];
        let opens = match self.ahead(1).kind {
            Kind::Name(_) if compares => {
                matches!(keyword, Keyword::Sets(_) | Keyword::SemiContinuous)
                    && (before.ends_with('\n') || self.ahead(2).kind == Kind::Colon)
            }
            Kind::Name(_) | Kind::Semicolon | Kind::End => true,
            _ => false,
        };
        self.take(|_| opens.then_some(keyword))
    }

    /// A sum, or `None` if none starts here. Terms with no sign between them are added.
    pub(super) fn sum(&mut self) -> Result<Option<Sum<'a>>, Diagnostic> {
        let start = self.next;
        let mut sum = Sum::default();
        loop {
            let before = self.next;
            let mut sign = 1.0;
            while let Kind::Sign(factor) = self.peek().kind {
                sign *= factor;
                self.next += 1;
            }
            let span = self.peek().span;
            let number = self.number()?;
            let signed = |number: Number| if sign < 0.0 { -&number } else { number };
            let times = number.is_some() && self.eat(Kind::Times);
            match (number, self.name()) {
                (Some(number), Some(_)) if !number.is_finite() => {
                    return Err(self.source.error(span, "a coefficient cannot be infinite"));
                }
                (number, Some((name, at))) => {
                    sum.terms.push((name, at, signed(number.unwrap_or(1.0.into()))))
                }
                (_, None) if times => return Err(self.expected("a variable")),
                (Some(number), None) => sum.constant = &sum.constant + &signed(number),
                (None, None) if self.next > before => {
                    return Err(self.expected("a number or a variable"));
                }
                (None, None) => return Ok((self.next > start).then_some(sum)),
            }
            if sum.constant.float().is_nan() {
                return Err(self.source.error(span, "opposite infinities cannot be added"));
            }
        }
    }

    /// Checks that only the `;` is left.
    pub(super) fn end(&self) -> Result<(), Diagnostic> {
        if self.peek().kind == Kind::Semicolon { Ok(()) } else { Err(self.expected("`;`")) }
    }

    /// The error for finding something other than `what` here.
    pub(super) fn expected(&self, what: &str) -> Diagnostic {
        let Token { kind, span } = self.peek();
        let found = match kind {
            Kind::End => "the end of the file".to_owned(),
            _ => format!("`{}`", self.source.slice(span).escape_debug()),
        };
        let error = self.source.error(span, format!("expected {what}, but found {found}"));
        match kind {
            Kind::Stray('(' | ')') => error.help("the LP format has no parentheses; multiply out"),
            Kind::Stray('_') => error.help("a name starts with a letter"),
            Kind::Relation(_) | Kind::Stray('≤' | '≥') if what != "`;`" => {
                error.help("the comparisons are `<=`, `=` and `>=`")
            }
            Kind::Relation(_) | Kind::Colon => error.help("is a `;` missing before this?"),
            Kind::Times => error.help("a coefficient is one number before its variable: `3 x`"),
            Kind::Comma => error.help("write decimals with a point, and no separators in numbers"),
            _ => error,
        }
    }
}
