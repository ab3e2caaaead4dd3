//! Reads a relation over pairs as its rules find each match, without storing or sorting its rows.

use super::World;
use crate::Program;
use crate::catalog::Catalog;
use crate::eval::{Budget, Match};
use crate::rule::{Literal, Reg, RelationId, Rule};
use crate::store::{View, Word};
use crate::{Result, Source, Value};
use std::collections::BTreeSet;
use std::ops::ControlFlow;

impl Program {
    /// Succeeds if the program has a relation of this `name/arity`, plain or called.
    #[doc(hidden)]
    pub fn mention(&self, name: &str) -> Result<()> {
        self.0.catalog.resolve(name, None).map(drop)
    }
}

/// The work that the relations behind one row may take: this much, and so much for each name.
const LITTLE_WORK: (usize, usize) = (1 << 16, 256);

/// Some names as words of one world. Each must stand in a fact there, so that it is not reclaimed.
#[doc(hidden)]
pub struct Names {
    words: Vec<Word>,
    /// The least of those words, and the position of each from there on. Other words have `NONE`.
    first: u32,
    positions: Vec<u32>,
}

const NONE: u32 = u32::MAX;

/// The first row of two different names whose third column is not a number.
#[doc(hidden)]
pub type Stray = Option<([usize; 2], Value)>;

impl Names {
    #[inline(always)]
    fn positions(&self, words: [Word; 2]) -> Option<[usize; 2]> {
        let position = |word: Word| self.positions.get(word.0.wrapping_sub(self.first) as usize);
        let (&one, &other) = (position(words[0])?, position(words[1])?);
        (one != NONE && other != NONE).then_some([one as usize, other as usize])
    }

    /// Shows `visit` the rows of a match whose first two columns are names.
    fn show(
        &self,
        head: [Reg; 3],
        found: &Match,
        visit: &mut impl FnMut([usize; 2], f64),
    ) -> Stray {
        if let Some(([ones, others], numbers)) = found.loose {
            for ((&one, &other), &number) in ones.iter().zip(others).zip(numbers) {
                if let Some(pair) = self.positions([one, other]) {
                    visit(pair, number);
                }
            }
            return None;
        }
        let [one, other, third] = head.map(|reg| found.regs[reg]);
        let pair = self.positions([one, other])?;
        match found.values.view(third) {
            View::Float(float) => visit(pair, float.0),
            View::Int(int) => visit(pair, int as f64),
            _ => return (one != other).then(|| (pair, found.values.export(third))),
        }
        None
    }
}

/// Whether a rule can start from a value for one of its head's columns.
fn is_looked_up(rule: &Rule, column: usize) -> bool {
    let (reg, mut atoms) = (rule.head.args[column], rule.body.iter().filter_map(Literal::atom));
    !rule.clause.is_constant(reg) && atoms.any(|atom| atom.args.contains(&reg))
}

impl World {
    #[doc(hidden)]
    pub fn names(&mut self, names: &[String]) -> Result<Names> {
        let words = names.iter().map(|name| self.values.intern(View::Symbol(name)));
        let words = words.collect::<Result<Vec<_>>>()?;
        let numbers = || words.iter().map(|word| word.0);
        let (first, last) = (numbers().min().unwrap_or(0), numbers().max().unwrap_or(0));
        let mut positions = vec![NONE; (last - first) as usize + 1];
        numbers().zip(0..).for_each(|(number, at)| positions[(number - first) as usize] = at);
        Ok(Names { words, first, positions })
    }

    /// Shows `visit` each row of a relation whose first two columns are among `names`: their
    /// positions, and the number in its third column. A row may come more than once.
    ///
    /// `goal` asks for the same three columns. It serves where the relation is called, or has to be
    /// stored to be right: if it is recursive, marked or declared, or has facts of its own.
    #[doc(hidden)]
    pub fn for_each_pair(
        &mut self,
        relation: &str,
        goal: &Source,
        names: &Names,
        mut visit: impl FnMut([usize; 2], f64),
    ) -> Result<Stray> {
        let (id, program) = (self.catalog().resolve(relation, Some(3))?, self.program.clone());
        if self.is_only_its_rules(id) {
            let (checked, mut budget) = (&*program.0, self.begin());
            let (rules, all) = (&checked.strata[checked.stratum_of[id]].rules, (0, &*names.words));
            return self.stream(&checked.catalog, rules, Some(all), &mut budget, names, &mut visit);
        }
        // Nothing holds on to a goal's constants, so no value is reclaimed while it runs.
        self.with_goal(goal, |world, goal, budget| {
            world.stream(&goal.catalog, &goal.rules, None, budget, names, &mut visit)
        })
    }

    /// As [`Self::for_each_pair`], for the rows that have the name at `position` in `column`. If it
    /// gives `None`, it has shown nothing, and a goal would do better: that derives only what it needs.
    #[doc(hidden)]
    pub fn for_one_name(
        &mut self,
        relation: &str,
        (column, position): (usize, usize),
        names: &Names,
        mut visit: impl FnMut([usize; 2], f64),
    ) -> Result<Option<Stray>> {
        let (id, program) = (self.catalog().resolve(relation, Some(3))?, self.program.clone());
        let (catalog, mut budget) = (&program.0.catalog, self.begin());
        let rules = &program.0.strata[program.0.stratum_of[id]].rules;
        let most = LITTLE_WORK.0 + LITTLE_WORK.1 * names.words.len();
        let suits = self.is_only_its_rules(id)
            && rules.iter().all(|rule| is_looked_up(rule, column))
            && self.refresh_within(&catalog.read_by(rules), most, &mut budget)?;
        let one = Some((column, &names.words[position..=position]));
        suits.then(|| self.stream(catalog, rules, one, &mut budget, names, &mut visit)).transpose()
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

    /// Shows `visit` the head of each match of some rules, whose heads have three arguments.
    ///
    /// With `starts`, a rule may run once for each of those words in that column, with the values
    /// of earlier runs reclaimed. Millions of floats then pass through a table that stays small.
    fn stream(
        &mut self,
        catalog: &Catalog,
        rules: &[Rule],
        starts: Option<(usize, &[Word])>,
        budget: &mut Budget,
        names: &Names,
        visit: &mut impl FnMut([usize; 2], f64),
    ) -> Result<Stray> {
        self.refresh(catalog.read_by(rules), budget)?;
        let mut stray = None;
        for rule in rules {
            let head = [0, 1, 2].map(|column| rule.head.args[column]);
            let (given, runs) = match starts.filter(|&(column, _)| is_looked_up(rule, column)) {
                Some((at, words)) => {
                    (&head[at..=at], words.iter().map(|&word| Some((head[at], word))).collect())
                }
                None => (&head[..0], vec![None]),
            };
            let body = rule.body.iter().collect();
            let mut plan =
                self.evaluator(catalog, budget, None).plan_matches(&rule.clause, body, given, &[]);
            plan.loose = Some((head[..2].to_vec(), head[2]));
            let mut failed = BTreeSet::new();
            for run in runs {
                let mut evaluator = self.evaluator(catalog, budget, None);
                failed.extend(evaluator.matches(&plan, &rule.clause, run.as_slice(), |found| {
                    if let Some(row) = names.show(head, found, visit) {
                        stray.get_or_insert(row);
                    }
                    ControlFlow::Continue(())
                })?);
                evaluator.review_calls()?;
                if run.is_some() && self.values.bytes() >= self.collect_at {
                    self.begin();
                }
            }
            self.evaluator(catalog, budget, None).review(rule, Vec::from_iter(failed))?;
        }
        Ok(stray)
    }
}
