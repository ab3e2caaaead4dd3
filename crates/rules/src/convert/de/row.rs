//! From a row to the host's tuple or struct, by name or by position.

use super::{Asker, OWN, Read, Reader, visits};
use crate::Value;
use crate::convert::sorted::SORTED;
use crate::convert::{Mismatch, arrange, same_label, same_name};
use serde::de::value::MapDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};

/// Reads a row. `names` are the goal's variables, or with `declared` a relation's columns.
pub(crate) fn from_row<T: DeserializeOwned>(
    row: &[Value],
    names: &[String],
    declared: bool,
) -> Read<T> {
    T::deserialize(Row { row, names, declared })
}

/// A whole row, which names the column in any mismatch.
#[derive(Clone, Copy)]
struct Row<'a> {
    row: &'a [Value],
    names: &'a [String],
    declared: bool,
}

impl<'a> Row<'a> {
    fn column<T>(self, at: usize, read: impl FnOnce(Reader<'a>) -> Read<T>) -> Read<T> {
        read(Reader(&self.row[at])).map_err(|mismatch| {
            let name = self.names.get(at).map(|name| format!(" (`{name}`)")).unwrap_or_default();
            Mismatch(format!("column {}{name}: {mismatch}", at + 1))
        })
    }

    fn visit<'de, V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_seq(Columns(self, 0..self.row.len()))
    }

    /// Gives a struct these columns. It may list `names` that are aliases, so only reading it shows
    /// whether it has as many fields.
    fn fields<'de, V: Visitor<'de>>(
        self,
        mut order: impl Iterator<Item = usize>,
        names: usize,
        visitor: V,
    ) -> Read<V::Value> {
        let (mut taken, mut ran_out) = (0, false);
        let counted = std::iter::from_fn(|| {
            let next = order.next();
            (taken, ran_out) = (taken + 1, next.is_none());
            next
        });
        let read = visitor.visit_seq(Columns(self, counted));
        match read {
            _ if ran_out => Err(self.wrong_width(names)),
            Ok(_) if order.next().is_some() => Err(self.wrong_width(taken)),
            read => read,
        }
    }

    fn wrong_width(self, wanted: usize) -> Mismatch {
        Mismatch(format!("the row has {} columns, but the type takes {wanted}", self.row.len()))
    }

    fn single<T>(self, read: impl FnOnce(Reader<'a>) -> Read<T>) -> Read<T> {
        if self.row.len() == 1 { self.column(0, read) } else { Err(self.wrong_width(1)) }
    }
}

struct Columns<'a, I>(Row<'a>, I);

impl<'de, I: Iterator<Item = usize>> de::SeqAccess<'de> for Columns<'_, I> {
    type Error = Mismatch;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        self.1.next().map(|at| self.0.column(at, |reader| seed.deserialize(reader))).transpose()
    }
}

macro_rules! one_column {
    ($($method:ident($($arg:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($arg: $type,)* visitor: V) -> Read<V::Value> {
            self.single(|reader| reader.$method($($arg,)* visitor))
        }
    )*};
}

impl<'de> Deserializer<'de> for Row<'_> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match Asker::of::<V>() {
            Asker::Tagged => {
                Reader(&Value::list(self.row.iter().cloned())).deserialize_any(visitor)
            }
            Asker::Untagged if self.row.len() != 1 => Err(Mismatch(format!(
                "an `untagged` type reads one column, and the row has {}",
                self.row.len()
            ))),
            Asker::Untagged => self.single(|reader| reader.deserialize_any(visitor)),
            Asker::Other => self.visit(visitor),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Read<V::Value> {
        match self.row {
            _ if self.row.len() == len => self.visit(visitor),
            [Value::Tuple(_) | Value::Compound(..)] => self.single(|r| r.visit(visitor)),
            _ => Err(self.wrong_width(len)),
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        len: usize,
        visitor: V,
    ) -> Read<V::Value> {
        self.deserialize_tuple(len, visitor)
    }

    /// By name where every field is one of the names, and otherwise by position.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &[&str],
        visitor: V,
    ) -> Read<V::Value> {
        let column = |field: &&str| self.names.iter().position(|name| same_name(name, field));
        if fields.iter().all(|field| column(field).is_some()) {
            return self.fields(fields.iter().filter_map(column), fields.len(), visitor);
        }
        // `fields` has every alias too, and only the type knows whose each is.
        let field = |name: &String| fields.iter().copied().find(|field| same_label(name, field));
        if self.row.len() < fields.len()
            && let Some(keys) = self.names.iter().map(field).collect::<Option<Vec<_>>>()
            && keys.len() == self.row.len()
            && !matches!(self.row, [Value::Tuple(_) | Value::Compound(..)])
        {
            let cells = keys.into_iter().zip(self.row.iter().map(Reader));
            return visitor.visit_map(MapDeserializer::new(cells));
        }
        if self.declared
            && let Some(order) = arrange(self.names, fields, "field")?
        {
            return self.fields(order.into_iter(), fields.len(), visitor);
        }
        match self.row {
            [Value::Tuple(_) | Value::Compound(..)] if fields.len() != 1 => {
                self.single(|r| r.visit(visitor))
            }
            row if row.len() > fields.len() => Err(self.wrong_width(fields.len())),
            row => self.fields(0..row.len(), fields.len(), visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Read<V::Value> {
        match name {
            OWN | SORTED => self.single(|reader| reader.deserialize_newtype_struct(name, visitor)),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self.row.is_empty() { visitor.visit_unit() } else { Err(self.wrong_width(0)) }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Read<V::Value> {
        self.deserialize_unit(visitor)
    }

    one_column! {
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_f32() deserialize_f64() deserialize_bool() deserialize_char() deserialize_str()
        deserialize_string() deserialize_option() deserialize_map()
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
    }

    visits! {
        deserialize_bytes() deserialize_byte_buf() deserialize_seq() deserialize_identifier()
        deserialize_ignored_any()
    }
}
