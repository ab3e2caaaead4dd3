//! Runs the recursive rules of a closure, from one key's newest leaves to the next.

use super::Effort;
use crate::eval::frame::Frame;
use crate::eval::machine::{Machine, Sink};
use crate::eval::setup::{Access, Flow, Setup};
use crate::plan::Op;
use crate::rule::Clause;
use crate::store::{Index, Leaves, Set, Word};

/// One thread's means to run the rules.
pub(super) struct Runner<'a> {
    /// It has the plan of the first rule, and `frames` have those of the others.
    pub machine: Machine<'a>,
    frames: Vec<Frame<'a>>,
    pub efforts: Vec<Effort>,
    newest: Vec<Word>,
}

impl<'a> Runner<'a> {
    /// Each rule comes with the registers that it starts with. Nothing is written to `out`.
    pub fn new(
        rules: &'a [(Setup<'a>, Vec<Word>)],
        values: Access<'a>,
        out: &'a mut Index,
    ) -> Self {
        let ((setup, regs), others) = rules.split_first().expect("it is recursive");
        Self {
            machine: Machine::new(setup, regs.clone(), values, Sink { out, visit: None }),
            frames: others.iter().map(|(setup, regs)| Frame::new(setup, regs.clone())).collect(),
            efforts: vec![Effort::default(); rules.len()],
            newest: Vec::new(),
        }
    }

    /// All the leaves that a key comes to have, if it starts with `leaves`.
    pub fn close(&mut self, key: &[Word], leaves: Leaves) -> Flow<Set> {
        let Setup { budget, clause, .. } = self.machine.frame.setup;
        let (mut newest, mut culprit) = (std::mem::take(&mut self.newest), *clause);
        self.machine.output.reached.set = leaves.to_set();
        leaves.append_to(&mut self.machine.output.staged);
        let mut rounds = 0;
        while !self.machine.output.staged.is_empty() {
            std::mem::swap(&mut newest, &mut self.machine.output.staged);
            self.machine.output.staged.clear();
            rounds += 1;
            if rounds > budget.settings.max_rounds {
                budget.check_rounds(culprit, rounds)?;
            }
            for rule in 0..self.efforts.len() {
                culprit = self.advance(rule, key, &newest)?.unwrap_or(culprit);
            }
        }
        self.newest = newest;
        Ok(std::mem::replace(&mut self.machine.output.reached.set, Set::EMPTY))
    }

    /// Runs a rule for a key's newest leaves. If it reaches others, it stages them and gives its clause.
    #[inline(always)]
    pub fn advance(
        &mut self,
        rule: usize,
        key: &[Word],
        newest: &[Word],
    ) -> Flow<Option<&'a Clause>> {
        self.swap(rule);
        let (machine, effort) = (&mut self.machine, &mut self.efforts[rule]);
        let setup = machine.frame.setup;
        let [Op::Newest { key: puts, leaf, .. }, rest @ ..] = &setup.plan.ops[..] else {
            unreachable!("it was planned by key")
        };
        let (work, rows) = (machine.meter.spent(), machine.output.staged.len());
        if machine.frame.put_all(puts, key) {
            machine.each_row(std::slice::from_ref(leaf), newest, rest)?;
        }
        effort.work += machine.meter.spent() - work;
        effort.rows += machine.output.staged.len() - rows;
        self.swap(rule);
        Ok((self.machine.output.staged.len() > rows).then_some(setup.clause))
    }

    /// Counts work that was done for a rule, which is the one to name at a limit.
    pub fn spend(&mut self, rule: usize, work: usize) -> Flow {
        self.swap(rule);
        self.machine.spend(work)?;
        self.swap(rule);
        Ok(())
    }

    /// Exchanges the plan of the first rule with that of `rule`, there or back.
    #[inline(always)]
    fn swap(&mut self, rule: usize) {
        if rule > 0 {
            std::mem::swap(&mut self.machine.frame, &mut self.frames[rule - 1]);
        }
    }

    /// What each rule has done.
    pub fn finish(mut self) -> Vec<Effort> {
        for (frame, effort) in self.frames.into_iter().zip(&mut self.efforts[1..]) {
            effort.failed = frame.failed;
        }
        self.efforts[0].failed = self.machine.finish();
        self.efforts
    }
}
