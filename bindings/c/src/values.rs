//! Values, rows and text as C lays them out.

use crate::errors::{LudologError, giving};
use crate::handles::{self, LudologHandle};
use crate::raw::{self, LudologString};
use ludolog::host::{Rows, nested};
use ludolog::{Error, Result, Value};
use rustc_hash::FxHashMap;
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ptr::null;
use std::sync::Arc;

/// A `?` argument of a host predicate that has no value.
pub const LUDOLOG_OPEN: u32 = 0;
/// A whole number, in `integer`. In those that the library gives out, `real` repeats it.
pub const LUDOLOG_INT: u32 = 1;
/// A finite float, in `real`.
pub const LUDOLOG_FLOAT: u32 = 2;
/// A name or any other text, in `text`.
pub const LUDOLOG_SYMBOL: u32 = 3;
/// `[a, b]`, which has `items`.
pub const LUDOLOG_LIST: u32 = 4;
/// `<a, b>`, which has `items`.
pub const LUDOLOG_TUPLE: u32 = 5;
/// `pos(1, 2)`, which has `text` and `items`.
pub const LUDOLOG_COMPOUND: u32 = 6;

/// One argument of a fact. Its `kind` says which other fields count.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LudologValue {
    kind: u32,
    integer: i64,
    real: f64,
    /// `length` bytes. Those that the library gives out are followed by a zero.
    text: *const c_char,
    length: usize,
    items: *const LudologValue,
    count: usize,
}

/// `count` rows of `width` values that follow each other. They last until `handle` is closed.
#[repr(C)]
#[derive(Default)]
pub struct LudologRows {
    handle: LudologHandle,
    values: *const LudologValue,
    count: usize,
    width: usize,
}

/// `length` bytes and then a zero. They last until `handle` is closed.
#[repr(C)]
pub struct LudologText {
    handle: LudologHandle,
    text: *const c_char,
    length: usize,
}

const OPEN: LudologValue = LudologValue {
    kind: LUDOLOG_OPEN,
    integer: 0,
    real: 0.0,
    text: null(),
    length: 0,
    items: null(),
    count: 0,
};

impl LudologValue {
    pub fn get(given: Option<&Self>, what: &str) -> Result<Value> {
        given.ok_or_else(|| raw::null(what))?.within(0)
    }

    /// # Safety
    ///
    /// As for [`raw::slice`].
    pub unsafe fn all(start: *const Self, count: usize, what: &str) -> Result<Vec<Value>> {
        // SAFETY: the caller vouches for it.
        let given = unsafe { raw::slice(start, count, what) }?;
        let mut values = Vec::with_capacity(given.len());
        for value in given {
            values.push(value.within(0)?);
        }
        Ok(values)
    }

    fn within(&self, depth: usize) -> Result<Value> {
        // SAFETY: only C makes a value that is read here, and its pointers are valid for the call.
        let text =
            || raw::utf8(unsafe { raw::slice(self.text.cast(), self.length, "text") }?, "text");
        // SAFETY: the same.
        let items = || unsafe { raw::slice(self.items, self.count, "items") };
        let items = || {
            items()?.iter().map(|item| item.within(nested(depth)?)).collect::<Result<Arc<[_]>>>()
        };
        Ok(match self.kind {
            LUDOLOG_INT => Value::Int(self.integer),
            LUDOLOG_FLOAT if self.real.is_finite() => Value::Float(self.real),
            LUDOLOG_FLOAT => {
                return Err(Error::input(format!("`{}` is not a finite number", self.real)));
            }
            LUDOLOG_SYMBOL | LUDOLOG_COMPOUND if self.text.is_null() => {
                return Err(raw::null("text"));
            }
            LUDOLOG_SYMBOL => text()?.into(),
            LUDOLOG_COMPOUND if self.count == 0 => text()?.into(),
            LUDOLOG_LIST => Value::List(items()?),
            LUDOLOG_TUPLE => Value::Tuple(items()?),
            LUDOLOG_COMPOUND => Value::Compound(text()?.into(), items()?),
            LUDOLOG_OPEN => return Err(Error::input("a value is open, or was never set")),
            kind => return Err(Error::input(format!("{kind} is no kind of value"))),
        })
    }
}

