//! The names that the language gives a meaning to. `eval` says what each one does.

use super::host::Mode::{self, Either, Given};
use Operator::*;

/// An operator or a function of arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Quotient,
    Modulo,
    Power,
    Min,
    Max,
    Negate,
    Plus,
    Abs,
    Floor,
    Ceiling,
    Round,
    Sqrt,
}

/// Each with its name and arity, in the order of the variants.
pub(super) const OPERATORS: [(&str, usize, Operator); 16] = [
    ("+", 2, Add),
    ("-", 2, Subtract),
    ("*", 2, Multiply),
    ("/", 2, Divide),
    ("//", 2, Quotient),
    ("mod", 2, Modulo),
    ("**", 2, Power),
    ("min", 2, Min),
    ("max", 2, Max),
    ("-", 1, Negate),
    ("+", 1, Plus),
    ("abs", 1, Abs),
    ("floor", 1, Floor),
    ("ceiling", 1, Ceiling),
    ("round", 1, Round),
    ("sqrt", 1, Sqrt),
];

impl Operator {
    pub fn named(name: &str, arity: usize) -> Option<Self> {
        OPERATORS.iter().find(|entry| (entry.0, entry.1) == (name, arity)).map(|entry| entry.2)
    }

    pub fn name(self) -> &'static str {
        OPERATORS[self as usize].0
    }
}

/// What an aggregate makes of its matches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Function {
    #[default]
    Count,
    Sum,
    Min,
    Max,
    Mean,
    List,
}

impl Function {
    pub fn named(name: &str) -> Self {
        let all = [Self::Count, Self::Sum, Self::Min, Self::Max, Self::Mean, Self::List];
        all.into_iter()
            .find(|function| function.name() == name)
            .expect("the reader knows the same names")
    }

    pub fn name(self) -> &'static str {
        ["count", "sum", "min", "max", "mean", "list"][self as usize]
    }
}

/// A predicate that every program has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Builtin {
    Between,
    Member,
    Length,
    Nth0,
    X,
    Y,
    Z,
    Random,
}

impl Builtin {
    pub const ALL: [Self; 8] = [
        Self::Between,
        Self::Member,
        Self::Length,
        Self::Nth0,
        Self::X,
        Self::Y,
        Self::Z,
        Self::Random,
    ];

    fn describe(self) -> (&'static str, &'static str, &'static [Mode]) {
        match self {
            Self::Between => ("between", "between(+Low, +High, ?Number)", &[Given, Given, Either]),
            Self::Member => ("member", "member(?Item, +List)", &[Either, Given]),
            Self::Length => ("length", "length(+List, -Length)", &[Given, Mode::Result]),
            Self::Nth0 => ("nth0", "nth0(?Index, +List, ?Item)", &[Either, Given, Mode::Result]),
            Self::X => ("x", "x(+Tuple, -First)", &[Given, Mode::Result]),
            Self::Y => ("y", "y(+Tuple, -Second)", &[Given, Mode::Result]),
            Self::Z => ("z", "z(+Tuple, -Third)", &[Given, Mode::Result]),
            Self::Random => ("random", "random(+Key, +N, -R)", &[Given, Given, Mode::Result]),
        }
    }

    pub fn name(self) -> &'static str {
        self.describe().0
    }

    pub fn signature(self) -> &'static str {
        self.describe().1
    }

    pub fn modes(self) -> &'static [Mode] {
        self.describe().2
    }
}
