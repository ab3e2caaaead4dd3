//! Columns, and the cells that go under them.

use crate::Value;
use rustc_hash::FxHashSet;

/// What every cell of a column holds. Only Parquet, whose columns have types, insists on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A whole number.
    Int,
    /// A float, or a whole number that a float holds exactly.
    Float,
    /// A name or other text.
    Symbol,
    /// A list of whole numbers.
    Ints,
    /// A list of floats.
    Floats,
    /// A list of symbols.
    Symbols,
    /// Anything. Parquet holds each value as it is written in a rule.
    Any,
}

impl Kind {
    /// The narrowest kind that holds all of `values` without loss.
    pub fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let (mut found, mut empty_list) = (None, false);
        for value in values {
            empty_list |= value.as_list().is_some_and(<[_]>::is_empty);
            for item in value.as_list().unwrap_or(std::slice::from_ref(value)) {
                let kind = match (item, value.as_list()) {
                    (Value::Int(_), None) => Self::Int,
                    (Value::Float(_), None) => Self::Float,
                    (Value::Symbol(_), None) => Self::Symbol,
                    (Value::Int(_), Some(_)) => Self::Ints,
                    (Value::Float(_), Some(_)) => Self::Floats,
                    (Value::Symbol(_), Some(_)) => Self::Symbols,
                    _ => return Self::Any,
                };
                if *found.get_or_insert(kind) != kind {
                    return Self::Any;
                }
            }
        }
        found.filter(|kind| kind.is_list() || !empty_list).unwrap_or(Self::Any)
    }

    pub(super) fn is_list(self) -> bool {
        matches!(self, Self::Ints | Self::Floats | Self::Symbols)
    }
}

/// The float that has this value, if one does.
#[doc(hidden)]
#[inline]
pub fn exact_float(int: i64) -> Option<f64> {
    Some(int as f64).filter(|&float| float as i128 == i128::from(int))
}

/// A column's name and kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) is_optional: bool,
}

impl Column {
    /// A column with this header.
    pub fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self { name: name.into(), kind, is_optional: false }
    }

    /// The same column, in which Parquet lets a cell be [missing](Cell::Missing), unless it holds lists.
    #[must_use]
    pub fn optional(self) -> Self {
        Self { is_optional: !self.kind.is_list(), ..self }
    }
}

pub(super) fn with_distinct_names(columns: &[Column]) -> Vec<Column> {
    let mut taken = FxHashSet::default();
    let rename = |column @ Column { name, .. }: &Column| {
        let mut names = std::iter::once(name.clone()).chain((2..).map(|n| format!("{name}_{n}")));
        Column { name: names.find(|name| taken.insert(name.clone())).expect("endless"), ..*column }
    };
    columns.iter().map(rename).collect()
}

/// One cell of a row, borrowed so that writing it allocates nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cell<'a> {
    /// A whole number.
    Int(i64),
    /// A finite float.
    Float(f64),
    /// A name or other text.
    Symbol(&'a str),
    /// Any value, such as a list.
    Value(&'a Value),
    /// No value: an empty cell, `null` in JSON and Parquet, `()` in RON, `none` in Prolog and a dash in text.
    Missing,
}

impl Cell<'_> {
    /// The same cell, in which `Value` holds only a list, a tuple or a compound.
    pub(super) fn plain(self) -> Self {
        match self {
            Self::Value(Value::Int(int)) => Self::Int(*int),
            Self::Value(Value::Float(float)) => Self::Float(*float),
            Self::Value(Value::Symbol(text)) => Self::Symbol(text),
            other => other,
        }
    }

    pub(super) fn is_finite(self) -> bool {
        !matches!(self.plain(), Self::Float(float) if !float.is_finite())
    }
}

macro_rules! cell_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl<'a> From<$source> for Cell<'a> {
            #[inline]
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

cell_from!(i32 => Int, u32 => Int, i64 => Int, f64 => Float, &'a str => Symbol, &'a Value => Value);

impl<'a> From<&'a String> for Cell<'a> {
    #[inline]
    fn from(text: &'a String) -> Self {
        Self::Symbol(text)
    }
}
