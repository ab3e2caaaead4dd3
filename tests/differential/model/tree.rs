//! Programs as trees.

use ludolog::Value;
use std::collections::BTreeSet;

pub type Row = Vec<Value>;

/// The name of the relation that joins a state with itself.
pub const LINE: &str = "line";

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
    /// One of the program's functions, or a relation that is read by its key, so many ticks back.
    Apply(usize, u64, Vec<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    List,
    /// `[First, Second | Tail]`, with any number of items from one.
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
    /// What an `Apply` of a relation comes to: the relation, the lag, and the key with the value.
    Lookup(usize, u64, Vec<Term>),
    Call(&'static str, Vec<Term>),
    Equal(Term, Term),
    Compare(&'static str, Term, Term),
    /// The negation of one atom, call, equation or comparison.
    Not(Box<Literal>),
    /// The negation of a group.
    Never(Vec<Literal>),
    Choice(Vec<Vec<Literal>>),
    /// The condition, and the two branches. Variables from this one on are the condition's own.
    If(Variable, [Vec<Literal>; 3]),
    /// With a `function` such as `min by`, the value is a pair of what is chosen and its rank.
    Aggregate {
        result: Term,
        function: &'static str,
        value: Option<Term>,
        body: Vec<Literal>,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Rule {
    pub relation: usize,
    pub only_at: Option<u64>,
    pub args: Vec<Term>,
    /// Whether the relation's mark is written in this head.
    pub marked: bool,
    /// Whether the head is negated.
    pub removes: bool,
    /// `+` or `-`, if the last argument is an amount to add or to take away.
    pub sign: Option<&'static str>,
    pub body: Vec<Literal>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    /// A constant in its first column gives each rule a phase, and it may negate the lower ones.
    Layered,
    State,
    /// So many of its first arguments are given.
    Called(usize),
    Function,
    /// It has no arguments, and holds if its `never` is broken.
    Constraint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Any,
    Int,
    Float,
    Number,
    /// `0..1`
    Range,
    /// `[0, 2, a]`
    OneOf,
    Count,
    /// `-2..1073741824`, which ends just beyond the integers that fit in a word.
    Wide,
    Symbol,
}

impl Type {
    /// What a column of this type holds for a value.
    pub fn admit(self, value: &Value) -> Option<Value> {
        match (self, value) {
            (Type::Float, &Value::Int(int)) => Some(Value::Float(int as f64)),
            (Type::Any, _)
            | (Type::Int | Type::Number, Value::Int(_))
            | (Type::Float | Type::Number, Value::Float(_))
            | (Type::Range, Value::Int(0 | 1))
            | (Type::Count, Value::Int(0..))
            | (Type::Wide, Value::Int(-2..=0x4000_0000))
            | (Type::Symbol, Value::Symbol(_))
            | (Type::OneOf, Value::Int(0 | 2)) => Some(value.clone()),
            _ => (self == Type::OneOf && value.as_symbol() == Some("a")).then(|| value.clone()),
        }
    }

    /// Some value that it takes.
    pub fn sample(self) -> Value {
        self.admit(&Value::Int(0)).unwrap_or("a".into())
    }
}

/// The host's word on one key of a state, just before a tick: its new row, or none.
#[derive(Clone, Debug)]
pub struct Edit {
    pub tick: u64,
    pub relation: usize,
    pub key: Row,
    pub row: Option<Row>,
}

#[derive(Clone, Debug, Default)]
pub struct Relation {
    pub name: &'static str,
    pub arity: usize,
    /// It reads no higher level of the same tick, and its own only positively.
    pub level: usize,
    pub timed: bool,
    /// A column, and `min` or `max`.
    pub mark: Option<(usize, &'static str)>,
    pub role: Role,
    /// Empty unless it is declared.
    pub types: Vec<Type>,
    /// How many columns come before `->`.
    pub key: Option<usize>,
    /// The default of its last column.
    pub default: Option<Value>,
    /// Whether its first argument counts down, so that its calls may negate its own level.
    pub descends: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub relations: Vec<Relation>,
    pub rules: Vec<Rule>,
    /// The values that its facts are drawn from.
    pub domain: Vec<Value>,
    /// Whether it includes the libraries, and may use every form of the language.
    pub game: bool,
    /// In the order in which they are made.
    pub edits: Vec<Edit>,
}

impl Relation {
    pub fn signature(&self) -> String {
        format!("{}/{}", self.name, self.arity)
    }

    /// How many arguments a call gives, if it is called.
    pub fn given(&self) -> Option<usize> {
        match self.role {
            Role::Called(given) => Some(given),
            Role::Function => Some(self.arity - 1),
            _ => None,
        }
    }

    /// Whether the host can ask for its facts.
    pub fn is_listed(&self) -> bool {
        self.given().is_none() && self.role != Role::Constraint
    }

    /// The columns of a row that decide the others.
    pub fn key_of<'r>(&self, row: &'r [Value]) -> &'r [Value] {
        let function = self.given().filter(|_| self.role == Role::Function);
        &row[..self.key.or(function).unwrap_or(self.arity)]
    }

    /// The type of the column after `->`, if there is just one.
    pub fn value_type(&self) -> Option<Type> {
        self.key.filter(|key| key + 1 == self.arity).map(|key| self.types[key])
    }

    /// Whether a row is no fact, because its count is 0.
    pub fn omits(&self, row: &[Value]) -> bool {
        self.value_type() == Some(Type::Count) && row.last() == Some(&Value::Int(0))
    }

    /// What a missing key reads as.
    pub fn fallback(&self) -> Option<Value> {
        self.default.clone().or((self.value_type() == Some(Type::Count)).then_some(Value::Int(0)))
    }

    /// A row as the columns hold it, if they take it.
    pub fn admit(&self, row: &[Value]) -> Option<Row> {
        let types = self.types.iter().chain(std::iter::repeat(&Type::Any));
        row.iter().zip(types).map(|(value, kind)| kind.admit(value)).collect()
    }
}

impl Term {
    /// This term and all those inside it.
    pub fn flatten(&self) -> Vec<&Term> {
        let parts = match self {
            Term::Structure(_, parts) | Term::Arithmetic(_, parts) | Term::Template(parts) => parts,
            Term::Apply(.., parts) => parts,
            _ => return vec![self],
        };
        std::iter::once(self).chain(parts.iter().flat_map(Term::flatten)).collect()
    }

    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        let variable = |term: &Term| if let Term::Variable(v) = term { Some(*v) } else { None };
        self.flatten().into_iter().filter_map(variable)
    }

    fn rename(&mut self, change: &dyn Fn(&mut Variable)) {
        match self {
            Term::Variable(variable) => change(variable),
            Term::Constant(_) | Term::Tick => {}
            Term::Structure(_, parts)
            | Term::Arithmetic(_, parts)
            | Term::Template(parts)
            | Term::Apply(.., parts) => parts.iter_mut().for_each(|part| part.rename(change)),
        }
    }
}

impl Literal {
    /// The terms that are written directly in it.
    pub fn terms(&self) -> Vec<&Term> {
        match self {
            Literal::Atom { args, .. } | Literal::Lookup(.., args) | Literal::Call(_, args) => {
                args.iter().collect()
            }
            Literal::Equal(a, b) | Literal::Compare(_, a, b) => vec![a, b],
            Literal::Aggregate { result, value, .. } => value.iter().chain([result]).collect(),
            Literal::Not(_) | Literal::Never(_) | Literal::Choice(_) | Literal::If(..) => {
                Vec::new()
            }
        }
    }

    /// Changes every variable in it.
    pub fn rename(&mut self, change: &dyn Fn(&mut Variable)) {
        let all = |body: &mut Vec<Literal>| body.iter_mut().for_each(|inner| inner.rename(change));
        match self {
            Literal::Atom { args, .. } | Literal::Lookup(.., args) | Literal::Call(_, args) => {
                args.iter_mut().for_each(|arg| arg.rename(change))
            }
            Literal::Equal(a, b) | Literal::Compare(_, a, b) => {
                [a, b].into_iter().for_each(|side| side.rename(change))
            }
            Literal::Not(inner) => inner.rename(change),
            Literal::Never(body) => all(body),
            Literal::Choice(bodies) => bodies.iter_mut().for_each(all),
            Literal::If(first, bodies) => {
                change(first);
                bodies.iter_mut().for_each(all);
            }
            Literal::Aggregate { result, value, body, .. } => {
                value.iter_mut().chain([result]).for_each(|term| term.rename(change));
                all(body);
            }
        }
    }

    /// This literal and all those inside it.
    pub fn flatten(&self) -> Vec<&Literal> {
        let inner: Vec<&Literal> = match self {
            Literal::Not(inner) => vec![inner],
            Literal::Never(body) | Literal::Aggregate { body, .. } => body.iter().collect(),
            Literal::Choice(choices) => choices.iter().flatten().collect(),
            Literal::If(_, bodies) => bodies.iter().flatten().collect(),
            _ => Vec::new(),
        };
        std::iter::once(self).chain(inner.into_iter().flat_map(Literal::flatten)).collect()
    }
}

impl Rule {
    pub fn fact(relation: usize, only_at: Option<u64>, row: Row) -> Self {
        let args = row.into_iter().map(Term::Constant).collect();
        Self { relation, only_at, args, ..Self::default() }
    }

    /// Its row, if it is a plain fact.
    pub fn row(&self) -> Option<Row> {
        let constant =
            |arg: &Term| if let Term::Constant(v) = arg { Some(v.clone()) } else { None };
        (self.body.is_empty() && !self.marked && !self.removes && self.sign.is_none())
            .then(|| self.args.iter().map(constant).collect())?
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
        note(rule.removes, "removal");
        note(rule.sign.is_some(), &format!("{}=", rule.sign.unwrap_or_default()));
        note(head.value_type() == Some(Type::Count), "count");
        note(true, format!("{:?}", head.role).split('(').next().unwrap());
        note(head.given().is_some() && rule.marked, "marked call");
        note(head.key.is_some() && rule.marked, "marked key");
        note(head.name == LINE, LINE);
        for kind in &head.types {
            note(true, &format!("{kind:?} column"));
        }
        for literal in &literals {
            let mut inside = literal.flatten().into_iter().skip(1);
            let own = |inner: &Literal| matches!(inner, Literal::Atom { relation, lag: 0, .. } if *relation == rule.relation);
            let denies =
                matches!(literal, Literal::Not(_) | Literal::Never(_) | Literal::Aggregate { .. });
            note(
                denies && inside.any(own),
                if head.descends { "call denies itself" } else { "phases" },
            );
            match literal {
                Literal::Atom { relation, lag, args } => {
                    let variables: Vec<_> = args.iter().flat_map(Term::variables).collect();
                    let recursive = *relation == rule.relation && *lag == 0;
                    note(variables.len() > BTreeSet::from_iter(&variables).len(), "repeat");
                    let other = &self.relations[*relation];
                    let (calls, cycle) =
                        (other.given().is_some(), other.level == head.level && *lag == 0);
                    note(calls, if *lag > 0 { "earlier call" } else { "call" });
                    note(
                        calls && cycle,
                        if head.is_listed() { "shared cycle" } else { "recursive call" },
                    );
                    note(args.is_empty(), "arity 0");
                    note(args.len() > 3, "wide");
                    note(recursive, if rule.marked { "marked recursion" } else { "recursion" });
                    note(*lag > 0, &format!("n-{lag}"));
                }
                Literal::Call(name, args) => {
                    note(true, name);
                    note(*name == "random" && matches!(args[0], Term::Structure(..)), "built key");
                    note(*name == "between" && args[1].to_string() == "inf", "inf");
                }
                Literal::Compare(name, ..) => note(true, name),
                Literal::Equal(..) => note(true, "="),
                Literal::Lookup(..) => unreachable!("only the search makes one"),
                Literal::Not(inner) => {
                    let wild = |term: &&Term| term.variables().any(|variable| variable.anonymous);
                    note(true, if inner.terms().iter().any(wild) { "not _" } else { "not" });
                }
                Literal::Never(_) => note(true, "not group"),
                Literal::Choice(_) => note(true, "choice"),
                Literal::If(..) => note(true, "if"),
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
                Term::Structure(Shape::Cons, parts) if parts.len() > 2 => note(true, "long Cons"),
                Term::Structure(shape, _) => note(true, &format!("{shape:?}")),
                Term::Arithmetic(name, operands) => {
                    note(true, &format!("{name}/{}", operands.len()))
                }
                Term::Template(_) => note(true, "template"),
                Term::Apply(id, ..) => match &self.relations[*id] {
                    read if read.role == Role::Function => note(true, "function"),
                    read => {
                        note(true, if read.fallback().is_some() { "default" } else { "lookup" })
                    }
                },
                Term::Tick => note(true, "n"),
                Term::Constant(Value::Float(_)) => note(true, "float"),
                Term::Constant(Value::Int(int)) => {
                    note(int.unsigned_abs() > 1 << 52, "extreme");
                    note(int.unsigned_abs().abs_diff(1 << 30) < 2, "edge of a word");
                }
                _ => {}
            }
        }
        found
    }
}
