//! `run`: evaluates a program, and decides which relations to show and how.

use super::report;
use crate::cli::shared::world::options::{Evaluation, Inputs};
use crate::cli::shared::world::variant::Variant;
use crate::cli::shared::{Context, Format};
use crate::lang::{Signature, World};
use crate::output::{self, Chosen, choose};
use crate::{Diagnostic, Result};
use std::io::Write;
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  ludolog run castle.dl
  ludolog run closure.dl --input graph --count
  ludolog run fire.dl --ticks 10 --print burning --format json";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Evaluates a rule program; with --ticks, shows what appears and vanishes in each tick
    #[command(after_help = EXAMPLES)]
    Run(Options),
}

#[derive(clap::Args)]
pub struct Options {
    /// Files of rules and facts, which make one program
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A relation to print; may be repeated [default: every relation that has a rule]
    #[arg(long, value_name = "NAME")]
    print: Vec<String>,
    /// Print only how many rows each relation has, as of the last tick
    #[arg(long)]
    count: bool,
    /// Print the plan: the strata, and the steps of each rule
    #[arg(long)]
    explain: bool,
    /// Print the time and the rows of each rule
    #[arg(long)]
    profile: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    variant: Variant,
    #[command(flatten)]
    evaluation: Evaluation,
}

/// How the relations are shown.
#[derive(Clone, Copy, PartialEq)]
enum View {
    Facts,
    Trace,
    Json,
    Counts,
    /// Only the plan or the profile is wanted.
    Nothing,
}

pub(super) fn run(Command::Run(options): Command, context: &Context) -> Result<()> {
    let Options { files, print, inputs, variant, evaluation, .. } = &options;
    let format = context.format(&[Format::Text, Format::Json])?;
    let loader = inputs.with_rules(files, context)?;
    let mut world = variant.apply(evaluation.world(&loader, context)?, &loader, context)?;
    drop(loader);
    world.settings_mut().profile = options.profile;
    let view = match format {
        _ if options.count => View::Counts,
        _ if (options.explain || options.profile) && print.is_empty() => View::Nothing,
        Format::Json => View::Json,
        _ if evaluation.ticks.is_some() => View::Trace,
        _ => View::Facts,
    };
    let usual = |relation: &Signature| match evaluation.ticks {
        Some(_) => relation.is_timed() && (relation.is_derived() || view == View::Trace),
        None => relation.is_derived(),
    };
    let chosen = choose(world.program(), &Vec::from_iter(print.iter().map(String::as_str)), usual)?;
    if chosen.is_empty() {
        let lack = if evaluation.ticks.is_some() { "no timed relation" } else { "no relation" };
        let warning = Diagnostic::warning(format!("{lack} has a rule, so none is printed"));
        context.report(&warning.help("name a relation with `--print`"));
    }
    context.print(|out| {
        let outcome = evaluate(out, &mut world, &chosen, view, &options);
        out.flush()?;
        context.warn(&mut world);
        // A run that reached a limit is the one whose plan and profile are most wanted.
        if options.explain {
            report::plan(out, &mut world, format)?;
        }
        if options.profile {
            report::profile(out, &world, format)?;
        }
        outcome
    })
}

fn evaluate(
    out: &mut impl Write,
    world: &mut World,
    chosen: &[Chosen],
    view: View,
    options: &Options,
) -> Result<()> {
    // Everything timeless comes first, so that an error never leaves half a line.
    if options.print.is_empty() {
        world.evaluate()?;
    } else if !options.explain {
        world.evaluate_only(chosen.iter().map(|chosen| &*chosen.key))?;
    }
    chosen.iter().try_for_each(|chosen| world.facts::<()>(&chosen.key).map(drop))?;
    match options.evaluation.ticks {
        Some(ticks) if matches!(view, View::Trace | View::Json) => {
            if view == View::Trace {
                output::facts(out, world, chosen.iter().filter(|c| !c.relation.is_timed()))?;
            }
            return (0..ticks).try_for_each(|_| {
                let tick = world.advance()?;
                match view {
                    View::Trace => output::changes(out, world, chosen).map(drop),
                    _ => json_line(out, world, chosen, Some(tick)),
                }
            });
        }
        ticks => world.advance_to(ticks.unwrap_or(1))?,
    }
    match view {
        View::Counts => report::counts(out, world, chosen),
        View::Json => json_line(out, world, chosen, None),
        View::Facts => output::facts(out, world, chosen),
        View::Trace | View::Nothing => Ok(()),
    }
}

fn json_line(
    out: &mut impl Write,
    world: &mut World,
    chosen: &[Chosen],
    tick: Option<u64>,
) -> Result<()> {
    output::json::write_relations(out, world, chosen, tick)?;
    Ok(writeln!(out)?)
}
