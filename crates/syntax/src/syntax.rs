//! What was written, with its places. Giving it a meaning is the caller's business.

use super::{Diagnostic, Source, Span, Value};

/// A piece of Prolog-style text: anything from a number to a whole clause.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Term {
    pub kind: TermKind,
    pub span: Span,
    /// The levels of terms below this one. The reader bounds it, so recursion over a term is safe.
    pub depth: usize,
}

#[derive(Clone, Debug)]
#[doc(hidden)]
pub enum TermKind {
    Int(i64),
    Float(f64),
    /// A symbol without quotes.
    Name(String),
    /// A symbol in quotes.
    Quoted(String),
    /// Double-quoted text with at least one `{X}` in it.
    Template(Vec<Piece>),
    Variable(String),
    /// The items, and the tail after `|`.
    List(Vec<Term>, Option<Box<Term>>),
    Tuple(Vec<Term>),
    Compound(String, Vec<Term>),
    /// An operator with its operands. `,` and `;` take any number, and a cut is `!` with none.
    /// A directive is `:-` with one. `#min` and `#max` count as operators.
    Operator(&'static str, Vec<Term>),
    /// `name[tick](args)`: the atom, then the tick.
    Timed(Box<Term>, Box<Term>),
    /// `sum E : { Body }`: the function, `E` and the body. `E by K` is an operator.
    Aggregate(&'static str, Option<Box<Term>>, Box<Term>),
}

/// A part of a template.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub enum Piece {
    Text(String),
    /// The name between braces.
    Hole(String),
}

impl Term {
    #[inline]
    pub fn new(kind: TermKind, span: Span) -> Self {
        let mut term = Self { kind, span, depth: 0 };
        term.depth = term.children().map(|child| child.depth + 1).max().unwrap_or(0);
        term
    }

    /// The terms directly inside this one, left to right.
    pub fn children(&self) -> impl Iterator<Item = &Term> {
        use TermKind::*;
        let (many, first, second): (&[Term], _, _) = match &self.kind {
            List(items, tail) => (items, tail.as_deref(), None),
            Tuple(args) | Compound(_, args) | Operator(_, args) => (args, None, None),
            Timed(atom, tick) => (&[], Some(&**atom), Some(&**tick)),
            Aggregate(_, value, body) => (&[], value.as_deref(), Some(&**body)),
            _ => (&[], None, None),
        };
        many.iter().chain(first).chain(second)
    }

    /// As [`Self::children`], to change them in ways that make the term no deeper than a value can be.
    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        use TermKind::*;
        let (many, first, second): (&mut [Term], _, _) = match &mut self.kind {
            List(items, tail) => (items, tail.as_deref_mut(), None),
            Tuple(args) | Compound(_, args) | Operator(_, args) => (args, None, None),
            Timed(atom, tick) => (&mut [], Some(&mut **atom), Some(&mut **tick)),
            Aggregate(_, value, body) => (&mut [], value.as_deref_mut(), Some(&mut **body)),
            _ => (&mut [], None, None),
        };
        many.iter_mut().chain(first).chain(second)
    }

    /// The term that spells a value, all of it at one place.
    pub fn of_value(value: &Value, span: Span) -> Self {
        let all = |values: &[Value]| values.iter().map(|v| Self::of_value(v, span)).collect();
        let kind = match value {
            Value::Int(int) => TermKind::Int(*int),
            Value::Float(float) => TermKind::Float(*float),
            Value::Symbol(text) => TermKind::Quoted(text.to_string()),
            Value::List(items) => TermKind::List(all(items), None),
            Value::Tuple(parts) => TermKind::Tuple(all(parts)),
            Value::Compound(name, args) => TermKind::Compound(name.to_string(), all(args)),
        };
        Self::new(kind, span)
    }

    /// The text of a symbol, quoted or not.
    #[inline]
    pub fn as_symbol(&self) -> Option<&str> {
        match &self.kind {
            TermKind::Name(text) | TermKind::Quoted(text) => Some(text),
            _ => None,
        }
    }

    /// The name and arguments of `name(args)` or of a bare `name`.
    #[inline]
    pub fn as_atom(&self) -> Option<(&str, &[Term])> {
        match &self.kind {
            TermKind::Compound(name, args) => Some((name, args)),
            _ => Some((self.as_symbol()?, &[])),
        }
    }

    /// The goal of a directive, `:- goal.`
    #[inline]
    pub fn as_directive(&self) -> Option<&Term> {
        match &self.kind {
            TermKind::Operator(":-", operands) if operands.len() == 1 => operands.first(),
            _ => None,
        }
    }

    /// The value that this spells, or an error at the first part that is not plain data.
    pub fn to_value(&self, source: &Source) -> Result<Value, Diagnostic> {
        let all =
            |terms: &[Term]| terms.iter().map(|t| t.to_value(source)).collect::<Result<_, _>>();
        Ok(match &self.kind {
            TermKind::Int(int) => Value::Int(*int),
            TermKind::Float(float) => Value::Float(*float),
            TermKind::Name(text) | TermKind::Quoted(text) => text.as_str().into(),
            TermKind::List(items, None) => Value::List(all(items)?),
            TermKind::Tuple(parts) => Value::Tuple(all(parts)?),
            TermKind::Compound(name, args) => Value::Compound(name.as_str().into(), all(args)?),
            TermKind::Variable(name) => {
                let error = source.error(self.span, format!("`{name}` is a variable, not a value"));
                return Err(error.help(format!("for a name, write `'{name}'` in quotes")));
            }
            _ => return Err(source.error(self.span, "expected a plain value here")),
        })
    }
}
