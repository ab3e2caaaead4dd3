//! From values to the host's types.

mod row;

pub(crate) use row::from_row;

use super::{Mismatch, same_name, unquoted};
use crate::Value;
use crate::term::{OWN, compare_int_float};
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

type Read<T> = Result<T, Mismatch>;

pub(crate) fn from_value<T: DeserializeOwned>(value: &Value) -> Read<T> {
    T::deserialize(Reader(value))
}

#[derive(Clone, Copy)]
struct Reader<'a>(&'a Value);

impl<'de> IntoDeserializer<'de, Mismatch> for Reader<'_> {
    type Deserializer = Self;
    fn into_deserializer(self) -> Self {
        self
    }
}

fn visit_parts<'de, V: Visitor<'de>>(parts: &[Value], visitor: V) -> Read<V::Value> {
    SeqDeserializer::new(parts.iter().map(Reader)).deserialize_any(visitor)
}

impl Reader<'_> {
    fn visit<'de, V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.0 {
            Value::Int(int) => visitor.visit_i64(*int),
            Value::Float(float) => visitor.visit_f64(*float),
            Value::Symbol(text) => visitor.visit_str(text),
            Value::List(parts) | Value::Tuple(parts) | Value::Compound(_, parts) => {
                visit_parts(parts, visitor)
            }
        }
    }
}

/// Who asks for any value. For two kinds of enum, `serde` copies the value into a buffer that has
/// no room for a compound's name, and only the name of its visitor tells of that.
enum Asker {
    /// The variant is the first that the buffer fits, so it must not lose what tells them apart.
    Untagged,
    /// The tag gives the variant.
    Tagged,
    Other,
}

impl Asker {
    fn of<V>() -> Self {
        match std::any::type_name::<V>() {
            name if !name.starts_with("serde") => Self::Other,
            name if name.contains("::TaggedContentVisitor") => Self::Tagged,
            name if name.contains("::ContentVisitor") => Self::Untagged,
            _ => Self::Other,
        }
    }
}

/// The value with a tuple for each compound.
fn nameless(value: &Value) -> Value {
    match value {
        Value::List(items) => Value::list(items.iter().map(nameless)),
        Value::Tuple(parts) | Value::Compound(_, parts) => Value::tuple(parts.iter().map(nameless)),
        other => other.clone(),
    }
}

/// Methods that have no use for what they are told of the type.
macro_rules! visits {
    ($($method:ident($($type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* visitor: V) -> Read<V::Value> {
            self.visit(visitor)
        }
    )*};
}

use visits;

macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            match *self.0 {
                Value::Float(float) if compare_int_float(float as i64, float).is_eq() => visitor.visit_i64(float as i64),
                _ => self.visit(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Mismatch;

    /// Only a type that does not say what it wants comes here.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match (Asker::of::<V>(), self.0) {
            (Asker::Tagged, value) => Reader(&nameless(value)).visit(visitor),
            (Asker::Untagged, Value::Compound(..)) => Err(Mismatch(format!(
                "an `untagged` or `flatten` type cannot read `{}`, because it would not see the name",
                self.0
            ))),
            (Asker::Untagged, Value::Symbol(text)) if &**text == "null" => visitor.visit_unit(),
            (Asker::Untagged, _) => self.deserialize_bool(visitor),
            (Asker::Other, _) => self.visit(visitor),
        }
    }

    integers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128);
    integers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.0.as_number() {
            Some(number) if (number as f32).is_infinite() => {
                Err(Mismatch(format!("{} does not fit an `f32`", self.0)))
            }
            _ => self.visit(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.0.as_symbol().and_then(|text| text.parse().ok()) {
            Some(truth) => visitor.visit_bool(truth),
            None => self.visit(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self.0.as_symbol() == Some("null") {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.0 {
            Value::Tuple(parts) if parts.is_empty() => visitor.visit_unit(),
            _ => self.visit(visitor),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Read<V::Value> {
        match self.0 {
            Value::Symbol(text) if same_name(text, name) => visitor.visit_unit(),
            _ => self.visit(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Read<V::Value> {
        let tagged = |entries: &[(&'static str, Value)], visitor: V| {
            visitor
                .visit_map(MapDeserializer::new(entries.iter().map(|(key, v)| (*key, Reader(v)))))
        };
        match (name, self.0) {
            (OWN, Value::Tuple(parts)) => tagged(&[("tuple", Value::List(parts.clone()))], visitor),
            (OWN, Value::Compound(name, args)) => {
                let (name, args) = (Value::Symbol(name.clone()), Value::List(args.clone()));
                tagged(&[("functor", name), ("args", args)], visitor)
            }
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        fn pair(item: &Value) -> Option<(Reader<'_>, Reader<'_>)> {
            let Value::Tuple(parts) = item else { return None };
            if let [key, value] = &parts[..] { Some((Reader(key), Reader(value))) } else { None }
        }
        match self.0.as_list().and_then(|items| items.iter().map(pair).collect::<Option<Vec<_>>>())
        {
            Some(pairs) => visitor.visit_map(MapDeserializer::new(pairs.into_iter())),
            None => self.visit(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        let (name, args) = match self.0 {
            Value::Symbol(name) => (&**name, &[][..]),
            Value::Compound(name, args) => (&**name, &args[..]),
            _ => return self.visit(visitor),
        };
        let all = || variants.iter().copied();
        let quoted = all().find(|variant| unquoted(variant) == Some(name));
        let exact = quoted.or_else(|| all().find(|variant| *variant == name));
        let found = exact.or_else(|| all().find(|variant| same_name(variant, name)));
        visitor.visit_enum(Variant(found.unwrap_or(name), args))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_unit()
    }

    visits! {
        deserialize_f64() deserialize_char() deserialize_str() deserialize_string()
        deserialize_bytes() deserialize_byte_buf() deserialize_seq() deserialize_identifier()
        deserialize_tuple(usize) deserialize_tuple_struct(&str, usize) deserialize_struct(&str, &[&str])
    }
}

struct Variant<'a>(&'a str, &'a [Value]);

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = Mismatch;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<(S::Value, Self)> {
        Ok((seed.deserialize(IntoDeserializer::<Mismatch>::into_deserializer(self.0))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = Mismatch;

    fn unit_variant(self) -> Read<()> {
        self.1
            .is_empty()
            .then_some(())
            .ok_or_else(|| de::Error::invalid_length(self.1.len(), &"none"))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<S::Value> {
        let [only] = self.1 else { return Err(de::Error::invalid_length(self.1.len(), &"one")) };
        seed.deserialize(Reader(only))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<V::Value> {
        visit_parts(self.1, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Read<V::Value> {
        visit_parts(self.1, visitor)
    }
}
