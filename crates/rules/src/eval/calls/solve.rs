//! Answers calls with a stack of its own, so that a chain of them can be any length.
//!
//! An *attempt* runs a call's rules with the answers known so far. If it meets calls that were
//! never made, those go first and it is tried again. Calls that read each other while they are
//! open form a group, found as in the path-based search for strongly connected components. A group
//! is attempted until nothing is new, and then finishes as one.
//!
//! Invariant: only the calls of the last group run, and a finished call's answers never change.

use super::partial::{Added, Partial};
use super::{Calls, mistakes};
use crate::catalog::Catalog;
use crate::eval::Notes;
use crate::eval::machine::{Frame, Machine, with_key};
use crate::eval::setup::Flow;
use crate::plan::{Op, Put, Site};
use crate::rule::{Best, Called, Literal, Reg, RelationId, Rule, TICK};
use crate::store::Word;
use rustc_hash::FxHashSet;

/// A relation, and the number of a call among its inputs.
#[derive(Clone, Copy)]
pub(super) struct CallId(pub u32, pub u32);

#[derive(Clone, Copy)]
pub(super) enum State {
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

pub(super) struct Open {
    pub call: CallId,
    /// The open call that wanted it first. The first call names itself.
    pub caller: u32,
    /// Most calls finish in the attempt that finds their one answer, and never need this.
    pub partial: Option<Box<Partial>>,
}

enum Task {
    /// Opens a call for this caller, unless that has been done meanwhile.
    Enter(CallId, u32),
    Attempt(u32),
    /// Finishes the group that starts at this call, or attempts its stale members.
    Settle(u32),
}

/// One called rule, ready to run.
pub(super) struct Runner<'a> {
    pub rule: &'a Rule,
    /// Its position among its relation's rules.
    pub number: usize,
    pub frame: Frame<'a>,
    pub recursion: Recursion,
}

/// How a rule calls into its own cycle.
#[derive(Clone, Copy)]
pub(super) struct Recursion {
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
    runners: Vec<Runner<'a>>,
    pub(super) catalog: &'a Catalog,
    pub(super) calls: &'a mut Calls,
    notes: &'a mut Notes,
    pub(super) open: Vec<Open>,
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
    pub fn idle_rules(&self, id: RelationId) -> Option<std::ops::Range<usize>> {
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

    pub(super) fn called(&self, call: CallId) -> &'a Called {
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
}

impl<'a> Machine<'a> {
    #[inline(always)]
    fn solver(&mut self) -> &mut Solver<'a> {
        self.solver.as_mut().expect("a plan with calls has a solver")
    }

    /// Exchanges the running plan for that of an idle rule, or back.
    pub fn swap_rule(&mut self, number: usize) {
        let mut solver = self.solver.take().expect("a plan with calls has a solver");
        self.swap(&mut solver.runners[number].frame);
        self.solver = Some(solver);
    }

    /// Runs `rest` for each answer of a call.
    #[inline(never)]
    pub fn call(
        &mut self,
        called: &Called,
        inputs: &[Reg],
        outputs: &[Put],
        site: Site,
        whole: bool,
        rest: &'a [Op],
    ) -> Flow {
        let (id, solver) = (called.relation, self.solver.as_mut().expect("it has calls"));
        let table = &mut solver.calls.tables[id].inputs;
        let number = with_key!(self, inputs, |key| table.find(key).unwrap_or_else(|| {
            table.push(key, State::Wanted.pack());
            table.len() - 1
        }));
        let (call, running) = (CallId(id.0 as u32, number as u32), solver.running);
        if let State::Wanted = solver.state(call) {
            let Some((caller, ..)) = running else {
                self.solve(call)?;
                return self.call(called, inputs, outputs, site, whole, rest);
            };
            solver.tasks.push(Task::Enter(call, caller as u32));
            self.unsettled += 1;
            return self.spend(1);
        }
        let since = running.filter(|r| r.1 == Some(site.literal)).map_or(0, |(.., since)| since);
        match (solver.state(call), running) {
            (State::Finished(..), _) if since > 0 => Ok(()),
            (State::Finished(start, count), _) => (0..count).try_for_each(|number| {
                self.spend(1)?;
                let holds =
                    outputs.iter().zip(start + number * outputs.len()..).all(|(&put, at)| {
                        let word = self.solver().calls.tables[id].answers[at];
                        self.put(put, word)
                    });
                if holds { self.run(rest) } else { Ok(()) }
            }),
            (State::Open(read), Some((reader, ..))) if whole => {
                let error = mistakes::circle(solver, &self.values, reader, read);
                Err(crate::Error::from(error.at(&self.setup.clause.source, site.span)).into())
            }
            (State::Open(read), Some((reader, ..))) => {
                solver.link(reader, read);
                let partial = solver.partial(read);
                (partial.since(since)..partial.len()).try_for_each(|number| {
                    self.spend(1)?;
                    let holds = self.solver().partial(read).get(number).is_some()
                        && outputs.iter().enumerate().all(|(column, &put)| {
                            let row = self.solver().partial(read).get(number);
                            let word = row.expect("it stands")[column];
                            self.put(put, word)
                        });
                    if holds { self.run(rest) } else { Ok(()) }
                })
            }
            _ => unreachable!("a call is open only while another runs"),
        }
    }

    pub fn answer(&mut self, regs: &[Reg]) -> bool {
        let solver = self.solver.as_mut().expect("a call is being answered");
        solver.found.extend(regs.iter().map(|&reg| self.regs[reg]).chain([Word(solver.rule)]));
        true
    }

