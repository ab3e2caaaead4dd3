//! `game explore`.

use super::saved;
use super::setup::{self, Files};
use crate::cli::shared::Context;
use crate::game::Explore;
use crate::output::game::explore::{compare, describe, ended};
use crate::{Error, Result, Source};
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  ludolog game explore tictactoe.dl
  ludolog game explore crypt.dl --goal 'has(crown)' -o plays
  ludolog game explore sokoban.dl --first --cost push --vary 'level(1..100)'

It exits with 1 if a play breaks a `never`, a key or a type, or meets arithmetic without a result,
and with 3 at a limit.";

const TICKS: &str = "Follow each play for only N ticks [default: to its end]";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("ticks", |arg| arg.help(TICKS)))]
pub struct Options {
    /// Where the game is won: anything that can be a rule's body [default: over]
    #[arg(long, value_name = "BODY")]
    goal: Option<String>,
    /// The most positions to visit
    #[arg(long, value_name = "N", default_value_t = Explore::default().max_positions)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=u32::MAX.into()))]
    max_positions: u64,
    /// Stop as soon as the shortest plays to the goal are known
    #[arg(long)]
    first: bool,
    /// Make the shortest play that with the least total of NAME[n](Amount)
    #[arg(long, value_name = "NAME", conflicts_with = "ticks")]
    cost: Option<String>,
    /// Repeat the work with each value in place of a stated fact: 'level(1..100)'; may be repeated
    #[arg(long, value_name = "FACT", conflicts_with = "output")]
    vary: Vec<String>,
    /// A folder for the plays that are found: goal.dl, stuck.dl and violation.dl
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    files: Files,
}

pub fn run(options: Options, context: &Context) -> Result<()> {
    let Options { goal, max_positions, first, cost, vary, output, files } = options;
    setup::is_json(context)?;
    let (goal, ticks) = (goal.map(|goal| Source::new("<goal>", goal)), files.evaluation.ticks);
    let mut explore = Explore::default();
    (explore.goal, explore.max_positions, explore.ticks) = (goal, max_positions, ticks);
    (explore.first, explore.cost) = (first, cost);
    if let Some(vary) = crate::host::combined(&vary)? {
        let runs = files
            .work(context, ("positions", None), |game| Ok(game.explore_each(&vary, &explore)))?;
        return setup::print_varied(context, &vary, runs, ended, |rows, out| {
            compare(rows, &explore, out)
        });
    }
    let paths = output
        .as_ref()
        .map(|dir| ["goal.dl", "stuck.dl", "violation.dl"].map(|name| dir.join(name)));
    let found = files.work(context, ("positions", None), |game| {
        paths.iter().try_for_each(|paths| context.spare_inputs(paths))?;
        output.iter().try_for_each(|dir| setup::make_folder(dir))?;
        game.explore(&explore)
    })?;
    let plays = [
        found.goal.as_ref(),
        found.stuck.as_ref().and_then(|stuck| stuck.play.as_ref()),
        found.violation.as_ref().map(|violation| &violation.play),
    ];
    let written = Error::all(paths.iter().flatten().zip(plays).map(|(path, play)| match play {
        Some(play) => saved::write(play, &[], path, &files, context),
        None => saved::remove(path),
    }));
    setup::print(context, &found, |out| describe(&found, out))?;
    Error::all([ended(&found).map_or(Ok(()), Err), written.map(drop)]).map(drop)
}
