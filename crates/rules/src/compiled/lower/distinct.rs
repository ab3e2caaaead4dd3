//! Finds the rules whose heads are sure to be new, so that nothing need be looked up to add them.

use super::Lowerer;
use crate::rule::{Callee, Kind, Literal, Reg, Rule, Shape};
use crate::store::{View, Word};
use crate::vocabulary::Builtin;

/// So many rules of one relation are compared with each other at most.
const MOST_RULES: usize = 64;

/// What is known of a value before a rule runs.
#[derive(Clone, Copy, PartialEq)]
enum Outline {
    Any,
    Exactly(Word),
    Shaped(Shape, usize),
}

impl Lowerer<'_> {
    /// Whether no two matches of a rule give one key, and none gives that of an `earlier` rule.
    pub(super) fn is_distinct(&self, rule: &Rule, earlier: &[Rule]) -> bool {
        let key = &self.traits[self.schedule.table(rule.head.relation) as usize].key;
        let differs = |other: &Rule| {
            let outlines =
                |&column: &u32| [rule, other].map(|it| outline(it, it.head.args[column as usize]));
            rule.clause.only_at.zip(other.clause.only_at).is_some_and(|(a, b)| a != b)
                || key.iter().map(outlines).any(|[a, b]| self.excludes(a, b) || self.excludes(b, a))
        };
        let mut known = rule.clause.bound();
        key.iter().for_each(|&column| known[rule.head.args[column as usize]] = true);
        let mut open = Vec::from_iter(&rule.body);
        while let Some(at) =
            open.iter().position(|literal| self.has_one_match(rule, literal, &known))
        {
            open.swap_remove(at).regs.iter().for_each(|&reg| known[reg] = true);
        }
        open.is_empty() && earlier.len() < MOST_RULES && earlier.iter().all(differs)
    }

    /// Whether a literal holds in at most one way for each value of the `known` registers.
    fn has_one_match(&self, rule: &Rule, literal: &Literal, known: &[bool]) -> bool {
        match &literal.kind {
            Kind::Atom(atom) => {
                let key = &self.traits[self.schedule.table(atom.relation) as usize].key;
                key.iter().all(|&column| known[atom.args[column as usize]])
            }
            Kind::Call(Callee::Rules(called), _) if called.function => literal.ready(known),
            // A walk along a list meets an item as often as it is there.
            Kind::Call(Callee::Builtin(Builtin::Member), args)
                if !rule.clause.is_constant(args[1]) =>
            {
                false
            }
            Kind::Call(..) => literal.regs.iter().all(|&reg| known[reg]),
            _ => literal.ready(known),
        }
    }

    fn excludes(&self, a: Outline, b: Outline) -> bool {
        match (a, b) {
            (Outline::Exactly(word), Outline::Shaped(shape, count)) => match self.values.view(word)
            {
                View::Compound(name, parts) => {
                    (Shape::Compound(name), parts.len()) != (shape, count)
                }
                View::Tuple(parts) => (Shape::Tuple, parts.len()) != (shape, count),
                _ => true,
            },
            (Outline::Exactly(_), Outline::Exactly(_))
            | (Outline::Shaped(..), Outline::Shaped(..)) => a != b,
            _ => false,
        }
    }
}

fn outline(rule: &Rule, reg: Reg) -> Outline {
    let shaped = |literal: &Literal| match &literal.kind {
        Kind::Structure { whole, shape, parts } if *whole == reg && *shape != Shape::List => {
            Some(Outline::Shaped(*shape, parts.len()))
        }
        _ => None,
    };
    match rule.clause.is_constant(reg) {
        true => Outline::Exactly(rule.clause.initial[reg]),
        false => rule.body.iter().find_map(shaped).unwrap_or(Outline::Any),
    }
}
