//! Says which call to run next, with a stack of its own, so that a chain of them can be any length.
//!
//! An *attempt* runs a call's rules with the answers known so far. If it meets calls that were
//! never made, those go first and it is tried again. Calls that read each other while they are
//! open form a group, found as in the path-based search for strongly connected components. A group
//! is attempted until nothing is new, and then finishes as one.
//!
//! Invariant: only the calls of the last group run, and a finished call's answers never change.

mod mistakes;
mod partial;

use super::Calls;
use crate::Result;
use crate::catalog::Catalog;
use crate::eval::Notes;
use crate::eval::frame::Frame;
use crate::rule::{Best, Called, Literal, Reg, RelationId, Rule};
use crate::settings::Settings;
use crate::store::{Values, Word};
use partial::{Added, Partial};
use rustc_hash::FxHashSet;
use std::ops::Range;

/// A relation, and the number of a call among its inputs.
#[derive(Clone, Copy)]
pub(in crate::eval) struct CallId(u32, u32);

#[derive(Clone, Copy)]
enum State {
    Wanted,
    /// Its position among the open calls.
    Open(usize),
    /// Where its answers start, and how many there are.
    Finished(usize, usize),
}

impl State {
    const WANTED: u32 = u32::MAX;
    const OPEN: u32 = u32::MAX - 1;

    fn pack(self) -> [Word; 2] {
        match self {
            Self::Wanted => [0, Self::WANTED],
            Self::Open(at) => [at as u32, Self::OPEN],
            Self::Finished(start, count) => [start as u32, count as u32],
        }
        .map(Word)
    }

    #[inline(always)]
    fn unpack([Word(first), Word(second)]: [Word; 2]) -> Self {
        match second {
            Self::WANTED => Self::Wanted,
            Self::OPEN => Self::Open(first as usize),
            count => Self::Finished(first as usize, count as usize),
        }
    }
}

struct Open {
    call: CallId,
    /// The open call that wanted it first. The first call names itself.
    caller: u32,
    /// Most calls finish in the attempt that finds their one answer, and never need this.
    partial: Option<Box<Partial>>,
}

enum Task {
    /// Opens a call for this caller, unless that has been done meanwhile.
    Enter(CallId, u32),
    Attempt(u32),
    /// Finishes the group that starts at this call, or attempts its stale members.
    Settle(u32),
}

/// What a literal gets of a call.
pub(in crate::eval) enum Answers {
    /// Nothing yet: an ordinary rule makes it, and has to solve it first.
    Unasked,
    /// Nothing yet: the running call will be attempted again after it.
    Awaited,
    /// Where the answers start among the finished ones, and how many there are.
    Finished(usize, usize),
    /// Its position among the open calls, and the numbers of its answers so far.
    Open(usize, Range<usize>),
    /// One open call needs the whole answer of another, which waits for it.
    Circular { reader: usize, read: usize },
}

/// One run of an open call's rules.
pub(in crate::eval) struct Attempt {
    at: usize,
    /// Its last whole attempt, or 0.
    since: u64,
    pub relation: RelationId,
    pub inputs: Vec<Word>,
}

impl Attempt {
    /// Whether a rule can give something new.
    #[inline]
    pub fn needs(&self, runner: &Runner) -> bool {
        runner.recursion.any || self.since == 0
    }
}

/// One called rule, ready to run.
pub(in crate::eval) struct Runner<'a> {
    pub rule: &'a Rule,
    /// Its position among its relation's rules.
    pub number: usize,
    pub frame: Frame<'a>,
    pub recursion: Recursion,
}

/// How a rule calls into its own cycle.
#[derive(Clone, Copy)]
pub(in crate::eval) struct Recursion {
    any: bool,
    /// The literal that does, if it is the only one. Only new answers to that give new ones.
    linear: Option<usize>,
}

impl Recursion {
    pub fn of(rule: &Rule) -> Self {
        let all = rule.body.iter().flat_map(Literal::flatten);
        let calls: Vec<_> = all.filter(|l| l.in_cycle && l.called().is_some()).collect();
        let linear = match calls[..] {
            [only] if rule.body.iter().any(|literal| literal.id == only.id) => Some(only.id),
            _ => None,
        };
        Self { any: !calls.is_empty(), linear }
    }
}

