//! `game solve`.

use super::setup::{self, Files};
use crate::Result;
use crate::cli::shared::Context;
use crate::game::Solve;

const EXAMPLES: &str = "Examples:
  ludolog game solve nim.dl
  ludolog game solve pig.dl --ticks 200";

const TICKS: &str = "End every play after N ticks, with the scores as they stand";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("ticks", |arg| arg.help(TICKS)))]
pub struct Options {
    /// The most positions to visit
    #[arg(long, value_name = "N", default_value_t = Solve::default().max_positions)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=u32::MAX.into()))]
    max_positions: u64,
    #[command(flatten)]
    files: Files,
}

pub fn run(Options { max_positions, files }: Options, context: &Context) -> Result<()> {
    setup::is_json(context)?;
    let mut solve = Solve::default();
    (solve.ticks, solve.max_positions) = (files.evaluation.ticks, max_positions);
    let solution = files.work(context, ("positions", None), |game| game.solve(&solve))?;
    setup::print(context, &solution, |out| {
        for (who, value) in &solution.values {
            // The last digits are those of rounded sums.
            let rounded = format!("{value:.9e}").parse().ok().filter(|_| value.fract() != 0.0);
            let value: f64 = rounded.unwrap_or(*value);
            writeln!(out, "{who} scores {value} under best play.")?;
        }
        if let Some(ticks) = solve.ticks.filter(|_| solution.cut_off > 0.0) {
            let share = match 100.0 * solution.cut_off {
                ..0.05 => "Under 0.1%".to_owned(),
                percent => format!("{percent:.1}%"),
            };
            writeln!(
                out,
                "{share} of those plays are cut off by `--ticks {ticks}`, and scored as they stand."
            )?;
        }
        if let Some(who) = solution.mover.as_ref().filter(|_| !solution.best.is_empty()) {
            let moves = Vec::from_iter(solution.best.iter().map(ToString::to_string));
            writeln!(out, "Best for {who} at the start: {}", moves.join(", "))?;
        } else if solution.values.is_empty() {
            writeln!(out, "Nobody has a move or a score.")?;
        }
        Ok(())
    })
}
