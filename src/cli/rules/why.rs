//! `why`: a proof of a goal, or where it fails.

use crate::cli::shared::world::options::Rules;
use crate::cli::shared::{Context, Format};
use crate::{Result, Source};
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
    let played = world.advance_to(rules.evaluation.ticks.unwrap_or(1));
    context.warn(&mut world);
    played?;
    let mut warnings = Vec::new();
    let explanation = world.why_at_tick(&Source::new("<goal>", goal), &mut warnings);
    warnings.iter().for_each(|warning| context.report(warning));
    let explanation = explanation?;
    context.print(|out| match format {
        Format::Json => Ok(writeln!(out, "{}", serde_json::json!(explanation))?),
        _ => Ok(writeln!(out, "{explanation}")?),
    })
}