pub(in crate::eval) struct Solver<'a> {
    /// Sorted by relation.
    pub runners: Vec<Runner<'a>>,
    catalog: &'a Catalog,
    calls: &'a mut Calls,
    notes: &'a mut Notes,
    open: Vec<Open>,
    /// Where each group starts in `open`.
    groups: Vec<u32>,
    tasks: Vec<Task>,
    stale: Vec<u32>,
    /// Which open call has read which.
    edges: FxHashSet<(u32, u32)>,
    attempts: u64,
    partial_answers: usize,
    /// The call being attempted, and the literal that need only read answers from some attempt on.
    running: Option<(usize, Option<usize>, u64)>,
    /// What the attempt has found: each answer, followed by the number of its rule.
    found: Vec<Word>,
    rule: u32,
    inputs: Vec<Word>,
}

impl<'a> Solver<'a> {
    pub(super) fn new(
        runners: Vec<Runner<'a>>,
        catalog: &'a Catalog,
        calls: &'a mut Calls,
        notes: &'a mut Notes,
    ) -> Self {
        Self {
            runners,
            catalog,
            calls,
            notes,
            open: Vec::new(),
            groups: Vec::new(),
            tasks: Vec::new(),
            stale: Vec::new(),
            edges: FxHashSet::default(),
            attempts: 0,
            partial_answers: 0,
            running: None,
            found: Vec::new(),
            rule: 0,
            inputs: Vec::new(),
        }
    }

    /// The number of calls made, and about how many bytes they take.
    pub fn size(&self) -> (usize, usize) {
        let tables = self.calls.tables.iter().map(|t| t.inputs.bytes() + 4 * t.answers.capacity());
        let stacks = size_of_val(&self.open[..]) + size_of_val(&self.tasks[..]);
        let unfinished = 4 * self.found.len() + 48 * self.partial_answers + 200 * self.edges.len();
        let reviews = self.calls.failures.values().map(|failures| 64 * failures.starts.len());
        (self.calls.count(), tables.chain(reviews).sum::<usize>() + stacks + unfinished)
    }

    /// The numbers of a relation's rules, if no call is running and none of theirs leads to a chain.
    pub fn idle_rules(&self, id: RelationId) -> Option<Range<usize>> {
        let from = |id: usize| self.runners.partition_point(|it| it.rule.head.relation.0 < id);
        (self.open.is_empty() && !self.catalog.relations[id].deep)
            .then(|| from(id.0)..from(id.0 + 1))
    }

    #[inline(always)]
    fn state(&self, CallId(relation, number): CallId) -> State {
        State::unpack(self.calls.tables[relation as usize].inputs.extra(number as usize))
    }

    fn set(&mut self, CallId(relation, number): CallId, state: State) {
        *self.calls.tables[relation as usize].inputs.extra_mut(number as usize) = state.pack();
    }

