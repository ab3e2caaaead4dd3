//! `--log`: a row for each play.
//!
//! Its columns are known only after the last play, so the rows wait in a nameless file until then.

use crate::cli::shared::Context;
use crate::export::{Cell, Column, Format, Kind, OutputFile, RowWriter};
use crate::game::{Heading, Record, Simulation};
use crate::{Diagnostic, Error, ErrorKind, Result, Value};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

/// The most columns for scores, events and measures.
const MOST_COLUMNS: usize = 1_000;

pub struct Log {
    format: Format,
    /// None for standard output.
    target: Option<OutputFile>,
    waiting: BufWriter<File>,
    /// The rows of each run.
    rows: Vec<u64>,
    /// A number for each heading, and by that whether all its cells are whole.
    places: BTreeMap<Heading, usize>,
    are_whole: Vec<bool>,
    /// The numbers of the headings of the run in hand.
    own: Vec<usize>,
}

/// Writes a number in groups of seven bits.
fn put(out: &mut impl Write, mut number: u64) -> io::Result<()> {
    while number >= 128 {
        out.write_all(&[number as u8 | 128])?;
        number >>= 7;
    }
    out.write_all(&[number as u8])
}

fn take(from: &mut impl Read) -> io::Result<u64> {
    let (mut number, mut shift, mut byte) = (0, 0, [128]);
    while byte[0] >= 128 {
        from.read_exact(&mut byte)?;
        (number, shift) = (number | u64::from(byte[0] & 127) << shift, shift + 7);
    }
    Ok(number)
}

impl Log {
    /// One in the format that its name says, or else in CSV.
    pub fn new(path: &Path, context: &Context) -> Result<Self> {
        let (is_printed, mut context) = (path == Path::new("-"), context.clone());
        let format = match context.format {
            Some(_) if is_printed => context.row_format()?,
            _ => Format::of_path(path).unwrap_or(Format::Csv),
        };
        // Otherwise `--format` is that of the figures.
        context.format = None;
        context.check_extension(
            path,
            &format.extensions(),
            "a log is a table: write `--log plays.csv` or `--log plays.parquet`",
        )?;
        context.spare_inputs(&[path])?;
        let target = (!is_printed).then(|| OutputFile::create(path)).transpose()?;
        // The temporary folder may be in memory, so the target's own is better.
        let folder = path.parent().filter(|_| !is_printed && (path.is_file() || !path.exists()));
        let waiting = folder.map_or_else(tempfile::tempfile, |folder| {
            tempfile::tempfile_in(Path::new(".").join(folder))
        });
        let waiting = BufWriter::with_capacity(1 << 16, waiting.map_err(failed)?);
        let (rows, places, are_whole, own) = Default::default();
        Ok(Self { format, target, waiting, rows, places, are_whole, own })
    }

    pub fn begin_run(&mut self) {
        self.rows.push(0);
        self.own.clear();
    }

    fn place(&mut self, heading: Heading) -> usize {
        let next = self.places.len();
        let place = *self.places.entry(heading).or_insert(next);
        self.are_whole.resize(self.places.len(), true);
        place
    }

    pub fn add(&mut self, record: &Record) -> Result<()> {
        for heading in &record.headings[self.own.len()..] {
            let place = self.place(heading.clone());
            self.own.push(place);
        }
        if self.places.len() > MOST_COLUMNS {
            let error = Diagnostic::error(format!(
                "the log goes beyond the limit of {MOST_COLUMNS} columns"
            ));
            return Err(error.kind(ErrorKind::Limit).help("log an event with fewer facts").into());
        }
        *self.rows.last_mut().expect("a run has begun") += 1;
        put(&mut self.waiting, 2 * record.cells.len() as u64 + u64::from(record.is_finished))
            .map_err(failed)?;
        put(&mut self.waiting, record.length).map_err(failed)?;
        for &(at, number) in record.cells {
            let (place, is_count) = (self.own[at], f64::from(number as u32) == number);
            self.are_whole[place] &= is_count || number.fract() == 0.0 && number.abs() < 1e15;
            put(&mut self.waiting, 2 * place as u64 + u64::from(is_count)).map_err(failed)?;
            put(&mut self.waiting, if is_count { number as u64 } else { number.to_bits() })
                .map_err(failed)?;
        }
        Ok(())
    }

    /// Writes the file. Each run has its values of the varied facts, which are the first columns.
    pub fn finish(
        mut self,
        knobs: &[String],
        runs: &[(&[Value], &Simulation)],
        context: &Context,
    ) -> Result<()> {
        // What has no cell is 0 for a count, and for the score of a finished play.
        let mut zeros = Vec::new();
        for (_, found) in runs {
            found
                .players
                .iter()
                .for_each(|player| _ = self.place(Heading::Score(player.who.clone())));
            let counts = found.measures.iter().filter(|it| it.is_count);
            zeros.extend(counts.map(|it| self.place(Heading::Measure(it.fact()))));
        }
        let varied = knobs
            .iter()
            .enumerate()
            .map(|(at, name)| Column::new(name, Kind::of(runs.iter().map(|run| &run.0[at]))));
        let mut columns = Vec::from_iter(
            varied.chain(["play", "length", "finished"].map(|name| Column::new(name, Kind::Int))),
        );
        let (mut slots, mut blanks) =
            (vec![0; self.places.len()], [(); 2].map(|()| vec![Cell::Missing; columns.len()]));
        for (heading, &place) in &self.places {
            let (is_whole, is_score) =
                (self.are_whole[place], matches!(heading, Heading::Score(_)));
            let is_count = matches!(heading, Heading::Times(_)) || zeros.contains(&place);
            let zero = if is_whole { Cell::Int(0) } else { Cell::Float(0.0) };
            blanks[0].push(if is_count { zero } else { Cell::Missing });
            blanks[1].push(if is_count || is_score { zero } else { Cell::Missing });
            slots[place] = columns.len();
            columns.push(
                Column::new(heading.to_string(), if is_whole { Kind::Int } else { Kind::Float })
                    .optional(),
            );
        }
        let mut waiting = self.waiting.into_inner().map_err(|error| failed(error.into_error()))?;
        waiting.rewind().map_err(failed)?;
        let mut waiting = BufReader::with_capacity(1 << 16, waiting);
        let mut write = |out: &mut dyn Write| {
            let (mut writer, mut row) =
                (RowWriter::new(out, self.format, "play", &columns)?, Vec::new());
            for ((values, _), &rows) in runs.iter().zip(&self.rows) {
                for number in 1..=rows {
                    let mut next = || take(&mut waiting).map_err(failed);
                    let (head, length) = (next()?, next()?);
                    row.clone_from(&blanks[head as usize % 2]);
                    let first = values
                        .iter()
                        .map(Cell::Value)
                        .chain([number, length, head % 2].map(|it| Cell::Int(it as i64)));
                    row.iter_mut().zip(first).for_each(|(cell, new)| *cell = new);
                    for _ in 0..head / 2 {
                        let (key, bits) = (next()? as usize, next()?);
                        let number = if key % 2 == 1 { bits as f64 } else { f64::from_bits(bits) };
                        row[slots[key / 2]] = if self.are_whole[key / 2] {
                            Cell::Int(number as i64)
                        } else {
                            Cell::Float(number)
                        };
                    }
                    writer.row(&row)?;
                }
            }
            writer.finish().map(drop)
        };
        match self.target {
            Some(mut file) => write(&mut file).and_then(|()| file.commit()),
            None => context.print(|out| write(out)),
        }
    }
}

fn failed(error: io::Error) -> Error {
    Error::io("cannot keep the rows of the log", error)
}
