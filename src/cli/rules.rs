//! From rule files and options to a world: what every command over the rule language starts with.

use super::Context;
use super::rules_tables::{self, Table};
use super::time_limit::seconds;
use crate::battle::Battles;
use crate::lang::{Predicate, Program, ProgramBuilder, Settings, Signature, World};
use crate::{Diagnostic, Error, Result, Source, bridge};
use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

/// Tables that supply relations.
#[derive(clap::Args)]
pub(super) struct Inputs {
    /// A folder whose NAME.tsv, NAME.facts and NAME.csv files each supply the relation NAME
    #[arg(long, value_name = "DIR")]
    pub input: Vec<PathBuf>,
    /// Skip the header of each table of --input, and any title above it
    #[arg(long, requires = "input")]
    header: bool,
}

/// How rules are evaluated.
#[derive(clap::Args)]
#[command(next_help_heading = "Evaluation")]
pub(super) struct Evaluation {
    /// Play the ticks from 0 to N-1 [default: 1, or as many as a goal names]
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// Make arithmetic without a result an error instead of a warning
    #[arg(long)]
    strict: bool,
    /// What random/3 depends on besides its key
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
    /// The most facts to derive, for each tick or goal
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_facts)]
    max_facts: u64,
    /// The most rounds for one group of recursive rules
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_rounds)]
    max_rounds: u64,
    /// The most memory for new facts, in bytes or as 500M or 8G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    max_memory: Option<u64>,
    /// The longest time for each tick or goal, or `none` [default: 25]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    max_time: Option<Duration>,
}

/// The options of a command whose rule files are not its main argument.
#[derive(clap::Args)]
pub(super) struct Rules {
    /// A file of rules and facts; may be repeated
    #[arg(long, value_name = "FILE")]
    pub rules: Vec<PathBuf>,
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub evaluation: Evaluation,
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
    fn apply(&self, settings: &mut Settings, context: &Context) {
        let cores = || std::thread::available_parallelism().ok();
        settings.threads = context.threads.or_else(cores).map_or(1, NonZeroUsize::get);
        settings.strict = self.strict;
        settings.seed = self.seed;
        settings.max_facts = self.max_facts;
        settings.max_rounds = self.max_rounds;
        settings.max_memory = self.max_memory.unwrap_or(settings.max_memory);
        settings.max_time = self.max_time.or(settings.max_time);
    }
}

impl Rules {
    /// A world before its first tick.
    pub fn world(&self, context: &Context) -> Result<World> {
        Parts::read(&self.rules, &self.inputs, context)?.world(&[], &self.evaluation, context)
    }
}

/// Rule files and tables that are read but not yet compiled.
pub(super) struct Parts {
    /// Holds the predicates and the rule files.
    builder: ProgramBuilder,
    tables: Vec<Table>,
}

impl Parts {
    /// Reads every file. The error names all that cannot be read.
    pub fn read(files: &[PathBuf], inputs: &Inputs, context: &Context) -> Result<Self> {
        let sources = all(files.iter().map(Source::read));
        let tables = all(inputs.input.iter().map(|dir| rules_tables::open(dir, inputs.header)));
        all([sources.as_ref().map(drop), tables.as_ref().map(drop)]
            .map(|r| r.map_err(Error::clone)))?;
        let builder = Program::builder().predicates(context.predicates());
        let builder = sources?.into_iter().fold(builder, ProgramBuilder::source);
        Ok(Self { builder, tables: tables?.into_iter().flatten().collect() })
    }

    /// Compiles the rules with `more` after them, and with the tables' relations declared.
    pub fn compile(&self, more: &[Source]) -> Result<Program> {
        let mut builder = more.iter().cloned().fold(self.builder.clone(), ProgramBuilder::source);
        for table in &self.tables {
            if let Some(arity) = table.arity() {
                builder = builder.declare(table.name(), arity);
            }
        }
        let program = builder.clone().compile()?;
        // An empty table has no width of its own, so it supplies whatever has its name.
        let empty: Vec<_> = self.tables.iter().filter(|table| table.arity().is_none()).collect();
        if empty.is_empty() {
            return Ok(program);
        }
        let supplied = program.relations().filter(|r| empty.iter().any(|t| t.name() == r.name()));
        supplied.fold(builder, |builder, r| builder.declare(r.name(), r.arity())).compile()
    }

    /// Puts the tables' rows into a world of the compiled program, and returns any warnings.
    pub fn load(&self, world: &mut World) -> Result<Vec<Diagnostic>> {
        Ok(all(self.tables.iter().map(|table| table.load(world)))?.concat())
    }

    /// A world before its first tick.
    pub fn world(
        &self,
        more: &[Source],
        evaluation: &Evaluation,
        context: &Context,
    ) -> Result<World> {
        let mut world = World::new(&self.compile(more)?);
        evaluation.apply(world.settings_mut(), context);
        self.load(&mut world)?.iter().for_each(|warning| context.report(warning));
        Ok(world)
    }
}

/// A relation that a command prints.
pub(super) struct Chosen {
    pub relation: Signature,
    /// `name/arity`, by which a world knows it.
    pub key: String,
    /// Its name, with the arity only if another relation shares the name.
    pub label: String,
}

/// The relations that `names` name, in that order; with none, all that are `usual`, sorted.
pub(super) fn choose(
    program: &Program,
    names: &[impl AsRef<str>],
    usual: impl Fn(&Signature) -> bool,
) -> Result<Vec<Chosen>> {
    let mut sorted: Vec<_> = program.relations().collect();
    sorted.sort_by_key(|relation| (relation.name(), relation.arity()));
    let namesakes = |name: &str| {
        let rest = &sorted[sorted.partition_point(|relation| relation.name() < name)..];
        &rest[..rest.partition_point(|relation| relation.name() == name)]
    };
    let find = |name: &str| match namesakes(name) {
        [] => program.relation(name).map(|relation| vec![relation]),
        found => Ok(found.to_vec()),
    };
    let relations = match names {
        [] => sorted.iter().copied().filter(|relation| usual(relation)).collect(),
        _ => all(names.iter().map(|name| find(name.as_ref())))?.concat(),
    };
    let mut seen = HashSet::new();
    let chosen = relations.into_iter().filter(|r| seen.insert((r.name(), r.arity()))).map(|r| {
        let label = if namesakes(r.name()).len() > 1 { r.to_string() } else { r.name().into() };
        Chosen { relation: r.clone(), key: r.to_string(), label }
    });
    Ok(chosen.collect())
}

/// Every value, or every error.
pub(super) fn all<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut mistakes = Vec::new();
    let keep = |result: Result<T>| result.map_err(|e| mistakes.extend(e.into_diagnostics())).ok();
    let values = results.into_iter().filter_map(keep).collect();
    Error::check(mistakes).map(|_| values)
}

impl Context {
    /// Every bridge's predicates. The facts are loaded when one of them first needs them.
    pub(super) fn predicates(&self) -> Vec<Predicate> {
        let context = self.clone();
        let loaded = Arc::new(LazyLock::new(move || context.facts()));
        let facts = move || LazyLock::force(&loaded).clone();
        let mut predicates = Vec::new();
        predicates.extend(bridge::grid::predicates());
        let with_chart = facts.clone();
        predicates
            .extend(bridge::chart::lazy_predicates(move || Ok(with_chart()?.chart().clone())));
        predicates.extend(bridge::battle::lazy_predicates(move || facts().map(Battles::new)));
        predicates
    }

    /// Reports the warnings that a world has gathered.
    pub(super) fn warn(&self, world: &mut World) {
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