    fn called(&self, call: CallId) -> &'a Called {
        self.catalog.relations[call.0 as usize].called().expect("it was called")
    }

    /// The column among a call's results of which only one value stands, and which one.
    fn mark(&self, call: CallId) -> Option<(usize, Best)> {
        let called = self.called(call);
        match self.catalog.relations[call.0 as usize].mark {
            Some((column, best)) => {
                Some((called.pick(&called.modes[..column], false).count(), best))
            }
            None => called.function.then_some((0, Best::Min)),
        }
    }

    fn partial(&mut self, at: usize) -> &mut Partial {
        let call = self.open[at].call;
        let (called, marked) = (self.called(call), self.mark(call).is_some());
        let new = || Partial::new(called.pick(&called.modes, false).count(), marked).into();
        self.open[at].partial.get_or_insert_with(new)
    }

    /// Notes that the running call reads an open one, which puts them in one group.
    fn link(&mut self, reader: usize, read: usize) {
        while self.groups.pop_if(|start| *start as usize > read).is_some() {}
        if self.edges.insert((reader as u32, read as u32)) {
            self.partial(read).readers.push(reader as u32);
        }
    }

    fn settle(&mut self, start: u32) {
        if self.groups.last() != Some(&start) {
            return;
        }
        if self.stale.last().is_some_and(|&stale| stale >= start) {
            // In rounds, as a deep-first order could improve a marked value very many times.
            self.tasks.push(Task::Settle(start));
            while let Some(stale) = self.stale.pop_if(|stale| *stale >= start) {
                self.tasks.push(Task::Attempt(stale));
            }
            return;
        }
        self.groups.pop();
        while self.open.len() > start as usize {
            let Open { call, partial, .. } = self.open.pop().expect("it is not empty");
            let answers = &mut self.calls.tables[call.0 as usize].answers;
            let (first, mut count) = (answers.len(), 0);
            if let Some(partial) = partial {
                for row in (0..partial.len()).filter_map(|number| partial.get(number)) {
                    answers.extend_from_slice(row);
                    count += 1;
                }
                self.partial_answers -= partial.len();
                for reader in partial.readers {
                    self.edges.remove(&(reader, self.open.len() as u32));
                }
            }
            self.set(call, State::Finished(first, count));
        }
    }

    /// The call of a relation with these given arguments.
    #[inline(always)]
    pub fn number(&mut self, id: RelationId, inputs: &[Word]) -> CallId {
        let table = &mut self.calls.tables[id].inputs;
        let number = table.find(inputs).unwrap_or_else(|| {
            table.push(inputs, State::Wanted.pack());
            table.len() - 1
        });
        CallId(id.0 as u32, number as u32)
    }

    /// What a literal gets of a call now. It may need the `whole` answer, as a negation does.
    #[inline(always)]
    pub fn read(&mut self, call: CallId, literal: usize, whole: bool) -> Answers {
        let since = self.running.filter(|it| it.1 == Some(literal)).map_or(0, |(.., since)| since);
        match (self.state(call), self.running) {
            (State::Wanted, None) => Answers::Unasked,
            (State::Wanted, Some((caller, ..))) => {
                self.tasks.push(Task::Enter(call, caller as u32));
                Answers::Awaited
            }
            (State::Finished(start, count), _) => {
                Answers::Finished(start, if since > 0 { 0 } else { count })
            }
            (State::Open(read), Some((reader, ..))) if whole => Answers::Circular { reader, read },
            (State::Open(read), Some((reader, ..))) => {
                self.link(reader, read);
                let partial = self.partial(read);
                Answers::Open(read, partial.since(since)..partial.len())
            }
            (State::Open(_), None) => unreachable!("a call is open only while another runs"),
        }
    }

    /// The answers of a relation's finished calls, one after another.
    #[inline(always)]
    pub fn finished(&self, id: RelationId) -> &[Word] {
        &self.calls.tables[id].answers
    }

    /// An answer of an open call, unless it has been beaten.
    #[inline]
    pub fn so_far(&mut self, at: usize, number: usize) -> Option<&[Word]> {
        self.partial(at).get(number)
    }

    /// How many calls wait for each other.
    #[inline]
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Starts on a call that an ordinary rule makes.
    #[inline]
    pub fn want(&mut self, call: CallId) {
        self.tasks.push(Task::Enter(call, 0));
    }

    /// The open call to attempt next, until all are finished.
    #[inline]
    pub fn next_attempt(&mut self) -> Option<usize> {
        loop {
            match self.tasks.pop()? {
                Task::Enter(call, caller) if matches!(self.state(call), State::Wanted) => {
                    let at = self.open.len();
                    self.set(call, State::Open(at));
                    self.open.push(Open { call, caller, partial: None });
                    self.groups.push(at as u32);
                    return Some(at);
                }
                Task::Enter(..) => {}
                Task::Attempt(at) => return Some(at as usize),
                Task::Settle(start) => self.settle(start),
            }
        }
    }

    #[inline]
    pub fn begin(&mut self, at: usize) -> Attempt {
        let CallId(relation, number) = self.open[at].call;
        let since = self.open[at].partial.as_mut().map_or(0, |partial| {
            partial.stale = false;
            partial.seen
        });
        self.attempts += 1;
        self.found.clear();
        // The calls that it turns out to need go above this.
        self.tasks.push(Task::Attempt(at as u32));
        let (relation, mut inputs) =
            (RelationId(relation as usize), std::mem::take(&mut self.inputs));
        inputs.clear();
        inputs.extend_from_slice(self.calls.tables[relation].inputs.get(number as usize));
        Attempt { at, since, relation, inputs }
    }

    /// Says which rule of an attempt runs next.
    #[inline]
    pub fn run_with(&mut self, attempt: &Attempt, runner: &Runner) {
        self.running = Some((attempt.at, runner.recursion.linear, attempt.since));
        self.rule = runner.number as u32;
    }

    /// Takes an answer of the running rule.
    #[inline]
    pub fn answer(&mut self, words: impl Iterator<Item = Word>) {
        self.found.extend(words.chain([Word(self.rule)]));
    }

    /// Keeps for review the literals of the running rule that failed, and how it had started.
    pub fn note_failures(
        &mut self,
        id: RelationId,
        start: Vec<(Reg, Word)>,
        literals: impl Iterator<Item = usize>,
    ) {
        let failures = self.calls.failures.entry((id, self.rule as usize)).or_default();
        failures.starts.push(start);
        for literal in literals {
            if !failures.literals.contains(&literal) {
                failures.literals.push(literal);
            }
        }
    }

    /// Ends an attempt, which is `whole` if it met no call that had yet to be made.
    #[inline]
    pub fn end(
        &mut self,
        Attempt { at, since, relation, inputs }: Attempt,
        whole: bool,
        values: &Values,
        settings: &Settings,
    ) -> Result<()> {
        (self.running, self.inputs) = (None, inputs);
        if !whole {
            // Whatever it found, it will find again.
            return Ok(());
        }
        self.tasks.pop();
        let call = self.open[at].call;
        let called = self.called(call);
        let width = called.pick(&called.modes, false).count();
        let alone = self.groups.last() == Some(&(at as u32)) && self.open.len() == at + 1;
        if alone && self.open[at].partial.is_none() && self.found.len() <= width + 1 {
            let answers = &mut self.calls.tables[relation].answers;
            let state = State::Finished(answers.len(), usize::from(!self.found.is_empty()));
            answers.extend(self.found.iter().take(width));
            self.set(call, state);
            self.open.pop();
            self.groups.pop();
            return Ok(());
        }
        self.keep(at, width, values, settings)?;
        // A member that is attempted again is settled with its round.
        if since == 0 {
            self.settle(at as u32);
        }
        Ok(())
    }

    /// Adds what an attempt found to its call's answers, and wakes those who read them.
    fn keep(
        &mut self,
        at: usize,
        width: usize,
        values: &Values,
        settings: &Settings,
    ) -> Result<()> {
        let (call, attempt) = (self.open[at].call, self.attempts);
        let (mark, found) = (self.mark(call), std::mem::take(&mut self.found));
        let before = self.partial(at).len();
        for answer in found.chunks(width + 1) {
            let (row, rule) = (&answer[..width], answer[width].0);
            let added = self.partial(at).add(row, (attempt, rule), mark, values);
            if let Added::Clash { other, rule: others } = added
                && self.catalog.relations[call.0 as usize].mark.is_none()
            {
                let answers = [(other, others), (row[0], rule)];
                let error = self.two_answers(values, call, answers);
                self.notes.violation(error, settings)?;
            }
        }
        self.found = found;
        let partial = self.partial(at);
        partial.seen = attempt;
        let (new, readers) = (partial.len() - before, std::mem::take(&mut partial.readers));
        self.partial_answers += new;
        for &reader in readers.iter().filter(|_| new > 0) {
            if !std::mem::replace(&mut self.partial(reader as usize).stale, true) {
                self.stale.push(reader);
            }
        }
        self.partial(at).readers = readers;
        Ok(())
    }
}
