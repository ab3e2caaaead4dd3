//! Chooses the order of a body's literals, from the sizes that tables have been seen to have.
//!
//! From each of a few first atoms it is greedy: tests as soon as they are ready, the cheap and strict
//! ones first, and then whatever multiplies the matches least. The cheapest of those orders wins.

use super::Lowerer;
use super::body::Scope;
use super::growth::solution;
use super::tables::FEW;
use crate::rule::{Callee, Group, Kind, Literal, Reg};
use crate::store::Word;
use crate::vocabulary::Builtin;

const FIRST_ATOMS_TRIED: usize = 8;

/// Literals, each with the number of matches that it is expected to make of one.
pub(super) struct Order<'l> {
    pub literals: Vec<(&'l Literal, f64)>,
    pub cost: f64,
}

impl Lowerer<'_> {
    pub(super) fn order<'l>(
        &self,
        scope: &Scope,
        body: &[&'l Literal],
        bound: &[bool],
    ) -> Order<'l> {
        let inner =
            |literal: &&Literal| literal.group().map_or(0.0, |it| self.cost(scope, it, bound));
        let inner = Vec::from_iter(body.iter().map(inner));
        let atoms = (0..body.len()).filter(|&at| body[at].atom().is_some());
        let firsts = [None].into_iter().chain(atoms.take(FIRST_ATOMS_TRIED).map(Some));
        let orders = firsts.map(|first| self.greedy(scope, body, &inner, bound.to_vec(), first));
        orders.min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("one order at least")
    }

    /// What it costs to go through the matches of a negation or an aggregate once.
    pub(super) fn cost(&self, scope: &Scope, group: &Group, bound: &[bool]) -> f64 {
        let mut bound = bound.to_vec();
        group.inputs.iter().for_each(|&reg| bound[reg] = true);
        let choices = group.choices.iter().map(|choice| Vec::from_iter(choice.iter()));
        choices.map(|choice| self.order(scope, &choice, &bound).cost).sum()
    }

    fn greedy<'l>(
        &self,
        scope: &Scope,
        body: &[&'l Literal],
        inner: &[f64],
        mut bound: Vec<bool>,
        mut first: Option<usize>,
    ) -> Order<'l> {
        let mut waiting = Vec::from_iter(0..body.len());
        let (mut order, mut rows) = (Order { literals: Vec::new(), cost: 0.0 }, 1.0);
        while !waiting.is_empty() {
            // A call waits for what guards it.
            let stage = waiting.iter().map(|&at| body[at].stage).min().unwrap_or(0);
            let rank = |at: usize| {
                let (literal, (cost, fanout)) = (body[at], self.estimate(scope, body[at], &bound));
                let gives = literal.regs.iter().any(|&reg| !bound[reg]);
                let rank = match &literal.kind {
                    Kind::Structure { whole, .. } if literal.in_head && !bound[*whole] => f64::MAX,
                    Kind::Compute { .. } | Kind::Template { .. } if literal.in_head && gives => {
                        f64::MAX
                    }
                    // Whatever may guard arithmetic goes before it.
                    Kind::Compute { .. } if gives => 0.01,
                    _ if fanout > 1.0 => fanout,
                    _ => (fanout - 1.0) / (cost + inner[at]),
                };
                (at, literal.stage > stage && literal.calls(), rank)
            };
            let is_ready = |&at: &usize| {
                body[at].ready(&bound) || (self.out.solves && solution(body[at], &bound).is_some())
            };
            let at = first.take().unwrap_or_else(|| {
                let ready = waiting.iter().copied().filter(is_ready).map(rank);
                ready.min_by(|a, b| a.1.cmp(&b.1).then(a.2.total_cmp(&b.2))).expect("it is safe").0
            });
            let (cost, fanout) = self.estimate(scope, body[at], &bound);
            order.cost += rows * (cost + inner[at]);
            order.literals.push((body[at], fanout));
            rows = (rows * fanout).clamp(1e-3, 1e30);
            waiting.retain(|&other| other != at);
            body[at].regs.iter().for_each(|&reg| bound[reg] = true);
        }
        order
    }

    /// What a literal costs for one match so far, and how many matches it makes of that.
    fn estimate(&self, scope: &Scope, literal: &Literal, bound: &[bool]) -> (f64, f64) {
        let tests = literal.regs.iter().all(|&reg| bound[reg]);
        let passes = if tests { 0.4 } else { 1.0 };
        let constant = |reg: Reg| scope.clause.is_constant(reg).then(|| scope.clause.initial[reg]);
        match &literal.kind {
            Kind::Atom(atom) if self.schedule.is_void(self.layout, atom.relation) => (0.1, 0.0),
            Kind::Atom(atom) => {
                let traits = &self.traits[self.schedule.table(atom.relation) as usize];
                let known = (0..atom.args.len()).filter(|&column| bound[atom.args[column]]);
                let is_one = traits.key.iter().all(|&column| bound[atom.args[column as usize]]);
                let fanout =
                    traits.size.matches(known.clone()).min(if is_one { 1.0 } else { f64::MAX });
                let scans = known.count() == 0 || traits.size.crowd <= FEW;
                (if scans { 1.0 + traits.size.rows } else { 2.0 + fanout }, fanout)
            }
            Kind::Same(..) => (0.1, passes),
            Kind::Structure { whole, .. } if bound[*whole] => (1.0, 0.4),
            Kind::Structure { .. } | Kind::Template { .. } => (2.5, passes),
            Kind::Compare(..) | Kind::Compute { .. } => (1.0, passes),
            Kind::Not(_) => (0.5, 0.6),
            Kind::Aggregate { .. } => (2.0, passes),
            Kind::Call(Callee::Builtin(Builtin::Between), args) if !tests => {
                let [low, high] =
                    [args[0], args[1]].map(|reg| constant(reg).and_then(Word::as_small));
                let endless = constant(args[1]).is_some() && high.is_none();
                let count = low.zip(high).map_or(8.0, |(low, high)| (high - low + 1).max(0) as f64);
                if endless { (1e9, 1e9) } else { (1.0 + count, count) }
            }
            Kind::Call(Callee::Builtin(Builtin::Between), _) => (1.5, passes),
            Kind::Call(
                Callee::Builtin(
                    builtin @ (Builtin::Member | Builtin::Nth0 | Builtin::Nth1 | Builtin::Select),
                ),
                args,
            ) => {
                let items =
                    constant(args[1]).map_or(6.0, |list| self.values.items(list).count() as f64);
                let is_found = bound[args[0]] || (*builtin != Builtin::Member && bound[args[2]]);
                (2.0 + items / 2.0, if is_found { passes } else { items })
            }
            Kind::Call(Callee::Rules(called), _) if !called.function && !tests => (6.0, 2.0),
            Kind::Call(Callee::Host(_), _) if !tests => (20.0, 2.0),
            Kind::Call(..) => (6.0, passes),
        }
    }
}
