//! Says where each rule that could give a fact stops.
//!
//! A body is taken in the order written, as far as that order can run, but a call waits for its guards. The literal blamed is the
//! first that no match of those before it gets past.

use super::lines::quote;
use super::{Inquiry, Reason, Step, When};
use crate::Result;
use crate::rule::{Kind, Literal, Reg, Rule, Shape, schedule};
use crate::store::Word;

/// How far a body gets.
struct Stop<'r> {
    held: Vec<&'r Literal>,
    /// `None` if the whole body holds.
    at: Option<&'r Literal>,
    regs: Vec<Word>,
}

/// Whether a literal is a structure in a head.
fn is_pattern(literal: &Literal) -> bool {
    literal.in_head && matches!(literal.kind, Kind::Structure { .. })
}

/// The shape that a rule demands of a register, with its number of parts. Lists are all alike.
fn shape_of(rule: &Rule, reg: Reg) -> Option<(Shape, usize)> {
    rule.body.iter().find_map(|literal| match literal.kind {
        Kind::Structure { whole, shape, ref parts }
            if whole == reg && rule.clause.registers[reg].name.is_none() =>
        {
            Some((shape, if shape == Shape::List { 0 } else { parts.len() }))
        }
        _ => None,
    })
}

impl Inquiry<'_> {
    /// Whether a rule stops at a lookup with a default, which another choice of its clause gets past.
    fn has_other_way(&self, rule: &Rule, stop: &Stop, tick: Option<u64>) -> bool {
        let has_default =
            |at: &&Literal| rule.clause.lookup(at).is_some_and(|it| it.missing.is_some());
        match stop.at.filter(has_default).map(|at| &at.kind) {
            Some(Kind::Not(_)) => true,
            Some(Kind::Atom(atom)) => {
                let row: Vec<_> = atom.args.iter().map(|&reg| stop.regs[reg]).collect();
                let when = self.resolve(atom.relation, tick);
                when.and_then(|when| self.first_like(when, &row, row.len() - 1)).is_none()
            }
            _ => false,
        }
    }

    pub(super) fn refute_goal(&mut self) -> Result<()> {
        let (goal, tick) = (self.goal, self.world.tick());
        let clause = &goal.rules[0].clause;
        let root =
            self.add(Step::new(clause.quote(clause.span, &[], &self.world.values), Reason::Absent));
        for rule in &goal.rules {
            let stop = self.stop(rule, &[], tick)?;
            if self.has_other_way(rule, &stop, tick) {
                continue;
            }
            let absent = stop.at.and_then(Literal::read).and_then(|(id, args)| {
                let row: Vec<_> = args.iter().map(|&reg| stop.regs[reg]).collect();
                Some((self.resolve(id, tick)?, row))
            });
            let is_part = |it: &&Literal| matches!(it.kind, Kind::Structure { .. });
            let lone_atom = goal.rules.len() == 1
                && rule.body.iter().all(|it| it.span == rule.body[0].span)
                && rule.body.iter().filter(|it| !is_part(it)).count() == 1;
            if !(lone_atom && absent.is_some()) {
                let step = self.stops(rule, &stop, tick);
                self.steps[root].premises.push(step);
            }
            if let Some((when, row)) = absent {
                let args = stop.at.and_then(Literal::read).map_or(&[][..], |(_, args)| args);
                let shapes: Vec<_> = args.iter().map(|&reg| shape_of(rule, reg)).collect();
                let mut step = Step {
                    premises: self.refute(when, &row, &shapes)?,
                    ..self.fact(when, &row, Reason::Absent)
                };
                if let Some(at) =
                    stop.at.filter(|_| step.args.is_none() && shapes.iter().any(Option::is_some))
                {
                    step.text = quote(clause, at, &stop.regs, tick, &self.world.values);
                }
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
    /// Those may have `shapes` even so.
    fn refute(
        &mut self,
        when @ (id, tick): When,
        row: &[Word],
        shapes: &[Option<(Shape, usize)>],
    ) -> Result<Vec<usize>> {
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
        let (relation, mut row) = (&program.0.catalog.relations[id], row.to_vec());
        let key = relation.key.or(relation.is_function().then(|| relation.arity - 1));
        let rival = key.filter(|&key| relation.mark.is_none() && !row[..key].contains(&Word::NONE));
        if let Some(other) = rival.and_then(|key| self.first_like(when, &row, key)) {
            let premises = tick.map_or(Vec::new(), |tick| self.summands(id, &other, tick));
            steps.push(self.add(Step { premises, ..self.fact(when, &other, Reason::Instead) }));
        } else if let (Some(parts), Some(tick)) = (relation.parts(), tick) {
            steps.extend(self.removal(id, parts, &row, tick)?);
        }
        if relation.is_function() {
            row[relation.arity - 1] = Word::NONE;
        }
        let mut rules = Self::rules_for(&program, (self.writer(id), tick), &row);
        if let Some(counter) = relation.parts().and_then(|parts| parts.counter) {
            rules.extend(Self::rules_for(&program, (counter.added, tick), &row[..row.len() - 1]));
        }
        for (rule, given) in rules {
            let differs = |(&reg, wanted): (&Reg, &Option<_>)| {
                shape_of(rule, reg).zip(*wanted).is_some_and(|(own, wanted)| own != wanted)
            };
            if rule.head.args.iter().zip(shapes).any(differs) {
                continue;
            } else if !self.is_kept(rule, tick) {
                let text = rule.clause.quote(rule.clause.head_span, &[], &self.world.values);
                steps.push(self.add(Step::new(text, Reason::Remembered)));
                continue;
            }
            let stop = self.stop(rule, &given, tick)?;
            let misfits =
                stop.at.is_some_and(is_pattern) && stop.held.iter().copied().all(is_pattern);
            if misfits || self.has_other_way(rule, &stop, tick) {
                continue;
            } else if stop.at.is_some() {
                steps.push(self.stops(rule, &stop, tick));
            } else if relation.is_function() {
                let other: Vec<_> = rule.head.args.iter().map(|&reg| stop.regs[reg]).collect();
                steps.push(self.add(self.fact(when, &other, Reason::Instead)));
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
        literals.sort_by_key(|literal| (!is_pattern(literal), literal.stage));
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
        let at = stop.at.expect("it stops");
        let text = quote(&rule.clause, at, &stop.regs, tick, &self.world.values);
        // What was written as one literal has held only if its patterns and arithmetic have too.
        let is_held = |literal: &&Literal| stop.held.iter().any(|held| held.id == literal.id);
        let open = Vec::from_iter(rule.body.iter().filter(|it| !is_held(it)).map(|it| it.span));
        let shown = |literal: &&Literal| {
            let inside = literal.called().is_some() || rule.clause.lookup(literal).is_some();
            inside || !open.contains(&literal.span)
        };
        let premises = self.conditions(
            rule,
            stop.held.iter().copied().filter(shown).collect(),
            &stop.regs,
            tick,
        );
        let place = rule.clause.number.map(|_| rule.clause.place());
        self.add(Step { premises, place, ..Step::new(text, Reason::Stops) })
    }
}
