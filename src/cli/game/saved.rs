//! Plays as files. Such a file takes the place only of another.

use super::setup::Files;
use crate::cli::shared::Context;
use crate::cli::shared::world::replay::HEADING;
use crate::game::Play;
use crate::{Diagnostic, Error, ErrorKind, Result};
use std::io::{BufRead, BufReader};
use std::path::Path;

/// How each line of a play's file begins, but for the first.
const LINES: [&str; 3] = ["does[", ":- dynamic does[n]/2.", NEEDS];

/// Begins the comment on a play that comes of a varied fact.
pub const NEEDS: &str = "% It needs the fact ";

/// A play as a rule file of this name, after the command that replays it.
pub fn text(play: &Play, name: &Path, files: &Files, context: &Context) -> String {
    let mut words = files.words(Some(name), context);
    words.push(format!("--ticks {}", play.start + play.ticks.len() as u64 + 1));
    words.extend(play.seed.map(|seed| format!("--seed {seed}")));
    format!("{HEADING}{}\n{play}", words.join(" "))
}

/// Writes a play, unless another kind of file has its name.
pub fn write(play: &Play, path: &Path, files: &Files, context: &Context) -> Result<()> {
    context.spare_inputs(&[path])?;
    let has_content = path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    if has_content && path != Path::new("-") && !is_play(path) {
        let message = format!(
            "will not write over `{}`, which is not a play as ludolog wrote it",
            path.display()
        );
        let fix = "move that file, or write to another place";
        return Err(Diagnostic::error(message).kind(ErrorKind::Usage).help(fix).into());
    }
    context
        .write_to(Some(path), |out| Ok(out.write_all(text(play, path, files, context).as_bytes())?))
}

/// Removes a play that an earlier run wrote, which would pass for a finding of this one.
pub fn remove(path: &Path) -> Result<()> {
    if path.is_file() && is_play(path) {
        std::fs::remove_file(path)
            .map_err(|e| Error::io(format!("cannot remove {}", path.display()), e))?;
    }
    Ok(())
}

/// Whether a file is a play, with no rule or comment that somebody has added.
fn is_play(path: &Path) -> bool {
    let Ok(file) = std::fs::File::open(path) else { return false };
    let mut lines = BufReader::new(file).lines();
    let is_own = |line: String| line.ends_with('.') && LINES.iter().any(|it| line.starts_with(it));
    lines.next().is_some_and(|line| line.is_ok_and(|line| line.starts_with(HEADING)))
        && lines.all(|line| line.is_ok_and(is_own))
}
