//! Splits a long body, so that its matches add up where they would multiply.
//!
//! A variable that the head does not want is joined away in a table of its own, with the literals
//! that mention it. The narrowest such join goes first.

use super::Grounder;
use super::lower::{Item, Scope, Sign};
use super::net::Wire;
use crate::rule::Reg;

/// A longer body is taken as it is, since choosing costs the cube of its length.
const LONGEST: usize = 100;

/// Some items of a body, and those of their variables that the rest wants.
struct Cut {
    inside: Vec<bool>,
    shared: Vec<Reg>,
    width: usize,
}

impl Grounder<'_> {
    /// Adds the pieces that derive `head` from `body`.
    pub fn split(
        &mut self,
        scope: &Scope,
        head: (usize, Vec<Reg>),
        mut body: Vec<Item>,
        fired: Option<Wire>,
    ) {
        while body.len() <= LONGEST {
            let regs = variables(scope, body.iter()).into_iter().filter(|r| !head.1.contains(r));
            let cuts = regs.filter_map(|reg| cut(scope, &body, &head.1, reg));
            let Some(Cut { inside, shared, .. }) =
                cuts.min_by_key(|cut| (cut.width, cut.shared.len()))
            else {
                break;
            };
            let mut inside = inside.into_iter();
            let part = body.extract_if(.., |_| inside.next() == Some(true)).collect();
            let row = scope.padded(&shared);
            let table = self.table(row.len());
            body.push(self.item(scope, table, &row, Sign::Holds));
            self.piece(scope, (table, row), part);
        }
        self.piece(scope, head, body).fired = fired;
    }
}

fn variables<'a>(scope: &Scope, items: impl Iterator<Item = &'a Item>) -> Vec<Reg> {
    let mut regs: Vec<_> = items.flat_map(|item| &item.literal.regs).copied().collect();
    regs.retain(|&reg| !scope.clause.is_constant(reg));
    regs.sort_unstable();
    regs.dedup();
    regs
}

/// The cut that does away with a variable, if there is one and it gains anything.
fn cut(scope: &Scope, body: &[Item], head: &[Reg], reg: Reg) -> Option<Cut> {
    let mentions = |item: &&Item| item.literal.regs.contains(&reg);
    // Whether arithmetic without a result counts depends on the whole body.
    let stays = |item: &Item| {
        let literal = &item.literal;
        literal.fallible() || literal.calls() || item.read.is_some_and(|r| r.sign == Sign::Guides)
    };
    if body.iter().filter(mentions).any(stays) {
        return None;
    }
    let own = variables(scope, body.iter().filter(mentions));
    let within = |item: &Item| {
        let mut regs = variables(scope, std::iter::once(item)).into_iter().peekable();
        let tests = item.joins().is_none() && !stays(item) && regs.peek().is_some();
        mentions(&item) || tests && regs.all(|reg| own.contains(&reg))
    };
    let inside: Vec<_> = body.iter().map(within).collect();
    let side = |wanted: bool| body.iter().zip(&inside).filter(move |x| *x.1 == wanted).map(|x| x.0);
    scope.binds(side(true).map(|item| &item.literal))?;
    let others = variables(scope, side(false));
    let atoms = |wanted| side(wanted).filter(|item| item.literal.atom().is_some()).count();
    let multiplies = others.iter().any(|reg| !own.contains(reg));
    if atoms(true) == 0 || atoms(false) == 0 || !multiplies && atoms(true) > 1 {
        return None;
    }
    let shared = own.iter().copied().filter(|reg| others.contains(reg) || head.contains(reg));
    Some(Cut { shared: shared.collect(), inside, width: own.len() })
}
