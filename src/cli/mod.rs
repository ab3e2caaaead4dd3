//! The command line: the only code that prints, reads the terminal or picks an exit code.
//!
//! Each family of commands has a module of its own and returns a [`Result`]; this one turns that
//! into messages and a code. No family imports another: what they share is in `shared`.

mod author;
mod balance;
mod battle;
mod check;
mod convert;
mod dump;
mod game;
mod grid;
mod help;
mod lp;
mod rules;
mod shared;
mod types;

use crate::{Error, ErrorKind, Result};
use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use shared::{Context, watch};
use std::io::Write;
use std::process::ExitCode;

/// A Datalog-style relational engine for game rules.
#[derive(Parser)]
#[command(name = "ludolog", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    context: Context,
}

const EXIT_CODES: &str = "Exit codes: 0 answered, 1 bad input, 2 bad usage, 3 a limit was reached.";

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Author(author::Command),
    #[command(flatten)]
    Rules(rules::Command),
    #[command(flatten)]
    Check(check::Command),
    #[command(flatten)]
    Game(game::Command),
    #[command(flatten)]
    Battle(battle::Command),
    #[command(flatten)]
    Dump(dump::Command),
    #[command(flatten)]
    Grid(grid::Command),
    #[command(flatten)]
    Types(types::Command),
    #[command(flatten)]
    Lp(lp::Command),
    #[command(flatten)]
    Balance(balance::Command),
    #[command(flatten)]
    Convert(convert::Command),
    /// Prints a completion script for a shell
    #[command(after_help = "Example:\n  ludolog completions bash >> ~/.bash_completion")]
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

/// Runs the program on its real arguments.
pub fn main() -> ExitCode {
    let matches = help::grouped(Cli::command()).get_matches();
    let read = || {
        let mut cli = Cli::from_arg_matches(&matches).unwrap_or_else(|e| e.exit());
        cli.context.facts_given = matches.value_source("facts") == Some(ValueSource::CommandLine);
        cli
    };
    let Cli { command, context } = read();
    let outcome = context.start_threads().and_then(|()| match watch::is_asked(&matches) {
        true => run_watching(read),
        false => run(command, &context),
    });
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    let code = match error.kind() {
        ErrorKind::Io(std::io::ErrorKind::BrokenPipe) => return ExitCode::SUCCESS,
        ErrorKind::Usage => 2,
        ErrorKind::Limit => 3,
        ErrorKind::Cancelled => 130,
        _ => 1,
    };
    context.report(&error);
    ExitCode::from(code)
}

/// Runs a command again and again, up to an error that no change of a file can mend.
fn run_watching(read: impl Fn() -> Cli) -> Result<()> {
    loop {
        let Cli { command, context } = read();
        watch::once(context, |context| {
            match run(command, context).map_err(|it| (it.kind(), it)) {
                Err((ErrorKind::Usage | ErrorKind::Io(std::io::ErrorKind::BrokenPipe), error)) => {
                    Err(error)
                }
                Ok(()) | Err((ErrorKind::Cancelled, _)) => Ok(()),
                Err((_, error)) => {
                    context.report(&error);
                    Ok(())
                }
            }
        })?;
    }
}

fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::Author(command) => author::run(command, context),
        Command::Rules(command) => rules::run(command, context),
        Command::Check(command) => check::run(command, context),
        Command::Game(command) => game::run(command, context),
        Command::Battle(command) => battle::run(command, context),
        Command::Dump(command) => dump::run(command, context),
        Command::Grid(command) => grid::run(command, context),
        Command::Types(command) => types::run(command, context),
        Command::Lp(command) => lp::run(command, context),
        Command::Balance(command) => balance::run(command, context),
        Command::Convert(command) => convert::run(command, context),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "ludolog", &mut script);
            context.print(|out| out.write_all(&script).map_err(Error::from))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_an_example() {
        fn visit(command: &clap::Command) {
            command.get_subcommands().for_each(visit);
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let shown = command.get_name() == "ludolog" || help.contains("  ludolog ");
            assert!(shown, "`{}` has no example", command.get_name());
        }
        Cli::command().debug_assert();
        visit(&Cli::command());
    }
}
