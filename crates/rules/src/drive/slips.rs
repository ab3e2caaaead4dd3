//! Finds what is fine in any program, but likely a slip where rows are counted or must be there.

use super::lookups::Id;
use crate::Source;
use crate::World;
use crate::catalog::Signature;
use crate::rule::{Atom, Callee, Expr, Kind, Literal, Reg, Rule, TICK};
use crate::store::Word;
use crate::term::Span;
use crate::vocabulary::{Builtin, Operator};
use rustc_hash::FxHashSet;

impl World {
    /// The timeless relations that are declared with columns and read, but have no rule and no row.
    #[doc(hidden)]
    pub fn unfilled(&self) -> impl Iterator<Item = (&Signature, &Source, Span)> {
        let checked = &*self.program.0;
        let empty = checked.catalog.named().filter(|&(id, relation)| {
            let is_read = !checked.readers[id].is_empty();
            is_read && !relation.is_timed() && !relation.derived && self.given[id].is_empty()
        });
        empty.filter_map(|(_, r)| r.declared_at.as_ref().map(|(source, span)| (r, source, *span)))
    }

    /// Each constant that a rule reads in the first column of a relation, with its place.
    #[doc(hidden)]
    pub fn keys_read(&self, Id(id): Id) -> Vec<(crate::Value, &Source, Span)> {
        let mut keys = Vec::new();
        let called = self.program.0.catalog.called.values().flat_map(|rules| rules.iter());
        for Rule { clause, body, .. } in
            self.program.0.strata.iter().flat_map(|it| it.all_rules()).chain(called)
        {
            for literal in body.iter().flat_map(Literal::flatten) {
                let key =
                    literal.atom().filter(|atom| atom.relation == id).map(|atom| atom.args[0]);
                if let Some(key) = key.filter(|&key| clause.is_constant(key)) {
                    keys.push((
                        self.values.export(clause.initial[key]),
                        &clause.source,
                        literal.span,
                    ));
                }
            }
        }
        keys
    }

    /// The places that seem to give one row of a timed relation several times. Its columns are a
    /// name, an item and the item's weight.
    #[doc(hidden)]
    pub fn repeats(&self, Id(id): Id) -> Vec<(&Source, Span)> {
        let (checked, mut seen, mut places) = (&*self.program.0, FxHashSet::default(), Vec::new());
        for fact in checked.facts.iter().filter(|fact| fact.relation == id) {
            if !seen.insert((fact.tick, fact.row.to_vec())) {
                places.push((&fact.source, fact.span));
            }
        }
        let rules = checked.strata[checked.stratum_of[id]].all_rules();
        for rule @ Rule { clause, head, body } in rules.filter(|rule| rule.head.relation == id) {
            let row = Vec::from_iter(head.args.iter().map(|&reg| clause.initial[reg]));
            if body.is_empty() && !seen.insert((clause.only_at, row)) {
                places.push((&clause.source, clause.head_span));
            }
            places.extend(self.repeater(rule).map(|literal| (&clause.source, literal.span)));
        }
        // The branches of one clause are several rules.
        places.dedup_by(|a, b| a.1 == b.1 && a.0.text() == b.0.text());
        places
    }

