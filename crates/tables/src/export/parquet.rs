//! Parquet, a row group at a time. Lists are real lists; a column of `Kind::Any` is text.

use super::cell::exact_float;
use super::{Cell, Column, Kind, spell};
use crate::{Error, Result};
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::{ColumnPath, Type};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The rows in a group, which is what DuckDB's own files have.
const GROUP: usize = 122_880;

pub(super) struct Parquet {
    /// Its bytes are taken after each group, so the destination need not be `Send`.
    file: SerializedFileWriter<Vec<u8>>,
    buffers: Vec<Buffer>,
    rows: usize,
}

/// One column of the current group. Only the vector of its kind is used.
struct Buffer {
    column: Column,
    ints: Vec<i64>,
    floats: Vec<f64>,
    /// Numbers from `distinct`, so that a repeated name allocates once a group.
    texts: Vec<u32>,
    distinct: FxHashMap<Vec<u8>, u32>,
    scratch: Vec<u8>,
    /// 1 for an item, and 0 for an empty list or a missing cell; 0 where a list starts and 1 within it.
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

impl Parquet {
    pub(super) fn new(relation: &str, columns: &[Column]) -> Result<Self> {
        // Readers refuse a file with no columns.
        let holds = [Column::new("holds", Kind::Int)];
        let columns = if columns.is_empty() { &holds } else { columns };
        let fields = columns.iter().map(field).collect::<Result<_, _>>().map_err(failed)?;
        let schema =
            Type::group_type_builder(relation).with_fields(fields).build().map_err(failed)?;
        let mut properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
        for column in columns.iter().filter(|column| column.kind == Kind::Float) {
            let path = ColumnPath::new(vec![column.name.clone()]);
            properties = properties.set_column_dictionary_enabled(path, false);
        }
        let file = SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into());
        let buffers = columns.iter().cloned().map(Buffer::new).collect();
        Ok(Self { file: file.map_err(failed)?, buffers, rows: 0 })
    }

    pub(super) fn row(&mut self, cells: &[Cell], out: &mut Vec<u8>) -> Result<()> {
        let cells = if cells.is_empty() { &[Cell::Int(1)] } else { cells };
        // All are checked first, so that a refused row leaves the columns in step.
        let admits = |column: &Column, cell| match cell {
            Cell::Missing => column.is_optional,
            _ => fits(column.kind, cell),
        };
        if let Some((buffer, cell)) =
            self.buffers.iter().zip(cells).find(|(b, c)| !admits(&b.column, **c))
        {
            let Column { name, kind, .. } = &buffer.column;
            return Err(Error::input(format!("the {kind:?} column `{name}` cannot hold {cell:?}")));
        }
        self.buffers.iter_mut().zip(cells).for_each(|(buffer, &cell)| buffer.push(cell));
        self.rows += 1;
        if self.rows == GROUP {
            self.write_group().map_err(failed)?;
            out.append(self.file.inner_mut());
        }
        Ok(())
    }

    pub(super) fn finish(mut self, out: &mut Vec<u8>) -> Result<()> {
        if self.rows > 0 {
            self.write_group().map_err(failed)?;
        }
        out.append(&mut self.file.into_inner().map_err(failed)?);
        Ok(())
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let mut group = self.file.next_row_group()?;
        for buffer in &mut self.buffers {
            let mut column = group.next_column()?.expect("each buffer has its column");
            buffer.drain_into(&mut column)?;
            column.close()?;
        }
        self.rows = 0;
        group.close().map(drop)
    }
}

fn fits(kind: Kind, cell: Cell) -> bool {
    let items = |kind| match cell {
        Cell::Value(value) => {
            value.as_list().is_some_and(|list| list.iter().all(|item| fits(kind, item.into())))
        }
        _ => false,
    };
    match (kind, cell.plain()) {
        (Kind::Any, _) | (Kind::Int, Cell::Int(_)) | (Kind::Symbol, Cell::Symbol(_)) => true,
        (Kind::Float, Cell::Float(_)) => true,
        (Kind::Float, Cell::Int(int)) => exact_float(int).is_some(),
        (Kind::Ints, _) => items(Kind::Int),
        (Kind::Floats, _) => items(Kind::Float),
        (Kind::Symbols, _) => items(Kind::Symbol),
        _ => false,
    }
}

