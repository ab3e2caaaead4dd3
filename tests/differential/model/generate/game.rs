//! Random programs with state, declarations, calls, constraints and the libraries.

use super::{NAMES, Writer, domain, pick, row, width};
use crate::model::tree::{
    Edit, LINE, Literal, Program, Relation, Role, Rule, Shape, Term, Type, Variable,
};
use fastrand::Rng;
use ludolog::Value::Int;

pub const BY: [&str; 3] = ["min by", "max by", "list by"];
pub const MATH: [(&str, usize); 19] = [
    ("exp", 1),
    ("log", 1),
    ("sin", 1),
    ("cos", 1),
    ("atan2", 2),
    ("hypot", 2),
    ("sign", 1),
    ("float", 1),
    ("truncate", 1),
    ("bit_not", 1),
    ("bit_count", 1),
    ("bit_and", 2),
    ("bit_or", 2),
    ("bit_xor", 2),
    ("gcd", 2),
    ("pow", 2),
    ("shift_left", 2),
    ("shift_right", 2),
    ("clamp", 3),
];
const FUNCTIONS: [&str; 8] = ["g", "h", "u", "v", "w", "last", "exp", "mode"];
const TYPES: [Type; 14] = [
    Type::Any,
    Type::Any,
    Type::Any,
    Type::Any,
    Type::Any,
    Type::Any,
    Type::Int,
    Type::Float,
    Type::Number,
    Type::Range,
    Type::OneOf,
    Type::Count,
    Type::Wide,
    Type::Symbol,
];
/// Compiled ticks have instructions for the integers from -2^30 to 2^30 - 1. These lead out of those
/// and back, and give a division its signs.
const EDGES: [i64; 8] = [(1 << 30) - 1, 1 << 30, -(1 << 30), -(1 << 30) - 1, -1, -1, -2, 3];

/// As [`super::program`], with every form of the language. It may break its own constraints.
pub fn game(rng: &mut Rng, ticks: u64) -> Program {
    let mut program = Program { domain: domain(rng), game: true, ..Program::default() };
    if program.domain.len() < 5 && rng.bool() {
        program.domain.push(Int(pick(rng, &EDGES)));
    }
    let (levels, first_timed) = (rng.usize(3..6), rng.usize(1..3));
    for level in 0..levels {
        for mut relation in shapes(rng, level, ticks > 0 && level >= first_timed) {
            let names = if relation.role == Role::Function { &FUNCTIONS[..] } else { &NAMES };
            let taken = |name| {
                program.relations.iter().any(|r| (r.name, r.arity) == (name, relation.arity))
            };
            let free = Vec::from_iter(names.iter().copied().filter(|&name| !taken(name)));
            if !free.is_empty() {
                relation.name = pick(rng, &free);
                program.relations.push(relation);
            }
        }
    }
    for (id, relation) in program.relations.clone().into_iter().enumerate() {
        let most = if relation.level == 0 { 3 + 5 * relation.arity } else { 4 };
        let mut stated = Vec::new();
        for _ in 0..rng.usize(..most) {
            let (tick, row) = (relation.timed.then(|| rng.u64(..ticks)), row(rng, &program, id));
            if !stated.contains(&(tick, relation.key_of(&row).to_vec())) {
                stated.push((tick, relation.key_of(&row).to_vec()));
                program.rules.push(Rule::fact(id, tick, row));
            }
        }
        for _ in 0..if relation.level == 0 { 0 } else { rng.usize(1..3) } {
            let mut writer = Writer::new(rng, &program, relation.clone());
            let plain = relation.role == Role::Function && writer.one_in(3);
            program.rules.push(if plain { writer.formula(id) } else { writer.rule(id) });
            if plain {
                program.rules.retain(|rule| rule.relation != id || rule.row().is_none());
                break;
            }
        }
        for _ in 0..if relation.role == Role::State { rng.usize(..4) } else { 0 } {
            if rng.bool() {
                program.rules.push(Writer::new(rng, &program, relation.clone()).removal(id));
            }
            let counts = relation.value_type().is_some_and(|kind| kind != Type::Symbol);
            for _ in 0..if counts { rng.usize(..3) } else { 0 } {
                program.rules.push(Writer::new(rng, &program, relation.clone()).addition(id));
            }
            let (tick, row) = (rng.u64(..ticks), row(rng, &program, id));
            let key = relation.key_of(&row).to_vec();
            program.edits.push(Edit { tick, relation: id, key, row: rng.bool().then_some(row) });
        }
    }
    join_a_state(rng, &mut program, levels);
    if rng.u32(..3) == 0 {
        constrain(rng, &mut program, levels + 1);
    }
    program
}

