//! The state of a REPL session, and what each entry does to it.
//!
//! Invariant: an entry that fails changes nothing, except that ticks already played stay played.

use super::input::{Action, COMMANDS, Entry, classify, command};
use crate::bridge::Loader;
use crate::cli::rules::{report, why};
use crate::cli::shared::Context;
use crate::cli::shared::world::choose::choose;
use crate::cli::shared::world::options::Rules;
use crate::cli::shared::world::print;
use crate::cli::shared::world::ticks::{is_timed, play, reaching, step};
use crate::export::Format;
use crate::lang::{Cancel, Signature, World};
use crate::term::{Term, TermKind};
use crate::{Diagnostic, Error, Result, Source, Value};
use std::collections::VecDeque;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;

/// How many changes `:undo` can take back.
const MOST_UNDONE: usize = 100;

/// How many ticks back `:why` and goals can look.
const HISTORY: usize = 10_000;

const HELP: &str = "\
reach(hall, R)         asks a goal; `?-` before it makes anything a goal
link(hall, attic).     adds a fact, or an event for the next tick; asks, if rules derive it
near(A) :- link(A, _). adds a rule
";

pub(super) struct Session<'a> {
    context: &'a Context,
    rules: Rules,
    cancel: Cancel,
    loader: Loader,
    state: State,
    earlier: VecDeque<State>,
    /// The number of the next line, by which messages and proofs refer to entries.
    line: usize,
}

#[derive(Clone)]
struct State {
    world: World,
    /// What was typed or loaded, after the files of the command line.
    added: Vec<Source>,
    /// Whether the program has all of that. Plain facts are only inserted, which keeps what is derived.
    is_compiled: bool,
}

impl<'a> Session<'a> {
    pub fn start(rules: Rules, cancel: Cancel, context: &'a Context) -> Result<Self> {
        let (loader, mut world) = build(&rules, &[], &cancel, context)?;
        play(&mut world, rules.evaluation.ticks.unwrap_or(0))?;
        context.warn(&mut world);
        let state = State { world, added: Vec::new(), is_compiled: true };
        Ok(Self { context, rules, cancel, loader, state, earlier: VecDeque::new(), line: 1 })
    }

    /// The names of the relations and predicates, sorted.
    pub fn names(&self) -> Vec<String> {
        let program = self.state.world.program();
        let mut names = program.predicates();
        names.iter_mut().for_each(|name| name.truncate(name.find('(').unwrap_or(name.len())));
        names.extend(program.relations().map(|relation| relation.name().to_owned()));
        names.sort();
        names.dedup();
        names
    }

    /// Acts on one entry, and says whether the session goes on.
    pub fn enter(&mut self, text: &str, out: &mut impl Write) -> Result<ControlFlow<()>> {
        let line = self.line;
        self.line += text.lines().count();
        let source = |text: &str| Source::new("<repl>", text.trim_end()).starting_at_line(line);
        let entry = source(text);
        let outcome = match (command(&entry)?, classify(&entry)) {
            (Some((Action::Quit, _)), _) => return Ok(ControlFlow::Break(())),
            (Some((action, argument)), _) => self.obey(action, source(entry.slice(argument)), out),
            (None, Entry::Nothing) => Ok(()),
            (None, Entry::Goal) => self.ask(&entry, out).map(drop),
            (None, Entry::Clauses) => self.add(entry, out),
            (None, Entry::Statement(atom)) => self.state_or_ask(entry, &atom, out),
        };
        self.context.warn(&mut self.state.world);
        outcome.map(ControlFlow::Continue)
    }

