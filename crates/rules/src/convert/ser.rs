//! From the host's types to values.

use super::sorted::SORTED;
use super::{Mismatch, snake_case};
use crate::term::MAX_DEPTH;
use crate::{Error, Value};
use serde::Serialize;
use serde::ser::{self, Serializer};

type Done = Result<(), Mismatch>;

/// Takes the columns of a row, one after another.
pub(crate) trait Columns {
    fn value(&mut self, value: Value);

    #[inline]
    fn int(&mut self, int: i64) {
        self.value(Value::Int(int));
    }

    fn symbol(&mut self, text: &str) {
        self.value(text.into());
    }

    /// The name of the next column, if the row is a struct.
    fn field(&mut self, _name: &'static str) {}
}

impl Columns for Vec<Value> {
    fn value(&mut self, value: Value) {
        self.push(value);
    }
}

/// Hands over the columns of `value`.
#[inline]
pub(crate) fn to_row(value: &impl Serialize, row: &mut impl Columns) -> crate::Result<()> {
    let target = &mut Target { row, stack: Vec::new() };
    let written = value.serialize(Writer { target, depth: 0, is_column: true });
    written.map_err(|mismatch| Error::input(format!("cannot use this value: {mismatch}")))
}

struct Target<'r, C> {
    row: &'r mut C,
    /// The parts of the structures that are being written.
    stack: Vec<Value>,
}

/// Writes one value. A structure pushes its parts on the stack and then gathers them.
struct Writer<'a, 'r, C> {
    target: &'a mut Target<'r, C>,
    depth: u32,
    is_column: bool,
}

enum Gather {
    /// Leaves the parts where they are, as columns.
    Row,
    List,
    /// A sorted list of `<key, value>` tuples.
    Map,
    /// The one list inside a [`Sorted`](super::Sorted).
    Sorted,
    Tuple,
    Compound(&'static str),
    /// A [`Value::Compound`], which comes as its name and its arguments.
    OwnCompound,
}

struct Parts<'a, 'r, C> {
    writer: Writer<'a, 'r, C>,
    start: usize,
    gather: Gather,
}

impl<'a, 'r, C: Columns> Writer<'a, 'r, C> {
    fn push(self, value: impl Into<Value>) -> Done {
        match self.is_column {
            true => self.target.row.value(value.into()),
            false => self.target.stack.push(value.into()),
        }
        Ok(())
    }

    #[inline]
    fn open(self, gather: Gather) -> Result<Parts<'a, 'r, C>, Mismatch> {
        // One level of a `Value` can take two here. Interning checks the exact limit.
        if self.depth as usize > 2 * MAX_DEPTH + 2 {
            return Err(Mismatch(format!("it is nested beyond the limit of {MAX_DEPTH} levels")));
        }
        Ok(Parts { start: self.target.stack.len(), writer: self, gather })
    }

    #[inline]
    fn open_row_or(self, gather: Gather) -> Result<Parts<'a, 'r, C>, Mismatch> {
        if self.depth == 0 { self.open(Gather::Row) } else { self.open(gather) }
    }
}

impl<C: Columns> Parts<'_, '_, C> {
    #[inline]
    fn add<T: Serialize + ?Sized>(&mut self, part: &T) -> Done {
        let (Writer { target, depth, .. }, gather) = (&mut self.writer, &self.gather);
        part.serialize(Writer {
            target,
            depth: *depth + 1,
            is_column: matches!(gather, Gather::Row),
        })
    }

    #[inline]
    fn close(self) -> Done {
        if matches!(self.gather, Gather::Row) { Ok(()) } else { self.gather() }
    }

    fn gather(self) -> Done {
        let parts = self.writer.target.stack.split_off(self.start);
        self.writer.push(match (self.gather, &parts[..]) {
            (Gather::List, _) => Value::list(parts),
            (Gather::Map, _) => sorted(parts.chunks(2).map(|pair| Value::Tuple(pair.into()))),
            (Gather::Sorted, [Value::List(items)]) => sorted(items.iter().cloned()),
            (Gather::Sorted, _) => return Err(Mismatch("`Sorted` takes a set or a list".into())),
            (Gather::Compound(name), _) => Value::compound(&snake_case(name), parts),
            (Gather::OwnCompound, [Value::Symbol(name), Value::List(args)]) => {
                Value::Compound(name.clone(), args.clone())
            }
            _ => Value::tuple(parts),
        })
    }
}

fn sorted(items: impl Iterator<Item = Value>) -> Value {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    Value::list(items)
}

macro_rules! integers {
    ($($method:ident: $type:ty),*) => {$(
        #[inline]
        fn $method(self, int: $type) -> Done {
            #[allow(clippy::unnecessary_fallible_conversions, reason = "some of the types are wider")]
            let fits = i64::try_from(int);
            self.serialize_i64(fits.map_err(|_| Mismatch(format!("{int} does not fit a 64-bit integer")))?)
        }
    )*};
}

impl<'a, 'r, C: Columns> Serializer for Writer<'a, 'r, C> {
    type Ok = ();
    type Error = Mismatch;
    type SerializeSeq = Parts<'a, 'r, C>;
    type SerializeTuple = Parts<'a, 'r, C>;
    type SerializeTupleStruct = Parts<'a, 'r, C>;
    type SerializeTupleVariant = Parts<'a, 'r, C>;
    type SerializeMap = Parts<'a, 'r, C>;
    type SerializeStruct = Parts<'a, 'r, C>;
    type SerializeStructVariant = Parts<'a, 'r, C>;

