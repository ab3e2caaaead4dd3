//! Programs as trees.

use ludolog::Value;
use std::collections::BTreeSet;

pub type Row = Vec<Value>;

/// A variable of the scope at `depth`, where 0 is the rule and each group goes one deeper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variable {
    pub depth: u8,
    pub number: usize,
    /// Whether it is written `_`.
    pub anonymous: bool,
}

#[derive(Clone, Debug)]
pub enum Term {
    Variable(Variable),
    Constant(Value),
    Tick,
    Structure(Shape, Vec<Term>),
    Arithmetic(&'static str, Vec<Term>),
    /// A constant piece is text, and any other is a hole.
    Template(Vec<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    List,
    /// `[Head | Tail]`
    Cons,
    Tuple,
    Compound(&'static str),
}

#[derive(Clone, Debug)]
pub enum Literal {
    /// `lag` is 0 for a timeless relation.
    Atom {
        relation: usize,
        lag: u64,
        args: Vec<Term>,
    },
    Call(&'static str, Vec<Term>),
    Equal(Term, Term),
    Compare(&'static str, Term, Term),
    /// The negation of one atom, call, equation or comparison.
    Not(Box<Literal>),
    /// The negation of a group.
    Never(Vec<Literal>),
    Choice(Vec<Vec<Literal>>),
    Aggregate {
        result: Term,
        function: &'static str,
        value: Option<Term>,
        body: Vec<Literal>,
    },
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub relation: usize,
    pub only_at: Option<u64>,
    pub args: Vec<Term>,
    /// Whether the relation's mark is written in this head.
    pub marked: bool,
    pub body: Vec<Literal>,
}

#[derive(Clone, Debug)]
pub struct Relation {
    pub name: &'static str,
    pub arity: usize,
    /// It reads no higher level of the same tick, and its own only positively.
    pub level: usize,
    pub timed: bool,
    /// A column, and `min` or `max`.
    pub mark: Option<(usize, &'static str)>,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub relations: Vec<Relation>,
    pub rules: Vec<Rule>,
    /// The values that its facts are drawn from.
    pub domain: Vec<Value>,
}

impl Relation {
    pub fn signature(&self) -> String {
        format!("{}/{}", self.name, self.arity)
    }
}

impl Term {
    /// This term and all those inside it.
    pub fn flatten(&self) -> Vec<&Term> {
        let parts = match self {
            Term::Structure(_, parts) | Term::Arithmetic(_, parts) | Term::Template(parts) => parts,
            _ => return vec![self],
        };
        std::iter::once(self).chain(parts.iter().flat_map(Term::flatten)).collect()
    }

    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        let variable = |term: &Term| if let Term::Variable(v) = term { Some(*v) } else { None };
        self.flatten().into_iter().filter_map(variable)
    }
}

impl Literal {
    /// The terms that are written directly in it.
    pub fn terms(&self) -> Vec<&Term> {
        match self {
            Literal::Atom { args, .. } | Literal::Call(_, args) => args.iter().collect(),
            Literal::Equal(a, b) | Literal::Compare(_, a, b) => vec![a, b],
            Literal::Aggregate { result, value, .. } => value.iter().chain([result]).collect(),
            Literal::Not(_) | Literal::Never(_) | Literal::Choice(_) => Vec::new(),
        }
    }

    /// This literal and all those inside it.
    pub fn flatten(&self) -> Vec<&Literal> {
        let inner: Vec<&Literal> = match self {
            Literal::Not(inner) => vec![inner],
            Literal::Never(body) | Literal::Aggregate { body, .. } => body.iter().collect(),
            Literal::Choice(choices) => choices.iter().flatten().collect(),
            _ => Vec::new(),
        };
        std::iter::once(self).chain(inner.into_iter().flat_map(Literal::flatten)).collect()
    }
}

impl Rule {
    pub fn fact(relation: usize, only_at: Option<u64>, row: Row) -> Self {
        let args = row.into_iter().map(Term::Constant).collect();
        Self { relation, only_at, args, marked: false, body: Vec::new() }
    }

    /// Its row, if it is a plain fact.
    pub fn row(&self) -> Option<Row> {
        let constant =
            |arg: &Term| if let Term::Constant(v) = arg { Some(v.clone()) } else { None };
        (self.body.is_empty() && !self.marked).then(|| self.args.iter().map(constant).collect())?
    }
}

impl Program {
    /// The names of the language's features that a rule uses.
    pub fn features(&self, rule: &Rule) -> BTreeSet<String> {
        let (head, mut found) = (&self.relations[rule.relation], BTreeSet::new());
        let mut note = |used: bool, name: &str| found.extend(used.then(|| name.to_owned()));
        let literals: Vec<_> = rule.body.iter().flat_map(Literal::flatten).collect();
        let has = |body: &[Literal], test: fn(&Literal) -> bool| body.iter().any(test);
        note(rule.only_at.is_some() && !rule.body.is_empty(), "fixed tick");
        note(rule.marked, &format!("#{}", head.mark.map_or("", |mark| mark.1)));
        for literal in &literals {
            match literal {
                Literal::Atom { relation, lag, args } => {
                    let variables: Vec<_> = args.iter().flat_map(Term::variables).collect();
                    let recursive = *relation == rule.relation && *lag == 0;
                    note(variables.len() > BTreeSet::from_iter(&variables).len(), "repeat");
                    note(args.is_empty(), "arity 0");
                    note(recursive, if rule.marked { "marked recursion" } else { "recursion" });
                    note(*lag > 0, &format!("n-{lag}"));
                }
                Literal::Call(name, _) | Literal::Compare(name, ..) => note(true, name),
                Literal::Equal(..) => note(true, "="),
                Literal::Not(inner) => {
                    let wild = |term: &&Term| term.variables().any(|variable| variable.anonymous);
                    note(true, if inner.terms().iter().any(wild) { "not _" } else { "not" });
                }
                Literal::Never(_) => note(true, "not group"),
                Literal::Choice(_) => note(true, "choice"),
                Literal::Aggregate { function, body, .. } => {
                    note(true, &format!("{function}:"));
                    note(has(body, |l| matches!(l, Literal::Choice(_))), "aggregated choice");
                    note(has(body, |l| matches!(l, Literal::Aggregate { .. })), "nested aggregate");
                }
            }
        }
        let terms = literals.iter().flat_map(|literal| literal.terms()).chain(&rule.args);
        for term in terms.flat_map(Term::flatten) {
            match term {
                Term::Structure(Shape::Compound(_), _) => note(true, "Compound"),
                Term::Structure(shape, _) => note(true, &format!("{shape:?}")),
                Term::Arithmetic(name, operands) => {
                    note(true, &format!("{name}/{}", operands.len()))
                }
                Term::Template(_) => note(true, "template"),
                Term::Tick => note(true, "n"),
                Term::Constant(Value::Float(_)) => note(true, "float"),
                Term::Constant(Value::Int(int)) => note(int.unsigned_abs() > 1 << 52, "extreme"),
                _ => {}
            }
        }
        found
    }
}