impl Buffer {
    fn new(column: Column) -> Self {
        let (ints, floats, texts, distinct, scratch, definitions, repetitions) = Default::default();
        Self { column, ints, floats, texts, distinct, scratch, definitions, repetitions }
    }

    fn push(&mut self, cell: Cell) {
        if self.column.is_optional {
            self.definitions.push(i16::from(cell != Cell::Missing));
        }
        match cell.plain() {
            Cell::Missing => {}
            cell if self.column.kind == Kind::Any => {
                let mut text = std::mem::take(&mut self.scratch);
                text.clear();
                spell::term(&mut text, cell);
                self.push_text(&text);
                self.scratch = text;
            }
            Cell::Int(int) if physical(self.column.kind) == Physical::DOUBLE => {
                self.floats.push(int as f64)
            }
            Cell::Int(int) => self.ints.push(int),
            Cell::Float(float) => self.floats.push(float + 0.0),
            Cell::Symbol(text) => self.push_text(text.as_bytes()),
            Cell::Value(list) => {
                let items = list.as_list().expect("the cell fits its column");
                for index in 0..items.len().max(1) {
                    self.definitions.push(i16::from(!items.is_empty()));
                    self.repetitions.push(i16::from(index > 0));
                }
                items.iter().for_each(|item| self.push(item.into()));
            }
        }
    }

    fn push_text(&mut self, text: &[u8]) {
        let next = self.distinct.len() as u32;
        self.texts.push(self.distinct.get(text).copied().unwrap_or_else(|| {
            self.distinct.insert(text.to_vec(), next);
            next
        }));
    }

    fn drain_into(&mut self, column: &mut SerializedColumnWriter) -> Result<(), ParquetError> {
        let list = self.column.kind.is_list();
        let defined = (list || self.column.is_optional).then_some(&*self.definitions);
        let repeated = list.then_some(&*self.repetitions);
        match physical(self.column.kind) {
            Physical::INT64 => {
                column.typed::<Int64Type>().write_batch(&self.ints, defined, repeated)
            }
            Physical::DOUBLE => {
                column.typed::<DoubleType>().write_batch(&self.floats, defined, repeated)
            }
            _ => {
                let mut distinct = vec![ByteArray::new(); self.distinct.len()];
                self.distinct.drain().for_each(|(text, n)| distinct[n as usize] = text.into());
                let texts: Vec<_> =
                    self.texts.iter().map(|&n| distinct[n as usize].clone()).collect();
                column.typed::<ByteArrayType>().write_batch(&texts, defined, repeated)
            }
        }?;
        self.ints.clear();
        self.floats.clear();
        self.texts.clear();
        self.definitions.clear();
        self.repetitions.clear();
        Ok(())
    }
}

fn physical(kind: Kind) -> Physical {
    match kind {
        Kind::Int | Kind::Ints => Physical::INT64,
        Kind::Float | Kind::Floats => Physical::DOUBLE,
        Kind::Symbol | Kind::Symbols | Kind::Any => Physical::BYTE_ARRAY,
    }
}

fn field(Column { name, kind, is_optional }: &Column) -> Result<Arc<Type>, ParquetError> {
    let repetition = if *is_optional { Repetition::OPTIONAL } else { Repetition::REQUIRED };
    let scalar = |name| {
        let text = (physical(*kind) == Physical::BYTE_ARRAY).then_some(LogicalType::String);
        let scalar = Type::primitive_type_builder(name, physical(*kind)).with_logical_type(text);
        scalar.with_repetition(repetition).build().map(Arc::new)
    };
    if !kind.is_list() {
        return scalar(name);
    }
    let items = Type::group_type_builder("list").with_repetition(Repetition::REPEATED);
    let items = items.with_fields(vec![scalar("element")?]).build()?;
    let list = Type::group_type_builder(name).with_logical_type(Some(LogicalType::List));
    list.with_repetition(Repetition::REQUIRED).with_fields(vec![items.into()]).build().map(Arc::new)
}

fn failed(error: ParquetError) -> Error {
    Error::io("cannot encode Parquet", std::io::Error::other(error))
}
