//! The op that calls a host predicate.

use super::Machine;
use crate::eval::setup::{Access, Flow, Stop};
use crate::host::{Argument, Predicate};
use crate::plan::{CallSite, Op};
use crate::store::{Keys, Word};
use crate::term::Span;

/// The work that is charged for each answer of a host that has many.
const ANSWERING: u64 = 16;

impl<'a> Machine<'a> {
    #[inline(never)]
    pub fn host(
        &mut self,
        predicate: &Predicate,
        call: &CallSite,
        span: Span,
        memo: usize,
        rest: &'a [Op],
    ) -> Flow {
        let args = || call.args.iter().zip(&call.known);
        let rows = match self
            .frame
            .recall(memo, args().filter(|(_, known)| **known).map(|(put, _)| put.reg))
        {
            Some(rows) => rows,
            None => {
                let answers = self.ask(predicate, call, span)?;
                self.frame.memos[memo].remember(answers.words())
            }
        };
        let open = || args().filter(|(_, known)| !**known).map(|(put, _)| *put);
        for start in rows.step_by(open().count().max(1)) {
            self.spend(1)?;
            if open()
                .zip(start..)
                .all(|(put, at)| self.frame.put(put, self.frame.memos[memo].words()[at]))
            {
                self.run(rest)?;
            }
        }
        Ok(())
    }

    /// The distinct values of the open arguments, in the host's order. A call with none open
    /// answers with one stand-in word.
    fn ask(&mut self, predicate: &Predicate, call: &CallSite, span: Span) -> Flow<Keys> {
        let (clause, budget) = (self.frame.setup.clause, self.frame.setup.budget);
        self.spend(256)?;
        let Access::Own(values) = &mut self.values else { return Err(Stop::NeedsValues) };
        let argument = |(put, &known): (&crate::plan::Put, &bool)| Argument {
            value: known.then(|| values.export(self.frame.regs[put.reg])),
            written: clause.is_constant(put.reg),
        };
        let arguments: Vec<_> = call.args.iter().zip(&call.known).map(argument).collect();
        let mut answers = Keys::new(call.known.iter().filter(|&&known| !known).count().max(1));
        let (mut row, mut offered) = (Vec::new(), 0_usize);
        let asked = predicate.ask(&arguments, &mut |answer| {
            row.clear();
            for (value, _) in answer.iter().zip(&call.known).filter(|(_, known)| !**known) {
                row.push(values.import(value)?);
            }
            row.resize(answers.width(), Word::ZERO);
            answers.insert(&row);
            offered += 1;
            if offered.is_multiple_of(1024) {
                budget.check_size(clause, values, answers.len(), 2 * answers.bytes())?;
                budget.charge(1024 * ANSWERING);
                budget.check_charged(clause, 0)?;
                budget.check_time(clause)?;
            }
            Ok(())
        });
        asked.map_err(|(blamed, error)| {
            let written = blamed.map(|at| call.args[at].reg).filter(|&reg| clause.is_constant(reg));
            error.at(&clause.source, written.map_or(span, |reg| clause.registers[reg].span))
        })?;
        Ok(answers)
    }
}
