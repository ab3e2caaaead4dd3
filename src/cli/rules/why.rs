//! `why`: a proof of a goal, or where it fails.

use crate::cli::shared::world::options::Rules;
use crate::cli::shared::world::ticks::{play, reaching};
use crate::cli::shared::{Context, Format};
use crate::lang::{Explanation, World};
use crate::{ErrorKind, Result, Source};
use std::io::Write;

const EXAMPLES: &str = "Examples:
  ludolog why 'reach(hall, vault)' --rules castle.dl
  ludolog why 'burning[3](mill)' --rules fire.dl";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Prints a shortest proof of a goal, or where each rule that could give it fails
    #[command(after_help = EXAMPLES)]
    Why {
        /// A fact, or anything else that can be a rule's body
        goal: String,
        /// How many ticks back a proof may go [default: all]
        #[arg(long, value_name = "TICKS")]
        history: Option<usize>,
        #[command(flatten)]
        rules: Rules,
    },
}

pub(super) fn run(Command::Why { goal, history, rules }: Command, context: &Context) -> Result<()> {
    let format = context.format(&[Format::Text, Format::Json])?;
    let mut world = rules.world(context)?;
    world.settings_mut().history = history.unwrap_or(usize::MAX);
    world.settings_mut().lenient = true;
    let played = play(&mut world, rules.evaluation.ticks.unwrap_or(1));
    context.warn(&mut world);
    played?;
    let explanation = explain(&mut world, &Source::new("<goal>", goal), context)?;
    context.print(|out| match format {
        Format::Json => Ok(writeln!(out, "{}", serde_json::json!(explanation))?),
        _ => Ok(writeln!(out, "{explanation}")?),
    })
}

/// Explains a goal at whatever tick it names. A broken constraint, key or type is only a warning,
/// since that is just when a proof is wanted.
pub(super) fn explain(world: &mut World, goal: &Source, context: &Context) -> Result<Explanation> {
    let ask = |world: &mut World| {
        let explanation = world.why(goal.clone());
        context.warn(world);
        explanation
    };
    match reaching(world, goal, ask) {
        Err(error) if error.kind() == ErrorKind::Violation => {
            let mut lenient = world.clone();
            lenient.settings_mut().lenient = true;
            reaching(&mut lenient, goal, ask)
        }
        explained => explained,
    }
}
