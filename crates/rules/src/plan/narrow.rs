//! Finds what the literals around an atom say about the rows worth visiting.
//!
//! Whatever can be worked out from a row alone is a possible key: a part of a compound, or an
//! expression such as `X // 10`. A comparison or an equation between such keys and what is known
//! is a [`Limit`]. The literals themselves stay in the plan, so narrowing has only to keep every
//! row for which they hold or are without a result.

use super::solve::Solved;
use crate::rule::{Clause, Comparison, Expr, Kind, Literal, Reg, Shape, TICK};
use crate::store::{LEVELS, Word};
use crate::vocabulary::Operator::{self, *};
use std::ops::Range;
use std::sync::Arc;

/// The most nodes in one limit.
pub(crate) const NODES: usize = 32;
/// The most literals that are written out in one expression.
const DEFINITIONS: usize = 12;

/// How to get the keys of a row. Its registers are *slots*: the columns, and then the rest.
#[derive(Debug, Default)]
pub(crate) struct SortKey {
    /// The constants, and [`Word::NONE`] elsewhere.
    pub slots: Vec<Word>,
    /// Each takes one slot apart into others. A row of another shape is left out.
    pub splits: Vec<(usize, Shape, Range<usize>)>,
    /// The slots that a lookup gives, which are hashed.
    pub known: Vec<usize>,
    /// The keys to sort by. A lookup gives the first `exact` of them, and a range for each other.
    pub levels: Vec<Expr>,
    pub exact: usize,
}

/// A part of a limit. Its operands come before it.
#[derive(Clone, Debug)]
pub(crate) enum Node {
    Known(Expr),
    Level(usize),
    Square(usize),
    /// A unary operator has its operand twice.
    Apply(Operator, usize, usize),
}

/// A comparison of two nodes.
#[derive(Clone, Debug)]
pub(crate) struct Limit {
    pub nodes: Vec<Node>,
    pub comparison: Comparison,
    pub sides: [usize; 2],
}

/// A way to visit fewer rows of an atom.
#[derive(Debug, Default)]
pub(crate) struct Narrowing {
    pub sort_key: SortKey,
    /// The values of the sort key's known slots, and of its exact levels.
    pub key: Vec<Reg>,
    pub exact: Vec<Expr>,
    pub limits: Vec<Limit>,
    /// Columns whose values say all that the rest of this does, where everything is an integer.
    pub solved: Vec<Solved>,
    /// The literals that it draws on.
    pub literals: Vec<usize>,
    /// How many parts of compounds are known, and how many levels have a limit on both sides.
    parts: usize,
    closed: usize,
    /// Whether an equation leaves `between` one number, or a few.
    pinned: bool,
}

impl Narrowing {
    /// A guess at how many of so many rows are left.
    pub fn leaves(&self, rows: f64) -> f64 {
        let equal = (self.parts + self.exact.len()) as i32;
        match equal + self.closed as i32 {
            _ if self.pinned => rows.min(1.0),
            _ if !self.solved.is_empty() => {
                libm::pow(rows, libm::pow(0.2, self.solved.len() as f64))
            }
            0 => rows / 2.0,
            _ => libm::pow(rows, libm::pow(0.2, equal.into()) * libm::pow(0.4, self.closed as f64)),
        }
    }

    /// Whether it does more than cut off one end.
    pub fn is_sharp(&self) -> bool {
        self.parts + self.exact.len() + self.closed > 0
    }

    pub fn name(&self) -> Arc<str> {
        format!("{:?}", self.sort_key).into()
    }

    /// The registers that a lookup reads.
    pub fn regs(&self) -> Vec<Reg> {
        let known = self.limits.iter().flat_map(Limit::known).chain(&self.exact);
        known.flat_map(Expr::regs).chain(self.key.iter().copied()).collect()
    }
}

impl Limit {
    fn known(&self) -> impl Iterator<Item = &Expr> {
        self.nodes.iter().filter_map(|n| if let Node::Known(expr) = n { Some(expr) } else { None })
    }

    fn levels(&self) -> impl Iterator<Item = usize> {
        self.nodes.iter().filter_map(|n| if let Node::Level(at) = n { Some(*at) } else { None })
    }

    fn is_linear_equation(&self) -> bool {
        let linear = |node: &Node| match node {
            Node::Apply(operator, ..) => {
                matches!(operator, Add | Subtract | Multiply | Quotient | Negate | Plus)
            }
            node => !matches!(node, Node::Square(_)),
        };
        matches!(self.comparison, Comparison::Equal | Comparison::Identical)
            && self.levels().count() == 1
            && self.nodes.iter().all(linear)
    }

