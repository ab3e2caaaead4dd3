//! Hilltop, a small tactics game for the terminal. `docs/hilltop.md` tells how it was balanced.
//!
//! `cargo run --release -p hilltop -- [YOUR_CHAMPION [THEIRS [TRIALS]]]`
//!
//! The champions are rows of `units.csv`, and more trials make a stronger opponent.

mod battle;
mod terminal;
#[cfg(test)]
mod tests;

use battle::Battle;
use ludolog::{Error, Result};
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use terminal::{HELP, Terminal};

/// How often the files are looked at while the game waits for a line.
const GLANCE: Duration = Duration::from_millis(300);

/// The rules and the table lie beside the program once it is shipped, and until then beside this file.
fn folder() -> PathBuf {
    let shipped = std::env::current_exe().unwrap_or_default().with_file_name("rules.dl");
    // In a workspace, `file!()` starts from a folder above the package's.
    let mut places = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().map(|it| it.join(file!()));
    let source = places.find(|it| it.is_file()).unwrap_or_default();
    if shipped.is_file() { shipped } else { source }.with_file_name("")
}

fn play() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let argument = |at: usize, default| arguments.get(at).map_or(default, String::as_str);
    let trials =
        argument(2, "3000").parse().map_err(|_| Error::input("TRIALS is a whole number"))?;
    let battle = Battle::new(&folder(), [argument(0, "knight"), argument(1, "lancer")])?;
    let seed = RandomState::new().hash_one(0);
    let mut terminal = Terminal { battle, out: std::io::stdout(), trials, seed };
    terminal.say(HELP)?;

    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || std::io::stdin().lines().try_for_each(|line| sender.send(line)));
    let mut outcome = terminal.show();
    loop {
        // A mistake in a line, a save or the rules never ends the game.
        outcome.or_else(|error| terminal.say(&error.to_string()))?;
        write!(terminal.out, "> ")?;
        terminal.out.flush()?;
        outcome = loop {
            match lines.recv_timeout(GLANCE) {
                Ok(Ok(line)) if line.trim().eq_ignore_ascii_case("quit") => return Ok(()),
                Ok(line) => break terminal.enter(&line.unwrap_or_default()),
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                Err(RecvTimeoutError::Timeout) => match terminal.reload() {
                    Ok(false) => {}
                    changed => break changed.map(drop),
                },
            }
        };
    }
}

fn main() -> ExitCode {
    play()
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
