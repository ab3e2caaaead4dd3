//! The dialogue of `ludolog repl`, without the terminal: entries go in, and text comes out.
//!
//! The state behind it is a [`Session`].
//!
//! ```
//! use ludolog::{bridge::Loader, repl::Repl};
//!
//! let (mut repl, mut out) = (Repl::new(Loader::default().source("link(hall, attic)."))?, Vec::new());
//! for entry in ["near(A) :- link(A, _).", "near(Room)", ":undo"] {
//!     assert!(repl.enter(entry, &mut out)?.is_continue());
//! }
//! assert_eq!(out, b"added\nRoom\nhall\nundone\n");
//! # Ok::<(), ludolog::Error>(())
//! ```

mod commands;

pub use commands::{command_names, is_complete};

use crate::bridge::Loader;
use crate::export::Format;
use crate::lang::{Intent, Session, Settings, Signature, World};
use crate::output::{self, choose};
use crate::{Diagnostic, Error, Result, Source};
use commands::{Action, COMMANDS, command};
use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;

/// How many ticks back `:why` and goals can look.
const HISTORY: usize = 10_000;

/// The name by which messages and proofs refer to what was typed.
const TYPED: &str = "<repl>";

const HELP: &str = "\
reach(hall, R)         asks a goal; `?-` before it makes anything a goal
link(hall, attic).     adds a fact, or an event for the next tick; asks, if rules derive it
near(A) :- link(A, _). adds a rule
";

/// Where a REPL's rules come from. A [`Loader`] is one whose rules never change.
pub trait Project {
    /// The rules and tables as they are now, at the start and for `:restart`.
    fn loader(&self) -> Result<Loader>;

    /// A file for `:load`.
    fn read(&self, path: &Path) -> Result<Source>;

    /// A file that was loaded, as it is at a `:restart`.
    fn read_again(&self, source: &Source) -> Result<Source> {
        self.read(source.name().as_ref())
    }

    /// Adjusts the settings of each new world.
    fn configure(&self, _settings: &mut Settings) {}
}

impl Project for Loader {
    fn loader(&self) -> Result<Loader> {
        Ok(self.clone())
    }

    fn read(&self, path: &Path) -> Result<Source> {
        self.read_file(path)
    }
}

/// Asks goals, adds rules and facts, and obeys the commands that `:help` lists.
pub struct Repl<P = Loader> {
    project: P,
    session: Session,
    warnings: Vec<Diagnostic>,
    /// The number of the next line, by which messages and proofs refer to entries.
    line: usize,
}

impl<P: Project> Repl<P> {
    /// Starts before the first tick.
    pub fn new(project: P) -> Result<Self> {
        let (session, warnings) = start(&project, Vec::new())?;
        Ok(Self { project, session, warnings, line: 1 })
    }