    /// Marks the levels that this is likely to bound from below and from above.
    fn bounds(&self, ends: &mut [[bool; 2]]) {
        let is_known = |node: usize| matches!(self.nodes[node], Node::Known(_));
        let mut held = vec![[false; 2]; self.nodes.len()];
        let (less, greater) = (std::cmp::Ordering::Less, std::cmp::Ordering::Greater);
        let left = [!self.comparison.holds(less), !self.comparison.holds(greater)];
        (held[self.sides[0]], held[self.sides[1]]) = (left, [left[1], left[0]]);
        for (at, node) in self.nodes.iter().enumerate().rev() {
            let [low, high] = held[at];
            match *node {
                Node::Known(_) => {}
                Node::Level(level) => ends[level] = [ends[level][0] | low, ends[level][1] | high],
                Node::Square(a) => held[a] = [high; 2],
                Node::Apply(Abs | Hypot, a, b) => (held[a], held[b]) = ([high; 2], [high; 2]),
                Node::Apply(Negate, a, _) => held[a] = [high, low],
                Node::Apply(Subtract, a, b) => (held[a], held[b]) = ([low, high], [high, low]),
                Node::Apply(Max, a, b) => (held[a], held[b]) = ([false, high], [false, high]),
                Node::Apply(Min, a, b) => (held[a], held[b]) = ([low, false], [low, false]),
                Node::Apply(Multiply, a, b) if !is_known(a) && !is_known(b) => {}
                Node::Apply(_, a, b) => (held[a], held[b]) = ([low, high], [low, high]),
            }
        }
    }
}

/// What is around the atom.
pub(super) struct Context<'a> {
    pub body: &'a [&'a Literal],
    pub bound: &'a [bool],
    pub clause: &'a Clause,
    /// The literals to draw nothing from.
    pub failing: &'a [usize],
}

struct Finder<'a> {
    context: &'a Context<'a>,
    /// The register of each slot.
    regs: Vec<Reg>,
    /// Whether a whole expression can be a level, and not only a slot.
    computed: bool,
    /// Every level that some limit mentions, over registers.
    levels: Vec<Expr>,
}

impl Context<'_> {
    fn literals(&self) -> impl Iterator<Item = &Literal> {
        let waiting = |literal: &&Literal| {
            !self.failing.contains(&literal.id) && literal.regs.iter().any(|&reg| !self.bound[reg])
        };
        self.body.iter().copied().filter(waiting)
    }

    fn varies(&self, reg: Reg) -> bool {
        self.bound[reg] && reg != TICK && !self.clause.is_constant(reg)
    }

    /// The narrowing of an atom that has these arguments, if there is one that depends on the
    /// match so far. Without `computed`, its one level is the first argument itself.
    pub fn narrowing(&self, args: &[Reg], computed: bool) -> Option<Narrowing> {
        let helps = |literal: &Literal| {
            matches!(
                literal.kind,
                Kind::Compare(..) | Kind::Compute { .. } | Kind::Structure { .. }
            ) && literal.regs.iter().any(|&reg| self.varies(reg))
        };
        self.body.iter().find(|literal| helps(literal))?;
        let mut finder = Finder { context: self, regs: args.to_vec(), computed, levels: vec![] };
        let mut found = Narrowing::default();
        if computed {
            finder.split(&mut found);
        }
        for (slot, &reg) in finder.regs.iter().enumerate().filter(|(_, reg)| self.bound[**reg]) {
            found.sort_key.known.push(slot);
            found.key.push(reg);
            found.parts += usize::from(slot >= args.len() && self.varies(reg));
        }
        let limits = self.literals().filter_map(|l| Some((l.id, finder.limit(l)?))).collect();
        finder.choose(limits, &mut found);
        found.pinned = !computed && found.limits.iter().any(Limit::is_linear_equation);
        if computed {
            found.solved = finder.solve(args, &found.literals).unwrap_or_default();
        }
        let known = found.limits.iter().flat_map(Limit::known).chain(&found.exact);
        let varies = known.flat_map(Expr::regs).any(|reg| self.varies(reg));
        (varies || found.parts > 0).then_some(found)
    }
}

