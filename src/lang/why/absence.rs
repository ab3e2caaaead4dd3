//! Says where each rule that could give a fact stops.
//!
//! A body is taken in the order written, as far as that order can run. The literal blamed is the
//! first that no match of those before it gets past.

use super::numbering::at_tick;
use super::{Inquiry, Reason, Step, When, written};
use crate::Result;
use crate::lang::rule::{Kind, Literal, Reg, Rule, schedule};
use crate::lang::store::Word;

/// How far a body gets.
struct Stop<'r> {
    held: Vec<&'r Literal>,
    /// `None` if the whole body holds.
    at: Option<&'r Literal>,
    regs: Vec<Word>,
}

impl Inquiry<'_> {
    pub(super) fn refute_goal(&mut self) -> Result<()> {
        let (goal, tick) = (self.goal, self.world.tick());
        let clause = &goal.rules[0].clause;
        let root =
            self.add(Step::new(clause.quote(clause.span, &[], &self.world.values), Reason::Absent));
        for rule in &goal.rules {
            let stop = self.stop(rule, &[], tick)?;
            let atom = stop.at.and_then(Literal::atom);
            let absent = atom.and_then(|atom| {
                let row: Vec<_> = atom.args.iter().map(|&reg| stop.regs[reg]).collect();
                Some((self.resolve(atom.relation, tick)?, row))
            });
            let lone_atom = goal.rules.len() == 1 && rule.body.len() == 1;
            if !(lone_atom && absent.is_some()) {
                let step = self.stops(rule, &stop, tick);
                self.steps[root].premises.push(step);
            }
            if let Some((when, row)) = absent {
                let step = Step {
                    premises: self.refute(when, &row)?,
                    ..self.fact(when, &row, Reason::Absent)
                };
                if lone_atom {
                    self.steps[root] = Step { text: self.steps[root].text.clone(), ..step };
                } else {
                    let step = self.add(step);
                    self.steps[root].premises.push(step);
                }
            }
        }
        Ok(())
    }

    /// A step for each rule whose head fits a row, in which unknown columns are [`Word::NONE`].
    fn refute(&mut self, when @ (id, tick): When, row: &[Word]) -> Result<Vec<usize>> {
        let (program, mut steps) = (self.world.program.clone(), Vec::new());
        if let Some((column, _)) = program.0.catalog.relations[id].mark {
            let table = tick.map_or_else(
                || self.world.tables[id].clone(),
                |tick| self.world.table_at(id, self.age(tick)),
            );
            let mut best = row.to_vec();
            best.remove(column);
            if let Some(value) = table.rows().find(&best).and_then(|values| values.iter().next()) {
                best.insert(column, value);
                steps.push(self.add(self.fact(when, &best, Reason::Beats)));
            }
        }
        for (rule, given) in Self::rules_for(&program, when, row) {
            if !self.is_kept(rule, tick) {
                let text = rule.clause.quote(rule.clause.head_span, &[], &self.world.values);
                steps.push(self.add(Step::new(text, Reason::Remembered)));
                continue;
            }
            let stop = self.stop(rule, &given, tick)?;
            if stop.at.is_some() {
                steps.push(self.stops(rule, &stop, tick));
            }
        }
        Ok(steps)
    }

    fn stop<'r>(
        &mut self,
        rule: &'r Rule,
        given: &[(Reg, Word)],
        tick: Option<u64>,
    ) -> Result<Stop<'r>> {
        let mut literals: Vec<_> = rule.body.iter().collect();
        // The head's patterns come first, because they say what is being asked for.
        literals.sort_by_key(|literal| {
            !(literal.in_head && matches!(literal.kind, Kind::Structure { .. }))
        });
        let mut bound = rule.clause.bound();
        given.iter().for_each(|&(reg, _)| bound[reg] = true);
        let mut held = schedule(literals, &mut bound, |_| true);
        let mut regs = Vec::new();
        for count in 0..=held.len() {
            let Some(found) = self.least_match(rule, &held[..count], given, tick, &[])? else {
                let at = held.drain(count - 1..).next();
                return Ok(Stop { held, at, regs });
            };
            regs = found;
        }
        Ok(Stop { held, at: None, regs })
    }

    fn stops(&mut self, rule: &Rule, stop: &Stop, tick: Option<u64>) -> usize {
        let span = stop.at.map_or(rule.clause.span, |literal| literal.span);
        let quote = |span| at_tick(rule.clause.quote(span, &stop.regs, &self.world.values), tick);
        let held = written(stop.held.iter().copied().filter(|literal| literal.span != span));
        let held: Vec<_> = held
            .into_iter()
            .map(|literal| Step::new(quote(literal.span), Reason::Condition))
            .collect();
        let step = Step::new(quote(span), Reason::Stops);
        let place = rule.clause.number.map(|_| rule.clause.place());
        let premises = held.into_iter().map(|step| self.add(step)).collect();
        self.add(Step { premises, place, ..step })
    }
}
