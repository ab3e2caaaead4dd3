//! Rows on their way between a world and another language.

use crate::game::{Choice, Seen, View};
use crate::lang::{Answers, World};
use crate::{Error, Result, Value};

/// Which of a relation's facts to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Every fact; for a timed relation, those of the latest tick.
    All,
    /// Those that hold in the latest tick but not in the one before.
    Appeared,
    /// Those that held in the tick before the latest but no longer do.
    Vanished,
}

/// Rows of one width, whose values follow each other.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    /// A goal's variables, or the names that the host has for the columns. It may be empty.
    pub names: Vec<String>,
    /// Whether the order of those names means nothing, as that of a dictionary's keys does. They must
    /// then be those of a declared relation's columns.
    pub are_keys: bool,
    /// The number of rows.
    pub count: usize,
    /// The number of columns.
    pub width: usize,
    /// `count` times `width` values.
    pub values: Vec<Value>,
}

impl Rows {
    /// Some facts of a relation. Unless they are `sorted`, their order means nothing, and can differ
    /// between worlds that are equal.
    pub fn read(world: &mut World, relation: &str, part: Part, sorted: bool) -> Result<Self> {
        if sorted {
            return Ok(Self::from(match part {
                Part::All => world.facts(relation)?,
                Part::Appeared => world.appeared(relation)?,
                Part::Vanished => world.vanished(relation)?,
            }));
        }
        let (handle, width) =
            (world.program().handle(relation)?, world.program().relation(relation)?.arity());
        let rows = match (part, world.relation(&handle)?) {
            (Part::All, relation) => relation.rows(),
            (Part::Appeared, relation) => relation.appeared(),
            (Part::Vanished, relation) => relation.vanished(),
        }?;
        let mut values = Vec::with_capacity(rows.len() * width);
        rows.iter().for_each(|row| values.extend((0..width).filter_map(|at| row.value(at))));
        Ok(Self { count: rows.len(), width, values, ..Self::default() })
    }

    /// Ends a row whose values have been pushed. It fails if that is not as wide as the first.
    pub fn end_row(&mut self) -> Result<()> {
        let width = self.values.len() - self.count * self.width;
        if self.count > 0 && width != self.width {
            let (row, first) = (self.count + 1, self.width);
            return Err(Error::input(format!(
                "row {row} has {width} columns, and the first has {first}"
            )));
        }
        (self.count, self.width) = (self.count + 1, width);
        Ok(())
    }

    /// Each row.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Value]> {
        (0..self.count).map(|at| &self.values[at * self.width..][..self.width])
    }

    /// Adds them to a relation. Named ones go to its declared columns by name.
    pub fn add_to(&self, world: &mut World, relation: &str) -> Result<()> {
        if self.names.is_empty() {
            return world.extend(relation, self.iter());
        }
        let rows = self.arranged(world, relation)?;
        world.extend(relation, rows)
    }

    /// The first row, with its columns in the order of a relation's.
    pub fn only(&self, world: &World, relation: &str) -> Result<Vec<&Value>> {
        match self.names.is_empty() {
            true => Ok(self.iter().take(1).flatten().collect()),
            false => Ok(self.arranged(world, relation)?.next().unwrap_or_default()),
        }
    }

    fn arranged<'a>(
        &'a self,
        world: &World,
        relation: &str,
    ) -> Result<impl Iterator<Item = Vec<&'a Value>> + use<'a>> {
        let signature = world.program().relation_for(relation, self.names.len())?;
        let order = signature.arrange(&self.names)?;
        if self.are_keys && signature.columns().len() > 0 && order.is_none() {
            let (columns, keys) =
                (Vec::from_iter(signature.columns()).join("`, `"), self.names.join("`, `"));
            return Err(Error::input(format!(
                "`{signature}` has the columns `{columns}`, and not `{keys}`"
            )));
        }
        let order = order.unwrap_or_else(|| (0..self.names.len()).collect());
        Ok(self.iter().map(move |row| order.iter().map(|&at| &row[at]).collect()))
    }
}

/// For each column of a relation, which of some named cells it takes.
pub fn arrangement(world: &World, relation: &str, names: &[String]) -> Result<Vec<usize>> {
    let order = world.program().relation_for(relation, names.len())?.arrange(names)?;
    Ok(order.unwrap_or_else(|| (0..names.len()).collect()))
}

impl From<Answers<'_, ()>> for Rows {
    fn from(mut answers: Answers<'_, ()>) -> Self {
        let mut rows =
            Self { names: answers.variables().to_vec(), count: answers.len(), ..Self::default() };
        rows.width = rows.names.len();
        while let Some(row) = answers.next_row() {
            rows.width = row.len();
            rows.values.extend_from_slice(row);
        }
        rows
    }
}

impl<const N: usize> FromIterator<[Value; N]> for Rows {
    fn from_iter<I: IntoIterator<Item = [Value; N]>>(rows: I) -> Self {
        let values = Vec::from_iter(rows.into_iter().flatten());
        Self { count: values.len() / N.max(1), width: N, values, ..Self::default() }
    }
}

/// For each tick, its number and three lists: what the player did, what it sees, and what is legal for it.
impl From<View> for Rows {
    fn from(view: View) -> Self {
        let row = |it: Seen| {
            [
                Value::Int(it.tick.cast_signed()),
                Value::list(it.did),
                Value::list(it.sees),
                Value::list(it.legal),
            ]
        };
        view.ticks.into_iter().map(row).collect()
    }
}

/// Who each is, the list of its options, and the list of their weights, which for a player is empty.
impl From<&[Choice]> for Rows {
    fn from(choices: &[Choice]) -> Self {
        let row = |it: &Choice| {
            let weights = it.weights.iter().flatten().map(|&weight| weight.into());
            [it.who.clone(), Value::list(it.options.clone()), Value::list(weights)]
        };
        choices.iter().map(row).collect()
    }
}
