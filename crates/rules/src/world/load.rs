//! Bulk loading for tables: cells go straight into a relation, with no row built on the way.
//!
//! A large load waits on memory, so cells gather in batches. Lookups that follow each other in a
//! tight loop overlap their waits.

use super::World;
use crate::store::{Index, Values, View, Word};
use crate::{Diagnostic, Result, Tabular, Value};
use rustc_hash::FxHashMap;

/// How many cells gather before they are stored. Tests use few, to cross many batches.
const BATCH: usize = if cfg!(test) { 16 } else { 1 << 22 };

/// A symbol's bytes, padded, with its length last. It compares without following a pointer.
type Short = [u8; 12];

/// Takes a relation's cells in reading order. They are all stored only after [`BulkLoad::finish`].
struct BulkLoad<'a> {
    values: &'a mut Values,
    given: &'a mut Index,
    cells: Vec<Word>,
    /// The cells that still wait for their symbols' words.
    waiting: Vec<(u32, Short)>,
    known: FxHashMap<Short, Word>,
}

impl World {
    /// Adds a table's rows to the relation of its name and width, and returns any warnings.
    ///
    /// Where the relation is declared, the header finds its columns by name and their types say how
    /// cells are read. The rows of a state are writes in the next tick.
    ///
    /// # Errors
    /// If the program has no such relation, or rows are faulty. Then none is added.
    pub fn load_table(&mut self, table: &impl Tabular) -> Result<Vec<Diagnostic>> {
        self.load_tabular(table)
    }

    pub(crate) fn load_tabular(&mut self, table: &dyn Tabular) -> Result<Vec<Diagnostic>> {
        let Some(arity) = table.arity() else { return table.read(&mut |_| Ok(())) };
        if let Some(id) = self.declared_for(table, arity) {
            return self.load_declared(id, table);
        }
        let id = self.catalog().resolve(table.name(), Some(arity))?;
        let before = self.given[id].clone();
        let mut load = self.bulk_load(table.name(), arity)?;
        let warnings = table.read(&mut |row| {
            (0..arity).try_for_each(|column| match row.number(column) {
                Some(number) => load.value(&number),
                None => load.symbol(&row.cells[column].text),
            })
        });
        let loaded = warnings.and_then(|warnings| load.finish().map(|()| warnings));
        loaded.inspect_err(|_| self.given[id] = before)
    }

    /// Starts adding rows of one cell or more.
    fn bulk_load(&mut self, relation: &str, arity: usize) -> Result<BulkLoad<'_>> {
        let id = self.catalog().resolve(relation, Some(arity))?;
        self.given_mut(id);
        Ok(BulkLoad::new(&mut self.values, std::sync::Arc::make_mut(&mut self.given[id])))
    }
}

impl<'a> BulkLoad<'a> {
    fn new(values: &'a mut Values, given: &'a mut Index) -> Self {
        Self { values, given, cells: Vec::new(), waiting: Vec::new(), known: FxHashMap::default() }
    }

    fn value(&mut self, value: &Value) -> Result<()> {
        self.values.import(value).and_then(|word| self.push(word))
    }

    fn symbol(&mut self, text: &str) -> Result<()> {
        let mut short = Short::default();
        let [bytes @ .., length] = &mut short;
        let Some(start) = bytes.get_mut(..text.len()) else {
            return self.values.intern(View::Symbol(text)).and_then(|word| self.push(word));
        };
        start.copy_from_slice(text.as_bytes());
        *length = text.len() as u8;
        self.waiting.push((self.cells.len() as u32, short));
        self.push(Word::NONE)
    }

    fn finish(mut self) -> Result<()> {
        self.store()
    }

    fn push(&mut self, word: Word) -> Result<()> {
        self.cells.push(word);
        let is_due =
            self.cells.len() >= BATCH && self.cells.len().is_multiple_of(self.given.width());
        if is_due { self.store() } else { Ok(()) }
    }

    fn store(&mut self) -> Result<()> {
        for (cell, short @ [bytes @ .., length]) in &self.waiting {
            self.cells[*cell as usize] = match self.known.get(short) {
                Some(&word) => word,
                None => {
                    let text = str::from_utf8(&bytes[..usize::from(*length)]).expect("it was text");
                    *self.known.entry(*short).or_insert(self.values.intern(View::Symbol(text))?)
                }
            };
        }
        self.given.extend(&self.cells);
        self.waiting.clear();
        self.cells.clear();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::Value;
    use crate::{Program, World};

    #[test]
    fn a_faulty_table_adds_no_row() {
        let mut world = World::new(&Program::compile("t(kept, 0).").unwrap());
        let text = String::from_iter((0..100).map(|at| format!("a,{at}\n"))) + "b,1,2\n";
        let table = ludolog_tables::table::Table::parse(
            crate::Source::new("t.csv", text),
            ludolog_tables::table::Header::Absent,
        );
        assert!(world.load_table(&table.unwrap()).is_err());
        assert_eq!(world.facts::<()>("t").unwrap().len(), 1);
    }

    #[test]
    fn a_bulk_load_adds_what_extend_adds() {
        let mut random = fastrand::Rng::with_seed(1);
        let texts = ["", "a", "a\0", "é", "eleven long", "twelve bytes", "twelve bytez"];
        for arity in [1, 2, 3, 5].repeat(20) {
            let program = Program::compile(format!(":- dynamic t/{arity}.")).unwrap();
            let (mut loaded, mut extended) = (World::new(&program), World::new(&program));
            let cells: Vec<Value> = (0..arity * random.usize(1..40))
                .map(|_| {
                    texts.get(random.usize(..10)).map_or(random.i64(..3).into(), |&t| t.into())
                })
                .collect();
            let mut load = loaded.bulk_load("t", arity).unwrap();
            for cell in &cells {
                match cell.as_symbol() {
                    Some(text) => load.symbol(text).unwrap(),
                    None => load.value(cell).unwrap(),
                }
            }
            load.finish().unwrap();
            extended.extend("t", cells.chunks(arity)).unwrap();
            let rows = |world: &mut World| world.facts::<Vec<Value>>("t")?.into_vec();
            assert_eq!(rows(&mut loaded).unwrap(), rows(&mut extended).unwrap());
        }
    }
}
