//! A wrapper for collections whose order means nothing.

use serde::{Deserialize, Serialize};

/// The name under which it passes through `serde`.
pub(super) const SORTED: &str = "LudologSorted";

/// A collection that becomes a sorted list, so that equal sets are equal values.
///
/// To `serde` a `HashSet` is a list like any other, but its order differs from run to run.
///
/// ```
/// use ludolog_rules::{Program, Sorted, World};
/// use std::collections::HashSet;
///
/// let mut world = World::new(&Program::compile("opens :- keys([gold, iron, tin]).")?);
/// world.insert("keys", Sorted(&HashSet::from(["tin", "gold", "iron"])))?;
/// assert!(world.holds("opens", ())?);
/// # Ok::<(), ludolog_rules::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "LudologSorted")]
pub struct Sorted<T>(pub T);
