//! Seeded random programs that are safe and stratified, over domains so small that joins match.

mod game;
mod moves;

pub use game::{BY, MATH, game};
pub use moves::moves;

use super::primitives::{LIBRARY, PREDICATES, gives_text};
use super::tree::{Literal, Program, Relation, Role, Row, Rule, Shape, Term, Variable};
use fastrand::Rng;
use ludolog::Value::{self, Float, Int};

const NAMES: [&str; 10] = ["p", "q", "count", "r", "noto", "s", "min", "island", "list", "t"];
pub const SIGNS: [&str; 11] =
    ["==", "!=", "\\=", "\\==", "=:=", "=\\=", "<", "=<", "<=", ">", ">="];
pub const BINARY: [&str; 9] = ["+", "-", "*", "/", "//", "mod", "**", "min", "max"];
pub const UNARY: [&str; 6] = ["-", "abs", "floor", "ceiling", "round", "sqrt"];
pub const AGGREGATES: [&str; 6] = ["count", "sum", "min", "max", "mean", "list"];

pub fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

/// One of the usual numbers of columns, or now and then more.
fn width(rng: &mut Rng, usual: &[usize]) -> usize {
    if rng.u32(..16) == 0 { rng.usize(4..7) } else { pick(rng, usual) }
}

fn domain(rng: &mut Rng) -> Vec<Value> {
    let pair = || [Int(1), Int(2)];
    let exotic = match rng.u32(..7) {
        0 => vec![Int(3), Int(-1), Int(-2)],
        1 => vec![Float(2.0), Float(0.0), Float(-0.0), Float(0.1), Float(-1.5), Float(2.5)],
        2 => vec![Int(i64::MAX), Int(i64::MIN), Int((1 << 53) + 1), Int(1 << 30), Int(-(1 << 30))],
        3 => vec![Float(1e308), Float(5e-324), Float(2f64.powi(53)), Float(2f64.powi(63))],
        4 => ["a", "A", "n", "", "it's", "a1", "2", "-0.5"].map(Value::from).to_vec(),
        5 => vec![Value::list([]), Value::list(pair()), Value::list([Int(0), Int(0)])],
        _ => vec![Value::tuple(pair()), Value::compound("f", [Int(1)]), Value::tuple([Int(0)])],
    };
    (0..3).map(Int).chain((0..rng.usize(..3)).map(|_| pick(rng, &exotic))).collect()
}

/// A row that a relation may be given.
pub fn row(rng: &mut Rng, program: &Program, relation: usize) -> Row {
    let Relation { arity, mark, .. } = program.relations[relation];
    let costs = [Int(0), Int(4), Int(7), Float(2.5)];
    let domain = |at| if mark.is_some_and(|m| m.0 == at) { &costs[..] } else { &program.domain };
    let mut row: Row = (0..arity).map(|at| pick(rng, domain(at))).collect();
    for (value, kind) in row.iter_mut().zip(&program.relations[relation].types) {
        *value = kind.admit(value).unwrap_or(kind.sample());
    }
    row
}

/// A program with timed relations if `ticks` is not 0. The lowest level has only facts.
pub fn program(rng: &mut Rng, ticks: u64) -> Program {
    let mut program = Program { domain: domain(rng), ..Program::default() };
    let (levels, first_timed) = (rng.usize(2..5), rng.usize(1..3));
    for level in 0..levels + usize::from(ticks > 0) {
        let best = (level > 0 && rng.u32(..5) == 0).then(|| pick(rng, &["min", "max"]));
        for _ in 0..rng.usize(1..3) + usize::from(level == 0) {
            let arity = width(rng, &[0, 1, 1, 1, 2, 2, 2, 2, 3]).max(usize::from(best.is_some()));
            let taken = |name| program.relations.iter().any(|r| (r.name, r.arity) == (name, arity));
            let free: Vec<_> = NAMES.into_iter().filter(|&name| !taken(name)).collect();
            let (timed, mark) =
                (ticks > 0 && level >= first_timed, best.map(|b| (rng.usize(..arity), b)));
            program.relations.push(Relation {
                name: pick(rng, &free),
                arity,
                level,
                timed,
                mark,
                ..Relation::default()
            });
        }
    }
    for (id, relation) in program.relations.clone().into_iter().enumerate() {
        let facts =
            if relation.level == 0 { rng.usize(..3 + 5 * relation.arity) } else { rng.usize(..3) };
        for _ in 0..facts {
            let tick = relation.timed.then(|| rng.u64(..ticks));
            program.rules.push(Rule::fact(id, tick, row(rng, &program, id)));
        }
        for _ in 0..if relation.level == 0 { 0 } else { rng.usize(1..4) } {
            program.rules.push(Writer::new(rng, &program, relation.clone()).rule(id));
        }
    }
    program
}

