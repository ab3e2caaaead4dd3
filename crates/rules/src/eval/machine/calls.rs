//! The op that calls a relation or a function. It runs the rules that the [`Solver`] asks for.

use super::Machine;
use crate::eval::calls::{Answers, CallId, Runner, Solver};
use crate::eval::frame::with_key;
use crate::eval::setup::Flow;
use crate::plan::{Op, Put, Site};
use crate::rule::{Called, Reg, Rule, TICK};
use crate::store::Word;
use std::mem::swap;

impl<'a> Machine<'a> {
    #[inline(always)]
    fn solver(&mut self) -> &mut Solver<'a> {
        self.solver.as_mut().expect("a plan with calls has a solver")
    }

    /// Exchanges the running plan for that of an idle rule, or back.
    pub(super) fn swap_rule(&mut self, number: usize) {
        let solver = self.solver.as_mut().expect("a plan with calls has a solver");
        swap(&mut self.frame, &mut solver.runners[number].frame);
    }

    /// Runs `rest` for each answer of a call.
    #[inline(never)]
    pub(super) fn call(
        &mut self,
        called: &Called,
        inputs: &[Reg],
        outputs: &[Put],
        site: Site,
        whole: bool,
        rest: &'a [Op],
    ) -> Flow {
        let (id, solver) = (called.relation, self.solver.as_mut().expect("it has calls"));
        let frame = &mut self.frame;
        let call = with_key!(frame, inputs, |key| solver.number(id, key));
        match solver.read(call, site.literal, whole) {
            Answers::Unasked => {
                self.solve(call)?;
                self.call(called, inputs, outputs, site, whole, rest)
            }
            Answers::Awaited => {
                self.unsettled += 1;
                self.spend(1)
            }
            Answers::Finished(start, count) => (0..count).try_for_each(|number| {
                self.spend(1)?;
                let holds =
                    outputs.iter().zip(start + number * outputs.len()..).all(|(&put, at)| {
                        let word = self.solver().finished(id)[at];
                        self.frame.put(put, word)
                    });
                if holds { self.run(rest) } else { Ok(()) }
            }),
            Answers::Open(read, mut numbers) => numbers.try_for_each(|number| {
                self.spend(1)?;
                let row = self.solver.as_mut().expect("it has calls").so_far(read, number);
                let holds = row.is_some_and(|row| self.frame.put_all(outputs, row));
                if holds { self.run(rest) } else { Ok(()) }
            }),
            Answers::Circular { reader, read } => {
                let error = solver.circle(&self.values, reader, read);
                Err(crate::Error::from(error.at(&frame.setup.clause.source, site.span)).into())
            }
        }
    }

    pub(super) fn answer(&mut self, regs: &[Reg]) -> bool {
        let solver = self.solver.as_mut().expect("a call is being answered");
        solver.answer(regs.iter().map(|&reg| self.frame.regs[reg]));
        true
    }

    /// Finishes a call that an ordinary rule makes, with all that it leads to.
    fn solve(&mut self, call: CallId) -> Flow {
        let unsettled = self.unsettled;
        let mut runners = std::mem::take(&mut self.solver().runners);
        self.solver().want(call);
        while let Some(at) = self.solver().next_attempt() {
            self.attempt(at, &mut runners)?;
        }
        (self.solver().runners, self.unsettled) = (runners, unsettled);
        Ok(())
    }

    fn attempt(&mut self, at: usize, runners: &mut [Runner<'a>]) -> Flow {
        let (attempt, unsettled) = (self.solver().begin(at), self.unsettled);
        let id = attempt.relation;
        let first = runners.partition_point(|runner| runner.rule.head.relation < id);
        let own = runners[first..].iter_mut().take_while(|runner| runner.rule.head.relation == id);
        for runner in own.filter(|runner| attempt.needs(runner)) {
            self.solver().run_with(&attempt, runner);
            swap(&mut self.frame, &mut runner.frame);
            let flow = self.run_called(runner.rule, &attempt.inputs);
            swap(&mut self.frame, &mut runner.frame);
            flow?;
        }
        let (solver, settings) =
            (self.solver.as_mut().expect("it has calls"), &self.frame.setup.budget.settings);
        Ok(solver.end(attempt, self.unsettled <= unsettled, &self.values, settings)?)
    }

    /// Runs the rule whose frame is in place, for a call with these given arguments.
    fn run_called(&mut self, rule: &'a Rule, inputs: &[Word]) -> Flow {
        let (clause, depth) = (&*rule.clause, self.solver().depth());
        let given = || clause.given.iter().copied().zip(inputs.iter().copied());
        for (reg, word) in given().filter(|&(reg, _)| clause.initial[reg] == Word::NONE) {
            self.frame.regs[reg] = word;
        }
        if !given().all(|(reg, word)| self.frame.regs[reg] == word) {
            return Ok(());
        }
        self.frame.setup.budget.check_depth(clause, depth)?;
        self.meter.surcharge(16);
        self.spend(4)?;
        self.run(&self.frame.setup.plan.ops)?;
        if !self.frame.failed.is_empty() {
            let start = given().chain([(TICK, self.frame.regs[TICK])]).collect();
            let solver = self.solver.as_mut().expect("it has calls");
            solver.note_failures(rule.head.relation, start, self.frame.failed.drain(..));
        }
        Ok(())
    }
}
