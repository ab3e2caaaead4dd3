//! What checking gives to the later stages.

use crate::catalog::Catalog;
use crate::compiled::Shelves;
use crate::rule::RelationId;
use crate::store::{Index, Values, Word};
use crate::strata::Stratum;
use crate::term::{Span, Term};
use crate::{Diagnostic, Source};
use std::sync::Arc;

pub(crate) struct Checked {
    pub catalog: Catalog,
    /// The constants. A world starts from a copy, so their words mean the same there.
    pub values: Values,
    /// The timeless facts of each relation.
    pub given: Vec<Arc<Index>>,
    /// The facts that were read as clauses, sorted by tick, and the others.
    pub facts: Vec<Fact>,
    pub listed: Vec<Listed>,
    /// Each comes after all that it reads, and every relation is in exactly one.
    pub strata: Vec<Stratum>,
    pub stratum_of: Vec<usize>,
    /// For each relation, the other strata that read it.
    pub readers: Vec<Vec<usize>>,
    /// The timeless relations that can break a constraint, a key or a type, and so are evaluated
    /// before any answer is given.
    pub guarded: Vec<RelationId>,
    /// Likely slips, which every new world reports.
    pub warnings: Vec<Diagnostic>,
    /// Those that only a check of the program reports.
    pub hints: Vec<Diagnostic>,
    /// The body of each `:- expect`, as it was written.
    pub expected: Vec<(Source, Term)>,
    /// Its compiled ticks, once a game has been played.
    pub shelves: Shelves,
}

impl Checked {
    /// Where a fact is stated, if it is.
    pub fn stated(&self, id: RelationId, tick: Option<u64>, row: &[Word]) -> Option<Stated<'_>> {
        let same = |fact: &Stated| (fact.relation, fact.tick, fact.row) == (id, tick, row);
        stated(&self.facts, &self.listed).filter(same).reduce(Stated::or_earlier)
    }

    /// Every fact that is stated.
    pub fn all_stated(&self) -> impl Iterator<Item = Stated<'_>> {
        stated(&self.facts, &self.listed)
    }
}

/// A fact as it was written.
#[derive(Clone, Copy)]
pub(crate) struct Stated<'a> {
    pub relation: RelationId,
    pub tick: Option<u64>,
    pub row: &'a [Word],
    pub source: &'a Source,
    pub span: Span,
}

impl Stated<'_> {
    /// This place of a fact, unless the other is before it in the same file.
    pub fn or_earlier(self, other: Self) -> Self {
        let before =
            other.source.name() == self.source.name() && other.span.start < self.span.start;
        if before { other } else { self }
    }
}

pub(super) fn stated<'a>(
    facts: &'a [Fact],
    listed: &'a [Listed],
) -> impl Iterator<Item = Stated<'a>> + Clone {
    let clauses = facts.iter().map(|Fact { relation, tick, row, source, span }| Stated {
        relation: *relation,
        tick: *tick,
        row,
        source,
        span: *span,
    });
    clauses.chain(listed.iter().flat_map(|Listed { relation, source, words, spans }| {
        let rows = words.chunks(words.len() / spans.len()).zip(spans);
        rows.map(move |(row, &span)| Stated { relation: *relation, tick: None, row, source, span })
    }))
}

/// Timeless facts of one relation, at least one, with their rows following each other.
pub(crate) struct Listed {
    pub relation: RelationId,
    pub source: Source,
    pub words: Vec<Word>,
    pub spans: Vec<Span>,
}

pub(crate) struct Fact {
    pub relation: RelationId,
    pub tick: Option<u64>,
    pub row: Box<[Word]>,
    pub source: Source,
    pub span: Span,
}
