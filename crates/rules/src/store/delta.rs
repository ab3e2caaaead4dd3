//! The difference between two versions of a relation.

use super::{Index, Leaves, Word};
use std::sync::Arc;

/// Invariant: `added` has only rows that the older version lacks, and `removed` only rows that it has.
#[derive(Clone, Debug)]
pub(crate) struct Delta {
    pub added: Arc<Index>,
    pub removed: Arc<Index>,
}

impl Delta {
    /// No change to rows that are shaped like these.
    pub fn none(like: &Index) -> Self {
        Self::empty(&Index::new(like.width(), like.leaf()).into())
    }

    /// No change, as rows that are empty already say it.
    pub fn empty(rows: &Arc<Index>) -> Self {
        Self { added: rows.clone(), removed: rows.clone() }
    }

    /// What turns `old` into `new`, unless that is more than `most` rows.
    pub fn between(old: &Index, new: &Index, most: usize) -> Option<Self> {
        if std::ptr::eq(old, new) {
            return Some(Self::none(old));
        } else if old.len().abs_diff(new.len()) > most {
            return None;
        }
        // Each row that is added beyond the growth means one more that is removed.
        let added = beyond(new, old, (most.saturating_add(new.len()) - old.len()) / 2)?;
        let removed = match old.len() + added.len() - new.len() {
            0 => added.emptied(0),
            count => beyond(old, new, count)?,
        };
        Some(Self { added: added.into(), removed: removed.into() })
    }

    pub fn len(&self) -> usize {
        self.added.len() + self.removed.len()
    }

    /// Notes that a row which was not there has come, or with `added` false that one has gone.
    pub fn note(&mut self, row: &[Word], added: bool) {
        let (same, other) = match added {
            true => (&mut self.added, &mut self.removed),
            false => (&mut self.removed, &mut self.added),
        };
        if other.contains(row) {
            Index::edit(other, 1, |rows| rows.remove(row));
        } else {
            Index::edit(same, 1, |rows| rows.insert(row));
        }
    }

    /// Adds the change that came after this one.
    pub fn then(&mut self, later: &Self) {
        if self.len() == 0 {
            return self.clone_from(later);
        }
        later.removed.for_each_row(|row| self.note(row, false));
        later.added.for_each_row(|row| self.note(row, true));
    }

    /// Makes this change to an index of any leaf.
    pub fn apply(&self, rows: &mut Arc<Index>) {
        Index::edit(rows, self.len(), |rows| {
            self.removed.for_each_row(|row| _ = rows.remove(row));
            self.added.for_each_row(|row| _ = rows.insert(row));
        });
    }
}

/// The rows that `other` lacks, unless they are more than `most`.
fn beyond(rows: &Index, other: &Index, most: usize) -> Option<Index> {
    let (rows, other) = (rows.flat(), other.flat());
    let (mut rest, mut next) = (Index::new(rows.width(), rows.leaf()), 0);
    for number in 0..rows.groups() {
        let (key, leaves) = rows.group(number);
        // Two runs of the same rules mostly make their groups in the same order.
        let beside = (next < other.groups()).then(|| other.group(next));
        let found = match beside.filter(|(found, _)| found.iter().zip(key).all(|(a, b)| a == b)) {
            Some(_) => Some(next),
            None => other.number(key),
        };
        next = found.map_or(next, |found| found + 1);
        match (leaves, found.map_or(Leaves::NONE, |found| other.group(found).1)) {
            (a, b) if a.only().is_some() && a.only() == b.only() => continue,
            (leaves, others) => rest.add_all(key, leaves, others),
        }
        if rest.len() > most {
            return None;
        }
    }
    Some(rest)
}
