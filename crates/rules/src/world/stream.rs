//! Reads a relation as its rules find each match, without storing or sorting its rows.
//!
//! The reader names a [`Domain`] for each column but the last, and gets each row as positions in
//! those and a last value. Numbers that the rules compute for the last column never become words.

use super::World;
use crate::catalog::Catalog;
use crate::eval::{Budget, Match};
use crate::rule::{Literal, Reg, RelationId, Rule};
use crate::store::{View, Word};
use crate::{Result, Source, Value};
use std::array;
use std::collections::BTreeSet;
use std::ops::ControlFlow;

/// The work that the relations behind one slice may take: this much, and so much for each value of
/// its domain.
const LITTLE_WORK: (usize, usize) = (1 << 16, 256);

/// Some values in order, as words of one world. Each must stand in a fact there, so that it is not
/// reclaimed.
#[doc(hidden)]
pub struct Domain {
    words: Vec<Word>,
    /// The least of those words, and the position of each from there on. Other words have `NONE`.
    first: u32,
    positions: Vec<u32>,
}

const NONE: u32 = u32::MAX;

/// The last column of a row: a number of either kind, or else its value.
type Last = Result<f64, Value>;

#[inline(always)]
fn positions<const N: usize>(domains: [&Domain; N], words: [Word; N]) -> Option<[usize; N]> {
    let mut found = [0; N];
    for column in 0..N {
        let Domain { first, positions, .. } = domains[column];
        let position = positions.get(words[column].0.wrapping_sub(*first) as usize);
        found[column] = *position.filter(|&&position| position != NONE)? as usize;
    }
    Some(found)
}

/// Shows `visit` those rows of a match that lie in the domains.
fn show<const N: usize>(
    domains: [&Domain; N],
    head: &[Reg],
    found: &Match,
    visit: &mut impl FnMut([usize; N], Last),
) {
    if let Some((columns, numbers)) = found.many {
        let columns: [&[Word]; N] = array::from_fn(|column| &columns[column][..numbers.len()]);
        for (row, &number) in numbers.iter().enumerate() {
            if let Some(at) = positions(domains, array::from_fn(|column| columns[column][row])) {
                visit(at, Ok(number));
            }
        }
    } else if let Some(at) = positions(domains, array::from_fn(|column| found.regs[head[column]])) {
        let last = found.regs[head[N]];
        match found.values.view(last) {
            View::Float(float) => visit(at, Ok(float.0)),
            View::Int(int) => visit(at, Ok(int as f64)),
            _ => visit(at, Err(found.values.export(last))),
        }
    }
}

/// Whether a rule can start from a value for one of its head's columns.
fn is_looked_up(rule: &Rule, column: usize) -> bool {
    let (reg, mut atoms) = (rule.head.args[column], rule.body.iter().filter_map(Literal::atom));
    !rule.clause.is_constant(reg) && atoms.any(|atom| atom.args.contains(&reg))
}

impl World {
    /// The domain of some symbols.
    #[doc(hidden)]
    pub fn domain(&mut self, symbols: &[String]) -> Result<Domain> {
        let words = symbols.iter().map(|symbol| self.values.intern(View::Symbol(symbol)));
        let words = words.collect::<Result<Vec<_>>>()?;
        let numbers = || words.iter().map(|word| word.0);
        let (first, last) = (numbers().min().unwrap_or(0), numbers().max().unwrap_or(0));
        let mut positions = vec![NONE; (last - first) as usize + 1];
        numbers().zip(0..).for_each(|(number, at)| positions[(number - first) as usize] = at);
        Ok(Domain { words, first, positions })
    }

    /// Shows `visit` each row of a relation of `N + 1` columns whose first `N` lie in the `domains`.
    /// A row may come more than once.
    ///
    /// `goal` asks for the same columns. It serves where the relation is called, or has to be
    /// stored to be right: if it is recursive, marked or declared, or has facts of its own.
    #[doc(hidden)]
    pub fn stream<const N: usize>(
        &mut self,
        relation: &str,
        goal: &Source,
        domains: [&Domain; N],
        mut visit: impl FnMut([usize; N], Last),
    ) -> Result<()> {
        let (id, program) = (self.catalog().resolve(relation, Some(N + 1))?, self.program.clone());
        let visit = &mut |head: &[Reg], found: &Match| show(domains, head, found, &mut visit);
        if self.is_only_its_rules(id) {
            let (checked, mut budget) = (&*program.0, self.begin());
            let rules = &checked.strata[checked.stratum_of[id]].rules;
            let starts = domains.first().map(|domain| (0, &*domain.words));
            return self.each_match(&checked.catalog, rules, starts, &mut budget, visit);
        }
        // Nothing holds on to a goal's constants, so no value is reclaimed while it runs.
        self.with_goal(goal, |world, goal, budget| {
            world.each_match(&goal.catalog, &goal.rules, None, budget, visit)
        })
    }

