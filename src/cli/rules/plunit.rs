//! Goals and their answers as SWI-Prolog unit tests, to run against one's own Prolog.

use crate::export::spell;
use crate::lang::Predicate;
use crate::output::Rows;
use crate::term::{self, Term, TermKind};
use crate::{Diagnostic, Result, Source, Value};
use std::io::Write;

pub(super) const OPENING: &str = r"% Load your own program and this file, then call run_tests:
%   swipl -g run_tests -t halt program.pl tests.pl

:- begin_tests(ludolog).

% Answers are compared as sets, and 2 is taken for 2.0.
canonical(Answers, Set) :- maplist(by_value, Answers, Plain), sort(Plain, Set).

by_value(X, Y) :- float(X), X =:= truncate(X), !, Y is truncate(X).
by_value(X, Y) :- is_list(X), !, maplist(by_value, X, Y).
by_value(X, X).
";

pub(super) const CLOSING: &str = "\n:- end_tests(ludolog).\n";

/// Writes the test for one goal, or nothing if Prolog cannot say it. `hosts` are the predicates
/// that no relation hides.
pub(super) fn test(
    out: &mut impl Write,
    number: usize,
    goal: &Source,
    hosts: &[Predicate],
    mut rows: Rows,
) -> Result<()> {
    let written = Translator { source: goal, hosts }.literal(&term::read_goal(goal)?)?;
    let name = prolog(&format!("{number}: {}", goal.text().trim()).into());
    let variables = rows.variables().join(", ");
    let [all, found, expected] = ["All", "Found", "Expected"].map(|name| unused(name, goal));
    writeln!(out, "\ntest({name}, {found} == {expected}) :-")?;
    writeln!(out, "    findall([{variables}], {written}, {all}),")?;
    write!(out, "    canonical({all}, {found}),\n    canonical([")?;
    let mut separator = "";
    while let Some(row) = rows.next_row() {
        write!(out, "{separator}\n        {}", prolog(&Value::List(row.into())))?;
        separator = ",";
    }
    Ok(writeln!(out, "\n    ], {expected}).")?)
}

/// A variable's name that is not in the goal.
fn unused(name: &str, goal: &Source) -> String {
    let mut names = (0..).map(|marks| format!("{name}{}", "_".repeat(marks)));
    names.find(|name| !goal.text().contains(name)).expect("the goal is finite")
}

fn prolog(value: &Value) -> String {
    let mut bytes = Vec::new();
    spell::prolog(&mut bytes, value.into());
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Respells a goal in standard Prolog, with brackets around every operation.
struct Translator<'a> {
    source: &'a Source,
    hosts: &'a [Predicate],
}

type Text = Result<String, Diagnostic>;

/// The functions that Prolog evaluates only in `is` and in comparisons.
const FUNCTIONS: [&str; 7] = ["abs", "min", "max", "floor", "ceiling", "round", "sqrt"];

fn is_arithmetic(term: &Term) -> bool {
    match &term.kind {
        TermKind::Compound(name, _) => FUNCTIONS.contains(&name.as_str()),
        kind => matches!(kind, TermKind::Operator(..)),
    }
}

fn has_number(value: &Value) -> bool {
    match value {
        Value::List(items) => items.iter().any(has_number),
        _ => matches!(value, Value::Int(_) | Value::Float(_)),
    }
}

impl Translator<'_> {
    /// A host's result that is written as a number matches by value, which unification does not.
    /// So the call leaves it open, and it is compared afterwards.
    fn call(&self, name: &str, args: &[Term]) -> Text {
        let host = self.hosts.iter().find(|host| host.name() == name && host.arity() == args.len());
        let (mut spelt, mut checks) = (Vec::new(), String::new());
        for (at, arg) in args.iter().enumerate() {
            let mut text = self.argument(arg)?;
            if host.is_some_and(|host| !host.needs(at))
                && arg.to_value(self.source).is_ok_and(|value| has_number(&value))
            {
                let result = unused(&format!("Result{}", arg.span.start), self.source);
                checks += &format!(", canonical([{result}, {text}], [_])");
                text = result;
            }
            spelt.push(text);
        }
        let call = format!("{}({})", prolog(&name.into()), spelt.join(", "));
        Ok(if checks.is_empty() { call } else { format!("({call}{checks})") })
    }

    fn literal(&self, term: &Term) -> Text {
        let (sign, parts) = match &term.kind {
            TermKind::Operator(sign, parts) => (*sign, &parts[..]),
            TermKind::Compound(name, parts) if name == "not" && parts.len() == 1 => {
                ("!", &parts[..])
            }
            TermKind::Compound(name, args) => return self.call(name, args),
            _ => return self.data(term),
        };
        let sign = match (sign, parts) {
            ("!", [inner]) => return Ok(format!("(\\+ {})", self.literal(inner)?)),
            (",", _) => return Ok(format!("({})", self.each(parts, Self::literal, ", ")?)),
            (";", _) => return Ok(format!("({})", self.each(parts, Self::literal, " ; ")?)),
            ("=" | "is", [left, right]) if is_arithmetic(right) => {
                return Ok(format!("({} is {})", self.data(left)?, self.number(right)?));
            }
            ("is", _) => "=",
            ("!=", _) => "\\=",
            ("<=", _) => "=<",
            _ => sign,
        };
        let compares_numbers = ["<", "=<", ">", ">=", "=:=", "=\\="].contains(&sign);
        let side = if compares_numbers { Self::number } else { Self::data };
        Ok(format!("({})", self.each(parts, side, &format!(" {sign} "))?))
    }

    fn number(&self, term: &Term) -> Text {
        Ok(match &term.kind {
            TermKind::Operator(sign, sides) => match &sides[..] {
                [a, b] if *sign == "/" => {
                    format!("({} / float({}))", self.number(a)?, self.number(b)?)
                }
                [a, b] => format!("({} {sign} {})", self.number(a)?, self.number(b)?),
                _ => format!("{sign}({})", self.each(sides, Self::number, ", ")?),
            },
            TermKind::Compound(name, args) if is_arithmetic(term) => {
                format!("{name}({})", self.each(args, Self::number, ", ")?)
            }
            _ => self.data(term)?,
        })
    }

    fn data(&self, term: &Term) -> Text {
        let all = |terms| self.each(terms, Self::argument, ", ");
        Ok(match &term.kind {
            TermKind::Variable(name) => name.clone(),
            TermKind::List(items, None) => format!("[{}]", all(items)?),
            TermKind::List(items, Some(tail)) => {
                format!("[{} | {}]", all(items)?, self.data(tail)?)
            }
            TermKind::Tuple(parts) => format!("tuple({})", all(parts)?),
            TermKind::Compound(name, args) => {
                format!("{}({})", prolog(&(&**name).into()), all(args)?)
            }
            _ => prolog(&term.to_value(self.source).map_err(|_| self.foreign(term))?),
        })
    }

    fn argument(&self, term: &Term) -> Text {
        if is_arithmetic(term) { Err(self.foreign(term)) } else { self.data(term) }
    }

    fn each(&self, terms: &[Term], spell: fn(&Self, &Term) -> Text, between: &str) -> Text {
        Ok(terms.iter().map(|term| spell(self, term)).collect::<Result<Vec<_>, _>>()?.join(between))
    }

    fn foreign(&self, term: &Term) -> Diagnostic {
        let error = self.source.error(term.span, "Prolog cannot say this, so it cannot be a test");
        error.help("leave out ticks, aggregates and templates, and keep arithmetic to `X is E`")
    }
}
