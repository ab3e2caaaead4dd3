//! What games look up in a program.

use crate::catalog::{Role, Signature};
use crate::rule::{Callee, RelationId};
use crate::term::Span;
use crate::vocabulary::{CLAMP, Library, OPERATORS, Operator};
use crate::{Program, Source};

/// A relation, for callers outside `lang`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Id(pub(crate) RelationId);

impl Program {
    /// The relation of this name and arity, if the program mentions it.
    #[doc(hidden)]
    pub fn find(&self, name: &str, arity: usize) -> Option<(Id, &Signature)> {
        let id = self.0.catalog.find(name, arity)?;
        Some((Id(id), &self.0.catalog.relations[id]))
    }

    /// The relation that has a row while the body of a `:- settle` holds.
    #[doc(hidden)]
    pub fn settling(&self) -> Option<Id> {
        self.0.catalog.settling.map(Id)
    }

    /// Where it says `:- hidden`, if it does.
    #[doc(hidden)]
    pub fn hidden(&self) -> Option<(&Source, Span)> {
        self.0.catalog.hidden.as_ref().map(|(source, span)| (source, *span))
    }

    /// The head of the first rule or fact for a relation.
    #[doc(hidden)]
    pub fn first_clause(&self, Id(id): Id) -> Option<(&Source, Span)> {
        let written = self.0.catalog.relations[id].parts().map_or(id, |parts| parts.written);
        let mut rules = self.0.strata[self.0.stratum_of[written]].all_rules();
        let rule = rules.find(|rule| rule.head.relation == written).map(|rule| &rule.clause);
        let fact = || self.0.facts.iter().find(|fact| fact.relation == written);
        rule.map(|clause| (&clause.source, clause.head_span))
            .or_else(|| fact().map(|fact| (&fact.source, fact.span)))
    }

    /// Where a relation is first written.
    #[doc(hidden)]
    pub fn first_use(&self, Id(id): Id) -> Option<(&Source, Span)> {
        let relation = &self.0.catalog.relations[id];
        let place = relation.first_use.as_ref().or(relation.declared_at.as_ref());
        place.map(|(source, span)| (source, *span))
    }

    /// The names and arities that this program reads as functions, beyond those that all do.
    #[doc(hidden)]
    pub fn computed(&self) -> Vec<(String, usize)> {
        let catalog = &self.0.catalog;
        let own = catalog.relations.iter().filter(|relation| relation.is_function());
        let math =
            OPERATORS.iter().filter(|it| it.2.needs_math()).map(|it| (it.0, it.1)).chain([CLAMP]);
        let math = math.filter(|_| catalog.libraries.contains(&Library::Math));
        let all = own.map(|function| (function.name(), function.arity - 1)).chain(math);
        all.map(|(name, arity)| (name.to_owned(), arity)).collect()
    }

    /// Whether a host predicate, and no relation, has this name and arity.
    #[doc(hidden)]
    pub fn is_hosted(&self, name: &str, arity: usize) -> bool {
        let is_host = matches!(self.0.catalog.callee(name, arity), Some(Callee::Host(_)));
        is_host && self.find(name, arity).is_none()
    }

    /// Whether it has a `never` that reads no tick.
    #[doc(hidden)]
    pub fn has_timeless_constraint(&self) -> bool {
        let mut relations = self.0.catalog.relations.iter();
        relations.any(|it| matches!(it.role, Role::Constraint) && !it.is_timed())
    }

    /// Whether a relation is computed only for the calls made.
    #[doc(hidden)]
    pub fn is_called(&self, Id(id): Id) -> bool {
        self.0.catalog.relations[id].called().is_some()
    }
}

/// Whether every program reads a compound of this name and arity as arithmetic.
pub fn is_arithmetic(name: &str, arity: usize) -> bool {
    let operator = Operator::named(name, arity);
    name.len() > 2 && operator.is_some_and(|operator| !operator.needs_math())
}