impl Finder<'_> {
    /// The slot of a register that the atom will give a value.
    fn slot(&self, reg: Reg) -> Option<usize> {
        self.regs.iter().position(|&other| other == reg && !self.context.bound[reg])
    }

    fn split(&mut self, found: &mut Narrowing) {
        while let Some((id, whole, shape, parts)) =
            self.context.literals().find_map(|literal| match &literal.kind {
                Kind::Structure { whole, shape, parts }
                    if !found.literals.contains(&literal.id) =>
                {
                    Some((literal.id, self.slot(*whole)?, *shape, parts))
                }
                _ => None,
            })
        {
            let start = self.regs.len();
            self.regs.extend(parts);
            found.sort_key.splits.push((whole, shape, start..self.regs.len()));
            found.literals.push(id);
        }
    }

    /// An expression over slots and known registers alone, with definitions written out.
    fn written_out(&self, expr: &Expr, room: &mut usize) -> Option<Expr> {
        let mut inner = |expr| self.written_out(expr, room);
        Some(match expr {
            &Expr::Reg(reg) if self.context.bound[reg] || self.slot(reg).is_some() => expr.clone(),
            &Expr::Reg(reg) => {
                *room = room.checked_sub(1)?;
                let definition = self.context.literals().find_map(|l| match l.kind {
                    Kind::Compute { result, ref expr } if result == reg => Some(expr.clone()),
                    Kind::Same(a, b) if a != b && (a == reg || b == reg) => {
                        Some(Expr::Reg(a + b - reg))
                    }
                    _ => None,
                });
                self.written_out(&definition?, room)?
            }
            Expr::Unary(operator, operand) => Expr::Unary(*operator, inner(operand)?.into()),
            Expr::Fit(column, value) => Expr::Fit(column.clone(), inner(value)?.into()),
            Expr::Binary(operator, sides) => {
                Expr::Binary(*operator, [inner(&sides[0])?, inner(&sides[1])?].into())
            }
        })
    }

    /// What a literal compares, with definitions written out.
    fn compared(&self, literal: &Literal) -> Option<(Comparison, [Expr; 2])> {
        let (comparison, left, right) = match &literal.kind {
            Kind::Compare(Comparison::Different | Comparison::Unequal, ..) => return None,
            Kind::Compare(comparison, left, right) => (*comparison, left, right),
            Kind::Compute { result, expr } => (Comparison::Equal, &Expr::Reg(*result), expr),
            _ => return None,
        };
        let mut room = DEFINITIONS;
        let sides = [self.written_out(left, &mut room)?, self.written_out(right, &mut room)?];
        (!same(&sides[0], &sides[1])).then_some((comparison, sides))
    }

    /// The columns that some literals give, if each of them is an equation that can be solved.
    fn solve(&self, args: &[Reg], literals: &[usize]) -> Option<Vec<Solved>> {
        let mut all = Vec::<Solved>::new();
        for literal in self.context.literals().filter(|literal| literals.contains(&literal.id)) {
            let (Comparison::Equal | Comparison::Identical, sides) = self.compared(literal)? else {
                return None;
            };
            let solved = Solved::of(&sides, args, self.context.bound)?;
            if all.iter().all(|other| other.reg != solved.reg) {
                all.push(solved);
            }
        }
        Some(all)
    }

    fn limit(&mut self, literal: &Literal) -> Option<Limit> {
        let (comparison, sides) = self.compared(literal)?;
        let mut nodes = Vec::new();
        let sides = [self.node(&sides[0], &mut nodes)?, self.node(&sides[1], &mut nodes)?];
        let limit = Limit { nodes, comparison, sides };
        let joins = limit.levels().next().is_some() && limit.known().next().is_some();
        (joins && limit.nodes.len() <= NODES).then_some(limit)
    }

    /// The value of a constant that is a small integer, and so means the same in every program.
    fn small(&self, reg: Reg) -> Option<i64> {
        self.context.clause.initial[reg].as_small().filter(|_| reg != TICK)
    }

    /// Whether an expression gives an integer whenever its slots hold integers.
    fn is_whole(&self, expr: &Expr) -> bool {
        match expr {
            &Expr::Reg(reg) => self.slot(reg).is_some() || self.small(reg).is_some(),
            Expr::Binary(Add | Subtract | Multiply | Quotient, sides) => {
                sides.iter().all(|side| self.is_whole(side))
            }
            _ => false,
        }
    }

    fn node(&mut self, expr: &Expr, nodes: &mut Vec<Node>) -> Option<usize> {
        let regs = expr.regs();
        let of_row = |&reg: &Reg| self.slot(reg).is_some() || self.small(reg).is_some();
        let node = match expr {
            _ if regs.iter().all(|&reg| self.context.bound[reg]) => Node::Known(expr.clone()),
            _ if regs.iter().all(of_row) && (self.computed || matches!(expr, Expr::Reg(_))) => {
                let known = self.levels.iter().position(|level| same(level, expr));
                Node::Level(known.unwrap_or_else(|| {
                    self.levels.push(expr.clone());
                    self.levels.len() - 1
                }))
            }
            Expr::Unary(
                operator
                @ (Negate | Plus | Abs | Sqrt | Float | Floor | Ceiling | Round | Truncate),
                operand,
            ) => self.node(operand, nodes).map(|at| Node::Apply(*operator, at, at))?,
            Expr::Binary(operator, sides) => match (operator, &**sides) {
                (Multiply, [a, b]) if same(a, b) => Node::Square(self.node(a, nodes)?),
                (Power | Pow, [a, Expr::Reg(two)]) if self.small(*two) == Some(2) => {
                    Node::Square(self.node(a, nodes)?)
                }
                (Quotient, [a, b]) if !self.computed && self.is_whole(a) && self.is_whole(b) => {
                    Node::Apply(Quotient, self.node(a, nodes)?, self.node(b, nodes)?)
                }
                (Add | Subtract | Multiply | Divide | Min | Max | Hypot, [a, b]) => {
                    Node::Apply(*operator, self.node(a, nodes)?, self.node(b, nodes)?)
                }
                _ => return None,
            },
            _ => return None,
        };
        nodes.push(node);
        Some(nodes.len() - 1)
    }

    /// Picks the levels that cut the most, and keeps the limits that need no others.
    fn choose(&mut self, limits: Vec<(usize, Limit)>, found: &mut Narrowing) {
        let (mut ranges, mut chosen) = (Vec::new(), Vec::new());
        let mut ends = vec![[false; 2]; self.levels.len()];
        for (id, limit) in limits {
            match (limit.comparison, &limit.nodes[..]) {
                (
                    Comparison::Equal | Comparison::Identical,
                    [Node::Level(level), Node::Known(value)]
                    | [Node::Known(value), Node::Level(level)],
                ) if self.computed && chosen.len() < LEVELS => {
                    chosen.push(*level);
                    found.exact.push(value.clone());
                    found.literals.push(id);
                }
                _ => {
                    limit.bounds(&mut ends);
                    ranges.push((id, limit));
                }
            }
        }
        let (exact, closed) = (chosen.len(), |level: usize| ends[level] == [true; 2]);
        ranges.sort_by_key(|(_, limit)| !limit.levels().any(closed));
        for (id, mut limit) in ranges {
            let mut new: Vec<_> = limit.levels().filter(|l| !chosen[exact..].contains(l)).collect();
            new.sort_unstable();
            new.dedup();
            let cuts = limit.levels().any(|level| ends[level].contains(&true));
            let pays = limit.levels().any(closed) || (cuts && !found.is_sharp());
            if !pays || chosen.len() + new.len() > LEVELS {
                continue;
            }
            found.closed += new.iter().filter(|&&level| closed(level)).count();
            chosen.extend(new);
            for node in &mut limit.nodes {
                if let Node::Level(level) = node {
                    *level = chosen.iter().rposition(|other| other == level).expect("it is chosen");
                }
            }
            found.limits.push(limit);
            found.literals.push(id);
        }
        found.sort_key.slots = vec![Word::NONE; self.regs.len()];
        let levels =
            chosen.iter().map(|&at| self.on_slots(&self.levels[at], &mut found.sort_key.slots));
        (found.sort_key.levels, found.sort_key.exact) = (levels.collect(), exact);
    }

    fn on_slots(&self, expr: &Expr, slots: &mut Vec<Word>) -> Expr {
        let mut inner = |expr| self.on_slots(expr, slots);
        match expr {
            Expr::Unary(operator, operand) => Expr::Unary(*operator, inner(operand).into()),
            Expr::Fit(column, value) => Expr::Fit(column.clone(), inner(value).into()),
            Expr::Binary(operator, sides) => {
                Expr::Binary(*operator, [inner(&sides[0]), inner(&sides[1])].into())
            }
            &Expr::Reg(reg) => Expr::Reg(self.slot(reg).unwrap_or_else(|| {
                slots.push(self.context.clause.initial[reg]);
                slots.len() - 1
            })),
        }
    }
}

pub(super) fn same(a: &Expr, b: &Expr) -> bool {
    match (a, b) {
        (Expr::Reg(a), Expr::Reg(b)) => a == b,
        (Expr::Unary(f, a), Expr::Unary(g, b)) => f == g && same(a, b),
        (Expr::Binary(f, a), Expr::Binary(g, b)) => {
            f == g && same(&a[0], &b[0]) && same(&a[1], &b[1])
        }
        (Expr::Fit(f, a), Expr::Fit(g, b)) => Arc::ptr_eq(f, g) && same(a, b),
        _ => false,
    }
}
