//! How one cell is spelled in each text format.

use super::Cell;
use crate::Value;
use crate::table::looks_like_formula;
use crate::term::{write_float, write_symbol};
use std::fmt::{self, Write};

/// Lets `write!` add to bytes.
struct Utf8<'a>(&'a mut Vec<u8>);

impl Write for Utf8<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.extend_from_slice(text.as_bytes());
        Ok(())
    }
}

/// Escapes all but ASCII, which a Prolog reads the same in every locale. Nothing else that we
/// write can be outside quotes.
struct PrologAscii<'a>(&'a mut Vec<u8>);

impl Write for PrologAscii<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if text.is_ascii() {
            return Utf8(self.0).write_str(text);
        }
        text.chars().try_for_each(|c| match c.is_ascii() {
            true => Utf8(self.0).write_char(c),
            false => write!(Utf8(self.0), "\\x{:x}\\", u32::from(c)),
        })
    }
}

const IN_MEMORY: &str = "writing to memory cannot fail";

fn serialize(out: &mut Vec<u8>, value: &(impl serde::Serialize + ?Sized)) {
    serde_json::to_writer(out, value).expect(IN_MEMORY);
}

/// Where two shortest forms are equally near, this takes the even one and `Value`'s display the
/// greater. Both are released output, and a template makes the second part of a symbol.
fn float(out: &mut Vec<u8>, float: f64) {
    // In this range JSON's spelling is ours, and its printer is several times as quick.
    if (1e-4..1e15).contains(&float.abs()) {
        serialize(out, &float);
    } else {
        write_float(&mut Utf8(out), float).expect(IN_MEMORY);
    }
}

fn sequence(out: &mut Vec<u8>, ends: [&str; 2], items: &[Value], spell: fn(&mut Vec<u8>, Cell)) {
    out.extend_from_slice(ends[0].as_bytes());
    for (index, item) in items.iter().enumerate() {
        out.extend_from_slice(if index == 0 { b"" } else { b", " });
        spell(out, item.into());
    }
    out.extend_from_slice(ends[1].as_bytes());
}

/// As the cell is written in a rule.
pub fn term(out: &mut Vec<u8>, cell: Cell) {
    match cell.plain() {
        Cell::Int(int) => serialize(out, &int),
        Cell::Float(value) => float(out, value),
        Cell::Symbol(text) => write_symbol(&mut Utf8(out), text).expect(IN_MEMORY),
        Cell::Value(value) => write!(Utf8(out), "{value}").expect(IN_MEMORY),
        Cell::Missing => out.extend_from_slice(b"none"),
    }
}

/// For people: a symbol is bare, unless it would disturb the terminal.
pub(super) fn text(out: &mut Vec<u8>, cell: Cell) {
    match cell.plain() {
        Cell::Symbol(text) if !text.is_empty() && !text.contains(char::is_control) => {
            out.extend_from_slice(text.as_bytes());
        }
        Cell::Missing => out.push(b'-'),
        other => term(out, other),
    }
}

/// For CSV and TSV, whose delimiter this takes.
pub(crate) fn delimited<const DELIMITER: u8>(out: &mut Vec<u8>, cell: Cell) {
    let spelled;
    let text = match cell.plain() {
        Cell::Symbol(text) => text,
        Cell::Value(value) => {
            spelled = value.to_string();
            &spelled
        }
        Cell::Missing => return,
        number => return term(out, number),
    };
    if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return out.extend_from_slice(text.as_bytes());
    }
    // A spreadsheet may split at `;` or a tab whatever the file is called.
    let splits = text.bytes().any(|byte| byte == DELIMITER || b"\";\t\r\n".contains(&byte));
    let lost_bare = text.is_empty() || text.trim() != text || text.starts_with(['#', '/']);
    let quote = if splits || lost_bare { "\"" } else { "" };
    let guard = if looks_like_formula(text) { "'" } else { "" };
    out.extend_from_slice(quote.as_bytes());
    out.extend_from_slice(guard.as_bytes());
    for byte in text.bytes() {
        out.extend(std::iter::repeat_n(byte, 1 + usize::from(byte == b'"')));
    }
    out.extend_from_slice(quote.as_bytes());
}

pub fn json(out: &mut Vec<u8>, cell: Cell) {
    match cell.plain() {
        Cell::Symbol(text) => serialize(out, text),
        Cell::Value(value) => serialize(out, value),
        Cell::Missing => out.extend_from_slice(b"null"),
        number => term(out, number),
    }
}

fn ron_string(text: &str) -> impl fmt::Display {
    // Every escape that Rust uses is also one of RON's.
    fmt::from_fn(move |f| write!(f, "{text:?}"))
}

pub(super) fn ron(out: &mut Vec<u8>, cell: Cell) {
    match cell.plain() {
        Cell::Symbol(text) => write!(Utf8(out), "{}", ron_string(text)).expect(IN_MEMORY),
        Cell::Missing => out.extend_from_slice(b"()"),
        Cell::Value(Value::List(items)) => sequence(out, ["[", "]"], items, ron),
        Cell::Value(Value::Tuple(parts)) => {
            sequence(out, ["(", if parts.len() == 1 { ",)" } else { ")" }], parts, ron);
        }
        Cell::Value(Value::Compound(name, args)) => {
            write!(Utf8(out), "(functor: {}", ron_string(name)).expect(IN_MEMORY);
            sequence(out, [", args: [", "])"], args, ron);
        }
        number => term(out, number),
    }
}

pub fn prolog(out: &mut Vec<u8>, cell: Cell) {
    match cell.plain() {
        Cell::Symbol(text) => write_symbol(&mut PrologAscii(out), text).expect(IN_MEMORY),
        Cell::Value(Value::List(items)) => sequence(out, ["[", "]"], items, prolog),
        Cell::Value(Value::Tuple(parts)) => sequence(out, ["tuple(", ")"], parts, prolog),
        Cell::Value(Value::Compound(name, args)) => {
            prolog(out, Cell::Symbol(name));
            sequence(out, ["(", ")"], args, prolog);
        }
        number => term(out, number),
    }
}
