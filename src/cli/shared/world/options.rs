//! From rule files and options to a world: what every command over the rule language starts with.

use super::variant::Variant;
use crate::bridge::Loader;
use crate::cli::shared::context::Context;
use crate::cli::shared::memory::Caps;
use crate::cli::shared::time_limit::seconds;
use crate::lang::{Settings, World};
use crate::table::{self, Header};
use crate::{Error, Result};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

/// Tables that supply relations.
#[derive(Clone, clap::Args)]
pub struct Inputs {
    /// A folder whose NAME.tsv, NAME.facts and NAME.csv files each supply the relation NAME; or a workbook or JSON file
    #[arg(long, value_name = "DIR")]
    pub input: Vec<PathBuf>,
    /// Skip the header of each table of --input, and any title above it
    #[arg(long, requires = "input")]
    pub header: bool,
}

/// How rules are evaluated.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Evaluation")]
pub struct Evaluation {
    /// Play the ticks from 0 to N-1 [default: 1, or as many as a goal names]
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// Make arithmetic without a result an error instead of a warning
    #[arg(long)]
    strict: bool,
    /// Make a broken `never`, key or type a warning instead of an error, and play on; in a playtest, also arithmetic without a result
    #[arg(long)]
    pub lenient: bool,
    /// What random/3 depends on besides its key [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The most facts to derive, for each tick or goal
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_facts)]
    max_facts: u64,
    /// The most rounds for one group of recursive rules
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_rounds)]
    max_rounds: u64,
    /// The most calls that may wait for each other in one chain
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_depth)]
    max_depth: u64,
    /// The most memory for new facts, in bytes or as 500M or 8G [default: 2G, or less on a machine that has little]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    max_memory: Option<u64>,
    /// The most work for each tick or goal, in about as many rows visited, or `none` [default: 3000000000]
    #[arg(long, value_name = "N", value_parser = work)]
    max_work: Option<u64>,
    /// The longest time for each tick or goal, or `none`; it takes the place of the default --max-work
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    max_time: Option<Duration>,
}

/// The options of a command whose rule files are not its main argument.
#[derive(clap::Args)]
pub struct Rules {
    /// A file of rules and facts; may be repeated
    #[arg(long, value_name = "FILE")]
    pub rules: Vec<PathBuf>,
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub variant: Variant,
    #[command(flatten)]
    pub evaluation: Evaluation,
}

fn work(text: &str) -> Result<u64, &'static str> {
    let count = if text == "none" { Ok(u64::MAX) } else { text.parse() };
    count.map_err(|_| "expected a whole number, or `none`")
}

fn bytes(text: &str) -> Result<u64, &'static str> {
    let text = text.to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(unit);
    let power = ["", "K", "M", "G", "T"].iter().position(|known| *known == unit);
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number >= 0.0 => {
            Ok((number * (1_u64 << (10 * power)) as f64) as u64)
        }
        _ => Err("expected a number of bytes, or a size such as 500M or 8G"),
    }
}

impl Evaluation {
    /// A world before its first tick. The tables' warnings go to standard error.
    pub fn world(&self, loader: &Loader, context: &Context) -> Result<World> {
        let (mut world, warnings) = loader.world()?;
        self.apply(world.settings_mut(), context);
        warnings.iter().for_each(|warning| context.report(warning));
        Ok(world)
    }

    pub fn apply(&self, settings: &mut Settings, context: &Context) {
        let (cores, caps) = (|| std::thread::available_parallelism().ok(), Caps::of_process());
        settings.threads =
            caps.threads(context.threads.or_else(cores).map_or(1, NonZeroUsize::get));
        settings.cancel.clone_from(&context.changed);
        settings.strict = self.strict;
        settings.lenient = self.lenient;
        settings.max_depth = self.max_depth;
        settings.seed = self.seed.unwrap_or(Settings::default().seed);
        settings.max_facts = self.max_facts;
        settings.max_rounds = self.max_rounds;
        settings.max_memory = caps.limit(self.max_memory, settings.max_memory);
        settings.max_time = self.max_time;
        settings.max_work =
            self.max_work.or(self.max_time.map(|_| u64::MAX)).unwrap_or(settings.max_work);
    }
}

impl Inputs {
    /// Reads these tables and some rule files. The error names all that cannot be read.
    pub fn with_rules(&self, files: &[PathBuf], context: &Context) -> Result<Loader> {
        let header = if self.header { Header::Present } else { Header::Absent };
        let sources = Error::all(files.iter().map(|file| context.read(file)));
        let tables =
            Error::all(self.input.iter().map(|dir| table::read_folder(context.input(dir), header)));
        let outcomes = [sources.as_ref().map(drop), tables.as_ref().map(drop)];
        Error::all(outcomes.map(|outcome| outcome.map_err(Error::clone)))?;
        let (sources, tables) = (sources?, tables?.concat());
        let named = context.for_rules(&sources);
        let context = named.as_ref().unwrap_or(context);
        // A roster of names alone has columns, although it makes no facts to fight with.
        let columns = context.clone();
        let columns =
            crate::bridge::roster::lazy_predicates(move || columns.roster_from(&columns.facts));
        let reads = context.reads.clone();
        let (context, data) = (context.clone(), (sources.clone(), tables.clone()));
        let loader = Loader::lazy(move || {
            let facts = context.facts()?;
            let warnings = crate::bridge::case_warnings(&facts, &data.0, &data.1);
            warnings.iter().for_each(|warning| context.report(warning));
            Ok(facts)
        });
        let loader = loader.files(reads);
        let loader =
            sources.into_iter().fold(loader.predicates(columns).tables(tables), Loader::source);
        if let Err(error) = named {
            // Facts that are not there hide no other mistake.
            Error::all([loader.compile().map(drop), Err(error)])?;
        }
        Ok(loader)
    }
}

impl Rules {
    /// The rule files and tables, read but not yet compiled.
    pub fn loader(&self, context: &Context) -> Result<Loader> {
        self.inputs.with_rules(&self.rules, context)
    }

    /// A world before its first tick.
    pub fn world(&self, context: &Context) -> Result<World> {
        let loader = self.loader(context)?;
        self.variant.apply(self.evaluation.world(&loader, context)?, &loader, context)
    }
}

impl Context {
    /// Reports the warnings that a world has gathered.
    pub fn warn(&self, world: &mut World) {
        world.take_warnings().iter().for_each(|warning| self.report(warning));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read() {
        let sizes = ["512", "2k", "1.5 MB", "8GiB", "-1", "G", "2X"].map(|text| bytes(text).ok());
        assert_eq!(sizes, [Some(512), Some(2048), Some(3 << 19), Some(8 << 30), None, None, None]);
    }
}