/// The relations of one level, yet to be named.
fn shapes(rng: &mut Rng, level: usize, timed: bool) -> Vec<Relation> {
    let arity = width(rng, &[1, 2, 2, 2, 3]);
    let plain = Relation { arity, level, timed, ..Relation::default() };
    let types = (0..arity).map(|_| pick(rng, &TYPES)).collect();
    let (declared, key) = (Relation { types, ..plain.clone() }, Some(rng.usize(..arity)));
    let called = Relation { role: Role::Called(rng.usize(1..=arity.min(2))), ..plain.clone() };
    let function = Relation { role: Role::Function, ..plain.clone() };
    let other = Relation { arity: rng.usize(..3), ..plain.clone() };
    let mut shapes = match rng.u32(..if timed { 20 } else { 10 }) {
        _ if level == 0 => vec![
            Relation { arity: 2, ..plain },
            other,
            Relation { key: key.filter(|_| rng.bool()), ..declared },
        ],
        0 => vec![declared, other],
        1 => vec![Relation { key, ..declared }],
        2 => vec![Relation { role: Role::Layered, ..plain }],
        3 => vec![called],
        4 => vec![called, other],
        5 | 6 => vec![function],
        7 | 8 => [called, Relation { arity: 2, ..function }]
            .map(|shape| Relation { descends: true, ..shape })
            .into(),
        9 => {
            let marked =
                Relation { arity: 2, mark: Some((1, pick(rng, &["min", "max"]))), ..plain };
            let keyed =
                Relation { types: vec![Type::Any, Type::Number], key: Some(1), ..marked.clone() };
            if rng.bool() {
                vec![keyed]
            } else {
                vec![Relation { role: Role::Called(1), ..marked.clone() }, marked]
            }
        }
        10 => vec![Relation { role: Role::State, ..other }],
        11 if rng.bool() => vec![Relation { role: Role::State, ..plain }],
        11 => vec![Relation { role: Role::State, ..declared }],
        12..16 => vec![Relation { role: Role::State, key, ..declared }],
        _ => {
            let mut counter = Relation { role: Role::State, key: Some(arity - 1), ..declared };
            counter.types[arity - 1] =
                pick(rng, &[Type::Count, Type::Count, Type::Int, Type::Float, Type::Any]);
            vec![counter]
        }
    };
    for shape in shapes.iter_mut().filter(|shape| shape.value_type() != Some(Type::Count)) {
        shape.default =
            shape.value_type().filter(|_| rng.u32(..3) == 0).and_then(|kind| kind.admit(&Int(2)));
    }
    for state in shapes.iter_mut().filter(|shape| shape.role == Role::State) {
        state.types.resize(state.arity, Type::Any);
    }
    shapes
}

/// Adds a relation whose rules join one state with itself, as a line of discs does, and read nothing
/// else that changes. Compiled ticks then join only that state's new rows.
fn join_a_state(rng: &mut Rng, program: &mut Program, level: usize) {
    let is_board = |it: &Relation| it.role == Role::State && it.arity > 0 && it.key != Some(0);
    let Some(state) = program.relations.iter().position(is_board) else { return };
    let head =
        Relation { name: LINE, arity: rng.usize(..3), level, timed: true, ..Relation::default() };
    for _ in 0..rng.usize(1..3) {
        let rule = Writer::new(rng, program, head.clone()).line(program.relations.len(), state);
        program.rules.push(rule);
    }
    program.relations.push(head);
}

fn constrain(rng: &mut Rng, program: &mut Program, level: usize) {
    let listed = (0..program.relations.len()).filter(|&id| program.relations[id].is_listed());
    let listed = Vec::from_iter(listed);
    if listed.is_empty() {
        return;
    }
    let relation = pick(rng, &listed);
    let Relation { timed, arity, .. } = program.relations[relation];
    let head =
        Relation { name: "never", level, timed, role: Role::Constraint, ..Relation::default() };
    let mut writer = Writer::new(rng, program, head.clone());
    let body =
        vec![Literal::Atom { relation, lag: 0, args: writer.patterns(arity) }, writer.literal()];
    program.rules.push(Rule { relation: program.relations.len(), body, ..Rule::default() });
    program.relations.push(head);
}

