//! Spares a large stratum its work while what it reads stays the same, as walls do.

use crate::store::{Index, Relation};
use crate::strata::Stratum;
use std::sync::Arc;

/// A stratum with fewer rows is as quickly derived again.
const LEAST_ROWS: usize = 64;

/// What a stratum last read, and what it derived from that.
#[derive(Clone, Default)]
pub(super) struct Memo {
    read: Vec<Arc<Index>>,
    derived: Vec<Relation>,
}

impl Memo {
    /// Remembers a stratum that has just been derived.
    pub fn keep(&mut self, stratum: &Stratum, tables: &[Relation]) {
        self.read.clear();
        self.derived.clear();
        let own = stratum.relations.iter().map(|id| &tables[id.0]);
        if own.clone().map(Relation::len).sum::<usize>() >= LEAST_ROWS {
            self.read.extend(stratum.reads.iter().map(|id| tables[id.0].rows().clone()));
            self.derived.extend(own.cloned());
        }
    }

    /// Sets a stratum's tables, if it would read the same rows as last time.
    pub fn recall(&self, stratum: &Stratum, tables: &mut [Relation]) -> bool {
        let mut reads = stratum.reads.iter().zip(&self.read);
        if self.derived.is_empty() || !reads.all(|(id, then)| same_rows(tables[id.0].rows(), then))
        {
            return false;
        }
        stratum
            .relations
            .iter()
            .zip(&self.derived)
            .for_each(|(id, then)| set(&mut tables[id.0], then));
        true
    }
}

fn same_rows(a: &Arc<Index>, b: &Arc<Index>) -> bool {
    let mut same = a.len() == b.len();
    if same && !Arc::ptr_eq(a, b) {
        a.for_each_row(|row| same = same && b.contains(row));
    }
    same
}

/// Gives a table the rows of another. If it has those already, it keeps the indexes it has built.
pub(super) fn set(table: &mut Relation, other: &Relation) {
    if !Arc::ptr_eq(table.rows(), other.rows()) {
        table.clone_from(other);
    }
}
