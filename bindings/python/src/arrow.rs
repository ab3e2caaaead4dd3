//! Tables of Arrow, pandas and Polars. Their cells go between columns and the world without becoming Python's objects.

use crate::calls::Result;
use crate::values;
use arrow_array::builder::LargeStringBuilder;
use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_array::types::*;
use arrow_array::{
    Array, ArrayRef, Float64Array, Int64Array, RecordBatch, RecordBatchOptions, RecordBatchReader,
};
use arrow_pyarrow::{FromPyArrow, ToPyArrow};
use arrow_schema::{ArrowError, DataType, Field, Schema};
use ludolog::host::{Rows, arrangement};
use ludolog::lang::World;
use ludolog::{Error, Value};
use pyo3::prelude::*;
use pyo3::types::PyList;
use serde::ser::{Error as _, Serialize, Serializer};
use std::sync::Arc;

fn faulty(error: ArrowError) -> Error {
    Error::input(format!("cannot use this table: {error}"))
}

/// What `extend` has been handed.
pub enum Incoming {
    Columns(Table),
    Rows(Rows),
}

pub struct Table {
    names: Vec<String>,
    batches: Vec<RecordBatch>,
}

pub fn incoming(object: &Bound<PyAny>) -> Result<Incoming> {
    let py = object.py();
    if object.is_instance_of::<PyList>()
        || !(object.hasattr("__arrow_c_stream__")? || object.hasattr("__arrow_c_array__")?)
    {
        return values::rows(object).map(Incoming::Rows);
    }
    let (table, is_arrow): (Bound<PyAny>, bool) =
        py.import("ludolog._tables")?.call_method1("prepared", (object,))?.extract()?;
    if !is_arrow {
        let (names, rows): (_, Bound<PyAny>) = table.extract()?;
        return Ok(Incoming::Rows(
            Some(Rows { names, ..values::rows(&rows)? })
                .filter(|it| it.count > 0)
                .unwrap_or_default(),
        ));
    }
    let reader = RecordBatchStreamReader::from_pyarrow_bound(&table)?;
    let names = reader.schema().fields().iter().map(|field| field.name().clone()).collect();
    let batches = reader.collect::<std::result::Result<_, _>>().map_err(faulty)?;
    Ok(Incoming::Columns(Table { names, batches }))
}

impl Table {
    pub fn add_to(&self, world: &mut World, relation: &str) -> ludolog::Result<()> {
        let order = arrangement(world, relation, &self.names)?;
        let columns = |batch: &RecordBatch| {
            let named = |&at: &usize| {
                reader(batch.column(at)).ok_or_else(|| {
                    let (name, kind) = (&self.names[at], batch.column(at).data_type());
                    Error::input(format!("the column `{name}` holds {kind}; cast it to numbers, text or lists of those"))
                })
            };
            order
                .iter()
                .map(named)
                .collect::<ludolog::Result<Vec<_>>>()
                .map(|all| (all, batch.num_rows()))
        };
        let batches = self.batches.iter().map(columns).collect::<ludolog::Result<Vec<_>>>()?;
        world.extend(
            relation,
            batches.iter().flat_map(|(all, count)| (0..*count).map(|at| Row(all, at))),
        )
    }
}

/// A column, with its type looked at once.
struct Reader {
    array: ArrayRef,
    has_nulls: bool,
    cells: Cells,
}

enum Cells {
    Ints(Int64Array),
    Unsigned(arrow_array::UInt64Array),
    Floats(Float64Array),
    Flags(arrow_array::BooleanArray),
    Texts(arrow_array::StringArray),
    LargeTexts(arrow_array::LargeStringArray),
    TextViews(arrow_array::StringViewArray),
    Nulls,
    /// For each row, its place in the other column.
    Coded(Vec<usize>, Box<Reader>),
    /// Where each row's items start in the other column, and where the last end.
    Lists(Vec<usize>, Box<Reader>),
    Tuples(Vec<Reader>),
}

