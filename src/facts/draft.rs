//! Facts as they were written: names unresolved, numbers unchecked, each with its place.
//!
//! Every reader and the builder produce a [`Draft`], and only validation turns one into facts. A
//! reader that cannot make out a part reports it and puts something harmless there, so that one
//! mistake hides no other.

use super::Chart;
use super::multiplier::Multiplier;
use super::names::Names;
use crate::term::Span;
use crate::{Diagnostic, Error, ErrorKind, Result, Source};
use rustc_hash::FxHashSet;
use std::borrow::Cow;

/// How many unknown names get a suggestion. Each takes a pass over all the known ones.
const MOST_SUGGESTIONS: usize = 100;

/// How many mistakes are kept. A file with more is the wrong file.
const MOST_PROBLEMS: usize = 10_000;

/// A value and where it was written. What the builder is given has no place.
#[derive(Clone, Copy, Debug)]
pub(super) struct At<'s, T> {
    pub value: T,
    place: Option<(&'s Source, Span)>,
}

pub(super) type Name<'s> = At<'s, Cow<'s, str>>;
pub(super) type Number<'s> = At<'s, f64>;

impl<'s, T> At<'s, T> {
    pub(super) fn new(value: T, source: &'s Source, span: Span) -> Self {
        Self { value, place: Some((source, span)) }
    }

    pub(super) fn nowhere(value: T) -> Self {
        Self { value, place: None }
    }

    /// Another value at the same place.
    pub(super) fn with<U>(&self, value: U) -> At<'s, U> {
        At { value, place: self.place }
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

    pub(super) fn over_limit(&self, message: impl Into<String>) -> Diagnostic {
        self.error(message).kind(ErrorKind::Limit)
    }

    /// An error that this repeats `first`.
    pub(super) fn repeats<U>(&self, first: &At<U>, what: impl std::fmt::Display) -> Diagnostic {
        let error = self.error(format!("{what} is given twice"));
        match first.place {
            Some((source, span)) => {
                error.note(format!("the first is on line {}", source.line_at(span.start).0))
            }
            None => error,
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
    /// The reader has said why there is no chart, so no type can be called unknown.
    Unreadable,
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

/// The errors and warnings found so far.
#[derive(Clone, Debug, Default)]
pub(super) struct Problems {
    found: Vec<Diagnostic>,
    unknown_names: usize,
    /// Words in text that could not be read. Their absence from the draft is no new mistake.
    unread: FxHashSet<String>,
}

impl Problems {
    pub(super) fn add(&mut self, diagnostic: Diagnostic) {
        if self.found.len() < MOST_PROBLEMS {
            self.found.push(diagnostic);
        }
    }

    /// The value, or nothing once its mistake is noted.
    pub(super) fn keep<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|mistake| self.add(mistake)).ok()
    }

    pub(super) fn has_errors(&self) -> bool {
        !self.found.iter().all(Diagnostic::is_warning)
    }

    /// Notes that whatever `text` defines is missing from the draft.
    pub(super) fn skipped(&mut self, text: &str) {
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        self.unread.extend(words.map(str::to_owned));
    }

    pub(super) fn was_skipped(&self, name: &str) -> bool {
        !name.is_empty() && self.unread.contains(name)
    }

    /// The number of `name`, or nothing once that is reported.
    pub(super) fn resolve(&mut self, names: &Names, name: &Name) -> Option<usize> {
        let found = names.get(&name.value);
        if found.is_none() && !self.was_skipped(&name.value) {
            self.unknown_names += 1;
            let advice = self.unknown_names <= MOST_SUGGESTIONS;
            self.add(name.locate(names.not_found(&name.value, advice)));
        }
        found
    }

    /// The warnings, or everything in reading order if there is an error.
    pub(super) fn finish(mut self) -> Result<Vec<Diagnostic>> {
        let full = self.found.len() == MOST_PROBLEMS;
        self.found.sort_by(|a, b| a.reading_order().cmp(&b.reading_order()));
        if full {
            let message = format!("only the first {MOST_PROBLEMS} mistakes were kept");
            self.found.push(Diagnostic::error(message));
        }
        Error::check(self.found)
    }
}
