//! The values that facts hold, their total order, and how they print.

use std::cmp::Ordering;
use std::fmt::{self, Display, Write};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// How deep lists, tuples and compounds may nest. A list's length is not nesting.
#[doc(hidden)]
pub const MAX_DEPTH: usize = 256;

/// One argument of a fact. It prints as it is written in a rule, and clones cheaply.
///
/// Values have one total order: numbers by value (`2.0` just before `2`), then symbols by their
/// bytes, then lists, tuples and compounds, each element by element and a compound's name first.
///
/// ```
/// use ludolog_syntax::Value;
/// let at = Value::compound("pos", [1.into(), 2.5.into()]);
/// assert_eq!(Value::list([at, "Mr. Mime".into()]).to_string(), "[pos(1, 2.5), 'Mr. Mime']");
/// ```
#[derive(Clone)]
pub enum Value {
    /// A whole number.
    Int(i64),
    /// A finite float. `-0.0` is the same value as `0.0`.
    Float(f64),
    /// A name or any other text.
    Symbol(Arc<str>),
    /// `[a, b]`
    List(Arc<[Value]>),
    /// `<a, b>`
    Tuple(Arc<[Value]>),
    /// `pos(1, 2)`
    Compound(Arc<str>, Arc<[Value]>),
}

impl Value {
    /// A list of these items.
    pub fn list(items: impl IntoIterator<Item = Value>) -> Self {
        Self::List(items.into_iter().collect())
    }

    /// A tuple of these parts.
    pub fn tuple(parts: impl IntoIterator<Item = Value>) -> Self {
        Self::Tuple(parts.into_iter().collect())
    }

    /// A compound with this name and these arguments.
    pub fn compound(name: &str, args: impl IntoIterator<Item = Value>) -> Self {
        Self::Compound(name.into(), args.into_iter().collect())
    }

    /// The integer, if this is one.
    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(int) = self { Some(*int) } else { None }
    }

    /// The number, if this is an integer or a float.
    #[inline]
    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Int(int) => Some(*int as f64),
            Self::Float(float) => Some(*float),
            _ => None,
        }
    }

    /// The text, if this is a symbol.
    #[inline]
    pub fn as_symbol(&self) -> Option<&str> {
        if let Self::Symbol(text) = self { Some(text) } else { None }
    }

    /// The items, if this is a list.
    #[inline]
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// Reads one as it prints: `pos(1, 2)`, `[a, 'B c']`. Arithmetic and variables are errors.
    pub fn parse(text: &str) -> crate::Result<Self> {
        let source = crate::Source::new("<value>", text);
        Ok(crate::read_goal(&source)?.to_value(&source)?)
    }

    #[inline]
    fn rank(&self) -> u8 {
        match self {
            Self::Float(_) => 0,
            Self::Int(_) => 1,
            Self::Symbol(_) => 2,
            Self::List(_) => 3,
            Self::Tuple(_) => 4,
            Self::Compound(..) => 5,
        }
    }
}

