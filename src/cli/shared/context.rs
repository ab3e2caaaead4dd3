//! The options that every command shares, and the two output streams.

use super::reads::Reads;
use super::wording::Message;
use crate::facts::Condition;
use crate::{Encoding, Error, InputPath, Result, Source};
use clap::ValueEnum;
use std::fmt::Display;
use std::io::{BufWriter, Stdout, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

/// An output format. Each command takes some of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Jsonl,
    Csv,
    Tsv,
    Ron,
    Prolog,
    Parquet,
    Xlsx,
    Plunit,
    Svg,
}

impl Display for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.to_possible_value().expect("no format is hidden").get_name())
    }
}

/// The options that may stand before or after any command.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Common options", about = None, long_about = None)]
pub struct Context {
    /// A fact file, a table, a workbook, a folder, or a bundled roster: classic or national
    #[arg(long, global = true, value_name = "SOURCE", default_value = Context::DEFAULT_FACTS)]
    pub facts: String,
    /// Keep only the entrants that meet a condition, such as 'speed>=90'; may be repeated
    #[arg(long = "where", global = true, value_name = "CONDITION", value_parser = parsed::<Condition>)]
    pub conditions: Vec<Condition>,
    /// Swap the chart's weaknesses and resistances
    #[arg(long, global = true)]
    pub inverse: bool,
    /// The encoding of input files that have no byte-order mark, such as windows-1252 or shift_jis
    #[arg(long, global = true, value_name = "LABEL", default_value = "utf-8", value_parser = parsed::<Encoding>)]
    pub encoding: Encoding,
    /// The output format; each command takes some of these
    #[arg(long, global = true, ignore_case = true)]
    pub format: Option<Format>,
    /// How many threads to use where work is parallel [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = threads)]
    pub threads: Option<NonZeroUsize>,
    /// Whether `--facts` was given, and so overrides `:- facts`.
    #[arg(skip)]
    pub facts_given: bool,
    /// With `--watch`, the switch that a change of an input throws.
    #[arg(skip)]
    pub changed: Option<crate::lang::Cancel>,
    /// Set once the files of `--facts` have been read.
    #[arg(skip)]
    pub(super) facts_read: Arc<OnceLock<()>>,
    /// The disk, through which everything is read.
    #[arg(skip)]
    pub reads: Arc<Reads>,
}

fn threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected 1 or more; leave it out to use every core")
}

fn parsed<T: FromStr<Err = Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: Error| error.diagnostics()[0].message().to_owned())
}

impl Context {
    pub const DEFAULT_FACTS: &str = "classic";

    /// The format asked for, which must be among `allowed`. The first of those is the default.
    pub fn format(&self, allowed: &[Format]) -> Result<Format> {
        let format = self.format.unwrap_or(allowed[0]);
        if allowed.contains(&format) {
            return Ok(format);
        }
        let names: Vec<_> = allowed.iter().map(Format::to_string).collect();
        Err(Error::usage(format!("this command cannot write {format}; use {}", names.join(", "))))
    }

    /// Sizes the thread pool. Without `--threads` it starts only if some work wants it.
    pub fn start_threads(&self) -> Result<()> {
        #[cfg(feature = "threads")]
        {
            // Results never depend on the count, and far more threads than cores only cost memory.
            let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
            let wanted = self.threads.map_or(cores, |threads| threads.get().min(4 * cores));
            let threads = super::memory::Caps::of_process().threads(wanted);
            if self.threads.is_some() || threads < cores {
                crate::lang::threads::start(threads)?;
            }
        }
        Ok(())
    }

    /// A file or folder to read under `--encoding`. Nothing will write over what is read from it.
    pub fn input(&self, path: impl AsRef<Path>) -> InputPath {
        self.encoding.of(path).within(self.reads.clone())
    }

    /// Reads a text file under `--encoding`.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Source> {
        Source::read(self.input(path))
    }

    /// As [`Self::read`], but `-` is standard input.
    pub fn read_or_stdin(&self, path: &Path) -> Result<Source> {
        match path == "-" {
            true => Source::from_reader("<stdin>", std::io::stdin().lock(), self.encoding)
                .map(|source| source.within(self.reads.clone().into())),
            false => self.read(path),
        }
    }

    /// Writes results to standard output through a buffer, and flushes it even after an error.
    pub fn print<T>(&self, write: impl FnOnce(&mut BufWriter<Stdout>) -> Result<T>) -> Result<T> {
        let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout());
        let result = write(&mut out);
        let flushed = out.flush();
        result.and_then(|value| Ok(flushed.map(|()| value)?))
    }

    /// Writes a warning or an error to standard error.
    pub fn report(&self, message: &impl Message) {
        // With standard error closed there is nobody left to tell.
        writeln!(std::io::stderr(), "{}", message.worded()).ok();
    }
}
