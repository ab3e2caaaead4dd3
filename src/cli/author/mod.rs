//! The commands that help to write rules: `new`, `fmt` and `lsp`.

mod fmt;
mod lsp;
mod new;
mod saved;

use super::shared::Context;
use crate::Result;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Starts a project: a small game with a table and a test
    #[command(after_help = "Example:\n  ludolog new duel\n  ludolog game play duel/game.dl")]
    New {
        /// The folder to make
        name: PathBuf,
    },
    /// Formats rule files in place
    #[command(after_help = "Examples:\n  ludolog fmt game.dl\n  ludolog fmt --check .")]
    Fmt {
        /// Rule files, or folders in which to find them; `-` formats standard input
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
        /// Change nothing, and fail if a file is not formatted
        #[arg(long)]
        check: bool,
    },
    /// Serves an editor over standard input and output, by the Language Server Protocol
    #[command(after_help = "An editor starts it, as:\n  ludolog lsp")]
    Lsp {
        /// Some editors add this. There is no other way to serve them.
        #[arg(long, hide = true)]
        stdio: bool,
    },
}

pub(super) fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::New { name } => new::run(&name, context),
        Command::Fmt { paths, check } => fmt::run(&paths, check, context),
        Command::Lsp { .. } => lsp::run(context),
    }
}
