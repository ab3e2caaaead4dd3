//! Facts as they were written: names unresolved, numbers unchecked, each with its place.
//!
//! Every reader and the builder produce a [`Draft`], and only validation turns one into facts. A
//! reader that cannot make out a part reports it and puts something harmless there, so that one
//! mistake hides no other.

use super::Chart;
use super::columns::Column;
use super::multiplier::Multiplier;
use super::problems::Problems;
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

#[derive(Clone, Debug, Default)]
pub(super) struct Draft<'s> {
    /// The file as a whole, for what is missing from it.
    pub origin: Option<&'s Source>,
    /// `None` stands for `gen6`.
    pub chart: Option<ChartDraft<'s>>,
    pub species: Vec<SpeciesDraft<'s>>,
    /// The source's columns, each with a cell for each of `species`.
    pub columns: Vec<Column>,
    pub evolutions: Vec<EvolutionDraft<'s>>,
    pub trainers: Vec<TrainerDraft<'s>>,
    pub mechanics: MechanicsDraft<'s>,
    pub problems: Problems,
}

#[derive(Clone, Debug)]
pub(super) enum ChartDraft<'s> {
    Ready(Chart),
    Written {
        types: At<'s, Vec<Name<'s>>>,
        rows: Vec<ChartRow<'s>>,
    },
    /// A chart whose rows are the defending types.
    Transposed(Box<ChartDraft<'s>>),
    /// The reader has said why there is no chart, so no type can be called unknown.
    Unreadable,
}

impl<'s> ChartDraft<'s> {
    /// The names of the types, where they were written out.
    pub(super) fn written_types(&self) -> &[Name<'s>] {
        match self {
            Self::Written { types, .. } => &types.value,
            Self::Transposed(chart) => chart.written_types(),
            Self::Ready(_) | Self::Unreadable => &[],
        }
    }

    /// A chart whose types are those of its rows, in their order.
    pub(super) fn of_rows<T>(place: &At<'s, T>, rows: Vec<ChartRow<'s>>) -> Self {
        let types = place.with(rows.iter().map(|row| row.attacking.clone()).collect());
        Self::Written { types, rows }
    }
}

#[derive(Clone, Debug)]
pub(super) struct ChartRow<'s> {
    pub attacking: Name<'s>,
    pub cells: Cells<'s>,
}

#[derive(Clone, Debug)]
pub(super) enum Cells<'s> {
    /// One for each type, in order.
    All(Vec<At<'s, Multiplier>>),
    /// By defending type; the rest are 1.
    Named(Vec<(Name<'s>, At<'s, Multiplier>)>),
}

#[derive(Clone, Debug)]
pub(super) struct SpeciesDraft<'s> {
    pub name: Name<'s>,
    /// `None` if the reader could not make them out.
    pub types: Option<Vec<Name<'s>>>,
    /// Hp, Attack and Defense.
    pub stats: [Number<'s>; 3],
}

#[derive(Clone, Debug)]
pub(super) struct EvolutionDraft<'s> {
    pub from: Name<'s>,
    pub to: Name<'s>,
    pub level: Number<'s>,
}

#[derive(Clone, Debug)]
pub(super) struct TrainerDraft<'s> {
    pub name: Name<'s>,
    pub team: Vec<(Name<'s>, Number<'s>)>,
}

/// The settings that differ from the defaults.
#[derive(Clone, Debug, Default)]
pub(super) struct MechanicsDraft<'s> {
    /// Hp, Attack and Defense.
    pub growth: [Option<Number<'s>>; 3],
    pub damage_scale: Option<Number<'s>>,
    pub damage_base: Option<Number<'s>>,
}
