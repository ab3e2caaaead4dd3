//! Which of a program's relations are shown.

use crate::lang::{Program, Signature};
use crate::{Error, Result};
use std::collections::HashSet;

/// A relation that is to be shown.
#[derive(Clone)]
#[non_exhaustive]
pub struct Chosen {
    /// Its name, arity and columns.
    pub relation: Signature,
    /// `name/arity`, by which a world knows it.
    pub key: String,
    /// Its name, with the arity only if another relation shares the name.
    pub label: String,
}

/// The relations that `names` name, in that order; with none, all that are `usual`, sorted.
pub fn choose(
    program: &Program,
    names: &[&str],
    usual: impl Fn(&Signature) -> bool,
) -> Result<Vec<Chosen>> {
    let mut sorted: Vec<_> = program.relations().collect();
    sorted.sort_by_key(|relation| (relation.name(), relation.arity()));
    let namesakes = |name: &str| {
        let rest = &sorted[sorted.partition_point(|relation| relation.name() < name)..];
        &rest[..rest.partition_point(|relation| relation.name() == name)]
    };
    let find = |name: &str| match namesakes(name) {
        [] => program.relation(name).map(|relation| vec![relation]),
        found => Ok(found.to_vec()),
    };
    let relations = match names {
        [] => sorted.iter().copied().filter(|relation| usual(relation)).collect(),
        _ => Error::all(names.iter().map(|name| find(name)))?.concat(),
    };
    let mut seen = HashSet::new();
    let chosen = relations.into_iter().filter(|r| seen.insert((r.name(), r.arity()))).map(|r| {
        let label = if namesakes(r.name()).len() > 1 { r.to_string() } else { r.name().into() };
        Chosen { relation: r.clone(), key: r.to_string(), label }
    });
    Ok(chosen.collect())
}
