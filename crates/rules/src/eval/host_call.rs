//! Calls a host predicate, and remembers answers for as long as one plan runs.

use super::ladder::Ladders;
use super::machine::Machine;
use super::setup::{Access, Flow, Stop};
use crate::host::{Argument, Predicate};
use crate::plan::{CallSite, Op};
use crate::rule::Reg;
use crate::settings::Optimisation;
use crate::store::{Keys, Word};
use crate::term::Span;
use std::ops::Range;

/// A memo starts afresh at this many bytes, so that it never grows with the join around it.
const MEMO_BYTES: usize = 16 << 20;
/// The work that is charged for each answer of a host that has many.
const ANSWERING: u64 = 16;

/// The answers of one op, by its inputs.
#[derive(Default)]
pub(super) struct Memo {
    inputs: Keys,
    /// The inputs last looked for.
    pub key: Vec<Word>,
    answers: Vec<Range<usize>>,
    words: Vec<Word>,
    pub ladders: Option<Box<Ladders>>,
}

impl Memo {
    /// Stores the answers for the inputs that were just looked for in vain.
    pub fn remember(&mut self, words: &[Word]) -> Range<usize> {
        let range = self.words.len()..self.words.len() + words.len();
        self.inputs.push(&self.key, []);
        self.words.extend_from_slice(words);
        self.answers.push(range.clone());
        range
    }

    pub fn words(&self, range: Range<usize>) -> &[Word] {
        &self.words[range]
    }
}

impl<'a> Machine<'a> {
    pub fn recall(
        &mut self,
        memo: usize,
        inputs: impl Iterator<Item = Reg>,
    ) -> Option<Range<usize>> {
        let memo = &mut self.memos[memo];
        memo.key.clear();
        memo.key.extend(inputs.map(|reg| self.regs[reg]));
        let wanted = self.setup.budget.settings.uses(Optimisation::Memo);
        if let Some(number) = memo.inputs.find(&memo.key).filter(|_| wanted) {
            return Some(memo.answers[number].clone());
        }
        let bytes =
            memo.inputs.bytes() + size_of_val(&memo.words[..]) + size_of_val(&memo.answers[..]);
        if !wanted || memo.answers.is_empty() || bytes > MEMO_BYTES {
            memo.inputs = Keys::new(memo.key.len());
            memo.answers.clear();
            memo.words.clear();
        }
        None
    }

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
        let rows =
            match self.recall(memo, args().filter(|(_, known)| **known).map(|(put, _)| put.reg)) {
                Some(rows) => rows,
                None => {
                    let answers = self.ask(predicate, call, span)?;
                    self.memos[memo].remember(answers.words())
                }
            };
        let open = || args().filter(|(_, known)| !**known).map(|(put, _)| *put);
        for start in rows.step_by(open().count().max(1)) {
            self.spend(1)?;
            if open().zip(start..).all(|(put, at)| self.put(put, self.memos[memo].words[at])) {
                self.run(rest)?;
            }
        }
        Ok(())
    }

    /// The distinct values of the open arguments, in the host's order. A call with none open
    /// answers with one stand-in word.
    fn ask(&mut self, predicate: &Predicate, call: &CallSite, span: Span) -> Flow<Keys> {
        let (clause, budget) = (self.setup.clause, self.setup.budget);
        self.spend(256)?;
        let Access::Own(values) = &mut self.values else { return Err(Stop::NeedsValues) };
        let argument = |(put, &known): (&crate::plan::Put, &bool)| Argument {
            value: known.then(|| values.export(self.regs[put.reg])),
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