pub fn terminated(text: &str) -> Vec<u8> {
    [text.as_bytes(), &[0]].concat()
}

/// Owns what the values that are handed out point at. Nothing in it changes once it is there.
#[derive(Default)]
pub struct Arena {
    lists: Vec<Vec<LudologValue>>,
    texts: FxHashMap<Arc<str>, Vec<u8>>,
}

// SAFETY: its pointers lead only into its own heap blocks, which are never written again.
unsafe impl Send for Arena {}
// SAFETY: the same.
unsafe impl Sync for Arena {}

impl Arena {
    pub fn list<'a>(
        &mut self,
        values: impl Iterator<Item = Option<&'a Value>>,
    ) -> *const LudologValue {
        let list = Vec::from_iter(values.map(|value| value.map_or(OPEN, |it| self.value(it))));
        let start = list.as_ptr();
        self.lists.push(list);
        start
    }

    #[inline]
    fn value(&mut self, value: &Value) -> LudologValue {
        match value {
            &Value::Int(integer) => {
                LudologValue { kind: LUDOLOG_INT, integer, real: integer as f64, ..OPEN }
            }
            &Value::Float(real) => LudologValue { kind: LUDOLOG_FLOAT, real, ..OPEN },
            Value::Symbol(text) => self.composite(LUDOLOG_SYMBOL, Some(text), &[]),
            Value::List(items) => self.composite(LUDOLOG_LIST, None, items),
            Value::Tuple(parts) => self.composite(LUDOLOG_TUPLE, None, parts),
            Value::Compound(name, args) => self.composite(LUDOLOG_COMPOUND, Some(name), args),
        }
    }

    fn composite(&mut self, kind: u32, text: Option<&Arc<str>>, items: &[Value]) -> LudologValue {
        let mut value = LudologValue { kind, count: items.len(), ..OPEN };
        if let Some(text) = text {
            let bytes = self.texts.entry(text.clone()).or_insert_with(|| terminated(text));
            (value.text, value.length) = (bytes.as_ptr().cast(), text.len());
        }
        if !items.is_empty() {
            value.items = self.list(items.iter().map(Some));
        }
        value
    }
}

impl From<Rows> for LudologRows {
    fn from(Rows { count, width, values, .. }: Rows) -> Self {
        let mut arena = Arena::default();
        let values = arena.list(values.iter().map(Some));
        Self { handle: handles::open(arena), values, count, width }
    }
}

impl FromIterator<Value> for LudologRows {
    fn from_iter<I: IntoIterator<Item = Value>>(column: I) -> Self {
        Rows::from_iter(column.into_iter().map(|value| [value])).into()
    }
}

impl Default for LudologText {
    fn default() -> Self {
        Self { handle: 0, text: c"".as_ptr(), length: 0 }
    }
}

impl From<String> for LudologText {
    fn from(text: String) -> Self {
        let bytes = terminated(&text);
        Self { text: bytes.as_ptr().cast(), length: text.len(), handle: handles::open(bytes) }
    }
}

/// The value that a text spells, such as `pos(1, 2)`, as one row of one column.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_parse(
    text: LudologString,
    out: Option<&mut MaybeUninit<LudologRows>>,
) -> LudologError {
    giving(out, || Ok(LudologRows::from_iter([Value::parse(text.get("text")?)?])))
}

/// A value as rules spell it, with any quotes that it needs in a goal.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_show(
    value: Option<&LudologValue>,
    out: Option<&mut MaybeUninit<LudologText>>,
) -> LudologError {
    giving(out, || Ok(LudologValue::get(value, "value")?.to_string().into()))
}
