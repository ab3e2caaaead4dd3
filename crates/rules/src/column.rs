//! What a declaration says of one column: its name, and the values that it takes.

use super::store::{Values, View, Word};
use std::fmt::Display;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Any,
    Int,
    Float,
    Number,
    Symbol,
    /// The integers between these two, both included.
    Range(i64, i64),
    OneOf(Vec<Word>),
}

/// The name of [`Type::COUNT`].
pub(super) const COUNT: &str = "count";

#[derive(Debug)]
pub(super) struct Column {
    pub name: String,
    pub kind: Type,
    /// The type as it was written.
    pub written: String,
    /// Its relation, as `name/arity`.
    pub owner: String,
    /// What follows its `=`.
    pub default: Option<Word>,
}

impl Type {
    pub const COUNT: Self = Self::Range(0, i64::MAX);

    /// The value that a column of this type holds for `value`, if it takes it.
    pub fn admit<'a>(&self, value: View<'a>, values: &Values) -> Option<View<'a>> {
        let fits = match (self, value) {
            (Self::Float, View::Int(int)) => return Some(View::float(int as f64)),
            (Self::OneOf(words), _) => values.find(value).is_some_and(|word| words.contains(&word)),
            (_, View::Int(int)) => self.holds_integer(int),
            (Self::Any, _)
            | (Self::Float | Self::Number, View::Float(_))
            | (Self::Symbol, View::Symbol(_)) => true,
            _ => false,
        };
        fits.then_some(value)
    }

    /// Whether it takes this integer as it is.
    #[inline]
    pub fn holds_integer(&self, int: i64) -> bool {
        match self {
            Self::Any | Self::Int | Self::Number => true,
            Self::Range(low, high) => (*low..=*high).contains(&int),
            Self::OneOf(words) => Word::small(int).is_some_and(|word| words.contains(&word)),
            Self::Float | Self::Symbol => false,
        }
    }

    /// Whether it takes every value of `other` as it is.
    pub fn includes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Range(low, high), Self::Range(from, to)) => low <= from && to <= high,
            (Self::OneOf(all), Self::OneOf(some)) => some.iter().all(|word| all.contains(word)),
            (Self::Any, _)
            | (Self::Int, Self::Range(..))
            | (Self::Number, Self::Int | Self::Float | Self::Range(..)) => true,
            _ => self == other,
        }
    }
}

impl Column {
    /// A column that takes anything, and belongs to no declaration.
    pub fn plain(name: String) -> Self {
        Self { name, kind: Type::Any, written: String::new(), owner: String::new(), default: None }
    }

    pub fn is_count(&self) -> bool {
        self.written == COUNT
    }

    /// The value that stands in where there is none: its default, or 0 for a `count`.
    pub fn fallback(&self) -> Option<Word> {
        self.default.or(self.is_count().then_some(Word::ZERO))
    }

    /// The word that this column holds for `word`, or `None` if it does not take that.
    pub fn admit(&self, word: Word, values: &mut Values) -> crate::Result<Option<Word>> {
        match self.kind.admit(values.view(word), values) {
            Some(View::Float(float)) => values.intern(View::Float(float)).map(Some),
            admitted => Ok(admitted.map(|_| word)),
        }
    }

    /// Says that a value does not fit.
    pub fn refusal(&self, value: impl Display) -> String {
        let Self { name, written, owner, .. } = self;
        format!("`{value}` does not fit the column `{name}: {written}` of `{owner}`")
    }
}
