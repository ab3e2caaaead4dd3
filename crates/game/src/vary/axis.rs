//! One fact as it is written, with the argument that varies.

use crate::lang::World;
use crate::term::{self, Span, Term, TermKind};
use crate::{Diagnostic, Error, Result, Source, Value};

/// The most values for one fact.
const MAX_VALUES: usize = 1_000;

const USAGE: &str = "write a fact with one range of integers or one list, such as \
    `cost(fireball, 1..9)` or `odds(crit, [0.1, 0.25])`";

#[derive(Clone, Debug)]
pub struct Axis {
    pub name: String,
    source: Source,
    atom: Term,
    /// In the order written.
    args: Vec<Argument>,
    pub values: Vec<Value>,
}

#[derive(Clone, Debug)]
struct Argument {
    column: Option<String>,
    /// The place of its value.
    span: Span,
    role: Role,
}

/// What is written for a column.
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Given(Value),
    /// `_`, or nothing.
    Stays,
    Varies,
}

impl std::str::FromStr for Axis {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let wrong =
            |why: &str| Diagnostic::error(format!("cannot vary `{text}`: {why}")).help(USAGE);
        let range = text.match_indices("..").find_map(|(at, _)| range_at(text, at));
        let source = Source::new("<vary>", text);
        let readable = Source::new("<vary>", range.as_ref().map_or(text, |range| &range.0));
        let term = term::read_goal(&readable).map_err(|_| wrong("it is not such a fact"))?;
        let atom = match &term.kind {
            TermKind::Timed(atom, tick) if matches!(tick.kind, TermKind::Int(0)) => atom,
            _ => &term,
        };
        let (name, written) = atom.as_atom().ok_or_else(|| wrong("it is not such a fact"))?;
        let (mut args, mut values) = (Vec::new(), Vec::new());
        for arg in written {
            let (column, arg) = match &arg.kind {
                TermKind::Operator(":", sides) => {
                    (sides[0].as_symbol().map(str::to_owned), &sides[1])
                }
                _ => (None, arg),
            };
            let varied = match (&arg.kind, &range) {
                (TermKind::Variable(_), Some((_, low, high)))
                    if source.slice(arg.span).contains("..") =>
                {
                    Some((*low..=*high).take(MAX_VALUES + 1).map(Value::Int).collect())
                }
                (TermKind::List(..), None) => arg.to_value(&source)?.as_list().map(<[_]>::to_vec),
                _ => None,
            };
            let role = match &arg.kind {
                _ if varied.is_some() => Role::Varies,
                TermKind::Variable(name) if name == "_" => Role::Stays,
                _ => Role::Given((arg.to_value(&source)).map_err(|_| {
                    wrong("its other arguments must be plain values, or `_` for those that stay")
                })?),
            };
            args.push(Argument { column, span: arg.span, role });
            values.extend(varied);
        }
        match <[Vec<Value>; 1]>::try_from(values) {
            Err(_) => Err(wrong("exactly one argument has to vary").into()),
            Ok([values]) if values.is_empty() => Err(wrong("it has no values").into()),
            Ok([values]) if values.len() > MAX_VALUES => {
                Err(Error::limit(format!("`{text}` is beyond the limit of {MAX_VALUES} values")))
            }
            Ok([values]) => {
                Ok(Self { name: name.to_owned(), source, atom: atom.clone(), args, values })
            }
        }
    }
}

/// The text with a variable in place of the range whose `..` is at `at`, and the range's ends.
/// The variable is as long as the range, so that every place is also one in the text as typed.
fn range_at(text: &str, at: usize) -> Option<(String, i64, i64)> {
    let in_number = |c: char| c.is_ascii_digit() || c == '-' || c == ' ';
    let (before, after) = (&text[..at], text[at + 2..].trim_start_matches('='));
    let (head, tail) = (before.trim_end_matches(in_number), after.trim_start_matches(in_number));
    let [low, high] = [&before[head.len()..], &after[..after.len() - tail.len()]];
    let written = text[head.len()..text.len() - tail.len()].trim();
    let start = text.len() - text[head.len()..].trim_start().len();
    let mut readable = text.to_owned();
    readable.replace_range(start..start + written.len(), &"V".repeat(written.len()));
    Some((readable, low.trim().parse().ok()?, high.trim().parse().ok()?))
}

impl Axis {
    /// The fact with one value in it, without the names of its columns.
    pub fn fact(&self, value: &Value) -> Value {
        let args = self.args.iter().map(|arg| match &arg.role {
            Role::Given(own) => own.clone(),
            Role::Stays => "_".into(),
            Role::Varies => value.clone(),
        });
        Value::compound(&self.name, args)
    }

    /// The fact as it was written, with some text for the argument that varies.
    pub fn spelt(&self, varied: &str) -> String {
        let args = Vec::from_iter(self.args.iter().map(|Argument { column, role, .. }| {
            let column =
                column.as_ref().map(|it| format!("{}: ", Value::from(&**it))).unwrap_or_default();
            match role {
                Role::Given(value) => format!("{column}{value}"),
                Role::Stays => column + "_",
                Role::Varies => column + varied,
            }
        }));
        format!("{}({})", Value::from(&*self.name), args.join(", "))
    }

    /// The text of this axis with only one of its values.
    pub fn pinned(&self, value: &Value) -> String {
        // Only beside a range is a list a plain value.
        let is_list =
            |arg: &Argument| matches!(&arg.role, Role::Given(it) if it.as_list().is_some());
        self.spelt(&match self.args.iter().any(is_list) {
            true => format!("{value}..{value}"),
            false => format!("[{value}]"),
        })
    }

    /// A name for what varies: `target`, `cost(fireball)`, `card(smithy, cost)` or `card(smithy, ?, _)`.
    pub fn knob(&self) -> String {
        let text = self.spelt("?");
        let bare = text.strip_suffix("(?)").map(str::to_owned);
        bare.or(text.strip_suffix(", ?)").map(|rest| format!("{rest})")))
            .unwrap_or_else(|| text.replace(": ?", ""))
    }

    /// What is written for each column of the relation.
    pub fn columns(&self, world: &World) -> Result<Vec<Role>> {
        let mut atom = self.atom.clone();
        world.program().arrange_columns(&self.source, &mut atom)?;
        let role = |it: &Term| {
            self.args.iter().find(|arg| arg.span == it.span).map(|arg| arg.role.clone())
        };
        Ok(atom.children().map(|it| role(it).unwrap_or(Role::Stays)).collect())
    }
}
