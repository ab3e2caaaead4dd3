//! `query`, `run`, `why`, `test` and `repl`: the commands that evaluate the user's rules.

mod plunit;
mod query;
mod repl;
mod report;
mod run;
mod test;
mod why;

use crate::Result;
use crate::cli::shared::Context;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    #[command(flatten)]
    Query(query::Command),
    #[command(flatten)]
    Run(run::Command),
    #[command(flatten)]
    Why(why::Command),
    #[command(flatten)]
    Test(test::Command),
    #[command(flatten)]
    Repl(repl::Command),
}

pub(super) fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::Query(command) => query::run(command, context),
        Command::Run(command) => run::run(command, context),
        Command::Why(command) => why::run(command, context),
        Command::Test(command) => test::run(command, context),
        Command::Repl(command) => repl::run(command, context),
    }
}
