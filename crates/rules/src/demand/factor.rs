//! Factors a linear recursion whose known arguments are fixed: one set of places reached and one
//! set of answers, so that `reach(hall, X)` costs what it reaches whichever way it is written.
//! Where there are many starts, both sets are *keyed*: each row begins with the start that it is for.

use super::{Breadth, Rewriter, Scope, derived, literal, pick};
use crate::rule::{Atom, Clause, Literal, Reg, Register, RelationId, Rule, schedule};
use crate::store::Word;

impl Rewriter<'_> {
    /// An atom of answers to stand for one whose `known` columns come from `starts`, if it can be factored.
    pub(super) fn factored(
        &mut self,
        from: &Rule,
        atom: &Atom,
        known: &[bool],
        starts: &[Literal],
        keyed: bool,
        scope: Scope,
    ) -> Option<Literal> {
        // If the columns cannot all be used, one fewer may do: `reach(hall, vault)`.
        let fewer = (0..known.len()).rev().filter(|&left_out| known[left_out]);
        let fewer = fewer.map(|out| (0..known.len()).map(|at| known[at] && at != out).collect());
        std::iter::once(known.to_vec()).chain(fewer).find_map(|known| {
            let start = pick(&atom.args, &known, true);
            let key = if keyed { &start[..] } else { &[] };
            let (answers, reached) = self.factor(atom.relation, &known, key.len(), scope)?;
            self.demand.rules.push(derived(from, reached, [key, &start].concat(), starts.to_vec()));
            Some(literal(answers, [key, &pick(&atom.args, &known, false)].concat()))
        })
    }

    /// Factors a relation if all its rules allow it, and gives the answers and the places reached.
    ///
    /// Invariant: whatever the relation gives for a place reached, it also gives for the start.
    fn factor(
        &mut self,
        id: RelationId,
        known: &[bool],
        keys: usize,
        scope: Scope,
    ) -> Option<(RelationId, RelationId)> {
        let open = known.iter().filter(|&&known| !known).count();
        let stratum = self.stratum(id);
        if open == 0
            || open == known.len()
            || stratum.relations.len() > 1
            || !stratum.is_recursive()
        {
            return None;
        }
        let next = self.catalog.relations.len();
        let (answers, reached) = (RelationId(next), RelationId(next + 1));
        let rules = self.rules_of(id).map(|rule| factor_rule(rule, known, keys, answers, reached));
        let rules = rules.collect::<Option<Vec<_>>>()?;
        // A rule whose head has only distinct variables lends its registers for the given facts.
        let lender = self.rules_of(id).find(|rule| distinct_variables(rule, &rule.head.args))?;
        let may_fail = |rule: &Rule| rule.body.iter().any(|it| it.may_fail(&rule.clause));
        let unguarded = rules.iter().filter(|rule| rule.head.relation == reached && may_fail(rule));
        let unguarded = Vec::from_iter(unguarded.filter_map(|rule| rule.clause.number));
        if self.breadth == Breadth::Guarded && !unguarded.is_empty() {
            return None;
        }
        self.demand.unguarded.extend(unguarded);
        let [_, _, given] =
            [keys + open, keys + known.len() - open, known.len()].map(|arity| self.add(id, arity));
        self.demand.given.push((given, id));
        let (args, (lender, key)) = (&lender.head.args, with_key(lender, keys));
        let [place, result] =
            [true, false].map(|side| [&key[..], &pick(args, known, side)].concat());
        let body = vec![literal(reached, place), literal(given, args.clone())];
        self.demand.rules.push(derived(&lender, answers, result, body));
        self.pending.extend(rules.into_iter().map(|rule| (rule, scope)));
        Some((answers, reached))
    }
}

/// A rule with so many more registers, and those.
fn with_key(rule: &Rule, keys: usize) -> (Rule, Vec<Reg>) {
    let (mut rule, first) = (rule.clone(), rule.clause.registers.len());
    if keys > 0 {
        let mut clause = Clause::clone(&rule.clause);
        clause.registers.resize(first + keys, Register { name: None, span: clause.head_span });
        clause.initial.resize(first + keys, Word::NONE);
        rule.clause = clause.into();
    }
    (rule, (first..first + keys).collect())
}

fn distinct_variables(rule: &Rule, regs: &[Reg]) -> bool {
    regs.iter()
        .enumerate()
        .all(|(at, reg)| !rule.clause.is_constant(*reg) && !regs[..at].contains(reg))
}

/// A recursive atom is *left* if it only repeats the head's known arguments, and *right* if it
/// only passes up the head's open ones. A left one reads the answers, and a right one moves on.
fn factor_rule(
    rule: &Rule,
    known: &[bool],
    keys: usize,
    answers: RelationId,
    reached: RelationId,
) -> Option<Rule> {
    let (rule, key) = &with_key(rule, keys);
    let keyed = |args: &[Reg]| [key, args].concat();
    let (place, result) = (pick(&rule.head.args, known, true), pick(&rule.head.args, known, false));
    let (mut body, mut lefts, mut right) = (Vec::new(), 0, None);
    for original in &rule.body {
        match original.atom().filter(|atom| atom.relation == rule.head.relation) {
            None => body.push(original.clone()),
            Some(atom) if pick(&atom.args, known, true) == place => {
                body.push(literal(answers, keyed(&pick(&atom.args, known, false))));
                lefts += 1;
            }
            Some(atom) if right.is_none() && pick(&atom.args, known, false) == result => {
                right = Some(pick(&atom.args, known, true));
            }
            Some(_) => return None,
        }
    }
    let head = right.as_ref().unwrap_or(&result);
    let unused = |regs: &[Reg], also: &[Reg]| {
        let mut used = body.iter().flat_map(|literal| &literal.regs).chain(head).chain(also);
        distinct_variables(rule, regs) && !used.any(|reg| regs.contains(reg))
    };
    // The rest has to bind everything unaided, or it could invent places without end.
    let mut bound = rule.clause.bound();
    let safe = schedule(&body, &mut bound, |_| true).len() == body.len()
        && head.iter().all(|&reg| bound[reg]);
    if !safe || (lefts > 0 && !unused(&place, &[])) || (right.is_some() && !unused(&result, &place))
    {
        return None;
    }
    if lefts == 0 {
        body.insert(0, literal(reached, keyed(&place)));
    }
    Some(derived(rule, if right.is_some() { reached } else { answers }, keyed(head), body))
}
