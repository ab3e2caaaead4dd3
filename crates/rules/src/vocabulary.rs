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
    // From here on, those of `library(math)`.
    Sign,
    Float,
    Truncate,
    Pow,
    Exp,
    Log,
    Sin,
    Cos,
    Atan2,
    Hypot,
    Gcd,
    BitAnd,
    BitOr,
    BitXor,
    BitNot,
    ShiftLeft,
    ShiftRight,
    BitCount,
}

/// A bundled library that adds functions or predicates instead of rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Library {
    Lists,
    Math,
    Random,
    Text,
}

impl Library {
    pub const ALL: [Self; 4] = [Self::Lists, Self::Math, Self::Random, Self::Text];

    pub fn name(self) -> &'static str {
        ["lists", "math", "random", "text"][self as usize]
    }

    /// How to get a name that it has.
    pub fn advice(self, name: &str) -> String {
        format!("`{name}` is in a library: add `:- include(library({})).`", self.name())
    }

    /// Adds that advice to a message about the name.
    pub fn advise(self, about: crate::Diagnostic, name: &str) -> crate::Diagnostic {
        about.mend(self.advice(name), crate::term::Mend::Include(self.name()))
    }
}

/// The one function of `library(math)` that is made of others.
pub(super) const CLAMP: (&str, usize) = ("clamp", 3);

/// Each with its name and arity, in the order of the variants.
pub(super) const OPERATORS: [(&str, usize, Operator); 34] = [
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
    ("sign", 1, Sign),
    ("float", 1, Float),
    ("truncate", 1, Truncate),
    ("pow", 2, Pow),
    ("exp", 1, Exp),
    ("log", 1, Log),
    ("sin", 1, Sin),
    ("cos", 1, Cos),
    ("atan2", 2, Atan2),
    ("hypot", 2, Hypot),
    ("gcd", 2, Gcd),
    ("bit_and", 2, BitAnd),
    ("bit_or", 2, BitOr),
    ("bit_xor", 2, BitXor),
    ("bit_not", 1, BitNot),
    ("shift_left", 2, ShiftLeft),
    ("shift_right", 2, ShiftRight),
    ("bit_count", 1, BitCount),
];

impl Operator {
    pub fn named(name: &str, arity: usize) -> Option<Self> {
        OPERATORS.iter().find(|entry| (entry.0, entry.1) == (name, arity)).map(|entry| entry.2)
    }

    pub fn name(self) -> &'static str {
        OPERATORS[self as usize].0
    }

    /// Whether a program has it only with `library(math)`.
    pub fn needs_math(self) -> bool {
        self as usize > Sqrt as usize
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

    /// Whether its answer is the total of what its matches add, and so 0 over nothing.
    pub fn adds(self) -> bool {
        matches!(self, Self::Count | Self::Sum)
    }

    /// Whether its answer is the value of its best match.
    pub fn picks(self) -> bool {
        matches!(self, Self::Min | Self::Max)
    }
}

/// A predicate that every program has, or that a [`Library`] gives it.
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
    Pick,
    Shuffle,
    Append,
    Reverse,
    Msort,
    SumList,
    Nth1,
    Last,
    Select,
    Memberchk,
    AtomLength,
    AtomConcat,
    SubAtom,
    UpcaseAtom,
    DowncaseAtom,
    /// `atom_number/2` where the text is given.
    AtomNumber,
    /// `atom_number/2` where only the number is. Checking decides, so that a plan cannot.
    NumberAtom,
}

type Described = (Builtin, &'static str, &'static [Mode], Option<Library>);

/// In the order of the variants.
const BUILTINS: [Described; 25] = {
    use Builtin::*;
    use Mode::Result as Out;
    let [lists, random, text] = [Some(Library::Lists), Some(Library::Random), Some(Library::Text)];
    [
        (Between, "between(+Low, +High, ?Number)", &[Given, Given, Either], None),
        (Member, "member(?Item, +List)", &[Either, Given], None),
        (Length, "length(+List, -Length)", &[Given, Out], None),
        (Nth0, "nth0(?Index, +List, ?Item)", &[Either, Given, Out], None),
        (X, "x(+Tuple, -First)", &[Given, Out], None),
        (Y, "y(+Tuple, -Second)", &[Given, Out], None),
        (Z, "z(+Tuple, -Third)", &[Given, Out], None),
        (Random, "random(+Key, +N, -R)", &[Given, Given, Out], None),
        (Pick, "pick(+Key, +Pairs, -Item)", &[Given, Given, Out], random),
        (Shuffle, "shuffle(+Key, +List, -Mixed)", &[Given, Given, Out], random),
        (Append, "append(+Front, +Back, -Whole)", &[Given, Given, Out], lists),
        (Reverse, "reverse(+List, -Reversed)", &[Given, Out], lists),
        (Msort, "msort(+List, -Sorted)", &[Given, Out], lists),
        (SumList, "sum_list(+List, -Sum)", &[Given, Out], lists),
        (Nth1, "nth1(?Index, +List, ?Item)", &[Either, Given, Out], lists),
        (Last, "last(+List, -Item)", &[Given, Out], lists),
        (Select, "select(?Item, +List, -Rest)", &[Either, Given, Out], lists),
        (Memberchk, "memberchk(+Item, +List)", &[Given, Given], lists),
        (AtomLength, "atom_length(+Text, -Length)", &[Given, Out], text),
        (AtomConcat, "atom_concat(+Front, +Back, -Whole)", &[Given, Given, Out], text),
        (
            SubAtom,
            "sub_atom(+Text, ?Before, ?Length, ?After, ?Part)",
            &[Given, Either, Either, Either, Either],
            text,
        ),
        (UpcaseAtom, "upcase_atom(+Text, -Upper)", &[Given, Out], text),
        (DowncaseAtom, "downcase_atom(+Text, -Lower)", &[Given, Out], text),
        (AtomNumber, "atom_number(?Text, ?Number)", &[Given, Out], text),
        (NumberAtom, "atom_number(?Text, ?Number)", &[Out, Given], text),
    ]
};

impl Builtin {
    /// Each that a name can lead to.
    pub fn all() -> impl Iterator<Item = Self> {
        BUILTINS.iter().map(|entry| entry.0).filter(|&builtin| builtin != Self::NumberAtom)
    }

    pub fn name(self) -> &'static str {
        self.signature().split('(').next().unwrap_or_default()
    }

    pub fn signature(self) -> &'static str {
        BUILTINS[self as usize].1
    }

    pub fn modes(self) -> &'static [Mode] {
        BUILTINS[self as usize].2
    }

    /// Whether its answers depend on the seed.
    pub fn is_seeded(self) -> bool {
        matches!(self, Self::Random | Self::Pick | Self::Shuffle)
    }

    pub fn library(self) -> Option<Library> {
        BUILTINS[self as usize].3
    }
}