impl Writer<'_> {
    /// The first arguments of the head, if the body depends on them, and what keeps calls finite.
    pub(super) fn opening(&mut self) -> (Vec<Term>, Vec<Literal>) {
        if self.head.role == Role::Layered {
            self.rank = Some(Term::Constant(Int(self.rng.i64(0..3))));
            return (Vec::from_iter(self.rank.clone()), Vec::new());
        }
        let (mut given, mut guards) = (Vec::new(), Vec::new());
        for at in 0..self.head.given().unwrap_or(0) {
            let counts = self.head.descends && at == 0;
            given.push(if !counts && self.one_in(6) { self.constant() } else { self.fresh(true) });
            let values =
                if counts { (0..4).map(Int).collect() } else { self.program.domain.clone() };
            let list =
                Term::Structure(Shape::List, values.into_iter().map(Term::Constant).collect());
            guards.push(Literal::Call("member", vec![given[at].clone(), list]));
        }
        self.rank = given.first().filter(|_| self.head.descends).cloned();
        (given, guards)
    }

    /// Puts the given arguments in a head, and replaces the constants that its columns refuse.
    pub(super) fn fit(&mut self, args: &mut [Term], given: Vec<Term>) {
        args[..given.len()].clone_from_slice(&given);
        for (arg, &kind) in args.iter_mut().zip(&self.head.types) {
            let refused = match &*arg {
                Term::Constant(value) => kind.admit(value).is_none(),
                Term::Structure(..) => kind != Type::Any,
                Term::Template(_) => !matches!(kind, Type::Any | Type::Symbol),
                Term::Arithmetic(..) | Term::Tick => kind == Type::Symbol,
                _ => false,
            };
            if refused {
                *arg = Term::Constant(kind.sample());
            }
        }
    }

    pub(super) fn phase(&self) -> i64 {
        if let Some(Term::Constant(Int(phase))) = self.rank { phase } else { 0 }
    }

    /// A relation, or a function, that this rule may read so many ticks back.
    pub(super) fn readable(&mut self, lag: u64, positive: bool, function: bool) -> Option<usize> {
        let head = &self.head;
        let recurs = head.mark.is_none() && head.key.is_none() && head.role != Role::Function;
        let own_level =
            (positive && recurs) || (head.descends && self.rank.is_some()) || self.phase() > 0;
        let fits = |other: &Relation| match lag {
            _ if other.role == Role::Constraint => false,
            _ if (other.role == Role::Function) != function
                && !(function && other.timed && other.value_type().is_some()) =>
            {
                false
            }
            _ if other.timed && !head.timed => false,
            0 => other.level < head.level || (other.level == head.level && own_level),
            _ => {
                other.timed
                    && (other.given().is_none()
                        || head.given().is_none()
                        || other.level < head.level)
            }
        };
        let fitting = Vec::from_iter(
            (0..self.program.relations.len()).filter(|&id| fits(&self.program.relations[id])),
        );
        (!fitting.is_empty()).then(|| pick(self.rng, &fitting))
    }

    /// The arguments that a call gives. With `nearer`, or now and then, it counts down.
    pub(super) fn inputs(&mut self, id: usize, nearer: bool) -> Vec<Term> {
        let callee = &self.program.relations[id];
        let mut args: Vec<_> = (0..callee.given().unwrap_or(0)).map(|_| self.operand()).collect();
        if let Some(rank) =
            self.rank.clone().filter(|_| callee.descends && callee.level == self.head.level)
        {
            let less = Term::Arithmetic("-", vec![rank.clone(), Term::Constant(Int(1))]);
            args[0] = if nearer || self.head.role == Role::Function || self.rng.bool() {
                less
            } else {
                rank
            };
        }
        args
    }

    /// A use of one of the program's functions, or of the library's.
    pub(super) fn application(&mut self, depth: u32) -> Term {
        let lag = u64::from(self.head.timed && !self.in_goal && self.one_in(5));
        match self.readable(lag, false, true).filter(|_| !self.one_in(4)) {
            Some(id) if let Some(key) = self.program.relations[id].key => {
                Term::Apply(id, lag, (0..key).map(|_| self.operand()).collect())
            }
            Some(id) => Term::Apply(id, lag, self.inputs(id, true)),
            None => {
                let is_hidden = |name| self.program.relations.iter().any(|it| it.name == name);
                let visible = Vec::from_iter(MATH.into_iter().filter(|it| !is_hidden(it.0)));
                let (name, arity) = pick(self.rng, &visible);
                Term::Arithmetic(name, (0..arity).map(|_| self.expression(depth - 1)).collect())
            }
        }
    }

    /// An if-then-else that gives one new variable a value, or a `forall`.
    pub(super) fn conditional(&mut self) -> Literal {
        if self.one_in(3) {
            return self.group(|me| Literal::Never([me.body(1), vec![me.negation()]].concat()));
        }
        let (outer, result) = (self.bound.len(), self.fresh(false));
        let first = Variable { depth: self.depth, number: self.next, anonymous: false };
        self.nesting += 1;
        let mut condition = vec![if self.one_in(3) { self.comparison() } else { self.atom(false) }];
        if self.one_in(3) {
            condition.push(self.negation());
        }
        let then = vec![Literal::Equal(result.clone(), self.expression(1))];
        self.bound.truncate(outer);
        let otherwise = vec![Literal::Equal(result.clone(), self.expression(1))];
        self.nesting -= 1;
        self.bound.extend(result.variables());
        Literal::If(first, [condition, then, otherwise])
    }

    /// A roll whose key is built on the spot, or a test by a range without end.
    pub(super) fn draw(&mut self) -> Literal {
        if self.one_in(3) {
            let (low, number) = (self.operand(), self.constant());
            return Literal::Call("between", vec![low, Term::Constant("inf".into()), number]);
        }
        let (key, sides) = (self.structure(Self::operand), Term::Constant(Int(self.rng.i64(1..4))));
        Literal::Call("random", vec![key, sides, self.result()])
    }

    /// A list of pairs of an item and its weight.
    pub(super) fn weighted(&mut self) -> Term {
        let count = self.rng.usize(1..4);
        let pair = |_| Term::Structure(Shape::Tuple, vec![self.operand(), self.operand()]);
        Term::Structure(Shape::List, (0..count).map(pair).collect())
    }

    fn line(mut self, relation: usize, state: usize) -> Rule {
        let atom = |relation, args| Literal::Atom { relation, lag: 0, args };
        let sum = |name, a, b| Term::Arithmetic(name, vec![a, b]);
        let types = &self.program.relations[state].types;
        let first = Vec::from_iter(types.iter().map(|_| self.fresh(true)));
        let mut steps = Vec::from([1, 1, -1, 2].map(|step| Term::Constant(Int(step))));
        let mut body = vec![atom(state, first.clone())];
        if self.rng.bool() {
            // The first relation is timeless, and has two columns.
            steps = vec![self.fresh(true), self.fresh(true)];
            body.push(atom(0, steps.clone()));
        }
        for _ in 0..self.rng.usize(1..3) {
            let beside = |(own, &kind): (&Term, &Type)| {
                let (own, step) = (own.clone(), pick(self.rng, &steps));
                match self.rng.u32(..if kind == Type::Symbol { 4 } else { 10 }) {
                    0..3 => own,
                    3 => self.fresh(true),
                    4 | 5 => sum("+", own, step),
                    6 | 7 => sum("-", own, step),
                    8 => sum(pick(self.rng, &["+", "-", "*"]), step, own),
                    _ => sum("+", own, sum("*", Term::Constant(Int(2)), step)),
                }
            };
            body.push(atom(state, first.iter().zip(types).map(beside).collect()));
        }
        let args =
            (0..self.head.arity).map(|_| Term::Variable(pick(self.rng, &self.bound))).collect();
        Rule { relation, args, body, ..Rule::default() }
    }

    /// A function without a body, which the engine may write out.
    fn formula(mut self, relation: usize) -> Rule {
        let mut args: Vec<_> = (1..self.head.arity).map(|_| self.fresh(true)).collect();
        let value = Term::Arithmetic(
            pick(self.rng, &["+", "-", "*", "max"]),
            vec![self.operand(), self.expression(1)],
        );
        args.push(value);
        Rule { relation, args, ..Rule::default() }
    }

    fn addition(mut self, relation: usize) -> Rule {
        let body = if self.one_in(6) { Vec::new() } else { self.body(3) };
        let mut args: Vec<_> = (0..self.head.arity).map(|_| self.operand()).collect();
        self.fit(&mut args, Vec::new());
        args[self.head.arity - 1] = match self.expression(1) {
            Term::Constant(_) => Term::Constant(Int(self.rng.i64(-1..3))),
            amount => amount,
        };
        let sign = Some(pick(self.rng, &["+", "+", "-"]));
        let only_at = self.one_in(6).then(|| self.rng.u64(..3));
        Rule { relation, only_at, args, sign, body, ..Rule::default() }
    }

    fn removal(mut self, relation: usize) -> Rule {
        // Like a write to a key, it may not read its own relation at this tick.
        self.head.key = Some(0);
        let body = self.body(2);
        let arity = self.head.arity;
        let arg = |at: usize| match self.rng.u32(..5) {
            0 | 1 => Term::Variable(Variable { depth: 0, number: (1 << 19) + at, anonymous: true }),
            _ => self.operand(),
        };
        let args = (0..arity).map(arg).collect();
        Rule { relation, args, removes: true, body, ..Rule::default() }
    }
}
