//! The field `columns` of a species in the native format: `{"speed": 45, "class": "starter"}`.

use crate::Value;
use crate::facts::columns::{Column, MAX_COLUMNS, number_cell};
use crate::facts::place::Name;
use crate::facts::problems::Problems;
use crate::table::snake_case;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::{Deserializer, Error, MapAccess, Visitor};
use std::fmt::{self, Formatter};

/// One species' cells, in the order in which they were written.
#[derive(Default)]
pub(super) struct Cells(Vec<(String, Cell)>);

impl Cells {
    pub(super) fn add(&mut self, heading: &str, number: f64) {
        self.0.push((heading.to_owned(), Cell(number_cell(number))));
    }
}

impl<'de> Deserialize<'de> for Cells {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Cells {
    type Value = Self;

    fn expecting(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(r#"columns such as {"speed": 45, "class": "starter"}"#)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Self)
    }
}

struct Cell(Value);

impl<'de> Deserialize<'de> for Cell {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberOrText).map(Self)
    }
}

struct NumberOrText;

impl Visitor<'_> for NumberOrText {
    type Value = Value;

    fn expecting(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str("a number, or text in double quotes")
    }

    fn visit_i64<E>(self, int: i64) -> Result<Value, E> {
        Ok(Value::Int(int))
    }

    fn visit_u64<E>(self, int: u64) -> Result<Value, E> {
        Ok(int.try_into().map_or_else(|_| number_cell(int as f64), Value::Int))
    }

    fn visit_f64<E: Error>(self, float: f64) -> Result<Value, E> {
        float
            .is_finite()
            .then(|| number_cell(float))
            .ok_or_else(|| E::custom("not a finite number"))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }
}

/// The columns of the species so far, in the order in which they first appeared.
#[derive(Default)]
pub(super) struct Gathered {
    columns: Vec<Column>,
    by_heading: FxHashMap<String, usize>,
    rows: usize,
}

impl Gathered {
    pub(super) fn add(&mut self, species: &Name, cells: Cells, problems: &mut Problems) {
        for (heading, Cell(value)) in cells.0 {
            let at = self.by_heading.get(&heading).copied().unwrap_or_else(|| {
                let name = snake_case(&heading);
                self.columns.iter().position(|c| c.name == name).unwrap_or(self.columns.len())
            });
            if at == MAX_COLUMNS {
                problems.add(species.over_limit("the columns are over the limit of 1,000"));
                break;
            }
            if at == self.columns.len() {
                self.columns.push(Column::new(&heading, Vec::new()));
                self.by_heading.insert(heading, at);
            }
            let Column { name, cells, .. } = &mut self.columns[at];
            if cells.len() > self.rows {
                problems.add(species.error(format!("`{}` has `{name}` twice", species.value)));
            }
            cells.resize(self.rows, None);
            cells.push(Some(value));
        }
        self.rows += 1;
    }

    pub(super) fn finish(mut self) -> Vec<Column> {
        self.columns.iter_mut().for_each(|column| column.cells.resize(self.rows, None));
        self.columns
    }
}