fn reader(array: &ArrayRef) -> Option<Reader> {
    fn ints<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &ArrayRef) -> Cells {
        Cells::Ints(array.as_primitive::<T>().unary(Into::into))
    }
    fn lists<O: arrow_array::OffsetSizeTrait>(
        lists: &arrow_array::GenericListArray<O>,
    ) -> Option<Cells> {
        Some(Cells::Lists(
            lists.offsets().iter().map(|at| at.as_usize()).collect(),
            reader(lists.values())?.into(),
        ))
    }
    let cells = match array.data_type() {
        DataType::Int64 => Cells::Ints(array.as_primitive().clone()),
        DataType::Int32 => ints::<Int32Type>(array),
        DataType::Int16 => ints::<Int16Type>(array),
        DataType::Int8 => ints::<Int8Type>(array),
        DataType::UInt64 => Cells::Unsigned(array.as_primitive().clone()),
        DataType::UInt32 => ints::<UInt32Type>(array),
        DataType::UInt16 => ints::<UInt16Type>(array),
        DataType::UInt8 => ints::<UInt8Type>(array),
        DataType::Float64 => Cells::Floats(array.as_primitive().clone()),
        DataType::Float32 => Cells::Floats(array.as_primitive::<Float32Type>().unary(Into::into)),
        DataType::Boolean => Cells::Flags(array.as_boolean().clone()),
        DataType::Utf8 => Cells::Texts(array.as_string().clone()),
        DataType::LargeUtf8 => Cells::LargeTexts(array.as_string().clone()),
        DataType::Utf8View => Cells::TextViews(array.as_string_view().clone()),
        DataType::Null => Cells::Nulls,
        DataType::Dictionary(..) => match array.as_any_dictionary() {
            coded if coded.values().is_empty() => Cells::Nulls,
            coded => Cells::Coded(coded.normalized_keys(), reader(coded.values())?.into()),
        },
        DataType::List(_) => lists(array.as_list::<i32>())?,
        DataType::LargeList(_) => lists(array.as_list::<i64>())?,
        DataType::Struct(_) => {
            Cells::Tuples(array.as_struct().columns().iter().map(reader).collect::<Option<_>>()?)
        }
        _ => return None,
    };
    Some(Reader { array: array.clone(), has_nulls: array.null_count() > 0, cells })
}

struct Row<'a>(&'a [Reader], usize);
struct Cell<'a>(&'a Reader, usize);

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        use serde::ser::SerializeTuple;
        let mut row = out.serialize_tuple(self.0.len())?;
        self.0.iter().try_for_each(|column| row.serialize_element(&Cell(column, self.1)))?;
        row.end()
    }
}

impl Serialize for Cell<'_> {
    #[inline]
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let &Self(Reader { array, has_nulls, cells }, at) = self;
        match cells {
            _ if *has_nulls && array.is_null(at) => out.serialize_none(),
            Cells::Nulls => out.serialize_none(),
            Cells::Ints(ints) => out.serialize_i64(ints.value(at)),
            Cells::Unsigned(ints) => out.serialize_i64(
                ints.value(at)
                    .try_into()
                    .map_err(|_| S::Error::custom("an integer has 64 bits"))?,
            ),
            Cells::Floats(floats) => out.serialize_f64(floats.value(at)),
            Cells::Flags(flags) => out.serialize_bool(flags.value(at)),
            Cells::Texts(texts) => out.serialize_str(texts.value(at)),
            Cells::LargeTexts(texts) => out.serialize_str(texts.value(at)),
            Cells::TextViews(texts) => out.serialize_str(texts.value(at)),
            Cells::Coded(places, values) => Cell(values, places[at]).serialize(out),
            Cells::Lists(starts, items) => {
                out.collect_seq((starts[at]..starts[at + 1]).map(|at| Cell(items, at)))
            }
            Cells::Tuples(parts) => Row(parts, at).serialize(out),
        }
    }
}

