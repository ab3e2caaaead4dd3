//! The `types` commands: what a type chart allows when a creature may have any number of types.

mod print;
mod question;
mod typings;

use crate::chart::Top;
use crate::cli::shared::time_limit::{TimeLimit, suggest_more_time};
use crate::cli::shared::{Context, Format};
use crate::facts::Chart;
use crate::table::Book;
use crate::{Diagnostic, Result};
use print::Printer;
use question::{SOLVE_HELP, Solve, side_of};
use std::path::Path;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Asks what a type chart allows when a creature may have any number of types
    #[command(after_help = "Example:\n  ludolog types solve best-defense --chart gen2")]
    Types {
        /// gen1, gen2, gen6, a table or a fact file [default: the chart of --facts]
        #[arg(long, global = true)]
        chart: Option<String>,
        #[command(subcommand)]
        action: Action,
    },
}

#[derive(clap::Subcommand)]
pub(super) enum Action {
    /// Finds the smallest combination whose whole profile meets a bound, or says why there is none
    #[command(after_help = SOLVE_HELP)]
    Solve(Solve),
    /// Finds the combinations of K types with the best sum of squared multipliers
    #[command(after_help = "Example:\n  ludolog types top defense 3 --chart gen6 --distinct")]
    Top {
        /// Defense wants the lowest sum, attack the highest
        #[arg(value_parser = ["defense", "attack"])]
        side: String,
        /// How many types
        #[arg(value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
        size: u32,
        /// Allow no type twice
        #[arg(long)]
        distinct: bool,
        #[command(flatten)]
        limit: TimeLimit,
    },
    /// Lists every typing of one or two types, ranked by what it resists and hits
    #[command(after_help = "Example:\n  ludolog types rank --chart gen6 --by defense --top 10")]
    Rank {
        /// What the score counts
        #[arg(long, default_value = "both", ignore_case = true)]
        by: typings::By,
        /// Show only the first N
        #[arg(long, value_name = "N")]
        top: Option<usize>,
    },
    /// Prints what a combination takes from each type, or deals to it
    #[command(after_help = "Example:\n  ludolog types profile water water steel --chart gen6")]
    Profile {
        /// The members: `water water steel` or `water*2+steel`
        #[arg(required = true, value_name = "TYPE")]
        types: Vec<String>,
        /// Print the attack profile, not the defense profile
        #[arg(long)]
        attack: bool,
    },
}

pub(super) fn run(Command::Types { chart, action }: Command, context: &Context) -> Result<()> {
    if let Action::Rank { by, top } = action {
        context.row_format()?;
        return typings::run(&load(chart.as_deref(), context)?, by, top, context);
    }
    let json = context.format(&[Format::Text, Format::Json])? == Format::Json;
    let chart = &load(chart.as_deref(), context)?;
    let answered = context.print(|out| {
        let mut printer = Printer { out, chart, json };
        match action {
            Action::Solve(options) => printer.solve(&options),
            Action::Top { side, size, distinct, limit } => {
                let mut top = Top::new(chart, side_of(side == "attack"), size);
                if distinct {
                    top.distinct();
                }
                printer.top(top.time_limit(limit.time_limit))
            }
            Action::Rank { .. } => unreachable!("it prints rows"),
            Action::Profile { types, attack } => printer.profile(&types, side_of(attack)),
        }
    });
    answered.map_err(suggest_more_time)
}

fn load(source: Option<&str>, context: &Context) -> Result<Chart> {
    let Some(source) = source else { return Ok(context.facts()?.chart().clone()) };
    let chart = match Chart::bundled(source) {
        Some(chart) => chart,
        None if matches!(Book::file(Path::new(source)).try_exists(), Ok(false)) => {
            let error = Diagnostic::error(format!("there is no file `{source}`"));
            let bundled = format!("the bundled charts are {}", Chart::BUNDLED.join(", "));
            return Err(error.suggest(source, Chart::BUNDLED).note(bundled).into());
        }
        None => {
            let (chart, warnings) = Chart::load_with_warnings(context.input(source))?;
            warnings.iter().for_each(|warning| context.report(warning));
            chart
        }
    };
    Ok(if context.inverse { chart.inverse() } else { chart })
}