    integers!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i128: i128);
    integers!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u128: u128);
    integers!(serialize_u64: u64);

    #[inline]
    fn serialize_i64(self, int: i64) -> Done {
        if !self.is_column {
            return self.push(int);
        }
        self.target.row.int(int);
        Ok(())
    }

    fn serialize_bool(self, truth: bool) -> Done {
        self.push(if truth { "true" } else { "false" })
    }

    /// By way of its digits, so that `0.1f32` equals the `0.1` in a rule.
    fn serialize_f32(self, float: f32) -> Done {
        self.push(float.to_string().parse().unwrap_or(f64::from(float)))
    }

    fn serialize_f64(self, float: f64) -> Done {
        self.push(float)
    }

    fn serialize_char(self, c: char) -> Done {
        self.push(c.to_string())
    }

    fn serialize_str(self, text: &str) -> Done {
        if !self.is_column {
            return self.push(text);
        }
        self.target.row.symbol(text);
        Ok(())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Done {
        self.push(Value::list(bytes.iter().map(|&byte| Value::Int(byte.into()))))
    }

    fn serialize_none(self) -> Done {
        self.push("null")
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Done {
        self.open_row_or(Gather::Tuple)?.close()
    }

    fn serialize_unit_struct(self, name: &'static str) -> Done {
        self.open_row_or(Gather::Compound(name))?.close()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Done {
        self.push(snake_case(variant))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Done {
        if name != SORTED {
            return value.serialize(self);
        }
        let mut parts = self.open(Gather::Sorted)?;
        parts.add(value)?;
        parts.close()
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Done {
        let mut parts = self.open(Gather::Compound(variant))?;
        parts.add(value)?;
        parts.close()
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Parts<'a, 'r, C>, Mismatch> {
        self.open_row_or(Gather::List)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Parts<'a, 'r, C>, Mismatch> {
        self.open_row_or(Gather::Tuple)
    }

    fn serialize_tuple_struct(
        self,
        name: &'static str,
        len: usize,
    ) -> Result<Parts<'a, 'r, C>, Mismatch> {
        self.serialize_struct(name, len)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Parts<'a, 'r, C>, Mismatch> {
        self.open(Gather::Compound(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts<'a, 'r, C>, Mismatch> {
        self.open(Gather::Map)
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Parts<'a, 'r, C>, Mismatch> {
        match name {
            Value::COMPOUND => self.open(Gather::OwnCompound),
            _ => self.open_row_or(Gather::Compound(name)),
        }
    }

    fn serialize_struct_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Parts<'a, 'r, C>, Mismatch> {
        self.serialize_tuple_variant(name, index, variant, len)
    }
}

macro_rules! parts {
    ($($trait:ident { $($method:ident()),* })*) => {$(
        impl<C: Columns> ser::$trait for Parts<'_, '_, C> {
            type Ok = ();
            type Error = Mismatch;

            $(#[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, part: &T) -> Done {
                self.add(part)
            })*

            #[inline]
            fn end(self) -> Done {
                self.close()
            }
        }
    )*};
}

parts! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
}

macro_rules! fields {
    ($($trait:ident)*) => {$(
        impl<C: Columns> ser::$trait for Parts<'_, '_, C> {
            type Ok = ();
            type Error = Mismatch;

            #[inline]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, part: &T) -> Done {
                if matches!(self.gather, Gather::Row) {
                    self.writer.target.row.field(name);
                }
                self.add(part)
            }

            /// Fields are known by their places, so one that is skipped keeps its own.
            fn skip_field(&mut self, name: &'static str) -> Done {
                ser::$trait::serialize_field(self, name, &None::<()>)
            }

            #[inline]
            fn end(self) -> Done {
                self.close()
            }
        }
    )*};
}

fields!(SerializeStruct SerializeStructVariant);
