//! The op that calls a built-in predicate. What those mean is in [`crate::eval::meaning`].

use super::Machine;
use crate::eval::arithmetic::{Failure, NOT_AN_INTEGER};
use crate::eval::meaning::{self, Workspace};
use crate::eval::setup::Flow;
use crate::plan::{CallSite, Op};
use crate::settings::Settings;
use crate::store::{Values, View, Word};
use crate::vocabulary::Builtin;

/// No built-in predicate has more arguments.
const MOST_ARGUMENTS: usize = 5;

impl<'a> Machine<'a> {
    #[inline(never)]
    pub fn builtin(&mut self, builtin: Builtin, call: &CallSite, rest: &'a [Op]) -> Flow {
        let first = self.frame.regs[call.args[0].reg];
        let outcome = match builtin {
            Builtin::Between => self.between(call, rest)?,
            Builtin::Member | Builtin::Nth0 | Builtin::Nth1 => {
                return self.items(builtin, call, rest);
            }
            Builtin::Length if self.values.is_list(first) => {
                let length = self.length(first)?;
                let length = self.intern(View::Int(length as i64))?;
                return if self.frame.put(call.args[1], length) { self.run(rest) } else { Ok(()) };
            }
            _ => {
                let mut row = [Word::NONE; MOST_ARGUMENTS];
                for ((word, put), _) in
                    row.iter_mut().zip(&call.args).zip(&call.known).filter(|it| *it.1)
                {
                    *word = self.frame.regs[put.reg];
                }
                let row = &mut row[..call.args.len()];
                meaning::answers(self, builtin, row, call.tests_text, &mut |me, row| {
                    if !call.site.failing && me.frame.put_all(&call.args, row) {
                        me.run(rest)
                    } else {
                        Ok(())
                    }
                })?
            }
        };
        if outcome.is_err_and(|failure| self.fail(call.site, failure)) {
            self.run(rest)
        } else {
            Ok(())
        }
    }

    /// A float for a bound is arithmetic without a result.
    fn between(&mut self, call: &CallSite, rest: &'a [Op]) -> Flow<Result<(), Failure>> {
        let [low, high, number] = [0, 1, 2].map(|at| self.frame.regs[call.args[at].reg]);
        let (low, high) = match (self.values.view(low), self.values.view(high)) {
            (View::Float(_), _) | (_, View::Float(_)) => {
                let given = [low, high].map(|word| self.values.export(word));
                return Ok(Err(Failure::new("between", given.into(), NOT_AN_INTEGER)));
            }
            _ if call.site.failing => return Ok(Ok(())),
            (View::Int(low), View::Int(high)) => (low, high),
            (View::Int(low), View::Symbol("inf" | "infinite")) => (low, i64::MAX),
            _ => return Ok(Ok(())),
        };
        if call.known[2] {
            let holds =
                matches!(self.values.view(number), View::Int(it) if (low..=high).contains(&it));
            return if holds { self.run(rest).map(Ok) } else { Ok(Ok(())) };
        }
        let (low, high) =
            crate::eval::narrow::within(low, high, &call.limits, &self.frame.regs, &self.values);
        for number in low..=high {
            self.spend(1)?;
            self.frame.regs[call.args[2].reg] = self.intern(View::Int(number))?;
            self.run(rest)?;
        }
        Ok(Ok(()))
    }
}

impl Workspace for Machine<'_> {
    #[inline]
    fn values(&self) -> &Values {
        &self.values
    }

    fn settings(&self) -> &Settings {
        &self.frame.setup.budget.settings
    }

    #[inline]
    fn intern(&mut self, view: View) -> Flow<Word> {
        Machine::intern(self, view)
    }

    #[inline]
    fn spend(&mut self, rows: usize) -> Flow {
        Machine::spend(self, rows)
    }

    fn surcharge(&mut self, work: i64) {
        self.meter.surcharge(work);
    }

    fn expect_room(&self, bytes: usize) -> Flow {
        Ok(self.frame.setup.budget.check_size(self.frame.setup.clause, &self.values, 0, bytes)?)
    }
}
