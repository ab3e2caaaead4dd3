//! The names that a program knows: its relations and its host's predicates.

use super::host::Predicate;
use super::rule::{Best, Callee, RelationId};
use super::store::Index;
use super::vocabulary::Builtin;
use crate::term::{Span, nearest};
use crate::{Diagnostic, Result, Source};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// One of a program's relations. It prints as `name/arity`.
#[derive(Clone, Debug)]
pub struct Signature {
    pub(super) name: Arc<str>,
    pub(super) arity: usize,
    /// Unknown for a relation that is declared but never used.
    pub(super) timed: Option<bool>,
    /// The marked column and its direction.
    pub(super) mark: Option<(usize, Best)>,
    /// Whether the program gives it facts, rules or a declaration.
    pub(super) defined: bool,
    pub(super) derived: bool,
    pub(super) first_use: Option<(Source, Span)>,
    /// For the stand-in that `p[n-k]` reads: `p` and `k`.
    pub(super) earlier: Option<(RelationId, usize)>,
    /// The furthest back that any rule reads it.
    pub(super) lag: usize,
}

impl Signature {
    /// Its name, without the arity.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its number of arguments.
    pub fn arity(&self) -> usize {
        self.arity
    }

    /// Whether its facts belong to ticks.
    pub fn is_timed(&self) -> bool {
        self.timed == Some(true)
    }

    /// Whether it has a rule, as opposed to facts alone.
    pub fn is_derived(&self) -> bool {
        self.derived
    }

    pub(super) fn empty(&self) -> Index {
        let width = self.arity.max(1);
        Index::new(width, self.mark.map_or(width - 1, |(column, _)| column))
    }
}

impl std::fmt::Display for Signature {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.name, self.arity)
    }
}

#[derive(Clone, Default)]
pub(super) struct Catalog {
    pub relations: Vec<Signature>,
    by_name: FxHashMap<Arc<str>, Vec<RelationId>>,
    stand_ins: FxHashMap<(RelationId, usize), RelationId>,
    predicates: Arc<[Predicate]>,
}

impl Catalog {
    pub fn new(predicates: Vec<Predicate>) -> Self {
        Self { predicates: predicates.into(), ..Self::default() }
    }

    pub fn ids(&self) -> impl Iterator<Item = RelationId> + use<> {
        (0..self.relations.len()).map(RelationId)
    }

    /// The relations that users can name, which leaves out stand-ins.
    pub fn named(&self) -> impl Iterator<Item = (RelationId, &Signature)> {
        self.ids().zip(&self.relations).filter(|(_, relation)| relation.earlier.is_none())
    }

    pub fn find(&self, name: &str, arity: usize) -> Option<RelationId> {
        self.by_name.get(name)?.iter().copied().find(|&id| self.relations[id].arity == arity)
    }

    /// The relation of this name and arity, which is added if it is new.
    pub fn declare(&mut self, name: &str, arity: usize) -> RelationId {
        self.find(name, arity).unwrap_or_else(|| {
            let id = self.add_unnamed(name, arity);
            self.by_name.entry(self.relations[id].name.clone()).or_default().push(id);
            id
        })
    }

    /// Adds a relation that no name leads to.
    pub fn add_unnamed(&mut self, label: &str, arity: usize) -> RelationId {
        self.relations.push(Signature {
            name: label.into(),
            arity,
            timed: None,
            mark: None,
            defined: false,
            derived: false,
            first_use: None,
            earlier: None,
            lag: 0,
        });
        RelationId(self.relations.len() - 1)
    }

    /// The relation that holds what `id` held `lag` ticks ago. Evaluation sees only relations, and
    /// the world fills this one in before each tick.
    pub fn stand_in(&mut self, id: RelationId, lag: usize) -> RelationId {
        *self.stand_ins.entry((id, lag)).or_insert_with(|| {
            self.relations[id].lag = self.relations[id].lag.max(lag);
            self.relations
                .push(Signature { earlier: Some((id, lag)), ..self.relations[id].clone() });
            RelationId(self.relations.len() - 1)
        })
    }

    /// The host's predicates, the latest first, and then the built-in ones.
    pub fn callees(&self) -> impl Iterator<Item = Callee> {
        let hosts = self.predicates.iter().rev().cloned().map(Callee::Host);
        hosts.chain(Builtin::ALL.map(Callee::Builtin))
    }

    pub fn callee(&self, name: &str, arity: usize) -> Option<Callee> {
        self.callees().find(|callee| callee.name() == name && callee.modes().len() == arity)
    }

    /// The relation that a host means by `name` or `name/arity`, perhaps for a row of some width.
    pub fn resolve(&self, name: &str, width: Option<usize>) -> Result<RelationId> {
        let split = name.rsplit_once('/').and_then(|(name, n)| Some((name, n.parse().ok()?)));
        let (name, arity) = split.map_or((name, None), |(name, arity)| (name, Some(arity)));
        let all = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        let found = match (arity.or(width), all) {
            (Some(arity), _) => self.find(name, arity),
            (None, [only]) => Some(*only),
            (None, []) => None,
            (None, [first, ..]) => {
                let error = Diagnostic::error(format!("several relations are named `{name}`"));
                return Err(error
                    .help(format!("add the arity: `{}`", self.relations[*first]))
                    .into());
            }
        };
        found.ok_or_else(|| {
            let shown = arity.or(width).map_or(name.to_owned(), |arity| format!("{name}/{arity}"));
            let error = Diagnostic::error(format!("the rules have no relation `{shown}`"));
            self.suggest(error, name, arity.or(width), |_| true).into()
        })
    }

    /// Adds the nearest name, or the same name at another arity, among the `eligible` relations.
    pub fn suggest(
        &self,
        diagnostic: Diagnostic,
        name: &str,
        arity: Option<usize>,
        eligible: impl Fn(RelationId) -> bool,
    ) -> Diagnostic {
        let callees: Vec<_> = self.callees().collect();
        let relations =
            self.named().filter(|(id, _)| eligible(*id)).map(|(_, r)| (r.name(), r.arity));
        let mut known: Vec<_> = relations.collect();
        known.extend(callees.iter().map(|callee| (callee.name(), callee.modes().len())));
        known.sort_by_key(|&(_, other)| Some(other) != arity);
        let near = nearest(name, known.iter().map(|&(name, _)| name));
        match known.iter().find(|(name, _)| Some(*name) == near) {
            Some((near, other)) if *near == name && Some(*other) == arity => diagnostic
                .help(format!("a predicate has that name; `:- dynamic {near}/{other}.` hides it")),
            Some((near, other)) => diagnostic.help(format!("did you mean `{near}/{other}`?")),
            None => diagnostic,
        }
    }
}
