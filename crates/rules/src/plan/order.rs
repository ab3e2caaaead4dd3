//! Chooses the order of a body's literals.
//!
//! From a given first atom it is greedy: tests as soon as they are ready, then whatever multiplies
//! the matches least. The smallest few atoms are tried first, and the cheapest order wins. After a
//! delta, an order that puts off cross products is tried too, since small ones multiply.

use super::narrow::{Context, Narrowing};
use super::ops::Planner;
use crate::host::Mode;
use crate::rule::{Atom, Callee, Kind, Literal, Reg, TICK};
use crate::settings::Optimisation;
use crate::vocabulary::Builtin;

const FIRST_ATOMS_TRIED: usize = 6;
/// The cost of putting one row in an index, where visiting one match costs 1.
const INDEXING: f64 = 2.0;

/// How many numbers a range is taken to have if just one end is no small integer.
const VAST: f64 = (1 << 30) as f64;

/// A lookup that gives fewer rows than this is not narrowed; nor one of four times as many, if
/// only one end could be cut off.
const FEW: f64 = 8.0;

pub(super) struct Order {
    /// Positions in a body, each with the number of matches expected to reach it.
    pub literals: Vec<(usize, f64)>,
    /// The matches that are expected of the whole body, and the work.
    pub rows: f64,
    pub cost: f64,
    /// Whether a later literal loops without regard to the match so far.
    crosses: bool,
}

/// How an order is chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    /// There is too little choice to pay for statistics.
    Guess,
    Judge,
    /// With statistics, and with cross products last.
    Connect,
}