    /// As [`Self::stream`], for the rows that have the value at `position` in `column`. If it gives
    /// `false`, it has shown nothing, and a goal would do better: that derives only what it needs.
    #[doc(hidden)]
    pub fn stream_slice<const N: usize>(
        &mut self,
        relation: &str,
        (column, position): (usize, usize),
        domains: [&Domain; N],
        mut visit: impl FnMut([usize; N], Last),
    ) -> Result<bool> {
        let (id, program) = (self.catalog().resolve(relation, Some(N + 1))?, self.program.clone());
        let (catalog, mut budget) = (&program.0.catalog, self.begin());
        let (rules, words) =
            (&program.0.strata[program.0.stratum_of[id]].rules, &domains[column].words);
        let most = LITTLE_WORK.0 + LITTLE_WORK.1 * words.len();
        let suits = self.is_only_its_rules(id)
            && rules.iter().all(|rule| is_looked_up(rule, column))
            && self.refresh_within(&catalog.read_by(rules), most, &mut budget)?;
        if suits {
            let visit = &mut |head: &[Reg], found: &Match| show(domains, head, found, &mut visit);
            let start = Some((column, &words[position..=position]));
            self.each_match(catalog, rules, start, &mut budget, visit)?;
        }
        Ok(suits)
    }

    /// Whether a relation's rows are just the matches of its rules.
    fn is_only_its_rules(&self, id: RelationId) -> bool {
        let checked = &*self.program.0;
        let (stratum, own) =
            (&checked.strata[checked.stratum_of[id]], &checked.catalog.relations[id]);
        let is_plain = own.called().is_none() && own.mark.is_none() && own.declared_at.is_none();
        is_plain
            && !own.is_timed()
            && !stratum.is_recursive()
            && stratum.relations == [id]
            && !stratum.rules.is_empty()
            && self.given[id].is_empty()
    }

    /// Shows `visit` each match of some rules, with the registers of its rule's head.
    ///
    /// With `starts`, a rule may run once for each of those words in that column, with the values
    /// of earlier runs reclaimed. Millions of floats then pass through a table that stays small.
    fn each_match(
        &mut self,
        catalog: &Catalog,
        rules: &[Rule],
        starts: Option<(usize, &[Word])>,
        budget: &mut Budget,
        visit: &mut impl FnMut(&[Reg], &Match),
    ) -> Result<()> {
        self.refresh(catalog.read_by(rules), budget)?;
        for rule in rules {
            let head = &rule.head.args[..];
            let (given, runs) = match starts.filter(|&(column, _)| is_looked_up(rule, column)) {
                Some((at, words)) => {
                    (&head[at..=at], words.iter().map(|&word| Some((head[at], word))).collect())
                }
                None => (&head[..0], vec![None]),
            };
            let body = rule.body.iter().collect();
            let mut plan =
                self.evaluator(catalog, budget, None).plan_matches(&rule.clause, body, given, &[]);
            plan.loose = head.split_last().map(|(&last, others)| (others.to_vec(), last));
            let mut failed = BTreeSet::new();
            for run in runs {
                let mut evaluator = self.evaluator(catalog, budget, None);
                failed.extend(evaluator.matches(&plan, &rule.clause, run.as_slice(), |found| {
                    visit(head, found);
                    ControlFlow::Continue(())
                })?);
                evaluator.review_calls()?;
                if run.is_some() && self.values.bytes() >= self.collect_at {
                    self.begin();
                }
            }
            self.evaluator(catalog, budget, None).review(rule, Vec::from_iter(failed))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::{Program, Value, World};
    use std::collections::BTreeSet;

    /// Holds a stream of `p` to its stored rows, and gives their number.
    fn compare<const N: usize>(rules: &str, goal: &str) -> usize {
        let facts = String::from_iter((0..60).map(|at| format!("big(s{at}, {at}). ")));
        let program =
            Program::compile(format!("{facts} few(s1, 2). few(s9, 3). few(s59, 4). {rules}"));
        let mut world = World::new(&program.unwrap());
        let symbols = Vec::from_iter((0..55).rev().map(|at| format!("s{at}")));
        let (domain, mut streamed) = (world.domain(&symbols).unwrap(), BTreeSet::new());
        let visit = |at: [usize; N], last| _ = streamed.insert((at.to_vec(), format!("{last:?}")));
        world.stream("p", &goal.into(), [&domain; N], visit).unwrap();
        let position = |value: &Value| symbols.iter().position(|it| value.as_symbol() == Some(it));
        let stored =
            world.facts::<Vec<Value>>("p").unwrap().map(Result::unwrap).filter_map(|row| {
                let last = row[N].as_number().ok_or(&row[N]);
                Some((row[..N].iter().map(position).collect::<Option<_>>()?, format!("{last:?}")))
            });
        assert_eq!(streamed, stored.collect(), "{rules}");
        streamed.len()
    }

    #[test]
    fn a_stream_has_the_stored_rows_that_lie_in_its_domains() {
        assert_eq!(compare::<1>("p(A, X / 4) :- big(A, X). p(A, no) :- few(A, _).", "p(A, V)"), 57);
        assert_eq!(compare::<1>("p(s3, 0). p(A, X) :- few(A, X).", "p(A, V)"), 3);
        let wide = "p(A, B, C, (X + Y) / (Z + 0.5)) :- few(A, X), few(B, Y), big(C, Z).";
        assert_eq!(compare::<3>(wide, "p(A, B, C, V)"), 2 * 2 * 55);
    }
}
