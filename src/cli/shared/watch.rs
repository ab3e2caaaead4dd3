//! `--watch`: runs a command again whenever something that it has read changes.
//!
//! Each file is compared with how it stood when it was read, so no change is missed, however an
//! editor saves and however long the command takes.

use super::context::Context;
use crate::Result;
use crate::lang::Cancel;
use std::io::IsTerminal;
use std::time::Duration;

const PAUSE: Duration = Duration::from_millis(50);

pub fn argument() -> clap::Arg {
    let help = "Run again whenever a file that it reads changes, until Ctrl-C";
    clap::Arg::new("watch").long("watch").action(clap::ArgAction::SetTrue).help(help)
}

pub fn is_asked(matches: &clap::ArgMatches) -> bool {
    let own = || matches!(matches.try_get_one("watch"), Ok(Some(true)));
    matches.subcommand().map_or_else(own, |(_, inner)| is_asked(inner))
}

/// Does some work, which a change cuts short. Unless that fails, it then waits for a change.
pub fn once(mut context: Context, work: impl FnOnce(&Context) -> Result<()>) -> Result<()> {
    let (changed, reads) = (Cancel::default(), context.reads.clone());
    context.changed = Some(changed.clone());
    reads.watch();
    if std::io::stderr().is_terminal() {
        eprint!("\x1b[2J\x1b[H");
    }
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !changed.is_cancelled() && !reads.have_changed() {
                std::thread::sleep(PAUSE);
            }
            changed.cancel();
            // An editor may be half way through saving.
            std::thread::sleep(PAUSE);
        });
        let outcome = work(&context);
        match outcome {
            Ok(()) if !changed.is_cancelled() => {
                context.report(&"Waiting for a change. Ctrl-C ends this.")
            }
            _ => changed.cancel(),
        }
        outcome
    })
}