/// A goal, as a rule whose head lists its variables. It reads the latest tick.
pub fn goal(rng: &mut Rng, program: &Program) -> Rule {
    let timed = program.relations.iter().any(|relation| relation.timed);
    let head = Relation { level: usize::MAX, timed, ..Relation::default() };
    let mut writer = Writer::new(rng, program, head);
    writer.in_goal = true;
    let relation = writer.rng.usize(program.relations.len() / 3..program.relations.len());
    let relation = (0..=relation).rfind(|&id| program.relations[id].is_listed()).unwrap();
    let mut args = writer.patterns(program.relations[relation].arity);
    for arg in args.iter_mut().filter(|arg| arg.variables().all(|v| v.anonymous)) {
        *arg = writer.constant();
    }
    let mut body = vec![Literal::Atom { relation, lag: 0, args }];
    body.extend((0..writer.rng.usize(..3)).map(|_| writer.literal()));
    let args = writer.bound.into_iter().map(Term::Variable).collect();
    Rule { relation, args, body, ..Rule::default() }
}

/// Writes one rule, from left to right.
struct Writer<'a> {
    rng: &'a mut Rng,
    program: &'a Program,
    head: Relation,
    bound: Vec<Variable>,
    depth: u8,
    /// The next number in this scope. Sibling groups use the same names.
    next: usize,
    /// How many groups and choices are open.
    nesting: u32,
    in_goal: bool,
    /// What the first argument of a layered or a descending head is.
    rank: Option<Term>,
}