    /// Finishes a call that an ordinary rule makes, with all that it leads to.
    fn solve(&mut self, call: CallId) -> Flow {
        let unsettled = self.unsettled;
        let mut runners = std::mem::take(&mut self.solver().runners);
        self.solver().tasks.push(Task::Enter(call, 0));
        while let Some(task) = self.solver().tasks.pop() {
            let solver = self.solver();
            match task {
                Task::Enter(call, caller) if matches!(solver.state(call), State::Wanted) => {
                    let at = solver.open.len();
                    solver.set(call, State::Open(at));
                    solver.open.push(Open { call, caller, partial: None });
                    solver.groups.push(at as u32);
                    self.attempt(at, &mut runners)?;
                }
                Task::Enter(..) => {}
                Task::Attempt(at) => self.attempt(at as usize, &mut runners)?,
                Task::Settle(start) => solver.settle(start),
            }
        }
        (self.solver().runners, self.unsettled) = (runners, unsettled);
        Ok(())
    }

    fn attempt(&mut self, at: usize, runners: &mut [Runner<'a>]) -> Flow {
        let solver = self.solver.as_mut().expect("it has calls");
        let call = solver.open[at].call;
        let (id, called) = (RelationId(call.0 as usize), solver.called(call));
        let since = solver.open[at].partial.as_mut().map_or(0, |partial| {
            partial.stale = false;
            partial.seen
        });
        solver.attempts += 1;
        solver.found.clear();
        // The calls that it turns out to need go above this.
        solver.tasks.push(Task::Attempt(at as u32));
        let (unsettled, mut inputs) = (self.unsettled, std::mem::take(&mut solver.inputs));
        inputs.clear();
        inputs.extend_from_slice(solver.calls.tables[id].inputs.get(call.1 as usize));
        let first = runners.partition_point(|runner| runner.rule.head.relation < id);
        let own = runners[first..].iter_mut().take_while(|runner| runner.rule.head.relation == id);
        for runner in own.filter(|runner| runner.recursion.any || since == 0) {
            let solver = self.solver();
            (solver.running, solver.rule) =
                (Some((at, runner.recursion.linear, since)), runner.number as u32);
            self.swap(&mut runner.frame);
            let flow = self.run_called(runner.rule, &inputs);
            self.swap(&mut runner.frame);
            flow?;
        }
        let solver = self.solver.as_mut().expect("it has calls");
        (solver.running, solver.inputs) = (None, inputs);
        if self.unsettled > unsettled {
            // Whatever it found, it will find again.
            return Ok(());
        }
        solver.tasks.pop();
        let width = called.pick(&called.modes, false).count();
        let alone = solver.groups.last() == Some(&(at as u32)) && solver.open.len() == at + 1;
        if alone && solver.open[at].partial.is_none() && solver.found.len() <= width + 1 {
            let answers = &mut solver.calls.tables[id].answers;
            let state = State::Finished(answers.len(), usize::from(!solver.found.is_empty()));
            answers.extend(solver.found.iter().take(width));
            solver.set(call, state);
            solver.open.pop();
            solver.groups.pop();
            return Ok(());
        }
        self.keep(at, width)?;
        // A member that is attempted again is settled with its round.
        if since == 0 {
            self.solver().settle(at as u32);
        }
        Ok(())
    }

    /// Runs the rule whose frame is in place, for a call with these given arguments.
    fn run_called(&mut self, rule: &'a Rule, inputs: &[Word]) -> Flow {
        let (clause, depth) = (&*rule.clause, self.solver().open.len());
        let given = || clause.given.iter().copied().zip(inputs.iter().copied());
        for (reg, word) in given().filter(|&(reg, _)| clause.initial[reg] == Word::NONE) {
            self.regs[reg] = word;
        }
        if !given().all(|(reg, word)| self.regs[reg] == word) {
            return Ok(());
        }
        self.setup.budget.check_depth(clause, depth)?;
        self.surcharge(16);
        self.spend(4)?;
        self.run(&self.setup.plan.ops)?;
        if !self.failed.is_empty() {
            let solver = self.solver.as_mut().expect("it has calls");
            let place = (rule.head.relation, solver.rule as usize);
            let failures = solver.calls.failures.entry(place).or_default();
            failures.starts.push(given().chain([(TICK, self.regs[TICK])]).collect());
            for literal in self.failed.drain(..) {
                failures
                    .literals
                    .extend((!failures.literals.contains(&literal)).then_some(literal));
            }
        }
        Ok(())
    }

    /// Adds what an attempt found to its call's answers, and wakes those who read them.
    fn keep(&mut self, at: usize, width: usize) -> Flow {
        let solver = self.solver.as_mut().expect("it has calls");
        let (call, attempt) = (solver.open[at].call, solver.attempts);
        let (mark, found) = (solver.mark(call), std::mem::take(&mut solver.found));
        let before = solver.partial(at).len();
        for answer in found.chunks(width + 1) {
            let (row, rule) = (&answer[..width], answer[width].0);
            let added = solver.partial(at).add(row, (attempt, rule), mark, &self.values);
            if let Added::Rival { other, rule: others } = added
                && solver.catalog.relations[call.0 as usize].mark.is_none()
            {
                let answers = [(other, others), (row[0], rule)];
                let error = mistakes::two_answers(solver, &self.values, call, answers);
                solver.notes.violation(error, &self.setup.budget.settings)?;
            }
        }
        solver.found = found;
        let partial = solver.partial(at);
        partial.seen = attempt;
        let (new, readers) = (partial.len() - before, std::mem::take(&mut partial.readers));
        solver.partial_answers += new;
        for &reader in readers.iter().filter(|_| new > 0) {
            if !std::mem::replace(&mut solver.partial(reader as usize).stale, true) {
                solver.stale.push(reader);
            }
        }
        solver.partial(at).readers = readers;
        Ok(())
    }
}
