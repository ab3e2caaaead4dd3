//! The `lp` command.

use crate::cli::shared::time_limit::{TimeLimit, suggest_more_time};
use crate::cli::shared::{Context, Format};
use crate::lp::{Model, Solution, Status};
use crate::output::json;
use crate::{Result, Value};
use std::io::Write;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Solves a linear or mixed-integer program in lp_solve's LP format
    #[command(after_help = "Example:\n  ludolog lp examples/data/farmer.lp --format json")]
    Lp {
        /// The model, or - for standard input
        file: PathBuf,
        /// Print the numbers as exact fractions, such as 2/3
        #[arg(long)]
        exact: bool,
        #[command(flatten)]
        limit: TimeLimit,
    },
}

pub(super) fn run(Command::Lp { file, exact, limit }: Command, context: &Context) -> Result<()> {
    let format = context.format(&[Format::Text, Format::Json])?;
    let mut model = Model::parse(context.read_or_stdin(&file)?)?;
    model.warnings().iter().for_each(|warning| context.report(warning));
    let solution = model.time_limit(limit.time_limit).solve()?;
    context.print(|out| match format {
        Format::Json => Ok(writeln!(out, "{}", json::lp(&solution, exact))?),
        _ => write_text(out, &solution, exact),
    })?;
    solution.limit(limit.time_limit).map_or(Ok(()), |error| Err(suggest_more_time(error)))
}

/// The objective and the values, as floats or as the text of fractions.
fn numbers(solution: &Solution, exact: bool) -> Option<(Value, Vec<Value>)> {
    Some(match exact {
        true => {
            (solution.exact_objective()?.into(), solution.exact_values().map(Value::from).collect())
        }
        false => {
            (solution.objective?.into(), solution.values.iter().map(|at| at.1.into()).collect())
        }
    })
}

fn write_text(out: &mut impl Write, solution: &Solution, exact: bool) -> Result<()> {
    let Some((objective, values)) = numbers(solution, exact) else {
        return Ok(writeln!(out, "{}", solution.status)?);
    };
    let shown =
        |number: &Value| number.as_symbol().map_or_else(|| number.to_string(), str::to_owned);
    let so_far = if solution.status == Status::Limit { "best so far " } else { "" };
    writeln!(out, "{}: {so_far}{}", solution.status, shown(&objective))?;
    let names = solution.values.iter().map(|(name, _)| name);
    let width = names.clone().map(|name| name.chars().count()).max().unwrap_or(0).min(40);
    for (name, value) in names.zip(&values) {
        writeln!(out, "  {name:width$}  {}", shown(value))?;
    }
    if !exact && solution.is_rounded() {
        writeln!(out, "These numbers are rounded; `--exact` prints the fractions.")?;
    }
    Ok(())
}
