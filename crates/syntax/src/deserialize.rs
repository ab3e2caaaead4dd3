//! Reads a [`Value`] itself, from any format.

use crate::Value;
use serde::de::{self, Deserializer, Visitor};

/// The name under which [`Value`] asks for itself, so that a tuple stays apart from a list.
#[doc(hidden)]
pub const OWN: &str = "LudologValue";

impl<'de> serde::Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(OWN, ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a number, a symbol, a list or a compound")
    }

    fn visit_i64<E>(self, int: i64) -> Result<Value, E> {
        Ok(int.into())
    }

    fn visit_u64<E: de::Error>(self, int: u64) -> Result<Value, E> {
        i64::try_from(int).map(Value::Int).map_err(E::custom)
    }

    fn visit_f64<E>(self, float: f64) -> Result<Value, E> {
        Ok(float.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Value, D::Error> {
        inner.deserialize_any(self)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Value::List)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let entries = std::iter::from_fn(|| map.next_entry::<String, Value>().transpose());
        let entries = entries.collect::<Result<Vec<_>, _>>()?;
        let field =
            |name| entries.iter().find(|(key, _)| key == name).map(|(_, value)| value.clone());
        match (field("tuple"), field("functor"), field("args")) {
            (Some(Value::List(parts)), ..) => Ok(Value::Tuple(parts)),
            (_, Some(Value::Symbol(name)), Some(Value::List(args))) => {
                Ok(Value::Compound(name, args))
            }
            _ => Err(de::Error::invalid_type(de::Unexpected::Map, &self)),
        }
    }
}