    /// The world, with what was added to it.
    pub fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    /// The warnings since this was last called.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        self.warnings.extend(self.session.world_mut().take_warnings());
        std::mem::take(&mut self.warnings)
    }

    /// Acts on one [whole](is_complete) entry, and says whether the dialogue goes on.
    pub fn enter(&mut self, text: &str, out: &mut impl Write) -> Result<ControlFlow<()>> {
        let line = self.line;
        self.line += text.lines().count();
        let source = |text: &str| Source::new(TYPED, text.trim_end()).starting_at_line(line);
        let entry = source(text);
        match command(&entry)? {
            Some((Action::Quit, _)) => return Ok(ControlFlow::Break(())),
            Some((action, argument)) => self.run(action, source(entry.slice(argument)), out)?,
            None => match Intent::of(&entry, self.session.world().program()) {
                Intent::Nothing => {}
                Intent::Clauses => self.add(entry, out)?,
                goal => {
                    if !self.ask(&entry, out)? && goal == Intent::DerivedFact {
                        writeln!(out, "to state it as a fact, put `:add` before it")?;
                    }
                }
            },
        }
        Ok(ControlFlow::Continue(()))
    }

    fn run(&mut self, action: Action, argument: Source, out: &mut impl Write) -> Result<()> {
        let program = self.session.world().program();
        match action {
            Action::Why => writeln!(out, "{}", self.session.why(&argument, &mut self.warnings)?)?,
            Action::Step => self.step(argument.text().trim_end_matches('.'), out)?,
            Action::Add => self.add(argument, out)?,
            Action::Load => self
                .add(self.project.read(argument.text().trim_matches(['\'', '"']).as_ref())?, out)?,
            Action::Undo => {
                self.session.undo()?;
                writeln!(out, "undone")?;
            }
            Action::Restart => self.restart(out)?,
            Action::Relations => {
                for chosen in choose(program, &[], |_| true)? {
                    let tick = if chosen.relation.is_timed() { "[n]" } else { "" };
                    writeln!(out, "{}{tick}/{}", chosen.relation.name(), chosen.relation.arity())?;
                }
            }
            Action::Predicates => {
                let mut signatures = program.predicates();
                signatures.sort();
                writeln!(out, "{}", signatures.join("\n"))?;
            }
            Action::Help | Action::Quit => {
                out.write_all(HELP.as_bytes())?;
                for command in COMMANDS {
                    let usage = format!(":{} {}", command.name, command.argument);
                    writeln!(out, "{usage:22} {}", command.help)?;
                }
            }
        }
        Ok(())
    }

    /// Prints a goal's answers, and says whether it has any.
    fn ask(&mut self, goal: &Source, out: &mut impl Write) -> Result<bool> {
        self.session.world_mut().at_tick_of(goal, |world| {
            let is_early = world.program().is_timed() && world.tick().is_none();
            let rows = world.query(goal.clone())?;
            let is_empty = rows.len() == 0;
            output::answers(out, rows, Format::Text)?;
            if is_early && is_empty {
                writeln!(out, "no tick has been played yet; `:step` plays one")?;
            }
            Ok(!is_empty)
        })
    }

    fn add(&mut self, clauses: Source, out: &mut impl Write) -> Result<()> {
        Ok(match self.session.add(clauses)? {
            Some(tick) => writeln!(out, "added for tick {tick}"),
            None => writeln!(out, "added"),
        }?)
    }

    fn step(&mut self, count: &str, out: &mut impl Write) -> Result<()> {
        let mut left: u64 = match count {
            "" => 1,
            _ => count.parse().map_err(|_| Error::input("`:step` takes a number of ticks"))?,
        };
        let chosen = choose(self.session.world().program(), &[], Signature::is_timed)?;
        self.session.step(left, |world: &World| {
            left -= 1;
            if !output::changes(out, world, &chosen)? && left == 0 {
                writeln!(out, "tick {}: no change", world.tick().unwrap_or(0))?;
            }
            Ok(())
        })
    }

    fn restart(&mut self, out: &mut impl Write) -> Result<()> {
        let again = |source: &Source| match source.name() {
            TYPED => Ok(source.clone()),
            _ => self.project.read_again(source),
        };
        let added = self.session.added().iter().map(again).collect::<Result<_>>()?;
        let (session, warnings) = start(&self.project, added)?;
        self.session = session;
        self.warnings.extend(warnings);
        Ok(writeln!(out, "restarted")?)
    }
}

/// A session before its first tick, and the warnings about its tables.
fn start(project: &dyn Project, added: Vec<Source>) -> Result<(Session, Vec<Diagnostic>)> {
    let loader = project.loader()?;
    let with = move |added: &[Source]| added.iter().cloned().fold(loader.clone(), Loader::source);
    let (mut world, warnings) = with(&added).world()?;
    world.settings_mut().history = HISTORY;
    project.configure(world.settings_mut());
    Ok((Session::new(world, added, move |added| with(added).compile()), warnings))
}
