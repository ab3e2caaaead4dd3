//! A value with the place where it was written, which messages about it point to.

use crate::term::{CellKind, Span};
use crate::{Diagnostic, ErrorKind, Source};
use std::borrow::Cow;

/// A value and where it was written. What the builder is given has no place.
#[derive(Clone, Copy, Debug)]
pub(super) struct At<'s, T> {
    pub value: T,
    /// What its file says that it is, where it is a whole cell of a table.
    pub kind: CellKind,
    place: Option<(&'s Source, Span)>,
}

pub(super) type Name<'s> = At<'s, Cow<'s, str>>;
pub(super) type Number<'s> = At<'s, f64>;

impl<'s, T> At<'s, T> {
    pub(super) fn new(value: T, source: &'s Source, span: Span) -> Self {
        Self { value, kind: CellKind::Untyped, place: Some((source, span)) }
    }

    pub(super) fn nowhere(value: T) -> Self {
        Self { value, kind: CellKind::Untyped, place: None }
    }

    /// Another value at the same place.
    pub(super) fn with<U>(&self, value: U) -> At<'s, U> {
        At { value, kind: CellKind::Untyped, place: self.place }
    }

    pub(super) fn span(&self) -> Option<Span> {
        self.place.map(|(_, span)| span)
    }

    /// Whether two values of one source have one place, as the rows of a merged cell do.
    pub(super) fn is_at(&self, other: &Self) -> bool {
        self.place.zip(other.place).is_some_and(|(own, other)| own.1 == other.1)
    }

    /// The place as `FILE:LINE`.
    pub(super) fn line(&self) -> Option<String> {
        self.place.map(|(source, span)| source.place(span))
    }

    pub(super) fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        match self.place {
            Some((source, span)) => diagnostic.at(source, span),
            None => diagnostic,
        }
    }

    pub(super) fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::error(message))
    }

    pub(super) fn warning(&self, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::warning(message))
    }

    pub(super) fn over_limit(&self, message: impl Into<String>) -> Diagnostic {
        self.error(message).kind(ErrorKind::Limit)
    }

    /// An error that this repeats `first`.
    pub(super) fn repeats<U>(&self, first: &At<U>, what: impl std::fmt::Display) -> Diagnostic {
        let error = self.error(format!("{what} is given twice"));
        match first.place {
            Some((source, span))
                if self.place.is_some_and(|(own, _)| own.name() != source.name()) =>
            {
                error.note(format!("the first is at {}", source.place(span)))
            }
            Some((source, span)) => {
                error.note(format!("the first is on line {}", source.position(span).0))
            }
            None => error,
        }
    }
}

impl<'s> At<'s, &'s str> {
    /// `text`, which must be a slice of the source's text.
    pub(super) fn slice(source: &'s Source, text: &'s str) -> Self {
        let start = text.as_ptr().addr() - source.text().as_ptr().addr();
        Self::new(text, source, Span::new(start, start + text.len()))
    }
}

impl Name<'_> {
    pub(super) fn trimmed(self) -> Self {
        match self.value.trim() {
            text if text.len() < self.value.len() => Self { value: text.to_owned().into(), ..self },
            _ => self,
        }
    }
}
