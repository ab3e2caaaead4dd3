//! What the host has said of each state since the last step. Its last word on a key stands.

use crate::catalog::Catalog;
use crate::rule::RelationId;
use crate::store::{Index, Word};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;

/// For each key of one state a whole row, or nothing if it is to be removed.
type ByKey = FxHashMap<Box<[Word]>, Option<Box<[Word]>>>;

#[derive(Clone, Default)]
pub(super) struct Writes(BTreeMap<RelationId, ByKey>);

impl Writes {
    /// Says what some keys of a state are to have.
    pub fn set<'r>(
        &mut self,
        id: RelationId,
        rows: impl Iterator<Item = (&'r [Word], Option<&'r [Word]>)>,
    ) {
        self.0
            .entry(id)
            .or_default()
            .extend(rows.map(|(key, row)| (key.into(), row.map(Into::into))));
    }

    /// Says that a key is to have nothing, and whether that is the first word on it.
    pub fn remove(&mut self, id: RelationId, key: &[Word]) -> bool {
        self.0.entry(id).or_default().insert(key.into(), None).is_none()
    }

    /// Turns each write to a state into a removal.
    pub fn remove_written(&mut self, id: RelationId) {
        self.0.entry(id).or_default().values_mut().for_each(|row| *row = None);
    }

    /// The word on a key, if there is one.
    pub fn get(&self, id: RelationId, key: &[Word]) -> Option<Option<&[Word]>> {
        self.0.get(&id)?.get(key).map(Option::as_deref)
    }

    /// Each key of a state with its row, in no order.
    pub fn of(&self, id: RelationId) -> impl Iterator<Item = (&[Word], Option<&[Word]>)> {
        self.0.get(&id).into_iter().flatten().map(|(key, row)| (&**key, row.as_deref()))
    }

    /// Adds all of it to the `given` facts of the tick that is about to be played.
    pub fn give(&self, catalog: &Catalog, given: &mut [Arc<Index>]) {
        for (&id, writes) in &self.0 {
            let touched = catalog.relations[id].parts().expect("it is state").touched;
            for (key, row) in writes {
                let key: &[Word] = if key.is_empty() { &[Word::ZERO] } else { key };
                Arc::make_mut(&mut given[touched.0]).insert(key);
                if let Some(row) = row {
                    Arc::make_mut(&mut given[id.0]).insert(row);
                }
            }
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The values that it needs.
    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.0.values().flatten().flat_map(|(key, row)| row.as_ref().unwrap_or(key)).copied()
    }
}
