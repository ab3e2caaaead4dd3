//! The first line of a saved play, which is the command that replays it.

use super::options::{Evaluation, Inputs};
use crate::Result;
use crate::cli::shared::Context;
use crate::facts::Facts;
use crate::lang::World;
use crate::term::{self, Span, Term};
use clap::Parser;
use std::path::{Path, PathBuf};

/// How that line begins.
pub const HEADING: &str = "% To replay: ludolog run ";

/// What a saved play says of its rules and their options.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub struct Replay {
    /// The rules, and last the play as it was named when it was written.
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    evaluation: Evaluation,
    #[command(flatten)]
    context: Context,
}

impl Replay {
    /// That of a file, unless it is no saved play or has been given an `include` of its own.
    pub fn of(path: &Path, context: &Context) -> Result<Option<Self>> {
        if !path.is_file() {
            return Ok(None);
        }
        let source = context.read(path)?;
        let first = source.text().lines().next().unwrap_or_default();
        let Some(command) = first.strip_prefix(HEADING) else { return Ok(None) };
        let includes = |clause: &Term| {
            matches!(clause.as_directive().and_then(Term::as_atom), Some(("include", _)))
        };
        if term::read(&source).0.iter().any(includes) {
            return Ok(None);
        }
        let fix = "name the rules in the play, with `:- include('game.dl').`";
        let refuse = |message: String| source.error(Span::new(0, first.len()), message).help(fix);
        let replay = shlex::split(command).and_then(|words| Self::try_parse_from(words).ok());
        let mut replay =
            replay.ok_or_else(|| refuse("this is no command that replays a play".into()))?;
        let start = start_of(path, &replay.files.pop().unwrap_or_default());
        for file in replay.files.iter_mut().chain(&mut replay.inputs.input) {
            *file = start.join(&*file);
        }
        if let Some(lost) = replay.files.iter().find(|file| !file.exists()) {
            return Err(
                refuse(format!("the rules of this play are not at `{}`", lost.display())).into()
            );
        }
        if replay.context.facts != Context::DEFAULT_FACTS {
            let beside = start.join(&replay.context.facts).to_string_lossy().into_owned();
            if !Facts::BUNDLED.contains(&&*replay.context.facts) {
                replay.context.facts = beside;
            }
            replay.context.facts_given = true;
        }
        replay.files.push(path.to_owned());
        Ok(Some(replay))
    }

    /// The world before its first tick.
    pub fn world(&self) -> Result<World> {
        self.evaluation.world(&self.inputs.with_rules(&self.files, &self.context)?, &self.context)
    }
}

/// The folder from which a play that is now at `path` has the name `written`. For one that has
/// moved, it is the current folder.
fn start_of(path: &Path, written: &Path) -> PathBuf {
    let written = PathBuf::from_iter(written.components().filter(|it| it.as_os_str() != "."));
    let whole = path.canonicalize().unwrap_or_default();
    let start =
        [path, &whole].into_iter().find(|path| written.is_relative() && path.ends_with(&written));
    let start = start.and_then(|path| path.ancestors().nth(written.components().count()));
    start.unwrap_or(Path::new("")).to_owned()
}