/// Compares an integer with a float by value, without rounding either.
#[doc(hidden)]
#[inline]
pub fn compare_int_float(int: i64, float: f64) -> Ordering {
    let whole = float.trunc();
    i128::from(int).cmp(&(whole as i128)).then((whole + 0.0).total_cmp(&(float + 0.0)))
}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        use Value::*;
        match (self, other) {
            (Int(a), Int(b)) => a.cmp(b),
            // Adding zero turns -0.0 into 0.0.
            (Float(a), Float(b)) => (a + 0.0).total_cmp(&(b + 0.0)),
            (Int(a), Float(b)) => compare_int_float(*a, *b).then(Ordering::Greater),
            (Float(_), Int(_)) => other.cmp(self).reverse(),
            (Symbol(a), Symbol(b)) => a.cmp(b),
            (List(a), List(b)) | (Tuple(a), Tuple(b)) => a.cmp(b),
            (Compound(f, a), Compound(g, b)) => f.cmp(g).then_with(|| a.cmp(b)),
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

impl PartialOrd for Value {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.rank().hash(state);
        match self {
            Self::Int(int) => int.hash(state),
            Self::Float(float) => (float + 0.0).to_bits().hash(state),
            Self::Symbol(text) => text.hash(state),
            Self::List(items) | Self::Tuple(items) => items.hash(state),
            Self::Compound(name, args) => (name, args).hash(state),
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(i32 => Int, u32 => Int, i64 => Int, f64 => Float, &str => Symbol, String => Symbol);

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, items, close) = match self {
            Self::Int(int) => return write!(f, "{int}"),
            Self::Float(float) => return write_float(f, *float),
            Self::Symbol(text) => return write_symbol(f, text),
            Self::List(items) => ('[', items, ']'),
            Self::Tuple(parts) => ('<', parts, '>'),
            Self::Compound(name, args) => {
                write_symbol(f, name)?;
                ('(', args, ')')
            }
        };
        f.write_char(open)?;
        for (index, item) in items.iter().enumerate() {
            write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
        }
        f.write_char(close)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

/// Writes the shortest form that reads back to the same bits, always with a decimal point.
#[doc(hidden)]
pub fn write_float(out: &mut impl Write, float: f64) -> fmt::Result {
    if float == 0.0 || (1e-4..1e16).contains(&float.abs()) {
        return write!(out, "{:?}", float + 0.0);
    }
    let text = format!("{float:e}");
    out.write_str(&if text.contains('.') { text } else { text.replace('e', ".0e") })
}

/// Writes a symbol so that Prolog and the rule language both read it back.
#[doc(hidden)]
pub fn write_symbol(out: &mut impl Write, text: &str) -> fmt::Result {
    let word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    if text.starts_with(|c: char| c.is_ascii_lowercase()) && text.bytes().all(word) {
        return out.write_str(text);
    }
    out.write_char('\'')?;
    for c in text.chars() {
        match c {
            '\'' | '\\' => write!(out, "\\{c}")?,
            '\n' => out.write_str("\\n")?,
            '\t' => out.write_str("\\t")?,
            c if c.is_control() => write!(out, "\\x{:x}\\", c as u32)?,
            c => out.write_char(c)?,
        }
    }
    out.write_char('\'')
}

impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::{SerializeStruct, SerializeTuple};
        match self {
            Self::Int(int) => serializer.serialize_i64(*int),
            Self::Float(float) => serializer.serialize_f64(float + 0.0),
            Self::Symbol(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items.iter()),
            Self::Tuple(parts) => {
                let mut tuple = serializer.serialize_tuple(parts.len())?;
                parts.iter().try_for_each(|part| tuple.serialize_element(part))?;
                tuple.end()
            }
            Self::Compound(name, args) => {
                let mut compound = serializer.serialize_struct(Self::COMPOUND, 2)?;
                compound.serialize_field("functor", &**name)?;
                compound.serialize_field("args", &**args)?;
                compound.end()
            }
        }
    }
}

impl Value {
    /// The struct name under which a compound passes through `serde`.
    #[doc(hidden)]
    pub const COMPOUND: &str = "LudologCompound";
}

/// An awkward value, for property tests.
#[cfg(any(test, feature = "testing"))]
#[doc(hidden)]
pub fn random_value(rng: &mut fastrand::Rng, depth: u32) -> Value {
    let words = ["a", "not", "is", "mod", "count", "min", "", "It's", "a\\b\n\u{1}", "{X}", "é"];
    let word = words[rng.usize(..words.len())];
    let choice = rng.u32(..if depth == 0 { 4 } else { 7 });
    match choice {
        0 => Value::Int([i64::MIN, -1, 0, i64::MAX][rng.usize(..4)]),
        1 => Value::Float([-0.5, 2.0, 1e300, 5e-324, rng.f64()][rng.usize(..5)]),
        2 | 3 => word.into(),
        _ => {
            let count = rng.usize(usize::from(choice == 6)..4);
            let parts = (0..count).map(|_| random_value(rng, depth - 1));
            match choice {
                4 => Value::list(parts),
                5 => Value::tuple(parts),
                _ => Value::compound(word, parts),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_is_numbers_symbols_then_the_rest() {
        let big = 1 << 53;
        let sorted: [Value; 12] = [
            (-0.5).into(),
            0.0.into(),
            0.into(),
            (big as f64).into(),
            Value::Int(big),
            Value::Int(big + 1),
            1e300.into(),
            "B".into(),
            "a".into(),
            Value::list([]),
            Value::tuple([1.into()]),
            Value::compound("a", [1.into()]),
        ];
        for (i, a) in sorted.iter().enumerate() {
            for (j, b) in sorted.iter().enumerate() {
                assert_eq!(a.cmp(b), i.cmp(&j), "{a} against {b}");
            }
        }
        assert_eq!(Value::Float(-0.0), Value::Float(0.0));
    }

    #[test]
    fn of_two_shortest_forms_that_are_equally_near_the_greater_is_shown() {
        assert_eq!(Value::Float(2_f64.powi(49) + 0.25).to_string(), "562949953421312.3");
    }

    #[test]
    fn floats_keep_their_point() {
        let shown = [2.0, -0.0, 1e21, 1.5e-7].map(|float| Value::Float(float).to_string());
        assert_eq!(shown, ["2.0", "0.0", "1.0e21", "1.5e-7"]);
    }
}
