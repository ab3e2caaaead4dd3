//! The first line of a saved play, which is the command that replays it.

use super::options::{Evaluation, Inputs};
use super::variant::{Variant, command_in};
use crate::cli::shared::context::Context;
use crate::facts::Facts;
use crate::lang::World;
use crate::term::{self, Term};
use crate::{Disk, Files, Result};
use clap::Parser;
use std::path::{Path, PathBuf};

/// Rules and their options, as that line has them.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub struct Replay {
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub variant: Variant,
    #[command(flatten)]
    pub evaluation: Evaluation,
    #[command(flatten)]
    pub context: Context,
}

impl Replay {
    /// Adds a file. If it is a saved play, its first line gives the seed unless this has one, and
    /// the rules with their data unless this or an `include` names some.
    pub fn with_play(mut self, path: &Path) -> Result<Self> {
        let source = path.is_file().then(|| self.context.read(path)).transpose()?;
        if let Some(source) = &source
            && let Some((line, words)) = command_in(source)
        {
            let refuse = |message: String| source.error(line, message);
            let saved = Self::try_parse_from(words)
                .map_err(|_| refuse("this is no command that replays a play".into()))?;
            self.evaluation.seed = self.evaluation.seed.or(saved.evaluation.seed);
            self.evaluation.lenient |= saved.evaluation.lenient;
            let includes = |clause: &Term| {
                matches!(clause.as_directive().and_then(Term::as_atom), Some(("include", _)))
            };
            if self.files.is_empty() && !term::read(source).0.iter().any(includes) {
                self.take_files(saved, path);
                if let Some(lost) = self.files.iter().find(|file| !file.exists()) {
                    let error =
                        refuse(format!("the rules of this play are not at `{}`", lost.display()));
                    return Err(error
                        .help("name them in the play, with `:- include('game.dl').`")
                        .into());
                }
            }
        }
        self.files.push(path.to_owned());
        Ok(self)
    }

    /// Takes the rules and the data of the play at `path`, which names itself last.
    fn take_files(&mut self, mut saved: Self, path: &Path) {
        let start = start_of(path, &saved.files.pop().unwrap_or_default());
        let beside = |path: &PathBuf| Disk.resolve(&start, &path.to_string_lossy());
        self.files.extend(saved.files.iter().map(beside));
        self.inputs.input.extend(saved.inputs.input.iter().map(beside));
        self.inputs.header |= saved.inputs.header;
        let (own, mut saved) = (&mut self.context, saved.context);
        if !own.facts_given && saved.facts != Context::DEFAULT_FACTS {
            let beside = start.join(&saved.facts).to_string_lossy().into_owned();
            own.facts = if Facts::BUNDLED.contains(&&*saved.facts) { saved.facts } else { beside };
            own.facts_given = true;
        }
        own.conditions.append(&mut saved.conditions);
        own.inverse |= saved.inverse;
        if own.encoding == Default::default() {
            own.encoding = saved.encoding;
        }
    }

    /// The world before its first tick.
    pub fn world(&self) -> Result<World> {
        let Self { files, inputs, variant, evaluation, context } = self;
        let loader = inputs.with_rules(files, context)?;
        variant.apply(evaluation.world(&loader, context)?, &loader, context)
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
