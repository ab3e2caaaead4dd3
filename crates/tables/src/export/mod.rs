//! Writes relations as text, CSV, TSV, JSON, RON, Prolog, Parquet or a workbook.
//!
//! Invariants: memory does not grow with the number of rows, users' text stays text in every format,
//! and a file is the old one or the whole new one. Which rows to write, and in what order, is the
//! caller's business.
//!
//! ```
//! use ludolog_tables::export::{Column, Format, Kind, RowWriter};
//! let columns = [Column::new("name", Kind::Symbol), Column::new("hp", Kind::Int)];
//! let mut rows = RowWriter::new(Vec::new(), Format::Prolog, "health", &columns)?;
//! rows.row(&["Mr. Mime".into(), 40.into()])?;
//! assert_eq!(rows.finish()?, b"health('Mr. Mime', 40).\n");
//! # Ok::<(), ludolog_tables::Error>(())
//! ```

mod aligned;
mod cell;
mod file;
mod format;
mod lines;
#[cfg(feature = "parquet")]
mod parquet;
#[doc(hidden)]
pub mod spell;
#[cfg(feature = "workbooks")]
mod workbook;

pub use cell::{Cell, Column, Kind};
pub use file::OutputFile;
pub use format::Format;
#[cfg(feature = "workbooks")]
use workbook::Workbook;

/// What the other crates of ludolog need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use super::cell::exact_float;
    pub use super::file::remove_unfinished_files;
    #[cfg(feature = "workbooks")]
    pub use super::workbook::Workbook;
    pub use super::{Block, spell};
}

use crate::{Error, Result};
use std::io::Write;

/// How many bytes gather before they are written.
const CHUNK: usize = 1 << 16;

/// Streams the rows of one relation. It does its own buffering.
///
/// The output is complete only after [`finish`](Self::finish).
pub struct RowWriter<W> {
    out: W,
    pending: Vec<u8>,
    columns: usize,
    encoder: Encoder,
}

/// Rows that are encoded apart from their writer, on any thread.
#[derive(Clone)]
#[doc(hidden)]
pub struct Block {
    lines: lines::Lines,
    bytes: Vec<u8>,
}

impl Block {
    /// Adds a row, which has one finite cell for each column.
    pub fn row(&mut self, cells: &[Cell]) {
        self.lines.row(cells, &mut self.bytes);
    }
}

enum Encoder {
    Aligned(aligned::Aligned),
    Lines(lines::Lines),
    #[cfg(feature = "parquet")]
    Parquet(Box<parquet::Parquet>),
    #[cfg(feature = "workbooks")]
    Workbook(Box<Workbook>),
}

impl<W: Write> RowWriter<W> {
    /// Starts a relation. Columns that share a name are numbered apart: `level`, `level_2`.
    pub fn new(out: W, format: Format, relation: &str, columns: &[Column]) -> Result<Self> {
        let mut pending = Vec::new();
        let columns = cell::with_distinct_names(columns);
        let encoder = match format {
            Format::Text => Encoder::Aligned(aligned::Aligned::new(&columns)),
            #[cfg(feature = "parquet")]
            Format::Parquet => {
                Encoder::Parquet(Box::new(parquet::Parquet::new(relation, &columns)?))
            }
            #[cfg(not(feature = "parquet"))]
            Format::Parquet => {
                return Err(Error::input("writing Parquet needs the `parquet` feature"));
            }
            #[cfg(feature = "workbooks")]
            Format::Xlsx => {
                let mut book = Workbook::default();
                book.sheet(relation, &columns)?;
                Encoder::Workbook(Box::new(book))
            }
            #[cfg(not(feature = "workbooks"))]
            Format::Xlsx => {
                return Err(Error::input("writing .xlsx needs the `workbooks` feature"));
            }
            _ => Encoder::Lines(lines::Lines::new(format, relation, &columns, &mut pending)),
        };
        Ok(Self { out, pending, columns: columns.len(), encoder })
    }

    /// Adds a row, which has one cell for each column.
    pub fn row(&mut self, cells: &[Cell]) -> Result<()> {
        if cells.len() != self.columns {
            let (cells, columns) = (cells.len(), self.columns);
            return Err(Error::input(format!("a row has {cells} cells for {columns} columns")));
        }
        if !cells.iter().all(|cell| cell.is_finite()) {
            return Err(Error::input("a row holds a number that is not finite"));
        }
        match &mut self.encoder {
            Encoder::Aligned(aligned) => aligned.row(cells, &mut self.pending),
            Encoder::Lines(lines) => lines.row(cells, &mut self.pending),
            #[cfg(feature = "parquet")]
            Encoder::Parquet(parquet) => parquet.row(cells, &mut self.pending)?,
            #[cfg(feature = "workbooks")]
            Encoder::Workbook(book) => book.row(cells)?,
        }
        self.drain()
    }

    /// An empty block, unless the format must see every row in turn (text, Parquet, a workbook).
    #[doc(hidden)]
    pub fn block(&self) -> Option<Block> {
        let Encoder::Lines(lines) = &self.encoder else { return None };
        Some(Block { lines: lines.fork(), bytes: Vec::new() })
    }

    /// Adds the rows of one of this writer's blocks, and empties it for another use.
    #[doc(hidden)]
    pub fn append(&mut self, block: &mut Block) -> Result<()> {
        let Encoder::Lines(lines) = &mut self.encoder else { unreachable!("it gave out a block") };
        lines.append(&block.bytes, &mut self.pending);
        block.bytes.clear();
        self.drain()
    }

    fn drain(&mut self) -> Result<()> {
        if self.pending.len() >= CHUNK {
            self.out.write_all(&self.pending)?;
            self.pending.clear();
        }
        Ok(())
    }

    /// Writes what is left, flushes, and hands back the destination.
    pub fn finish(mut self) -> Result<W> {
        match self.encoder {
            Encoder::Aligned(aligned) => aligned.finish(&mut self.pending),
            Encoder::Lines(lines) => lines.finish(&mut self.pending),
            #[cfg(feature = "parquet")]
            Encoder::Parquet(parquet) => parquet.finish(&mut self.pending)?,
            #[cfg(feature = "workbooks")]
            Encoder::Workbook(book) => self.pending = book.finish()?,
        }
        self.out.write_all(&self.pending)?;
        self.out.flush()?;
        Ok(self.out)
    }
}

impl<W> std::fmt::Debug for RowWriter<W> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RowWriter").field("columns", &self.columns).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_give_the_same_bytes_as_single_rows() {
        let mut random = fastrand::Rng::with_seed(1);
        for format in
            [Format::Csv, Format::Json, Format::Jsonl, Format::Ron, Format::Prolog].repeat(20)
        {
            let start = || RowWriter::new(Vec::new(), format, "r", &[Column::new("n", Kind::Int)]);
            let (mut single, mut blocks) = (start().unwrap(), start().unwrap());
            let mut block = blocks.block().unwrap();
            for _ in 0..3 {
                for n in 0..random.i32(0..3) {
                    single.row(&[n.into()]).unwrap();
                    block.row(&[n.into()]);
                }
                blocks.append(&mut block).unwrap();
            }
            assert_eq!(single.finish().unwrap(), blocks.finish().unwrap());
        }
    }
}
