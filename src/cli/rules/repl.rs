//! `repl`: the terminal's side of a session. Editing, history, completion and Ctrl-C are here.

use crate::bridge::Loader;
use crate::cli::shared::world::options::Rules;
use crate::cli::shared::{Context, Format};
use crate::lang::{Cancel, Settings};
use crate::repl::{Project, Repl, command_names, is_complete};
use crate::{Error, ErrorKind, Result, Source};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config};
use std::io::{IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Asks goals, adds rules and facts, and steps through ticks, interactively
    #[command(after_help = "Example:\n  ludolog repl --rules castle.dl")]
    #[command(mut_arg("vary", |arg| arg.hide(true)))]
    Repl {
        /// Files of rules and facts, as with --rules
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        rules: Rules,
    },
}

/// The project that the command line names.
struct Arguments<'a> {
    rules: &'a Rules,
    cancel: &'a Cancel,
    context: &'a Context,
}

impl Project for Arguments<'_> {
    fn loader(&self) -> Result<Loader> {
        let loader = self.rules.loader(self.context)?;
        match self.rules.variant.of(&loader.all_sources())? {
            Some((vary, value)) => Err(crate::Error::usage(format!(
                "the REPL cannot put `{}` in place of what is stated; `query` and `why` can",
                vary.text(&value)
            ))),
            None => Ok(loader),
        }
    }

    fn read(&self, path: &Path) -> Result<Source> {
        self.context.read(path)
    }

    /// A pipe, or a file that has gone, stays as it was read.
    fn read_again(&self, source: &Source) -> Result<Source> {
        let path = Path::new(source.name());
        if path.is_file() { self.read(path) } else { Ok(source.clone()) }
    }

    fn configure(&self, settings: &mut Settings) {
        self.rules.evaluation.apply(settings, self.context);
        settings.cancel = Some(self.cancel.clone());
    }
}

type Editor = rustyline::Editor<Names, FileHistory>;

pub(super) fn run(Command::Repl { files, mut rules }: Command, context: &Context) -> Result<()> {
    context.format(&[Format::Text])?;
    rules.rules.extend(files);
    let (cancel, is_terminal) = (Cancel::default(), std::io::stdin().is_terminal());
    let mut repl = Repl::new(Arguments { rules: &rules, cancel: &cancel, context })?;
    let warn = |repl: &mut Repl<_>| repl.take_warnings().iter().for_each(|it| context.report(it));
    let played = repl.session().world_mut().advance_to(rules.evaluation.ticks.unwrap_or(0));
    warn(&mut repl);
    played?;
    let config = Config::builder().completion_type(CompletionType::List).max_history_size(1_000);
    let mut editor = Editor::with_config(config.map_err(terminal)?.build()).map_err(terminal)?;
    let history =
        history_file().filter(|path| is_terminal && context.spare_inputs(&[path]).is_ok());
    if is_terminal {
        let switch = cancel.clone();
        ctrlc::set_handler(move || switch.cancel()).map_err(std::io::Error::other)?;
        // A missing or read-only history is no reason to refuse a session.
        history.iter().for_each(|path| _ = editor.load_history(path));
        context
            .report(&"Type a goal, a rule or a fact. `:help` lists the commands; Ctrl-D leaves.");
    }
    let mut failures = 0;
    loop {
        editor.set_helper(Some(Names(repl.session().names())));
        let Some(entry) = read(&mut editor, is_terminal)? else { break };
        if editor.add_history_entry(entry.trim()).is_ok_and(|added| added) {
            history.iter().for_each(|path| _ = editor.append_history(path));
        }
        cancel.reset();
        let outcome = context.print(|out| {
            let outcome = repl.enter(&entry, &mut Stoppable(out, &cancel));
            warn(&mut repl);
            outcome
        });
        match outcome {
            Ok(ControlFlow::Continue(())) => {}
            Ok(ControlFlow::Break(())) => break,
            Err(_) if cancel.is_cancelled() => context.report(&"\nstopped"),
            Err(error) if error.kind() == ErrorKind::Io(std::io::ErrorKind::BrokenPipe) => {
                return Err(error);
            }
            Err(error) => {
                context.report(&error);
                failures += 1;
            }
        }
    }
    match failures {
        1.. if !is_terminal => Err(Error::input(format!("{failures} of the entries failed"))),
        _ => Ok(()),
    }
}

/// Reads lines until they make a whole entry. Ctrl-C drops them, and a blank line ends them.
fn read(editor: &mut Editor, is_terminal: bool) -> Result<Option<String>> {
    let mut entry = String::new();
    loop {
        let prompt = if entry.is_empty() { "> " } else { "| " };
        match editor.readline(if is_terminal { prompt } else { "" }) {
            Ok(line) if line.trim().is_empty() && entry.is_empty() => {}
            Ok(line) => {
                entry = entry + &line + "\n";
                if line.trim().is_empty() || is_complete(&entry) {
                    return Ok(Some(entry));
                }
            }
            Err(ReadlineError::Interrupted | ReadlineError::Signal(_)) => entry.clear(),
            Err(ReadlineError::Eof) => return Ok(Some(entry).filter(|entry| !entry.is_empty())),
            Err(error) => return Err(terminal(error)),
        }
    }
}

fn terminal(error: ReadlineError) -> Error {
    Error::io("cannot read the input", std::io::Error::other(error))
}

/// `$LUDOLOG_HISTORY`, or a file in the home folder. An empty value keeps no history.
fn history_file() -> Option<PathBuf> {
    match std::env::var_os("LUDOLOG_HISTORY") {
        Some(path) => (!path.is_empty()).then(|| path.into()),
        None => Some(std::env::home_dir()?.join(".ludolog_history")),
    }
}

/// Lets Ctrl-C stop a long answer while it prints.
struct Stoppable<'a, W>(W, &'a Cancel);

impl<W: Write> Write for Stoppable<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        if self.1.is_cancelled() {
            Err(std::io::Error::other("stopped"))
        } else {
            self.0.write(bytes)
        }
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.0.flush()
    }
}

/// Completes commands, and the sorted names of relations and predicates.
struct Names(Vec<String>);

impl rustyline::completion::Completer for Names {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..at].trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
        let names: Vec<&str> = match line[..start].trim_start() {
            ":" => command_names().map(|name| name as &str).collect(),
            _ => self.0.iter().map(String::as_str).collect(),
        };
        let fitting = names.into_iter().filter(|name| name.starts_with(&line[start..at]));
        Ok((start, fitting.map(str::to_owned).collect()))
    }
}

impl rustyline::hint::Hinter for Names {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Names {}
impl rustyline::validate::Validator for Names {}
impl rustyline::Helper for Names {}