    /// A literal that gives the head its item, and has more matches than the head tells apart.
    fn repeater<'a>(&self, rule: &'a Rule) -> Option<&'a Literal> {
        let Rule { clause, head, body } = rule;
        let (mut known, mut in_item) = (clause.bound(), vec![false; clause.initial.len()]);
        head.args.iter().chain([&TICK]).for_each(|&reg| known[reg] = true);
        in_item[head.args[1]] = true;
        selectors(rule).flat_map(|test| &test.regs).for_each(|&reg| in_item[reg] = true);
        for literal in body.iter().cycle().take(body.len() * body.len()) {
            if literal.regs.iter().any(|&reg| !known[reg]) {
                self.decided(rule, literal, &known).into_iter().for_each(|reg| known[reg] = true);
            }
            let builds = match &literal.kind {
                Kind::Compute { result, .. } | Kind::Structure { whole: result, .. } => {
                    in_item[*result]
                }
                Kind::Same(a, b) => in_item[*a] || in_item[*b],
                _ => false,
            };
            literal.regs.iter().for_each(|&reg| in_item[reg] |= builds);
        }
        body.iter().find(|literal| {
            let repeats = match &literal.kind {
                Kind::Call(Callee::Builtin(Builtin::Member), args)
                    if clause.is_constant(args[1]) =>
                {
                    let mut seen = FxHashSet::default();
                    !known[args[0]]
                        || !self.values.items(clause.initial[args[1]]).all(|it| seen.insert(it))
                }
                Kind::Atom(_) | Kind::Call(Callee::Builtin(Builtin::Between), _) => {
                    literal.regs.iter().any(|&reg| !known[reg])
                }
                _ => false,
            };
            // A weight that comes from elsewhere may well count the matches.
            let is_own = clause.is_constant(head.args[2]) || literal.regs.contains(&head.args[2]);
            let gives = |&reg: &Reg| in_item[reg] && !clause.is_constant(reg);
            repeats && is_own && literal.regs.iter().any(gives)
        })
    }

    /// The registers of a literal that the `known` ones decide. In doubt, they do.
    fn decided(&self, rule: &Rule, literal: &Literal, known: &[bool]) -> Vec<Reg> {
        let all = |regs: &[Reg]| regs.iter().all(|&reg| known[reg]);
        let decides = match &literal.kind {
            Kind::Same(..) | Kind::Structure { .. } => literal.ready(known),
            Kind::Compute { result, expr } => {
                all(&literal.needs) || known[*result] && is_one_to_one(expr, known)
            }
            Kind::Compare(..) | Kind::Not(_) => false,
            Kind::Call(Callee::Builtin(Builtin::Between | Builtin::Member), _) => false,
            Kind::Atom(atom) => {
                let relations = &self.program.0.catalog.relations;
                let relation =
                    &relations[relations[atom.relation].earlier.map_or(atom.relation, |it| it.0)];
                match relation.key {
                    Some(key) if all(&atom.args[..key]) => true,
                    _ if relation.is_state() => false,
                    _ if relation.is_timed() || relation.derived => {
                        // It may have one row at a time, such as the room that a player is in.
                        let uses =
                            |reg| rule.body.iter().filter(|it| it.regs.contains(reg)).count();
                        return atom.args.iter().filter(|reg| uses(reg) > 1).copied().collect();
                    }
                    _ => self.is_unique(rule, atom, known),
                }
            }
            _ => true,
        };
        if decides { literal.regs.clone() } else { Vec::new() }
    }

    /// Whether no two of the given rows that match an atom agree in its `known` columns.
    fn is_unique(&self, rule: &Rule, atom: &Atom, known: &[bool]) -> bool {
        let (mut seen, mut is_unique, clause) = (FxHashSet::default(), true, &rule.clause);
        self.given[atom.relation].for_each_row(|row| {
            let columns = || atom.args.iter().copied().zip(row.iter().copied());
            if columns().all(|(reg, word)| !clause.is_constant(reg) || clause.initial[reg] == word)
            {
                let key: Vec<Word> = columns().filter(|it| known[it.0]).map(|it| it.1).collect();
                is_unique &= seen.insert(key);
            }
        });
        is_unique
    }
}

/// The tests that pick a rule's item, if that is a constant: the conditions of an if-then-else, and
/// the comparisons of what `between` or `member` gives.
fn selectors(Rule { clause, head, body }: &Rule) -> impl Iterator<Item = &Literal> {
    let item = head.args[1];
    let fixes = |literal: &Literal| match literal.kind {
        Kind::Same(a, b) => {
            a == item && clause.is_constant(b) || b == item && clause.is_constant(a)
        }
        _ => false,
    };
    let is_fixed = clause.is_constant(item) || body.iter().any(fixes);
    let is_drawn = move |reg: &Reg| {
        body.iter().any(|literal| match &literal.kind {
            Kind::Call(Callee::Builtin(Builtin::Between), args) => args[2] == *reg,
            Kind::Call(Callee::Builtin(Builtin::Member), args) => args[0] == *reg,
            _ => false,
        })
    };
    body.iter().filter(move |test| {
        let compares = matches!(test.kind, Kind::Compare(..)) && test.regs.iter().any(is_drawn);
        is_fixed && (compares || clause.denials.contains(&test.id))
    })
}

/// Whether a result may tell the operands that are not `known`: `10 * A + B` may, `A + B` does not.
fn is_one_to_one(expr: &Expr, known: &[bool]) -> bool {
    use Operator::*;
    let is_known = |expr: &Expr| expr.regs().iter().all(|&reg| known[reg]);
    let is_scaled =
        |expr: &Expr| matches!(expr, Expr::Binary(Multiply, sides) if sides.iter().any(is_known));
    match expr {
        Expr::Fit(_, value) | Expr::Unary(Negate | Plus | Float, value) => {
            is_one_to_one(value, known)
        }
        Expr::Binary(Add | Subtract | Multiply | Divide, sides) => {
            sides.iter().any(|side| is_known(side) || is_scaled(side))
                && sides.iter().all(|side| is_one_to_one(side, known))
        }
        Expr::Reg(_) => true,
        _ => is_known(expr),
    }
}