impl Planner<'_> {
    /// Orders a body, given the registers that are bound now. A delta always comes first, so that
    /// the cost of a round follows what is new in it.
    pub fn order(&mut self, body: &[&Literal], delta: Option<(usize, usize)>) -> Order {
        let size = |at: usize| Some(self.tables[body[at].atom()?.relation].len());
        let mut atoms: Vec<_> = (0..body.len()).filter_map(|at| Some((size(at)?, at))).collect();
        if delta.is_some() || atoms.len() < 2 || !self.settings.uses(Optimisation::JoinOrder) {
            let judge = atoms.len() > 1 + usize::from(delta.is_some());
            let (first, size) = delta.unzip();
            let order =
                self.greedy(body, first, size, if judge { Method::Judge } else { Method::Guess });
            let other = (order.crosses && self.settings.uses(Optimisation::JoinOrder))
                .then(|| self.greedy(body, first, size, Method::Connect));
            return other.filter(|other| other.cost < order.cost).unwrap_or(order);
        }
        atoms.sort_unstable();
        let firsts = atoms.iter().take(FIRST_ATOMS_TRIED).map(|&(_, at)| Some(at));
        let firsts = std::iter::once(None).chain(firsts);
        let orders = firsts.map(|first| self.greedy(body, first, None, Method::Judge));
        orders.min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("one order at least")
    }

    fn greedy(
        &mut self,
        body: &[&Literal],
        mut first: Option<usize>,
        mut delta: Option<usize>,
        method: Method,
    ) -> Order {
        let (judge, mut crosses) = (method != Method::Guess, false);
        let watches = judge && delta.is_some();
        let mut bound = self.bound.clone();
        self.variety.fill(1.0);
        let mut waiting: Vec<_> = (0..body.len()).collect();
        let (mut order, mut rows, mut cost) = (Vec::new(), 1.0, 0.0);
        while !waiting.is_empty() {
            let at = first.take().unwrap_or_else(|| {
                let ready = waiting.iter().filter(|&&at| body[at].ready(&bound));
                // A call waits for what guards it.
                let stage = waiting.iter().map(|&at| body[at].stage).min().unwrap_or(0);
                let early = |at: usize| body[at].stage > stage && body[at].calls();
                let ranked = ready.map(|&at| {
                    let rank = self.rank(body, at, &bound, judge);
                    let late = method == Method::Connect
                        && (rank.is_infinite() || self.crosses(body, at, &bound));
                    (at, (early(at), late), rank)
                });
                let first = ranked.min_by(|a, b| a.1.cmp(&b.1).then(a.2.total_cmp(&b.2)));
                let at = first.expect("the body is safe").0;
                crosses = crosses || (watches && self.crosses(body, at, &bound));
                at
            });
            waiting.retain(|&other| other != at);
            order.push((at, rows));
            let literal = body[at];
            let fanout = match delta.take() {
                Some(size) => size as f64,
                None => self.fanout(body, at, &bound, judge),
            };
            cost += rows * (1.0 + fanout)
                + literal.atom().map_or(0.0, |atom| self.indexing(atom, &bound));
            rows = (rows * fanout).clamp(1e-3, 1e30);
            if let Some(atom) = literal.atom().filter(|_| judge) {
                let spread = self.tables[atom.relation].spread();
                let fresh = atom.args.iter().zip(spread.iter()).filter(|(reg, _)| !bound[**reg]);
                fresh.for_each(|(&reg, &distinct)| self.variety[reg] = distinct);
            }
            if !self.task.failing.contains(&literal.id) {
                literal.regs.iter().for_each(|&reg| bound[reg] = true);
            }
        }
        Order { literals: order, rows, cost, crosses }
    }

    /// Whether a literal would give every match so far the same rows.
    fn crosses(&self, body: &[&Literal], at: usize, bound: &[bool]) -> bool {
        let (literal, clause) = (body[at], self.task.clause);
        let varies = |&reg: &Reg| bound[reg] && reg != TICK && !clause.is_constant(reg);
        matches!(literal.kind, Kind::Atom(_) | Kind::Call(..))
            && literal.regs.iter().any(|&reg| !bound[reg])
            && !literal.regs.iter().any(varies)
            && self.narrowing(body, at, bound, f64::INFINITY).is_none()
    }

    /// The lowest rank goes next.
    fn rank(&mut self, body: &[&Literal], at: usize, bound: &[bool], judge: bool) -> f64 {
        let literal = body[at];
        let tests = literal.regs.iter().all(|&reg| bound[reg]);
        match &literal.kind {
            // What only the head wants is built last, and so only for whole matches.
            Kind::Structure { whole, .. } if literal.in_head && !bound[*whole] => f64::INFINITY,
            Kind::Compute { .. } | Kind::Template { .. } if literal.in_head && !tests => {
                f64::INFINITY
            }
            _ if !self.settings.uses(Optimisation::JoinOrder) => 0.0,
            Kind::Atom(_) if tests => 0.1,
            Kind::Not(_) => 0.3,
            Kind::Aggregate { .. } | Kind::Call(..) => 1.5 * self.fanout(body, at, bound, judge),
            _ if tests => 0.2,
            Kind::Atom(_) => self.fanout(body, at, bound, judge),
            _ => 0.9,
        }
    }

    /// How many matches each match so far is expected to become.
    fn fanout(&mut self, body: &[&Literal], at: usize, bound: &[bool], judge: bool) -> f64 {
        let plain = self.plain_fanout(body[at], bound, judge);
        let Some(narrowing) = self.narrowing(body, at, bound, plain) else { return plain };
        let guess = narrowing.leaves(plain);
        if narrowing.solved.is_empty() || !judge {
            return guess;
        }
        // A column that is solved for is as good as known.
        let mut bound = bound.to_vec();
        narrowing.solved.iter().for_each(|solved| bound[solved.reg] = true);
        guess.min(self.plain_fanout(body[at], &bound, judge).max(1.0))
    }

    /// A way to visit fewer than the `rows` that an atom or a `between` gives, if one would pay.
    pub fn narrowing(
        &self,
        body: &[&Literal],
        at: usize,
        bound: &[bool],
        rows: f64,
    ) -> Option<Narrowing> {
        let few = if self.settings.uses(Optimisation::SmallJobsInline) { FEW } else { 0.0 };
        let (args, computed) = match &body[at].kind {
            _ if rows < few || !self.settings.uses(Optimisation::Narrowing) => return None,
            Kind::Atom(atom) => (&atom.args[..], true),
            Kind::Call(Callee::Builtin(Builtin::Between), args) => (&args[2..], false),
            _ => return None,
        };
        args.iter().find(|&&reg| !bound[reg])?;
        let context = Context { body, bound, clause: self.task.clause, failing: self.task.failing };
        context.narrowing(args, computed).filter(|found| found.is_sharp() || rows >= 4.0 * few)
    }

    pub fn plain_fanout(&mut self, literal: &Literal, bound: &[bool], judge: bool) -> f64 {
        let constant = |reg: Reg| self.task.clause.initial[reg].as_small();
        let is_far = |reg: Reg| self.task.clause.is_constant(reg) && constant(reg).is_none();
        match &literal.kind {
            _ if literal.regs.iter().all(|&reg| bound[reg]) => 0.5,
            Kind::Atom(atom) => {
                let relation = &mut self.tables[atom.relation];
                let known = || atom.args.iter().enumerate().filter(|&(_, &reg)| bound[reg]);
                let size = relation.len() as f64;
                let fanout = if judge && known().next().is_some() {
                    let spread = relation.spread();
                    let among = |column: usize, reg: usize| spread[column].max(self.variety[reg]);
                    known().fold(size, |rows, (column, &reg)| rows / among(column, reg))
                } else {
                    libm::pow(size, 1.0 - known().count() as f64 / atom.args.len() as f64)
                };
                // Columns are seldom independent, so a lookup is assumed to find something.
                fanout.max(size.min(1.0))
            }
            Kind::Call(Callee::Builtin(Builtin::Between), args)
                if let [Some(low), Some(high)] = [args[0], args[1]].map(constant) =>
            {
                (high - low + 1).max(1) as f64
            }
            // A constant that is no small integer is far away, or `inf`.
            Kind::Call(Callee::Builtin(Builtin::Between), args)
                if is_far(args[0]) != is_far(args[1]) =>
            {
                VAST
            }
            Kind::Call(callee, args) => {
                let open = args
                    .iter()
                    .zip(callee.modes())
                    .filter(|&(&r, &m)| !bound[r] && m == Mode::Either);
                30_u64.pow(open.count().min(8) as u32) as f64
            }
            _ => 1.0,
        }
    }

    /// The cost of the indexes that an atom would need and that are not there.
    fn indexing(&self, atom: &Atom, bound: &[bool]) -> f64 {
        let relation = &self.tables[atom.relation];
        let known: Vec<_> = atom.args.iter().map(|&reg| bound[reg]).collect();
        let free = (self.task.lasting)(atom.relation) || relation.has(&relation.route(&known));
        if free { 0.0 } else { INDEXING * relation.len() as f64 }
    }
}
