//! Calls a function for many matches at once, by running its rules over their columns.
//!
//! That serves only where the rules are lookups and arithmetic, nothing fails, and no call has two
//! answers. Otherwise nothing has been changed, and each call is made in the usual way.

use super::Answers;
use super::batch::{Column, Matches};
use super::worth::is_flat;
use crate::eval::arithmetic::Operand;
use crate::eval::machine::Machine;
use crate::eval::setup::Flow;
use crate::plan::{Op, Put};
use crate::rule::{Called, Reg};
use crate::store::Word;

/// Nothing is remembered here, so functions that call each other are followed only this deep.
const DEPTH: usize = 4;

impl<'a> Machine<'a> {
    /// Keeps the matches whose call has an answer, and gives them that. Says whether it could.
    pub(super) fn call_all(
        &mut self,
        matches: &mut Matches<'a>,
        called: &Called,
        (inputs, outputs): (&[Reg], &[Put]),
        depth: usize,
    ) -> Flow<bool> {
        let rules = self.solver.as_ref().and_then(|solver| solver.idle_rules(called.relation));
        let Some(rules) = rules.filter(|_| depth < DEPTH) else { return Ok(false) };
        let given: Vec<_> = inputs.iter().map(|&reg| self.frame.regs[reg]).collect();
        let mut answers = Answers { depth: depth + 1, parts: Vec::new(), refused: false };
        for rule in rules {
            self.swap_rule(rule);
            let flow = self.answer_all(matches, inputs, &given, &mut answers);
            self.swap_rule(rule);
            flow?;
            if answers.refused {
                return Ok(false);
            }
        }
        let origins: Vec<_> = answers.parts.iter().flat_map(|part| &part.0).copied().collect();
        let mut answered = vec![false; matches.len];
        if origins.iter().any(|&origin| std::mem::replace(&mut answered[origin as usize], true)) {
            return Ok(false);
        }
        if origins.len() < matches.len || !origins.is_sorted() {
            *matches = matches.picked(&origins);
        }
        let joined = |output: usize| {
            let operands = answers.parts.iter().flat_map(|(origins, columns)| {
                (0..origins.len()).map(move |row| (&columns[output], row))
            });
            let operands = operands.map(|(column, row)| column.get(row, &self.values));
            Column::of(operands.collect::<Vec<Operand>>())
        };
        let columns = match answers.parts.len() {
            1 => answers.parts.remove(0).1,
            _ => (0..outputs.len()).map(joined).collect(),
        };
        self.put_columns(matches, outputs, columns).map(|()| true)
    }

    /// Runs the rule whose frame is in place. `given` has the inputs that all matches share.
    fn answer_all(
        &mut self,
        callers: &Matches<'a>,
        inputs: &[Reg],
        given: &[Word],
        answers: &mut Answers,
    ) -> Flow {
        let (clause, ops) = (self.frame.setup.clause, &self.frame.setup.plan.ops);
        if !ops.iter().all(|op| is_flat(op) || matches!(op, Op::Answer(_))) {
            answers.refused = true;
            return Ok(());
        }
        self.spend(callers.len * (1 + ops.len() / 2))?;
        let origins = (0..callers.len as u32).collect();
        let mut matches = Matches { len: callers.len, origins, ..Matches::default() };
        let (mut puts, mut columns) = (Vec::new(), Vec::new());
        for (at, &reg) in clause.given.iter().enumerate() {
            let test = clause.initial[reg] != Word::NONE || clause.given[..at].contains(&reg);
            match callers.column(inputs[at]) {
                None if !test => self.frame.regs[reg] = given[at],
                column => {
                    let same = || Column::Words(vec![given[at]; callers.len]);
                    puts.push(Put { reg, test });
                    columns.push(column.cloned().unwrap_or_else(same));
                }
            }
        }
        self.put_columns(&mut matches, &puts, columns)?;
        self.run_all(matches, ops, &mut Some(answers))
    }
}
