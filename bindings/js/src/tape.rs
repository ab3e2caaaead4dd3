//! Values as they cross the edge: one array of numbers and one of texts, so a call costs two copies
//! however many values it has. `ts/tape.ts` is the other end.
//!
//! A number stands for itself, and is an integer if it is whole. Anything else is NaN, a tag and one
//! more number, and then its parts.

use js_sys::{Array, Float64Array};
use ludolog::host::{Rows, nested};
use ludolog::{Error, Result, Value};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;
use wasm_bindgen::prelude::*;

/// With the place of its text.
const SYMBOL: u8 = 0;
const BIG: u8 = 1;
/// With its value.
const FLOAT: u8 = 2;
/// With the number of its parts. A compound's name comes before those, and each key before its value.
const LIST: u8 = 3;
const TUPLE: u8 = 4;
const COMPOUND: u8 = 5;
const OBJECT: u8 = 6;
/// With 0, 1 or 2, for false, true or null.
const CONSTANT: u8 = 7;

const SAFE: u64 = (1 << 53) - 1;

#[derive(Default)]
struct Writer<'a> {
    numbers: Vec<f64>,
    texts: Array,
    places: FxHashMap<&'a str, u32>,
}

impl<'a> Writer<'a> {
    fn tag(&mut self, tag: u8, number: f64) {
        self.numbers.extend([f64::NAN, tag.into(), number]);
    }

    fn symbol(&mut self, text: &'a str) {
        let place = *self.places.entry(text).or_insert_with(|| self.texts.push(&text.into()) - 1);
        self.tag(SYMBOL, place.into());
    }

    fn int(&mut self, int: i128) {
        if int.unsigned_abs() <= SAFE.into() {
            return self.numbers.push(int as i64 as f64);
        }
        let place = self.texts.push(&int.to_string().into()) - 1;
        self.tag(BIG, place.into());
    }

    fn all(&mut self, tag: u8, name: Option<&'a str>, parts: &'a [Value]) {
        self.tag(tag, parts.len() as f64);
        name.into_iter().for_each(|name| self.symbol(name));
        parts.iter().for_each(|part| self.value(part));
    }

    fn value(&mut self, value: &'a Value) {
        match value {
            Value::Int(int) => self.int((*int).into()),
            Value::Float(float) if float.fract() == 0.0 => self.tag(FLOAT, *float),
            Value::Float(float) => self.numbers.push(*float),
            Value::Symbol(text) => self.symbol(text),
            Value::List(items) => self.all(LIST, None, items),
            Value::Tuple(parts) => self.all(TUPLE, None, parts),
            Value::Compound(name, args) => self.all(COMPOUND, Some(name), args),
        }
    }

    fn json(&mut self, json: &'a Json) {
        match json {
            Json::Null => self.tag(CONSTANT, 2.0),
            Json::Bool(flag) => self.tag(CONSTANT, u8::from(*flag).into()),
            Json::Number(number) => match number.as_i128() {
                Some(int) => self.int(int),
                None => self.numbers.extend(number.as_f64()),
            },
            Json::String(text) => self.symbol(text),
            Json::Array(items) => {
                self.tag(LIST, items.len() as f64);
                items.iter().for_each(|item| self.json(item));
            }
            Json::Object(fields) => {
                self.tag(OBJECT, fields.len() as f64);
                for (key, item) in fields {
                    self.symbol(key);
                    self.json(item);
                }
            }
        }
    }
}

fn written<'a>(write: impl FnOnce(&mut Writer<'a>)) -> JsValue {
    let mut writer = Writer::default();
    write(&mut writer);
    Array::of2(&Float64Array::from(&writer.numbers[..]), &writer.texts).into()
}

pub fn json(json: &Json) -> JsValue {
    written(|writer| writer.json(json))
}

pub fn list(values: &[Value]) -> JsValue {
    written(|writer| writer.all(LIST, None, values))
}

/// A list of lists. The names of the columns come first, as a row, if they are `named`.
pub fn rows(rows: &Rows, named: bool) -> JsValue {
    written(|writer| {
        writer.tag(LIST, (rows.count + usize::from(named)) as f64);
        if named {
            writer.tag(LIST, rows.names.len() as f64);
            rows.names.iter().for_each(|name| writer.symbol(name));
        }
        rows.iter().for_each(|row| writer.all(LIST, None, row));
    })
}

/// The values that follow each other on a tape.
pub fn read(numbers: &[f64], texts: Vec<String>) -> Result<Vec<Value>> {
    let mut reader =
        Reader { numbers: numbers.iter(), texts: texts.into_iter().map(Value::from).collect() };
    std::iter::from_fn(|| (reader.numbers.len() > 0).then(|| reader.value(0))).collect()
}

struct Reader<'a> {
    numbers: std::slice::Iter<'a, f64>,
    texts: Vec<Value>,
}

impl Reader<'_> {
    fn next(&mut self) -> f64 {
        *self.numbers.next().expect("the outer half writes whole values")
    }

    fn value(&mut self, depth: usize) -> Result<Value> {
        let first = self.next();
        if !first.is_nan() {
            return Ok(if first.fract() == 0.0 {
                Value::Int(first as i64)
            } else {
                Value::Float(first)
            });
        }
        let (tag, number) = (self.next() as u8, self.next());
        let parts = |me: &mut Self| {
            (0..number as usize).map(|_| me.value(nested(depth)?)).collect::<Result<Vec<_>>>()
        };
        Ok(match tag {
            SYMBOL => self.texts[number as usize].clone(),
            BIG => {
                let digits = self.texts[number as usize].as_symbol().unwrap_or_default();
                Value::Int(digits.parse().map_err(|_| {
                    Error::input(format!("{digits} is too large for a 64-bit integer"))
                })?)
            }
            FLOAT => Value::Float(number),
            LIST => Value::list(parts(self)?),
            TUPLE => Value::tuple(parts(self)?),
            _ => Value::compound(self.value(depth)?.as_symbol().unwrap_or_default(), parts(self)?),
        })
    }
}

pub fn one(numbers: &[f64], texts: Vec<String>) -> Result<Value> {
    Ok(read(numbers, texts)?.pop().expect("the outer half writes a value"))
}

#[wasm_bindgen]
pub fn parse(text: &str) -> crate::Result<JsValue> {
    Ok(list(&[Value::parse(text)?]))
}

#[wasm_bindgen]
pub fn show(numbers: &[f64], texts: Vec<String>) -> crate::Result<String> {
    Ok(one(numbers, texts)?.to_string())
}
