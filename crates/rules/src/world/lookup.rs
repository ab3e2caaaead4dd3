//! Questions about one thing, asked with the host's own values instead of a goal's text.

use super::incoming::HeldRow;
use super::{Answers, World, wrong_width};
use crate::Result;
use crate::rule::RelationId;
use crate::store::{Index, Relation, Route, Word};
use serde::Serialize;
use serde::de::DeserializeOwned;

impl World {
    /// Whether a fact holds. For a timed relation, whether it does in the latest tick.
    pub fn holds(&mut self, relation: &str, row: impl Serialize) -> Result<bool> {
        let row = HeldRow::of(&row)?;
        let id = self.catalog().listed(relation, Some(row.values.len()))?;
        let words = self.prepare_lookup(id, relation, self.catalog().relations[id].arity, row)?;
        Ok(words.is_some_and(|words| self.tables[id].rows().contains(&words)))
    }

    /// The other columns of the facts that begin with `key`, sorted. A tuple is a key of several
    /// columns. The first call after a change may build an index, and later ones only look it up.
    ///
    /// ```
    /// use ludolog_rules::{Program, World};
    ///
    /// let mut world = World::new(&Program::compile("hp(hero, 7). hp(bat, 1).")?);
    /// assert_eq!(world.facts_of::<u32>("hp", "hero")?.first()?, Some(7));
    /// assert!(world.holds("hp", ("bat", 1))?);
    /// # Ok::<(), ludolog_rules::Error>(())
    /// ```
    pub fn facts_of<T: DeserializeOwned>(
        &mut self,
        relation: &str,
        key: impl Serialize,
    ) -> Result<Answers<'_, T>> {
        let (key, id) = (HeldRow::of(&key)?, self.catalog().listed(relation, None)?);
        let (arity, known) = (self.catalog().relations[id].arity, key.values.len());
        let Some(rest) = arity.checked_sub(known) else {
            return Err(wrong_width(relation, arity, known));
        };
        if known == 0 {
            return self.facts(relation);
        }
        let rows = match self.prepare_lookup(id, relation, known, key)? {
            Some(key) => after(&mut self.tables[id], &key),
            None => Index::new(rest.max(1), rest.max(1) - 1),
        };
        let label = format!("`{relation}` after its key");
        let rows = Answers::sorted(&self.values, rows.into(), rest, label, Vec::new());
        Ok(rows.with_columns(self.catalog().relations[id].columns().skip(known)))
    }

    /// Brings a relation up to date, and gives the words of `width` values to look for in it,
    /// unless its columns cannot hold them.
    fn prepare_lookup(
        &mut self,
        id: RelationId,
        relation: &str,
        width: usize,
        row: HeldRow,
    ) -> Result<Option<Vec<Word>>> {
        self.collect_garbage();
        self.bring_up(id)?;
        let mut row = row.interned(&mut self.values)?;
        Ok(self.admit(id, relation, width, &mut row)?.is_none().then_some(row.words))
    }
}

/// What follows `key`, which is not empty, in the rows that begin with it.
pub(super) fn after(table: &mut Relation, key: &[Word]) -> Index {
    let (width, known) = (table.rows().width(), key.len());
    if known == width {
        let mut unit = Index::new(1, 0);
        if table.rows().contains(key) {
            unit.insert(&[Word::ZERO]);
        }
        return unit;
    }
    let route = table.route(&(0..width).map(|column| column < known).collect::<Vec<_>>());
    table.prepare(&route);
    let mut rest = Index::new(width - known, width - known - 1);
    let found = match route {
        Route::Leaf(leaf) => {
            table.index(leaf).and_then(|index| Some(index.find(key)?.iter().collect()))
        }
        Route::Listed(known) => table.listing(&known).map(|listing| listing.find(key).to_vec()),
    };
    rest.extend(&found.unwrap_or_default());
    rest
}
