//! Writes trees in the rule language.

use super::tree::{Literal, Program, Relation, Role, Rule, Shape, Term, Type};
use fastrand::Rng;
use ludolog::Value;
use std::fmt::{self, Display};

fn listed(terms: &[Term]) -> String {
    terms.iter().map(Term::to_string).collect::<Vec<_>>().join(", ")
}

/// A value in which no symbol can be taken for the tick.
fn constant(value: &Value) -> String {
    let all = |parts: &[Value]| Vec::from_iter(parts.iter().map(constant)).join(", ");
    match value {
        Value::Symbol(symbol) if &**symbol == "n" => "'n'".into(),
        Value::List(items) => format!("[{}]", all(items)),
        Value::Tuple(parts) => format!("<{}>", all(parts)),
        Value::Compound(name, args) => format!("{name}({})", all(args)),
        _ => value.to_string(),
    }
}

fn bracketed(items: String) -> String {
    if items.is_empty() { items } else { format!("({items})") }
}

fn tick(lag: u64) -> String {
    if lag == 0 { "n".to_owned() } else { format!("n-{lag}") }
}

fn column(relation: &Relation, at: usize) -> String {
    let kind = match relation.types[at] {
        Type::Range => "0..1".to_owned(),
        Type::Wide => "-2..1073741824".to_owned(),
        Type::OneOf => "[0, 2, a]".to_owned(),
        other => format!("{other:?}").to_lowercase(),
    };
    let before = if relation.key == Some(at) { " -> " } else { ", " };
    let default = relation.default.as_ref().filter(|_| at + 1 == relation.arity);
    let kind = kind + &default.map(|value| format!(" = {}", constant(value))).unwrap_or_default();
    format!(
        "{}c{at}of{}: {kind}",
        if at == 0 && relation.key != Some(0) { "" } else { before },
        relation.arity
    )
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
            Term::Constant(value) => write!(f, "{}", constant(value)),
            Term::Tick => write!(f, "n"),
            Term::Structure(Shape::List, parts) => write!(f, "[{}]", listed(parts)),
            Term::Structure(Shape::Cons, parts) => {
                let (tail, items) = parts.split_last().unwrap();
                write!(f, "[{} | {tail}]", listed(items))
            }
            Term::Structure(Shape::Tuple, parts) => write!(f, "<{}>", listed(parts)),
            Term::Structure(Shape::Compound(name), parts) => write!(f, "{name}({})", listed(parts)),
            Term::Arithmetic(name, operands) => match (self.priority(), &operands[..]) {
                (0, _) => write!(f, "{name}({})", listed(operands)),
                (200, [a, b]) => write!(f, "{} ** {}", within(a, 0), within(b, 0)),
                (most, [a, b]) => write!(f, "{} {name} {}", within(a, most), within(b, most - 1)),
                _ => write!(f, "- {}", within(&operands[0], 0)),
            },
            Term::Apply(id, lag, args) => {
                write!(f, "\u{1}{id} {lag}\u{1}{}", bracketed(listed(args)))
            }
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
        let mut declared: Vec<_> =
            (0..self.relations.len()).filter_map(|id| self.declaration(id)).collect();
        let libraries = ["math", "lists", "text", "random"].into_iter().filter(|_| self.game);
        declared.extend(libraries.map(|name| format!(":- include(library({name})).")));
        let mut order: Vec<_> = (0..self.rules.len()).collect();
        rng.shuffle(&mut declared);
        rng.shuffle(&mut order);
        let lines: String = order.iter().map(|&at| self.clause(&self.rules[at], rng)).collect();
        (format!("{}\n{lines}", declared.join(" ")), order)
    }

    fn declaration(&self, id: usize) -> Option<String> {
        let (relation, name) = (&self.relations[id], self.atom(id, "n", &[]));
        let columns = bracketed((0..relation.types.len()).map(|at| column(relation, at)).collect());
        Some(match relation.role {
            Role::Function | Role::Constraint => return None,
            Role::State => format!(":- state {}{columns}.", relation.name),
            Role::Called(given) => {
                let mode = |at| if at < given { "+" } else { "-" }.to_owned();
                format!(
                    ":- mode {}.",
                    self.atom(id, "n", &Vec::from_iter((0..relation.arity).map(mode)))
                )
            }
            _ if columns.is_empty() => format!(":- dynamic {name}/{}.", relation.arity),
            _ => format!(":- relation {name}{columns}."),
        })
    }

    /// A term alone does not know its functions' names, so it prints their numbers between marks.
    fn named(&self, text: &str) -> String {
        let name = |(at, piece): (usize, &str)| match piece.split_once(' ').filter(|_| at % 2 == 1)
        {
            Some((id, lag)) => self.atom(id.parse().unwrap(), &tick(lag.parse().unwrap()), &[]),
            None => piece.to_owned(),
        };
        text.split('\u{1}').enumerate().map(name).collect()
    }

    pub fn atom(&self, relation: usize, tick: &str, args: &[String]) -> String {
        let relation = &self.relations[relation];
        let tick = if relation.timed { format!("[{tick}]") } else { String::new() };
        let args = if args.is_empty() { String::new() } else { format!("({})", args.join(", ")) };
        format!("{}{tick}{args}", relation.name)
    }

    /// Now and then, gives the arguments of a declared relation their columns' names, in any order,
    /// and leaves out a `_` or a default.
    fn label(&self, id: usize, args: &mut Vec<String>, left_out: &str, rng: &mut Rng) {
        if self.relations[id].types.is_empty() || args.is_empty() || rng.u32(..3) > 0 {
            return;
        }
        let (first, last) = (rng.usize(..args.len()), self.relations[id].arity - 1);
        let rest = args.split_off(first).into_iter().zip(first..);
        let needed = |(arg, at): &(String, usize)| {
            *at == first || arg != left_out || (arg != "_" && *at != last)
        };
        let mut named = Vec::from_iter(
            rest.filter(needed).map(|(arg, at)| format!("c{at}of{}: {arg}", last + 1)),
        );
        rng.shuffle(&mut named);
        args.append(&mut named);
    }

    fn clause(&self, rule: &Rule, rng: &mut Rng) -> String {
        let mut args: Vec<_> = rule.args.iter().map(Term::to_string).collect();
        if let Some((column, best)) = self.relations[rule.relation].mark.filter(|_| rule.marked) {
            args[column] = format!("#{best}({})", args[column]);
        }
        let tick = rule.only_at.map_or("n".to_owned(), |tick| tick.to_string());
        let role = self.relations[rule.relation].role;
        let value = args.pop_if(|_| role == Role::Function).map(|value| format!(" := {value}"));
        let amount = rule.sign.map(|sign| format!(" {sign}= {}", args.pop().unwrap()));
        let default = self.relations[rule.relation].default.as_ref().map(constant);
        let left_out = if rule.removes { "_" } else { default.as_deref().unwrap_or_default() };
        self.label(rule.relation, &mut args, left_out, rng);
        let (not, atom) =
            (if rule.removes { "!" } else { "" }, self.atom(rule.relation, &tick, &args));
        let head = self.named(&format!("{not}{atom}{}", value.or(amount).unwrap_or_default()));
        match &rule.body[..] {
            body if role == Role::Constraint => format!(":- never {}.\n", self.body(body, rng)),
            [] => format!("{head}.\n"),
            // A rule for one tick may read that tick by its number.
            body if rule.only_at.is_some() && self.game => {
                format!(
                    "{head} :- {}.\n",
                    self.body(body, rng).replace("[n]", &format!("[{tick}]"))
                )
            }
            body => format!("{head} :- {}.\n", self.body(body, rng)),
        }
    }

    pub fn body(&self, body: &[Literal], rng: &mut Rng) -> String {
        let mut parts: Vec<_> = body.iter().map(|literal| self.literal(literal, rng)).collect();
        rng.shuffle(&mut parts);
        self.named(&parts.join(", "))
    }

    fn literal(&self, literal: &Literal, rng: &mut Rng) -> String {
        let not = ["!", "not ", "\\+ "][rng.usize(..3)];
        match literal {
            Literal::Atom { relation, lag, args } => {
                let mut args = args.iter().map(Term::to_string).collect();
                self.label(*relation, &mut args, "_", rng);
                self.atom(*relation, &tick(*lag), &args)
            }
            Literal::Lookup(..) => unreachable!("only the search makes one"),
            Literal::Call(name, args) => format!("{name}({})", listed(args)),
            Literal::Equal(a, b) if rng.bool() => format!("{b} = {a}"),
            Literal::Equal(a, b) => format!("{a} {} {b}", ["=", "is"][rng.usize(..2)]),
            Literal::Compare(sign, a, b) => format!("{a} {sign} {b}"),
            Literal::Not(inner) if matches!(**inner, Literal::Atom { .. } | Literal::Call(..)) => {
                format!("{not}{}", self.literal(inner, rng))
            }
            Literal::Not(inner) => format!("{not}({})", self.literal(inner, rng)),
            Literal::Never(body) => match &body[..] {
                [condition @ .., Literal::Not(test)] if self.game && !condition.is_empty() => {
                    format!("forall(({}), {})", self.body(condition, rng), self.literal(test, rng))
                }
                _ => format!("{not}({})", self.body(body, rng)),
            },
            Literal::If(_, bodies) => {
                let [condition, then, otherwise] =
                    bodies.each_ref().map(|body| self.body(body, rng));
                format!("({condition} -> {then} ; {otherwise})")
            }
            Literal::Choice(choices) => {
                let mut parts: Vec<_> = choices.iter().map(|body| self.body(body, rng)).collect();
                rng.shuffle(&mut parts);
                format!("({})", parts.join(" ; "))
            }
            Literal::Aggregate { result, function, value, body } => {
                let (function, value) = match (function.strip_suffix(" by"), value) {
                    (Some(name), Some(Term::Structure(_, pair))) => {
                        (name, format!("{} by {} ", pair[0], pair[1]))
                    }
                    _ => (
                        *function,
                        value.as_ref().map_or(String::new(), |value| format!("{value} ")),
                    ),
                };
                format!("{result} = {function} {value}: {{ {} }}", self.body(body, rng))
            }
        }
    }
}
