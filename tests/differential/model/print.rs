//! Writes trees in the rule language.

use super::tree::{Literal, Program, Rule, Shape, Term};
use fastrand::Rng;
use ludolog::Value;
use std::fmt::{self, Display};

fn listed(terms: &[Term]) -> String {
    terms.iter().map(Term::to_string).collect::<Vec<_>>().join(", ")
}

impl Term {
    /// Prolog's priority of its outermost operator.
    fn priority(&self) -> u32 {
        match self {
            Term::Arithmetic("+" | "-", operands) if operands.len() == 2 => 500,
            Term::Arithmetic("*" | "/" | "//" | "mod", _) => 400,
            Term::Arithmetic("**" | "-", _) => 200,
            _ => 0,
        }
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let within = |term: &Term, most| {
            if term.priority() > most { format!("({term})") } else { term.to_string() }
        };
        match self {
            Term::Variable(v) if v.anonymous => write!(f, "_"),
            Term::Variable(v) => write!(f, "{}{}", char::from(b'A' + v.depth), v.number),
            Term::Constant(value) if value.as_symbol() == Some("n") => write!(f, "'n'"),
            Term::Constant(value) => write!(f, "{value}"),
            Term::Tick => write!(f, "n"),
            Term::Structure(Shape::List, parts) => write!(f, "[{}]", listed(parts)),
            Term::Structure(Shape::Cons, parts) => write!(f, "[{} | {}]", parts[0], parts[1]),
            Term::Structure(Shape::Tuple, parts) => write!(f, "<{}>", listed(parts)),
            Term::Structure(Shape::Compound(name), parts) => write!(f, "{name}({})", listed(parts)),
            Term::Arithmetic(name, operands) => match (self.priority(), &operands[..]) {
                (0, _) => write!(f, "{name}({})", listed(operands)),
                (200, [a, b]) => write!(f, "{} ** {}", within(a, 0), within(b, 0)),
                (most, [a, b]) => write!(f, "{} {name} {}", within(a, most), within(b, most - 1)),
                _ => write!(f, "- {}", within(&operands[0], 0)),
            },
            Term::Template(pieces) => {
                let piece = |piece: &Term| match piece {
                    Term::Constant(Value::Symbol(text)) => text.replace('{', "{{"),
                    hole => format!("{{{hole}}}"),
                };
                write!(f, "\"{}\"", pieces.iter().map(piece).collect::<String>())
            }
        }
    }
}

impl Program {
    /// The text, in an order that `rng` picks, and for each line from the second its rule.
    pub fn text(&self, rng: &mut Rng) -> (String, Vec<usize>) {
        let mut declared: Vec<_> = (0..self.relations.len())
            .map(|id| format!("{}/{}", self.atom(id, "n", &[]), self.relations[id].arity))
            .collect();
        let mut order: Vec<_> = (0..self.rules.len()).collect();
        rng.shuffle(&mut declared);
        rng.shuffle(&mut order);
        let lines: String = order.iter().map(|&at| self.clause(&self.rules[at], rng)).collect();
        (format!(":- dynamic {}.\n{lines}", declared.join(", ")), order)
    }

    pub fn atom(&self, relation: usize, tick: &str, args: &[String]) -> String {
        let relation = &self.relations[relation];
        let tick = if relation.timed { format!("[{tick}]") } else { String::new() };
        let args = if args.is_empty() { String::new() } else { format!("({})", args.join(", ")) };
        format!("{}{tick}{args}", relation.name)
    }

    fn clause(&self, rule: &Rule, rng: &mut Rng) -> String {
        let mut args: Vec<_> = rule.args.iter().map(Term::to_string).collect();
        if let Some((column, best)) = self.relations[rule.relation].mark.filter(|_| rule.marked) {
            args[column] = format!("#{best}({})", args[column]);
        }
        let tick = rule.only_at.map_or("n".to_owned(), |tick| tick.to_string());
        let head = self.atom(rule.relation, &tick, &args);
        match &rule.body[..] {
            [] => format!("{head}.\n"),
            body => format!("{head} :- {}.\n", self.body(body, rng)),
        }
    }

    pub fn body(&self, body: &[Literal], rng: &mut Rng) -> String {
        let mut parts: Vec<_> = body.iter().map(|literal| self.literal(literal, rng)).collect();
        rng.shuffle(&mut parts);
        parts.join(", ")
    }

    fn literal(&self, literal: &Literal, rng: &mut Rng) -> String {
        let not = ["!", "not ", "\\+ "][rng.usize(..3)];
        match literal {
            Literal::Atom { relation, lag, args } => {
                let tick = if *lag == 0 { "n".to_owned() } else { format!("n-{lag}") };
                self.atom(*relation, &tick, &args.iter().map(Term::to_string).collect::<Vec<_>>())
            }
            Literal::Call(name, args) => format!("{name}({})", listed(args)),
            Literal::Equal(a, b) if rng.bool() => format!("{b} = {a}"),
            Literal::Equal(a, b) => format!("{a} {} {b}", ["=", "is"][rng.usize(..2)]),
            Literal::Compare(sign, a, b) => format!("{a} {sign} {b}"),
            Literal::Not(inner) if matches!(**inner, Literal::Atom { .. } | Literal::Call(..)) => {
                format!("{not}{}", self.literal(inner, rng))
            }
            Literal::Not(inner) => format!("{not}({})", self.literal(inner, rng)),
            Literal::Never(body) => format!("{not}({})", self.body(body, rng)),
            Literal::Choice(choices) => {
                let mut parts: Vec<_> = choices.iter().map(|body| self.body(body, rng)).collect();
                rng.shuffle(&mut parts);
                format!("({})", parts.join(" ; "))
            }
            Literal::Aggregate { result, function, value, body } => {
                let value = value.as_ref().map_or(String::new(), |value| format!("{value} "));
                format!("{result} = {function} {value}: {{ {} }}", self.body(body, rng))
            }
        }
    }
}
