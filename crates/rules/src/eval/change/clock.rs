//! The changes that reach a rule through no atom: the tick's number, and the answers of calls.
//!
//! Such a rule runs whole on both sides, unless it only compares the tick: with constants, when it
//! runs if the outcome changes, or with a deadline, when it runs for the deadlines that are passed.

use super::Update;
use crate::catalog::Catalog;
use crate::eval::arithmetic;
use crate::rule::{Clause, Comparison, Expr, Kind, Literal, Reg, RelationId, Rule, TICK};
use crate::store::{Delta, Word};
use crate::vocabulary::Operator;
use std::sync::Arc;

/// When one rule runs although none of its atoms has changed.
pub(super) struct Clock {
    clause: Arc<Clause>,
    /// The slot that runs it whole.
    whole: usize,
    always: bool,
    /// What its calls read.
    called: Vec<RelationId>,
    /// Comparisons of the tick with constants.
    alarms: Vec<(Comparison, Expr, Expr)>,
    deadlines: Vec<Deadline>,
}

/// A comparison whose two sides are equal where a variable is `slope * tick + offset`.
struct Deadline {
    slot: usize,
    /// Where the variable gets its values.
    column: (RelationId, usize),
    slope: i64,
    offset: i64,
}

fn has_tick(literal: &Literal) -> bool {
    literal.flatten().iter().any(|inner| inner.regs.contains(&TICK))
}

fn is_clocked(rule: &Rule) -> bool {
    rule.clause.only_at.is_some()
        || rule.head.args.contains(&TICK)
        || rule.body.iter().any(has_tick)
}

fn calls_read_tick(rule: &Rule, catalog: &Catalog) -> bool {
    // A call at an earlier tick has no answers before tick 0.
    let clocked = |id: RelationId| {
        catalog.relations[id].earlier.is_some() || catalog.called[&id].iter().any(is_clocked)
    };
    catalog.reached(rule.reads().map(|(id, _)| id)).into_iter().any(clocked)
}

/// Whether a rule can give other facts in the next tick although all that it reads is the same.
pub(crate) fn reads_tick(rule: &Rule, catalog: &Catalog) -> bool {
    is_clocked(rule) || calls_read_tick(rule, catalog)
}

impl Clock {
    /// The clock of a rule that needs one. `slot` makes a slot that seeds the rule's registers.
    pub fn of(
        rule: &Rule,
        catalog: &Catalog,
        slot: &mut dyn FnMut(&[Reg]) -> usize,
    ) -> Option<Self> {
        let callees = catalog.reached(rule.reads().map(|(id, _)| id));
        if callees.is_empty() && !is_clocked(rule) {
            return None;
        }
        let called = callees
            .iter()
            .flat_map(|id| catalog.called[id].iter())
            .flat_map(Rule::reads)
            .map(|(id, _)| id);
        let clause = rule.clause.clone();
        let always = clause.only_at.is_some()
            || rule.head.args.contains(&TICK)
            || calls_read_tick(rule, catalog);
        let (whole, called) = (slot(&[]), called.collect());
        let mut clock =
            Self { clause, whole, always, called, alarms: Vec::new(), deadlines: Vec::new() };
        for literal in rule.body.iter().filter(|literal| has_tick(literal)) {
            let Kind::Compare(comparison, left, right) = &literal.kind else {
                clock.always = true;
                continue;
            };
            let mut variables =
                literal.regs.iter().copied().filter(|&reg| rule.clause.initial[reg] == Word::NONE);
            let Some(variable) = variables.next() else {
                clock.alarms.push((*comparison, left.clone(), right.clone()));
                continue;
            };
            let column = rule.body.iter().filter_map(Literal::atom).find_map(|atom| {
                Some((atom.relation, atom.args.iter().position(|&reg| reg == variable)?))
            });
            let line = |expr| linear(expr, variable, &rule.clause);
            let difference =
                line(left).zip(line(right)).map(|(a, b)| [0, 1, 2].map(|at| a[at] - b[at]));
            match (column, difference) {
                (Some(column), Some([factor @ (1 | -1), ticks @ -1..=1, constant])) => {
                    let (slope, offset) = (-ticks * factor, -constant * factor);
                    clock.deadlines.push(Deadline {
                        slot: slot(&[variable]),
                        column,
                        slope,
                        offset,
                    });
                }
                _ => clock.always = true,
            }
        }
        Some(clock)
    }
}

/// A sum of small integers, the tick and one variable, as its factors of those two and its constant.
fn linear(expr: &Expr, variable: Reg, clause: &Clause) -> Option<[i64; 3]> {
    match expr {
        Expr::Reg(TICK) => Some([0, 1, 0]),
        Expr::Reg(reg) if *reg == variable => Some([1, 0, 0]),
        Expr::Reg(reg) => Some([0, 0, clause.initial[*reg].as_small()?]),
        Expr::Binary(operator @ (Operator::Add | Operator::Subtract), sides) => {
            let [a, b] = [0, 1].map(|side| linear(&sides[side], variable, clause));
            let sign = if *operator == Operator::Add { 1 } else { -1 };
            a.zip(b).map(|(a, b)| [0, 1, 2].map(|at| a[at] + sign * b[at]))
        }
        _ => None,
    }
}

impl Update<'_, '_> {
    /// Fills the slots that the tick and the calls set off.
    pub(super) fn wind_clocks(&mut self) {
        let ticks = self.evaluator.tick.map(|tick| [tick as i64 - 1, tick as i64]);
        for clock in &self.delta_rules.clocks {
            let called = self.change.inputs.iter().any(|input| clock.called.contains(&input.id));
            self.calls_differ |= called;
            let rings =
                |ticks: [i64; 2]| clock.always || self.alarm_rings(clock, ticks) != Some(false);
            let passed = |deadline: &Deadline, ticks: [i64; 2]| {
                let [old, new] =
                    ticks.map(|tick| Word::small(deadline.slope * tick + deadline.offset));
                Some((deadline.slot, [old?, new?]))
            };
            let mut seeds = match ticks {
                _ if called => None,
                Some(ticks) if rings(ticks) => None,
                Some(ticks) => {
                    clock.deadlines.iter().map(|deadline| passed(deadline, ticks)).collect()
                }
                None => Some(Vec::new()),
            };
            // Only whole deadlines are sure to be passed at one of the two ticks themselves.
            let (tables, values) = (&mut *self.evaluator.tables, &*self.evaluator.values);
            seeds.take_if(|_| {
                clock.deadlines.iter().any(|d| !tables[d.column.0].is_regular(d.column.1, values))
            });
            for (slot, words) in seeds.unwrap_or_else(|| vec![(clock.whole, [Word::ZERO; 2])]) {
                let mut rows = self.delta_rules.slots[slot].rows().emptied(0);
                rows.extend(&words);
                let rows = Arc::new(rows);
                self.slots[slot] = Some(Delta { added: rows.clone(), removed: rows });
            }
        }
    }

    /// Whether a comparison of the tick with constants has changed, or `None` if one has no result.
    fn alarm_rings(&self, clock: &Clock, ticks: [i64; 2]) -> Option<bool> {
        clock.alarms.iter().try_fold(false, |rings, (comparison, left, right)| {
            let [old, new] = ticks.map(|tick| {
                let mut regs = clock.clause.initial.clone();
                regs[TICK] = Word::small(tick)?;
                arithmetic::compare(*comparison, [left, right], &regs, self.evaluator.values).ok()
            });
            Some(old? != new? || rings)
        })
    }
}
