//! Keeps the results of aggregates over large groups, so that a change does not recount its group.
//!
//! Each such aggregate becomes a table from its inputs to its result, which the stratum's rules read
//! in its place. A count or a sum of integers follows the matches that come and go. A least or
//! greatest value keeps the best few matches in order, and looks at the group again once they are gone.
//! A stratum gets these only once it has turned out to need them.

use super::{Change, DeltaRules, Input, Kept, Output, Side, Update, filtered};
use crate::catalog::Catalog;
use crate::eval::Evaluator;
use crate::eval::meaning::{amount, ranking};
use crate::rule::{Atom, Clause, Group, Kind, Literal, Register, RelationId, Rule, schedule};
use crate::store::{Delta, Index, Keys, Relation, Values, View, Word};
use crate::strata::Stratum;
use crate::vocabulary::Function;
use crate::{Error, Result};
use rustc_hash::FxHashMap;
use std::ops::ControlFlow;
use std::sync::Arc;

/// How many of a group's best matches are kept.
const BEST_KEPT: usize = 256;
/// An aggregate that is 0 over nothing doubles its rule.
const MOST_IN_A_RULE: usize = 4;

/// A stratum whose rules read tables in place of some aggregates.
pub(crate) struct Tallied {
    stratum: Stratum,
    delta_rules: DeltaRules,
    tallies: Vec<Tally>,
    first: usize,
}

/// One aggregate that needs nothing from the body around it.
struct Tally {
    function: Function,
    inputs: usize,
    /// One rule, whose head is a match: the inputs, what orders it, its value and its variables.
    matches: Stratum,
    delta_rules: DeltaRules,
}

type BestMatches = Arc<Vec<[Word; 2]>>;

/// The results of one aggregate.
#[derive(Clone)]
pub(super) struct Totals {
    /// The inputs, followed by the result. A count or a sum of 0 has no row.
    table: Relation,
    /// For each large group, what orders its best matches and their values, the best last.
    /// No match that is left out is better than any of these.
    best: Arc<FxHashMap<Box<[Word]>, BestMatches>>,
    kept: Kept,
}

impl Totals {
    pub fn words(&self) -> impl Iterator<Item = Word> {
        let best = self.best.values().flat_map(|best| best.as_flattened()).copied();
        self.table.rows().words().chain(best)
    }
}

fn lone(rule: Rule) -> Stratum {
    Stratum { relations: vec![rule.head.relation], rules: vec![rule], ..Stratum::default() }
}

impl Tallied {
    /// `None` if the stratum has no aggregate that can be kept.
    pub fn of(original: &Stratum, catalog: &Catalog) -> Option<Self> {
        let (first, mut rules, mut found) = (catalog.relations.len(), Vec::new(), Vec::new());
        for rule in original.rules.iter().filter(|_| !original.is_recursive()) {
            let mut clause = Clause::clone(&rule.clause);
            let [zero, any] = [Word::ZERO, Word::NONE].map(|word| {
                clause.registers.push(Register { name: None, span: clause.span });
                clause.initial.push(word);
                clause.initial.len() - 1
            });
            let (clause, mut bodies) = (Arc::new(clause), vec![rule.body.clone()]);
            let keepable =
                rule.body.iter().enumerate().filter(|(_, literal)| is_keepable(literal, rule));
            for (at, literal) in keepable.take(MOST_IN_A_RULE) {
                let Kind::Aggregate { result, function, value, by, group } = &literal.kind else {
                    continue;
                };
                let [table, relation] =
                    [0, 1].map(|which| RelationId(first + 2 * found.len() + which));
                let args =
                    [&group.inputs[..], &[by.unwrap_or(*value), *value], &group.locals].concat();
                let inner = Rule {
                    clause: rule.clause.clone(),
                    head: Atom { relation, args },
                    body: group.choices[0].clone(),
                };
                found.push((*function, group.inputs.len(), lone(inner)));
                let like = |kind| {
                    let mut like = literal.clone();
                    like.edit(|own| *own = kind);
                    like
                };
                let row = |last| {
                    like(Kind::Atom(Atom {
                        relation: table,
                        args: [&group.inputs[..], &[last]].concat(),
                    }))
                };
                let none = Group {
                    inputs: group.inputs.clone(),
                    locals: vec![any],
                    choices: vec![vec![row(any)]],
                };
                let mut empty = if function.adds() { bodies.clone() } else { Vec::new() };
                bodies.iter_mut().for_each(|body| body[at] = row(*result));
                for body in &mut empty {
                    body[at] = like(Kind::Not(none.clone()));
                    body.push(like(Kind::Same(*result, zero)));
                }
                bodies.append(&mut empty);
            }
            rules.extend(bodies.into_iter().map(|body| Rule {
                clause: clause.clone(),
                head: rule.head.clone(),
                body,
            }));
        }
        let slots = (!found.is_empty()).then_some(first + 2 * found.len())?;
        let tally = |(function, inputs, matches)| {
            Some(Tally {
                function,
                inputs,
                delta_rules: DeltaRules::of(&matches, catalog, slots)?,
                matches,
            })
        };
        let tallies = found.into_iter().map(tally).collect::<Option<_>>()?;
        let stratum =
            Stratum { relations: original.relations.clone(), rules, ..Stratum::default() };
        Some(Self {
            delta_rules: DeltaRules::of(&stratum, catalog, slots)?,
            stratum,
            tallies,
            first,
        })
    }
}

