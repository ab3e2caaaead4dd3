//! The host's rows on their way from its own types to words.

use crate::convert::{Columns, to_row};
use crate::store::{Values, View, Word};
use crate::{Error, Result, Value};
use serde::Serialize;

/// Rows that follow each other.
#[derive(Default)]
pub(super) struct HostRows {
    pub words: Vec<Word>,
    /// Where the latest row starts, and the names of its fields if it is a struct.
    pub start: usize,
    pub fields: Vec<&'static str>,
}

/// Interns the columns of a row as they come.
struct Interning<'a> {
    rows: &'a mut HostRows,
    values: &'a mut Values,
    fault: Option<Error>,
}

impl Interning<'_> {
    fn push(&mut self, word: Result<Word>) {
        let word = word.map_err(|fault| _ = self.fault.get_or_insert(fault));
        self.rows.words.push(word.unwrap_or(Word::ZERO));
    }
}

impl Columns for Interning<'_> {
    fn value(&mut self, value: Value) {
        let word = self.values.import(&value);
        self.push(word);
    }

    #[inline]
    fn int(&mut self, int: i64) {
        match Word::small(int) {
            Some(word) => self.rows.words.push(word),
            None => self.value(Value::Int(int)),
        }
    }

    fn symbol(&mut self, text: &str) {
        let word = self.values.intern(View::Symbol(text));
        self.push(word);
    }

    #[inline]
    fn field(&mut self, name: &'static str) {
        self.rows.fields.push(name);
    }
}

/// A row that has no words yet, and so can wait while words are reclaimed.
#[derive(Default)]
pub(super) struct HeldRow {
    pub values: Vec<Value>,
    pub fields: Vec<&'static str>,
}

impl Columns for HeldRow {
    fn value(&mut self, value: Value) {
        self.values.push(value);
    }

    fn field(&mut self, name: &'static str) {
        self.fields.push(name);
    }
}

impl HeldRow {
    pub fn of(row: &impl Serialize) -> Result<Self> {
        let mut me = Self::default();
        to_row(row, &mut me).map(|()| me)
    }

    pub fn interned(self, values: &mut Values) -> Result<HostRows> {
        let words = self.values.iter().map(|value| values.import(value)).collect::<Result<_>>()?;
        Ok(HostRows { words, start: 0, fields: self.fields })
    }
}

impl HostRows {
    pub fn of(row: &impl Serialize, values: &mut Values) -> Result<Self> {
        let mut me = Self::default();
        me.add(row, values).map(|()| me)
    }

    #[inline]
    pub fn add(&mut self, row: &impl Serialize, values: &mut Values) -> Result<()> {
        self.start = self.words.len();
        self.fields.clear();
        let mut columns = Interning { rows: self, values, fault: None };
        to_row(row, &mut columns)?;
        columns.fault.map_or(Ok(()), Err)
    }

    /// The number of columns of the latest row.
    pub fn width(&self) -> usize {
        self.words.len() - self.start
    }
}