impl<'a> Writer<'a> {
    fn new(rng: &'a mut Rng, program: &'a Program, head: Relation) -> Self {
        Self {
            rng,
            program,
            head,
            bound: Vec::new(),
            depth: 0,
            next: 0,
            nesting: 0,
            in_goal: false,
            rank: None,
        }
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    fn rule(mut self, relation: usize) -> Rule {
        let (given, mut body) = self.opening();
        body.extend(self.body(if self.program.game { 3 } else { 4 }));
        let cost = self.head.mark.map(|(column, best)| (column, self.cost(best, &mut body)));
        let mut args: Vec<_> = (0..self.head.arity).map(|_| self.argument()).collect();
        self.fit(&mut args, given);
        let marked = cost.map(|(column, cost)| args[column] = cost).is_some();
        let only_at = (self.head.timed && self.one_in(6)).then(|| self.rng.u64(..3));
        Rule { relation, only_at, args, marked, body, ..Rule::default() }
    }

    /// The value for a marked column, which may come from the rule's own cycle.
    fn cost(&mut self, best: &'static str, body: &mut Vec<Literal>) -> Term {
        let (seed, step, int) = (self.operand(), self.fresh(true), |int| Term::Constant(Int(int)));
        let call = |name, a, b| Term::Arithmetic(name, vec![a, b]);
        let sign = if best == "min" { 1 } else { -1 };
        body.push(Literal::Equal(step.clone(), call("*", call("mod", seed, int(4)), int(sign))));
        let mut cost = step;
        for _ in 0..pick(self.rng, &[0, 1, 1, 2]) {
            let relation = self.relation(|head, other| other.level == head.level);
            let Relation { arity, mark, .. } = self.program.relations[relation];
            let mut args = self.inputs(relation, false);
            args.extend(self.patterns(arity - 1 - args.len()));
            let value = self.fresh(false);
            args.insert(mark.unwrap().0, value.clone());
            body.push(Literal::Atom { relation, lag: 0, args });
            // Sums stay within bounds on both sides, or a cycle could improve for ever.
            let other = if best == "min" { "max" } else { "min" };
            cost = call(
                other,
                call(pick(self.rng, &["+", "+", "min", "max"]), value.clone(), cost),
                int(-9 * sign),
            );
            if self.one_in(3) {
                body.push(Literal::Compare(
                    if best == "min" { "<" } else { ">" },
                    value,
                    int(5 * sign),
                ));
            }
        }
        cost
    }

    fn body(&mut self, most: usize) -> Vec<Literal> {
        let first = if self.one_in(8) { self.literal() } else { self.atom(self.depth == 0) };
        [first].into_iter().chain((0..self.rng.usize(..most)).map(|_| self.literal())).collect()
    }

    fn literal(&mut self) -> Literal {
        if self.program.game && self.nesting < 2 && self.one_in(8) {
            return self.conditional();
        }
        match self.rng.u32(..if self.nesting < 2 { 20 } else { 15 }) {
            0..6 => self.atom(self.depth == 0),
            6 if self.program.game && self.rng.bool() => self.draw(),
            6..8 => self.comparison(),
            8..10 => self.equation(),
            10 if self.program.game && self.nesting < 2 => self.answers(),
            10..12 => self.call(),
            12..15 => self.negation(),
            15 => self.group(|me| Literal::Never([me.body(2), vec![me.literal()]].concat())),
            16 | 17 if !(self.in_goal && self.depth == 0) => self.choice(),
            _ => self.aggregate(),
        }
    }

    fn relation(&mut self, fits: impl Fn(&Relation, &Relation) -> bool) -> usize {
        let all = 0..self.program.relations.len();
        let fitting: Vec<_> =
            all.filter(|&id| fits(&self.head, &self.program.relations[id])).collect();
        pick(self.rng, &fitting)
    }

    fn atom(&mut self, may_recur: bool) -> Literal {
        let lags =
            if self.program.game { &[0, 0, 0, 0, 1, 1, 1, 2, 3][..] } else { &[0, 0, 0, 1, 1, 2] };
        let lag = if self.head.timed && !self.in_goal { pick(self.rng, lags) } else { 0 };
        let (relation, lag) = match self.readable(lag, may_recur, false) {
            Some(relation) => (relation, lag),
            None => (self.readable(0, may_recur, false).unwrap(), 0),
        };
        let own = lag == 0 && self.program.relations[relation].level == self.head.level;
        let mut args = self.inputs(relation, own && !may_recur);
        if own && self.head.role == Role::Layered {
            args.push(Term::Constant(Int(self.rng.i64(0..self.phase() + i64::from(may_recur)))));
        }
        args.extend(self.patterns(self.program.relations[relation].arity - args.len()));
        Literal::Atom { relation, lag, args }
    }

    fn comparison(&mut self) -> Literal {
        Literal::Compare(pick(self.rng, &SIGNS), self.expression(1), self.expression(1))
    }

    fn equation(&mut self) -> Literal {
        let given =
            if self.one_in(3) { self.structure(|me| me.expression(1)) } else { self.expression(2) };
        match given {
            Term::Variable(_) => Literal::Equal(self.pattern(), given),
            _ => Literal::Equal(self.result(), given),
        }
    }

    fn call(&mut self) -> Literal {
        let known = if self.program.game && self.rng.bool() { &LIBRARY[..] } else { &PREDICATES };
        let (name, modes) = pick(self.rng, known);
        let input = |me: &mut Self| {
            let shape = match name {
                "between" | "random" | "divisor" => return me.expression(0),
                _ if name.contains("atom") || (name == "memberchk" && me.rng.bool()) => {
                    return me.operand();
                }
                _ if me.one_in(4) => return me.operand(),
                "pick" => return me.weighted(),
                "x" | "y" | "z" => Shape::Tuple,
                _ => Shape::List,
            };
            Term::Structure(shape, (0..me.rng.usize(1..5)).map(|_| me.operand()).collect())
        };
        let mut given: Vec<_> =
            modes.chars().map(|mode| (mode == '+').then(|| input(self))).collect();
        // The model goes from left to right, so nothing later may give a text its value.
        if gives_text(name) {
            let is_known = self.rng.bool() || (self.in_goal && self.depth == 0);
            given[modes.len() - 1] =
                Some(if is_known { self.operand() } else { self.fresh(false) });
        }
        Literal::Call(
            name,
            given.into_iter().map(|arg| arg.unwrap_or_else(|| self.pattern())).collect(),
        )
    }

    /// The list of what a call gives in its last argument.
    fn answers(&mut self) -> Literal {
        let call = self.group(Self::call);
        let value = match &call {
            Literal::Call(_, args)
                if let Some(Term::Variable(last)) = args.last()
                    && !last.anonymous =>
            {
                Term::Variable(*last)
            }
            _ => self.constant(),
        };
        Literal::Aggregate {
            result: self.result(),
            function: "list",
            value: Some(value),
            body: vec![call],
        }
    }

    fn negation(&mut self) -> Literal {
        let (outer, depth) = (self.bound.len(), self.depth);
        let mut inner = match self.rng.u32(..8) {
            0 => self.comparison(),
            1 => Literal::Equal(self.operand(), self.expression(1)),
            2 => self.call(),
            _ => self.atom(false),
        };
        // A negation binds nothing, so what would be new in it becomes `_`, or a value in a sum.
        fn close(term: &mut Term, bound: &[Variable], depth: u8, count: &mut usize) {
            match term {
                Term::Variable(variable) if !bound.contains(variable) => {
                    *count += 1;
                    *variable = Variable { depth: depth + 1, number: *count, anonymous: true };
                }
                Term::Structure(_, parts) => {
                    parts.iter_mut().for_each(|p| close(p, bound, depth, count))
                }
                _ if term.variables().any(|v| !bound.contains(&v)) => {
                    *term = Term::Constant(Int(1))
                }
                _ => {}
            }
        }
        self.bound.truncate(outer);
        if let Literal::Atom { args, .. } | Literal::Call(_, args) = &mut inner {
            let mut count = 0;
            args.iter_mut().for_each(|arg| close(arg, &self.bound, depth, &mut count));
        }
        Literal::Not(inner.into())
    }

    fn group<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, next) = (self.bound.len(), std::mem::take(&mut self.next));
        (self.depth, self.nesting) = (self.depth + 1, self.nesting + 1);
        let written = write(self);
        (self.depth, self.nesting, self.next) = (self.depth - 1, self.nesting - 1, next);
        self.bound.truncate(outer);
        written
    }

    /// The sides name their variables alike, and those that all of them bind are known afterwards.
    fn choice(&mut self) -> Literal {
        let (outer, first, mut sides) = (self.bound.clone(), self.next, Vec::new());
        let (mut common, mut last) = (None::<Vec<Variable>>, first);
        self.nesting += 1;
        for _ in 0..self.rng.usize(2..4) {
            (self.bound, self.next) = (outer.clone(), if self.one_in(4) { last } else { first });
            sides.push(self.body(2));
            common.get_or_insert_with(|| self.bound.clone()).retain(|v| self.bound.contains(v));
            last = last.max(self.next);
        }
        (self.bound, self.next, self.nesting) = (common.unwrap(), last, self.nesting - 1);
        Literal::Choice(sides)
    }

    fn aggregate(&mut self) -> Literal {
        let by = self.program.game && self.rng.bool();
        let function = pick(self.rng, if by { &BY[..] } else { &AGGREGATES });
        let (body, value) = self.group(|me| {
            let body = me.body(3);
            let value = if by {
                Term::Structure(Shape::Tuple, vec![me.operand(), me.expression(1)])
            } else if me.one_in(8) {
                Term::Structure(Shape::Tuple, vec![me.operand()])
            } else {
                me.expression(1)
            };
            (body, Some(value).filter(|_| function != "count"))
        });
        Literal::Aggregate { result: self.result(), function, value, body }
    }

    fn fresh(&mut self, usable: bool) -> Term {
        let variable = Variable { depth: self.depth, number: self.next, anonymous: false };
        self.next += 1;
        self.bound.extend(usable.then_some(variable));
        Term::Variable(variable)
    }

    fn result(&mut self) -> Term {
        if self.one_in(6) { self.operand() } else { self.fresh(true) }
    }

    fn patterns(&mut self, count: usize) -> Vec<Term> {
        (0..count).map(|_| self.pattern()).collect()
    }

    fn pattern(&mut self) -> Term {
        match self.rng.u32(..40) {
            0 => self.structure(Self::pattern),
            1 => self.expression(1),
            2..8 => {
                let number = self.rng.usize(1 << 20..);
                Term::Variable(Variable { depth: self.depth, number, anonymous: true })
            }
            8..11 => self.constant(),
            11..22 if !self.bound.is_empty() => self.operand(),
            _ => self.fresh(true),
        }
    }

    fn structure(&mut self, part: fn(&mut Self) -> Term) -> Term {
        let shape = pick(self.rng, &[Shape::List, Shape::Cons, Shape::Tuple, Shape::Compound("f")]);
        let count = if shape == Shape::Cons { 2 } else { self.rng.usize(1..3) };
        let count = count + usize::from(self.program.game && self.one_in(3));
        Term::Structure(shape, (0..count).map(|_| part(self)).collect())
    }

    fn argument(&mut self) -> Term {
        match self.rng.u32(..30) {
            0 | 1 => self.structure(Self::argument),
            2..5 => self.expression(2),
            5 => {
                let piece = |me: &mut Self| match me.operand() {
                    Term::Constant(_) => Term::Constant(pick(me.rng, &["a", "{", " "]).into()),
                    hole => hole,
                };
                Term::Template((0..self.rng.usize(1..4)).map(|_| piece(self)).collect())
            }
            _ => self.operand(),
        }
    }

    fn expression(&mut self, depth: u32) -> Term {
        if self.program.game && depth > 0 && self.one_in(3) {
            return self.application(depth);
        }
        match self.rng.u32(..if depth == 0 { 1 } else { 7 }) {
            0..4 => self.operand(),
            4 => Term::Arithmetic(pick(self.rng, &UNARY), vec![self.expression(depth - 1)]),
            _ => {
                let operands = vec![self.expression(depth - 1), self.expression(depth - 1)];
                Term::Arithmetic(pick(self.rng, &BINARY), operands)
            }
        }
    }

    fn operand(&mut self) -> Term {
        if self.head.timed && !self.in_goal && self.one_in(10) {
            Term::Tick
        } else if self.bound.is_empty() || self.one_in(6) {
            self.constant()
        } else {
            Term::Variable(pick(self.rng, &self.bound))
        }
    }

    fn constant(&mut self) -> Term {
        Term::Constant(pick(self.rng, &self.program.domain))
    }
}
