//! A frame's way in and out: relations resolved once, and rows read where they lie.

use super::World;
use crate::Program;
use crate::catalog::Signature;
use crate::convert::from_row;
use crate::rule::RelationId;
use crate::store::{Index, Values, View, Word};
use crate::{Error, Result, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::borrow::Cow;
use std::sync::Arc;

/// A row of up to this many columns is read without allocating.
const NARROW: usize = 8;

/// A relation whose name has been looked up once. After [`World::set_program`] it still works, by
/// its name.
///
/// ```
/// use ludolog_rules::{Program, World};
///
/// let program = Program::compile(":- state at(unit -> x, y).")?;
/// let (at, mut world) = (program.handle("at")?, World::new(&program));
/// world.relation(&at)?.insert(("rat", 3, 4))?;
/// world.step()?;
/// for row in world.relation(&at)?.appeared()?.iter() {
///     assert_eq!((row.symbol(0), row.int(1)), (Some("rat"), Some(3)));
/// }
/// # Ok::<(), ludolog_rules::Error>(())
/// ```
#[derive(Clone)]
pub struct Handle {
    program: Program,
    id: RelationId,
    /// `name/arity`
    name: String,
    columns: Arc<[String]>,
}

impl Program {
    /// A handle to the relation called `name` or `name/arity`, for any world of this program.
    pub fn handle(&self, name: &str) -> Result<Handle> {
        let id = self.0.catalog.listed(name, None)?;
        let relation = &self.0.catalog.relations[id];
        let columns = relation.columns().map(str::to_owned).collect();
        Ok(Handle { program: self.clone(), id, name: relation.to_string(), columns })
    }
}

impl std::fmt::Debug for Handle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}

impl World {
    /// The relation that a handle stands for. It fails only under rules that do not have it.
    pub fn relation<'w>(&'w mut self, handle: &'w Handle) -> Result<Access<'w>> {
        let same = Arc::ptr_eq(&handle.program.0, &self.program.0);
        let handle = if same {
            Cow::Borrowed(handle)
        } else {
            Cow::Owned(self.program.handle(&handle.name)?)
        };
        Ok(Access { world: self, handle })
    }
}

/// One relation of one world, to edit it and to read it without sorting.
#[derive(Debug)]
pub struct Access<'w> {
    world: &'w mut World,
    handle: Cow<'w, Handle>,
}

impl<'w> Access<'w> {
    /// As [`World::insert`].
    pub fn insert(&mut self, row: impl Serialize) -> Result<()> {
        self.extend([row])
    }

    /// As [`World::extend`].
    pub fn extend<R: Serialize>(&mut self, rows: impl IntoIterator<Item = R>) -> Result<()> {
        self.world.extend_found(&self.handle.name, Some(self.handle.id), rows)
    }

    /// As [`World::remove`].
    pub fn remove(&mut self, row: impl Serialize) -> Result<bool> {
        self.world.remove_found(&self.handle.name, Some(self.handle.id), &row)
    }

    /// Every fact; for a timed relation, those of the latest tick.
    pub fn rows(self) -> Result<Rows<'w>> {
        self.world.bring_up(self.handle.id)?;
        let rows = self.world.tables[self.handle.id].rows().clone();
        Ok(self.show(rows))
    }

    /// The facts that hold in the latest tick but not in the one before.
    pub fn appeared(self) -> Result<Rows<'w>> {
        self.world.latest_change(self.handle.id, true).map(|rows| self.show(rows))
    }

    /// The facts that held in the tick before the latest but no longer do.
    pub fn vanished(self) -> Result<Rows<'w>> {
        self.world.latest_change(self.handle.id, false).map(|rows| self.show(rows))
    }

    fn show(self, rows: Arc<Index>) -> Rows<'w> {
        let world = &*self.world;
        Rows {
            rows,
            values: &world.values,
            relation: &world.catalog().relations[self.handle.id],
            columns: self.handle.columns.clone(),
        }
    }
}

/// Facts in the order in which they lie. That order means nothing, and can differ between worlds
/// that are equal, so whatever must stay in step should not depend on it.
#[derive(Clone)]
pub struct Rows<'w> {
    rows: Arc<Index>,
    values: &'w Values,
    relation: &'w Signature,
    columns: Arc<[String]>,
}

impl Rows<'_> {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Goes through them, without allocating.
    pub fn iter(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows.each_group().flat_map(move |(key, leaves)| {
            leaves.iter().map(move |leaf| Row { rows: self, key, leaf })
        })
    }
}

impl std::fmt::Debug for Rows<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} rows of `{}`", self.len(), self.relation)
    }
}

/// One of some [`Rows`]. Columns are numbered from 0, and one that it lacks gives `None`.
#[derive(Clone, Copy)]
pub struct Row<'r> {
    rows: &'r Rows<'r>,
    key: &'r [Word],
    leaf: Word,
}

impl<'r> Row<'r> {
    #[inline]
    fn word(&self, column: usize) -> Option<Word> {
        let leaf = self.rows.rows.leaf();
        (column < self.rows.relation.arity).then(|| {
            if column == leaf { self.leaf } else { self.key[column - usize::from(column > leaf)] }
        })
    }

    /// The integer in a column.
    #[inline]
    pub fn int(&self, column: usize) -> Option<i64> {
        if let View::Int(int) = self.rows.values.view(self.word(column)?) {
            Some(int)
        } else {
            None
        }
    }

    /// The integer or the float in a column.
    #[inline]
    pub fn number(&self, column: usize) -> Option<f64> {
        match self.rows.values.view(self.word(column)?) {
            View::Int(int) => Some(int as f64),
            View::Float(float) => Some(float.0),
            _ => None,
        }
    }

    /// The symbol in a column.
    #[inline]
    pub fn symbol(&self, column: usize) -> Option<&'r str> {
        if let View::Symbol(text) = self.rows.values.view(self.word(column)?) {
            Some(text)
        } else {
            None
        }
    }

    /// The value in a column. Only a list, a tuple or a compound allocates.
    pub fn value(&self, column: usize) -> Option<Value> {
        self.word(column).map(|word| self.rows.values.export(word))
    }

    /// The whole row as one of the host's types, as [`Answers`](super::Answers) reads it.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        let relation = self.rows.relation;
        let value = |column| self.value(column).unwrap_or(Value::Int(0));
        let (narrow, wide): ([Value; NARROW], Vec<Value>);
        let row = if relation.arity <= NARROW {
            narrow = std::array::from_fn(value);
            &narrow[..relation.arity]
        } else {
            wide = (0..relation.arity).map(value).collect();
            &wide
        };
        from_row(row, &self.rows.columns, !self.rows.columns.is_empty()).map_err(|mismatch| {
            Error::input(format!("cannot read a row of `{relation}`: {mismatch}"))
        })
    }
}

impl std::fmt::Debug for Row<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries((0..).map_while(|column| self.value(column))).finish()
    }
}