/// A column on its way out, of the narrowest type that holds all its values so far.
enum Column {
    Ints(Vec<i64>),
    Floats(Vec<f64>),
    Symbols(LargeStringBuilder),
    /// Its type is decided at the end.
    Mixed(Vec<Value>),
}

impl Column {
    #[inline]
    fn push(&mut self, value: &Value) {
        match (&mut *self, value) {
            (Self::Ints(all), Value::Int(int)) => all.push(*int),
            (Self::Floats(all), Value::Float(float)) => all.push(*float),
            (Self::Symbols(all), Value::Symbol(text)) => all.append_value(text),
            (Self::Mixed(all), _) => all.push(value.clone()),
            _ => {
                self.widen(value);
                self.push(value);
            }
        }
    }

    #[cold]
    fn widen(&mut self, value: &Value) {
        *self = match (&mut *self, value) {
            (Self::Ints(all), Value::Float(_)) if all.is_empty() => Self::Floats(Vec::new()),
            (Self::Ints(all), Value::Symbol(_)) if all.is_empty() => {
                Self::Symbols(LargeStringBuilder::new())
            }
            (Self::Ints(all), _) => Self::Mixed(all.iter().map(|&it| it.into()).collect()),
            (Self::Floats(all), _) => Self::Mixed(all.iter().map(|&it| it.into()).collect()),
            (Self::Symbols(all), _) => {
                Self::Mixed(all.finish().iter().flatten().map(Into::into).collect())
            }
            (Self::Mixed(_), _) => return,
        };
    }

    fn finish(self) -> ArrayRef {
        match self {
            Self::Ints(all) => Arc::new(Int64Array::from(all)),
            Self::Floats(all) => Arc::new(Float64Array::from(all)),
            Self::Symbols(mut all) => Arc::new(all.finish()),
            Self::Mixed(all) => mixed(&all),
        }
    }
}

/// Numbers among which some are `null` or floats are still numbers. Any other mixture is text, as rules spell it.
fn mixed(all: &[Value]) -> ArrayRef {
    let present = || all.iter().filter(|it| it.as_symbol() != Some("null"));
    let is_exact = |it: &Value| {
        it.as_int().map_or(it.as_number().is_some(), |int| int.unsigned_abs() <= 1 << 53)
    };
    if present().all(|it| it.as_int().is_some()) {
        Arc::new(Int64Array::from_iter(all.iter().map(Value::as_int)))
    } else if present().all(is_exact) {
        Arc::new(Float64Array::from_iter(all.iter().map(Value::as_number)))
    } else {
        Arc::new(arrow_array::LargeStringArray::from_iter_values(all.iter().map(Value::to_string)))
    }
}

/// A relation's facts, sorted. Columns that are not declared are called `arg1`, `arg2` and so on.
pub fn batch(world: &mut World, relation: &str) -> ludolog::Result<RecordBatch> {
    let signature = world.program().relation(relation)?;
    let mut names = Vec::from_iter(signature.columns().map(str::to_owned));
    names.extend((names.len()..signature.arity()).map(|at| format!("arg{}", at + 1)));
    let mut facts = world.facts::<()>(relation)?;
    let (count, mut columns) =
        (facts.len(), Vec::from_iter(names.iter().map(|_| Column::Ints(Vec::new()))));
    while let Some(row) = facts.next_row() {
        columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
    }
    let arrays = Vec::from_iter(columns.into_iter().map(Column::finish));
    let fields = names
        .iter()
        .zip(&arrays)
        .map(|(name, array)| Field::new(name, array.data_type().clone(), true));
    let schema = Arc::new(Schema::new(Vec::from_iter(fields)));
    RecordBatch::try_new_with_options(
        schema,
        arrays,
        &RecordBatchOptions::new().with_row_count(Some(count)),
    )
    .map_err(faulty)
}

pub fn table(py: Python, batch: RecordBatch) -> PyResult<Bound<PyAny>> {
    py.import("pyarrow")?.getattr("Table")?.call_method1("from_batches", ([batch.to_pyarrow(py)?],))
}
