//! A world that a person adds to, steps and takes back, as in a REPL or a game's console.
//!
//! Invariant: what fails changes nothing, except that ticks already played stay played.
//! Reading lines and showing answers is the host's business.

mod intent;

pub use intent::Intent;

use crate::term::{self, Term};
use crate::{Diagnostic, Error, Explanation, Program, Result, Signature, Source, Value, World};
use std::collections::VecDeque;

/// How many changes can be taken back.
const MOST_UNDONE: usize = 100;

type Compile = dyn Fn(&[Source]) -> Result<Program> + Send;

/// A world with the clauses that were added to it, and its last 100 changes.
///
/// ```
/// use ludolog_rules::{Program, ProgramBuilder, Session, World};
///
/// let rules = Program::builder().source("link(hall, stairs).");
/// let world = World::new(&rules.clone().compile()?);
/// let mut session = Session::new(world, Vec::new(), move |added| {
///     added.iter().cloned().fold(rules.clone(), ProgramBuilder::source).compile()
/// });
/// session.add("near(A) :- link(A, _).".into())?;
/// session.add("link(attic, roof).".into())?;
/// assert!(session.world_mut().holds("near", "attic")?);
/// session.undo()?;
/// assert!(!session.world_mut().holds("near", "attic")?);
/// # Ok::<(), ludolog_rules::Error>(())
/// ```
pub struct Session {
    compile: Box<Compile>,
    state: State,
    earlier: VecDeque<State>,
}

#[derive(Clone)]
struct State {
    world: World,
    added: Vec<Source>,
    /// Whether the program has all that was added. Plain facts are only inserted, which keeps what is derived.
    is_compiled: bool,
}

impl Session {
    /// `compile` makes the host's program with further sources. The world's program has those of
    /// `added` already.
    pub fn new(
        world: World,
        added: Vec<Source>,
        compile: impl Fn(&[Source]) -> Result<Program> + Send + 'static,
    ) -> Self {
        let state = State { world, added, is_compiled: true };
        Self { compile: Box::new(compile), state, earlier: VecDeque::new() }
    }

    /// The world as it stands.
    pub fn world(&self) -> &World {
        &self.state.world
    }

    /// The world, to ask it goals. A change made through this is no step of its own to [undo](Self::undo).
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.state.world
    }

    /// The rules and facts that were added, in order. Events are not among them.
    pub fn added(&self) -> &[Source] {
        &self.state.added
    }

    /// The names of the relations and predicates, sorted, for completion.
    pub fn names(&self) -> Vec<String> {
        let program = self.state.world.program();
        let mut names = program.predicates();
        names.iter_mut().for_each(|name| name.truncate(name.find('(').unwrap_or(name.len())));
        names.extend(program.relations().map(|relation| relation.name().to_owned()));
        names.sort();
        names.dedup();
        names
    }

    /// Adds rules and facts. One timed fact without a tick is an event, even of a relation that also
    /// has rules; then this gives the tick for which it waits.
    pub fn add(&mut self, clauses: Source) -> Result<Option<u64>> {
        let (mut next, (read, mistakes)) = (self.state.clone(), term::read(&clauses));
        if let [atom] = &read[..]
            && let Some((name, args)) = atom.as_atom()
            && let key = format!("{name}/{}", args.len())
            && next.world.program().relation(&key).is_ok_and(Signature::is_timed)
        {
            let row: Vec<_> =
                args.iter().map(|arg| arg.to_value(&clauses)).collect::<Result<_, _>>()?;
            next.world.insert(&key, row)?;
            self.change_to(next);
            return Ok(Some(self.world().tick().map_or(0, |latest| latest + 1)));
        }
        next.added.push(clauses.clone());
        next.is_compiled =
            !read.iter().all(|fact| insert(&mut next.world, &clauses, fact).is_some())
                || read.is_empty()
                || !mistakes.is_empty();
        if next.is_compiled {
            next.world = self.state.world.clone();
            next.world.set_program(&(self.compile)(&next.added)?)?;
        }
        self.change_to(next);
        Ok(None)
    }

    /// Plays so many ticks as one change, and shows `visit` the world after each.
    pub fn step(&mut self, count: u64, mut visit: impl FnMut(&World) -> Result<()>) -> Result<()> {
        if !self.world().program().is_timed() {
            let error = Diagnostic::error("there are no ticks to play");
            return Err(error.help("add a timed rule, such as `lit[n](X) :- lit[n-1](X).`").into());
        }
        let mut before = Some(self.state.clone());
        for _ in 0..count {
            self.state.world.advance()?;
            // A step that fails changes nothing, so undoing then takes back what led to it.
            if let Some(before) = before.take() {
                let played = std::mem::replace(&mut self.state, before);
                self.change_to(played);
            }
            visit(&self.state.world)?;
        }
        Ok(())
    }

    /// As [`World::why_at_tick`], with the place at which each fact was added.
    pub fn why(&mut self, goal: &Source, warnings: &mut Vec<Diagnostic>) -> Result<Explanation> {
        if !self.state.is_compiled {
            self.state.world.set_program(&(self.compile)(&self.state.added)?)?;
            self.state.is_compiled = true;
        }
        self.state.world.why_at_tick(goal, warnings)
    }

    /// Takes back the last addition, event or step.
    pub fn undo(&mut self) -> Result<()> {
        self.state =
            self.earlier.pop_back().ok_or_else(|| Error::input("there is nothing to undo"))?;
        Ok(())
    }

    fn change_to(&mut self, next: State) {
        self.earlier.push_back(std::mem::replace(&mut self.state, next));
        if self.earlier.len() > MOST_UNDONE {
            self.earlier.pop_front();
        }
    }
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