    fn obey(&mut self, action: Action, argument: Source, out: &mut impl Write) -> Result<()> {
        // A proof says where each fact was typed.
        if matches!(action, Action::Why) && !self.state.is_compiled {
            self.state.world.set_program(&with(&self.loader, &self.state.added).compile()?)?;
            self.state.is_compiled = true;
        }
        let world = &mut self.state.world;
        match action {
            Action::Why => writeln!(out, "{}", why::explain(world, &argument, self.context)?)?,
            Action::Step => self.step(argument.text().trim_end_matches('.'), out)?,
            Action::Add => self.add(argument, out)?,
            Action::Load => {
                self.add(self.context.read(argument.text().trim_matches(['\'', '"']))?, out)?
            }
            Action::Undo => {
                let nothing = || Error::input("there is nothing to undo");
                self.state = self.earlier.pop_back().ok_or_else(nothing)?;
                writeln!(out, "undone")?;
            }
            Action::Restart => self.restart(out)?,
            Action::Relations => {
                for chosen in choose(world.program(), &[""; 0], |_| true)? {
                    let tick = if chosen.relation.is_timed() { "[n]" } else { "" };
                    writeln!(out, "{}{tick}/{}", chosen.relation.name(), chosen.relation.arity())?;
                }
            }
            Action::Predicates => {
                let mut signatures = world.program().predicates();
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
        reaching(&mut self.state.world, goal, |world| {
            let is_early = is_timed(world) && world.tick().is_none();
            let rows = world.query(goal.clone())?;
            let is_empty = rows.len() == 0;
            print::answers(out, rows, Format::Text)?;
            if is_early && is_empty {
                writeln!(out, "no tick has been played yet; `:step` plays one")?;
            }
            Ok(!is_empty)
        })
    }

    /// `link(a, b).` states a fact, but `reach(a, b).` asks, because rules answer it.
    fn state_or_ask(&mut self, entry: Source, term: &Term, out: &mut impl Write) -> Result<()> {
        let has_tick = matches!(term.kind, TermKind::Timed(..));
        let atom = if has_tick { term.children().next().unwrap_or(term) } else { term };
        let (name, args) = atom.as_atom().unwrap_or_default();
        let (key, program) = (format!("{name}/{}", args.len()), self.state.world.program());
        let is_predicate = || {
            let fits = |signature: &String| match signature.split_once('(') {
                Some((known, modes)) => {
                    (known.trim_end_matches("[n]"), modes.split(',').count()) == (name, args.len())
                }
                None => (&**signature, 0) == (name, args.len()),
            };
            ["true/0", "false/0", "fail/0", "not/1"].contains(&&*key)
                || program.predicates().iter().any(fits)
        };
        match program.relation(&key) {
            Ok(relation) if relation.is_derived() => {
                if !self.ask(&entry, out)? {
                    writeln!(out, "to state it as a fact, put `:add` before it")?;
                }
                Ok(())
            }
            Ok(relation) if relation.is_timed() && !has_tick => self.raise(&entry, atom, out),
            Err(_) if is_predicate() => self.ask(&entry, out).map(drop),
            _ => self.add(entry, out),
        }
    }

    fn raise(&mut self, entry: &Source, atom: &Term, out: &mut impl Write) -> Result<()> {
        let (name, args) = atom.as_atom().unwrap_or_default();
        let row: Vec<_> = args.iter().map(|arg| arg.to_value(entry)).collect::<Result<_, _>>()?;
        let mut next = self.state.clone();
        next.world.insert(&format!("{name}/{}", row.len()), row)?;
        let tick = next.world.tick().map_or(0, |latest| latest + 1);
        self.change_to(next);
        Ok(writeln!(out, "added for tick {tick}")?)
    }

    fn add(&mut self, clauses: Source, out: &mut impl Write) -> Result<()> {
        // A timed fact without a tick is an event, even of a relation that also has rules.
        let (program, (read, mistakes)) = (self.state.world.program(), crate::term::read(&clauses));
        if let [atom] = &read[..]
            && let Some((name, args)) = atom.as_atom()
            && program.relation(&format!("{name}/{}", args.len())).is_ok_and(Signature::is_timed)
        {
            return self.raise(&clauses, atom, out);
        }
        let mut next = self.state.clone();
        next.added.push(clauses.clone());
        next.is_compiled =
            !read.iter().all(|fact| insert(&mut next.world, &clauses, fact).is_some())
                || read.is_empty()
                || !mistakes.is_empty();
        if next.is_compiled {
            next.world = self.state.world.clone();
            next.world.set_program(&with(&self.loader, &next.added).compile()?)?;
        }
        self.change_to(next);
        Ok(writeln!(out, "added")?)
    }

    fn step(&mut self, count: &str, out: &mut impl Write) -> Result<()> {
        let count: u64 = match count {
            "" => 1,
            _ => count.parse().map_err(|_| Error::input("`:step` takes a number of ticks"))?,
        };
        if !is_timed(&self.state.world) {
            let error = Diagnostic::error("there are no ticks to play");
            return Err(error.help("add a timed rule, such as `lit[n](X) :- lit[n-1](X).`").into());
        }
        let chosen = choose(self.state.world.program(), &[""; 0], Signature::is_timed)?;
        let mut before = Some(self.state.clone());
        for left in (0..count).rev() {
            let tick = step(&mut self.state.world)?;
            // A step that fails changes nothing, so `:undo` then takes back what led to it.
            if let Some(before) = before.take() {
                let played = std::mem::replace(&mut self.state, before);
                self.change_to(played);
            }
            if !report::changes(out, &self.state.world, &chosen)? && left == 0 {
                writeln!(out, "tick {tick}: no change")?;
            }
        }
        Ok(())
    }

    fn restart(&mut self, out: &mut impl Write) -> Result<()> {
        let again = |source: &Source| match Path::new(source.name()) {
            path if path.is_file() => self.context.read(path),
            _ => Ok(source.clone()),
        };
        let added = self.state.added.iter().map(again).collect::<Result<Vec<_>>>()?;
        let (loader, world) = build(&self.rules, &added, &self.cancel, self.context)?;
        (self.loader, self.state) = (loader, State { world, added, is_compiled: true });
        self.earlier.clear();
        Ok(writeln!(out, "restarted")?)
    }

    fn change_to(&mut self, next: State) {
        self.earlier.push_back(std::mem::replace(&mut self.state, next));
        if self.earlier.len() > MOST_UNDONE {
            self.earlier.pop_front();
        }
    }
}

fn build(
    rules: &Rules,
    added: &[Source],
    cancel: &Cancel,
    context: &Context,
) -> Result<(Loader, World)> {
    let loader = rules.loader(context)?;
    let mut world = rules.evaluation.world(&with(&loader, added), context)?;
    let settings = world.settings_mut();
    (settings.cancel, settings.history) = (Some(cancel.clone()), HISTORY);
    Ok((loader, world))
}

fn with(loader: &Loader, added: &[Source]) -> Loader {
    added.iter().cloned().fold(loader.clone(), Loader::source)
}

/// Inserts a clause that is a plain fact of a timeless relation which declares no columns.
fn insert(world: &mut World, source: &Source, fact: &Term) -> Option<()> {
    let (name, args) = fact.as_atom().filter(|_| fact.to_value(source).is_ok())?;
    let key = format!("{name}/{}", args.len());
    world.program().relation(&key).ok().filter(|it| !it.is_timed() && it.columns().len() == 0)?;
    // An argument may be a function of the program's.
    let args: Vec<_> = args.iter().map(|arg| source.slice(arg.span)).collect();
    let (row,): (Vec<Value>,) =
        world.query(format!("Row = [{}]", args.join(", "))).ok()?.first().ok()??;
    let written = fact.children().map(|arg| arg.to_value(source).ok());
    written.eq(row.iter().cloned().map(Some)).then(|| world.insert(&key, row).ok())?
}
