//! Plays as files. Such a file takes the place only of another.

use super::setup::Files;
use crate::cli::shared::world::variant::HEADING;
use crate::cli::shared::{Context, quoted};
use crate::game::{Play, stir};
use crate::{Diagnostic, Error, ErrorKind, Result};
use std::path::Path;

/// A play as a rule file of this name, after the command that replays it. `varied` has the text of each `--vary` that makes its game.
pub fn text(
    play: &Play,
    varied: &[String],
    name: &Path,
    files: &Files,
    context: &Context,
) -> String {
    let mut words = files.words(Some(name), context);
    words.push(format!("--ticks {}", play.start + play.ticks.len() as u64 + 1));
    words.extend(play.seed.map(|seed| format!("--seed {seed}")));
    words.extend(varied.iter().map(|fact| format!("--vary {}", quoted(Path::new(fact)))));
    let text = format!("{HEADING}{}\n{play}", words.join(" "));
    format!("{text}{}\n", seal(text.lines()))
}

/// The last line of a play, which depends on all the others.
fn seal<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let sum = lines.flat_map(|line| line.bytes().chain(*b"\n")).map(u64::from).fold(0, stir);
    format!("% Checksum {:08x}. Once edited, this file is never replaced.", sum >> 32)
}

/// Writes a play, unless another kind of file has its name.
pub fn write(
    play: &Play,
    varied: &[String],
    path: &Path,
    files: &Files,
    context: &Context,
) -> Result<()> {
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
    let text = text(play, varied, path, files, context);
    context.write_to(Some(path), |out| Ok(out.write_all(text.as_bytes())?))
}

/// Removes a play that an earlier run wrote, which would pass for a finding of this one.
pub fn remove(path: &Path) -> Result<()> {
    if path.is_file() && is_play(path) {
        std::fs::remove_file(path)
            .map_err(|e| Error::io(format!("cannot remove {}", path.display()), e))?;
    }
    Ok(())
}

/// Whether a file is a play that nobody has edited.
fn is_play(path: &Path) -> bool {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    let mut lines = text.lines();
    text.starts_with(HEADING) && lines.next_back().is_some_and(|last| last == seal(lines))
}
