//! Bulk loading for tables: cells go straight into a relation, with no row built on the way.

use super::World;
use crate::lang::store::{Index, Values, View, Word};
use crate::{Result, Value};

/// Takes a relation's cells in reading order, and adds each row as it is completed.
pub(crate) struct Loader<'a> {
    values: &'a mut Values,
    given: &'a mut Index,
    row: Vec<Word>,
}

impl World {
    /// Starts adding rows of one cell or more. Unlike with `extend`, a failure keeps earlier rows.
    pub(crate) fn loader(&mut self, relation: &str, arity: usize) -> Result<Loader<'_>> {
        let id = self.catalog().resolve(relation, Some(arity))?;
        self.given_mut(id);
        let given = std::sync::Arc::make_mut(&mut self.given[id]);
        Ok(Loader { values: &mut self.values, given, row: Vec::new() })
    }
}

impl Loader<'_> {
    pub fn value(&mut self, value: &Value) -> Result<()> {
        self.values.import(value).map(|word| self.push(word))
    }

    pub fn symbol(&mut self, text: &str) -> Result<()> {
        self.values.intern(View::Symbol(text)).map(|word| self.push(word))
    }

    fn push(&mut self, word: Word) {
        self.row.push(word);
        if self.row.len() == self.given.width() {
            self.given.insert(&self.row);
            self.row.clear();
        }
    }
}