fn is_keepable(literal: &Literal, Rule { clause, body, .. }: &Rule) -> bool {
    let Kind::Aggregate { function, group, .. } = &literal.kind else { return false };
    let ([choice], mut bound) = (&group.choices[..], clause.bound()) else { return false };
    let host = |inner: &&Literal| matches!(inner.kind, Kind::Call(crate::rule::Callee::Host(_), _));
    // A table would give the inputs itself, and so hide arithmetic that has no result for them.
    let mut certain = clause.bound();
    schedule(body, &mut certain, |other| !other.may_fail(clause));
    (function.adds() || function.picks())
        && clause.only_at.is_none()
        && !literal.calls()
        && !literal.flatten().iter().any(host)
        && schedule(choice, &mut bound, |_| true).len() == choice.len()
        && group.inputs.iter().all(|&reg| bound[reg] && certain[reg])
}

/// What cannot be kept, such as a sum of floats, which has to be added in order. No user sees this.
fn unkeepable() -> Error {
    Error::limit("this aggregate cannot be kept")
}

impl Tally {
    fn rule(&self) -> &Rule {
        &self.matches.rules[0]
    }

    fn no_matches(&self) -> Index {
        let width = self.rule().head.args.len();
        Index::new(width, width - 1)
    }
}

impl Evaluator<'_> {
    /// Works out the aggregates of a stratum that is up to date, unless that visits over `most` rows.
    pub fn keep_totals(&mut self, tallied: &Tallied, kept: &mut Kept, most: usize) {
        self.budget.ceiling = self.budget.work().saturating_add(most);
        let count = |tally: &Tally| {
            let table = Relation::new(Index::new(tally.inputs + 1, tally.inputs));
            let mut totals = Totals { table, best: Arc::default(), kept: Kept::default() };
            let all = self.all_matches(tally, &[])?;
            self.total(
                tally,
                &mut totals,
                &Delta { added: all.into(), removed: tally.no_matches().into() },
                true,
            )?;
            Ok(totals)
        };
        kept.totals = tallied.tallies.iter().map(count).collect::<Result<_>>().unwrap_or_default();
        kept.plans = Arc::default();
        self.budget.ceiling = usize::MAX;
    }

    /// As [`Self::update`], for a stratum that has totals.
    pub fn update_tallied(
        &mut self,
        tallied: &Tallied,
        change: Change,
        kept: &mut Kept,
        most: usize,
    ) -> Result<Option<Vec<Delta>>> {
        let Change { inputs, edits, given } = change;
        let (goal, mut totals) =
            (self.tables.split_off(tallied.first), std::mem::take(&mut kept.totals));
        for (tally, totals) in tallied.tallies.iter().zip(&totals) {
            self.tables.extend([totals.table.clone(), Relation::new(tally.no_matches())]);
        }
        let mut work = || {
            for (id, (tally, totals)) in
                (tallied.first..).step_by(2).zip(tallied.tallies.iter().zip(&mut totals))
            {
                let change = Change { inputs, edits: &[], given };
                let (matches, failed) = self.follow_change(
                    &tally.matches,
                    &tally.delta_rules,
                    change,
                    &mut totals.kept,
                    most,
                    |update| update.matches(),
                )?;
                let total = |matches| self.total(tally, totals, &matches, false).ok();
                let Some(delta) = matches.filter(|_| failed.is_empty()).and_then(total) else {
                    return Ok(None);
                };
                let old = std::mem::replace(&mut self.tables[id], totals.table.clone());
                inputs.push(Input { id: RelationId(id), old, delta });
            }
            self.update(
                &tallied.stratum,
                &tallied.delta_rules,
                Change { inputs, edits, given },
                kept,
                most,
            )
        };
        let outcome = work();
        // They come back with the indexes that the rules have asked for.
        totals
            .iter_mut()
            .zip(self.tables.drain(tallied.first..).step_by(2))
            .for_each(|(totals, table)| totals.table = table);
        kept.totals = totals;
        self.tables.extend(goal);
        outcome
    }

    /// The matches of the group that has these inputs, or with none of all groups.
    fn all_matches(&mut self, tally: &Tally, inputs: &[Word]) -> Result<Index> {
        let (rule, mut all, mut row) = (tally.rule(), tally.no_matches(), Vec::new());
        let (regs, clause) = (&rule.head.args, &rule.clause);
        let plan =
            self.plan_matches(clause, rule.body.iter().collect(), &regs[..inputs.len()], &[]);
        let given: Vec<_> = regs.iter().copied().zip(inputs.iter().copied()).collect();
        let failed = self.matches(&plan, clause, &given, |found| {
            row.clear();
            row.extend(regs.iter().map(|&reg| found.regs[reg]));
            all.insert(&row);
            ControlFlow::Continue(())
        })?;
        if failed.is_empty() { Ok(all) } else { Err(unkeepable()) }
    }

    /// Takes in the matches that came and went, and gives the change in the results. With `whole`
    /// they are all that there are.
    fn total(
        &mut self,
        tally: &Tally,
        totals: &mut Totals,
        matches: &Delta,
        whole: bool,
    ) -> Result<Delta> {
        let (mut keys, mut groups) =
            (Keys::<0>::new(tally.inputs), Vec::<[Vec<[Word; 2]>; 2]>::new());
        for (side, rows) in [&matches.removed, &matches.added].into_iter().enumerate() {
            rows.for_each_row(|row| {
                let (key, rest) = row.split_at(tally.inputs);
                groups.extend(keys.insert(key).then(Default::default));
                groups[keys.find(key).expect("it is there")][side].push([rest[0], rest[1]]);
            });
        }
        let mut delta = Delta::none(totals.table.rows());
        for (number, [gone, come]) in groups.into_iter().enumerate() {
            let key = keys.get(number);
            let old = totals.table.rows().find(key).and_then(|result| result.only());
            let new = match tally.function.adds() {
                true => self.sum(tally.function, old, &gone, &come)?,
                false => self.best(tally, totals, key, [gone, come], whole)?,
            };
            for (result, added) in [(old, false), (new, true)].into_iter().filter(|_| old != new) {
                result.into_iter().for_each(|result| delta.note(&[key, &[result]].concat(), added));
            }
        }
        totals.table.apply(&delta, self.values);
        Ok(delta)
    }

    fn sum(
        &mut self,
        function: Function,
        old: Option<Word>,
        gone: &[[Word; 2]],
        come: &[[Word; 2]],
    ) -> Result<Option<Word>> {
        let add = |matches: &[[Word; 2]]| -> Option<i128> {
            matches.iter().map(|&[_, value]| amount(function, value, self.values)).sum()
        };
        let before = amount(Function::Sum, old.unwrap_or(Word::ZERO), self.values);
        let sum = || i64::try_from(before? + add(come)? - add(gone)?).ok();
        let sum = sum().ok_or_else(unkeepable)?;
        (sum != 0).then(|| self.values.intern(View::Int(sum))).transpose()
    }

    fn best(
        &mut self,
        tally: &Tally,
        totals: &mut Totals,
        key: &[Word],
        [gone, come]: [Vec<[Word; 2]>; 2],
        whole: bool,
    ) -> Result<Option<Word>> {
        // The worse match comes first.
        let order =
            |values: &Values, a: &[Word; 2], b: &[Word; 2]| ranking(tally.function, b, a, values);
        let mut best = totals.best.get(key).map_or(Vec::new(), |best| best.to_vec());
        for pair in gone {
            best.binary_search_by(|other| order(self.values, other, &pair))
                .into_iter()
                .for_each(|at| _ = best.remove(at));
        }
        match best.first().copied() {
            Some(worst) => best
                .extend(come.into_iter().filter(|pair| order(self.values, pair, &worst).is_gt())),
            None if whole => best = come,
            None => self
                .all_matches(tally, key)?
                .for_each_row(|row| best.push([row[key.len()], row[key.len() + 1]])),
        }
        let large =
            best.len() > BEST_KEPT / 2 || (!best.is_empty() && totals.best.contains_key(key));
        if let Some(cut) = best.len().checked_sub(BEST_KEPT) {
            best.select_nth_unstable_by(cut, |a, b| order(self.values, a, b));
            best.drain(..cut);
        }
        best.sort_by(|a, b| order(self.values, a, b));
        let result = best.last().map(|&[_, value]| value);
        if large {
            best.shrink_to_fit();
            Arc::make_mut(&mut totals.best).insert(key.into(), best.into());
        } else if totals.best.contains_key(key) {
            Arc::make_mut(&mut totals.best).remove(key);
        }
        Ok(result)
    }
}

impl Update<'_, '_> {
    /// Exactly the matches of a tally that the change has taken away, and those that it has made.
    fn matches(&mut self) -> Result<Option<Delta>> {
        let mut only_on = |side, other| {
            let (found, mut both) = (self.affected(side, Output::All)?.remove(0), self.empty(0));
            self.derive(self.delta_rules.confirms[0][0], other, &found, Output::All, &mut both)?;
            Ok::<_, Error>(Arc::new(filtered(&found, |row| !both.contains(row))))
        };
        Ok(Some(Delta {
            removed: only_on(Side::Old, Side::New)?,
            added: only_on(Side::New, Side::Old)?,
        }))
    }
}
