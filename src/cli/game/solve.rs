//! `game solve`.

use super::seats::{self, Seat, Seats};
use super::setup::{self, Files};
use crate::Result;
use crate::cli::shared::Context;
use crate::game::Solve;
use crate::output::game::solve::{compare, describe};
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "Examples:
  ludolog game solve nim.dl --vary 'heap(b, 1..5)'
  ludolog game solve pig.dl --player bob=rules --policy best.csv
  ludolog game solve kuhn.dl --within 0.00001";

const TICKS: &str = "End every play after N ticks, with the scores as they stand";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("ticks", |arg| arg.help(TICKS)))]
pub struct Options {
    /// Fix a player, for the others to answer: random, rules (by `prefer`) or policy:FILE; without WHO=, all the others
    #[arg(long, value_name = "WHO=KIND")]
    player: Vec<Seat>,
    /// Write a best move for each position that best play can reach, or a mix for each view, as a table
    #[arg(long, value_name = "FILE.csv", conflicts_with_all = ["ticks", "vary"])]
    policy: Option<PathBuf>,
    /// With secrets or simultaneous moves, stop at this exploitability [default: 1e-4 of the scores' spread]
    #[arg(long, value_name = "E")]
    within: Option<f64>,
    /// Repeat the work with each value in place of a stated fact: 'target(10..20)'; may be repeated
    #[arg(long, value_name = "FACT")]
    vary: Vec<String>,
    /// The most positions to keep; other work is limited in proportion
    #[arg(long, value_name = "N", default_value_t = Solve::default().max_positions)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=u32::MAX.into()))]
    max_positions: u64,
    #[command(flatten)]
    files: Files,
}

pub fn run(
    Options { player, policy, within, vary, max_positions, mut files }: Options,
    context: &Context,
) -> Result<()> {
    setup::is_json(context)?;
    policy.iter().try_for_each(|file| seats::check_policy_name(file, context))?;
    let (mut solve, Seats { players, others, policies }) =
        (Solve::default(), Seats::read(&player, context)?);
    (solve.ticks, solve.max_positions, solve.policy) =
        (files.evaluation.ticks, max_positions, policy.is_some());
    (solve.players, solve.others, solve.policies) = (players, others, policies);
    (solve.within, files.looks_ahead) = (within, true);
    if let Some(vary) = crate::host::combined(&vary)? {
        let runs =
            files.work(context, ("positions", None), |game| Ok(game.solve_each(&vary, &solve)))?;
        return setup::print_varied(
            context,
            &vary,
            runs,
            |_| None,
            |rows, out| compare(rows, &solve, out),
        );
    }
    let solution = files.work(context, ("positions", None), |game| {
        context.spare_inputs(policy.as_slice())?;
        game.solve(&solve)
    })?;
    if let Some((file, found)) = policy.as_ref().zip(solution.policy.as_ref()) {
        seats::write_policy(found, file, context)?;
    }
    if policy.as_deref() == Some(Path::new("-")) {
        return Ok(());
    }
    setup::print(context, &solution, |out| describe(&solution, &solve, out))
}
